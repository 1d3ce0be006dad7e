import { SitetrieError } from "../core/errors.js";
import { messageOf } from "../util/errors.js";
import { lazyRequire } from "../util/lazy-require.js";

const encodings = lazyRequire<typeof import("@exodus/bytes/encoding.js")>("@exodus/bytes/encoding.js");
const zlib = lazyRequire<typeof import("node:zlib")>("node:zlib");

/** Turns a body into text. `encoding` is the fact of that name. */
export const decodeBody = (body: Uint8Array, encoding: string | undefined): string =>
  encodings().legacyHookDecode(body, encoding);

/** Turns the `content` fact of a page back into its body. */
export function inflateContent(content: Uint8Array, url: string): Buffer {
  try {
    return zlib().gunzipSync(content);
  } catch (cause) {
    const problem = `The stored content of ${url} is damaged (${messageOf(cause)}).`;
    throw new SitetrieError("BAD_FILE", `${problem} Restore a copy of the crawl file, or crawl into a new one.`, {
      cause,
    });
  }
}
