// The scanner's entry points, in the order of their use. This folder is AssemblyScript, compiled to dist/scanner.wasm.
// An instance holds one page at a time.

import { Bytes, SLACK } from "./bytes";
import { endCss, readCss, resetCss } from "./css";
import { OMITTED, occurrenceCount, resetDetail, setText, writeDetail } from "./detail";
import { settleForward } from "./element";
import { endLink, resetEnclosing } from "./enclosing";
import { resolve } from "./host";
import { json } from "./json";
import { MAX_LINKS, MAX_RESOLVED_BYTES, WINDOW_BYTES } from "./limits";
import { addHeaderElement, replaceLastElement, resetLinkFacts, writeElements, writeLinkFacts } from "./link-facts";
import { resetOpen } from "./open-elements";
import { heading, outline, resetOutline } from "./outline";
import { page, reply, resetPage, Syntax, title } from "./page";
import { resolvePlain, setBase } from "./plain-url";
import { movePosition, resetPosition } from "./position";
import { addLink, rawLinks, resetRawLinks } from "./raw-links";
import { linksToItselfDeeper } from "./repeats";
import { compactSketch, SKETCH } from "./sketch";
import { resetSlowTag } from "./slow-tag";
import { resetTag } from "./tag";
import { FOLLOW, INVALID, kindOf, lengthOf, nextEntry, seedSets, TextSet } from "./text-set";
import { LOOKAHEAD, resetTokenizer, tokenize } from "./tokenizer";
import { resetTree } from "./tree";
import { endBlock, words } from "./words";

/** The result of `finish`. ../parsers/scanner.ts reads it as words, in this order. */
@unmanaged
class Result {
  linksStart: usize;
  linksEnd: usize;
  titleStart: usize;
  titleEnd: usize;
  detailStart: usize;
  detailEnd: usize;
  scriptsOnly: u32;
  overflow: u32;
  forwards: u32;
  repeats: u32;
  // The rest is only set with `facts`. The link facts start at `detailEnd`.
  linkFactsEnd: usize;
  headingStart: usize;
  headingEnd: usize;
  sketchStart: usize;
  sketchEnd: usize;
  h1Count: u32;
  missingAlt: u32;
  words: u32;
  hashHigh: u32;
  hashLow: u32;
  // These two are only set with `hashesText`.
  textDigestHigh: u32;
  textDigestLow: u32;
}

const result = changetype<Result>(memory.data(offsetof<Result>(), 4));
const links = changetype<TextSet>(memory.data(offsetof<TextSet>()));
const base = changetype<Bytes>(memory.data(offsetof<Bytes>()));
let window: usize = 0;
/** The bytes at the start of the window that the last scan left for the next. */
let carried: usize = 0;
let isCss = false;

/** `facts` needs `wording`, which needs `detail`. */
export function begin(
  syntax: Syntax,
  assets: bool,
  detail: bool,
  wording: bool,
  facts: bool,
  hashesText: bool,
  seed: u32,
): void {
  heap.reset();
  window = heap.alloc(LOOKAHEAD + WINDOW_BYTES + SLACK);
  carried = 0;
  isCss = syntax === Syntax.Css;
  links.reset();
  base.release();
  seedSets(seed);
  resetPage(syntax, assets, detail, wording, facts);
  page.hashesText = hashesText;
  resetPosition(window);
  resetTag();
  resetSlowTag();
  resetTokenizer();
  resetOpen();
  resetOutline();
  resetEnclosing();
  resetTree();
  resetCss();
  resetRawLinks();
  resetDetail();
  resetLinkFacts();
}

/** Returns the address at which JavaScript writes the next bytes of the page: up to `WINDOW_BYTES` of UTF-8. */
export function input(): usize {
  return window + carried;
}

/** Returns false once the page has more links than are kept. */
export function scan(length: usize, isLast: bool): bool {
  const end = window + carried + length;
  memory.fill(end, 0, SLACK);
  let stop = end;
  if (isCss) readCss(window, end, true);
  else stop = tokenize(window, isLast ? end : max(window, end - LOOKAHEAD), end);
  if (page.detail) movePosition(stop, window);
  carried = end - stop;
  memory.copy(window, stop, carried);
  return !page.overflow;
}

/** The memory that the page has used so far, besides its window. */
export function heldBytes(): usize {
  return heap.alloc(0) - window - WINDOW_BYTES;
}

/** Returns the address for a reply of up to `length` bytes. JavaScript then passes the actual length to `replied`. */
export function replyAt(length: usize): usize {
  reply.length = 0;
  return reply.reserve(length);
}

export function replied(length: usize): void {
  reply.length = length;
}

/** During `readFrame`, adds the reply as a link of the frame's tag. Returns whether an occurrence was recorded for it. */
export function addFrameLink(kind: u32): bool {
  const before = occurrenceCount();
  addLink(reply.start, reply.end, kind);
  return occurrenceCount() > before;
}

/** Takes the reply as the text of that occurrence. */
export function setFrameText(): void {
  if (page.wording) setText(occurrenceCount() - 1, occurrenceCount(), reply);
}

/** Takes the reply as the element and the `rel` of that occurrence. */
export function setFrameElement(navigates: bool): void {
  if (page.facts) replaceLastElement(reply, navigates);
}

/**
 * Adds the reply as a link before those of the body, and returns its index. The first is the page itself, which `finish`
 * leaves out.
 */
export function listReply(kind: u32): i32 {
  return links.add(reply.start, reply.end, kind) - 1;
}

/** Takes the reply as the element and the `rel` of a link that `listReply` added. */
export function describeLink(link: i32, navigates: bool): void {
  addHeaderElement(link, reply, navigates);
}

/**
 * Resolves the links against the base URL in the reply. A URL that the end of a `truncated` body cuts off is dropped.
 */
export function finish(truncated: bool, plainQueries: bool): usize {
  base.append(reply.start, reply.end);
  if (!truncated) endCss();
  endLink();
  settleForward();
  setBase(base.start, base.end, plainQueries);
  const indexes = heap.alloc(4 * rawLinks.count);
  resolveAll(indexes);
  if (page.detail) {
    // The fragment of an SVG file may also name a view, a font or a colour scheme.
    writeDetail(indexes, !isCss && !page.svg && !truncated && !page.overflow);
    if (page.facts) writeElements(indexes);
    json.pushText("}");
  }
  const detailLength = json.length;
  if (page.facts) finishFacts(indexes);

  result.linksStart = nextEntry(links.start);
  result.linksEnd = links.end;
  result.titleStart = title.start;
  result.titleEnd = title.end;
  result.detailStart = json.start;
  result.detailEnd = json.start + detailLength;
  result.scriptsOnly = u32(page.hasScript && !page.hasNavigation);
  result.overflow = u32(page.overflow);
  result.forwards = u32(page.forward >= 0 && load<i32>(indexes + 4 * page.forward) >= 0);
  result.repeats = u32(linksToItselfDeeper(links));
  result.textDigestHigh = u32(page.textDigest >> 32);
  result.textDigestLow = u32(page.textDigest);
  return changetype<usize>(result);
}

function finishFacts(indexes: usize): void {
  writeLinkFacts(indexes, links.count - 1);
  endBlock();
  const hash = words.hasMain ? words.mainHash : words.pageHash;
  result.linkFactsEnd = json.end;
  result.headingStart = heading.start;
  result.headingEnd = heading.end;
  result.sketchStart = SKETCH;
  result.sketchEnd = compactSketch();
  result.h1Count = outline.h1Count;
  result.missingAlt = outline.missingAlt;
  result.words = words.count;
  result.hashHigh = u32(hash >> 32);
  result.hashLow = u32(hash);
}

/** Fills `links`, and stores the index of each raw link in `indexes`. */
function resolveAll(indexes: usize): void {
  let spent: usize = 0;
  let to = indexes;
  for (let entry = rawLinks.start; entry < rawLinks.end; entry = nextEntry(entry), to += 4) {
    store<i32>(to, OMITTED);
    if (spent > MAX_RESOLVED_BYTES || links.count > MAX_LINKS) {
      page.overflow = true;
      continue;
    }
    const start = entry + 4;
    const end = start + lengthOf(entry);
    const out = links.draft(base.length + lengthOf(entry) + 1);
    const outEnd = resolvePlain(start, end, out);
    if (outEnd !== 0) {
      store<i32>(to, links.commit(outEnd - out, kindOf(entry)) - 1);
    } else {
      const kind = resolve(start, end) === FOLLOW ? kindOf(entry) : INVALID;
      if (reply.length > 0) store<i32>(to, links.add(reply.start, reply.end, kind) - 1);
    }
    // A huge base makes every link expensive, even one whose result is short or a duplicate.
    spent += max(outEnd !== 0 ? outEnd - out : reply.length, base.length / 4);
  }
}
