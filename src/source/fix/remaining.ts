import { CheckReport, type FindingFilters } from "../../check/report.js";
import type { CheckSummary, Fault, Finding } from "../../check/types.js";
import { WordingReader } from "../../check/wording.js";
import type { Wording } from "../../core/page-detail.js";

const keyOf = ({ page, occurrence }: Fault): string => `${page} ${occurrence}`;

/**
 * The findings of a check, from which fixed ones can be removed. It must be made before any file is rewritten, because
 * the wording of a folder's links is read from its files.
 */
export class RemainingReport extends CheckReport {
  readonly #summary: CheckSummary;
  readonly #wording = new Map<string, Wording | undefined>();
  #faults: Fault[];

  constructor(checked: CheckReport, filters: FindingFilters) {
    super(checked.graph, filters);
    this.#summary = { ...checked.summary };
    this.#faults = [...checked.faults()];
    const reader = new WordingReader(this.graph);
    for (const fault of this.#faults)
      if (fault.occurrence >= 0) this.#wording.set(keyOf(fault), reader.of(fault.page, fault.occurrence));
  }

  remove(fixed: readonly Fault[]): void {
    const summary = this.#summary;
    const keys = new Set(fixed.map(keyOf));
    for (const fault of this.#faults) if (keys.has(keyOf(fault))) summary[fault.problem]--;
    this.#faults = this.#faults.filter((fault) => !keys.has(keyOf(fault)));
    if (!this.#faults.some(({ problem }) => this.fails(problem)))
      summary.verdict = summary.gaps.length > 0 ? "incomplete" : "clean";
  }

  override get summary(): CheckSummary {
    return this.#summary;
  }

  override *faults(): Generator<Fault> {
    yield* this.#faults;
  }

  override describe(fault: Fault): Finding {
    return { ...super.describe(fault), ...this.#wording.get(keyOf(fault)) };
  }
}
