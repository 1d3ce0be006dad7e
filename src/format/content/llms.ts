// The layout of llms.txt follows https://llmstxt.org/: a title, a summary, and sections that list links.

import { unescape as decodePercent } from "node:querystring";
import { contentOf, type PageSource, sizeOf } from "../../content/page-source.js";
import { inOrder } from "../../content/threads/in-order.js";
import type { Job } from "../../content/threads/job.js";
import { collapseSpaces } from "../../content/white-space.js";
import { escapeLineStart, escapeTarget, escapeText } from "../../content/write/markdown/escape.js";
import type { Graph } from "../../core/graph.js";
import { originOf } from "../../core/origin.js";
import { StoredPages } from "../../model/content.js";
import { type Addresses, addressAt, publicationOf } from "../../model/published.js";
import { printable } from "../../util/text.js";
import type { FormatOptions } from "../options.js";

const MAX_SUMMARY_LENGTH = 200;
const MIN_SUMMARY_LENGTH = 20;
/** A line this long that ends in a colon is a sentence, which a list or a block of code completes. */
const MIN_LEAD_LENGTH = 80;
const TOP_SECTION = "Pages";

const inline = (text: string): string => escapeText(printable(collapseSpaces(text).trim()));
const linkTo = (title: string, url: string): string => `[${inline(title) || inline(url)}](${escapeTarget(url)})`;
/** A `#` at the end would be read as part of the heading's markup. */
const heading = (marker: string, name: string): string => `${marker} ${name.replace(/#$/, "\\#")}`;

/** Returns the first line of the page that holds a sentence and is no row of a table, or "". */
function summaryOf(page: PageSource): string {
  for (const [line] of contentOf(page).text().matchAll(/^\S.*/gm)) {
    const leadsOn = line.length >= MIN_LEAD_LENGTH && /\p{L}:$/u.test(line.slice(-3));
    if (
      line.length < MIN_SUMMARY_LENGTH ||
      line.includes("\t") ||
      !(leadsOn || /(?:[\p{L})]|\p{L} \d{4})[.!?](\s|$)|[。！？]/u.test(line))
    )
      continue;
    if (line.length <= MAX_SUMMARY_LENGTH) return inline(line);
    return inline(`${line.slice(0, MAX_SUMMARY_LENGTH).replace(/\s\S{0,30}$|\p{Cs}$/u, "")}…`);
  }
  return "";
}

function* header(graph: Graph, stored: StoredPages, options: FormatOptions): Generator<string> {
  const [home] = stored.sources(stored.length > 0 ? [0] : []);
  const address = publicationOf(graph).addressOf(home?.url ?? graph.info.starts[0]);
  yield heading("#", inline(options.title ?? "") || inline(home?.title ?? "") || inline(address));
  const summary = home && summaryOf(home);
  if (summary) yield `\n> ${escapeLineStart(summary)}`;
}

/** Groups the pages by their first folder below the one that all of them share. A lone page gets no section. */
function sectionsOf(urlOf: (page: number) => string, pages: readonly number[]): Map<string, number[]> {
  let shared = pages.length > 0 ? urlOf(pages[0]).replace(/\?.*/, "") : "";
  for (const page of pages) {
    const url = urlOf(page);
    while (!url.startsWith(shared)) shared = shared.slice(0, -1);
  }
  shared = shared.slice(0, shared.lastIndexOf("/") + 1);
  const folderOf = (page: number): string => {
    const url = urlOf(page);
    if (shared.length <= originOf(url).length) return originOf(url);
    return decodePercent(/^[^/?]+(?=\/)/.exec(url.slice(shared.length))?.[0] ?? TOP_SECTION);
  };
  const sizes = new Map<string, number>();
  for (const folder of pages.map(folderOf)) sizes.set(folder, (sizes.get(folder) ?? 0) + 1);
  const sections = new Map<string, number[]>();
  for (const page of pages) {
    const name = sizes.get(folderOf(page)) === 1 ? TOP_SECTION : folderOf(page);
    const section = sections.get(name) ?? [];
    sections.set(name, section);
    section.push(page);
  }
  return sections;
}

function entryOf(page: PageSource, addresses: Addresses, isFull: boolean): string {
  const addressOf = (url: string): string => addressAt(addresses, url);
  const link = linkTo(page.title, addressOf(page.url));
  if (isFull) return `\n---\n\nSource: ${link}\n\n${contentOf(page).markdown(addressOf).trimEnd()}`;
  const summary = summaryOf(page);
  return `- ${link}${summary && `: ${summary}`}`;
}

export const llmsJob: Job<Addresses & { isFull: boolean }, PageSource, string[]> = {
  name: "llms",
  sizeOf,
  start: (setup) => (batch) => batch.map((page) => entryOf(page, setup, setup.isFull)),
};

/** `isFull` gives llms-full.txt, which has the pages themselves and no sections. */
export async function* llms(graph: Graph, options: FormatOptions, isFull = false): AsyncGenerator<string[]> {
  const stored = new StoredPages(graph, options.contentSelector);
  const { root, production, addressOf } = publicationOf(graph);
  yield [...header(graph, stored, options)];
  const selected = stored.select(options.changed);
  const sections = isFull ? [] : [...sectionsOf((page) => addressOf(stored.url(page)), selected)];
  const pages = isFull ? selected : sections.flatMap(([, pages]) => pages);
  const firsts = new Map(sections.map(([name, pages]) => [pages[0], name]));
  let at = 0;
  for await (const entries of inOrder(llmsJob, { root, production, isFull }, stored.sources(pages), options.threads)) {
    yield entries.flatMap((entry) => {
      const section = firsts.get(pages[at++]);
      return section === undefined ? entry : [`\n${heading("##", inline(section))}\n`, entry];
    });
  }
}

export const llmsFull = (graph: Graph, options: FormatOptions): AsyncGenerator<string[]> => llms(graph, options, true);
