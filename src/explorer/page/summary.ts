import { STATES } from "../../core/records.js";
import { hostOf } from "../../graph/address.js";
import { count, digits } from "../../util/text.js";
import { FLAGS, type NamedCount, type Top } from "../data.js";
import { button, el, tail } from "./dom.js";
import type { Facet, Model, Panel } from "./model.js";
import { nodeButton, note, section } from "./parts.js";
import { stateOf, typeOf } from "./site.js";

/** Lists a set of nodes in the table. */
type List = (label: string, test: Facet["test"]) => () => void;

export function summaryPanel(model: Model): Panel {
  const { site } = model;
  const { summary } = site;
  const has = (node: number, flag: number) => (site.flags[node] & flag) !== 0;
  const list: List = (label, test) => () => {
    model.reset({ label, test });
    model.show("table");
  };
  const nodes = (name: string, top: Top<number>, flag: number, none: string) => {
    const all = list(name, (node) => has(node, flag));
    const lines = top.first.map((node) => nodeButton(model, node));
    return section(name, top.total, ...lines, top.total === 0 && note(none), more(top, "List all", all));
  };
  const ofType = (type: string) => list(type, (node) => has(node, FLAGS.visited) && typeOf(site, node) === type);
  const ofHost = (host: string) => list(host, (node) => has(node, FLAGS.outside) && hostOf(site.urls[node]) === host);
  const visited = list("Pages", (node) => has(node, FLAGS.visited));
  const outside = list("External links", (node) => has(node, FLAGS.outside));
  const redirects = list("Redirects", (node) => stateOf(site, node) === "redirect");
  const broken = list("Broken", (node) => stateOf(site, node) === "broken");
  const brokenCount = summary.states[STATES.indexOf("broken")];

  const element = el(
    "div",
    { class: "summary" },
    el(
      "div",
      { class: summary.links < 1e6 ? "figures" : "figures long" },
      button({}, visited, ...figure(summary.visited, "page", "pages")),
      button({ class: brokenCount > 0 ? "alarm" : "" }, broken, ...figure(brokenCount, "broken", "broken")),
      el("div", {}, ...figure(summary.size, "node", "nodes")),
      el("div", {}, ...figure(summary.links, "link", "links")),
    ),
    section("States", undefined, ...states(summary.states)),
    section("Pages by depth", undefined, histogram(model, list)),
    section(
      "Most linked",
      undefined,
      ...summary.mostLinked.map((node) => nodeButton(model, node, digits(site.linksIn[node]))),
      summary.mostLinked.length === 0 && note("No page has a link to it."),
    ),
    section(
      "Types",
      summary.types.total,
      ...bars(summary.types, ofType),
      summary.types.total === 0 && note("No response had a media type."),
      more(summary.types, "List the pages of all", visited),
    ),
    section(
      "External hosts",
      summary.hosts.total,
      ...bars(summary.hosts, ofHost),
      summary.hosts.total === 0 && note("No link leaves the site."),
      more(summary.hosts, "List the links to all", outside),
    ),
    section(
      "Redirect chains",
      summary.chains.total,
      ...summary.chains.first.map((chain) => el("div", { class: "chain" }, ...chain.map((n) => nodeButton(model, n)))),
      summary.chains.total === 0 && note("No link redirects."),
      more(summary.chains, "List the redirects of all", redirects),
    ),
    nodes("Orphans", summary.orphans, FLAGS.orphan, "Every known page has a link to it."),
    nodes("Dead ends", summary.deadEnds, FLAGS.deadEnd, "Every page links to another."),
  );
  return { id: "summary", name: "Summary", element };
}

function figure(amount: number, one: string, many: string): (Node | string)[] {
  return [el("b", {}, digits(amount)), ` ${amount === 1 ? one : many}`];
}

function more(top: Top<unknown>, text: string, onClick: () => void): HTMLElement | false {
  return top.total > top.first.length && button({ class: "more" }, onClick, `${text} ${digits(top.total)}`);
}

function states(amounts: number[]): HTMLElement[] {
  const present = STATES.map((state, index) => ({ state, amount: amounts[index] })).filter(({ amount }) => amount > 0);
  const shares = present.map(({ state, amount }) => {
    const share = el("span", { class: state });
    share.style.flexGrow = String(amount);
    return share;
  });
  const words = present.map(({ state, amount }) => `${digits(amount)}\u00a0${state}`).join(", ");
  return [el("div", { class: "stack", "aria-hidden": true }, ...shares), note(words)];
}

function bars(top: Top<NamedCount>, pick: (name: string) => () => void): HTMLElement[] {
  return top.first.map(([name, amount]) => {
    const line = button({ class: "line bar" }, pick(name), tail(name), el("span", { class: "amount" }, digits(amount)));
    line.style.setProperty("--share", `${(100 * amount) / top.first[0][1]}%`);
    return line;
  });
}

function histogram({ site }: Model, list: List): HTMLElement {
  const { depths } = site.summary;
  const maxAmount = Math.max(1, ...depths.map(({ amount }) => amount));
  const columns = depths.map(({ from, to, amount }) => {
    const name = from === to ? `Depth ${digits(from)}` : `Depth ${digits(from)} to ${digits(to)}`;
    const within = (node: number) =>
      (site.flags[node] & FLAGS.visited) !== 0 && site.depth[node] >= from && site.depth[node] <= to;
    const bar = el("i");
    bar.style.height = `${Math.ceil((52 * amount) / maxAmount)}px`;
    const title = `${name}: ${count(amount, "page")}`;
    const axis = el("span", {}, from === to ? brief(from) : `${brief(from)}+`);
    return button(
      { class: "column", title, "aria-label": title },
      list(name, within),
      el("span", {}, brief(amount)),
      bar,
      axis,
    );
  });
  return el("div", { class: "histogram" }, ...columns);
}

function brief(amount: number): string {
  if (amount < 1000) return String(amount);
  const [scaled, unit] = amount < 999_500 ? [amount / 1000, "k"] : [amount / 1e6, "M"];
  return `${Number(scaled.toFixed(scaled < 10 ? 1 : 0))}${unit}`;
}
