import type { Graph } from "../core/graph.js";
import { originOf } from "../core/origin.js";
import { countsOf, fold, shareOf } from "../graph/fold.js";
import { Tree } from "../graph/tree.js";
import { type FoldedView, groupingOf, pathFromParent, totalsOf, type View, viewOf } from "../graph/view.js";
import { stateText } from "../model/nodes.js";
import { OPTIONS } from "../options/table.js";
import { relativeTo } from "../url/address.js";
import { showHosts } from "../url/display.js";
import { IntList } from "../util/int-list.js";
import { printable } from "../util/text.js";
import type { FormatOptions } from "./options.js";

/** Deeper lines give their level as a number: a chain of n pages would otherwise print n² spaces. */
const MAX_INDENTS = 40;

const BOLD = 1;
const DIM = 2;
const STATE_COLORS = { ok: DIM, pending: DIM, skipped: DIM, broken: 31, blocked: 33, redirect: 36 };

type Paint = (code: number, text: string) => string;

/** The number has no thousands separators, so that a script can parse it. */
function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

/** Returns a function that draws the branch before an item's name. It must be called in preorder. */
function branchDrawer({ parent, nextSibling }: Tree, top: number): (item: number) => string {
  const levels = new IntList();
  const indents = [""];
  return (item) => {
    if (item === top || parent[item] < 0) return "";
    const level = levels.get(parent[item]) + 1;
    levels.set(item, level);
    const last = nextSibling[item] < 0;
    if (level < MAX_INDENTS) indents[level] = indents[level - 1] + (last ? "    " : "│   ");
    const branch = indents[Math.min(level, MAX_INDENTS) - 1] + (last ? "└── " : "├── ");
    return level > MAX_INDENTS ? `${branch}[level ${level}] ` : branch;
  };
}

/** Returns functions for an item's name and for the notes after it. They must be called in preorder. */
function describer({ graph, names, by, tree, top }: View, withLinks: boolean, paint: Paint) {
  const shown = (url: string): string => printable(showHosts(names, url));
  let origin = "";
  return {
    name(item: number): string {
      const url = tree.url(item);
      if (item !== top && tree.parent[item] >= 0) {
        return shown(by === "path" ? pathFromParent(tree.url(tree.parent[item]), url) : relativeTo(origin, url));
      }
      origin = originOf(url);
      return shown(url);
    },
    notes(node: number): string {
      if (node >= graph.size) return "";
      const state = graph.state(node);
      const links = graph.linkCount(node);
      const linkCount = state === "ok" || links > 0 ? count(links, "link") : "";
      const status = stateText(graph, node);
      const notes = `  ${paint(STATE_COLORS[state], `(${linkCount}${linkCount && status && ", "}${status})`)}`;
      if (!withLinks || links === 0) return notes;
      const targets = Array.from(graph.links(node), (target) => relativeTo(origin, graph.url(target)));
      return `${notes} -> ${shown(targets.join(", "))}`;
    },
  };
}

function* wholeLines(view: View, links: boolean, paint: Paint): Generator<string> {
  const branch = branchDrawer(view.tree, view.top);
  const { name, notes } = describer(view, links, paint);
  for (const item of view.items) yield paint(DIM, branch(item)) + name(item) + notes(item);
}

function* foldedLines(view: FoldedView, maxNodes: number, links: boolean, paint: Paint): Generator<string> {
  const folded = fold(view, maxNodes);
  const parents = Int32Array.from(folded.parts, (part) => part.parent);
  const branch = branchDrawer(new Tree(parents, String), -1);
  const { name, notes } = describer(view, links, paint);
  for (const [index, part] of folded.parts.entries()) {
    const start = paint(DIM, branch(index));
    const text = part.item < 0 ? printable(part.name) : name(part.item);
    if (part.kind === "one") yield start + text + notes(part.item);
    else if (part.kind === "open") {
      const share = shareOf(part, folded);
      yield start + paint(BOLD, text) + (part.item < 0 ? "" : notes(part.item)) + paint(DIM, share && `  ${share}`);
    } else {
      const counts = part.broken > 0 ? paint(STATE_COLORS.broken, `[${countsOf(part)}]`) : `[${countsOf(part)}]`;
      yield `${start}${part.kind === "rest" ? `…${text && ` ${text}`}` : paint(part.kind === "other" ? DIM : BOLD, text)}  ${counts}`;
    }
  }
  yield paint(DIM, `Folded by ${groupingOf(view)}. --max-nodes 0 prints every node, and --focus URL one part.`);
}

function* lines(view: View, maxNodes: number, options: FormatOptions): Generator<string> {
  const paint: Paint = (code, text) => (options.color && text ? `\x1b[${code}m${text}\x1b[0m` : text);
  const withLinks = options.links ?? false;
  yield* view.folds ? foldedLines(view, maxNodes, withLinks, paint) : wholeLines(view, withLinks, paint);
  const { nodes, links } = totalsOf(view);
  yield `${count(nodes, "node")}, ${count(links, "link")}`;
}

export function tree(graph: Graph, options: FormatOptions): Iterable<string> {
  // `links` asks for every link, so it turns the default folding off.
  const maxNodes = options.maxNodes ?? (options.fold && !options.links ? OPTIONS.maxNodes.default : 0);
  return lines(viewOf(graph, maxNodes, options.by, options.focus), maxNodes, options);
}
