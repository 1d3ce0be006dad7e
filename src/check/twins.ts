import { createHash } from "node:crypto";
import type { Graph } from "../core/graph.js";
import { originOf } from "../core/origin.js";
import { UrlTable } from "../core/url-table.js";
import { pathEnd } from "../graph/address.js";
import type { Fault } from "./types.js";

/** `/docs/index.html` as `/docs/`. */
export const withoutIndex = (url: string): string => url.replace(/^([^?]*\/)index\.html?(?=\?|$)/, "$1");

/** What tells that two URLs are one file: in a folder its name, and over HTTP its ETag. */
export interface Provenance {
  readonly file?: string;
  readonly etag?: string;
}

/**
 * One file has several addresses: `/docs/` and `/docs/index.html`, `/a.css` and `/a.css?v=2`. Its faults are mended once,
 * so they are reported once. Over HTTP, pages that differ by their query are one only if their ETag says so.
 */
export class Twins {
  readonly #graph: Graph;
  readonly #seen = new UrlTable();

  constructor(graph: Graph) {
    this.#graph = graph;
  }

  /** Whether an earlier page was the same file with the same faults. */
  repeats(page: number, { file, etag }: Provenance, faults: readonly Fault[]): boolean {
    const graph = this.#graph;
    const seen = this.#seen;
    const url = withoutIndex(graph.url(page));
    let text = file === undefined ? url : `${originOf(url)}/${file}`;
    if (etag) text = `${url.slice(0, pathEnd(url))} ${etag}`;
    // A link within the page leads to another node under each of its addresses, so a fragment goes by its name.
    for (const { line, column, target, fragment } of faults) text += `\n${line} ${column} ${fragment ?? target}`;
    const before = seen.size;
    return seen.add(createHash("sha256").update(text).digest().toString("base64", 0, 12)) <= before;
  }
}
