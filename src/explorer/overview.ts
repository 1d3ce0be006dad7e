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

/** The priority of a rule is its severity, and then the number of pages that it affects. */
export function overviewOf(report: Report, origin: string): OverviewData {
  const faults = faultsOf(report);
  const total = report.model.pages.count;
  const [withError, withOwnError] = [new Set<number>(), new Set<number>()];
  for (const [index, page] of faults.pageOf.entries()) {
    if (page < 0 || report.findings.ruleAt(index).severity !== "error") continue;
    withError.add(page);
    const { pages } = faults.get(faults.ids[index]);
    if (pages < MIN_TEMPLATE_PAGES || pages <= total / 2) withOwnError.add(page);
  }
  const all = report.rulesWithFindings;
  const rules = all.map((rule, at) => ({
    rule: at,
    ...faults.totalsOf(rule),
    isSiteWide: rule.place === "the whole site",
    examples: examplesOf(faults, rule, origin),
  }));
  const reachOf = ({ isSiteWide, pages }: OverviewData["rules"][number]): number => (isSiteWide ? total : pages);
  const rankOf = (rule: number): number => SEVERITIES.indexOf(all[rule].severity);
  return {
    cleanPages: total - withError.size,
    cleanPagesButForTemplate: total - withOwnError.size,
    rules: rules.sort((a, b) => rankOf(a.rule) - rankOf(b.rule) || reachOf(b) - reachOf(a)),
  };
}
