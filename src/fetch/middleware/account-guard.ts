import { inflateContent } from "../../content/stored-html.js";
import { FOLLOW, HINT, isHintTarget, packLinks, unpackLinks } from "../../core/links.js";
import { hostnameOf } from "../../core/origin.js";
import type { PageRecord } from "../../core/records.js";
import { skipped } from "../../core/visitor.js";
import { headersOfHost } from "../../options/host-headers.js";
import { storedOptionsOf } from "../../options/stored.js";
import {
  HIDDEN_TOKEN,
  hasForgeryToken,
  hideTokens,
  isPersonalFeed,
  namesChange,
  tokensInHtml,
} from "../../url/action-urls.js";
import { routeAsUrl } from "../../url/routes.js";
import { isLogoutUrl } from "../../url/session-urls.js";
import type { AccountGuard, FetchJob } from "../fetcher.js";
import { siteOf } from "./cookie-jar.js";
import { hasLogin, isLogin } from "./credentials.js";
import { editorGuard, skippedAction } from "./editor-guard.js";
import { maskRecord } from "./passwords.js";

/** The words of a text that are long enough to be a token, or a part of one. An escape belongs to none. */
const LONG_WORD = /%(?:25)*[\dA-F]{2}|[\w-]{8,}/g;

const hasToken = (url: string): boolean => hasForgeryToken(url) || isPersonalFeed(url);

export interface Account {
  /** Refuses the links that would end the user's session or act on their account. A start URL is never refused. */
  readonly guard: AccountGuard;
  /** Returns a record in which no action link has its token, and those that only their markup reveals are not followed. */
  disarm(url: string, record: PageRecord): PageRecord;
}

export function accountOf(job: FetchJob, inScope: (url: string) => boolean): Account {
  const { followLogout, followActions, hostHeader, external } = job.options;
  const { production } = storedOptionsOf(job.info);
  const starts = new Set(job.info.starts);
  const loggedIn = hasLogin(job, job.info.starts);
  const sites = new Set(job.info.starts.map((url) => siteOf(hostnameOf(url))));
  const anonymous = editorGuard(job);
  // The links of a preview to its production address are requested from the preview.
  const isSite = (url: string): boolean => inScope(url) || (production !== undefined && url.startsWith(production));
  // A subdomain outside the scope still gets the cookies that the site sets for its whole domain.
  const getsLogin = (url: string): boolean =>
    (loggedIn && (isSite(url) || sites.has(siteOf(hostnameOf(url))))) || isLogin(headersOfHost(hostHeader, url));

  const guard: AccountGuard = (url, isPagesOwn) => {
    if (starts.has(url) || !getsLogin(url)) return anonymous(url, isPagesOwn);
    const spellings = url.includes("#") ? [url, routeAsUrl(url)] : [url];
    if (spellings.some(isLogoutUrl)) {
      const message = "it is a logout link, so the session may have ended. To request it, use --follow-logout.";
      return followLogout ? undefined : skipped("logout", message);
    }
    // Scripts also send the token when they only read, and a page that is denied its data has no links.
    const acts = !followActions && (spellings.some(namesChange) || (!isPagesOwn && spellings.some(hasToken)));
    return acts ? skippedAction() : anonymous(url, isPagesOwn);
  };

  /** A URL that the guard refuses stays an ordinary link, so that it gets the guard's reason. */
  function withoutActions({ facts: { actionLinks, ...facts }, ...record }: PageRecord): PageRecord {
    const marked: string[] = followActions ? [] : JSON.parse(actionLinks ?? "[]");
    const isSent = (url: string): boolean => isSite(url) || (external && hostnameOf(url) !== "" && getsLogin(url));
    const actions = new Set(marked.filter((url) => isSent(url) && !isHintTarget(url) && !guard(url)));
    if (actions.size === 0) return { ...record, facts };
    const links = unpackLinks(record.links).map(({ url, kind }) => ({ url, kind: actions.has(url) ? HINT : kind }));
    return { ...record, links: packLinks(links), facts };
  }

  /** The page may repeat a token in its text. A link that is requested keeps its own, which it needs. */
  function withoutTokens(page: string, record: PageRecord): PageRecord {
    const hidden = new Map<string, string>();
    const html = loggedIn && record.facts.content ? inflateContent(record.facts.content, page).toString("latin1") : "";
    const written = tokensInHtml(html);
    for (const { url, kind } of unpackLinks(record.links)) {
      const found = hostnameOf(url) === "" ? undefined : hideTokens(url);
      if (!found || (kind === FOLLOW ? !guard(url) : isHintTarget(url))) continue;
      hidden.set(url, found.url);
      written.push(...found.tokens);
    }
    const tokens = new Set(
      written
        .join(" ")
        .match(LONG_WORD)
        ?.filter((word) => word[0] !== "%" && /\d|.[A-Z]/.test(word)),
    );
    if (hidden.size === 0 && tokens.size === 0) return record;
    const mask = (text: string): string => text.replace(LONG_WORD, (word) => (tokens.has(word) ? HIDDEN_TOKEN : word));
    return maskRecord(page, record, mask, (url) => (hidden.has(url) ? mask(hidden.get(url) as string) : url));
  }

  return { guard, disarm: (url, record) => withoutTokens(url, withoutActions(record)) };
}
