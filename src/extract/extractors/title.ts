import { decodeText } from "../character-references.js";
import type { Extractor } from "../types.js";

const MAX_TITLE_LENGTH = 1000;

/** The text of `<title>` as `document.title` gives it, up to a limit. */
export const title: Extractor<string> = {
  extract({ document }) {
    if (!document?.rawTitle) return undefined;
    const text = decodeText(document.rawTitle, false)
      .replace(/[\t\n\f\r ]{2,}|[\t\n\f\r]/g, " ")
      .replace(/^ | $/g, "");
    if (text.length <= MAX_TITLE_LENGTH) return text || undefined;
    return text.slice(0, MAX_TITLE_LENGTH).replace(/[\ud800-\udbff]$/, "");
  },
};
