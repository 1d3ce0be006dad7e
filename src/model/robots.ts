import { type Graph, robotsFilesOf } from "../core/graph.js";
import { originOf, withoutOrigin } from "../core/origin.js";
import { parseRobots } from "../url/robots-txt.js";
import type { SiteModel } from "./index.js";

/** Whether the stored robots.txt of an origin keeps this crawler from the whole site. */
export const closesSite = ({ info }: Graph, origin: string, token: string): boolean =>
  parseRobots(robotsFilesOf(info)[origin] ?? "", token).rules.disallowingPattern("/") !== undefined;

/**
 * Returns a test of whether robots.txt keeps Googlebot from a node. An audit and the crawl of a folder store the file,
 * because they may not obey it. Any other crawl only knows what it was kept from itself.
 */
export function blockedTest({ graph, coverage }: SiteModel): (node: number) => boolean {
  // A file that closes a whole site says nothing about single URLs, and is mostly that of a preview.
  const files = Object.entries(robotsFilesOf(graph.info)).filter(([origin]) => !closesSite(graph, origin, "Googlebot"));
  const rules = new Map(files.map(([origin, text]) => [origin, parseRobots(text, "Googlebot").rules]));
  return (node) => {
    const url = rules.size > 0 ? graph.url(node) : "";
    const own = rules.get(originOf(url));
    return own ? own.disallowingPattern(withoutOrigin(url)) !== undefined : coverage.cause(node) === "disallowed";
  };
}
