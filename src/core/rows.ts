import type { PageFacts } from "./facts.js";

/** One field of `--extract`. It reads elements, or with `path` the JSON-LD. */
export interface FieldSpec {
  readonly name: string;
  /** The field takes all matches. */
  readonly isList: boolean;
  readonly selector: string;
  readonly attribute?: string;
  /** A JSON-LD type, and the properties that lead from it to the value. */
  readonly path?: readonly string[];
}

/** An `@` inside brackets, or escaped, belongs to the selector. Without a selector, it names an attribute of the row. */
export function fieldSpecs(extract: unknown): FieldSpec[] {
  return Object.entries<string>({ ...(extract as object) }).map(([written, text]) => {
    const field = { name: written.replace("[]", ""), isList: written.endsWith("[]"), selector: text };
    if (text.startsWith("ld:")) return { ...field, path: text.slice("ld:".length).split(".") };
    const found = /^(.*[^\\])?@([^\s@"'\])]+)$/s.exec(text);
    return found ? { ...field, selector: found[1]?.trim() ?? ":scope", attribute: found[2].toLowerCase() } : field;
  });
}

/** The value of each field of `extract`. It is null if nothing matches, and a list for a name that ends in `[]`. */
export type Fields = Readonly<Record<string, string | readonly string[] | null>>;

/** The fields of one match of `each`, with the URL of its page. A field named `url` becomes `field:url`. */
export type ItemRow = Fields & { readonly url: string };

/** One entry of the fact `rows`: a match of `each`, and what tells it from an item that has the same fields. */
export interface Item {
  readonly fields: Fields;
  /** A hash of its text, its `data-id`, and its first image if it has no link. It is absent if the match is the whole page. */
  readonly hash?: string;
  /** The target of the link in its title, or its own `data-id` or the like. */
  readonly id?: string;
  /** Without an `id`, the target of its first link. */
  readonly link?: string;
  /** With an `id`: it has a price or a product's number, or else a date. Such an item means the same in any list. */
  readonly kind?: "product" | "post";
}

/** Without `each`, the fields of a page are its one item. */
export const itemsOf = ({ rows, fields }: PageFacts): Item[] =>
  rows === undefined && fields !== undefined ? [{ fields: JSON.parse(fields) }] : JSON.parse(rows ?? "[]");

/** A text that is equal for two pages whose items have the same fields. */
export const fieldValuesOf = (facts: PageFacts): string => JSON.stringify(itemsOf(facts).map(({ fields }) => fields));

export const columnOfField = (name: string): string => (name === "url" ? "field:url" : name);

export function rowOf(url: string, { fields }: Item): ItemRow {
  return { url, ...Object.fromEntries(Object.entries(fields).map(([name, value]) => [columnOfField(name), value])) };
}
