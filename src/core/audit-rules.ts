export const SEVERITIES = ["error", "warning", "notice"] as const;
export type Severity = (typeof SEVERITIES)[number];

/** The names of the rules of an audit, in the order in which reports list them. `audit/rules.ts` defines them. */
export const RULE_NAMES = [
  "broken-link",
  "broken-canonical",
  "noindex-in-sitemap",
  "broken-in-sitemap",
  "hreflang-no-return",
  "hreflang-invalid",
  "mixed-content",
  "soft-404",
  "missing-title",
  "duplicate-title",
  "missing-description",
  "duplicate-description",
  "missing-h1",
  "duplicate-content",
  "redirect-chain",
  "orphan",
  "missing-alt",
  "empty-link",
  "link-to-redirect",
  "deep-page",
  "long-title",
  "missing-lang",
  "not-in-sitemap",
  "large-page",
] as const;
export type RuleName = (typeof RULE_NAMES)[number];
