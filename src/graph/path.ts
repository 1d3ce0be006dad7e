import type { Graph } from "../core/graph.js";
import type { Reason, State } from "../core/records.js";
import { NO_PATH } from "../model/clicks.js";
import { modelOf } from "../model/index.js";
import { lookUp, unknownUrl } from "./lookup.js";

export interface PathStep {
  url: string;
  /** Clicks from the start. A redirect is not a click. */
  clicks: number;
  state: State;
  status?: number;
  reason?: Reason;
  title?: string;
}

/** The clicks that lead to a URL. */
export interface ClickPath {
  /** The URL as it is stored in the crawl. */
  url: string;
  /** The shortest path from a start URL to this one. It is empty when there is no such path. */
  steps: PathStep[];
  /** Every node that links or redirects to it, in visiting order. */
  linkedFrom: string[];
  /** The pages that were not read completely and so may link to it too, if there are any: their number, and the first. */
  unread?: { count: number; url: string };
}

/** Throws `BAD_URL`, with near matches, for a URL that the crawl does not have. */
export function clickPath(graph: Graph, url: string): ClickPath {
  const target = lookUp(graph, url);
  if (target < 0) throw unknownUrl(graph, url, "BAD_URL");
  const { clicks, coverage } = modelOf(graph);
  const { depths, before } = clicks;
  const steps: PathStep[] = [];
  for (let node = depths[target] === NO_PATH ? -1 : target; node >= 0; node = before[node]) {
    const [status, reason, { title }] = [graph.status(node), graph.reason(node), graph.facts(node)];
    steps.push({
      url: graph.url(node),
      clicks: depths[node],
      state: graph.state(node),
      ...(status !== undefined && { status }),
      ...(reason !== undefined && { reason }),
      ...(title !== undefined && { title }),
    });
  }
  const linkedFrom: string[] = [];
  let unread: ClickPath["unread"];
  for (let node = 0; node < graph.size; node++) {
    if (graph.linkCount(node) > 0 && graph.links(node).includes(target)) linkedFrom.push(graph.url(node));
    else if (node !== target && coverage.hides(node)) {
      unread ??= { count: 0, url: graph.url(node) };
      unread.count++;
    }
  }
  return { url: graph.url(target), steps: steps.reverse(), linkedFrom, ...(unread && { unread }) };
}
