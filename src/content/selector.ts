import type { Options } from "css-select";
import { SitetrieError } from "../core/errors.js";
import { messageOf } from "../util/errors.js";
import { lazyRequire } from "../util/lazy-require.js";
import { Element, findOutermost, isElement, type Node } from "./tree.js";

const cssSelect = lazyRequire<typeof import("css-select")>("css-select");
const nthCheck = lazyRequire<typeof import("nth-check")>("nth-check");

/** Selectors such as `~` read all siblings for each element, so a page gets a budget. */
const MAX_STEPS = 200_000_000;

class BudgetExceededError extends Error {}

export class Budget {
  #stepsLeft = MAX_STEPS;

  get isSpent(): boolean {
    return this.#stepsLeft < 0;
  }

  readonly spend = (steps: number): void => {
    this.#stepsLeft -= steps;
    if (this.#stepsLeft < 0) throw new BudgetExceededError();
  };

  /** Returns undefined if the budget runs out during the work. */
  run<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      if (error instanceof BudgetExceededError) return undefined;
      throw error;
    }
  }
}

/** Stands for the element that `:scope` means, so that one compiled selector serves every row. */
const SCOPE = new Element("#scope");
const positions = new WeakMap<Element, number>();

/** Yields the elements after one, or before it, among its siblings. */
function* siblingsOf(element: Element, step: 1 | -1): Generator<Element> {
  const siblings = element.parent?.children ?? [];
  if (siblings[positions.get(element) ?? -1] !== element) {
    for (const [at, node] of siblings.entries()) if (isElement(node)) positions.set(node, at);
  }
  for (let at = (positions.get(element) ?? 0) + step; at >= 0 && at < siblings.length; at += step) {
    const node = siblings[at];
    if (isElement(node) && node.name[0] !== "#") yield node;
  }
}

/** css-select counts the siblings again for each element, so `tr:nth-child(n+2)` would spend the budget on a long table. */
function nthPseudos(): Options<Node, Element>["pseudos"] {
  const nth = (fromEnd: boolean, ofType: boolean) => {
    const indexes = new Map<Element, number>();
    const checks = new Map<string, (index: number) => boolean>();
    return (element: Element, formula?: string | null): boolean => {
      if (!indexes.has(element)) {
        const siblings = (element.parent?.children ?? [element])
          .filter(isElement)
          .filter(({ name }) => name[0] !== "#");
        const counts = new Map<string, number>();
        for (const sibling of fromEnd ? siblings.reverse() : siblings) {
          const kind = ofType ? sibling.name : "";
          indexes.set(sibling, counts.get(kind) ?? 0);
          counts.set(kind, (counts.get(kind) ?? 0) + 1);
        }
      }
      const check = checks.get(`${formula}`) ?? nthCheck().default(`${formula}`);
      checks.set(`${formula}`, check);
      return check(indexes.get(element) ?? 0);
    };
  };
  return {
    "nth-child": nth(false, false),
    "nth-last-child": nth(true, false),
    "nth-of-type": nth(false, true),
    "nth-last-of-type": nth(true, true),
  };
}

/** With `scope`, the selector may start with a combinator. */
function compile(
  selector: string,
  { spend }: Budget,
  scope?: () => Element,
  pseudos?: Options<Node, Element>["pseudos"],
): (element: Element) => boolean {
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
    prevElementSibling: (node) => (isElement(node) && siblingsOf(node, -1).next().value) || null,
    equals: (one, other) => (one === SCOPE ? scope?.() : one) === other,
    getText,
    removeSubsets: (nodes) => nodes,
  };
  if (!scope) return cssSelect().compile<Node, Element>(selector, { adapter, relativeSelector: false });
  const cacheResults = !/:scope|(?:^|,)\s*[>+~]/.test(selector);
  return cssSelect().compile<Node, Element>(selector, { adapter, pseudos, cacheResults }, SCOPE);
}

/** Returns up to `limit` matches in document order, or those that it found before the budget ran out. */
export type Search = (scope: Element, limit: number) => Element[];

/** The search is `querySelectorAll`, except that `:scope` finds the element itself, and `+` and `~` its siblings. */
export function compileSearch(selector: string, budget: Budget): Search {
  let current = SCOPE;
  const matches = compile(selector, budget, () => current, /\sof\s/i.test(selector) ? undefined : nthPseudos());
  const namesSiblings = /(?:^|,)\s*(?::scope\s*)?[+~]/.test(selector);
  const reach = !namesSiblings ? 0 : /~(?!=)/.test(selector) ? Infinity : selector.split("+").length - 1;
  const namesScope = selector.includes(":scope");
  return (scope, limit) => {
    current = scope.name === "#document" ? (scope.children.find(isElement) ?? scope) : scope;
    const found: Element[] = [];
    const isLast = (node: Node): boolean =>
      isElement(node) && ((matches(node) && found.push(node) >= limit) || node.children.some(isLast));
    budget.run(() => {
      if (namesScope ? isLast(scope) : scope.children.some(isLast)) return;
      let left = reach;
      for (const sibling of reach > 0 ? siblingsOf(scope, 1) : []) {
        budget.spend(8);
        if (isLast(sibling) || --left === 0) return;
      }
    });
    return found;
  };
}

/** A search that exceeds its budget finds nothing. */
export function selectOutermost(root: Element, selector: string): Element[] {
  const budget = new Budget();
  return budget.run(() => findOutermost(root, compile(selector, budget))) ?? [];
}

/** Returns undefined for a valid selector, and otherwise the cause in words. */
function selectorProblem(selector: string, isRelative: boolean): string | undefined {
  if (selector.trim() === "") return "the selector is empty";
  // css-select would read `main >` as `main > *`, which a browser rejects.
  if (/(?<!\\)[>+~]$/.test(selector.trimEnd())) return "the selector ends with a combinator";
  if (/^\s*\(?\.?\//.test(selector)) return "XPath is not supported";
  if (/::(?:text|attr)\b/.test(selector)) return "a field is the text of its match, or an attribute as in a@href";
  // A package that cannot be loaded is not a fault of the selector.
  cssSelect();
  try {
    compile(selector, new Budget(), isRelative ? () => SCOPE : undefined);
    return undefined;
  } catch (error) {
    return messageOf(error).trim();
  }
}

/** Throws unless the value of an option is a valid selector. */
export function assertSelector(option: string, selector: string, isRelative = false): void {
  const problem = selectorProblem(selector, isRelative);
  if (problem === undefined) return;
  const cause = `${option} needs a CSS selector, and ${JSON.stringify(selector)} is not one: ${problem}`;
  throw new SitetrieError("BAD_OPTION", `${cause.replace(/\.?\s*$/, ".")} An example is "main > .post".`);
}
