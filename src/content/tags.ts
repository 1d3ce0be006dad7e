/** Returns the one copy of a string that V8 keeps for property keys. It is compared with a literal by its address. */
export const intern = (name: string): string => Object.keys({ __proto__: null, [name]: true })[0];

/** Makes a set from names that are separated by white space. */
export const names = (list: string): ReadonlySet<string> => new Set(list.trim().split(/\s+/).map(intern));

/**
 * What follows from the name of an element. Each element has the sum, so that a test costs no lookup. The build puts the
 * numbers of a `const enum` in place of its names, which V8 would otherwise read from an object on each use.
 */
export const enum Trait {
  /** A browser puts it on a line of its own. */
  block = 1 << 0,
  /** A reader does not see its text as part of the page. */
  unrendered = 1 << 1,
  heading = 1 << 2,
  preformatted = 1 << 3,
  table = 1 << 4,
  cell = 1 << 5,
  // The rest are the categories of the HTML standard's parser.
  void = 1 << 6,
  rawText = 1 << 7,
  special = 1 << 8,
  formatting = 1 << 9,
  /** The search for an open element stops here. The next three are further stops for some searches. */
  scope = 1 << 10,
  button = 1 << 11,
  list = 1 << 12,
  tableScope = 1 << 13,
  /** It starts a new part of the list of active formatting elements. */
  marker = 1 << 14,
  closesParagraph = 1 << 15,
  impliedEnd = 1 << 16,
  head = 1 << 17,
  tablePart = 1 << 18,
  /** It can only hold the parts of a table. Anything else is moved in front of the table. */
  tableFrame = 1 << 19,
  leavesForeign = 1 << 20,
  forbidsFrameset = 1 << 21,
  /** Its start tag has a rule of its own in the body. */
  ownRule = 1 << 22,
  // The parser sets these, because they depend on where the element stands.
  svg = 1 << 23,
  math = 1 << 24,
  integrationPoint = 1 << 25,
  selfClosing = 1 << 26,
  open = 1 << 27,
  /** It is or holds something that `assemble` has to see: an id, boxes, an image, a script or the like. */
  assembled = 1 << 28,
}

const HEADINGS = "h1 h2 h3 h4 h5 h6";
const CONTAINERS = `${HEADINGS} address article aside blockquote center dd details dir div dl dt fieldset figcaption figure footer
  form header hgroup hr li listing main menu nav ol p pre section summary ul xmp`;
const TABLE_PARTS = "caption tbody td tfoot th thead tr";
const HEAD = "base basefont bgsound link meta noframes script style template title";
const VOID = "area base basefont bgsound br col embed frame hr img input keygen link meta param source track wbr";
const RAW_TEXT = "iframe noembed noframes noscript script style textarea title xmp";
const MARKERS = "applet caption marquee object td template th";

const LISTS: readonly (readonly [number, string])[] = [
  [Trait.block, `${CONTAINERS} ${TABLE_PARTS} body dialog html legend search table`],
  [
    Trait.unrendered,
    "annotation annotation-xml audio canvas datalist head iframe noembed noframes noscript script select style svg template textarea title video",
  ],
  [Trait.heading, HEADINGS],
  [Trait.preformatted, "pre listing xmp"],
  [Trait.table, "table"],
  [Trait.cell, "td th"],
  [Trait.assembled, "img meta noscript script style"],
  [Trait.void, VOID],
  [Trait.rawText, RAW_TEXT],
  [
    Trait.special,
    `${CONTAINERS} ${TABLE_PARTS} ${MARKERS} body button colgroup frameset head html plaintext select table`,
  ],
  [Trait.formatting, "a b big code em font i nobr s small strike strong tt u"],
  [Trait.scope, `${MARKERS} html table`],
  [Trait.button, "button"],
  [Trait.list, "ol ul"],
  [Trait.tableScope, "html table template"],
  [Trait.marker, MARKERS],
  [Trait.closesParagraph, `${CONTAINERS} dialog plaintext search`],
  [Trait.impliedEnd, "dd dt li optgroup option p rb rp rt rtc"],
  [Trait.head, HEAD],
  [Trait.tablePart, `${TABLE_PARTS} col colgroup`],
  [Trait.tableFrame, "table tbody tfoot thead tr"],
  [
    Trait.leavesForeign,
    `${HEADINGS} b big blockquote body br center code dd div dl dt em embed head hr i img li listing menu meta nobr ol p pre
    ruby s small span strike strong sub sup table tt u ul var`,
  ],
  [
    Trait.forbidsFrameset,
    "applet area br button dd dt embed hr iframe img keygen li listing marquee object pre select table template textarea wbr xmp",
  ],
  [
    Trait.ownRule,
    `${HEAD} ${RAW_TEXT} ${TABLE_PARTS} body button col colgroup form frame frameset head html image input math nobr optgroup
    option param rb rp rt rtc select source svg table track`,
  ],
];

const TRAITS = new Map<string, number>();
for (const [trait, list] of LISTS) for (const name of names(list)) TRAITS.set(name, (TRAITS.get(name) ?? 0) | trait);

export const traitsOf = (name: string): number => TRAITS.get(name) ?? 0;

/** Returns 1 to 6 for a heading, and 0 for any other element. */
export const headingLevel = (name: string): number => (traitsOf(name) & Trait.heading ? name.charCodeAt(1) - 48 : 0);
