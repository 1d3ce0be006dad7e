/** A tree with more rows than this grows to both sides of its root. */
export const MAX_ROWS = 16;

/**
 * Returns the column of each box, given the parents of boxes in preorder. The second half of the root's branches go on
 * its left, in negative columns, so that a tall picture fits a screen.
 */
export function columnsOf(parents: readonly number[]): Int32Array {
  const rows = new Int32Array(parents.length);
  for (let at = parents.length - 1; at > 0; at--) {
    rows[at] ||= 1;
    rows[Math.max(0, parents[at])] += rows[at];
  }
  const twoSided = rows[0] > MAX_ROWS && parents.lastIndexOf(-1) === 0;
  const columns = new Int32Array(parents.length);
  let before = 0;
  for (const [at, parent] of parents.entries()) {
    if (parent > 0) columns[at] = columns[parent] + (columns[parent] < 0 ? -1 : 1);
    else if (parent === 0) {
      columns[at] = twoSided && before > 0 && 2 * before + rows[at] > rows[0] ? -1 : 1;
      before += rows[at];
    }
  }
  return columns;
}
