import { countResults, REDIRECT_RESULTS, type RedirectRow } from "../model/redirect-rows.js";
import { csvRow } from "../util/csv.js";
import { printable, printableJson } from "../util/text.js";
import { chunks } from "./chunks.js";
import { withBom } from "./csv.js";
import { junitSuite } from "./junit-suite.js";
import { formatPicker } from "./pick.js";
import { xml } from "./text.js";

type Rows = readonly RedirectRow[];

const RESULT_WIDTH = Math.max(...REDIRECT_RESULTS.map((result) => result.length)) + 2;

/** Formats a row's way, as in "https://a.test/ -301-> https://b.test/ (404)". */
function routeOf({ url, hops, finalUrl, status }: RedirectRow): string {
  const steps = hops.map((hop, at) => ` -${hop.status}-> ${hops[at + 1]?.url ?? finalUrl}`);
  return `${url}${steps.join("")}${status === undefined ? "" : ` (${status})`}`;
}

function problemOf({ result, expected, message = "" }: RedirectRow): string {
  if (expected === null || result === "chain" || result === "temporary") return message;
  return result === "wrong-target" ? `expected ${expected}` : `${message.replace(/\.$/, "")}; expected ${expected}`;
}

function* text(rows: Rows): Generator<string> {
  for (const row of rows) {
    const problem = row.result === "ok" ? "" : `  line ${row.line}: ${problemOf(row)}`;
    yield printable(row.result.padEnd(RESULT_WIDTH) + routeOf(row) + problem);
  }
}

function* jsonl(rows: Rows): Generator<string> {
  for (const row of rows) yield printableJson(row);
}

function* csv(rows: Rows): Generator<string> {
  yield "url,expected,result,hops,final_url,status,reason,message,route,line";
  for (const row of rows) {
    const { url, expected, result, hops, finalUrl, status, reason, message, line } = row;
    yield csvRow([url, expected, result, hops.length, finalUrl, status, reason, message, routeOf(row), line]);
  }
}

/** A report of findings lists only failures. Here every row is a test case, so CI can show when it began to fail. */
function* testCases(rows: Rows): Generator<string> {
  const seen = new Set<string>();
  for (const row of rows) {
    // Some readers keep only one of the test cases that share a name.
    const name = seen.has(row.url) ? `${row.url} (line ${row.line})` : row.url;
    seen.add(row.url);
    const opening = `    <testcase classname="redirects" name="${xml(name)}"`;
    if (row.result === "ok") {
      yield `${opening}/>`;
      continue;
    }
    const body = `line ${row.line}: ${xml(routeOf(row))}`;
    yield `${opening}><failure type="${row.result}" message="${xml(problemOf(row))}">${body}</failure></testcase>`;
  }
}

function junit(rows: Rows): Generator<string> {
  const failures = rows.length - countResults(rows).ok;
  return junitSuite("redirects", { tests: rows.length, failures, errors: 0, skipped: 0 }, testCases(rows));
}

const FORMATS = {
  text: { lines: text, extensions: [".txt", ".log"] },
  jsonl: { lines: jsonl, extensions: [".jsonl", ".ndjson"] },
  csv: { lines: csv, extensions: [".csv"] },
  junit: { lines: junit, extensions: [".xml", ".junit"] },
};

export type RedirectFormatName = keyof typeof FORMATS;

export const pickRedirectFormat = formatPicker(FORMATS, "Redirects have no format");

export function formatRedirects(rows: Rows, name: RedirectFormatName, bom = false): Iterable<string> {
  const lines = FORMATS[name].lines(rows);
  return chunks(name === "csv" ? withBom(lines, { bom }) : lines);
}
