import { digits } from "../../../util/text.js";
import { type CsvColumn, type FactValue, NO_DEPTH } from "../../data.js";
import { el, tail } from "../dom.js";
import { factsBesides, factText } from "../facts.js";
import type { Model } from "../model.js";
import { badge } from "../parts.js";
import { factOf, readable, type SiteData, stateOf, statusOf, typeOf } from "../site.js";

export interface TableColumn {
  /** Its name in the address. */
  id: string;
  name: string;
  hint?: string;
  /** In pixels. The URL takes whatever is left, if that is more. */
  width: number;
  numeric?: boolean;
  /** The column is shown unasked if the table is at least this wide. */
  shownFrom?: number;
  /** What is sorted by unless there is a `key`. */
  value(node: number): FactValue;
  key?(node: number): number;
  cell(node: number): (Node | string)[];
}

function urlCell(site: SiteData, node: number): Node[] {
  const url = site.urls[node];
  const origin = url.startsWith(`${site.origin}/`) ? site.origin : "";
  return [
    tail(el("i", {}, readable(site, origin)), readable(site, url.slice(origin.length))),
    el("small", {}, site.titles[node]),
  ];
}

type Plain = Omit<TableColumn, "cell" | "width"> & { width?: number };

function plain(column: Plain, textOf = (value: FactValue) => String(value)): TableColumn {
  const cell = (node: number) => {
    const value = column.value(node);
    return value === null ? [] : [textOf(value)];
  };
  return { width: column.numeric ? Math.max(48, 8 * column.name.length + 18) : 240, ...column, cell };
}

const amounts = (column: Plain) => plain({ numeric: true, ...column }, (value) => digits(Number(value)));

const FACT_LAYOUTS = new Map<string, Partial<TableColumn>>([
  ["noindex", { width: 72 }],
  ["lang", { width: 84 }],
  ["words", { shownFrom: 1000 }],
  ["page_rank", { shownFrom: 1000 }],
  ["response_time", { shownFrom: 1000 }],
]);

function factColumn(site: SiteData, fact: CsvColumn): TableColumn {
  const { id, label, type } = fact;
  // Commas separate the columns in the address.
  const column = { id: id.replaceAll(",", " "), name: label, numeric: type === "int" || type === "double" };
  return plain({ ...column, ...FACT_LAYOUTS.get(id), value: (node) => factOf(site, node, fact) }, (value) =>
    factText(site, value),
  );
}

export function tableColumns({ site, findings }: Model): TableColumn[] {
  const clicks = (node: number) => (site.depth[node] === NO_DEPTH ? null : site.depth[node]);
  const own: TableColumn[] = [
    {
      id: "url",
      name: "URL",
      width: 170,
      shownFrom: 0,
      value: (node) => site.urls[node],
      cell: (node) => urlCell(site, node),
    },
    {
      id: "status",
      name: "Status",
      width: 104,
      shownFrom: 0,
      value: (node) => statusOf(site, node),
      key: (node) => (site.state[node] * 1000 + site.status[node]) * 100 + site.reason[node],
      cell: (node) => [badge(site, node)],
    },
    plain({ id: "state", name: "State", width: 70, value: (node) => stateOf(site, node) }),
    plain({ id: "type", name: "Type", width: 130, shownFrom: 820, value: (node) => typeOf(site, node) || null }),
    amounts({ id: "clicks", name: "Clicks", hint: "Clicks from the start", shownFrom: 620, value: clicks }),
    amounts({ id: "links_in", name: "In", hint: "URLs that link here", shownFrom: 440, value: (n) => site.linksIn[n] }),
    amounts({ id: "links_out", name: "Out", hint: "URLs linked to", shownFrom: 620, value: (n) => site.linksOut[n] }),
    ...(findings
      ? [amounts({ id: "findings", name: "Findings", shownFrom: 700, value: (n) => findings.perNode[n] })]
      : []),
    plain({ id: "title", name: "Title", value: (node) => site.titles[node] || null }),
  ];
  const ids = own.map(({ id }) => id);
  return [...own, ...factsBesides(site, ids).map((fact) => factColumn(site, fact))];
}

/** Rows without a value come last in both directions. */
export function sortedNodes(size: number, column: TableColumn, sign: number): Int32Array {
  const nodes = Array.from({ length: size }, (_, node) => node);
  const keys = nodes.map(column.key ?? column.value);
  const compare = (a: FactValue, b: FactValue) => {
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return a < b ? -sign : a > b ? sign : 0;
  };
  return Int32Array.from(nodes.sort((a, b) => compare(keys[a], keys[b])));
}
