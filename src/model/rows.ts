// Which rows of `--each` a site has.
import type { FactName } from "../core/facts.js";
import type { Graph } from "../core/graph.js";
import { fieldSpecs, fieldValuesOf, type ItemRow, itemsOf, rowOf } from "../core/rows.js";
import { count, printable } from "../util/text.js";
import { modelOf } from "./index.js";
import { findRepeats } from "./row-repeats.js";

const FACTS: readonly FactName[] = ["rows", "fields", "fieldsCut"];

/** Yields the nodes whose items count. A copy is left out, unless its items show that it is not one after all. */
function* pagesWithItems(graph: Graph): Generator<number> {
  const valuesAt = (node: number) => fieldValuesOf(graph.facts(node, FACTS));
  for (const [node, original] of modelOf(graph).pages.originals.entries()) {
    if (original === node || (original >= 0 && valuesAt(node) !== valuesAt(original))) yield node;
  }
}

/** For each page whose items count, in the order of the walk: which of them are repeats. */
const judged = new WeakMap<Graph, Map<number, boolean[]>>();

function repeatsOf(graph: Graph): Map<number, boolean[]> {
  const known = judged.get(graph);
  if (known) return known;
  const nodes = [...pagesWithItems(graph)];
  const found = findRepeats(graph, nodes, (node) => itemsOf(graph.facts(node, FACTS)));
  const repeated = new Map(nodes.map((node) => [node, found.get(node) ?? []]));
  judged.set(graph, repeated);
  return repeated;
}

/** Yields the items of a site in the order of the walk, and each only once unless `keepRepeats` is set. */
export function* siteRows(graph: Graph, keepRepeats = false): Generator<[node: number, row: ItemRow]> {
  const repeated = keepRepeats ? undefined : repeatsOf(graph);
  for (const node of repeated?.keys() ?? pagesWithItems(graph)) {
    const [url, isRepeat] = [graph.url(node), repeated?.get(node)];
    for (const [at, item] of itemsOf(graph.facts(node, FACTS)).entries())
      if (!isRepeat?.[at]) yield [node, rowOf(url, item)];
  }
}

function repeatNotes(graph: Graph): string[] {
  const pages = [...repeatsOf(graph)].filter(([, repeated]) => repeated.includes(true));
  if (pages.length === 0) return [];
  const amount = pages.reduce((sum, [, repeated]) => sum + repeated.filter(Boolean).length, 0);
  const where = `${pages.length > 1 ? "the first " : ""}on ${graph.url(pages[0][0])}`;
  const what = count(
    amount,
    "match repeats a row of another page, and is",
    "matches repeat rows of other pages, and are",
  );
  return [`${what} left out (${where}). Add --keep-repeats for a row for each match.`];
}

/** Names the selectors that matched on no page, and says what was left out at a limit or as a repeat. */
export function fieldNotes(graph: Graph, keepRepeats = false): string[] {
  const { each, extract, render } = graph.info.options;
  const unmatched = new Set(fieldSpecs(extract));
  const cut: number[] = [];
  let hasItems = false;
  for (let node = 0; node < graph.size; node++) {
    if (graph.state(node) !== "ok" || graph.external(node)) continue;
    const facts = graph.facts(node, FACTS);
    if (facts.fieldsCut) cut.push(node);
    for (const { fields } of unmatched.size > 0 ? itemsOf(facts) : []) {
      hasItems = true;
      for (const spec of unmatched)
        if (spec.isList ? fields[spec.name]?.length : fields[spec.name] !== null) unmatched.delete(spec);
    }
  }
  const remedy = `Check the selector${render ? "" : ", or add --render if scripts write that part"}.`;
  const where = each === undefined ? "on no page" : "in no match of --each";
  const notes =
    each !== undefined && !hasItems
      ? [`--each ${each} matched on no page. ${remedy}`]
      : Array.from(unmatched, ({ name, selector }) => `--extract ${name} (${selector}) matched ${where}. ${remedy}`);
  if (cut.length > 0) {
    const pages = `${count(cut.length, "page")} (${cut.length > 1 ? "the first is " : ""}${graph.url(cut[0])})`;
    notes.push(`Incomplete: the fields of ${pages} were cut at a limit. Use narrower or simpler selectors.`);
  }
  if (each !== undefined && !keepRepeats) notes.push(...repeatNotes(graph));
  return notes.map(printable);
}
