// This matches control characters, line separators and bidirectional formatting characters.
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;
const NOT_PLAIN = /[^ -~]/;

/** Escapes the characters that a terminal would interpret, so that text from a crawled site stays text. */
export function printable(text: string): string {
  if (!NOT_PLAIN.test(text)) return text;
  return text.replace(UNPRINTABLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** JSON that is safe to print. `JSON.stringify` alone leaves C1 controls and direction marks as they are. */
export const printableJson = (value: unknown): string => printable(JSON.stringify(value));

/** Returns a copy of a string. A slice would keep the whole of the string that it was cut from in memory. */
export const detached = (text: string): string => ` ${text}`.slice(1);

/** Cuts a text at a length in UTF-16 units, without leaving half of a surrogate pair. */
export function truncate(text: string, maxLength: number): string {
  const cut = text.slice(0, maxLength);
  const endsInSurrogate = cut !== "" && (cut.charCodeAt(cut.length - 1) & 0xf800) === 0xd800;
  return endsInSurrogate ? cut.replace(/\p{Cs}$/u, "") : cut;
}

/** Formats a number with its noun, as in "1 page" or "1,200 pages". */
export function count(amount: number, one: string, many = `${one}s`): string {
  return `${digits(amount)} ${amount === 1 ? one : many}`;
}

/** Formats a number as in "1,200". It avoids Intl, whose first use costs a small crawl a tenth of its time. */
export function digits(amount: number): string {
  return String(amount).replace(/\B(?=(\d{3})+$)/g, ",");
}

/**
 * Reduces a text to its letters and digits in lower case, which markup, smart quotes and slugs leave alone. So "Log_Out" is
 * "logout", and "Déconnexion" is ASCII.
 */
export const squeezed = (text: string): string =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, "");

export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

export function countLineFeeds(text: string): number {
  let feeds = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) feeds++;
  return feeds;
}
