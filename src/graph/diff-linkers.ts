import type { Graph } from "../core/graph.js";
import { redirectChain } from "../core/redirects.js";
import type { IntList } from "../util/packed-arrays.js";

/** The pages that link to the target at this index, in visiting order. */
export type Linkers = (index: number) => Int32Array;

/** Finds the pages whose links lead to `targets`, through redirects too. Two passes, to count and to fill one array. */
export function linkersOf(graph: Graph, targets: IntList): Linkers {
  /** One more than the index of the first target that a click on a node meets. */
  const meets = new Int32Array(graph.size);
  for (let index = 0; index < targets.length; index++) meets[targets.get(index)] = index + 1;
  for (let node = 0; node < graph.size; node++) {
    if (meets[node] !== 0 || graph.state(node) !== "redirect") continue;
    meets[node] = meets[redirectChain(graph, node).find((hop) => meets[hop] !== 0) ?? node];
  }

  /** The pages that have been read and lead to no target, as reading may mean a query. */
  const clean = new Uint8Array(graph.size);
  function eachLink(take: (index: number, page: number) => void): void {
    const lastPage = new Int32Array(targets.length).fill(-1);
    for (let page = 0; page < graph.size; page++) {
      // A redirect is no page to edit, unless the crawl starts from it and so nothing else leads on.
      if (clean[page] || (graph.state(page) === "redirect" && graph.parent(page) >= 0)) continue;
      clean[page] = 1;
      for (const node of graph.links(page)) {
        const index = meets[node] - 1;
        if (index < 0 || lastPage[index] === page) continue;
        lastPage[index] = page;
        clean[page] = 0;
        take(index, page);
      }
    }
  }

  const bounds = new Int32Array(targets.length + 1);
  eachLink((index) => bounds[index + 1]++);
  for (let index = 0; index < targets.length; index++) bounds[index + 1] += bounds[index];
  const pages = new Int32Array(bounds[targets.length]);
  const next = bounds.slice();
  eachLink((index, page) => {
    pages[next[index]++] = page;
  });
  return (index) => pages.subarray(bounds[index], bounds[index + 1]);
}
