import { type Link, NO_LINKS, packLinks } from "../core/links.js";
import { escapeHeader } from "../url/identity.js";
import { resolveLink } from "../url/resolver.js";
import { refreshTarget, saysNoindex } from "./directives.js";
import { Document } from "./document.js";
import { type Syntax, WINDOW_BYTES } from "./engine.js";
import { looksLikeHtml, mediaType, SNIFF_BYTES } from "./media-type.js";
import type { BodyHeaders, BodyReader, Reading, ReadSettings } from "./types.js";

/** A server that drips bytes would otherwise have an object kept for each of them. */
const MAX_CHUNKS = 256;

/** Starts reading the body of a 2xx answer for `url`, an identity. `windowBytes` is for tests, which put a window's end at every byte. */
export function openReader(
  url: string,
  headers: BodyHeaders,
  settings: ReadSettings,
  windowBytes = WINDOW_BYTES,
): BodyReader {
  return new Reader(url, headers, settings, windowBytes);
}

/** Gathers the body into windows of a fixed size, so that the result cannot depend on how it arrived. */
class Reader implements BodyReader {
  wantsMore: boolean;
  readonly #url: string;
  readonly #headers: BodyHeaders;
  readonly #settings: ReadSettings;
  readonly #windowBytes: number;
  readonly #charset: string | undefined;
  #type: string | undefined;
  #syntax: Syntax | undefined;
  #sniffing: boolean;
  #document: Document | undefined;
  #chunks: Uint8Array[] = [];
  #length = 0;

  constructor(url: string, headers: BodyHeaders, settings: ReadSettings, windowBytes: number) {
    this.#url = url;
    this.#headers = headers;
    this.#settings = settings;
    this.#windowBytes = windowBytes;
    const type = mediaType(headers.contentType);
    this.#type = type?.essence;
    this.#charset = type?.charset;
    this.#syntax = syntaxOf(this.#type, settings);
    this.#sniffing = type === undefined;
    this.wantsMore = this.#sniffing || this.#syntax !== undefined;
  }

  write(chunk: Uint8Array): void {
    if (!this.wantsMore) return;
    this.#chunks.push(chunk);
    this.#length += chunk.length;
    if (this.#chunks.length > MAX_CHUNKS) this.#chunks = [Buffer.concat(this.#chunks)];
    if (this.#sniffing && this.#length >= SNIFF_BYTES) this.#sniff();
    while (this.#syntax && this.wantsMore && this.#length > this.#windowBytes) {
      this.wantsMore = this.#open(this.#syntax).read(this.#takeWindow(), false);
    }
  }

  end(cut: boolean): Reading {
    if (this.#sniffing) this.#sniff();
    const page = this.#url;
    const first = this.#refreshLink(page);
    let reading: Reading;
    if (this.#syntax) {
      const document = this.#open(this.#syntax);
      if (this.wantsMore) document.read(this.#chunks, true);
      reading = document.finish(page, first, cut);
    } else {
      reading = { links: first && first.url !== page ? packLinks([first]) : NO_LINKS };
    }
    reading.type = this.#type;
    if (this.#headers.robotsTag && saysNoindex(this.#headers.robotsTag)) reading.noindex = true;
    // The engine now serves another page, and nothing written late may reach it.
    this.wantsMore = false;
    this.#syntax = undefined;
    this.#chunks = [];
    return reading;
  }

  #open(syntax: Syntax): Document {
    this.#document ??= new Document(syntax, this.#charset, this.#settings);
    return this.#document;
  }

  #sniff(): void {
    this.#sniffing = false;
    this.wantsMore = looksLikeHtml(Buffer.concat(this.#chunks, Math.min(this.#length, SNIFF_BYTES)));
    if (!this.wantsMore) return;
    this.#type = "text/html";
    this.#syntax = "html";
  }

  #takeWindow(): Uint8Array[] {
    const window: Uint8Array[] = [];
    for (let room = this.#windowBytes; room > 0; ) {
      const chunk = this.#chunks[0];
      window.push(chunk.subarray(0, room));
      if (chunk.length > room) this.#chunks[0] = chunk.subarray(room);
      else this.#chunks.shift();
      room -= chunk.length;
    }
    this.#length -= this.#windowBytes;
    return window;
  }

  #refreshLink(page: string): Link | undefined {
    const target = this.#headers.refresh && refreshTarget(this.#headers.refresh);
    const link = target ? resolveLink(escapeHeader(target), page, this.#settings.ignoreParams) : undefined;
    return link?.url ? link : undefined;
  }
}

function syntaxOf(type: string | undefined, settings: ReadSettings): Syntax | undefined {
  if (type === "text/html") return "html";
  if (type === "application/xhtml+xml") return "xhtml";
  return type === "text/css" && settings.assets ? "css" : undefined;
}
