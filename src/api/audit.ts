import { type AuditFilters, AuditReport } from "../audit/report.js";
import { auditReport } from "../audit/reportable.js";
import type { AuditFinding, AuditSummary } from "../audit/types.js";
import { RULE_NAMES, SEVERITIES } from "../core/audit-rules.js";
import type { Graph } from "../core/graph.js";
import type { FormatOptions } from "../format/options.js";
import { failingKinds } from "../options/conflicts.js";
import { parseOptions } from "../options/parse.js";
import type { OptionInput } from "../options/table.js";
import type { AuditFilterOptions } from "./options.js";
import { filtersOf, Report } from "./report.js";

/** Creates the audit of a site. `graph` throws once the site is closed. */
export type Auditor = (graph: () => Graph, options: AuditFilterOptions | undefined, defaults: FormatOptions) => Audit;

/** Reads the baseline immediately, so that an invalid one is reported before the crawl starts. */
export function auditorFor(input: OptionInput): Auditor {
  const base = auditFiltersOf(input);
  let audit: Audit | undefined;
  return (graph, options, defaults) => {
    if (options !== undefined) return new Audit(graph, { ...base, ...auditFiltersOf(parseOptions(options)) }, defaults);
    audit ??= new Audit(graph, base, defaults);
    return audit;
  };
}

function auditFiltersOf(input: OptionInput): AuditFilters {
  const { skipRule, failOn } = input;
  return {
    ...filtersOf(input),
    ...(skipRule && { skipRule }),
    ...(failOn && { failOn: failingKinds(failOn, [...SEVERITIES, ...RULE_NAMES]) }),
  };
}

/** The findings of an audit. Iterating yields them by page, and then by rule. */
export class Audit extends Report implements Iterable<AuditFinding> {
  readonly #report: () => AuditReport;

  /** Use `site.audit()` instead of this constructor. */
  constructor(graph: () => Graph, filters: AuditFilters, defaults: FormatOptions) {
    const made = new AuditReport(graph(), filters);
    const report = (): AuditReport => graph() && made;
    super({ graph, prepare: () => report().prepare(), present: () => auditReport(report()) }, defaults);
    this.#report = report;
  }

  *[Symbol.iterator](): IterableIterator<AuditFinding> {
    for (const hit of this.#report().hits()) yield this.#report().describe(hit);
  }

  /** Returns the verdict of the audit, its counts, and the parts of the site that it could not read. */
  summary(): AuditSummary {
    return structuredClone(this.#report().summary);
  }
}
