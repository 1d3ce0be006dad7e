import { lazyRequire } from "../../util/lazy-require.js";
import { Hint } from "../hints.js";
import { Element, find, isElement, type Node, textOf } from "../tree.js";
import { collapseSpaces } from "../white-space.js";
import { loneDrawingIn, texOfDrawing } from "./katex.js";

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
  if (node.name.startsWith("annotation") || !/^[a-z]+$/.test(node.name)) return "";
  const attributes = ["mathvariant", "open", "close", "separators", "linethickness", "notation", "accent"]
    .filter((name) => node.attribute(name) !== undefined)
    .map((name) => ` ${name}="${escapeXml(node.attribute(name) as string)}"`);
  return `<${node.name}${attributes.join("")}>${node.children.map(toXml).join("")}</${node.name}>`;
}

/** Braces keep the parts of a formula apart where it cannot be converted. */
const toTokens = (node: Node): string => (isElement(node) ? `{${node.children.map(toTokens).join("")}}` : node);

function texOf(math: Element): string {
  const annotation = find(
    math,
    (inner) => inner.name === "annotation" && /tex/i.test(inner.attribute("encoding") ?? ""),
  );
  const own = (annotation && textOf(annotation)) || math.attribute("data-latex") || math.attribute("alttext");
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
  isElement(node) ? node.has(Hint.eyeOnly) || node.name === "svg" || node.name === "mjx-math" : node.trim() === "";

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

const DELIMITED = /^(?:\\\((.*)\\\)|\\\[(.*)\\\]|\$\$(.*)\$\$|\$([^$]*)\$|(\\begin\{.*\}))$/s;

/** Recognises TeX that the page marks as a formula, for a script to typeset. `index` is given for a script. */
export function recogniseTex(element: Element, index = 0): boolean {
  const { name, children } = element;
  const drawing = loneDrawingIn(element);
  if (drawing) {
    becomeFormula(element, texOfDrawing(drawing), element.parent?.attribute("class") === "katex-display");
  } else if (name === "script") {
    const type = element.attribute("type") ?? "";
    if (!type.startsWith("math/tex")) return false;
    // MathJax 2 puts its preview and its drawing before the script.
    for (const node of element.parent?.children.slice(Math.max(0, index - 2), index) ?? [])
      if (isElement(node) && (node.name === "#formula" || /^MathJax|^mjx/.test(node.attribute("class") ?? "")))
        node.clear();
    becomeFormula(element, textOf(element), type.includes("display"));
  } else if (name === "img" && element.attribute("alt")) {
    becomeFormula(element, element.attribute("alt") as string, false);
  } else {
    const at = children.findIndex((child) => !isElement(child) && child.trim() !== "");
    const match = at < 0 || name === "code" || name === "pre" ? null : DELIMITED.exec((children[at] as string).trim());
    if (!match) return false;
    const isInline = match[1] !== undefined || match[4] !== undefined;
    children[at] = becomeFormula(new Element("span"), match.slice(1).join(""), !isInline);
    (children[at] as Element).parent = element;
    return false;
  }
  return true;
}

/** Returns the pattern of the formulas in the running text of a page, if the page loads a script that typesets them. */
export function texDelimiters(scripts: readonly string[]): RegExp | undefined {
  if (!scripts.some((script) => /mathjax|auto-render|renderMathInElement/i.test(script))) return undefined;
  // Each body excludes its own opening delimiter, so a page of unclosed ones is read in linear time.
  const display = String.raw`\$\$([^$]+)\$\$|\\\[((?:(?!\\\[).){1,5000}?)\\\]|\\\(((?:(?!\\\().){1,5000}?)\\\)`;
  const hasDollar = scripts.some((script) => /\[\s*["']\$["']\s*,|left:\s*["']\$["']/.test(script));
  return new RegExp(hasDollar ? String.raw`${display}|(?<!\\)\$([^$]+)\$` : display, "gs");
}

export function splitTex(parent: Element, delimiters: RegExp): void {
  if (!parent.children.some((child) => !isElement(child) && /\$|\\[([]/.test(child))) return;
  const split = (text: string): Node[] => {
    const nodes: Node[] = [];
    let end = 0;
    for (const match of text.matchAll(delimiters)) {
      const formula = becomeFormula(new Element("span"), match.slice(1).join(""), !!(match[1] ?? match[2]));
      nodes.push(text.slice(end, match.index), formula);
      end = match.index + match[0].length;
    }
    return [...nodes, text.slice(end)];
  };
  parent.adopt(parent.children.flatMap((child) => (isElement(child) ? [child] : split(child))));
}
