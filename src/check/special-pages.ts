// Pages and URLs that look like faults, but that no reader meets as one.

import type { Graph } from "../core/graph.js";
import { matchAny } from "../url/glob.js";
import { inRepository } from "../url/mounts.js";
import { errorOf, isErrorPage, pathOf } from "../url/page-urls.js";
import { detailOf } from "./targets.js";

/** Cloudflare replaces each `mailto:` with this path, and its script puts the address back. */
const MASKED_MAIL_PATH = "/cdn-cgi/l/email-protection";

/** Whether a link may fail without being a fault. `end` is where its redirects end. */
export function isExcused(graph: Graph, page: number, target: number, end: number): boolean {
  const url = graph.url(target);
  if (pathOf(url) === MASKED_MAIL_PATH) return true;
  // An error page names itself and its translations by addresses for which the host sends that very page.
  const error = end >= 0 && graph.status(end) === 404 ? errorOf(graph.url(page)) : undefined;
  return error !== undefined && (errorOf(url) === error || graph.facts(page).canonical === url);
}

/** Whether no link leads to a page that should have one. Error pages, pages that only forward and Markdown need none. */
export function isOrphan(graph: Graph, node: number): boolean {
  if (!graph.orphan(node) || graph.state(node) !== "ok" || inRepository(graph, node)) return false;
  return !isErrorPage(graph.url(node)) && detailOf(graph, node).forward === undefined;
}

/** Tests whether a node's URL matches the crawl's `noDescend`. Such a page is not read, unless it is a start URL. */
export function noDescendTest(graph: Graph): (node: number) => boolean {
  const globs = graph.info.options.noDescend as string[] | undefined;
  if (!globs) return () => false;
  const matches = matchAny(globs);
  return (node) => matches(graph.url(node));
}
