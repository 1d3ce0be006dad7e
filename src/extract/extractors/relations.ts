// The facts that name another page. Each may come from an element or from a header.
import { type Alternate, isFullUrl, MAX_ALTERNATES } from "../../core/facts.js";
import { canonicalsIn } from "../header-links.js";
import type { Extractor } from "../types.js";
import { factOnly } from "./facts.js";

const MAX_LANGUAGE_LENGTH = 100;
/** A longer URL is never requested. */
const MAX_URL_LENGTH = 4096;

export const canonical: Extractor<string> = {
  extract: ({ document, headerLinks }) =>
    document?.canonicals?.[0] ?? (headerLinks.length > 0 ? canonicalsIn(headerLinks)[0] : undefined),
};

export const canonicals = factOnly(({ document, headerLinks }) => {
  const urls = new Set([...(document?.canonicals ?? []), ...canonicalsIn(headerLinks)]);
  return urls.size > 1 ? JSON.stringify([...urls].map((url) => url.slice(0, MAX_URL_LENGTH))) : undefined;
});

export const forwards: Extractor<true> = {
  extract({ url, document, headerLinks: [first] }) {
    // A browser only follows the first refresh, and a header comes before the body.
    return (first?.element === "refresh" ? first.immediate && first.url !== url : document?.forwards) || undefined;
  },
};

export const hreflang = factOnly(({ document, headerLinks }) => {
  const inHeaders = headerLinks.flatMap(({ url, languages }) => languages.map((lang): Alternate => ({ lang, url })));
  const alternates = [...(document?.alternates ?? []), ...inHeaders]
    .slice(0, MAX_ALTERNATES)
    .map(({ lang, url }) =>
      JSON.stringify({ lang: lang.slice(0, MAX_LANGUAGE_LENGTH), url: url.slice(0, MAX_URL_LENGTH) }),
    );
  return alternates.length > 0 ? `[${[...new Set(alternates)].join(",")}]` : undefined;
});

export const relativeAlternate = factOnly(({ document, headerLinks }) =>
  [...(document?.alternates ?? []), ...headerLinks.filter(({ languages }) => languages.length > 0)]
    .find(({ href = "" }) => !isFullUrl(href))
    ?.href?.slice(0, MAX_URL_LENGTH),
);
