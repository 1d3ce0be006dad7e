import { isAscii, isUtf8 } from "node:buffer";
import { lazyRequire } from "./lazy-require.js";

const encodings = lazyRequire<typeof import("@exodus/bytes/encoding.js")>("@exodus/bytes/encoding.js");

/** Turns bytes into text. A byte order mark overrides `encoding`, and an invalid byte becomes U+FFFD. */
export function decodeBytes(bytes: Uint8Array, encoding = "utf-8"): string {
  // Valid UTF-8 is by far the most common, and needs no package.
  if (encoding !== "utf-8" || !isUtf8(bytes)) return encodings().legacyHookDecode(bytes, encoding);
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const text = buffer.toString(isAscii(bytes) ? "latin1" : "utf8");
  return text[0] === "\ufeff" ? text.slice(1) : text;
}
