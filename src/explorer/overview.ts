import { STATUS_CODES } from "node:http";
import { type Faults, faultsOf } from "../findings/faults.js";
import { groupsOfRule, type Place } from "../findings/groups.js";
import type { Report } from "../findings/report.js";
import type { AppliedRule } from "../findings/rule.js";
import { SEVERITIES } from "../findings/types.js";
import { relativeTo } from "../url/address.js";
import { displayUrl } from "../url/display.js";
import { printable } from "../util/text.js";
import type { Example, OverviewData } from "./data.js";
import { clip } from "./texts.js";

const EXAMPLES = 3;
const MAX_TEXT_LENGTH = 160;
/** An error is put down to the template if more than half of the pages have it, and at least this many. */
const MIN_TEMPLATE_PAGES = 5;

const shown = (text: string): string => printable(clip(text, MAX_TEXT_LENGTH));

/** The worst faults of a rule. If there are too few, their further places make up the number. */
function examplesOf(faults: Faults, rule: AppliedRule, origin: string): Example[] {
  const groups = [...groupsOfRule(faults, rule, { maxPlaces: EXAMPLES, maxGroups: EXAMPLES, oncePerPage: true })];
  let spare = EXAMPLES - groups.length;
  const placeOf = ({ text: { finding, record, location } }: Place): string => {
    // The owner of a site knows its pages by their addresses, and has no use for a line of the HTML.
    return shown(
      faults.report.describer.placeOf(finding) ?? record.source?.file ?? displayUrl(relativeTo(origin, location.url)),
    );
  };
  return groups.map(({ subject, cause, pages, places }) => {
    const taken = [...new Set(places.map(placeOf))].slice(0, 1 + spare);
    spare -= taken.length - 1;
    const { text } = places[0].text.record;
    const words = [
      text && text !== subject && `“${text}”`,
      Object.hasOwn(STATUS_CODES, cause) ? `${cause} ${STATUS_CODES[cause]}` : cause,
    ];
    return { subject: shown(subject), cause: shown(words.filter(Boolean).join(", ")), pages, places: taken };
  });
}

/**
 * The priority of a rule is its severity, and then the number of its faults or of its pages, whichever is greater.
 * Shares are of the indexable pages, if there are any, because most rules judge no others.
 */
export function overviewOf(report: Report, origin: string): OverviewData {
  const faults = faultsOf(report);
  const { pages: index } = report.model;
  const indexable = index.originals.filter((page, node) => page === node && index.isIndexable(node)).length;
  const total = indexable || index.count;
  /** The pages among the total that each rule and each fault is on. */
  const [ofRules, ofErrors] = [new Map<AppliedRule, Set<number>>(), new Map<number, Set<number>>()];
  const [withError, withOwnError] = [new Set<number>(), new Set<number>()];
  for (const [at, page] of faults.pageOf.entries()) {
    if (page < 0 || (indexable > 0 && !index.isIndexable(page))) continue;
    const [rule, id] = [report.findings.ruleAt(at), faults.ids[at]];
    ofRules.set(rule, (ofRules.get(rule) ?? new Set<number>()).add(page));
    if (rule.severity === "error") ofErrors.set(id, (ofErrors.get(id) ?? new Set<number>()).add(page));
  }
  for (const pages of ofErrors.values()) {
    for (const page of pages) {
      withError.add(page);
      if (pages.size < MIN_TEMPLATE_PAGES || pages.size <= total / 2) withOwnError.add(page);
    }
  }
  const all = report.rulesWithFindings;
  const rules = all.map((rule, at) => ({
    rule: at,
    ...faults.totalsOf(rule),
    share: ofRules.get(rule)?.size ?? 0,
    isSiteWide: rule.place === "the whole site",
    examples: examplesOf(faults, rule, origin),
  }));
  const reachOf = (one: OverviewData["rules"][number]): number =>
    Math.max(one.faults, one.isSiteWide ? total : one.share);
  const rankOf = (rule: number): number => SEVERITIES.indexOf(all[rule].severity);
  return {
    total,
    cleanPages: total - withError.size,
    cleanPagesButForTemplate: total - withOwnError.size,
    rules: rules.sort((a, b) => rankOf(a.rule) - rankOf(b.rule) || reachOf(b) - reachOf(a)),
  };
}
