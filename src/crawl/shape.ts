import { SitetrieError } from "../core/errors.js";
import { type CrawlInfo, mountsOf } from "../core/graph.js";
import type { Ledger } from "../core/ledger.js";
import { Scope } from "../core/scope.js";
import { Verdicts } from "../core/verdicts.js";
import { Walk } from "../core/walk.js";
import { type Derived, flagOf, type Given } from "../options/table.js";
import { matchAny } from "../url/glob.js";
import { besideMounts, mountOf } from "../url/mounts.js";

/** A stored crawl cannot go on with other values of these: its outcomes would mean something else. */
const FIXED = ["scope", "include", "exclude", "ignoreParam", "assets", "robots", "render"] as const;
/** These say how far a crawl goes, and may change from run to run. */
const FREE = ["depth", "maxPages", "external", "sitemap"] as const;
const DEFAULTS: Given = { scope: "host", assets: false, robots: true, render: false, external: false, sitemap: false };
const DEFAULT_DEPTH = 1000;

/** The options that shape the graph, as the file keeps them. None of them can hold a credential. */
export type Shape = Pick<Given, (typeof FIXED)[number] | (typeof FREE)[number]> & Derived & { source?: true };

export function describeCrawl(starts: readonly string[], given: Given, hasSource: boolean): CrawlInfo {
  if (given.order === "dfs" && given.depth !== undefined && given.depth !== Infinity) {
    const cause = "--depth does not go with --order dfs, where a page's depth is not its fewest clicks.";
    throw new SitetrieError("BAD_OPTION", `${cause} Use --max-pages, or crawl breadth-first.`);
  }
  if (given.render && hasSource) {
    throw new SitetrieError("BAD_OPTION", "render does not go with source, which gives links and no pages. Drop one.");
  }
  const options: Record<string, unknown> = hasSource ? { source: true } : {};
  for (const name of ["check", "folders", "stamp"] as const) if (given[name]) options[name] = given[name];
  for (const name of [...FIXED, ...FREE]) {
    const value = given[name];
    if (Array.isArray(value)) {
      if (value.length > 0) options[name] = [...new Set(value)].sort();
    } else if (value === Infinity) {
      // JSON has no infinity, and for `depth` leaving it out would mean the default.
      if (name === "depth" && given.order !== "dfs") options[name] = Number.MAX_SAFE_INTEGER;
    } else if (value !== undefined && value !== DEFAULTS[name]) options[name] = value;
  }
  return { starts, order: given.order ?? "bfs", options, finished: false };
}

const same = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** Throws unless `wanted` may go on from `stored`. Returns whether it asks for just the same crawl. */
export function compareCrawls(path: string, stored: CrawlInfo, wanted: CrawlInfo): boolean {
  function refuse(what: string): never {
    const ways = "Go on with the same, or give --db a new file; this one was left as it is.";
    throw new SitetrieError("BAD_OPTION", `${path} holds a crawl ${what}. ${ways}`);
  }
  if (!same(stored.options.folders, wanted.options.folders)) {
    const folders = mountsOf(stored).map((mount) => `the folder ${mount.path} as ${mount.base}`);
    refuse(`of ${folders.join(" and ") || stored.starts[0]}`);
  }
  if (!same(stored.starts, wanted.starts)) {
    const more = stored.starts.length > 1 ? ` and ${stored.starts.length - 1} more` : "";
    refuse(`with another start URL, ${stored.starts[0]}${more}`);
  }
  if (stored.options.source !== wanted.options.source)
    refuse(`made ${stored.options.source ? "from a source" : "over HTTP"}`);
  if (stored.options.check !== wanted.options.check) {
    refuse(stored.options.check ? 'made by "sitetrie check"' : "that is no check: it lacks the places of its links");
  }
  if (stored.order !== wanted.order) refuse(`made with --order ${stored.order}`);
  for (const name of FIXED) {
    const value = stored.options[name];
    if (same(value, wanted.options[name])) continue;
    const flags = [value].flat().map((one) => (typeof one === "boolean" ? flagOf(name) : `${flagOf(name)} ${one}`));
    refuse(value === undefined ? `made without ${flagOf(name)}` : `made with ${flags.join(" ")}`);
  }
  return FREE.every((name) => same(stored.options[name], wanted.options[name]));
}

/** As `compareCrawls`, for a crawl that replaces the stored one: a folder's start moves when its index comes or goes. */
export function compareSites(path: string, stored: CrawlInfo, wanted: CrawlInfo): void {
  const named = (one: CrawlInfo): string[] => one.starts.map((url) => mountOf(mountsOf(one), url)?.base ?? url);
  compareCrawls(path, { ...stored, starts: named(stored) }, { ...wanted, starts: named(wanted) });
}

/** The walk of a crawl, from its description alone, so that a file can be walked again without the network. */
export async function openWalk({ starts, order, options }: CrawlInfo, ledger: Ledger): Promise<Walk> {
  const shape: Shape = options;
  const scope = new Scope(starts, {
    scope: shape.scope ?? "host",
    include: shape.include && matchAny(shape.include),
    exclude: shape.exclude && matchAny(shape.exclude),
    domainOf: shape.scope === "domain" ? await loadDomainOf() : undefined,
    beside: shape.folders && besideMounts(shape.folders),
    external: shape.external ?? false,
    traps: !shape.source,
  });
  const depth = shape.depth ?? (order === "bfs" && !shape.source ? DEFAULT_DEPTH : Infinity);
  const plan = { starts, order, depth, maxPages: shape.maxPages ?? Infinity };
  return new Walk(plan, ledger, new Verdicts(scope, ledger.urls));
}

async function loadDomainOf(): Promise<(hostname: string) => string> {
  const { getDomain } = await import("tldts");
  // With the private list, two sites on github.io are two domains.
  return (hostname) => getDomain(hostname, { allowPrivateDomains: true }) ?? hostname;
}
