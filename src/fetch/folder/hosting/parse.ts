// The redirects of Netlify, in `_redirects` and `netlify.toml`, and the smaller dialect of Cloudflare Pages.

import { originOf } from "../../../core/origin.js";
import { normalizeUrl } from "../../../url/identity.js";
import { tableOf, tablesOf } from "./config-file.js";

export type Dialect = "netlify" | "cloudflare";

export interface Rule {
  /** Such as "line 3 of _redirects". */
  readonly place: string;
  /** A normalized path, with at most one `*`, and at most one `:name` in each segment. */
  readonly from: string;
  /** The query parameters that a request must have, and no others. A value is literal or a `:name`. */
  readonly query: readonly (readonly [name: string, value: string])[];
  readonly to: string;
  readonly status: number;
  /** The rule applies even where there is a file. */
  readonly forced: boolean;
}

/** The rules in their order, and why each of the others is left out. */
export interface ParsedRules {
  readonly rules: Rule[];
  readonly problems: string[];
}

/** It is a text for a malformed rule, and undefined for one that does not concern this crawl. */
type Parsed = Omit<Rule, "place"> | string | undefined;

export const PLACEHOLDER = /:([a-z]\w*)/gi;
export const CLOUDFLARE_LIMITS = { lineLength: 2000, static: 2000, dynamic: 100, headers: 100 };
const STATUSES = [200, 301, 302, 303, 307, 308];
const DESTINATION = /^(\/|https?:\/\/)/i;
/** A link is checked for a visitor of whom nothing is known, so a rule with a condition never applies. */
const CONDITION = /^(country|language|role|cookie)=/i;

/** Returns the rules of `_redirects` for the site at `origin`. */
export function parseRedirects(text: string, dialect: Dialect, origin: string, hasErrorPage: boolean): ParsedRules {
  const { rules, problems }: ParsedRules = { rules: [], problems: [] };
  const fallbacks: Rule[] = [];
  const exceededLimit = dialect === "cloudflare" ? cloudflareLimits() : undefined;
  for (const [at, line] of text.split(/\r\n?|\n/).entries()) {
    const all = line.trim().split(/\s+/);
    const comment = all.findIndex((word) => word === "" || word[0] === "#");
    if (comment === 0) continue;
    const words = comment < 0 ? all : all.slice(0, comment);
    const rule = exceededLimit?.(line.trim(), words) ?? parseLine(words, dialect, origin);
    const place = `line ${at + 1} of _redirects`;
    if (typeof rule === "string") problems.push(`line ${at + 1} ${rule}`);
    else if (
      rule &&
      dialect === "cloudflare" &&
      /\/\*?$/.test(rule.from) &&
      /^\/(.*\/)?index(\.html)?$/.test(rule.to)
    ) {
      // Cloudflare drops the rule. Without a 404.html it sends the home page for any missing one, which an app wants.
      if (hasErrorPage || rule.status !== 200 || !rule.from.endsWith("*"))
        problems.push(`line ${at + 1} counts as a loop on Cloudflare, because it leads to an index`);
      else fallbacks.push({ ...rule, place, to: "/", forced: false });
    } else if (rule) rules.push({ ...rule, place });
  }
  return { rules: rules.concat(fallbacks), problems };
}

/** Counts the lines as Cloudflare does. Every rule from the first with a `*` or a placeholder on is dynamic. */
function cloudflareLimits(): (line: string, words: readonly string[]) => string | undefined {
  const counts = { static: 0, dynamic: 0 };
  return (line, [from, ...rest]) => {
    if (line.length > CLOUDFLARE_LIMITS.lineLength) return "is too long for Cloudflare";
    if (rest.length < 1 || rest.length > 2 || /^https?:/i.test(from)) return undefined;
    const kind = counts.dynamic > 0 || /\*|:[a-z]/i.test(from) ? "dynamic" : "static";
    if (++counts[kind] <= CLOUDFLARE_LIMITS[kind]) return undefined;
    const hint = kind === "dynamic" ? " (all rules from the first with a * or a :name)" : "";
    return `is past Cloudflare's limit of ${CLOUDFLARE_LIMITS[kind]} ${kind} rules${hint}`;
  };
}

function parseLine([from, ...words]: string[], dialect: Dialect, origin: string): Parsed {
  const isNetlify = dialect === "netlify";
  const toAt = words.findIndex((word) => DESTINATION.test(word));
  if (isNetlify && words.slice(toAt + 1).some((word) => CONDITION.test(word))) return undefined;
  const [parameters, to, options] = [words.slice(0, toAt), words[toAt], words.slice(toAt + 1)];
  if (toAt < 0 || !parameters.every((word) => word.includes("="))) return "has no path or URL as its destination";
  const [code = isNetlify ? "301" : "302", ...rest] = options.filter(
    (word) => !isNetlify || !/^sign(ed)?=/i.test(word),
  );
  const status = /^\d{3}!?$/.test(code) ? Number.parseInt(code, 10) : 0;
  if (rest.length > 0 && isNetlify) return "has unknown options";
  const isAdvanced =
    status >= 400 || code.endsWith("!") || parameters.length + rest.length > 0 || /^https?:/i.test(from);
  if (!isNetlify && (isAdvanced || (status === 200 && to[0] !== "/"))) return "uses a feature that Cloudflare lacks";
  const query = parameters.flatMap((parameter) => [...new URLSearchParams(parameter)]);
  return checkRule({ from, query, to, status, forced: !isNetlify || code.endsWith("!") }, dialect, origin);
}

/** Returns the rules of the `[[redirects]]` tables. Netlify's parser still accepts the older names of their keys. */
export function parseTomlRedirects(tables: unknown, origin: string): ParsedRules {
  const { rules, problems }: ParsedRules = { rules: [], problems: [] };
  if (tables !== undefined && !Array.isArray(tables)) problems.push("[redirects] is not written as [[redirects]]");
  for (const [at, table] of tablesOf(tables).entries()) {
    if (Object.keys(tableOf(table.conditions)).length > 0) continue;
    const from = table.from ?? table.origin;
    const status = Number.parseInt(String(table.status ?? 301), 10);
    const passesOn = status === 200 && String(from).endsWith("/*");
    const to = table.to ?? table.destination ?? (passesOn ? String(from).replace(/\*$/, ":splat") : undefined);
    const parameters = Object.entries(tableOf(table.query ?? table.params ?? table.parameters));
    const query = parameters.map(([name, value]) => [name, String(value)] as const);
    const rule =
      typeof from === "string" && typeof to === "string"
        ? checkRule({ from, query, to, status, forced: table.force === true }, "netlify", origin)
        : 'lacks "from" or "to"';
    if (typeof rule === "string") problems.push(`redirect ${at + 1} ${rule}`);
    else if (rule) rules.push({ ...rule, place: `redirect ${at + 1} of netlify.toml` });
  }
  return { rules, problems };
}

/** Checks a rule as it is written, and normalizes its source. */
function checkRule(rule: Omit<Rule, "place">, dialect: Dialect, origin: string): Parsed {
  const { from: source, to, status } = rule;
  const isNetlify = dialect === "netlify";
  const isError = status >= 400 && status <= 599;
  if (normalizeUrl(to.replace(PLACEHOLDER, "x"), origin) === undefined) return "has an invalid destination";
  if (!STATUSES.includes(status) && !isError) return "has an unknown status";
  const url = normalizeUrl(source, `${origin}/`);
  if (url === undefined || (isNetlify ? /[?#]/ : /\?/).test(source)) return "has a source that is not a plain path";
  // Netlify drops a rule that leads to its own source.
  if (originOf(url) !== origin || (isNetlify && source === to && !isError)) return undefined;
  const from = url.slice(origin.length);
  if (/\*.*\*/.test(from)) return "has a * too many";
  if (isNetlify && /\*[^/]/.test(from)) return "has a * that does not end its segment";
  const crowded = from.split("/").some((segment) => (segment.match(/:[a-z]|\*/gi)?.length ?? 0) > 1);
  return crowded ? "has two placeholders in one segment" : { ...rule, from };
}
