// Functions that are sent to the browser as text: each may use nothing from outside itself.

// As much of the DOM as they need. The whole library of its types would replace Node's in every other file.
interface Root {
  querySelectorAll(selector: string): Iterable<PageElement>;
}
interface PageElement {
  readonly localName: string;
  readonly namespaceURI: string | null;
  readonly attributes: Iterable<{ name: string; value: string }>;
  readonly shadowRoot: Root | null;
}
interface StyleElement extends PageElement {
  readonly textContent: string;
  readonly sheet?: { cssRules: Iterable<{ cssText: string }> } | null;
}
declare const Element: { prototype: PageElement & { getAttribute(name: string): string | null } };
declare const document: Root & Record<"readyState" | "title" | "URL" | "baseURI" | "characterSet", string>;
declare const performance: { getEntriesByType(type: string): { domContentLoadedEventStart: number }[] };

export interface Pulse {
  readonly readyState: string;
  /** Changes when elements come or go, or a link changes. A ticking clock or an animation leaves it alone. */
  readonly digest: number;
}

export interface Snapshot {
  readonly markup: string;
  readonly url: string;
  readonly base: string;
  readonly charset: string;
  /** False if the parser never reached the end: a navigation stops it, even one that comes to nothing. */
  readonly parsed: boolean;
}

/** Runs before the page's scripts, in their world. Counts the timers that are worth waiting for. */
export function prepare(): void {
  const MAX_MS = 2000;
  // A timer that sets itself again would never end.
  const MAX_CHAIN_LENGTH = 3;
  type SetTimer = (handler: unknown, ms?: number, ...rest: unknown[]) => number;
  const page = globalThis as unknown as Record<string | symbol, unknown>;
  const pending = new Set<number>();
  let chain = 0;
  for (const kind of ["Timeout", "Interval"]) {
    const set = page[`set${kind}`] as SetTimer;
    const clear = page[`clear${kind}`] as (id: number) => void;
    page[`set${kind}`] = (handler: unknown, ms = 0, ...rest: unknown[]): number => {
      const place = chain + 1;
      const run = (...given: unknown[]): void => {
        pending.delete(id);
        chain = kind === "Interval" ? MAX_CHAIN_LENGTH : place;
        // Not at once, so that a loop of `await sleep()` counts as a chain too.
        set(() => {
          chain = 0;
        });
        if (typeof handler === "function") handler.apply(page, given);
        else (page.eval as (code: string) => void)(String(handler));
      };
      const id = set(run, ms, ...rest);
      if (place <= MAX_CHAIN_LENGTH && !(ms > MAX_MS)) pending.add(id);
      return id;
    };
    page[`clear${kind}`] = (id: number): void => {
      pending.delete(id);
      clear(id);
    };
  }
  Object.defineProperty(page, "__sitetrieTimers", { value: pending });
  // Its requests belong to no page, and would fail. An app that looks for it first does without.
  delete page.SharedWorker;
  // As in a tab that a person opened.
  page.close = () => {};
}

/** Runs in a world of its own, where the page's scripts have replaced nothing. */
export function pulse(): Pulse {
  let digest = 0;
  for (const roots: Root[] = [document]; roots.length > 0; ) {
    for (const element of roots.pop()?.querySelectorAll("*") ?? []) {
      const href = Element.prototype.getAttribute.call(element, "href") ?? "";
      digest = (Math.imul(digest, 31) + 1) | 0;
      for (let at = 0; at < href.length; at++) digest = (Math.imul(digest, 31) + href.charCodeAt(at)) | 0;
      const shadow = Reflect.get(Element.prototype, "shadowRoot", element);
      if (shadow) roots.push(shadow);
    }
  }
  return { readyState: document.readyState, digest };
}

/**
 * The elements of the document and of its open shadow roots, as HTML. They come side by side, not nested: scripts can
 * build trees that no parser would, such as a link inside a `<select>`, and reading those back would lose links.
 */
export function snapshot(mostLength: number): Snapshot {
  // A form's fields hide its properties of the same name.
  const get = <Key extends keyof PageElement>(element: PageElement, key: Key): PageElement[Key] =>
    Reflect.get(Element.prototype, key, element);
  const wide = /^utf/i.test(document.characterSet);
  const code = (char: string): number => char.codePointAt(0) ?? 0;
  // Any other encoding gets ASCII, and is named to the reader, since it decides how a query is escaped.
  const text = (value: string): string => value.replace(wide ? /[&"<]/g : /[&"<]|[^\0-~]/gu, (c) => `&#${code(c)};`);
  const css = (value: string): string =>
    value.replace(wide ? /<(?=\/)/g : /<(?=\/)|[^\0-~]/gu, (char) => `\\${code(char).toString(16)} `);
  const rules = ({ textContent, sheet }: StyleElement): string =>
    textContent || [...(sheet?.cssRules ?? [])].map((rule) => rule.cssText).join("\n");

  let markup = `<title>${text(document.title)}</title>`;
  function write(root: Root): void {
    for (const element of root.querySelectorAll("*")) {
      if (markup.length > mostLength) return;
      const local = get(element, "localName");
      const name = local === "frame" ? "iframe" : /^(frameset|plaintext)$|^[^a-z]/i.test(local) ? "span" : local;
      let attributes = "";
      for (const { name, value } of get(element, "attributes")) attributes += ` ${name}="${text(value)}"`;
      const inside = name === "style" ? css(rules(element as StyleElement)) : "";
      let tag = attributes || inside ? `<${name}${attributes}>${inside}</${name}>` : "";
      if (tag && get(element, "namespaceURI")?.endsWith("/svg") && name !== "svg") tag = `<svg>${tag}</svg>`;
      // In a shadow root, these say nothing about the page.
      const mute = root !== document && /^(base|link|meta)$/.test(name);
      markup += mute ? `<template shadowrootmode="open">${tag}</template>` : tag;
      const shadow = get(element, "shadowRoot");
      if (shadow) write(shadow);
    }
  }
  write(document);
  const charset = wide ? "utf-8" : document.characterSet;
  const parsed = performance.getEntriesByType("navigation")[0]?.domContentLoadedEventStart !== 0;
  return { markup: markup.slice(0, mostLength + 1), url: document.URL, base: document.baseURI, charset, parsed };
}
