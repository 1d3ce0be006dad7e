// These functions extract links, anchors and page metadata from an element.
import { byteAt, CLOSE_PAREN, COMMA, HASH, isSpace, OPEN_PAREN, startsWith } from "./bytes";
import { endCss, readCss } from "./css";
import { addAnchor, occurrenceCount, setForward } from "./detail";
import { Metadata, Refresh, readFrame, refresh, report, reportRaw } from "./host";
import { Source } from "./link-facts";
import { Attribute, Element, HAS_BACKGROUND } from "./names";
import { page, reply } from "./page";
import { addLink, rawLinks } from "./raw-links";
import { attributeAt, has, hasWord, read, readRaw, tag, value, valueIs } from "./tag";
import { FOLLOW, HINT } from "./text-set";

/** `inDocument` is false inside a shadow root, whose links work but whose ids and metadata do not. */
export function readElement(foreign: bool, inDocument: bool): void {
  const element: Element = tag.name.element;
  let kind = FOLLOW;
  if (element === Element.Script && !isDataBlock()) page.hasScript = true;
  if (!foreign) {
    if (element === Element.Link && has(Attribute.Rel) && has(Attribute.Href)) kind = readRel(inDocument);
    if (element === Element.A && has(Attribute.Rel)) {
      read(Attribute.Rel);
      if (namesEndpoint()) kind = HINT;
    }
    if (element === Element.Meta && inDocument) readMeta();
    if (element === Element.Base && inDocument && has(Attribute.Href)) reportAttribute(Metadata.Base, Attribute.Href);
    if (element === Element.Html && inDocument) readLang();
  }

  for (let i: u32 = 0; i < tag.count; i++) {
    const attribute = attributeAt(i);
    switch (attribute) {
      case Attribute.Href:
        if (element !== Element.Base) link(attribute, kind, element === Element.A || element === Element.Area);
        break;
      case Attribute.XlinkHref:
        if (foreign) link(attribute, FOLLOW, element === Element.A);
        break;
      case Attribute.Src: {
        const frame = !foreign && (element === Element.Frame || element === Element.Iframe);
        if (frame || page.assets) link(attribute, FOLLOW, frame && element === Element.Frame);
        break;
      }
      case Attribute.Poster:
      case Attribute.Data:
        if (page.assets) link(attribute, FOLLOW, false);
        break;
      case Attribute.Background:
        readRaw(attribute);
        if (!foreign && (tag.name.groups & HAS_BACKGROUND) !== 0 && value.end > value.start)
          link(attribute, FOLLOW, false);
        break;
      case Attribute.Srcdoc:
        readRaw(attribute);
        if (!foreign && !page.ignoring && !readFrame(value.start, value.end)) page.overflow = true;
        break;
      case Attribute.Srcset:
      case Attribute.ImageSrcset:
        read(attribute);
        readSrcset(value.start, value.end);
        break;
      case Attribute.Style:
        readStyle(attribute);
        break;
      case Attribute.Id:
      case Attribute.Name:
        if (page.detail && inDocument && (attribute === Attribute.Id || (element === Element.A && !foreign))) {
          read(attribute);
          addAnchor(value.start, value.end);
        }
        break;
      default:
        if (foreign && attribute >= Attribute.Presentation) readStyle(attribute);
    }
  }
}

function link(attribute: Attribute, kind: u32, clickable: bool): void {
  read(attribute);
  // A drawing refers to its own parts thousands of times.
  if (page.svg && value.end > value.start && byteAt(value.start) === HASH) return;
  if (clickable && value.end > value.start && byteAt(value.start) !== HASH) page.hasNavigation = true;
  addLink(value.start, value.end, kind);
}

function readStyle(attribute: Attribute): void {
  read(attribute);
  readCss(value.start, value.end, false);
  endCss();
}

function reportAttribute(metadata: Metadata, attribute: Attribute): void {
  read(attribute);
  report(metadata, value.start, value.end);
}

function reportFact(metadata: Metadata, attribute: Attribute): void {
  readRaw(attribute);
  reportRaw(metadata, value.start, value.end);
}

function readLang(): void {
  if (page.xml && has(Attribute.XmlLang)) reportFact(Metadata.Lang, Attribute.XmlLang);
  else if (has(Attribute.Lang)) reportFact(Metadata.Lang, Attribute.Lang);
}

/** A script that holds JSON cannot write links. */
function isDataBlock(): bool {
  if (!has(Attribute.Type)) return false;
  read(Attribute.Type);
  return value.end - value.start >= 4 && startsWith(value.end - 4, "json");
}

/** Returns the kind of the element's link. */
function readRel(inDocument: bool): u32 {
  read(Attribute.Rel);
  const isHint = hasWord("preconnect") || hasWord("dns-prefetch") || namesEndpoint();
  const hint = isHint && !hasWord("stylesheet") && !hasWord("preload");
  const isAlternate = has(Attribute.Hreflang) && hasWord("alternate");
  if (inDocument && !page.pastHead && hasWord("canonical")) reportAttribute(Metadata.Canonical, Attribute.Href);
  if (inDocument && isAlternate) {
    reportFact(Metadata.Hreflang, Attribute.Hreflang);
    reportAttribute(Metadata.Alternate, Attribute.Href);
  }
  return hint ? HINT : FOLLOW;
}

/** Whether the `rel` in `value` names an endpoint that only takes POST. */
function namesEndpoint(): bool {
  return hasWord("pingback") || hasWord("webmention");
}

function readMeta(): void {
  if (has(Attribute.Charset)) reportAttribute(Metadata.Charset, Attribute.Charset);
  if (!has(Attribute.Content)) return;
  if (valueIs(Attribute.Name, "robots") || valueIs(Attribute.Name, "sitetrie"))
    reportAttribute(Metadata.Robots, Attribute.Content);
  if (valueIs(Attribute.Name, "googlebot")) reportAttribute(Metadata.Googlebot, Attribute.Content);
  if (page.facts) readMetaFacts();
  if (valueIs(Attribute.HttpEquiv, "content-type")) reportAttribute(Metadata.ContentType, Attribute.Content);
  if (valueIs(Attribute.HttpEquiv, "refresh")) readRefresh();
  if (page.assets && (namesShareImage(Attribute.Property) || namesShareImage(Attribute.Name))) {
    read(Attribute.Content);
    let at = value.start;
    while (at < value.end && isSpace(byteAt(at))) at++;
    if (at < value.end) addLink(value.start, value.end, FOLLOW);
  }
}

function readMetaFacts(): void {
  if (valueIs(Attribute.Name, "description")) reportFact(Metadata.Description, Attribute.Content);
  if (valueIs(Attribute.HttpEquiv, "content-security-policy")) reportFact(Metadata.SecurityPolicy, Attribute.Content);
  const name = has(Attribute.Property) ? Attribute.Property : Attribute.Name;
  if (!has(name)) return;
  readRaw(name);
  if (value.end - value.start < 4 || !startsWith(value.start, "og:")) return;
  reportFact(Metadata.Property, name);
  reportFact(Metadata.PropertyValue, Attribute.Content);
}

function readRefresh(): void {
  read(Attribute.Content);
  const kind = refresh(value.start, value.end);
  if (kind === Refresh.None) return;
  const occurrence = occurrenceCount();
  const link = addLink(reply.start, reply.end, FOLLOW, Source.Refresh);
  // A browser only follows the first refresh.
  if (kind === Refresh.Immediate && !page.hasRefresh) {
    page.forward = link;
    page.refreshesWithoutScripts = page.inNoscript;
    if (occurrenceCount() > occurrence) setForward(occurrence);
  }
  page.hasRefresh = true;
  page.hasNavigation = true;
}

/** A stub links to its target, and perhaps to other spellings of it. */
const MAX_STUB_LINKS: u32 = 3;

/**
 * A stub may forward by a script, and have a refresh for browsers without scripts. On any other page such a refresh only
 * leads to a request to turn scripts on, and the page's readers stay.
 */
export function settleForward(): void {
  if (!page.refreshesWithoutScripts || (page.hasScript && rawLinks.count <= MAX_STUB_LINKS)) return;
  page.forward = -1;
  setForward(-1);
}

/** Open Graph specifies `property` and Twitter `name`, but sites use either for both. */
function namesShareImage(attribute: Attribute): bool {
  return (
    valueIs(attribute, "og:image") ||
    valueIs(attribute, "og:image:url") ||
    valueIs(attribute, "og:image:secure_url") ||
    valueIs(attribute, "twitter:image") ||
    valueIs(attribute, "twitter:image:src")
  );
}

/** A URL runs to the next white space, and may hold commas. Its descriptors run to a comma outside parentheses. */
function readSrcset(start: usize, end: usize): void {
  let at = start;
  while (true) {
    while (at < end && (isSpace(byteAt(at)) || byteAt(at) === COMMA)) at++;
    if (at === end) return;
    const url = at;
    while (at < end && !isSpace(byteAt(at))) at++;
    let urlEnd = at;
    while (byteAt(urlEnd - 1) === COMMA) urlEnd--;
    addLink(url, urlEnd, FOLLOW);
    if (urlEnd < at) continue;
    for (let inParens = false; at < end && (inParens || byteAt(at) !== COMMA); at++) {
      if (byteAt(at) === OPEN_PAREN) inParens = true;
      if (byteAt(at) === CLOSE_PAREN) inParens = false;
    }
  }
}
