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
 * entry is an anchor, a space, an id and a NUL, and they are sorted by id.
 */
export type Anchors = string;

export function anchorsOf(headings: readonly WrittenHeading[]): Anchors {
  const slugs = new (slugger().default)();
  const anchors = new Map<string, string>();
  for (const { title, ids } of headings) {
    const slug = bytesOf(slugs.slug(title));
    // The first of two equal ids counts.
    for (const id of ids.map(bytesOf)) if (!anchors.has(id) && !id.includes("\0")) anchors.set(id, slug);
  }
  const entries = [...anchors.keys()].sort().map((id) => `${anchors.get(id)} ${id}\0`);
  // The copy has one byte for each character, and does not keep the page in memory as a slice of it would.
  return Buffer.from(entries.join(""), "latin1").toString("latin1");
}

const bytesOf = (text: string): string => (/[^\0-\x7f]/.test(text) ? Buffer.from(text).toString("latin1") : text);
const decoded = (fragment: string): string =>
  fragment.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));

function find(anchors: Anchors, id: string): string | undefined {
  for (let [low, high] = [0, anchors.length]; low < high; ) {
    const start = anchors.lastIndexOf("\0", ((low + high) >>> 1) - 1) + 1;
    const space = anchors.indexOf(" ", start);
    const end = anchors.indexOf("\0", space);
    const found = anchors.slice(space + 1, end);
    if (found === id) return anchors.slice(start, space);
    if (found < id) low = end + 1;
    else high = start;
  }
  return undefined;
}

/** Replaces each marked fragment. One with no heading above it leads to the top of its page. */
export function resolveFragments(bytes: Uint8Array, anchorsOfPage: (page: number) => Anchors): Buffer {
  const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
  const resolved = text.replace(MARKED, (_, page: string, escaped: string, at: number) => {
    const anchors = anchorsOfPage(+page);
    const fragment = escaped.includes("\\") ? escaped.replace(/\\(.)/g, "$1") : escaped;
    const slug = find(anchors, fragment) ?? find(anchors, decoded(fragment)) ?? "";
    return slug === "" && !text.endsWith("](", at) ? "" : `#${slug}`;
  });
  return Buffer.from(resolved, "latin1");
}
