// MDX rejects a closing tag inside a list item whose element began outside it. The parser accepts that, and if the text
// is not ASCII it then aborts the whole process.

const MARKERS = /^[ \t>]*((?:(?:[-*+]|\d{1,9}[.)])[ \t]+)*)/;
/** The last group is there if the element has no content. */
const TAG = /<(\/?)([\w.:-]*)((?![\w.:-])[^<>]*\/>)?/g;
const FENCE = /^(`{3,}(?=[^`]*$)|~{3,})/;

interface Item {
  /** The column at which its content starts. */
  readonly column: number;
  /** How many elements of each name are open in it. */
  readonly open: Map<string, number>;
}

const widthOf = (indent: string): number => indent.replaceAll("\t", "    ").length;

/** Counts the tags of a line, and returns whether one closes an element that is not open in the item. */
function closesOuter(line: string, { open }: Item): boolean {
  for (const [, slash, name, empty] of line.matchAll(TAG)) {
    const count = (open.get(name) ?? 0) + (slash ? -1 : empty ? 0 : 1);
    if (count < 0 && /^[<{]/.test(line)) return true;
    open.set(name, Math.max(count, 0));
  }
  return false;
}

/** Takes the indentation from each line with such a tag, which ends the list. The text keeps its length. */
export function unindentClosingTags(text: string): string {
  if (!text.includes("</")) return text;
  const items: Item[] = [];
  let fence: string | undefined;
  return text.replace(/.+/g, (line) => {
    const [start, markers] = MARKERS.exec(line) as RegExpExecArray;
    const rest = line.slice(start.length);
    if (rest === "" && markers === "") return line;
    const indent = widthOf(start.slice(0, start.length - markers.length));
    // The end of an item also ends its code.
    if (fence && indent >= (items.at(-1)?.column ?? 0)) {
      if (rest.startsWith(fence) && /^[`~]+\s*$/.test(rest)) fence = undefined;
      return line;
    }
    fence = FENCE.exec(rest)?.[0];
    while (items.length > 0 && items[items.length - 1].column > indent) items.pop();
    if (markers !== "") items.push({ column: widthOf(start), open: new Map() });
    if (items.length === 0 || !closesOuter(rest, items[items.length - 1])) return line;
    items.length = 0;
    return rest.padEnd(line.length);
  });
}
