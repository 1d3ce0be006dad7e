import { closeSync, openSync, readSync } from "node:fs";
import { RULE_NAMES } from "../core/audit-rules.js";
import { SitetrieError } from "../core/errors.js";
import { PROBLEMS } from "../core/problems.js";
import { codeOf, messageOf } from "../util/errors.js";
import { printable } from "../util/text.js";
import { Baseline, type BaselineEntry } from "./baseline.js";

const CHUNK_BYTES = 1 << 16;
const MAX_LINE_LENGTH = 1 << 22;
const READ_ERRORS: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "permission is denied",
};

/** Reads the `jsonl` output of an earlier check. The file is streamed, because it may have millions of lines. */
export function readBaseline(path: string): Baseline {
  const baseline = new Baseline();
  let number = 0;
  const badBaseline = (what: string): SitetrieError => {
    const remedy = "A baseline is the output of a check or an audit, as in: sitetrie check SITE -o baseline.jsonl";
    return new SitetrieError("BAD_FILE", printable(`The baseline ${path}${what}. ${remedy}`));
  };
  try {
    for (const line of linesOf(path)) {
      number++;
      // Concatenated files have a byte order mark at each join, which `trim` removes. DOS tools append a Ctrl-Z.
      const text = line.replaceAll("\x1a", "").trim();
      if (text === "" || /^(#|\/\/|```)/.test(text)) continue;
      const entry = parseEntry(text);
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
function parseEntry(text: string): BaselineEntry | string | undefined {
  if (/^(<{7}|={7}|>{7})/.test(text)) return "is a merge conflict marker";
  if (text[0] === "[") return "starts a JSON array, but each line must be one object (jq -c '.[]' converts it)";
  let value: Partial<Record<keyof BaselineEntry | "rule", unknown>> | null;
  try {
    value = JSON.parse(text);
  } catch {
    return "is not a complete JSON object";
  }
  // A finding of an audit has a rule in place of a problem, and may be about its page alone.
  const { rule, problem = rule, page, url = rule && page, fragment, file, line, column } = value ?? {};
  if (problem === "incomplete") return undefined;
  if (rule !== undefined && !RULE_NAMES.some((one) => one === rule)) return 'has an unknown "rule"';
  if (rule === undefined && !PROBLEMS.some((one) => one === problem))
    return `has no "problem" that is one of ${PROBLEMS.join(", ")}`;
  if (typeof url !== "string") return 'has no "url"';
  if (typeof page !== "string" && page !== null) return 'has no "page"';
  if (problem === "fragment" && typeof fragment !== "string") return 'has no "fragment"';
  return {
    problem: String(problem),
    url,
    fragment: problem === "fragment" ? String(fragment) : undefined,
    page,
    file: typeof file === "string" ? file : undefined,
    line: Number(line) || 0,
    column: Number(column) || 0,
  };
}

function* linesOf(path: string): Generator<string> {
  const descriptor = openSync(path, "r");
  try {
    const chunk = Buffer.alloc(CHUNK_BYTES);
    let decoder: InstanceType<typeof TextDecoder> | undefined;
    let rest = "";
    for (let length = readSync(descriptor, chunk); length > 0; length = readSync(descriptor, chunk)) {
      decoder ??= new TextDecoder(encodingOf(chunk.toString("hex", 0, 2)));
      // A CR at the end may be half of a CRLF.
      const lines = (rest + decoder.decode(chunk.subarray(0, length), { stream: true })).split(/\r\n|\r(?!$)|\n/);
      rest = lines.pop() ?? "";
      yield* lines;
      if (rest.length > MAX_LINE_LENGTH) throw new Error("it has a line longer than 4 MB");
    }
    yield rest;
  } finally {
    closeSync(descriptor);
  }
}

/** Detects UTF-16 from the first two bytes, because the `>` operator of Windows PowerShell writes it. */
function encodingOf(head: string): string {
  if (head === "fffe" || head === "7b00") return "utf-16le";
  return head === "feff" || head === "007b" ? "utf-16be" : "utf-8";
}
