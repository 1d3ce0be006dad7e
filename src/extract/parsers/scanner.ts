// This file wraps the WebAssembly scanner in ../wasm, which is loaded when the first page needs it.
import { isNavigation } from "../../core/facts.js";
import { FOLLOW, type Link, type LinkList, NO_LINKS } from "../../core/links.js";
import { instantiate } from "../../instantiate.js";
import { decodeText } from "../character-references.js";
import type { HeaderLink } from "../header-links.js";
import { parseRefresh } from "../refresh.js";
import type { ExtractSettings, Outline } from "../types.js";

/** The maximum number of bytes that are scanned in one call. It must match wasm/limits.ts. */
export const WINDOW_BYTES = 512 * 1024;
const MAX_IDLE = 4;
/** WebAssembly memory never shrinks, so a scanner that has grown beyond this size is not reused. */
const MAX_IDLE_BYTES = 16 * 1024 * 1024;

/** The order must match `Syntax` in wasm/page.ts. */
const SYNTAXES = ["html", "xhtml", "svg", "css"] as const;
export type Syntax = (typeof SYNTAXES)[number];
/** The order must match `Metadata` in wasm/host.ts. */
const METADATA = [
  "base",
  "canonical",
  "robots",
  "charset",
  "content-type",
  "description",
  "lang",
  "hreflang",
  "alternate",
  "googlebot",
  "property",
  "property-value",
  "security-policy",
  "title",
  "json-ld",
] as const;
export type Metadata = (typeof METADATA)[number];
/** The values must match `Refresh` in wasm/host.ts. */
const REFRESH = { none: 0, delayed: 1, immediate: 2 } as const;

/** The callbacks through which the scanner uses JavaScript for the current page. */
export interface ScannerHost {
  /** Decodes the bytes of a value. */
  text(bytes: Buffer, start: number, end: number): string;
  report(kind: Metadata, value: string): void;
  decode(value: string): string;
  resolve(link: string): Link;
  /** Passes the links of a `srcdoc` to `addFrameLink`. Returns false if a limit left some out. */
  readFrame(html: string): boolean;
}

export interface Scanned {
  links: LinkList;
  /** The title as written, with its character references. */
  title: string;
  detail: string | undefined;
  scriptsOnly: boolean;
  overflow: boolean;
  forwards: boolean;
  repeats: boolean;
  linkFacts: string | undefined;
  outline: Outline | undefined;
  textDigest: string | undefined;
}

interface Exports {
  memory: { buffer: ArrayBuffer };
  begin(
    syntax: number,
    assets: boolean,
    detail: boolean,
    wording: boolean,
    facts: boolean,
    hashesText: boolean,
    seed: number,
  ): void;
  input(): number;
  heldBytes(): number;
  scan(length: number, isLast: boolean): number;
  replyAt(length: number): number;
  replied(length: number): void;
  addFrameLink(kind: number): number;
  setFrameText(): void;
  setFrameElement(navigates: boolean): void;
  listReply(kind: number): number;
  describeLink(link: number, navigates: boolean): void;
  finish(truncated: boolean, plainQueries: boolean): number;
}

const idle: Scanner[] = [];
const seed = Math.floor(Math.random() * 2 ** 31);

/** A larger slab lasts long enough to reach the old generation, where up to 64 MB of dead ones wait for a collection. */
const SLAB_WORDS = 8 * 1024;
let slab = new ArrayBuffer(0);
let slabUsed = 0;

/** Pages share one buffer for their links, because allocating a buffer takes longer than scanning a small page. */
function copyLinks(links: LinkList): LinkList {
  if (4 * (slabUsed + links.length) > slab.byteLength) {
    slab = Buffer.allocUnsafeSlow(4 * Math.max(SLAB_WORDS, links.length)).buffer;
    slabUsed = 0;
  }
  const list = new Uint32Array(slab, 4 * slabUsed, links.length);
  list.set(links);
  slabUsed += links.length;
  return list;
}

const hex = (word: number): string => word.toString(16).padStart(8, "0");

/** `result` holds the fields of the `Result` in wasm/index.ts. */
function outlineOf(bytes: Buffer, result: Uint32Array): Outline {
  const headingParts = bytes.toString("utf8", result[11], result[12]).split("\0");
  return {
    h1: headingParts.map((part) => decodeText(part, false)).join(""),
    sketch: result[13] === result[14] ? undefined : new Uint8Array(bytes.subarray(result[13], result[14])),
    h1Count: result[15],
    missingAlt: result[16],
    words: result[17],
    contentHash: hex(result[18]) + hex(result[19]),
  };
}

/**
 * A WebAssembly instance, which holds all the state of one page. Most pages are scanned in a single call, so they reuse
 * one scanner. A larger page keeps its scanner between windows, and if its parser is abandoned, the scanner is
 * garbage-collected with it.
 */
export class Scanner {
  readonly #wasm: Exports;
  #host: ScannerHost;
  #memory = new ArrayBuffer(0);
  #view = Buffer.alloc(0);
  #facts = false;
  #hashesText = false;

  static take(host: ScannerHost): Scanner {
    const scanner = idle.pop() ?? new Scanner(host);
    scanner.#host = host;
    return scanner;
  }

  constructor(host: ScannerHost) {
    this.#host = host;
    this.#wasm = instantiate<Exports>("scanner.wasm", { host: this.#imports() });
  }

  get heldBytes(): number {
    return this.#wasm.heldBytes();
  }

  /** Starts a page, or starts it over. */
  begin(syntax: Syntax, settings: ExtractSettings, hashesText: boolean): void {
    const { assets, detail, wording = true, facts = false } = settings;
    this.#facts = facts;
    this.#hashesText = hashesText;
    const hasWording = (detail && wording) || facts;
    this.#wasm.begin(SYNTAXES.indexOf(syntax), assets, detail || facts, hasWording, facts, hashesText, seed);
  }

  /** Adds a link at the place of the frame that is being read. `element` has its `rel` too, after a space. */
  addFrameLink(href: string, kind: number, text: string, element: string): void {
    this.#reply(href);
    if (!this.#wasm.addFrameLink(kind)) return;
    this.#reply(text);
    this.#wasm.setFrameText();
    this.#reply(element);
    this.#wasm.setFrameElement(isNavigation(element.split(" ", 1)[0]));
  }

  /** Scans UTF-8. Returns false once the page has more links than are kept. */
  scan(chunks: readonly Uint8Array[], isLast: boolean): boolean {
    let length = 0;
    for (let chunk of chunks) {
      while (length + chunk.length > WINDOW_BYTES) {
        this.#bytes().set(chunk.subarray(0, WINDOW_BYTES - length), this.#wasm.input() + length);
        this.#wasm.scan(WINDOW_BYTES, false);
        chunk = chunk.subarray(WINDOW_BYTES - length);
        length = 0;
      }
      this.#bytes().set(chunk, this.#wasm.input() + length);
      length += chunk.length;
    }
    return this.#wasm.scan(length, isLast) !== 0;
  }

  /**
   * Ends the page and returns the scanner to the pool. `page` and `base` are normalized URLs, and `headerLinks` go
   * before the links of the body.
   */
  finish(
    page: string,
    base: string,
    headerLinks: readonly HeaderLink[],
    truncated: boolean,
    plainQueries: boolean,
  ): Scanned {
    this.#reply(page);
    this.#wasm.listReply(FOLLOW);
    for (const { url, kind, element, rel } of headerLinks) {
      this.#reply(url);
      const link = this.#wasm.listReply(kind);
      if (!this.#facts) continue;
      this.#reply([element, ...rel].join(" "));
      this.#wasm.describeLink(link, element === "refresh");
    }
    if (headerLinks.length > 0 || base !== page) this.#reply(base);
    const resultAt = this.#wasm.finish(truncated, plainQueries);
    const bytes = this.#bytes();
    const result = new Uint32Array(this.#memory, resultAt);
    const linkWords = (result[1] - result[0]) / 4;
    const scanned = {
      links: linkWords === 0 ? NO_LINKS : copyLinks(new Uint32Array(this.#memory, result[0], linkWords)),
      title: this.#text(result[2], result[3]),
      detail: result[4] === result[5] ? undefined : bytes.toString("utf8", result[4], result[5]),
      scriptsOnly: result[6] !== 0,
      overflow: result[7] !== 0,
      forwards: result[8] !== 0,
      repeats: result[9] !== 0,
      linkFacts: this.#facts && linkWords > 0 ? bytes.toString("utf8", result[5], result[10]) : undefined,
      outline: this.#facts ? outlineOf(bytes, result) : undefined,
      textDigest: this.#hashesText ? hex(result[20]) + hex(result[21]) : undefined,
    };
    if (idle.length < MAX_IDLE && bytes.length <= MAX_IDLE_BYTES) idle.push(this);
    return scanned;
  }

  #imports(): object {
    return {
      report: (kind: number, start: number, end: number) => this.#host.report(METADATA[kind], this.#text(start, end)),
      reportRaw: (kind: number, start: number, end: number) => {
        const text = this.#bytes().toString("utf8", start, end);
        // A script has no character references.
        this.#host.report(METADATA[kind], METADATA[kind] === "json-ld" ? text : decodeText(text, true));
      },
      decode: (start: number, end: number) => this.#reply(this.#host.decode(this.#text(start, end))),
      decodeRun: (start: number, end: number, inAttribute: number) =>
        this.#reply(decodeText(this.#bytes().toString("utf8", start, end), inAttribute !== 0)),
      refresh: (start: number, end: number) => {
        const refresh = parseRefresh(this.#text(start, end));
        if (!refresh) return REFRESH.none;
        this.#reply(refresh.target);
        return refresh.immediate ? REFRESH.immediate : REFRESH.delayed;
      },
      readFrame: (start: number, end: number) => this.#host.readFrame(this.#host.decode(this.#text(start, end))),
      resolve: (start: number, end: number) => {
        const link = this.#host.resolve(this.#text(start, end));
        this.#reply(link.url);
        return link.kind;
      },
    };
  }

  /** Growing the memory detaches every view of it, which leaves the view with length 0. */
  #bytes(): Buffer {
    if (this.#view.length > 0) return this.#view;
    this.#memory = this.#wasm.memory.buffer;
    this.#view = Buffer.from(this.#memory);
    return this.#view;
  }

  #text(start: number, end: number): string {
    return this.#host.text(this.#bytes(), start, end);
  }

  #reply(text: string): void {
    const at = this.#wasm.replyAt(3 * text.length);
    this.#wasm.replied(this.#bytes().write(text, at, 3 * text.length));
  }
}
