// The rules that a user writes. They run beside the built-in ones, so every format and filter treats them alike.

import { createRequire } from "node:module";
import { resolve } from "node:path";
import { SitetrieError } from "../core/errors.js";
import type { Rule } from "../findings/rule.js";
import { PROBLEMS, SEVERITIES, type Severity } from "../findings/types.js";
import type { NodeRecord } from "../model/records.js";
import { codeOf, ignore, messageOf } from "../util/errors.js";
import { printable } from "../util/text.js";
import { RULES } from "./rules.js";
import type { SiteIndex } from "./site.js";

/** A rule of your own for an audit. */
export interface AuditRule {
  /** Letters, digits and hyphens. `skipRule`, `failOn` and baselines know the rule by it. */
  readonly name: string;
  readonly severity: Severity;
  /** What the owner of the site should do. */
  readonly remedy: string;
  /** The heading in reports. The default is the name. */
  readonly title?: string;
  /** Why the fault matters. */
  readonly reason?: string;
  /** Is called for each HTML page, also one that is `noindex`. It returns a note on what is wrong, or nothing. */
  check(page: NodeRecord): string | false | null | undefined;
}

const RESERVED: readonly string[] = [...Object.keys(RULES), ...SEVERITIES, ...PROBLEMS, "none", "incomplete"];
const SHAPE = "{ name, severity, remedy, check(page) }";

const badRule = (message: string, cause?: unknown): SitetrieError =>
  new SitetrieError("BAD_RULE", printable(message), { cause });

/** Checks the rules, and loads those that are given as the path of a module. */
export function userRules(given: readonly unknown[]): Rule<SiteIndex>[] {
  const names = new Set(RESERVED);
  return given
    .flatMap((one) => (typeof one === "string" ? loadRules(one) : [one]))
    .map((rule) => {
      const { name, severity, remedy, title = name, reason = `The page fails the rule ${name}.` } = checked(rule);
      if (names.has(name)) throw badRule(`The name ${name} is taken. Give the rule another.`);
      names.add(name);
      const check: Rule<SiteIndex>["check"] = ({ node }, site) =>
        site.model.pages.role(node) === "page" && apply(rule as AuditRule, site.record(node));
      return { name, severity, title, reason, remedy, everyUrl: true, check };
    });
}

function loadRules(file: string): unknown[] {
  let exported: { default?: unknown; rules?: unknown; check?: unknown };
  try {
    exported = createRequire(resolve(file))(resolve(file));
  } catch (error) {
    const isAsync = codeOf(error) === "ERR_REQUIRE_ASYNC_MODULE";
    const cause = isAsync ? "it has a top-level await. Read what it needs synchronously" : firstLine(error);
    throw badRule(`The rules in ${file} cannot be loaded: ${cause}.`, error);
  }
  const rules = [exported?.default ?? exported?.rules ?? (exported?.check || Array.isArray(exported) ? exported : [])];
  if (rules.flat().length > 0) return rules.flat();
  throw badRule(`${file} exports no rule. Write: export default [${SHAPE}]`);
}

function checked(rule: unknown): AuditRule {
  const { name, severity, remedy, title, reason, check }: Record<string, unknown> = Object(rule);
  if (typeof name !== "string" || !/^\w[\w./-]*$/.test(name))
    throw badRule(`A rule is ${SHAPE}, with a name of letters, digits and hyphens, not ${JSON.stringify(name)}.`);
  const needs = (what: string): SitetrieError => badRule(`The rule ${name} needs ${what}.`);
  if (!SEVERITIES.some((one) => one === severity)) throw needs(`a severity, which is one of ${SEVERITIES.join(", ")}`);
  if (typeof remedy !== "string" || remedy === "") throw needs("a remedy, which tells the reader what to do");
  if ([title, reason].some((text) => text !== undefined && typeof text !== "string"))
    throw needs("text as its title and its reason");
  if (typeof check !== "function") throw needs("a function check(page)");
  return rule as AuditRule;
}

function apply(rule: AuditRule, page: NodeRecord): string | undefined {
  let note: unknown;
  try {
    note = rule.check(page);
  } catch (error) {
    throw badRule(`The rule ${rule.name} failed on ${page.url} : ${firstLine(error)}.`, error);
  }
  if (!note || typeof note === "string") return (note as string) || undefined;
  if (note instanceof Promise) note.catch(ignore);
  const got = note instanceof Promise ? "a promise. Remove its async" : `a value of the type ${typeof note}`;
  throw badRule(
    `The rule ${rule.name} must return a note as text, or nothing, but for ${page.url} it returned ${got}.`,
  );
}

const firstLine = (error: unknown): string => messageOf(error).split("\n", 1)[0].replace(/\.$/, "");
