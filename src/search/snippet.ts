import { collapseSpaces } from "../content/white-space.js";
import type { Query } from "./query.js";
import { analyse, tokensOf } from "./terms.js";

const LENGTH = 200;
const LEAD = 50;

/** Returns the start of the first stretch that has the most terms of the query. */
function densestMatch(text: string, { terms, symbols }: Query): number {
  const matches = Array.from(text.matchAll(/\S{1,30}/gu), ({ 0: word, index }) => {
    const found = tokensOf(word).flatMap((token) => analyse(token).terms.filter((term) => terms.has(term)));
    return { at: index, found: [...found, ...[...symbols].filter((symbol) => word.includes(symbol))] };
  }).filter(({ found }) => found.length > 0);
  let best = { at: 0, size: 0 };
  for (const [first, { at }] of matches.entries()) {
    const found = new Set<string>();
    for (let next = first; matches[next]?.at < at + LENGTH - LEAD; next++) {
      for (const term of matches[next].found) found.add(term);
    }
    if (found.size > best.size) best = { at, size: found.size };
  }
  return best.at;
}

/** Returns the part of a passage around its best match. */
export function snippetOf(passage: string, query: Query): string {
  const text = collapseSpaces(passage.replace(/\p{Cc}/gu, " ")).trim();
  const at = densestMatch(text, query);
  const start = Math.max(0, Math.min(at - LEAD, text.length - LENGTH));
  let before = text.slice(start, at);
  let rest = text.slice(at, start + LENGTH);
  if (start > 0) before = `…${before.replace(/^\S{0,20} |^\p{Cs}/u, "")}`;
  if (start + LENGTH < text.length) rest = `${rest.replace(/ \S{0,20}$|\p{Cs}$/u, "")}…`;
  return before + rest;
}
