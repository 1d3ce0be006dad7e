import { readFileSync } from "node:fs";
import { SitetrieError } from "../core/errors.js";
import { decodeBytes } from "../util/decode.js";
import { codeOf, messageOf } from "../util/errors.js";
import { printable } from "../util/text.js";
import { Baseline, type BaselineEntry } from "./baseline.js";
import type { Rule } from "./rule.js";
import { PROBLEMS } from "./types.js";

const READ_ERRORS: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "permission is denied",
};

/** Reads the `jsonl` output of an earlier check. */
export function readBaseline(path: string, rules: readonly Rule[]): Baseline {
  const baseline = new Baseline();
  let number = 0;
  const badBaseline = (what: string): SitetrieError => {
    const remedy = "A baseline is the output of a check or an audit, as in: sitetrie check SITE -o baseline.jsonl";
    return new SitetrieError("BAD_FILE", printable(`The baseline ${path}${what}. ${remedy}`));
  };
  try {
    for (const [, line] of decodeBytes(readFileSync(path)).matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
      number++;
      // Concatenated files have a byte order mark at each join, which `trim` removes. DOS tools append a Ctrl-Z.
      const text = line.replaceAll("\x1a", "").trim();
      if (text === "" || /^(#|\/\/|```)/.test(text)) continue;
      const entry = parseEntry(text, rules);
      if (typeof entry === "string") throw badBaseline(`, line ${number}, ${entry}`);
      if (entry) baseline.add(entry);
    }
  } catch (error) {
    if (error instanceof SitetrieError) throw error;
    throw badBaseline(` cannot be read: ${READ_ERRORS[codeOf(error)] ?? messageOf(error)}`);
  }
  return baseline;
}

/** Returns the entry, a description of what is wrong with the line, or undefined for a valid line with no finding. */
function parseEntry(text: string, rules: readonly Rule[]): BaselineEntry | string | undefined {
  if (/^(<{7}|={7}|>{7})/.test(text)) return "is a merge conflict marker";
  if (text.includes("\0")) return "is not UTF-8 text";
  if (text[0] === "[") return "starts a JSON array, but each line must be one object (jq -c '.[]' converts it)";
  let value: Partial<Record<keyof BaselineEntry | "rule", unknown>> | null;
  try {
    value = JSON.parse(text);
  } catch {
    return "is not a complete JSON object";
  }
  // A finding of an audit may have only a rule, and may be about its page alone.
  const { rule, page, url = rule && page, fragment, file, line, column } = value ?? {};
  const problem = value?.problem ?? rules.find(({ name }) => name === rule)?.problem ?? rule;
  if (problem === "incomplete") return undefined;
  if (rule === undefined && !PROBLEMS.some((one) => one === problem))
    return `has no "problem" that is one of ${PROBLEMS.join(", ")}`;
  if (typeof url !== "string") return 'has no "url"';
  if (typeof page !== "string" && page !== null) return 'has no "page"';
  if (problem === "fragment" && typeof fragment !== "string") return 'has no "fragment"';
  return {
    problem: String(problem),
    url,
    fragment: problem === "fragment" ? String(fragment) : undefined,
    page: page ?? url,
    file: typeof file === "string" ? file : undefined,
    line: Number(line) || 0,
    column: Number(column) || 0,
  };
}
