// Forms, buttons and the messages of scripts, and the small boxes around them.

import { type Element, find, findOutermost, isElement, isHeading, isWords, labelOf, textOf } from "../tree.js";
import { CALL_TO_ACTION, COMMAND } from "./buttons.js";
import { DATE, hasMark, holdsMark, Mark } from "./markup.js";
import { firstWith, MIN_SENTENCE_SIZE, partsHolding } from "./measures.js";
import { isAddress } from "./menus.js";
import { hasFewLinks, hasNamedValues, hasPrice, isRunningText, TEXT_BLOCKS } from "./shapes.js";

/** A request to subscribe or to accept cookies has less text than this, with its small print. So has a biography. */
const MAX_PROMPT_SIZE = 600;
const MAX_BIOGRAPHY_SIZE = 1000;
const MESSAGE = /went wrong|sorry|try again|thank|please|a problem|failed to|loading|cookie|privacy policy/i;

/** Whether a part that is named as a state is a message of the page's scripts. "In stock" is often named so too, and a number is a fact. */
export const isStatus = (part: Element): boolean =>
  !holdsMark(part, Mark.heading | Mark.reference) && !/\d/.test(textOf(part)) && MESSAGE.test(labelOf(part) ?? "");

/** Some sites put the name of a value in a `<label>`, with no field at all. */
const labelsField = (label: Element): boolean =>
  label.attribute("for") !== undefined ||
  label.size === label.parent?.size ||
  holdsMark(label.parent as Element, Mark.field);

/** Whether a part is a form or a piece of one. The label in a list of tasks is its text, and so is a post that can be edited. */
export function isControl(part: Element): boolean {
  if (part.name === "label") return labelsField(part) && !/^(li|p|t[dh])$/.test(part.parent?.name ?? "");
  // A form may lie around a table of data, so that its rows can be picked.
  if (firstWith(part, Mark.reference, (table) => hasNamedValues(table) && !holdsMark(table, Mark.control)))
    return false;
  const isField = (inner: Element) =>
    inner.name === "label" || (inner.name === "input" && inner.attribute("type") !== "hidden");
  const isLabels =
    part.prose <= 2 * part.size &&
    !(hasMark(part.parent as Element, Mark.post) && find(part, ({ name }) => name === "p"));
  return (
    (part.name === "fieldset" && holdsMark(part, Mark.field | Mark.button)) ||
    isLabels ||
    find(part, isField) !== undefined
  );
}

/** Whether a link outside any sentence only works a script, or is a button with a call to action. */
export function isIdleLink(part: Element): boolean {
  const parent = part.parent as Element;
  if (part.size > MIN_SENTENCE_SIZE || holdsMark(part, Mark.heading) || isHeading(parent)) return false;
  const [href, isButton] = [part.attribute("href"), hasMark(part, Mark.button)];
  const isIdle =
    href === undefined ? isButton && isDeclaredButton(part) : href === "#" || href.startsWith("javascript:");
  const label = isIdle || isButton ? labelOf(part) : undefined;
  // A number may be a value, and a question the label of a folded answer.
  if (label === undefined || /[\d?]/.test(label)) return false;
  if (isIdle && !isButton && !COMMAND.test(label) && !CALL_TO_ACTION.test(label) && namesPanel(part)) return false;
  return (isIdle || CALL_TO_ACTION.test(label) || (href === undefined && COMMAND.test(label))) && standsAlone(part);
}

/** A label and its panel, with the white space around them. */
const MAX_FOLD_NODES = 5;

/** Whether a link is the first of the two parts of a box, of which the second is a text that it folds. */
function namesPanel(link: Element): boolean {
  let label = link;
  while (label.parent?.size === link.size) label = label.parent;
  const children = label.parent?.children ?? [];
  const [first, panel, other] = children.length <= MAX_FOLD_NODES ? children.filter(isElement) : [];
  return first === label && !other && panel?.isBlock && panel.size > MIN_SENTENCE_SIZE && hasFewLinks(panel);
}

/** A class such as `btn` also gives a badge its looks. */
const isDeclaredButton = (part: Element): boolean =>
  part.name === "a" || part.attribute("role") === "button" || part.attribute("onclick") !== undefined;

export const isCallToAction = (link: Element): boolean =>
  link.size < MIN_SENTENCE_SIZE && standsAlone(link) && CALL_TO_ACTION.test(labelOf(link) ?? "");

/** A row of buttons has fewer nodes than this. */
const MAX_BUTTON_ROW = 30;

/** Whether a link is in no sentence. Other links and buttons may stand beside it. */
export function standsAlone({ parent, size }: Element): boolean {
  const { children } = parent as Element;
  return parent?.size === size || (children.length < MAX_BUTTON_ROW && !children.some(isWords));
}

/** Returns the largest box of at most `maxSize` around each element that has one of the marks and passes the test. */
function boxesAround(root: Element, marks: number, test: (part: Element) => boolean, maxSize: number): Element[] {
  const has = (part: Element): boolean =>
    holdsMark(part, marks) &&
    ((hasMark(part, marks) && test(part)) || part.children.some((child) => isElement(child) && has(child)));
  return partsHolding(root, marks, ({ size }) => size <= maxSize).filter(
    (box) => box.isBlock && !TEXT_BLOCKS.has(box.name) && !holdsMark(box, Mark.reference) && has(box),
  );
}

/** A request to subscribe asks for an address, and at most for two names. */
const MAX_PROMPT_FIELDS = 3;

const isTextField = (field: Element): boolean =>
  field.name === "input" && /^(text|email|tel|number|date|url)$/.test(field.attribute("type") ?? "text");

/** Returns the boxes that ask for an email address or a phone number, or for consent to cookies. */
export function promptsIn(root: Element): Element[] {
  const asksForAddress = (field: Element) =>
    field.name === "input" &&
    (/^(email|tel)$/.test(field.attribute("type") ?? "") || /mail/i.test(field.attribute("name") ?? ""));
  // A longer form is what its page is for, and the text around it says when and where to apply.
  const isRequest = (box: Element) =>
    !hasPrice(box) &&
    (/subscri|newsletter|sign(ing)? up/i.test(textOf(box)) ||
      (!firstWith(box, Mark.link, isAddress) && findOutermost(box, isTextField).length <= MAX_PROMPT_FIELDS));
  const consents = (button: Element) =>
    button.size < MIN_SENTENCE_SIZE && /^(accept|allow|reject|decline|got it|i agree|ok$)/i.test(labelOf(button) ?? "");
  return [
    ...boxesAround(root, Mark.field, asksForAddress, MAX_PROMPT_SIZE).filter(isRequest),
    ...boxesAround(root, Mark.button, consents, MAX_PROMPT_SIZE).filter((box) => /cookie/i.test(textOf(box))),
  ];
}

/** Returns the boxes that advertise something and end in a link such as "Start your trial". One with a date or a price informs. */
export const callsToActionIn = (root: Element): Element[] =>
  boxesAround(root, Mark.link | Mark.button, isCallToAction, MAX_PROMPT_SIZE).filter(
    (box) =>
      /^(aside|div|section)$/.test(box.name) &&
      !hasPrice(box) &&
      !DATE.test(textOf(box)) &&
      !find(box, ({ name }) => name === "li"),
  );

/** Returns the boxes with a portrait, a few sentences and a link to the page of an author. */
export function biographiesIn(root: Element): Element[] {
  const isToAuthor = (link: Element) =>
    link.attribute("rel") === "author" ||
    /\/(author|writer|contributor)s?\/|linkedin\.com\/in\//.test(link.attribute("href") ?? "");
  return boxesAround(root, Mark.link, isToAuthor, MAX_BIOGRAPHY_SIZE).filter(
    (box) => box.name !== "figure" && holdsMark(box, Mark.image) && isRunningText(box),
  );
}
