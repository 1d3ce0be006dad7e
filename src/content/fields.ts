// Reads the fields of `--extract` from a page, or from each match of `--each`.

import type { FieldSpec, Fields, Item } from "../core/rows.js";
import { lazyRequire } from "../util/lazy-require.js";
import { truncate } from "../util/text.js";
import { decodeEmails, EMAIL_DECODER } from "./assemble/emails.js";
import { SRCSET_CANDIDATE } from "./assemble/images.js";
import { FieldTexts } from "./field-texts.js";
import { LinkedData } from "./linked-data.js";
import { parseHtml } from "./parse/index.js";
import { PRICE } from "./select/markup.js";
import { Budget, compileSearch, type Search } from "./selector.js";
import { openShadowRoots } from "./shadow-roots.js";
import { names } from "./tags.js";
import { descendants, type Element, find, findOutermost, isHeading, lineage, textOf } from "./tree.js";
import type { HtmlPage } from "./types.js";
import { baseUrl, resolveUrl } from "./urls.js";

const crypto = lazyRequire<typeof import("node:crypto")>("node:crypto");

const MAX_ROWS = 100_000;
const MAX_LIST_LENGTH = 100_000;
const MAX_VALUE_LENGTH = 1_000_000;
/** The most characters that the fields of one page take in the crawl file. */
const MAX_PAGE_LENGTH = 32_000_000;

const URL_ATTRIBUTES = names(
  "action background cite data data-href data-src formaction href longdesc manifest poster src",
);
const ID_ATTRIBUTE = /^data-(?:(?:product|item|variant|post|listing)[-_]?)?(?:id|sku)$/;
const LOCAL_ID_ATTRIBUTE = /^data-(?:item[-_]?)?id$/;
const PRODUCT_ATTRIBUTE = /^data-(?:sku|(?:product|variant|listing)[-_]?(?:id|sku))$/;
const PRODUCT_CLASS = /(?:^|[\s_-])(?:price|product)(?:[\s_-]|$)/i;
const POST_CLASS = /(?:^|[\s_-])(?:date|published)(?:[\s_-]|$)/i;
const TITLE_CLASS = /(?:^|\s|(?:product|item|card|post|entry)[_-]*)(?:title|name)(?:\s|$)/i;

const isJsonLd = (element: Element): boolean =>
  element.name === "script" && /^\s*application\/ld\+json/i.test(element.attribute("type") ?? "");
/** An anchor within the page is left out, but a route such as `#/cart` is not. */
const isLink = (element: Element): boolean =>
  element.name === "a" && !/^\s*(?:$|#(?![/!].)|javascript:)/i.test(element.attribute("href") ?? "");
const isTitle = (element: Element): boolean => isHeading(element) || TITLE_CLASS.test(element.attribute("class") ?? "");

class FieldReader {
  readonly items: Item[] = [];
  isCut: boolean;
  readonly budget = new Budget();
  readonly #root: Element;
  readonly #base: string;
  readonly #texts: FieldTexts;
  readonly #searches = new Map<string, Search>();
  readonly #linkedData = new Map<Element, LinkedData>();
  #matches = new Set<Element>();
  #lengthLeft = MAX_PAGE_LENGTH;

  constructor({ url, html }: HtmlPage) {
    const { root, baseHref, hasTemplates, isCut } = parseHtml(html);
    this.#root = root;
    this.isCut = isCut;
    this.#base = baseUrl(url, baseHref);
    if (html.includes(EMAIL_DECODER)) decodeEmails(root);
    this.#texts = new FieldTexts(hasTemplates ? openShadowRoots(root) : undefined, this.budget);
  }

  read(specs: readonly FieldSpec[], each: string | undefined): void {
    const root = this.#root;
    const matches = each === undefined ? [root] : this.#limited(this.#search(each, root, MAX_ROWS + 1), MAX_ROWS);
    if (matches.length > 1) this.#matches = new Set(matches);
    for (const match of matches) {
      const fields: Fields = Object.fromEntries(specs.map((spec) => [spec.name, this.#field(spec, match)]));
      const isPage = match === root || match.name === "html" || match.name === "body";
      const item = { fields, ...(!isPage && this.budget.run(() => this.#identity(match))) };
      this.#lengthLeft -= JSON.stringify(item).length;
      this.isCut ||= this.#lengthLeft < 0;
      if (this.#lengthLeft < 0 && this.items.length > 0) return;
      this.items.push(item);
      if (this.budget.isSpent) return;
    }
  }

  #search(selector: string, scope: Element, limit: number): Element[] {
    const search = this.#searches.get(selector) ?? compileSearch(selector, this.budget);
    this.#searches.set(selector, search);
    return search(scope, limit);
  }

  #limited<T>(list: T[], limit: number): T[] {
    this.isCut ||= list.length > limit;
    return list.slice(0, limit);
  }

  #field({ selector, attribute, path, isList }: FieldSpec, scope: Element): Fields[string] {
    const fromElements = () =>
      this.#search(selector, scope, isList ? Infinity : 1).flatMap((element) => this.#value(element, attribute) ?? []);
    const found = this.budget.run(() => (path ? this.#linkedValues(path, scope) : fromElements())) ?? [];
    const values = (isList ? this.#limited(found, MAX_LIST_LENGTH) : found.slice(0, 1)).map((value) => {
      this.isCut ||= value.length > MAX_VALUE_LENGTH;
      return value.length > MAX_VALUE_LENGTH ? truncate(value, MAX_VALUE_LENGTH) : value;
    });
    return isList ? values : (values[0] ?? null);
  }

  #value(element: Element, attribute?: string): string | undefined {
    if (attribute === undefined) return this.#texts.of(element);
    const written = element.attribute(attribute);
    if (written === undefined) return undefined;
    const absolute = (url: string): string => {
      const resolved = resolveUrl(url, this.#base) ?? url;
      this.budget.spend(resolved.length);
      return resolved;
    };
    this.budget.spend(written.length);
    if (attribute.endsWith("srcset"))
      return written.replace(SRCSET_CANDIDATE, (candidate, url: string) => absolute(url) + candidate.slice(url.length));
    return URL_ATTRIBUTES.has(attribute) ? absolute(written) : written;
  }

  /** A row without JSON-LD of the type reads that of the page, unless the page has several things to choose from. */
  #linkedValues(path: readonly string[], scope: Element): string[] {
    const [own, ofPage] = [scope, this.#root].map((element) => {
      const isOtherRow = (inner: Element) => element === this.#root && this.#matches.has(inner);
      const scripts = () => findOutermost(element, (inner) => isJsonLd(inner) || isOtherRow(inner)).filter(isJsonLd);
      const data = this.#linkedData.get(element) ?? new LinkedData(scripts().map(textOf), this.budget.spend);
      this.#linkedData.set(element, data);
      return data;
    });
    const isOfPage = own.count(path[0]) === 0 && (this.#matches.size === 0 || ofPage.count(path[0]) === 1);
    return (isOfPage ? ofPage : own).values(path);
  }

  #identity(match: Element): Omit<Item, "fields"> {
    const inside = [match, ...descendants(match)];
    this.budget.spend(inside.length);
    const links = [...[...lineage(match.parent)].filter(isLink), ...inside.filter(isLink)];
    // The name in a line of a table is often that of a property, which many pages have.
    const title = match.name === "tr" ? undefined : inside.find((element) => element !== match && isTitle(element));
    const around = lineage(title);
    const titleLink = title && (links.find((link) => around.has(link)) ?? find(title, isLink));
    const idAt = match.attributes.findIndex((text, at) => at % 2 === 0 && ID_ATTRIBUTE.test(text));
    const ownId = idAt < 0 ? undefined : match.attributes[idAt + 1] || undefined;
    // A bare `data-id` may only number the options of one page.
    const isSiteWide = links.length > 0 || !LOCAL_ID_ATTRIBUTE.test(match.attributes[idAt] ?? "");
    const id = titleLink ? this.#value(titleLink, "href") : isSiteWide ? ownId : undefined;
    const link = id === undefined && links[0] ? this.#value(links[0], "href") : undefined;
    // Which images load lazily depends on their place in the list, so an image only counts where no link does.
    const image = links[0] ? undefined : inside.find(({ name }) => name === "img");
    const source = image && (this.#value(image, "data-src") ?? this.#value(image, "src"));
    const text = this.#value(match) ?? "";
    const hash = crypto().createHash("sha256").update(`${ownId}\n${source}\n${text}`);
    const kind = id === undefined ? undefined : kindOf(inside, text);
    return { hash: hash.digest().toString("base64url", 0, 12), id, link, kind };
  }
}

function kindOf(elements: readonly Element[], text: string): Item["kind"] {
  const hasClass = (pattern: RegExp): boolean => elements.some((one) => pattern.test(one.attribute("class") ?? ""));
  const hasNumber = elements.some(({ attributes }) =>
    attributes.some((name, at) => at % 2 === 0 && PRODUCT_ATTRIBUTE.test(name)),
  );
  if (hasNumber || PRICE.test(text) || hasClass(PRODUCT_CLASS)) return "product";
  return elements.some(({ name }) => name === "time") || hasClass(POST_CLASS) ? "post" : undefined;
}

export interface Extracted {
  /** One for each match of `each`, or else one for the page. */
  readonly items: readonly Item[];
  /** A limit left something out. */
  readonly isCut: boolean;
}

export function extractItems(page: HtmlPage, specs: readonly FieldSpec[], each?: string): Extracted {
  const reader = new FieldReader(page);
  reader.read(specs, each);
  return { items: reader.items, isCut: reader.isCut || reader.budget.isSpent };
}
