import type { Graph } from "../core/graph.js";
import { idsOf } from "./ids.js";
import { ALARM_COLOR, LINE_COLORS, LOOKS, type Look, type LookName } from "./looks.js";
import { memo } from "./memo.js";
import type { FormatOptions } from "./options.js";
import { type Box, type Line, type Picture, pictureOf } from "./picture.js";
import { inchesOf, type Places, placesOf } from "./places.js";
import { wellFormed, xml } from "./text.js";

const KEYWORD = /^(node|edge|graph|digraph|subgraph|strict)$/i;
/** One of the few fonts whose widths Graphviz knows without measuring them. */
const FONT = "fontname=Arial";

/** Graphviz reads backslash escapes and HTML entities in a quoted string. */
function quote(text: string): string {
  return `"${wellFormed(text).replace(/["\\]/g, "\\$&").replaceAll("&", "&amp;")}"`;
}

function asId(text: string): string {
  return /^[a-z_]\w*$/i.test(text) && !KEYWORD.test(text) ? text : quote(text);
}

function html(text: string): string {
  return xml(text).replaceAll("\\", "\\\\").replaceAll("&apos;", "&#39;");
}

/** In a column of boxes of one width, the names line up on the left and the counts on the right. */
function labelOf({ label, note, look }: Box, inches: number): string {
  if (inches === 0 || (!note && look === "start")) return quote(label);
  const width = Math.round(72 * inches) - 24;
  // Graphviz sets a line with bold type in it on another baseline, so every cell has some.
  const cell = (align: string, points: number, content: string) =>
    `<td align="${align}" valign="bottom" height="17" width="${points}">${content}<b> </b></td>`;
  const [counts, broken] = note.split(/(?<=,) (?=\S+ broken$)/);
  const alarm = broken ? ` <font color="${ALARM_COLOR}">${broken}</font>` : "";
  const amount = `<font color="${LOOKS[look].note}">${html(counts)}${alarm}</font>`;
  const noteWidth = Math.round(72 * inchesOf(note));
  const cells =
    label && note
      ? cell("left", width - noteWidth, `<b>${html(label)}</b>`) + cell("right", noteWidth, amount)
      : cell(note ? "right" : "left", width, note ? amount : html(label));
  return `<<table border="0" cellspacing="0" cellpadding="0"><tr>${cells}</tr></table>>`;
}

function boxAttributes(box: Box, inches = 0): string {
  const look: Look = LOOKS[box.look];
  let text = `label=${labelOf(box, inches)}`;
  if (inches > 0) text += `, width=${inches.toFixed(2)}`;
  if (box.look !== "page") text += `, color="${look.border}", fillcolor="${look.fill}", fontcolor="${look.text}"`;
  if (box.look === "start") text += ", fontsize=15, height=0.42";
  if (look.dashed) text += ', style="rounded,filled,dashed"';
  if (box.href) text += `, URL=${quote(box.href)}`;
  // Graphviz decodes a tooltip's entities, and then trusts what looks like one.
  return `${text}, tooltip=${quote(box.tooltip.replaceAll("&", "&amp;"))}`;
}

function lineAttributes(line: Line, places?: Places): string[] {
  const { kind, dashed, weight } = line;
  const attributes = dashed ? ["style=dashed"] : [];
  if (kind === "outside") attributes.push(`color="${LINE_COLORS.outside}"`);
  if (weight > 0.002) attributes.push(`penwidth=${(0.8 + 7 * Math.sqrt(weight)).toFixed(1)}`);
  if (places) attributes.push(places.line(line));
  return attributes;
}

/** The heading, caption and legend, as the label of the graph: that way every box is a part of the site. */
function captionOf({ heading, caption }: Picture, looks: ReadonlySet<LookName>, otherLinks: boolean): string {
  const keys = (Object.entries(LOOKS) as [LookName, Look][])
    .filter(([name, look]) => looks.has(name) && look.legend)
    .map(([, look]) => {
      const frame = `border="1" color="${look.border}" bgcolor="${look.fill}"${look.dashed ? ' style="dashed"' : ""}`;
      return `<td ${frame}><font color="${look.text}">${look.legend}</font></td>`;
    });
  if (otherLinks) keys.push("<td>faint line: another link</td>");
  const rows = caption.map(html);
  if (heading.trim()) rows.unshift(`<font point-size="16" color="${LOOKS.page.text}">${html(heading)}</font>`);
  if (keys.length > 0) rows.push(`<table border="0" cellspacing="5" cellpadding="3"><tr>${keys.join("")}</tr></table>`);
  const table = rows.map((row) => `    <tr><td>${row}</td></tr>\n`).join("");
  return `<<table border="0" cellspacing="0" cellpadding="2">\n    <tr><td height="14"></td></tr>\n${table}  </table>>`;
}

/** In inches. Boxes of one width in each column leave a clear lane for the lines of a folded picture. */
function columnWidths(picture: Picture, columns: Int32Array): number[] {
  const widths = new Map<number, number>();
  for (const [at, column] of columns.entries()) {
    const { label, note } = picture.box(at);
    // A guess is enough, as a box grows to hold its text.
    const width = 0.5 + inchesOf(label + note);
    widths.set(column, Math.max(width, widths.get(column) ?? 0));
  }
  return Array.from(columns, (column) => widths.get(column) ?? 0);
}

/** With `redrawn`, Graphviz finds only the ends of the lines of a folded picture, and the caller draws the curves. */
export function* dotLines(picture: Picture, redrawn = false): Generator<string> {
  const plainId = idsOf(picture);
  const id = memo((box) => asId(plainId(box)));
  const edge = (from: number, to: number, attributes: string[]) =>
    `  ${id(from)} -> ${id(to)}${attributes.length > 0 ? ` [${attributes.join(", ")}]` : ""};`;
  const { page } = LOOKS;
  const places = placesOf(picture);
  const { columns } = picture;
  const isLeft = (box: number) => columns !== undefined && columns[box] < 0;
  const widths = columns && columnWidths(picture, columns);

  yield `digraph ${asId(picture.heading || "site")} {`;
  yield `  graph [rankdir=LR, ${picture.folded ? "nodesep=0.08, ranksep=1.1" : "nodesep=0.2, ranksep=0.7"}, pad=0.25, outputorder=edgesfirst, ${FONT}];`;
  if (redrawn) yield '  graph [splines=false, pad="0.8,0.25"];';
  if (places) yield "  graph [layout=nop2]; // Without this line, dot lays the boxes out afresh.";
  yield `  node [shape=box, style="rounded,filled", height=0.3, width=0.4, margin="0.12,0.04", fontsize=12, ${FONT}];`;
  yield `  node [color="${page.border}", fillcolor="${page.fill}", fontcolor="${page.text}"];`;
  const looks = new Set<LookName>();
  for (let at = 0; at < picture.size; at++) {
    const box = picture.box(at);
    looks.add(box.look === "large" ? "shut" : box.look);
    yield `  ${id(at)} [${boxAttributes(box, widths?.[at])}${places ? `, ${places.box(at)}` : ""}];`;
  }

  const ends = picture.folded ? "dir=none, class=branch" : "arrowsize=0.6, penwidth=1.4";
  yield `  edge [color="${LINE_COLORS.tree}", ${ends}];`;
  for (const line of picture.branches()) {
    const { from, to } = line;
    const attributes = lineAttributes(line, places);
    // Graphviz makes knots of the root's wide fan if its lines must all leave from one point.
    const free = from === 0 && !redrawn;
    if (columns && (!free || isLeft(to))) attributes.push("tailport=e");
    if (columns && (!free || !isLeft(to))) attributes.push("headport=w");
    yield isLeft(to) ? edge(to, from, attributes) : edge(from, to, attributes);
  }

  // With no weight and no say in the levels, these lines cost `dot` almost nothing.
  yield `  edge [color="${LINE_COLORS.other}", arrowsize=0.5, penwidth=0.8, constraint=false, weight=0];`;
  let otherLinks = false;
  for (const line of picture.otherLinks()) {
    otherLinks = true;
    // On the far side of the boxes they keep clear of the branches, but Graphviz cannot route them there.
    const side = isLeft(line.from) ? "w" : "e";
    const ports = [`tailport=${side}`, `headport=${side}`, `class=${side}`];
    yield edge(line.from, line.to, redrawn ? ports : lineAttributes(line, places));
  }
  yield `  graph [fontsize=11, fontcolor="${page.note}", label=${captionOf(picture, looks, otherLinks)}];`;
  yield "}";
}

export function dot(graph: Graph, options: FormatOptions): Iterable<string> {
  return dotLines(pictureOf(graph, options));
}
