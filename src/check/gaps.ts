import { type Graph, mountsOf } from "../core/graph.js";
import type { CheckSummary, Gap } from "./types.js";

const GAPS: readonly Gap["reason"][] = ["unfinished", "limit", "depth", "robots", "too-large"];
const UNCHECKED = ["external", "excluded", "private", "trap"] as const;

/** What a check did not see. A URL that the user ignores is not missed. */
export function unseen(graph: Graph, ignores: (url: string) => boolean): Pick<CheckSummary, "gaps" | "unchecked"> {
  const gaps = new Map<string, Gap>();
  const unchecked: CheckSummary["unchecked"] = {};
  // A cut keeps a folder from being searched for orphans, so more is missed than the URL that was left out.
  const hidesOrphans = mountsOf(graph.info).length > 0 ? ["limit", "depth"] : [];
  for (let node = 0; node < graph.size; node++) {
    const cause = graph.state(node) === "pending" ? "unfinished" : graph.reason(node);
    if (cause === undefined) continue;
    const harmless = UNCHECKED.find((one) => one === cause);
    if (harmless) unchecked[harmless] = (unchecked[harmless] ?? 0) + 1;
    const reason = GAPS.find((one) => one === cause);
    if (!reason || (!hidesOrphans.includes(reason) && ignores(graph.url(node)))) continue;
    const gap = gaps.get(reason) ?? { reason, count: 0, url: graph.url(node) };
    gaps.set(reason, gap);
    gap.count++;
  }
  // It may have stopped just before the orphans, of which nothing is known then.
  if (!graph.info.finished && !gaps.has("unfinished")) {
    gaps.set("unfinished", { reason: "unfinished", count: 0, url: graph.info.starts[0] });
  }
  return { gaps: GAPS.flatMap((reason) => gaps.get(reason) ?? []), unchecked };
}
