import { SitetrieError } from "../core/errors.js";
import type { Graph } from "../core/graph.js";
import { originOf } from "../core/origin.js";
import { decoded, lastSegment, relativeTo, withoutLogin } from "../url/address.js";
import { normalizeUrl } from "../url/identity.js";
import { fragmentOf, splitRoute } from "../url/routes.js";
import { printable } from "../util/text.js";

const MAX_MATCHES = 5;
const MIN_SIMILARITY = 0.4;

/** The URLs that a user's text may mean: the text itself, a path from the start URL, or a URL without its scheme. */
export function candidateUrls(graph: Graph, text: string): string[] {
  const ignored = (graph.info.options.ignoreParam ?? []) as readonly string[];
  const urls = [
    text,
    normalizeUrl(text, graph.info.starts[0], ignored),
    normalizeUrl(`https://${text}`, undefined, ignored),
    normalizeUrl(`http://${text}`, undefined, ignored),
  ];
  const route = graph.info.options.render ? splitRoute(fragmentOf(text), ignored).route : "";
  return urls.flatMap((url, at) => (url === undefined ? [] : at === 0 ? url : url + route));
}

/** Returns the node that a user's text refers to, or -1. */
export function lookUp(graph: Graph, text: string): number {
  const nodes = candidateUrls(graph, text).map((url) => graph.find(url));
  return nodes.find((node) => node >= 0) ?? -1;
}

/** Scores texts from 0 to 1 by the pairs of letters that they share with this one (Dice's coefficient). */
function similarityTo(wanted: string): (text: string) => number {
  const pairAt = (text: string, at: number) => ((text.charCodeAt(at - 1) & 255) << 8) | (text.charCodeAt(at) & 255);
  const pairs = new Int32Array(1 << 16);
  for (let at = 0; at <= wanted.length; at++) pairs[pairAt(wanted, at)]++;
  return (text) => {
    let shared = 0;
    for (let at = 0; at <= text.length; at++) if (pairs[pairAt(text, at)]-- > 0) shared++;
    for (let at = 0; at <= text.length; at++) pairs[pairAt(text, at)]++;
    return (2 * shared) / (wanted.length + text.length + 2);
  };
}

/** The URLs most similar to this text, best first. The last segment weighs most, so that a moved page is found. */
function nearMatches(graph: Graph, text: string): string[] {
  const origin = originOf(graph.info.starts[0] ?? "");
  const plain = (part: string) => decoded(part).toLowerCase();
  const whole = similarityTo(plain(relativeTo(origin, text)));
  const last = similarityTo(plain(lastSegment(text)));
  const best: { node: number; score: number }[] = [];
  for (let node = 0; node < graph.size; node++) {
    const url = graph.url(node);
    const score = 0.4 * whole(plain(relativeTo(origin, url))) + 0.6 * last(plain(lastSegment(url)));
    if (score <= (best[MAX_MATCHES - 1]?.score ?? MIN_SIMILARITY)) continue;
    best.push({ node, score });
    best.sort((a, b) => b.score - a.score).splice(MAX_MATCHES);
  }
  return best.filter(({ score }) => score >= 0.8 * best[0].score).map(({ node }) => graph.url(node));
}

export function unknownUrl(graph: Graph, given: string, code: "BAD_URL" | "BAD_OPTION"): SitetrieError {
  const text = /^(?:https?:\/\/)?[^/:]*:(?!\/\/|\d+\/).*@/i.test(given) ? withoutLogin(given) : given;
  const near = nearMatches(graph, text).map(printable);
  const remedy = near.length > 0 ? `Near matches: ${near.join("  ")}` : "The jsonl format lists all of its URLs.";
  return new SitetrieError(code, `The crawl has no "${printable(text)}". ${remedy}`);
}
