import { basename, dirname, join } from "node:path";
import { SAVE_RECOVERY_COPY, SitetrieError } from "../core/errors.js";
import { type CrawlInfo, type Graph, isVisited, recordOf } from "../core/graph.js";
import type { NodeRecord, Reason, State } from "../core/records.js";
import type { CrawlResult, Refreshed } from "../crawl/job.js";
import { type FormatName, type Formatted, format } from "../format/index.js";
import type { FormatOptions } from "../format/options.js";
import { sitemapFiles } from "../format/sitemap.js";
import { type ClickPath, clickPath } from "../graph/path.js";
import { isDevice } from "../util/atomic-write.js";
import type { Checker, Findings } from "./findings.js";
import type { FindingOptions } from "./options.js";
import { checkTarget, pickFormat, writeOutput } from "./output.js";

export interface Summary {
  /** Nodes. */
  size: number;
  links: number;
  visited: number;
  states: Record<State, number>;
  /** The skipped nodes, by reason. */
  skipped: Partial<Record<Reason, number>>;
  /** Only from a crawl with `refresh`. */
  refreshed?: Refreshed;
}

export interface SaveOptions extends FormatOptions {
  /** By default the file's extension picks it. */
  format?: FormatName;
  signal?: AbortSignal;
}

/** The link graph of a crawl. It keeps its file open until `close`, but never keeps the process alive. */
export class Site {
  /** The number of nodes. */
  readonly size: number;
  readonly info: CrawlInfo;
  #open: CrawlResult | undefined;
  readonly #defaults: FormatOptions;
  readonly #checker: Checker | undefined;

  /** Programs get a site from `crawl` or `openCrawl`. */
  constructor(open: CrawlResult, defaults: FormatOptions = {}, checker?: Checker) {
    this.#checker = checker;
    this.#open = open;
    this.#defaults = defaults;
    this.size = open.graph.size;
    this.info = open.graph.info;
  }

  /** What to throw for `error`, a failure of the site's output. */
  async [SAVE_RECOVERY_COPY](error: unknown): Promise<unknown> {
    const copyTo = this.#open?.copyTo;
    return copyTo ? (await import("./recovery.js")).saveRecoveryCopy(error, this.summary().visited, copyTo) : error;
  }

  get #graph(): Graph {
    if (this.#open) return this.#open.graph;
    throw new SitetrieError("BAD_FILE", "This site has been closed. Read it before close(), or open it again.");
  }

  /** The URLs that were visited, in order. */
  urls(): string[] {
    const graph = this.#graph;
    const urls: string[] = [];
    for (let node = 0; node < graph.size; node++) if (isVisited(graph, node)) urls.push(graph.url(node));
    return urls;
  }

  /** The records of `--format jsonl`, made one at a time. */
  *nodes(): IterableIterator<NodeRecord> {
    for (let node = 0; node < this.size; node++) yield recordOf(this.#graph, node);
  }

  summary(): Summary {
    const graph = this.#graph;
    const states = { ok: 0, redirect: 0, broken: 0, blocked: 0, skipped: 0, pending: 0 };
    const summary: Summary = { size: graph.size, links: 0, visited: 0, states, skipped: {} };
    for (let node = 0; node < graph.size; node++) {
      const state = graph.state(node);
      const reason = state === "skipped" ? graph.reason(node) : undefined;
      states[state]++;
      summary.links += graph.linkCount(node);
      if (isVisited(graph, node)) summary.visited++;
      if (reason) summary.skipped[reason] = (summary.skipped[reason] ?? 0) + 1;
    }
    if (this.#open?.refreshed) summary.refreshed = { ...this.#open.refreshed };
    return summary;
  }

  /** The fewest clicks to a URL or path, and the pages that link to it. An unknown one throws, with near matches. */
  path(url: string): ClickPath {
    return clickPath(this.#graph, String(url));
  }

  /** What a check found. `options` take the place of those that `check` was given. */
  findings(options?: FindingOptions): Findings {
    if (this.#checker) return this.#checker(() => this.#graph, options, this.#defaults);
    const cause = "This crawl is no check: it lacks the places of its links, and its pages' anchors.";
    throw new SitetrieError("BAD_FILE", `${cause} Make one with: sitetrie check URL --db FILE`);
  }

  /** The graph as chunks of text. `for await` reads every format. */
  format<Name extends FormatName = "tree">(name: Name = "tree" as Name, options?: FormatOptions): Formatted<Name> {
    if (name === "html" && this.#checker) return this.findings().format("html", options) as Formatted<Name>;
    return format(this.#graph, name, { ...this.#defaults, ...options });
  }

  /** Writes a format to a file, which is replaced only when the new one is complete. A large sitemap is several. */
  async save(file: string, options: SaveOptions = {}): Promise<void> {
    checkTarget(file, undefined);
    const name = pickFormat(options.format, file);
    if (name !== "sitemap" || isDevice(file)) return writeOutput(file, this.format(name, options), options.signal);
    for (const part of sitemapFiles(this.#graph, basename(file))) {
      const target = part.name === basename(file) ? file : join(dirname(file), part.name);
      checkTarget(target, undefined);
      await writeOutput(target, part.chunks, options.signal);
    }
  }

  close(): void {
    this.#open?.close();
    this.#open = undefined;
  }
}
