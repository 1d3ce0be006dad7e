import { join } from "node:path";
import { originOf } from "../../../core/origin.js";
import { MAX_REDIRECTS } from "../../../core/redirects.js";
import type { Notify } from "../../../core/visitor.js";
import { normalizeUrl, parseUrl } from "../../../url/identity.js";
import { count, printable } from "../../../util/text.js";
import type { FolderIndex } from "../files.js";
import { MAX_PATH_LENGTH, splitQuery } from "../paths.js";
import type { HostName } from "../routing.js";
import type { FileLookup } from "../types.js";
import { type Match, RuleMatcher } from "./match.js";
import { PLACEHOLDER, parseRedirects, type Rule } from "./parse.js";

const FILE = "_redirects";
const MAX_PROBLEMS_SHOWN = 5;

type Lookup = (url: string) => FileLookup;

/** Whether a rule serves one file for any path below its source, as for a single-page app. */
const isFallback = ({ status, from, to }: Rule): boolean =>
  status === 200 && from.includes("*") && to[0] === "/" && to.search(PLACEHOLDER) < 0;

/** Puts the rules of the folder's `_redirects`, if it has one, in front of its files. */
export function withRedirects(serve: Lookup, files: FolderIndex, base: string, host: HostName, notify: Notify): Lookup {
  if (files.kind(FILE) !== "file") return serve;
  const origin = originOf(base);
  const dialect = host === "cloudflare" ? host : "netlify";
  const { rules, problems } = parseRedirects(files.text(FILE), dialect, origin);
  for (const note of notesOn(rules, problems, host)) notify(printable(`${join(files.root, FILE)}: ${note}`));
  const matcher = new RuleMatcher(rules, dialect);

  function respond(url: string): FileLookup {
    const served = serve(url);
    const [address, query] = splitQuery(url);
    if (!address.startsWith(`${origin}/`) || address.length > MAX_PATH_LENGTH) return served;
    const match = matcher.match(address.slice(origin.length), query);
    if (!match) return served;
    // A rule such as `/* /404.html 404` only picks the error page, and must not hide why the file is missing.
    const applies = served.kind === "missing" ? match.rule.status !== 404 : match.rule.forced;
    return applies ? apply(match, query) : served;
  }

  function apply({ rule, to }: Match, query: string): FileLookup {
    const { status, line } = rule;
    const cause = `line ${line} of ${FILE}`;
    // An empty placeholder must not turn `/:splat/a` into a URL with the host `a`.
    const target = parseUrl(to[0] === "/" && !rule.to.startsWith("//") ? origin + to : to, base);
    if (status >= 400 || !target) return { kind: "missing", status: status >= 400 ? status : 404, note: cause };
    if (target.search === "" && rule.query.length === 0) target.search = query;
    const url = normalizeUrl(target.href) as string;
    // A proxy shows the outside page, so that page is what a check must request.
    if (status !== 200 || target.origin !== origin) {
      const fragment = to.includes("#") ? target.hash.slice(1) : undefined;
      return { kind: "moved", to: url, status: status === 200 ? 302 : status, fragment };
    }
    if (target.pathname.startsWith("/.netlify/")) return { kind: "outside" };
    const first = serve(url);
    const servedAt = first.kind === "moved" ? first.to : url;
    const found = serve(servedAt);
    if (found.kind !== "file") return { kind: "missing", note: `${cause} serves ${target.pathname}, which is missing` };
    // Under each new URL, the relative links of a fallback would lead to still more URLs.
    return isFallback(rule) ? { ...found, readAs: splitQuery(servedAt)[0] } : found;
  }

  // A rule such as `/* /en/:splat` makes a longer URL at each hop. The walk would skip that as a trap, and not report it.
  return (url) => {
    const first = respond(url);
    let found = first;
    for (let hops = 0; found.kind === "moved" && found.to.startsWith(`${origin}/`); hops++) {
      if (hops === MAX_REDIRECTS || found.to.length > MAX_PATH_LENGTH) return { kind: "loop" };
      found = respond(found.to);
    }
    return first;
  };
}

function* notesOn(rules: readonly Rule[], problems: readonly string[], host: HostName): Generator<string> {
  for (const problem of problems.slice(0, MAX_PROBLEMS_SHOWN)) yield `${problem}, and is ignored.`;
  const more = problems.length - MAX_PROBLEMS_SHOWN;
  if (more > 0) yield `${count(more, "more line is", "more lines are")} malformed, and ignored.`;
  const catchAll = rules.find((rule) => rule.from === "/*" && isFallback(rule));
  if (catchAll) yield `line ${catchAll.line} answers every path, so no link to a missing page counts as broken.`;
  if (host === "vercel") yield "the rules are applied here, but Vercel only reads those in vercel.json.";
}
