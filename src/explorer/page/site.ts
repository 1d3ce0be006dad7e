import { REASONS, STATES, type State } from "../../core/records.js";
import { relativeTo } from "../../url/address.js";
import { displayUrl, type HostNames, showHosts } from "../../url/display.js";
import { groupBy } from "../../util/collections.js";
import { printable } from "../../util/text.js";
import { COLUMNS, type Column, type CsvColumn, type FactValue, FLAGS, type GraphStats, SAME_AS_URL } from "../data.js";
import { byId } from "./dom.js";
import { json, numbers, text } from "./unpack.js";

/** The listed nodes, in columns. */
export interface SiteData extends Record<Column, Int32Array> {
  summary: GraphStats;
  size: number;
  urls: string[];
  titles: string[];
  /** The links of node n are `links[linkStarts[n]]` up to `links[linkStarts[n + 1]]`. */
  linkStarts: Int32Array;
  links: Int32Array;
  /** It is empty if the crawl kept no text of any link. */
  linkTextIndexes: Int32Array;
  linkTexts: string[];
  csvColumns: CsvColumn[];
  /** A node's facts stay JSON until they are needed. */
  facts: (string | FactValue[])[];
  hostNames: HostNames;
  folders: { parents: Int32Array; labels: string[]; inside: Int32Array; folded: Int32Array };
  foldedClicks: Int32Array;
  /** The scheme and host of the site, which short names leave out. */
  origin: string;
}

export async function loadSite(): Promise<SiteData> {
  const summary: GraphStats = JSON.parse(byId("data-summary").textContent ?? "");
  const columns = {} as Record<Column, Int32Array>;
  for (const column of COLUMNS) columns[column] = await numbers(column);

  const counts = await numbers("linkCounts");
  const links = await numbers("links");
  const linkStarts = new Int32Array(counts.length + 1);
  for (let node = 0; node < counts.length; node++) linkStarts[node + 1] = linkStarts[node] + counts[node];
  for (let at = 1; at < links.length; at++) links[at] += links[at - 1];

  return {
    ...columns,
    summary,
    size: counts.length,
    urls: await json("urls"),
    titles: await json("titles"),
    linkStarts,
    links,
    linkTextIndexes: await numbers("linkTextIndexes"),
    linkTexts: await json("linkTexts"),
    csvColumns: await json("factNames"),
    facts: (await text("facts")).split("\n"),
    hostNames: new Map(await json<[string, string][]>("hostNames")),
    folders: {
      parents: await numbers("parents"),
      labels: await json("labels"),
      inside: await numbers("inside"),
      folded: await numbers("foldedFolders"),
    },
    foldedClicks: await numbers("foldedClicks"),
    origin: summary.origin,
  };
}

/** The node at the other end of a link, and the link's index in `links`. */
export type Link = [node: number, index: number];

export function linksOut(site: SiteData, node: number): Link[] {
  const start = site.linkStarts[node];
  return Array.from(site.links.subarray(start, site.linkStarts[node + 1]), (target, at) => [target, start + at]);
}

/** One pass over all links takes a few milliseconds, which is cheaper than an index built at every opening. */
export function linksIn(site: SiteData, nodes: readonly number[]): Link[] {
  const links: Link[] = [];
  const isTarget = new Uint8Array(site.size);
  for (const node of nodes) isTarget[node] = 1;
  for (let at = 0, source = 0; at < site.links.length && nodes.length > 0; at++) {
    if (!isTarget[site.links[at]]) continue;
    while (site.linkStarts[source + 1] <= at) source++;
    links.push([source, at]);
  }
  return links;
}

/** The redirects that lead to a node, directly or through each other. */
export function redirectsTo(site: SiteData, node: number): number[] {
  const targets = new Set([node]);
  const redirects = site.urls.flatMap((_, at) => (has(site, at, FLAGS.redirect) ? [at] : []));
  const targetOf = (at: number) =>
    site.linkStarts[at] < site.linkStarts[at + 1] ? site.links[site.linkStarts[at]] : -1;
  const byTarget = groupBy(redirects, targetOf);
  for (const target of targets) for (const redirect of byTarget.get(target) ?? []) targets.add(redirect);
  return [...targets].slice(1);
}

/** The text of a link in quotes, followed by its element and `rel`. */
export function linkText(site: SiteData, index: number): string {
  const [words, markup = ""] = site.linkTexts[site.linkTextIndexes[index] ?? 0].split("\t");
  return `${words && `“${words}”`} ${markup}`.trim();
}

export function factOf(site: SiteData, node: number, { index, type }: CsvColumn): FactValue {
  const stored = site.facts[node];
  const values: FactValue[] = typeof stored === "string" ? JSON.parse(stored) : stored;
  site.facts[node] = values;
  const value = values[index];
  if (type !== "string" || typeof value !== "number") return value;
  return value === SAME_AS_URL ? site.urls[node] : site.titles[node];
}

/** All the URLs of the node's page, such as `/about/` and `/about/index.html`. */
export function urlsOfPage({ copyOf }: SiteData, node: number): number[] {
  const page = copyOf[node] > 0 ? copyOf[node] - 1 : node;
  const nodes = [page];
  for (let at = copyOf.indexOf(page + 1); at >= 0; at = copyOf.indexOf(page + 1, at + 1)) nodes.push(at);
  return nodes;
}

/** From the start to the node. */
export function clickPath(site: SiteData, node: number): number[] {
  const path: number[] = [];
  for (let step = node; step >= 0; step = site.via[step] - 1) path.push(step);
  return path.reverse();
}

export const stateOf = (site: SiteData, node: number): State => STATES[site.state[node]];
export const reasonOf = (site: SiteData, node: number): string => REASONS[site.reason[node] - 1] ?? "";
export const typeOf = (site: SiteData, node: number): string => String(cellOf(site, node, "type") ?? "");
export const cellOf = (site: SiteData, node: number, name: string): FactValue =>
  factOf(site, node, site.csvColumns.find(({ id }) => id === name) as CsvColumn);

/** A short status, such as "200", "404", "timeout" or "external". */
export function statusOf(site: SiteData, node: number): string {
  const reason = reasonOf(site, node);
  return reason && reason !== "http" ? reason : String(site.status[node] || stateOf(site, node));
}

export const has = (site: SiteData, node: number, flag: number): boolean => (site.flags[node] & flag) !== 0;
export const readable = (site: SiteData, url: string): string => printable(displayUrl(url, site.hostNames));

/** The path alone for a URL of the start's origin. */
export const shortUrl = (site: SiteData, url: string): string => readable(site, relativeTo(site.origin, url));
export const shortName = (site: SiteData, node: number): string => shortUrl(site, site.urls[node]);

/** A text of the report with its URLs shortened in the same way. Their escapes are already decoded. */
export function shortSentence({ origin, hostNames }: SiteData, text: string): string {
  const short = (word: string) => relativeTo(origin, word);
  return showHosts(hostNames, text.split(" ").map(short).join(" "));
}

export const homeTitle = (site: SiteData): string => site.titles[site.state.indexOf(STATES.indexOf("ok"))] ?? "";
