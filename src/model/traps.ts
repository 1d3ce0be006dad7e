import type { FactName } from "../core/facts.js";
import { familyOfLink } from "../core/families.js";
import type { Graph } from "../core/graph.js";
import { isBeyondLimits } from "../core/scope.js";
import { displayUrl } from "../url/display.js";
import { count, digits } from "../util/text.js";

const MAX_NAMED = 3;
const FACTS: readonly FactName[] = ["fingerprint"];

/** A family of URLs in which the walk stopped. */
export interface Trap {
  readonly pattern: string;
  /** The first page with a link that was not followed. */
  readonly page: number;
  /** The number of URLs that were skipped. */
  count: number;
}

/** The family in which the walk counted a node. It depends on the page that linked to it. */
export function familyOfNode(graph: Graph, node: number): string {
  const page = graph.parent(node);
  return familyOfLink(graph.url(node), page < 0 ? 0 : (graph.facts(page, FACTS).fingerprint ?? 0));
}

/** Returns the largest first. A URL that is skipped for its form, or for the redirects before it, is in none of them. */
export function findTraps(graph: Graph): Trap[] {
  const traps = new Map<string, Trap>();
  for (let node = 0; node < graph.size; node++) {
    if (graph.reason(node) !== "trap") continue;
    const [url, page] = [graph.url(node), graph.parent(node)];
    if (isBeyondLimits(url, true) || graph.state(page) !== "ok") continue;
    const pattern = familyOfNode(graph, node);
    const trap = traps.get(pattern) ?? { pattern, page, count: 0 };
    trap.count++;
    traps.set(pattern, trap);
  }
  return [...traps.values()].sort((a, b) => b.count - a.count);
}

export function describeTrap({ pattern, count: urls }: Trap): string {
  const repeats = pattern.endsWith("/**") ? ", where one page repeats under ever longer paths" : "";
  return `${count(urls, "URL")} like ${displayUrl(pattern)}${repeats}`;
}

/** Returns one note about all traps, or none. */
export function trapNotes(traps: readonly Trap[], hasRows = false): string[] {
  if (traps.length === 0) return [];
  const others = traps.slice(MAX_NAMED);
  const rest = `${digits(others.reduce((sum, trap) => sum + trap.count, 0))} in ${count(others.length, "other trap")}`;
  const parts = [...traps.slice(0, MAX_NAMED).map(describeTrap), ...(others.length > 0 ? [rest] : [])];
  const note = `Skipped as a crawl trap, whose pages brought nothing new: ${parts.join("; ")} (see --follow-traps).`;
  return [hasRows ? `${note} Rows may be missing, if only those pages list them.` : note];
}
