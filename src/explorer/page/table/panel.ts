import { csvRow } from "../../../util/csv.js";
import { el } from "../dom.js";
import type { Model, Panel } from "../model.js";
import { downloadButton, linkButton } from "../share.js";
import { factOf } from "../site.js";
import { listOf, toggled } from "../view.js";
import { sortedNodes, type TableColumn, tableColumns } from "./columns.js";
import { Grid } from "./grid.js";

const INCOMPLETE =
  "The site is too large for this page, so the file is incomplete. Export the crawl as CSV to get all of it.";

export function tablePanel(model: Model): Panel {
  const { site } = model;
  const all = tableColumns(model);
  let columns: TableColumn[] = [];
  let rows = model.matches;
  let sorted: { sort: string; nodes: Int32Array } | undefined;

  /** A second click reverses the order, and a third restores the order of the crawl or the search. */
  const grid = new Grid(model, ({ id, numeric }) => {
    const steps = numeric && id !== "clicks" && id !== "depth" ? [`-${id}`, id] : [id, `-${id}`];
    model.update({ sort: steps[steps.indexOf(model.view.sort) + 1] ?? "" });
  });
  const boxes = all.map(({ id }) => {
    const box = el("input", { type: "checkbox", ...(id === "url" && { disabled: "" }) });
    box.addEventListener("change", () => model.update({ columns: toggled(columns.map(({ id }) => id).join(","), id) }));
    return box;
  });

  /** Until the user chooses, the columns are those that fit, and the one that is sorted by. */
  function chooseColumns(): void {
    const { columns: chosen, sort } = model.view;
    const fits = ({ id, shownFrom = Infinity }: TableColumn) =>
      shownFrom <= element.clientWidth || id === sort.replace(/^-/, "");
    columns = all.filter(
      (column) => column.id === "url" || (chosen ? listOf(chosen).includes(column.id) : fits(column)),
    );
    for (const [at, box] of boxes.entries()) box.checked = columns.includes(all[at]);
    grid.setColumns(columns, sort);
  }

  function orderedRows(): Int32Array {
    const { sort } = model.view;
    const column = all.find(({ id }) => id === sort.replace(/^-/, ""));
    if (!column) return model.matches;
    if (sorted?.sort !== sort) sorted = { sort, nodes: sortedNodes(site.size, column, sort[0] === "-" ? -1 : 1) };
    const matching = new Uint8Array(site.size);
    for (const node of model.matches) matching[node] = 1;
    return sorted.nodes.filter((node) => matching[node] === 1);
  }

  /** The columns of `--format csv`, whichever of them the table shows. */
  const csvRows = (): string[] => [
    csvRow(site.csvColumns.map(({ name }) => name)),
    ...Array.from(rows, (node) => csvRow(site.csvColumns.map((column) => factOf(site, node, column)))),
  ];

  const isWhole = site.size === site.summary.size && !site.csvColumns.some(({ isClipped }) => isClipped);
  const empty = el("p", { class: "empty", hidden: "" }, "Nothing matches.");
  const labels = all.map(({ name }, at) => el("label", {}, boxes[at], name));
  const element = el(
    "div",
    { class: "table" },
    grid.element,
    empty,
    el(
      "div",
      { class: "tools" },
      el("button", { type: "button", class: "icon", popovertarget: "columns" }, "Columns"),
      el("div", { id: "columns", popover: "", role: "group", "aria-label": "Columns" }, ...labels),
      el("div", { class: "share" }, downloadButton("urls.csv", csvRows, isWhole ? "" : INCOMPLETE), linkButton(model)),
    ),
  );
  model.whenShown("table", ["filter", "table"], () => {
    chooseColumns();
    rows = orderedRows();
    grid.setRows(rows);
    empty.hidden = rows.length > 0;
  });
  model.whenShown("table", ["select"], () => grid.showSelection());
  new ResizeObserver(() => element.clientWidth > 0 && chooseColumns()).observe(element);
  return { id: "table", name: "Table", element, enter: (open) => grid.enter(open) };
}
