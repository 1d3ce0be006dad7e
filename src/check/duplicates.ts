import { createHash } from "node:crypto";
import type { Graph } from "../core/graph.js";
import { originOf, withoutQuery } from "../core/origin.js";
import { UrlTable } from "../core/url-table.js";
import { withoutIndex } from "../url/page-urls.js";
import type { Fault } from "./types.js";

/** Identifies the file behind a URL: by its name in a folder crawl, and by its ETag over HTTP. */
export interface FileIdentity {
  readonly file?: string;
  readonly etag?: string;
}

/**
 * One file may have several URLs, such as `/docs/` and `/docs/index.html`, or `/a.css` and `/a.css?v=2`. Its faults are
 * fixed once, so they are reported once. Over HTTP, URLs that differ in their query need the same ETag.
 */
export class DuplicateFilter {
  readonly #graph: Graph;
  readonly #seen = new UrlTable();

  constructor(graph: Graph) {
    this.#graph = graph;
  }

  /** Whether an earlier page was the same file with the same faults. */
  isDuplicate(page: number, { file, etag }: FileIdentity, faults: readonly Fault[]): boolean {
    const graph = this.#graph;
    const seen = this.#seen;
    const url = withoutIndex(graph.url(page));
    let text = file === undefined ? url : `${originOf(url)}/${file}`;
    if (etag) text = `${withoutQuery(url)} ${etag}`;
    // A link within the page points to a different node under each of the page's URLs, so fragments go by name.
    for (const { line, column, target, fragment } of faults) text += `\n${line} ${column} ${fragment ?? target}`;
    const before = seen.size;
    return seen.add(createHash("sha256").update(text).digest().toString("base64", 0, 12)) <= before;
  }
}
