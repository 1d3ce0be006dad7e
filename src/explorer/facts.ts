import { printable } from "../util/text.js";
import type { FactName, FactValue } from "./data.js";
import { BATCH_SIZE, type Blocks, clip, type Pieces } from "./texts.js";

/** A column may hold about this many characters, so its texts are clipped sooner on a larger site. */
const MAX_COLUMN_LENGTH = 40_000_000;
const MAX_FACT_LENGTH = 4000;

/** The facts that the table offers as columns. */
export interface FactSource {
  names: readonly string[];
  valuesOf(node: number): (FactValue | undefined)[];
}

export function* factBlocks(nodes: Int32Array, source: FactSource = { names: [], valuesOf: () => [] }): Blocks {
  const maxLength = Math.min(MAX_FACT_LENGTH, Math.floor(MAX_COLUMN_LENGTH / nodes.length));
  const used: FactName[] = [];
  const shown = (value: FactValue | undefined, index: number): FactValue => {
    if (value === undefined || value === null) return null;
    used[index] ??= { name: printable(source.names[index]), numeric: typeof value === "number", index };
    return typeof value === "string" ? printable(clip(value, maxLength)) : value;
  };
  function* lines(): Pieces {
    for (let from = 0; from < nodes.length; from += BATCH_SIZE) {
      const batch = nodes.subarray(from, from + BATCH_SIZE);
      yield Array.from(batch, (node) => `${JSON.stringify(source.valuesOf(node).map(shown))}\n`).join("");
    }
  }
  yield ["facts", lines()];
  yield ["factNames", [JSON.stringify(used.filter(Boolean))]];
}
