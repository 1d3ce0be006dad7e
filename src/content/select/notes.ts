import { descendants, type Element } from "../tree.js";

/** Returns the footnotes that the content refers to, and that lie outside it. */
export function notesMissingFrom(parts: Element[], notes: readonly Element[]): Element[] {
  if (notes.length === 0) return [];
  const present = new Set(parts.flatMap((part) => descendants(part)));
  const wanted = new Set([...present].filter(({ name }) => name === "#noteref").map((mark) => mark.attribute("label")));
  return notes.filter((note) => note.name === "#note" && !present.has(note) && wanted.has(note.attribute("label")));
}
