/** The kinds of finding of a link check, in the order in which reports list them. */
export const PROBLEMS = ["broken", "fragment", "blocked", "moved", "suspect"] as const;
export type Problem = (typeof PROBLEMS)[number];

/** The problems that fail a check, unless `failOn` names others. The rest are warnings. */
export const FAILING_PROBLEMS: readonly Problem[] = ["broken", "fragment"];
