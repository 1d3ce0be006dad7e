import { type Element, isElement, isHeading, type Node, textOf } from "../tree.js";

export const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

export const lettersOf = (part: Element): string => wordsOf(textOf(part)).join("");

/** Returns the text of an element, in which no word runs into that of another element. */
export const spacedTextOf = ({ children }: Element): string =>
  children.map((child) => (isElement(child) ? spacedTextOf(child) : child)).join(" ");

const firstOf = ({ children }: Element): Node =>
  children.find((node) => (isElement(node) ? node.size > 0 : node.trim() !== "")) ?? "";

/** Returns the first piece of text in a measured element, trimmed. */
export function firstTextOf(element: Element): string {
  const first = firstOf(element);
  return isElement(first) ? firstTextOf(first) : first.trim();
}

export function startsWithHeading(element: Element): boolean {
  const first = firstOf(element);
  return isElement(first) && (isHeading(first) || startsWithHeading(first));
}

export function startsWithLink(element: Element): boolean {
  if (element.linkSize === 0 || element.linkSize === element.size) return element.linkSize > 0;
  const first = firstOf(element);
  return isElement(first) && startsWithLink(first);
}
