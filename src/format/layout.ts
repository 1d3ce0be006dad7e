import type { Line, Picture } from "./picture.js";

// These sizes are in points.
const ROW_HEIGHT = 28;
const COLUMN_GAP = 110;
const ARROW_LENGTH = 6;

/**
 * `dot` reserves space wherever a line crosses a level. The menu links of a small site therefore stretch the picture to
 * several times its height, and those of a long chain of pages take minutes to lay out. Past these limits, the boxes
 * get fixed positions.
 */
const MAX_CROSSINGS = 10;
const MAX_OTHER_LINKS = 40;

/** Gives the Graphviz attributes that fix the position of each box and line. */
export interface FixedLayout {
  box(box: number): string;
  line(line: Line): string;
}

/** Estimates the width of a label in inches. CJK characters count double. */
export function widthInInches(text: string): number {
  return 0.09 * (text.length + (text.match(/[\u2e80-\ud7ff]/g)?.length ?? 0));
}

function isCrowded(picture: Picture, levels: Int32Array): boolean {
  let crossings = 0;
  let lines = 0;
  for (const { from, to } of picture.otherLinks()) {
    crossings += Math.max(0, Math.abs(levels[from] - levels[to]) - 1);
    if (crossings > MAX_CROSSINGS || ++lines > MAX_OTHER_LINKS) return true;
  }
  return false;
}

/** Gives each level a column and each leaf a row. It returns undefined if `dot` can lay the picture out well. */
export function fixedLayoutOf(picture: Picture): FixedLayout | undefined {
  const { size } = picture;
  const parents = new Int32Array(size).fill(-1);
  const levels = new Int32Array(size);
  for (const { from, to } of picture.branches()) {
    parents[to] = from;
    levels[to] = levels[from] + 1;
  }
  if (picture.folded || !isCrowded(picture, levels)) return undefined;

  // Boxes are in preorder, so the leaves under each box take consecutive rows.
  const first = new Int32Array(size);
  const widths: number[] = [];
  for (let box = 0, row = 0; box < size; box++) {
    first[box] = row;
    if (parents[box + 1] !== box) row++;
    const width = (levels[box] === 0 ? 90 : 72) * widthInInches(picture.label(box)) + 24;
    widths[levels[box]] = Math.max(2 * Math.round(width / 2), widths[levels[box]] ?? 0);
  }
  const last = first.slice();
  for (let box = size - 1; box > 0; box--) {
    if (parents[box] >= 0) last[parents[box]] = Math.max(last[parents[box]], last[box]);
  }
  const lefts = [0];
  for (const [level, width] of widths.entries()) lefts.push(lefts[level] + width + COLUMN_GAP);

  const y = (box: number) => (-ROW_HEIGHT / 2) * (first[box] + last[box]);
  const west = (box: number) => lefts[levels[box]];
  const east = (box: number) => west(box) + widths[levels[box]];
  return {
    box: (box) => `pos="${(west(box) + east(box)) / 2},${y(box)}", width=${((east(box) - west(box)) / 72).toFixed(2)}`,
    line({ from, to, kind }) {
      const span = levels[to] - levels[from];
      const x1 = span < 0 ? west(from) : east(from);
      const tip = span > 0 ? west(to) : east(to);
      const x2 = tip + (span > 0 ? -ARROW_LENGTH : ARROW_LENGTH);
      // Without an offset, a link to the parent would hide under the branch, and a long link behind a row of boxes.
      const [y1, y2] = kind === "other" ? [y(from) - 6, y(to) - 6] : [y(from), y(to)];
      const sag = Math.abs(span) > 1 ? Math.min(200, 12 * Math.abs(span)) : 0;
      const middle = Math.round(
        span === 0 ? x1 + Math.min(COLUMN_GAP - 10, 20 + Math.abs(y1 - y2) / 4) : (x1 + x2) / 2,
      );
      return `pos="e,${tip},${y2} ${x1},${y1} ${middle},${y1 - sag} ${middle},${y2 - sag} ${x2},${y2}"`;
    },
  };
}
