import type { Graph } from "../core/graph.js";

/**
 * A forest over a graph. Items below `graph.size` are its nodes; any others are folders that have no page of their own.
 * Children keep the order of their numbers unless `order` gives another.
 */
export class Tree {
  readonly firstChild: Int32Array;
  readonly nextSibling: Int32Array;
  readonly firstRoot: number;

  constructor(
    /** For each item, its parent or -1. */
    readonly parent: Int32Array,
    readonly url: (item: number) => string,
    order?: Int32Array,
  ) {
    this.firstChild = new Int32Array(parent.length).fill(-1);
    this.nextSibling = new Int32Array(parent.length).fill(-1);
    let firstRoot = -1;
    for (let at = (order ?? parent).length - 1; at >= 0; at--) {
      const item = order ? order[at] : at;
      const above = parent[item];
      this.nextSibling[item] = above < 0 ? firstRoot : this.firstChild[above];
      if (above < 0) firstRoot = item;
      else this.firstChild[above] = item;
    }
    this.firstRoot = firstRoot;
  }

  /** Lists `top` and all its descendants, parents first. With -1 it lists the whole forest. */
  preorder(top = -1): Int32Array {
    const items = new Int32Array(this.parent.length);
    let length = 0;
    for (let item = top < 0 ? this.firstRoot : top; item >= 0; ) {
      items[length++] = item;
      if (this.firstChild[item] >= 0) {
        item = this.firstChild[item];
        continue;
      }
      while (item !== top && this.nextSibling[item] < 0) item = this.parent[item];
      item = item === top ? -1 : this.nextSibling[item];
    }
    return items.subarray(0, length);
  }
}

/** Builds the tree in which each node's parent is the page that first discovered it. */
export function linkTree(graph: Graph): Tree {
  const parent = new Int32Array(graph.size);
  for (let node = 0; node < graph.size; node++) parent[node] = graph.parent(node);
  return new Tree(parent, (node) => graph.url(node));
}
