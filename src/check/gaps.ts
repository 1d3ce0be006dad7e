import { type Graph, mountsOf, type StartSitemaps } from "../core/graph.js";
import { findLoginWall } from "./login-wall.js";
import { gapSentence } from "./messages.js";
import type { ReportGap } from "./reportable.js";
import type { CheckSummary, Gap } from "./types.js";

const GAP_REASONS: readonly Gap["reason"][] = ["unfinished", "limit", "depth", "robots", "too-large"];
const UNCHECKED_REASONS = ["external", "excluded", "private", "trap", "logout", "action", "template"] as const;

/** Counts the URLs that a check of `pagesRead` pages did not cover. A URL that the user ignores is not a gap. */
export function findGaps(
  graph: Graph,
  pagesRead: number,
  isIgnored: (url: string) => boolean,
): Pick<CheckSummary, "gaps" | "unchecked"> {
  const gaps = new Map<string, Gap>();
  const unchecked: CheckSummary["unchecked"] = {};
  // A folder is not searched for orphans once a limit is reached, so that is a gap even if the URL is ignored.
  const hidesOrphans = mountsOf(graph.info).length > 0 ? ["limit", "depth"] : [];
  for (let node = 0; node < graph.size; node++) {
    const cause = graph.state(node) === "pending" ? "unfinished" : graph.reason(node);
    if (cause === undefined) continue;
    const uncheckedReason = UNCHECKED_REASONS.find((one) => one === cause);
    if (uncheckedReason) unchecked[uncheckedReason] = (unchecked[uncheckedReason] ?? 0) + 1;
    const reason = GAP_REASONS.find((one) => one === cause);
    if (!reason || (!hidesOrphans.includes(reason) && isIgnored(graph.url(node)))) continue;
    const gap = gaps.get(reason) ?? { reason, count: 0, url: graph.url(node) };
    gaps.set(reason, gap);
    gap.count++;
  }
  // The crawl may have stopped just before it looked for orphans, in which case no node is pending.
  if (!graph.info.finished && !gaps.has("unfinished")) {
    gaps.set("unfinished", { reason: "unfinished", count: 0, url: graph.info.starts[0] });
  }
  const found = GAP_REASONS.flatMap((reason) => gaps.get(reason) ?? []);
  const { unread = 0, firstUnread } = (graph.info.options.startSitemaps as StartSitemaps | undefined) ?? {};
  if (firstUnread !== undefined) found.push({ reason: "sitemap", count: unread, url: firstUnread });
  const wall = findLoginWall(graph, isIgnored);
  if (wall) found.push(wall);
  if (pagesRead === 0 && found.length === 0) found.push({ reason: "no-pages", count: 0, url: graph.info.starts[0] });
  return { gaps: found, unchecked };
}

/** Presents the gaps of a report to the formats. They are placed at its first page. */
export function reportGaps(
  report: { readonly graph: Graph; readonly summary: { gaps: Gap[] }; fileOf(node: number): string | undefined },
  recordOf: (gap: Gap) => object,
): ReportGap[] {
  const { graph, summary } = report;
  return summary.gaps.map((gap) => ({
    key: gap.reason,
    message: gapSentence(gap),
    location: graph.size > 0 ? { url: graph.url(0), file: report.fileOf(0) } : { url: gap.url },
    record: recordOf(gap),
  }));
}
