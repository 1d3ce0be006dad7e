import { isUtf8 } from "node:buffer";
import { unescape as percentDecoded } from "node:querystring";
import { SitetrieError } from "../../../core/errors.js";
import type { LinkFacts } from "../../../core/facts.js";
import { type Link, packLinks, TEMPLATE_PREFIX } from "../../../core/links.js";
import { type LinkOccurrence, withOccurrences } from "../../../core/page-detail.js";
import { invalidLink, parseUrl } from "../../../url/identity.js";
import { decodeBytes } from "../../../util/decode.js";
import { countLineFeeds, detached, printable } from "../../../util/text.js";
import { type BodyParser, MAX_RESCANNED_BYTES, type ParsedDocument, type ParserInput } from "../../types.js";
import { withLineFeeds } from "./elements.js";
import { resolveInRepository } from "./resolve.js";
import { type MarkdownLink, type MarkdownScan, scanAnchors, scanMarkdown } from "./scan.js";
import { MAX_NESTING, nestsTooDeeply, TEMPLATE_TAG } from "./tree.js";

const DATA_URL = /^data:/i;
const PLAIN_FRAGMENT = /^[\w-]+$/;
const LOW_SURROGATE = /[\udc00-\udfff]/g;

/** Parses a Markdown or MDX file of the repository at `base`, once all of it has arrived. */
export function openMarkdown(input: ParserInput, base: string, isMdx: boolean): BodyParser {
  const chunks: Uint8Array[] = [];
  return {
    wantsMore: true,
    write: (chunk) => void chunks.push(chunk),
    end: (truncated) => parse(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks), input, base, isMdx, truncated),
  };
}

/** Returns undefined unless the bytes are UTF-8, or have the byte order mark of another encoding, and hold no NUL. */
export function decodeMarkdown(bytes: Uint8Array, truncated = false): string | undefined {
  const text = decodeBytes(bytes);
  // Bytes are far quicker to search than a string of two-byte characters.
  if (isUtf8(bytes) && !bytes.includes(0)) return text;
  // A cut may fall inside the last character.
  return (truncated ? text.slice(0, -1) : text).includes("\ufffd") || text.includes("\0") ? undefined : text;
}

function parse(
  bytes: Uint8Array,
  input: ParserInput,
  base: string,
  isMdx: boolean,
  truncated: boolean,
): ParsedDocument {
  const { url: page, settings } = input;
  const refusal = (problem: string): SitetrieError => {
    const path = printable(percentDecoded(page.slice(base.length)));
    return new SitetrieError("BAD_FILE", `${path} ${problem}, or leave it out with --exclude '/${path}'.`);
  };
  const source = decodeMarkdown(bytes, truncated);
  if (source === undefined) throw refusal("is not UTF-8 text. Save it as UTF-8");
  if (nestsTooDeeply(source)) throw refusal(`nests more than ${MAX_NESTING} quotes or lists. Correct it`);
  const ofSite = settings.scanOf?.(page);
  const mayWait =
    input.isTarget && settings.wording === false && !isMdx && !ofSite && bytes.length < MAX_RESCANNED_BYTES;
  const head = mayWait ? scanTitle(source) : undefined;
  const scan = ofSite ?? head ?? (input.isTarget ? scanAnchors : scanMarkdown)(source, isMdx);
  const links: Link[] = [];
  const indexes = new Map([[page, -1]]);
  const occurrences: LinkOccurrence[] = [];
  const linkFacts: LinkFacts[] = [];
  const locate = locator(source);
  for (const found of input.isTarget ? [] : scan.links) {
    if ((found.embedded && !settings.assets) || DATA_URL.test(found.url) || found.isTag) continue;
    const href = source.slice(found.start, found.end);
    const target =
      (found.isUnchecked ?? TEMPLATE_TAG.test(href))
        ? invalidLink(TEMPLATE_PREFIX + invalidLink(href).url)
        : resolveInRepository(found.url.trim(), page, base, settings.ignoreParam);
    let link = indexes.get(target.url);
    if (link === undefined) {
      link = links.push(target) - 1;
      indexes.set(target.url, link);
    }
    const element = found.embedded ? "img" : "a";
    if (settings.facts && link >= 0 && (!linkFacts[link] || (element === "a" && linkFacts[link][0] !== "a")))
      linkFacts[link] = [element, "", found.text];
    if (!settings.detail) continue;
    const { line, column } = locate(found.offset);
    const fragment = fragmentOf(found);
    occurrences.push({
      link,
      line,
      column,
      fragment,
      href,
      text: found.text,
      element: settings.facts ? element : undefined,
    });
  }
  const anchors = truncated ? null : scan.anchors;
  // To Git, a file in UTF-16 is binary and has no lines.
  const isCounted = settings.detail && !truncated && source !== "" && bytes[0] < 0xfe;
  const lines = isCounted ? countLineFeeds(source) + Number(!source.endsWith("\n")) : undefined;
  const detail = {
    places: [],
    fragments: [],
    anchors,
    published: scan.published,
    partial: head && (true as const),
    lines,
    note: scan.mdxError,
  };
  return {
    links: packLinks(links),
    rawTitle: scan.title && detached(scan.title).replaceAll("&", "&amp;"),
    linkFacts: settings.facts && links.length > 0 ? JSON.stringify(linkFacts) : undefined,
    detail: settings.detail ? JSON.stringify(withOccurrences(detail, occurrences)) : undefined,
  };
}

/**
 * Scans only the first line, if that gives the title. Few links name an anchor of their target, and the report reads the
 * file again for those. A bracket may be a reference, which depends on the rest of the text.
 */
function scanTitle(source: string): MarkdownScan | undefined {
  const line = /^# [^[\r\n]+(?=[\r\n])/.exec(source)?.[0];
  const scan = line === undefined ? undefined : scanAnchors(line, false);
  return scan?.title === undefined ? undefined : scan;
}

/** The fragment of an image, such as `#gh-dark-mode-only`, names no anchor. */
function fragmentOf({ url, embedded }: MarkdownLink): string | undefined {
  const hash = url.indexOf("#");
  if (hash < 0 || embedded) return undefined;
  const written = url.slice(hash + 1);
  return PLAIN_FRAGMENT.test(written) ? written : parseUrl(`about:blank#${written}`)?.hash.slice(1);
}

/** Returns a function from an offset to its line and its column in characters. The offsets must not decrease. */
function locator(source: string): (offset: number) => { line: number; column: number } {
  const lines = withLineFeeds(source);
  let [at, line, column] = [0, 1, 1];
  let lineEnd = lines.indexOf("\n");
  return (offset) => {
    for (; lineEnd >= 0 && lineEnd < offset; lineEnd = lines.indexOf("\n", at)) {
      at = lineEnd + 1;
      line++;
      column = 1;
    }
    const passed = source.slice(at, offset);
    column += passed.length - (passed.match(LOW_SURROGATE)?.length ?? 0);
    at = offset;
    return { line, column };
  };
}
