import { createReadStream } from "node:fs";
import { addAbortSignal } from "node:stream";
import { SitetrieError } from "../../core/errors.js";
import { codeOf, messageOf } from "../../util/errors.js";
import { printable } from "../../util/text.js";

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "permission is denied",
};

/** A fault in an input file. `line` counts from 1. */
export function badFile(path: string, line: number | undefined, problem: string): SitetrieError {
  const place = `${path === "-" ? "Standard input" : path}${line === undefined ? "" : `, line ${line}`}`;
  return new SitetrieError("BAD_FILE", printable(`${place}: ${problem}`));
}

/** A file, or standard input for "-", with "\n" for each line end. A byte that is not text becomes U+FFFD. */
export async function readText(path: string, mostBytes: number, signal?: AbortSignal): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    const stream = path === "-" ? process.stdin : createReadStream(path);
    for await (const chunk of signal ? addAbortSignal(signal, stream) : stream) {
      size += chunk.length;
      if (size > mostBytes) break;
      chunks.push(chunk);
    }
  } catch (error) {
    signal?.throwIfAborted();
    throw badFile(path, undefined, `cannot be read: ${CAUSES[codeOf(error)] ?? messageOf(error)}.`);
  }
  if (size > mostBytes) throw badFile(path, undefined, `is over the limit of ${mostBytes >> 20} MB.`);
  const bytes = Buffer.concat(chunks);
  const head = bytes.toString("hex", 0, 4);
  if (head === "504b0304" || head === "d0cf11e0") {
    throw badFile(path, undefined, "is a workbook, a document or an archive, not text. Save it as CSV or plain text.");
  }
  if (head.startsWith("1f8b")) throw badFile(path, undefined, "is compressed with gzip. Unpack it first.");
  return (
    decode(bytes, head)
      .replace(/\r\n?/g, "\n")
      .replaceAll("\0", "\ufffd")
      // Files that were joined have a byte order mark at each seam, and DOS tools end a file with Ctrl-Z.
      .replaceAll("\ufeff", "")
      .replaceAll("\x1a", "")
      // The fence around text that was copied out of Markdown.
      .replace(/^```\w*$/gm, "")
  );
}

function decode(bytes: Buffer, head: string): string {
  // Without a mark, UTF-16 shows in the zero that it puts beside each ASCII character.
  const little = /^(?:fffe|..00..00)/.test(head);
  if (!little && !/^(?:feff|00..00..)/.test(head)) return bytes.toString();
  const units = bytes.subarray(0, bytes.length & ~1);
  return (little ? units : units.swap16()).toString("utf16le");
}
