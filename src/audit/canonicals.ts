// The rules on canonicals.

import { hostnameOf } from "../core/origin.js";
import { MAX_REDIRECTS } from "../core/redirects.js";
import { count } from "../util/text.js";
import { type Judge, linkFrom } from "./link-rules.js";
import type { SiteIndex } from "./site.js";

export const brokenCanonical: Judge = (page, site) => {
  const { graph } = site;
  const { pages } = site.model;
  const { canonical } = page.facts;
  if (canonical === undefined || canonical === page.url || pages.role(page.node) === "error") return undefined;
  if (hostnameOf(canonical) === "") return [{ note: "a canonical that is not an http or https URL", end: page.node }];
  const target = graph.find(canonical);
  if (target < 0) return undefined;
  const link = { ...linkFrom(page, target, "canonical"), end: site.targets.end(target) };
  const failure = site.failureOf(target);
  if (failure) return [{ ...link, ...failure }];
  const note = site.redirectNote(target) ?? problemOfTarget(page.node, target, site);
  return note !== undefined && [{ ...link, note }];
};

function problemOfTarget(node: number, target: number, site: SiteIndex): string | undefined {
  const { pages } = site.model;
  if (!pages.namesOtherPage(node)) return undefined;
  if (site.isBlocked(target) && !site.isBlocked(node)) return "blocked by robots.txt";
  if (pages.isNoindex(target)) return "noindex";
  const named = pages.canonical(node);
  if (named < 0) return undefined;
  if (pages.namesOtherPage(named) && pages.role(node) !== "stub") {
    for (let at = named, hops = 0; at >= 0 && hops < MAX_REDIRECTS; at = pages.canonical(at), hops++)
      if (pages.file(at) === pages.file(node)) return "a loop: its canonical leads back to this page";
    return "a chain: it names another page as its own canonical";
  }
  const others = site.misnaming.get(node);
  return others === undefined ? undefined : `the canonical of ${count(others, "page")} with different text`;
}

export const conflictingCanonical: Judge = ({ facts: { canonicals }, url }, site) => {
  const urls = [...new Set<string>(JSON.parse(canonicals ?? "[]"))];
  return urls.length > 1 && urls.map((one) => site.show(one, url)).join(" and ");
};

export const missingCanonical: Judge = ({ facts, detail }) => {
  if (facts.canonical !== undefined) return undefined;
  return detail.texts?.includes("link canonical")
    ? "a canonical outside the head, which does not count"
    : "no canonical";
};
