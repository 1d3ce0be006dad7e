// The dialogs that a link or a button opens. One that only shows a text, such as a biography, is a folded panel of its opener.

import { Trait } from "../tags.js";
import { descendants, Element, find, lineage, MAX_DEPTH } from "../tree.js";
import { controlledBy, type Ids } from "./panels.js";

const DIALOG_CLASS = /modal|popup|popover|dialog|lightbox|offcanvas/i;

const isDialog = (element: Element): boolean =>
  element.name === "dialog" ||
  element.attribute("role") === "dialog" ||
  element.attribute("popover") !== undefined ||
  (element.isBlock && DIALOG_CLASS.test(element.attribute("class") ?? ""));

/** A dialog with a field asks for something, and one with navigation is a menu. */
const isInteractive = ({ name }: Element): boolean => /^(form|input|select|textarea|nav)$/.test(name);

const heightOf = ({ children }: Element): number =>
  children.reduce((most: number, child) => (typeof child === "string" ? most : Math.max(most, 1 + heightOf(child))), 0);

/** Returns the block with the opener's line, in which or after which the dialog can stand. */
function placeOf(opener: Element): Element | undefined {
  const around = [...lineage(opener.parent)];
  const link = around.findLastIndex(({ name }) => name === "a" || name === "button");
  return around.slice(link + 1).find((outer) => outer.isBlock && !outer.is(Trait.heading | Trait.tableFrame));
}

export class Dialogs {
  readonly #byId = new Map<string, Element>();
  /** The first opener of each dialog, and undefined for a dialog that is more than a text. */
  readonly #openers = new Map<Element, Element | undefined>();

  constructor(ids: Ids) {
    for (const [id, element] of ids) if (isDialog(element)) this.#byId.set(id, element);
  }

  /** Takes note of a link or a button, if it opens a dialog. */
  add(opener: Element): void {
    const target = this.#byId.size > 0 ? controlledBy(opener, this.#byId) : undefined;
    if (!target || this.#openers.has(target)) return;
    const around = lineage(opener);
    // A button that closes a dialog names it too. A link in the site's menu says nothing about this page.
    if (around.has(target) || [...around].some(({ name }) => name === "nav" || name === "footer")) return;
    this.#openers.set(target, find(target, isInteractive) ? undefined : opener);
  }

  /** Moves each dialog next to its opener, so that it stays or goes with the part of the page that offers it. */
  finish(): void {
    for (const [dialog, opener] of this.#openers) {
      const place = opener && placeOf(opener);
      const around = lineage(place);
      if (!place || around.has(dialog) || around.size + heightOf(dialog) >= MAX_DEPTH) continue;
      for (const inner of descendants(dialog)) unname(inner);
      // Links still lead to the dialog's id, but a box with that id would be judged by it.
      const anchor = new Element("a", ["id", dialog.attribute("id") ?? ""]);
      place.append(new Element("div", ["dialog", ""]).adopt([anchor, ...dialog.children]));
      dialog.attributes = [];
      dialog.clear();
    }
  }
}

/** The boxes in a dialog are named after it, as `modal-body` is, and would be taken for dialogs that nothing opens. */
function unname(box: Element): void {
  if (!/^(div|footer|header|p|section|span)$/.test(box.name)) return;
  if (!DIALOG_CLASS.test(`${box.attribute("class")} ${box.attribute("id")} ${box.attribute("role")}`)) return;
  box.attributes = [];
  if (box.name !== "p" && box.isBlock) box.become("div");
}
