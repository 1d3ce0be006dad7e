// The `_headers` file of Netlify and Cloudflare Pages, and the `[[headers]]` of `netlify.toml`.
import { groupBy } from "../../../util/collections.js";
import { linearPattern } from "../../../util/patterns.js";
import { splitQuery } from "../paths.js";
import { tableOf, tablesOf } from "./config-file.js";
import { CLOUDFLARE_LIMITS, PLACEHOLDER } from "./parse.js";
import { addHeaders, type HostedSite, isReadHeader, type Lookup, noteIgnored } from "./responses.js";

const FILE = "_headers";

interface HeaderRule {
  /** A path or a URL, with `*` and `:name`. */
  readonly source: string;
  /** By their names in lower case. */
  readonly set: Map<string, string>;
  readonly unset: string[];
}

/** Adds the headers of every rule that matches a URL. On Netlify a later value replaces an earlier one. */
export function withHeaders(respond: Lookup, { origin, files, config, isCloudflare, notify }: HostedSite): Lookup {
  const problems: string[] = [];
  const listed = files.kind(FILE) === "file" ? parseHeaders(files.text(FILE), isCloudflare, problems) : [];
  noteIgnored(files.onDisk(FILE), problems, notify);
  const configured = tablesOf(config?.data.headers).map((table): HeaderRule => {
    const values = Object.entries(tableOf(table.values));
    const set = new Map(values.map(([name, value]) => [name.toLowerCase(), String(value).replace(/\s+/g, " ").trim()]));
    return { source: String(table.for).trim(), set, unset: [] };
  });
  const rules = [...listed, ...configured].filter(({ set, unset }) => [...set.keys(), ...unset].some(isReadHeader));
  if (rules.length === 0) return respond;
  // A site may have a rule for each page, so a pattern is only tried on a path that starts like it.
  const byPrefix = groupBy(rules.keys(), (at) => prefixOf(rules[at].source));
  const lengths = [...new Set(Array.from(byPrefix.keys(), ({ length }) => length))];
  const patterns = new Map<string, ReturnType<typeof linearPattern>>();

  return (url) => {
    const found = respond(url);
    if (found.kind !== "file") return found;
    const [address] = splitQuery(url);
    const path = address.slice(origin.length);
    const prefixes = new Set(lengths.map((length) => path.slice(0, length).toLowerCase()));
    const headers = new Map<string, string>();
    for (const at of [...prefixes].flatMap((prefix) => byPrefix.get(prefix) ?? []).sort((a, b) => a - b)) {
      const { source, set, unset } = rules[at];
      if (!patterns.has(source)) patterns.set(source, linearPattern(patternOf(source, isCloudflare)));
      const [pattern, text] = [patterns.get(source), source[0] === "/" ? path : address];
      if (!pattern?.test(text)) continue;
      const [, ...captured] = pattern.matchAll(text).next().value;
      const names = [...source.matchAll(/:[a-z]\w*|\*/gi)].map(([name]) => (name === "*" ? ":splat" : name));
      for (const name of unset) headers.delete(name);
      for (const [name, written] of set) {
        const value = isCloudflare
          ? written.replace(PLACEHOLDER, (one) => captured[names.indexOf(one)] ?? one)
          : written;
        if (isReadHeader(name)) headers.set(name, isCloudflare ? joined(headers.get(name), value) : value);
      }
    }
    return addHeaders(found, headers);
  };
}

/** How each path starts that a source matches, in lower case. A slash at the end may be optional. */
const prefixOf = (source: string): string =>
  (/^\/[!-)+-9;-~]*/.exec(source)?.[0] ?? "").replace(/\/+$/, "").toLowerCase();

const joined = (earlier: string | undefined, value: string): string => (earlier ? `${earlier}, ${value}` : value);

function parseHeaders(text: string, isCloudflare: boolean, problems: string[]): HeaderRule[] {
  const rules: HeaderRule[] = [];
  for (const [at, written] of text.split(/\r\n?|\n/).entries()) {
    const line = written.trim();
    if (line === "" || line[0] === "#") continue;
    const rule = rules.at(-1);
    const [, name, value] = /^([\w-]+)\s*:\s*(.+)/.exec(line) ?? [];
    const refuse = (problem: string): number => problems.push(`line ${at + 1} ${problem}`);
    if (isCloudflare && line.length > CLOUDFLARE_LIMITS.lineLength) refuse("is too long for Cloudflare");
    else if (/^(\/|https?:\/\/)/.test(line)) {
      if (isCloudflare && rules.length === CLOUDFLARE_LIMITS.headers) {
        refuse(`and all below it is past Cloudflare's limit of ${CLOUDFLARE_LIMITS.headers} rules`);
        break;
      }
      rules.push({ source: line, set: new Map(), unset: [] });
    } else if (!rule) refuse("has no path above it");
    else if (name) rule.set.set(name.toLowerCase(), joined(rule.set.get(name.toLowerCase()), value));
    else if (isCloudflare && line.startsWith("! ")) rule.unset.push(line.slice(2).trim().toLowerCase());
    else refuse('is neither a path nor "Name: value"');
  }
  return rules;
}

/** Netlify ignores letter case and a trailing slash here, so its `/a/*` also matches `/a`. */
function patternOf(source: string, isCloudflare: boolean): string {
  const pattern = source
    .replace(/[^!-~]+/g, encodeURI)
    .replace(/[.+?^${}()|[\]\\]/g, "\\$&")
    .replace(PLACEHOLDER, "([^/]+)")
    .replaceAll("*", "(.*)");
  return isCloudflare ? `^${pattern}$` : `(?i)^${pattern.replace(/\/$/, "").replace(/\/\(\.\*\)$/, "(/.*)?")}/?$`;
}
