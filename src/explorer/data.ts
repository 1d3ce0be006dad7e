// What the page's writer and its script agree on. This file is built for both Node and the browser.

/** A name and how many nodes have it. */
export type Tally = [name: string, amount: number];

/** The first entries of a list, and how long the whole list is. */
export interface Top<T> {
  total: number;
  first: T[];
}

/** Figures of the whole graph, also where the page lists only a part of it. Nodes have the page's own numbers. */
export interface Summary {
  starts: readonly string[];
  finished: boolean;
  size: number;
  /** The nodes that were requested as pages of the site. */
  visited: number;
  links: number;
  /** By the index in `STATES`. */
  states: number[];
  /** Visited nodes, in at most a dozen ranges of depth. */
  depths: { from: number; to: number; amount: number }[];
  types: Top<Tally>;
  hosts: Top<Tally>;
  mostLinked: number[];
  /** The longest first. Each runs from a redirect to where it ends. */
  chains: Top<number[]>;
  orphans: Top<number>;
  deadEnds: Top<number>;
}

/** The links to one bad target. A node is -1 where the page does not list it. */
export interface BadTarget {
  problem: string;
  name: string;
  cause: string;
  advice: string;
  node: number;
  places: Top<[place: string, page: number]>;
}

/** In the page of a check. */
export interface FindingsData {
  /** The verdict first. */
  closing: string[];
  gaps: string[];
  targets: Top<BadTarget>;
}

/** `gap`: the step before it on its click path is not listed, so `via` names an earlier one. */
export const FLAGS = { visited: 1, orphan: 2, outside: 4, deadEnd: 8, gap: 16 } as const;

/** One number for each listed node. Where there may be none, 0 stands for that, and an index is stored plus one. */
export const COLUMNS = ["state", "reason", "status", "type", "flags", "depth", "via", "linksIn", "linksOut"] as const;
export type Column = (typeof COLUMNS)[number];

/** The deflated blocks of the file, by element id. `urls`, `titles`, `types` and `labels` are JSON arrays of strings. */
export type Block =
  | Column
  | "urls"
  | "titles"
  | "types"
  /** For each node, how many of its links are listed. */
  | "linkCounts"
  /** Those links, each as its distance from the one before: menus repeat, and so pack well. */
  | "links"
  /** The tree of folders: each item's parent and label. The listed nodes come first, then the bare folders. */
  | "parents"
  | "labels"
  /** 1 for an item of that tree that holds something of the site itself. */
  | "inside"
  /** Unlisted nodes, as triples of part, state and amount: for the folder tree, and for the tree of clicks. */
  | "foldedFolders"
  | "foldedClicks";

/** Writes signed 32-bit numbers in as few bytes as each needs. */
export function packNumbers(numbers: Int32Array): Uint8Array {
  const bytes = new Uint8Array(numbers.length * 5);
  let at = 0;
  for (const number of numbers) {
    let rest = ((number << 1) ^ (number >> 31)) >>> 0;
    for (; rest > 127; rest >>>= 7) bytes[at++] = (rest & 127) | 128;
    bytes[at++] = rest;
  }
  return bytes.subarray(0, at);
}

export function unpackNumbers(bytes: Uint8Array): Int32Array {
  let size = 0;
  for (let at = 0; at < bytes.length; at++) if (bytes[at] < 128) size++;
  const numbers = new Int32Array(size);
  for (let index = 0, at = 0; index < size; index++) {
    let value = 0;
    for (let shift = 0, byte = 128; byte > 127; shift += 7) {
      byte = bytes[at++];
      value |= (byte & 127) << shift;
    }
    numbers[index] = (value >>> 1) ^ -(value & 1);
  }
  return numbers;
}
