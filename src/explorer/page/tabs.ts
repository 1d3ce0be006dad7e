import { button, el } from "./dom.js";
import type { Model, Panel } from "./model.js";

/** From this size on, as in style/widths.css, the summary stands beside the other panels and has no tab. */
export const wide = matchMedia("(min-width: 900px) and (min-height: 500px)");

export interface Tabs {
  element: HTMLElement;
  add(panel: Panel): void;
  /** The tab to show for the one that is wanted. */
  resolve(wanted: string): string;
}

/** It must be made before the panels, so that a panel is in sight by the time that it hears of a change. */
export function tabList(model: Model): Tabs {
  const tabs = new Map<Panel, HTMLButtonElement>();
  const element = el("div", { role: "tablist", class: "switch", "aria-label": "View" });
  const resolve = (wanted: string) => {
    const exists = [...tabs.keys()].some(({ id }) => id === wanted) && !(wanted === "summary" && wide.matches);
    return exists ? wanted : model.findings?.report.overview ? "overview" : model.findings ? "findings" : "map";
  };
  model.on(["tab"], () => {
    for (const [panel, tab] of tabs) {
      const isCurrent = panel.id === model.view.tab;
      panel.element.classList.toggle("current", isCurrent);
      tab.setAttribute("aria-selected", String(isCurrent));
      tab.tabIndex = isCurrent ? 0 : -1;
    }
  });
  wide.addEventListener("change", () => model.update({ tab: resolve(model.view.tab) }, "layout"));
  element.addEventListener("keydown", ({ key, target, altKey, metaKey }) => {
    if ((key !== "ArrowLeft" && key !== "ArrowRight") || altKey || metaKey) return;
    const visible = [...tabs.values()].filter((tab) => tab.offsetWidth > 0);
    const step = key === "ArrowRight" ? 1 : visible.length - 1;
    const next = visible[(visible.indexOf(target as HTMLButtonElement) + step) % visible.length];
    next.click();
    next.focus();
  });

  function add(panel: Panel): void {
    const { id, name } = panel;
    panel.element.id = id;
    panel.element.classList.add("panel");
    panel.element.setAttribute("role", "tabpanel");
    panel.element.setAttribute("aria-label", name);
    const tab = button({ role: "tab", id: `tab-${id}`, "aria-controls": id }, () => model.update({ tab: id }), name);
    tabs.set(panel, tab);
    element.append(tab);
  }
  return { element, add, resolve };
}
