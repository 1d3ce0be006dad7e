import type { Graph } from "../core/graph.js";
import { count } from "../util/text.js";
import type { FormatOptions } from "./options.js";
import { type Box, type Line, type Picture, pictureOf } from "./picture.js";
import { BOX_STYLES, type BoxStyle, type BoxStyleName, LINE_COLORS } from "./styles.js";
import { wellFormed } from "./text.js";

// Many Mermaid viewers refuse more than 500 lines or 50,000 characters, and a diagram cannot raise either limit.
const MAX_LINES = 500;
const MAX_CLICK_TEXT = 20_000;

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

function arrow({ from, to, dashed }: Line): string {
  return `  n${from} ${dashed ? "-.->" : "-->"} n${to}`;
}

function* lines(picture: Picture, limited: boolean): Generator<string> {
  yield "flowchart LR";
  const styles = new Set<BoxStyleName>();
  let clickText = 0;
  for (let at = 0; at < picture.size; at++) {
    const box = picture.box(at);
    styles.add(box.style);
    yield boxLine(`n${at}`, box);
    // Mermaid would read `#name;` in a URL as an entity, and `%%` as the start of a comment.
    const href = box.href.replace(/#.*/, "").replace(/%(?=%)/g, "%25");
    clickText += href.length;
    if (href && (!limited || clickText <= MAX_CLICK_TEXT)) yield `  click n${at} href "${href}"`;
  }

  let drawn = 0;
  let leftOut = 0;
  for (const line of picture.branches()) {
    drawn++;
    yield arrow(line);
  }
  const branches = drawn;
  for (const line of picture.otherLinks()) {
    if (limited && drawn >= MAX_LINES) leftOut++;
    else {
      drawn++;
      yield arrow(line);
    }
  }
  if (drawn > 0) yield `  linkStyle default stroke:${LINE_COLORS.tree},stroke-width:2px`;
  for (let first = branches; first < drawn; first += MAX_LINES) {
    const numbers = Array.from({ length: Math.min(MAX_LINES, drawn - first) }, (_, at) => first + at);
    yield `  linkStyle ${numbers.join(",")} stroke:${LINE_COLORS.other},stroke-width:1px`;
  }

  const caption = [picture.heading, ...picture.caption];
  if (leftOut > 0) caption.push(`Left out, to stay within ${MAX_LINES} lines: ${count(leftOut, "link")}.`);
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
  return lines(pictureOf(graph, options, 0), options.maxNodes !== 0);
}
