import type { CrawlInfo, Graph } from "../core/graph.js";
import type { Ledger } from "../core/ledger.js";
import { Ints } from "../core/packed.js";
import type { Tree } from "../core/tree.js";
import { TreeGraph } from "../core/tree-graph.js";
import { Reader } from "../store/reader.js";
import { openWalk } from "./shape.js";

/** A graph, and the connection that it reads titles and further links through. */
export interface OpenGraph {
  readonly graph: Graph;
  close(): void;
}

export function graphOver(reader: Reader, info: CrawlInfo, tree: Tree, ledger: Ledger): OpenGraph {
  ledger.readLinks = (id) => reader.links(id);
  return { graph: new TreeGraph(info, tree, ledger, (id) => reader.facts(id)), close: () => reader.close() };
}

/** The graph in a file. One that is unfinished is walked as far as its outcomes go, and the rest is `pending`. */
export async function openStored(path: string): Promise<OpenGraph> {
  const reader = Reader.open(path);
  try {
    reader.verify();
    const info = reader.info();
    const ledger = reader.ledger();
    const tree = info.finished ? reader.tree(ledger) : await walkOffline(reader, info, ledger);
    reader.release();
    return graphOver(reader, info, tree, ledger);
  } catch (error) {
    reader.close();
    throw error;
  }
}

async function walkOffline(reader: Reader, info: CrawlInfo, ledger: Ledger): Promise<Tree> {
  const walk = await openWalk(info, ledger);
  walk.listed = (info.options.sitemap ? reader.listed() : undefined) ?? new Ints();
  const steps = walk.steps();
  while (!steps.next().done);
  return walk.tree;
}
