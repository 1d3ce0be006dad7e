import { gapSentence, sentenceOf } from "../../check/messages.js";
import type { CheckReport } from "../../check/report.js";
import type { Finding } from "../../check/types.js";
import { originOf } from "../../core/origin.js";
import { printable } from "../../util/text.js";
import { VERSION } from "../../version.js";
import { wellFormed } from "../text.js";

const SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

const RULES = {
  broken: ["error", "A link leads to an error, or is no URL."],
  fragment: ["error", "A link's fragment names no element of its target."],
  blocked: ["warning", "The server turned the checker away; a person may well get through."],
  moved: ["warning", "A link redirects permanently."],
  suspect: ["warning", "A link is unlikely to work for a reader."],
  incomplete: ["error", "A part of the site was not checked."],
} as const;

type ResultLocation = Pick<Finding, "url" | "page" | "file" | "line" | "column">;

const json = (value: unknown): string => printable(JSON.stringify(value));

/** In a SARIF message, brackets mark a link and braces mark a placeholder, so both are escaped. */
const messageOf = (text: string) => ({ text: text.replace(/[\\[\]]/g, "\\$&").replace(/[{}]/g, "$&$&") });

/** RFC 3986 allows fewer characters than a browser leaves in a URL. */
function uriOf({ url, page, file }: ResultLocation): string {
  if (file !== undefined) return wellFormed(file).split("/").map(encodeURIComponent).join("/");
  const address = wellFormed(page ?? url);
  const origin = originOf(address);
  const rest = address.slice(origin.length);
  return origin + rest.replace(/[^\w.~!$&'()*+,;=:@/?%-]|%(?![\da-f]{2})/giu, encodeURIComponent);
}

function result(ruleId: keyof typeof RULES, text: string, location: ResultLocation): string {
  const region = location.line === undefined ? undefined : { startLine: location.line, startColumn: location.column };
  return json({
    ruleId,
    ruleIndex: Object.keys(RULES).indexOf(ruleId),
    level: RULES[ruleId][0],
    message: messageOf(text),
    locations: [{ physicalLocation: { artifactLocation: { uri: uriOf(location) }, region } }],
  });
}

function* results(report: CheckReport): Generator<string> {
  // Gaps are also results, because viewers seldom show notifications. GitHub requires a file for each result.
  const start = { url: report.graph.url(0), page: null, file: report.fileOf(0) };
  for (const gap of report.summary.gaps) yield result("incomplete", gapSentence(gap), start);
  for (const finding of report.findings()) yield result(finding.problem, sentenceOf(finding), finding);
}

/** SARIF 2.1.0, with one result on each line. */
export function* sarif(report: CheckReport): Generator<string> {
  const { gaps } = report.summary;
  const rules = Object.entries(RULES).map(([id, [level, text]]) => ({
    id,
    shortDescription: { text },
    defaultConfiguration: { level },
  }));
  const invocation = {
    executionSuccessful: gaps.length === 0,
    toolExecutionNotifications: gaps.map((gap) => ({ level: "error", message: messageOf(gapSentence(gap)) })),
  };
  yield `{"$schema":"${SCHEMA}","version":"2.1.0","runs":[{`;
  yield `"tool":${json({ driver: { name: "sitetrie", version: VERSION, rules } })},`;
  yield `"invocations":[${json(invocation)}],`;
  yield '"columnKind":"unicodeCodePoints","results":[';
  let comma = "";
  for (const line of results(report)) {
    yield comma + line;
    comma = ",";
  }
  yield "]}]}";
}
