import { type FactValue, NO_DEPTH } from "../../data.js";
import { el, tail } from "../dom.js";
import { factsBesides, factText } from "../facts.js";
import type { Model } from "../model.js";
import { badge } from "../parts.js";
import { factOf, readable, type SiteData } from "../site.js";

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
  /** What is sorted by. */
  value(node: number): FactValue;
  cell(node: number): (Node | string)[];
}

/** These come first. The others keep the order of `--format csv`. */
const LEADING = ["url", "status", "state", "type", "clicks", "links_in", "links_out", "findings"];
const LAYOUTS = new Map<string, Partial<TableColumn>>([
  ["url", { name: "URL", width: 170, shownFrom: 0 }],
  ["status", { name: "Status", width: 104, shownFrom: 0 }],
  ["state", { width: 70 }],
  ["type", { width: 130, shownFrom: 820 }],
  ["clicks", { name: "Clicks", hint: "Clicks from the start", shownFrom: 620 }],
  ["links_in", { name: "In", hint: "URLs that link here", shownFrom: 440 }],
  ["links_out", { name: "Out", hint: "URLs linked to", shownFrom: 620 }],
  ["findings", { name: "Findings", shownFrom: 700 }],
  ["noindex", { width: 72 }],
  ["lang", { width: 84 }],
  ["words", { shownFrom: 1000 }],
  ["page_rank", { shownFrom: 1000 }],
  ["response_time", { shownFrom: 1000 }],
]);

function urlCell(site: SiteData, node: number): Node[] {
  const url = site.urls[node];
  const origin = url.startsWith(`${site.origin}/`) ? site.origin : "";
  const name = tail(el("i", {}, readable(site, origin)), readable(site, url.slice(origin.length)));
  return [name, el("small", {}, site.titles[node])];
}

export function tableColumns({ site, findings }: Model): TableColumn[] {
  const statusKey = (node: number) => (site.state[node] * 1000 + site.status[node]) * 100 + site.reason[node];
  const given: (Pick<TableColumn, "id" | "value"> & Partial<TableColumn>)[] = [
    { id: "url", value: (node) => site.urls[node], cell: (node) => urlCell(site, node) },
    { id: "status", value: statusKey, cell: (node) => [badge(site, node)] },
    { id: "clicks", numeric: true, value: (node) => (site.depth[node] === NO_DEPTH ? null : site.depth[node]) },
  ];
  if (findings) given.push({ id: "findings", numeric: true, value: (node) => findings.perNode[node] });
  for (const fact of factsBesides(site, ["url", "status"])) {
    const numeric = fact.type === "int" || fact.type === "double";
    // Commas separate the columns in the address.
    given.push({ id: fact.id.replaceAll(",", " "), name: fact.label, numeric, value: (n) => factOf(site, n, fact) });
  }
  const order = [...new Set([...LEADING, ...given.map(({ id }) => id)])];
  given.sort((a, b) => order.indexOf(a.id) - order.indexOf(b.id));
  return given.map((one) => {
    const column = { name: one.id, ...one, ...LAYOUTS.get(one.id) };
    const cell = (node: number) => [factText(site, column.value(node))].filter(Boolean);
    return { width: column.numeric ? Math.max(48, 8 * column.name.length + 18) : 240, cell, ...column };
  });
}

/** A number with a sign and a currency or a unit, as in "-5", "$1,000.50", "EUR 25" and "1.299,00 €". */
const AMOUNT = /^([-−]?)(?:[A-Z]{0,3}\p{Sc}|[A-Z]{3})?\s?([-−+]?)(\.?\d[\d.,'\s]*)\D{0,12}$/u;

/** The fields of `--extract` are texts. The values of a column decide together whether its commas are decimal marks. */
function asAmounts(values: FactValue[]): FactValue[] {
  const matches = values.map((value) => (typeof value === "string" ? AMOUNT.exec(value.trim()) : null));
  const hasDecimalComma = matches.some((match) => match && /,\d\d?\s*$|\.\d{3}[.,]\d/.test(match[3]));
  return matches.map((match, at) => {
    if (!match) return values[at];
    const digits = match[3].replace(hasDecimalComma ? /[^\d,]/g : /[^\d.]/g, "").replace(",", ".");
    return Number.parseFloat(digits) * (match[1] || /[-−]/.test(match[2]) ? -1 : 1);
  });
}

/** In both directions, numbers come before texts, and rows without a value come last. */
export function sortedNodes(size: number, column: TableColumn, sign: number): Int32Array {
  const nodes = Array.from({ length: size }, (_, node) => node);
  const values = nodes.map(column.value);
  const keys = column.id.startsWith("field:") ? asAmounts(values) : values;
  const compare = (a: FactValue, b: FactValue) => {
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    if (typeof a !== typeof b) return typeof a === "number" ? -1 : 1;
    return a < b ? -sign : a > b ? sign : 0;
  };
  return Int32Array.from(nodes.sort((a, b) => compare(keys[a], keys[b])));
}
