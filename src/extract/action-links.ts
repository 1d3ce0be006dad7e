// Finds the links whose markup shows that they act on the account, as in `<a href="/x/22">Delete</a>`.

import { parseHtml } from "../content/parse/index.js";
import { descendants, type Element, find, isCode, isHeading, labelOf, textOf } from "../content/tree.js";
import { describesPage, labelsChange } from "../url/action-urls.js";

/** Rails, Turbo, Unpoly, htmx, Livewire and others give a link another method, or ask before they follow it. */
const METHOD = /^(?:data-(?:turbo-|ajax-)?|up-)method$/;
const SENDS_OR_ASKS = /(?:^|[-:])confirm(?:ation)?(?:$|[-.])|^(?:data-)?hx-(?:delete|post|put|patch)$/;
const HANDLER = /(?:^on|[@:])click/;
/** The class or the sign of a control without text, as in `fa-trash` and `icon-del`. */
const ICON = /(?:^|[\s_/#-])(?:trash|del|delete|remove|destroy)(?:link)?(?![a-z])|[🗑❌✖✕×]/iu;
const MAX_NAME_LENGTH = 200;

function hasActionAttribute({ attributes }: Element): boolean {
  for (let at = 0; at < attributes.length; at += 2) {
    const [name, value] = [attributes[at], attributes[at + 1]];
    if (METHOD.test(name) ? /^(?!get$)./i.test(value.trim()) : SENDS_OR_ASKS.test(name) && value !== "false")
      return true;
    if (HANDLER.test(name) && /confirm/i.test(value)) return true;
  }
  return false;
}

/** The names under which a link is shown. One without text is named by its images and icons. */
function namesOf(link: Element, text: string): string[] {
  const isIcon = !/[\p{L}\p{N}]/u.test(text);
  const parts = isIcon ? descendants(link, [link]) : [link];
  const values = (...names: string[]): string[] =>
    parts.flatMap((part) => names.map((one) => part.attribute(one) ?? ""));
  const names = [text, ...values("aria-label", "title", "alt")].filter(({ length }) => length <= MAX_NAME_LENGTH);
  return isIcon && [text, ...values("class", "src")].some((value) => ICON.test(value)) ? [...names, "delete"] : names;
}

/** A keyword of a language and the title of an article are no commands. */
const isQuoted = (link: Element): boolean =>
  [link.parent, find(link, (one) => isCode(one) || isHeading(one))].some(
    (one) => one && (isCode(one) || isHeading(one)),
  );

const namesAnchor = (href: string, text: string): boolean =>
  text !== "" && /#[^/!].*/.exec(href)?.[0].toLowerCase().includes(text.toLowerCase()) === true;

/** The tree has the markup of a `<noscript>` and of a `srcdoc` as text, but their links count too. */
function withInnerMarkup(element: Element): Element | Element[] {
  const html = element.name === "noscript" ? textOf(element) : element.attribute("srcdoc");
  return html ? descendants(parseHtml(html).root, [element]) : element;
}

/**
 * Returns the URLs of a page's action links. A URL that the page also links to by an ordinary name is left out, as with
 * "Order 22" and a "Delete" that a script sends with another method. `resolve` turns an `href` into a URL.
 */
export function findActionLinks(root: Element, resolve: (href: string) => string): string[] {
  const actions = new Set<string>();
  const named: string[] = [];
  for (const link of descendants(root).flatMap(withInnerMarkup)) {
    const href = link.attribute("href");
    if (href === undefined || link.name === "link" || link.name === "base") continue;
    // A link that is too large for a label has none, which also keeps the cost linear.
    const text = labelOf(link);
    const names = text === undefined || isQuoted(link) || namesAnchor(href, text) ? [] : namesOf(link, text);
    if (hasActionAttribute(link) || names.some((name) => labelsChange(name, () => resolve(href))))
      actions.add(resolve(href));
    else if (text === undefined || describesPage(text)) named.push(href);
  }
  for (const href of actions.size > 0 ? named : []) actions.delete(resolve(href));
  return [...actions];
}
