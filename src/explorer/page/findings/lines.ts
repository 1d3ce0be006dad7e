// One finding as a line on the screen, in the clipboard and in a CSV file.
import type { Cell } from "../../../util/csv.js";
import type { RuleData } from "../../data.js";
import { type Child, el, textButton } from "../dom.js";
import type { Model } from "../model.js";
import { exportedUrl, readable, shortUrl } from "../site.js";
import type { Findings } from "./findings.js";

export function ruleBadge({ level, title, remedy }: RuleData): HTMLElement {
  return el("span", { class: `badge ${level}`, title: `${level}: ${remedy}` }, title);
}

/** An unlisted node has no details to show, so its name is plain text. */
export function nodeText(model: Model, node: number, text: string): HTMLElement {
  const name = el("bdi", { dir: "ltr" }, text);
  return node < 0 ? name : textButton("name", () => model.select(node), name);
}

/** The parts that a line leaves out, because the heading above it has them. */
export interface Given {
  page?: boolean;
  rule?: boolean;
  subject?: boolean;
  explanation?: string;
}

export function findingLine(model: Model, findings: Findings, finding: number, given: Given): Child[] {
  const { pageNode, targetNode, line, traced } = findings.columns;
  const subject = findings.sentence(finding, "subject");
  const explanation = findings.explanation(finding);
  const [href, text] = [findings.text(finding, "href"), findings.text(finding, "text")];
  const written = readable(model.site, href);
  const remarks = [
    explanation !== given.explanation && explanation,
    text && text !== href && `“${text}”`,
    written && written !== subject && `written as ${written}`,
    traced[finding] && `on ${shortUrl(model.site, findings.text(finding, "page"))}`,
  ].filter(Boolean);
  const parts = [
    (!given.page || line[finding] > 0) &&
      el("span", { class: "position" }, nodeText(model, pageNode[finding], findings.position(finding))),
    !given.rule && ruleBadge(findings.rule(finding)),
    !given.subject && nodeText(model, targetNode[finding], subject),
    remarks.length > 0 && el("span", { class: "note" }, remarks.join(" · ")),
  ];
  return parts.flatMap((part) => (part ? [part, " "] : []));
}

/** The line starts with the level and not with text from the site, so that a spreadsheet cannot take it for a formula. */
export function findingText(findings: Findings, finding: number): string {
  const { level, title } = findings.rule(finding);
  const explanation = findings.explanation(finding);
  const text = findings.text(finding, "text");
  const what = `${title}: ${findings.sentence(finding, "subject")}${explanation && ` (${explanation})`}`;
  return `${level}: ${findings.position(finding)} ${what}${text && ` “${text}”`}`;
}

export function* findingRows(findings: Findings, chosen: readonly number[]): Generator<Cell[]> {
  const { site, columns } = findings;
  yield ["level", "rule", "subject", "cause", "suggestion", "url", "page", "file", "line", "column", "href", "text"];
  for (const finding of chosen) {
    const { level, id } = findings.rule(finding);
    yield [
      level,
      id,
      ...(["subject", "cause", "suggestion"] as const).map((name) => findings.sentence(finding, name)),
      ...(["url", "page"] as const).map((name) => exportedUrl(site, findings.text(finding, name))),
      findings.text(finding, "file"),
      columns.line[finding] || undefined,
      columns.column[finding] || undefined,
      findings.text(finding, "href"),
      findings.text(finding, "text"),
    ];
  }
}
