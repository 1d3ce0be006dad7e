// Finds where the sections start, by marking the headings and terms in the tree while it is written.

import { headingLevel } from "./tags.js";
import { toText } from "./text.js";
import { type Element, find, isElement } from "./tree.js";
import type { LinkMapper, MainContent } from "./types.js";

const MARK = /\ufdd0(\d+)\ufdd1/;
const idOf = (element: Element) => element.attribute("id") || (element.name === "a" && element.attribute("name")) || "";

/** Cuts a text before each line that has a mark. */
function cut(text: string): Map<number, string> {
  const parts = new Map<number, string[]>([[0, []]]);
  let lines = parts.get(0) as string[];
  for (const line of text.split("\n")) {
    const mark = MARK.exec(line);
    if (mark) lines = [];
    if (mark) parts.set(Number(mark[1]), lines);
    lines.push(mark ? line.replace(MARK, "") : line);
  }
  return new Map([...parts].map(([at, part]) => [at, part.join("\n").trimEnd()]));
}

export function outlineOf({ root, markdown, text }: MainContent, mapLink?: LinkMapper) {
  const starts = [{ heading: "", level: 0, anchor: undefined as string | undefined, ids: [] as string[] }];
  const marked: [Element, number, string][] = [];
  let pending: string[] = [];
  function visit(element: Element, terms: number, mayStart: boolean): void {
    if (idOf(element)) pending.push(idOf(element));
    const isTerm = element.name === "dt" && (idOf(element) || find(element, (inner) => !!idOf(inner)));
    const level = headingLevel(element.name) || (isTerm ? 7 + terms : 0);
    const heading = level > 0 && mayStart ? toText(element).replace(/\s+/g, " ") : "";
    const inner = heading ? find(element, (other) => !!idOf(other)) : undefined;
    if (heading) {
      starts.push({ heading, level, anchor: idOf(element) || (inner && idOf(inner)) || pending.at(-1), ids: pending });
      pending = [];
      isFresh = true;
    }
    for (const [at, child] of element.children.entries()) {
      const isPlain = !heading && element.name !== "pre" && element.name !== "table";
      if (isElement(child)) visit(child, terms + (child.name === "dd" ? 1 : 0), mayStart && isPlain);
      else if (child.trim() !== "") {
        for (const id of pending.splice(0)) starts[starts.length - 1].ids.push(id);
        if (!isFresh) continue;
        marked.push([element, at, child]);
        element.children[at] = child.replace(/\S/, `\ufdd0${starts.length - 1}\ufdd1$&`);
        isFresh = false;
      }
    }
  }
  let isFresh = false;
  visit(root, 0, true);
  const [markdowns, texts] = [cut(markdown(mapLink)), cut(text())];
  for (const [element, at, child] of marked) element.children[at] = child;
  return starts
    .map((start, at) => ({ ...start, markdown: markdowns.get(at) ?? "", text: texts.get(at) ?? "" }))
    .filter((section) => section.markdown !== "");
}
