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
