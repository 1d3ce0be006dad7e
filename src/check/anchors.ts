import { unescape as percentDecoded } from "node:querystring";
import type { Graph } from "../core/graph.js";
import { isHtml } from "../core/media-types.js";
import { detailOf } from "./targets.js";

/** 48 MB of hashes. When they are full, the pages that are still asked for are read again. */
const MAX_HELD = 6_000_000;
const UNREAD = 0;
const NOT_JUDGED = -1;

/** The part of a fragment that names an element, or undefined for one that is not judged. */
export function anchorOf(fragment: string): string | undefined {
  const directive = fragment.indexOf(":~:");
  const name = directive < 0 ? fragment : fragment.slice(0, directive);
  // A route of a single-page app means something to its scripts alone.
  return name === "" || name[0] === "/" || name[0] === "!" ? undefined : name;
}

/** 53 bits, so that a missing anchor is taken for another about once in 10^12 lookups on a page of 10,000. */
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

/** The anchors of the pages that fragments lead to, each page's as one sorted run of hashes. */
export class Anchors {
  readonly #graph: Graph;
  /** By node: one more than where its run starts, and where it ends. */
  readonly #starts: Int32Array;
  readonly #ends: Int32Array;
  #hashes = new Float64Array(MAX_HELD);
  #used = 0;

  constructor(graph: Graph) {
    this.#graph = graph;
    this.#starts = new Int32Array(graph.size);
    this.#ends = new Int32Array(graph.size);
  }

  /** As the HTML standard finds the indicated part: by the name as written, then decoded, then as "top". */
  lacks(node: number, name: string): boolean {
    if (this.#starts[node] === UNREAD) this.#read(node);
    if (this.#starts[node] === NOT_JUDGED || this.#holds(node, name)) return false;
    const decoded = percentDecoded(name);
    return !this.#holds(node, decoded) && decoded.toLowerCase() !== "top";
  }

  #holds(node: number, name: string): boolean {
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
    const anchors = graph.state(node) === "ok" && isHtml(graph.type(node)) ? detailOf(graph, node).anchors : null;
    if (anchors === null) {
      this.#starts[node] = NOT_JUDGED;
      return;
    }
    if (this.#used + anchors.length > this.#hashes.length) {
      this.#starts.fill(UNREAD);
      this.#used = 0;
      if (anchors.length > this.#hashes.length) this.#hashes = new Float64Array(anchors.length);
    }
    const start = this.#used;
    for (const anchor of anchors) this.#hashes[this.#used++] = hashOf(anchor);
    this.#hashes.subarray(start, this.#used).sort();
    this.#starts[node] = start + 1;
    this.#ends[node] = this.#used;
  }
}
