// Recognises a page that asks for a login, by its form or its words.

import { type Element, findOutermost, isHeading, removeAll } from "../content/tree.js";
import { toText } from "../content/write/text.js";
import { isLoginTitle, isLoginUrl, isLogoutName } from "../url/session-urls.js";

/** A page with more characters of text than this has something of its own to say. */
const MAX_NOTICE_LENGTH = 500;
const MAX_LABEL_LENGTH = 50;
/** A login form may ask for a name, a password, a server, a language and a code. */
const MAX_LOGIN_FIELDS = 5;
const NO_FIELD = /^(?:hidden|checkbox|radio|submit|button|image|reset)$/i;
const SAVE =
  /^(?:save|apply|update|speichern|übernehmen|enregistrer|appliquer|guardar|salva|opslaan|zapisz|сохранить|保存)/i;
const UNSEEN = /^(?:script|style|template|noscript|title|svg)$/;
const TEMPLATE = /^(?:nav|header|footer|aside)$/;

/** These words turn a word for logging in into a demand, as in "Please sign in to continue" and "Login required". */
const BEFORE = /^(?:please|you (?:must|need to|have to)|bitte|veuillez(?: vous)?|por favor),? (?:first )?/i;
const AFTER =
  /(?: (?:(?:is )?(?:required|needed)|erforderlich|requise?|vereist|again|first|to (?:continue|view|see|access|read)\b.*))+$/i;
/** Each must start a sentence, so "If your session has expired" is no match. */
const DEMANDS = [
  /^(?:(?:your|the) )?(?:login |user )?session (?:has |is )?(?:expired|timed out|ended)/i,
  /^you (?:are not|are no longer|(?:must|need to|have to) be) (?:logged|signed) in(?! to (?:comment|post|reply|vote))/i,
  /^you (?:are|were|have been) (?:logged|signed) out/i,
  /^(?:(?:authentication|authori[sz]ation) (?:is )?required|(?:401 )?unauthori[sz]ed$|not (?:logged|signed) in$)/i,
  /^(?:bitte melden sie sich|(?:ihre |die )?sitzung (?:ist )?abgelaufen|(?:votre )?session (?:a )?expiré)/i,
];

/**
 * Whether a page shows a login form, or is a short notice that a login is needed. It removes parts of the tree.
 * A server refuses a wrong basic authentication with a status, so under that a form must say that it is for logging in.
 */
export function asksForLogin(root: Element, title = "", usesBasicAuth = false): boolean {
  removeAll(root, isUnseen);
  // Someone who can log out is asked for a password to confirm a change, or for that of another service.
  const mayLogOut = findOutermost(root, ({ name }) => name === "a" || name === "button").some(isLogoutControl);
  removeAll(root, isClosed);
  const forms = findOutermost(root, ({ name }) => name === "form");
  const headings = [title, ...findOutermost(root, ({ name }) => name === "h1").map(toText)];
  const withPassword = forms.filter(asksForPassword);
  // A form that a script submits may have no element of its own.
  if (withPassword.length === 0 && asksForPassword(root)) withPassword.push(root);
  const isLoginForm = (form: Element): boolean =>
    headings.some(isLoginTitle) || namesLogin(form) || !(usesBasicAuth || holdsSettings(form));
  if (!mayLogOut && withPassword.some(isLoginForm)) return true;
  removeAll(root, ({ name }) => TEMPLATE.test(name));
  const text = toText(root);
  if (text.length > MAX_NOTICE_LENGTH) return false;
  const sentences = [...headings, text].flatMap((part) => part.split(/[.!:\n\t]|\s[-–—|‹›·•]\s|(?<=^sorry),/i));
  return headings.some(isLoginTitle) || sentences.some((sentence) => isDemand(sentence.trim()));
}

const has = (element: Element, name: string, pattern: RegExp): boolean => pattern.test(element.attribute(name) ?? "");

/**
 * A form with a field for a new password, or with one for repeating it, is for changing it or for signing up. One that
 * asks for the old or current password confirms a change by someone who is logged in.
 */
function asksForPassword(form: Element): boolean {
  const passwords = findOutermost(form, (one) => one.name === "input" && has(one, "type", /^password$/i));
  const isOther = (field: Element): boolean =>
    has(field, "autocomplete", /new-password/i) || has(field, "name", /(?:^|[^a-z])(?:old|current)/i);
  return passwords.length === 1 && !isOther(passwords[0]);
}

function buttonLabelsOf(form: Element): string[] {
  const isButton = (one: Element): boolean => one.name === "button" || has(one, "type", /^(?:submit|button)$/i);
  return findOutermost(form, isButton).map((one) =>
    one.name === "button" ? toText(one) : (one.attribute("value") ?? ""),
  );
}

function namesLogin(form: Element): boolean {
  const captions = findOutermost(form, (one) => isHeading(one) || one.name === "legend").map(toText);
  const action = URL.parse(form.attribute("action") ?? "", "http://localhost/");
  return (
    [...buttonLabelsOf(form), ...captions].some(isLoginTitle) ||
    (action !== null && isLoginUrl(action.href)) ||
    ["id", "name", "class"].some((name) => has(form, name, /log-?[io]n|sign-?in/i))
  );
}

/** A form that saves a password, as that of a mail server or a network, has a button for that or many other fields. */
function holdsSettings(form: Element): boolean {
  const isField = (one: Element): boolean =>
    /^(?:input|select|textarea)$/.test(one.name) && !has(one, "type", NO_FIELD);
  return (
    buttonLabelsOf(form).some((label) => SAVE.test(label.trim())) ||
    (form.name === "form" && findOutermost(form, isField).length > MAX_LOGIN_FIELDS)
  );
}

function isLogoutControl(control: Element): boolean {
  const label = toText(control);
  return label.length <= MAX_LABEL_LENGTH && isLogoutName(label);
}

/** Many sites have a closed login dialog in every page, even for those who are logged in. */
const isClosed = (element: Element): boolean =>
  (element.name === "dialog" && element.attribute("open") === undefined) ||
  has(element, "class", /(?:^|\s)(?:modal|dropdown-menu)(?:\s|$)/);

function isUnseen(element: Element): boolean {
  return (
    UNSEEN.test(element.name) ||
    element.attribute("hidden") !== undefined ||
    has(element, "aria-hidden", /^true$/i) ||
    has(element, "style", /display:\s*none/i)
  );
}

function isDemand(sentence: string): boolean {
  if (sentence.length > MAX_NOTICE_LENGTH) return false;
  const action = sentence.replace(BEFORE, "").replace(AFTER, "");
  return (action !== sentence && isLoginTitle(action)) || DEMANDS.some((pattern) => pattern.test(sentence));
}
