import { hostnameOf } from "./origin.js";
import type { Reason } from "./records.js";

export const SCOPES = ["host", "path", "domain", "any"] as const;

export interface ScopeRules {
  readonly scope: (typeof SCOPES)[number];
  /** Matchers of the `include` and `exclude` globs, where there are any. */
  readonly include?: (url: string) => boolean;
  readonly exclude?: (url: string) => boolean;
  /** The registrable domain of a hostname. Only the scope `domain` asks. */
  readonly domainOf?: (hostname: string) => string;
  /** True for a URL that lies outside the site although its hostname is the site's. */
  readonly beside?: (url: string, hostname: string) => boolean;
  /** Request outside links too. */
  readonly external: boolean;
  readonly traps: boolean;
}

/** Visit it as a page, request it as an outside link, or skip it for a reason. */
export type ScopeDecision = "inside" | "outside" | Reason;

const MAX_URL_LENGTH = 4096;
const MAX_REPEATS = 5;

/** Which URLs belong to a crawl. It only ever widens, and only as start URLs land. */
export class Scope {
  /** Hostnames that joined because a start URL redirects to them. */
  readonly wwwAliases: string[] = [];
  readonly #rules: ScopeRules;
  /** Hostname (domain, for that scope) to the folders that are in scope there. Only the scope `path` has folders. */
  readonly #sites = new Map<string, string[]>();

  constructor(starts: readonly string[], rules: ScopeRules) {
    this.#rules = rules;
    for (const start of starts) {
      this.#foldersOf(hostnameOf(start));
      // Any other start may turn out to be a folder itself: that shows when it lands.
      if (rules.scope === "path" && new URL(start).pathname.endsWith("/")) this.addSeedFolder(start, start);
    }
  }

  get requestsOutside(): boolean {
    return this.#rules.external;
  }

  includesHost(url: string): boolean {
    const hostname = hostnameOf(url);
    return hostname !== "" && (this.#rules.scope === "any" || this.#sites.has(this.#siteOf(hostname)));
  }

  classify(url: string): ScopeDecision {
    const { scope, include, exclude, external, traps, beside } = this.#rules;
    const hostname = hostnameOf(url);
    if (hostname === "") return URL.parse(url) ? "scheme" : "invalid";
    const folders = scope === "any" ? [] : this.#sites.get(this.#siteOf(hostname));
    const held = folders !== undefined && (scope !== "path" || isUnder(new URL(url).pathname, folders));
    const inside = held && !beside?.(url, hostname);
    if (!inside && !external) return "external";
    if (traps && (url.length > MAX_URL_LENGTH || (inside && repeatsSegment(url)))) return "trap";
    if (exclude?.(url) || (inside && include && !include(url))) return "excluded";
    return inside ? "inside" : "outside";
  }

  /** Whether a start URL may redirect to `target`: on its own host, or to its twin, which then joins the scope. */
  followSeedRedirect(start: string, target: string): boolean {
    if (this.includesHost(target)) return true;
    const from = hostnameOf(start);
    const to = hostnameOf(target);
    if (to === "" || (to !== `www.${from}` && from !== `www.${to}`)) return false;
    this.#foldersOf(to);
    this.wwwAliases.push(to);
    return true;
  }

  /** Takes in the folder of a start URL whose redirects, if it has any, end at `landing`. */
  addSeedFolder(start: string, landing: string): void {
    if (this.#rules.scope !== "path") return;
    const [from, to] = [new URL(start), new URL(landing)];
    // /docs that leads to /docs/ or below means that folder, not the whole site.
    const named = [`${from.pathname}/`, folderOf(from.pathname)].find((folder) => to.pathname.startsWith(folder));
    const folder = named ?? folderOf(to.pathname);
    for (const { hostname } of [from, to]) {
      const folders = this.#foldersOf(hostname);
      if (!folders.includes(folder)) folders.push(folder);
    }
  }

  /** How far it reaches, as plain data for the `adopt` of another process. */
  serialize(): [site: string, folders: string[]][] {
    return [...this.#sites];
  }

  restore(sites: ReturnType<Scope["serialize"]>): void {
    for (const [site, folders] of sites) this.#sites.set(site, folders);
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

function repeatsSegment(url: string): boolean {
  // Equal segments are equally long. Counting the lengths that come again clears most URLs without making a string.
  let lengths = 0;
  let again = 0;
  for (let at = url.indexOf("/", "https://".length); at >= 0; ) {
    const next = url.indexOf("/", at + 1);
    const bit = 1 << ((next < 0 ? url.length : next) - at);
    if (lengths & bit) again++;
    lengths |= bit;
    at = next;
  }
  // The query may hide the length of the last segment.
  if (again < MAX_REPEATS - 1) return false;
  const counts = new Map<string, number>();
  for (const segment of url.split("?", 1)[0].split("/").slice(3)) {
    const count = (counts.get(segment) ?? 0) + 1;
    if (count > MAX_REPEATS) return true;
    counts.set(segment, count);
  }
  return false;
}
