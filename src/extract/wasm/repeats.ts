import { byteAt, find, findEither, HASH, QUESTION, SLASH, sameBytes } from "./bytes";
import { lengthOf, nextEntry, TextSet } from "./text-set";

/** The length of an entry's URL up to the last slash of its path. */
function folderLength(entry: usize): usize {
  const url = entry + 4;
  let end = findEither(url, url + lengthOf(entry), QUESTION, HASH);
  while (end > url && byteAt(end - 1) !== SLASH) end--;
  return end - url;
}

/**
 * Whether a page links into its own folder with some parts doubled, as /a/b/x does to /a/b/b/y. A page has such a link if
 * it is served for any path, and its own relative links led into that folder. The first of `links` is the page itself.
 */
export function linksToItselfDeeper(links: TextSet): bool {
  const page = links.start + 4;
  const length = folderLength(links.start);
  for (let entry = nextEntry(links.start); entry < links.end; entry = nextEntry(entry)) {
    if (lengthOf(entry) < length + 2) continue;
    const link = entry + 4;
    const linkLength = folderLength(entry);
    if (linkLength < length + 2) continue;
    const added = linkLength - length;
    // The link's folder ends as the page's does from `from` on, and begins as it does up to the end of the doubled part.
    let from = length;
    while (from > 0 && byteAt(link + added + from - 1) === byteAt(page + from - 1)) from--;
    const to = from + added;
    if (to <= length && sameBytes(link, page, to) && find(page + from, page + to, SLASH) < page + to) return true;
  }
  return false;
}
