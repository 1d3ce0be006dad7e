// Forms, buttons and the messages of scripts, and the small boxes around them.

import { type Element, find, isElement, isHeading, isWords, labelOf, textOf } from "../tree.js";
import { hasMark, holdsMark, Mark } from "./markup.js";
import { MIN_SENTENCE_SIZE, partsHolding } from "./measures.js";
import { hasPrice, isRunningText, TEXT_BLOCKS } from "./shapes.js";

/** A request to subscribe or to accept cookies has less text than this, with its small print. So has a biography. */
const MAX_PROMPT_SIZE = 600;
const MAX_BIOGRAPHY_SIZE = 1000;
const MESSAGE = /went wrong|sorry|try again|thank|please|a problem|failed to|loading|cookie|privacy policy/i;

/** Whether a part that is named as a state is a message of the page's scripts. "In stock" is often named so too, and a number is a fact. */
export const isStatus = (part: Element): boolean =>
  !holdsMark(part, Mark.heading | Mark.reference) && !/\d/.test(textOf(part)) && MESSAGE.test(labelOf(part) ?? "");

/** Whether a part is a form or a piece of one. The label in a list of tasks is its text, and so is a post that can be edited. */
export function isControl(part: Element): boolean {
  if (part.name === "label") return !/^(li|p|t[dh])$/.test(part.parent?.name ?? "");
  const isField = (inner: Element) =>
    inner.name === "label" || (inner.name === "input" && inner.attribute("type") !== "hidden");
  const isLabels =
    part.prose <= 2 * part.size &&
    !(hasMark(part.parent as Element, Mark.post) && find(part, ({ name }) => name === "p"));
  return part.name === "fieldset" || isLabels || find(part, isField) !== undefined;
}

const CALL_TO_ACTION =
  /^(sign (up|in)|log ?in|subscribe|get|start|try|book|request|contact|schedule|join|talk|donate|shop|buy|add to|order|apply|(learn|read) more|find out|see|view|explore|discover|check|visit|call|post|reply|more info|register|enroll|watch|meet|claim|create|send|share|follow|print|save|report|ask|write)\b/i;

/** Whether a link outside any sentence only works a script, or is a button with a call to action. */
export function isIdleLink(part: Element): boolean {
  const parent = part.parent as Element;
  if (part.size > MIN_SENTENCE_SIZE || holdsMark(part, Mark.heading) || isHeading(parent)) return false;
  const [href, isButton] = [part.attribute("href"), hasMark(part, Mark.button)];
  const isIdle = href === undefined ? isButton : href === "#" || href.startsWith("javascript:");
  const label = isIdle || isButton ? labelOf(part) : undefined;
  // A number may be a value, and a question the label of a folded answer.
  if (label === undefined || /[\d?]/.test(label) || !(isIdle || CALL_TO_ACTION.test(label))) return false;
  return standsAlone(part);
}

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

/** Returns the boxes that ask for an email address or a phone number, or for consent to cookies. */
export function promptsIn(root: Element): Element[] {
  const asksForAddress = (field: Element) =>
    field.name === "input" &&
    (/^(email|tel)$/.test(field.attribute("type") ?? "") || /mail/i.test(field.attribute("name") ?? ""));
  const consents = (button: Element) =>
    button.size < MIN_SENTENCE_SIZE && /^(accept|allow|reject|decline|got it|i agree|ok$)/i.test(labelOf(button) ?? "");
  return [
    ...boxesAround(root, Mark.field, asksForAddress, MAX_PROMPT_SIZE).filter((box) => !hasPrice(box)),
    ...boxesAround(root, Mark.button, consents, MAX_PROMPT_SIZE).filter((box) => /cookie/i.test(textOf(box))),
  ];
}

/** Returns the boxes with a portrait, a few sentences and a link to the page of an author. */
export function biographiesIn(root: Element): Element[] {
  const isToAuthor = (link: Element) =>
    link.attribute("rel") === "author" ||
    /\/(author|writer|contributor)s?\/|linkedin\.com\/in\//.test(link.attribute("href") ?? "");
  return boxesAround(root, Mark.link, isToAuthor, MAX_BIOGRAPHY_SIZE).filter(
    (box) => box.name !== "figure" && holdsMark(box, Mark.image) && isRunningText(box),
  );
}
