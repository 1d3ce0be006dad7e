import { AUDIT } from "../audit/index.js";
import { userRules } from "../audit/user-rules.js";
import { SitetrieError } from "../core/errors.js";
import type { Graph } from "../core/graph.js";
import { type FindingChange, FindingDiff, type RuleChanges } from "../findings/diff.js";
import { Report } from "../findings/report.js";
import type { RuleSet } from "../findings/rule.js";
import { type DiffFormatName, formatDiff, pickDiffFormat, urlFormatter } from "../format/diff.js";
import { GraphDiff } from "../graph/diff.js";
import { CHANGE_KINDS, type Change, type ChangeKind } from "../model/changes.js";
import { CrawlStore, type OpenGraph } from "../store/crawl-store.js";
import { diffWarnings } from "./diff-warnings.js";
import type { AuditOptions } from "./options.js";
import { writeOutput } from "./output.js";

/** `rules` are applied to both audits, beside the built-in ones. */
export type DiffOptions = Pick<AuditOptions, "rules">;

export interface DiffFormatOptions {
  /** Report only the findings of two audits. Without it, text and Markdown have both them and the changes to URLs. */
  findings?: boolean;
}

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
  /** Whether both crawls are audits, so that their findings can be compared. */
  readonly hasFindings: boolean;
  #open: GraphDiff | undefined;
  #findings: FindingDiff | undefined;
  readonly #rules: RuleSet;
  readonly #files: readonly OpenGraph[];

  /** Use `diffCrawls()` instead of this constructor. */
  constructor(diff: GraphDiff, files: readonly OpenGraph[], rules: RuleSet) {
    this.#rules = rules;
    this.#open = diff;
    this.#files = files;
    this.counts = { ...diff.counts };
    this.kinds = CHANGE_KINDS.filter((kind) => diff.kinds.has(kind));
    this.warnings = diff.warnings;
    this.hasFindings = [diff.earlier, diff.later].every(({ info }) => info.options.audit);
    this.byPath = diff.bases.map(([before, after]) => ({ before, after }))[0];
  }

  get #diff(): GraphDiff {
    if (this.#open) return this.#open;
    throw new SitetrieError("BAD_FILE", "This diff has been closed. Read it before close(), or compare again.");
  }

  /** The rules are only applied once their findings are asked for. */
  get #findingDiff(): FindingDiff {
    const { earlier, later, pair } = this.#diff;
    if (!this.hasFindings) {
      const remedy = "Make both files with: sitetrie audit SITE --db FILE";
      throw new SitetrieError("BAD_FILE", `Only the findings of two audits can be compared. ${remedy}`);
    }
    const reportOf = (graph: Graph) => new Report(graph, this.#rules, {});
    this.#findings ??= new FindingDiff(reportOf(earlier), reportOf(later), pair);
    return this.#findings;
  }

  /** For two audits: how many findings of each rule changed in each way. */
  rules(): RuleChanges[] {
    return structuredClone(this.#findingDiff.rules);
  }

  /** For two audits: yields every finding with its `change`, as `sitetrie diff --findings --format jsonl` prints it. */
  findings(): IterableIterator<FindingChange> {
    return this.#findingDiff.changes();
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

  /** Returns a URL as the text shows it: that of a folder starts with the folder's name instead of a placeholder host. */
  displayUrl(url: string): string {
    return urlFormatter(this.#diff, String)(url);
  }

  /** Returns the report as chunks of text. The default format is "text". */
  format(name?: DiffFormatName, { findings: onlyFindings = false }: DiffFormatOptions = {}): Iterable<string> {
    const format = pickDiffFormat(name);
    const findings = onlyFindings || (this.hasFindings && format !== "jsonl") ? this.#findingDiff : undefined;
    return formatDiff({ diff: this.#diff, findings, onlyFindings }, format);
  }

  /** Writes the report to a file. The file's extension selects the format, unless `options.format` is given. */
  async save(
    file: string,
    options: DiffFormatOptions & { format?: DiffFormatName; signal?: AbortSignal } = {},
  ): Promise<void> {
    const name = pickDiffFormat(options.format, file);
    await writeOutput(file, this.format(name, options), [], { format: name, signal: options.signal });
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

export async function openDiff(before: string, after: string, { rules = [] }: DiffOptions): Promise<Diff> {
  const set: RuleSet = { ...AUDIT, rules: [...AUDIT.rules, ...userRules([rules].flat())] };
  const files: OpenGraph[] = [];
  try {
    // Links are not loaded, because few are ever read and the URLs of two large crawls need the memory.
    for (const file of [before, after]) files.push(await CrawlStore.openGraph(file, { exclusive: true }));
    const [{ graph: earlier }, { graph: later }] = files;
    const warnings = diffWarnings(earlier.info, later.info, [before, after]);
    return new Diff(new GraphDiff(earlier, later, after, warnings), files, set);
  } catch (error) {
    for (const file of files) file.close();
    throw error;
  }
}
