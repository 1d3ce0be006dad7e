import { STATES } from "../../core/records.js";
import { count, digits } from "../../util/text.js";
import { type NamedCount, NO_DEPTH, type Top } from "../data.js";
import { button, el, tail } from "./dom.js";
import { depthLabel } from "./facets.js";
import type { Model, Panel } from "./model.js";
import { nodeButton, note, section } from "./parts.js";
import { readable, type SiteData } from "./site.js";
import { NO_FILTERS } from "./view.js";

/** Returns a handler that lists the nodes of a facet in the table. */
type List = (facet: string) => () => void;

export function summaryPanel(model: Model): Panel {
  const { site, findings } = model;
  const { summary } = site;
  const list: List = (show) => () => model.update({ ...NO_FILTERS, show, tab: "table" });
  const nodes = (name: string, top: Top<number>, facet: string, none: string, caveat = "") => {
    const lines = top.first.map((node) => nodeButton(model, node));
    const remark = top.total === 0 ? none : caveat;
    return section(name, top.total, ...lines, remark !== "" && note(remark), more(top, "List all", list(facet)));
  };
  const listBroken = () => model.update({ ...NO_FILTERS, state: "broken", tab: "table" });
  const listFindings = () => model.update({ ...NO_FILTERS, tab: "findings" });
  const broken = summary.states[STATES.indexOf("broken")];
  const overview = findings?.report.overview;
  const faults = overview?.rules.reduce((sum, rule) => sum + rule.faults, 0) ?? 0;
  const noOrphans = summary.cut
    ? "Not known: the pages that were left out may link to any other."
    : !summary.hasPageList && "Not known: only a sitemap can name a page that nothing links to, and none was read.";
  const pagesTitle = "HTML pages that readers see, each counted once";

  const element = el(
    "div",
    { class: "summary" },
    el("h2", { class: "unseen" }, "Summary"),
    el(
      "div",
      { class: summary.links < 1e6 ? "figures" : "figures long" },
      button({ title: pagesTitle }, list("pages"), ...figure(summary.pages, "page")),
      button({ class: broken > 0 ? "alarm" : "" }, listBroken, ...figure(broken, "broken URL")),
      button({ title: "Pages, files, redirects and external URLs" }, list(""), ...figure(summary.size, "URL")),
      // Findings count a link each time it is written, so a count of distinct links beside them would mislead.
      findings
        ? button({}, listFindings, ...(overview ? figure(faults, "fault") : figure(findings.report.total, "finding")))
        : el("div", { title: "Each page counts once for each URL that it links to" }, ...figure(summary.links, "link")),
    ),
    section("URLs by state", undefined, ...states(summary.states)),
    section("Pages by depth", undefined, summary.pages > 0 ? histogram(site, list) : note("No page was read.")),
    section(
      "Most linked",
      undefined,
      ...summary.mostLinked.map(([page, links]) => nodeButton(model, page, digits(links))),
      summary.mostLinked.length === 0 && note("No page has a link to it."),
    ),
    section(
      "URLs by type",
      undefined,
      ...bars(site, summary.types, (type) => list(`type:${type}`)),
      summary.types.total === 0 && note("No response had a media type."),
      more(summary.types, "List the URLs of all", list("requested"), "types"),
    ),
    section(
      "External hosts",
      summary.hosts.total,
      ...bars(site, summary.hosts, (host) => list(`host:${host}`)),
      summary.hosts.total === 0 && note("No link leaves the site."),
      more(summary.hosts, "List the URLs of all", list("external"), "hosts"),
    ),
    section(
      "Redirect chains",
      summary.chains.total,
      ...summary.chains.first.map((chain) => el("div", { class: "chain" }, ...chain.map((n) => nodeButton(model, n)))),
      summary.chains.total === 0 && note("No link redirects."),
      more(summary.chains, "List the redirects of all", list("redirects"), "chains"),
    ),
    noOrphans
      ? section("Orphans", undefined, note(noOrphans))
      : nodes("Orphans", summary.orphans, "orphans", "None among the pages that are known."),
    nodes("Dead ends", summary.deadEnds, "dead-ends", "Every page links to another."),
  );
  return { id: "summary", name: "Summary", element };
}

function figure(amount: number, noun: string): (Node | string)[] {
  return [el("b", {}, digits(amount)), ` ${noun}${amount === 1 ? "" : "s"}`];
}

function more(top: Top<unknown>, text: string, onClick: () => void, noun = ""): HTMLElement | false {
  return (
    top.total > top.first.length && button({ class: "more" }, onClick, `${text} ${digits(top.total)} ${noun}`.trim())
  );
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

function bars(site: SiteData, top: Top<NamedCount>, pick: (name: string) => () => void): HTMLElement[] {
  return top.first.map(([name, amount]) => {
    const line = button(
      { class: "line bar" },
      pick(name),
      tail(readable(site, name)),
      el("span", { class: "amount" }, digits(amount)),
    );
    line.style.setProperty("--share", `${(100 * amount) / top.first[0][1]}%`);
    return line;
  });
}

function histogram(site: SiteData, list: List): HTMLElement {
  const { depths } = site.summary;
  const maxAmount = Math.max(1, ...depths.map(({ amount }) => amount));
  const columns = depths.map(({ from, to, amount }) => {
    const bar = el("i");
    bar.style.height = `${Math.ceil((52 * amount) / maxAmount)}px`;
    const title = `${depthLabel(from, to)}: ${count(amount, "page")}`;
    const axis = from === NO_DEPTH ? "none" : from === to ? brief(from) : `${brief(from)}+`;
    const [above, below] = [brief(amount), axis].map((text) => el("span", { "aria-hidden": true }, text));
    const lister = button({ title, "aria-label": title }, list(`depth:${from},${to}`));
    return el("div", { class: "column" }, above, bar, below, lister);
  });
  return el("div", { class: "histogram" }, ...columns);
}

function brief(amount: number): string {
  if (amount < 1000) return String(amount);
  const [scaled, unit] = amount < 999_500 ? [amount / 1000, "k"] : [amount / 1e6, "M"];
  return `${Number(scaled.toFixed(scaled < 10 ? 1 : 0))}${unit}`;
}
