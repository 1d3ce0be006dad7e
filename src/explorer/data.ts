// The data format that the page's writer and its script share. This file is built for both Node and the browser.

/** A name and how many nodes have it. */
export type NamedCount = [name: string, amount: number];

/** The first entries of a list, and how long the whole list is. */
export interface Top<T> {
  total: number;
  first: T[];
}

/** Statistics of the whole graph, even if the page lists only part of it. Nodes are indexes into the listed nodes. */
export interface GraphStats {
  starts: readonly string[];
  finished: boolean;
  size: number;
  /** The nodes that were requested as pages of the site. */
  visited: number;
  links: number;
  /** The number of nodes in each state, in the order of `STATES`. */
  states: number[];
  /** The number of visited nodes in each of at most ten depth ranges. */
  depths: { from: number; to: number; amount: number }[];
  types: Top<NamedCount>;
  hosts: Top<NamedCount>;
  mostLinked: number[];
  /** The redirect chains, longest first. Each runs from its first redirect to its final target. */
  chains: Top<number[]>;
  orphans: Top<number>;
  deadEnds: Top<number>;
}

/** The links to one bad target. A node is -1 where the page does not list it. */
export interface BadTarget {
  problem: string;
  level: string;
  name: string;
  cause: string;
  suggestion: string;
  node: number;
  occurrences: Top<[position: string, page: number, wording: string, links: number]>;
}

/** The findings, which only the page of a check has. */
export interface FindingsData {
  /** The closing lines, starting with the verdict. */
  closing: string[];
  gaps: string[];
  targets: Top<BadTarget>;
}

/** `gap` means that the node's predecessor on its click path is not listed, so `via` names an earlier step. */
export const FLAGS = { visited: 1, orphan: 2, outside: 4, deadEnd: 8, gap: 16 } as const;

/** Each column has one number for each listed node. An optional index is stored plus one, so that 0 means none. */
export const COLUMNS = ["state", "reason", "status", "type", "flags", "depth", "via", "linksIn", "linksOut"] as const;
export type Column = (typeof COLUMNS)[number];

/** The deflated blocks of the file, by element id. `urls`, `titles`, `types` and `labels` are JSON string arrays. */
export type Block =
  | Column
  | "urls"
  | "titles"
  | "types"
  /** For each node, how many of its links are listed. */
  | "linkCounts"
  /** The listed links, delta-encoded. Menus repeat on every page, so this compresses well. */
  | "links"
  /** The tree of folders: each item's parent and label. The listed nodes come first, then the bare folders. */
  | "parents"
  | "labels"
  /** Holds 1 for each item of that tree that contains a node of the site itself. */
  | "inside"
  /** Unlisted nodes, as triples of part, state and amount: for the folder tree, and for the tree of clicks. */
  | "foldedFolders"
  | "foldedClicks";

/** Writes signed 32-bit numbers as zigzag varints. */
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
