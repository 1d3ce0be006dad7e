import { normalizeUrl, parseUrl } from "../../../url/identity.js";
import { splitQuery } from "../paths.js";
import type { FileLookup } from "../types.js";
import { type Match, RuleMatcher } from "./match.js";
import { type ParsedRules, PLACEHOLDER, parseRedirects, parseTomlRedirects, type Rule } from "./parse.js";
import { catchAllNote, type HostedSite, type Lookup, noteIgnored, redirectTo } from "./responses.js";

const FILE = "_redirects";

/** Whether a rule serves one file for any path below its source, as for a single-page app. */
const isFallback = ({ status, from, to }: Rule): boolean =>
  status === 200 && from.includes("*") && to[0] === "/" && to.search(PLACEHOLDER) < 0;

/** Puts the rules of the folder's `_redirects`, and then those of `netlify.toml`, in front of its files. */
export function withRedirects(serve: Lookup, { origin, files, config, isCloudflare, notify }: HostedSite): Lookup {
  const dialect = isCloudflare ? "cloudflare" : "netlify";
  const sources: [path: string, ParsedRules][] = [];
  if (files.kind(FILE) === "file") {
    const hasErrorPage = files.kind("404.html") === "file";
    sources.push([files.onDisk(FILE), parseRedirects(files.text(FILE), dialect, origin, hasErrorPage)]);
  }
  if (config) sources.push([config.path, parseTomlRedirects(config.data.redirects, origin)]);
  for (const [path, { problems }] of sources) noteIgnored(path, problems, notify);
  const rules = sources.flatMap(([, parsed]) => parsed.rules);
  if (rules.length === 0) return serve;
  const catchAll = rules.find((rule) => rule.from === "/*" && isFallback(rule));
  if (catchAll) notify(catchAllNote(`The rule in ${catchAll.place}`));
  const matcher = new RuleMatcher(rules, dialect);

  function apply({ rule, to }: Match, query: string): FileLookup {
    const { status, place } = rule;
    // An empty placeholder must not turn `/:splat/a` into a URL with the host `a`.
    const target = parseUrl(to[0] === "/" && !rule.to.startsWith("//") ? origin + to : to, `${origin}/`);
    if (status >= 400 || !target) return { kind: "missing", status: status >= 400 ? status : 404, note: place };
    if (target.search === "" && rule.query.length === 0) target.search = query;
    if (status !== 200 || target.origin !== origin) return redirectTo(target, status);
    if (target.pathname.startsWith("/.netlify/")) return { kind: "outside" };
    const url = normalizeUrl(target.href) as string;
    const first = serve(url);
    // Cloudflare redirects to the URL without `.html` even here.
    if (first.kind === "moved" && isCloudflare) return first;
    const servedAt = first.kind === "moved" ? first.to : url;
    const found = serve(servedAt);
    if (found.kind !== "file") return { kind: "missing", note: `${place} serves ${target.pathname}, which is missing` };
    // Under each new URL, the relative links of a fallback would lead to still more URLs.
    return isFallback(rule) ? { ...found, readAs: splitQuery(servedAt)[0] } : found;
  }

  return (url) => {
    const served = serve(url);
    const [address, query] = splitQuery(url);
    const match = matcher.match(address.slice(origin.length), query);
    if (!match) return served;
    // A rule such as `/* /404.html 404` only picks the error page, and must not hide why the file is missing.
    const applies = served.kind === "missing" ? match.rule.status !== 404 : match.rule.forced;
    return applies ? apply(match, query) : served;
  };
}
