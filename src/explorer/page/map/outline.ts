import { count, digits } from "../../../util/text.js";
import { type Hierarchy, TOP } from "./hierarchy.js";

export const ROW = 32;
export const BOX_HEIGHT = 26;

/** An unfolded box first shows at most this many children. Each click on "more" doubles the number. */
const FIRST_PARTS = 20;
/** In the overview, a part must be this many times the size of one a level higher to be shown before it. */
const LEVEL_FACTOR = 2.5;

/** Something drawn: a part, or the `rest` of a part's children, which stands for all that have no box of their own. */
export interface Box {
  /** Identifies the box across layouts. */
  key: number;
  item: number;
  rest: boolean;
  label: string;
  weight: number;
  broken: number;
  /** Undefined where there is nothing to unfold. */
  open: boolean | undefined;
  parent: Box | undefined;
  children: Box[];
  level: number;
  /** Which main section it is in, for its colour. */
  section: number;
  /** The left edge and the middle. */
  x: number;
  y: number;
  width: number;
}

/** Which parts of a hierarchy are unfolded, and the boxes that follow from that. */
export class Outline {
  readonly hierarchy: Hierarchy;
  /** For each unfolded item, how many of its children have a box. */
  readonly #shown = new Map<number, number>();

  constructor(hierarchy: Hierarchy) {
    this.hierarchy = hierarchy;
  }

  /** Gives a box to one part after another, highest priority first, while they fit in the view. */
  overview(rows: number, columns: number): void {
    const { hierarchy } = this;
    const roots = hierarchy.children(TOP);
    const shown = this.#shown;
    shown.clear();
    shown.set(TOP, Math.min(roots.length, Math.ceil(rows / 4)));
    const levels = new Map(roots.slice(0, shown.get(TOP)).map((root) => [root, 0]));
    levels.set(TOP, -1);
    const priority = (child: number, level: number, position: number) => {
      if (hierarchy.inside[child]) return hierarchy.importance[child] / LEVEL_FACTOR ** level;
      // The first few external hosts come after the site's sections, and before its single pages.
      return (level === 1 && position < 3 ? 1.5 / LEVEL_FACTOR : 0) + 1e-9 / LEVEL_FACTOR ** level;
    };
    let free = rows - this.boxes().length;
    for (;;) {
      let best: { item: number; level: number; priority: number; cost: number } | undefined;
      for (const [item, level] of levels) {
        const children = hierarchy.children(item);
        const position = shown.get(item) ?? 0;
        if (position === children.length || level + 1 >= columns) continue;
        // The last child takes the row of "more".
        const cost =
          (position + 1 < children.length ? 1 : 0) + (position === 0 && hierarchy.unlisted.has(item) ? 1 : 0);
        // One page and "300 more" tell no more than the folded box does.
        const isSparse = hierarchy.weight[children[0]] === 1 && Math.min(children.length - 1, 4) > free;
        // Nor is a page unfolded only to show its feed or its files.
        const isMinor = hierarchy.importance[children[0]] < 1 && hierarchy.importance[item] >= 1 && level > 0;
        const futile = position === 0 && (isSparse || isMinor);
        // In a tie, the parent with fewer children wins, because its list is complete sooner.
        const next = {
          item,
          level,
          cost,
          priority: priority(children[position], level + 1, position) * (1 + 0.01 / children.length),
        };
        if (cost <= Math.max(0, free) && !futile && next.priority > (best?.priority ?? -1)) best = next;
      }
      if (!best) return;
      const position = shown.get(best.item) ?? 0;
      shown.set(best.item, position + 1);
      levels.set(hierarchy.children(best.item)[position], best.level + 1);
      free -= best.cost;
    }
  }

  /** Unfolding shows no more parts than fit in the rows of the view. */
  toggle(box: Box, rows: number): void {
    const parts = Math.min(FIRST_PARTS, rows - 1);
    const shown = this.#shown.get(box.item);
    if (box.rest) this.#shown.set(box.item, (shown ?? 0) + Math.max(parts, shown ?? 0));
    else if (shown === undefined) this.#shown.set(box.item, parts);
    else this.#shown.delete(box.item);
  }

  /** Gives the item a box. False when the filters hide it. */
  reveal(item: number): boolean {
    const { hierarchy } = this;
    if (hierarchy.weight[item] === 0) return false;
    for (let step = item; step !== TOP; step = hierarchy.tree.parent[step]) {
      const above = hierarchy.tree.parent[step];
      const children = hierarchy.children(above);
      const shown = this.#shown.get(above) ?? 0;
      const position = children.indexOf(step);
      if (position < shown) continue;
      // The item moves up to follow the visible siblings, so that a thousand others need not be shown.
      children.splice(shown, 0, ...children.splice(position, 1));
      this.#shown.set(above, shown + 1);
    }
    return true;
  }

  /** Lists the boxes in reading order, without positions. It avoids recursion, as a chain may have 100,000 pages. */
  boxes(): Box[] {
    const boxes: Box[] = [];
    const stack = this.#boxesUnder(TOP, undefined).reverse();
    for (let box = stack.pop(); box; box = stack.pop()) {
      boxes.push(box);
      if (!box.open) continue;
      box.children = this.#boxesUnder(box.item, box);
      for (let at = box.children.length - 1; at >= 0; at--) stack.push(box.children[at]);
    }
    return boxes;
  }

  #boxesUnder(item: number, parent: Box | undefined): Box[] {
    const { hierarchy } = this;
    const children = hierarchy.children(item);
    const wanted = this.#shown.get(item) ?? 0;
    const shown = children.length <= wanted + 1 ? children.length : wanted;
    const level = parent ? parent.level + 1 : 0;
    const inherited = parent?.section ?? -1;
    const make = (key: number, of: number, label: string, weight: number, broken: number, open?: boolean): Box => {
      const rest = key < 0;
      return { key, item: of, rest, label, weight, broken, open, parent, level, ...unplaced(inherited) };
    };
    const boxes = children.slice(0, shown).map((child, index) => {
      const opens = hierarchy.unlisted.has(child) || hierarchy.children(child).length > 0;
      const open = opens ? this.#shown.has(child) : undefined;
      const box = make(child, child, hierarchy.label(child), hierarchy.weight[child], hierarchy.broken[child], open);
      if (inherited < 0 && parent && opens && children.length > 1) box.section = index;
      return box;
    });
    const others = children.slice(shown);
    const sum = (items: number[], column: Int32Array) => items.reduce((all, child) => all + column[child], 0);
    if (others.length > 0) {
      const label = `${digits(others.length)} more`;
      boxes.push(make(restKey(item), item, label, sum(others, hierarchy.weight), sum(others, hierarchy.broken), false));
    }
    const unlisted = hierarchy.unlisted.get(item);
    if (unlisted) {
      const { weight, broken } = unlisted;
      boxes.push(make(restKey(item) - 1, item, `${count(weight, "URL")} not listed`, weight, broken));
    }
    return boxes;
  }
}

const restKey = (item: number) => -2 * (item + 2);
const unplaced = (section: number) => ({ children: [], section, x: 0, y: 0, width: 0 });

/** Leaves take a row each, a parent stands level with the middle of its children, and each level is a column. */
export function layOutBoxes(
  boxes: Box[],
  widthOf: (box: Box) => number,
  gap: number,
): { width: number; height: number } {
  const widths: number[] = [];
  let height = 0;
  let last: Box | undefined;
  for (const box of boxes) {
    widths[box.level] = Math.max(widths[box.level] ?? 0, widthOf(box));
    if (box.children.length > 0) continue;
    if (last && last.parent !== box.parent) height += ROW / 5;
    box.y = height + ROW / 2;
    height += ROW;
    last = box;
  }
  const lefts = [0];
  for (const width of widths) lefts.push(lefts[lefts.length - 1] + width + gap);
  for (let at = boxes.length - 1; at >= 0; at--) {
    const box = boxes[at];
    const { children } = box;
    box.x = lefts[box.level];
    box.width = widths[box.level];
    // Beside a long list the parent stays near the top, where its largest parts are.
    if (children.length > 0) box.y = (children[0].y + children[Math.min(children.length - 1, FIRST_PARTS)].y) / 2;
  }
  return { width: Math.max(0, lefts[lefts.length - 1] - gap), height };
}
