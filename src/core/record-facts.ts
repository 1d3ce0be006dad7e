import { alternatesOf, type FactName, type PageFacts } from "./facts.js";
import type { RecordFacts } from "./records.js";
import { similarityHashOf } from "./similarity-hash.js";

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
