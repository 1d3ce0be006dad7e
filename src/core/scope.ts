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
export type Verdict = "inside" | "outside" | Reason;

const LONGEST_URL = 4096;
const MOST_REPEATS = 5;
const ORIGIN = /^https?:\/\/[^/?#\\]+/i;
const MOST_ORIGINS_HELD = 10_000;

/** Which URLs belong to a crawl. It only ever widens, and only as start URLs land. */
export class Scope {
  /** Hostnames that joined because a start URL redirects to them. */
  readonly twins: string[] = [];
  private readonly rules: ScopeRules;
  /** Hostname (domain, for that scope) to the folders that are in scope there. Only the scope `path` has folders. */
  private readonly sites = new Map<string, string[]>();
  private readonly hostnames = new Map<string, string | undefined>();
  private lastRoot = "/";
  private lastHostname: string | undefined;

  constructor(starts: readonly string[], rules: ScopeRules) {
    this.rules = rules;
    for (const start of starts) {
      this.foldersOf(this.hostnameOf(start) ?? "");
      // Any other start may turn out to be a folder itself: that shows when it lands.
      if (rules.scope === "path" && new URL(start).pathname.endsWith("/")) this.land(start, start);
    }
  }

  get requestsOutside(): boolean {
    return this.rules.external;
  }

  /** Undefined for anything but an http or https URL. Parses each origin once, not each URL. */
  hostnameOf(url: string): string | undefined {
    if (url.startsWith(this.lastRoot)) return this.lastHostname;
    const origin = ORIGIN.exec(url)?.[0] ?? url;
    let hostname = this.hostnames.get(origin);
    if (hostname === undefined) {
      const parsed = URL.parse(origin);
      if (parsed?.protocol !== "http:" && parsed?.protocol !== "https:") return undefined;
      hostname = parsed.hostname;
      if (this.hostnames.size >= MOST_ORIGINS_HELD) this.hostnames.clear();
      this.hostnames.set(origin, hostname);
    }
    if (origin !== url) [this.lastRoot, this.lastHostname] = [`${origin}/`, hostname];
    return hostname;
  }

  holdsHostOf(url: string): boolean {
    const hostname = this.hostnameOf(url);
    return hostname !== undefined && (this.rules.scope === "any" || this.sites.has(this.siteOf(hostname)));
  }

  judge(url: string): Verdict {
    const { scope, include, exclude, external, traps, beside } = this.rules;
    const hostname = this.hostnameOf(url);
    if (hostname === undefined) return URL.parse(url) ? "scheme" : "invalid";
    const folders = scope === "any" ? [] : this.sites.get(this.siteOf(hostname));
    const held = folders !== undefined && (scope !== "path" || isUnder(new URL(url).pathname, folders));
    const inside = held && !beside?.(url, hostname);
    if (!inside && !external) return "external";
    if (traps && (url.length > LONGEST_URL || (inside && repeatsSegment(url)))) return "trap";
    if (exclude?.(url) || (inside && include && !include(url))) return "excluded";
    return inside ? "inside" : "outside";
  }

  /** Whether a start URL may redirect to `target`: on its own host, or to its twin, which then joins the scope. */
  followStart(start: string, target: string): boolean {
    if (this.holdsHostOf(target)) return true;
    const from = this.hostnameOf(start);
    const to = this.hostnameOf(target);
    if (to === undefined || (to !== `www.${from}` && from !== `www.${to}`)) return false;
    this.foldersOf(to);
    this.twins.push(to);
    return true;
  }

  /** Takes in the folder of a start URL whose redirects, if it has any, end at `landing`. */
  land(start: string, landing: string): void {
    if (this.rules.scope !== "path") return;
    const [from, to] = [new URL(start), new URL(landing)];
    // /docs that leads to /docs/ or below means that folder, not the whole site.
    const named = [`${from.pathname}/`, folderOf(from.pathname)].find((folder) => to.pathname.startsWith(folder));
    const folder = named ?? folderOf(to.pathname);
    for (const { hostname } of [from, to]) {
      const folders = this.foldersOf(hostname);
      if (!folders.includes(folder)) folders.push(folder);
    }
  }

  /** How far it reaches, as plain data for the `adopt` of another process. */
  describe(): [site: string, folders: string[]][] {
    return [...this.sites];
  }

  adopt(sites: ReturnType<Scope["describe"]>): void {
    for (const [site, folders] of sites) this.sites.set(site, folders);
  }

  private siteOf(hostname: string): string {
    return this.rules.domainOf?.(hostname) ?? hostname;
  }

  private foldersOf(hostname: string): string[] {
    const site = this.siteOf(hostname);
    const folders = this.sites.get(site) ?? [];
    this.sites.set(site, folders);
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
  if (again < MOST_REPEATS - 1) return false;
  const counts = new Map<string, number>();
  for (const segment of url.split("?", 1)[0].split("/").slice(3)) {
    const count = (counts.get(segment) ?? 0) + 1;
    if (count > MOST_REPEATS) return true;
    counts.set(segment, count);
  }
  return false;
}
