import { CHANGE_KINDS, type Change, type ChangeKind } from "../core/changes.js";
import { SitetrieError } from "../core/errors.js";
import { type DiffFormatName, formatDiff, pickDiffFormat } from "../format/diff.js";
import { GraphDiff } from "../graph/diff.js";
import { CrawlStore, type OpenGraph } from "../store/crawl-store.js";
import { checkTarget, writeOutput } from "./output.js";

/** What differs between two crawls. It keeps both files open until `close`. */
export class Diff {
  readonly counts: Readonly<Record<ChangeKind, number>>;
  /** Why the crawls may differ where the site does not: one is unfinished, or they had different limits. */
  readonly warnings: readonly string[];
  /** The two origins that were taken for one, when the crawls start on different ones. */
  readonly byPath: { readonly before: string; readonly after: string } | undefined;
  #open: GraphDiff | undefined;
  readonly #files: readonly OpenGraph[];

  /** Programs get a diff from `diffCrawls`. */
  constructor(diff: GraphDiff, files: readonly OpenGraph[]) {
    this.#open = diff;
    this.#files = files;
    this.counts = { ...diff.counts };
    this.warnings = diff.warnings;
    this.byPath = diff.bases.map(([before, after]) => ({ before, after }))[0];
  }

  get #diff(): GraphDiff {
    if (this.#open) return this.#open;
    throw new SitetrieError("BAD_FILE", "This diff has been closed. Read it before close(), or compare again.");
  }

  /** The records of `--format jsonl`, made one at a time. */
  *changes(): IterableIterator<Change> {
    for (const kind of CHANGE_KINDS) {
      for (const { record, linkers } of this.#diff.differences(kind)) {
        const { later } = this.#diff;
        yield kind === "broken" ? { ...record, linkedFrom: Array.from(linkers, (page) => later.url(page)) } : record;
      }
    }
  }

  /** The report as chunks of text. */
  format(name?: DiffFormatName): Iterable<string> {
    return formatDiff(this.#diff, pickDiffFormat(name));
  }

  /** Writes the report to a file, whose extension picks the format unless one is named. */
  async save(file: string, options: { format?: DiffFormatName; signal?: AbortSignal } = {}): Promise<void> {
    checkTarget(file, undefined);
    const name = pickDiffFormat(options.format, file);
    await writeOutput(file, this.format(name), options.signal);
  }

  close(): void {
    for (const file of this.#files) file.close();
    this.#open = undefined;
  }
}

export async function openDiff(before: string, after: string): Promise<Diff> {
  const files: OpenGraph[] = [];
  try {
    // Links stay in the files: most are never asked for, and the URLs of two large crawls need the room.
    for (const file of [before, after]) files.push(await CrawlStore.openGraph(file, { lean: true }));
    return new Diff(new GraphDiff(files[0].graph, files[1].graph, [before, after]), files);
  } catch (error) {
    for (const file of files) file.close();
    throw error;
  }
}
