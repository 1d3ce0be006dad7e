import { showHosts } from "../../url/display.js";
import { messageOf } from "../../util/errors.js";
import { count, digits } from "../../util/text.js";
import { followAddress } from "./address.js";
import { detailPane } from "./detail.js";
import { byId, el, iconButton } from "./dom.js";
import { matchCount, stateFilters } from "./filters.js";
import { loadFindings } from "./findings/findings.js";
import { findingsPanel } from "./findings/panel.js";
import { mapPanel } from "./map/panel.js";
import { Model, type Panel } from "./model.js";
import { overviewPanel } from "./overview.js";
import { toast } from "./share.js";
import { homeTitle, loadSite, type SiteData } from "./site.js";
import { summaryPanel } from "./summary.js";
import { tablePanel } from "./table/panel.js";
import { tabList } from "./tabs.js";

const THEME_KEY = "sitetrie-theme";

async function start(): Promise<void> {
  withStorage((storage) => setTheme(storage.getItem(THEME_KEY)));
  const site = await loadSite();
  const findings = await loadFindings(site);
  const model = new Model(site, findings);
  const tabs = tabList(model);
  const details = detailPane(model);
  const panels = [summaryPanel(model), mapPanel(model), tablePanel(model)];
  if (findings) panels.splice(1, 0, findingsPanel(model, findings));
  if (findings?.report.overview) panels.unshift(overviewPanel(model, findings, findings.report.overview));
  for (const panel of panels) tabs.add(panel);
  byId("subtitle").textContent = homeTitle(site);
  byId("top").append(iconButton("◐", "Switch between light and dark", switchTheme));
  const notes = notices(site).map((text) => el("p", { role: "note" }, showHosts(site.hostNames, text)));
  byId("app").replaceChildren(
    el("div", { class: "notices", ...(notes.length > 0 && { tabindex: 0 }) }, ...notes),
    el("div", { class: "toolbar" }, tabs.element, stateFilters(model), matchCount(model)),
    ...panels.map(({ element }) => element),
    details,
    toast,
  );
  const box = byId("search") as HTMLInputElement;
  // The box is there before the data is unpacked, and may already hold something.
  const typed = document.activeElement === box ? box.value : "";
  wireSearch(model, box, panels);
  followAddress(model, tabs.resolve);
  box.value = typed || model.view.q;
  if (typed) box.dispatchEvent(new Event("input"));
}

function notices({ size, links, summary }: SiteData): string[] {
  if (size === summary.size && links.length === summary.links) return summary.notices;
  const folded =
    `This site is too large for one page, so it is folded: ${digits(size)} of ${count(summary.size, "URL")} and ` +
    `${digits(links.length)} of ${count(summary.links, "distinct link")} are listed. The summary and the map count them all.`;
  return [...summary.notices, folded];
}

function wireSearch(model: Model, box: HTMLInputElement, panels: Panel[]): void {
  /** The tab that the search took the reader away from. */
  let origin = "";
  const resultsTab = () => (["findings", "overview"].includes(model.view.tab) ? "findings" : "table");
  box.addEventListener("input", () => {
    const q = box.value.trim();
    origin ||= model.view.tab;
    model.update({ q, tab: q ? resultsTab() : origin }, "search");
  });
  model.on(["tab", "filter"], (from) => {
    if (from !== "search") origin = "";
    if (box.value.trim() !== model.view.q) box.value = model.view.q;
  });
  box.addEventListener("keydown", (event) => {
    if (event.isComposing || (event.key !== "ArrowDown" && event.key !== "Enter")) return;
    event.preventDefault();
    model.update({ tab: resultsTab() });
    panels.find(({ id }) => id === model.view.tab)?.enter?.(event.key === "Enter");
  });
  document.addEventListener("keydown", (event) => {
    if (event.target === box && box.value !== "") return;
    if (event.key === "Escape" && !document.querySelector(":popover-open")) model.select(-1);
    if (event.key === "/" && event.target !== box) {
      event.preventDefault();
      box.focus();
      box.select();
    }
  });
}

function withStorage(use: (storage: Storage) => void): void {
  try {
    use(localStorage);
  } catch {
    // A sandboxed frame has no storage, so the theme only lasts until a reload.
  }
}

function setTheme(theme: string | null): void {
  if (theme === "light" || theme === "dark") document.documentElement.dataset.theme = theme;
}

function switchTheme(): void {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  const theme = dark ? "light" : "dark";
  setTheme(theme);
  withStorage((storage) => storage.setItem(THEME_KEY, theme));
}

start().catch((error) => {
  const remedy = "Export it again, or open it in a current browser.";
  byId("app").replaceChildren(el("p", { class: "empty" }, `Cannot read this page: ${messageOf(error)} ${remedy}`));
  console.error(error);
});
