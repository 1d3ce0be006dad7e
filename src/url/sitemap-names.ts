export const XML_NAME = /^[^?]*\.xml(?:\.gz)?(?:\?|$)/i;
export const SITEMAP_NAME = /sitemap[^/]*$/i;

export const hasSitemapName = (url: string): boolean => XML_NAME.test(url) || SITEMAP_NAME.test(url);
