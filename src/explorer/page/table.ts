import { digits } from "../../util/text.js";
import { button, clamp, el, tail } from "./dom.js";
import type { Model, Panel } from "./model.js";
import { badge } from "./parts.js";
import { readable, type SiteData, stateOf, typeOf } from "./site.js";

/** This must match style/table.css. */
const ROW_HEIGHT = 46;
const OVERSCAN_ROWS = 6;

interface TableColumn {
  name: string;
  style: string;
  key(site: SiteData, node: number): string | number;
  cell(site: SiteData, node: number): (Node | string)[];
}

const amounts = (name: string, column: "depth" | "linksIn" | "linksOut"): TableColumn => ({
  name,
  style: `number ${column}`,
  key: (site, node) => site[column][node],
  cell: (site, node) => [digits(site[column][node])],
});

const TABLE_COLUMNS: TableColumn[] = [
  {
    name: "URL",
    style: "url",
    key: (site, node) => site.urls[node],
    cell(site, node) {
      const url = readable(site.urls[node]);
      const originLength = url.startsWith(`${site.origin}/`) ? site.origin.length : 0;
      return [
        tail(el("i", {}, url.slice(0, originLength)), url.slice(originLength)),
        el("small", {}, site.titles[node]),
      ];
    },
  },
  {
    name: "Status",
    style: "status",
    key: (site, node) => (site.state[node] * 1000 + site.status[node]) * 100 + site.reason[node],
    cell: (site, node) => [badge(site, node), el("small", {}, ` ${stateOf(site, node)}`)],
  },
  { name: "Type", style: "type", key: typeOf, cell: (site, node) => [typeOf(site, node)] },
  amounts("Depth", "depth"),
  amounts("In", "linksIn"),
  amounts("Out", "linksOut"),
];

/** The table is virtualised: only the visible rows have elements. */
export function tablePanel(model: Model): Panel {
  const { site } = model;
  let rows = model.matches;
  let sort: { column: TableColumn; sign: number } | undefined;
  let sorted: Int32Array | undefined;
  let cursor = 0;
  const shown = new Map<number, HTMLElement>();

  const headers = TABLE_COLUMNS.map((column) => {
    const sorter = button({}, () => sortBy(column), column.name);
    return el("div", { role: "columnheader", class: column.style }, sorter);
  });
  const head = el("div", { role: "row", class: "row head", "aria-rowindex": 1 }, ...headers);
  const body = el("div", { role: "rowgroup", class: "rows" });
  const grid = el("div", { role: "grid", class: "grid", "aria-label": "Nodes", tabindex: 0 }, head, body);
  const empty = el("p", { class: "empty", hidden: "" }, "Nothing matches.");

  /** A second click reverses the order, and a third restores the order of the crawl. */
  function sortBy(column: TableColumn): void {
    const first = column.style.includes("links") ? -1 : 1;
    if (sort?.column !== column) sort = { column, sign: first };
    else sort = sort.sign === first ? { column, sign: -first } : undefined;
    sorted = sort && order(site, column, sort.sign);
    headers.forEach((header, index) => {
      if (sort?.column !== TABLE_COLUMNS[index]) header.removeAttribute("aria-sort");
      else header.setAttribute("aria-sort", sort.sign > 0 ? "ascending" : "descending");
    });
    refill();
  }

  function refill(): void {
    rows = model.matches;
    if (sorted) {
      const matching = new Uint8Array(site.size);
      for (const node of rows) matching[node] = 1;
      rows = sorted.filter((node) => matching[node] === 1);
    }
    cursor = 0;
    shown.clear();
    body.replaceChildren();
    body.style.height = `${rows.length * ROW_HEIGHT}px`;
    grid.setAttribute("aria-rowcount", String(rows.length + 1));
    grid.scrollTop = 0;
    empty.hidden = rows.length > 0;
    draw();
  }

  function makeRow(index: number): HTMLElement {
    const node = rows[index];
    const cells = TABLE_COLUMNS.map(({ style, cell }) =>
      el("div", { role: "gridcell", class: style }, ...cell(site, node)),
    );
    const row = el("div", { role: "row", class: "row", id: `row-${index}`, "aria-rowindex": index + 2 }, ...cells);
    row.style.top = `${index * ROW_HEIGHT}px`;
    row.addEventListener("click", () => {
      cursor = index;
      model.select(node, "table");
    });
    return row;
  }

  function draw(): void {
    const from = Math.max(0, Math.floor(grid.scrollTop / ROW_HEIGHT) - OVERSCAN_ROWS);
    const to = Math.min(rows.length, Math.ceil((grid.scrollTop + grid.clientHeight) / ROW_HEIGHT) + OVERSCAN_ROWS);
    for (const [index, row] of shown) {
      if (index >= from && index < to) continue;
      row.remove();
      shown.delete(index);
    }
    for (let index = to - 1; index >= from; index--) {
      const row = shown.get(index) ?? body.insertBefore(makeRow(index), shown.get(index + 1) ?? null);
      shown.set(index, row);
      row.setAttribute("aria-selected", String(rows[index] === model.selected));
      row.classList.toggle("cursor", index === cursor);
    }
    if (shown.has(cursor)) grid.setAttribute("aria-activedescendant", `row-${cursor}`);
    else grid.removeAttribute("aria-activedescendant");
  }

  function moveTo(index: number): void {
    cursor = clamp(index, 0, rows.length - 1);
    const top = cursor * ROW_HEIGHT;
    grid.scrollTop = clamp(grid.scrollTop, top + ROW_HEIGHT + head.offsetHeight - grid.clientHeight, top);
    draw();
  }

  grid.addEventListener("keydown", (event) => {
    if (event.target !== grid || rows.length === 0) return;
    const page = Math.max(1, Math.floor(grid.clientHeight / ROW_HEIGHT) - 1);
    const steps: Record<string, number | undefined> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      End: rows.length,
      Home: -rows.length,
    };
    const step = steps[event.key];
    if (step !== undefined) moveTo(cursor + step);
    else if (event.key === "Enter" || event.key === " ") model.select(rows[cursor], "table");
    else return;
    event.preventDefault();
  });
  grid.addEventListener("scroll", draw, { passive: true });
  new ResizeObserver(draw).observe(grid);
  model.on("filter", refill);
  model.on("select", () => {
    const index = rows.indexOf(model.selected);
    if (index >= 0 && grid.clientHeight > 0) moveTo(index);
    else draw();
  });
  refill();
  return { id: "table", name: "Table", element: el("div", { class: "table" }, grid, empty) };
}

function order(site: SiteData, column: TableColumn, sign: number): Int32Array {
  const nodes = Array.from({ length: site.size }, (_, node) => node);
  const keys = nodes.map((node) => column.key(site, node));
  return Int32Array.from(nodes.sort((a, b) => (keys[a] < keys[b] ? -sign : keys[a] > keys[b] ? sign : 0)));
}
