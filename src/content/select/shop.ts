// What a shop puts around each of its products. The site rule would see it repeat, but one page has only its wording.

import { type Element, find, findOutermost, isHeading, labelOf, textOf } from "../tree.js";
import { isLine } from "./boilerplate.js";
import { MIN_SENTENCE_SIZE, sumOf } from "./measures.js";
import { firstPartOf } from "./titles.js";

/** The title of a section is shorter than this. */
const MAX_LABEL_SIZE = 50;
/** A section is about the terms of sale if this share of its text is in lines that speak of them. */
const MIN_TERMS_SHARE = 0.5;

/** The pattern is only compiled for a page that needs it. */
function anyOf(...sources: string[]): (text: string) => boolean {
  let pattern: RegExp | undefined;
  return (text) => {
    pattern ??= new RegExp(sources.join("|"), "i");
    return pattern.test(text);
  };
}

const TERM =
  "shipping|delivery|returns?|refunds?|exchanges?|payments?|financing|versand|lieferung|rückgabe|zahlung|livraisons?|retours?|paiement|envíos?|devoluci(ón|ones)|spedizion[ei]|verzending|bezorging|retourneren";
const BESIDE_TERM = "(free|fast|easy|our|and|&|und|et|y|e|en|info|information|polic(y|ies)|options|methods|details)";
const isTermsTitle = anyOf(`^(${BESIDE_TERM} )*(${TERM})([,/]? (${BESIDE_TERM}|${TERM}))*$`);
const speaksOfTerms = anyOf(TERM, "\\b(ship|deliver|order|dispatch|business days|checkout|commande|bestell|pedido)");

const isSellerTitle = anyOf(
  "^((about|from|meet) (the|this|your) (brand|seller|shop|store)s?|about us|(\\w+ )?testimonials|(legal )?disclaimer)\\W*$",
  "^(our (story|mission|values|promise)|why (buy|shop|order) (from|with|at))\\b",
  "^(money.back|satisfaction|price.match) guarantee$",
);

/** A text with a weight or a length may be a specification, as under "Shipping details". */
const MEASURE = /\d ?(mm|cm|kg|g|lbs?|oz|ml|inch(es)?)\b/i;

const isLabel = (part: Element): boolean =>
  part.size > 0 && part.size < MAX_LABEL_SIZE && (isHeading(part) || part.name === "dt" || part.name === "summary");

/** Returns the smallest box that starts with a label and has a text, unless it has another label of that rank. */
function sectionOf(label: Element): Element | undefined {
  let box = label;
  while (box.size < label.size + MIN_SENTENCE_SIZE) {
    if (!box.parent || firstPartOf(box.parent) !== box) return undefined;
    box = box.parent;
  }
  const isPeer = (other: Element) =>
    other.size > 0 &&
    (isHeading(label) ? isHeading(other) && other.name <= label.name : other.name === label.name) &&
    labelOf(other)?.toLowerCase() !== labelOf(label)?.toLowerCase();
  return find(box, isPeer) ? undefined : box;
}

/** Returns the sections about the shop and its terms of sale. */
export function shopSectionsIn(root: Element): Element[] {
  const sections = new Set<Element | undefined>();
  return findOutermost(root, isLabel).flatMap((label) => {
    const title = labelOf(label) ?? "";
    const isTerms = isTermsTitle(title);
    const section = isTerms || isSellerTitle(title) ? sectionOf(label) : undefined;
    if (!section || sections.has(section) || !sections.add(section) || MEASURE.test(textOf(section))) return [];
    const onTerms = findOutermost(section, isLine).filter((line) => speaksOfTerms(textOf(line)));
    return !isTerms || sumOf(onTerms, "size") >= MIN_TERMS_SHARE * section.size ? section : [];
  });
}
