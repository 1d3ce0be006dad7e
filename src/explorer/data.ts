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
  /** The scheme and host of the start URL, after its redirects. */
  origin: string;
  /** A part of the site was not read, so a page that seems to have no link may have one. */
  cut: boolean;
  /** The crawl has a list of pages, from a sitemap or a folder. Without one, it cannot find an orphan. */
  hasPageList: boolean;
  /** What the reader must know about the parts of the site that are missing. */
  notices: string[];
  size: number;
  /** The HTML pages that readers see. */
  pages: number;
  links: number;
  /** The number of nodes in each state, in the order of `STATES`. */
  states: number[];
  /** The number of pages in each of at most ten depth ranges. The pages that no click reaches have `NO_DEPTH`. */
  depths: { from: number; to: number; amount: number }[];
  types: Top<NamedCount>;
  hosts: Top<NamedCount>;
  /** The pages to which the most pages link, directly or through a redirect or a copy. */
  mostLinked: [page: number, links: number][];
  /** The redirect chains, longest first. Each runs from its first redirect to its final target. */
  chains: Top<number[]>;
  orphans: Top<number>;
  deadEnds: Top<number>;
}

export const NO_DEPTH = -1;

export interface RuleData {
  id: string;
  level: string;
  title: string;
  reason: string;
  remedy: string;
}

/** A fault, with its first few places. */
export interface Example {
  subject: string;
  cause: string;
  pages: number;
  places: string[];
}

/** What an audit opens on. It counts all findings, even if the page lists only some. */
export interface OverviewData {
  /** The number of pages that all shares are of: those that may be indexed, or all if there are none. */
  total: number;
  /** The number of pages without an error, and of those with none but the errors that most pages have. */
  cleanPages: number;
  cleanPagesButForTemplate: number;
  /** In order of priority. `rule` is an index into the report's rules, and `share` counts its pages among the total. */
  rules: { rule: number; faults: number; pages: number; share: number; isSiteWide: boolean; examples: Example[] }[];
}

/** What a check or an audit says about its findings as a whole. The findings themselves are in blocks. */
export interface ReportData {
  command: string;
  verdict: string;
  notes: string[];
  /** The rules that found something, most severe first. */
  rules: RuleData[];
  /** The number of findings, including those that are not listed. */
  total: number;
  /** The first line of `--format csv`, and its last lines, which are the gaps. */
  csvHead: string;
  csvTail: string[];
  overview?: OverviewData;
}

/**
 * A finding's numbers: the index of its rule, its fault, its listed nodes or -1, and its position or 0. `onPage` tells
 * pages apart, listed or not, and is -1 for a finding that is on no page.
 */
export const FINDING_NUMBERS = [
  "rule",
  "fault",
  "onPage",
  "targetNode",
  "endNode",
  "pageNode",
  "line",
  "column",
  "traced",
] as const;
/** A finding's texts, as indexes into the block `findingTexts`. `place` is the position without line and column. */
export const FINDING_TEXTS = [
  "faultSubject",
  "subject",
  "cause",
  "suggestion",
  "place",
  "file",
  "href",
  "text",
  "page",
  "url",
] as const;
export type FindingText = (typeof FINDING_TEXTS)[number];
export type FindingColumn = (typeof FINDING_NUMBERS)[number] | FindingText;

/** A column of `--format csv`. `index` is its place in a line of the block `facts`. */
export interface CsvColumn {
  /** Its heading in the file, its name in the address, and its heading on the screen. */
  name: string;
  id: string;
  label: string;
  index: number;
  type: string;
  /** Some node has a value in it. */
  isUsed: boolean;
  isClipped: boolean;
}

/** In a column of strings, these stand for texts that the blocks `urls` and `titles` already have. */
export const SAME_AS_URL = 0;
export const SAME_AS_TITLE = 1;

export type FactValue = string | number | boolean | null;

/** `gap` means that the node's predecessor on its click path is not listed, so `via` names an earlier step. */
export const FLAGS = {
  visited: 1,
  orphan: 2,
  outside: 4,
  deadEnd: 8,
  gap: 16,
  page: 32,
  redirect: 64,
  inSitemap: 128,
} as const;

/** Each column has one number for each listed node. An optional index is stored plus one, so that 0 means none. */
export const COLUMNS = ["state", "reason", "status", "flags", "depth", "via", "copyOf", "linksIn"] as const;
export type Column = (typeof COLUMNS)[number];

/** The deflated blocks of the file, by element id. Those with numbers are packed, and the others are JSON. */
export type Block =
  | Column
  | "urls"
  | "titles"
  /** For each node, how many of its links are listed. */
  | "linkCounts"
  /** The listed links, delta-encoded. Menus repeat on every page, so this compresses well. */
  | "links"
  /** For each listed link, its index in `linkTexts`, where a tab separates its text from its element and `rel`. */
  | "linkTextIndexes"
  | "linkTexts"
  /** A line for each node, with a JSON array of its cells in `--format csv`. */
  | "facts"
  | "factNames"
  /** Pairs of a hostname or label and the name to show for it: Punycode in Unicode, and a folder for its made-up host. */
  | "hostNames"
  | `finding-${FindingColumn}`
  | "findingTexts"
  /** The cells of each finding in `--format csv`, as indexes into `cellTexts`. Only a download unpacks the two. */
  | "cells"
  | "cellTexts"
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
