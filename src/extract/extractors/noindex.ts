import { combinedHeader } from "../../core/response.js";
import type { Extractor } from "../types.js";

/** These directives take a value after a colon, so they look like the name of a crawler. */
const DIRECTIVE_WITH_VALUE = /^(max-[a-z-]+|unavailable_after)$/;

/** Whether a robots `<meta>` or the `X-Robots-Tag` header keeps the page out of search indexes. */
export const noindex: Extractor<true> = {
  extract({ document, response }) {
    if (!document) return undefined;
    const header = combinedHeader(response.headers, "x-robots-tag");
    return document.robotsMeta?.some(saysNoindex) || (header !== undefined && saysNoindex(header)) || undefined;
  },
};

/** Directives that follow the name of another crawler, as in `googlebot: noindex`, do not count. */
function saysNoindex(directives: string): boolean {
  let applies = true;
  for (const part of directives.toLowerCase().split(",")) {
    const named = /^([a-z][\w-]*)\s*:(.*)/s.exec(part.trim());
    if (named && DIRECTIVE_WITH_VALUE.test(named[1])) continue;
    if (named) applies = named[1] === "sitetrie" || named[1] === "robots";
    if (applies && /(^|[\s;])(noindex|none)($|[\s;])/.test(named?.[2] ?? part)) return true;
  }
  return false;
}
