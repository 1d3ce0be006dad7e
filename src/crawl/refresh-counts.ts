import { type FactName, factsWhere, type PageFacts } from "../core/facts.js";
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

type Comparison = "unchanged" | "changed" | "uncompared";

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
  const counts: Refreshed = { unchanged: 0, changed: 0, new: 0, gone: 0 };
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
      const kind = notModified[old] ? "unchanged" : compare(graph, node, earlier, before, facts);
      counts[kind] = (counts[kind] ?? 0) + 1;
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
  // The pages of a repository are Markdown.
  const isPageLike = (node: number, old: number): boolean =>
    isOwnHtml(graph, node) ||
    (graph.state(node) === "ok" && !graph.external(node) && graph.type(node) === earlier.type(old));
  let [stored, lost] = [0, 0];
  for (let old = 0; old < earlier.size; old++) {
    if (pages.role(old) !== "page") continue;
    const node = graph.find(earlier.url(old));
    const end = node < 0 ? node : endOfRedirects(graph, node);
    stored++;
    if (end < 0 || !isPageLike(end, old) || coverage.isNotice(end) || isLeft[end]) lost++;
    else isLeft[end] = 1;
  }
  if (lost < MIN_LOST_PAGES || 2 * lost <= stored) return undefined;
  const [gap] = coverage.gaps("sitemap");
  return `The refresh would lose ${digits(lost)} of the ${digits(stored)} stored pages${gap ? `: ${gapSentence(gap)}` : "."}`;
}

function compare(
  graph: Graph,
  node: number,
  earlier: Graph,
  before: (node: number) => number,
  facts: readonly FactName[],
): Comparison {
  const old = before(node);
  if (COMPARED_FIELDS.some((field) => graph[field](node) !== earlier[field](old))) return "changed";
  const links = earlier.links(old);
  if (graph.links(node).some((target, at) => before(target) !== links[at])) return "changed";
  if (graph.state(node) !== "ok" || graph.info.options.source) return "unchanged";
  const [now, then] = [graph.facts(node), earlier.facts(old)];
  if (facts.some((fact) => now[fact] !== then[fact])) return "changed";
  return compareBodies(now, then, graph.info.options.render === true && isOwnHtml(graph, node));
}

/** The validators of a rendered page do not cover what its scripts write. */
function compareBodies(now: PageFacts, then: PageFacts, isRendered: boolean): Comparison {
  // The hash of a body and that of a text differ in length.
  if (now.digest && now.digest.length === then.digest?.length)
    return now.digest === then.digest ? "unchanged" : "changed";
  if (!sameVersion(now, then)) return "changed";
  const hasValidators = (now.etag && then.etag) || (now.lastModified && then.lastModified);
  return (hasValidators && !isRendered) || (now.contentHash && then.contentHash) ? "unchanged" : "uncompared";
}
