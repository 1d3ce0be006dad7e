import type { Graph } from "../core/graph.js";
import { occurrencesOf } from "../core/page-detail.js";
import { WordingReader } from "../findings/wording.js";
import { detailOf } from "../model/nodes.js";
import { comparableHref, comparableText, type Mention } from "./file.js";

/** One link of a checked page. */
export interface PageLink {
  readonly page: number;
  /** Which of the page's links it is, counted from 0. */
  readonly occurrence: number;
  readonly line: number;
  readonly column: number;
  /** The node that it links to. */
  readonly node: number;
  /** Its `href` and text, in the forms that a `Mention` has. Both are "" if they are unknown. */
  readonly value: string;
  readonly text: string;
}

/** Finds the mentions that wrote the links of a crawl. */
export interface Tracer {
  mentionOf(page: number, occurrence: number): Mention | undefined;
}

export function linksOf(graph: Graph, page: number): PageLink[] {
  if (graph.state(page) !== "ok" || graph.external(page)) return [];
  const reader = new WordingReader(graph);
  const nodes = graph.links(page);
  return occurrencesOf(detailOf(graph, page)).map(({ link, line, column }, occurrence) => {
    const wording = reader.of(page, occurrence);
    const [value, text] = [comparableHref(wording?.href ?? ""), comparableText(wording?.text ?? "")];
    return { page, occurrence, line, column, node: link < 0 ? page : nodes[link], value, text };
  });
}
