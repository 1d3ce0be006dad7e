// The `_redirects` file of Netlify, and the smaller dialect of Cloudflare Pages.

import { originOf } from "../../../core/origin.js";
import { normalizeUrl } from "../../../url/identity.js";

export type Dialect = "netlify" | "cloudflare";

export interface Rule {
  /** Counts from 1. Of the rules that match, the first applies. */
  readonly line: number;
  /** A normalized path, with at most one `*`, and at most one `:name` in each segment. */
  readonly from: string;
  /** The query parameters that a request must have, and no others. A value is literal or a `:name`. */
  readonly query: readonly (readonly [name: string, value: string])[];
  readonly to: string;
  readonly status: number;
  /** The rule applies even where there is a file. */
  readonly forced: boolean;
}

export const PLACEHOLDER = /:([a-z]\w*)/gi;
const STATUSES = [200, 301, 302, 303, 307, 308];
const DESTINATION = /^(\/|https?:\/\/)/i;
/** A link is checked for a visitor of whom nothing is known, so a rule with a condition never applies. */
const CONDITION = /^(country|language|role|cookie)=/i;

/** Returns the rules for the site at `origin`, and why each malformed line is left out. */
export function parseRedirects(text: string, dialect: Dialect, origin: string): { rules: Rule[]; problems: string[] } {
  const rules: Rule[] = [];
  const problems: string[] = [];
  for (const [at, line] of text.split(/\r\n?|\n/).entries()) {
    const words = line.trim().split(/\s+/);
    const comment = words.findIndex((word) => word === "" || word[0] === "#");
    if (comment === 0) continue;
    const rule = parseRule(comment < 0 ? words : words.slice(0, comment), dialect, origin);
    if (typeof rule === "string") problems.push(`line ${at + 1} ${rule}`);
    else if (rule) rules.push({ ...rule, line: at + 1 });
  }
  return { rules, problems };
}

/** Returns a text for a malformed rule, and undefined for one that does not concern this crawl. */
function parseRule(
  [source, ...words]: string[],
  dialect: Dialect,
  origin: string,
): Omit<Rule, "line"> | string | undefined {
  const isNetlify = dialect === "netlify";
  const toAt = words.findIndex((word) => DESTINATION.test(word));
  if (isNetlify && words.slice(toAt + 1).some((word) => CONDITION.test(word))) return undefined;
  const [parameters, to, options] = [words.slice(0, toAt), words[toAt], words.slice(toAt + 1)];
  if (toAt < 0 || !parameters.every((word) => word.includes("="))) return "has no path or URL as its destination";
  if (normalizeUrl(to.replace(PLACEHOLDER, "x"), origin) === undefined) return "has an invalid destination";

  const [code = isNetlify ? "301" : "302", ...rest] = options.filter((word) => !/^signed=/i.test(word));
  const status = /^\d{3}!?$/.test(code) ? Number.parseInt(code, 10) : 0;
  const isError = status >= 400 && status <= 599;
  if (!STATUSES.includes(status) && !isError) return "has an unknown status";
  if (rest.length > 0 && isNetlify) return "has unknown options";
  const isAdvanced = isError || code.endsWith("!") || parameters.length + rest.length > 0 || /^https?:/i.test(source);
  if (!isNetlify && (isAdvanced || (status === 200 && to[0] !== "/"))) return "uses a feature that Cloudflare lacks";

  const url = normalizeUrl(source, `${origin}/`);
  if (url === undefined || (isNetlify ? /[?#]/ : /\?/).test(source)) return "has a source that is not a plain path";
  // Netlify drops a rule that leads to its own source.
  if (originOf(url) !== origin || (isNetlify && source === to && !isError)) return undefined;
  const from = url.slice(origin.length);
  if ((isNetlify ? /\*(?!\/?$)/ : /\*.*\*/).test(from)) return `has a * ${isNetlify ? "before its end" : "too many"}`;
  const crowded = from.split("/").some((segment) => (segment.match(/:[a-z]|\*/gi)?.length ?? 0) > 1);
  if (crowded) return "has two placeholders in one segment";
  const query = parameters.flatMap((parameter) => [...new URLSearchParams(parameter)]);
  // Cloudflare's own fallback for a single-page app takes the place of this rule, and lets the files come first.
  const forced = isNetlify ? code.endsWith("!") : !(from === "/*" && to === "/index.html");
  return { from, query, to, status, forced };
}
