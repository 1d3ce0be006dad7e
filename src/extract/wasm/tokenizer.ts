// This is as much of the HTML standard's tokenizer as is needed to tell markup from text. Each function reads the
// tokens that start before `limit`, may look a few bytes beyond it, and returns where it stopped.
import {
  BANG,
  byteAt,
  CLOSE_BRACKET,
  DASH,
  find,
  findEither,
  GT,
  isLetter,
  isSpace,
  LT,
  QUESTION,
  SLASH,
  startsWith,
} from "./bytes";
import { scanFast } from "./fast-path";
import { extendKey } from "./names";
import { inForeign } from "./open-elements";
import { page } from "./page";
import { ignoreLine, locate, position } from "./position";
import { inTag, openTag, readTag } from "./slow-tag";
import { tag } from "./tag";
import { endRawText, rawText, Text, text, tree } from "./tree";

/** The tokenizer looks at most this far ahead. The longest case is a character reference in the main text. */
export const LOOKAHEAD: usize = 48;

enum Within {
  Nothing = 0,
  Comment = 1,
  /** A doctype or a bogus comment: both end at the first `>`. */
  Declaration = 2,
  Cdata = 3,
  /** After `<!--` in a script. */
  Escape = 4,
  /** After `<!--` and `<script>` in a script, where `</script>` does not end it. */
  DoubleEscape = 5,
  /** A comment that ignores the next line, and the white space after it. */
  Directive = 6,
  AfterDirective = 7,
}

const DIRECTIVE = "sitetrie-ignore-next-line";
/** With this much white space before it, the directive still ends within the lookahead. */
const MAX_DIRECTIVE_INDENT: usize = 16;

let within = Within.Nothing;
let directiveLine: u32 = 0;

export function resetTokenizer(): void {
  within = Within.Nothing;
}

export function tokenize(start: usize, limit: usize, end: usize): usize {
  let at = start;
  while (at < limit) {
    if (inTag()) at = readTag(at, end);
    else if (tree.text === Text.Script) at = script(at, limit);
    else if (tree.text === Text.Raw) at = raw(at, limit);
    else if (tree.text === Text.Plain) at = limit;
    else if (within === Within.Comment) at = comment(at, limit);
    else if (within === Within.Directive) at = directive(at, limit);
    else if (within === Within.AfterDirective) at = afterDirective(at, limit);
    else if (within === Within.Declaration) at = declaration(at, limit);
    else if (within === Within.Cdata) at = cdata(at, limit);
    else {
      at = scanFast(at, limit, end);
      if (at < limit && tree.text === Text.Markup) at = afterBracket(at);
    }
  }
  return at;
}

function afterBracket(at: usize): usize {
  const next = byteAt(at + 1);
  if (isLetter(next) || (next === SLASH && isLetter(byteAt(at + 2)))) {
    if (page.detail) locate(at);
    openTag(next === SLASH);
    return at + (next === SLASH ? 2 : 1);
  }
  if (startsWith(at, "<!--")) {
    if (startsWith(at + 4, ">")) return at + 5;
    if (startsWith(at + 4, "->")) return at + 6;
    within = page.detail && isDirective(at + 4) ? Within.Directive : Within.Comment;
    return at + 4;
  }
  if (page.svg && startsWith(at, "<?xml-stylesheet")) {
    // This instruction has an `href` as a tag does.
    if (page.detail) locate(at);
    openTag(false);
    return at + 2;
  }
  if (next === BANG && isCdata(at + 2) && (page.xml || inForeign())) {
    within = Within.Cdata;
    return at + 9;
  }
  if (next === BANG || next === QUESTION || next === SLASH) {
    within = Within.Declaration;
    return at + 2;
  }
  if (tree.needsText) text(at, at + 1);
  return at + 1;
}

function isCdata(at: usize): bool {
  const word = "[CDATA[";
  for (let i = 0; i < word.length; i++) if (byteAt(at + i) !== u32(word.charCodeAt(i))) return false;
  return true;
}

function leave(at: usize): usize {
  within = Within.Nothing;
  return at;
}

function comment(start: usize, limit: usize): usize {
  for (let at = find(start, limit, DASH); at < limit; at = find(at + 1, limit, DASH)) {
    if (byteAt(at + 1) !== DASH) continue;
    if (byteAt(at + 2) === GT) return leave(at + 3);
    if (byteAt(at + 2) === BANG && byteAt(at + 3) === GT) return leave(at + 4);
  }
  return limit;
}

function isDirective(start: usize): bool {
  let at = start;
  while (at < start + MAX_DIRECTIVE_INDENT && isSpace(byteAt(at))) at++;
  return startsWith(at, DIRECTIVE) && !isLetter(byteAt(at + DIRECTIVE.length));
}

function directive(start: usize, limit: usize): usize {
  const at = comment(start, limit);
  if (within === Within.Directive) return at;
  locate(at);
  directiveLine = position.line;
  within = Within.AfterDirective;
  return at;
}

/** Blank lines do not count as the next line. */
function afterDirective(start: usize, limit: usize): usize {
  let at = start;
  while (at < limit && isSpace(byteAt(at))) at++;
  if (tree.needsText && start < at) text(start, at);
  if (at === limit) return at;
  locate(at);
  ignoreLine(max(position.line, directiveLine + 1));
  return leave(at);
}

function declaration(start: usize, limit: usize): usize {
  const at = find(start, limit, GT);
  return at < limit ? leave(at + 1) : limit;
}

function cdata(start: usize, limit: usize): usize {
  let at = find(start, limit, CLOSE_BRACKET);
  while (at < limit && !startsWith(at, "]]>")) at = find(at + 1, limit, CLOSE_BRACKET);
  text(start, at);
  return at < limit ? leave(at + 3) : limit;
}

/** Whether the name of the current raw text element is at `start`. */
function isOwnName(start: usize): bool {
  let key: u64 = 0;
  let at = start;
  for (; at < start + 8 && isLetter(byteAt(at)); at++) key = extendKey(key, at - start, byteAt(at));
  return key === tag.key && (byteAt(at) === GT || byteAt(at) === SLASH || isSpace(byteAt(at)));
}

function isOwnEndTag(at: usize): bool {
  return byteAt(at + 1) === SLASH && isOwnName(at + 2);
}

function raw(start: usize, limit: usize): usize {
  let at = find(start, limit, LT);
  while (at < limit && !isOwnEndTag(at)) at = find(at + 1, limit, LT);
  rawText(start, at);
  if (at < limit) endRawText();
  return at;
}

function script(start: usize, limit: usize): usize {
  for (let at = start; ; at++) {
    at = findEither(at, limit, LT, within === Within.Nothing ? LT : DASH);
    if (at === limit) break;
    if (byteAt(at) === DASH) {
      if (startsWith(at, "-->")) within = Within.Nothing;
    } else if (isOwnEndTag(at)) {
      if (within !== Within.DoubleEscape) {
        rawText(start, at);
        endRawText();
        return leave(at);
      }
      within = Within.Escape;
    } else if (within === Within.Nothing) {
      if (startsWith(at, "<!--")) within = Within.Escape;
    } else if (isOwnName(at + 1)) {
      within = Within.DoubleEscape;
    }
  }
  rawText(start, limit);
  return limit;
}
