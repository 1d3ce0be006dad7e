const SLOTS = 1 << 16;
const MAX_KEPT_LENGTH = 512;

/** Remembers the text of recent nodes in bounded memory. Most links of a site lead to few of its pages. */
export function memo(textOf: (node: number) => string): (node: number) => string {
  const nodes = new Int32Array(SLOTS).fill(-1);
  const missed = new Int32Array(SLOTS).fill(-1);
  const texts = new Array<string>(SLOTS);
  return (node) => {
    const slot = node & (SLOTS - 1);
    if (nodes[slot] === node) return texts[slot];
    const text = textOf(node);
    // Kept on the second miss in a row: a text that is used once would only burden the garbage collector.
    if (missed[slot] === node && text.length <= MAX_KEPT_LENGTH) {
      nodes[slot] = node;
      texts[slot] = text;
    }
    missed[slot] = node;
    return text;
  };
}
