// The scanner's entry points, in the order of their use. This folder is AssemblyScript, compiled to dist/scanner.wasm.
// An instance holds one page at a time.
import { Bytes, SLACK } from "./bytes";
import { endCss, readCss, resetCss } from "./css";
import { json, LEFT_OUT, resetDetail, writeDetail } from "./detail";
import { resolve } from "./host";
import { MAX_LINKS, MAX_RESOLVED_BYTES, WINDOW_BYTES } from "./limits";
import { resetOpen } from "./open";
import { page, reply, resetPage, title } from "./page";
import { resolvePlain, setBase } from "./plain-url";
import { movePosition, resetPosition } from "./position";
import { resetSlowTag } from "./slow-tag";
import { resetTag } from "./tag";
import { FOLLOW, INVALID, kindOf, lengthOf, nextEntry, seedSets, TextSet } from "./text-set";
import { LOOKAHEAD, resetTokenizer, tokenize } from "./tokenizer";
import { resetTree } from "./tree";
import { resetWritten, written } from "./written";

/** What `finish` gives. ../engine.ts reads it as words, in this order. */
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
}

const result = changetype<Result>(memory.data(offsetof<Result>(), 4));
const links = changetype<TextSet>(memory.data(offsetof<TextSet>()));
const base = changetype<Bytes>(memory.data(offsetof<Bytes>()));
let window: usize = 0;
/** The bytes at the start of the window that the last scan left for the next. */
let carried: usize = 0;
let isCss = false;

export function begin(css: bool, xml: bool, assets: bool, detail: bool, seed: u32): void {
  heap.reset();
  window = heap.alloc(LOOKAHEAD + WINDOW_BYTES + SLACK);
  carried = 0;
  isCss = css;
  links.reset();
  base.release();
  seedSets(seed);
  resetPage(assets, detail, xml);
  resetPosition(window);
  resetTag();
  resetSlowTag();
  resetTokenizer();
  resetOpen();
  resetTree();
  resetCss();
  resetWritten();
  resetDetail();
}

/** Where the next bytes of the page go, as UTF-8, up to WINDOW_BYTES of them. */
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

/** Where JavaScript writes a text of up to `length` bytes. `replied` then gives its true length. */
export function replyAt(length: usize): usize {
  reply.length = 0;
  return reply.reserve(length);
}

export function replied(length: usize): void {
  reply.length = length;
}

/** Lists the reply before the links of the body. The first is the page itself, which `finish` leaves out. */
export function listReply(kind: u32): void {
  links.add(reply.start, reply.end, kind);
}

/** Resolves the links against the reply. A URL that was `cut` short by the end of the body is no link. */
export function finish(cut: bool, plainQueries: bool): usize {
  if (!cut) endCss();
  base.append(reply.start, reply.end);
  setBase(base.start, base.end, plainQueries);
  const indexes = heap.alloc(4 * written.count);
  resolveAll(indexes);
  if (page.detail) writeDetail(indexes, !isCss && !cut && !page.overflow);

  result.linksStart = nextEntry(links.start);
  result.linksEnd = links.end;
  result.titleStart = title.start;
  result.titleEnd = title.end;
  result.detailStart = json.start;
  result.detailEnd = json.end;
  result.scriptsOnly = u32(page.hasScript && !page.leadsOn);
  result.overflow = u32(page.overflow);
  return changetype<usize>(result);
}

/** Fills `links`, and `indexes` with the place of each written link in it. */
function resolveAll(indexes: usize): void {
  let spent: usize = 0;
  let to = indexes;
  for (let entry = written.start; entry < written.end; entry = nextEntry(entry), to += 4) {
    store<i32>(to, LEFT_OUT);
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
    // A huge base makes every link costly, even one that comes out short or is known already.
    spent += max(outEnd !== 0 ? outEnd - out : reply.length, base.length / 4);
  }
}
