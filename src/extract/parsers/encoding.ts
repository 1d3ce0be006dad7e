// This file follows the Encoding standard. Node's TextDecoder gets windows-1252 and others wrong, so a library decodes
// everything but UTF-8.
import { isAscii } from "node:buffer";
import { requireDependency } from "../../assets.js";
import { lazyRequire } from "../../util/lazy-require.js";
import type { Syntax } from "./scanner.js";

const encodings = lazyRequire<typeof import("@exodus/bytes/encoding.js")>("@exodus/bytes/encoding.js");
const whatwg = lazyRequire<typeof import("@exodus/bytes/whatwg.js")>("@exodus/bytes/whatwg.js");
const sniffer =
  lazyRequire<(bytes: Uint8Array, options: { defaultEncoding: string }) => string>("html-encoding-sniffer");

export const UTF_8 = "utf-8";
export const WINDOWS_1252 = "windows-1252";
/** A browser searches this many bytes for an encoding declaration before it parses. */
export const PRESCAN_BYTES = 1024;

/** The encoding that a label names, in lower case. */
export function encodingOf(label: string | undefined): string | undefined {
  if (!label) return undefined;
  if (/^utf-?8$/i.test(label)) return UTF_8;
  if (/^(iso-8859-1|windows-1252|us-ascii)$/i.test(label)) return WINDOWS_1252;
  return encodings().normalizeEncoding(label) ?? undefined;
}

/** Like `encodingOf`, for a label inside the document. Such a label would be unreadable if the document were UTF-16. */
export function declaredEncoding(label: string | undefined): string | undefined {
  const encoding = encodingOf(label);
  if (encoding === "x-user-defined") return WINDOWS_1252;
  return encoding?.startsWith("utf-16") ? UTF_8 : encoding;
}

/** The label in the `content` of `<meta http-equiv="content-type">`. */
export function labelInContent(content: string): string | undefined {
  const found = /charset[\t\n\f\r ]*=[\t\n\f\r ]*(?:"([^"]*)"|'([^']*)'|(?!["'])([^\t\n\f\r ;]*)|)/i.exec(content);
  return found?.[1] ?? found?.[2] ?? found?.[3];
}

export function byteOrderMark(head: Uint8Array): { encoding: string; length: number } | undefined {
  if (head[0] === 0xef && head[1] === 0xbb && head[2] === 0xbf) return { encoding: UTF_8, length: 3 };
  if (head[0] === 0xff && head[1] === 0xfe) return { encoding: "utf-16le", length: 2 };
  if (head[0] === 0xfe && head[1] === 0xff) return { encoding: "utf-16be", length: 2 };
  return undefined;
}

/** Returns the encoding that the first bytes declare by any means other than a `<meta>` element. */
export function prescan(head: Buffer, syntax: Syntax): string | undefined {
  const text = head.toString("latin1");
  if (syntax === "css") return declaredEncoding(/^@charset "([^"]*)";/.exec(text)?.[1]);
  if (text.startsWith("<\0?\0")) return "utf-16le";
  if (text.startsWith("\0<\0?")) return "utf-16be";
  // A browser's prescan does not recognise scripts and titles, so it accepts a `<meta>` inside one.
  const inText = syntax === "html" && /charset/i.test(text) ? sniffer()(head, { defaultEncoding: "" }) : "";
  return declaredEncoding(inText || /^<\?xml[^>]*?encoding\s*=\s*["']([^"'>]*)["']/.exec(text)?.[1]);
}

/** Turns the next bytes of a body into UTF-8. */
export type Transcoder = (bytes: Uint8Array, isLast: boolean) => Uint8Array;

export function transcoder(encoding: string): Transcoder {
  // Browsers refuse to read a few unsafe encodings.
  if (encoding === "replacement") return () => new Uint8Array(0);
  let decoder: { decode(bytes: Uint8Array, options: { stream: boolean }): string } | undefined;
  return (bytes, isLast) => {
    if (!decoder && keepsAscii(encoding) && isAscii(bytes)) return bytes;
    decoder ??= new (encodings().TextDecoder)(encoding, { ignoreBOM: true });
    return Buffer.from(decoder.decode(bytes, { stream: !isLast }));
  };
}

/** Whether ASCII bytes mean the same in this encoding as in UTF-8. */
export function keepsAscii(encoding: string): boolean {
  return !/^(utf-16|iso-2022|replacement)/.test(encoding);
}

export function decodeWindows1252(bytes: Uint8Array): string {
  return new (encodings().TextDecoder)(WINDOWS_1252).decode(bytes);
}

/** Escapes the query of a link in the page's encoding, as a browser does. `new URL` would use UTF-8. */
export function encodeQuery(link: string, encoding: string): string {
  if (encoding.startsWith("utf-") || encoding === "replacement") return link;
  return link.replace(/^([^?#]*\?)([^#]*)/, (whole, before: string, query: string) => {
    if (!/[^\0-\x7f]/.test(query)) return whole;
    // The `whatwg` module can only use the multi-byte encodings once this module is loaded, and not as a bundled copy.
    requireDependency("@exodus/bytes/encoding.js");
    return before + whatwg().percentEncodeAfterEncoding(encoding, query.replace(/[\t\n\r]/g, ""), " \"#'<>");
  });
}
