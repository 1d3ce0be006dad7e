/** Every relative link repeats the base URL, so a longer `<base>` is ignored. */
const MAX_BASE_LENGTH = 2048;

export function resolveUrl(reference: string, base: string): string | undefined {
  try {
    return new URL(reference, base).href;
  } catch {
    return undefined;
  }
}

/** Returns the URL that the relative links of a page are resolved against. */
export function baseUrl(pageUrl: string, baseHref: string | undefined): string {
  const base = baseHref === undefined ? undefined : resolveUrl(baseHref, pageUrl);
  return base && base.length <= MAX_BASE_LENGTH && !/^(data|javascript):/.test(base) ? base : pageUrl;
}
