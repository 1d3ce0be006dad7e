// Word processors export a power or a deletion as a span with a made-up class, which a `<style>` in the page explains.

import { Hint, styleHints } from "../hints.js";
import { descendants, type Element } from "../tree.js";

/** Whether an element is shown or is a block may depend on the screen or on a script, so only these are taken. */
const MEANINGS = Hint.raised | Hint.lowered | Hint.struck;
const MAY_HAVE_MEANING = /vertical-align: ?su|line-through/;
const ONE_CLASS = /^(?:span)?\.([\w-]+)$/;

/** Returns the hints that rules for a single class give. */
function hintsByClass(sheets: readonly string[]): Map<string, number> {
  const classes = new Map<string, number>();
  for (const rule of sheets.filter((sheet) => MAY_HAVE_MEANING.test(sheet)).flatMap((sheet) => sheet.split("}"))) {
    const [selectors, declarations = ""] = rule.split("{", 2);
    if (!MAY_HAVE_MEANING.test(declarations)) continue;
    const hints = styleHints(declarations) & MEANINGS;
    for (const selector of selectors.split(",")) {
      const name = ONE_CLASS.exec(selector.trim())?.[1];
      if (name) classes.set(name, hints | (classes.get(name) ?? 0));
    }
  }
  return classes;
}

export function applyStyles(root: Element, sheets: readonly string[]): void {
  const classes = hintsByClass(sheets);
  if (classes.size === 0) return;
  for (const element of descendants(root))
    for (const name of element.attribute("class")?.split(" ") ?? []) element.hints |= classes.get(name) ?? 0;
}
