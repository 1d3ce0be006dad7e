// Findings as lines on the screen and in the clipboard.
import { groupBy } from "../../../util/collections.js";
import { count } from "../../../util/text.js";
import type { RuleData } from "../../data.js";
import { type Child, el, textButton } from "../dom.js";
import type { Model } from "../model.js";
import { growingList } from "../parts.js";
import { readable, shortUrl } from "../site.js";
import type { Findings } from "./findings.js";

const FIRST_PLACES = 5;

export function ruleBadge({ level, title, remedy }: RuleData): HTMLElement {
  return el("span", { class: `badge ${level}`, title: `${level}: ${remedy}` }, title);
}

/** An unlisted node has no details to show, so its name is plain text. */
export function nodeText(model: Model, node: number, text: string, finding = -1): HTMLElement {
  const name = el("bdi", { dir: "ltr" }, text);
  return node < 0 ? name : textButton("name", () => model.select(node, "", finding < 0 ? "" : String(finding)), name);
}

/** The parts that a line leaves out, because the heading above it has them. */
export interface Given {
  page?: boolean;
  /** The position in a source file. The line then names the page that was built from it. */
  position?: boolean;
  rule?: boolean;
  subject?: boolean;
  explanation?: string;
}

interface ListOptions {
  by: "fault" | "source";
  given: Given;
  /** How many lines are shown at once. */
  first: number;
}

const pageOf = (findings: Findings, finding: number) => shortUrl(findings.site, findings.text(finding, "page"));

function findingLine(model: Model, findings: Findings, finding: number, given: Given): Child[] {
  const { pageNode, targetNode, line, traced } = findings.columns;
  const subject = findings.sentence(finding, "subject");
  const explanation = findings.explanation(finding);
  const [href, text] = [findings.text(finding, "href"), findings.text(finding, "text")];
  const written = readable(model.site, href);
  const remarks = [
    explanation !== given.explanation && explanation,
    text && text !== href && `“${text}”`,
    written && written !== subject && shortUrl(model.site, href) !== subject && `written as ${written}`,
    traced[finding] && !given.position && `on ${pageOf(findings, finding)}`,
  ].filter(Boolean);
  const position = given.position ? pageOf(findings, finding) : findings.position(finding);
  const parts = [
    (!given.page || line[finding] > 0) &&
      el("span", { class: "position" }, nodeText(model, pageNode[finding], position, finding)),
    !given.rule && ruleBadge(findings.rule(finding)),
    !given.subject && nodeText(model, targetNode[finding], subject, finding),
    remarks.length > 0 && el("span", { class: "note" }, remarks.join(" · ")),
  ];
  return parts.flatMap((part) => (part ? [part, " "] : []));
}

/** Returns "on 4,170 pages". Findings on one page or on none are counted themselves. */
function extentOf(findings: Findings, chosen: readonly number[]): string {
  const { pages } = findings.totalsOf(chosen);
  return pages > 1 ? `on ${count(pages, "page")}` : count(chosen.length, "place");
}

/**
 * Lists findings, with one line that opens for those that repeat. `by` says which do: those of a fault, with the
 * largest first, or those that one position in a source file wrote.
 */
export function foldedList(
  model: Model,
  findings: Findings,
  chosen: readonly number[],
  options: ListOptions,
): HTMLElement {
  const { by, given, first } = options;
  const { fault, rule, traced, place, line, column, targetNode } = findings.columns;
  const sourceOf = (at: number) => (traced[at] ? `${rule[at]} ${place[at]} ${line[at]} ${column[at]}` : at);
  const folds = [...groupBy(chosen, by === "fault" ? (at) => fault[at] : sourceOf).values()];
  if (by === "fault") folds.sort((a, b) => rule[a[0]] - rule[b[0]] || b.length - a.length);
  const render = (members: number[]): Child[] => {
    const [head] = members;
    if (members.length === 1) return findingLine(model, findings, head, given);
    const isOneSource = members.every((at) => sourceOf(at) === sourceOf(head));
    const isOneTarget = members.every((at) => targetNode[at] === targetNode[head]);
    const explanation = isOneTarget ? findings.explanation(head) : findings.sentence(head, "cause");
    const parts = [
      isOneSource && el("bdi", { class: "position" }, findings.position(head)),
      !given.rule && ruleBadge(findings.rule(head)),
      !given.subject && el("bdi", {}, findings.sentence(head, "faultSubject")),
      explanation !== (given.explanation ?? "") && el("span", { class: "note" }, explanation),
      el("b", { class: "extent" }, extentOf(findings, members)),
    ];
    const fold = el("details", {}, el("summary", {}, ...parts.flatMap((part) => (part ? [part, " "] : []))));
    const inner = { rule: true, subject: isOneTarget, explanation, position: isOneSource };
    const places = () =>
      isOneSource
        ? growingList("lines", members, (at) => findingLine(model, findings, at, inner), FIRST_PLACES)
        : foldedList(model, findings, members, { by: "source", given: inner, first: FIRST_PLACES });
    fold.addEventListener("toggle", () => fold.append(places()), { once: true });
    fold.open = folds.length === 1 && !isOneSource;
    return [fold];
  };
  return growingList("lines", folds, render, first);
}

/** The line starts with the level and not with text from the site, so that a spreadsheet cannot take it for a formula. */
export function findingText(findings: Findings, finding: number): string {
  const { level, title } = findings.rule(finding);
  const explanation = findings.explanation(finding);
  const text = findings.text(finding, "text");
  const what = `${title}: ${findings.sentence(finding, "subject")}${explanation && ` (${explanation})`}`;
  return `${level}: ${findings.position(finding)} ${what}${text && ` “${text}”`}`;
}
