// These functions split URLs as text, because a caller's source may use any string as a URL and `new URL` is slow.

import { originOf } from "../core/origin.js";

/** The host with its port, and without a user name or password. */
export function hostOf(url: string): string {
  const origin = originOf(url);
  return origin.slice(Math.max(origin.indexOf("//") + 2, origin.lastIndexOf("@") + 1));
}

/** The index at which the query or fragment starts, or the length of the URL if it has neither. */
export function pathEnd(url: string): number {
  const at = url.search(/[?#]/);
  return at < 0 ? url.length : at;
}

/** Shortens a URL on this origin to its path and query. Any other URL is returned unchanged. */
export function relativeTo(origin: string, url: string): string {
  const short = origin !== "" && url[origin.length] === "/" && url[origin.length + 1] !== "/" && url.startsWith(origin);
  return short ? url.slice(origin.length) : url;
}

/** The last path segment with the query, or the host for a root URL. */
export function lastSegment(url: string): string {
  const origin = originOf(url);
  if (!origin && schemeOf(url)) return url;
  const end = pathEnd(url);
  const segment = url.slice(origin.length, end).split("/").findLast(Boolean) ?? hostOf(url);
  return segment + url.slice(end) || url;
}

/** Decodes escapes such as `%E6%97%A5` for display. */
export function decoded(text: string): string {
  if (!text.includes("%")) return text;
  try {
    return decodeURI(text);
  } catch {
    return text;
  }
}

/** Returns "mailto:" for "mailto:a@h", and "" for a text without a scheme. */
export function schemeOf(url: string): string {
  return /^[a-z][a-z\d+.-]*:/i.exec(url)?.[0] ?? "";
}

/** Leaves the login out of a text that was meant as a URL, even if it does not parse. */
export const withoutLogin = (text: string): string => text.replace(/^([a-z]+:\/\/)?.*@/i, "$1");
