import { SitetrieError } from "../core/errors.js";
import { messageOf } from "../util/errors.js";
import { lazyRequire } from "../util/lazy-require.js";

const zlib = lazyRequire<typeof import("node:zlib")>("node:zlib");

const MAX_CHUNK_BYTES = 16_000_000;

/** gzip ends with the size of its text. */
export function inflatedSize({ buffer, byteOffset, length }: Uint8Array): number {
  return length < 4 ? 0 : new DataView(buffer).getUint32(byteOffset + length - 4, true);
}

/** Turns the `content` fact of a page back into its body. */
export function inflateContent(content: Uint8Array, url: string): Buffer {
  try {
    // One chunk with room to spare saves joining many.
    return zlib().gunzipSync(content, { chunkSize: Math.min(inflatedSize(content) + 64, MAX_CHUNK_BYTES) });
  } catch (cause) {
    const problem = `The stored content of ${url} is damaged (${messageOf(cause)}).`;
    throw new SitetrieError("BAD_FILE", `${problem} Restore a copy of the crawl file, or crawl into a new one.`, {
      cause,
    });
  }
}
