// These functions are sent to the browser as source text, so each must be self-contained.

// Only the DOM types that they need are declared, because the full library would replace Node's types in every file.
interface Root {
  querySelector(selector: string): PageElement | null;
  querySelectorAll(selector: string): Iterable<PageElement>;
}
interface PageElement extends PageNode, Root {
  readonly localName: string;
  readonly namespaceURI: string | null;
  readonly shadowRoot: Root | null;
}
interface PageNode {
  readonly nodeType: number;
  readonly nodeValue: string | null;
  readonly parentElement: PageElement | null;
  readonly childNodes: Iterable<PageNode>;
}
declare const Node: { prototype: PageNode; ELEMENT_NODE: number; TEXT_NODE: number };
interface StyleElement extends PageElement {
  readonly textContent: string;
  readonly sheet?: { cssRules: Iterable<{ cssText: string }> } | null;
}
declare const Element: {
  prototype: PageElement & {
    getAttribute(name: string): string | null;
    getAttributeNames(): string[];
    setAttribute(name: string, value: string): void;
    closest(selector: string): PageElement | null;
  };
};
interface TopElement extends PageElement, Record<"innerHTML" | "outerHTML", string> {
  cloneNode(): TopElement;
  /** Chrome has it from version 125. */
  getHTML?(options: { shadowRoots: Root[] }): string;
}
declare const document: Root & { documentElement: TopElement | null } & Record<
    "readyState" | "title" | "URL" | "baseURI" | "characterSet",
    string
  >;
declare const getComputedStyle: (element: PageElement) => { display: string };
declare const performance: { getEntriesByType(type: string): { domContentLoadedEventStart: number }[] };

export interface Snapshot {
  readonly markup: string;
  readonly url: string;
  readonly base: string;
  readonly charset: string;
  /** It is false if the parser never reached the end. Any navigation stops the parser, even a cancelled one. */
  readonly parsed: boolean;
}

/**
 * Serialises the document as nested HTML with its text. An open shadow root becomes a declarative one. The attribute
 * `mark` tells what the style sheets do to an element, where its tag would suggest something else.
 */
export function serializeDom(maxLength: number, mark: string): string {
  const INLINE = /^(a|b|code|data|del|em|i|ins|label|s|small|span|strong|time|.*-.*)$/;
  const UNSHOWN =
    /^(head|title|meta|link|base|style|script|template|noscript|source|track|param|datalist|rp|area|input)$/;
  const marks = new Map<PageElement | null, string>([[document.documentElement, ""]]);
  const unseen = new Set<PageElement | null>();
  const containers = new Set<PageElement | null>();
  const roots: Root[] = [document];
  for (const root of roots) {
    for (const element of root.querySelectorAll("*")) {
      const shadow = Reflect.get(Element.prototype, "shadowRoot", element);
      if (shadow) roots.push(shadow);
      const [name, parent] = [
        Reflect.get(Element.prototype, "localName", element),
        Reflect.get(Node.prototype, "parentElement", element),
      ];
      // Only `display` hides for certain. Sections that fade in on scrolling start with no visibility or opacity.
      const display = unseen.has(parent) || UNSHOWN.test(name) ? undefined : getComputedStyle(element).display;
      if (display === undefined || display === "none") unseen.add(element);
      else if (/flex|grid/.test(display)) containers.add(element);
      if (display === "none") marks.set(element, "none");
      else if (display && INLINE.test(name) && display !== "inline" && display !== "contents" && display !== "")
        marks.set(element, containers.has(parent) || /^inline|cell/.test(display) ? "box" : "block");
    }
  }
  // A change to an element would make the browser compute the styles anew, so all are read first.
  for (const [element, value] of marks) if (element) Element.prototype.setAttribute.call(element, mark, value);
  const top = document.documentElement;
  if (!top) return "";
  const startTag = top.cloneNode().outerHTML.replace(/<\/[^<]*$/, "");
  const inner = top.getHTML?.({ shadowRoots: roots.slice(1) }) ?? top.innerHTML;
  return `<!doctype html>${startTag}${inner}</${top.localName}>`.slice(0, maxLength);
}

/**
 * Serialises the elements of the document and of its open shadow roots as a flat list of HTML tags. They are not
 * nested, because scripts can build trees that no parser would, such as a link inside a `<select>`, and parsing those
 * would lose links. Only a check and the facts need the text of links.
 */
export function snapshot(maxLength: number, withText: boolean): Snapshot {
  // A form's fields shadow its properties of the same name.
  const get = <Key extends keyof PageElement>(element: PageElement, key: Key): PageElement[Key] =>
    Reflect.get(Element.prototype, key, element);
  const shadowOf = Object.getOwnPropertyDescriptor(Element.prototype, "shadowRoot")?.get as () => Root | null;
  const unicode = /^utf/i.test(document.characterSet);
  const code = (char: string): number => char.codePointAt(0) ?? 0;
  // Any other encoding gets ASCII markup. The parser is still told its name, since it decides how a query is escaped.
  const text = (value: string): string => value.replace(unicode ? /[&"<]/g : /[&"<]|[^\0-~]/gu, (c) => `&#${code(c)};`);
  const css = (value: string): string =>
    value.replace(unicode ? /<(?=\/)/g : /<(?=\/)|[^\0-~]/gu, (char) => `\\${code(char).toString(16)} `);
  const rules = ({ textContent, sheet }: StyleElement): string =>
    textContent || [...(sheet?.cssRules ?? [])].map((rule) => rule.cssText).join("\n");

  // A link is written with its text, which is taken from a limited number of nodes.
  let room = 0;
  function contentOf(parent: PageNode): string {
    let content = "";
    for (const node of Reflect.get(Node.prototype, "childNodes", parent)) {
      if (room-- <= 0) break;
      const type = Reflect.get(Node.prototype, "nodeType", node);
      if (type === Node.TEXT_NODE) content += text(node.nodeValue ?? "");
      if (type !== Node.ELEMENT_NODE) continue;
      const name = get(node as PageElement, "localName");
      const alt = name === "img" && Element.prototype.getAttribute.call(node, "alt");
      const gap = alt || /^(br|div|p|h[1-6]|li|d[dt]|t[dh]|section|header|footer|figcaption)$/.test(name) ? " " : "";
      if (!/^(a|script|style|noscript)$/.test(name)) content += gap + (alt ? text(alt) : contentOf(node)) + gap;
    }
    return content;
  }
  function textOfLink(link: PageElement): string {
    room = 500;
    return contentOf(link);
  }

  // The flat list loses what is around a link and inside it, so a link that needs no text is marked as hidden.
  const HIDDEN = '[hidden]:not([hidden="until-found" i]), [aria-hidden]:not([aria-hidden="false" i])';
  const NAMED = 'slot, [title]:not([title=""]), [aria-label]:not([aria-label=""]), [aria-labelledby]';
  const needsNoText = (link: PageElement): boolean =>
    Element.prototype.closest.call(link, `:is(${HIDDEN}):not(html, body)`) !== null ||
    link.querySelector(NAMED) !== null;

  const IGNORE = "data-sitetrie-ignore";
  let markup = `<title>${text(document.title)}</title>`;
  const PLAIN = ":is(span, div, p, li, ul, dl, dt, dd, tr, td, th, pre, code, em, strong, b, i)";
  const MATTERS = `:not(${PLAIN}), [id], [*|href], [style], [src]`;
  function write(root: Root, hostIgnored: boolean): void {
    // Most elements only carry text, and reading their attributes would take most of the time.
    const [wanted, inIgnored] = [MATTERS, `[${IGNORE}], [${IGNORE}] *`].map(
      (one) => new Set(root.querySelectorAll(one)),
    );
    for (const element of root.querySelectorAll("*")) {
      const shadow = shadowOf.call(element);
      if (!shadow && !wanted.has(element)) continue;
      if (markup.length > maxLength) return;
      const local = get(element, "localName");
      const name = local === "frame" ? "iframe" : /^(frameset|plaintext)$|^[^a-z]/i.test(local) ? "span" : local;
      let attributes = "";
      for (const one of Element.prototype.getAttributeNames.call(element))
        attributes += ` ${one}="${text(Element.prototype.getAttribute.call(element, one) ?? "")}"`;
      const content =
        name === "style" ? css(rules(element as StyleElement)) : name === "a" && withText ? textOfLink(element) : "";
      if (name === "a" && withText && attributes && needsNoText(element)) attributes += " hidden";
      const ignored = hostIgnored || inIgnored.has(element);
      if (ignored && (attributes || content)) attributes += ` ${IGNORE}`;
      // A canonical only counts before the body.
      let tag = attributes || content || name === "body" ? `<${name}${attributes}>${content}</${name}>` : "";
      if (tag && get(element, "namespaceURI")?.endsWith("/svg") && name !== "svg") tag = `<svg>${tag}</svg>`;
      // In a shadow root, these elements do not apply to the page.
      const inert = root !== document && /^(base|link|meta)$/.test(name);
      markup += inert ? `<template shadowrootmode="open">${tag}</template>` : tag;
      if (shadow) write(shadow, ignored);
    }
  }
  write(document, false);
  const charset = unicode ? "utf-8" : document.characterSet;
  const parsed = performance.getEntriesByType("navigation")[0]?.domContentLoadedEventStart !== 0;
  return { markup: markup.slice(0, maxLength + 1), url: document.URL, base: document.baseURI, charset, parsed };
}
