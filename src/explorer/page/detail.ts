import { hostOf } from "../../url/address.js";
import { hasPlaceholderOrigin } from "../../url/mounts.js";
import { count, digits } from "../../util/text.js";
import { FLAGS, NO_DEPTH } from "../data.js";
import { type Child, el, iconButton } from "./dom.js";
import { factsBesides, factText } from "./facts.js";
import { findingSections } from "./findings/sections.js";
import type { Model } from "./model.js";
import { badge, growingList, nodeButton, note, section } from "./parts.js";
import {
  cellOf,
  clickPath,
  factOf,
  has,
  type Link,
  linksIn,
  linksOut,
  linkText,
  readable,
  reasonOf,
  redirectsTo,
  type SiteData,
  shortName,
  stateOf,
  statusOf,
  typeOf,
  urlsOfPage,
} from "./site.js";

const FIRST_LINES = 8;
const SHOWN_ELSEWHERE = "url title depth state status reason type parent links_in links_out".split(" ");

/** Shows the selected node's status, findings, facts, click path and links. */
export function detailPane(model: Model): HTMLElement {
  const pane = el("aside", { class: "detail", "aria-label": "Details", tabindex: -1, hidden: "" });
  let opener: Element | null = null;
  model.on(["select"], (from) => {
    const focusedHere = pane.contains(document.activeElement);
    if (!focusedHere) opener = document.activeElement;
    pane.hidden = model.selected < 0;
    pane.replaceChildren(pane.hidden ? "" : el("div", {}, ...details(model, model.selected)));
    pane.scrollTop = 0;
    // The map and the table keep the focus, so that the arrow keys continue from there.
    if (!pane.hidden && from === "") pane.focus();
    else if (pane.hidden && focusedHere && opener instanceof HTMLElement) opener.focus();
  });
  return pane;
}

function details(model: Model, node: number): Child[] {
  const { site } = model;
  const url = site.urls[node];
  const urls = new Set(urlsOfPage(site, node));
  const redirects = redirectsTo(site, node);
  const indirect = linksIn(site, redirects).filter(([source]) => !has(site, source, FLAGS.redirect));
  const address =
    /^https?:\/\//i.test(url) && reasonOf(site, node) !== "invalid" && !hasPlaceholderOrigin(url)
      ? el("a", { class: "address", href: url, target: "_blank", rel: "noopener noreferrer" }, readable(site, url))
      : el("span", { class: "address" }, readable(site, url));
  const traits = [
    stateOf(site, node),
    site.status[node] > 0 && statusOf(site, node) !== String(site.status[node]) && `HTTP ${site.status[node]}`,
    typeOf(site, node),
    site.depth[node] !== NO_DEPTH && `depth\u00a0${digits(site.depth[node])}`,
    has(site, node, FLAGS.orphan) && "orphan",
    has(site, node, FLAGS.deadEnd) && "dead end",
    // A name in Unicode can imitate another, so its plain form is shown too.
    hostOf(url).includes("xn--") && hostOf(url),
  ];
  return [
    el(
      "header",
      {},
      el("h2", { dir: "auto" }, site.titles[node] || shortName(site, node)),
      iconButton("×", "Close details", () => model.select(-1)),
    ),
    address,
    el("p", { class: "traits" }, badge(site, node), " ", traits.filter(Boolean).join(" · ")),
    ...findingSections(model, node, urls),
    factSection(site, node),
    otherUrlSection(model, node, urls),
    pathSection(model, node),
    sitemapSection(model, [node, ...redirects]),
    linkSection(model, "Linked from", linksIn(site, [node]), site.linksIn[node]),
    indirect.length > 0 && linkSection(model, "Linked through a redirect from", indirect, indirect.length),
    linkSection(model, "Links to", linksOut(site, node), Number(cellOf(site, node, "links_out"))),
  ];
}

/** `nodes` are the selected node and the redirects to it. */
function sitemapSection(model: Model, nodes: number[]): Child {
  const listed = nodes.filter((node) => has(model.site, node, FLAGS.inSitemap));
  if (listed.length === 0) return false;
  const redirects = listed.filter((node) => node !== nodes[0]);
  const remedy = stateOf(model.site, nodes[0]) === "broken" ? " Correct or remove the entry there." : "";
  return section(
    "Sitemap",
    undefined,
    note(`The sitemap lists ${listed[0] === nodes[0] ? "this URL" : "a redirect to this URL"}.${remedy}`),
    redirects.length > 0 && growingList("links", redirects, (node) => [nodeButton(model, node)], FIRST_LINES),
  );
}

function factSection(site: SiteData, node: number): Child {
  const entries = factsBesides(site, SHOWN_ELSEWHERE).flatMap((fact) => {
    const value = factOf(site, node, fact);
    return value === null ? [] : [el("dt", {}, fact.label), el("dd", {}, el("bdi", {}, factText(site, value)))];
  });
  return entries.length > 0 && section("Facts", undefined, el("dl", {}, ...entries));
}

function otherUrlSection(model: Model, node: number, urls: ReadonlySet<number>): Child {
  const others = [...urls].filter((other) => other !== node);
  const line = (other: number) => [nodeButton(model, other, `${count(model.site.linksIn[other], "link")} in`)];
  return (
    others.length > 0 &&
    section("Other URLs of this page", others.length, growingList("links", others, line, FIRST_LINES))
  );
}

function pathSection(model: Model, node: number): HTMLElement {
  const path = clickPath(model.site, node);
  const steps = growingList("path", path, (step) => [nodeButton(model, step)], 3 * FIRST_LINES);
  return section("Click path", undefined, steps, note(pathNote(model.site, node, path)));
}

function pathNote(site: SiteData, node: number, path: number[]): string {
  if (path.some((step) => has(site, step, FLAGS.gap))) return "Some steps of this path are folded away.";
  if (site.depth[node] === NO_DEPTH) {
    return site.summary.cut
      ? "No path from the start is known. One may lead through the pages that were left out."
      : "No click leads here from the start.";
  }
  return path.length === 1 ? "The crawl started here." : `${count(site.depth[node], "click")} from the start.`;
}

function linkSection(model: Model, name: string, links: Link[], total: number): HTMLElement {
  const unlisted = total - links.length;
  const line = ([node, index]: Link) => {
    const text = linkText(model.site, index);
    return [nodeButton(model, node), text !== "" && el("p", { class: "note" }, el("bdi", {}, text))];
  };
  return section(
    name,
    total,
    total === 0 ? note("None.") : growingList("links", links, line, FIRST_LINES),
    unlisted > 0 && note(`${count(unlisted, "URL")} folded away: the site is too large to list them all.`),
  );
}
