// This matches control characters, line separators and bidirectional formatting characters.
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** Escapes the characters that a terminal would interpret, so that text from a crawled site stays text. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Formats a number with its noun, as in "1 page" or "1,200 pages". */
export function count(amount: number, one: string, many = `${one}s`): string {
  return `${digits(amount)} ${amount === 1 ? one : many}`;
}

/** Formats a number as in "1,200". It avoids Intl, whose first use costs a small crawl a tenth of its time. */
export function digits(amount: number): string {
  return String(amount).replace(/\B(?=(\d{3})+$)/g, ",");
}
