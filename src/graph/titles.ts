import type { Graph } from "../core/graph.js";
import { decoded } from "../url/address.js";

const SAMPLE_PAGES = 200;
const MIN_REPEATS = 3;
const SEPARATOR = /\s[-–—|·•»:]{1,2}\s|\s(?=\([^()]*\)$)/;

const partsOf = (graph: Graph, node: number): string[] =>
  (graph.facts(node, ["title"]).title ?? "").split(SEPARATOR).flatMap((part) => part.trim() || []);

/** Returns a function that gives a page's title without the parts that most titles have, such as the name of the site. */
export function shortTitles(graph: Graph, originals: Int32Array): (node: number) => string {
  const pages = originals.filter((original, node) => original === node);
  const samples = Math.min(SAMPLE_PAGES, pages.length);
  const repeats = new Map<string, number>();
  for (let at = 0; at < samples; at++) {
    const page = pages[Math.floor((at * pages.length) / samples)];
    for (const part of new Set(partsOf(graph, page))) repeats.set(part, (repeats.get(part) ?? 0) + 1);
  }
  const isOwn = (part: string) => (repeats.get(part) ?? 0) < Math.max(MIN_REPEATS, samples / 2);
  return (node) => (originals[node] >= 0 ? partsOf(graph, node).filter(isOwn).join(" – ").replace(" – (", " (") : "");
}

/** Whether a title has a word that the name from the URL lacks. */
export function saysMore(title: string, name: string): boolean {
  const known = decoded(name).toLowerCase();
  return (title.toLowerCase().match(/\p{L}{2,}/gu) ?? []).some((word) => !known.includes(word));
}
