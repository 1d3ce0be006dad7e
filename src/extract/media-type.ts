// This file implements as much of the MIME Sniffing standard as is needed to recognise HTML.

export interface MediaType {
  /** The type and subtype in lower case, without parameters. */
  readonly essence: string;
  readonly charset: string | undefined;
}

/** Sniffing looks at no more than this many bytes. */
export const SNIFF_BYTES = 1445;

const ESSENCE = /^[\t ]*([\w!#$%&'*+.^`|~-]+\/[\w!#$%&'*+.^`|~-]+)[\t ]*(?:;|$)/;
const PARAMETER = /;[\t ]*([^;=]*)(?:=(?:"((?:[^"\\]|\\.)*)"?[^;]*|([^;]*)))?/g;
const HTML_START =
  /^[\t\n\f\r ]*<(?:!doctype html|html|head|script|iframe|h1|div|font|table|a|style|title|b|body|br|p|!--)[ >]/i;

let lastHeader: string | undefined;
let lastType: MediaType | undefined;

/** Returns undefined if the header gives no usable type. A site repeats the header, so the last result is cached. */
export function mediaType(header: string | undefined): MediaType | undefined {
  if (header !== lastHeader) {
    lastType = parse(header ?? "");
    lastHeader = header;
  }
  return lastType;
}

function parse(header: string): MediaType | undefined {
  let type: MediaType | undefined;
  // Of several values the last wins, and keeps the charset of an earlier one of the same type.
  for (const value of header.match(/(?:"(?:[^"\\]|\\.)*"?|[^,"]+)+/g) ?? []) {
    const essence = ESSENCE.exec(value)?.[1].toLowerCase();
    if (essence === undefined || essence === "*/*") continue;
    type = { essence, charset: charsetOf(value) ?? (type?.essence === essence ? type.charset : undefined) };
  }
  return type?.essence === "unknown/unknown" || type?.essence === "application/unknown" ? undefined : type;
}

function charsetOf(value: string): string | undefined {
  for (const [, name, quoted, bare] of value.matchAll(PARAMETER)) {
    const charset = quoted?.replace(/\\(.)/g, "$1") ?? bare?.trim();
    if (name.toLowerCase() === "charset" && charset) return charset;
  }
  return undefined;
}

export function looksLikeHtml(head: Buffer): boolean {
  return HTML_START.test(head.toString("latin1", 0, SNIFF_BYTES));
}

const FEED_START = /^\s*(?:<\?[^>]*>\s*)*<(rss|feed)[\s>]/;
const OTHER_XML = /^\s*<\?xml[^>]*>\s*<(?:oembed|rsd|manifest|urlset|sitemapindex|opml|rdf:RDF)[\s>]/;
const JSON_START = /^\s*(?:\[\s*)?\{\s*"[^"]*"\s*:/;

/** Whether a body that starts with these bytes may be XML or JSON. Most pages start with `<!` or `<h`. */
export const mayBeData = (start: Uint8Array): boolean => start[0] !== 0x3c || (start[1] !== 0x21 && start[1] !== 0x68);

/**
 * A static copy of a dynamic site keeps its feeds and its API in files such as `feed/index.html`, which hosts send as
 * HTML. Returns the real type of such a body, from its start and its last byte.
 */
export function typeOfData(head: Buffer, lastByte: number): string | undefined {
  const start = head.toString("latin1", 0, SNIFF_BYTES);
  const root = FEED_START.exec(start)?.[1];
  if (root) return root === "rss" ? "application/rss+xml" : "application/atom+xml";
  if (OTHER_XML.test(start)) return "application/xml";
  // A page may have debugging output before its markup.
  return JSON_START.test(start) && (lastByte === 0x7d || lastByte === 0x5d) ? "application/json" : undefined;
}
