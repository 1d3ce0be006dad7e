import { parseUrl } from "../../url/identity.js";

const WRAPPED = /^(?:"(.*)"|'(.*)'|<(.*)>|`(.*)`|[\u201c\u201e](.*)[\u201c\u201d]|\u2018(.*)\u2019)[,;]?$/s;
const HYPERLINK = /^=HYPERLINK\("([^"]*)"/i;
const HOSTNAME = /^(?:(?:[\p{L}\d-]{1,63}\.){1,8}\p{L}{2,63}|localhost|\d{1,3}(?:\.\d{1,3}){3})(?::\d+)?(?:[/?]|$)/u;

/** Removes the quotes around a cell or a line, and the invisible characters that come with pasted text. */
export function unwrap(cell: string): string {
  const text = cell.replace(/[\u200b\u200e\u200f\u2060]/g, "").trim();
  const inner = HYPERLINK.exec(text) ?? WRAPPED.exec(text);
  return inner ? (inner.slice(1).find((part) => part !== undefined) ?? "").trim() : text;
}

export const hasScheme = (text: string): boolean => /^https?:\/\//i.test(text);

/** Whether the text is an HTTP URL, or a host with or without a path. */
export const isAddress = (text: string): boolean => hasScheme(text) || HOSTNAME.test(text);

/** Whether the text was meant as a URL, although it may be mistyped. Such a line is never skipped as a title. */
export const resemblesAddress = (text: string): boolean =>
  isAddress(text) || /^(?:\S{0,12}\/\/|https?:|\/\S)/i.test(text);

/** Describes what is wrong with a start URL, if anything. */
export function urlProblem(text: string): string | undefined {
  if (text.includes("\ufffd")) return `${show(text)} is not in UTF-8. Save the file as UTF-8.`;
  if (isAddress(text) && !text.includes("\n") && parseUrl(hasScheme(text) ? text : `https://${text}`)) return undefined;
  return `${show(text)} is not an http or https URL. Write it in full, as in https://example.com/, or start the line with #.`;
}

/** Quotes text from the file, and masks any password: one may precede an @, or follow a colon in a truncated URL. */
export function show(text: string): string {
  const scheme = /^[a-z]+:\/+/i.exec(text)?.[0] ?? "";
  const at = text.lastIndexOf("@");
  const rest = at < 0 ? text.slice(scheme.length) : `***${text.slice(at)}`;
  const safe = scheme + rest.replace(/(:(?!\d{1,5}\/)|=).+/s, "$1***");
  return JSON.stringify(safe.length > 100 ? `${safe.slice(0, 100)}...` : safe);
}
