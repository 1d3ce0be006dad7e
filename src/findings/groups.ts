// The order in which a report presents its findings to people.

import { IntList } from "../util/int-list.js";
import { count } from "../util/text.js";
import type { FindingText } from "./describe.js";
import { type Fault, type Faults, faultsOf, sourceKey } from "./faults.js";
import type { Report } from "./report.js";
import type { AppliedRule } from "./rule.js";

/** A finding, and the number of findings with its rule and source position, for which it stands. */
export interface Place {
  readonly text: FindingText;
  readonly count: number;
}

/** A fault in words. `places` holds the first few, and is never empty. */
export interface Group extends Fault, Pick<FindingText, "rule" | "subject" | "cause" | "suggestion"> {
  readonly places: readonly Place[];
}

interface GroupLimits {
  readonly maxPlaces: number;
  readonly maxGroups?: number;
  /** Lists only the first place of each page. */
  readonly oncePerPage?: boolean;
}

export const unlisted = (group: Group): number => group.places.reduce((left, { count }) => left - count, group.count);

/** Returns "on 4,170 pages", or "" for what is on no page. */
export const onPages = ({ pages }: { pages: number }): string => (pages > 0 ? `on ${count(pages, "page")}` : "");

export const atPlace = ({ rule }: Group, position: string): string =>
  `${rule.place === "the whole site" ? "on" : "at"} ${position}`;

/** Yields the findings in words. With `once`, it leaves out those that repeat the source position of an earlier one. */
export function* textsOf(report: Report, once = false): Generator<FindingText> {
  const seen = new Set<string>();
  for (const finding of report.findings) {
    const key = once ? sourceKey(report, finding) : undefined;
    if (key === undefined || seen.size < seen.add(key).size) yield report.describer.text(finding);
  }
}

/** Yields the groups by severity and rule. */
export function* groupsOf(report: Report, maxPlaces: number): Generator<Group> {
  for (const rule of report.rulesWithFindings) yield* groupsOfRule(faultsOf(report), rule, { maxPlaces });
}

/** The faults of an audit weigh as much as the ranks of their pages add up to, and the heaviest comes first. */
export function* groupsOfRule(faults: Faults, rule: AppliedRule, limits: GroupLimits): Generator<Group> {
  const { maxPlaces, maxGroups = Infinity, oncePerPage } = limits;
  const { report, findings, ids, pageOf } = faults;
  const ranks = report.set.command === "audit" ? report.model.ranks : undefined;
  const rankAt = (index: number): number => ranks?.[pageOf[index]] ?? 0;
  const isSamePage = (one: number, other: number): boolean => pageOf[one] >= 0 && pageOf[one] === pageOf[other];
  /** Each fault has `maxPlaces` slots, which hold the index of a finding plus one. There may be millions of faults. */
  const [slots, lastPages] = [new IntList(), new IntList()];
  const order = faults.idsOf(rule);
  const weights = new Float64Array(ranks ? (order.at(-1) ?? 0) + 1 : 0);
  const sources = new Map<string | undefined, number>();
  for (let index = 0; index < findings.length; index++) {
    if (findings.ruleAt(index) !== rule) continue;
    const [id, finding] = [ids[index], findings.get(index)];
    const source = sourceKey(report, finding);
    const repeatsPage = lastPages.get(id) === finding.page + 1;
    const isRepeat = source === undefined ? oncePerPage && repeatsPage : sources.has(source);
    lastPages.set(id, finding.page + 1);
    if (ranks && !repeatsPage) weights[id] += rankAt(index);
    if (source !== undefined) sources.set(source, (sources.get(source) ?? 0) + 1);
    // The finding takes the first slot that is free or has a lower rank, and what was there moves on.
    for (let at = 0, next = isRepeat ? 0 : index + 1, moved = false; next > 0 && at < maxPlaces; at++) {
      const held = slots.get(id * maxPlaces + at);
      // A page and its copies count as one page, so they are listed as one.
      if (oncePerPage && !moved && source === undefined && held > 0 && isSamePage(held - 1, index)) break;
      moved ||= held === 0 || rankAt(held - 1) < rankAt(index);
      if (!moved) continue;
      slots.set(id * maxPlaces + at, next);
      next = held;
    }
  }
  if (ranks) order.sort((a, b) => weights[b] - weights[a] || a - b);
  for (const id of order.subarray(0, maxGroups)) {
    const held = Array.from({ length: maxPlaces }, (_, at) => slots.get(id * maxPlaces + at)).filter(Boolean);
    const places = held.map((slot) => {
      const finding = findings.get(slot - 1);
      return { text: report.describer.text(finding), count: sources.get(sourceKey(report, finding)) ?? 1 };
    });
    const fault = faults.get(id);
    const { subject, cause, suggestion } = places[0].text;
    yield { ...fault, rule, places, cause, ...(fault.written ? { subject: fault.written } : { subject, suggestion }) };
  }
}
