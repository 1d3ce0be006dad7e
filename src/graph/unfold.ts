import type { View } from "./view.js";

/** A part must be this many times the size of one a level higher to be shown before it. */
const LEVEL_FACTOR = 2.5;
/** A part opens for its subparts when they hold this share of it. */
const MIN_NESTED = 0.25;
/** A child with this share of its parent tells nothing new, and is no reason to open the parent. */
const NEARLY_ALL = 0.7;
/** A picture with fewer folded sections than this has room for samples of their pages. */
const FEW_SECTIONS = 6;
const MAX_TRUNK_LENGTH = 4;
const TRUNK_SHARE = 0.95;

/**
 * Chooses the items that get a box. An item that is shown is closed, and stands for its subtree, or open: then its
 * children that are not shown share one box. Index `size` of each array is an open item above the roots.
 */
export class Unfolding {
  readonly shown: Uint8Array;
  readonly open: Uint8Array;
  /** How many children are not shown. */
  readonly hidden: Int32Array;
  readonly above: number;
  #boxes = 1;
  readonly #view: View;
  /** The nodes in each subtree. An item of weight 0 is drawn elsewhere. */
  readonly #weight: Int32Array;
  /** Among items of one weight, the higher is shown first. */
  readonly #rank: (item: number) => number;
  readonly #most: number;

  constructor(view: View, weight: Int32Array, rank: (item: number) => number, most: number) {
    this.#view = view;
    this.#weight = weight;
    this.#rank = rank;
    this.#most = most;
    this.above = view.tree.parent.length;
    this.shown = new Uint8Array(this.above + 1);
    this.open = new Uint8Array(this.above + 1);
    this.hidden = new Int32Array(this.above + 1);
    const items = view.items.filter((item) => weight[item] > 0);
    for (const item of items) this.hidden[this.parentOf(item)]++;
    this.shown[this.above] = this.open[this.above] = 1;
    if (items.length <= most) {
      for (const item of items) this.#show(item);
      return;
    }
    const trunk = this.#showTrunk();
    // The pages beside the sections (about, contact) say what a site is, however small they are.
    const beside = this.hiddenUnder(trunk[trunk.length - 1]).filter((item) => weight[item] === 1);
    for (const item of beside.subarray(0, Math.floor(most / 16))) this.#show(item);
    this.#showSections(items, trunk);
    this.#showPages(items);
  }

  parentOf(item: number): number {
    const parent = item === this.#view.top ? -1 : this.#view.tree.parent[item];
    return parent < 0 ? this.above : parent;
  }

  /** Largest first. */
  hiddenUnder(parent: number): Int32Array {
    const { tree, top } = this.#view;
    const weight = this.#weight;
    const rank = this.#rank;
    if (parent === this.above && top >= 0) return Int32Array.from(this.shown[top] ? [] : [top]);
    const children = new Int32Array(this.hidden[parent]);
    let item = parent === this.above ? tree.firstRoot : tree.firstChild[parent];
    for (let length = 0; item >= 0; item = tree.nextSibling[item]) {
      if (weight[item] > 0 && !this.shown[item]) children[length++] = item;
    }
    return children.sort((a, b) => weight[b] - weight[a] || rank(b) - rank(a) || a - b);
  }

  /** Gives an item a box if its parent has one and there is room. */
  #show(item: number): void {
    const parent = this.parentOf(item);
    if (this.shown[item] || !this.shown[parent]) return;
    // Opening makes the shared box, and the last child takes its place.
    const cost = (this.open[parent] ? 0 : 1) + (this.hidden[parent] > 1 ? 1 : 0);
    if (this.#boxes + cost > this.#most) return;
    this.#boxes += cost;
    this.shown[item] = this.open[parent] = 1;
    if (--this.hidden[parent] === 1) this.#show(this.hiddenUnder(parent)[0]);
  }

  /** The largest root, and the redirects or folders such as "en/" that lead from it to where the site branches. */
  #showTrunk(): number[] {
    const trunk = [this.hiddenUnder(this.above)[0]];
    for (let item = trunk[0]; trunk.length < MAX_TRUNK_LENGTH; ) {
      const [child] = this.hiddenUnder(item);
      if (child === undefined || this.#weight[child] < TRUNK_SHARE * this.#weight[item]) break;
      trunk.push(child);
      item = child;
    }
    for (const item of trunk) this.#show(item);
    return trunk;
  }

  #showSections(items: Int32Array, trunk: readonly number[]): void {
    const { above } = this;
    const weight = this.#weight;
    const deepest = Math.max(4, this.#most / 25);
    const level = new Int32Array(above + 1);
    const nested = new Int32Array(above + 1);
    for (const item of items) {
      level[item] = trunk.includes(item) ? 1 : level[this.parentOf(item)] + 1;
      if (weight[item] > 1) nested[this.parentOf(item)] += weight[item];
    }
    const main = new Int32Array(above + 1).fill(-1);
    const total = nested[above];
    const sections = items.filter((item) => {
      const parent = this.parentOf(item);
      if (weight[item] === 1 || level[item] > deepest) return false;
      if (level[item] <= 2) return true;
      if (weight[item] >= NEARLY_ALL * weight[parent]) {
        main[parent] = item;
        return false;
      }
      // Small parts wait until the largest that is left has been opened.
      return nested[parent] >= MIN_NESTED * weight[parent] && weight[item] * this.#most >= total;
    });
    const claim = (item: number) => Math.log(weight[item]) - level[item] * Math.log(LEVEL_FACTOR);
    const siblings = new Int32Array(above + 1);
    for (const item of sections.sort((a, b) => claim(b) - claim(a) || a - b)) {
      // A long tail of small sections would take all the room, and make one tall column.
      if (++siblings[this.parentOf(item)] > Math.max(24, this.#most / 3)) continue;
      const way = [item];
      while (!this.shown[this.parentOf(way[0])]) way.unshift(this.parentOf(way[0]));
      if (way.length > 1 && (this.#boxes + 3 * way.length > this.#most || weight[item] * this.#most < 2 * total))
        continue;
      for (const step of way) {
        if (main[this.parentOf(step)] >= 0) this.#show(main[this.parentOf(step)]);
        this.#show(step);
      }
    }
  }

  /** Opens the largest parts that are left. One that does not fit stays shut, unless there is little else to see. */
  #showPages(items: Int32Array): void {
    const left = new Int32Array(this.above + 1);
    for (const item of items) if (!this.shown[item]) left[this.parentOf(item)] += this.#weight[item];
    const shut = [this.above, ...items.filter((item) => this.shown[item])].filter((item) => left[item] > 0);
    let total = shut.reduce((sum, item) => sum + left[item], 0);
    shut.sort((a, b) => left[b] - left[a] || a - b);
    const few = shut.filter((item) => !this.open[item]).length < FEW_SECTIONS;
    const sample = few || this.#view.top >= 0 || left[shut[0]] >= NEARLY_ALL * total;
    for (const parent of shut) {
      const room = this.#most - this.#boxes;
      const fits = this.hidden[parent] - this.open[parent] <= room;
      if (!fits && !sample) return;
      const share = fits ? this.hidden[parent] : Math.floor((room * left[parent]) / total / (shut.length > 1 ? 2 : 1));
      for (const item of this.hiddenUnder(parent).subarray(0, share)) this.#show(item);
      total -= left[parent];
    }
  }
}
