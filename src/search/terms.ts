// Turns the text of a page or of a query into the terms of the index.

import { stem } from "porter2";
import { detached } from "../util/text.js";

/** These scripts put no spaces between words, or attach particles to them. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ー`;
const CHARACTER = String.raw`(?=[\p{L}\p{N}])[${UNSPACED}]\p{M}*`;
const LETTER = String.raw`[[\p{L}\p{N}\p{M}]--[${UNSPACED}]]`;
/** A word, or words that symbols join into a name, as in `os.path.join`, `--dry-run`, `std::vector` and `C++`. */
const nameOf = (letter: string): string =>
  String.raw`(?:(?<![\w\-])--?|[@$_]{1,2}|(?<![\w.\)\]])\.)?${letter}{1,64}(?:(?:[._\-]|::|__)${letter}{1,64}){0,12}(?:\+\+|#(?!\w)|__)?`;
const TOKEN = new RegExp(`${nameOf(LETTER)}|(?:${CHARACTER}){1,200}`, "gv");
const ASCII_TOKEN = new RegExp(nameOf("[A-Za-z0-9]"), "g");
const IS_UNSPACED = new RegExp(`^[${UNSPACED}]`, "u");
const WORD = new RegExp(`${CHARACTER}|${LETTER}+`, "gv");
/** The places at which a word in camel case divides, as in `getHTTPHeader` and `sha256`. */
const HUMP = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L}{3})(?=\d)/u;
const MAX_CACHED = 50_000;

const isAscii = (text: string): boolean => !/[^\0-\x7f]/.test(text);

/** Unicode does not decompose these letters, although people type them as plain ones. */
const SPELLINGS: Readonly<Record<string, string>> = {
  ...{ ß: "ss", æ: "ae", œ: "oe", þ: "th", ð: "d", đ: "d", ħ: "h", ı: "i", ł: "l", ø: "o" },
  ...{ ẞ: "SS", Æ: "AE", Œ: "OE", Þ: "TH", Ð: "D", Đ: "D", Ħ: "H", Ł: "L", Ø: "O" },
};
const SPELLED = new RegExp(`[${Object.keys(SPELLINGS).join("")}]`, "g");
/** In these scripts, and on the Russian ё, writers often leave the marks out. In others they make another word. */
const OPTIONAL_MARKS = /(?<=[\p{sc=Latin}\p{sc=Greek}\p{sc=Arabic}\p{sc=Hebrew}еЕ\u0640])\p{M}+|\u0640/gu;

/** Removes accents, the selectors and keycaps of emoji, soft hyphens, ligatures and differences of width. */
function plain(text: string): string {
  const parts = text.replace(/\p{S}/gu, (symbol) => (isAscii(symbol) ? symbol : " ")).normalize("NFKD");
  const bare = parts.replace(/\p{VS}|\p{Me}|\u00ad/gu, "").replace(OPTIONAL_MARKS, "");
  return bare.replace(SPELLED, (letter) => SPELLINGS[letter]).normalize("NFC");
}

export const tokensOf = (text: string): string[] =>
  (isAscii(text) ? text.match(ASCII_TOKEN) : plain(text).match(TOKEN)) ?? [];

export interface Token {
  /** Its stems in order. In a script without spaces, they are its characters. */
  readonly words: readonly string[];
  /** The stems of the parts of words in camel case. */
  readonly humps: readonly string[];
  /** In a script without spaces, the pairs of neighbouring characters. */
  readonly pairs: readonly string[];
  /** For a name with symbols: itself, and then its shorter forms, such as `path.join` for `os.path.join`. */
  readonly names: readonly string[];
  /** All of the above. */
  readonly terms: readonly string[];
}

/** Returns a name, and what remains of it without each qualifier. */
export function formsOf(name: string): string[] {
  if (!hasSymbol(name)) return [name];
  const rests = Array.from(name.matchAll(/^(?:--?|[@$])|\.|::/g), (found) => name.slice(found.index + found[0].length));
  return [name, ...rests];
}

const stemOf = (word: string): string => stem(word.toLowerCase());

export function analyse(token: string): Token {
  const isUnspaced = IS_UNSPACED.test(token);
  const parts = token.match(isAscii(token) ? /[A-Za-z0-9]+/g : WORD) ?? [];
  const words = parts.map(stemOf);
  const humps = parts.flatMap((part) => (HUMP.test(part) ? part.split(HUMP).map(stemOf) : []));
  const pairs = isUnspaced ? words.slice(1).map((word, at) => words[at] + word) : [];
  const names = hasSymbol(token) ? formsOf(token.toLowerCase()).filter(hasSymbol) : [];
  return { words, humps, pairs, names, terms: [...words, ...humps, ...pairs, ...names] };
}

const hasSymbol = (text: string): boolean => /[-._:@$+#]/.test(text);

/** Whether a token is written as no ordinary word is. A hyphen between words is ordinary. */
export const isName = (token: string): boolean => /^-|[._:@$+#]|\p{Ll}\p{Lu}/u.test(token) && /\p{L}/u.test(token);

/** The term under which the definitions of a name are indexed. It is not stemmed, and has the name's case. */
export const definitionTerm = (name: string): string => `=${name}`;

const stems = new Map<string, string>();

/** Returns the stems of a text with a space around each, so that `includes` finds a phrase. */
export function stemmed(text: string): string {
  if (stems.size >= MAX_CACHED) stems.clear();
  let all = " ";
  for (const token of tokensOf(text)) {
    if (!stems.has(token)) stems.set(detached(token), `${analyse(token).words.join(" ")} `);
    all += stems.get(token);
  }
  return all;
}
