import type { FactName, FactValue, PageFacts } from "../../core/facts.js";
import type { Extractor, ExtractorInput, ExtractSettings } from "../types.js";
import { detail } from "./detail.js";
import { header } from "./header.js";
import { noindex } from "./noindex.js";
import { title } from "./title.js";

/** The extractor of each fact in `core/facts.ts`. */
const EXTRACTORS: { readonly [Name in FactName]: Extractor<FactValue<Name>> } = {
  title,
  canonical: { extract: ({ document }) => document?.canonical },
  noindex,
  etag: header("etag"),
  lastModified: header("last-modified"),
  detail,
  scriptsOnly: { extract: ({ document }) => document?.scriptsOnly || undefined },
};

/** The extractors that one crawl runs. */
export class Extractors {
  /** The media types whose bodies they need. */
  readonly bodyTypes: readonly string[];
  readonly #enabled: readonly [name: string, extractor: Extractor<unknown>][];

  constructor(settings: ExtractSettings) {
    this.#enabled = Object.entries(EXTRACTORS).filter(([, extractor]) => extractor.enabled?.(settings) !== false);
    this.bodyTypes = this.#enabled.flatMap(([, extractor]) => extractor.needsBody ?? []);
  }

  extract(page: ExtractorInput): PageFacts {
    const facts: Record<string, unknown> = {};
    for (const [name, extractor] of this.#enabled) {
      const value = extractor.extract(page);
      if (value !== undefined) facts[name] = value;
    }
    return facts;
  }
}
