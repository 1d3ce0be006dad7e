import type { Graph } from "../core/graph.js";
import { idsOf } from "./ids.js";
import { type FixedLayout, fixedLayoutOf, widthInInches } from "./layout.js";
import { memo } from "./memo.js";
import type { FormatOptions } from "./options.js";
import { type Box, type Line, type Picture, pictureOf } from "./picture.js";
import { BOX_STYLES, type BoxStyle, type BoxStyleName, BROKEN_COLOR, LINE_COLORS } from "./styles.js";
import { wellFormed, xml } from "./text.js";

const KEYWORD = /^(node|edge|graph|digraph|subgraph|strict)$/i;
/** Arial is one of the few fonts whose metrics are built into Graphviz. */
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
function labelOf({ label, note, style }: Box, inches: number): string {
  if (inches === 0 || (!note && style === "start")) return quote(label);
  const width = Math.round(72 * inches) - 24;
  // Graphviz puts a line that contains bold type on a different baseline, so every cell gets a bold space.
  const cell = (align: string, points: number, content: string) =>
    `<td align="${align}" valign="bottom" height="17" width="${points}">${content}<b> </b></td>`;
  const [counts, broken] = note.split(/(?<=,) (?=\S+ broken$)/);
  const brokenCount = broken ? ` <font color="${BROKEN_COLOR}">${broken}</font>` : "";
  const amount = `<font color="${BOX_STYLES[style].note}">${html(counts)}${brokenCount}</font>`;
  const noteWidth = Math.round(72 * widthInInches(note));
  const cells =
    label && note
      ? cell("left", width - noteWidth, `<b>${html(label)}</b>`) + cell("right", noteWidth, amount)
      : cell(note ? "right" : "left", width, note ? amount : html(label));
  return `<<table border="0" cellspacing="0" cellpadding="0"><tr>${cells}</tr></table>>`;
}

function boxAttributes(box: Box, inches = 0): string {
  const style: BoxStyle = BOX_STYLES[box.style];
  let text = `label=${labelOf(box, inches)}`;
  if (inches > 0) text += `, width=${inches.toFixed(2)}`;
  if (box.style !== "page") text += `, color="${style.border}", fillcolor="${style.fill}", fontcolor="${style.text}"`;
  if (box.style === "start") text += ", fontsize=15, height=0.42";
  if (style.dashed) text += ', style="rounded,filled,dashed"';
  if (box.href) text += `, URL=${quote(box.href)}`;
  // Graphviz decodes the entities of a tooltip, and then does not escape text that still looks like one.
  return `${text}, tooltip=${quote(box.tooltip.replaceAll("&", "&amp;"))}`;
}

function lineAttributes(line: Line, layout?: FixedLayout): string[] {
  const { kind, dashed, weight } = line;
  const attributes = dashed ? ["style=dashed"] : [];
  if (kind === "outside") attributes.push(`color="${LINE_COLORS.outside}"`);
  if (weight > 0.002) attributes.push(`penwidth=${(0.8 + 7 * Math.sqrt(weight)).toFixed(1)}`);
  if (layout) attributes.push(layout.line(line));
  return attributes;
}

/** The heading, caption and legend go in the label of the graph, so that every box is a part of the site. */
function captionOf({ heading, caption }: Picture, styles: ReadonlySet<BoxStyleName>, otherLinks: boolean): string {
  const keys = (Object.entries(BOX_STYLES) as [BoxStyleName, BoxStyle][])
    .filter(([name, style]) => styles.has(name) && style.legend)
    .map(([, style]) => {
      const frame = `border="1" color="${style.border}" bgcolor="${style.fill}"${style.dashed ? ' style="dashed"' : ""}`;
      return `<td ${frame}><font color="${style.text}">${style.legend}</font></td>`;
    });
  if (otherLinks) keys.push("<td>faint line: another link</td>");
  const rows = caption.map(html);
  if (heading.trim()) rows.unshift(`<font point-size="16" color="${BOX_STYLES.page.text}">${html(heading)}</font>`);
  if (keys.length > 0) rows.push(`<table border="0" cellspacing="5" cellpadding="3"><tr>${keys.join("")}</tr></table>`);
  const table = rows.map((row) => `    <tr><td>${row}</td></tr>\n`).join("");
  return `<<table border="0" cellspacing="0" cellpadding="2">\n    <tr><td height="14"></td></tr>\n${table}  </table>>`;
}

/** Returns each box's width in inches. Equal widths within a column leave a clear gap for the lines. */
function columnWidths(picture: Picture, columns: Int32Array): number[] {
  const widths = new Map<number, number>();
  for (const [at, column] of columns.entries()) {
    const { label, note } = picture.box(at);
    // An estimate is enough, because Graphviz widens a box to fit its text.
    const width = 0.5 + widthInInches(label + note);
    widths.set(column, Math.max(width, widths.get(column) ?? 0));
  }
  return Array.from(columns, (column) => widths.get(column) ?? 0);
}

/** With `redrawn`, Graphviz only computes the endpoints of the lines, and the caller draws the curves. */
export function* dotLines(picture: Picture, redrawn = false): Generator<string> {
  const plainId = idsOf(picture);
  const id = memo((box) => asId(plainId(box)));
  const edge = (from: number, to: number, attributes: string[]) =>
    `  ${id(from)} -> ${id(to)}${attributes.length > 0 ? ` [${attributes.join(", ")}]` : ""};`;
  const { page } = BOX_STYLES;
  const layout = fixedLayoutOf(picture);
  const { columns } = picture;
  const isLeft = (box: number) => columns !== undefined && columns[box] < 0;
  const widths = columns && columnWidths(picture, columns);

  yield `digraph ${asId(picture.heading || "site")} {`;
  yield `  graph [rankdir=LR, ${picture.folded ? "nodesep=0.08, ranksep=1.1" : "nodesep=0.2, ranksep=0.7"}, pad=0.25, outputorder=edgesfirst, ${FONT}];`;
  if (redrawn) yield '  graph [splines=false, pad="0.8,0.25"];';
  if (layout) yield "  graph [layout=nop2]; // Without this line, dot lays the boxes out afresh.";
  yield `  node [shape=box, style="rounded,filled", height=0.3, width=0.4, margin="0.12,0.04", fontsize=12, ${FONT}];`;
  yield `  node [color="${page.border}", fillcolor="${page.fill}", fontcolor="${page.text}"];`;
  const styles = new Set<BoxStyleName>();
  for (let at = 0; at < picture.size; at++) {
    const box = picture.box(at);
    styles.add(box.style === "large" ? "shut" : box.style);
    yield `  ${id(at)} [${boxAttributes(box, widths?.[at])}${layout ? `, ${layout.box(at)}` : ""}];`;
  }

  const ends = picture.folded ? "dir=none, class=branch" : "arrowsize=0.6, penwidth=1.4";
  yield `  edge [color="${LINE_COLORS.tree}", ${ends}];`;
  for (const line of picture.branches()) {
    const { from, to } = line;
    const attributes = lineAttributes(line, layout);
    // Graphviz tangles the root's many lines if they must all leave from one point.
    const free = from === 0 && !redrawn;
    if (columns && (!free || isLeft(to))) attributes.push("tailport=e");
    if (columns && (!free || !isLeft(to))) attributes.push("headport=w");
    yield isLeft(to) ? edge(to, from, attributes) : edge(from, to, attributes);
  }

  // These lines have no weight and do not affect the ranks, so they cost `dot` almost nothing.
  yield `  edge [color="${LINE_COLORS.other}", arrowsize=0.5, penwidth=0.8, constraint=false, weight=0];`;
  let otherLinks = false;
  for (const line of picture.otherLinks()) {
    otherLinks = true;
    // These lines avoid the branches on the far side of the boxes, but Graphviz cannot route them there itself.
    const side = isLeft(line.from) ? "w" : "e";
    const ports = [`tailport=${side}`, `headport=${side}`, `class=${side}`];
    yield edge(line.from, line.to, redrawn ? ports : lineAttributes(line, layout));
  }
  yield `  graph [fontsize=11, fontcolor="${page.note}", label=${captionOf(picture, styles, otherLinks)}];`;
  yield "}";
}

export function dot(graph: Graph, options: FormatOptions): Iterable<string> {
  return dotLines(pictureOf(graph, options));
}
