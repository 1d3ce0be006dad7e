import type { Entry } from "../../check/reportable.js";
import { clip } from "../text.js";

const MAX_LENGTH = 60;

/** Quotes the link's text after `prefix`, by which a person can find the link. A traced link needs no search. */
export function linkTextOf({ text, href, traced }: Entry, prefix: string): string {
  return text && text !== href && !traced ? `${prefix}"${clip(text, MAX_LENGTH)}"` : "";
}
