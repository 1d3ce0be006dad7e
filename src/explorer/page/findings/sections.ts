// The findings in the details of a node: a few lines for each rule, however many findings there are.
import { groupBy } from "../../../util/collections.js";
import { count } from "../../../util/text.js";
import { type Child, el } from "../dom.js";
import type { Model } from "../model.js";
import { growingList, nodeButton, note, section } from "../parts.js";
import type { Findings } from "./findings.js";
import { foldedList, ruleBadge } from "./lines.js";

const FIRST_LINES = 1;
const FIRST_PAGES = 5;

/** `urls` are all the URLs of the node's page. */
export function findingSections(model: Model, node: number, urls: ReadonlySet<number>): Child[] {
  const { findings } = model;
  if (!findings) return [];
  const { pageNode, targetNode, endNode, rule } = findings.columns;
  const clicked = model.view.finding === "" ? -1 : Number(model.view.finding);
  const list = (name: string, page: boolean, test: (finding: number) => boolean): Child => {
    // The finding that was clicked comes first, and so does its rule.
    const found = findings
      .where(test)
      .sort((a, b) => Number(b === clicked) - Number(a === clicked) || rule[a] - rule[b]);
    const rules = Array.from(groupBy(found, (finding) => rule[finding]).values(), (members) => {
      const data = findings.rule(members[0]);
      const first = page ? FIRST_LINES : FIRST_PAGES;
      return el(
        "div",
        { class: "rule" },
        el("h4", {}, ruleBadge(data), " ", el("span", { class: "amount" }, count(members.length, "finding"))),
        foldedList(model, findings, members, { by: "source", given: { rule: true, page }, first }),
        data.id.startsWith("duplicate-") && duplicateList(model, findings, members[0]),
        data.remedy !== "" && note(`To fix: ${data.remedy}`),
      );
    });
    return found.length > 0 && section(name, found.length, ...rules);
  };
  const isAbout = (finding: number) => targetNode[finding] === node || endNode[finding] === node;
  return [
    list("Findings on this page", true, (finding) => urls.has(pageNode[finding])),
    list("Findings about this URL", false, (finding) => isAbout(finding) && !urls.has(pageNode[finding])),
  ];
}

/** The pages that share a title, a description or a text have one fault. */
function duplicateList(model: Model, findings: Findings, finding: number): Child {
  const { fault, pageNode } = findings.columns;
  const others = findings.where(
    (other) => other !== finding && fault[other] === fault[finding] && pageNode[other] >= 0,
  );
  const lines = growingList("links", others, (other) => [nodeButton(model, pageNode[other])], FIRST_PAGES);
  return others.length > 0 && el("div", {}, note(`Shared with ${count(others.length, "other page")}:`), lines);
}
