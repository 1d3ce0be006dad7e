// This is as much of the CSS Syntax tokenizer as is needed to find `url()`, `@import` and `image-set()`. It can pause
// after any byte.
import {
  APOSTROPHE,
  AT,
  BACKSLASH,
  Bytes,
  byteAt,
  CLOSE_PAREN,
  CR,
  DASH,
  digest,
  FF,
  HASH,
  hexValue,
  isDigit,
  isLetter,
  isSpace,
  LF,
  OPEN_BRACE,
  OPEN_PAREN,
  QUOTE,
  SEMICOLON,
  SLASH,
  SPACE,
  STAR,
  UNDERSCORE,
} from "./bytes";
import { MAX_VALUE_BYTES } from "./limits";
import { Source } from "./link-facts";
import { extendKey, keyOf } from "./names";
import { page } from "./page";
import { locate, position } from "./position";
import { addLink } from "./raw-links";
import { FOLLOW } from "./text-set";

enum State {
  Tokens = 0,
  Slash = 1,
  Comment = 2,
  CommentStar = 3,
  String = 4,
  BeforeUrl = 5,
  Url = 6,
  AfterUrl = 7,
  BadUrl = 8,
}

@unmanaged
class Css {
  /** The key of the name being read. */
  name: u64;
  /** The digest of what did not fit into `url`. */
  overflowDigest: u64;
  nameLength: usize;
  state: State;
  quote: u32;
  parens: u32;
  /** The value of `parens` directly inside an `image-set(`, or 0. */
  imageSet: u32;
  /** The length of the current escape so far, including its backslash. It is 0 outside an escape. */
  escapeLength: u32;
  escapeValue: u32;
  /** The last byte was a CR that ended an escape, so a following LF belongs to the escape too. */
  afterCr: bool;
  /** A string here is a URL. */
  expectsUrl: bool;
  /** The tokenizer is in the prelude of an at-rule whose URLs are never fetched. */
  ignoresUrls: bool;
  /** The bytes are in the window, so each link gets its own line and column. */
  inWindow: bool;
}

const css = changetype<Css>(memory.data(offsetof<Css>(), 8));
const url = changetype<Bytes>(memory.data(offsetof<Bytes>()));
const URL_NAME = keyOf("url");
const IMPORT = keyOf("@import");
const IMAGE_SET = keyOf("image-set");
const WEBKIT_IMAGE_SET = keyOf("-webkit-image-set");
const NAMESPACE = keyOf("@namespace");
const SUPPORTS = keyOf("@supports");
const DOCUMENT = keyOf("@document");
const MOZ_DOCUMENT = keyOf("@-moz-document");

export function resetCss(): void {
  url.release();
  memory.fill(changetype<usize>(css), 0, offsetof<Css>());
}

export function readCss(start: usize, end: usize, inWindow: bool): void {
  css.inWindow = inWindow;
  for (let at = start; at < end; at++) {
    const byte = byteAt(at);
    const joined = css.afterCr && byte === LF;
    css.afterCr = false;
    if (!joined && (css.escapeLength === 0 || !readEscape(byte))) step(at, byte);
  }
}

/** The end of the text closes whatever is open. */
export function endCss(): void {
  if (css.escapeLength > 1) putCodePoint(css.escapeValue);
  if (css.state === State.String || css.state === State.Url || css.state === State.AfterUrl) endUrl();
  memory.fill(changetype<usize>(css), 0, offsetof<Css>());
}

function isNewline(byte: u32): bool {
  return byte === LF || byte === CR || byte === FF;
}

function step(at: usize, byte: u32): void {
  switch (css.state) {
    case State.Tokens:
      token(at, byte);
      break;
    case State.Slash:
      css.state = byte === STAR ? State.Comment : State.Tokens;
      if (byte !== STAR) token(at, byte);
      break;
    case State.Comment:
    case State.CommentStar:
      if (byte === SLASH && css.state === State.CommentStar) css.state = State.Tokens;
      else css.state = byte === STAR ? State.CommentStar : State.Comment;
      break;
    case State.String:
      if (byte === css.quote) endUrl();
      else if (byte === BACKSLASH) startEscape();
      else if (isNewline(byte)) dropUrl(State.Tokens);
      else put(byte);
      break;
    case State.BeforeUrl:
      if (byte === QUOTE || byte === APOSTROPHE) {
        css.parens++;
        css.quote = byte;
        css.state = State.String;
      } else if (!isSpace(byte)) {
        css.state = State.Url;
        step(at, byte);
      }
      break;
    case State.Url:
    case State.AfterUrl:
      if (byte === CLOSE_PAREN) endUrl();
      else if (isSpace(byte)) css.state = State.AfterUrl;
      else if (css.state === State.AfterUrl || isForbiddenInUrl(byte)) dropUrl(State.BadUrl);
      else if (byte !== BACKSLASH) put(byte);
      if (byte === BACKSLASH) startEscape();
      break;
    default:
      if (byte === CLOSE_PAREN) css.state = State.Tokens;
      if (byte === BACKSLASH) startEscape();
  }
}

function isForbiddenInUrl(byte: u32): bool {
  return byte === QUOTE || byte === APOSTROPHE || byte === OPEN_PAREN || (byte > 0 && byte < SPACE) || byte === 127;
}

function token(at: usize, byte: u32): void {
  if (isLetter(byte) || isDigit(byte) || byte === DASH || byte === UNDERSCORE || byte >= 128 || byte === 0) {
    put(byte);
    return;
  }
  if (byte === BACKSLASH) {
    startEscape();
    return;
  }
  const name = css.name;
  if (name !== 0) css.expectsUrl = name === IMPORT;
  if (name === NAMESPACE || name === SUPPORTS || name === DOCUMENT || name === MOZ_DOCUMENT) css.ignoresUrls = true;
  css.name = 0;
  css.nameLength = 0;

  if (byte === SLASH) {
    css.state = State.Slash;
  } else if (byte === QUOTE || byte === APOSTROPHE) {
    css.quote = byte;
    css.state = State.String;
    if (css.expectsUrl || (css.imageSet !== 0 && css.imageSet === css.parens)) startUrl(at, 0);
  } else if (byte === OPEN_PAREN && name === URL_NAME) {
    css.state = State.BeforeUrl;
    startUrl(at, 3);
  } else if (!isSpace(byte)) {
    css.expectsUrl = false;
    if (byte === AT || byte === HASH) put(byte);
    if (byte === SEMICOLON || byte === OPEN_BRACE) css.ignoresUrls = false;
    if (byte === OPEN_PAREN) css.parens++;
    if (byte === OPEN_PAREN && (name === IMAGE_SET || name === WEBKIT_IMAGE_SET)) css.imageSet = css.parens;
    if (byte === CLOSE_PAREN && css.parens > 0 && css.parens-- === css.imageSet) css.imageSet = 0;
  }
}

/** The link's position is `back` columns before `at`. */
function startUrl(at: usize, back: u32): void {
  css.expectsUrl = true;
  css.overflowDigest = 0;
  url.length = 0;
  if (!page.detail || !css.inWindow) return;
  locate(at);
  position.column -= back;
}

function endUrl(): void {
  // `url(#name)` refers to whichever document uses the style, and `url()` refers to nothing.
  if (css.expectsUrl && !css.ignoresUrls && url.length > 0 && byteAt(url.start) !== HASH) {
    if (css.overflowDigest !== 0) url.pushDigest(css.overflowDigest);
    addLink(url.start, url.end, FOLLOW, Source.Css);
  }
  dropUrl(State.Tokens);
}

function dropUrl(next: State): void {
  css.expectsUrl = false;
  css.state = next;
}

function put(byte: u32): void {
  if (css.state === State.Tokens) {
    css.name = extendKey(css.name, css.nameLength++, byte);
  } else if (css.expectsUrl) {
    if (byte === 0) putCodePoint(0);
    else url.push(byte);
    if (url.length <= MAX_VALUE_BYTES) return;
    css.overflowDigest = digest(css.overflowDigest, url.end - 1, url.end);
    url.length--;
  }
}

function startEscape(): void {
  css.escapeLength = 1;
  css.escapeValue = 0;
}

/** Returns false if the escape ended before this byte. */
function readEscape(byte: u32): bool {
  const length = css.escapeLength;
  if (hexValue(byte) >= 0 && length <= 6) {
    css.escapeValue = 16 * css.escapeValue + hexValue(byte);
    css.escapeLength++;
    return true;
  }
  css.escapeLength = 0;
  css.afterCr = byte === CR;
  if (length > 1) {
    putCodePoint(css.escapeValue);
    return isSpace(byte);
  }
  if (!isNewline(byte)) put(byte);
  else if (css.state === State.Url) dropUrl(State.BadUrl);
  return !isNewline(byte) || css.state === State.String;
}

function putCodePoint(value: u32): void {
  const point = value === 0 || value > 0x10ffff || value - 0xd800 < 0x800 ? 0xfffd : value;
  const more = u32(point >= 0x80) + u32(point >= 0x800) + u32(point >= 0x10000);
  put(more === 0 ? point : ((0xff80 >> more) & 0xff) | (point >> (6 * more)));
  for (let i = more; i > 0; i--) put(0x80 | ((point >> (6 * (i - 1))) & 63));
}
