import { type Alternate, MAX_ALTERNATES } from "../../core/facts.js";
import { readJsonLd, type StructuredData } from "../json-ld.js";
import type { Metadata } from "./scanner.js";

const MAX_CANONICALS = 10;
const MAX_PROPERTIES = 50;
const MAX_PROPERTY_LENGTH = 100;

/** Collects the values that the scanner reports about a page as a whole. URLs are as written. */
export class HeadValues {
  /** The first value of each kind that has no field of its own. */
  readonly first: Partial<Record<Metadata, string>> = {};
  readonly canonicals: string[] = [];
  readonly robots: string[] = [];
  readonly alternates: Alternate[] = [];
  openGraph: Map<string, string> | undefined;
  structuredData: StructuredData | undefined;
  titleCount = 0;
  /** The language or the property that the next value belongs to. */
  #name = "";

  add(kind: Metadata, value: string): void {
    if (kind === "robots") this.robots.push(value);
    else if (kind === "googlebot") this.robots.push(`googlebot: ${value}`);
    else if (kind === "hreflang" || kind === "property") this.#name = value;
    else if (kind === "title") this.titleCount++;
    else if (kind === "json-ld") this.structuredData = readJsonLd(value, this.structuredData);
    else if (kind === "property-value") this.#addProperty(value);
    else if (kind === "alternate") {
      if (this.alternates.length < MAX_ALTERNATES) this.alternates.push({ lang: this.#name, url: value });
    } else if (kind === "canonical") {
      if (this.canonicals.length < MAX_CANONICALS) this.canonicals.push(value);
    } else this.first[kind] ??= value;
  }

  #addProperty(value: string): void {
    const name = this.#name.slice("og:".length, MAX_PROPERTY_LENGTH).trim().toLowerCase();
    if (value.trim() === "" || this.openGraph?.has(name) || this.openGraph?.size === MAX_PROPERTIES) return;
    this.openGraph = (this.openGraph ?? new Map()).set(name, value);
  }
}
