// Pieces that several panels show.
import { digits } from "../../util/text.js";
import { button, type Child, el, tail } from "./dom.js";
import type { Model } from "./model.js";
import { readable, type SiteData, shortName, stateOf, statusOf } from "./site.js";

const MORE_LINES = 500;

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
    { class: "line", title: readable(site, site.urls[node]) },
    () => model.select(node),
    dot(state),
    tail(shortName(site, node)),
    note === undefined ? state !== "ok" && badge(site, node) : el("span", { class: "amount" }, note),
  );
}

export function section(name: string, amount: number | undefined, ...children: Child[]): HTMLElement {
  const heading = el("h3", {}, name, amount !== undefined && " ", amount !== undefined && el("b", {}, digits(amount)));
  return el("section", { "aria-label": name }, heading, ...children);
}

export function note(text: string): HTMLElement {
  return el("p", { class: "note" }, text);
}

/** A list may have 100,000 items, so it shows the `first` ones and grows on request. */
export function growingList<T>(
  className: string,
  items: ArrayLike<T>,
  render: (item: T) => Child[],
  first: number,
  step = MORE_LINES,
): HTMLElement {
  const list = el("ol", { class: className });
  const grow = (amount: number) => {
    const start = list.childElementCount;
    const end = Math.min(items.length, start + amount);
    for (let at = start; at < end; at++) list.append(el("li", {}, ...render(items[at])));
    const left = items.length - end;
    more.hidden = left === 0;
    more.textContent = `Show ${left > step ? `${step} more of ${digits(left)}` : `${left} more`}`;
  };
  const more = button({ class: "more" }, () => {
    const next = list.childElementCount;
    grow(step);
    list.children[next].querySelector<HTMLElement>("button, [role=button]")?.focus();
  });
  // A button for one more line would take the room of that line.
  grow(items.length === first + 1 ? items.length : first);
  return el("div", {}, list, more);
}

/** A row of buttons of which one is pressed. `show` presses the one with that id. */
export function switchOf<Id extends string>(
  label: string,
  choices: readonly { id: Id; name: string; title: string }[],
  choose: (id: Id) => void,
): { element: HTMLElement; show(id: Id): void } {
  const buttons = choices.map(({ id, name, title }) => button({ title }, () => choose(id), name));
  return {
    element: el("div", { role: "group", class: "switch", "aria-label": label }, ...buttons),
    show(chosen) {
      for (const [at, { id }] of choices.entries()) buttons[at].setAttribute("aria-pressed", String(id === chosen));
    },
  };
}
