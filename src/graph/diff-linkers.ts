import type { Graph } from "../core/graph.js";
import { redirectChain } from "../core/redirects.js";
import type { IntList } from "../util/int-list.js";

/** The pages that link to the target at this index, in visiting order. */
export type Linkers = (index: number) => Int32Array;

/** Finds the pages that link to `targets`, also through redirects. One pass counts, and a second fills the array. */
export function linkersOf(graph: Graph, targets: IntList): Linkers {
  /** For each node: the index, plus one, of the first target on its redirect chain. */
  const targetOfNode = new Int32Array(graph.size);
  for (let index = 0; index < targets.length; index++) targetOfNode[targets.get(index)] = index + 1;
  for (let node = 0; node < graph.size; node++) {
    if (targetOfNode[node] !== 0 || graph.state(node) !== "redirect") continue;
    targetOfNode[node] = targetOfNode[redirectChain(graph, node).find((hop) => targetOfNode[hop] !== 0) ?? node];
  }

  /** Marks the pages that link to no target. The second pass skips them, because reading links may query the file. */
  const linksToNoTarget = new Uint8Array(graph.size);
  function eachLink(take: (index: number, page: number) => void): void {
    const lastPage = new Int32Array(targets.length).fill(-1);
    for (let page = 0; page < graph.size; page++) {
      // A redirect is not a page that can be edited, so it is listed only if no page leads to it.
      if (linksToNoTarget[page] || (graph.state(page) === "redirect" && graph.parent(page) >= 0)) continue;
      linksToNoTarget[page] = 1;
      for (const node of graph.links(page)) {
        const index = targetOfNode[node] - 1;
        if (index < 0 || lastPage[index] === page) continue;
        lastPage[index] = page;
        linksToNoTarget[page] = 0;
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
