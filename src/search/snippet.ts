import { collapseSpaces } from "../content/white-space.js";
import { asciiLower, fromIndexed } from "./terms.js";

/** FTS5 puts these around each match. The indexed text has no control characters of its own. */
export const [MATCH_START, MATCH_END] = ["\u0001", "\u0002"];
const MATCH = new RegExp(`${MATCH_START}([^${MATCH_END}]*)`, "g");
const MARKS = new RegExp(`[${MATCH_START}${MATCH_END}]`, "g");

const LENGTH = 200;
const LEAD = 50;

/** Returns the start of the first stretch whose different matches are longest. */
function densestMatch(marked: string): number {
  const matches = Array.from(marked.matchAll(MATCH), (found) => ({ at: found.index, text: found[1].toLowerCase() }));
  let best = { at: 0, score: 0 };
  for (const [first, { at }] of matches.entries()) {
    const texts = new Set<string>();
    for (let next = first; matches[next]?.at < at + LENGTH - LEAD; next++) texts.add(matches[next].text);
    const score = [...texts].join("").length;
    if (score > best.score) best = { at, score };
  }
  return best.at;
}

function excerpt(text: string, at: number): string {
  const start = Math.max(0, at - LEAD);
  let before = text.slice(start, at);
  let rest = text.slice(at, start + LENGTH);
  if (start > 0) before = `…${before.replace(/^\S{0,20} |^\p{Cs}/u, "")}`;
  if (start + LENGTH < text.length) rest = `${rest.replace(/ \S{0,20}$|\p{Cs}$/u, "")}…`;
  return collapseSpaces(before + rest).trim();
}

/** Picks a passage of a highlighted text. FTS5's own `snippet` takes quadratic time in the number of matches. */
export function snippetOf(highlighted: string, literals: readonly string[]): string {
  const marked = fromIndexed(highlighted);
  const text = marked.replace(MARKS, "");
  const lower = literals.length > 0 ? asciiLower(text) : "";
  const literalAt = literals.map((literal) => lower.indexOf(fromIndexed(literal))).find((at) => at >= 0);
  return excerpt(text, literalAt ?? marked.slice(0, densestMatch(marked)).replace(MARKS, "").length);
}
