import { classesOf, Hint } from "../hints.js";
import { parseContent } from "../parse/index.js";
import {
  anchorOf,
  type Element,
  isElement,
  isWords,
  labelOf,
  localTarget,
  type Node,
  removeAll,
  textOf,
} from "../tree.js";
import { edgeOf } from "./inline.js";

const LABEL = /^[[(]?([\p{L}\p{N}*†‡]{1,4}|note \d{1,3})[\])]?$/u;

const isFilled = (node: Node): boolean => (isElement(node) ? node.children.length > 0 : node.trim() !== "");
/** A class in the plural is that of the list of all notes. */
const isOnlyNote = (block: Element): boolean => classesOf(block).some((name) => /(foot|end)note$/.test(name));

/** Removes what is left of the number that starts a note. */
function dropNumber(note: Element, label: string): void {
  const at = note.children.findIndex(isFilled);
  const first = note.children[at];
  if (at < 0) return;
  if (!isElement(first)) note.children[at] = at > 0 ? first.replace(/^[.:] /, "") : first;
  else if (first.name === "sup" && first.has(Hint.footnote) && labelOf(first)?.replace(/[\^()]/g, "") === label)
    first.clear();
}

/** Puts brackets around a number that refers to a note and touches the text before it, as in "in 2020[1]". */
export function bracketReference(mark: Element, index: number): void {
  const text = mark.children.length === 1 ? mark.children[0] : undefined;
  if (typeof text !== "string" || text.length > 3 || !/^\d+$/.test(text)) return;
  const parent = mark.parent as Element;
  const isReference = mark.has(Hint.footnote) || localTarget(mark) !== undefined;
  if (isReference && /[\p{L}\p{N}.,]/u.test(edgeOf(parent.children[index - 1], -1))) mark.children = [`[${text}]`];
}

/** Writes out a note that its reference holds in an attribute, for a script to show. */
export function recogniseHeldNote(link: Element): void {
  const html = link.attribute("data-bs-content") ?? link.attribute("data-content");
  if (!html) return;
  // A space keeps the paragraphs of the note apart.
  const note = textOf(parseContent(`<!doctype html><body>${html.replace(/<(?:p|br|li)\b/g, " $&")}`).root).trim();
  link.become("span", [], [` (${note})`]);
  link.hints = 0;
}

/** Puts parentheses around a note that lies in the middle of its sentence, from where a style sheet moves it aside. */
export function recogniseInlineNote(note: Element, index: number): void {
  const before = (note.parent as Element).children.slice(Math.max(0, index - 3), index);
  if (note.parent?.has(Hint.footnote) && !note.parent.isBlock) return;
  // The word that a tooltip explains may have its class too, but touches no other.
  const isNote = note.has(Hint.footnote) ? before.some(isWords) : isWords(edgeOf(before.at(-1), -1));
  if (!isNote || !/\p{L} +\S|\S +\p{L}/u.test(labelOf(note) ?? textOf(note))) return;
  // The number of the note comes once for the sentence and once for the margin.
  let number: string | undefined;
  for (let inner = note; ; ) {
    const [first, second] = inner.children.filter(isFilled);
    if (first === undefined || !isElement(first)) break;
    const mark = first.name === "sup" ? LABEL.exec(labelOf(first)?.replace("^", "") ?? "")?.[1] : undefined;
    if (mark) first.clear();
    if (mark && second && isElement(second) && labelOf(second) === mark) second.clear();
    number ??= mark;
    const next = mark ? second : first;
    if (next === undefined || !isElement(next)) break;
    inner = next;
  }
  note.become("span", [], [number ? ` (${number}: ` : " (", ...note.children, ")"]);
}

/** Writes out a note that a raised number holds, for a style sheet to show. */
export function recogniseRaisedNote(mark: Element): void {
  const [number, note, other] = mark.children;
  if (typeof number !== "string" || !LABEL.test(number) || note === undefined || !isElement(note) || other) return;
  mark.become("span", [], [` (${number}: `, ...note.children, ")"]);
  mark.hints = 0;
}

/** Pairs the references in a page with their notes. */
export class Footnotes {
  readonly #ids: ReadonlyMap<string, Element>;
  readonly #labels = new Map<Element, string>();
  readonly #definitions = new Map<Element, Element | undefined>();
  readonly #taken = new Set<string>();
  /** The ids of the references, to which the notes link back. */
  readonly #referenceIds = new Set<string | undefined>();

  constructor(ids: ReadonlyMap<string, Element>) {
    this.#ids = ids;
  }

  /** Returns whether a link is the reference to a footnote, and if so turns it into a `#noteref`. */
  addReference(link: Element): boolean {
    const parent = link.parent as Element;
    const child = link.children.at(0);
    const inner = child !== undefined && isElement(child) ? child : link;
    if (parent.name !== "sup" && inner.name !== "sup" && !link.has(Hint.footnote)) return false;
    // DocBook names the page's own file when it refers to a note again.
    const href = link.attribute("href") ?? "";
    const again = link.has(Hint.footnote) ? this.#ids.get(href.slice(href.indexOf("#") + 1)) : undefined;
    let note = again && this.#labels.has(again) ? again : this.#ids.get(localTarget(link) ?? "");
    // The id may be on the number that starts the note.
    if (
      note &&
      !note.isBlock &&
      note.parent?.has(Hint.footnote) &&
      note.parent.children.slice(0, 2).includes(note) &&
      isOnlyNote(note.parent)
    )
      note = note.parent;
    const text = LABEL.exec(labelOf(link) ?? "")?.[1];
    if (text && note?.name === "dt" && note.parent?.has(Hint.footnote)) note = this.#definitionOf(note);
    if (!note?.isBlock || !text || !(note.name === "li" || note.has(Hint.footnote))) return false;
    let label = this.#labels.get(note) ?? text.replace(" ", "-").replace(/\*/g, "star");
    if (!this.#labels.has(note) && this.#taken.has(label)) label += `-${this.#taken.size}`;
    this.#labels.set(note, label);
    this.#taken.add(label);
    for (const element of parent.name === "sup" ? [link, inner, parent] : [link, inner])
      this.#referenceIds.add(anchorOf(element));
    link.become("#noteref", ["label", label], []);
    return true;
  }

  /** In a list of definitions, the term is the number of its note. */
  #definitionOf(term: Element): Element | undefined {
    if (!this.#definitions.has(term)) {
      const parts = (term.parent as Element).children.filter(isElement);
      for (const [at, part] of parts.entries())
        this.#definitions.set(part, parts[at + 1]?.name === "dd" ? parts[at + 1] : undefined);
    }
    const definition = this.#definitions.get(term);
    if (definition) {
      definition.hints |= Hint.footnote;
      term.children = [];
    }
    return definition;
  }

  /** Turns each note into a `#note`, without its number and its links back. */
  finish(): Element[] {
    this.#referenceIds.delete(undefined);
    for (const [note, label] of this.#labels) {
      note.become("#note", ["label", label]);
      note.isBlock = true;
      note.hints = 0;
    }
    const isMark = (part: Element): boolean =>
      this.#referenceIds.has(localTarget(part)) ||
      part.attribute("role") === "doc-backlink" ||
      classesOf(part).some((name) => /back-?(link|ref)|^label$/.test(name));
    for (const [note, label] of this.#labels) {
      removeAll(note, isMark);
      dropNumber(note, label);
    }
    return [...this.#labels.keys()];
  }
}
