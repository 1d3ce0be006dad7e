import { isAscii, isUtf8 } from "node:buffer";
import { FOLLOW, type Link } from "../../core/links.js";
import { isHttp, normalizeUrl } from "../../url/identity.js";
import { resolveLink } from "../../url/resolver.js";
import { decodeText } from "../character-references.js";
import type { HeaderLink } from "../header-links.js";
import type { ExtractSettings, ParsedDocument } from "../types.js";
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

/** One page or stylesheet that is being scanned. It determines the encoding and implements the scanner's callbacks. */
export class Document implements ScannerHost {
  readonly #syntax: Syntax;
  readonly #settings: ExtractSettings;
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

  constructor(syntax: Syntax, charset: string | undefined, settings: ExtractSettings) {
    this.#syntax = syntax;
    this.#settings = settings;
    this.#encoding = encodingOf(charset);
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

  /** `page` is the normalized URL of the page. */
  finish(page: string, headerLinks: readonly HeaderLink[], truncated: boolean): ParsedDocument {
    const head = this.#head;
    this.#base = page;
    const base = this.#normalizeUrl(head.first.base);
    if (base !== undefined && !/^(data|javascript):/.test(base)) this.#base = base;
    const scanned = this.#scanner.finish(
      page,
      this.#base,
      headerLinks,
      truncated,
      this.#settings.ignoreParam.length === 0,
    );
    return {
      links: scanned.links,
      rawTitle: scanned.title,
      canonicals: head.canonicals.flatMap((href) => this.#normalizeUrl(href) ?? []),
      robotsMeta: head.robots,
      detail: scanned.detail,
      scriptsOnly: scanned.scriptsOnly,
      tooManyLinks: scanned.overflow,
      encoding: this.#encoding,
      forwards: scanned.forwards,
      linkFacts: scanned.linkFacts,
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

  #normalizeUrl(href: string | undefined): string | undefined {
    if (href === undefined || href.length > MAX_URL_LENGTH) return undefined;
    return normalizeUrl(encodeQuery(href, this.#encoding ?? UTF_8), this.#base, this.#settings.ignoreParam);
  }

  #start(encoding: string | undefined, chunks: readonly Uint8Array[], isLast: boolean): boolean {
    this.#use(encoding);
    this.#head = new HeadValues();
    this.#scanner.begin(this.#syntax, this.#settings);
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
