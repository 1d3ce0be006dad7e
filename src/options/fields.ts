import { fieldSpecs } from "../core/rows.js";
import { expected, listOf, type Parser, pairLines } from "./values.js";

/** A name starts with a letter, because an object would move a number in front of the other names. */
const FIELD = /^\s*(\p{L}[\p{L}\p{N}_.-]*(?:\[\])?)\s*=\s*(\S.*)$/su;

/** The fields of `--extract` in the order given: each name with its selector, as they were written. */
export const fields: Parser<Readonly<Record<string, string>>> = (value) => {
  const pairs = listOf((line): [string, string] => {
    const found = typeof line === "string" ? FIELD.exec(line) : null;
    if (!found) return expected("NAME=SELECTOR, such as price=.price, image=img@src or tags[]=.tag");
    const text = found[2].trim();
    const isBadPath = text.startsWith("ld:") && !/^ld:[\w-]+(?:\.[^\s.[\]]+)*$/.test(text);
    return isBadPath ? expected("NAME=ld:TYPE.PATH, such as price=ld:Product.offers.price") : [found[1], text];
  })(pairLines(value, "="));
  const parsed = Object.fromEntries(pairs);
  return new Set(fieldSpecs(parsed).map(({ name }) => name)).size === pairs.length
    ? parsed
    : expected("fields with different names");
};
