import { inSlices } from "../../white-space.js";

/** Every line repeats the indentation of its containers, so lists and quotes deeper than this are not indented further. */
const MAX_NESTING = 10;

export interface Container {
  /** What starts the container's first line, such as `- `, and what starts the others. */
  readonly marker: string;
  readonly indent: string;
  /** Whether the container is a list item that may follow the previous line without a blank one. */
  readonly tight: boolean;
}

/** Writes blocks of Markdown inside list items and quotes. A container that gets no block leaves no trace. */
export class BlockWriter {
  #markdown = "";
  readonly #containers: Container[] = [];
  /** How many of the containers have had their marker written. */
  #started = 0;
  #blocks = 0;
  /** The sign of the list that was written last, and where that ended. */
  #lastList = { sign: "", depth: 0, blocks: 0 };

  /** The number of blocks written so far. */
  get count(): number {
    return this.#blocks;
  }

  get inListItem(): boolean {
    return this.#started === this.#containers.length && this.#containers.at(-1)?.indent[0] === " ";
  }

  /** Writes a list with the first of two signs, or with the second if a parser would join it to the list before. */
  list(signs: string, write: (sign: string) => void): void {
    const [last, depth, before] = [this.#lastList, this.#containers.length, this.#blocks];
    const isAdjacent = last.blocks === before && last.depth === depth && this.#started === depth;
    const sign = signs[isAdjacent && last.sign === signs[0] ? 1 : 0];
    write(sign);
    if (this.#blocks > before) this.#lastList = { sign, depth, blocks: this.#blocks };
  }

  within(container: Container, write: () => void): void {
    const nests = this.#containers.length < MAX_NESTING;
    if (nests) this.#containers.push(container);
    write();
    if (nests) this.#containers.pop();
    this.#started = Math.min(this.#started, this.#containers.length);
  }

  write(block: string): void {
    const containers = this.#containers;
    let outer = "";
    let markers = "";
    let indent = "";
    for (let depth = 0; depth < containers.length; depth++) {
      if (depth < this.#started) outer += containers[depth].indent;
      else markers += containers[depth].marker;
      indent += containers[depth].indent;
    }
    const isTight = this.#started < containers.length && containers[this.#started].tight;
    if (this.#blocks++ > 0) this.#markdown += isTight ? "\n" : outer === "" ? "\n\n" : `\n${outer.trimEnd()}\n`;
    this.#started = containers.length;
    this.#markdown += indent === "" ? block : outer + markers + indentLines(block, indent);
  }

  toString(): string {
    return this.#blocks === 0 ? "" : `${this.#markdown}\n`;
  }
}

function indentLines(block: string, indent: string): string {
  if (!block.includes("\n")) return block;
  if (!block.includes("\n\n")) return inSlices(block, (slice) => slice.replaceAll("\n", `\n${indent}`));
  const blank = `\n${indent.trimEnd()}`;
  return inSlices(block, (slice) => slice.replace(/\n(?=(\n)?)/g, (_, next) => (next ? blank : `\n${indent}`)));
}
