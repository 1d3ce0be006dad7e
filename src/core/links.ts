/**
 * The links of one page, packed, so that they cross threads and enter the URL table without becoming strings.
 * Each link is one header word, `byteLength << 2 | kind`, then its UTF-8 text, padded with zeros to a whole word.
 * Links are distinct, in document order, and without the page itself.
 */
export type LinkList = Uint32Array;

export const FOLLOW = 0;
/**
 * A link that is not followed from this page: a `preconnect` or `dns-prefetch` target that it does not also link to, or with a
 * login, a link whose markup shows an action.
 */
export const HINT = 1;
/** An `href` that is not a valid URL. The link holds its text. */
export const INVALID = 2;
export type LinkKind = typeof FOLLOW | typeof HINT | typeof INVALID;

export interface Link {
  readonly url: string;
  readonly kind: LinkKind;
}

/** Only a build can judge some Markdown links, such as one with a template tag. The node is this, and then its text. */
export const TEMPLATE_PREFIX = "template:";
/** The node of a Markdown reference that has no definition is this, and then its label. */
export const UNDEFINED_REFERENCE = "reference:";

/** Tells the two uses of `HINT` apart, which a crawl file stores alike. A hint names a whole host, or a blog's endpoint. */
export const isHintTarget = (url: string): boolean => /^[^/]*\/\/[^/]*\/$|xmlrpc|pingback|webmention/i.test(url);

export const NO_LINKS: LinkList = new Uint32Array(0);

export const kindOf = (header: number): LinkKind => (header & 3) as LinkKind;
export const bytesOf = (header: number): number => header >>> 2;
/** The number of words of text that follow a header. */
export const wordsOf = (header: number): number => (bytesOf(header) + 3) >>> 2;

export function packLinks(links: readonly (string | Link)[]): LinkList {
  if (links.length === 0) return NO_LINKS;
  let words = 0;
  for (const link of links) words += 1 + ((Buffer.byteLength(typeof link === "string" ? link : link.url) + 3) >>> 2);
  const list = new Uint32Array(words);
  const bytes = Buffer.from(list.buffer);
  let at = 0;
  for (const link of links) {
    const plain = typeof link === "string";
    list[at] = (bytes.write(plain ? link : link.url, 4 * (at + 1)) << 2) | (plain ? FOLLOW : link.kind);
    at += 1 + wordsOf(list[at]);
  }
  return list;
}

/** Returns a function that gives the text of one link, for a caller that needs only a few of them. */
export function linkReader(list: LinkList): (index: number) => string | undefined {
  const bytes = Buffer.from(list.buffer, list.byteOffset, list.byteLength);
  const starts: number[] = [];
  for (let at = 0; at < list.length; at += 1 + wordsOf(list[at])) starts.push(at);
  return (index) => {
    const at: number | undefined = starts[index];
    return at === undefined ? undefined : bytes.toString("utf8", 4 * (at + 1), 4 * (at + 1) + bytesOf(list[at]));
  };
}

export function unpackLinks(list: LinkList): Link[] {
  const bytes = Buffer.from(list.buffer, list.byteOffset, list.byteLength);
  const links: Link[] = [];
  for (let at = 0; at < list.length; at += 1 + wordsOf(list[at])) {
    const start = 4 * (at + 1);
    links.push({ url: bytes.toString("utf8", start, start + bytesOf(list[at])), kind: kindOf(list[at]) });
  }
  return links;
}
