// Reads MathML back from MathJax's drawing, in HTML or in SVG, for a page that has no other form of a formula.

import { descendants, Element, findOutermost, isElement, textOf } from "../tree.js";

/** Each part of the drawing names the MathML element that it shows. The other elements only lay those out. */
const kindOf = (part: Element): string | undefined =>
  part.attribute("data-mml-node")?.toLowerCase() ?? /^mjx-(m(?!ark|id$)[a-z]+|texatom)$/.exec(part.name)?.[1];

const partsOf = (drawing: Element): Element[] => findOutermost(drawing, (part) => kindOf(part) !== undefined);

/** A long bracket is drawn in pieces, of which the first tells which it is. The last two are in MathJax's own font. */
const BRACKETS = new Map(Array.from("⎛⎞⎡⎤⎧⎫∣\ue150\ue152", (piece, at) => [piece, "()[]{}|⏞⏟"[at]]));

function glyphOf(part: Element): string {
  if (part.name === "text" || part.name === "mjx-utext") return textOf(part);
  const hex = part.attribute("data-c") ?? /\bmjx-c([\dA-F]+)\b/.exec(part.attribute("class") ?? "")?.[1] ?? "";
  const code = Number.parseInt(hex, 16);
  return code <= 0x10ffff ? String.fromCodePoint(code) : "";
}

function tokenOf(token: Element): string {
  const inner = descendants(token);
  const glyphs = inner.map(glyphOf).filter(Boolean);
  const isStretched = inner.some(({ name }) => name === "svg") || (glyphs.length > 1 && BRACKETS.has(glyphs[0]));
  const text = isStretched ? (BRACKETS.get(glyphs[0]) ?? glyphs[0] ?? "") : glyphs.join("");
  // Letters are drawn with the italics of Unicode. Other alphabets, as that of ℝ, have a meaning.
  return text.replace(/[ℎ𝐴-𝑧𝛢-𝜔]/gu, (letter) => letter.normalize("NFKC"));
}

const heightOf = (part: Element): number =>
  Number(/translate\([-\d.]+[, ]+([-\d.]+)/.exec(part.attribute("transform") ?? "")?.[1] ?? 0);

/** Returns the operands in the order of MathML, which is not the one in which they are drawn. */
function operandsOf(drawing: Element, kind: string): Element[] {
  const parts = partsOf(drawing);
  const at = (...places: number[]) => places.flatMap((place) => parts[place] ?? []);
  if (!drawing.name.startsWith("mjx-")) {
    if (kind === "msqrt" || kind === "mroot") return parts.slice(0, -1);
    const hasLimits = kind === "msubsup" || kind === "munderover";
    return hasLimits ? [...at(0), ...at(1, 2).sort((a, b) => heightOf(a) - heightOf(b))] : parts;
  }
  if (kind === "msqrt") return parts.slice(1);
  if (kind === "munderover") return parts.length === 2 ? [...partsOf(parts[1]), parts[0]] : parts;
  return kind === "msubsup" ? at(0, 2, 1) : kind === "mover" ? at(1, 0) : kind === "mroot" ? at(2, 0) : parts;
}

const isRule = (part: Element): boolean =>
  part.name === "rect" || (part.name === "mjx-frac" && part.attribute("atop") === undefined);

export function mathMlOf(drawing: Element): Element {
  let kind = kindOf(drawing) ?? "mrow";
  if (/^(mi|mn|mo|mtext|ms)$/.test(kind)) return new Element(kind).adopt([tokenOf(drawing)]);
  // In a line of text, the limits of a sum are drawn as its scripts.
  if (drawing.attribute("limits") === "false") kind = kind.replace("under", "sub").replace("over", "sup");
  const operands = operandsOf(drawing, kind).map(mathMlOf);
  // The label of an equation lies outside its row.
  const inRow = (part: Element) => (kind === "mtable" && part.name === "mtd" ? new Element("mtr").adopt([part]) : part);
  const isBinomial = kind === "mfrac" && !drawing.children.filter(isElement).some(isRule);
  const name = kind === "texatom" || kind === "math" ? "mrow" : kind === "mlabeledtr" ? "mtr" : kind;
  return new Element(name, isBinomial ? ["linethickness", "0"] : []).adopt(operands.map(inRow));
}

/** Returns the drawings in MathJax's outer element. A formula that may break across lines has several. */
export const drawingsIn = (container: Element): Element[] =>
  findOutermost(container, (part) => kindOf(part) === "math");
