import { expected, listOf, type Parser, pairLines } from "./values.js";

/** A name starts with a letter, because an object would move a number in front of the other names. */
const FIELD = /^\s*(\p{L}[\p{L}\p{N}_.-]*)\s*=\s*(\S.*)$/su;

/** The fields of `--extract` in the order given: each name with its selector, which may end with `@attribute`. */
export const fields: Parser<Readonly<Record<string, string>>> = (value) => {
  const pairs = listOf((line): [string, string] => {
    const found = typeof line === "string" ? FIELD.exec(line) : null;
    return found ? [found[1], found[2].trim()] : expected("NAME=SELECTOR, such as price=.price or image=img@src");
  })(pairLines(value, "="));
  const parsed = Object.fromEntries(pairs);
  return Object.keys(parsed).length === pairs.length ? parsed : expected("fields with different names");
};

/** Splits each field into its selector and its attribute. An `@` inside brackets, or escaped, belongs to the selector. */
export function fieldSpecs(
  extract: Readonly<Record<string, string>>,
): { name: string; selector: string; attribute?: string }[] {
  return Object.entries(extract).map(([name, text]) => {
    const found = /^(.*[^\\])@([^\s@"'\])]+)$/s.exec(text);
    return found ? { name, selector: found[1].trim(), attribute: found[2] } : { name, selector: text };
  });
}
