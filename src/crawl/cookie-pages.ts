// Cookies are secrets, so a crawl file does not hold them. It holds the URLs that set them, and a resume requests those again.

import { hostnameOf } from "../core/origin.js";
import type { Sink } from "../core/scheduler.js";
import type { Visitor } from "../core/visitor.js";
import type { Walk } from "../core/walk.js";
import type { SetCookie } from "../fetch/middleware/cookies.js";
import type { CrawlWriter } from "../store/writer.js";
import { LruCache } from "../util/lru-cache.js";
import { storedDetours } from "./detours.js";

/** This key in the crawl's state says that any page has set a cookie. With a domain after it, it holds their `Setters`. */
const COOKIE_PAGES = "cookie-pages";
const MAX_COOKIES_PER_DOMAIN = 50;
const MAX_CACHED_DOMAINS = 1000;

/** The ids of the URLs that first set a cookie and that last changed it. The first may be needed to reach the last. */
interface Setters {
  readonly first: Map<string, number>;
  /** In the order of the changes. */
  readonly last: Map<string, number>;
  /** The hash of each value, which is never stored. */
  readonly values: Map<string, string>;
}

export class CookiePages {
  readonly #walk: Walk;
  readonly #writer: CrawlWriter;
  readonly #domains = new LruCache<Setters>(MAX_CACHED_DOMAINS, () => 1);

  constructor(walk: Walk, writer: CrawlWriter) {
    this.#walk = walk;
    this.#writer = writer;
  }

  readonly sink: Sink = ({ id, result: { record } }) => {
    if (record.facts.cookies === undefined || this.#walk.isExternal(id)) return;
    for (const [domain, cookie, value] of JSON.parse(record.facts.cookies) as SetCookie[]) {
      const { first, last, values } = this.#settersOf(domain);
      if (values.get(cookie) === value || (!first.has(cookie) && first.size >= MAX_COOKIES_PER_DOMAIN)) continue;
      values.set(cookie, value);
      last.delete(cookie);
      (first.has(cookie) ? last : first).set(cookie, id);
      this.#writer.setStateLater(COOKIE_PAGES, () => "true");
      this.#writer.setStateLater(`${COOKIE_PAGES} ${domain}`, () => JSON.stringify([[...first], [...last]]));
    }
  };

  /** Wraps a visitor, so that the cookies of a host's earlier runs are set again before its first request. */
  restoring(visit: Visitor): Visitor {
    const { state } = this.#writer;
    if (!state.get(COOKIE_PAGES)) return visit;
    const { pages, scopes } = this.#walk;
    const inDetours = new Set(storedDetours(state).flat());
    const restored = new Map<string, Promise<void>>();

    const restore = async (domain: string, signal: AbortSignal): Promise<void> => {
      const { first, last } = this.#settersOf(domain);
      const firsts = [...new Set(first.values())].filter((id) => !inDetours.has(pages.urls.text(id)));
      const lasts = [...new Set([...last.values()].reverse())].reverse();
      // A URL without a record is requested anyway.
      const ids = [...firsts, ...lasts].filter((id, at, all) => id !== all[at - 1] && pages.has(id));
      // The cookies of a domain also go to its subdomains.
      if (domain.includes(".")) await restoreOnce(domain.slice(domain.indexOf(".") + 1), signal);
      for (const url of ids.map((id) => pages.urls.text(id)))
        if (scopes.scope.classify(url) === "inside") await visit(url, signal, { repeat: true });
    };
    function restoreOnce(domain: string, signal: AbortSignal): Promise<void> {
      const done = restored.get(domain) ?? restore(domain, signal);
      restored.set(domain, done);
      return done;
    }

    return async (url, signal, request) => {
      if (!request?.external) await restoreOnce(hostnameOf(url), signal);
      return visit(url, signal, request);
    };
  }

  #settersOf(domain: string): Setters {
    let setters = this.#domains.get(domain);
    if (!setters) {
      const [first, last] = JSON.parse(this.#writer.state.get(`${COOKIE_PAGES} ${domain}`) ?? "[]");
      setters = { first: new Map(first), last: new Map(last), values: new Map() };
      this.#domains.set(domain, setters);
    }
    return setters;
  }
}
