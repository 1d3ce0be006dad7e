import { SitetrieError } from "../core/errors.js";
import { messageOf } from "../util/errors.js";
import { lazyRequire } from "../util/lazy-require.js";
import { SharedInflater } from "../util/shared-inflater.js";

const zlib = lazyRequire<typeof import("node:zlib")>("node:zlib");

const GZIP_LEVEL = 3;
/** RFC 1952: deflate, with no flags, no time and an unknown system. */
const GZIP_HEADER = Uint8Array.of(0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 255);
const MAX_SHARED_BYTES = 2_000_000;
const MAX_CHUNK_BYTES = 16_000_000;

/**
 * Turns a body into the `content` fact, which is gzip. Compressing costs more than all the rest of a crawl, so the server's
 * own deflate stream is kept if it is a short one. It gets a new wrapper, because the server's checksum may be wrong.
 */
export function deflateContent(body: Uint8Array, deflated?: Uint8Array): Buffer {
  if (!deflated || deflated.length > body.length / 2) return zlib().gzipSync(body, { level: GZIP_LEVEL });
  const footer = Buffer.allocUnsafe(8);
  footer.writeUInt32LE(zlib().crc32(body), 0);
  footer.writeUInt32LE(body.length, 4);
  return Buffer.concat([GZIP_HEADER, deflated, footer]);
}

/** gzip ends with the size of its text. */
export function inflatedSize({ buffer, byteOffset, length }: Uint8Array): number {
  return length < 4 ? 0 : new DataView(buffer).getUint32(byteOffset + length - 4, true);
}

let inflater: SharedInflater | undefined;

/** Turns the `content` fact of a page back into its body, which the next call may overwrite. */
export function inflateContent(content: Uint8Array, url: string): Buffer {
  try {
    inflater ??= new SharedInflater("createGunzip", MAX_SHARED_BYTES);
    const inflated = inflatedSize(content) < MAX_SHARED_BYTES && inflater.inflate(content, 0);
    if (inflated) return inflated.output;
    // One chunk with room to spare saves joining many.
    return zlib().gunzipSync(content, { chunkSize: Math.min(inflatedSize(content) + 64, MAX_CHUNK_BYTES) });
  } catch (cause) {
    const problem = `The stored content of ${url} is damaged (${messageOf(cause)}).`;
    throw new SitetrieError("BAD_FILE", `${problem} Restore a copy of the crawl file, or crawl into a new one.`, {
      cause,
    });
  }
}
