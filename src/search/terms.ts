/** These scripts put no spaces between words, or attach particles to them. Each character becomes a token. */
const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ー]\p{M}*/gu;
/** Full-width ASCII letters and digits, and half-width katakana. */
const WIDTH_VARIANTS = /[０-９Ａ-Ｚａ-ｚ\uff66-\uff9f]+/g;
const TOKEN_CHARACTER = /[\p{L}\p{N}\p{M}\p{Co}]/u;
const SENTENCE_PUNCTUATION = /^["'“‘«(¿¡]+|["'”’»).,;:!?。、，？！]+$/g;
const SEPARATOR = "\u200b";

/** Without the marks among its categories, the tokenizer would cut Hindi and Tamil words into pieces. */
export const TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'";

/** Prepares a page or a query for the tokenizer. */
export function toIndexed(text: string): string {
  return text
    .replace(/[\p{Cc}\u200b]/gu, " ")
    .replaceAll("\u00ad", "")
    .normalize("NFC")
    .replace(WIDTH_VARIANTS, (run) => run.normalize("NFKC"))
    .replace(UNSPACED, `${SEPARATOR}$&${SEPARATOR}`);
}

export const fromIndexed = (text: string): string => text.replaceAll(SEPARATOR, "");

export interface Query {
  /** An FTS5 expression. A query without letters or digits has none. */
  readonly match: string | undefined;
  /** The terms with symbols, such as `c++`, which the tokenizer drops. Their ASCII letters are in lower case. */
  readonly literals: readonly string[];
}

/** This equals SQLite's `lower`. */
export const asciiLower = (text: string): string => text.replace(/[A-Z]+/g, (run) => run.toLowerCase());

const phrase = (text: string): string => `"${text.replaceAll('"', '""')}"`;

/** Every word and "quoted phrase" must occur. Nothing else is syntax, so no text is an invalid query. */
export function parseQuery(text: string): Query {
  const terms = Array.from(toIndexed(text).matchAll(/"(\S[^"]*)"|\S+/g), ([word, quoted]) => quoted ?? word);
  const words = terms.filter((term) => TOKEN_CHARACTER.test(term));
  if (words.length === 0) return { match: undefined, literals: [...new Set(terms)] };
  const all = [...new Set(words)].map(phrase).join(" AND ");
  const literals = terms
    .map((term) => asciiLower(term).replace(SENTENCE_PUNCTUATION, ""))
    .filter((term) => /[\p{P}\p{S}]/u.test(term));
  // The whole phrase matches no further page, but it raises the score of those that have it.
  return { match: words.length > 1 ? `(${all}) OR ${phrase(words.join(" "))}` : all, literals: [...new Set(literals)] };
}
