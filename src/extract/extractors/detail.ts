import { NO_DETAIL } from "../../core/page-detail.js";
import { redirectLocation } from "../../core/response.js";
import { escapeHeader, parseUrl } from "../../url/identity.js";
import type { Extractor } from "../types.js";

/** The link positions and anchors of a page, or the fragment that a redirect adds. */
export const detail: Extractor<string> = {
  enabled: (settings) => settings.detail,
  extract({ url, response, document }) {
    const location = redirectLocation(response);
    if (!location?.includes("#")) return document?.detail;
    const fragment = parseUrl(escapeHeader(location), url)?.hash.slice(1) ?? "";
    return JSON.stringify({ ...NO_DETAIL, fragments: [fragment] });
  },
};
