import { type FactName, SECURITY_HEADERS } from "../core/facts.js";
import { type Graph, mountsOf } from "../core/graph.js";
import { isHtml } from "../core/media-types.js";
import { withoutOrigin } from "../core/origin.js";
import { displayUrl } from "../url/display.js";
import { mountOf } from "../url/mounts.js";
import { count } from "../util/text.js";

const FACTS: readonly FactName[] = ["delivery", "size", "contentLength", "words"];
/** Lighthouse does not ask for smaller files to be compressed. */
const MIN_COMPRESSED_BYTES = 1400;
export const MAX_IMAGE_BYTES = 500_000;
const TEXT = /^text\/(?:html|css)$|(?:java|ecma)script$|^(?:image\/svg|application\/xhtml)\+xml$/;
const SVG = /\.svg(?=\?|$)/;
const ASSET = /^text\/css$|(?:java|ecma)script$|^(?:image|font)\/|font-woff/;

/** How the server sends the site's files. That is set once for a server, so each fault is only counted. */
export class Delivery {
  /** The pages that an earlier version read, which lack the facts that came with file format 4. */
  outdated = 0;
  /** The size of each image that is too large. */
  readonly largeImages = new Map<number, number>();
  readonly #graph: Graph;
  /** By the word that their `delivery` lacks. */
  readonly #faults = new Map<string, { pages: number; files: number; firstFile: number }>();

  constructor(graph: Graph) {
    this.#graph = graph;
  }

  /** Takes a working URL of the site. Copies, stubs and error pages are not counted. */
  add(node: number, isPage: boolean): void {
    const graph = this.#graph;
    const { delivery, size, contentLength, words } = graph.facts(node, FACTS);
    const [url, type = "", bytes] = [graph.url(node), graph.type(node), size ?? contentLength ?? 0];
    if (delivery === undefined && words !== undefined) this.outdated++;
    if (type.startsWith("image/") && bytes > MAX_IMAGE_BYTES && !this.#isFont(url)) this.largeImages.set(node, bytes);
    if (delivery === undefined || (isHtml(type) && !isPage) || mountOf(mountsOf(graph.info), url)) return;
    // Browsers ignore the first header over plain HTTP.
    const wanted: string[] = isHtml(type) ? SECURITY_HEADERS.slice(url.startsWith("https:") ? 0 : 1) : [];
    if (TEXT.test(type) && bytes >= MIN_COMPRESSED_BYTES) wanted.push("compressed");
    if (ASSET.test(type)) wanted.push("cacheable");
    for (const word of wanted.filter((one) => !delivery.includes(one))) {
      const fault = this.#faults.get(word) ?? { pages: 0, files: 0, firstFile: -1 };
      this.#faults.set(word, fault);
      if (isHtml(type)) fault.pages++;
      else if (fault.files++ === 0) fault.firstFile = node;
    }
  }

  /** An SVG file beside a font of the same name is that font for old browsers, and no other loads it. */
  #isFont(url: string): boolean {
    return (
      SVG.test(url) && [".woff2", ".woff", ".ttf"].some((ending) => this.#graph.find(url.replace(SVG, ending)) >= 0)
    );
  }

  /** Counts the pages and the other files that should have this property and do not. */
  lacking(word: "compressed" | "cacheable"): string {
    const { pages = 0, files = 0, firstFile = -1 } = this.#faults.get(word) ?? {};
    const parts = pages > 0 ? [count(pages, "page")] : [];
    if (files === 0) return parts.join("");
    const example = displayUrl(withoutOrigin(this.#graph.url(firstFile)));
    return [...parts, `${count(files, "file")} (${files > 1 ? "such as " : ""}${example})`].join(" and ");
  }

  missingHeaders(): string {
    return SECURITY_HEADERS.flatMap((name) => {
      const fault = this.#faults.get(name);
      return fault ? `no ${name} on ${count(fault.pages, "page")}` : [];
    }).join(", ");
  }
}
