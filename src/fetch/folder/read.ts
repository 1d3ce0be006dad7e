import { closeSync, openSync, readSync } from "node:fs";
import { codeOf, messageOf } from "../../core/errors.js";
import { broken, type OpenVisitor, type Outcome, type VisitRequest } from "../../core/visitor.js";
import type { BodyReader, ReadSettings } from "../../extract/types.js";
import { readerFor } from "../http/answer.js";

export interface FileSettings {
  readonly read: ReadSettings;
  readonly maxBodyBytes: number;
}

const CHUNK_BYTES = 512 * 1024;

/**
 * Reads the file that each request names. It blocks: from the page cache a read costs less than handing it to another
 * thread and back, and a large folder is read on worker threads anyway.
 */
export function openFiles({ read, maxBodyBytes }: FileSettings): OpenVisitor {
  const scratch = Buffer.allocUnsafe(CHUNK_BYTES);

  /** Returns whether the file goes on beyond `most`. A reader keeps its chunks, so each has bytes of its own. */
  function pour(descriptor: number, reader: BodyReader, most: number): boolean {
    let room = scratch;
    for (let left = most; reader.wantsMore; ) {
      const length = readSync(descriptor, room);
      if (length === 0) break;
      reader.write(room.subarray(0, Math.min(length, left)));
      left -= length;
      if (left < 0) return reader.wantsMore;
      room = length < room.length ? room.subarray(length) : Buffer.allocUnsafe(CHUNK_BYTES);
    }
    return false;
  }

  function visit(url: string, request: VisitRequest): Outcome {
    const { path = "", type } = request.file ?? {};
    const reader = readerFor(url, { status: 200, contentType: type }, read, request) as BodyReader;
    let cut: boolean;
    try {
      const descriptor = openSync(path, "r");
      try {
        cut = pour(descriptor, reader, request.readBytes ?? maxBodyBytes);
      } finally {
        closeSync(descriptor);
      }
    } catch (error) {
      return broken("source", `the file cannot be read (${codeOf(error) || messageOf(error)})`);
    }
    const outcome: Outcome = { state: "ok", status: 200, ...reader.end(cut) };
    if (cut) outcome.reason = "too-large";
    return outcome;
  }

  return { visit: async (url, _signal, request = {}) => visit(url, request), close: async () => {} };
}
