import { type Element, findOutermost, removeAll } from "./tree.js";

/** Finds the main content from the page alone. */
export function singlePageContent(root: Element): Element {
  const mains = findOutermost(root, (element) => element.name === "main" || element.attribute("role") === "main");
  const main = mains.length === 1 ? mains[0] : root;
  removeAll(main, ({ name }) => name === "nav" || name === "footer" || name === "aside");
  return main;
}
