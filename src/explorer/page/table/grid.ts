import { button, clamp, el } from "../dom.js";
import type { Model } from "../model.js";
import type { TableColumn } from "./columns.js";

/** These must match style/table.css. */
const ROW_HEIGHT = 46;
const COLUMN_GAP = 10;
const ROW_PADDING = 12;
const OVERSCAN_ROWS = 6;

/** The rows of the table. It is virtualised: only the visible rows have elements. */
export class Grid {
  readonly #head = el("div", { role: "row", class: "row head", "aria-rowindex": 1 });
  readonly #body = el("div", { role: "rowgroup", class: "rows" });
  readonly element = el(
    "div",
    { role: "grid", class: "grid", "aria-label": "URLs", tabindex: 0 },
    this.#head,
    this.#body,
  );
  readonly #model: Model;
  readonly #sortBy: (column: TableColumn) => void;
  readonly #shown = new Map<number, HTMLElement>();
  #columns: readonly TableColumn[] = [];
  #rows: Int32Array = new Int32Array(0);
  #cursor = 0;

  constructor(model: Model, sortBy: (column: TableColumn) => void) {
    this.#model = model;
    this.#sortBy = sortBy;
    this.element.addEventListener("keydown", (event) => {
      if (event.target === this.element && this.#press(event.key)) event.preventDefault();
    });
    this.element.addEventListener("scroll", () => this.#draw(), { passive: true });
  }

  setColumns(columns: readonly TableColumn[], sort: string): void {
    // The headings are kept where possible, because one of them may have the focus.
    if (columns.map(({ id }) => id).join() !== this.#columns.map(({ id }) => id).join()) {
      this.#columns = columns;
      const width = columns.reduce((sum, column) => sum + column.width + COLUMN_GAP, 2 * ROW_PADDING - COLUMN_GAP);
      this.element.style.setProperty("--width", `${width}px`);
      const sorter = (column: TableColumn) =>
        button({ title: column.hint ?? "" }, () => this.#sortBy(column), column.name);
      this.#head.replaceChildren(...columns.map((column) => cellOf("columnheader", column, [sorter(column)])));
      this.#clear();
    }
    for (const [at, { id }] of columns.entries()) {
      this.#head.children[at].ariaSort = sort === id ? "ascending" : sort === `-${id}` ? "descending" : null;
    }
    this.#draw();
  }

  setRows(rows: Int32Array): void {
    this.#rows = rows;
    this.#cursor = 0;
    this.#clear();
    this.#body.style.height = `${rows.length * ROW_HEIGHT}px`;
    this.element.setAttribute("aria-rowcount", String(rows.length + 1));
    this.element.scrollTop = 0;
    this.#draw();
  }

  showSelection(): void {
    const index = this.#rows.indexOf(this.#model.selected);
    if (index >= 0) this.#moveTo(index);
    else this.#draw();
  }

  enter(open: boolean): void {
    this.element.focus();
    this.#press("Home");
    if (open) this.#press("Enter");
  }

  #clear(): void {
    this.#shown.clear();
    this.#body.replaceChildren();
  }

  #makeRow(index: number): HTMLElement {
    const node = this.#rows[index];
    const cells = this.#columns.map((column) => cellOf("gridcell", column, column.cell(node)));
    const row = el("div", { role: "row", class: "row", id: `row-${index}`, "aria-rowindex": index + 2 }, ...cells);
    row.style.top = `${index * ROW_HEIGHT}px`;
    row.addEventListener("click", () => this.#model.select(node, "table"));
    return row;
  }

  #draw(): void {
    const { element: grid } = this;
    const [shown, rows] = [this.#shown, this.#rows];
    const from = Math.max(0, Math.floor(grid.scrollTop / ROW_HEIGHT) - OVERSCAN_ROWS);
    const to = Math.min(rows.length, Math.ceil((grid.scrollTop + grid.clientHeight) / ROW_HEIGHT) + OVERSCAN_ROWS);
    for (const [index, row] of shown) {
      if (index >= from && index < to) continue;
      row.remove();
      shown.delete(index);
    }
    for (let index = to - 1; index >= from; index--) {
      const row = shown.get(index) ?? this.#body.insertBefore(this.#makeRow(index), shown.get(index + 1) ?? null);
      shown.set(index, row);
      row.setAttribute("aria-selected", String(rows[index] === this.#model.selected));
      row.classList.toggle("cursor", index === this.#cursor);
    }
    if (shown.has(this.#cursor)) grid.setAttribute("aria-activedescendant", `row-${this.#cursor}`);
    else grid.removeAttribute("aria-activedescendant");
  }

  #moveTo(index: number): void {
    const { element: grid } = this;
    this.#cursor = clamp(index, 0, this.#rows.length - 1);
    const top = this.#cursor * ROW_HEIGHT;
    grid.scrollTop = clamp(grid.scrollTop, top + ROW_HEIGHT + this.#head.offsetHeight - grid.clientHeight, top);
    this.#draw();
  }

  /** Handles the keys of a grid, and returns false for any other key. */
  #press(key: string): boolean {
    const { length } = this.#rows;
    if (length === 0) return false;
    const page = Math.max(1, Math.floor(this.element.clientHeight / ROW_HEIGHT) - 1);
    const steps: Record<string, number | undefined> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      End: length,
      Home: -length,
    };
    const step = steps[key];
    if (step !== undefined) this.#moveTo(this.#cursor + step);
    else if (key === "Enter" || key === " ") this.#model.select(this.#rows[this.#cursor], "table");
    else return false;
    return true;
  }
}

function cellOf(role: string, { id, numeric, width }: TableColumn, content: (Node | string)[]): HTMLElement {
  const cell = el("div", { role, class: id === "url" ? "url" : numeric ? "number" : "text" }, ...content);
  cell.style.width = `${width}px`;
  if (typeof content[0] === "string" && !numeric) cell.title = content[0];
  return cell;
}
