import { unescape as percentDecoded } from "node:querystring";
import type { Graph } from "../core/graph.js";
import { isMarkdown } from "../core/media-types.js";
import { NO_DETAIL } from "../core/page-detail.js";
import { anchorsOf } from "../model/nodes.js";

/** The cache grows to 48 MB. When it is full it is cleared, and pages are read again as they are needed. */
const MAX_CACHED_HASHES = 6_000_000;
const UNREAD = 0;
const NOT_CHECKED = -1;
/** Source listings give each line an anchor, such as `3` or `L3`, and a script selects the lines of a range. */
const ANCHOR_RANGE = /^(L?)(\d+)-L?(\d+)$/;
/** GitHub's form for a line or a range of lines in a file, with optional columns. */
const LINE_RANGE = /^L([1-9]\d*)(?:C\d+)?(?:-L([1-9]\d*)(?:C\d+)?)?$/;

/** The part of a fragment that names an element, or undefined for a fragment that is not checked. */
export function anchorOf(fragment: string): string | undefined {
  const directive = fragment.indexOf(":~:");
  const name = directive < 0 ? fragment : fragment.slice(0, directive);
  // `#/route` and `#!route` belong to a single-page app, and only its scripts can interpret them.
  // `#_=_` is what Facebook's login appends in order to clear the fragment.
  return name === "" || name[0] === "/" || name[0] === "!" || name === "_=_" ? undefined : name;
}

/** GitHub puts a prefix in front of each anchor in Markdown, and its script ignores letter case. */
const markdownAnchor = (name: string): string => name.toLowerCase().replace(/^user-content-/, "");

/** The hash has 53 bits. On a page with 10,000 anchors, about one lookup in 10^12 hits a false match. */
function hashOf(text: string): number {
  let low = 0x811c9dc5;
  let high = 0x2545f491;
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    low = Math.imul(low ^ unit, 0x9e3779b1);
    low ^= low >>> 15;
    high = Math.imul(high ^ unit, 0x85ebca6b);
    high ^= high >>> 13;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

/** Caches the anchors of the pages that fragments point to. Each page has one sorted range of hashes. */
export class AnchorCache {
  readonly #graph: Graph;
  readonly #isPublished: boolean;
  /** For each node: the start of its range plus one (or UNREAD or NOT_CHECKED), and the end of its range. */
  readonly #starts: Int32Array;
  readonly #ends: Int32Array;
  readonly #lines: Int32Array;
  #hashes = new Float64Array(1024);
  #used = 0;

  /** `isPublished` is for the links of a generator's site, which do not lead to GitHub's view of a file. */
  constructor(graph: Graph, isPublished = false) {
    this.#graph = graph;
    this.#isPublished = isPublished;
    this.#starts = new Int32Array(graph.size);
    this.#ends = new Int32Array(graph.size);
    this.#lines = new Int32Array(graph.size);
  }

  /** Follows the HTML standard's "indicated part": it tries the name as written, then decoded, then as "top". */
  isMissing(node: number, name: string): boolean {
    if (this.has(node, name) || this.#starts[node] === NOT_CHECKED) return false;
    const decoded = percentDecoded(name);
    if (this.has(node, this.#isOnGitHub(node) ? markdownAnchor(decoded) : decoded)) return false;
    return decoded.toLowerCase() !== "top" && !this.#hasLines(node, decoded);
  }

  #isOnGitHub(node: number): boolean {
    return !this.#isPublished && isMarkdown(this.#graph.type(node));
  }

  #hasLines(node: number, name: string): boolean {
    const [, first, last = first] = LINE_RANGE.exec(name) ?? [];
    if (Math.max(Number(first), Number(last)) <= this.#lines[node]) return true;
    const [range, prefix, from, to] = ANCHOR_RANGE.exec(name) ?? [];
    return range !== undefined && this.has(node, prefix + from) && this.has(node, prefix + to);
  }

  /** Whether the page has an anchor with exactly this name. */
  has(node: number, name: string): boolean {
    if (this.#starts[node] === UNREAD) this.#read(node);
    if (this.#starts[node] === NOT_CHECKED) return false;
    const hashes = this.#hashes;
    const wanted = hashOf(name);
    for (let from = this.#starts[node] - 1, to = this.#ends[node]; from < to; ) {
      const middle = (from + to) >>> 1;
      if (hashes[middle] === wanted) return true;
      if (hashes[middle] < wanted) from = middle + 1;
      else to = middle;
    }
    return false;
  }

  #read(node: number): void {
    const graph = this.#graph;
    const detail = graph.state(node) === "ok" ? anchorsOf(graph, node) : NO_DETAIL;
    const anchors = (this.#isPublished && detail.published) || detail.anchors;
    this.#lines[node] = this.#isPublished ? 0 : (detail.lines ?? 0);
    if (anchors === null) {
      this.#starts[node] = NOT_CHECKED;
      return;
    }
    if (this.#used + anchors.length > MAX_CACHED_HASHES) {
      this.#starts.fill(UNREAD);
      this.#used = 0;
    }
    const needed = this.#used + anchors.length;
    if (needed > this.#hashes.length) {
      const larger = new Float64Array(Math.max(needed, Math.min(4 * needed, MAX_CACHED_HASHES)));
      larger.set(this.#hashes);
      this.#hashes = larger;
    }
    const start = this.#used;
    for (const anchor of this.#isOnGitHub(node) ? anchors.map(markdownAnchor) : anchors)
      this.#hashes[this.#used++] = hashOf(anchor);
    this.#hashes.subarray(start, this.#used).sort();
    this.#starts[node] = start + 1;
    this.#ends[node] = this.#used;
  }
}
