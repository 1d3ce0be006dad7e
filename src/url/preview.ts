import { originOf } from "../core/origin.js";

/** The key in the crawl's state that holds the URL of the preview that stands for the production URL. */
export const PREVIEW_ROOT = "preview-root";

/** Maps the URLs of the production site onto its preview, and leaves any other as it is. Both end with a slash. */
export function previewMapping(production: string, root: string): (url: string) => string {
  const bases = ["http", "https"].map((scheme) => production.replace(/^https?/, scheme).slice(0, -1));
  const ownPrefix = `${originOf(root)}/`;
  return (url) => {
    const base = bases.find((one) => url.startsWith(one) && /^[/?]?$/.test(url.charAt(one.length)));
    if (base === undefined || url.startsWith(ownPrefix)) return url;
    const rest = url.slice(base.length);
    // Without its slash, the base is left for the preview to redirect, unless that is its whole path.
    return rest.startsWith("/") || root !== ownPrefix ? root.slice(0, -1) + rest : root + rest;
  };
}
