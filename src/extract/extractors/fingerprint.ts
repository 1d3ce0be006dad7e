import { COPY, NOFOLLOW, NOINDEX, REPEATS } from "../../core/families.js";
import { withoutOrigin } from "../../core/origin.js";
import type { Extractor } from "../types.js";
import { canonical } from "./relations.js";
import { isNofollow, noindex } from "./robots.js";

export const fingerprint: Extractor<number> = {
  extract(page) {
    const { textHash = 0, repeats } = page.document ?? {};
    // The pages of a staging site name those of production, so the origin does not count.
    const original = textHash !== 0 || page.response.status === 304 ? canonical.extract(page) : undefined;
    const isCopy = original !== undefined && withoutOrigin(original) !== withoutOrigin(page.url);
    const directives = (noindex.extract(page) ? NOINDEX : 0) | (isNofollow(page) ? NOFOLLOW : 0);
    return textHash | directives | (isCopy ? COPY : 0) | (repeats ? REPEATS : 0) || undefined;
  },
};
