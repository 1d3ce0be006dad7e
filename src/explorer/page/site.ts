import { originOf } from "../../core/origin.js";
import { REASONS, STATES, type State } from "../../core/records.js";
import { decoded, relativeTo } from "../../graph/address.js";
import { printable } from "../../util/text.js";
import { type Block, COLUMNS, type Column, type GraphStats, unpackNumbers } from "../data.js";
import { byId } from "./dom.js";

/** The listed nodes, in columns. */
export interface SiteData extends Record<Column, Int32Array> {
  summary: GraphStats;
  size: number;
  urls: string[];
  titles: string[];
  types: string[];
  /** The links of node n are `links[linkStarts[n]]` up to `links[linkStarts[n + 1]]`. */
  linkStarts: Int32Array;
  links: Int32Array;
  folders: { parents: Int32Array; labels: string[]; inside: Int32Array; folded: Int32Array };
  foldedClicks: Int32Array;
  /** The scheme and host of the start URL, which short names leave out. */
  origin: string;
}

function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const native = (Uint8Array as { fromBase64?: typeof fromBase64 }).fromBase64;
  if (native) return native(text);
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

/** Takes a block out of the document and unpacks it. */
async function inflate(block: Block): Promise<Uint8Array> {
  const element = byId(`data-${block}`);
  const packed = new ReadableStream<BufferSource>({
    start(stream) {
      stream.enqueue(fromBase64(element.textContent ?? ""));
      stream.close();
      element.remove();
    },
  });
  const reader = packed.pipeThrough(new DecompressionStream("deflate")).getReader();
  const chunks: Uint8Array[] = [];
  for (let next = await reader.read(); !next.done; next = await reader.read()) chunks.push(next.value);
  const bytes = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let at = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, at);
    at += chunk.length;
  }
  return bytes;
}

const numbers = async (block: Block) => unpackNumbers(await inflate(block));
const strings = async (block: Block): Promise<string[]> => JSON.parse(new TextDecoder().decode(await inflate(block)));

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
    urls: await strings("urls"),
    titles: await strings("titles"),
    types: await strings("types"),
    linkStarts,
    links,
    folders: {
      parents: await numbers("parents"),
      labels: await strings("labels"),
      inside: await numbers("inside"),
      folded: await numbers("foldedFolders"),
    },
    foldedClicks: await numbers("foldedClicks"),
    origin: originOf(summary.starts[0] ?? ""),
  };
}

export function linksOut(site: SiteData, node: number): Int32Array {
  return site.links.subarray(site.linkStarts[node], site.linkStarts[node + 1]);
}

/** One pass over all links takes a few milliseconds, which is cheaper than an index built at every opening. */
export function linksIn(site: SiteData, node: number): number[] {
  const sources: number[] = [];
  let source = 0;
  for (let at = site.links.indexOf(node); at >= 0; at = site.links.indexOf(node, at + 1)) {
    while (site.linkStarts[source + 1] <= at) source++;
    sources.push(source);
  }
  return sources;
}

/** From the start to the node. */
export function clickPath(site: SiteData, node: number): number[] {
  const path: number[] = [];
  for (let step = node; step >= 0; step = site.via[step] - 1) path.push(step);
  return path.reverse();
}

export const stateOf = (site: SiteData, node: number): State => STATES[site.state[node]];
export const reasonOf = (site: SiteData, node: number): string => REASONS[site.reason[node] - 1] ?? "";
export const typeOf = (site: SiteData, node: number): string => site.types[site.type[node] - 1] ?? "";

/** A short status, such as "200", "404", "timeout" or "external". */
export function statusOf(site: SiteData, node: number): string {
  const reason = reasonOf(site, node);
  return reason && reason !== "http" ? reason : String(site.status[node] || stateOf(site, node));
}

/** With `%xx` decoded, so that a non-Latin path can be read and searched for. */
export function readable(url: string): string {
  return url.includes("%") ? printable(decoded(url)) : url;
}

/** The path alone for a URL of the start's origin. */
export function shortName(site: SiteData, node: number): string {
  return readable(relativeTo(site.origin, site.urls[node]));
}
