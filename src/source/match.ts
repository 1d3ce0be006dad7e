// Decides whether a mention could have become a link. A generator may change how a link starts and ends, as from
// `other.md#x` to `../other/#x` or from `/a` to `/docs/a.html`, but it keeps the names in between.

import type { Graph } from "../core/graph.js";
import { addTo } from "../util/collections.js";
import { isIndex, isRelative, levelsUp, parseAddress, routeOf, startsWith } from "./address.js";
import type { Mention } from "./file.js";
import type { PageLink } from "./links.js";

/** A link that more mentions than this could have written is not traced. */
const MAX_CANDIDATES = 5000;

/** Finds the mentions that are written like a link, or like the end of its URL. */
export class MentionIndex {
  readonly #graph: Graph;
  readonly #byValue = new Map<string, Mention[]>();
  readonly #byNames = new Map<string, Mention[]>();

  constructor(graph: Graph, mentions: Iterable<Mention>) {
    this.#graph = graph;
    for (const mention of mentions) {
      const { origin, names, query, fragment } = parseAddress(mention.value);
      if (!mention.partial) addTo(this.#byValue, mention.value, mention);
      const key = names.join("/") + query + fragment;
      // Every URL ends like `/` does.
      if (origin === "" && key !== "") addTo(this.#byNames, key, mention);
    }
  }

  /** Returns the candidates in the order of their links, or undefined if there are more than `limit`. */
  find(link: PageLink, limit = MAX_CANDIDATES): Mention[] | undefined {
    const { query, fragment } = parseAddress(link.value);
    const route = routeOf(this.#graph.url(link.node));
    const lists = [this.#byValue.get(link.value) ?? []];
    for (let at = 0; at <= route.length; at++)
      lists.push(this.#byNames.get(route.slice(at).join("/") + query + fragment) ?? []);
    if (lists.some(({ length }) => length > limit)) return undefined;
    return [...new Set(lists.flat())].sort((a, b) => a.linkStart - b.linkStart);
  }
}

export const isLiteral = (mention: Mention, link: PageLink): boolean =>
  mention.value === link.value && !mention.partial;
export const hasSameText = (mention: Mention, link: PageLink): boolean =>
  mention.text !== "" && mention.text === link.text;

/** A theme may add to a link's text, as with "(opens in a new tab)". */
const textsAgree = (mention: Mention, link: PageLink): boolean => link.text === "" || link.text.includes(mention.text);

/** `mention` must come from `MentionIndex.find`, which has compared the names. */
export function couldWrite(graph: Graph, mention: Mention, link: PageLink): boolean {
  if (!textsAgree(mention, link)) return false;
  if (isLiteral(mention, link)) return true;
  const written = parseAddress(mention.value);
  const [url, page] = [graph.url(link.node), graph.url(link.page)];
  const route = routeOf(url);
  const prefix = route.slice(0, route.length - written.names.length);
  if (mention.partial) return written.names.length > 0 ? startsWith(routeOf(page), prefix) : hasSameText(mention, link);
  if (graph.external(link.node) || written.lead + written.ending + written.names.join() === "") {
    return link.node === link.page && mention.target.file.isProse;
  }
  // A `ref` shortcode finds a document by its name alone.
  if (mention.target.file.isProse && (hasSameText(mention, link) || mention.syntax === "value")) return true;
  const pageRoute = routeOf(page);
  if (!startsWith(pageRoute, prefix)) return false;
  if (!isRelative(written) || !mention.target.file.isProse) return levelsUp(written) === 0;
  // A document's links start from its folder, which is one level above its page unless it is an index.
  const levels = pageRoute.length - prefix.length - levelsUp(written);
  return levels === 1 || (levels === 0 && isIndex(parseAddress(page).ending || "/"));
}
