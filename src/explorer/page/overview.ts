// The first screen of an audit. It is written for the owner of the site, and is what gets printed.
import { SEVERITIES } from "../../findings/types.js";
import { showHosts } from "../../url/display.js";
import { count, digits } from "../../util/text.js";
import type { Example, OverviewData, RuleData } from "../data.js";
import { button, byId, type Child, el } from "./dom.js";
import type { Findings } from "./findings/findings.js";
import type { Model, Panel } from "./model.js";
import { note } from "./parts.js";
import { homeTitle, type SiteData, shortSentence } from "./site.js";
import { NO_FILTERS } from "./view.js";

type Entry = OverviewData["rules"][number] & RuleData;
/** The pages that the shares are of. */
type Base = { total: number; noun: string };

const ADVICE = { error: "Fix these first", warning: "Worth fixing", notice: "Minor improvements" };

/** Only all pages make 100%, and only none make 0%. */
function percent(part: number, whole: number): string {
  const rounded = Math.round((100 * part) / whole);
  return part > 0 && rounded === 0 ? "<1%" : `${part < whole ? Math.min(rounded, 99) : 100}%`;
}

function meter(part: number, whole: number): HTMLElement {
  const element = el("span", { class: "meter", "aria-hidden": true }, el("i"));
  element.style.setProperty("--share", part > 0 ? `max(3px, ${(100 * part) / whole}%)` : "0%");
  return element;
}

export function overviewPanel(model: Model, { report }: Findings, overview: OverviewData): Panel {
  const { site } = model;
  const { pages, notices } = site.summary;
  const base = { total: overview.total, noun: overview.total < pages ? "indexable page" : "page" };
  const entries = overview.rules.map((one): Entry => ({ ...one, ...report.rules[one.rule] }));
  const name = byId("top").querySelector("bdi")?.textContent ?? "";
  const sheet = el(
    "div",
    { class: "sheet" },
    el(
      "header",
      {},
      el(
        "div",
        {},
        el("p", { class: "kicker" }, "Site audit"),
        el("h2", {}, el("bdi", {}, name)),
        el("p", { class: "muted", dir: "auto" }, homeTitle(site)),
      ),
      button({ class: "icon" }, () => print(), "Print or save as PDF"),
    ),
    notices.length > 0 &&
      el(
        "div",
        { class: "partial" },
        el("b", {}, "Part of the site was not read, so it may have faults that are not listed here."),
        ...notices.map((text) => el("p", {}, showHosts(site.hostNames, text))),
      ),
    pages > 0 && score(site, overview, entries, base),
    entries.length > 1 && contents(entries, base),
    entries.length > 0 && el("h3", { class: "part" }, "What to fix, and how"),
    ...entries.map((entry, at) => card(model, entry, at + 1, base)),
    el(
      "footer",
      {},
      el("h3", { class: "part" }, "About this audit"),
      note(`It read ${count(pages, "page")}. A fault that repeats, such as a broken link in the footer, counts once.`),
      ...report.notes.map((text) => note(showHosts(site.hostNames, text))),
    ),
  );
  return { id: "overview", name: "Overview", element: el("div", { class: "overview", tabindex: 0 }, sheet) };
}

function score(
  { summary }: SiteData,
  { cleanPages, cleanPagesButForTemplate }: OverviewData,
  entries: Entry[],
  { total: pages, noun }: Base,
): Child {
  const { notices } = summary;
  const ring = el("div", { class: "ring" }, el("p", {}, el("b", {}, percent(cleanPages, pages)), " error-free"));
  ring.style.setProperty("--share", `${(100 * cleanPages) / pages}%`);
  const hasErrors = entries.some(({ level }) => level === "error");
  const remark =
    cleanPagesButForTemplate > cleanPages
      ? `Some errors are on most pages, which points to the site's template. Fixing only those would raise this to ${percent(cleanPagesButForTemplate, pages)}.`
      : cleanPages === pages &&
        hasErrors &&
        `The errors are not in the ${noun}s, but elsewhere on the site, such as in the sitemap or in other files.`;
  const totals = SEVERITIES.map((level) => {
    const faults = entries.reduce((sum, entry) => sum + (entry.level === level ? entry.faults : 0), 0);
    const label = faults === 1 ? level : `${level}s`;
    return el(
      "div",
      { class: faults > 0 ? level : "skipped" },
      el("b", {}, digits(faults)),
      ` ${label}`,
      note(faults > 0 ? ADVICE[level] : "None found"),
    );
  });
  const some = cleanPages === 0 ? "None" : cleanPages === pages && pages > 1 ? "All" : digits(cleanPages);
  const which = `the ${count(pages, noun)}${notices.length > 0 ? " read" : ""}`;
  const headline = `${some} of ${which} ${cleanPages > 1 ? "are" : "is"} free of errors`;
  return el(
    "section",
    { class: "score", "aria-label": "Result" },
    ring,
    el("div", {}, el("h3", {}, headline), remark && el("p", { class: "muted" }, remark)),
    el("div", { class: "totals" }, ...totals),
  );
}

const placeOf = ({ isSiteWide, pages }: Entry): string =>
  isSiteWide ? "Whole site" : pages > 0 ? "On no indexable page" : "Not on a page";
const shareOf = (entry: Entry, { total, noun }: Base): string =>
  entry.share > 0 ? `${percent(entry.share, total)} of ${noun}s` : placeOf(entry);
const levelBadge = ({ level }: Entry): HTMLElement => el("span", { class: `badge ${level}` }, level);

/** The whole list at a glance. A name leads to its card. */
function contents(entries: Entry[], { total, noun }: Base): HTMLElement {
  const rows = entries.map((entry, at) => {
    const show = () => byId(`fault-${at + 1}`).focus();
    return el(
      "tr",
      { class: entry.level },
      el("td", {}, String(at + 1)),
      el("th", { scope: "row" }, button({}, show, entry.title)),
      el("td", {}, levelBadge(entry)),
      el("td", {}, digits(entry.faults)),
      el("td", {}, ...(entry.share > 0 ? [meter(entry.share, total), percent(entry.share, total)] : [placeOf(entry)])),
    );
  });
  const heads = ["No.", "Kind of fault", "Severity", "Faults", `Share of ${noun}s`].map((text) =>
    el("th", { scope: "col" }, text),
  );
  const table = el("table", { class: "contents" }, el("thead", {}, el("tr", {}, ...heads)), el("tbody", {}, ...rows));
  return el("section", {}, el("h3", { class: "part" }, "Faults in order of priority"), table);
}

function exampleRow(site: SiteData, { subject, cause, pages, places }: Example): HTMLElement {
  const line = (text: string) => el("p", {}, el("bdi", { dir: "ltr" }, text));
  const where = places.map((place) => line(place === "/" ? "the home page" : place));
  return el(
    "tr",
    {},
    el("td", {}, line(shortSentence(site, subject)), cause !== "" && note(shortSentence(site, cause))),
    el("td", {}, ...where, pages > places.length && note(`${count(pages, "page")} in all`)),
  );
}

function card(model: Model, entry: Entry, number: number, base: Base): HTMLElement {
  const { site } = model;
  const { id, level, title, reason, remedy, faults, pages, examples } = entry;
  const list = () => model.update({ ...NO_FILTERS, tab: "findings", rule: id, group: "" });
  const heads = ["For example", "Found on"].map((text) => el("th", { scope: "col" }, text));
  return el(
    "section",
    { class: `fault ${level}`, id: `fault-${number}`, tabindex: -1 },
    el("header", {}, el("h4", {}, `${number}. ${title} `, levelBadge(entry)), el("b", {}, shareOf(entry, base))),
    reason !== "" && el("p", {}, reason),
    remedy !== "" && el("p", {}, el("b", {}, "To fix: "), remedy),
    el(
      "table",
      {},
      el("thead", {}, el("tr", {}, ...heads)),
      el("tbody", {}, ...examples.map((one) => exampleRow(site, one))),
    ),
    el(
      "div",
      { class: "rest" },
      note(count(faults, "fault") + (pages > 0 ? ` on ${count(pages, "page")}` : "")),
      button({ class: "more", "aria-label": `See every place: ${title}` }, list, "See every place"),
    ),
  );
}
