// The facts of a redirect. The first two show that a redirect back to an earlier URL may not be a loop.

import { firstHeader, redirectLocation } from "../../core/response.js";
import { escapeHeader, isHttp, normalizeParsedUrl, parseUrl } from "../../url/identity.js";
import type { Extractor } from "../types.js";

export const setsCookie: Extractor<true> = {
  enabled: (settings) => settings.cookies,
  extract: ({ response }) =>
    redirectLocation(response) !== undefined && firstHeader(response.headers, "set-cookie") ? true : undefined,
};

export const locationPath: Extractor<string> = {
  extract({ url, response, settings }) {
    const location = redirectLocation(response);
    const target = location === undefined ? undefined : parseUrl(escapeHeader(location), url);
    if (!target || !isHttp(target.href)) return undefined;
    const normalized = normalizeParsedUrl(target, settings.ignoreParam);
    const [written] = target.href.split("#", 1);
    return written === normalized ? undefined : written.slice(target.origin.length);
  },
};

export const locationFragment: Extractor<string> = {
  extract({ response }) {
    const location = redirectLocation(response);
    return location?.includes("#") ? escapeHeader(location.slice(location.indexOf("#"))) : undefined;
  },
};
