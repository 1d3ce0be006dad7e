// Vercel compiles the redirects, headers and rewrites of `vercel.json` into a list of routes, which `routes` gives directly.
import { SitetrieError } from "../../../core/errors.js";
import { messageOf } from "../../../util/errors.js";
import { lazyRequire } from "../../../util/lazy-require.js";
import { type Pattern, Patterns } from "../../../util/patterns.js";
import { printable } from "../../../util/text.js";
import { type HostConfig, type Table, tableOf, tablesOf } from "./config-file.js";
import { isReadHeader } from "./responses.js";

const pathToRegexp = lazyRequire<typeof import("path-to-regexp")>("path-to-regexp");

export interface Route {
  /** Such as "redirects[2]". */
  readonly place: string;
  /** If the route applies, it returns a function that fills in the parameters of a destination or a header. */
  match(path: string, url: URL): ((template: string) => string) | undefined;
  readonly dest?: string;
  readonly status?: number;
  /** Their names are in lower case. */
  readonly headers: readonly (readonly [name: string, value: string])[];
  /** The later routes apply too: always, or if the destination is no file. */
  readonly continues?: "always" | "if-missing";
}

export interface Routes {
  /** The routes that come before the files, and those that only apply where there is no file. */
  readonly before: Route[];
  readonly after: Route[];
  readonly problems: string[];
}

const KINDS = ["routes", "redirects", "headers", "rewrites"] as const;
type Kind = (typeof KINDS)[number];

export function compileRoutes({ path, data }: HostConfig): Routes {
  const routes: Routes = { before: [], after: [], problems: [] };
  const patterns = new Patterns();
  const ignoreCase = [...KINDS.slice(1), "cleanUrls", "trailingSlash"].every((key) => data[key] === undefined);
  for (const kind of KINDS) {
    if (data[kind] !== undefined && !Array.isArray(data[kind])) routes.problems.push(`"${kind}" is not an array`);
    let phase: Route[] = kind === "rewrites" ? routes.after : routes.before;
    for (const [at, rule] of tablesOf(data[kind]).entries()) {
      const place = `${kind}[${at}]`;
      const tooSlow = () =>
        new SitetrieError(
          "BAD_FILE",
          printable(`${path}: the pattern of ${place} takes too long to match. Simplify it.`),
        );
      // The other phases choose error pages and serve frameworks.
      if (rule.handle !== undefined) phase = rule.handle === "filesystem" ? routes.after : [];
      if (rule.handle !== undefined || (Array.isArray(rule.methods) && !rule.methods.includes("GET"))) continue;
      try {
        const effect = effectOf(kind, rule);
        if (kind === "headers" && effect.headers.length === 0) continue;
        const compile = (source: string): Pattern => patterns.compile(source, tooSlow, ignoreCase);
        phase.push({ place, ...effect, match: matcherOf(kind, rule, compile) });
      } catch (error) {
        if (!(error instanceof SyntaxError || error instanceof TypeError)) throw error;
        routes.problems.push(`${place} is not valid (${messageOf(error)})`);
      }
    }
  }
  return routes;
}

function textOf(value: unknown, name: string): string {
  if (typeof value !== "string") throw new TypeError(`"${name}" must be a string`);
  return value;
}

function effectOf(kind: Kind, rule: Table): Omit<Route, "place" | "match"> {
  const status = Number(rule.statusCode ?? rule.status) || undefined;
  const pairs =
    kind === "routes"
      ? Object.entries(tableOf(rule.headers))
      : tablesOf(rule.headers).map((one) => [one.key, one.value]);
  const headers = pairs
    .map(([name, value]) => [String(name).toLowerCase(), String(value)] as const)
    .filter(([name]) => isReadHeader(name) || (kind === "routes" && name === "location"));
  const dest = rule.dest ?? rule.destination;
  switch (kind) {
    case "routes": {
      const continues = rule.continue ? "always" : rule.check ? "if-missing" : undefined;
      return { status, headers, continues, dest: dest === undefined ? undefined : textOf(dest, "dest") };
    }
    case "redirects":
      return {
        status: rule.permanent === false ? 307 : (status ?? 308),
        headers: [["location", textOf(dest, "destination")]],
      };
    case "headers":
      return { headers, continues: "always" };
    case "rewrites":
      return { status, headers, continues: "if-missing", dest: textOf(dest, "destination") };
  }
}

function matcherOf(kind: Kind, rule: Table, compile: (source: string) => Pattern): Route["match"] {
  const written = textOf(rule.src ?? rule.source, "source");
  const { source, names, prefix } =
    kind === "routes"
      ? { source: `^/?(?:${written.replace(/^\^/, "")})$`, names: [], prefix: "" }
      : parseSource(written);
  // A site may have thousands of redirects, so a pattern is only compiled for a path that starts like it.
  let pattern = prefix.length > 1 ? undefined : compile(source);
  if (!pattern) RegExp(source);
  const [has, missing] = [rule.has, rule.missing].map((all) => tablesOf(all).map((one) => conditionOf(one, compile)));
  return (path, url) => {
    if (!path.startsWith(prefix)) return undefined;
    pattern ??= compile(source);
    const found = pattern(path);
    if (!found || missing.some((condition) => condition(url))) return undefined;
    const met = has.map((condition) => condition(url));
    if (met.includes(undefined)) return undefined;
    const values = new Map<string, string | undefined>([
      ...found.map((value, at) => [String(at), value] as const),
      ...names.map((name, at) => [name, found[at + 1]] as const),
      ...[found.groups, ...met].flatMap((groups) => Object.entries(groups ?? {})),
    ]);
    return (template) =>
      template.replace(/\$(\d+|\w+)|:([a-z_]\w*)(?:\([^()]*\))?(?:[*+]|\?(?![\w-]+=))?/gi, (whole, group, name) =>
        values.has(group ?? name) ? (values.get(group ?? name) ?? "") : whole,
      );
  };
}

/** Turns a source such as `/blog/:slug*` into a regular expression, with the names of its groups. */
function parseSource(written: string): { source: string; names: string[]; prefix: string } {
  const { parse, tokensToRegexp } = pathToRegexp();
  const options = { strict: true, sensitive: true, delimiter: "/" };
  // Vercel's older version of the library accepts a repeat without a slash before it, as in `/docs:rest*`.
  const tokens = parse(written, options).map((token) =>
    typeof token === "string" || token.prefix || token.suffix || !/[*+]/.test(token.modifier)
      ? token
      : { ...token, pattern: `(?:${token.pattern})${token.modifier}`, modifier: "" },
  );
  const names = tokens.flatMap((token) => (typeof token === "string" || !token.pattern ? [] : String(token.name)));
  const prefix = typeof tokens[0] === "string" ? tokens[0] : "";
  return { source: tokensToRegexp(tokens, undefined, options).source, names, prefix };
}

/**
 * Compiles an item of `has` or `missing` into a function that returns its parameters if it is met. A link is checked for
 * a visitor without cookies or special headers.
 */
function conditionOf(
  { type, key, value }: Table,
  compile: (source: string) => Pattern,
): (url: URL) => Record<string, string> | undefined {
  const {
    re,
    eq,
    neq,
    inc,
    ninc,
    pre = "",
    suf = "",
  } = typeof value === "string" ? ({ re: value } as Table) : tableOf(value);
  const pattern = re === undefined ? undefined : compile(`^(?:${re})$`);
  return (url) => {
    const actual = type === "host" ? url.hostname : type === "query" ? url.searchParams.get(String(key)) : null;
    if (actual === null || !actual.startsWith(String(pre)) || !actual.endsWith(String(suf))) return undefined;
    const isAmong = (values: unknown): boolean =>
      [values].flat().some((one) => one !== undefined && `${one}` === actual);
    if (isAmong(neq) || isAmong(ninc) || ((eq ?? inc) !== undefined && !isAmong(eq ?? inc))) return undefined;
    const found = pattern?.(actual);
    return pattern && !found ? undefined : { [String(key ?? type)]: actual, ...found?.groups };
  };
}
