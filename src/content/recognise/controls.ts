// The controls of a form that are part of a text.

import { holdsSecret, isRandom, isSecretName } from "../../url/secrets.js";
import { Hint } from "../hints.js";
import { Element, find, findOutermost, isAlone, isWords, labelOf, lineage, textOf } from "../tree.js";

/** A longer value is data for a script. */
const MAX_FIELD_LENGTH = 500;

/** An account's page shows its keys in fields that cannot be edited. */
const showsSecret = (field: Element, value: string): boolean =>
  isRandom(value) || holdsSecret(value) || ["name", "id"].some((key) => isSecretName(field.attribute(key) ?? ""));

const fillsCell = (control: Element): boolean => control.parent?.name === "td" && isAlone(control);

/** A field that cannot be edited only shows a value, such as a command to copy. So does one that is all that a cell has. */
export function recogniseField(input: Element): void {
  const value = input.attribute("readonly") !== undefined || fillsCell(input) ? input.attribute("value") : undefined;
  if (
    !value ||
    value.length > MAX_FIELD_LENGTH ||
    !/^(text|url|number|email|tel)$/i.test(input.attribute("type") ?? "text")
  )
    return;
  if (showsSecret(input, value)) return;
  input.become("span", [], [value]);
  input.hints |= Hint.box;
}

/** Turns a text area that cannot be edited into a block of code, and returns whether it was one. */
export function recogniseTextArea(area: Element): boolean {
  const text = textOf(area);
  // A highlighter keeps the plain code in such an area, for its button to copy.
  const isCopy = area.has(Hint.hidden | Hint.eyeOnly) || /plain|raw|copy|clipboard/.test(area.attribute("class") ?? "");
  if (area.attribute("readonly") === undefined || isCopy || text.trim() === "") return false;
  if (text.includes("PRIVATE KEY") || text.split(/[\s"'=]+/).some((word) => showsSecret(area, word))) return false;
  area.become("pre", area.attributes);
  return true;
}

/** More choices than this are a list to look something up in, such as that of all countries. */
const MAX_CHOICES = 10;
const MAX_QUESTION_NODES = 40;

function choicesOf(select: Element): string[] {
  const choices = findOutermost(select, ({ name }) => name === "option").flatMap((option) => labelOf(option) || []);
  return choices.length > 1 && choices.length <= MAX_CHOICES ? choices : [];
}

/** Writes out the choice that a cell shows, or those in a sentence, as in a quiz. It returns whether it has. */
export function recogniseChoices(select: Element): boolean {
  const selected = fillsCell(select) ? find(select, (option) => option.attribute("selected") !== undefined) : undefined;
  if (selected) {
    select.become("span", [], selected.children);
    return true;
  }
  const { name, children } = select.parent as Element;
  if ((name !== "p" && name !== "li") || children.length > MAX_QUESTION_NODES || !children.some(isWords)) return false;
  const choices = choicesOf(select);
  if (choices.length > 0) select.become("span", [], [` (${choices.join(" / ")})`]);
  return choices.length > 0;
}

const NAME_AND_PRICE = /[\p{L}\d] .*?(\p{Sc} ?\d[\d.,]*|\d[\d.,]* ?\p{Sc})/u;
/** A product may repeat its picker in a bar. A page with more of them lists many products. */
const MAX_PICKERS = 2;

/** Lists the variants of a product if they differ in price, because the page shows only one price at a time. */
export function recogniseVariants(selects: readonly Element[]): void {
  const pricesIn = (select: Element) => choicesOf(select).flatMap((choice) => NAME_AND_PRICE.exec(choice)?.[1] ?? []);
  const pickers = selects.filter((select) => new Set(pricesIn(select)).size > 1);
  if (pickers.length === 0 || pickers.length > MAX_PICKERS) return;
  const [picker] = pickers;
  const items = choicesOf(picker).map((choice) => new Element("li").adopt([choice]));
  picker.become("ul", [], items);
  // A script often draws a picker of its own in place of this one.
  picker.hints = 0;
  for (const box of lineage(picker)) if (box.name === "noscript") box.become("div");
}
