import { isAuxiliary } from "../core/documents.js";
import type { FactName } from "../core/facts.js";
import { type Graph, hasContent } from "../core/graph.js";
import { isHtml } from "../core/media-types.js";
import { withoutQuery } from "../core/origin.js";
import { stemOf } from "../url/page-urls.js";
import { modelOf } from "./index.js";
import { isStart } from "./nodes.js";

const FACTS: readonly FactName[] = ["document", "digest"];
/** A page's source or twin has the page's name and one of these endings, as in `a.md`, `a.html.md` and `a.rst.txt`. */
const TWIN_ENDING = /(\.(mdx?|markdown|rst|txt))+$/i;
/** A file that is this many times as large as the page of its name, plus a few lines, is only announced by that page. */
const [MAX_TWIN_RATIO, MAX_TWIN_EXTRA_BYTES] = [2, 200];

/** The nodes whose content the formats and the search show: the pages, and the documents that repeat nothing else. */
export function contentNodes(graph: Graph): Int32Array {
  const { originals } = modelOf(graph).pages;
  const digests = new Set<string | undefined>();
  function isShown(node: number): boolean {
    if (!hasContent(graph, node)) return false;
    if (isHtml(graph.type(node)) || originals[node] >= 0) return originals[node] === node;
    const { document, digest } = graph.facts(node, FACTS);
    const isRepeat = () => isAuxiliary(graph.url(node)) || (document !== "pdf" && isTwin(graph, node));
    if (digests.has(digest) || (!isStart(graph, node) && isRepeat())) return false;
    digests.add(digest);
    return true;
  }
  return originals.map((_, node) => node).filter(isShown);
}

function isTwin(graph: Graph, node: number): boolean {
  const { pages, coverage } = modelOf(graph);
  const url = withoutQuery(graph.url(node));
  if (!TWIN_ENDING.test(url)) return false;
  const stem = stemOf(url.replace(TWIN_ENDING, "").replace(/\/(index|README)$/, "/"));
  return ["", "/", ".html", ".htm", "/index.html"].some((ending) => {
    const found = graph.find(stem + ending);
    const page = found < 0 ? found : pages.destination(found);
    if (page < 0 || page === node) return false;
    // A refresh keeps a page that failed, so its twin must not come in beside it.
    if (pages.role(page) !== "page" || !isHtml(graph.type(page))) return coverage.isAccident(page);
    return graph.content(node).length <= MAX_TWIN_RATIO * graph.content(page).length + MAX_TWIN_EXTRA_BYTES;
  });
}
