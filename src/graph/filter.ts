import { type FactName, linkFactsOf, type PageFacts } from "../core/facts.js";
import type { Graph } from "../core/graph.js";
import { redirectChain } from "../core/redirects.js";
import { isOutside } from "../model/nodes.js";
import { matchAny } from "../url/glob.js";
import { IntList } from "../util/int-list.js";

export interface Globs {
  readonly include?: readonly string[];
  readonly exclude?: readonly string[];
}

const NONE = -1;

/** As in a crawl, `include` only concerns the site's own URLs, and `exclude` wins. */
function matcherOf({ include = [], exclude = [] }: Globs): (url: string, isInside: boolean) => boolean {
  const [isIncluded, isExcluded] = [matchAny(include), matchAny(exclude)];
  return (url, isInside) => (!isInside || include.length === 0 || isIncluded(url)) && !isExcluded(url);
}

/** A redirect is only wanted together with its target. The start URLs and their redirects always are. */
function wantedNodes(graph: Graph, globs: Globs): Uint8Array {
  const passes = matcherOf(globs);
  const matched = new Uint8Array(graph.size).map((_, node) =>
    passes(graph.url(node), !isOutside(graph, node)) ? 1 : 0,
  );
  for (const start of graph.info.starts) {
    const node = graph.find(start);
    if (node >= 0) for (const hop of redirectChain(graph, node)) matched[hop] = 1;
  }
  return matched.map((_, node) => (redirectChain(graph, node).every((hop) => hop < 0 || matched[hop]) ? 1 : 0));
}

/**
 * Lists the nodes that stay, parents first. A node whose parent is gone goes under the first page left that links to
 * it, or else under its nearest ancestor. A node outside the site only stays if a page still links to it.
 */
function connect(graph: Graph, wanted: Uint8Array): { nodes: IntList; numbers: Int32Array; parents: Int32Array } {
  const nodes = new IntList();
  const numbers = new Int32Array(graph.size).fill(NONE);
  const parents = new Int32Array(graph.size).fill(NONE);
  const add = (node: number) => {
    numbers[node] = nodes.length;
    nodes.push(node);
  };
  /** Adds a node, and then those before `next` that were waiting for a page that links to them. */
  const addWithWaiting = (node: number, next: number) => {
    add(node);
    for (let at = nodes.length - 1; at < nodes.length; at++) {
      const page = nodes.get(at);
      if (graph.linkCount(page) === 0) continue;
      for (const target of graph.links(page)) {
        if (!wanted[target] || numbers[target] !== NONE || parents[target] !== NONE) continue;
        parents[target] = page;
        if (target < next) add(target);
      }
    }
  };
  for (let node = 0; node < graph.size; node++) {
    const parent = graph.parent(node);
    if (!wanted[node]) continue;
    if (parent < 0 || numbers[parent] !== NONE) parents[node] = parent;
    if (parent < 0 || parents[node] !== NONE) addWithWaiting(node, node);
  }
  const ancestors = new Int32Array(graph.size);
  for (let node = 0; node < graph.size; node++) {
    const parent = graph.parent(node);
    ancestors[node] = parent < 0 || numbers[parent] !== NONE ? parent : ancestors[parent];
    if (!wanted[node] || numbers[node] !== NONE || isOutside(graph, node)) continue;
    parents[node] = ancestors[node];
    addWithWaiting(node, graph.size);
  }
  return { nodes, numbers, parents };
}

/** The graph without the nodes that the globs leave out, and without the links to them. */
export function filterGraph(graph: Graph, globs: Globs): Graph {
  const { nodes, numbers, parents } = connect(graph, wantedNodes(graph, globs));
  const passes = matcherOf(globs);
  const numberOf = (node: number): number => (node < 0 ? NONE : numbers[node]);
  const stays = (node: number): boolean => numbers[node] !== NONE;
  const links = (node: number): Int32Array => graph.links(nodes.get(node)).filter(stays).map(numberOf);
  function facts(node: number, names?: readonly FactName[]): PageFacts {
    const all = graph.facts(nodes.get(node), names);
    if (all.linkFacts === undefined) return all;
    const targets = graph.links(nodes.get(node));
    return { ...all, linkFacts: JSON.stringify(linkFactsOf(all).filter((_, at) => stays(targets[at]))) };
  }
  return {
    info: graph.info,
    size: nodes.length,
    isPart: true,
    find: (url) => numberOf(graph.find(url)),
    url: (node) => graph.url(nodes.get(node)),
    parent: (node) => numberOf(parents[nodes.get(node)]),
    depth: (node) => graph.depth(nodes.get(node)),
    state: (node) => graph.state(nodes.get(node)),
    reason: (node) => graph.reason(nodes.get(node)),
    status: (node) => graph.status(nodes.get(node)),
    type: (node) => graph.type(nodes.get(node)),
    orphan: (node) => graph.orphan(nodes.get(node)),
    external: (node) => graph.external(nodes.get(node)),
    redirectTarget(node) {
      const target = graph.redirectTarget(nodes.get(node));
      return target === undefined || !stays(target) ? undefined : numberOf(target);
    },
    linkCount: (node) => (graph.linkCount(nodes.get(node)) === 0 ? 0 : links(node).length),
    links,
    facts,
    content: (node) => graph.content(nodes.get(node)),
    gone: () => graph.gone().filter((url) => passes(url, true)),
    kept: () => graph.kept().filter(({ url }) => passes(url, true)),
    earlier: () => graph.earlier().filter(({ url }) => passes(url, true)),
    inSitemaps: () => graph.inSitemaps().filter(stays).map(numberOf),
  };
}
