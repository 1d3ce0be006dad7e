const SLOTS = 1 << 16;
const MAX_CACHED_LENGTH = 512;

/** Caches the text of recent nodes in bounded memory. This pays because most links point to a few pages. */
export function memo(textOf: (node: number) => string): (node: number) => string {
  const nodes = new Int32Array(SLOTS).fill(-1);
  const missed = new Int32Array(SLOTS).fill(-1);
  const texts = new Array<string>(SLOTS);
  return (node) => {
    const slot = node & (SLOTS - 1);
    if (nodes[slot] === node) return texts[slot];
    const text = textOf(node);
    // A text is cached on its second miss in a row. Caching one that is used once only burdens the garbage collector.
    if (missed[slot] === node && text.length <= MAX_CACHED_LENGTH) {
      nodes[slot] = node;
      texts[slot] = text;
    }
    missed[slot] = node;
    return text;
  };
}
