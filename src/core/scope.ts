import { isHintTarget, TEMPLATE_PREFIX } from "./links.js";
import { hostnameOf } from "./origin.js";
import type { Reason } from "./records.js";

export const SCOPES = ["host", "path", "domain", "any"] as const;

export interface ScopeRules {
  readonly scope: (typeof SCOPES)[number];
  /** The matchers for the `include` and `exclude` globs. Each is undefined if it has no globs. */
  readonly include?: (url: string) => boolean;
  readonly exclude?: (url: string) => boolean;
  /** Whether a URL is requested without being read. */
  readonly noDescend?: (url: string) => boolean;
  /** Returns the registrable domain of a hostname. Only the scope `domain` uses it. */
  readonly domainOf?: (hostname: string) => string;
  /** Whether a URL is not part of the site, although it has the site's hostname. */
  readonly isForeign?: (url: string, hostname: string) => boolean;
  /** Whether external links are requested. */
  readonly external: boolean;
  readonly traps: boolean;
  readonly loggedIn?: boolean;
}

/** A URL is visited as a page (`inside`), requested as an external link (`outside`), or skipped for a reason. */
export type ScopeDecision = "inside" | "outside" | Reason;

const MAX_URL_LENGTH = 4096;
const MAX_SEGMENT_REPEATS = 5;

/** Decides which URLs belong to a crawl. The scope only ever widens, and only while the start URLs are resolved. */
export class Scope {
  /** The hostnames that joined the scope because a start URL redirects to them. */
  readonly wwwAliases: string[] = [];
  /** The hostname that a start URL's redirects are passing through. It gets credentials, but has not joined the scope. */
  provisionalHost: string | undefined;
  readonly #rules: ScopeRules;
  /** The folders that are in scope, by hostname (by domain for the scope `domain`). Only the scope `path` has any. */
  readonly #sites = new Map<string, string[]>();

  constructor(starts: readonly string[], rules: ScopeRules) {
    this.#rules = rules;
    for (const start of starts) {
      this.#foldersOf(hostnameOf(start));
      // A start URL without a trailing slash may itself be a folder, which only its redirects can show.
      if (rules.scope === "path" && new URL(start).pathname.endsWith("/")) this.addSeedFolder(start, start);
    }
  }

  get requestsExternal(): boolean {
    return this.#rules.external;
  }

  /** Matches the URLs that are requested without being read. It is undefined if there are none. */
  get noDescend(): ScopeRules["noDescend"] {
    return this.#rules.noDescend;
  }

  includesHost(url: string): boolean {
    const hostname = hostnameOf(url);
    return hostname === this.provisionalHost || this.#hasHost(hostname);
  }

  classify(url: string): ScopeDecision {
    const { scope, include, exclude, external, traps, isForeign } = this.#rules;
    const hostname = hostnameOf(url);
    if (hostname === "") return url.startsWith(TEMPLATE_PREFIX) ? "template" : URL.parse(url) ? "scheme" : "invalid";
    const folders = scope === "any" ? [] : this.#sites.get(this.#siteOf(hostname));
    const covered = folders !== undefined && (scope !== "path" || isUnder(new URL(url).pathname, folders));
    const inside = covered && !isForeign?.(url, hostname);
    if (!inside && !external) return "external";
    if (traps && isBeyondLimits(url, inside)) return "trap";
    if ((inside && include && !include(url)) || exclude?.(url)) return "excluded";
    return inside ? "inside" : "outside";
  }

  /** Why a link of the kind `HINT` is not followed. */
  reasonOfHint(url: string): "hint" | "action" {
    const { loggedIn, external } = this.#rules;
    return loggedIn && !isHintTarget(url) && (external || this.includesHost(url)) ? "action" : "hint";
  }

  /** Whether a start URL may redirect to `target`, which is on a host in scope or on the `www` alias of its own. */
  allowsSeedRedirect(start: string, target: string): boolean {
    const [from, to] = [hostnameOf(start), hostnameOf(target)];
    return this.#hasHost(to) || (to !== "" && (to === `www.${from}` || from === `www.${to}`));
  }

  /** Adds the host of a target that `allowsSeedRedirect` has accepted. */
  addSeedHost(target: string): void {
    const hostname = hostnameOf(target);
    if (this.#hasHost(hostname)) return;
    this.#foldersOf(hostname);
    this.wwwAliases.push(hostname);
  }

  /** Adds the folder of a start URL to the scope. `finalUrl` is where its redirects end, if it has any. */
  addSeedFolder(start: string, finalUrl: string): void {
    if (this.#rules.scope !== "path") return;
    const [from, to] = [new URL(start), new URL(finalUrl)];
    // If /docs redirects to /docs/ or below, the user meant that folder and not the whole site.
    const named = [`${from.pathname}/`, folderOf(from.pathname)].find((folder) => to.pathname.startsWith(folder));
    const folder = named ?? folderOf(to.pathname);
    for (const { hostname } of [from, to]) {
      const folders = this.#foldersOf(hostname);
      if (!folders.includes(folder)) folders.push(folder);
    }
  }

  /** Returns the extent of the scope as plain data, for `restore` in another process. */
  serialize(): [site: string, folders: string[]][] {
    return [...this.#sites];
  }

  restore(sites: ReturnType<Scope["serialize"]>): void {
    for (const [site, folders] of sites) this.#sites.set(site, folders);
  }

  #hasHost(hostname: string): boolean {
    return hostname !== "" && (this.#rules.scope === "any" || this.#sites.has(this.#siteOf(hostname)));
  }

  #siteOf(hostname: string): string {
    return this.#rules.domainOf?.(hostname) ?? hostname;
  }

  #foldersOf(hostname: string): string[] {
    const site = this.#siteOf(hostname);
    const folders = this.#sites.get(site) ?? [];
    this.#sites.set(site, folders);
    return folders;
  }
}

const folderOf = (path: string): string => path.slice(0, path.lastIndexOf("/") + 1);
const isUnder = (path: string, folders: readonly string[]): boolean => folders.some((one) => path.startsWith(one));

/** Whether a URL is a trap by its form alone. */
export const isBeyondLimits = (url: string, inside: boolean): boolean =>
  url.length > MAX_URL_LENGTH || (inside && repeatsSegment(url));

function repeatsSegment(url: string): boolean {
  // Equal segments have equal lengths. Counting repeated lengths rules out most URLs without allocating a string.
  let lengths = 0;
  let repeats = 0;
  for (let at = url.indexOf("/", "https://".length); at >= 0; ) {
    const next = url.indexOf("/", at + 1);
    const bit = 1 << ((next < 0 ? url.length : next) - at);
    if (lengths & bit) repeats++;
    lengths |= bit;
    at = next;
  }
  // The query may hide the length of the last segment.
  if (repeats < MAX_SEGMENT_REPEATS - 1) return false;
  const counts = new Map<string, number>();
  for (const segment of url.split("?", 1)[0].split("/").slice(3)) {
    const count = (counts.get(segment) ?? 0) + 1;
    if (count > MAX_SEGMENT_REPEATS) return true;
    counts.set(segment, count);
  }
  return false;
}
