const intern = (name: string): string => Object.keys({ [name]: true })[0];

/** Makes a set from names that are separated by white space. */
export const names = (list: string): ReadonlySet<string> => new Set(list.trim().split(/\s+/).map(intern));

export const VOID = names(
  "area base basefont bgsound br col embed frame hr img input keygen link meta param source track wbr #boundary #boundary-end",
);

/** Elements that a browser puts on lines of their own. */
export const BLOCK = names(`
  address article aside blockquote body caption center dd details dialog dir div dl dt fieldset figcaption figure footer
  form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li listing main menu nav ol p pre search section summary table tbody
  td tfoot th thead tr ul xmp`);

/** Elements whose text a reader does not see as part of the page. */
export const UNRENDERED = names(`
  annotation annotation-xml audio canvas datalist head iframe noembed noframes noscript script select style svg template
  textarea title video`);

/** The comments with which React marks a streamed part are kept as empty elements of these names. */
export const BOUNDARIES = new Map([
  ...["$", "$?", "$!", "$~"].map((comment) => [comment, "#boundary"] as const),
  ["/$", "#boundary-end"],
]);

export const PREFORMATTED = names("pre listing xmp");

/** Returns 1 to 6 for a heading, and 0 for any other element. */
export function headingLevel(name: string): number {
  if (name.length !== 2 || name[0] !== "h") return 0;
  const level = name.charCodeAt(1) - 48;
  return level >= 1 && level <= 6 ? level : 0;
}

const recentNames = new Array<string>(1024).fill("");
const MAX_RECENT_LENGTH = 40;

/**
 * Returns the name of a tag or an attribute in lower case. A name that was seen before costs no allocation. It is also
 * interned, as property keys are, so V8 compares it with a literal by its address.
 */
export function nameAt(html: string, start: number, end: number): string {
  const length = end - start;
  const slot = (html.charCodeAt(start) * 31 + html.charCodeAt(end - 1) * 7 + length * 97) % recentNames.length;
  const recent = recentNames[slot];
  let at = 0;
  if (recent.length === length) while (at < length && recent.charCodeAt(at) === html.charCodeAt(start + at)) at++;
  if (at === length) return recent;
  const name = html.slice(start, end).toLowerCase();
  if (length > MAX_RECENT_LENGTH) return name;
  recentNames[slot] = intern(name);
  return recentNames[slot];
}
