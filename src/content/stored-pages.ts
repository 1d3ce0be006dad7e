import { type Graph, hasContent } from "../core/graph.js";
import { decodeBytes } from "../util/decode.js";
import { IntList } from "../util/int-list.js";
import { type HtmlPage, SiteContent } from "./index.js";
import { inflateContent } from "./stored-html.js";

/** The nodes whose HTML the crawl stored, in the order of the records. */
function nodesWithContent(graph: Graph): IntList {
  const nodes = new IntList();
  for (let node = 0; node < graph.size; node++) if (hasContent(graph, node)) nodes.push(node);
  return nodes;
}

export function storedPage(graph: Graph, node: number, facts = graph.facts(node)): HtmlPage {
  const url = graph.url(node);
  return { url, html: decodeBytes(inflateContent(graph.content(node), url), facts.encoding) };
}

/** Separates content from template by comparing the stored pages. Without `selector`, that of the crawl applies. */
export function siteContentOf(
  graph: Graph,
  selector = graph.info.options.contentSelector as string | undefined,
): SiteContent {
  const nodes = nodesWithContent(graph);
  return new SiteContent(
    {
      length: nodes.length,
      url: (index) => graph.url(nodes.get(index)),
      html: (index) => storedPage(graph, nodes.get(index)).html,
    },
    selector,
  );
}
