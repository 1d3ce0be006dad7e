import { lazyRequire } from "../../util/lazy-require.js";
import { Hint } from "../hints.js";
import { parseContent } from "../parse/index.js";
import { Element, find, findOutermost, isCell, isElement, type Node, textOf } from "../tree.js";
import { collapseSpaces } from "../white-space.js";
import { loneDrawingIn, texOfDrawing } from "./katex.js";
import { drawingsIn, mathMlOf } from "./mathjax.js";

const converter = lazyRequire<typeof import("mathml-to-latex")>("mathml-to-latex");

/** The converter's cost grows faster than its input, so longer MathML is written as its tokens. */
const MAX_MATHML_LENGTH = 50_000;
const MAX_WRAPPERS = 4;
const MAX_WRAPPER_NODES = 8;

function becomeFormula(element: Element, tex: string, isDisplay: boolean): Element {
  // A comment ends with its line, and the formula is about to lose its lines.
  const line = collapseSpaces(tex.replace(/(?<!\\)%.*/g, (comment) => (tex.includes("\n") ? "" : comment))).trim();
  const bare = /^\{\\(?:display|text)style (.*)\}$/.exec(line)?.[1].trim() ?? line;
  element.become("#formula", isDisplay ? ["display", "block"] : [], [bare]);
  element.hints = 0;
  return element;
}

const escapeXml = (text: string): string => text.replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`);

function toXml(node: Node): string {
  if (!isElement(node)) return escapeXml(node);
  // Pages that were XML still have the prefix of a namespace.
  const name = node.name.slice(node.name.indexOf(":") + 1);
  if (name.startsWith("annotation") || !/^[a-z]+$/.test(name)) return "";
  // The converter would join the states of an action with arrows, and leaves a string out.
  if (name === "maction") return toXml(node.children.find(isElement) ?? "");
  if (name === "ms") return `<mtext>"${escapeXml(textOf(node))}"</mtext>`;
  // The label of an equation comes first, where it would read as a factor.
  if (name === "mlabeledtr") {
    const [label, ...cells] = node.children.filter(isElement).map(toXml);
    return `<mtr>${cells.join("")}${label ?? ""}</mtr>`;
  }
  const attributes = ["mathvariant", "open", "close", "separators", "linethickness", "notation", "accent"]
    .filter((key) => node.attribute(key) !== undefined)
    .map((key) => ` ${key}="${escapeXml(node.attribute(key) as string)}"`);
  return `<${name}${attributes.join("")}>${node.children.map(toXml).join("")}</${name}>`;
}

/** Braces keep the parts of a formula apart where it cannot be converted. */
const toTokens = (node: Node): string => (isElement(node) ? `{${node.children.map(toTokens).join("")}}` : node);

const isSpoken = (text: string): boolean => !/[\\^_]/.test(text) && /[a-z]{3} [a-z\d]|[a-z\d] [a-z]{3}/i.test(text);

function texOf(math: Element): string {
  const annotation = find(
    math,
    (inner) => inner.name === "annotation" && /tex/i.test(inner.attribute("encoding") ?? ""),
  );
  // `alttext` may also be a sentence for screen readers.
  const alt = math.attribute("alttext") ?? "";
  const own = (annotation && textOf(annotation)) || math.attribute("data-latex") || (isSpoken(alt) ? "" : alt);
  if (own) return own;
  const [xml, { MathMLToLaTeX }] = [toXml(math), converter()];
  try {
    return (xml.length <= MAX_MATHML_LENGTH && MathMLToLaTeX.convert(xml)) || toTokens(math);
  } catch {
    return toTokens(math);
  }
}

/** A typesetter puts its drawing of a formula beside the MathML, and hides that from screen readers. */
const isDrawing = (node: Node): boolean =>
  isElement(node)
    ? node.has(Hint.eyeOnly | (node.name === "img" ? Hint.formula : 0)) ||
      node.name === "svg" ||
      node.name === "mjx-math"
    : node.trim() === "";

export function recogniseMathMl(math: Element): void {
  let formula = math;
  let isDisplay = math.attribute("display") === "block";
  for (let inner = math, left = MAX_WRAPPERS; inner.parent && left-- > 0; inner = inner.parent) {
    const { name, children } = inner.parent;
    if (
      name !== "span" &&
      !name.includes("-") &&
      !(name === "div" && (inner.parent.has(Hint.formula) || inner.has(Hint.formula)))
    )
      break;
    if (children.length > MAX_WRAPPER_NODES || !children.every((node) => node === inner || isDrawing(node))) break;
    formula = inner.parent;
    isDisplay ||= formula.attribute("display") === "true";
  }
  const tex = texOf(math);
  math.clear();
  becomeFormula(formula, tex, isDisplay);
}

/** Recognises MathJax's outer element, unless it has MathML. */
export function recogniseMathJax(container: Element): boolean {
  const drawings = find(container, ({ name }) => name === "math") ? [] : drawingsIn(container);
  if (drawings.length === 0) return false;
  const tex = drawings[0].attribute("data-latex") || texOf(new Element("math").adopt(drawings.map(mathMlOf)));
  becomeFormula(container, tex, container.attribute("display") === "true");
  return true;
}

/** Writes each row of a table that only aligns equations as a line. */
export function recogniseEquations(table: Element): void {
  if (find(table, ({ name }) => name === "th") || !find(table, ({ name }) => /^(math|mjx-container)$/.test(name)))
    return;
  for (const cell of findOutermost(table, isCell)) cell.become("span", [], [...cell.children, " "]);
  table.become("div");
}

const DELIMITED = /^(?:\\\((.*)\\\)|\\\[(.*)\\\]|\$\$(.*)\$\$|\$([^$]*)\$|(\\begin\{.*\}))$/s;
/** Neither a path, a regular expression nor a shell's variable has any of these. */
const TEX_SIGN =
  /\\(?:d?frac|sqrt|sum|int|prod|math[a-z]{2,4}|operatorname|begin|left|cdot|times|infty|partial|leq?|geq?|alpha|beta|gamma|delta|theta|lambda|mu|pi|sigma|omega)(?![a-z\\])/;

function becomeDelimited(element: Element, text: string): Element | undefined {
  const match = DELIMITED.exec(text.trim());
  return match ? becomeFormula(element, match.slice(1).join(""), (match[1] ?? match[4]) === undefined) : undefined;
}

/** Recognises the picture of a formula by the TeX in its `alt`. One that is described in words stays a picture. */
export function recognisePicture(image: Element): void {
  const alt = image.attribute("alt") ?? "";
  if (!(image.has(Hint.formula) ? alt !== "" && !isSpoken(alt) : TEX_SIGN.test(alt))) return;
  if (!becomeDelimited(image, alt)) becomeFormula(image, alt, false);
}

export function recogniseTexScript(script: Element, index: number): void {
  const type = script.attribute("type") ?? "";
  if (!type.startsWith("math/") || script.children.length === 0) return;
  // MathJax 2 puts its preview and its drawing straight before the script.
  for (const node of script.parent?.children.slice(Math.max(0, index - 3), index).reverse() ?? []) {
    if (!isElement(node) && node.trim() === "") continue;
    if (!isElement(node) || fromScripts.has(node)) break;
    if (node.name === "#formula" || /^MathJax|^mjx/.test(node.attribute("class") ?? "")) node.clear();
  }
  const source = textOf(script);
  const math = type.startsWith("math/mml") && find(parseContent(source).root, ({ name }) => name === "math");
  fromScripts.add(becomeFormula(script, math ? texOf(math) : source, type.includes("display")));
}
const fromScripts = new WeakSet<Element>();

/** Recognises TeX that the page marks as a formula, for a script to typeset. It returns whether that was all of the element. */
export function recogniseTex(element: Element): boolean {
  const { name, children } = element;
  const classes = element.attribute("class") ?? "";
  const isDisplay = element.isBlock || /display|block/.test(classes);
  const own = element.attribute("data-latex") || element.attribute("data-tex") || element.attribute("data-math");
  const drawing = loneDrawingIn(element);
  if (own && name !== "math" && !name.startsWith("mjx-")) return !!becomeFormula(element, own, isDisplay);
  if (drawing)
    return !!becomeFormula(element, texOfDrawing(drawing), element.parent?.attribute("class") === "katex-display");
  const at = children.findIndex((child) => !isElement(child) && child.trim() !== "");
  if (at < 0 || name === "pre" || (name === "code" && !/math-(inline|display)/.test(classes))) return false;
  const text = children[at] as string;
  const formula = becomeDelimited(new Element("span"), text);
  if (formula) {
    children[at] = Object.assign(formula, { parent: element });
    return false;
  }
  const isBare =
    children.length === 1 &&
    /(^| )math(-inline|-display)?( |$)/.test(classes) &&
    /^[^$]*[\\^_][^$]*$/.test(text.slice(0, 500));
  return isBare && !/\\[([]/.test(text) && !!becomeFormula(element, text, isDisplay);
}

/** Each body excludes its own opening delimiter, so a page of unclosed ones is read in linear time. */
const IN_TEXT = String.raw`\$\$([^$]+)\$\$|\\\[((?:(?!\\\[).){1,5000}?)\\\]|(\\begin\{(?<name>[a-zA-Z]+\*?)\}(?:(?!\\begin\{\k<name>\}).){1,5000}?\\end\{\k<name>\})|\\\(((?:(?!\\\().){1,5000}?)\\\)`;
const WITH_ANY_DOLLARS = new RegExp(String.raw`${IN_TEXT}|(?<!\\)\$([^$]+)\$`, "gs");
/** Two prices are no formula, because a dollar sign that ends one follows no space and precedes no digit. */
const WITH_TIGHT_DOLLARS = new RegExp(String.raw`${IN_TEXT}|(?<![\\\w])\$(?![\s{(])([^$]+)(?<![\s/\\])\$(?!\w)`, "gs");
/** A command between delimiters shows TeX, and so does a span that holds nothing else. Few pages have even their starts. */
const TEX_IN_PAGE = [
  [
    "\\",
    new RegExp(
      String.raw`${TEX_SIGN.source}(?<=(?:\$|\\[([])[^<>$"]{0,200})(?:(?!\\[([])[^<>$"]){0,200}(?:\$|\\[)\]])`,
    ),
  ],
  ["$</span>", /<span>\$[^$<\s][^$<]*\$<\/span>/],
] as const;

/** Returns the pattern of the formulas in running text, if the page loads a script that typesets them or plainly has some. */
export function texDelimiters(scripts: readonly string[], html: string): RegExp | undefined {
  const isTypeset = scripts.some((script) => /mathjax|auto-render|renderMathInElement/i.test(script));
  if (!isTypeset)
    return TEX_IN_PAGE.some(([start, pattern]) => html.includes(start) && pattern.test(html))
      ? WITH_TIGHT_DOLLARS
      : undefined;
  const hasDollar = scripts.some((script) => /\[\s*["']\$["']\s*,|left:\s*["']\$["']/.test(script));
  return hasDollar ? WITH_ANY_DOLLARS : WITH_TIGHT_DOLLARS;
}

/** It stands for a `<br>`, across which a formula may run. The parser leaves none in a text. */
const BREAK = "\0";

export function splitTex(parent: Element, delimiters: RegExp): void {
  if (!parent.children.some((child) => !isElement(child) && /\$|\\[([b]/.test(child))) return;
  const nodes: Node[] = [];
  let text = "";
  const addText = (part: string): void => {
    for (const [at, line] of part.split(BREAK).entries())
      nodes.push(...(at > 0 ? [new Element("br")] : []), ...(line ? [line] : []));
  };
  const split = (): void => {
    let end = 0;
    for (const { 0: all, 1: dollars, 2: brackets, 3: environment, 5: inline, 6: short, index } of text.matchAll(
      delimiters,
    )) {
      const display = dollars ?? brackets ?? environment;
      addText(text.slice(end, index));
      nodes.push(becomeFormula(new Element("span"), (display ?? inline ?? short).replaceAll(BREAK, "\n"), !!display));
      end = index + all.length;
    }
    addText(text.slice(end));
    text = "";
  };
  for (const child of parent.children) {
    if (!isElement(child) || child.name === "br") text += isElement(child) ? BREAK : child;
    else {
      split();
      nodes.push(child);
    }
  }
  split();
  parent.adopt(nodes);
}
