import { headerValues } from "../../core/response.js";
import type { Extractor, ExtractorInput } from "../types.js";
import { factOnly } from "./facts.js";
import { tidy } from "./text.js";

/** These directives take a value after a colon, so they look like the name of a crawler. */
const DIRECTIVE_WITH_VALUE = /^(max-[a-z-]+|unavailable_after)\s*:/;

const OWN_NAMES = ["robots", "sitetrie"];
const INDEXER_NAMES = [...OWN_NAMES, "googlebot"];

/** Whether a robots `<meta>` or an `X-Robots-Tag` header keeps the page out of search indexes, or out of Google's. */
export const noindex: Extractor<true> = {
  extract: (page) => directivesOf(page, INDEXER_NAMES).some(saysNoindex) || undefined,
};

export const robots = factOnly((page) => tidy([...new Set(directivesOf(page, OWN_NAMES))].join(", ")));

export const isNofollow = (page: ExtractorInput): boolean =>
  directivesOf(page, OWN_NAMES).some((directive) => /(^|[\s;])nofollow($|[\s;])|^none$/.test(directive));

const saysNoindex = (directive: string): boolean =>
  !DIRECTIVE_WITH_VALUE.test(directive) && /(^|[\s;])(noindex|none)($|[\s;])/.test(directive);

function directivesOf({ document, response }: ExtractorInput, crawlers: readonly string[]): string[] {
  const lists = document ? headerValues(response.headers, "x-robots-tag") : [];
  if (document?.robotsMeta?.length) lists.unshift(...document.robotsMeta);
  return lists.length === 0 ? lists : lists.flatMap((list) => directivesIn(list, crawlers));
}

/** The name of a crawler, as in `bingbot: noindex`, claims the directives from there to the end of the list. */
function directivesIn(list: string, crawlers: readonly string[]): string[] {
  let applies = true;
  return list.split(",").flatMap((written) => {
    const part = written.trim().toLowerCase();
    const named = DIRECTIVE_WITH_VALUE.test(part) ? null : /^([a-z][\w-]*)\s*:\s*(.*)/s.exec(part);
    if (named) applies = crawlers.includes(named[1]);
    const directive = named?.[2] ?? part;
    return applies && directive ? [directive] : [];
  });
}
