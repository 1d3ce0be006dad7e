import type { Graph } from "../core/graph.js";
import { countsOf, type Fold, fold, type Part, shareOf } from "../graph/fold.js";
import { sectionLinksOf } from "../graph/section-links.js";
import { type FoldedView, groupingOf, nameOf, totalsOf, type View, viewOf } from "../graph/view.js";
import { sumOf } from "../graph/weights.js";
import { isOutside, isRedirectResponse, stateText } from "../model/nodes.js";
import { OPTIONS } from "../options/table.js";
import { decoded } from "../url/address.js";
import { showHosts } from "../url/display.js";
import { hasPlaceholderOrigin } from "../url/mounts.js";
import { count, digits } from "../util/text.js";
import { columnsOf } from "./columns.js";
import { labelsOf } from "./labels.js";
import type { FormatOptions } from "./options.js";
import type { BoxStyleName } from "./styles.js";
import { clip, hrefOf } from "./text.js";

/** The texts of a box come from the crawled site, and are not yet escaped. */
export interface Box {
  readonly label: string;
  /** The counts of a folded box. */
  readonly note: string;
  readonly style: BoxStyleName;
  /** A URL that is safe to click, or "". */
  readonly href: string;
  readonly tooltip: string;
}

export interface Line {
  readonly from: number;
  readonly to: number;
  /** `tree` and `outside` lines determine the layout. `other` lines are the remaining links. */
  readonly kind: "tree" | "outside" | "other";
  readonly dashed: boolean;
  /** The share of the site, from 0 to 1, in the subtree that the line leads to. */
  readonly weight: number;
}

/** The model that DOT, SVG and Mermaid draw. Boxes are built on demand, because there may be millions. */
export interface Picture {
  readonly folded: boolean;
  readonly heading: string;
  readonly caption: readonly string[];
  /** Boxes are numbered from 0, each parent before its children. */
  readonly size: number;
  /** For a folded picture: the column of each box. The root is in 0, and negative ones are left of it. */
  readonly columns?: Int32Array;
  label(box: number): string;
  box(box: number): Box;
  /** The line from each box's parent, in the order of the boxes. */
  branches(): Iterable<Line>;
  otherLinks(): Iterable<Line>;
}

const MAX_LABEL_LENGTH = 60;
const MAX_CONNECTIONS = 10;
const LARGE_SHARE = 0.04;

/** Whether a node is a start URL, or the page where a start URL's redirects end. */
function isStart({ graph, tree, by }: View, node: number): boolean {
  let root = node;
  while (by === "link" && isRedirect(graph, tree.parent[root])) root = tree.parent[root];
  return tree.parent[root] < 0 && !graph.orphan(root);
}

/** An invalid URL gets no link, even if it begins with `http://`. Nor does a page on the made-up host of a folder. */
function hrefOfNode(graph: Graph, node: number): string {
  const url = graph.url(node);
  return graph.reason(node) === "invalid" || hasPlaceholderOrigin(url) ? "" : hrefOf(url);
}

function styleOf(view: View, item: number): BoxStyleName {
  const { graph, top } = view;
  const state = graph.state(item);
  if (state === "broken" || state === "blocked") return state;
  if (isOutside(graph, item)) return "outside";
  if (state === "redirect") return state;
  if (state !== "ok") return "skipped";
  return item === top || isStart(view, item) ? "start" : "page";
}

function boxOf(view: View, item: number, label: string): Box {
  const { graph, top } = view;
  const url = clip(showHosts(view.names, view.tree.url(item)), 200);
  if (item >= graph.size) return { label, note: "", style: item === top ? "start" : "rest", href: "", tooltip: url };
  const about = stateText(graph, item) || graph.facts(item).title;
  const tooltip = url + (about ? ` (${clip(about, 120)})` : "");
  return { label, note: "", style: styleOf(view, item), href: hrefOfNode(graph, item), tooltip };
}

function isRedirect(graph: Graph, item: number): boolean {
  return item >= 0 && item < graph.size && isRedirectResponse(graph, item);
}

function wholePicture(view: View, heading: string): Picture {
  const { graph, tree, items } = view;
  const boxAt = new Int32Array(tree.parent.length).fill(-1);
  for (const [box, item] of items.entries()) boxAt[item] = box;
  const { nodes, links } = totalsOf(view);
  const label = (box: number) => clip(decoded(nameOf(view, items[box])), MAX_LABEL_LENGTH);
  return {
    folded: false,
    heading,
    caption: [`${count(nodes, "node")}, ${count(links, "link")}${totalNote(graph, nodes)}`],
    size: items.length,
    label,
    box: (box) => boxOf(view, items[box], label(box)),
    *branches() {
      for (const item of items) {
        const parent = tree.parent[item];
        if (item === view.top || parent < 0) continue;
        const kind = item < graph.size && isOutside(graph, item) ? "outside" : "tree";
        const dashed = isRedirect(graph, parent) && graph.links(parent)[0] === item;
        yield { from: boxAt[parent], to: boxAt[item], kind, dashed, weight: 0 };
      }
    },
    *otherLinks() {
      for (let node = 0; node < graph.size; node++) {
        if (boxAt[node] < 0 || graph.linkCount(node) === 0) continue;
        const dashed = isRedirect(graph, node);
        for (const target of graph.links(node)) {
          if (boxAt[target] < 0 || tree.parent[target] === node) continue;
          yield { from: boxAt[node], to: boxAt[target], kind: "other", dashed, weight: 0 };
        }
      }
    },
  };
}

function totalNote(graph: Graph, nodes: number): string {
  return nodes < graph.size ? ` (the whole crawl has ${count(graph.size, "node")})` : "";
}

function foldedBox(view: View, folded: Fold, part: Part, label: string): Box {
  const { graph } = view;
  const isNode = part.item >= 0 && part.item < graph.size;
  const own = part.item < 0 ? undefined : boxOf(view, part.item, label);
  if (own && part.kind === "one") return own;
  const tooltip = `${own?.tooltip ?? label} ${count(part.total, "node")}`.trim();
  // A folder with no page of its own links to the first page found in it.
  const href = isNode ? own?.href : part.kind === "shut" && part.first >= 0 ? hrefOfNode(graph, part.first) : "";
  const box = { label, href: href ?? "", tooltip, note: part.kind === "open" ? shareOf(part, folded) : countsOf(part) };
  if (part.outside) return { ...box, style: "outside" };
  if (part.kind === "rest" || part.kind === "other") return { ...box, style: part.kind };
  if (part.kind === "shut")
    return { ...box, style: part.total >= LARGE_SHARE * folded.parts[0].total ? "large" : "shut" };
  if (own && isNode && own.style !== "page") return { ...box, style: own.style };
  return { ...box, style: part.parent < 0 ? "start" : "open" };
}

/** Whether a part is beside the tree of pages. */
const isAside = (part: Part): boolean => part.outside || part.kind === "other";

/** A page counts once, even in a picture so small that its copies have weight too. */
function pageCount({ graph, items, counted, originals }: FoldedView): number {
  const isShown = new Uint8Array(graph.size);
  for (const item of items) if (counted[item] && originals[item] >= 0) isShown[originals[item]] = 1;
  return sumOf(isShown);
}

function foldedPicture(view: FoldedView, maxNodes: number, maxConnections: number, heading: string): Picture {
  const { graph } = view;
  const folded = fold(view, maxNodes);
  const { parts } = folded;
  const boxes = labelsOf(view, parts).map((label, at) => foldedBox(view, folded, parts[at], label));
  const columns = columnsOf(parts.map((part) => (isAside(part) ? Math.max(0, part.parent) : part.parent)));
  const { connections, navigation } = sectionLinksOf(graph, folded);
  const lines = connections
    // A line to another column would cut across the branches.
    .filter(({ from, to }) => columns[from] === columns[to])
    .slice(0, maxConnections)
    .map(({ from, to }): Line => ({ from, to, kind: "other", dashed: false, weight: 0 }));
  const pages = pageCount(view);
  const seen = pages > 0 && pages < folded.nodes ? ` Readers see ${count(pages, "page")}.` : "";
  const between = `${count(connections.length, "connection")} between sections`;
  const leftOut = [
    lines.length > 0 ? `Faint lines show ${digits(lines.length)} of ${between}.` : "",
    lines.length === 0 && connections.length > 0 ? `Not drawn: ${between}.` : "",
    navigation > 0 ? `Links to ${count(navigation, "URL")} that most pages carry (navigation) are left out.` : "",
  ];
  const size = `${count(folded.nodes, "node")}${totalNote(graph, folded.nodes)}`;
  return {
    folded: true,
    heading,
    caption: [
      `${size}, folded by ${groupingOf(view)} into ${count(parts.length, "box", "boxes")}.${seen} --focus URL opens one part.`,
      leftOut.filter(Boolean).join(" "),
    ].filter(Boolean),
    size: parts.length,
    columns,
    label: (box) => boxes[box].label || "more",
    box: (box) => boxes[box],
    *branches() {
      for (const [to, part] of parts.entries()) {
        if (isAside(part)) yield { from: Math.max(0, part.parent), to, kind: "outside", dashed: false, weight: 0 };
        else if (part.parent >= 0) {
          const dashed = view.by === "link" && isRedirect(graph, parts[part.parent].item);
          yield { from: part.parent, to, kind: "tree", dashed, weight: Math.min(1, part.total / parts[0].total) };
        }
      }
    },
    otherLinks: () => lines,
  };
}

export function pictureOf(graph: Graph, options: FormatOptions, maxConnections = MAX_CONNECTIONS): Picture {
  const maxNodes = options.maxNodes ?? OPTIONS.maxNodes.default;
  const view = viewOf(graph, maxNodes, options.by, options.focus);
  const heading = clip(options.title ?? "", 200);
  return view.folds ? foldedPicture(view, maxNodes, maxConnections, heading) : wholePicture(view, heading);
}
