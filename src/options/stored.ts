// The options that a crawl file stores, and the rules for resuming with them.

import { SitetrieError } from "../core/errors.js";
import { type CrawlInfo, type Mount, mountsOf, type Probe, type StartSitemaps } from "../core/graph.js";
import { mountOf } from "../url/mounts.js";
import { pickOptions } from "./resolve.js";
import {
  flagOf,
  OPTIONS,
  type OptionInput,
  type OptionName,
  optionsWhere,
  type StoredCrawlOptions,
  specOf,
} from "./table.js";

/** `CrawlInfo.options`: the stored options that differ from their defaults, and what kind of crawl it is. */
export interface StoredOptions extends OptionInput {
  readonly source?: true;
  /** The crawl is a link check, so its pages have a `detail`. */
  readonly check?: true;
  /** The check was made by an audit, which also requests a made-up URL on each host. */
  readonly audit?: true;
  readonly probes?: readonly Probe[];
  /** The robots.txt of each folder, and in an audit that of each start URL's origin. */
  readonly robotsFiles?: Readonly<Record<string, string>>;
  readonly folders?: readonly Mount[];
  /** A fingerprint of the files in `folders`, which changes when any of them does. */
  readonly stamp?: string;
  /** The start URL is a preview of the site at this URL, which ends with a slash. */
  readonly production?: string;
  /** A run of the crawl was given a cookie or a login. */
  readonly loggedIn?: true;
  /** Present if a start URL is a sitemap, and in an audit. */
  readonly startSitemaps?: StartSitemaps;
}

export type CrawlKind = Omit<StoredOptions, OptionName>;

const FIXED = optionsWhere((spec) => spec.stored === "fixed" || spec.stored === "growing");
const ADJUSTABLE = optionsWhere((spec) => spec.stored === "adjustable");

/** The stored options of a crawl, together with its order. */
export const storedOptionsOf = ({ options, order }: CrawlInfo): StoredOptions => ({ ...options, order });

/** What a program is told about a crawl. */
export interface SiteInfo extends Omit<CrawlInfo, "options"> {
  /** The function or command that made the crawl. */
  readonly kind: "crawl" | "check" | "audit";
  /** The options that affect the graph and differ from their defaults, under their library names. */
  readonly options: StoredCrawlOptions;
}

/** Leaves out the internal state that the file keeps among its options. */
export function siteInfoOf({ starts, order, finished, options }: CrawlInfo): SiteInfo {
  const kind = options.audit ? "audit" : options.check ? "check" : "crawl";
  return { kind, starts, order, finished, options: pickOptions(options, (spec) => spec.stored) };
}

export function describeCrawl(starts: readonly string[], input: OptionInput, kind: CrawlKind): CrawlInfo {
  const values = [...FIXED, ...ADJUSTABLE].map((name) => [name, storedValue(name, input)]);
  const entries = [...Object.entries(kind), ...values].filter(([, value]) => value !== undefined);
  const { order = OPTIONS.order.default, ...options } = Object.fromEntries(entries);
  return { starts, order, options, finished: false };
}

function storedValue(name: OptionName, input: OptionInput): unknown {
  const value = input[name];
  const spec = specOf(name);
  // Naming GitHub only leaves out `_redirects`, and the folder's stamp records that.
  if (name === "host" && value === "github") return undefined;
  if (Array.isArray(value)) return value.length > 0 ? [...new Set<unknown>(value)].sort() : undefined;
  if (typeof value === "object") return Object.keys(value).length > 0 ? value : undefined;
  if (value === (spec.defaultFor ? undefined : spec.default)) return undefined;
  // JSON has no infinity, so it is left out where the other stored options make it the default anyway.
  if (value === Infinity) return spec.defaultFor?.({}, input) === Infinity ? undefined : Number.MAX_SAFE_INTEGER;
  return value;
}

const same = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** Throws unless the crawl in the file can be resumed as `wanted`. */
export function assertResumable(path: string, stored: CrawlInfo, wanted: CrawlInfo, fixed = FIXED): void {
  function refuse(difference: string, remedy = "Resume it with the same options"): never {
    const ways = `${remedy}, or give --db a new file. This one was left as it is.`;
    throw new SitetrieError("BAD_OPTION", `${path} holds a crawl ${difference}. ${ways}`);
  }
  const [was, now] = [storedOptionsOf(stored), storedOptionsOf(wanted)];
  if (!same(was.folders, now.folders)) {
    const folders = mountsOf(stored).map((mount) => `the folder ${mount.path} as ${mount.base}`);
    refuse(`of ${folders.join(" and ") || stored.starts[0]}`);
  }
  if (!same(stored.starts, wanted.starts)) {
    const more = stored.starts.length > 1 ? ` and ${stored.starts.length - 1} more` : "";
    refuse(`with another start URL, ${stored.starts[0]}${more}`);
  }
  if (was.production !== now.production)
    refuse(was.production ? `made with --base-url ${was.production}` : "made without --base-url");
  if (was.source !== now.source) refuse(`made ${was.source ? "from a source" : "over HTTP"}`);
  if (was.check !== now.check) {
    refuse(was.check ? 'made by "sitetrie check"' : "that is not a check, so it lacks the positions of its links");
  }
  for (const name of fixed) {
    if (same(was[name], now[name])) continue;
    const items = (options: StoredOptions): unknown[] => [options[name] ?? []].flat();
    if (specOf(name).stored === "growing" && items(was).every((item) => items(now).includes(item))) continue;
    const made = was[name] === undefined ? `made without ${flagOf(name)}` : `made with ${flagsFor(name, was[name])}`;
    refuse(made, specOf(name).inherited && "Add --refresh to download its pages again");
  }
}

/** Returns the flags that give an option this value. */
function flagsFor(name: OptionName, value: NonNullable<unknown>): string {
  if (typeof value === "boolean") return flagOf(name);
  const isRecord = typeof value === "object" && !Array.isArray(value);
  const values = isRecord ? Object.entries(value).map((pair) => pair.join("=")) : [value].flat();
  return values.map((one) => `${flagOf(name)} ${one}`).join(" ");
}

/** The options that a run takes from the stored crawl, unless it gives them itself. */
export const inheritedOptions = (stored: CrawlInfo): OptionInput =>
  pickOptions(storedOptionsOf(stored), (spec) => spec.inherited);

/**
 * Like `assertResumable`, for a crawl that replaces the stored one. The start URL of a folder may change, because it
 * depends on the folder's index file.
 */
export function assertReplaceable(path: string, stored: CrawlInfo, wanted: CrawlInfo): void {
  const sites = (info: CrawlInfo): string[] => info.starts.map((url) => mountOf(mountsOf(info), url)?.base ?? url);
  const fixed = FIXED.filter((name) => !specOf(name).inherited);
  assertResumable(path, { ...stored, starts: sites(stored) }, { ...wanted, starts: sites(wanted) }, fixed);
}

/** Whether two crawls have the same values for all options that a resumed crawl may change. */
export function haveSameLimits(a: CrawlInfo, b: CrawlInfo): boolean {
  return optionsWhere((spec) => spec.stored === "adjustable" || spec.stored === "growing").every((name) =>
    same(a.options[name], b.options[name]),
  );
}
