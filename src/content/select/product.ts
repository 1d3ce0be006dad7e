// What belongs to a product wherever the page has it: its price, its article number, its description and its specifications.

import { Element, isElement, labelOf, textOf } from "../tree.js";
import { hasMark, holdsMark, Mark } from "./markup.js";
import { firstWith } from "./measures.js";
import { hasFewLinks, hasPrice } from "./shapes.js";
import { amountOf, type Subject } from "./subject.js";
import { spacedTextOf, wordsOf } from "./words.js";

/** A price or an article number, with its label, is shorter than this. */
const MAX_VALUE_SIZE = 50;
/** A rating with the number of its votes, or a property with its value, is shorter than this. */
const MAX_LINE_SIZE = 130;
/** Tables and lists have this share of a box of specifications. Their captions have the rest. */
const MIN_SPECIFICATION_SHARE = 0.7;
/** A page shows a description if it has this share of its words. Shops shorten and reword the one in their JSON-LD. */
const MIN_SHOWN_SHARE = 0.5;

const OTHER_THING = /schema\.org\/(Review|Question|Answer|Comment|ItemList|ListItem)$/;
const DETAILS =
  /^((product|item|technical|tech|full) )?(description|details|information|specifications?|specs|measurements|dimensions|ingredients|materials?|features)$|^(produkt)?(beschreibung|details)$|^(technische daten|maße|caractéristiques( techniques)?|descripción|especificaciones|descrizione|specifiche)$/i;

const TERMS = /shipping|delivery|returns|payment|policies|livraison|versand|lieferung|envío|spedizione/i;
/** A dialog names its subject within this many words. */
const MAX_SUBJECT_WORDS = 10;

const isAboutTerms = (dialog: Element): boolean =>
  wordsOf(spacedTextOf(dialog))
    .slice(0, MAX_SUBJECT_WORDS)
    .some((word) => TERMS.test(word));

/** A dialog with a field asks for details, and does not give them. */
function hasDetails(dialog: Element): boolean {
  const title = firstWith(dialog, Mark.heading);
  return title !== undefined && DETAILS.test(labelOf(title) ?? "") && !holdsMark(dialog, Mark.field);
}

/** Whether a part starts with a label and goes on with its value, as in "Publisher: Mill Press". */
export const isLabelledValue = (part: Element): boolean =>
  part.size < MAX_LINE_SIZE && part.linkSize < part.size && /^[\p{L} ]{3,25}: ?[^\s/]/u.test(labelOf(part) ?? "");

/** Whether a part sums the reviews up, as "4.6 of 5" and "88% recommend it" do. */
export const isRating = (part: Element): boolean =>
  part.size < MAX_LINE_SIZE && /\b\d[.,]\d\b|\d%/.test(labelOf(part) ?? "");

/** Whether a part is a labelled value, or is mostly tables and lists with numbers that have neither links nor prices. */
function isSpecification(part: Element): boolean {
  const sizeIn = (inner: Element): number => {
    if (!/^(table|dl|ul)$/.test(inner.name))
      return inner.children.reduce((sum: number, child) => (isElement(child) ? sum + sizeIn(child) : sum), 0);
    const hasValues = inner.name !== "ul" || /\d/.test(textOf(inner));
    return hasValues && hasFewLinks(inner) && !hasPrice(inner) ? inner.size : 0;
  };
  return (part.isBlock && isLabelledValue(part)) || sizeIn(part) >= MIN_SPECIFICATION_SHARE * part.size;
}

const hasAmount = (text: string, amount: number): boolean =>
  text.match(/\d[\d.,]*/g)?.some((number) => amountOf(number) === amount) ?? false;

/** Finds what a page shows of the product that it declares. It has to read the page before anything is dropped. */
export class Product {
  /** The description and the rating that microdata marks, and the dialogs with details. */
  readonly parts = new Set<Element>();
  /** The dialogs with what the shop says of all its products, such as how it delivers them. */
  readonly terms: Element[] = [];
  /** The first line that shows the declared price. */
  priceLine: Element | undefined;
  readonly #subject: Subject;
  /** The text of that line, and of the first one with an article number. */
  #price: string | undefined;
  #code: string | undefined;

  constructor(root: Element, subject: Subject) {
    this.#subject = subject;
    this.#read(root, new Set(["description", "aggregateRating"]));
  }

  #read(parent: Element, wanted: Set<string>): void {
    for (const child of parent.children) {
      if (!isElement(child) || child.size === 0 || OTHER_THING.test(child.attribute("itemtype") ?? "")) continue;
      const property = child.attribute("itemprop") ?? "";
      if (child.attribute("dialog") !== undefined && isAboutTerms(child)) this.terms.push(child);
      else if (hasMark(child, Mark.peripheral | Mark.frame)) {
        if (hasDetails(child)) this.parts.add(child);
      } else if ((property === "description" || child.size < MAX_LINE_SIZE) && wanted.delete(property))
        this.parts.add(child);
      else {
        this.#read(child, wanted);
        if (child.size < MAX_VALUE_SIZE && child.isBlock) this.#readValue(child);
      }
    }
  }

  #readValue(line: Element): void {
    const [{ price, codes }, text] = [this.#subject, labelOf(line) ?? ""];
    if (price && !this.#price && hasPrice(line) && hasAmount(text, price)) [this.priceLine, this.#price] = [line, text];
    if (!this.#code && codes.some((code) => text.includes(code))) this.#code = text;
  }

  owns(part: Element): boolean {
    return this.parts.has(part) || isSpecification(part);
  }

  /** Returns a paragraph for each value that the content lacks. A script or a dialog may be all that shows the description. */
  missingFrom(parts: Element[]): Element[] {
    const { price, codes } = this.#subject;
    const content = parts.map(spacedTextOf).join(" ");
    const description = this.#subject.description.replace(/<\/?[a-z][^<>]*>/gi, " ");
    const [words, shown] = [wordsOf(description), new Set(wordsOf(content))];
    const isDescribed = words.filter((word) => shown.has(word)).length >= MIN_SHOWN_SHARE * words.length;
    return [
      price && !hasAmount(content, price) && !hasAmount(parts.map(textOf).join(" "), price) && this.#price,
      !codes.some((code) => content.includes(code)) && this.#code,
      !isDescribed && description,
    ].flatMap((text) => (text ? new Element("p").adopt([text]) : []));
  }
}
