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
import { GROUPINGS, type Group, type Grouping, groupsOf } from "./groups.js";
import { findingLine, findingRows, findingText, type Given, nodeText, ruleBadge } from "./lines.js";

const GROUPS_AT_ONCE = 100;
const FIRST_LINES = 5;
/** A group that is all there is to see shows this many lines at once. */
const FIRST_LINES_ALONE = 100;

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
  const only = button({ class: "chip facet", title: "Remove this filter" }, () => model.update({ only: "" }));
  const grouping = switchOf("Group by", GROUPINGS, (group) => model.update({ group }));
  const toggleOrder = () => model.update({ order: model.view.order === "name" ? "" : "name" });
  const order = button({ class: "icon", title: "Sort by name, instead of the worst first" }, toggleOrder, "A–Z");
  const copy = copyButton("Copy", "Copy all that the filter shows, a line for each finding", () => {
    const lines = shown().map((finding) => `${findingText(findings, finding)}\n`);
    return [lines.join(""), count(lines.length, "finding")];
  });
  const download = downloadButton("findings.csv", () => findingRows(findings, shown()));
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
    only.hidden = view.only === "";
    only.textContent = `${readable(model.site, view.only.replace(":", " "))} ×`;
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

  const filters = el("div", { role: "group", class: "chips", "aria-label": "Rules" }, only, ...chips);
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
    `To get them all, run sitetrie ${report.command} with -o findings.csv.`;
  return el("p", { role: "note", class: "limit" }, text);
}

/** The heading of a group, the sentences under it, and what its lines need not repeat. */
function describe(model: Model, findings: Findings, by: Grouping, group: Group): [Child[], string[], Given] {
  const [first] = group.findings;
  const rule = findings.rule(first);
  const { pageNode, targetNode } = findings.columns;
  switch (by) {
    case "rule": {
      const heading = [el("span", { class: `badge ${rule.level}` }, rule.level), " ", rule.title, " "];
      return [[...heading, el("code", {}, rule.id)], [rule.reason, `To fix: ${rule.remedy}`], { rule: true }];
    }
    case "target": {
      const explanation = findings.explanation(first);
      const name = nodeText(model, targetNode[first], findings.sentence(first, "subject"));
      return [[ruleBadge(rule), " ", name], [explanation], { rule: true, subject: true, explanation }];
    }
    case "page":
      return [[nodeText(model, pageNode[first], readable(model.site, group.key))], [], { page: true }];
    case "section":
      return [[nodeText(model, -1, readable(model.site, group.key))], [], {}];
  }
}

function groupCard(model: Model, findings: Findings, by: Grouping, group: Group, firstLines: number): HTMLElement {
  const [heading, sentences, given] = describe(model, findings, by, group);
  const filter = by === "rule" ? { rule: group.key } : { only: `${by}:${group.key}` };
  const isFilter = model.view.rule === filter.rule || model.view.only === filter.only;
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
        el("span", { class: "amount" }, count(group.findings.length, "finding")),
        !isFilter && button({ class: "more" }, () => model.update(filter), "Only these"),
      ),
    ),
    ...sentences.filter(Boolean).map(note),
    growingList("lines", group.findings, (finding) => findingLine(model, findings, finding, given), firstLines),
  );
}
