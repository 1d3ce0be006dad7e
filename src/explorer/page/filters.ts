// The filters beside the tabs. Each tab shows only those that act on it, and counts what it lists.
import { STATES } from "../../core/records.js";
import { count, digits } from "../../util/text.js";
import { button, el } from "./dom.js";
import type { Model } from "./model.js";
import { dot } from "./parts.js";
import { listOf, NO_FILTERS, toggled } from "./view.js";

export function stateFilters(model: Model): HTMLElement {
  const { site } = model;
  const chips = STATES.map((state) =>
    button({ class: `chip ${state}` }, () => model.update({ state: toggled(model.view.state, state) })),
  );
  const facet = button({ class: "chip facet", title: "Remove this filter" }, () => model.update({ show: "" }));
  const element = el("div", { role: "group", class: "filters", "aria-label": "Filters" }, facet, ...chips);
  model.on(["tab", "filter"], () => {
    const { tab, q, state: chosen } = model.view;
    element.hidden = tab !== "map" && tab !== "table";
    if (element.hidden) return;
    let amounts = site.summary.states;
    if (q || model.facet) {
      amounts = STATES.map(() => 0);
      for (const node of model.found) amounts[site.state[node]]++;
    }
    for (const [index, state] of STATES.entries()) {
      const isPressed = listOf(chosen).includes(state);
      chips[index].replaceChildren(dot(state), `${state} `, el("b", {}, digits(amounts[index])));
      chips[index].setAttribute("aria-pressed", String(isPressed));
      chips[index].hidden = amounts[index] === 0 && !isPressed;
    }
    facet.hidden = !model.facet;
    facet.textContent = `${model.facet?.label ?? ""} ×`;
  });
  return element;
}

export function matchCount(model: Model): HTMLElement {
  const status = el("span", { role: "status" });
  const clear = button({ class: "more" }, () => model.update(NO_FILTERS), "Clear");
  model.on(["tab", "filter", "findings"], () => {
    status.textContent = matchText(model);
    clear.hidden = status.textContent === "";
  });
  return el("div", { class: "matches" }, status, clear);
}

function matchText(model: Model): string {
  const { view, findings, site } = model;
  if (view.tab === "summary" || view.tab === "overview") return "";
  if (view.tab === "findings" && findings) {
    if (!view.q && !view.rule && !view.only) return "";
    return `${digits(findings.filter(view).matches.length)} of ${count(findings.size, "finding")}`;
  }
  return view.q || view.state || model.facet ? `${digits(model.matches.length)} of ${count(site.size, "URL")}` : "";
}
