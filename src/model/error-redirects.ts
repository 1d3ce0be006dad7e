// Some servers answer a missing page with a redirect to their error page, which then has the status 200.

import type { FactName } from "../core/facts.js";
import { type Graph, isOwnHtml } from "../core/graph.js";
import { isHtml } from "../core/media-types.js";
import { withoutOrigin } from "../core/origin.js";
import { endOfRedirects, isPermanentRedirect } from "../core/redirects.js";
import { pathOf } from "../url/page-urls.js";
import { addTo } from "../util/collections.js";
import { notFoundIn } from "./soft-404.js";

const FACTS: readonly FactName[] = ["title"];
/** An error page is in the root, or in the folder of a language or of errors. Elsewhere, 404 may be an id or a topic. */
const ERROR_PATH =
  /^(?:\/[a-z]{2}(?:[-_][a-z]{2})?)?(?:\/(?:errors?|pages?))?\/(?:(?:error[-_]?)?404(?:[-_]?(?:error|page|not[-_]?found))?|(?:page[-_]?)?not[-_]?found)(?:\.\w+|\/(?:index\.\w+)?)?$/i;
const NAMES_ERROR = /404|not.?found/i;

/** Whether a redirect ends at an error page for `certain`, or at a page that is `possibly` one. */
export type ErrorRedirect = "certain" | "possibly";

/**
 * Finds the redirects that end at an error page. One sign is no proof, because an article may be about the status 404.
 * `isErrorFile` says whether a node is a file such as `/404.html`, which is known to be one.
 */
export function findErrorRedirects(graph: Graph, isErrorFile: (node: number) => boolean): Map<number, ErrorRedirect> {
  const sources = new Map<number, number[]>();
  for (let node = 0; node < graph.size; node++) {
    const end = graph.state(node) === "redirect" ? endOfRedirects(graph, node) : -1;
    if (end < 0 || graph.state(end) !== "ok" || !isHtml(graph.type(end))) continue;
    // A link that names the error is meant to lead to that page.
    if (NAMES_ERROR.test(withoutOrigin(graph.url(node)))) continue;
    addTo(sources, end, node);
  }
  const isNamed = (node: number): boolean => ERROR_PATH.test(pathOf(graph.url(node)));
  const isTitled = (node: number): boolean => notFoundIn(graph.facts(node, FACTS).title) !== undefined;
  const found = new Map<number, ErrorRedirect>();
  let linked: Uint8Array | undefined;
  for (const [end, nodes] of sources) {
    const [named, titled] = [isNamed(end), isTitled(end)];
    const isFile = isErrorFile(end) && NAMES_ERROR.test(pathOf(graph.url(end)));
    if (!named && !titled && !isFile) continue;
    linked ??= linkedFromPages(graph, isNamed);
    // Pages link to an article or a product by its own URL.
    if (linked[end] && !isFile && !(named && titled)) continue;
    // An article that has moved gets a permanent redirect.
    const isTemporary = nodes.some((node) => !isPermanentRedirect(graph.status(node)));
    const isCertain = isFile || (titled && !linked[end] && (named || isTemporary));
    for (const node of nodes) found.set(node, isCertain ? "certain" : "possibly");
  }
  return found;
}

/** Marks the nodes that another page links to. An error page links to its translations, so its links are left out. */
function linkedFromPages(graph: Graph, isErrorPage: (node: number) => boolean): Uint8Array {
  const linked = new Uint8Array(graph.size);
  for (let node = 0; node < graph.size; node++) {
    if (!isOwnHtml(graph, node) || isErrorPage(node)) continue;
    for (const link of graph.links(node)) if (link !== node) linked[link] = 1;
  }
  return linked;
}
