// The rules that judge the links of a page, the files that it loads and its alternates.

import { isNavigation, MAX_ALTERNATES } from "../core/facts.js";
import { hostnameOf, originOf, withoutOrigin } from "../core/origin.js";
import { wordingAt } from "../core/page-detail.js";
import { redirectChain } from "../core/redirects.js";
import type { Link, Page } from "../findings/page.js";
import type { Finding, Rule } from "../findings/rule.js";
import { displayUrl } from "../url/display.js";
import { stemOf } from "../url/page-urls.js";
import { digits } from "../util/text.js";
import { languageCodeProblem } from "./language-codes.js";
import type { SiteIndex } from "./site.js";

export type Judge = Rule<SiteIndex>["check"];

/** The elements whose target a browser loads as part of the page. `css` is a `url()` or an `@import`. */
const SUBRESOURCE = /^(img|image|script|iframe|frame|video|audio|source|track|embed|object|input|css)$/;
const LOADED_REL = /^(stylesheet|icon|preload|modulepreload|manifest)$/;

/** The rules on canonicals and sitemaps report their own broken URLs. */
export const brokenLink: Judge = (page, site) =>
  site.badLinks(page, "broken").filter((link) => {
    if (link.target === page.node) return !site.inSitemap(page.node);
    const [element, ...rel] = page.elementOf(link);
    return !((element === "" || rel.includes("canonical")) && site.graph.url(link.target) === page.facts.canonical);
  });

/** Returns the page's link with this `rel`. A link to the page itself has no position. */
export function linkFrom(page: Page, target: number, rel: string): Partial<Finding> {
  return page.linksTo((one) => one === target).find((link) => page.elementOf(link).includes(rel)) ?? { target };
}

export const hreflangNoReturn: Judge = (page, site) => {
  const { pages, coverage } = site.model;
  const targets = new Set(site.alternatesOf(page.node, page.facts).map(({ url }) => site.graph.find(url)));
  return [...targets].flatMap((target) => {
    const other = pages.destination(target);
    // An alternate that was not read, or not completely, may well name the page.
    if (pages.role(other) !== "page" || coverage.cause(other) || pages.isNoindex(other)) return [];
    if (other === page.node || site.namesAlternate(other, page.node)) return [];
    return [{ ...linkFrom(page, target, "alternate"), note: "does not name this page in return" }];
  });
};

export const hreflangNoSelf: Judge = ({ node, url, facts }, site) => {
  const urls = site.alternatesOf(node, facts).map((alternate) => alternate.url);
  if (urls.length === 0 || urls.length >= MAX_ALTERNATES) return undefined;
  if (site.namesAlternate(node, node) || urls.includes(facts.canonical ?? url)) return undefined;
  // A preview or a folder names its pages as they are in production, which may be under a prefix.
  const [origin, path] = [originOf(facts.canonical ?? url), withoutOrigin(stemOf(url))];
  const mayBeSelf = (other: string): boolean =>
    originOf(other) !== originOf(url) &&
    (!facts.canonical || originOf(other) === origin) &&
    stemOf(other).endsWith(path);
  const isNamedElsewhere = !urls.some((other) => originOf(other) === originOf(url)) && urls.some(mayBeSelf);
  return !isNamedElsewhere && "no alternate is the page itself";
};

/** It is "x" for `x-default`. */
const languageOf = (code: string): string => code.toLowerCase().split(/[-_]/)[0];

export const hreflangInvalid: Judge = (page, site) => {
  const alternates = site.alternatesOf(page.node, page.facts);
  if (alternates.length === 0) return undefined;
  const urls = new Map<string, string>();
  const findings = new Map<string, Partial<Finding>>();
  const relative = page.facts.relativeAlternate ?? alternates.find((one) => one.relative !== undefined)?.relative;
  if (relative !== undefined) findings.set("", { note: "a relative URL, where search engines need a full one" });
  const languages = new Map<number, Set<string>>();
  for (const { lang, url } of alternates.filter((one) => languageOf(one.lang) !== "x")) {
    const node = site.graph.find(url);
    if (node >= 0) languages.set(node, (languages.get(node) ?? new Set<string>()).add(languageOf(lang)));
  }
  /** Versions for several regions may share a canonical, but a translation with that of its original is not indexed. */
  function otherLanguageOf(target: number, lang: string): string | undefined {
    const named = languages.get(site.model.pages.canonical(target));
    const isOther = named !== undefined && languageOf(lang) !== "x" && !named.has(languageOf(lang));
    return isOther ? "its canonical is the page in another language" : undefined;
  }
  for (const { lang, url } of alternates) {
    const earlier = urls.get(lang.toLowerCase()) ?? url;
    urls.set(lang.toLowerCase(), url);
    const problem =
      languageCodeProblem(lang) ??
      (hostnameOf(url) === "" ? "names no http or https URL" : earlier === url ? undefined : "names two URLs");
    const note = `hreflang=${JSON.stringify(lang)} ${problem}`;
    if (problem) findings.set(note, { note });
    const target = site.graph.find(url);
    if (target < 0) continue;
    // The page for all other languages may well send each reader on to their own.
    const redirect = lang.toLowerCase() === "x-default" ? undefined : site.redirectNote(target);
    const fault = redirect ?? (site.model.pages.isNoindex(target) ? "noindex" : otherLanguageOf(target, lang));
    if (fault) findings.set(url, { ...linkFrom(page, target, "alternate"), note: fault });
  }
  return [...findings.values()];
};

/** Returns the links to these targets that a browser loads as part of the page, each with its element. */
function resources(page: Page, test: (target: number) => unknown): (Link & { element: string; rel: string[] })[] {
  return page.linksTo(test).flatMap((link) => {
    const [element, ...rel] = page.elementOf(link);
    const isLoaded = SUBRESOURCE.test(element) || (element === "link" && rel.some((one) => LOADED_REL.test(one)));
    return isLoaded ? [{ ...link, element, rel }] : [];
  });
}

export const mixedContent: Judge = (page, site) => {
  const production = site.graph.info.options.production as string | undefined;
  if (!page.url.startsWith("https:") && !production?.startsWith("https:")) return undefined;
  // A preview has a scheme of its own, and links to production have become its own, so only the written URL tells.
  const isWrittenInsecure = ({ occurrence }: Link): boolean => {
    const href = wordingAt(page.detail, occurrence)?.href.trim() ?? "";
    return /^http:/i.test(href) && originOf(href) !== originOf(page.url);
  };
  const links = production ? resources(page, () => true).filter(isWrittenInsecure) : resources(page, site.isInsecure);
  return links.map((link) => ({ ...link, note: link.element === "css" ? "in CSS" : `in <${link.element}>` }));
};

export const blockedResource: Judge = (page, site) =>
  !site.isBlocked(page.node) &&
  resources(page, site.isBlocked)
    .filter(({ element, rel }) => element === "script" || rel.includes("stylesheet") || rel.includes("modulepreload"))
    .map((link) => ({ ...link, note: "blocked by robots.txt" }));

export const largeImage: Judge = (page, { delivery: { largeImages }, targets }) => {
  if (largeImages.size === 0) return undefined;
  const links = resources(page, (target) => largeImages.has(targets.end(target)));
  // A browser loads a file once, however often the page names it.
  const distinct = new Map(links.map((link) => [link.target, link])).values();
  return [...distinct].map((link) => ({ ...link, note: kilobytes(largeImages.get(targets.end(link.target)) ?? 0) }));
};

export const kilobytes = (bytes: number): string => `${digits(Math.round(bytes / 1000))} kB`;

/** Judges the links to the site's own redirects that work. `takes` is given the number of hops. */
function redirectRule(takes: (hops: number) => boolean): Judge {
  return (page, site) => {
    const { graph } = site;
    const hopsOf = (target: number): number => redirectChain(graph, target).length - 1;
    return page
      .linksTo((target) => site.redirects(target) && takes(hopsOf(target)))
      .filter((link) => isNavigation(page.elementOf(link)[0]))
      .map((link) => {
        const hops = hopsOf(link.target);
        const end = site.targets.end(link.target);
        const how = hops > 1 ? `${hops} redirects` : graph.status(link.target);
        return { ...link, end, note: `${how} to ${displayUrl(graph.url(end))}` };
      });
  };
}

export const redirectChains = redirectRule((hops) => hops > 1);
export const linkToRedirect = redirectRule((hops) => hops === 1);

export const emptyLink: Judge = (page) =>
  page.detail.unnamed?.map((occurrence) => ({ ...page.linkAt(occurrence), fragment: undefined, note: "no text" }));
