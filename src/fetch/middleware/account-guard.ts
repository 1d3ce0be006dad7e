import { hostnameOf } from "../../core/origin.js";
import { skipped } from "../../core/visitor.js";
import { headersOfHost } from "../../options/host-headers.js";
import { hasForgeryToken, namesChange } from "../../url/action-urls.js";
import { routeAsUrl } from "../../url/routes.js";
import { isLogoutUrl } from "../../url/session-urls.js";
import type { AccountGuard, FetchJob } from "../fetcher.js";
import { siteOf } from "./cookie-jar.js";
import { hasLogin, isLogin } from "./credentials.js";

/** Refuses the links that would end the user's session or act on their account. A start URL is never refused. */
export function accountGuard(job: FetchJob, inScope: (url: string) => boolean): AccountGuard {
  const { followLogout, followActions, hostHeader } = job.options;
  const starts = new Set(job.info.starts);
  const loggedIn = hasLogin(job, job.info.starts);
  const sites = new Set(job.info.starts.map((url) => siteOf(hostnameOf(url))));
  // A subdomain outside the scope still gets the cookies that the site sets for its whole domain.
  const isOwn = (url: string): boolean => inScope(url) || sites.has(siteOf(hostnameOf(url)));
  return (url, isPagesOwn) => {
    if (starts.has(url) || !((loggedIn && isOwn(url)) || isLogin(headersOfHost(hostHeader, url)))) return undefined;
    const spellings = url.includes("#") ? [url, routeAsUrl(url)] : [url];
    if (spellings.some(isLogoutUrl)) {
      const message = "it is a logout link, so the session may have ended. To request it, use --follow-logout.";
      return followLogout ? undefined : skipped("logout", message);
    }
    // Scripts also send the token when they only read, and a page that is denied its data has no links.
    if (followActions || !(spellings.some(namesChange) || (!isPagesOwn && spellings.some(hasForgeryToken))))
      return undefined;
    return skipped("action", "it may act on the account. To request it, use --follow-actions.");
  };
}
