import { alternatesOf, isNavigation, type LinkFacts, linkFactsOf } from "./facts.js";
import { FOLLOW, INVALID, type Link, packLinks, unpackLinks } from "./links.js";
import { decodeOccurrences, parseDetail, withOccurrences } from "./page-detail.js";
import type { PageRecord } from "./records.js";

/**
 * Returns the record that the page at `url` would have if each of its links were written as `rewrite` gives it. Links
 * that become equal are merged, and each occurrence keeps its position and its wording.
 */
export function rewriteLinks(url: string, record: PageRecord, rewrite: (url: string) => string): PageRecord {
  const links: Link[] = [];
  const indexes = new Map<string, number>(record.state === "redirect" ? [] : [[url, -1]]);
  const newIndexes = unpackLinks(record.links).map((link) => {
    const target = link.kind === INVALID ? link.url : rewrite(link.url);
    const index = indexes.get(target) ?? links.push({ url: target, kind: link.kind }) - 1;
    indexes.set(target, index);
    // A connection hint gives way to a real link.
    if (index >= 0 && link.kind === FOLLOW) links[index] = { url: target, kind: FOLLOW };
    return index;
  });
  const facts = { ...record.facts };
  if (facts.canonical !== undefined) facts.canonical = rewrite(facts.canonical);
  if (facts.canonicals)
    facts.canonicals = JSON.stringify(JSON.parse(facts.canonicals).map((one: string) => rewrite(one)));
  if (facts.hreflang !== undefined)
    facts.hreflang = JSON.stringify(alternatesOf(facts).map(({ lang, url }) => ({ lang, url: rewrite(url) })));
  if (facts.linkFacts !== undefined && links.length < newIndexes.length)
    facts.linkFacts = JSON.stringify(mergeLinkFacts(linkFactsOf(facts), newIndexes));
  if (facts.detail !== undefined && links.length < newIndexes.length) {
    const detail = parseDetail(facts.detail);
    const renumbered = decodeOccurrences(detail).map((one) => ({ ...one, link: newIndexes[one.link] ?? -1 }));
    facts.detail = JSON.stringify(withOccurrences(detail, renumbered));
  }
  return { ...record, links: packLinks(links), facts };
}

function mergeLinkFacts(all: readonly LinkFacts[], newIndexes: readonly number[]): LinkFacts[] {
  const merged: LinkFacts[] = [];
  for (const [at, facts] of all.entries()) {
    const index = newIndexes[at];
    if (index < 0) continue;
    if (!merged[index] || (isNavigation(facts[0]) && !isNavigation(merged[index][0]))) merged[index] = facts;
  }
  return merged;
}
