import { Hint } from "../hints.js";
import { Trait } from "../tags.js";
import { Element, holds } from "../tree.js";
import { measure, survey } from "./measures.js";

/** Hidden text is taken for the content when it weighs this many times as much as the text that shows. */
const HIDDEN_CONTENT_RATIO = 2;
/** Less hidden prose than this is a notice, such as a request to turn scripts on, unless it has the only title. */
const MIN_HIDDEN_PROSE = 500;

const isHidden = (element: Element): boolean =>
  element.has(Hint.decoration) ||
  (element.has(Hint.hidden) && !element.has(Hint.panel)) ||
  element.is(Trait.unrendered);

/** Removes what a reader does not see, and measures the rest. It returns the blocks that it took out of their places. */
export function removeHidden(root: Element): Map<Element, Element> {
  const blocks = new Map<Element, Element>();
  measure(root, (child) => {
    if (!isHidden(child)) return false;
    if (child.isBlock || child.name === "noscript")
      blocks.set(child, new Element(child.name, child.attributes).adopt(child.children));
    child.clear();
    return true;
  });
  return blocks;
}

/** Some sites send their content in `<noscript>`, or in a hidden block that a script reveals. It stays if little else does. */
export function keepVisible(root: Element): void {
  const blocks = removeHidden(root);
  let hiddenProse = 0;
  for (const block of blocks.values()) {
    removeHidden(block);
    hiddenProse += survey(block);
  }
  const hasTitle = (box: Element) => holds(box, Trait.heading, ({ name, size }) => name === "h1" && size > 0);
  const isPage = ([place, block]: [Element, Element]) => place.isBlock && hasTitle(block);
  if (hiddenProse < MIN_HIDDEN_PROSE && (![...blocks].some(isPage) || hasTitle(root))) return;
  if (hiddenProse < HIDDEN_CONTENT_RATIO * survey(root)) return;
  for (const [place, { name, attributes, children }] of blocks) place.become(name, attributes, children);
  measure(root);
}
