import { isAscii, isUtf8 } from "node:buffer";
import { FOLLOW, HINT, INVALID, type Link, unpackLinks } from "../../core/links.js";
import { decodeOccurrences, parseDetail } from "../../core/page-detail.js";
import { isHttp, normalizeUrl } from "../../url/identity.js";
import { resolveLink } from "../../url/resolver.js";
import { decodeText } from "../character-references.js";
import type { ExtractSettings, ParsedDocument, ParserInput } from "../types.js";
import {
  byteOrderMark,
  declaredEncoding,
  decodeWindows1252,
  encodeQuery,
  encodingOf,
  keepsAscii,
  labelInContent,
  PRESCAN_BYTES,
  prescan,
  type Transcoder,
  transcoder,
  UTF_8,
  WINDOWS_1252,
} from "./encoding.js";
import { HeadValues } from "./head-values.js";
import { type Metadata, Scanner, type ScannerHost, type Syntax } from "./scanner.js";

const MAX_URL_LENGTH = 64 * 1024;
/** Each `srcdoc` inside another takes a scanner of its own, and is scanned once more. */
const MAX_FRAME_DEPTH = 3;

/** One page or stylesheet that is being scanned. It determines the encoding and implements the scanner's callbacks. */
export class Document implements ScannerHost {
  readonly #syntax: Syntax;
  readonly #input: ParserInput;
  readonly #settings: ExtractSettings;
  /** The number of frames with a `srcdoc` around this document. */
  readonly #frameDepth: number;
  readonly #scanner = Scanner.take(this);
  /** The header's encoding, until the first window determines it. It stays undefined while UTF-8 is only assumed. */
  #encoding: string | undefined;
  #transcode: Transcoder | undefined;
  #started = false;
  #metaEncoding: string | undefined;
  #hasUtf8Value = false;
  #hasOtherValue = false;
  #head = new HeadValues();
  #base = "";

  constructor(syntax: Syntax, input: ParserInput, frameDepth = 0) {
    this.#syntax = syntax;
    this.#input = input;
    this.#settings = input.settings;
    this.#frameDepth = frameDepth;
    this.#encoding = encodingOf(input.charset);
  }

  get heldBytes(): number {
    return this.#scanner.heldBytes;
  }

  /** Reads the next window of the body. Returns false once the page has more links than are kept. */
  read(chunks: readonly Uint8Array[], isLast: boolean): boolean {
    if (this.#started) return this.#scan(chunks, isLast);
    this.#started = true;
    const bom = byteOrderMark(chunks.length > 0 && chunks[0].length >= 3 ? chunks[0] : headOf(chunks));
    if (bom) return this.#start(bom.encoding, [Buffer.concat(chunks).subarray(bom.length)], isLast);
    if (this.#encoding) return this.#start(this.#encoding, chunks, isLast);

    // As in a browser, the page is scanned with a tentative encoding, and scanned again if that proves wrong.
    const hasRoom = this.#start(undefined, chunks, isLast);
    const encoding = this.#metaEncoding ?? this.#prescan(chunks) ?? this.#guess(chunks, isLast);
    if (encoding === undefined) return hasRoom;
    const same = encoding === UTF_8 ? !this.#hasOtherValue : keepsAscii(encoding) && chunks.every(isAscii);
    if (!same) return this.#start(encoding, chunks, isLast);
    this.#use(encoding);
    return hasRoom;
  }

  finish(truncated: boolean): ParsedDocument {
    const head = this.#head;
    const { url, headerLinks } = this.#input;
    const plainQueries = this.#settings.ignoreParam.length === 0;
    const scanned = this.#scanner.finish(url, this.#updateBase(), headerLinks, truncated, plainQueries);
    const { links, detail, overflow: tooManyLinks, linkFacts } = scanned;
    // A drawing is no page, although it may have HTML inside.
    if (this.#syntax === "svg") return { links, detail, tooManyLinks, linkFacts };
    return {
      links,
      rawTitle: scanned.title,
      canonicals: head.canonicals.map((href) => this.#normalizeUrl(href)).filter((url) => url !== undefined),
      robotsMeta: head.robots,
      detail,
      scriptsOnly: scanned.scriptsOnly,
      tooManyLinks,
      encoding: this.#encoding,
      forwards: scanned.forwards,
      repeats: scanned.repeats && this.#syntax !== "css",
      textDigest: scanned.textDigest,
      linkFacts,
      description: head.first.description,
      lang: head.first.lang,
      alternates: head.alternates.map(({ lang, url }) => ({ lang, url: this.#normalizeUrl(url) ?? url, href: url })),
      openGraph: head.openGraph,
      structuredData: head.structuredData,
      titleCount: head.titleCount,
      hasSecurityPolicy: Boolean(head.first["security-policy"]),
      outline: this.#syntax === "css" ? undefined : scanned.outline,
    };
  }

  text(bytes: Buffer, start: number, end: number): string {
    const text = bytes.toString("utf8", start, end);
    if (this.#encoding !== undefined) return text;
    if (text.includes("\ufffd") && !isUtf8(bytes.subarray(start, end))) {
      this.#hasOtherValue = true;
      return decodeWindows1252(bytes.subarray(start, end));
    }
    if (text.length < end - start) this.#hasUtf8Value = true;
    return text;
  }

  report(kind: Metadata, value: string): void {
    if (kind !== "charset" && kind !== "content-type") this.#head.add(kind, value);
    else if (!this.#encoding)
      this.#metaEncoding ??= declaredEncoding(kind === "charset" ? value : labelInContent(value));
  }

  decode(value: string): string {
    return decodeText(value, true);
  }

  resolve(text: string): Link {
    const ignoreParams = this.#settings.ignoreParam;
    const link = resolveLink(text, this.#base, ignoreParams);
    if (this.#transcode === undefined || this.#syntax === "css" || link.kind !== FOLLOW || !isHttp(link.url))
      return link;
    const encoded = encodeQuery(text, this.#encoding ?? UTF_8);
    return encoded === text ? link : resolveLink(encoded, this.#base, ignoreParams);
  }

  /** The links of a `srcdoc` count as those of the page, whose base URL they share unless they have their own. */
  readFrame(html: string): boolean {
    if (!html.includes("<")) return true;
    if (this.#frameDepth === MAX_FRAME_DEPTH) return false;
    const url = this.#updateBase();
    const settings = { ...this.#settings, detail: true, wording: true };
    const frame = new Document("html", { url, charset: UTF_8, headerLinks: [], settings }, this.#frameDepth + 1);
    frame.read([Buffer.from(html)], true);
    const found = frame.finish(false);
    const links = unpackLinks(found.links);
    for (const { link, href, fragment, text = "", element = "" } of decodeOccurrences(parseDetail(found.detail))) {
      // A bare fragment is meant for the frame, which has no URL of its own.
      if (href?.trimStart().startsWith("#")) continue;
      const target = links[link] ?? { url, kind: FOLLOW };
      const resolved = fragment === undefined || target.kind === INVALID ? target.url : `${target.url}#${fragment}`;
      const kind = target.kind === HINT ? HINT : FOLLOW;
      this.#scanner.addFrameLink(frame.#base === url ? (href ?? resolved) : resolved, kind, text, element);
    }
    return !found.tooManyLinks;
  }

  /** Sets the base URL from what has been scanned so far. */
  #updateBase(): string {
    this.#base = this.#input.url;
    const base = this.#normalizeUrl(this.#head.first.base);
    if (base !== undefined && !/^(data|javascript):/.test(base)) this.#base = base;
    return this.#base;
  }

  #normalizeUrl(href: string | undefined): string | undefined {
    if (href === undefined || href.length > MAX_URL_LENGTH) return undefined;
    return normalizeUrl(encodeQuery(href, this.#encoding ?? UTF_8), this.#base, this.#settings.ignoreParam);
  }

  #start(encoding: string | undefined, chunks: readonly Uint8Array[], isLast: boolean): boolean {
    this.#use(encoding);
    this.#head = new HeadValues();
    this.#scanner.begin(this.#syntax, this.#settings, this.#syntax !== "css" && this.#input.hashesText === true);
    return this.#scan(chunks, isLast);
  }

  #use(encoding: string | undefined): void {
    this.#encoding = encoding;
    this.#transcode = encoding === undefined || encoding === UTF_8 ? undefined : transcoder(encoding);
  }

  #scan(chunks: readonly Uint8Array[], isLast: boolean): boolean {
    return this.#scanner.scan(this.#transcode ? [this.#transcode(Buffer.concat(chunks), isLast)] : chunks, isLast);
  }

  #prescan(chunks: readonly Uint8Array[]): string | undefined {
    try {
      return prescan(headOf(chunks), this.#syntax);
    } catch (error) {
      // html-encoding-sniffer reads past the end of a `content` that ends in "charset", which declares nothing.
      if (error instanceof TypeError) return undefined;
      throw error;
    }
  }

  /** Guesses the encoding of a page that declares none. Attribute values outweigh a stray byte in its text. */
  #guess(chunks: readonly Uint8Array[], isLast: boolean): string | undefined {
    if (this.#syntax !== "html") return undefined;
    if (this.#hasOtherValue) return WINDOWS_1252;
    if (this.#hasUtf8Value) return undefined;
    const bytes = chunks.length === 1 ? chunks[0] : Buffer.concat(chunks);
    let end = bytes.length;
    // A window may end inside a character.
    while (!isLast && end > 0 && bytes[end - 1] >= 0x80) end--;
    return isUtf8(bytes.subarray(0, end)) ? undefined : WINDOWS_1252;
  }
}

function headOf(chunks: readonly Uint8Array[]): Buffer {
  const [first] = chunks;
  if (chunks.length === 1) return Buffer.from(first.buffer, first.byteOffset, Math.min(first.length, PRESCAN_BYTES));
  const length = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
  return Buffer.concat(chunks, Math.min(length, PRESCAN_BYTES));
}
