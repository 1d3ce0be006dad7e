// A button names an action, and is no content. These are the buttons that state a fact instead.

import { type Element, labelOf, lineage } from "../tree.js";
import { MIN_SENTENCE_SIZE } from "./measures.js";

export const CALL_TO_ACTION =
  /^(sign (up|in)|log ?in|subscribe|get|start|try|book|request|contact|schedule|join|talk|donate|shop|buy|add to|order|apply|(learn|read) more|find out|see|view|explore|discover|check|visit|call|post|reply|more info|register|enroll|watch|meet|claim|create|send|share|follow|print|save|report|ask|write)\b/i;
export const COMMAND =
  /^\W*(add|back|cancel|clear|click|close|collapse|continue|copy|download|edit|expand|filter|go|hide|load|more|next|on this page|open|page|play|prev(ious)?|read|refine|remove|reset|scroll|search|select|show|skip|slide|sort|submit|toggle|(de|in)crease)\b/i;
const PHONE_NUMBER = /\d{3}[- ]\d{3}/;
const POSITION = /\d (of|\/) \d/;
/** A price, a date, a time, a phone number, or an amount with its unit. A bare number is that of a page or a count of votes. */
const VALUE = /\p{Sc} ?\d|\d ?[\p{Sc}%]|\d[-.:/ ]\d|\d ?\p{L}/u;

/** Nothing in the markup of such a button gives it a job. Authors use it for its looks, as a badge. */
function isPlain({ attributes, children }: Element): boolean {
  const isLook = (name: string, at: number) => at % 2 === 1 || /^(class|style|type|disabled)$/.test(name);
  return attributes.every(isLook) && children.length === 1 && typeof children[0] === "string";
}

/** Returns the label of a button, unless it is a command or a position in a list. */
function statementOf(button: Element): string {
  const label = button.name === "button" && button.size <= MIN_SENTENCE_SIZE ? (labelOf(button) ?? "") : "";
  return COMMAND.test(label) || POSITION.test(label) ? "" : label;
}

const isPhrase = (label: string): boolean => /\p{L} +\p{L}/u.test(label) && !CALL_TO_ACTION.test(label);

/** Whether a button shows a value, such as a price, or a state, such as "Sold out". */
export function statesFact(button: Element): boolean {
  const label = statementOf(button);
  if ((CALL_TO_ACTION.test(label) ? PHONE_NUMBER : VALUE).test(label)) return true;
  return isPhrase(label) && button.attribute("disabled") !== undefined;
}

/** Whether a button has a few words and no job, as "Free entry" may. If many pages have it, it has a job after all. */
export const isBadge = (button: Element): boolean =>
  isPhrase(statementOf(button)) && isPlain(button) && ![...lineage(button)].some(({ name }) => name === "form");
