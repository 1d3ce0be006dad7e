import type { SiteContent } from "../content/index.js";
import { decodeBody, inflateContent } from "../content/stored-html.js";
import { siteContentOf, storedPage } from "../content/stored-pages.js";
import type { PageChange, PageFacts } from "../core/facts.js";
import { type Graph, hasContent } from "../core/graph.js";
import type { Sink } from "../core/scheduler.js";

/**
 * Judges which pages a refresh has changed. Both versions of a page lose the template of the earlier crawl, which is
 * known before the first page arrives. So a program and a later export are told the same.
 */
export class ContentChanges {
  readonly #earlier: Graph;
  readonly #site: SiteContent;

  constructor(earlier: Graph, selector: string | undefined) {
    this.#earlier = earlier;
    this.#site = siteContentOf(earlier, selector);
  }

  /** Sets the `change` fact of each page whose body was read or restored. */
  readonly sink: Sink = ({ url, result: { record } }) => {
    if (record.state === "ok" && record.facts.digest) record.facts.change = this.#judge(url, record.facts);
  };

  /** The URLs that had content in the earlier crawl, and have none in `graph`. */
  goneFrom(graph: Graph): string[] {
    const earlier = this.#earlier;
    const gone: string[] = [];
    for (let old = 0; graph.info.options.content && old < earlier.size; old++) {
      if (!hasContent(earlier, old)) continue;
      const node = graph.find(earlier.url(old));
      if (node < 0 || !hasContent(graph, node)) gone.push(earlier.url(old));
    }
    return gone;
  }

  #judge(url: string, now: PageFacts): PageChange {
    const earlier = this.#earlier;
    const old = earlier.find(url);
    if (old < 0 || earlier.state(old) !== "ok" || earlier.external(old)) return "new";
    const then = earlier.facts(old);
    if (now.fields !== then.fields || now.title !== then.title) return "changed";
    if (now.digest === then.digest && now.encoding === then.encoding) {
      // An export of the changes must also hold the pages whose content is stored for the first time.
      return now.content && !hasContent(earlier, old) ? "changed" : "unchanged";
    }
    if (!now.content || !hasContent(earlier, old)) return "changed";
    const html = decodeBody(inflateContent(now.content, url), now.encoding);
    const isSame = this.#site.of({ url, html }).markdown() === this.#site.of(storedPage(earlier, old)).markdown();
    return isSame ? "unchanged" : "changed";
  }
}
