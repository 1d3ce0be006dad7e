// What the attributes of an element say about it. They are read once, because every later stage asks.

import { LruCache } from "../util/lru-cache.js";
import { intern } from "./tags.js";
import type { Element } from "./tree.js";

export const enum Hint {
  hidden = 1 << 0,
  /** It is hidden from screen readers, and shown to the eye. */
  eyeOnly = 1 << 1,
  /** It is shown only to screen readers. */
  readerOnly = 1 << 2,
  /** A permalink, an edit link or the name of an icon. */
  decoration = 1 << 3,
  block = 1 << 4,
  /** It lays its children out as boxes, as a flex or grid container does. */
  boxes = 1 << 5,
  /** Its text does not run into that of its neighbors. */
  box = 1 << 6,
  /** It is left out when a reader copies code, if it holds numbers. */
  gutter = 1 << 7,
  code = 1 << 8,
  line = 1 << 9,
  removed = 1 << 10,
  added = 1 << 11,
  diagram = 1 << 12,
  formula = 1 << 13,
  tabs = 1 << 14,
  /** A part of a tab or an accordion, which is hidden only until the reader opens it. */
  panel = 1 << 15,
  /** It opens or closes another element. */
  toggle = 1 << 16,
  admonition = 1 << 17,
  footnote = 1 << 18,
  title = 1 << 19,
  columnHeader = 1 << 20,
  /** A table or a grid by its role, its class or its style. */
  table = 1 << 21,
  /** It floats above the page when the pointer rests on something. */
  popup = 1 << 22,
  /** A style or a role makes it what `<sup>`, `<sub>` and `<s>` are by their names. */
  raised = 1 << 23,
  lowered = 1 << 24,
  struck = 1 << 25,
  /** It shows the line breaks of its text. */
  spaced = 1 << 26,
  /** It stands for something else: a heading or an image by its role, a rating, a counter's total, a video, a formula or the signs of a font. */
  standIn = 1 << 27,
  /** A link to the next, the previous or the enclosing part of a document. */
  step = 1 << 28,
  /** A line above it negates a signal, or makes digits recur. */
  overlined = 1 << 29,
  /** It names an element for a script to open. */
  opener = 1 << 30,
}

/** The attribute in which a rendered page has what its style sheets do to an element: `none`, `block` or `box`. */
export const RENDERED_DISPLAY = "data-sitetrie-display";

export const ADMONITION_KINDS = "note|tip|hint|important|warning|caution|attention|danger|seealso";

/** Each pattern is tried on one class, in lower case with hyphens between its words. */
const CLASSES: readonly (readonly [number, RegExp])[] = [
  [
    Hint.readerOnly,
    /(^|-)(sr-(only|text)|\w+-sr(-[\d-]+)?|visually-?hidden|screen-?reader(-text|-only)?|off-?screen|clipped|assistive-text)$(?<!not-sr-only)/,
  ],
  [Hint.decoration, /^(headerlink|hash-link|header-anchor|mw-editsection|material-(icons|symbols)(-\w+)?)$/],
  [Hint.block, /^(d-)?block$/],
  [Hint.boxes, /^(d-)?(inline-)?(flex|grid)$|^(\w+-)?lines$/],
  [
    Hint.box,
    /^(\w+-)?(badge|chip|pill|tag|s?frac|fraction|tooltip-?(text|content))$|sec(tion)?-?(no|num|number)$|^[mp][lrxse]-[1-9]/,
  ],
  [Hint.raised, /^(sup|super|(text)?superscript|align-super)$/],
  [Hint.lowered, /^(sub|(text)?subscript|align-sub)$/],
  [
    Hint.struck,
    /(?<!(no|not|has)-)\b(line-through|strike-?through|(text|price)-strike|(striked|crossed)-out)$|^((old|was|previous|compare(-at)?)-price|price-(old|was|compare))$/,
  ],
  [Hint.standIn, /count(er|-?up|-to)|odometer|-(su|mfrac|mrad)$/],
  [Hint.table, /^((div|r)-?)?table$|^grid-cols-\d+$/],
  [Hint.spaced, /^whitespace-(pre|break-spaces)/],
  [Hint.gutter, /(^|-)(gutter|lines?-?n(os?|ums?|umbers?)(div)?|lnt?|blob-num|nums|annotation-anchor)(-|$)/],
  [
    Hint.code,
    /(^|-)(code(block|hilite)?|(syntax)?highlight(er)?|hljs|language|literal-block|listingblock|lstlisting)(-|$)|^fragment$/,
  ],
  [Hint.line, /^(\w+-)?line$|-(code-|listing)line$/],
  [Hint.removed, /(^|-)(removed?|del|deleted|deletion)$/],
  [Hint.added, /(^|-)(add|added|ins|inserted|addition)$/],
  [Hint.diagram, /^mermaid$/],
  [Hint.formula, /(^|-)(math|mathjax|katex|latex|tex|arithmatex|equation|formula)(-|$)/],
  [Hint.tabs, /(^|-)(tabs|tab(bed|s)?-?(list|labels|nav|bar|buttons|headers?))$/],
  [Hint.panel, /accordion|faq|collaps|expand(er|able)?-?(content|body)|tab(bed|s)?-?(pane|content|block|item)/],
  [
    Hint.admonition,
    new RegExp(
      `admonition|callout|(^|(alert|aside|notice|box|macro|prompt)-)(${ADMONITION_KINDS})$|^(alert|custom-block|notice|notecard)$`,
    ),
  ],
  [Hint.footnote, /footnote|endnote|(side|margin)-?note|^fn$|^footref$/],
  [Hint.title, /title(?!d)|heading|header$|caption|file-?name/],
  [Hint.columnHeader, /^(table|grid|col|column)-head(er)?$/],
  [Hint.popup, /popup|popover|tooltip|hover-info/],
];

const ROLES = new Map<string, number>([
  ["tablist", Hint.tabs],
  ["tabpanel", Hint.panel],
  ["region", Hint.panel],
  ["note", Hint.admonition],
  ["doc-tip", Hint.admonition],
  ["doc-notice", Hint.admonition],
  ["doc-footnote", Hint.footnote],
  ["doc-endnote", Hint.footnote],
  ["doc-noteref", Hint.footnote],
  ["math", Hint.formula],
  ["table", Hint.table],
  ["grid", Hint.table],
  ["treegrid", Hint.table],
  ["tooltip", Hint.popup],
  ["textbox", Hint.code],
  ["listitem", Hint.block],
  ["superscript", Hint.raised],
  ["subscript", Hint.lowered],
  ["deletion", Hint.struck],
  ["heading", Hint.standIn],
  ["img", Hint.standIn],
]);

const MAX_CLASS_LENGTH = 400;

/** Returns the classes of an element in lower case, with one hyphen between words however the page joins them. */
export const classesOf = (element: Element): string[] => splitClasses(element.attribute("class") ?? "");

const splitClasses = (list: string): string[] =>
  list
    .slice(0, MAX_CLASS_LENGTH)
    .replace(/[-_]{2,}|_|(?<=[a-z])(?=[A-Z])/g, "-")
    .toLowerCase()
    .split(/\s+/);

/** Remembers what a function makes of a class attribute, of which a site has few. */
export function byClass(read: (classes: string[]) => number): (list: string) => number {
  const cache = new LruCache<number>(5000, () => 1);
  return (list) => {
    let value = cache.get(list);
    if (value !== undefined) return value;
    value = read(splitClasses(list));
    // An interned key is a copy. A slice of a string would keep the whole page in memory.
    if (list.length <= MAX_CLASS_LENGTH) cache.set(intern(list), value);
    return value;
  };
}

const classHints = byClass((classes) => {
  // A class such as `md:sr-only` or `[&_pre]:code` applies only at times, or to other elements.
  const plain = classes.filter((name) => !name.includes(":"));
  return CLASSES.reduce(
    (hints, [hint, pattern]) => (plain.some((name) => pattern.test(name)) ? hints | hint : hints),
    0,
  );
});

/** A word processor may shift small text by a length. Without a size of its own, such text is only being aligned. */
function shiftOf(style: string): number {
  const align = /vertical-align ?: ?([\w.-]+)/.exec(style)?.[1] ?? "";
  if (align === "super" || align === "sub") return align === "sub" ? Hint.lowered : Hint.raised;
  if (!style.includes("font-size")) return 0;
  const top = /position ?: ?relative/.test(style) ? /(?:^|[;\s])top ?: ?([\d.-]+)/.exec(style)?.[1] : undefined;
  const height = top ? -Number(top) : Number.parseFloat(align);
  return height > 0 ? Hint.raised : height < 0 ? Hint.lowered : 0;
}

const SYMBOL_FONT = /symbol|(wing|web)dings/i;
/** The label of a row of stars, such as "Rated 4.5 out of 5". */
const RATING = /^(?:Rat\w+:? )?\d(?:[.,]\d+)?(?: stars?| ?\/ ?5$| (?:out )?of 5\b)/;

export function styleHints(style: string): number {
  const display = /(?:^|[;\s])display ?: ?([\w-]+)/i.exec(style)?.[1].toLowerCase() ?? "";
  let hints = display === "none" || /(?:^|[;\s])visibility ?: ?hidden/i.test(style) ? Hint.hidden : 0;
  if (/^(block|flex|grid|list-item|table|table-row)$/.test(display)) hints |= Hint.block;
  if (/flex|grid|table/.test(display)) hints |= Hint.boxes;
  if (display === "table") hints |= Hint.table;
  if (/float ?: ?right/.test(style)) hints |= Hint.box;
  if (style.includes("overline")) hints |= Hint.overlined;
  if (SYMBOL_FONT.test(style)) hints |= Hint.standIn;
  hints |= shiftOf(style);
  if (style.includes("line-through")) hints |= Hint.struck;
  if (/white-space ?: ?(pre|break)/.test(style)) hints |= Hint.spaced;
  return /user-select: ?none/.test(style) ? hints | Hint.gutter : hints;
}

export function hintsOf({ name, attributes }: Element): number {
  let hints = 0;
  for (let index = 0; index < attributes.length; index += 2) {
    const value = attributes[index + 1];
    switch (attributes[index]) {
      case "class":
        hints |= classHints(value);
        break;
      case "style":
        hints |= styleHints(value);
        break;
      case "role":
        hints |= ROLES.get(value) ?? 0;
        break;
      case "hidden":
        if (value !== "until-found") hints |= Hint.hidden;
        break;
      case "aria-hidden":
        if (value === "true") hints |= Hint.eyeOnly;
        break;
      case "aria-expanded":
      case "aria-controls":
        hints |= Hint.toggle;
        break;
      case "data-target":
      case "data-bs-target":
      case "data-modal":
      case "data-modal-target":
      case "data-open":
        hints |= Hint.opener;
        break;
      case "rel":
        if (/^(next|prev|previous|up|contents|index)$/.test(value)) hints |= Hint.step;
        break;
      case "data-count":
      case "data-to":
      case "data-to-value":
        hints |= Hint.standIn;
        break;
      case "face":
        if (SYMBOL_FONT.test(value)) hints |= Hint.standIn;
        break;
      case "aria-label":
      case "title":
        if (RATING.test(value)) hints |= Hint.standIn;
        break;
      case "videoid":
        hints |= Hint.standIn;
        break;
      case "data-as":
        if (value === "p") hints |= Hint.block;
        break;
      case "header":
      case "heading":
      case "summary":
        if (name.includes("-")) hints |= Hint.panel;
        break;
      case "data-line-number":
        hints |= Hint.gutter;
        break;
      case "data-line":
        hints |= Hint.line;
        break;
      case "data-footnote-ref":
        hints |= Hint.footnote;
        break;
      case RENDERED_DISPLAY:
        hints |= value === "none" ? Hint.hidden : value === "block" ? Hint.block : Hint.box;
        break;
    }
  }
  return hints;
}
