import { type FactName, factsWhere } from "../core/facts.js";
import { type Graph, isOwnHtml, isVisited } from "../core/graph.js";
import { endOfRedirects } from "../core/redirects.js";
import { sameVersion } from "../fetch/middleware/revalidation.js";
import { doubtOfAbsent, pairByUrl } from "../model/absence.js";
import { gapSentence } from "../model/gap-messages.js";
import { modelOf } from "../model/index.js";
import { IntList } from "../util/int-list.js";
import { digits } from "../util/text.js";
import type { History } from "./history.js";
import type { Refreshed } from "./job.js";

const MIN_LOST_PAGES = 10;
const COMPARED_FIELDS = ["state", "reason", "status", "type", "linkCount"] as const;
/** A sketch is left out, because it only changes with the hash of the same text. */
const COMPARED_FACTS = factsWhere((spec) => spec.column && !spec.volatile && spec.type !== "bytes");

/**
 * Counts what a refresh changed. It compares the two graphs, so the counts cover all runs of an interrupted refresh.
 * `notModified` marks the nodes of `earlier` that the server confirmed with a 304. A fact that the earlier crawl did not
 * extract, according to its `history`, is no change.
 */
export function countChanges(
  graph: Graph,
  earlier: Graph | undefined,
  notModified: Uint8Array,
  history?: History,
): Refreshed {
  // The option `facts` adds fields to the detail.
  const sameDetail = graph.info.options.facts === earlier?.info.options.facts;
  const facts = COMPARED_FACTS.filter(
    (name) => history?.extracted.includes(name) !== false && (sameDetail || name !== "detail"),
  );
  const counts = { unchanged: 0, changed: 0, new: 0, gone: 0 };
  const earlierNodes = new IntList();
  const before = (node: number): number => earlierNodes.get(node) - 1;
  if (earlier) {
    for (let node = 0; node < graph.size; node++) earlierNodes.push(earlier.find(graph.url(node)) + 1);
    for (let old = 0; old < earlier.size; old++) if (isVisited(earlier, old)) counts.gone++;
  }
  for (let node = 0; node < graph.size; node++) {
    if (!isVisited(graph, node)) continue;
    const old = before(node);
    if (!earlier || old < 0 || !isVisited(earlier, old)) counts.new++;
    else {
      counts.gone--;
      counts[notModified[old] || samePage(graph, node, earlier, before, facts) ? "unchanged" : "changed"]++;
    }
  }
  if (!earlier || counts.gone === 0) return counts;
  const doubtOf = doubtOfAbsent(pairByUrl(earlier, graph));
  for (let old = 0; old < earlier.size; old++) {
    if (!isVisited(earlier, old) || !doubtOf(old)) continue;
    const node = graph.find(earlier.url(old));
    if (node < 0 || !isVisited(graph, node)) counts.gone--;
  }
  return counts;
}

/** Says so if a refresh lacks most pages of the earlier crawl. Pages that now redirect to one page count as one. */
export function lossOf(graph: Graph, earlier: Graph): string | undefined {
  const { coverage } = modelOf(graph);
  const { pages } = modelOf(earlier);
  const isLeft = new Uint8Array(graph.size);
  let [stored, lost] = [0, 0];
  for (let old = 0; old < earlier.size; old++) {
    if (pages.role(old) !== "page") continue;
    const node = graph.find(earlier.url(old));
    const end = node < 0 ? node : endOfRedirects(graph, node);
    stored++;
    if (end < 0 || !isOwnHtml(graph, end) || coverage.isNotice(end) || isLeft[end]) lost++;
    else isLeft[end] = 1;
  }
  if (lost < MIN_LOST_PAGES || 2 * lost <= stored) return undefined;
  const [gap] = coverage.gaps("sitemap");
  return `The refresh would lose ${digits(lost)} of the ${digits(stored)} stored pages${gap ? `: ${gapSentence(gap)}` : "."}`;
}

function samePage(
  graph: Graph,
  node: number,
  earlier: Graph,
  before: (node: number) => number,
  facts: readonly FactName[],
): boolean {
  const old = before(node);
  if (COMPARED_FIELDS.some((field) => graph[field](node) !== earlier[field](old))) return false;
  const links = earlier.links(old);
  if (graph.links(node).some((target, at) => before(target) !== links[at])) return false;
  if (graph.state(node) !== "ok" || graph.info.options.source) return true;
  const [now, then] = [graph.facts(node), earlier.facts(old)];
  const sameBody = now.digest && then.digest ? now.digest === then.digest : sameVersion(now, then);
  return sameBody && facts.every((fact) => now[fact] === then[fact]);
}
