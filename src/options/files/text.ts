import { createReadStream, readFileSync, statSync } from "node:fs";
import { addAbortSignal } from "node:stream";
import { SitetrieError } from "../../core/errors.js";
import { decodeBytes } from "../../util/decode.js";
import { codeOf, messageOf } from "../../util/errors.js";
import { printable } from "../../util/text.js";

const MAX_SETTINGS_BYTES = 4 << 20;

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "permission is denied",
};

/** The error for a problem in an input file. `line` counts from 1. */
export function badFile(path: string, line: number | undefined, problem: string): SitetrieError {
  const location = `${path === "-" ? "Standard input" : path}${line === undefined ? "" : `, line ${line}`}`;
  return new SitetrieError("BAD_FILE", printable(`${location}: ${problem}`));
}

/** Reads a file, or standard input for "-". Every line ending becomes "\n", and an invalid byte becomes U+FFFD. */
export async function readText(path: string, maxBytes: number, signal?: AbortSignal): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    const stream = path === "-" ? process.stdin : createReadStream(path);
    for await (const chunk of signal ? addAbortSignal(signal, stream) : stream) {
      size += chunk.length;
      if (size > maxBytes) break;
      chunks.push(chunk);
    }
  } catch (error) {
    signal?.throwIfAborted();
    throw unreadable(path, error);
  }
  if (size > maxBytes) throw tooLarge(path, maxBytes);
  return textOf(path, Buffer.concat(chunks));
}

/** Like `readText`, for a small file that is needed at once. */
export function readSettings(path: string): string {
  let bytes: Buffer | undefined;
  try {
    if (statSync(path).size <= MAX_SETTINGS_BYTES) bytes = readFileSync(path);
  } catch (error) {
    throw unreadable(path, error);
  }
  if (!bytes) throw tooLarge(path, MAX_SETTINGS_BYTES);
  return textOf(path, bytes);
}

const unreadable = (path: string, error: unknown): SitetrieError =>
  badFile(path, undefined, `cannot be read: ${CAUSES[codeOf(error)] ?? messageOf(error)}.`);
const tooLarge = (path: string, maxBytes: number): SitetrieError =>
  badFile(path, undefined, `is over the limit of ${maxBytes >> 20} MB.`);

function textOf(path: string, bytes: Buffer): string {
  const head = bytes.toString("hex", 0, 4);
  if (head === "504b0304" || head === "d0cf11e0") {
    throw badFile(path, undefined, "is a workbook, a document or an archive, not text. Save it as CSV or plain text.");
  }
  if (head.startsWith("1f8b")) throw badFile(path, undefined, "is compressed with gzip. Decompress it first.");
  const text = decodeBytes(bytes);
  if (text.slice(0, 4).includes("\0")) throw badFile(path, undefined, "is not UTF-8 text. Save it as UTF-8.");
  return (
    text
      .replace(/\r\n?/g, "\n")
      .replaceAll("\0", "\ufffd")
      // Concatenated files have a byte order mark at each join, and DOS tools end a file with Ctrl-Z.
      .replaceAll("\ufeff", "")
      .replaceAll("\x1a", "")
      // Text that was copied from Markdown may still have its code fence.
      .replace(/^```\w*$/gm, "")
  );
}
