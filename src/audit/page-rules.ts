// The rules about a page itself that are too long for a row of `rules.ts`.

import { probesOf, type StartSitemaps } from "../core/graph.js";
import { originOf } from "../core/origin.js";
import { closesSite } from "../model/robots.js";
import { redirectsAsMissing, softErrorOf } from "../model/soft-404.js";
import { displayUrl } from "../url/display.js";
import { count } from "../util/text.js";
import type { Judge } from "./link-rules.js";

export const softError: Judge = ({ node, url, facts }, site) => {
  if (site.isSoftError(node)) return softErrorOf(site.graph, node, facts);
  if (redirectsAsMissing(site.graph, node)) return "the same redirect as for a made-up URL";
  // A host that has the fault is named even if no link leads to a missing page yet.
  const probe = probesOf(site.graph.info).find(({ home }) => home === url);
  return probe?.page && !site.hasSoftErrors(originOf(url)) && `the made-up URL ${displayUrl(probe.url)} gets no 404`;
};

export const duplicateContent: Judge = ({ node, url }, site) => {
  const copies = site.contents.of(node);
  const source = copies && site.show(site.graph.url(site.sourceOf(copies.first)), url);
  return copies && `${count(copies.count, "page")} with the text of ${source}, or nearly`;
};

export const badSitemapEntry: Judge = ({ node, url, facts: { canonical } }, site) => {
  const { graph, pages } = site.model;
  if (!site.isListed(node) || pages.isNoindex(node)) return undefined;
  if (site.isBlocked(node)) return "blocked by robots.txt";
  const [role, end] = [pages.role(node), pages.destination(node)];
  if (role === "redirect") return !site.mayBeServed(node) && site.redirectNote(node);
  if (role === "stub") return end >= 0 && `forwards to ${site.show(graph.url(end), url)}`;
  if (canonical !== undefined && pages.namesOtherPage(node)) return `its canonical is ${site.show(canonical, url)}`;
  // Of two URLs of one file, a sitemap may list either, unless the page has chosen.
  const isSecond = role === "copy" && (site.isListed(end) || canonical === graph.url(end));
  return isSecond && `a copy of ${site.show(graph.url(end), url)}`;
};

export const relativeInSitemap: Judge = ({ node, url }, site) =>
  node === site.home &&
  (site.graph.info.options.startSitemaps as StartSitemaps | undefined)?.relative?.map(([file, written]) => ({
    note: `${site.show(file, url)} has ${JSON.stringify(written)}`,
  }));

/** A file that closes the site to all crawlers is that of a preview. */
export const blockedSite: Judge = ({ node, url }, { graph, home }) =>
  node === home &&
  closesSite(graph, originOf(url), "Googlebot") &&
  !closesSite(graph, originOf(url), "other") &&
  "robots.txt disallows / for Googlebot";

export const missingSocialTags: Judge = ({ facts: { openGraph = "{}", delivery } }) => {
  const values = JSON.parse(openGraph);
  const missing = ["title", "image"].filter((name) => !values[name] && !values[`${name}:url`]);
  return delivery !== undefined && missing.length > 0 && `no og:${missing.join(" or og:")}`;
};
