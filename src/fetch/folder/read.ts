import { closeSync, openSync, readSync } from "node:fs";
import { broken, type Transport, type VisitRequest, type VisitResult } from "../../core/visitor.js";
import { Pipeline, type ResponseReader } from "../../extract/pipeline.js";
import type { ExtractSettings } from "../../extract/types.js";
import { codeOf, messageOf } from "../../util/errors.js";

export interface FileSettings {
  readonly extract: ExtractSettings;
  readonly maxBody: number;
}

const CHUNK_BYTES = 512 * 1024;

/**
 * Reads the file that each request names. It blocks: from the page cache a read costs less than handing it to another
 * thread and back, and a large folder is read on worker threads anyway.
 */
export function openFiles({ extract, maxBody }: FileSettings): Transport {
  const pipeline = new Pipeline(extract);
  const scratch = Buffer.allocUnsafe(CHUNK_BYTES);

  /** Returns whether the file goes on beyond `most`. A reader keeps its chunks, so each has bytes of its own. */
  function pour(descriptor: number, reader: ResponseReader, most: number): boolean {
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

  function visit(url: string, request: VisitRequest): VisitResult {
    const { path = "", type } = request.file ?? {};
    const reader = pipeline.open(url, { status: 200, headers: type ? ["content-type", type] : [] }, request);
    let cut: boolean;
    try {
      const descriptor = openSync(path, "r");
      try {
        cut = pour(descriptor, reader, request.maxBody ?? maxBody);
      } finally {
        closeSync(descriptor);
      }
    } catch (error) {
      return broken("source", `the file cannot be read (${codeOf(error) || messageOf(error)})`);
    }
    return reader.end(cut);
  }

  return { visit: async (url, _signal, request = {}) => visit(url, request), close: async () => {} };
}
