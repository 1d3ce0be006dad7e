// A site in maintenance often answers every request with a redirect to one page. Such a redirect is called a diversion.

import { FOLLOW, unpackLinks } from "../../core/links.js";
import { bareHostnameOf, hostnameOf, originOf } from "../../core/origin.js";
import { isPermanentRedirect } from "../../core/redirects.js";
import type { VisitResult } from "../../core/visitor.js";
import { namesMaintenance } from "../../url/maintenance.js";
import { pathOf } from "../../url/page-urls.js";

/** A path without what servers add or remove by a redirect: a language, an index file, an extension and a last slash. */
const pageOf = (url: string): string =>
  pathOf(url)
    .toLowerCase()
    .replace(/^\/[a-z]{2}(?:[-_][a-z]{2,4})?(?=\/|$)/, "")
    .replace(/(?:\/index)?(?:\.\w+)?\/?$/, "");

/** Another port of the same scheme is another server. */
function isSameSite(from: string, to: string): boolean {
  const withoutWww = (url: string): string => originOf(url).replace("//www.", "//");
  return from[4] === to[4] ? withoutWww(from) === withoutWww(to) : bareHostnameOf(from) === bareHostnameOf(to);
}

/**
 * Returns the target of a redirect that may be a diversion. One that only respells its URL is none, and a permanent one
 * says that the page has moved, unless it leads to a maintenance page by name.
 */
export function diversionOf(url: string, { record: { state, status = 0, links } }: VisitResult): string | undefined {
  // The redirect of a script has the status of its page.
  if (state !== "redirect" || status < 300) return undefined;
  const [target] = unpackLinks(links);
  if (target?.kind !== FOLLOW || hostnameOf(target.url) === "") return undefined;
  if (isPermanentRedirect(status) && (!namesMaintenance(target.url) || namesMaintenance(url))) return undefined;
  return isSameSite(url, target.url) && pageOf(url) === pageOf(target.url) ? undefined : target.url;
}
