// The part of the page pipeline that runs beside the transport: response → parser → extractors → page record.

import { NO_LINKS } from "../core/links.js";
import { HTML, isHtml, matchesType } from "../core/media-types.js";
import type { PageRecord } from "../core/records.js";
import { combinedHeader, firstHeader, type Response, redirectLocation, type TimedResponse } from "../core/response.js";
import type { VisitRequest, VisitResult } from "../core/visitor.js";
import { redirectLinks } from "../url/identity.js";
import { anchorsOnly } from "./external-anchors.js";
import { Extractors } from "./extractors/index.js";
import { headerLinksOf, NO_HEADER_LINKS } from "./header-links.js";
import { looksLikeHtml, type MediaType, mayBeData, mediaType, SNIFF_BYTES, typeOfData } from "./media-type.js";
import { asyncParsers, openParser } from "./parsers/index.js";
import type { AsyncParser, BodyParser, ExtractSettings } from "./types.js";

/** With these statuses, the page may well work in a user's browser. Some sites use 999 to turn crawlers away. */
const BLOCKED_STATUSES = new Set([401, 403, 407, 429, 999]);

/** An audit judges these types by their size. If no header gives that, it counts their first bytes. */
const MEASURED_TYPE = /^image\/|(?:java|ecma)script$/;
const MAX_MEASURED_BYTES = 5_000_000;

/** Turns responses into page records. Every transport that has responses uses one. */
export class Pipeline {
  readonly settings: ExtractSettings;
  readonly extractors: Extractors;
  readonly asyncParsers: readonly AsyncParser[];

  constructor(settings: ExtractSettings) {
    this.settings = settings;
    this.extractors = new Extractors(settings);
    this.asyncParsers = asyncParsers(settings);
  }

  /** Starts on a response whose body is still to come. `url` is normalized. */
  open(url: string, response: TimedResponse, request: VisitRequest): ResponseReader {
    return new ResponseReader(this, url, response, request);
  }

  /** Processes a response whose body, if it has one, is already there. */
  process(url: string, { body, ...response }: TimedResponse, request: VisitRequest, truncated = false): VisitResult {
    const reader = this.open(url, response, request);
    if (body) reader.write(body);
    return reader.end(truncated);
  }
}

/** One response on its way through the pipeline. */
export class ResponseReader {
  readonly #pipeline: Pipeline;
  readonly #url: string;
  readonly #response: TimedResponse;
  readonly #request: VisitRequest;
  readonly #declared: MediaType | undefined;
  #type: string | undefined;
  /** The start of a body without a declared type, until there is enough of it to sniff. */
  #unsniffed: Buffer | undefined;
  /** The start of a body that is declared as HTML but may be data, and its last byte that is no white space. */
  #suspect: { head: Buffer; lastByte: number } | undefined;
  #parser: BodyParser | undefined;
  /** The chunks so far, if the request or an extractor needs the body. */
  #body: Uint8Array[] | undefined;
  #deflated: Uint8Array | undefined;
  /** The number of the asynchronous parser that wants the body, or -1. */
  #asyncParser = -1;
  #length = 0;
  #isMeasured = false;
  #headerLinks = NO_HEADER_LINKS;

  constructor(pipeline: Pipeline, url: string, response: TimedResponse, request: VisitRequest) {
    this.#pipeline = pipeline;
    this.#url = url;
    this.#response = response;
    this.#request = request;
    const declared = mediaType(combinedHeader(response.headers, "content-type"));
    this.#type = declared?.essence;
    this.#declared = declared;
    // A 304 is read like a page without a body, so that its headers can update the stored facts.
    if (response.status === 304 && request.conditions) this.#openParser(undefined);
    if (!isSuccess(response)) return;
    if (declared || !this.#parses) this.#chooseReaders();
    else this.#unsniffed = Buffer.alloc(0);
  }

  /** False once no further byte of the body can change the result. */
  get wantsMore(): boolean {
    return this.#readsContent || (this.#isMeasured && this.#length < MAX_MEASURED_BYTES);
  }

  get #readsContent(): boolean {
    return this.#unsniffed !== undefined || this.#body !== undefined || this.#parser?.wantsMore === true;
  }

  get heldBytes(): number {
    return this.#parser?.heldBytes ?? 0;
  }

  get #parses(): boolean {
    return !this.#request.external && !this.#request.raw;
  }

  get #wantsAnchors(): boolean {
    const { detail, externalFragments } = this.#pipeline.settings;
    return detail && externalFragments && !this.#request.raw && isHtml(this.#type);
  }

  get #returnsBody(): boolean {
    const type = this.#type;
    return (
      matchesType(this.#request.keepBody, type) ||
      (this.#parses && matchesType(this.#pipeline.settings.pageTypes, type))
    );
  }

  /** The reader may hold on to `chunk` until `end`. If that is the whole body, `deflated` may be its deflate stream. */
  write(chunk: Uint8Array, deflated?: Uint8Array): void {
    this.#deflated = deflated;
    if (this.#unsniffed) {
      this.#unsniffed = Buffer.concat([this.#unsniffed, chunk]);
      if (this.#unsniffed.length >= SNIFF_BYTES) this.#sniff(this.#unsniffed);
      return;
    }
    if (this.#length === 0 && this.#type === HTML && this.#parses && mayBeData(chunk))
      this.#suspect = { head: Buffer.alloc(0), lastByte: 0 };
    if (this.#suspect) {
      const { head, lastByte } = this.#suspect;
      if (head.length < SNIFF_BYTES) this.#suspect.head = Buffer.concat([head, chunk.subarray(0, SNIFF_BYTES)]);
      this.#suspect.lastByte = chunk.findLast((byte) => byte > 0x20) ?? lastByte;
    }
    this.#length += chunk.length;
    this.#body?.push(chunk);
    this.#parser?.write(chunk);
  }

  /** `wasCut` says that the body went on beyond what was written. */
  end(wasCut: boolean): VisitResult {
    const truncated = wasCut && (this.#readsContent || !this.#isMeasured);
    const isWhole = this.#readsContent && !truncated && this.#parses;
    if (this.#unsniffed) this.#sniff(this.#unsniffed);
    const { settings, extractors } = this.#pipeline;
    const url = this.#url;
    const dataType = this.#suspect && typeOfData(this.#suspect.head, this.#suspect.lastByte);
    const asHtml = this.#parser?.end(truncated);
    const parsed = dataType ? undefined : asHtml;
    this.#type = dataType ?? this.#type;
    const forAnchors = parsed !== undefined && !this.#parses;
    const document = forAnchors ? anchorsOnly(url, parsed) : parsed;
    const response = this.#body ? { ...this.#response, body: Buffer.concat(this.#body) } : this.#response;
    const { status } = response;
    const size = isWhole ? this.#length : undefined;
    const headerLinks = this.#headerLinks;
    const facts = extractors.extract({
      url,
      response,
      type: this.#type,
      document,
      headerLinks,
      size,
      bytesRead: this.#length,
      deflated: this.#deflated,
      settings,
    });
    const record: PageRecord = { state: "ok", reason: undefined, status, type: this.#type, links: NO_LINKS, facts };
    const location = redirectLocation(response);
    let message: string | undefined;
    if (facts.challenge && location === undefined) {
      record.state = "blocked";
      record.reason = "http";
      // The title and the anchors of a challenge are not those of the page.
      record.facts = { challenge: facts.challenge, obstacle: "challenge" };
      message = `${facts.challenge} sent a bot challenge (status ${status})`;
    } else if (isSuccess(response)) {
      if (document) record.links = document.links;
      // A body that only an asynchronous parser wanted has no links that could be missing.
      const isOnlyDeferred = this.#asyncParser >= 0 && !this.#returnsBody && !this.#parser?.wantsMore;
      if ((truncated && !forAnchors && !isOnlyDeferred) || document?.tooManyLinks) record.reason = "too-large";
    } else if (location !== undefined) {
      record.state = "redirect";
      record.links = redirectLinks(location, url, settings.ignoreParam);
    } else {
      record.state = BLOCKED_STATUSES.has(status) ? "blocked" : "broken";
      record.reason = "http";
      if (document) record.links = document.links;
      message = `the server returned ${status}${status >= 300 && status <= 399 && status !== 304 ? " without a Location" : ""}`;
    }
    const returnsBody = record.state === "ok" && response.body !== undefined && this.#returnsBody;
    if (record.state === "ok" && this.#asyncParser >= 0)
      return { record, response, deferred: { parser: this.#asyncParser, isWhole, returnsBody } };
    return { record, response: returnsBody ? response : this.#responseForMiddleware(), message };
  }

  /** Adds what the headers said to the result of a failure that happened while the body was arriving. */
  fail({ record, message }: VisitResult): VisitResult {
    const { status } = this.#response;
    return {
      record: { ...record, status, type: this.#declared?.essence },
      response: this.#responseForMiddleware(),
      message,
    };
  }

  #responseForMiddleware(): Response | undefined {
    const response = this.#response;
    // A page that is confirmed by a 304 is handed over with the headers of that response.
    if (response.status === 304 && this.#pipeline.settings.pageTypes) return response;
    return response.status >= 400 || firstHeader(response.headers, "set-cookie") !== undefined ? response : undefined;
  }

  #sniff(start: Buffer): void {
    this.#unsniffed = undefined;
    if (looksLikeHtml(start)) this.#type = HTML;
    this.#chooseReaders();
    this.write(start);
  }

  #chooseReaders(): void {
    const { extractors, asyncParsers, settings } = this.#pipeline;
    const type = this.#type;
    if (this.#parses && asyncParsers.length > 0 && !isHtml(type)) {
      const resource = { url: this.#url, type, response: this.#response };
      this.#asyncParser = asyncParsers.findIndex((parser) => parser.accepts(resource, settings));
      const isTooLong = Number(firstHeader(this.#response.headers, "content-length")) > (settings.maxBody ?? Infinity);
      if (this.#asyncParser >= 0 && !isTooLong) this.#body = [];
    }
    if (settings.facts && this.#parses && MEASURED_TYPE.test(type ?? ""))
      this.#isMeasured = firstHeader(this.#response.headers, "content-length") === undefined;
    if (this.#returnsBody || (this.#parses && matchesType(extractors.bodyTypes, type))) this.#body = [];
    this.#openParser(type);
  }

  #openParser(type: string | undefined): void {
    const { settings } = this.#pipeline;
    if (!this.#parses && !this.#wantsAnchors) return;
    if (this.#parses) this.#headerLinks = headerLinksOf(this.#response.headers, this.#url, settings.ignoreParam);
    // Only an audit needs to know what is at the target of a `Link` header.
    const headerLinks = settings.facts
      ? this.#headerLinks
      : this.#headerLinks.filter(({ element }) => element === "refresh");
    const { headers } = this.#response;
    const hashesText = settings.hashesText && !firstHeader(headers, "etag") && !firstHeader(headers, "last-modified");
    const charset = this.#declared?.charset;
    const isTarget = this.#request.file?.isTarget;
    this.#parser = openParser(type, { url: this.#url, charset, headerLinks, hashesText, isTarget, settings });
  }
}

const isSuccess = ({ status }: Response): boolean => status >= 200 && status <= 299;
