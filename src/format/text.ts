import { printable, truncate } from "../util/text.js";

/** Makes a text printable, and replaces the characters that XML does not allow even as references. */
export function wellFormed(text: string): string {
  return printable(text).replace(/[\p{Cs}\ufffe\uffff]/gu, "\ufffd");
}

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;" };

export function xml(text: string): string {
  return wellFormed(text).replace(/[&<>"']/g, (char) => ENTITIES[char]);
}

/** Shortens a long text in the middle, because the two ends of a URL are the most informative. */
export function clip(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  const head = truncate(text, Math.ceil(maxLength / 2));
  const tail = text.slice(1 - Math.floor(maxLength / 2)).replace(/^\p{Cs}/u, "");
  return `${head}…${tail}`;
}

const MAX_HREF_LENGTH = 4096;

/** Returns a URL that is safe to click and to quote in any format, or "". `javascript:` must not become a link. */
export function hrefOf(url: string): string {
  if (!/^https?:\/\//i.test(url) || url.length > MAX_HREF_LENGTH) return "";
  const href = url.replace(/[^!#-;=?-[\]_a-z~]+/g, (run) => encodeURIComponent(run.replace(/\p{Cs}/gu, "\ufffd")));
  return href.length > MAX_HREF_LENGTH ? "" : href;
}
