// Reads the values of `ld:TYPE.path` from the JSON-LD of a page.
import { lazyRequire } from "../util/lazy-require.js";

const entities = lazyRequire<typeof import("entities/decode")>("entities/decode");

/** The markers that keep a script from being read as markup, each of which may be in a comment. */
const OPENING = /^(?:\/\/ ?|\/\* ?)?(?:<!\[CDATA\[|<!--)(?: ?\*\/)?/;
const CLOSING = /(?:\/\/ ?|\/\* ?)?(?:\]\]>|-->)(?: ?\*\/)?$/;
/** Deeper JSON is not read, because serializing it would overflow the stack. */
const MAX_DEPTH = 64;

/** Parses the text of a JSON-LD script, and throws if it is not JSON. An empty one may be about to be filled. */
export const parseJsonLd = (text: string): unknown =>
  JSON.parse(text.trim().replace(OPENING, "").replace(CLOSING, "").trim() || "[]");

export type Thing = Record<string, unknown>;
export const isThing = (value: unknown): value is Thing => typeof value === "object" && value !== null;
const own = (thing: Thing, key: string): unknown[] => (Object.hasOwn(thing, key) ? [thing[key]].flat(MAX_DEPTH) : []);

/** A string, an integer too long for a double, such as a barcode, or a comma with nothing after it. */
const TO_MEND = /"[^"\\]*(?:\\.[^"\\]*)*"?|(?<![\w.+-])(\d{16,})(?![\d.eE])|,(?= *[\]}])/g;

/** Shop templates paste descriptions into strings with their line breaks, and end lists with commas, which JSON forbids. */
const mended = (script: string): string =>
  script
    .replace(/[\t\n\r]/g, " ")
    .replace(TO_MEND, (match, digits) => (digits ? `"${digits}"` : match === "," ? "" : match));

/** Returns the values at the top of a script, or none if it cannot be read. */
export function itemsOf(script: string): unknown[] {
  try {
    const items = [parseJsonLd(mended(script))];
    let level = items;
    for (let depth = 0; depth < MAX_DEPTH; depth++) level = level.filter(isThing).flatMap(Object.values);
    return level.length > 0 ? [] : items.flat(MAX_DEPTH);
  } catch {
    return [];
  }
}

/** WordPress and Shopify escape the text of a value as HTML. */
export const unescaped = (text: string): string =>
  (text.includes("&") ? entities().decodeHTMLStrict(text) : text).trim();

/** The things in some JSON-LD scripts. `spend` is told the cost of each step, as references can multiply the work. */
export class LinkedData {
  /** The things of each type that are nested least deeply. So a product does not get the price of a related one. */
  readonly #byType = new Map<string, { depth: number; things: Thing[] }>();
  readonly #byId = new Map<unknown, Thing>();
  readonly #spend: (steps: number) => void;

  constructor(scripts: readonly string[], spend: (steps: number) => void) {
    this.#spend = spend;
    for (const script of scripts) spend(script.length);
    let level = scripts.flatMap(itemsOf);
    for (let depth = 0; level.length > 0; depth++) {
      const things = level.filter(isThing).flatMap((thing) => [thing, ...own(thing, "@graph").filter(isThing)]);
      for (const thing of things) this.#add(thing, depth);
      level = things.flatMap((thing) => Object.keys(thing).flatMap((key) => (key === "@graph" ? [] : own(thing, key))));
    }
  }

  count(type: string): number {
    return this.#byType.get(type)?.things.length ?? 0;
  }

  /** Follows a path from a type through arrays and references. An object at its end is given as JSON. */
  values([type, ...properties]: readonly string[]): string[] {
    let values: unknown[] = this.#byType.get(type)?.things ?? [];
    for (const name of properties) values = values.filter(isThing).flatMap((thing) => this.#property(thing, name));
    return values.flatMap((found) => {
      const value = isThing(found) ? (found["@value"] ?? found) : found;
      const text = typeof value === "string" ? unescaped(value) : JSON.stringify(value);
      this.#spend(text.length);
      return value === null ? [] : text;
    });
  }

  #add(thing: Thing, depth: number): void {
    const id = thing["@id"];
    const isReference = Object.keys(thing).every((key) => key[0] === "@");
    if (id !== undefined && !isReference && !this.#byId.has(id)) this.#byId.set(id, thing);
    for (const written of new Set([...own(thing, "@type"), ...own(thing, "type")])) {
      // A type may be written as `schema:Product` or `https://schema.org/Product`.
      const type = typeof written === "string" ? (written.split(/[/:#]/).at(-1) as string) : "";
      const known = this.#byType.get(type);
      if (!known) this.#byType.set(type, { depth, things: [thing] });
      else if (known.depth === depth) known.things.push(thing);
    }
  }

  #property(thing: Thing, name: string): unknown[] {
    const read = (key: string) => own(Object.hasOwn(thing, key) ? thing : (this.#byId.get(thing["@id"]) ?? thing), key);
    let values = read(name);
    // WooCommerce and Yoast give an offer's price only in its specifications. One with a `priceType` is the list price.
    if (values.length === 0 && (name === "price" || name === "priceCurrency")) {
      const specifications = read("priceSpecification").filter(isThing);
      this.#spend(specifications.length);
      const current = specifications.find(({ priceType = "SalePrice" }) => /SalePrice/.test(JSON.stringify(priceType)));
      values = current ? own(current, name) : [];
    }
    this.#spend(8 * (1 + values.length));
    return values;
  }
}
