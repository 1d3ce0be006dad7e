import type { Problem } from "../core/problems.js";

/** What reports say about one kind of finding. */
export interface RuleText {
  readonly title: string;
  readonly reason: string;
  readonly remedy: string;
}

export const LINK_RULES: Readonly<Record<Problem, RuleText>> = {
  broken: {
    title: "Broken link",
    reason: "The link leads to an error, gets no response, or is not a URL.",
    remedy: "Correct the link, restore its target, or add a redirect.",
  },
  fragment: {
    title: "Missing fragment",
    reason: "The link's fragment names no element of its target, so the reader lands at the top of the page.",
    remedy: "Correct the fragment, or give the element that id.",
  },
  blocked: {
    title: "Blocked link",
    reason: "The server refused the checker. The link may still work for a person.",
    remedy: "Try the link in a browser. If it works, pass its status to --accept or its URL to --ignore.",
  },
  moved: {
    title: "Moved link",
    reason: "The link's target redirects permanently, and the old address may stop working.",
    remedy: "Link to the new address.",
  },
  suspect: {
    title: "Suspect link",
    reason: "The link is unlikely to lead a reader of the published site to the right place.",
    remedy: "Replace it with an address that works on the published site.",
  },
};

/** Reports list each gap under this rule. */
export const INCOMPLETE: RuleText = {
  title: "Incomplete check",
  reason: "A part of the site was not checked, so it may have problems that are not reported.",
  remedy: "Remove the cause that the message names, such as a limit, and run the check again.",
};
