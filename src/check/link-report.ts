import { PROBLEMS } from "../core/problems.js";
import { count } from "../util/text.js";
import { reportGaps } from "./gaps.js";
import { groupByTarget } from "./groups.js";
import { causeOf, closingLines, positionOf, problemCounts, sentenceOf, suggestionOf, targetOf } from "./messages.js";
import { RepeatCounter } from "./repeats.js";
import type { CheckReport } from "./report.js";
import { type Entry, type Group, LEVELS, type Level, type Listing, type Reportable, type Rule } from "./reportable.js";
import { LINK_RULES } from "./rules.js";
import type { Fault } from "./types.js";

const FIELDS = [
  ...["problem", "url", "fragment", "status", "reason", "redirect", "page", "file", "line", "column", "href", "text"],
  ...["source_file", "source_line", "source_column", "orphan", "suggestion", "note"],
];

/** Presents a link check to the formats. */
export function linkReport(report: CheckReport): Reportable {
  const { graph, summary } = report;
  const rules = PROBLEMS.map(
    (id): Rule => ({ id, ...LINK_RULES[id], level: report.fails(id) ? "error" : "warning", count: summary[id] }),
  );
  const ruleOf = ({ problem }: Fault): Rule => rules[PROBLEMS.indexOf(problem)];

  function entryOf(fault: Fault): Entry {
    const finding = report.describe(fault);
    const { url, fragment, page, source, href, text } = finding;
    const { file, line, column } = source ?? finding;
    return {
      rule: ruleOf(fault),
      key: `${url}#${fragment ?? ""}`,
      subject: targetOf(finding),
      cause: causeOf(finding),
      suggestion: suggestionOf(finding),
      message: sentenceOf(finding),
      location: { url: page ?? url, file, line, column },
      position: positionOf(finding),
      traced: source !== undefined,
      href,
      text,
      nodes: { subject: fault.target, page: fault.page },
      record: finding,
    };
  }

  function* groupsAt(level: Level, maxPlaces: number): Generator<Group> {
    const repeats = new RepeatCounter();
    function* faults(): Generator<Fault> {
      for (const fault of report.faults())
        if (ruleOf(fault).level === level && (!report.tracesSources || repeats.add(entryOf(fault)))) yield fault;
    }
    for (const group of groupByTarget(faults(), maxPlaces)) {
      const places = group.faults.map(entryOf).map((entry) => ({ entry, count: 1 + repeats.ofPlace(entry) }));
      yield { count: group.count + repeats.ofSubject(places[0].entry), places };
    }
  }

  const orphans: Listing = {
    label: "orphans",
    heading: `${count(summary.orphans, "page")} that cannot be reached from the start URL`,
    count: summary.orphans,
    *items() {
      for (const node of report.orphans()) yield report.fileOf(node) ?? graph.url(node);
    },
  };

  const found = problemCounts(summary, (problem) => report.fails(problem));
  return {
    command: "check",
    unit: "link",
    verdict: summary.verdict,
    found,
    closing: closingLines(summary, found),
    rules,
    gaps: reportGaps(report, (gap) => ({ problem: "incomplete", ...gap })),
    listings: orphans.count > 0 ? [orphans] : [],
    fields: FIELDS,
    traced: report.tracesSources,
    *entries() {
      for (const fault of report.faults()) yield entryOf(fault);
    },
    *groups(maxPlaces) {
      for (const level of LEVELS) {
        if (rules.some((rule) => rule.level === level && rule.count > 0)) yield* groupsAt(level, maxPlaces);
      }
    },
  };
}
