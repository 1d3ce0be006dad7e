import { classesOf, Hint } from "../hints.js";
import { anchorOf, type Element, isElement, labelOf, localTarget, removeAll } from "../tree.js";

const LABEL = /^[[(]?([\p{L}\p{N}*†‡]{1,4}|note \d{1,3})[\])]?$/u;

/** Pairs the references in a page with their notes. */
export class Footnotes {
  readonly #ids: ReadonlyMap<string, Element>;
  readonly #labels = new Map<Element, string>();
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
    const note = again && this.#labels.has(again) ? again : this.#ids.get(localTarget(link) ?? "");
    const text = LABEL.exec(labelOf(link) ?? "")?.[1];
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
    for (const note of this.#labels.keys()) removeAll(note, isMark);
    return [...this.#labels.keys()];
  }
}
