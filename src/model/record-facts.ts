import { type Alternate, alternatesOf, type FactName, type PageFacts } from "../core/facts.js";
import { similarityHashOf } from "./similarity-hash.js";

/** What a record says about a page. The facts from `description` on need the option `facts`. */
export interface RecordFacts {
  /** With the option `extract`, the fields of an HTML page. A field is null if its selector matches nothing. */
  fields?: Record<string, string | null>;
  /** With a `source`, the message of the error that made the node `broken`. */
  message?: string;
  title?: string;
  /** The normalized URL that the page names as its canonical. */
  canonical?: string;
  /** A robots `meta` element or an `X-Robots-Tag` header keeps the page out of search engines. */
  noindex?: true;
  /** For a redirect, the last URL of its chain. `onNode` lacks it if an external link redirects back to the site. */
  finalUrl?: string;
  description?: string;
  /** The text of the first `h1`. */
  h1?: string;
  h1Count?: number;
  /** The `lang` attribute of the root element. */
  lang?: string;
  /** The versions of the page in other languages. */
  hreflang?: Alternate[];
  /** The robots directives that apply to every crawler, as in "noindex, nofollow". */
  robots?: string;
  /** The number of words in the main text. */
  words?: number;
  /** The size of the body in bytes, after decompression. */
  size?: number;
  /** It is equal for pages whose main text has the same words. */
  contentHash?: string;
  /** 64 bits in hex, of which few differ between near copies, and about half between unrelated pages. */
  similarityHash?: string;
  /** The number of images without an `alt` attribute. */
  missingAlt?: number;
  /** The PageRank over the links that a reader can click. The ranks of a site add up to 1. `onNode` lacks it. */
  pageRank?: number;
  /** The milliseconds until the head of the response. It needs the option `responseTime`, and `onNode` lacks it. */
  responseTime?: number;
}

export const PLAIN_FACTS: readonly FactName[] = ["title", "canonical", "noindex"];
export const PLAIN_FACTS_AND_FIELDS: readonly FactName[] = [...PLAIN_FACTS, "fields"];
export const ALL_FACTS: readonly FactName[] = [
  ...PLAIN_FACTS_AND_FIELDS,
  ...(["description", "h1", "h1Count", "lang", "hreflang", "robots"] as const),
  ...(["words", "size", "contentHash", "sketch", "missingAlt"] as const),
];

/** Turns the stored `PLAIN_FACTS_AND_FIELDS` into those of a record. */
export function showPlainFacts({ fields, title, canonical, noindex }: PageFacts): RecordFacts {
  return { fields: fields ? JSON.parse(fields) : undefined, title, canonical, noindex };
}

/** Turns the stored `ALL_FACTS` into those of a record. */
export function showAllFacts(facts: PageFacts): RecordFacts {
  return {
    ...showPlainFacts(facts),
    description: facts.description,
    h1: facts.h1,
    h1Count: facts.h1Count,
    lang: facts.lang,
    hreflang: facts.hreflang ? alternatesOf(facts) : undefined,
    robots: facts.robots,
    words: facts.words,
    size: facts.size,
    contentHash: facts.contentHash,
    similarityHash: similarityHashOf(facts.sketch),
    missingAlt: facts.missingAlt,
  };
}
