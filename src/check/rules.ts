import type { Rule, RuleSet } from "../findings/rule.js";
import type { Problem } from "../findings/types.js";
import { LinkChecker } from "./links.js";

const linkRule = (problem: Problem) =>
  ({
    problem,
    everyUrl: true,
    check: (page, links) => links.badLinks(page, problem),
    explain: (finding, links) => links.explain(problem, finding),
  }) satisfies Partial<Rule<LinkChecker>>;

export const LINK_RULES = {
  broken: {
    ...linkRule("broken"),
    name: "broken-link",
    severity: "error",
    title: "Broken link",
    reason: "The link leads to an error, gets no response, or is not a URL.",
    remedy: "Correct the link, restore its target, or add a redirect.",
  },
  fragment: {
    ...linkRule("fragment"),
    name: "missing-fragment",
    severity: "error",
    title: "Missing fragment",
    reason: "The link's fragment names no element of its target, so the reader lands at the top of the page.",
    remedy: "Correct the fragment, or give the element that id.",
  },
  blocked: {
    ...linkRule("blocked"),
    name: "blocked-link",
    severity: "warning",
    title: "Blocked link",
    reason: "The server refused the checker. The link may still work for a person.",
    remedy: "Try the link in a browser. If it works, pass its status to --accept or its URL to --ignore.",
  },
  moved: {
    ...linkRule("moved"),
    name: "moved-link",
    severity: "warning",
    title: "Moved link",
    reason: "The link's target redirects permanently, and the old address may stop working.",
    remedy: "Link to the new address.",
  },
  suspect: {
    ...linkRule("suspect"),
    name: "suspect-link",
    severity: "warning",
    title: "Suspect link",
    reason: "The link is unlikely to lead a reader of the published site to the right place.",
    remedy: "Replace it with an address that works on the published site.",
    faultOrigin: ({ target }, links) => links.suspects.localOriginOf(target),
  },
} as const satisfies Record<Problem, Rule<LinkChecker>>;

export const CHECK: RuleSet<LinkChecker> = {
  command: "check",
  rules: Object.values(LINK_RULES),
  columns: [
    ...["problem", "url", "fragment", "status", "reason", "redirect", "page", "file", "line", "column", "href", "text"],
    ...["source_file", "source_line", "source_column", "orphan", "suggestion", "note", "level", "message"],
  ],
  *load(model, wording, rules) {
    yield;
    return new LinkChecker(model, wording, rules.includes(LINK_RULES.moved));
  },
};
