// Icons that say yes or no. Without its cross, a feature that a plan lacks would read as one that it has.

import { classesOf, Hint } from "../hints.js";
import { Trait } from "../tags.js";
import { type Element, find, isElement, isImage, isWords, labelOf, neighbor } from "../tree.js";

const YES = /\b(check|checkmark|tick)\b|(^|[- ])yes( |$)/;
const NO = /\b(times|xmark|cross)\b|-x(-mark|-circle)?( |$)|(^|[- ])no( |$)|\b(not included|unavailable)\b/;

/** Returns the sign that an icon shows, by its classes, its label or the name of its sprite. */
function signOf(icon: Element): string | undefined {
  const sprite = icon.name === "use" ? (icon.attribute("href") ?? icon.attribute("xlink:href")) : undefined;
  const others = [icon.attribute("aria-label"), icon.attribute("data-icon"), sprite?.slice(sprite.indexOf("#") + 1)];
  const words = [...classesOf(icon), ...others].join(" ").toLowerCase();
  return NO.test(words) ? "✗" : YES.test(words) ? "✓" : undefined;
}

/** Puts a sign before the first words in an element, and returns whether it has any. */
function prefix(element: Element, sign: string): boolean {
  return element.children.some((child, at, all) => {
    if (isElement(child)) return !child.is(Trait.unrendered | Trait.preformatted) && prefix(child, sign);
    if (isWords(child)) all[at] = sign + child;
    return isWords(child);
  });
}

/** Writes the tick or the cross that starts an item of a list. */
export function recogniseItemIcon(item: Element, start = item): void {
  const icon = neighbor(start.children, -1, 1);
  if (icon === undefined || !isElement(icon)) return;
  if (icon.name === "p" || icon.name === "div") recogniseItemIcon(item, icon);
  else if (icon.name === "svg" || icon.name === "i" || icon.name === "span") writeSign(item, icon);
}

function writeSign(item: Element, icon: Element): void {
  if (labelOf(icon) !== "") return;
  const inner = signOf(icon) ? icon : find(icon, (part) => signOf(part) !== undefined);
  if (inner) prefix(item, `${signOf(inner)} `);
}

/** Gives a cell that shows only an icon the name of that icon. */
export function recogniseIcon(cell: Element): void {
  const text = cell.children.some(isWords) ? undefined : labelOf(cell);
  // An icon font draws a word, such as "check", as a picture.
  const ligature = text && find(cell, (icon) => icon.has(Hint.decoration) && labelOf(icon) === text);
  if (ligature) ligature.hints = 0;
  if (text !== "") return;
  const nameOf = (icon: Element): string | undefined => {
    if (icon.name === "input" && icon.attribute("type") === "checkbox")
      return icon.attribute("checked") === undefined ? "☐" : "☑";
    if (icon.name === "title") return labelOf(icon);
    return icon.name === "img" || icon.name === "a"
      ? undefined
      : (icon.attribute("aria-label") ?? icon.attribute("title"));
  };
  if (find(cell, ({ name }) => name === "img")) return;
  for (const read of [nameOf, signOf]) {
    const icon = read(cell) ? cell : find(cell, (inner) => !!read(inner));
    if (!icon) continue;
    cell.append(read(icon) as string);
    return;
  }
}

/** The name of a value, such as "Last update", and the value are no longer than this. */
const MAX_NAME_LENGTH = 40;

/** Writes the name of an icon that is all that tells what the number after it is. */
export function recogniseValueIcon(icon: Element, index: number): void {
  const name = icon.attribute("title") ?? icon.attribute("aria-label");
  if (!name || name.length > MAX_NAME_LENGTH || /\d/.test(name) || icon.has(Hint.hidden | Hint.eyeOnly)) return;
  const parent = icon.parent as Element;
  if (neighbor(parent.children, index, -1) !== undefined || labelOf(icon) !== "") return;
  const value = labelOf(parent);
  if (!value || value.length > MAX_NAME_LENGTH || !/\d/.test(value) || find(icon, isImage)) return;
  if (!value.toLowerCase().includes(name.toLowerCase())) icon.become("span", [], [`${name}: `]);
}
