// The order in which a report presents its findings to people.

import { UrlTable } from "../core/url-table.js";
import { IntList } from "../util/int-list.js";
import type { FindingText } from "./describe.js";
import type { Report } from "./report.js";
import type { AppliedRule } from "./rule.js";

/** A finding, and the number of findings with its rule and source position, for which it stands. */
export interface Place {
  readonly text: FindingText;
  readonly count: number;
}

/** The findings with one rule and subject. `places` holds the first few, and is never empty. */
export interface Group {
  readonly count: number;
  readonly places: readonly Place[];
}

export const unlisted = (group: Group): number => group.places.reduce((left, { count }) => left - count, group.count);

/**
 * A link in a template is a finding on every page. Their subjects may differ, because a relative link has another
 * target in each folder. It is undefined for a finding that was not traced to a source file.
 */
function sourceKey({ options }: Report, finding: FindingText["finding"]): string | undefined {
  const source = options.sourceOf?.(finding);
  return source && `${finding.rule.name} ${source.file}:${source.line}:${source.column}`;
}

/** Yields the findings in words. With `once`, it leaves out those that repeat the source position of an earlier one. */
export function* textsOf(report: Report, once = false): Generator<FindingText> {
  const seen = new Set<string>();
  for (const finding of report.findings) {
    const key = once ? sourceKey(report, finding) : undefined;
    if (key === undefined || seen.size < seen.add(key).size) yield report.describer.text(finding);
  }
}

/** Yields the groups by severity and rule. Those of an audit weigh as much as the ranks of their pages add up to. */
export function* groupsOf(report: Report, maxPlaces: number, maxPerRule = Infinity): Generator<Group> {
  const ranks = report.set.command === "audit" ? report.model.ranks : undefined;
  for (const rule of report.rulesWithFindings) yield* groupsOfRule(report, rule, { ranks, maxPlaces, maxPerRule });
}

function* groupsOfRule(
  report: Report,
  rule: AppliedRule,
  { ranks, maxPlaces, maxPerRule }: { ranks: Float64Array | undefined; maxPlaces: number; maxPerRule: number },
): Generator<Group> {
  const { findings, describer, model } = report;
  const rankOf = (page: number): number => ranks?.[model.pages.destination(page)] ?? 0;
  const keys = new UrlTable();
  /** Each group has `maxPlaces` slots, which hold the index of a finding plus one. There may be millions of groups. */
  const [counts, slots] = [new IntList(), new IntList()];
  const weights: number[] = [];
  const sources = new Map<string, { group: number; count: number }>();
  for (let index = 0; index < findings.length; index++) {
    if (findings.ruleAt(index) !== rule) continue;
    const finding = findings.get(index);
    const { page, target, end, fragment, note } = finding;
    const source = sourceKey(report, finding);
    const repeated = source === undefined ? undefined : sources.get(source);
    const group = repeated?.group ?? keys.add(`${target} ${target < 0 ? "" : end} ${fragment} ${note}`) - 1;
    counts.set(group, counts.get(group) + 1);
    if (ranks) weights[group] = (weights[group] ?? 0) + rankOf(page);
    if (repeated) repeated.count++;
    else if (source !== undefined) sources.set(source, { group, count: 1 });
    // The finding takes the first slot that is free or has a lower rank, and what was there moves on.
    for (
      let at = group * maxPlaces, next = repeated ? 0 : index + 1, moved = false;
      next > 0 && at < (group + 1) * maxPlaces;
      at++
    ) {
      const held = slots.get(at);
      moved ||= held === 0 || (ranks !== undefined && rankOf(findings.get(held - 1).page) < rankOf(page));
      if (!moved) continue;
      slots.set(at, next);
      next = held;
    }
  }
  const order = Int32Array.from({ length: keys.size }, (_, group) => group);
  if (ranks) order.sort((a, b) => weights[b] - weights[a] || a - b);
  for (const group of order.subarray(0, maxPerRule)) {
    const held = Array.from({ length: maxPlaces }, (_, at) => slots.get(group * maxPlaces + at)).filter(Boolean);
    const places = held.map((slot) => {
      const finding = findings.get(slot - 1);
      return { text: describer.text(finding), count: sources.get(sourceKey(report, finding) ?? "")?.count ?? 1 };
    });
    yield { count: counts.get(group), places };
  }
}
