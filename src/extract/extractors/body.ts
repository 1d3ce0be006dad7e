// The extractors that work on the whole body of a page.
import { type Extracted, extractItems } from "../../content/fields.js";
import { deflateContent } from "../../content/stored-html.js";
import { HTML_TYPES, isHtml } from "../../core/media-types.js";
import { combinedHeader } from "../../core/response.js";
import { fieldSpecs } from "../../core/rows.js";
import { decodeBytes } from "../../util/decode.js";
import { lazyRequire } from "../../util/lazy-require.js";
import { mediaType } from "../media-type.js";
import { encodingOf, UTF_8 } from "../parsers/encoding.js";
import type { Extractor, ExtractorInput, ExtractSettings } from "../types.js";

const crypto = lazyRequire<typeof import("node:crypto")>("node:crypto");

const DIGEST_BYTES = 16;

const keepsBodies = ({ content, pageTypes }: ExtractSettings): boolean => content || pageTypes !== undefined;

/** The body of an HTML page that was parsed. A download such as robots.txt has a body too, but is no page. */
const htmlOf = ({ response, type, document }: ExtractorInput): Uint8Array | undefined =>
  document && isHtml(type) ? response.body : undefined;

export function encodingOfBody({ response, document }: ExtractorInput): string {
  return (
    document?.encoding ?? encodingOf(mediaType(combinedHeader(response.headers, "content-type"))?.charset) ?? UTF_8
  );
}

/** The source text of an HTML page whose body was kept. */
export function sourceOf(page: ExtractorInput): string | undefined {
  const body = htmlOf(page);
  return body && decodeBytes(body, encodingOfBody(page));
}

export const encoding: Extractor<string> = {
  enabled: keepsBodies,
  extract: (page) => page.response.body && encodingOfBody(page),
};

export const digestOf = (body: Uint8Array): string =>
  crypto().createHash("sha256").update(body).digest().toString("hex", 0, DIGEST_BYTES);

export const digest: Extractor<string> = {
  enabled: (settings) => keepsBodies(settings) || settings.hashesText === true,
  extract: ({ response: { body }, document, settings }) =>
    body && keepsBodies(settings) ? digestOf(body) : document?.textDigest,
};

export const content: Extractor<Uint8Array> = {
  enabled: (settings) => settings.content,
  needsBody: () => HTML_TYPES,
  extract(page) {
    const body = htmlOf(page);
    return body && deflateContent(body, page.deflated);
  },
};

/** Three facts come from one reading of a page. */
const extracted = new WeakMap<ExtractorInput, Extracted>();

function fromItems<Value>(
  isWanted: (settings: ExtractSettings) => boolean,
  read: (found: Extracted) => Value | undefined,
): Extractor<Value> {
  return {
    enabled: (settings) => Object.keys(settings.extract).length > 0 && isWanted(settings),
    needsBody: () => HTML_TYPES,
    extract(page) {
      const { url, settings } = page;
      const html = extracted.has(page) ? undefined : sourceOf(page);
      if (html !== undefined)
        extracted.set(page, extractItems({ url, html }, fieldSpecs(settings.extract), settings.each));
      const found = extracted.get(page);
      return found && read(found);
    },
  };
}

export const fields = fromItems(
  ({ each }) => each === undefined,
  ({ items }) => JSON.stringify(items[0].fields),
);
export const rows = fromItems(
  ({ each }) => each !== undefined,
  ({ items }) => JSON.stringify(items),
);
export const fieldsCut = fromItems(
  () => true,
  ({ isCut }) => isCut || undefined,
);
