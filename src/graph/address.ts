// URLs are taken apart as text: a caller's link source may use any string as one, and `new URL` is slow.

import { originOf } from "../core/origin.js";

/** The host with its port, and without a user name or password. */
export function hostOf(url: string): string {
  const origin = originOf(url);
  return origin.slice(Math.max(origin.indexOf("//") + 2, origin.lastIndexOf("@") + 1));
}

/** Where the query or the fragment starts, or the length. */
export function pathEnd(url: string): number {
  const at = url.search(/[?#]/);
  return at < 0 ? url.length : at;
}

/** The path and query of a URL on this origin, and any other URL whole. */
export function relativeTo(origin: string, url: string): string {
  const short = origin !== "" && url[origin.length] === "/" && url[origin.length + 1] !== "/" && url.startsWith(origin);
  return short ? url.slice(origin.length) : url;
}

/** The last segment with the query; the host for a root. */
export function lastSegment(url: string): string {
  const origin = originOf(url);
  if (!origin && schemeOf(url)) return url;
  const end = pathEnd(url);
  const segment = url.slice(origin.length, end).split("/").findLast(Boolean) ?? hostOf(url);
  return segment + url.slice(end) || url;
}

/** Turns `%E6%97%A5` back into the letter, for a label. */
export function decoded(text: string): string {
  if (!text.includes("%")) return text;
  try {
    return decodeURI(text);
  } catch {
    return text;
  }
}

/** "mailto:" of "mailto:a@h", and "" where there is none. */
export function schemeOf(url: string): string {
  return /^[a-z][a-z\d+.-]*:/i.exec(url)?.[0] ?? "";
}
