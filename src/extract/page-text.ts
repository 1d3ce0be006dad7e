// What the rule against traps needs to know of a page's HTML. Only the pages of a family pay for the hash.

import { FLAG_BITS } from "../core/families.js";
import { withoutOrigin } from "../core/origin.js";
import { lazyRequire } from "../util/lazy-require.js";

const crypto = lazyRequire<typeof import("node:crypto")>("node:crypto");

/** Comments, links, elements that hold no text of the page, and any other tag. Each ends with the page at the latest. */
const MARKUP =
  /<(?:!--.*?(?:-->|$)|a\s(?=[^<>]*href).*?(?=<\/a>|<a\s|$)|(script|style|select)[\s>].*?(?:<\/\1>|$)|[a-z/!?](?:=\s*"[^"]*"?|=\s*'[^']*'?|[^>]){0,2000}>?)/gis;
/** An image may be all that a page shows. One with a query may be made anew each time, as a captcha is. */
const IMAGE = /^<img\s(?:[^>]*\s)?src=["']?([^"'\s>?]+)["'\s>]/i;
/** A relative URL in an attribute or in a style. */
const RELATIVE_URL = /(?<=["'=(,]\s?)[^\s"'=(),<>/:]+[./][^\s"'(),<>]*/g;
const NUMBER = /\d+/g;
const WORD = /\d+|[a-z\x80-\xff]+/gi;
/** A query that holds another URL, or that combines three values. */
const COMPOSED = /\?.*(?:\?|%3F)|\?(?:.*?(?:[&,]|%2C)){2}/;

const keyOf = (word: string): string => word.toLowerCase().replace(/^0+/, "");
/** Each level of nesting escapes the percent signs of the one before. */
const unescaped = (text: string): string =>
  text.replace(/%(?:25)*([\dA-F]{2})/g, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));

/**
 * Hashes the text of a page, without its link text and without the numbers in its own URL. If the page `repeats`, or its
 * URL is composed of others, the words in the URL are left out too. The result is never 0, and leaves room for the flags.
 */
export function textHash(body: Buffer, url: string, repeats: boolean): number {
  const images: string[] = [];
  const html = body.toString("latin1");
  const text = html.replace(MARKUP, (markup) => {
    const image = IMAGE.exec(markup);
    if (image) images.push(image[1]);
    return " ";
  });
  const address = unescaped(withoutOrigin(url));
  const isComposed = repeats || COMPOSED.test(url);
  const own = new Set(address.match(isComposed ? WORD : NUMBER)?.map(keyOf));
  // A path that repeats is made of the page's own links. Leaving out their words gives every such path the same text.
  for (const link of repeats ? (html.match(RELATIVE_URL) ?? []) : [])
    for (const word of unescaped(link).match(WORD) ?? []) own.add(keyOf(word));
  // A calendar also writes the year of 203112, and that of the next week.
  for (const [, year] of address.matchAll(/(?<!\d)([12]\d{3})(?:[-/]\d|(?:0[1-9]|1[0-2])(?:\d\d)?(?!\d))/g)) {
    for (const step of [-1, 0, 1]) own.add(String(Number(year) + step));
  }
  const rest = isComposed
    ? (unescaped(text.replaceAll("&amp;", "&")).match(WORD) ?? []).filter((word) => !own.has(keyOf(word))).join(" ")
    : text.replace(NUMBER, (number) => (own.has(keyOf(number)) ? "" : number)).replace(/\s+/g, " ");
  const digest = crypto().hash("sha1", rest + images, "buffer");
  return (digest.readUInt32LE() >>> (FLAG_BITS + 1) || 1) << FLAG_BITS;
}
