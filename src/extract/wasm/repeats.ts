import { byteAt, find, findEither, HASH, QUESTION, SLASH, sameBytes } from "./bytes";
import { lengthOf, nextEntry, TextSet } from "./text-set";

/**
 * Whether a page links to its own URL with some folders doubled, as /a/b/ does to /a/b/b/. A page has such a link if it
 * is served for any path, and was reached by one of its own relative links. The first of `links` is the page itself.
 */
export function linksToItselfDeeper(links: TextSet): bool {
  const page = links.start + 4;
  const length = findEither(page, page + lengthOf(links.start), QUESTION, HASH) - page;
  for (let entry = nextEntry(links.start); entry < links.end; entry = nextEntry(entry)) {
    if (lengthOf(entry) < length + 2) continue;
    const link = entry + 4;
    const added = lengthOf(entry) - length;
    // The link ends as the page's URL does from `from` on, and begins as it does up to the end of the doubled part.
    let from = length;
    while (from > 0 && byteAt(link + added + from - 1) === byteAt(page + from - 1)) from--;
    const to = from + added;
    if (to <= length && sameBytes(link, page, to) && find(page + from, page + to, SLASH) < page + to) return true;
  }
  return false;
}
