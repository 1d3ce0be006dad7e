// The HTML standard's tree construction, without a tree: it decides which tags become elements of the document, and how
// the text after a tag is read.
import { Bytes, byteAt, digest, isSpace } from "./bytes";
import { endCss, readCss } from "./css";
import { readElement } from "./element";
import {
  beforeHtmlElement,
  enclosedText,
  enterElement,
  followsElements,
  isEnclosed,
  leaveElement,
  openElement,
} from "./enclosing";
import { Metadata, reportRaw } from "./host";
import { MAX_TITLE_BYTES, MAX_VALUE_BYTES } from "./limits";
import {
  ALWAYS_MATH,
  Attribute,
  CHANGES_STATE,
  CLOSES_NOTHING,
  Element,
  ENDS_PARAGRAPH,
  ENDS_SELECT,
  FORBIDS_FRAMESET,
  HTML_IN_MATH,
  HTML_IN_SVG,
  IN_HEAD,
  keyOf,
  LEAVES_FOREIGN,
  lookUp,
  RAW_TEXT,
  TABLE_PART,
  VOID,
} from "./names";
import {
  Content,
  closeAll,
  closeForeign,
  closeFrom,
  closeTemplate,
  countTag,
  currentContent,
  currentElement,
  depth,
  findHtml,
  inForeign,
  isStacking,
  leaveForeign,
  openTemplate,
  push,
  seemsOpen,
  templates,
} from "./open-elements";
import {
  closeImpliedInOutline,
  enterInOutline,
  leaveInOutline,
  OUTLINE_GROUPS,
  openInOutline,
  outlineText,
} from "./outline";
import { page, title } from "./page";
import { has, tag, valueIs } from "./tag";

export enum Text {
  Markup = 0,
  Raw = 1,
  Script = 2,
  Plain = 3,
}

@unmanaged
class Tree {
  /** One bit for each depth of templates at which a `<select>` is open. */
  selects: u64;
  text: Text;
  /** The depth of the outermost open template that is not a shadow root, or 0. */
  inertFrom: u32;
  openFramesets: u32;
  /** The groups of elements whose tags are always needed. */
  neededGroups: u32;
  /**
   * Tree construction must see every tag and all text. Otherwise it only needs the tags that are in `neededGroups` or
   * have a wanted attribute.
   */
  needsEveryToken: bool;
  needsText: bool;
  inBody: bool;
  framesetForbidden: bool;
  hasFrameset: bool;
  inTitle: bool;
  inStyle: bool;
  inJsonLd: bool;
}

export const tree = changetype<Tree>(memory.data(offsetof<Tree>(), 8));
const jsonLd = changetype<Bytes>(memory.data(offsetof<Bytes>()));
const TABLE = keyOf("table");
const SELECT = keyOf("select");
const PARAGRAPH = keyOf("p");

export function resetTree(): void {
  memory.fill(changetype<usize>(tree), 0, offsetof<Tree>());
  jsonLd.release();
  tree.neededGroups = page.facts ? CHANGES_STATE | OUTLINE_GROUPS : CHANGES_STATE;
  updateNeedsEveryToken();
}

function updateNeedsEveryToken(): void {
  const settled = page.pastHead && tree.framesetForbidden && !tree.hasFrameset;
  tree.needsEveryToken = !settled || tree.selects !== 0 || (depth | templates) !== 0 || isEnclosed();
  tree.needsText = tree.needsEveryToken || page.facts || page.hashesText;
}

function isIn(groups: u32): bool {
  return (tag.name.groups & groups) !== 0;
}

function is(element: Element): bool {
  return i32(tag.name.element) === element;
}

function enterBody(): void {
  if (templates !== 0) return;
  tree.inBody = true;
  if (!page.inNoscript) page.pastHead = true;
}

function selectBit(): u64 {
  return u64(1) << u64(min(templates, 63));
}

function inSvgStyle(): bool {
  return page.assets && tree.inertFrom === 0 && currentContent() === Content.Svg && currentElement() === Element.Style;
}

function isReadable(): bool {
  return tree.inertFrom === 0 && currentElement() !== Element.Style && currentElement() !== Element.Script;
}

export function text(start: usize, end: usize): void {
  if (page.hashesText) page.textDigest = digest(page.textDigest, start, end);
  if (!tree.needsEveryToken) {
    if (page.facts) outlineText(start, end);
    return;
  }
  if (inSvgStyle()) readCss(start, end, true);
  if (page.wording && isReadable()) enclosedText(start, end);
  if (page.pastHead && tree.framesetForbidden) return;
  for (let at = start; at < end; at++) {
    if (isSpace(byteAt(at))) continue;
    enterBody();
    if (byteAt(at) === 0) continue;
    tree.framesetForbidden = true;
    break;
  }
  updateNeedsEveryToken();
}

export function rawText(start: usize, end: usize): void {
  if (tree.inStyle) readCss(start, end, true);
  if (tree.inTitle) title.append(start, min(end, start + MAX_TITLE_BYTES - title.length));
  if (tree.inJsonLd) jsonLd.append(start, min(end, start + MAX_VALUE_BYTES - jsonLd.length));
}

export function endRawText(): void {
  if (tree.inStyle) endCss();
  // A block that was cut at the limit cannot be judged.
  if (tree.inJsonLd && jsonLd.length < MAX_VALUE_BYTES) reportRaw(Metadata.JsonLd, jsonLd.start, jsonLd.end);
  tree.inJsonLd = false;
  tree.text = Text.Markup;
  tree.inStyle = false;
  tree.inTitle = false;
}

export function startTag(): void {
  if (!tree.needsEveryToken && is(Element.A) && !page.wording && !has(Attribute.Ignore)) {
    // Most calls are this case, which needs none of the tests below.
    countTag(tag.key, false);
    readElement(false, true);
    return;
  }
  if (onlyAffectsOutline()) {
    countTag(tag.key, false);
    closeImpliedInOutline();
    enterInOutline(false, false);
    openInOutline();
  } else if (!isForeignTag()) {
    startHtml();
  } else if (isIn(LEAVES_FOREIGN) || has(Attribute.FontStyle)) {
    leaveForeign();
    startHtml();
  } else {
    startForeign(currentContent() === Content.Svg);
  }
  updateNeedsEveryToken();
}

/** With `facts`, most tags are blocks without a wanted attribute, which other crawls pass over. */
function onlyAffectsOutline(): bool {
  const isBlock = (tag.name.groups & (ENDS_PARAGRAPH | TABLE_PART)) !== 0 && !isIn(CHANGES_STATE | VOID);
  return page.facts && isBlock && !tree.needsEveryToken && tag.present === 0 && !tag.selfClosing;
}

function isForeignTag(): bool {
  const content = currentContent();
  if (content === Content.HtmlInMathText) return isIn(ALWAYS_MATH);
  if (content === Content.Math) return !is(Element.Svg) || currentElement() !== Element.AnnotationXml;
  return content === Content.Svg;
}

function startForeign(svg: bool): void {
  enterElement(true, tree.inertFrom !== 0, templates === 0);
  if (!tag.selfClosing) pushForeign(svg);
  openElement(!tag.selfClosing);
}

function pushForeign(svg: bool): void {
  let content = svg ? Content.Svg : Content.Math;
  if (svg ? isIn(HTML_IN_SVG) : declaresHtml()) content = Content.HtmlInForeign;
  if (!svg && isIn(HTML_IN_MATH)) content = Content.HtmlInMathText;
  push(tag.key, content);
}

function declaresHtml(): bool {
  return valueIs(Attribute.Encoding, "text/html") || valueIs(Attribute.Encoding, "application/xhtml+xml");
}

function startHtml(): void {
  if (!acceptStartTag()) return;
  if (is(Element.Noscript) || is(Element.Body)) page.inNoscript = is(Element.Noscript);
  if (!isIn(IN_HEAD)) enterBody();
  if (isIn(FORBIDS_FRAMESET) && !(is(Element.Input) && valueIs(Attribute.Type, "hidden")))
    tree.framesetForbidden = true;
  if (followsElements()) beforeHtmlElement();
  if (is(Element.Svg) || is(Element.Math)) {
    startForeign(is(Element.Svg));
    return;
  }
  enterElement(false, tree.inertFrom !== 0, templates === 0);
  const isEmpty = page.xml && tag.selfClosing;
  if (!isEmpty) openHtml();
  openElement(!isEmpty && !isIn(VOID));
}

function openHtml(): void {
  if (is(Element.Template)) {
    const shadowRoot = valueIs(Attribute.ShadowRootMode, "open") || valueIs(Attribute.ShadowRootMode, "closed");
    openTemplate();
    if (tree.inertFrom === 0 && !shadowRoot) tree.inertFrom = templates;
    return;
  }
  if (is(Element.Select)) tree.selects |= selectBit();
  if (isIn(RAW_TEXT)) startRawText();
  if (isStacking()) stackHtml();
  else countTag(tag.key, false);
}

/** Returns false for a start tag that a browser ignores in this position. */
function acceptStartTag(): bool {
  if (tree.hasFrameset) {
    if (is(Element.Noframes) || is(Element.Html)) return true;
    if (tree.openFramesets === 0) return false;
    if (is(Element.Frameset)) tree.openFramesets++;
    return is(Element.Frameset) || is(Element.Frame);
  }
  if (inSelect() && (isIn(ENDS_SELECT) || (isIn(TABLE_PART) && isTableTag()))) {
    endSelect();
    if (is(Element.Select)) return false;
  }
  if (is(Element.Frameset)) {
    if (templates > 0 || (tree.inBody && tree.framesetForbidden)) return false;
    closeAll();
    tree.hasFrameset = true;
    tree.openFramesets = 1;
  }
  return !is(Element.Frame);
}

function inSelect(): bool {
  return (tree.selects & selectBit()) !== 0;
}

/** Acts as if the current tag came after a `</select>`. */
function endSelect(): void {
  const key = tag.key;
  const name = tag.name;
  tag.key = SELECT;
  tag.name = lookUp(SELECT);
  endHtml();
  tag.key = key;
  tag.name = name;
}

function isTableTag(): bool {
  return (isIn(TABLE_PART) || is(Element.Table)) && (seemsOpen(TABLE) || findHtml(TABLE, false) > 0);
}

function startRawText(): void {
  tree.text = is(Element.Script) ? Text.Script : is(Element.Plaintext) ? Text.Plain : Text.Raw;
  tree.inStyle = is(Element.Style) && page.assets && tree.inertFrom === 0;
  tree.inTitle = is(Element.Title) && !page.hasTitle && templates === 0;
  if (tree.inTitle) page.hasTitle = true;
  if (!page.facts || templates !== 0) return;
  if (is(Element.Title)) reportRaw(Metadata.Title, 0, 0);
  tree.inJsonLd = is(Element.Script) && valueIs(Attribute.Type, "application/ld+json");
  jsonLd.length = 0;
}

/** Pushes an HTML element that is inside an integration point. */
function stackHtml(): void {
  if (isIn(TABLE_PART) && findHtml(TABLE, false) === 0) {
    if (!seemsOpen(TABLE)) return;
    closeAll();
    countTag(tag.key, false);
    return;
  }
  const paragraph = isIn(ENDS_PARAGRAPH) ? findHtml(PARAGRAPH, true) : 0;
  if (paragraph > 0) closeFrom(paragraph);
  if (!isIn(VOID | CLOSES_NOTHING)) push(tag.key, Content.Html);
}

export function endTag(): void {
  if (onlyAffectsOutline()) {
    leaveInOutline(false);
    countTag(tag.key, true);
    updateNeedsEveryToken();
    return;
  }
  if (inSvgStyle()) endCss();
  if (inForeign() && (is(Element.P) || is(Element.Br))) leaveForeign();
  if (!closeForeign(tag.key)) endHtml();
  else if (followsElements()) leaveElement(true);
  updateNeedsEveryToken();
}

function endHtml(): void {
  if (tree.hasFrameset) {
    if (is(Element.Frameset) && tree.openFramesets > 0) tree.openFramesets--;
    if (followsElements()) leaveElement(false);
    return;
  }
  if (is(Element.Template)) {
    if (templates === 0) return;
    if (tree.inertFrom === templates) tree.inertFrom = 0;
    tree.selects &= ~selectBit();
    if (followsElements()) leaveElement(false);
    closeTemplate();
    return;
  }
  if (is(Element.Noscript)) page.inNoscript = false;
  const level = findHtml(tag.key, !isTableTag());
  const closes = level > 0 || (level === 0 && seemsOpen(tag.key) && !isIn(VOID | CLOSES_NOTHING));
  if (inSelect() && (is(Element.Select) || (isTableTag() && closes))) tree.selects &= ~selectBit();
  if (is(Element.Br)) {
    // `</br>` is read as `<br>`.
    enterBody();
    tree.framesetForbidden = true;
  }
  if (followsElements()) leaveElement(false);
  if (level > 0) {
    closeFrom(level);
  } else if (closes) {
    closeAll();
    countTag(tag.key, true);
  }
  if (followsElements()) leaveElement(true);
}
