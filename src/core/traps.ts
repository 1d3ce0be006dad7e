import { IntList } from "../util/int-list.js";
import {
  anyFamilyOf,
  COPY,
  FLAGS,
  familyOf,
  familyOfLink,
  NOFOLLOW,
  NOINDEX,
  parametersOf,
  REPEATS,
  shapeOf,
} from "./families.js";
import { isHtml } from "./media-types.js";
import type { PageTable } from "./page-table.js";
import { UrlTable } from "./url-table.js";

/** How many doubtful URLs of a family may turn out to be unproductive. */
const FAMILY_BUDGET = 200;
/** The part of that budget within which the links of a `nofollow` page are followed. */
const NOFOLLOW_BUDGET = 25;
/** Beyond that budget, how many may do so in a row if they have a shape that a page with new text links to. */
const SHAPE_BUDGET = 50;
/** Beyond both, how many URLs are tried for a parameter value that is new to their family: in all, and of one shape. */
const NEW_VALUE_BUDGET = 30;
const NEW_VALUE_SHAPE_BUDGET = 10;
/** A parameter that turns something on or off only gives another view of what is known. */
const SWITCH = /=(?:[01]|true|false|on|off|yes|no)$/;
/** A `Set` has a maximum size. Forgetting texts only makes more pages productive. */
const MAX_TEXTS = 1 << 22;
/** A download or a recording. Feeds, styles and images are made for the pages of a trap too. */
const DOCUMENT = /^(?:application|audio|video)\/(?!.*(?:xml|json|script)$)/;

/** A link leads to the URL that is followed whatever the budgets say. Any other URL is doubtful. */
const SURE = 1;
/** A page with new text links to the URL. */
const ENDORSED = 2;
const PRODUCTIVE = 4;
/** The URL was left out when the walk came to it. */
const CUT = 8;
/** The walk came to it from a page that repeats, so its parameters only look new. */
const REPEATED = 16;

function valuesOf(url: string): string[] {
  const family = url.includes("?") ? anyFamilyOf(url) : "";
  return parametersOf(url).flatMap((pair) => (SWITCH.test(pair) ? [] : family + pair));
}

/**
 * The rule that ends a crawl in a trap. A page is productive if it has new text, or is the first to lead to a page that
 * has, or to a URL in no family. All links of a productive page are followed, and so are links to URLs in no family.
 * Any other link is followed only within the budgets. The walk calls this in its own order, so timing changes nothing.
 */
export class Traps {
  hasCut = false;
  readonly #onSure: (id: number, page: number) => void;
  readonly #pages: PageTable;
  readonly #marks = new IntList();
  readonly #texts = new Set<number>();
  /** How much of its budget each family and each endorsed shape has spent. */
  readonly #families = new Map<string, number>();
  readonly #shapes = new Map<string, number>();
  /** The parameters of the URLs that were visited, each with its value and its family. */
  readonly #values = new UrlTable();
  /** How many URLs each family has tried for a new value, and each shape since it last led to a find. */
  readonly #familyTries = new Map<string, number>();
  readonly #shapeTries = new Map<string, number>();
  /** The shapes that have led to a find. Only `SHAPE_BUDGET` limits their tries. */
  readonly #proven = new Set<string>();
  /** For each page that its family has paid for, the URL that led to it and the page with that link. */
  readonly #unproductive = new Map<number, [link: number, from: number]>();
  /** The directives that count against a page. Those of a start page do not, as a staging site has them everywhere. */
  #against = NOINDEX | NOFOLLOW;

  /** `onSure` gets each link that has become sure in a way that `isAlwaysFollowed` cannot tell, and its page. */
  constructor(pages: PageTable, onSure: (id: number, page: number) => void) {
    this.#onSure = onSure;
    this.#pages = pages;
  }

  isSure(id: number): boolean {
    return this.#is(id, SURE);
  }

  wasCut(id: number): boolean {
    return this.#is(id, CUT);
  }

  /** Whether the page may yet turn productive, and make the walk go back to links that it has cut. */
  mayReopen(page: number): boolean {
    return this.hasCut && page !== 0 && !this.#is(page, PRODUCTIVE);
  }

  /** Declares that a URL is visited whatever the budgets say. */
  admit(id: number): void {
    this.#mark(id, SURE);
  }

  /** How many more unproductive pages may come before a doubtful link on the page `from` is cut. */
  budgetFor(id: number, from: number): number {
    const url = this.#pages.urls.text(id);
    const budget = this.#isNofollow(from) ? NOFOLLOW_BUDGET : FAMILY_BUDGET;
    const ofShape = SHAPE_BUDGET - (this.#shapes.get(shapeOf(url)) ?? SHAPE_BUDGET);
    return Math.max(budget - (this.#families.get(familyOfLink(url, this.#pages.fingerprint(from))) ?? 0), ofShape);
  }

  /** Decides whether the walk leaves out a URL that it has come to. A later link may still lead it there. */
  cuts(id: number, from: number): boolean {
    if (this.isSure(id) || this.budgetFor(id, from) > 0) return false;
    if (this.#pages.fingerprint(from) & REPEATS) this.#mark(id, REPEATED);
    else if (this.#triesNewValue(id)) return false;
    this.#mark(id, CUT);
    this.hasCut = true;
    return true;
  }

  /** Whether a URL that was cut would now be tried, because its shape has since led to a find. */
  deservesRetry(id: number): boolean {
    return this.wasCut(id) && !this.#is(id, REPEATED) && this.#mayTry(this.#pages.urls.text(id));
  }

  /**
   * Judges the URL `link`, which the walk has just visited from the page `from`, or as a root if that is 0. `link` is
   * 0 if it is external. `page` is where its redirects end, or 0 if that is not new. Returns whether this has made `from`
   * productive after links were cut.
   */
  judge(link: number, page: number, from: number, isStart: boolean): boolean {
    const pages = this.#pages;
    const fingerprint = pages.fingerprint(page);
    if (isStart) this.#against &= ~fingerprint;
    const hasNewText = this.#hasNewText(page);
    // A copy with new text costs no budget, but its other links may be every combination of it with the next filter.
    const isCopy = (fingerprint & COPY) !== 0;
    if (hasNewText && isCopy) this.#renew(pages.urls.text(page), true);
    if ((hasNewText && !isCopy) || fingerprint === 0) this.#trust(page, hasNewText);
    else for (const id of pages.links(page)) if (id > 0 && !this.isSure(id) && this.#isPlain(id, page)) this.admit(id);
    if (from === 0 || pages.state(link) === "pending" || pages.state(link) === "skipped") return false;
    for (const value of valuesOf(pages.urls.text(link))) this.#values.add(value);
    const isFind = fingerprint > FLAGS ? hasNewText : this.#isFind(link, from, hasNewText);
    if (!isFind && !this.isSure(link)) {
      this.#spend(link, from, 1);
      if (page !== 0) this.#unproductive.set(page, [link, from]);
    }
    if (!isFind || this.#is(from, PRODUCTIVE)) return false;
    this.#refund(from);
    // A wiki's list of changes leads to new articles, but says itself that its many other links are not worth following.
    if (this.#isNofollow(from) || (isCopy && !this.#isPlain(link, from))) return false;
    this.#trust(from, false);
    return this.hasCut;
  }

  /**
   * A new value, such as another folder of a wiki's index, promises more than a new combination of known values. Any
   * visit may make a value known, so `budgetFor` cannot count on this.
   */
  #mayTry(url: string): boolean {
    const shape = shapeOf(url);
    const [ofFamily, ofShape] = [this.#familyTries.get(anyFamilyOf(url)) ?? 0, this.#shapeTries.get(shape) ?? 0];
    const hasBudget = this.#proven.has(shape)
      ? ofShape < SHAPE_BUDGET
      : ofShape < NEW_VALUE_SHAPE_BUDGET && ofFamily < NEW_VALUE_BUDGET;
    return hasBudget && valuesOf(url).some((value) => this.#values.find(value) === 0);
  }

  #triesNewValue(id: number): boolean {
    const url = this.#pages.urls.text(id);
    if (!this.#mayTry(url)) return false;
    const [family, shape] = [anyFamilyOf(url), shapeOf(url)];
    this.#familyTries.set(family, (this.#familyTries.get(family) ?? 0) + 1);
    this.#shapeTries.set(shape, (this.#shapeTries.get(shape) ?? 0) + 1);
    return true;
  }

  /** A page in no family has no hash of its text, and nor has any page of an earlier file format. Both count as new. */
  #hasNewText(page: number): boolean {
    const pages = this.#pages;
    const fingerprint = pages.fingerprint(page);
    if (pages.state(page) !== "ok" || fingerprint & this.#against) return false;
    if (fingerprint <= FLAGS) return isHtml(pages.type(page)) || DOCUMENT.test(pages.type(page) ?? "");
    // Filters come in combinations. Records with one parameter that all name one canonical are a common mistake.
    if (fingerprint & COPY && !/\?(?!.*(?:[&,;+]|%2C|%7C|%20))/.test(pages.urls.text(page))) return false;
    if (this.#texts.size === MAX_TEXTS) this.#texts.clear();
    return this.#texts.size < this.#texts.add(fingerprint & (~FLAGS | COPY)).size;
  }

  /** Whether a URL without a hash of its text makes the page that led to it productive. */
  #isFind(link: number, from: number, hasNewText: boolean): boolean {
    if (this.#pages.fingerprint(from) & REPEATS) return false;
    return hasNewText || (!this.#isNofollow(from) && this.#isPlain(link, from));
  }

  #isNofollow(page: number): boolean {
    return (this.#pages.fingerprint(page) & this.#against & NOFOLLOW) !== 0;
  }

  #isPlain(id: number, page: number): boolean {
    return (this.#pages.fingerprint(page) & REPEATS) === 0 && familyOf(this.#pages.urls.text(id)) === undefined;
  }

  /** Makes a page productive, and its links sure. */
  #trust(page: number, hasNewText: boolean): void {
    const { urls } = this.#pages;
    const fingerprint = this.#pages.fingerprint(page);
    this.#mark(page, PRODUCTIVE);
    if (fingerprint > FLAGS) this.#renew(urls.text(page), hasNewText);
    const marks = hasNewText ? SURE | ENDORSED : SURE;
    const links = this.#pages.links(page);
    for (let i = 0; i < links.length; i++) {
      const id = links[i];
      if (id < 0 || (this.#marks.get(id) & marks) === marks) continue;
      if (fingerprint !== 0) this.#onSure(id, page);
      this.#mark(id, marks);
      const url = hasNewText ? urls.text(id) : "";
      if (familyOf(url) !== undefined && !this.#shapes.has(shapeOf(url))) this.#shapes.set(shapeOf(url), 0);
    }
  }

  #renew(url: string, hasNewText: boolean): void {
    const shape = shapeOf(url);
    if (hasNewText || this.#shapes.has(shape)) this.#shapes.set(shape, 0);
  }

  #spend(id: number, from: number, amount: number): void {
    const url = this.#pages.urls.text(id);
    const [family, shape] = [familyOfLink(url, this.#pages.fingerprint(from)), shapeOf(url)];
    this.#families.set(family, (this.#families.get(family) ?? 0) + amount);
    const spent = this.#shapes.get(shape);
    if (spent !== undefined) this.#shapes.set(shape, Math.max(0, spent + amount));
  }

  /** The pages on the way to a find were worth their visits. */
  #refund(last: number): void {
    for (let page = last, step = this.#unproductive.get(page); step; step = this.#unproductive.get(page)) {
      this.#unproductive.delete(page);
      this.#spend(...step, -1);
      const shape = shapeOf(this.#pages.urls.text(step[0]));
      this.#proven.add(shape);
      this.#shapeTries.delete(shape);
      page = step[1];
    }
  }

  #is(id: number, mark: number): boolean {
    return (this.#marks.get(id) & mark) !== 0;
  }

  #mark(id: number, mark: number): void {
    this.#marks.set(id, this.#marks.get(id) | mark);
  }
}
