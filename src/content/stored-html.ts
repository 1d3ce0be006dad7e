import { SitetrieError } from "../core/errors.js";
import { messageOf } from "../util/errors.js";
import { lazyRequire } from "../util/lazy-require.js";

const zlib = lazyRequire<typeof import("node:zlib")>("node:zlib");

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
