import { SitetrieError } from "../core/errors.js";
import type { Graph } from "../core/graph.js";
import type { Chunks } from "../util/atomic-write.js";
import { chunks } from "./chunks.js";
import { csv } from "./csv.js";
import { dot } from "./dot.js";
import { graphml } from "./graphml.js";
import { html } from "./html.js";
import { jsonl } from "./jsonl.js";
import { list } from "./list.js";
import { mermaid } from "./mermaid.js";
import { type FormatOptions, parseFormatOptions } from "./options.js";
import { formatPicker } from "./pick.js";
import { assertContent, assertResponseTimes } from "./selection.js";
import { sitemap } from "./sitemap.js";
import { svg } from "./svg.js";
import { tree } from "./tree.js";

interface Format {
  /** The file extensions that select this format. */
  readonly extensions: readonly string[];
  /** A format that needs a heavy module is an async generator that imports it. */
  readonly write: (graph: Graph, options: FormatOptions) => Chunks;
  /** The format is made from the content of the pages. */
  readonly content?: true;
  /** The format can be limited to the pages that have changed. */
  readonly changes?: true;
}

type Lines = (graph: Graph, options: FormatOptions) => Iterable<string>;

function byLine(lines: Lines) {
  return (graph: Graph, options: FormatOptions): Iterable<string> => chunks(lines(graph, options));
}

/** A format of content yields its lines in batches, as the threads finish them. */
function ofContent(load: () => Promise<(graph: Graph, options: FormatOptions) => AsyncIterable<string[]>>) {
  async function* write(graph: Graph, options: FormatOptions): AsyncGenerator<string> {
    for await (const lines of (await load())(graph, options)) yield* chunks(lines);
  }
  return { extensions: [], write, content: true, changes: true } as const;
}

/** `markdown` has no single text. `Site.save` writes its files. */
export function needsFolder(): never {
  throw new SitetrieError("BAD_OPTION", "The format markdown has a file for each page. Name their folder with -o.");
}

export const FORMATS = {
  tree: { extensions: [".tree"], write: byLine(tree) },
  list: { extensions: [".txt", ".list"], write: byLine(list), changes: true },
  jsonl: { extensions: [".jsonl", ".ndjson"], write: byLine(jsonl), changes: true },
  csv: { extensions: [".csv"], write: byLine(csv), changes: true },
  dot: { extensions: [".dot", ".gv"], write: byLine(dot) },
  svg: { extensions: [".svg"], write: svg },
  graphml: { extensions: [".graphml"], write: byLine(graphml) },
  mermaid: { extensions: [".mmd", ".mermaid"], write: byLine(mermaid) },
  sitemap: { extensions: [".xml"], write: byLine(sitemap) },
  html: { extensions: [".html", ".htm"], write: html },
  pages: ofContent(async () => (await import("./content/pages.js")).pages),
  chunks: ofContent(async () => (await import("./content/chunk-lines.js")).chunkLines),
  markdown: { extensions: [], write: needsFolder, content: true, changes: true },
  llms: ofContent(async () => (await import("./content/llms.js")).llms),
  "llms-full": ofContent(async () => (await import("./content/llms.js")).llmsFull),
} as const satisfies Record<string, Format>;

export type FormatName = keyof typeof FORMATS;

/** What `format` returns for a name: an async iterable for `svg`, `html` and content, and otherwise a plain one. */
export type Formatted<Name extends FormatName> = ReturnType<(typeof FORMATS)[Name]["write"]>;

const NAMES = Object.keys(FORMATS) as FormatName[];

export const pickFormat = formatPicker(FORMATS, "There is no format");

/** Whether a crawl must keep its pages for this output. It throws if the format cannot show changes. */
export function needsContent(name: FormatName, { changed }: FormatOptions): boolean {
  const formats: Record<FormatName, Format> = FORMATS;
  if (!changed) return formats[name].content === true;
  if (formats[name].changes) return true;
  const names = NAMES.filter((other) => formats[other].changes).join(", ");
  throw new SitetrieError("BAD_OPTION", `--changed does not apply to the format ${name}. Use one of ${names}.`);
}

/** Parses the options of a format, and checks that the graph has what it needs. */
export function optionsFor(graph: Graph, name: FormatName, options: FormatOptions): FormatOptions {
  const parsed = parseFormatOptions(options);
  if (needsContent(name, parsed)) assertContent(graph, parsed.changed ? "--changed" : `The format ${name}`);
  assertResponseTimes(graph, parsed);
  return parsed;
}

/** Returns the graph as text, in chunks of about 64 KB. A bad name or option throws before the first chunk. */
export function format<Name extends FormatName>(
  graph: Graph,
  name: Name,
  options: FormatOptions = {},
): Formatted<Name> {
  return FORMATS[pickFormat(name)].write(graph, optionsFor(graph, name, options)) as Formatted<Name>;
}
