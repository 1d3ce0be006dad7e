import { hostOf } from "../../url/address.js";
import { digits } from "../../util/text.js";
import { FLAGS, NO_DEPTH } from "../data.js";
import { has, readable, type SiteData, typeOf } from "./site.js";

/** A set of nodes that the summary picks, such as the dead ends. */
export interface Facet {
  label: string;
  test(node: number): boolean;
}

export function depthLabel(from: number, to: number): string {
  if (from === NO_DEPTH) return "No click path";
  return from === to ? `Depth ${digits(from)}` : `Depth ${digits(from)} to ${digits(to)}`;
}

/** Reads the id that a facet has in the address, such as "orphans" or "type:text/css". */
export function facetOf(site: SiteData, id: string): Facet | undefined {
  const [kind] = id.split(":");
  const value = id.slice(kind.length + 1);
  const flagged = (label: string, flag: number, also = (_node: number) => true): Facet => ({
    label,
    test: (node) => has(site, node, flag) && also(node),
  });
  const [from, to] = value.split(",").map(Number);
  const isInRange = (node: number) => site.depth[node] >= from && site.depth[node] <= to;
  return new Map([
    ["pages", flagged("Pages", FLAGS.page)],
    ["requested", flagged("Requested URLs", FLAGS.visited)],
    ["external", flagged("External URLs", FLAGS.outside)],
    ["redirects", flagged("Redirects", FLAGS.redirect)],
    ["orphans", flagged("Orphans", FLAGS.orphan)],
    ["dead-ends", flagged("Dead ends", FLAGS.deadEnd)],
    ["type", flagged(value, FLAGS.visited, (node) => typeOf(site, node) === value)],
    ["host", flagged(readable(site, value), FLAGS.outside, (node) => hostOf(site.urls[node]) === value)],
    ["depth", flagged(depthLabel(from, to), FLAGS.page, isInRange)],
  ]).get(kind);
}
