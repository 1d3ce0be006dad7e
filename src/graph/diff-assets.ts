import { parametersOf } from "../core/families.js";
import type { Graph } from "../core/graph.js";
import { isResource } from "../core/media-types.js";
import { withoutOrigin, withoutQuery } from "../core/origin.js";
import type { CrawlPair } from "../model/absence.js";

/** A parameter that only defeats caches: a number or hash without a name, or one of the usual names for a version. */
const CACHE_BUSTER =
  /^(?:[\d.]+|[\da-f]{8,})$|^(?:_|v|ver|version|rev|t|ts|time|timestamp|tseed|cb|cachebust(?:er)?)=[\da-f.-]+$/i;

/** The working images, styles, scripts and fonts that have a cache buster, each with the rest of its URL. */
function stampedAssets(graph: Graph, byPath: boolean): Map<number, string> {
  const assets = new Map<number, string>();
  for (let node = 0; node < graph.size; node++) {
    // A trap may be cut at an asset in one crawl, and just after it in the other.
    const works = graph.state(node) === "ok" && isResource(graph.type(node));
    if (!works && graph.reason(node) !== "trap") continue;
    const url = byPath ? withoutOrigin(graph.url(node)) : graph.url(node);
    const parameters = parametersOf(url);
    const kept = parameters.filter((pair) => !CACHE_BUSTER.test(pair));
    if (kept.length < parameters.length) assets.set(node, `${withoutQuery(url)}?${kept.join("&")}`);
  }
  return assets;
}

/** Returns the nodes of each crawl that the other one only has with another cache buster. They are no change. */
export function restampedAssets({ earlier, later, before, after }: CrawlPair, byPath: boolean): Set<number>[] {
  const assets = [earlier, later].map((graph) => stampedAssets(graph, byPath));
  return [after, before].map((match, side) => {
    const others = new Set(assets[1 - side].values());
    return new Set([...assets[side]].flatMap(([node, key]) => (match(node) < 0 && others.has(key) ? [node] : [])));
  });
}
