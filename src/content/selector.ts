import type { Options } from "css-select";
import { SitetrieError } from "../core/errors.js";
import { messageOf } from "../util/errors.js";
import { lazyRequire } from "../util/lazy-require.js";
import { type Element, find, findOutermost, isElement, type Node } from "./tree.js";

const cssSelect = lazyRequire<typeof import("css-select")>("css-select");

/** Selectors such as `:nth-last-child` and `~` read all siblings for each element, so a search gets a budget. */
const MAX_STEPS = 50_000_000;

class BudgetExceededError extends Error {}

function compile(selector: string): (element: Element) => boolean {
  let stepsLeft = MAX_STEPS;
  const spend = (steps: number) => {
    stepsLeft -= steps;
    if (stepsLeft < 0) throw new BudgetExceededError();
  };
  const getText = (node: Node): string => {
    spend(isElement(node) ? 8 : 1 + node.length / 8);
    return isElement(node) ? node.children.map(getText).join("") : node;
  };
  const adapter: Options<Node, Element>["adapter"] = {
    isTag: (node): node is Element => {
      spend(1);
      return isElement(node) && node.name[0] !== "#";
    },
    getAttributeValue: (element, name) => element.attribute(name),
    hasAttrib: (element, name) => element.attribute(name) !== undefined,
    getChildren: (node) => (isElement(node) ? node.children : []),
    getName: (element) => element.name,
    getParent: (element) => element.parent ?? null,
    getSiblings: (node) => (isElement(node) && node.parent ? node.parent.children : [node]),
    getText,
    removeSubsets: (nodes) => nodes,
  };
  return cssSelect().compile<Node, Element>(selector, { adapter, relativeSelector: false });
}

/** A search that exceeds its budget finds nothing. */
function withinBudget<T>(search: () => T): T | undefined {
  try {
    return search();
  } catch (error) {
    if (error instanceof BudgetExceededError) return undefined;
    throw error;
  }
}

export function selectFirst(root: Element, selector: string): Element | undefined {
  return withinBudget(() => find(root, compile(selector)));
}

export function selectOutermost(root: Element, selector: string): Element[] {
  return withinBudget(() => findOutermost(root, compile(selector))) ?? [];
}

/** Returns undefined for a valid selector, and otherwise the cause in words. */
function selectorProblem(selector: string): string | undefined {
  if (selector.trim() === "") return "the selector is empty";
  // css-select would read `main >` as `main > *`, which a browser rejects.
  if (/(?<!\\)[>+~]$/.test(selector.trimEnd())) return "the selector ends with a combinator";
  // A package that cannot be loaded is not a fault of the selector.
  cssSelect();
  try {
    compile(selector);
    return undefined;
  } catch (error) {
    return messageOf(error).trim();
  }
}

/** Throws unless the value of an option is a valid selector. */
export function assertSelector(option: string, selector: string): void {
  const problem = selectorProblem(selector);
  if (problem === undefined) return;
  const cause = `${option} needs a CSS selector, and ${JSON.stringify(selector)} is not one: ${problem}`;
  throw new SitetrieError("BAD_OPTION", `${cause.replace(/\.?\s*$/, ".")} An example is "main > .post".`);
}
