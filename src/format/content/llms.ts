// The layout of llms.txt follows https://llmstxt.org/: a title, a summary, and sections that list links.

import { unescape as decodePercent } from "node:querystring";
import { escapeLineStart, escapeTarget, escapeText } from "../../content/markdown/escape.js";
import { collapseSpaces } from "../../content/white-space.js";
import type { Graph } from "../../core/graph.js";
import { originOf } from "../../core/origin.js";
import { printable } from "../../util/text.js";
import type { FormatOptions } from "../options.js";
import { type Document, documents, selectedPages } from "./documents.js";

const MAX_SUMMARY_LENGTH = 200;
const MIN_SUMMARY_LENGTH = 20;
const TOP_SECTION = "Pages";

const inline = (text: string): string => escapeText(printable(collapseSpaces(text).trim()));
const nameOf = ({ title, url }: Document): string => inline(title) || inline(url);
/** A `#` at the end would be read as part of the heading's markup. */
const heading = (marker: string, name: string): string => `${marker} ${name.replace(/#$/, "\\#")}`;

/** Returns the first line of the page that holds a sentence, or "". */
function summaryOf(page: Document): string {
  for (const [line] of page.text().matchAll(/^\S.*/gm)) {
    if (line.length < MIN_SUMMARY_LENGTH || !/[\p{L})][.!?](\s|$)|[。！？]/u.test(line)) continue;
    if (line.length <= MAX_SUMMARY_LENGTH) return inline(line);
    return inline(`${line.slice(0, MAX_SUMMARY_LENGTH).replace(/\s\S{0,30}$|\p{Cs}$/u, "")}…`);
  }
  return "";
}

function* header(graph: Graph, options: FormatOptions): Generator<string> {
  const [home] = documents(graph, options, selectedPages(graph, {}));
  yield heading("#", inline(options.title ?? "") || (home ? nameOf(home) : inline(graph.info.starts[0])));
  const summary = home && summaryOf(home);
  if (summary) yield `\n> ${escapeLineStart(summary)}`;
}

/** Groups the pages by their first folder below the one that all of them share. A lone page gets no section. */
function sectionsOf(graph: Graph, nodes: readonly number[]): Map<string, number[]> {
  let shared = nodes.length > 0 ? graph.url(nodes[0]).replace(/\?.*/, "") : "";
  for (const node of nodes) {
    const url = graph.url(node);
    while (!url.startsWith(shared)) shared = shared.slice(0, -1);
  }
  shared = shared.slice(0, shared.lastIndexOf("/") + 1);
  const folderOf = (node: number): string => {
    const url = graph.url(node);
    if (shared.length <= originOf(url).length) return originOf(url);
    return decodePercent(/^[^/?]+(?=\/)/.exec(url.slice(shared.length))?.[0] ?? TOP_SECTION);
  };
  const sizes = new Map<string, number>();
  for (const folder of nodes.map(folderOf)) sizes.set(folder, (sizes.get(folder) ?? 0) + 1);
  const sections = new Map<string, number[]>();
  for (const node of nodes) {
    const name = sizes.get(folderOf(node)) === 1 ? TOP_SECTION : folderOf(node);
    const section = sections.get(name) ?? [];
    sections.set(name, section);
    section.push(node);
  }
  return sections;
}

export function* llms(graph: Graph, options: FormatOptions): Generator<string> {
  yield* header(graph, options);
  const sections = sectionsOf(graph, [...selectedPages(graph, options)]);
  const firsts = new Map([...sections].map(([name, nodes]) => [nodes[0], name]));
  for (const page of documents(graph, options, [...sections.values()].flat())) {
    const section = firsts.get(page.node);
    if (section !== undefined) yield `\n${heading("##", inline(section))}\n`;
    const summary = summaryOf(page);
    yield `- [${nameOf(page)}](${escapeTarget(page.url)})${summary && `: ${summary}`}`;
  }
}

export function* llmsFull(graph: Graph, options: FormatOptions): Generator<string> {
  yield* header(graph, options);
  for (const page of documents(graph, options, selectedPages(graph, options))) {
    yield `\n---\n\nSource: [${nameOf(page)}](${escapeTarget(page.url)})\n\n${page.markdown().trimEnd()}`;
  }
}
