// Icons that say yes or no. Without its cross, a feature that a plan lacks would read as one that it has.

import { byClass, classesOf, Hint } from "../hints.js";
import { Trait } from "../tags.js";
import { type Element, find, isElement, isImage, isWords, labelOf, type Node, neighbor } from "../tree.js";
import { drawnSignOf } from "./drawn-signs.js";

const YES = /\b(check|checkmark|tick)\b|(^|[- ])yes(-alt)?( |$)|icon-ok\b|(^| )done( |$)/;
const NO =
  /\b(times|xmark|cross|cancel)\b|-x(-mark|-circle|-lg)?( |$)|(^|[- ])no( |$)|\b(not included|unavailable)\b|(^|[- ])(close|remove|ban)(-(line|fill|outline|circle))?( |$)/;
const SIGN_FILE = /^(?:icon|green|red|-)*(check|tick|cross|close|yes|no)(?:ed|mark|circle|icon|green|red|[\d-])*$/i;
/** A picture of a thing may have such a word in its name, and says neither. */
const PICTURE = /\b(money|spell|calendar|user|volume)-(check|times|x|cross)\b/;
/** These name an icon, as its class may. */
const NAME_ATTRIBUTES = ["aria-label", "data-icon", "icon", "name"];

/** Returns the name that an icon has in a sprite, as a file or in a font of ligatures. */
function sourceNameOf(icon: Element): string | undefined {
  if (icon.name === "use") return (icon.attribute("href") ?? icon.attribute("xlink:href"))?.split("#").at(-1);
  if (icon.name !== "img") return icon.has(Hint.decoration) ? labelOf(icon)?.replaceAll("_", "-") : undefined;
  const file = /([^/_]*)\.(?:gif|png|svg|webp)(?:$|\?)/.exec(icon.attribute("src") ?? "")?.[1] ?? "";
  return icon.attribute("alt")?.trim() ? undefined : SIGN_FILE.exec(file)?.[1].toLowerCase();
}

/** Returns the sign that an icon shows, by its classes, its label, its name or else its shape. */
function signOf(icon: Element): string | undefined {
  const others = icon.name === "input" ? [] : NAME_ATTRIBUTES.map((name) => icon.attribute(name));
  const words = [...classesOf(icon), ...others, sourceNameOf(icon)].join(" ").toLowerCase();
  if (PICTURE.test(words)) return undefined;
  return NO.test(words) ? "✗" : YES.test(words) ? "✓" : icon.name === "svg" ? drawnSignOf(icon) : undefined;
}

/** Puts a sign before the first words in an element, and returns whether it has any. */
function prefix(element: Element, sign: string): boolean {
  return element.children.some((child, at, all) => {
    if (isElement(child))
      return !child.is(Trait.unrendered | Trait.preformatted) && !child.has(Hint.decoration) && prefix(child, sign);
    if (isWords(child)) all[at] = sign + child;
    return isWords(child);
  });
}

/** Returns whether a task is done, by its item or by the box at its start. It is undefined for anything else. */
function isDone(part: Element): boolean | undefined {
  if (part.attributes.length === 0) return undefined;
  if (part.name === "input")
    return part.attribute("type") === "checkbox" ? part.attribute("checked") !== undefined : undefined;
  const state = part.attribute("aria-checked") ?? part.attribute("data-checked");
  if (state !== undefined) return state === "true";
  const box = /\bcheckbox-(on|off)\b/.exec(part.attribute("class") ?? "");
  return box ? box[1] === "on" : undefined;
}

const hasTaskClass = byClass((classes) => Number(classes.some((name) => /task|to-?do|check-?list/.test(name))));

function namesTasks(element: Element | undefined): boolean {
  const classes = element?.attribute("class");
  return classes !== undefined && hasTaskClass(classes) !== 0;
}

/** An item starts with its box within this many levels. */
const MAX_BOX_DEPTH = 3;

/** Gives an item of a task list the attribute `task`, which is "done" or "open". It returns whether the item is one. */
export function recogniseTask(item: Element): boolean {
  const isInTaskList = namesTasks(item) || namesTasks(item.parent);
  let part: Node | undefined = item;
  let done: boolean | undefined;
  for (let left = MAX_BOX_DEPTH; left-- >= 0 && done === undefined && part !== undefined && isElement(part); ) {
    // A box that can be ticked is a filter or a part of a form, unless its list says otherwise.
    if (isInTaskList || part.attribute("disabled") !== undefined) done = isDone(part);
    part = neighbor(part.children, -1, 1);
  }
  if (isInTaskList && /(^|\s)checked(\s|$)/.test(item.attribute("class") ?? "")) done ??= true;
  if (done !== undefined) item.attributes = ["task", done ? "done" : "open", ...item.attributes];
  return done !== undefined;
}

/** Writes the tick or the cross that starts an item of a list. */
export function recogniseItemIcon(item: Element, start = item): void {
  const icon = neighbor(start.children, -1, 1);
  if (icon === undefined || !isElement(icon)) return;
  if (icon.name === "p" || icon.name === "div") recogniseItemIcon(item, icon);
  else if (/^(svg|i|span|img|\w+-icon)$/.test(icon.name)) writeSign(item, icon);
}

/** Returns the sign of an icon, or of one in it. */
export function signIn(icon: Element): string | undefined {
  let sign = signOf(icon);
  for (const child of icon.children) if (isElement(child)) sign ??= signIn(child);
  return sign;
}

function writeSign(item: Element, icon: Element): void {
  const sign = labelOf(icon) === "" || icon.has(Hint.decoration) ? signIn(icon) : undefined;
  if (sign && prefix(item, `${sign} `) && isImage(icon)) icon.clear();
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
    return icon.name === "a" ? undefined : (icon.attribute("aria-label") ?? icon.attribute("title"));
  };
  const image = find(cell, isImage);
  if (image) {
    const sign = image.attribute("alt")?.trim() ? undefined : signOf(image);
    if (sign) image.become("span", [], [sign]);
    return;
  }
  const named = nameOf(cell) ? cell : find(cell, (inner) => !!nameOf(inner));
  // The cross on a button removes its row, and says nothing about it.
  const isControl = find(cell, ({ name }) => name === "button" || name === "a") !== undefined;
  const words = named ? nameOf(named) : isControl ? undefined : signIn(cell);
  if (words) cell.append(words);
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
