import type { FactName, FactValue, PageFacts } from "../../core/facts.js";
import type { Extractor, ExtractorInput, ExtractSettings } from "../types.js";
import { content, digest, encoding, fields } from "./body.js";
import { challenge } from "./challenge.js";
import { detail } from "./detail.js";
import { header } from "./header.js";
import { noindex } from "./noindex.js";
import { locationPath, setsCookie } from "./redirect.js";
import { title } from "./title.js";

type ExtractedFact = Exclude<FactName, "change" | "message">;

/** The extractor of each fact in `core/facts.ts`. */
const EXTRACTORS: { readonly [Name in ExtractedFact]?: Extractor<FactValue<Name>> } = {
  title,
  canonical: { extract: ({ document }) => document?.canonical },
  noindex,
  etag: header("etag"),
  lastModified: header("last-modified"),
  detail,
  fields,
  encoding,
  digest,
  content,
  scriptsOnly: { extract: ({ document }) => document?.scriptsOnly || undefined },
  setsCookie,
  locationPath,
  challenge,
};

/** The extractors that one crawl runs. */
export class Extractors {
  /** The media types whose bodies they need. */
  readonly bodyTypes: readonly string[];
  readonly names: readonly ExtractedFact[];
  readonly #enabled: readonly Extractor<unknown>[];

  constructor(settings: ExtractSettings) {
    this.names = (Object.keys(EXTRACTORS) as ExtractedFact[]).filter(
      (name) => EXTRACTORS[name]?.enabled?.(settings) !== false,
    );
    this.#enabled = this.names.map((name) => EXTRACTORS[name] as Extractor<unknown>);
    this.bodyTypes = this.#enabled.flatMap((extractor) => extractor.needsBody ?? []);
  }

  extract(page: ExtractorInput): PageFacts {
    const facts: Record<string, unknown> = {};
    for (let at = 0; at < this.names.length; at++) {
      const value = this.#enabled[at].extract(page);
      if (value !== undefined) facts[this.names[at]] = value;
    }
    return facts;
  }
}
