// Pieces that several panels show.
import { digits } from "../../util/text.js";
import { button, el, tail } from "./dom.js";
import type { Model } from "./model.js";
import { readable, type SiteData, shortName, stateOf, statusOf } from "./site.js";

export function dot(state: string): HTMLElement {
  return el("span", { class: `dot ${state}`, "aria-hidden": true });
}

export function badge(site: SiteData, node: number): HTMLElement {
  const state = stateOf(site, node);
  return el("span", { class: `badge ${state}`, title: state }, statusOf(site, node));
}

/** A line that selects a node. It shows the note after the name, or else the status of a node that is not ok. */
export function nodeButton(model: Model, node: number, note?: string): HTMLElement {
  const { site } = model;
  const state = stateOf(site, node);
  return button(
    { class: "line", title: readable(site.urls[node]) },
    () => model.select(node),
    dot(state),
    tail(shortName(site, node)),
    note === undefined ? state !== "ok" && badge(site, node) : el("span", { class: "amount" }, note),
  );
}

export function section(name: string, amount: number | undefined, ...children: (Node | false)[]): HTMLElement {
  const heading = el("h3", {}, name, amount !== undefined && " ", amount !== undefined && el("b", {}, digits(amount)));
  return el("section", { "aria-label": name }, heading, ...children);
}

export function note(text: string): HTMLElement {
  return el("p", { class: "note" }, text);
}
