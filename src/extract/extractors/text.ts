// The facts that are a short text of the page.

import { truncate } from "../../util/text.js";
import { decodeText } from "../character-references.js";
import type { Extractor } from "../types.js";
import { factOnly } from "./facts.js";

const MAX_TEXT_LENGTH = 1000;
const UNTIDY = /[\t\n\f\r]| {2}|^ | $/;

/** Collapses white space as `document.title` does, and cuts the text at a limit. An empty text becomes undefined. */
export function tidy(written: string | undefined): string | undefined {
  if (!written) return undefined;
  const text = UNTIDY.test(written) ? written.replace(/[\t\n\f\r ]+/g, " ").replace(/^ | $/g, "") : written;
  if (text.length <= MAX_TEXT_LENGTH) return text || undefined;
  return truncate(text, MAX_TEXT_LENGTH);
}

export const title: Extractor<string> = {
  extract: ({ document }) => tidy(document?.rawTitle && decodeText(document.rawTitle, false)),
};

export const description = factOnly(({ document }) => tidy(document?.description));
export const h1 = factOnly(({ document }) => tidy(document?.outline?.h1));
export const lang = factOnly(({ document }) => tidy(document?.lang));

export const openGraph = factOnly(({ document }) => {
  const entries = document?.openGraph && [...document.openGraph].map(([name, value]) => [name, tidy(value)]);
  return entries && JSON.stringify(Object.fromEntries(entries));
});
