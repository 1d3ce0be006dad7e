import type { RedirectFormatName } from "../format/redirects.js";
import type { CrawlOptions } from "./options.js";
import { parseCall } from "./prepare.js";
import type { RedirectMap, RedirectReport } from "./redirect-report.js";

export type { RedirectRow } from "../model/redirect-rows.js";
export type { RedirectReport };

type RequestOption =
  | "concurrency"
  | "threads"
  | "rateLimit"
  | "timeout"
  | "retries"
  | "outageWait"
  | "deadHost"
  | "header"
  | "hostHeader"
  | "cookies"
  | "cookieFile"
  | "followLogout"
  | "followActions"
  | "userAgent"
  | "resolve"
  | "http1"
  | "http2"
  | "insecure"
  | "allowPrivate"
  | "privateRanges"
  | "robots";

/** The options of `checkRedirects()`. */
export interface RedirectOptions
  extends Pick<CrawlOptions, RequestOption | "bom" | "config" | "signal" | "onNote" | "onProgress"> {
  /** The format of `output`. By default, the file's extension selects it. */
  format?: RedirectFormatName;
  /** Write the rows to this file, as `report.save()` does. */
  output?: string;
  /** The origin of the paths in the map. Without it, old URLs must be whole, and an expected path may be on any host. */
  baseUrl?: string;
  /** The names of query parameters to ignore when the final URL is compared with the expected one. */
  ignoreParam?: string | readonly string[];
}

/**
 * Follows the redirects of each old URL in a map, and holds them to its expected URL. The map is the path of a file, or
 * an array of old URLs and `[old, expected]` pairs. A redirect that is wrong is a row of the report, not an error.
 */
export async function checkRedirects(map: RedirectMap, options: RedirectOptions = {}): Promise<RedirectReport> {
  const call = await parseCall(options);
  return (await import("./redirect-report.js")).reportRedirects(map, call);
}
