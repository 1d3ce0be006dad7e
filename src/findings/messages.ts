// What a report says about itself as a whole, which every format shares. The caller escapes the text.

import { gapSentence } from "../model/gap-messages.js";
import { findTraps, trapNotes } from "../model/traps.js";
import { displayUrl } from "../url/display.js";
import { count, digits } from "../util/text.js";
import type { Location } from "./describe.js";
import { faultsOf } from "./faults.js";
import type { Report } from "./report.js";
import type { AppliedRule } from "./rule.js";
import { SEVERITIES } from "./types.js";

export const VERDICT_NAMES = { failed: "Failed", clean: "Passed", incomplete: "Incomplete" } as const;

/** What the entries of a report count. */
export const unitOf = ({ set }: Report): string => (set.command === "check" ? "link" : "finding");

/** A part of the site that the report does not cover. `record` is its line of `jsonl`. */
export interface ReportGap {
  readonly key: string;
  readonly message: string;
  readonly location: Location;
  readonly record: object;
}

/** The gaps are placed at the first page. */
export function gapsOf({ graph, summary, files }: Report): ReportGap[] {
  const incomplete = { problem: "incomplete", rule: "incomplete", severity: "error" };
  return summary.gaps.map((gap) => ({
    key: gap.reason,
    message: `Incomplete: ${gapSentence(gap)}`,
    location: graph.size > 0 ? { url: graph.url(0), file: files.pathOf(0) } : { url: gap.url },
    record: { ...incomplete, ...gap, page: graph.info.starts[0], note: gap.reason },
  }));
}

/** The orphans of a check. They are no findings, so only the formats for people list them. An audit has a rule for them. */
export function orphanList({ graph, model, set, files }: Report): { heading: string; items: string[] } | undefined {
  const items =
    set.command === "check" ? Array.from(model.clicks.orphans, (node) => files.pathOf(node) ?? graph.url(node)) : [];
  const heading = `${count(items.length, "page")} that cannot be reached from the start URL`;
  return items.length > 0 ? { heading, items } : undefined;
}

/**
 * Returns counts such as "3 broken links" and "1 warning". A check counts links, and names its errors and whatever else
 * fails it. An audit counts faults.
 */
export function countsOf(report: Report): string[] {
  const { set, rulesWithFindings: rules } = report;
  const amountOf = (rule: AppliedRule): number =>
    set.command === "audit" ? faultsOf(report).totalsOf(rule).faults : rule.count;
  const named = rules.filter(({ severity, fails }) => set.command === "check" && (fails || severity === "error"));
  const others = SEVERITIES.flatMap((severity) => {
    const amount = rules.reduce(
      (sum, rule) => sum + (rule.severity === severity && !named.includes(rule) ? amountOf(rule) : 0),
      0,
    );
    return amount > 0 ? [count(amount, severity)] : [];
  });
  return [...named.map((rule) => count(rule.count, rule.title.toLowerCase())), ...others];
}

export function verdictLine(report: Report): string {
  const { verdict, gaps, pages, links } = report.summary;
  const found = countsOf(report);
  const checked = `${digits(report.checkedLinks)} ${found.length > 0 ? "checked " : ""}of `;
  const share = report.checkedLinks < links ? checked : "";
  const extent = (report.set.command === "check" ? `${share}${count(links, "link")} in ` : "") + count(pages, "page");
  const partly = gaps.length > 0 && pages > 0 ? ", which is only a part of the site" : "";
  return `${VERDICT_NAMES[verdict]}: ${found.length > 0 ? `${found.join(", ")} among` : "checked"} ${extent}${partly}.`;
}

/** Returns a line that lists the parts that are not false or 0, or no line if there are none. */
function listLines(heading: string, parts: readonly (string | false | 0 | undefined)[]): string[] {
  return parts.some(Boolean) ? [`${heading}: ${parts.filter(Boolean).join(", ")}.`] : [];
}

/** Says what was filtered out, what was not requested, and whatever else qualifies the verdict. */
export function notesOf(report: Report): string[] {
  const { known, mended, ignored, unchecked, baseUrl } = report.summary;
  const { possibleOrphans, hiddenBy } = report.model.clicks;
  const unread = `a page that was not read${hiddenBy < 0 ? "" : `, such as ${displayUrl(report.graph.url(hiddenBy))} `}`;
  const traps = unchecked.trap ? findTraps(report.graph) : [];
  const overlong = traps.reduce((rest, trap) => rest - trap.count, unchecked.trap ?? 0);
  const unsure = [...report.model.pages.errorRedirects].flatMap(([node, kind]) => (kind === "possibly" ? node : []));
  const hint = "The links suggest that the folder is published at another address.";
  return [
    ...report.notes,
    ...listLines("Findings not shown", [
      known > 0 && `${digits(known)} known from the baseline`,
      mended > 0 && `${digits(mended)} of the baseline no longer found`,
      ignored > 0 && `${digits(ignored)} ignored or accepted`,
    ]),
    ...listLines("Not requested", [
      unchecked.robots && `${count(unchecked.robots, "URL")} that robots.txt disallows (see --no-robots)`,
      unchecked.external && `${count(unchecked.external, "external URL")} (see --external)`,
      unchecked.excluded && `${digits(unchecked.excluded)} excluded`,
      unchecked.private && `${digits(unchecked.private)} at private addresses (see --allow-private)`,
      overlong && `${digits(overlong)} overlong or repeating`,
      unchecked.logout && `${count(unchecked.logout, "logout link")} (see --follow-logout)`,
      unchecked.action && `${count(unchecked.action, "action link")} (see --follow-actions)`,
      unchecked.template && `${count(unchecked.template, "link")} that only a build can judge (check the built site)`,
    ]),
    ...listLines("Not checked", [
      unsure.length > 0 &&
        `${count(unsure.length, "redirect")} to what may be an error page, such as ${displayUrl(report.graph.url(unsure[0]))} `,
    ]),
    ...trapNotes(traps),
    ...(possibleOrphans > 0
      ? [`No link was found to ${count(possibleOrphans, "page")}, but one may be on ${unread}.`]
      : []),
    ...(baseUrl ? [`${hint} If so, give --base-url ${baseUrl}`] : []),
  ];
}
