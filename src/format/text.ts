import { printable } from "../util/text.js";

/** Printable, and without the characters that XML cannot hold even as a reference. */
export function wellFormed(text: string): string {
  return printable(text).replace(/[\p{Cs}\ufffe\uffff]/gu, "\ufffd");
}

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;" };

export function xml(text: string): string {
  return wellFormed(text).replace(/[&<>"']/g, (char) => ENTITIES[char]);
}

/** Cuts the middle out of a long text, as both ends of a URL tell more. */
export function clip(text: string, most: number): string {
  if (text.length <= most) return text;
  const head = text.slice(0, Math.ceil(most / 2)).replace(/\p{Cs}$/u, "");
  const tail = text.slice(1 - Math.floor(most / 2)).replace(/^\p{Cs}/u, "");
  return `${head}…${tail}`;
}

const MAX_HREF_LENGTH = 4096;

/** A URL that is safe to click and to put between quotes in any format, or "": `javascript:` must not be a link. */
export function hrefOf(url: string): string {
  if (!/^https?:\/\//i.test(url) || url.length > MAX_HREF_LENGTH) return "";
  const href = url.replace(/[^!#-;=?-[\]_a-z~]+/g, (run) => encodeURIComponent(run.replace(/\p{Cs}/gu, "\ufffd")));
  return href.length > MAX_HREF_LENGTH ? "" : href;
}
