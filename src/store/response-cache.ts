// The file of `--cache` is a header line, and then one line of JSON for each response. Lines are appended as they are
// learnt, so a killed run keeps them, and runs that share the file do not overwrite each other.

import { appendFileSync, existsSync, statSync } from "node:fs";
import { SitetrieError } from "../core/errors.js";
import type { Notify } from "../core/visitor.js";
import { readText } from "../options/files/text.js";
import { writeAtomically } from "../util/atomic-write.js";
import { explainFileError } from "../util/file-errors.js";
import { realPath } from "./file.js";

const HEADER = '{"sitetrie":"cache","version":1}';
const MAX_BYTES = 256 << 20;
/** The clocks of the machines that share a cache may differ by this much. */
const MAX_CLOCK_SKEW_MS = 5 * 60_000;

export interface CachedResponse {
  /** A hash of the request. */
  readonly key: string;
  /** When the response arrived, in ISO 8601. */
  readonly time: string;
  readonly status: number;
  readonly type?: string;
  readonly noindex?: true;
  /** The target of a redirect. */
  readonly location?: string;
  /** The `detail` fact. It is null if the response has none, and absent if the run did not look for one. */
  readonly detail?: string | null;
}

/** Throws unless the file is missing, or is a cache. */
export async function checkCacheFile(path: string): Promise<void> {
  await readLines(path);
}

/** Returns the lines of a cache, of which the last is empty unless the file was cut short. */
async function readLines(path: string): Promise<string[]> {
  const real = realPath(path);
  if (!existsSync(real)) return [""];
  const text = statSync(real).isFile() ? await readText(real, MAX_BYTES) : undefined;
  if (text !== undefined && (HEADER.startsWith(text) || text.trimStart().startsWith(HEADER))) return text.split("\n");
  const remedy = "Give --cache the name of a new file. This one was left as it is.";
  throw new SitetrieError("BAD_FILE", `${path} is not a sitetrie cache. ${remedy}`);
}

function parseLine(line: string): CachedResponse | undefined {
  try {
    const entry = JSON.parse(line);
    const { key, time, status, type = "", location, detail } = entry;
    const isText = [key, time, type, location ?? "", detail ?? ""].every((value) => typeof value === "string");
    const isGood = Number.isInteger(status) && Math.floor(status / 100) === (location === undefined ? 2 : 3);
    return isText && isGood && (typeof detail !== "string" || JSON.parse(detail).places) ? entry : undefined;
  } catch {
    // A damaged line only costs a request.
    return undefined;
  }
}

const lineOf = (entry: CachedResponse): string => `${JSON.stringify(entry)}\n`;

export interface ResponseCache {
  /** The responses that were fresh when the file was opened. */
  readonly entries: ReadonlyMap<string, CachedResponse>;
  add(entry: CachedResponse): void;
}

/** Reads a cache, and drops its expired and damaged lines. A cache that cannot be written does not stop a crawl. */
export async function openResponseCache(path: string, maxAgeMs: number, notify: Notify): Promise<ResponseCache> {
  const real = realPath(path);
  const lines = await readLines(path);
  const entries = new Map<string, CachedResponse>();
  const now = Date.now();
  for (const entry of lines.map(parseLine)) {
    const ageMs = now - Date.parse(entry?.time ?? "");
    if (entry && ageMs < maxAgeMs && ageMs > -MAX_CLOCK_SKEW_MS) entries.set(entry.key, entry);
  }
  let isWritable = true;
  function giveUp(error: unknown): void {
    isWritable = false;
    notify(`Cannot write the cache ${path}, so new responses are not kept: ${explainFileError(error)}`);
  }
  function append(line: string): void {
    try {
      // Two runs that create the file at once both write the header. The second then counts as a damaged line.
      if (isWritable) appendFileSync(real, existsSync(real) ? line : `${HEADER}\n${line}`);
    } catch (error) {
      giveUp(error);
    }
  }
  if (!existsSync(real)) append("");
  else if (lines.length !== entries.size + 2 || lines.at(-1) !== "") {
    const text = `${HEADER}\n${Array.from(entries.values(), lineOf).join("")}`;
    await writeAtomically(real, [text]).catch((error) => giveUp(error.cause));
  }
  return { entries, add: (entry) => append(lineOf(entry)) };
}
