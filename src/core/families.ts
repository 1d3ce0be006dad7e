// A family is a set of URLs that a site can make up without end. `traps.ts` decides how far the walk goes into one.
import { originOf } from "./origin.js";

// The fact `fingerprint` holds these flags, and above them a hash of the page's text if the page is in a family.
export const NOINDEX = 1;
export const NOFOLLOW = 2;
/** The page names another as its canonical. */
export const COPY = 4;
/** The page has the relative link that led into its folder, so it repeats under ever longer paths. Such pages are a family too. */
export const REPEATS = 8;
export const FLAG_BITS = 4;
export const FLAGS = (1 << FLAG_BITS) - 1;

const YEAR = String.raw`(?:19|2[01])\d\d`;
const MONTH = "(?:0?[1-9]|1[0-2])";
const MONTH_NAME = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*";
/** A year with a month or a week. A year alone, or six digits in a row, is far more often an id. */
const DATE = new RegExp(
  String.raw`(?<!\d)(?:${YEAR}[-/_.](?:${MONTH}(?!\d)|w\d\d?|${MONTH_NAME})|(?:${MONTH}|${MONTH_NAME})[-_.]${YEAR}(?!\d))`,
  "gi",
);

/** Returns the pattern of a URL's family, such as `https://a.test/shop?*` or `https://a.test/events/*-*`, if it has one. */
export function familyOf(url: string): string | undefined {
  const queryAt = url.indexOf("?");
  const origin = originOf(url);
  const path = url.slice(origin.length, queryAt < 0 ? url.length : queryAt);
  const hasDate = /\d{4}/.test(path) && path.search(DATE) >= 0;
  if (!hasDate && queryAt < 0) return undefined;
  const pattern = hasDate ? path.replace(DATE, (date) => date.replace(/[a-z\d]+/gi, "*")) : path;
  return origin + (hasDate ? pattern.replace(/(?<!%.?)\d+/g, "*") : pattern) + (queryAt < 0 ? "" : "?*");
}

/** Like `familyOf`, for a URL that may also be in the family of the pages that repeat. */
export const anyFamilyOf = (url: string): string => familyOf(url) ?? `${originOf(url)}/**`;

/**
 * The family of a link on a page with this fingerprint. A page that repeats makes a new path for `a/b.css?v=2` each time, so
 * all its links are in one family.
 */
export const familyOfLink = (url: string, fingerprint: number): string =>
  fingerprint & REPEATS ? `${originOf(url)}/**` : anyFamilyOf(url);

/** The `name=value` pairs of a URL's query, as they are written. */
export const parametersOf = (url: string): string[] =>
  url.includes("?") ? url.slice(url.indexOf("?") + 1).split("&") : [];

/** The name of such a pair, with its `=`. */
export const nameOf = (pair: string): string => pair.slice(0, pair.indexOf("=") + 1);

/** The family and the names of the parameters. It tells the pages of a list, or its records, from its filters. */
export const shapeOf = (url: string): string => anyFamilyOf(url) + parametersOf(url).map(nameOf).sort();

/** Whether the walk follows a link of a page with this fingerprint, whatever the other pages turn out to be. */
export const isAlwaysFollowed = (fingerprint: number, url: string): boolean =>
  fingerprint === 0 || ((fingerprint & REPEATS) === 0 && familyOf(url) === undefined);
