import { type Element, isElement } from "../tree.js";

export const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/** Returns the text of an element, in which no word runs into that of another element. */
export const spacedTextOf = ({ children }: Element): string =>
  children.map((child) => (isElement(child) ? spacedTextOf(child) : child)).join(" ");

/** Returns the first piece of text in a measured element, trimmed. */
export function firstTextOf({ children }: Element): string {
  const first = children.find((node) => (isElement(node) ? node.size > 0 : node.trim() !== "")) ?? "";
  return isElement(first) ? firstTextOf(first) : first.trim();
}
