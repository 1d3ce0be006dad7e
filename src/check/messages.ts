// The wording of findings, which every format shares. The caller escapes the text.

import { PROBLEMS, type Problem } from "../core/problems.js";
import { decoded } from "../url/address.js";
import { displayUrl } from "../url/display.js";
import { count, digits } from "../util/text.js";
import { loginSentence } from "./login-wall.js";
import { LINK_RULES } from "./rules.js";
import type { CheckSummary, Finding, Gap } from "./types.js";

const CAUSES: Readonly<Record<string, string>> = {
  dns: "no such host",
  refused: "connection refused",
  tls: "TLS failure",
  timeout: "timeout",
  reset: "connection reset",
  protocol: "invalid HTTP response",
  encoding: "corrupt compressed body",
  "redirect-loop": "endless redirects",
  source: "unreadable",
  invalid: "not a URL",
};

export const targetOf = ({ url, fragment }: Finding): string =>
  displayUrl(url) + (fragment === undefined ? "" : `#${decoded(fragment)}`);

export function causeOf({ problem, status, reason, redirect, note }: Omit<Finding, "url" | "page">): string {
  if (problem === "suspect") return note ?? "";
  if (problem === "moved") return `${status} to ${displayUrl(redirect ?? "")}`;
  const cause = problem === "fragment" ? "no such anchor" : (CAUSES[reason ?? ""] ?? status);
  return `${redirect ? `redirects to ${displayUrl(redirect)}, ` : ""}${cause}${note ? `: ${note}` : ""}`;
}

export function suggestionOf({ problem, suggestion }: Finding): string | undefined {
  return suggestion && `did you mean ${problem === "fragment" ? suggestion : displayUrl(suggestion)} ?`;
}

export function positionOf({ page, file, line, column, source }: Finding): string {
  if (source) return `${source.file}:${source.line}:${source.column}`;
  if (page === null) return "no page (a start URL or an orphan)";
  return `${file ?? page}${line === undefined ? " (in a header)" : `:${line}:${column}`}`;
}

export function sentenceOf(finding: Finding): string {
  const suggestion = suggestionOf(finding);
  return `${LINK_RULES[finding.problem].title} ${targetOf(finding)} (${causeOf(finding)})${suggestion ? `; ${suggestion}` : ""}`;
}

export function gapSentence(gap: Gap): string {
  const { reason, count: amount, url } = gap;
  const urls = count(amount, "URL was", "URLs were");
  const first = `${amount > 1 ? "the first is " : ""}${displayUrl(url)}`;
  const sentences: Record<Gap["reason"], string> = {
    limit: `${urls} left out by the limit of --max-pages (${first}).`,
    depth: `${urls} left out by the limit of --depth (${first}).`,
    robots: `${urls} left out by robots.txt (${first}). Check them with --no-robots, or --ignore them.`,
    "too-large": `${urls} too large to read completely (${first}). --max-body raises the limit.`,
    unfinished: "the crawl is unfinished. To resume it, run the command that made the file again.",
    login: loginSentence(gap),
    sitemap: `${count(amount, "sitemap")} could not be read completely (${first}), so pages may be missing.`,
    "no-pages": `no page was read from ${displayUrl(url)} . Start from an HTML page, or from a sitemap that lists some.`,
  };
  return `Incomplete: ${sentences[reason]}`;
}

export const VERDICT_NAMES = { failed: "Failed", clean: "Passed", incomplete: "Incomplete" } as const;

/** `found` holds the counts of the findings, and `extent` says what they were found among. */
export function verdictLine(
  { verdict, gaps, pages }: Pick<CheckSummary, "verdict" | "gaps" | "pages">,
  found: readonly string[],
  extent: string,
): string {
  const partly = gaps.length > 0 && pages > 0 ? ", which is only a part of the site" : "";
  return `${VERDICT_NAMES[verdict]}: ${found.length > 0 ? `${found.join(", ")} among` : "checked"} ${extent}${partly}.`;
}

/** Returns a line that lists the parts that are not false or 0, or no line if there are none. */
function listLines(heading: string, parts: readonly (string | false | 0 | undefined)[]): string[] {
  return parts.some(Boolean) ? [`${heading}: ${parts.filter(Boolean).join(", ")}.`] : [];
}

export function filteredLines({
  known,
  mended,
  ignored,
}: Pick<CheckSummary, "known" | "mended" | "ignored">): string[] {
  return listLines("Findings not shown", [
    known > 0 && `${digits(known)} known from the baseline`,
    mended > 0 && `${digits(mended)} of the baseline no longer found`,
    ignored > 0 && `${digits(ignored)} ignored or accepted`,
  ]);
}

export function baseUrlLines({ baseUrl }: Pick<CheckSummary, "baseUrl">): string[] {
  const hint = "The links suggest that the folder is published at another address.";
  return baseUrl ? [`${hint} If so, give --base-url ${baseUrl}`] : [];
}

/** Counts each problem that fails the check, and the others together as warnings. */
export function problemCounts(summary: CheckSummary, fails: (problem: Problem) => boolean): string[] {
  const present = PROBLEMS.filter((problem) => summary[problem] > 0);
  const found = present
    .filter(fails)
    .map((problem) => count(summary[problem], LINK_RULES[problem].title.toLowerCase()));
  const warnings = present.reduce((sum, problem) => sum + (fails(problem) ? 0 : summary[problem]), 0);
  if (warnings > 0) found.push(count(warnings, "warning"));
  return found;
}

/** Returns the verdict, followed by what was filtered out, what was not requested, and a hint. */
export function closingLines(summary: CheckSummary, found: readonly string[]): string[] {
  const { unchecked } = summary;
  return [
    verdictLine(summary, found, `${count(summary.links, "link")} in ${count(summary.pages, "page")}`),
    ...filteredLines(summary),
    ...listLines("Not requested", [
      unchecked.external && `${count(unchecked.external, "external URL")} (see --external)`,
      unchecked.excluded && `${digits(unchecked.excluded)} excluded`,
      unchecked.private && `${digits(unchecked.private)} at private addresses (see --allow-private)`,
      unchecked.trap && `${digits(unchecked.trap)} overlong or repeating`,
      unchecked.logout && `${count(unchecked.logout, "logout link")} (see --follow-logout)`,
      unchecked.action && `${count(unchecked.action, "action link")} (see --follow-actions)`,
      unchecked.template && `${digits(unchecked.template)} with template tags (check the built site)`,
    ]),
    ...baseUrlLines(summary),
  ];
}
