/** A replacement holds all its matches in memory at once, so a long text is replaced in slices. */
const SLICE_LENGTH = 1 << 16;

/** Applies a replacement that depends on little context to a text of any length. */
export function inSlices(text: string, replace: (slice: string) => string): string {
  if (text.length <= SLICE_LENGTH) return replace(text);
  const slices: string[] = [];
  for (let start = 0; start < text.length; start += SLICE_LENGTH) {
    slices.push(replace(text.slice(start, start + SLICE_LENGTH)));
  }
  return slices.join("");
}

// A single space is left alone, so that most text needs no replacement. Control characters count as white space.
const SPACES = /[\p{Cc} \xa0\u2028\u2029]{2,}|[\p{Cc}\xa0\u2028\u2029]/gu;

/** Replaces each run of white space by one space, and removes soft hyphens, which only show at the end of a line. */
export function collapseSpaces(text: string): string {
  if (text.length <= SLICE_LENGTH)
    return (text.includes("\xad") ? text.replaceAll("\xad", "") : text).replace(SPACES, " ");
  // A run that spans two slices leaves two spaces.
  return inSlices(text, collapseSpaces).replace(/ {2,}/g, " ");
}

/** Whether a text is empty or only white space. Its first character mostly tells. */
export function isBlank(text: string): boolean {
  if (text.length === 0) return true;
  const first = text.charCodeAt(0);
  return (first <= 32 || first >= 127) && ((first === 10 && text.length === 1) || text.trim() === "");
}

/** V8 has a dozen layouts for strings. Once it has met several, it looks `text.charCodeAt` up anew for each character. */
export const codeAt = (text: string, index: number): number => String.prototype.charCodeAt.call(text, index);
