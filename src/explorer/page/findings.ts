import { count, digits } from "../../util/text.js";
import type { BadTarget, FindingsData } from "../data.js";
import { button, el, tail } from "./dom.js";
import type { Model, Panel } from "./model.js";
import { note } from "./parts.js";

/** Entries are added this many at a time. */
const BATCH = 100;

/** Returns undefined if the crawl is not a check. */
export function loadFindings(): FindingsData | undefined {
  const text = document.getElementById("data-findings")?.textContent;
  return text ? JSON.parse(text) : undefined;
}

export function findingsPanel(model: Model, { closing, targets }: FindingsData): Panel {
  const list = el("div");
  const status = note("");
  let matches: BadTarget[] = [];
  const showMore = () => {
    const shown = list.childElementCount;
    list.append(...matches.slice(shown, shown + BATCH).map((target) => entry(model, target)));
    more.hidden = list.childElementCount === matches.length;
  };
  const more = button({ class: "more" }, showMore, "Show more");
  const update = () => {
    const words = model.query.toLowerCase().split(/\s+/).filter(Boolean);
    matches = targets.first.filter(({ problem, name, cause, occurrences }) => {
      const text = [problem, name, cause, ...occurrences.first.flatMap(([position, , wording]) => [position, wording])]
        .join(" ")
        .toLowerCase();
      return words.every((word) => text.includes(word));
    });
    status.textContent = words.length > 0 ? `${count(matches.length, "target matches", "targets match")}.` : "";
    list.replaceChildren();
    showMore();
  };
  model.on("filter", update);
  update();

  const [verdict, ...rest] = closing;
  const limitNote = `The first ${digits(targets.first.length)} of ${digits(targets.total)} targets are listed here.`;
  const notes = [...rest, ...(targets.total > targets.first.length ? [limitNote] : [])].map(note);
  const element = el("div", { class: "findings" }, el("h2", {}, verdict), ...notes, status, list, more);
  return { id: "findings", name: "Findings", element };
}

function entry(model: Model, { problem, level, name, cause, suggestion, node, occurrences }: BadTarget): HTMLElement {
  // An unlisted node has no details to show, so its line is not a button.
  const line = (chosen: number, ...children: (Node | string)[]) =>
    chosen < 0
      ? el("div", { class: "line" }, ...children)
      : button({ class: "line" }, () => model.select(chosen), ...children);
  const badge = el("span", { class: `badge ${level === "error" ? "broken" : "blocked"}` }, problem);
  const left = occurrences.first.reduce((rest, [, , , links]) => rest - links, occurrences.total);
  const places = occurrences.first.map(([position, page, wording, links]) => {
    const amount = links > 1 ? count(links, "link") : "";
    return el(
      "li",
      {},
      line(page, tail(position), el("span", { class: "wording" }, wording), el("span", { class: "amount" }, amount)),
    );
  });
  return el(
    "article",
    { "aria-label": name },
    line(node, badge, tail(name), el("span", { class: "amount" }, count(occurrences.total, "link"))),
    note(suggestion ? `${cause}; ${suggestion}` : cause),
    el("ul", {}, ...places),
    left > 0 && note(`and ${digits(left)} more`),
  );
}
