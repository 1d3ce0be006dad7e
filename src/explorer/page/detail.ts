import { count, digits } from "../../util/text.js";
import { FLAGS } from "../data.js";
import { button, el, iconButton } from "./dom.js";
import type { Model } from "./model.js";
import { badge, nodeButton, note, section } from "./parts.js";
import {
  clickPath,
  linksIn,
  linksOut,
  readable,
  reasonOf,
  type SiteData,
  shortName,
  stateOf,
  statusOf,
  typeOf,
} from "./site.js";

const FIRST_LINES = 8;
const MORE_LINES = 200;

/** Shows the selected node's status, click path and links. */
export function detailPane(model: Model): HTMLElement {
  const pane = el("aside", { class: "detail", "aria-label": "Details", tabindex: -1, hidden: "" });
  let opener: Element | null = null;
  model.on("select", (from) => {
    const focusedHere = pane.contains(document.activeElement);
    if (!focusedHere) opener = document.activeElement;
    pane.hidden = model.selected < 0;
    pane.replaceChildren(...(pane.hidden ? [] : details(model, model.selected)));
    pane.scrollTop = 0;
    // The map and the table keep the focus, so that the arrow keys continue from there.
    if (!pane.hidden && from === "") pane.focus();
    else if (pane.hidden && focusedHere && opener instanceof HTMLElement) opener.focus();
  });
  return pane;
}

function details(model: Model, node: number): HTMLElement[] {
  const { site } = model;
  const url = site.urls[node];
  const address =
    /^https?:\/\//i.test(url) && reasonOf(site, node) !== "invalid"
      ? el("a", { class: "address", href: url, target: "_blank", rel: "noopener noreferrer" }, readable(url))
      : el("span", { class: "address" }, readable(url));
  const facts = [
    stateOf(site, node),
    site.status[node] > 0 && statusOf(site, node) !== String(site.status[node]) && `HTTP ${site.status[node]}`,
    typeOf(site, node),
    `depth\u00a0${digits(site.depth[node])}`,
    site.flags[node] & FLAGS.deadEnd && "dead end",
  ];
  return [
    el(
      "header",
      {},
      el("h2", { dir: "auto" }, site.titles[node] || shortName(site, node)),
      iconButton("×", "Close details", () => model.select(-1)),
    ),
    address,
    el("p", { class: "facts" }, badge(site, node), " ", facts.filter(Boolean).join(" · ")),
    pathSection(model, node),
    linkSection(model, "Links in", linksIn(site, node), site.linksIn[node]),
    linkSection(model, "Links out", linksOut(site, node), site.linksOut[node]),
  ];
}

function pathSection(model: Model, node: number): HTMLElement {
  const { site } = model;
  const path = clickPath(site, node);
  return section("Click path", undefined, lines(model, path, "path", 3 * FIRST_LINES), note(pathNote(site, path)));
}

function pathNote(site: SiteData, path: number[]): string {
  if (path.some((step) => site.flags[step] & FLAGS.gap)) return "Some steps of this path are folded away.";
  if (site.flags[path[0]] & FLAGS.orphan) return "No click leads here from the start: the path begins at an orphan.";
  if (path.length === 1) return "The crawl started here.";
  const clicks = path.slice(0, -1).filter((step) => stateOf(site, step) !== "redirect").length;
  return `${count(clicks, "click")} from the start.`;
}

function linkSection(model: Model, name: string, nodes: ArrayLike<number>, total: number): HTMLElement {
  const unlisted = total - nodes.length;
  return section(
    name,
    total,
    total === 0 ? note("None.") : lines(model, nodes, "links", FIRST_LINES),
    unlisted > 0 && note(`${count(unlisted, "link")} folded away: the site is too large to list them all.`),
  );
}

/** A page may have 100,000 links in, so the list grows on request. */
function lines(model: Model, nodes: ArrayLike<number>, kind: string, first: number): HTMLElement {
  const list = el("ol", { class: kind });
  const grow = (amount: number) => {
    const end = Math.min(nodes.length, list.children.length + amount);
    for (let at = list.children.length; at < end; at++) list.append(el("li", {}, nodeButton(model, nodes[at])));
    const left = nodes.length - end;
    more.hidden = left === 0;
    more.textContent = `Show ${left > MORE_LINES ? `${MORE_LINES} more of ${digits(left)}` : `${left} more`}`;
  };
  const more = button({ class: "more" }, () => {
    const next = list.children.length;
    grow(MORE_LINES);
    list.children[next].querySelector("button")?.focus();
  });
  grow(first);
  return el("div", {}, list, more);
}
