import { type Element, isElement } from "../tree.js";

export const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/** Returns the text of an element, in which no word runs into that of another element. */
export const spacedTextOf = ({ children }: Element): string =>
  children.map((child) => (isElement(child) ? spacedTextOf(child) : child)).join(" ");
