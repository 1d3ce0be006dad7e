// The rules that judge the links of a page, its canonical and its alternates.

import { isExcused } from "../check/special-pages.js";
import { alternatesOf, isNavigation } from "../core/facts.js";
import { isHtml } from "../core/media-types.js";
import { hostnameOf } from "../core/origin.js";
import { redirectChain } from "../core/redirects.js";
import { displayUrl } from "../url/display.js";
import { isErrorPage } from "../url/page-urls.js";
import { languageCodeProblem } from "./language-codes.js";
import type { Link, Page } from "./page.js";
import type { Hit, Judge } from "./rule.js";

/** The elements whose target a browser loads as part of the page. `css` is a `url()` or an `@import`. */
const SUBRESOURCE = /^(img|image|script|iframe|frame|video|audio|source|track|embed|object|input|css)$/;
const LOADED_REL = /^(stylesheet|icon|preload|modulepreload|manifest)$/;

export const brokenLink: Judge = (page, site) => {
  const { graph } = site;
  if (graph.parent(page.node) < 0 && !site.inSitemap(page.node) && site.isBroken(page.node)) {
    return `a start URL that is broken (${site.failureOf(page.node)})`;
  }
  const isCanonical = ({ target, element, rel }: Link): boolean =>
    (element === "" || rel.includes("canonical")) && graph.url(target) === page.facts.canonical;
  return page
    .linksTo((target) => site.isBroken(target) && !isExcused(graph, page.node, target, site.targets.end(target)))
    .filter((link) => !isCanonical(link))
    .map((link) => ({ ...link, note: site.failureOf(link.target) ?? "" }));
};

export const brokenCanonical: Judge = (page, site) => {
  const { graph } = site;
  const { canonical } = page.facts;
  if (canonical === undefined || canonical === page.url || isErrorPage(page.url)) return undefined;
  if (hostnameOf(canonical) === "") return "a canonical that is not an http or https URL";
  const target = graph.find(canonical);
  if (target < 0) return undefined;
  const hit = (note: string): Hit[] => [{ ...linkFrom(page, target, "canonical"), note }];
  const failure = site.failureOf(target);
  if (failure) return hit(failure);
  if (graph.state(target) === "redirect") return hit(`redirects to ${displayUrl(graph.url(site.targets.end(target)))}`);
  const original = site.pageAt(target);
  return original !== page.node && site.role(original) === "noindex" && hit("noindex");
};

/** Returns the page's link with this `rel`. A link to the page itself has no position. */
function linkFrom(page: Page, target: number, rel: string): Omit<Hit, "note"> {
  return page.linksTo((one) => one === target).find((link) => link.rel.includes(rel)) ?? { target };
}

export const hreflangNoReturn: Judge = (page, site) => {
  const targets = new Set(alternatesOf(page.facts).map(({ url }) => site.graph.find(url)));
  return [...targets].flatMap((target): Hit[] => {
    const other = target < 0 ? -1 : site.pageAt(target);
    // An alternate that was not read, or not completely, may well name the page.
    const wasRead = other >= 0 && site.graph.state(other) === "ok" && site.graph.reason(other) === undefined;
    if (!wasRead || site.graph.external(other) || !isHtml(site.graph.type(other))) return [];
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
    .filter(
      ({ element, rel }) =>
        SUBRESOURCE.test(element) || (element === "link" && rel.some((one) => LOADED_REL.test(one))),
    )
    .map((link) => ({ ...link, note: link.element === "css" ? "in CSS" : `in <${link.element}>` }));

/** Judges the links to the site's own redirects that work. `takes` is given the number of hops. */
function redirectRule(takes: (hops: number) => boolean): Judge {
  return (page, site) => {
    const { graph } = site;
    const hopsOf = (target: number): number => redirectChain(graph, target).length - 1;
    return page
      .linksTo((target) => site.redirects(target) && takes(hopsOf(target)))
      .filter(({ element }) => isNavigation(element))
      .map((link) => {
        const hops = hopsOf(link.target);
        const end = displayUrl(graph.url(site.targets.end(link.target)));
        return { ...link, note: `${hops > 1 ? `${hops} redirects` : graph.status(link.target)} to ${end}` };
      });
  };
}

export const redirectChains = redirectRule((hops) => hops > 1);
export const linkToRedirect = redirectRule((hops) => hops === 1);

export const emptyLink: Judge = (page) => page.unnamedLinks().map((link) => ({ ...link, note: "no text" }));
