import { showHosts } from "../../../url/display.js";
import { count, digits } from "../../../util/text.js";
import { button, type Child, el } from "../dom.js";
import type { Model, Panel } from "../model.js";
import { dot, growingList, note, switchOf } from "../parts.js";
import { copyButton, downloadButton, linkButton } from "../share.js";
import { readable } from "../site.js";
import { wide } from "../tabs.js";
import { listOf, toggled } from "../view.js";
import type { Findings } from "./findings.js";
import { GROUPINGS, type Group, type Grouping, groupsOf, onlyOf } from "./groups.js";
import { findingText, foldedList, type Given, nodeText, ruleBadge } from "./lines.js";

const GROUPS_AT_ONCE = 100;
const FIRST_LINES = 5;
/** A group that is all there is to see shows this many lines at once. */
const FIRST_LINES_ALONE = 100;
const INCOMPLETE = "This page holds only some of the findings, so the file is incomplete.";

/** The list of one view, and how far it was scrolled. */
interface Rendered {
  key: string;
  list: HTMLElement;
  top: number;
}

export function findingsPanel(model: Model, findings: Findings): Panel {
  const { report } = findings;
  let groups: Group[] = [];
  // A return to the previous list, as after "Only these", finds it as it was left.
  let previous: Rendered | undefined;
  let current: Rendered | undefined;
  const shown = () => groups.flatMap((group) => group.findings);

  const chips = report.rules.map(({ id, level, reason }) =>
    button({ class: `chip ${level}`, title: `${level}: ${reason}` }, () =>
      model.update({ rule: toggled(model.view.rule, id) }),
    ),
  );
  const onlyChip = (id: string) => {
    const others = () => onlyOf(model.view.only).flatMap((one) => (one.id === id ? [] : [one.id]));
    const remove = () => model.update({ only: others().join("\n") });
    return button(
      { class: "chip facet", title: "Remove this filter" },
      remove,
      `${readable(model.site, id.replace(":", " "))} ×`,
    );
  };
  const grouping = switchOf("Group by", GROUPINGS, (group) => model.update({ group }));
  const toggleOrder = () => model.update({ order: model.view.order === "name" ? "" : "name" });
  const order = button({ class: "icon", title: "Sort by name, instead of the worst first" }, toggleOrder, "A–Z");
  const copy = copyButton("Copy", "Copy all that the filter shows, a line for each finding", () => {
    const lines = shown().map((finding) => `${findingText(findings, finding)}\n`);
    return [lines.join(""), count(lines.length, "finding")];
  });
  const download = downloadButton(
    "findings.csv",
    () => findings.csvLines(findings.filter(model.view).matches),
    findings.size < report.total ? INCOMPLETE : "",
  );
  const results = el("div", { class: "results", tabindex: -1 });

  model.whenShown("findings", ["filter", "findings"], () => {
    const { view } = model;
    const left = current && { ...current, top: element.scrollTop };
    const { matches, perRule } = findings.filter(view);
    for (const [index, { id, level, title }] of report.rules.entries()) {
      const isPressed = listOf(view.rule).includes(id);
      chips[index].replaceChildren(dot(level), `${title} `, el("b", {}, digits(perRule[index])));
      chips[index].setAttribute("aria-pressed", String(isPressed));
      chips[index].hidden = perRule[index] === 0 && !isPressed;
    }
    for (const chip of filters.querySelectorAll(".facet")) chip.remove();
    filters.prepend(...onlyOf(view.only).map(({ id }) => onlyChip(id)));
    const by = GROUPINGS.find(({ id }) => id === view.group)?.id ?? (report.command === "audit" ? "rule" : "target");
    grouping.show(by);
    order.setAttribute("aria-pressed", String(view.order === "name"));
    groups = groupsOf(findings, matches, by, view.order === "name");
    const lines = groups.length === 1 ? FIRST_LINES_ALONE : FIRST_LINES;
    const render = (group: Group) => [groupCard(model, findings, by, group, lines)];
    const key = JSON.stringify([view.q, view.rule, view.only, by, view.order]);
    const kept = previous?.key === key ? previous : undefined;
    const list = kept?.list ?? growingList("groups", groups, render, GROUPS_AT_ONCE, GROUPS_AT_ONCE);
    [previous, current] = [left, { key, list, top: 0 }];
    const hadFocus = results.contains(document.activeElement);
    results.replaceChildren(matches.length > 0 || report.total === 0 ? list : note("No finding matches."));
    if (hadFocus) results.focus({ preventScroll: true });
    // The filters that explain the new list stay in sight.
    element.scrollTop = kept?.top ?? Math.min(element.scrollTop, filters.offsetTop);
  });

  const filters = el("div", { role: "group", class: "chips", "aria-label": "Rules" }, ...chips);
  const tools = el(
    "div",
    { class: "actions" },
    el("span", { class: "note", "aria-hidden": true }, "Group by"),
    grouping.element,
    order,
    el("div", { class: "share" }, copy, download, linkButton(model)),
  );
  const element = el(
    "div",
    { class: "findings", tabindex: 0 },
    el("h2", {}, report.verdict),
    report.notes.length > 0 && reportNotes(findings),
    findings.size < report.total && limitNotice(findings),
    filters,
    report.total > 0 && tools,
    results,
  );
  return { id: "findings", name: "Findings", element, enter: () => results.focus({ preventScroll: true }) };
}

/** On a phone the notes start closed, or they would push the findings off the screen. */
function reportNotes({ site, report }: Findings): HTMLElement {
  const notes = report.notes.map((text) => note(showHosts(site.hostNames, text)));
  const element = el("details", {}, el("summary", { class: "note" }, `About this ${report.command}`), ...notes);
  element.open = wide.matches;
  return element;
}

function limitNotice({ size, report }: Findings): HTMLElement {
  const text =
    `This page holds ${digits(size)} of the ${count(report.total, "finding")}, and searches and counts only those. ` +
    (report.overview ? "The overview counts them all." : "To get them all, run sitetrie check with -o findings.csv.");
  return el("p", { role: "note", class: "limit" }, text);
}

/** The heading of a group, the sentences under it, and what its lines need not repeat. */
function describe(model: Model, findings: Findings, by: Grouping, group: Group): [Child[], string[], Given] {
  const [first] = group.findings;
  const rule = findings.rule(first);
  const { pageNode, targetNode, traced } = findings.columns;
  switch (by) {
    case "rule": {
      const heading = [el("span", { class: `badge ${rule.level}` }, rule.level), " ", rule.title, " "];
      return [
        [...heading, el("code", {}, rule.id)],
        [rule.reason, rule.remedy && `To fix: ${rule.remedy}`],
        { rule: true },
      ];
    }
    case "target": {
      const subject = group.findings.every((finding) => targetNode[finding] === targetNode[first]);
      const explanation = subject ? findings.explanation(first) : findings.sentence(first, "cause");
      const name = nodeText(model, subject ? targetNode[first] : -1, findings.sentence(first, "faultSubject"));
      return [[ruleBadge(rule), " ", name], [explanation], { rule: true, subject, explanation }];
    }
    case "page":
      return [
        [nodeText(model, traced[first] ? -1 : pageNode[first], readable(model.site, group.key))],
        [],
        { page: true },
      ];
    case "section":
      return [[nodeText(model, -1, readable(model.site, group.key))], [], {}];
  }
}

function groupCard(model: Model, findings: Findings, by: Grouping, group: Group, firstLines: number): HTMLElement {
  const [heading, sentences, given] = describe(model, findings, by, group);
  const only = onlyOf(model.view.only).map(({ id }) => id);
  const id = `${by}:${group.key}`;
  const filter = by === "rule" ? { rule: group.key } : { only: [...only, id].join("\n") };
  const isFilter = model.view.rule === filter.rule || only.includes(id);
  const { faults, pages } = findings.totalsOf(group.findings);
  const byFault = findings.report.overview !== undefined && (by === "rule" || by === "section");
  return el(
    "article",
    {},
    el(
      "header",
      {},
      el("h3", {}, ...heading),
      el(
        "div",
        {},
        el("span", { class: "amount" }, byFault ? count(faults, "fault") : count(group.findings.length, "finding")),
        pages > 1 && el("span", { class: "note" }, ` on ${count(pages, "page")}`),
        !isFilter && button({ class: "more" }, () => model.update(filter), "Only these"),
      ),
    ),
    ...sentences.filter(Boolean).map(note),
    foldedList(model, findings, group.findings, { by: byFault ? "fault" : "source", given, first: firstLines }),
  );
}
