import type { PageFacts } from "../core/facts.js";
import { bareHostnameOf, withoutQuery } from "../core/origin.js";
import type { PageTable } from "../core/page-table.js";
import { endOfRedirects, isPermanentRedirect, redirectChain } from "../core/redirects.js";
import { firstHeader, type Response } from "../core/response.js";
import type { CrawledPage } from "../core/scheduler.js";
import type { Visitor, VisitRequest } from "../core/visitor.js";
import type { Walk } from "../core/walk.js";
import { followRedirects, MAX_REPEATS } from "../fetch/download.js";
import type { CrawlState } from "../fetch/fetcher.js";
import { IntList } from "../util/int-list.js";

/** The keys in the crawl's state that say a redirect has set a cookie, and that one has spelt its target in another way. */
const SET_COOKIE = "redirect-cookie";
const RESPELT = "redirect-spelling";
/** The key of the detours that a resumed crawl takes again. Each is the URL of a page, followed by those of any gates. */
const DETOURS = "detours";
const MAX_STORED_DETOURS = 16;

const hasCookie = (response: Response | undefined): boolean =>
  response !== undefined && firstHeader(response.headers, "set-cookie") !== undefined;
export const storedDetours = (state: CrawlState): string[][] => JSON.parse(state.get(DETOURS) ?? "[]");

/**
 * Tells a detour from a redirect loop. Redirects that lead back to a URL are a detour if the URL then responds
 * differently, because a cookie was set on the way or because the server wants its own spelling. The other URLs of a
 * detour are its gates.
 *
 * When a record would close such a loop, one URL of the loop loses its record and is requested again. So a loop is only
 * ever stored once it is final, and a page that made a detour has the record that it would have without one.
 */
export class Detours {
  readonly #walk: Walk;
  readonly #state: CrawlState;
  readonly #request: (id: number, request: VisitRequest) => void;
  readonly #stored: string[][];
  readonly #gates: Set<number>;
  readonly #repeats = new IntList();
  /** The path and query of a URL, as the last redirect to it spelt them. */
  readonly #spellings = new Map<number, string>();
  /** For each URL that is being repeated, the gates that its response may show to be passed. */
  readonly #awaited = new Map<number, readonly number[]>();
  /** The redirects to each URL. It is built when the first gate is found. */
  #sources: Map<number, number[]> | undefined;
  /** Whether any loop may be a detour. The cookie may come from another chain, or from an earlier run. */
  #mayBeDetour: boolean;
  readonly #marks: Set<string>;

  /** `request` discards the record of a URL, if it has one, and requests it again. */
  constructor(walk: Walk, state: CrawlState, request: (id: number, request: VisitRequest) => void) {
    this.#walk = walk;
    this.#state = state;
    this.#request = request;
    this.#stored = storedDetours(state);
    this.#gates = new Set(this.#stored.flatMap((urls) => urls.slice(1).map((url) => walk.pages.urls.add(url))));
    this.#marks = new Set([SET_COOKIE, RESPELT].filter((key) => state.get(key)));
    this.#mayBeDetour = this.#marks.size > 0;
  }

  /** Returns false if the page's result is discarded, because its URL is being requested again. */
  readonly review = ({ id, url, result: { record, response }, linkIds }: CrawledPage): boolean => {
    const gates = this.#awaited.get(id);
    if (gates) this.#awaited.delete(id);
    if (record.state !== "redirect") {
      const { formerTarget } = record.facts;
      const former = formerTarget === undefined ? 0 : this.#walk.pages.urls.add(formerTarget);
      if (gates) this.#onGatesPassed(id, gates);
      // A probe passed the gate while this page's redirect was held back, so no loop will show it.
      else if (former !== 0 && !this.#gates.has(former)) this.#onGatesPassed(id, [former]);
      else if (hasCookie(response) && record.state === "ok" && this.#isStartPage(id)) this.#store([url]);
      return true;
    }
    const target = linkIds[0];
    this.#noteFacts(target, record.facts);
    if (this.#sources) addSource(this.#sources, target, id);
    const chain = target === id ? [id] : redirectChain(this.#walk.pages, target);
    if (chain.at(-1) === id) return this.#reopenLoop(chain) !== id;
    if (this.#gates.has(target) && this.#mayRepeat(id)) return this.#passGate(id, target, gates ?? []);
    if (gates) this.#onGatesPassed(id, gates);
    return true;
  };

  /** Whether the first start URL leads to this page. A crawl may depend on the cookies that it sets. */
  #isStartPage(id: number): boolean {
    return endOfRedirects(this.#walk.pages, this.#walk.starts[0]) === id;
  }

  #noteFacts(target: number, { setsCookie, locationPath }: PageFacts): void {
    if (locationPath !== undefined) {
      this.#spellings.set(target, locationPath);
      this.#mark(RESPELT);
    }
    if (setsCookie) {
      this.#mayBeDetour = true;
      this.#mark(SET_COOKIE);
    }
  }

  #mark(key: string): void {
    if (!this.#marks.has(key)) this.#state.set(key, "true");
    this.#marks.add(key);
  }

  /** Repeats the URLs of a loop in turn, from the one that was discovered first. Returns the URL whose turn it is. */
  #reopenLoop(loop: readonly number[]): number | undefined {
    const isSpelt = loop.some((id) => this.#spellings.has(id));
    if (!isSpelt && !this.#mayBeDetour) return undefined;
    const [next] = loop
      .filter((id) => this.#mayRepeat(id))
      .sort((a, b) => this.#repeats.get(a) - this.#repeats.get(b) || a - b);
    if (next === undefined) return undefined;
    this.#repeat(next, this.#marks.has(SET_COOKIE) ? loop.filter((id) => id !== next) : []);
    return next;
  }

  /**
   * A page that redirects to a known gate was requested before the cookie arrived, so it is repeated. If it redirects
   * there again, the cookie has expired, and the gate is repeated. Returns whether the page's record is kept for now.
   */
  #passGate(id: number, gate: number, earlierGates: readonly number[]): boolean {
    const isRepeat = this.#repeats.get(id) > 0;
    if (isRepeat && !this.#walk.pages.has(gate)) return true;
    const next = isRepeat && this.#mayRepeat(gate) ? gate : id;
    this.#repeat(next, next === gate ? [...earlierGates, gate] : []);
    return next !== id;
  }

  /** The cookie is there now, so the other pages that were sent to these gates are repeated too. */
  #onGatesPassed(page: number, gates: readonly number[]): void {
    const { pages } = this.#walk;
    this.#sources ??= redirectSources(pages);
    for (const gate of gates) this.#gates.add(gate);
    for (const gate of gates) {
      for (const id of this.#sources.get(gate) ?? []) {
        if (pages.redirectTarget(id) === gate && !this.#gates.has(id) && this.#mayRepeat(id)) this.#repeat(id, []);
      }
    }
    if (!this.#gates.has(page)) this.#store([page, ...gates].map((id) => pages.urls.text(id)));
  }

  /** Gates that differ only in their query, as in /welcome?next=/a, set the same cookie. One of them is enough. */
  #store(detour: string[]): void {
    const gateOf = (urls: string[]): string => withoutQuery(urls[1] ?? "");
    if (this.#stored.length >= MAX_STORED_DETOURS || this.#stored.some((old) => gateOf(old) === gateOf(detour))) return;
    this.#stored.push(detour);
    this.#state.set(DETOURS, JSON.stringify(this.#stored));
  }

  #mayRepeat(id: number): boolean {
    return this.#repeats.get(id) < MAX_REPEATS && !this.#walk.hasUsed(id);
  }

  #repeat(id: number, gates: readonly number[]): void {
    this.#repeats.set(id, this.#repeats.get(id) + 1);
    if (gates.length > 0) this.#awaited.set(id, gates);
    this.#request(id, { path: this.#spellings.get(id) });
  }
}

function addSource(sources: Map<number, number[]>, target: number, id: number): void {
  const known = sources.get(target);
  if (known) known.push(id);
  else sources.set(target, [id]);
}

function redirectSources(pages: PageTable): Map<number, number[]> {
  const sources = new Map<number, number[]>();
  for (let id = 1; id <= pages.urls.size; id++) {
    const target = pages.redirectTarget(id);
    if (target !== undefined) addSource(sources, target, id);
  }
  return sources;
}

/**
 * Returns a test for the temporary redirects whose chain an earlier run left unfinished. The next hop may need a cookie
 * that they set, so a resumed crawl requests them again. It is undefined if no redirect has set one.
 */
export function cutDetourTest({ pages, scopes }: Walk, state: CrawlState): ((id: number) => boolean) | undefined {
  if (!state.get(SET_COOKIE)) return undefined;
  const siteOf = (id: number): string => bareHostnameOf(pages.urls.text(id));
  return (id) => {
    if (pages.state(id) !== "redirect" || isPermanentRedirect(pages.status(id))) return false;
    const end = endOfRedirects(pages, id);
    return !pages.has(end) && (siteOf(end) === siteOf(id) || scopes.scope.includesHost(pages.urls.text(end)));
  };
}

/** Cookies are not stored, so a resumed crawl takes the detours of its earlier runs again before its first request. */
export function withStoredDetours(visit: Visitor, { scopes: { scope } }: Walk, state: CrawlState): Visitor {
  const detours = storedDetours(state);
  if (detours.length === 0) return visit;
  let taken: Promise<void> | undefined;

  async function take(signal: AbortSignal): Promise<void> {
    for (const [page, ...gates] of detours) {
      if (!scope.includesHost(page)) continue;
      // The gate of a start URL may be on its `www` alias, which a detour does not add to the scope.
      const isGate = (url: string): boolean => gates.map(withoutQuery).includes(withoutQuery(url));
      const mayFollow = (url: string): boolean =>
        scope.classify(url) === "inside" || (isGate(url) && scope.allowsSeedRedirect(page, url));
      await followRedirects(visit, page, { repeat: true }, signal, mayFollow);
    }
  }

  return async (url, signal, request) => {
    taken ??= take(signal);
    await taken;
    return visit(url, signal, request);
  };
}
