import { isOutside } from "../model/nodes.js";
import type { FoldedView } from "./view.js";

/** A part must be this many times the size of one a level higher to be shown before it. */
const LEVEL_FACTOR = 2.5;
/** A part is opened when its subsections hold at least this share of its nodes. */
const MIN_NESTED_SHARE = 0.25;
/** A child with this share of its parent's nodes adds no information, so the parent is not opened for it. */
const DOMINANT_SHARE = 0.7;
/** A picture with fewer folded sections than this has room for samples of their pages. */
const FEW_SECTIONS = 4;
/** Up to this many boxes, a picture with enough sections is an overview, and is not filled up with single pages. */
const OVERVIEW_BOXES = 100;
const MIN_SUBSECTION_SIZE = 3;
const MAX_TRUNK_LENGTH = 4;
const TRUNK_SHARE = 0.95;

/**
 * Chooses the items that get a box. A shown item is either shut, and stands for its whole subtree, or open, in which
 * case its hidden children share one box. Index `superRoot` of each array is a virtual open item above the roots.
 */
export class Unfolding {
  readonly shown: Uint8Array;
  readonly open: Uint8Array;
  /** For each item, the number of its children that are not shown. */
  readonly hidden: Int32Array;
  readonly superRoot: number;
  #boxes = 1;
  readonly #view: FoldedView;
  /** The number of nodes in each subtree. An item of weight 0 is drawn elsewhere. */
  readonly #weight: Int32Array;
  /** Among items of equal weight, the one with the higher rank is shown first. */
  readonly #rank: (item: number) => number;
  readonly #maxBoxes: number;

  constructor(view: FoldedView, weight: Int32Array, rank: (item: number) => number, maxBoxes: number) {
    this.#view = view;
    this.#weight = weight;
    this.#rank = rank;
    this.#maxBoxes = maxBoxes;
    this.superRoot = view.tree.parent.length;
    this.shown = new Uint8Array(this.superRoot + 1);
    this.open = new Uint8Array(this.superRoot + 1);
    this.hidden = new Int32Array(this.superRoot + 1);
    const items = view.items.filter((item) => weight[item] > 0);
    for (const item of items) this.hidden[this.parentOf(item)]++;
    this.shown[this.superRoot] = this.open[this.superRoot] = 1;
    const others = view.items.filter(
      (item) => weight[item] === 0 && item < view.graph.size && !isOutside(view.graph, item),
    );
    // A site that only fits without its feeds and files is still too large to take in page by page.
    if (items.length + others.length <= maxBoxes || 4 * items.length <= maxBoxes) {
      for (const item of items) this.#show(item);
      return;
    }
    const trunk = this.#showTrunk();
    // Single pages next to the sections, such as "about" and "contact", say what a site is, so a few are shown.
    // The first links of a home page are usually its menu.
    const beside = this.hiddenUnder(trunk[trunk.length - 1])
      .filter((item) => weight[item] === 1)
      .sort();
    for (const item of beside.subarray(0, Math.floor(maxBoxes / 16))) this.#show(item);
    this.#showSections(items, trunk);
    this.#showPages(items);
  }

  parentOf(item: number): number {
    const parent = item === this.#view.top ? -1 : this.#view.tree.parent[item];
    return parent < 0 ? this.superRoot : parent;
  }

  /** Returns the hidden children of an item, largest first. */
  hiddenUnder(parent: number): Int32Array {
    const { tree, top } = this.#view;
    const weight = this.#weight;
    const rank = this.#rank;
    if (parent === this.superRoot && top >= 0) return Int32Array.from(this.shown[top] ? [] : [top]);
    const children = new Int32Array(this.hidden[parent]);
    let item = parent === this.superRoot ? tree.firstRoot : tree.firstChild[parent];
    for (let length = 0; item >= 0; item = tree.nextSibling[item]) {
      if (weight[item] > 0 && !this.shown[item]) children[length++] = item;
    }
    return children.sort((a, b) => weight[b] - weight[a] || rank(b) - rank(a) || a - b);
  }

  /** Gives an item a box if its parent has one and there is room. */
  #show(item: number): void {
    const parent = this.parentOf(item);
    if (this.shown[item] || !this.shown[parent]) return;
    // Opening a parent adds the shared box. The last hidden child replaces that box, and so costs nothing.
    const cost = (this.open[parent] ? 0 : 1) + (this.hidden[parent] > 1 ? 1 : 0);
    if (this.#boxes + cost > this.#maxBoxes) return;
    this.#boxes += cost;
    this.shown[item] = this.open[parent] = 1;
    if (--this.hidden[parent] === 1) this.#show(this.hiddenUnder(parent)[0]);
  }

  /** Shows the largest root, and the redirects or folders such as "en/" between it and where the site branches. */
  #showTrunk(): number[] {
    const trunk = [this.hiddenUnder(this.superRoot)[0]];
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
    const { superRoot } = this;
    const weight = this.#weight;
    const deepest = Math.max(4, this.#maxBoxes / 25);
    const level = new Int32Array(superRoot + 1);
    const nested = new Int32Array(superRoot + 1);
    for (const item of items) {
      level[item] = trunk.includes(item) ? 1 : level[this.parentOf(item)] + 1;
      if (weight[item] > 1) nested[this.parentOf(item)] += weight[item];
    }
    const main = new Int32Array(superRoot + 1).fill(-1);
    const total = nested[superRoot];
    const sections = items.filter((item) => {
      const parent = this.parentOf(item);
      if (weight[item] === 1 || level[item] > deepest) return false;
      // Any folder was made on purpose, but a small branch of the link tree is an accident of the order of discovery.
      if (level[item] <= 2) return this.#view.by === "path" || weight[item] * this.#maxBoxes >= total;
      if (weight[item] >= DOMINANT_SHARE * weight[parent]) {
        main[parent] = item;
        return false;
      }
      // Small parts are left for `#showPages`, which opens the largest remaining part first.
      const isLarge = weight[item] >= MIN_SUBSECTION_SIZE && weight[item] * this.#maxBoxes >= total;
      return isLarge && nested[parent] >= MIN_NESTED_SHARE * weight[parent];
    });
    const subsections = new Int32Array(superRoot + 1);
    for (const item of sections) subsections[this.parentOf(item)]++;
    const priority = (item: number) => Math.log(weight[item]) - level[item] * Math.log(LEVEL_FACTOR);
    const siblings = new Int32Array(superRoot + 1);
    for (const item of sections.sort((a, b) => priority(b) - priority(a) || a - b)) {
      // A part is not opened for one small subsection, which would leave most of it in a box without a name.
      const above = this.parentOf(item);
      const isAlone = level[item] > 2 && subsections[above] === 1 && main[above] < 0;
      if (isAlone && 2 * weight[item] < weight[above]) continue;
      // A long tail of small sections would take all the room, and make one tall column.
      if (++siblings[above] > Math.max(24, this.#maxBoxes / 3)) continue;
      const path = [item];
      while (!this.shown[this.parentOf(path[0])]) path.unshift(this.parentOf(path[0]));
      if (
        path.length > 1 &&
        (this.#boxes + 3 * path.length > this.#maxBoxes || weight[item] * this.#maxBoxes < 2 * total)
      )
        continue;
      for (const step of path) {
        if (main[this.parentOf(step)] >= 0) this.#show(main[this.parentOf(step)]);
        this.#show(step);
      }
    }
  }

  /** Opens the largest remaining parts. A part that does not fit stays shut, unless there is little else to show. */
  #showPages(items: Int32Array): void {
    const left = new Int32Array(this.superRoot + 1);
    for (const item of items) if (!this.shown[item]) left[this.parentOf(item)] += this.#weight[item];
    const shut = [this.superRoot, ...items.filter((item) => this.shown[item])].filter((item) => left[item] > 0);
    let total = shut.reduce((sum, item) => sum + left[item], 0);
    shut.sort((a, b) => left[b] - left[a] || a - b);
    const few = shut.filter((item) => !this.open[item]).length < FEW_SECTIONS;
    const isUnnamed = this.open[shut[0]] && left[shut[0]] >= DOMINANT_SHARE * total;
    const sample = few || isUnnamed || this.#view.top >= 0;
    if (!sample && this.#maxBoxes <= OVERVIEW_BOXES) return;
    for (const parent of shut) {
      const room = this.#maxBoxes - this.#boxes;
      const fits = this.hidden[parent] - this.open[parent] <= room;
      if (!fits && !sample) return;
      const share = fits ? this.hidden[parent] : Math.floor((room * left[parent]) / total / (shut.length > 1 ? 2 : 1));
      for (const item of this.hiddenUnder(parent).subarray(0, share)) this.#show(item);
      total -= left[parent];
    }
  }
}
