import { analyse, definitionTerm, formsOf, isName, stemmed, tokensOf } from "./terms.js";

/** Words that ask a question or join others. They say nothing about its subject. */
const STOP_WORDS = new Set(
  `a about am an and any are as at be been being between but by can could d did do does doing don for from had has have
  how i if in into is it its ll m me my of on or our re s should so some t than that the their them then there these they
  this those to ve versus vs want was way we were what when where which who why will with would you your`.split(/\s+/),
);
/** A pasted page is searched by its start. */
const MAX_TERMS = 64;
/** What a part of a name counts for, beside the name. */
const PART = 0.4;

export interface Query {
  /** The terms and their weights. None of them is required. */
  readonly terms: ReadonlyMap<string, number>;
  /** Terms such as `=>`, which the index lacks, so the text is scanned for them. */
  readonly symbols: ReadonlySet<string>;
  /** The quoted phrases, which are required. Each is `stemmed`, unless it is one of the `symbols`. */
  readonly phrases: readonly string[];
  /** Each two words that follow each other, `stemmed`. */
  readonly pairs: readonly string[];
  /** The terms of the definitions that may be meant, and their weights. */
  readonly definitions: ReadonlyMap<string, number>;
}

/** Only quotation marks are syntax, so no text is an invalid query. */
export function parseQuery(text: string): Query {
  const [terms, definitions] = [new Map<string, number>(), new Map<string, number>()];
  const add = (map: Map<string, number>, keys: readonly string[], weight: number): void => {
    for (const key of keys) if (map.size < MAX_TERMS) map.set(key, Math.max(weight, map.get(key) ?? 0));
  };
  const all = tokensOf(text);
  const quoted = Array.from(text.matchAll(/["“](\S[^"“”]*)["”]/g), ([, phrase]) => phrase);
  const subjects = all.filter((token) => !STOP_WORDS.has(token.toLowerCase()) || /^[A-Z]{2,}$/.test(token));
  const tokens = subjects.length > 0 ? [...subjects, ...quoted.filter(isOnlyStopWords).flatMap(tokensOf)] : all;
  for (const token of tokens) {
    const { words, humps, pairs, names } = analyse(token);
    const isExact = isName(token);
    add(terms, pairs.length > 0 ? pairs : words, isExact && words.length > 1 ? PART : 1);
    add(terms, humps, PART / 2);
    add(terms, names.slice(0, 1), isExact ? 1 : PART);
    // A query that is only a name asks for its definition. Among other words, the name counts for less.
    const weight = all.length === 1 ? 1 : isExact ? 0.1 : 0.02;
    for (const [at, form] of formsOf(token).entries()) {
      add(definitions, [definitionTerm(form)], at === 0 ? weight : weight / 20);
      add(definitions, [definitionTerm(form.toLowerCase())], 0.9 * (at === 0 ? weight : weight / 20));
    }
  }
  // The words may be those of one name, as `git rebase` and `work mem` are.
  if (all.length === 2 || all.length === 3)
    add(
      definitions,
      ["-", "_", ""].map((joint) => definitionTerm(all.join(joint).toLowerCase())),
      0.04,
    );
  const isSymbol = (word: string): boolean => word !== "" && tokensOf(word).length === 0;
  const loose = text.split(/[\s\p{Cc}"“”]+/u).filter((word) => all.length === 0 || /^[\p{P}\p{S}]{2,4}$/u.test(word));
  const symbols = new Set([...quoted, ...loose].filter(isSymbol).slice(0, 4));
  add(terms, [...symbols], 1);
  const words = stemmed(text).trim().split(" ").slice(0, MAX_TERMS);
  const pairs = words
    .slice(1)
    .flatMap((word, at) => (terms.has(word) || terms.has(words[at]) ? ` ${words[at]} ${word} ` : []));
  const phrases = quoted.map((phrase) => (isSymbol(phrase) ? phrase : stemmed(phrase)));
  return { terms, symbols, phrases, pairs, definitions };
}

const isOnlyStopWords = (text: string): boolean => tokensOf(text).every((token) => STOP_WORDS.has(token.toLowerCase()));
