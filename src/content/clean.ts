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

function isHidden(element: Element): boolean {
  const { attributes } = element;
  for (let index = 0; index < attributes.length; index += 2) {
    const value = attributes[index + 1];
    switch (attributes[index]) {
      case "class":
        if (value.length > 2 && HIDDEN_CLASS.test(value)) return true;
        break;
      case "style":
        if (HIDDEN_STYLE.test(value)) return true;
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
  for (let index = 0; index < text.length; index++) if (text.charCodeAt(index) > 32) size++;
  return size;
}

/** Sets the sizes of an element and of its descendants. */
export function measure(element: Element, keep?: (child: Element) => boolean): void {
  const { children } = element;
  let size = 0;
  let linkSize = 0;
  for (let index = 0; index < children.length; index++) {
    const child = children[index];
    if (typeof child === "string") size += textSize(child);
    else if (keep && !keep(child)) children[index] = placeholder(child);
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

function isRendered(element: Element): boolean {
  if (element.name === "template" && element.attribute("shadowrootmode") !== undefined) return true;
  if (UNRENDERED.has(element.name) || (element.name === "a" && isPermalink(element))) return false;
  return !isHidden(element) || isCollapsedContent(element);
}

/** Removes what a reader does not see, along with permalink marks and line numbers, and measures the rest. */
export function clean(root: Element): void {
  measure(root, isRendered);
}
