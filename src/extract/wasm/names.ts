// This is the table of element and attribute names. Each name is hashed to a 64-bit key, which is looked up in a single
// probe without a branch.
import { MIXER, SPACE } from "./bytes";

export enum Attribute {
  None = 0,
  Href = 1,
  XlinkHref = 2,
  Src = 3,
  Srcset = 4,
  ImageSrcset = 5,
  Poster = 6,
  Data = 7,
  Style = 8,
  Id = 9,
  Name = 10,
  Rel = 11,
  Content = 12,
  HttpEquiv = 13,
  Charset = 14,
  Type = 15,
  Encoding = 16,
  ShadowRootMode = 17,
  /** `color`, `face` or `size`, which make a `<font>` leave SVG. */
  FontStyle = 18,
  Alt = 19,
  Property = 20,
  Ignore = 21,
  Hidden = 22,
  AriaHidden = 23,
  AriaLabel = 24,
  AriaLabelledby = 25,
  Role = 26,
  Title = 27,
  Lang = 28,
  XmlLang = 29,
  Hreflang = 30,
  Srcdoc = 31,
  // `Name.wants` has no room for the rest, so they can only be wanted on every element.
  Background = 32,
  /** The first of the presentation attributes of SVG whose `url()` may name another file. */
  Presentation = 33,
}
const PRESENTATION = ["fill", "stroke", "filter", "mask", "clip-path", "marker-start", "marker-mid", "marker-end"];
export const ATTRIBUTES = 41;

export enum Element {
  Other = 0,
  A = 1,
  Area = 2,
  AnnotationXml = 3,
  Base = 4,
  Br = 5,
  Font = 6,
  Frame = 7,
  Frameset = 8,
  Html = 9,
  Iframe = 10,
  Input = 11,
  Link = 12,
  Math = 13,
  Meta = 14,
  Noframes = 15,
  Object = 16,
  P = 17,
  Plaintext = 18,
  Script = 19,
  Select = 20,
  Style = 21,
  Svg = 22,
  Table = 23,
  Template = 24,
  Title = 25,
  Img = 26,
  Head = 27,
  Heading = 28,
  List = 29,
  Li = 30,
  /** `<dd>` or `<dt>`. */
  Definition = 31,
  /** `<rt>` or `<rp>`. */
  Annotation = 32,
  RowGroup = 33,
  Row = 34,
  Cell = 35,
  Colgroup = 36,
  Col = 37,
  Body = 38,
  Main = 39,
  /** `<section>` or `<article>`. */
  Section = 40,
  HeaderOrFooter = 41,
  NavOrAside = 42,
  Noscript = 43,
}

// The groups into which the HTML standard's tree construction sorts elements.
/** The element changes the parser's state, so it matters even without a wanted attribute. */
export const CHANGES_STATE: u32 = 1 << 0;
export const RAW_TEXT: u32 = 1 << 1;
export const VOID: u32 = 1 << 2;
export const LEAVES_FOREIGN: u32 = 1 << 3;
export const IN_HEAD: u32 = 1 << 4;
export const FORBIDS_FRAMESET: u32 = 1 << 5;
export const TABLE_PART: u32 = 1 << 6;
/** A browser shows the image that its `background` names. */
export const HAS_BACKGROUND: u32 = 1 << 7;
/** It ends an open `<select>`. */
export const ENDS_SELECT: u32 = 1 << 8;
export const ENDS_PARAGRAPH: u32 = 1 << 9;
export const HTML_IN_SVG: u32 = 1 << 10;
export const HTML_IN_MATH: u32 = 1 << 11;
export const ALWAYS_MATH: u32 = 1 << 12;
/** Its end tag closes no other element. */
export const CLOSES_NOTHING: u32 = 1 << 13;
/** A tag inside it closes no element outside it. */
export const BOUNDS_SCOPE: u32 = 1 << 14;
/** It is not a block, but it interrupts the text around it. */
export const ENDS_WORD: u32 = 1 << 15;

@unmanaged
export class Name {
  key: u64;
  /** The attributes that matter on this element alone, one bit each. */
  wants: u32;
  groups: u16;
  element: u8;
  attribute: u8;
}

export const SLOTS = 2048;
const TABLE = memory.data(SLOTS * 16, 16);
const UNKNOWN = memory.data(16, 16);
/** With this multiplier no two known names share a slot. `entry` traps if a new name collides. */
const MULTIPLIER: u64 = MIXER * 4411;
const IMG = keyOf("img");
const AREA = keyOf("area");

/**
 * Adds the byte at `index` of a name to its key. For up to 8 bytes, the key is the name itself in lower case. Case
 * folding by one bit also merges some punctuation, such as `@` and the backtick, but never with a letter.
 */
export function extendKey(key: u64, index: usize, byte: u32): u64 {
  const letter = u64(byte < SPACE ? 0xff : byte | 32);
  return index < 8 ? key | (letter << (8 * u64(index))) : rotl<u64>(key * MIXER, 29) ^ letter;
}

export function keyOf(name: string): u64 {
  let key: u64 = 0;
  for (let i = 0; i < name.length; i++) key = extendKey(key, i, name.charCodeAt(i));
  return key;
}

export function slotOf(key: u64): usize {
  return usize((key * MULTIPLIER) >> 53);
}

export function lookUp(key: u64): Name {
  const slot = TABLE + (inline.always(slotOf(key)) << 4);
  return changetype<Name>(select<usize>(slot, UNKNOWN, load<u64>(slot) === key));
}

export function bit(attribute: Attribute): u64 {
  return u64(1) << u64(attribute);
}

/** Only the wording of links needs `alt`, so other crawls pass over an `<img>` without stopping. */
export function wantAlt(wanted: bool): void {
  const wants = wanted ? u32(bit(Attribute.Alt)) : 0;
  lookUp(IMG).wants = wants;
  lookUp(AREA).wants = wants;
}

function entry(key: u64): Name {
  const name = changetype<Name>(TABLE + (slotOf(key) << 4));
  if (name.key !== 0 && name.key !== key) unreachable();
  name.key = key;
  return name;
}

function group(flag: u32, names: string): void {
  let key: u64 = 0;
  let length: usize = 0;
  for (let i = 0; i <= names.length; i++) {
    if (i < names.length && u32(names.charCodeAt(i)) !== SPACE) {
      key = extendKey(key, length++, names.charCodeAt(i));
    } else {
      entry(key).groups |= u16(flag);
      key = 0;
      length = 0;
    }
  }
}

function element(text: string, id: Element, wants: u64 = 0): void {
  const name = entry(keyOf(text));
  name.element = u8(id);
  name.wants = u32(wants);
}

function attribute(text: string, id: Attribute): void {
  entry(keyOf(text)).attribute = u8(id);
}

group(
  CHANGES_STATE,
  "frameset iframe math noembed noframes noscript plaintext script select style svg template textarea title xmp",
);
group(RAW_TEXT, "iframe noembed noframes plaintext script style textarea title xmp");
group(VOID, "area base basefont bgsound br col embed frame hr image img input keygen link meta param source track wbr");
group(LEAVES_FOREIGN, "b big blockquote body br center code dd div dl dt em embed h1 h2 h3 h4 h5 h6 head hr i img li");
group(LEAVES_FOREIGN, "listing menu meta nobr ol p pre ruby s small span strike strong sub sup table tt u ul var");
group(IN_HEAD, "base basefont bgsound head html link meta noframes noscript script style template title");
group(FORBIDS_FRAMESET, "applet area body br button dd dt embed hr iframe image img input keygen li listing marquee");
group(FORBIDS_FRAMESET, "object pre select table template textarea wbr xmp");
group(TABLE_PART, "caption col colgroup tbody td tfoot th thead tr");
group(HAS_BACKGROUND, "body table tbody td tfoot th thead tr");
group(ENDS_SELECT, "input select");
group(ENDS_PARAGRAPH, "blockquote center dd div dl dt h1 h2 h3 h4 h5 h6 hr li listing menu ol p pre table ul xmp");
group(ENDS_PARAGRAPH, "address article aside details dialog dir fieldset figcaption figure footer form header hgroup");
group(ENDS_PARAGRAPH, "main nav plaintext search section summary");
group(BOUNDS_SCOPE, "applet button caption foreignobject marquee object select table td template th");
group(HTML_IN_SVG, "desc foreignobject title");
group(HTML_IN_MATH, "mi mn mo ms mtext");
group(ALWAYS_MATH, "malignmark mglyph");
group(ENDS_WORD, "br button iframe img input legend noscript select textarea");
group(CLOSES_NOTHING, "body form head html");

element("a", Element.A, bit(Attribute.Name) | bit(Attribute.Rel));
element("annotation-xml", Element.AnnotationXml, bit(Attribute.Encoding));
element("area", Element.Area);
element("article", Element.Section);
element("aside", Element.NavOrAside);
element("base", Element.Base);
element("body", Element.Body);
element("br", Element.Br);
element("col", Element.Col);
element("colgroup", Element.Colgroup);
element("dd", Element.Definition);
element("dt", Element.Definition);
element("font", Element.Font, bit(Attribute.FontStyle));
element("footer", Element.HeaderOrFooter);
element("frame", Element.Frame, bit(Attribute.Src));
element("frameset", Element.Frameset);
element("h1", Element.Heading);
element("h2", Element.Heading);
element("h3", Element.Heading);
element("h4", Element.Heading);
element("h5", Element.Heading);
element("h6", Element.Heading);
element("head", Element.Head);
element("header", Element.HeaderOrFooter);
element("html", Element.Html);
element("iframe", Element.Iframe, bit(Attribute.Src) | bit(Attribute.Srcdoc));
element("img", Element.Img);
element("input", Element.Input, bit(Attribute.Type));
element("li", Element.Li);
element("link", Element.Link, bit(Attribute.Rel));
element("main", Element.Main);
element("math", Element.Math);
element(
  "meta",
  Element.Meta,
  bit(Attribute.Name) |
    bit(Attribute.Property) |
    bit(Attribute.Content) |
    bit(Attribute.HttpEquiv) |
    bit(Attribute.Charset),
);
element("nav", Element.NavOrAside);
element("noframes", Element.Noframes);
element("noscript", Element.Noscript);
element("object", Element.Object, bit(Attribute.Data));
element("ol", Element.List);
element("p", Element.P);
element("plaintext", Element.Plaintext);
element("rp", Element.Annotation);
element("rt", Element.Annotation);
element("script", Element.Script, bit(Attribute.Type));
element("section", Element.Section);
element("select", Element.Select);
element("style", Element.Style);
element("svg", Element.Svg);
element("table", Element.Table);
element("tbody", Element.RowGroup);
element("td", Element.Cell);
element("template", Element.Template, bit(Attribute.ShadowRootMode));
element("tfoot", Element.RowGroup);
element("th", Element.Cell);
element("thead", Element.RowGroup);
element("title", Element.Title);
element("tr", Element.Row);
element("ul", Element.List);

attribute("alt", Attribute.Alt);
attribute("aria-hidden", Attribute.AriaHidden);
attribute("aria-label", Attribute.AriaLabel);
attribute("aria-labelledby", Attribute.AriaLabelledby);
attribute("background", Attribute.Background);
attribute("charset", Attribute.Charset);
attribute("color", Attribute.FontStyle);
attribute("content", Attribute.Content);
attribute("data", Attribute.Data);
attribute("data-sitetrie-ignore", Attribute.Ignore);
attribute("encoding", Attribute.Encoding);
attribute("face", Attribute.FontStyle);
attribute("hidden", Attribute.Hidden);
attribute("href", Attribute.Href);
attribute("hreflang", Attribute.Hreflang);
attribute("http-equiv", Attribute.HttpEquiv);
attribute("id", Attribute.Id);
attribute("imagesrcset", Attribute.ImageSrcset);
attribute("lang", Attribute.Lang);
attribute("name", Attribute.Name);
attribute("poster", Attribute.Poster);
attribute("property", Attribute.Property);
attribute("rel", Attribute.Rel);
attribute("role", Attribute.Role);
attribute("shadowrootmode", Attribute.ShadowRootMode);
attribute("size", Attribute.FontStyle);
attribute("src", Attribute.Src);
attribute("srcdoc", Attribute.Srcdoc);
attribute("srcset", Attribute.Srcset);
attribute("style", Attribute.Style);
attribute("title", Attribute.Title);
attribute("type", Attribute.Type);
attribute("xlink:href", Attribute.XlinkHref);
attribute("xml:lang", Attribute.XmlLang);
for (let i = 0; i < PRESENTATION.length; i++) attribute(PRESENTATION[i], Attribute.Presentation + i);
