import { reportGaps } from "../check/gaps.js";
import { baseUrlLines, filteredLines, verdictLine } from "../check/messages.js";
import { type Entry, type Level, type Reportable, type Rule, rulesWithFindings } from "../check/reportable.js";
import { RULE_NAMES, type RuleName, SEVERITIES } from "../core/audit-rules.js";
import { mountsOf, probesOf } from "../core/graph.js";
import { originOf } from "../core/origin.js";
import { endOfRedirects } from "../core/redirects.js";
import { relativeTo } from "../url/address.js";
import { displayUrl } from "../url/display.js";
import { mountOf } from "../url/mounts.js";
import { count, digits } from "../util/text.js";
import type { PageHit } from "./hits.js";
import type { AuditReport } from "./report.js";
import { RULES } from "./rules.js";

const FIELDS = ["rule", "severity", "page", "note", "url", "file", "line", "column", "href", "text"];

/** Says what a stored crawl lacks, because its audit would otherwise pass for a whole one. */
function* limitLines(report: AuditReport): Generator<string> {
  const { audit, probes } = report.graph.info.options;
  if (!audit)
    yield "This crawl was not made by an audit, so only the assets and sitemaps that it visited were checked.";
  if (!probes && report.applies("soft-404")) yield "This crawl requested no made-up URL, so soft 404s may be missed.";
}

function closingOf(report: AuditReport, found: readonly string[]): string[] {
  const { graph, site, summary } = report;
  const left = summary.pages - summary.indexable;
  const kinds = [
    [site.counts.noindex, "noindex"],
    [site.counts.copy, "with another page as canonical"],
  ] as const;
  const reasons = kinds.flatMap(([amount, kind]) => (amount > 0 ? [`${digits(amount)} ${kind}`] : [])).join(", ");
  const probes = probesOf(graph.info).flatMap(({ url }) => (mountOf(mountsOf(graph.info), url) ? [] : [url]));
  return [
    verdictLine(summary, found, count(summary.pages, "page")),
    ...(left > 0
      ? [`Only checked for links: ${count(left, "page")} that cannot be indexed${reasons && ` (${reasons})`}.`]
      : []),
    ...(site.disallowed > 0
      ? [`Not requested: ${count(site.disallowed, "URL")} that robots.txt disallows (see --no-robots).`]
      : []),
    ...limitLines(report),
    ...filteredLines(summary),
    ...(probes.length > 0
      ? [
          `To find soft 404s, one made-up URL was requested on each host${probes.length > 1 ? ", such as" : ":"} ${probes[0]}`,
        ]
      : []),
    ...baseUrlLines(summary),
  ];
}

/** Presents an audit to the formats. */
export function auditReport(report: AuditReport): Reportable {
  const { graph, summary } = report;
  // As in a check, the level is "error" for exactly the findings that fail.
  const levelOf = (id: RuleName): Level => {
    const { severity } = RULES[id];
    return report.fails(id) ? "error" : severity === "error" ? "warning" : severity;
  };
  const rules = RULE_NAMES.map((id): Rule & { id: RuleName } => {
    const { title, reason, remedy, severity } = RULES[id];
    return { id, title, reason, remedy, severity, level: levelOf(id), count: summary.rules[id] };
  });

  const origin = graph.size > 0 ? originOf(graph.url(Math.max(0, endOfRedirects(graph, 0)))) : "";
  const short = (url: string): string => displayUrl(relativeTo(origin, url));

  function entryOf(hit: PageHit): Entry {
    const finding = report.describe(hit);
    const { page, url, note, file, line, column, href, text } = finding;
    const rule = rules[RULE_NAMES.indexOf(hit.rule)];
    const [subject, cause] = url === undefined ? [note, ""] : [short(url), note];
    return {
      rule,
      key: url ?? "",
      subject,
      cause,
      message: `${rule.title}: ${subject}${cause && ` (${cause})`}`,
      location: { url: page, file, line, column },
      position: `${file ?? short(page)}${line === undefined ? "" : `:${line}:${column}`}`,
      traced: false,
      href,
      text,
      nodes: { subject: hit.target ?? -1, page: hit.page },
      record: finding,
    };
  }

  const found = SEVERITIES.flatMap((one) => (summary.severities[one] > 0 ? [count(summary.severities[one], one)] : []));
  return {
    command: "audit",
    unit: "finding",
    overview: true,
    verdict: summary.verdict,
    found,
    closing: closingOf(report, found),
    rules,
    gaps: reportGaps(report, ({ reason, url }) => ({
      rule: "incomplete",
      severity: "error",
      page: graph.info.starts[0],
      note: reason,
      url,
    })),
    listings: [],
    fields: FIELDS,
    traced: false,
    *entries() {
      for (const hit of report.hits()) yield entryOf(hit);
    },
    *groups(maxPlaces, maxPerRule = Infinity) {
      for (const { id } of rulesWithFindings(rules)) {
        let yielded = 0;
        for (const group of report.groups(id, maxPlaces)) {
          yield { count: group.count, places: group.first.map((hit) => ({ entry: entryOf(hit), count: 1 })) };
          if (++yielded === maxPerRule) break;
        }
      }
    },
  };
}
