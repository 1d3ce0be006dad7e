// Turns the fragments of a site's links into the anchors that GitHub gives the headings of its Markdown. This works on
// UTF-8, in strings with one character for each byte, so that a text is encoded only once.

import type { WrittenHeading } from "../../content/index.js";
import { lazyRequire } from "../../util/lazy-require.js";

const slugger = lazyRequire<typeof import("github-slugger")>("github-slugger");

/** Goes between a link's file and its fragment. Markdown has no control characters, so nothing else looks like it. */
export const markFragment = (page: number): string => `\x7f${page}`;
const MARKED = /\x7f(\d+)#((?:\\.|[^\\)])*)/g;

/**
 * The anchor of the heading at or above each id of a page. Those of a whole site are held, so they are one string. Each
 * entry is a NUL, an id, the character 1 and an anchor, and they are sorted.
 */
export type Anchors = string;

export function anchorsOf(headings: readonly WrittenHeading[]): Anchors {
  const slugs = new (slugger().default)();
  const [seen, entries] = [new Set<string>(), [] as string[]];
  for (const { title, ids } of headings) {
    const slug = slugs.slug(title);
    // The first of two equal ids counts.
    for (const id of ids)
      if (seen.size < seen.add(id).size && !id.includes("\0") && !id.includes("\x01"))
        entries.push(bytesOf(`\0${id}\x01${slug}`));
  }
  // The copy has one byte for each character, and does not keep the page in memory as a slice of it would.
  return Buffer.from(entries.sort().join(""), "latin1").toString("latin1");
}

const bytesOf = (text: string): string => (/[^\0-\x7f]/.test(text) ? Buffer.from(text).toString("latin1") : text);
const decoded = (fragment: string): string =>
  fragment.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));

function find(anchors: Anchors, id: string): string | undefined {
  const key = `${id}\x01`;
  let low = 0;
  for (let high = anchors.length; low < high; ) {
    const middle = (low + high) >>> 1;
    const start = anchors.indexOf("\0", middle) + 1;
    let order = start === 0 ? 1 : 0;
    for (let at = 0; order === 0 && at < key.length; at++) order = anchors.charCodeAt(start + at) - key.charCodeAt(at);
    if (order === 0) return anchors.slice(start + key.length, anchors.indexOf("\0", start) >>> 0);
    if (order < 0) low = start;
    else high = middle;
  }
  return undefined;
}

/** Replaces each marked fragment. One with no heading above it leads to the top of its page. */
export function resolveFragments(bytes: Uint8Array, anchorsOfPage: (page: number) => Anchors): Buffer {
  const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
  const resolved = text.replace(MARKED, (_, page: string, escaped: string, at: number) => {
    const anchors = anchorsOfPage(+page);
    const fragment = escaped.includes("\\") ? escaped.replace(/\\(.)/g, "$1") : escaped;
    const slug =
      find(anchors, fragment) ?? (fragment.includes("%") ? find(anchors, decoded(fragment)) : undefined) ?? "";
    return slug === "" && !text.endsWith("](", at) ? "" : `#${slug}`;
  });
  return Buffer.from(resolved, "latin1");
}
