import { SitetrieError } from "../core/errors.js";
import { isHttp, parseUrl } from "../url/identity.js";
import { isUrlOrPath } from "./files/map-columns.js";
import type { MapRow } from "./files/redirect-map.js";
import { hasScheme, isAddress, show } from "./files/url-cell.js";
import { readStarts } from "./starts.js";

/** A checked row of a redirect map. Its URLs keep their spelling, but have no credentials. */
export interface RedirectEntry {
  readonly line: number;
  readonly url: string;
  /** A URL, or a path that may be on any host. */
  readonly expected: string | null;
}

export interface RedirectEntries {
  readonly entries: readonly RedirectEntry[];
  /** The `Authorization` value for each hostname whose old URL had `user:password@`. */
  readonly logins: Record<string, string>;
}

/** Whether the user gave a login for the site of a URL. */
type LoginTest = (url: string) => boolean;

const isPath = (text: string): boolean => /^\/(?![/\\])/.test(text);

/** Checks the rows of a map, and completes their paths with `baseUrl`. `fail` makes the error for a bad row. */
export function resolveEntries(
  rows: readonly MapRow[],
  { baseUrl, loggedIn }: { readonly baseUrl?: string; readonly loggedIn: LoginTest },
  fail: (line: number, problem: string) => Error,
): RedirectEntries {
  const origin = baseUrl === undefined ? undefined : originOfBase(baseUrl);
  const logins: Record<string, string> = {};

  function parse(text: string, line: number, role: "old" | "expected"): string {
    const problem = (cause: string): Error => fail(line, `the ${role} URL ${show(text)} ${cause}`);
    if (text.includes("\ufffd")) throw problem("is not in UTF-8. Save the file as UTF-8.");
    if (/\n|\s(?:https?:\/)?\//.test(text)) throw problem("holds more than one URL. Give each a cell of its own.");
    if (isPath(text) && origin === undefined) {
      if (role === "expected") return text;
      throw problem("is a path. Name its site with --base-url, as in --base-url https://example.com.");
    }
    const full = isPath(text) ? origin + text : text;
    const isValid = isAddress(full) && (role === "old" || isUrlOrPath(full));
    const url = isValid ? parseUrl(hasScheme(full) ? full : `${likelyScheme(full, loggedIn)}//${full}`) : undefined;
    if (!url) throw problem("is neither an http or https URL nor a path. Write it as https://example.com/a or /a.");
    if (url.username || url.password) {
      if (role === "old") Object.assign(logins, readStarts([url.href], { ignoreParam: [] }).logins);
      url.username = "";
      url.password = "";
    }
    return url.href;
  }

  const entries = rows.map(({ old, expected, line }) => {
    if (old === "") throw fail(line, "has no old URL. Add it, or remove the row.");
    return { line, url: parse(old, line, "old"), expected: expected === "" ? null : parse(expected, line, "expected") };
  });
  return { entries, logins };
}

/** An address without a scheme gets the one that it would get as a start URL. */
function likelyScheme(address: string, loggedIn: LoginTest): string {
  const host = `${address.split(/[/?]/, 1)[0]}/`;
  const plain = parseUrl(`http://${host}`);
  const start = plain && readStarts([host], { ignoreParam: [] }, host.includes("@") || loggedIn(plain.href)).urls[0];
  return start?.startsWith("http:") ? "http:" : "https:";
}

function originOfBase(baseUrl: string): string {
  const url = parseUrl(baseUrl);
  if (url && isHttp(url.href) && url.pathname === "/") return url.origin;
  const cause = "For a redirect map, --base-url must be a scheme and a host without a path";
  throw new SitetrieError("BAD_OPTION", `${cause}, as in https://example.com.`);
}
