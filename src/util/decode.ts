import { lazyRequire } from "./lazy-require.js";

const encodings = lazyRequire<typeof import("@exodus/bytes/encoding.js")>("@exodus/bytes/encoding.js");

/** Turns bytes into text. A byte order mark overrides `encoding`, and an invalid byte becomes U+FFFD. */
export const decodeBytes = (bytes: Uint8Array, encoding = "utf-8"): string =>
  encodings().legacyHookDecode(bytes, encoding);
