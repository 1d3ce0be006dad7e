import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { badFile, readText } from "./text.js";

const MAX_BYTES = 4 << 20;
const EXAMPLE = 'as in {"maxPages": 500}';

const CAUSES: Readonly<Record<string, string>> = {
  InvalidNumberFormat: "this is not a JSON number",
  UnexpectedEndOfNumber: "this is not a JSON number",
  PropertyNameExpected: "an option's name in double quotes is missing",
  ValueExpected: "a value is missing",
  ColonExpected: "a colon is missing",
  CommaExpected: "a comma is missing before this",
  CloseBraceExpected: "a closing } is missing",
  CloseBracketExpected: "a closing ] is missing",
  EndOfFileExpected: "there is more text after the closing }",
  UnexpectedEndOfComment: "a comment is not closed with */",
  UnexpectedEndOfString: "a closing double quote is missing",
  InvalidUnicode: "a backslash must be written twice",
  InvalidEscapeCharacter: "a backslash must be written twice",
  InvalidCharacter: "a string holds a tab or another control character",
};

export interface ConfigEntry {
  name: string;
  value: unknown;
  line: number;
}

/**
 * Returns the options in a JSON file, in the file's order. Comments and trailing commas are allowed. An error message
 * gives the position of a problem but never the text there, which may be a password.
 */
export async function readConfigFile(path: string): Promise<ConfigEntry[]> {
  // Text that was pasted from a web page is indented with no-break spaces.
  const text = (await readText(path, MAX_BYTES)).replace(/^[^\S\n]+/gm, (indent) => " ".repeat(indent.length));
  const lineAt = lineFinder(text);
  const fail = (offset: number, problem: string) => badFile(path, lineAt(offset), problem);

  function check(node: Node): void {
    if (node.type === "string" && node.value.includes("\ufffd")) {
      throw fail(node.offset, "a string is not in UTF-8. Save the file as UTF-8.");
    }
    // "C:\temp\new.db" is valid JSON, but it holds a tab and a line break.
    if (
      node.type === "string" &&
      /^(?:[a-z]:|\.\.?)?[\w .-]*[\b\f\n\r\t]/i.test(node.value) &&
      !node.value.includes(": ")
    ) {
      throw fail(node.offset, "a backslash in a string must be written twice, or as / in a path.");
    }
    const lines = new Map<string, number>();
    for (const child of node.children ?? []) {
      check(child);
      if (node.type !== "object") continue;
      const name = child.children?.[0].value;
      const first = lines.get(name);
      if (first) throw fail(child.offset, `this name was given on line ${first} already. Remove one of them.`);
      lines.set(name, lineAt(child.offset));
    }
  }

  try {
    const errors: ParseError[] = [];
    const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    if (errors.length > 0) {
      const { offset } = errors[0];
      const column = offset - text.lastIndexOf("\n", offset - 1);
      throw fail(offset, `not JSON at column ${Math.max(column, 1)}: ${causeOf(errors[0], text)}.`);
    }
    if (!root && text.trim() === "") throw badFile(path, undefined, `is empty. Give one JSON object, ${EXAMPLE}.`);
    if (!root) return [];
    if (root.type !== "object") throw fail(root.offset, `the options must be one JSON object, ${EXAMPLE}.`);
    check(root);
    return (root.children ?? [])
      .map(({ children: [key, value] = [] }) => ({
        name: key.value,
        value: getNodeValue(value),
        line: lineAt(key.offset),
      }))
      .filter(({ name }) => name !== "$schema");
  } catch (error) {
    throw error instanceof RangeError ? badFile(path, undefined, "is nested too deeply to be a config file.") : error;
  }
}

function causeOf({ error, offset }: ParseError, text: string): string {
  const known = CAUSES[printParseErrorCode(error)];
  if (known) return known;
  if (/['`\u2018-\u201e]/.test(text[offset])) return 'JSON needs straight double quotes (")';
  if (text[offset] === "#") return "a comment starts with //, not #";
  if (/\s/.test(text[offset])) return "this is a no-break or other special space; type a plain one";
  return `names and text need double quotes, and true, false and null are in lower case, ${EXAMPLE}`;
}

function lineFinder(text: string): (offset: number) => number {
  const starts = [0];
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) starts.push(at + 1);
  return (offset) => {
    let low = 0;
    for (let high = starts.length; low < high; ) {
      const middle = (low + high) >>> 1;
      if (starts[middle] <= offset) low = middle + 1;
      else high = middle;
    }
    return low;
  };
}
