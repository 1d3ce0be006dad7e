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
import { sitemap } from "./sitemap.js";
import { svg } from "./svg.js";
import { tree } from "./tree.js";

interface Format {
  /** The file extensions that select this format. */
  readonly extensions: readonly string[];
  /** A format that needs a heavy module is an async generator that imports it. */
  readonly write: (graph: Graph, options: FormatOptions) => Chunks;
}

function byLine(lines: (graph: Graph, options: FormatOptions) => Iterable<string>) {
  return (graph: Graph, options: FormatOptions): Iterable<string> => chunks(lines(graph, options));
}

export const FORMATS = {
  tree: { extensions: [".tree"], write: byLine(tree) },
  list: { extensions: [".txt", ".list"], write: byLine(list) },
  jsonl: { extensions: [".jsonl", ".ndjson"], write: byLine(jsonl) },
  csv: { extensions: [".csv"], write: byLine(csv) },
  dot: { extensions: [".dot", ".gv"], write: byLine(dot) },
  svg: { extensions: [".svg"], write: svg },
  graphml: { extensions: [".graphml"], write: byLine(graphml) },
  mermaid: { extensions: [".mmd", ".mermaid"], write: byLine(mermaid) },
  sitemap: { extensions: [".xml"], write: byLine(sitemap) },
  html: { extensions: [".html", ".htm"], write: html },
} as const satisfies Record<string, Format>;

export type FormatName = keyof typeof FORMATS;

/** What `format` returns for a name: a plain iterable for text, an async one for `svg` and `html`. */
export type Formatted<Name extends FormatName> = ReturnType<(typeof FORMATS)[Name]["write"]>;

const NAMES = Object.keys(FORMATS) as FormatName[];

export function formatOfFile(path: string): FormatName | undefined {
  const lower = path.toLowerCase();
  return NAMES.find((name) => FORMATS[name].extensions.some((extension) => lower.endsWith(extension)));
}

/** Returns the graph as text, in chunks of about 64 KB. A bad name or option throws before the first chunk. */
export function format<Name extends FormatName>(
  graph: Graph,
  name: Name,
  options: FormatOptions = {},
): Formatted<Name> {
  if (!NAMES.includes(name)) {
    throw new SitetrieError("BAD_OPTION", `There is no format ${JSON.stringify(name)}. Use ${NAMES.join(", ")}.`);
  }
  return FORMATS[name].write(graph, parseFormatOptions(options)) as Formatted<Name>;
}
