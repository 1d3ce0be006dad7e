// Reads a function such as `(text) => text.trim().replace(/\s+/g, "-")` as a list of literal steps, which we then apply.

import { lazyRequire } from "../../../../util/lazy-require.js";
import { linearPattern } from "../../../../util/patterns.js";
import { at, listOf } from "./data.js";

const re2 = lazyRequire<typeof import("re2js")>("re2js");

export type StringFunction = (text: string) => string;

export const isStringFunction = (value: unknown): value is StringFunction => typeof value === "function";

/** Each step could double a text. */
const MAX_LENGTH = 2000;

/** A regular expression in a config file. */
export class PatternLiteral {
  readonly source: string;
  readonly flags: string;

  constructor(source: string, flags: string) {
    this.source = source;
    this.flags = flags;
  }
}

/** In RE2, `\s` lacks the spaces outside ASCII. */
const withAllSpaces = (source: string): string =>
  source.replace(/\[(?:\\.|[^\]\\])*\]|\\./g, (token) => {
    const wide = token.replace(/\\./g, (one) => (one === "\\s" ? "\\s\\p{Z}" : one));
    return token === "\\s" ? `[${wide}]` : wide;
  });

function stepOf(method: unknown, [first, second]: readonly unknown[]): StringFunction | undefined {
  if (method === "trim" || method === "toLowerCase" || method === "toUpperCase") return (text) => text[method]();
  if (method === "normalize" && typeof (first ?? "") === "string" && /^NFK?[CD]$/.test(String(first ?? "NFC")))
    return (text) => text.normalize(first as string | undefined);
  if ((method !== "replace" && method !== "replaceAll") || typeof second !== "string") return undefined;
  if (typeof first === "string") return (text) => text[method](first, second);
  if (!(first instanceof PatternLiteral)) return undefined;
  const source = re2().RE2JS.translateRegExp(withAllSpaces(first.source));
  const pattern = linearPattern(first.flags.includes("i") ? `(?i)${source}` : source);
  const replace = first.flags.includes("g") ? "replaceAll" : "replaceFirst";
  return pattern && ((text) => pattern.matcher(text)[replace](second));
}

/** Returns undefined unless the function's syntax tree is a chain of such steps on its first parameter. */
export function stringFunctionOf(tree: unknown, literal: (node: unknown) => unknown): StringFunction | undefined {
  const statements = listOf(at(tree, "body", "body"));
  const steps: StringFunction[] = [];
  let node = statements.length === 1 ? at(statements[0], "argument") : at(tree, "body");
  const calls: unknown[] = [];
  for (; at(node, "type") === "CallExpression"; node = at(node, "callee", "object")) calls.unshift(node);
  const parameter = at(listOf(at(tree, "params"))[0], "name");
  if (calls.length === 0 || parameter === undefined || at(node, "name") !== parameter) return undefined;
  for (const call of calls) {
    const step = stepOf(at(call, "callee", "property", "name"), listOf(at(call, "arguments")).map(literal));
    if (!step) return undefined;
    steps.push(step);
  }
  return (text) => steps.reduce((result, step) => step(result).slice(0, MAX_LENGTH), text);
}
