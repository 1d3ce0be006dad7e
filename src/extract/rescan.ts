import { closeSync, openSync, readSync, statSync } from "node:fs";
import { linkReader } from "../core/links.js";
import { type PageDetail, parseDetail } from "../core/page-detail.js";
import { openParser } from "./parsers/index.js";
import type { ExtractSettings, ParsedDocument } from "./types.js";

/** The default of `maxBody`, which a crawl does not store. */
const MAX_BYTES = 64 * 1024 * 1024;

export interface Rescanned {
  linkAt(index: number): string | undefined;
  readonly detail: PageDetail;
}

/** Scans the file of a page once more, with the wording of its links. Returns undefined if it cannot be read. */
export function rescanFile(
  path: string,
  url: string,
  type: string | undefined,
  options: Partial<Pick<ExtractSettings, "assets" | "ignoreParam">>,
): Rescanned | undefined {
  const body = readStart(path);
  if (!body) return undefined;
  const { links, detail } = scanAgain(
    body,
    { url, type },
    { assets: options.assets, ignoreParam: options.ignoreParam },
  );
  return detail === undefined ? undefined : { linkAt: linkReader(links), detail: parseDetail(detail) };
}

/** Parses a body that a crawl has read before, for something that the crawl did not keep. */
export function scanAgain(
  body: Uint8Array,
  { url, type, charset }: { url: string; type: string | undefined; charset?: string },
  { assets = false, ignoreParam = [], facts }: Partial<ExtractSettings>,
): ParsedDocument {
  const unused = { cookies: false, content: false, extract: {}, pageTypes: undefined, externalFragments: false };
  const settings = { ...unused, assets, ignoreParam, facts, detail: !facts };
  const parser = openParser(type, { url, charset, headerLinks: [], settings });
  parser.write(body);
  return parser.end(body.length === MAX_BYTES);
}

function readStart(path: string): Buffer | undefined {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) return undefined;
    const buffer = Buffer.allocUnsafe(Math.min(stats.size, MAX_BYTES));
    const descriptor = openSync(path, "r");
    try {
      return buffer.subarray(0, readSync(descriptor, buffer));
    } finally {
      closeSync(descriptor);
    }
  } catch {
    return undefined;
  }
}
