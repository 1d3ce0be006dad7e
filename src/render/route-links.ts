import { isNavigation, type LinkFacts, linkFactsOf } from "../core/facts.js";
import { FOLLOW, type Link, packLinks, unpackLinks } from "../core/links.js";
import { decodeOccurrences, NO_DETAIL, parseDetail, withOccurrences } from "../core/page-detail.js";
import type { PageRecord } from "../core/records.js";
import { parseUrl } from "../url/identity.js";
import { fragmentOf, splitRoute, withoutRoute } from "../url/routes.js";

export const MAY_NAME_ROUTE = /#[/!]/;

export interface Routing {
  readonly ignoreParams: readonly string[];
  /** The routes of other sites are not rendered, so a link to one is a link to its document. */
  readonly isOwn: (url: string) => boolean;
  readonly isDocsify?: boolean;
}

/**
 * Makes each route a link of its own. The parser leaves fragments out of links, so they are taken from the detail, which
 * `record` must have with its wording. It was parsed as the document of `url`, which may be a route.
 */
export function withRouteLinks(url: string, record: PageRecord, routing: Routing): PageRecord {
  const document = withoutRoute(url);
  const [parsed, parsedFacts] = [unpackLinks(record.links), linkFactsOf(record.facts)];
  const detail = parseDetail(record.facts.detail);
  const occurrences = decodeOccurrences(detail);
  const [links, linkFacts]: [Link[], LinkFacts[]] = [[], []];
  const indexes = new Map([[url, -1]]);
  function add(link: Link, facts: LinkFacts): number {
    const index = indexes.get(link.url) ?? links.push(link) - 1;
    indexes.set(link.url, index);
    const known = linkFacts[index];
    if (index >= 0 && (!known || (isNavigation(facts[0]) && !isNavigation(known[0])))) linkFacts[index] = facts;
    return index;
  }
  const inBody = new Set(occurrences.map(({ link }) => link));
  for (const [at, link] of parsed.entries()) if (!inBody.has(at)) add(link, parsedFacts[at] ?? ["", "", ""]);
  const routed = occurrences.map((occurrence) => {
    const { link, fragment, href = "", element = "", text = "" } = occurrence;
    if (link < 0 && href.trim().startsWith("#") && !MAY_NAME_ROUTE.test(`#${fragment?.[0]}`)) return occurrence;
    const target = parsed[link] ?? { url: document, kind: FOLLOW };
    const { route, anchor } = routing.isOwn(target.url)
      ? splitRoute(fragment, routing.ignoreParams, link < 0 && routing.isDocsify)
      : { route: "", anchor: fragment };
    const [name, ...rel] = element.split(" ");
    const index = add({ ...target, url: target.url + route }, [name, rel.join(" "), text]);
    return { ...occurrence, link: index, fragment: anchor };
  });
  const facts = { ...record.facts, detail: JSON.stringify(withOccurrences(detail, routed)) };
  if (facts.linkFacts !== undefined) facts.linkFacts = JSON.stringify(linkFacts);
  return { ...record, links: packLinks(links), facts };
}

/** A redirect leads to the route in its `Location`. Without a fragment there, a browser keeps its own (RFC 9110, 10.2.2). */
export function withRouteTarget(url: string, record: PageRecord, routing: Routing): PageRecord {
  const [target] = unpackLinks(record.links);
  const written = record.facts.locationFragment ?? parseDetail(record.facts.detail).fragments[0]?.replace(/^/, "#");
  const fragment = written === undefined ? fragmentOf(url) : parseUrl(`about:blank${written}`)?.hash.slice(1);
  const { route, anchor } = splitRoute(fragment, routing.ignoreParams, routing.isDocsify);
  if (anchor === fragment || target.kind !== FOLLOW) return record;
  if (!routing.isOwn(target.url) && url === withoutRoute(url)) return record;
  const detail = record.facts.detail && JSON.stringify({ ...NO_DETAIL, fragments: anchor ? [anchor] : [] });
  return { ...record, links: packLinks([target.url + route]), facts: { ...record.facts, detail } };
}
