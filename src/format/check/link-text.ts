import type { FindingText } from "../../findings/describe.js";
import { clip } from "../text.js";

const MAX_LENGTH = 60;

/** Quotes the link's text after `prefix`, by which a person can find the link. A traced link needs no search. */
export function linkTextOf({ record: { text, href, source } }: FindingText, prefix: string): string {
  return text && text !== href && !source ? `${prefix}"${clip(text, MAX_LENGTH)}"` : "";
}
