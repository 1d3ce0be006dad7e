/** Following a link follows at most this many redirects. */
export const MAX_REDIRECTS = 20;

/** A set of pages that may redirect to each other: the page table of a running crawl, or a stored graph. */
export interface Redirects {
  /** The target of a redirect, or undefined for any other page. */
  redirectTarget(page: number): number | undefined;
}

/**
 * Returns `first` and each page that its redirects lead to, in order. If the last page is still a redirect, then the
 * chain is a loop or is longer than `MAX_REDIRECTS`.
 */
export function redirectChain(pages: Redirects, first: number): number[] {
  const chain = [first];
  let next = pages.redirectTarget(first);
  while (next !== undefined && chain.length <= MAX_REDIRECTS) {
    chain.push(next);
    next = pages.redirectTarget(next);
  }
  return chain;
}

/** The last page of `redirectChain`. Most pages are not redirects, and cost no allocation. */
export function endOfRedirects(pages: Redirects, first: number): number {
  return pages.redirectTarget(first) === undefined ? first : (redirectChain(pages, first).pop() as number);
}

export const isPermanentRedirect = (status: number | undefined): boolean => status === 301 || status === 308;
