import { button, el, iconButton } from "../dom.js";
import type { Model, Panel } from "../model.js";
import { switchOf } from "../parts.js";
import { byClicks, byFolders, type Hierarchy, TOP } from "./hierarchy.js";
import { MapView } from "./view.js";

const NESTINGS = [
  { id: "folders", name: "Folders", title: "Nest the URLs by their folders", build: byFolders },
  { id: "clicks", name: "Clicks", title: "Nest each URL under the page before it on its click path", build: byClicks },
];

export function mapPanel(model: Model): Panel {
  const built: Hierarchy[] = [];
  const hierarchy = (index: number) => {
    built[index] ??= NESTINGS[index].build(model.site);
    return built[index];
  };
  const first = hasFolders(hierarchy(0), model) ? 0 : 1;
  const view = new MapView(model, hierarchy(first));
  const nesting = switchOf("Nest by", NESTINGS, (nest) => model.update({ nest }));
  const empty = el("p", { class: "empty", hidden: "" }, "Nothing matches.");
  model.whenShown("map", ["filter", "nest"], () => {
    const named = NESTINGS.findIndex(({ id }) => id === model.view.nest);
    const chosen = named < 0 ? first : named;
    nesting.show(NESTINGS[chosen].id);
    view.restart(hierarchy(chosen));
    empty.hidden = model.matches.length > 0 || (!model.view.q && !model.facet);
  });

  const tools = el(
    "div",
    { class: "tools" },
    nesting.element,
    el("p", { class: "note" }, "A box counts the URLs in it, broken ones in red. Click to unfold."),
    iconButton("−", "Zoom out", () => view.zoom(0.8)),
    iconButton("+", "Zoom in", () => view.zoom(1.25)),
    button({ class: "icon", title: "Show all that is unfolded" }, () => view.fit(), "Fit"),
  );
  return { id: "map", name: "Map", element: el("div", { class: "map" }, view.element, empty, tools) };
}

/** Where nearly all pages lie side by side in one folder, their links tell more than their URLs. */
function hasFolders(folders: Hierarchy, model: Model): boolean {
  folders.weigh(model);
  let [part] = folders.children(TOP);
  while (folders.children(part).length === 1) [part] = folders.children(part);
  const loose = folders.children(part).filter((child) => folders.weight[child] === 1).length;
  return loose < 0.8 * (folders.weight[part] - 1);
}
