import { STATES } from "../../core/records.js";
import { messageOf } from "../../util/errors.js";
import { count, digits } from "../../util/text.js";
import { detailPane } from "./detail.js";
import { button, byId, el, iconButton } from "./dom.js";
import { findingsPanel, loadFindings } from "./findings.js";
import { mapPanel } from "./map/panel.js";
import { Model, type Panel } from "./model.js";
import { dot } from "./parts.js";
import { loadSite, type SiteData } from "./site.js";
import { summaryPanel } from "./summary.js";
import { tablePanel } from "./table.js";

/** From this width on, as in style/widths.css, the summary stands beside the other panels and has no tab. */
const wide = matchMedia("(min-width: 900px)");

function start(site: SiteData): void {
  const model = new Model(site);
  const panels = [summaryPanel(model), mapPanel(model), tablePanel(model)];
  const findings = loadFindings();
  if (findings) panels.push(findingsPanel(model, findings));
  const tabs = tabList(model, panels);
  byId("subtitle").textContent = site.titles[site.state.indexOf(STATES.indexOf("ok"))] ?? "";
  byId("top").append(iconButton("◐", "Switch between light and dark", switchTheme));
  byId("app").replaceChildren(
    el(
      "div",
      { class: "notices" },
      ...[...notices(site), ...(findings?.gaps ?? [])].map((text) => el("p", { role: "note" }, text)),
    ),
    el("div", { class: "toolbar" }, tabs.element, filters(model)),
    ...panels.map(({ element }) => element),
    detailPane(model),
  );
  model.show(findings ? "findings" : "map");
  wireSearch(model, tabs.current);
}

function notices({ size, links, summary }: SiteData): string[] {
  const texts: string[] = [];
  if (!summary.finished) texts.push("This crawl is not finished: pending nodes were not yet requested.");
  if (size < summary.size || links.length < summary.links) {
    texts.push(
      `This site is too large for one page, so it is folded: ${digits(size)} of ${count(summary.size, "node")} and ` +
        `${digits(links.length)} of ${count(summary.links, "link")} are listed. The summary and the map count them all.`,
    );
  }
  return texts;
}

function tabList(model: Model, panels: Panel[]): { element: HTMLElement; current(): string } {
  let current = "";
  const tabs = panels.map(({ id, name, element }) => {
    element.id = id;
    element.classList.add("panel");
    element.setAttribute("role", "tabpanel");
    element.setAttribute("aria-label", name);
    return button({ role: "tab", id: `tab-${id}`, "aria-controls": id }, () => model.show(id), name);
  });
  model.on("show", (id) => {
    current = id;
    panels.forEach((panel, index) => {
      panel.element.classList.toggle("current", panel.id === id);
      tabs[index].setAttribute("aria-selected", String(panel.id === id));
      tabs[index].tabIndex = panel.id === id ? 0 : -1;
    });
  });
  wide.addEventListener("change", () => current === "summary" && model.show("map"));
  const element = el("div", { role: "tablist", class: "switch", "aria-label": "View" }, ...tabs);
  element.addEventListener("keydown", ({ key, target }) => {
    if (key !== "ArrowLeft" && key !== "ArrowRight") return;
    const visible = tabs.filter((tab) => tab.offsetWidth > 0);
    const step = key === "ArrowRight" ? 1 : visible.length - 1;
    const next = visible[(visible.indexOf(target as HTMLButtonElement) + step) % visible.length];
    next.click();
    next.focus();
  });
  return { element, current: () => current };
}

function filters(model: Model): HTMLElement {
  const { summary } = model.site;
  const chips = STATES.map((state, index) => {
    const amount = el("b", {}, digits(summary.states[index]));
    const chip = button({ class: `chip ${state}` }, () => model.toggleState(index), dot(state), `${state} `, amount);
    chip.hidden = summary.states[index] === 0;
    return chip;
  });
  const facet = button({ class: "chip facet", title: "Remove this filter" }, () => model.setFacet(undefined));
  const matches = el("span", { role: "status", class: "matches" });
  const clear = button({ class: "more" }, () => model.reset(), "Clear");
  const update = () => {
    for (const [index, chip] of chips.entries()) chip.setAttribute("aria-pressed", String(model.states.has(index)));
    facet.hidden = !model.facet;
    facet.textContent = `${model.facet?.label ?? ""} ×`;
    matches.textContent = model.filtered ? count(model.matches.length, "match", "matches") : "";
    clear.hidden = !model.filtered;
  };
  model.on("filter", update);
  update();
  return el("div", { role: "group", class: "filters", "aria-label": "Filters" }, facet, ...chips, matches, clear);
}

function wireSearch(model: Model, currentPanel: () => string): void {
  const box = byId("search") as HTMLInputElement;
  const grid = byId("table").firstElementChild as HTMLElement;
  /** Where the reader was before the search took them to the table. */
  let before = currentPanel();
  const search = () => {
    if (model.query === "") before = currentPanel();
    model.search(box.value);
    model.show(model.query === "" || before === "findings" ? before : "table");
  };
  box.addEventListener("input", search);
  // The box is there before the data is unpacked, and may already hold something.
  if (box.value !== "") search();
  model.on("filter", () => {
    if (box.value.trim() !== model.query) box.value = model.query;
  });
  box.addEventListener("keydown", (event) => {
    if (event.isComposing || (event.key !== "ArrowDown" && event.key !== "Enter")) return;
    event.preventDefault();
    model.show("table");
    grid.focus();
    if (event.key === "Enter") grid.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
  });
  document.addEventListener("keydown", (event) => {
    if (event.target === box && box.value !== "") return;
    if (event.key === "Escape") model.select(-1);
    if (event.key === "/" && event.target !== box) {
      event.preventDefault();
      box.focus();
      box.select();
    }
  });
}

function switchTheme(): void {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
}

loadSite()
  .then(start)
  .catch((error) => {
    const remedy = "Export it again, or open it in a current browser.";
    byId("app").replaceChildren(el("p", { class: "empty" }, `Cannot read this page: ${messageOf(error)} ${remedy}`));
    console.error(error);
  });
