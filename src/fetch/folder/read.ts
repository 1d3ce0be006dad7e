import { closeSync, openSync, readSync } from "node:fs";
import { SitetrieError } from "../../core/errors.js";
import { NO_LINKS } from "../../core/links.js";
import { firstHeader, type HeaderList } from "../../core/response.js";
import { broken, type Transport, type VisitRequest, type VisitResult } from "../../core/visitor.js";
import { Pipeline, type ResponseReader } from "../../extract/pipeline.js";
import type { ExtractSettings } from "../../extract/types.js";
import { codeOf, messageOf } from "../../util/errors.js";

export interface FileSettings {
  readonly extract: ExtractSettings;
  readonly maxBody: number;
}

const CHUNK_BYTES = 512 * 1024;

/** The headers of a file's response. The host's rules may give it another type than its name does. */
export const fileHeaders = (type: string | undefined, given: HeaderList = []): HeaderList =>
  type && firstHeader(given, "content-type") === undefined ? ["content-type", type, ...given] : given;

/**
 * Reads the file that each request names. Reads are synchronous, because reading from the page cache costs less than a
 * round trip to another thread, and a large folder is read on worker threads anyway.
 */
export function openFiles({ extract, maxBody }: FileSettings): Transport {
  const pipeline = new Pipeline(extract);
  const scratch = Buffer.allocUnsafe(CHUNK_BYTES);

  /** Returns whether the file was truncated at `maxBytes`. The reader keeps its chunks, so they must not overlap. */
  function readInto(descriptor: number, reader: ResponseReader, maxBytes: number): boolean {
    let space = scratch;
    for (let remaining = maxBytes; reader.wantsMore; ) {
      const length = readSync(descriptor, space);
      if (length === 0) break;
      reader.write(space.subarray(0, Math.min(length, remaining)));
      remaining -= length;
      if (remaining < 0) return reader.wantsMore;
      space = length < space.length ? space.subarray(length) : Buffer.allocUnsafe(CHUNK_BYTES);
    }
    return false;
  }

  function visit(url: string, request: VisitRequest): VisitResult {
    const { path = "", type, headers } = request.file ?? {};
    const reader = pipeline.open(url, { status: 200, headers: fileHeaders(type, headers) }, request);
    let truncated: boolean;
    try {
      const descriptor = openSync(path, "r");
      try {
        truncated = readInto(descriptor, reader, request.maxBody ?? maxBody);
      } finally {
        closeSync(descriptor);
      }
    } catch (error) {
      return broken("source", `the file cannot be read (${codeOf(error) || messageOf(error)})`);
    }
    try {
      return reader.end(truncated);
    } catch (error) {
      // One file that its parser refuses, such as one that git-crypt has locked, must not stop the others.
      if (!(error instanceof SitetrieError) || error.code !== "BAD_FILE") throw error;
      const record = { state: "ok", status: 200, type, links: NO_LINKS, facts: { obstacle: "syntax" } } as const;
      return { record, message: error.message };
    }
  }

  return { visit: async (url, _signal, request = {}) => visit(url, request), close: async () => {} };
}
