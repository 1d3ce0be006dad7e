// Ranks pages by BM25, twice over: a page's score is that of the page as a whole plus that of its best passage.

import type { Query } from "./query.js";
import { FIELD, type IndexedPage, type IndexReader, type Postings } from "./reader.js";
import { stemmed } from "./terms.js";

/** BM25's parameters: how soon more matches stop counting, and how much a greater length counts against them. */
const PAGE = { k: 2, b: 0.7 };
const PASSAGE = { k: 1, b: 0.3 };
/** What a match in each place adds. A text that is full of the term scores 1. */
const WEIGHT = { title: 0.8, heading: 0.3, outerHeading: 0.2, lead: 0.3, pageHeading: 0.1 };
/** A word of the title also counts as this many at the start of the text. */
const TITLE_COUNT = 2;
/** What it adds if all words of the query follow each other, in the text of a passage and in its heading or title. */
const ADJACENT = { text: 0.3, heading: 0.3 };
/** What a definition adds. It is more than all else, so that a query for a name leads there first. */
const DEFINED = [
  [FIELD.title, 12],
  [FIELD.heading, 9],
  [FIELD.outerHeading, 7],
  [FIELD.line, 3],
];
/** The order of the words is only read in the best passages of the best pages. */
const [CLOSE_PAGES, CLOSE_PASSAGES] = [20, 3];

export interface Ranked {
  readonly page: number;
  passage: number;
  /** It is relative to the best that the query could score, so that those of two indexes can be compared. */
  score: number;
}

const rarity = (matches: number, all: number): number => Math.log(1 + (all - matches + 0.5) / (matches + 0.5));
const saturated = (count: number, relativeLength: number, { k, b }: typeof PAGE): number =>
  count / (count + k * (1 - b + b * relativeLength));

/** Of two pages that match alike, the one to which more pages link comes first. */
const weightOf = ({ weight, inlinks }: IndexedPage): number => weight * Math.min(1 + inlinks, 50) ** 0.06;

const range = (from: number, to: number): number[] => Array.from({ length: to - from }, (_, at) => from + at);
const bestFirst = (passages: number[], scores: Float64Array): number[] =>
  passages.sort((a, b) => scores[b] - scores[a]);

function countPages(passages: Int32Array, pageOf: Int32Array): number {
  let pages = Math.min(passages.length, 1);
  for (let at = 1; at < passages.length; at++) if (pageOf[passages[at]] !== pageOf[passages[at - 1]]) pages++;
  return pages;
}

class Scores {
  readonly pages: Float64Array;
  readonly passages: Float64Array;
  readonly #index: IndexReader;

  constructor(index: IndexReader, query: Query) {
    this.#index = index;
    this.pages = new Float64Array(index.pages.length);
    this.passages = new Float64Array(index.pageOf.length);
    const terms = Array.from(query.terms, ([term, weight]) => {
      const postings = query.symbols.has(term) ? index.scan(term) : index.postings(term);
      const { passages } = postings;
      // The pages of a small site all have its main words, which the passages still tell apart.
      const mean =
        (rarity(countPages(passages, index.pageOf), index.pages.length) + rarity(passages.length, index.passageCount)) /
        2;
      return { postings, weight: weight * mean };
    });
    const total = terms.reduce((sum, { weight }) => sum + weight, 0);
    for (const { postings, weight } of terms) this.#addTerm(postings, weight / total);
    const defined = new Map<number, number>();
    for (const [term, weight] of query.definitions) {
      const { passages, bits } = index.postings(term);
      for (const [at, passage] of passages.entries()) {
        const [, score] = DEFINED.find(([field]) => bits[at] & field) ?? [0, 0];
        defined.set(passage, Math.max(defined.get(passage) ?? 0, weight * score));
      }
    }
    for (const [passage, score] of defined) this.passages[passage] += score;
  }

  #addTerm({ passages, bits }: Postings, weight: number): void {
    const { pages, pageOf, lengths, wordCount, passageCount } = this.#index;
    const words = Math.max(wordCount, 1);
    for (let at = 0; at < passages.length; ) {
      const page = pageOf[passages[at]];
      let [count, fields] = [0, 0];
      const isInTitle = (bits[at] & FIELD.title) !== 0;
      for (; at < passages.length && pageOf[passages[at]] === page; at++) {
        const passage = passages[at];
        const own = (bits[at] & FIELD.count) + (bits[at] & FIELD.title ? TITLE_COUNT : 0);
        const outer = bits[at] & FIELD.outerHeading && !isInTitle ? WEIGHT.outerHeading : 0;
        const inText = saturated(own, (lengths[passage] * passageCount) / words, PASSAGE);
        this.passages[passage] += weight * (inText + (bits[at] & FIELD.heading ? WEIGHT.heading : outer));
        count += own;
        fields |= bits[at];
      }
      const inText = saturated(count, (pages[page].length * pages.length) / words, PAGE);
      const elsewhere = fields & FIELD.lead ? WEIGHT.lead : fields & FIELD.heading ? WEIGHT.pageHeading : 0;
      this.pages[page] += weight * (inText + (isInTitle ? WEIGHT.title : elsewhere));
    }
  }
}

/** Returns a function that gives the best passage of a page in which a phrase starts. */
function phraseFinder(index: IndexReader, phrase: string, scores: Float64Array): (page: number) => number | undefined {
  const isSymbol = phrase[0] !== " ";
  // A few words rule out most passages, and the text of the others is read.
  const words = [...new Set(phrase.trim().split(" "))].slice(0, 8);
  const has = (isSymbol ? [index.scan(phrase)] : words.map((word) => index.postings(word))).map(({ passages }) => {
    const marks = new Uint8Array(scores.length + 1);
    for (let at = 0; at < passages.length; at++) marks[passages[at]] = 1;
    return marks;
  });
  return (page) => {
    const { first, end } = index.pages[page];
    const maybe = range(first, end).filter((at) => has[0][at] && has.every((marks) => marks[at] || marks[at + 1]));
    return bestFirst(maybe, scores).find((at) => {
      if (isSymbol || (at === first && stemmed(index.page(page).title).includes(phrase))) return true;
      // A phrase may run on into the next passage.
      const own = stemmed(index.passage(at).text);
      const next = at + 1 < end ? stemmed(index.passage(at + 1).text.slice(0, 4 * phrase.length)).slice(1) : "";
      const found = (own + next).indexOf(phrase);
      return found >= 0 && found < own.length - 1;
    });
  };
}

/** Returns the best `limit` pages that have any term of the query and all of its phrases. */
export function rank(index: IndexReader, query: Query, limit: number): Ranked[] {
  const scores = new Scores(index, query);
  const candidates: Ranked[] = [];
  for (const [page, { first, end }] of index.pages.entries()) {
    if (scores.pages[page] === 0) continue;
    let passage = first;
    for (let at = first; at < end; at++) if (scores.passages[at] > scores.passages[passage]) passage = at;
    candidates.push({
      page,
      passage,
      score: weightOf(index.pages[page]) * (scores.pages[page] + scores.passages[passage]),
    });
  }
  const finders = query.phrases.map((phrase) => phraseFinder(index, phrase, scores.passages));
  const shareOfPairs = (text: string): number => {
    const stems = stemmed(text);
    return query.pairs.filter((pair) => stems.includes(pair)).length / query.pairs.length;
  };
  const ranked: Ranked[] = [];
  for (const hit of candidates.sort((a, b) => b.score - a.score)) {
    if (ranked.length >= Math.max(limit, CLOSE_PAGES)) break;
    const starts = finders.map((find) => find(hit.page));
    if (starts.includes(undefined)) continue;
    hit.passage = starts[0] ?? hit.passage;
    if (ranked.push(hit) > CLOSE_PAGES || query.pairs.length === 0) continue;
    const { first, end } = index.pages[hit.page];
    const inTitle = shareOfPairs(index.page(hit.page).title);
    const all = starts.length > 0 ? [hit.passage] : bestFirst(range(first, end), scores.passages);
    for (const passage of all.slice(0, CLOSE_PASSAGES)) {
      const { heading, text } = index.passage(passage);
      const adjacent = ADJACENT.text * shareOfPairs(text) + ADJACENT.heading * Math.max(inTitle, shareOfPairs(heading));
      const score = weightOf(index.pages[hit.page]) * (scores.pages[hit.page] + scores.passages[passage] + adjacent);
      if (score > hit.score) Object.assign(hit, { passage, score });
    }
  }
  return ranked.sort((a, b) => b.score - a.score).slice(0, limit);
}
