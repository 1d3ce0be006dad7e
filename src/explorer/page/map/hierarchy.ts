import { STATES } from "../../../core/records.js";
import { Tree } from "../../../graph/tree.js";
import { FLAGS } from "../../data.js";
import type { Model } from "../model.js";
import { has, readable, type SiteData, shortName, stateOf } from "../site.js";

const BROKEN = STATES.indexOf("broken");
/** A feed, a file or a redirect counts for this much of a page when parts compete for a box. */
const MINOR_IMPORTANCE = 0.0001;

/** The virtual parent of the forest's roots. It has no box. */
export const TOP = -1;

/** One way to nest the nodes, with the weight of each part. Items below `site.size` are nodes, others bare folders. */
export class Hierarchy {
  /** The matching nodes in each part, itself included. */
  readonly weight: Int32Array;
  readonly broken: Int32Array;
  /** Like `weight`, but feeds, files and redirects count for next to nothing. */
  readonly importance: Float64Array;
  /** The nodes right under an item, or under `TOP`, that are too many to list. */
  readonly unlisted = new Map<number, { weight: number; broken: number }>();
  /** Holds 1 for each part that contains a node of the site itself. */
  readonly inside: Int32Array;
  readonly tree: Tree;
  readonly label: (item: number) => string;
  readonly #folded: Int32Array;
  readonly #upwards: Int32Array;
  readonly #children = new Map<number, number[]>();

  constructor(parents: Int32Array, inside: Int32Array, folded: Int32Array, label: (item: number) => string) {
    this.tree = new Tree(parents, label);
    this.label = label;
    this.#folded = folded;
    this.#upwards = this.tree.preorder().reverse();
    this.weight = new Int32Array(parents.length);
    this.broken = new Int32Array(parents.length);
    this.importance = new Float64Array(parents.length);
    this.inside = inside;
  }

  weigh(model: Model): void {
    const { weight, broken, importance, unlisted } = this;
    importance.fill(0);
    weight.fill(0);
    broken.fill(0);
    unlisted.clear();
    for (const node of model.matches) {
      weight[node] = 1;
      if (model.site.state[node] === BROKEN) broken[node] = 1;
      importance[node] = isMinor(model.site, node) ? MINOR_IMPORTANCE : 1;
    }
    // Only the state of an unlisted node is known, so no search can match it.
    for (let at = 0; at < this.#folded.length && !model.view.q && !model.facet; at += 3) {
      const [item, state, amount] = [this.#folded[at], this.#folded[at + 1], this.#folded[at + 2]];
      if (!model.allowsState(state)) continue;
      const sum = unlisted.get(item) ?? { weight: 0, broken: 0 };
      sum.weight += amount;
      if (state === BROKEN) sum.broken += amount;
      unlisted.set(item, sum);
    }
    for (const [item, sum] of unlisted) {
      if (item === TOP) continue;
      weight[item] += sum.weight;
      broken[item] += sum.broken;
      importance[item] += sum.weight;
    }
    for (const item of this.#upwards) {
      const above = this.tree.parent[item];
      if (above < 0) continue;
      weight[above] += weight[item];
      broken[above] += broken[item];
      importance[above] += importance[item];
    }
    this.#children.clear();
  }

  /** The parts that hold a match: the site's own first, then those with the most pages, then those with something broken. */
  children(item: number): number[] {
    let children = this.#children.get(item);
    if (children) return children;
    const { tree, weight, broken, importance, inside } = this;
    children = [];
    for (let next = item === TOP ? tree.firstRoot : tree.firstChild[item]; next >= 0; next = tree.nextSibling[next]) {
      if (weight[next] > 0) children.push(next);
    }
    children.sort((a, b) => inside[b] - inside[a] || importance[b] - importance[a] || broken[b] - broken[a]);
    this.#children.set(item, children);
    return children;
  }
}

/** Whether the node is known to be a working part of the site that is not a page. */
function isMinor(site: SiteData, node: number): boolean {
  const state = stateOf(site, node);
  return (state === "ok" || state === "redirect") && !has(site, node, FLAGS.page | FLAGS.outside);
}

export function byFolders(site: SiteData): Hierarchy {
  const { parents, inside, folded, labels } = site.folders;
  return new Hierarchy(parents, inside, folded, (item) => readable(site, labels[item]));
}

export function byClicks(site: SiteData): Hierarchy {
  const parents = site.via.map((via) => via - 1);
  const inside = site.flags.map((flags) => (flags & FLAGS.outside ? 0 : 1));
  return new Hierarchy(parents, inside, site.foldedClicks, (node) => {
    const url = site.urls[node];
    if (site.flags[node] & FLAGS.outside || parents[node] < 0) return readable(site, url.replace(/^https?:\/\//, ""));
    const name = shortName(site, node);
    return name.startsWith("/") && name.length > 1 ? name.slice(1) : name;
  });
}
