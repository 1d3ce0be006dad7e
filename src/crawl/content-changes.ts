import type { SiteContent } from "../content/index.js";
import { inflateContent } from "../content/stored-html.js";
import { siteContentOf, storedPage } from "../content/stored-pages.js";
import type { PageChange, PageFacts } from "../core/facts.js";
import { type Graph, hasContent } from "../core/graph.js";
import type { Sink } from "../core/scheduler.js";
import { decodeBytes } from "../util/decode.js";

const isMissing = (graph: Graph, node: number): boolean => graph.status(node) === 404 || graph.status(node) === 410;
const hasFailed = (graph: Graph, node: number): boolean =>
  (graph.state(node) === "broken" || graph.state(node) === "blocked") && !isMissing(graph, node);
const isCutOff = (graph: Graph, node: number): boolean =>
  graph.reason(node) === "limit" || graph.reason(node) === "depth";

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

  /**
   * The pages of the earlier crawl that `graph` shows to be gone. A page that failed or was beyond a limit may still
   * exist, and so may those that only it led to. One that failed earlier is named once its absence is certain.
   */
  goneFrom(graph: Graph): string[] {
    const earlier = this.#earlier;
    const gone: string[] = [];
    if (!graph.info.options.content || !earlier.info.options.content) return gone;
    const isInDoubt = new Uint8Array(earlier.size);
    for (let old = 0; old < earlier.size; old++) {
      const node = graph.find(earlier.url(old));
      isInDoubt[old] =
        node < 0 ? isInDoubt[earlier.parent(old)] : Number(hasFailed(graph, node) || isCutOff(graph, node));
      if (isInDoubt[old] || (node >= 0 && hasContent(graph, node))) continue;
      const isMissingAtLast = hasFailed(earlier, old) && node >= 0 && isMissing(graph, node) && !graph.external(node);
      if (hasContent(earlier, old) || isMissingAtLast) gone.push(earlier.url(old));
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
    const html = decodeBytes(inflateContent(now.content, url), now.encoding);
    const isSame = this.#site.of({ url, html }).markdown() === this.#site.of(storedPage(earlier, old)).markdown();
    return isSame ? "unchanged" : "changed";
  }
}
