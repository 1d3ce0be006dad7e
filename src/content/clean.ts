import { weighProse } from "./prose.js";
import { PREFORMATTED, UNRENDERED } from "./tags.js";
import { type Element, placeholder } from "./tree.js";

const HIDDEN_STYLE = /(?:^|[;\s])(?:display ?: ?none|visibility ?: ?hidden)/i;
const HIDDEN_CLASS =
  /(?:^|\s)(?:sr-only|visually-?hidden|screen-reader-text|headerlink|hash-link|header-anchor|mw-editsection|linenos?|lnt|line-numbers-rows|rouge-gutter)(?:\s|$)/;
const PERMALINK_MARK = /^\s*(?:[¶#§\u200b\ue000-\uf8ff]|🔗|⚓\ufe0e?)\s*$/u;

function isPermalink(anchor: Element): boolean {
  let node = anchor.children[0];
  if (anchor.children.length !== 1) return false;
  while (typeof node !== "string") {
    if (node.children.length !== 1) return false;
    node = node.children[0];
  }
  return node.length < 40 && PERMALINK_MARK.test(node) && (anchor.attribute("href")?.includes("#") ?? false);
}

/** A highlighter that writes no classes, as Hugo's does by default, keeps its line numbers out of a selection. */
const isLineNumber = ({ children: [text, next] }: Element, style: string): boolean =>
  /user-select: ?none/.test(style) && next === undefined && typeof text === "string" && /^\s*\d+\s*$/.test(text);

function isHidden(element: Element): boolean {
  const { attributes } = element;
  for (let index = 0; index < attributes.length; index += 2) {
    const value = attributes[index + 1];
    switch (attributes[index]) {
      case "class":
        if (value.length > 2 && HIDDEN_CLASS.test(value)) return true;
        break;
      case "style":
        if (HIDDEN_STYLE.test(value) || isLineNumber(element, value)) return true;
        break;
      case "hidden":
        if (value !== "until-found") return true;
        break;
      case "aria-hidden":
        if (value === "true" && !element.isBlock && element.name !== "img") return true;
        break;
    }
  }
  return false;
}

/** Whether an element is hidden only until the reader opens its tab or its section. */
function isCollapsedContent(element: Element): boolean {
  const role = element.attribute("role");
  return (
    role === "tabpanel" ||
    role === "region" ||
    /accordion|faq|collaps|tab-?(pane|content)/i.test(element.attribute("class") ?? "")
  );
}

/** Counts characters other than white space, which weighs languages with and without spaces between words alike. */
export function textSize(text: string): number {
  let size = 0;
  // V8 has a dozen layouts for strings. Once it has met several, it looks `text.charCodeAt` up anew for each character.
  for (let index = text.length - 1; index >= 0; index--) if (String.prototype.charCodeAt.call(text, index) > 32) size++;
  return size;
}

/** Sets the sizes of an element and of its descendants. */
export function measure(element: Element, keep?: (child: Element, index: number) => boolean): void {
  const { children } = element;
  let size = 0;
  let linkSize = 0;
  for (let index = 0; index < children.length; index++) {
    const child = children[index];
    if (typeof child === "string") size += textSize(child);
    else if (keep && !keep(child, index)) children[index] = placeholder(child);
    else {
      measure(child, keep);
      size += child.size;
      linkSize += child.linkSize;
    }
  }
  element.size = size;
  if (element.name === "a" && element.attribute("href") !== undefined) linkSize = size;
  // The names in a signature are often links, and it is code all the same.
  element.linkSize = element.isBlock && PREFORMATTED.has(element.name) ? 0 : linkSize;
}

/** Sets the sizes of an element whose children are measured. */
export function sumSizes(element: Element): void {
  element.size = element.linkSize = 0;
  for (const child of element.children) {
    element.size += typeof child === "string" ? textSize(child) : child.size;
    if (typeof child !== "string") element.linkSize += child.linkSize;
  }
}

function isRendered(element: Element): boolean {
  if (element.name === "template" && element.attribute("shadowrootmode") !== undefined) return true;
  if (UNRENDERED.has(element.name) || (element.name === "a" && isPermalink(element))) return false;
  return !isHidden(element) || isCollapsedContent(element);
}

/** Removes what a reader does not see, along with permalink marks and line numbers, and measures the rest. */
export function clean(root: Element): void {
  measure(root, isRendered);
}

/** Hidden text is taken for the content when it weighs this many times as much as the text that shows. */
const HIDDEN_CONTENT_RATIO = 2;
const MIN_HIDDEN_PROSE = 500;

/**
 * Cleans a whole page. Some sites send their content in `<noscript>`, or in a hidden block that a script reveals. Such
 * blocks are kept where little else is left.
 */
export function cleanPage(root: Element): void {
  const hidden: { parent: Element; index: number; block: Element }[] = [];
  const keep = (child: Element, index: number) => {
    if (isRendered(child)) return true;
    if (child.isBlock || child.name === "noscript")
      hidden.push({ parent: child.parent as Element, index, block: child });
    return false;
  };
  measure(root, keep);
  let hiddenProse = 0;
  for (const { block } of hidden) {
    clean(block);
    hiddenProse += weighProse(block);
  }
  if (hiddenProse < MIN_HIDDEN_PROSE || hiddenProse < HIDDEN_CONTENT_RATIO * weighProse(root)) return;
  for (const { parent, index, block } of hidden) parent.children[index] = block;
  measure(root);
}
