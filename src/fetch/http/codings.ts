import type { Transform } from "node:stream";
import type { Zlib } from "node:zlib";
import { SharedInflater } from "../../util/shared-inflater.js";
import { isOneFrame } from "./zstd-frames.js";

// zlib is only loaded for the first compressed body.
const zlib = () => process.getBuiltinModule("node:zlib");

export type Coding = "gzip" | "deflate" | "br" | "zstd";

/** These functions exist from Node 22.15. */
interface Zstd {
  createZstdDecompress(options: object): Transform & Zlib;
  zstdDecompressSync(bytes: Buffer, options: object): Buffer;
}
const HAS_ZSTD = "zstd" in process.versions;

export const ACCEPT_ENCODING = HAS_ZSTD ? "gzip, deflate, br, zstd" : "gzip, deflate, br";
const DECODABLE = new Set(["identity", "x-gzip", ...ACCEPT_ENCODING.split(", ")]);

/** Reduces an `Accept-Encoding` value to the codings that can be decoded here. */
export function decodableCodings(header: string): string {
  const entries = header.split(",").map((entry) => entry.trim());
  return entries.filter((entry) => DECODABLE.has(entry.split(/[ \t;]/, 1)[0].toLowerCase())).join(", ") || "identity";
}

/**
 * Returns the content codings to decode, outermost first. As in browsers, the body is not decoded at all if the header
 * names an unknown coding, such as `utf-8` or `none`.
 */
export function codingsOf(header: string | undefined): Coding[] {
  if (header === "gzip" || header === "br") return [header];
  const codings: Coding[] = [];
  if (!header) return codings;
  for (const part of header.toLowerCase().split(",").reverse()) {
    const name = part.trim();
    if (name === "gzip" || name === "x-gzip") codings.push("gzip");
    else if (name === "deflate" || name === "br" || name === "zstd") codings.push(name);
    else if (name !== "identity" && name !== "") return [];
  }
  return codings;
}

/**
 * Returns how many bytes precede the compressed data, or -1 if `bytes` is too short to tell. Like browsers, the client
 * strips the gzip and zlib wrappers itself, so that a wrong checksum or a comment appended by a cache does not break
 * the page.
 */
export function wrapperLength(coding: Coding, bytes: Buffer): number {
  if (coding === "gzip") return gzipHeaderLength(bytes);
  if (coding !== "deflate") return 0;
  if (bytes.length < 2) return -1;
  return (bytes[0] & 0x8f) === 8 && bytes.readUInt16BE(0) % 31 === 0 ? 2 : 0;
}

export const GZIP_FOOTER_BYTES = 8;
export const startsGzip = (bytes: Buffer): boolean => bytes[0] === 0x1f && bytes[1] === 0x8b && bytes[2] === 8;

/** The header's layout is in RFC 1952 section 2.3. */
function gzipHeaderLength(bytes: Buffer): number {
  if (bytes.length >= 3 && !startsGzip(bytes)) throw new Error("the gzip header is missing");
  if (bytes.length < 12) return -1;
  const flags = bytes[3];
  let at = flags & 4 ? 12 + bytes.readUInt16LE(10) : 10;
  for (let text = 8; text <= 16; text *= 2) {
    if (flags & text) at = Uint8Array.prototype.indexOf.call(bytes, 0, at) + 1;
    if (at === 0) return -1;
  }
  if (flags & 2) at += 2;
  return at <= bytes.length ? at : -1;
}

export function createDecompressor(coding: Coding): Transform & Zlib {
  const options = { chunkSize: 64 * 1024 };
  if (coding === "zstd") return zstd().createZstdDecompress(options);
  return coding === "br" ? zlib().createBrotliDecompress(options) : zlib().createInflateRaw(options);
}

const MAX_SYNC_OUTPUT_BYTES = 4 * 1024 * 1024;
let inflater: SharedInflater | undefined;

export interface Decoded {
  readonly body: Buffer;
  /** The deflate stream that it came from, without a wrapper. */
  readonly deflated?: Buffer;
}

/**
 * Decodes a whole body in one call. The result may be overwritten by the next call. It is undefined for a body that is
 * long, invalid or unusual in any way, which is then decoded as a stream.
 */
export function decodeSync(coding: Coding, bytes: Buffer): Decoded | undefined {
  try {
    if (coding === "gzip" || coding === "deflate") return inflateSync(coding, bytes);
    const chunkSize = Math.min(Math.max(6 * bytes.length, 1024), 256 * 1024);
    const options = { maxOutputLength: MAX_SYNC_OUTPUT_BYTES, chunkSize };
    if (coding === "br") return { body: zlib().brotliDecompressSync(bytes, options) };
    return isOneFrame(bytes) ? { body: zstd().zstdDecompressSync(bytes, options) } : undefined;
  } catch {
    return undefined;
  }
}

function inflateSync(coding: Coding, bytes: Buffer): Decoded | undefined {
  const start = wrapperLength(coding, bytes);
  inflater ??= new SharedInflater("createInflateRaw", MAX_SYNC_OUTPUT_BYTES);
  const inflated = start < 0 ? undefined : inflater.inflate(bytes, start);
  // More than a footer may be another gzip member.
  if (!inflated || inflated.unused > GZIP_FOOTER_BYTES) return undefined;
  return { body: inflated.output, deflated: bytes.subarray(start, bytes.length - inflated.unused) };
}

function zstd(): Zstd {
  if (!HAS_ZSTD) throw new Error("zstd needs Node 22.15 or later");
  return zlib() as unknown as Zstd;
}
