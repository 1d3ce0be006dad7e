// The controls of a form that are part of a text.

import { holdsSecret, isRandom, isSecretName } from "../../url/secrets.js";
import { Hint } from "../hints.js";
import { type Element, findOutermost, isWords, labelOf } from "../tree.js";

/** A longer value is data for a script. */
const MAX_FIELD_LENGTH = 500;

/** A field that cannot be edited only shows a value, such as a command to copy. An account's page shows its keys that way too. */
export function recogniseField(input: Element): void {
  const value = input.attribute("readonly") === undefined ? undefined : input.attribute("value");
  if (
    !value ||
    value.length > MAX_FIELD_LENGTH ||
    !/^(text|url|number|email|tel)$/i.test(input.attribute("type") ?? "text")
  )
    return;
  if (isRandom(value) || holdsSecret(value) || ["name", "id"].some((key) => isSecretName(input.attribute(key) ?? "")))
    return;
  input.become("span", [], [value]);
  input.hints |= Hint.box;
}

/** More choices than this are a list to look something up in, such as that of all countries. */
const MAX_CHOICES = 10;
const MAX_QUESTION_NODES = 40;

/** Writes out the choices that are part of a sentence, as in a quiz. */
export function recogniseChoices(select: Element): void {
  const { name, children } = select.parent as Element;
  if ((name !== "p" && name !== "li") || children.length > MAX_QUESTION_NODES || !children.some(isWords)) return;
  const choices = findOutermost(select, (option) => option.name === "option").flatMap(
    (option) => labelOf(option) || [],
  );
  if (choices.length > 1 && choices.length <= MAX_CHOICES) select.become("span", [], [` (${choices.join(" / ")})`]);
}
