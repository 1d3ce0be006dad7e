import { basename, dirname, join } from "node:path";
import { SAVE_RECOVERY_COPY, SitetrieError } from "../core/errors.js";
import { type Graph, isVisited, mountsOf } from "../core/graph.js";
import type { ItemRow } from "../core/rows.js";
import type { CrawlResult, JobHooks } from "../crawl/job.js";
import { saveRecoveryCopy } from "../crawl/recovery.js";
import { type FormatName, type Formatted, format, needsContent, optionsFor, pickFormat } from "../format/index.js";
import { type FormatOptions, parseFormatOptions } from "../format/options.js";
import { assertContent, assertResponseTimes } from "../format/selection.js";
import { sitemapFiles } from "../format/sitemap.js";
import { filterGraph, type Globs } from "../graph/filter.js";
import { lookUp } from "../graph/lookup.js";
import { type ClickPath, clickPath } from "../graph/path.js";
import { type NodeRecord, NodeTable } from "../model/records.js";
import { siteRows } from "../model/rows.js";
import { parseOptions } from "../options/parse.js";
import { type SiteInfo, siteInfoOf } from "../options/stored.js";
import type { SearchOptions, SearchResult } from "../search/types.js";
import { folderNames, showHosts } from "../url/display.js";
import { isDevice } from "../util/atomic-write.js";
import type { Audit, Findings, Reporter } from "./findings.js";
import { type Input, inputsOf } from "./inputs.js";
import type { AuditFilterOptions, FindingOptions } from "./options.js";
import { checkFolderTarget, checkTarget, type OutputSettings, writeOutput } from "./output.js";
import { Searcher } from "./search.js";
import type { PageLookup, StoredPage } from "./stored-page.js";
import { type Summary, summaryOf } from "./summary.js";

/** The options of `site.save()`. */
export interface SaveOptions extends FormatOptions {
  /** The output format. By default, the file's extension selects it. */
  format?: FormatName;
  /** Aborts the write. An existing file is then left unchanged. */
  signal?: AbortSignal;
}

/** `path` is the real path of the crawl file. A temporary crawl has none. `stamp` is its `stampOf`. */
type OpenSite = Omit<CrawlResult, "graph"> & { readonly graph: Graph; readonly path?: string; readonly stamp?: string };

/** The reports that a crawl has the data for. */
export interface Reports {
  readonly check?: Reporter;
  readonly audit?: Reporter;
}

/** The link graph of a crawl. It keeps its file open until `close()` is called, but never keeps the process alive. */
export class Site {
  /** The number of nodes. Every distinct link target is a node, whether it was visited or not. */
  readonly size: number;
  /** The start URLs, order and stored options of the crawl, and whether it has finished. */
  readonly info: SiteInfo;
  #open: OpenSite | undefined;
  readonly #defaults: OutputSettings;
  readonly #reports: Reports;
  readonly #parts: Site[] = [];
  #searcher: Searcher | undefined;
  #pages: PageLookup | undefined;

  /** Use `crawl()`, `check()`, `audit()` or `openCrawl()` instead of this constructor. */
  constructor(open: OpenSite, defaults: OutputSettings = {}, reports: Reports = {}) {
    this.#reports = reports;
    this.#open = open;
    this.#defaults = defaults;
    this.size = open.graph.size;
    this.info = siteInfoOf(open.graph.info);
  }

  /** Saves a temporary crawl after `error` has ended its output, and returns the error to throw. */
  [SAVE_RECOVERY_COPY](error: unknown, hooks: JobHooks): unknown {
    const copyTo = this.#open?.copyTo;
    return copyTo ? saveRecoveryCopy(error, { visited: this.summary().visited, copyTo }, hooks) : error;
  }

  get #graph(): Graph {
    if (this.#open) return this.#open.graph;
    throw new SitetrieError("BAD_FILE", "This site has been closed. Read it before close(), or open it again.");
  }

  /** Returns the visited URLs, in visiting order. */
  urls(): string[] {
    const graph = this.#graph;
    const urls: string[] = [];
    for (let node = 0; node < graph.size; node++) if (isVisited(graph, node)) urls.push(graph.url(node));
    return urls;
  }

  /** Yields the nodes one at a time, as the records that `--format jsonl` prints. */
  *nodes(options: Pick<FormatOptions, "responseTime"> = {}): IterableIterator<NodeRecord> {
    const parsed = parseFormatOptions(options, this.#defaults);
    assertResponseTimes(this.#graph, parsed);
    const table = new NodeTable(this.#graph, parsed);
    for (let node = 0; node < this.size; node++) yield table.record(node);
  }

  /** Yields a row for each item that `each` matched, or else for each page. The crawl must have fields to extract. */
  *rows(options: Pick<FormatOptions, "keepRepeats"> = {}): IterableIterator<ItemRow> {
    if (!this.#graph.info.options.extract) {
      throw new SitetrieError(
        "BAD_FILE",
        "This crawl has no rows. Run it again with each and extract, and with refresh if it has a db.",
      );
    }
    const { keepRepeats } = parseFormatOptions(options, this.#defaults);
    for (const [, row] of siteRows(this.#graph, keepRepeats)) yield row;
  }

  /** Returns the record of a URL, or undefined if the crawl lacks it. `url` may also be a path on the start URL's host. */
  node(url: string, options: Pick<FormatOptions, "responseTime"> = {}): NodeRecord | undefined {
    const parsed = parseFormatOptions(options, this.#defaults);
    assertResponseTimes(this.#graph, parsed);
    const node = lookUp(this.#graph, String(url));
    return node < 0 ? undefined : new NodeTable(this.#graph, parsed).record(node);
  }

  /**
   * Returns the stored page or document that a URL leads to, through redirects and copies, or undefined if there is
   * none. The crawl must have kept its content.
   */
  async page(url: string): Promise<StoredPage | undefined> {
    assertContent(this.#graph, "site.page()");
    const { PageLookup } = await import("./stored-page.js");
    this.#pages ??= new PageLookup(this.#graph, this.#defaults.contentSelector);
    return this.#pages.page(String(url));
  }

  /** Counts the nodes, links and states of the crawl. */
  summary(): Summary {
    return summaryOf(this.#graph, this.#open?.refreshed);
  }

  /**
   * Returns the part of the site that the globs let through, for writing in any format. It has no findings. It shares
   * the crawl file, so closing either site closes both.
   */
  filter({ include, exclude }: Globs = {}): Site {
    const graph = filterGraph(this.#graph, parseOptions({ include, exclude }));
    const part = new Site({ graph, close: () => this.close() }, this.#defaults);
    this.#parts.push(part);
    return part;
  }

  /**
   * Returns the shortest click path to a URL, and the pages that link to it. `url` may also be a path on the start
   * URL's host. For a URL that is not in the crawl, it throws an error that suggests similar ones.
   */
  path(url: string): ClickPath {
    return clickPath(this.#graph, String(url));
  }

  /** Returns a URL for people to read: that of a folder starts with the folder's name instead of a placeholder host. */
  displayUrl(url: string): string {
    return showHosts(folderNames(mountsOf(this.#graph.info)), url);
  }

  /**
   * Returns the findings of a check. `options` override those that `check()` was given. It throws if the crawl was not
   * made by a check.
   */
  findings(options?: FindingOptions): Findings {
    if (this.#reports.check) return this.#reports.check(() => this.#graph, options, this.#settingsWith(options));
    const cause = "This crawl was not made by a check, so it has no link positions or anchors.";
    throw new SitetrieError("BAD_FILE", `${cause} Run a check with: sitetrie check URL --db FILE`);
  }

  /**
   * Applies the rules of an audit. `options` override those that `audit()` was given. It throws if the crawl has no
   * facts.
   */
  audit(options?: AuditFilterOptions): Audit {
    if (this.#reports.audit)
      return this.#reports.audit(() => this.#graph, options, this.#settingsWith(options)) as unknown as Audit;
    const { source } = this.#graph.info.options;
    const ways = `Run "sitetrie audit URL --db NEW_FILE", or repeat the command that made it with --facts --refresh.`;
    const remedy = source ? "Crawl the site over HTTP, or its folder." : ways;
    throw new SitetrieError("BAD_FILE", `This crawl was made without --facts, which an audit needs. ${remedy}`);
  }

  /** Returns the URLs of the pages whose content was stored before the last refresh, and that are now gone. */
  gone(): string[] {
    return this.#graph.gone();
  }

  /**
   * Returns the pages that best match words, a name or a question. Only a "quoted phrase" is required. The crawl must
   * have kept its content. The first search builds an index, which is kept beside the crawl file.
   */
  async search(text: string, options: SearchOptions = {}): Promise<SearchResult[]> {
    const [{ info }, { path, stamp } = {}] = [this.#graph, this.#open];
    this.#searcher ??= new Searcher({ ...this.#defaults, info, graph: () => this.#graph, path, stamp });
    return this.#searcher.search(text, options);
  }

  /** Returns the graph as chunks of text. The default format is "tree". `for await` works for every format. */
  format<Name extends FormatName = "tree">(name: Name = "tree" as Name, options?: FormatOptions): Formatted<Name> {
    if (name === "html" && this.#reports.check) {
      return (this.info.kind === "audit" ? this.audit() : this.findings()).format("html", options) as Formatted<Name>;
    }
    return format(this.#graph, name, { ...this.#defaults, ...options });
  }

  /**
   * Writes the graph to a file. An existing file is only replaced once the new one is complete. A large sitemap is
   * split into several files. For the format "markdown", `file` is a folder.
   */
  async save(file: string, options: SaveOptions = {}): Promise<void> {
    // The command passes all its options, among which may be a config file.
    const inputs = [...(this.#defaults.inputs ?? []), ...inputsOf(options)];
    if (options.format === "markdown") return this.#saveMarkdown(file, options, inputs);
    const name = pickFormat(options.format, file);
    const writing = { format: name, signal: options.signal };
    if (name !== "sitemap" || isDevice(file)) return writeOutput(file, this.format(name, options), inputs, writing);
    checkTarget(file, inputs, name);
    const parts = sitemapFiles(
      this.#graph,
      basename(file),
      optionsFor(this.#graph, name, { ...this.#defaults, ...options }),
    );
    // The user did not name the numbered parts, so they only replace sitemaps.
    const others = { path: dirname(file), role: "not a sitemap", reads: (path: string) => path !== basename(file) };
    for (const part of parts.slice(0, -1)) checkTarget(join(dirname(file), part.name), [...inputs, others], name);
    for (const part of parts) await writeOutput(join(dirname(file), part.name), part.chunks, inputs, writing);
  }

  /** The options of a report may name more inputs, such as a baseline. */
  #settingsWith(options: object = {}): OutputSettings {
    return { ...this.#defaults, inputs: [...(this.#defaults.inputs ?? []), ...inputsOf(parseOptions(options))] };
  }

  async #saveMarkdown(folder: string, options: SaveOptions, inputs: readonly Input[]): Promise<void> {
    const parsed = optionsFor(this.#graph, "markdown", { ...this.#defaults, ...options });
    checkFolderTarget(folder);
    const { markdownFiles } = await import("../format/content/markdown-files.js");
    const { writeFolder } = await import("./output-folder.js");
    await writeFolder(folder, (earlier) => markdownFiles(this.#graph, parsed, earlier), inputs, options.signal);
  }

  /** Closes the crawl file. The site and its findings cannot be read afterwards. */
  close(): void {
    this.#searcher?.close();
    const open = this.#open;
    this.#open = undefined;
    for (const part of this.#parts.splice(0)) part.close();
    open?.close();
  }

  /** Closes the site at the end of a `using` block. */
  [Symbol.dispose](): void {
    this.close();
  }
}

/** Whether the output that these options choose is made from the content of the pages. */
export const readsContent = ({ format, output }: { format?: string; output?: string }): boolean =>
  needsContent(pickFormat(format, output), {});
