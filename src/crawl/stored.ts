import type { CrawlInfo } from "../core/graph.js";
import { Ledger } from "../core/ledger.js";
import { Ints } from "../core/packed.js";
import type { Tree } from "../core/tree.js";
import { TreeGraph } from "../core/tree-graph.js";
import { kindOfFile } from "../store/file.js";
import { Reader } from "../store/reader.js";
import { compareCrawls, openWalk } from "./shape.js";

/** What a refresh found, in visited URLs. All but `gone` add up to those of the refreshed crawl. */
export interface Refreshed {
  unchanged: number;
  changed: number;
  new: number;
  /** Visited by the earlier crawl and not by this one. */
  gone: number;
}

/** A graph, and the connection that it reads titles and further links through. */
export interface OpenGraph {
  readonly graph: TreeGraph;
  readonly refreshed?: Refreshed;
  /** Only a crawl that has no file of its own has this. */
  readonly copyTo?: (file: string) => void;
  close(): void;
}

export function graphOver(reader: Reader, info: CrawlInfo, tree: Tree, ledger: Ledger): OpenGraph {
  ledger.readLinks = (id) => reader.links(id);
  return { graph: new TreeGraph(info, tree, ledger, (id) => reader.facts(id)), close: () => reader.close() };
}

/**
 * The graph in a file. One that is unfinished is walked as far as its outcomes go, and the rest is `pending`.
 * A `lean` graph leaves its links in the file, and keeps writers out until it is closed, which spares each query a lock.
 */
export async function openStored(path: string, { lean = false } = {}): Promise<OpenGraph> {
  const reader = Reader.open(path);
  try {
    reader.verify();
    const info = reader.info();
    const ledger = reader.ledger(lean ? 0 : undefined);
    const tree = info.finished ? reader.tree(ledger) : await walkOffline(reader, info, ledger);
    if (!lean) reader.release();
    return graphOver(reader, info, tree, ledger);
  } catch (error) {
    reader.close();
    throw error;
  }
}

/** Reads the whole file before anything is written to it, so that one that is refused stays as it was. */
export function loadLedger(path: string, wanted: CrawlInfo, mostLinksHeld?: number): Ledger {
  if (kindOfFile(path) === "none") return new Ledger(mostLinksHeld);
  return reading(path, (reader) => {
    compareCrawls(path, reader.info(), wanted);
    reader.verify();
    return reader.ledger(mostLinksHeld);
  });
}

export function reading<Result>(path: string, read: (reader: Reader) => Result): Result {
  const reader = Reader.open(path);
  try {
    return read(reader);
  } finally {
    reader.close();
  }
}

async function walkOffline(reader: Reader, info: CrawlInfo, ledger: Ledger): Promise<Tree> {
  const walk = await openWalk(info, ledger);
  walk.listed = (info.options.sitemap || info.options.folders ? reader.listed() : undefined) ?? new Ints();
  const steps = walk.steps();
  while (!steps.next().done);
  return walk.tree;
}
