import { type Graph, hasFacts } from "../core/graph.js";
import { eachOccurrence, wordingAt } from "../core/page-detail.js";
import { WordingReader } from "../findings/wording.js";
import { linksOfRecord } from "../model/columns.js";
import { detailOf } from "../model/nodes.js";
import { printable } from "../util/text.js";
import { packNumbers } from "./data.js";
import { allowance, isBrokenOrBlocked, type Listing, type ListingLimits } from "./listing.js";
import { BATCH_SIZE, type Blocks, clip, Dictionary, type Pieces } from "./texts.js";

const MAX_LINK_TEXT_LENGTH = 200;

/** Returns the entries of `linkTexts` for a node, in the order of its links. */
type LinkTexts = (node: number) => readonly (string | undefined)[];

const shown = (text: string): string => printable(clip(text, MAX_LINK_TEXT_LENGTH));

function textsOfFacts(graph: Graph): LinkTexts {
  return (node) =>
    (linksOfRecord(graph, node) ?? []).map(({ element, rel, text }) => {
      const markup = `${element === "a" ? "" : `<${element}>`} ${rel}`.trim();
      return markup ? `${shown(text)}\t${shown(markup)}` : shown(text);
    });
}

/** A check knows each occurrence of a link. The first one that has a text counts. */
function textsOfCheck(graph: Graph): LinkTexts {
  const wording = new WordingReader(graph);
  return (node) => {
    const texts: string[] = [];
    const detail = detailOf(graph, node);
    const isStored = "wording" in detail;
    eachOccurrence(detail, (link, _, index) => {
      if (link >= 0) texts[link] ||= shown((isStored ? wordingAt(detail, index) : wording.of(node, index))?.text ?? "");
    });
    return texts;
  };
}

export function* linkBlocks(graph: Graph, listing: Listing, limits: ListingLimits, isCheck: boolean): Blocks {
  const { nodes, indexOf } = listing;
  const lengths = nodes.map((node) => graph.linkCount(node));
  const maxLinks = allowance(lengths, limits.links);
  const textsOf = hasFacts(graph.info) ? textsOfFacts(graph) : isCheck ? textsOfCheck(graph) : undefined;
  const dictionary = new Dictionary(limits.textLength);
  const textIndexes: Uint8Array[] = [];
  const counts = new Int32Array(nodes.length);

  /** The places of the links to list, among all links of a page. */
  function choose(targets: Int32Array): Int32Array {
    const kept = targets.map((_, at) => at).filter((at) => indexOf[targets[at]] >= 0);
    if (kept.length <= maxLinks) return kept;
    // Links to broken pages are kept first, because a reader needs those most.
    const isBad = (at: number) => Number(isBrokenOrBlocked(graph, targets[at]));
    return kept.sort((a, b) => isBad(b) - isBad(a)).subarray(0, maxLinks);
  }

  function* links(): Pieces {
    let last = 0;
    for (let from = 0; from < nodes.length; from += BATCH_SIZE) {
      const deltas: number[] = [];
      const indexes: number[] = [];
      for (const node of nodes.subarray(from, from + BATCH_SIZE)) {
        if (graph.linkCount(node) === 0) continue;
        const targets = graph.links(node);
        const texts = textsOf?.(node);
        for (const at of choose(targets)) {
          counts[indexOf[node]]++;
          deltas.push(indexOf[targets[at]] - last);
          last = indexOf[targets[at]];
          const text = texts?.[at] ?? "";
          if (texts) indexes.push(dictionary.isFull ? (dictionary.find(text) ?? 0) : dictionary.add(text));
        }
      }
      textIndexes.push(packNumbers(Int32Array.from(indexes)).slice());
      yield packNumbers(Int32Array.from(deltas));
    }
  }
  yield ["links", links()];
  yield ["linkCounts", [packNumbers(counts)]];
  yield ["linkTextIndexes", textIndexes];
  yield ["linkTexts", dictionary.pieces()];
}
