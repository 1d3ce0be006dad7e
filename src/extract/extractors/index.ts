import type { FactName, FactValue, PageFacts } from "../../core/facts.js";
import type { Extractor, ExtractorInput, ExtractSettings } from "../types.js";
import { content, digest, encoding, fields, fieldsCut, rows } from "./body.js";
import { challenge } from "./challenge.js";
import { contentLength, delivery } from "./delivery.js";
import { detail } from "./detail.js";
import { factOnly } from "./facts.js";
import { fingerprint } from "./fingerprint.js";
import { header, restated } from "./header.js";
import { actionLinks, obstacle } from "./obstacle.js";
import { locationFragment, locationPath, setsCookie } from "./redirect.js";
import { canonical, canonicals, forwards, hreflang, relativeAlternate } from "./relations.js";
import { noindex, robots } from "./robots.js";
import { description, h1, lang, openGraph, title } from "./text.js";

type ExtractedFact = Exclude<FactName, "change" | "message" | "document" | "scriptError" | "cookies" | "formerTarget">;

/** The extractor of each fact in `core/facts.ts`. */
const EXTRACTORS: { readonly [Name in ExtractedFact]: Extractor<FactValue<Name>> } = {
  title,
  canonical,
  noindex,
  etag: header("etag"),
  lastModified: header("last-modified"),
  detail,
  fields,
  encoding,
  digest,
  forwards,
  description,
  h1,
  h1Count: factOnly(({ document }) => document?.outline?.h1Count),
  lang,
  hreflang,
  robots,
  words: factOnly(({ document }) => document?.outline?.words),
  size: factOnly(({ size }) => size),
  contentHash: factOnly(({ document }) => document?.outline?.contentHash),
  sketch: factOnly(({ document }) => document?.outline?.sketch),
  missingAlt: factOnly(({ document }) => document?.outline?.missingAlt),
  responseTime: factOnly(({ response: { timeMs } }) => timeMs && Math.round(timeMs)),
  linkFacts: factOnly(({ document }) => document?.linkFacts),
  actionLinks,
  obstacle,
  openGraph,
  jsonLdTypes: factOnly(({ document }) => {
    const types = document?.structuredData?.types;
    return types?.size ? JSON.stringify([...types]) : undefined;
  }),
  jsonLdProblem: factOnly(({ document }) => document?.structuredData?.problem),
  titleCount: factOnly(({ document }) => document?.outline && document.titleCount),
  canonicals,
  relativeAlternate,
  delivery,
  contentLength,
  fingerprint,
  rows,
  fieldsCut,
  content,
  setsCookie,
  locationPath,
  locationFragment,
  restated,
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
      (name) => EXTRACTORS[name].enabled?.(settings) !== false,
    );
    this.#enabled = this.names.map((name) => EXTRACTORS[name]);
    this.bodyTypes = this.#enabled.flatMap((extractor) => extractor.needsBody?.(settings) ?? []);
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
