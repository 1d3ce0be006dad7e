import { parse } from "parse5";

const spell = (name, attributes, inner) =>
  `<${name}${attributes.map((pair) => ` ${pair.join("=")}`).join("")}>${inner}</>`;
/** White space between the head and the body, or between frames, is part of no text. */
const holdsText = (name) => name !== "html" && name !== "frameset";

/** Spells out a tree of the parser for content. */
export function shapeOf({ name, attributes, children }) {
  if (name.startsWith("#boundary")) return "";
  const pairs = attributes.flatMap((key, at) => (at % 2 === 0 ? [[key, attributes[at + 1]]] : []));
  const inner = children.map((child) => (typeof child !== "string" ? shapeOf(child) : holdsText(name) ? child : ""));
  return spell(name, pairs, inner.join(""));
}

const lower = (name) => name.replace(/[A-Z]/g, (letter) => letter.toLowerCase());

/** Spells out the tree that parse5 builds, in the same way. */
export function shapeByParse5(html) {
  function shape(node) {
    if (node.nodeName === "#text") return holdsText(node.parentNode.nodeName) ? node.value : "";
    if (!node.childNodes) return "";
    const pairs = (node.attrs ?? []).map(({ name, value }) => [lower(name), value]);
    return spell(lower(node.nodeName), pairs, (node.content ?? node).childNodes.map(shape).join(""));
  }
  return shape(parse(html));
}
