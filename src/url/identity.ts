import { FOLLOW, INVALID, type Link, type LinkList, packLinks } from "../core/links.js";

const UNRESERVED = /[\w.~-]/;
/** This is four times what DNS allows. */
const MAX_HOST_LENGTH = 1024;
const AUTHORITY = /^(?:(?:https?|wss?|ftp|file):[/\\]*|[/\\]{2,})([^/\\?#]*)/i;

/** A host of ASCII labels that is no address, and a path with no empty segment, no dot segment and nothing to escape. */
const PLAIN_URL = /^https?:\/\/(?:(?!xn--)[a-z\d-]+\.)*[a-z]+\/(?:[\w~@+=,-][\w~@+=,.-]*(?:\/|$))*$/;

/** Whether a text is a normalized URL by its looks, as most are. This takes a fraction of the time of `normalizeUrl`. */
export const isPlainUrl = (text: string): boolean => text.length <= MAX_HOST_LENGTH && PLAIN_URL.test(text);

/** Like `new URL`, but returns undefined for text that is not a valid URL. */
export function parseUrl(text: string, base?: string): URL | undefined {
  if (text.length > MAX_HOST_LENGTH && hasHugeUnicodeHost(text)) return undefined;
  // The parser parses the base again on every call, so it is left out where it cannot matter.
  return URL.parse(text, isHttp(text) ? undefined : base) ?? undefined;
}

/** Punycode takes quadratic time: most of a second for 20,000 characters. */
function hasHugeUnicodeHost(text: string): boolean {
  const authority = AUTHORITY.exec(text.replace(/^[\0- ]+|[\t\n\r]/g, ""))?.[1] ?? "";
  const host = authority.slice(authority.lastIndexOf("@") + 1);
  return host.length > MAX_HOST_LENGTH && /[^\0-~]|%|xn--/i.test(host);
}

/**
 * Returns the normalized URL: its WHATWG serialisation without the fragment and without credentials. In an HTTP URL,
 * `%xx` is in upper case, unreserved characters are decoded, and the query parameters in `ignoreParams` are removed.
 */
export function normalizeUrl(text: string, base?: string, ignoreParams: readonly string[] = []): string | undefined {
  const url = parseUrl(text, base);
  return url && normalizeParsedUrl(url, ignoreParams);
}

/** Normalizes a URL that is already parsed. It also removes the credentials from `url` itself. */
export function normalizeParsedUrl(url: URL, ignoreParams: readonly string[]): string {
  let href = url.href;
  if (href.includes("@") && (url.username !== "" || url.password !== "")) {
    url.username = "";
    url.password = "";
    href = url.href;
  }
  const hash = href.indexOf("#");
  if (hash >= 0) href = href.slice(0, hash);
  if (!isHttp(href)) return href;
  if (href.includes("/.")) href = withoutDotSegments(href);
  if (href.includes("%")) href = normalizeEscapes(href);
  return ignoreParams.length > 0 ? dropParams(href, ignoreParams) : href;
}

export function isHttp(href: string): boolean {
  return href.startsWith("http://") || href.startsWith("https://");
}

/** Returns the links of a redirect, which are its target alone. `location` is the header as Latin-1 text. */
export function redirectLinks(location: string, base: string, ignoreParams: readonly string[] = []): LinkList {
  const url = normalizeUrl(escapeHeader(location), base, ignoreParams);
  return packLinks([
    url === undefined ? invalidLink(Buffer.from(location, "latin1").toString()) : { url, kind: FOLLOW },
  ]);
}

/** Browsers request a URL from a header with its bytes unchanged, whether or not they are valid UTF-8. */
export function escapeHeader(text: string): string {
  return text.replace(/[\x80-\xff]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** Returns the link for text that is not a valid URL. The link keeps the text, without any credentials in it. */
export function invalidLink(text: string): Link {
  let [start, end] = [0, text.length];
  while (start < end && text.charCodeAt(start) <= 32) start++;
  while (start < end && text.charCodeAt(end - 1) <= 32) end--;
  return { url: text.slice(start, end).replace(/^((?:[a-z][a-z\d+.-]*:)?\/\/)[^/?#]*@/i, "$1"), kind: INVALID };
}

/** Node 20 leaves the dot segments of "/a/.b/../c" in place, but not once they are escaped. */
function withoutDotSegments(href: string): string {
  const [path] = href.split("?", 1);
  const from = path.indexOf("/", "https://".length);
  const escaped = path.slice(from).replace(/\/\.(?=\.?(?:\/|$))/g, "/%2e");
  return escaped.length === path.length - from
    ? href
    : new URL(path.slice(0, from) + escaped + href.slice(path.length)).href;
}

/** Puts `%xx` in upper case, and decodes the unreserved characters. */
export function normalizeEscapes(href: string): string {
  return href.replace(/%[\da-f]{2}/gi, (code, at: number) => {
    const char = String.fromCharCode(Number.parseInt(code.slice(1), 16));
    // Decoding the digits in "%%34%31" would make a new escape, and therefore a different URL.
    const joins = /[\da-f]/i.test(char) && /%[\da-f]?$/i.test(href.slice(at - 2, at));
    return UNRESERVED.test(char) && !joins ? char : code.toUpperCase();
  });
}

export function dropParams(href: string, patterns: readonly string[]): string {
  const queryAt = href.indexOf("?");
  if (queryAt < 0) return href;
  const kept = href
    .slice(queryAt + 1)
    .split("&")
    .filter((pair) => {
      const name = pair.split("=", 1)[0];
      const plain = decodeName(name);
      return !patterns.some((pattern) => matches(pattern, name) || (plain !== name && matches(pattern, plain)));
    });
  return kept.length === 0 ? href.slice(0, queryAt) : href.slice(0, queryAt + 1) + kept.join("&");
}

function decodeName(name: string): string {
  try {
    return decodeURIComponent(name.replaceAll("+", " "));
  } catch {
    return name;
  }
}

/** `*` matches any text. This avoids a regular expression, because one with several stars is slow on a long name. */
function matches(pattern: string, name: string): boolean {
  if (!pattern.includes("*")) return pattern === name;
  const [first, ...middle] = pattern.split("*");
  const last = middle.pop() ?? "";
  if (!name.startsWith(first)) return false;
  let at = first.length;
  for (const part of middle) {
    at = name.indexOf(part, at);
    if (at < 0) return false;
    at += part.length;
  }
  return name.length - last.length >= at && name.endsWith(last);
}
