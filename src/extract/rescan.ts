import { isAscii } from "node:buffer";
import { closeSync, openSync, readSync, statSync } from "node:fs";
import { linkReader } from "../core/links.js";
import { type PageDetail, parseDetail } from "../core/page-detail.js";
import { openParser } from "./parsers/index.js";
import { decodeMarkdown } from "./parsers/markdown/index.js";
import { scanAnchors } from "./parsers/markdown/scan.js";
import { nestsTooDeeply } from "./parsers/markdown/tree.js";
import { type ExtractSettings, MAX_RESCANNED_BYTES, type ParsedDocument } from "./types.js";

export interface Rescanned {
  linkAt(index: number): string | undefined;
  readonly detail: PageDetail;
}

type ScanOptions = Partial<Pick<ExtractSettings, "assets" | "ignoreParam">>;

/** An element that reads the same wherever it stands: a link with at most one element in it, or a tag of the head. */
const PLAIN_ELEMENT =
  /^(?:<a\s[^<>]*>[^<]*(?:<(code|span|b|i|em|strong)\b[^<>]*>[^<]*<\/\1>[^<]*)?<\/a>|<(?:link|script)\s[^<>]*>)/i;
const MAX_ELEMENT_BYTES = 2000;

/** The file of a page, which is scanned once more for the wording of its links. */
export class PageFile {
  readonly #body: Buffer;
  readonly #page: { url: string; type: string | undefined };
  readonly #options: ScanOptions;
  #text: string | undefined;
  #line = 1;
  #lineStart = 0;

  /** Returns undefined if the file cannot be read. */
  static read(path: string, url: string, type: string | undefined, options: ScanOptions): PageFile | undefined {
    const body = readStart(path);
    return body && new PageFile(body, { url, type }, options);
  }

  constructor(body: Buffer, page: { url: string; type: string | undefined }, options: ScanOptions) {
    this.#body = body;
    this.#page = page;
    this.#options = { assets: options.assets, ignoreParam: options.ignoreParam };
  }

  scan(body = this.#body): Rescanned | undefined {
    const { links, detail } = scanAgain(body, this.#page, this.#options);
    return detail === undefined ? undefined : { linkAt: linkReader(links), detail: parseDetail(detail) };
  }

  /** Scans only the element at a position, if it is plain. Its line must be ASCII up to its end, in any encoding. */
  scanElement(line: number, column: number): Rescanned | undefined {
    this.#text ??= this.#body.toString("latin1");
    const text = this.#text;
    if (text.includes("\r") && /\r(?!\n)/.test(text)) return undefined;
    let [at, start] = line < this.#line ? [1, 0] : [this.#line, this.#lineStart];
    for (; at < line; at++) {
      start = text.indexOf("\n", start) + 1;
      if (start === 0) return undefined;
    }
    [this.#line, this.#lineStart] = [at, start];
    const from = start + column - 1;
    const to = from + (PLAIN_ELEMENT.exec(text.slice(from, from + MAX_ELEMENT_BYTES))?.[0].length ?? 0);
    return to > from && isAscii(this.#body.subarray(start, to)) ? this.scan(this.#body.subarray(from, to)) : undefined;
  }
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
  return parser.end(body.length === MAX_RESCANNED_BYTES);
}

/** Reads the anchors of a Markdown file that a crawl has read before. */
export function markdownAnchorsIn(path: string): string[] | undefined {
  const body = readStart(path);
  const text = body && decodeMarkdown(body);
  return text === undefined || nestsTooDeeply(text) ? undefined : scanAnchors(text, false).anchors;
}

function readStart(path: string): Buffer | undefined {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) return undefined;
    const buffer = Buffer.allocUnsafe(Math.min(stats.size, MAX_RESCANNED_BYTES));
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
