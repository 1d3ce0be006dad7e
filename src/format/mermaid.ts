import type { Graph } from "../core/graph.js";
import { OPTIONS } from "../options/table.js";
import { count } from "../util/text.js";
import { columnsOf, MAX_ROWS } from "./columns.js";
import type { FormatOptions } from "./options.js";
import { type Box, type Line, type Picture, pictureOf } from "./picture.js";
import { BOX_STYLES, type BoxStyle, type BoxStyleName, LINE_COLORS } from "./styles.js";
import { wellFormed } from "./text.js";

// Many Mermaid viewers refuse more than 500 lines or 50,000 characters, and a diagram cannot raise either limit.
const MAX_LINES = 500;
const MAX_CHARACTERS = 50_000;
/** Mermaid gives every line a lane of its own, so more links than this scatter the boxes of all but a small picture. */
const MAX_OTHER_LINKS = 40;
/** The default spacing gives each box a row of about 100 px, and wraps its label. */
const COMPACT = `---
config:
  flowchart: { nodeSpacing: 6, rankSpacing: 70, padding: 6, wrappingWidth: 500 }
---`;

/** Mermaid reads Markdown, HTML and directives in a label, so nearly all ASCII punctuation becomes an entity. */
function escaped(text: string): string {
  return wellFormed(text)
    .replace(/[^\p{L}\p{M}\p{N} ,./?=()…-]|^[\s-]|(?<=^\d+)[.)](?= )|(?<=direction)\s/gu, (char) => {
      return `#${char.codePointAt(0)};`;
    })
    .trim();
}

function boxLine(id: string, { label, note, style }: Pick<Box, "label" | "note" | "style">): string {
  const text = note ? `${label && `<b>${escaped(label)}</b> `}${escaped(note)}` : escaped(label);
  return `  ${id}("${text || " "}"):::${style}Box`;
}

/** Mermaid puts the start of a line on the left, so a branch that grows to the left is written backwards. */
function arrow({ from, to, dashed }: Line, columns?: Int32Array): string {
  if (columns && columns[to] < 0) return `  n${to} ${dashed ? "-.-" : "---"} n${from}`;
  return `  n${from} ${dashed ? "-.->" : "-->"} n${to}`;
}

function treeColumnsOf(picture: Picture): Int32Array {
  const parents = new Array<number>(picture.size).fill(-1);
  for (const { from, to } of picture.branches()) parents[to] = from;
  return columnsOf(parents);
}

interface Limits {
  readonly maxOtherLinks: number;
  /** The number of characters that the links of the boxes may take. */
  readonly clickRoom: number;
  /** The picture was folded further than was asked. */
  readonly isReduced: boolean;
}

const UNLIMITED: Limits = {
  maxOtherLinks: Number.POSITIVE_INFINITY,
  clickRoom: Number.POSITIVE_INFINITY,
  isReduced: false,
};

function* lines(picture: Picture, { maxOtherLinks, clickRoom, isReduced }: Limits): Generator<string> {
  if (picture.folded || picture.size > MAX_ROWS) yield COMPACT;
  yield "flowchart LR";
  const styles = new Set<BoxStyleName>();
  let clickText = 0;
  for (let at = 0; at < picture.size; at++) {
    const box = picture.box(at);
    styles.add(box.style);
    yield boxLine(`n${at}`, box);
    if (!box.href) continue;
    // Mermaid would read `#name;` in a URL as an entity, and `%%` as the start of a comment.
    const click = `  click n${at} href "${box.href.replace(/#.*/, "").replace(/%(?=%)/g, "%25")}"`;
    clickText += click.length + 1;
    if (clickText <= clickRoom) yield click;
  }

  let others = 0;
  for (const _ of picture.otherLinks()) others++;
  const leftOut = others > maxOtherLinks ? others : 0;
  const columns = others === leftOut ? treeColumnsOf(picture) : undefined;
  let branches = 0;
  for (const line of picture.branches()) {
    branches++;
    yield arrow(line, columns);
  }
  if (leftOut === 0) for (const line of picture.otherLinks()) yield arrow(line);
  const drawn = branches + others - leftOut;
  if (drawn > 0) yield `  linkStyle default stroke:${LINE_COLORS.tree},stroke-width:2px`;
  for (let first = branches; first < drawn; first += MAX_LINES) {
    const numbers = Array.from({ length: Math.min(MAX_LINES, drawn - first) }, (_, at) => first + at);
    yield `  linkStyle ${numbers.join(",")} stroke:${LINE_COLORS.other},stroke-width:1px`;
  }

  const caption = [picture.heading, ...picture.caption];
  if (leftOut > 0) caption.push(`Not drawn: ${count(leftOut, "link")} besides the tree.`);
  if (isReduced) caption.push("Folded further, to stay within Mermaid's limits of 500 lines and 50,000 characters.");
  yield '  subgraph legend [" "]';
  yield `  caption["${caption.filter(Boolean).map(escaped).join("<br>")}"]`;
  for (const style of styles) {
    if (BOX_STYLES[style].legend) yield boxLine(`${style}Key`, { label: BOX_STYLES[style].legend, note: "", style });
  }
  yield "  end";
  yield `  style legend fill:#ffffff,stroke:${BOX_STYLES.rest.border}`;
  yield `  style caption fill:none,stroke:none,color:${BOX_STYLES.page.note}`;
  for (const name of styles) {
    const { fill, border, text, dashed }: BoxStyle = BOX_STYLES[name];
    yield `  classDef ${name}Box fill:${fill},stroke:${border},color:${text}${dashed ? ",stroke-dasharray:4 3" : ""}`;
  }
}

export function mermaid(graph: Graph, options: FormatOptions): Iterable<string> {
  // Every line affects Mermaid's layout, so lines between sections would distort the tree.
  const draw = (maxNodes: number) => pictureOf(graph, { ...options, maxNodes }, 0);
  const wanted = options.maxNodes ?? OPTIONS.maxNodes.default;
  if (wanted === 0) return lines(draw(0), UNLIMITED);
  // A tree has one box more than it has lines.
  for (let maxNodes = Math.min(wanted, MAX_LINES + 1); ; ) {
    const picture = draw(maxNodes);
    const maxOtherLinks = Math.min(MAX_LINES + 1 - picture.size, picture.size > MAX_ROWS ? MAX_OTHER_LINKS : MAX_LINES);
    const limits = { maxOtherLinks, clickRoom: 0, isReduced: picture.folded && maxNodes < wanted };
    const length = [...lines(picture, limits), ""].join("\n").length;
    if (length <= MAX_CHARACTERS) return lines(picture, { ...limits, clickRoom: MAX_CHARACTERS - length });
    maxNodes = Math.max(1, Math.floor((0.9 * picture.size * MAX_CHARACTERS) / length));
  }
}
