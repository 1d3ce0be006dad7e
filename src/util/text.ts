// Control characters, line separators, and the marks that reorder the text around them.
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** Spells out what a terminal would obey, so that text from a crawled site stays text. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** "1 page", "1,200 pages". */
export function count(amount: number, one: string, many = `${one}s`): string {
  return `${digits(amount)} ${amount === 1 ? one : many}`;
}

/** "1,200". By hand, as the first use of Intl costs a small crawl a tenth of its time. */
export function digits(amount: number): string {
  return String(amount).replace(/\B(?=(\d{3})+$)/g, ",");
}
