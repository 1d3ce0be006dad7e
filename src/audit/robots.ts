import { originOf, withoutOrigin } from "../core/origin.js";
import type { SiteModel } from "../model/index.js";
import { parseRobots } from "../url/robots-txt.js";

/**
 * Returns a test of whether robots.txt keeps Googlebot from a node. An audit stores the file of each start URL, so that
 * this holds in a folder and with `--no-robots` too. Elsewhere the crawl only knows what it was kept from itself.
 */
export function blockedTest({ graph, coverage }: SiteModel): (node: number) => boolean {
  const robotsFiles = (graph.info.options.robotsFiles ?? {}) as Record<string, string>;
  const files = Object.entries(robotsFiles).map(
    ([origin, text]) => [origin, parseRobots(text, "Googlebot").rules] as const,
  );
  // A file that closes a whole site is that of a preview, and says nothing about single URLs.
  const rules = new Map(files.filter(([, one]) => one.disallowingPattern("/") === undefined));
  return (node) => {
    const url = rules.size > 0 ? graph.url(node) : "";
    const own = rules.get(originOf(url));
    return own ? own.disallowingPattern(withoutOrigin(url)) !== undefined : coverage.cause(node) === "disallowed";
  };
}
