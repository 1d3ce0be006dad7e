import { SitetrieError } from "../core/errors.js";
import { type DiffFormatName, formatDiff, pickDiffFormat } from "../format/diff.js";
import { GraphDiff } from "../graph/diff.js";
import { CHANGE_KINDS, type Change, type ChangeKind } from "../model/changes.js";
import { CrawlStore, type OpenGraph } from "../store/crawl-store.js";
import { writeOutput } from "./output.js";

/** The differences between two crawls. It keeps both crawl files open until `close()` is called. */
export class Diff {
  /** The number of changes of each kind. */
  readonly counts: Readonly<Record<ChangeKind, number>>;
  /** The kinds of change that occur. This includes those that a change only names in `also`. */
  readonly kinds: readonly ChangeKind[];
  /** Reasons why the crawls may differ although the site does not, such as an unfinished crawl or different limits. */
  readonly warnings: readonly string[];
  /** The two origins that were treated as one. It is only set when the crawls start on different origins. */
  readonly byPath: { readonly before: string; readonly after: string } | undefined;
  #open: GraphDiff | undefined;
  readonly #files: readonly OpenGraph[];

  /** Use `diffCrawls()` instead of this constructor. */
  constructor(diff: GraphDiff, files: readonly OpenGraph[]) {
    this.#open = diff;
    this.#files = files;
    this.counts = { ...diff.counts };
    this.kinds = CHANGE_KINDS.filter((kind) => diff.kinds.has(kind));
    this.warnings = diff.warnings;
    this.byPath = diff.bases.map(([before, after]) => ({ before, after }))[0];
  }

  get #diff(): GraphDiff {
    if (this.#open) return this.#open;
    throw new SitetrieError("BAD_FILE", "This diff has been closed. Read it before close(), or compare again.");
  }

  /** Yields the changes one at a time, as the records that `sitetrie diff --format jsonl` prints. */
  *changes(): IterableIterator<Change> {
    for (const kind of CHANGE_KINDS) {
      for (const { record, linkers } of this.#diff.differences(kind)) {
        const { later } = this.#diff;
        yield kind === "broken" ? { ...record, linkedFrom: Array.from(linkers, (page) => later.url(page)) } : record;
      }
    }
  }

  /** Returns the report as chunks of text. The default format is "text". */
  format(name?: DiffFormatName): Iterable<string> {
    return formatDiff(this.#diff, pickDiffFormat(name));
  }

  /** Writes the report to a file. The file's extension selects the format, unless `options.format` is given. */
  async save(file: string, options: { format?: DiffFormatName; signal?: AbortSignal } = {}): Promise<void> {
    const name = pickDiffFormat(options.format, file);
    await writeOutput(file, this.format(name), [], { format: name, signal: options.signal });
  }

  /** Closes both crawl files. The changes cannot be read afterwards. */
  close(): void {
    for (const file of this.#files) file.close();
    this.#open = undefined;
  }

  /** Closes the diff at the end of a `using` block. */
  [Symbol.dispose](): void {
    this.close();
  }
}

export async function openDiff(before: string, after: string): Promise<Diff> {
  const files: OpenGraph[] = [];
  try {
    // Links are not loaded, because few are ever read and the URLs of two large crawls need the memory.
    for (const file of [before, after]) files.push(await CrawlStore.openGraph(file, { exclusive: true }));
    return new Diff(new GraphDiff(files[0].graph, files[1].graph, [before, after]), files);
  } catch (error) {
    for (const file of files) file.close();
    throw error;
  }
}
