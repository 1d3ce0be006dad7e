import { unescape as percentDecoded } from "node:querystring";
import type { Reason } from "../core/records.js";
import { isPermanentRedirect, MAX_REDIRECTS } from "../core/redirects.js";
import type { RedirectHop, RedirectResult, RedirectRow } from "../model/redirect-rows.js";
import type { RedirectEntry } from "../options/redirect-entries.js";
import { normalizeUrl } from "../url/identity.js";

/** Where the redirects of an old URL lead. */
export interface Trace {
  readonly hops: readonly RedirectHop[];
  readonly finalUrl: string;
  /** The fragment with which a browser arrives, with its `#`. */
  readonly fragment?: string;
  readonly status?: number;
  /** Present unless the final URL is a working page. */
  readonly failure?: { readonly reason?: Reason; readonly message: string } | "loop";
}

/** An expected URL without a fragment allows any. */
function missesFragment(expected: string, base: string, fragment: string): boolean {
  const [wanted, reached] = [expected, fragment].map((url) => percentDecoded(new URL(url, base).hash));
  return wanted !== "" && wanted !== reached;
}

/** Holds a trace to the row's expected URL. The query parameters in `ignoreParams` are not compared. */
export function judge(entry: RedirectEntry, trace: Trace, ignoreParams: readonly string[]): RedirectRow {
  const { url, expected, line } = entry;
  const { hops, finalUrl, fragment = "", status, failure } = trace;
  const row = (result: RedirectResult, message?: string, reason?: Reason): RedirectRow => ({
    url,
    expected,
    result,
    hops,
    finalUrl,
    status,
    reason,
    message,
    line,
  });
  if (failure === "loop") {
    const returns = hops.some((hop) => hop.url === finalUrl);
    return row("loop", returns ? "the redirects lead in a circle" : `there are more than ${MAX_REDIRECTS} redirects`);
  }
  if (failure) return row("broken", failure.message, failure.reason);
  // With the final URL as its base, an expected path matches on any host.
  const arrived =
    expected === null
      ? hops.length > 0
      : normalizeUrl(expected, finalUrl, ignoreParams) === normalizeUrl(finalUrl, undefined, ignoreParams);
  if (!arrived) {
    return hops.length === 0
      ? row("not-redirected", `the old URL returns ${status} and does not redirect`)
      : row("wrong-target", "the redirects end at another URL than the expected one");
  }
  if (expected !== null && hops.length > 0 && missesFragment(expected, finalUrl, fragment)) {
    return {
      ...row("wrong-target", "the redirects do not lead to the expected fragment"),
      finalUrl: finalUrl + fragment,
    };
  }
  const temporary = hops.find((hop) => !isPermanentRedirect(hop.status));
  if (temporary) return row("temporary", `${temporary.status} is a temporary redirect; use 301 or 308`);
  return hops.length > 1 ? row("chain", `it takes ${hops.length} redirects instead of one`) : row("ok");
}
