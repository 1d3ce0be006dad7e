// The rules that judge the links of a page, its canonical and its alternates.

import { alternatesOf, isNavigation } from "../core/facts.js";
import { hostnameOf } from "../core/origin.js";
import { redirectChain } from "../core/redirects.js";
import type { Page } from "../findings/page.js";
import type { Finding, Rule } from "../findings/rule.js";
import { displayUrl } from "../url/display.js";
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

export const brokenCanonical: Judge = (page, site) => {
  const { graph } = site;
  const { pages } = site.model;
  const { canonical } = page.facts;
  if (canonical === undefined || canonical === page.url || pages.role(page.node) === "error") return undefined;
  if (hostnameOf(canonical) === "") return [{ note: "a canonical that is not an http or https URL", end: page.node }];
  const target = graph.find(canonical);
  if (target < 0) return undefined;
  const link = { ...linkFrom(page, target, "canonical"), end: site.targets.end(target) };
  const failure = site.failureOf(target);
  if (failure) return [{ ...link, ...failure }];
  if (graph.state(target) === "redirect") return [{ ...link, note: `redirects to ${displayUrl(graph.url(link.end))}` }];
  return pages.namesOtherPage(page.node) && pages.isNoindex(target) && [{ ...link, note: "noindex" }];
};

/** Returns the page's link with this `rel`. A link to the page itself has no position. */
function linkFrom(page: Page, target: number, rel: string): Partial<Finding> {
  return page.linksTo((one) => one === target).find((link) => page.elementOf(link).includes(rel)) ?? { target };
}

export const hreflangNoReturn: Judge = (page, site) => {
  const { pages, coverage } = site.model;
  const targets = new Set(alternatesOf(page.facts).map(({ url }) => site.graph.find(url)));
  return [...targets].flatMap((target) => {
    const other = pages.destination(target);
    // An alternate that was not read, or not completely, may well name the page.
    if (pages.role(other) !== "page" || coverage.cause(other)) return [];
    if (other === page.node || site.namesAlternate(other, page.node)) return [];
    return [{ ...linkFrom(page, target, "alternate"), note: "does not name this page in return" }];
  });
};

export const hreflangInvalid: Judge = ({ facts }) => {
  const urls = new Map<string, string>();
  const notes = alternatesOf(facts).flatMap(({ lang, url }) => {
    const earlier = urls.get(lang.toLowerCase()) ?? url;
    urls.set(lang.toLowerCase(), url);
    const problem =
      languageCodeProblem(lang) ??
      (hostnameOf(url) === "" ? "names no http or https URL" : earlier === url ? undefined : "names two URLs");
    return problem ? [`hreflang=${JSON.stringify(lang)} ${problem}`] : [];
  });
  return [...new Set(notes)].map((note) => ({ note }));
};

export const mixedContent: Judge = (page, site) =>
  page.url.startsWith("https:") &&
  page
    .linksTo((target) => site.isInsecure(target))
    .flatMap((link) => {
      const [element, ...rel] = page.elementOf(link);
      const isLoaded = SUBRESOURCE.test(element) || (element === "link" && rel.some((one) => LOADED_REL.test(one)));
      return isLoaded ? [{ ...link, note: element === "css" ? "in CSS" : `in <${element}>` }] : [];
    });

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
