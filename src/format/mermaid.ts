import type { Graph } from "../core/graph.js";
import { count } from "../util/text.js";
import { LINE_COLORS, LOOKS, type Look, type LookName } from "./looks.js";
import type { FormatOptions } from "./options.js";
import { type Box, type Line, type Picture, pictureOf } from "./picture.js";
import { wellFormed } from "./text.js";

// Many Mermaid viewers refuse more than 500 lines or 50,000 characters, and a diagram cannot raise either limit.
const MAX_LINES = 500;
const MAX_CLICK_TEXT = 20_000;

/** A label is Markdown with HTML and directives in it, so nearly all ASCII punctuation becomes an entity. */
function escaped(text: string): string {
  return wellFormed(text)
    .replace(/[^\p{L}\p{M}\p{N} ,./?=()…-]|^[\s-]|(?<=^\d+)[.)](?= )|(?<=direction)\s/gu, (char) => {
      return `#${char.codePointAt(0)};`;
    })
    .trim();
}

function boxLine(id: string, { label, note, look }: Pick<Box, "label" | "note" | "look">): string {
  const text = note ? `${label && `<b>${escaped(label)}</b> `}${escaped(note)}` : escaped(label);
  return `  ${id}("${text || " "}"):::${look}Box`;
}

function arrow({ from, to, dashed }: Line): string {
  return `  n${from} ${dashed ? "-.->" : "-->"} n${to}`;
}

function* lines(picture: Picture, limited: boolean): Generator<string> {
  yield "flowchart LR";
  const looks = new Set<LookName>();
  let clickText = 0;
  for (let at = 0; at < picture.size; at++) {
    const box = picture.box(at);
    looks.add(box.look);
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
  for (const look of looks) {
    if (LOOKS[look].legend) yield boxLine(`${look}Key`, { label: LOOKS[look].legend, note: "", look });
  }
  yield "  end";
  yield `  style legend fill:#ffffff,stroke:${LOOKS.rest.border}`;
  yield `  style caption fill:none,stroke:none,color:${LOOKS.page.note}`;
  for (const name of looks) {
    const { fill, border, text, dashed }: Look = LOOKS[name];
    yield `  classDef ${name}Box fill:${fill},stroke:${border},color:${text}${dashed ? ",stroke-dasharray:4 3" : ""}`;
  }
}

export function mermaid(graph: Graph, options: FormatOptions): Iterable<string> {
  // Every line has a say in Mermaid's layout, so lines between sections would pull the tree out of shape.
  return lines(pictureOf(graph, options, 0), options.maxNodes !== 0);
}
