import { hasContent } from "../core/graph.js";
import { FOLLOW, HINT, type LinkList, packLinks } from "../core/links.js";
import { matchesType } from "../core/media-types.js";
import type { TreeGraph } from "../core/tree-graph.js";
import type { UrlTable } from "../core/url-table.js";
import type { CachedPage } from "../fetch/middleware/revalidation.js";
import type { Options } from "../options/table.js";
import { IntList } from "../util/int-list.js";

/**
 * Finds the pages of an earlier crawl for a refresh, whose own URLs are in `urls`. Only a 2xx response can be confirmed
 * by a 304, so redirects and failures are simply requested again. A page that is unchanged is marked in `notModified`.
 */
export function cachedPages(
  earlier: TreeGraph,
  urls: UrlTable,
  { content, pageTypes, sameMaxBody }: Options & { sameMaxBody: boolean },
  notModified: Uint8Array,
): (url: string) => CachedPage | undefined {
  /** The earlier crawl leaves its URLs in the file. With the id that each has in `urls`, it is only read once. */
  const newIds = new IntList();

  function textOf(id: number): string {
    if (newIds.get(id) === 0) newIds.set(id, urls.add(earlier.pages.urls.text(id)));
    return urls.text(newIds.get(id));
  }

  function linksOf(node: number): LinkList {
    const ids = earlier.pages.links(earlier.idOf(node));
    return packLinks(Array.from(ids, (id) => ({ url: textOf(Math.abs(id)), kind: id < 0 ? HINT : FOLLOW })));
  }

  return (url) => {
    const node = earlier.find(url);
    if (node < 0 || earlier.state(node) !== "ok" || earlier.external(node)) return undefined;
    const reason = earlier.reason(node);
    if (reason === "too-large" && !sameMaxBody) return undefined;
    const type = earlier.type(node);
    const isStored = content && hasContent(earlier, node);
    const facts = earlier.facts(node);
    // What is stored of a document is not its body.
    if ((!isStored || facts.document) && matchesType(pageTypes, type)) return undefined;
    // The limit may be higher now, or the machine less busy.
    if (facts.obstacle === "oversized") return undefined;
    return {
      type,
      facts,
      markUnchanged() {
        notModified[node] = 1;
      },
      restore() {
        const restored = { ...facts, change: undefined, content: isStored ? earlier.content(node) : undefined };
        return { state: "ok", reason, status: earlier.status(node), type, links: linksOf(node), facts: restored };
      },
    };
  };
}
