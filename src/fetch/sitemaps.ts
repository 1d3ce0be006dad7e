import { isFullUrl } from "../core/facts.js";
import type { Notify, Visitor } from "../core/visitor.js";
import { MAX_SITEMAP_BYTES, readSitemap } from "../extract/parsers/sitemap.js";
import type { Options } from "../options/table.js";
import { escapeHeader, isHttp, normalizeUrl } from "../url/identity.js";
import { digits, printable } from "../util/text.js";
import { describeFailure, download } from "./download.js";
import type { SitemapHooks } from "./fetcher.js";
import { isUnavailable } from "./outage/evidence.js";
import type { RobotsCache } from "./robots/cache.js";

/** The limit on nested sitemap indexes. The protocol allows no nesting, but some sites use it. */
const MAX_NESTING = 5;
const MAX_SITEMAPS = 100_000;
const MAX_NOTES = 10;

export interface SitemapContext extends Omit<SitemapHooks, "wrap"> {
  readonly visit: Visitor;
  readonly options: Pick<Options, "robots" | "ignoreParam">;
  readonly notify: Notify;
}

export interface SitemapSources extends SitemapContext {
  readonly robots: RobotsCache;
}

/**
 * What a URL is known to lead to. It is no problem if a "file" is not a sitemap, or if a "guess" does not exist. If the
 * "only guess" does not exist, the user is told so.
 */
type Expected = "sitemap" | "file" | "guess" | "only guess";

export interface SitemapFiles {
  /** Yields the pages of a sitemap in batches, in file order. */
  read(url: string, expected: Expected): AsyncGenerator<string[]>;
  note(text: string): void;
}

/** Reads each sitemap once, and expands an index depth-first. */
export function openSitemaps(
  { visit, options, notify, onUnread, onAlternates, onRelative }: SitemapContext,
  signal: AbortSignal,
): SitemapFiles {
  const seen = new Set<string>();
  let notes = 0;

  function note(text: string): void {
    if (++notes <= MAX_NOTES) notify(printable(text));
    else if (notes === MAX_NOTES + 1) notify("More sitemaps could not be read in full. Further notes are omitted.");
  }

  function isNew(url: string): boolean {
    if (seen.has(url) || seen.size > MAX_SITEMAPS) return false;
    if (seen.add(url).size <= MAX_SITEMAPS) return true;
    notify(`Only the first ${digits(MAX_SITEMAPS)} sitemaps are read.`);
    onUnread?.(url);
    return false;
  }

  function reportProblem(url: string, problem: string): void {
    note(`The sitemap ${url} ${problem}.`);
    onUnread?.(url);
  }

  async function* read(url: string, nesting: number, expected: Expected): AsyncGenerator<string[]> {
    if (!isNew(url)) return;
    const children = yield* readFile(url, expected);
    if (children.length > 0 && nesting === MAX_NESTING) {
      reportProblem(url, `is an index nested in ${MAX_NESTING} others, so it is not followed`);
    } else for (const child of children) yield* read(child, nesting + 1, "sitemap");
  }

  /** Yields the pages of one file, and returns the sitemaps that it lists. Its body is freed before those are read. */
  async function* readFile(url: string, expected: Expected): AsyncGenerator<string[], string[]> {
    let readBefore = false;
    const { result, chain } = await download(visit, url, MAX_SITEMAP_BYTES + 1, signal, (target) => {
      readBefore = !isNew(target);
      return !readBefore;
    });
    const report = (problem: string, mayListPages: boolean): void => {
      if (mayListPages) reportProblem(url, problem);
      else if (expected === "only guess") note(`The sitemap ${url} ${problem}.`);
    };
    if (result.record.state !== "ok") {
      if (!readBefore) report(describeFailure(result), !expected.endsWith("guess") || isUnavailable(result));
      return [];
    }
    const base = chain.at(-1);
    const children: string[] = [];
    let isSitemap = expected === "sitemap";
    for await (const { pages, sitemaps, alternates, problem } of readSitemap(
      result.response?.body ?? new Uint8Array(),
    )) {
      signal.throwIfAborted();
      const relative = onRelative && [...pages, ...sitemaps].find(isRelative);
      if (relative) onRelative(url, relative);
      yield httpUrls(pages, base, options.ignoreParam);
      for (const [page, versions] of onAlternates ? alternates : [])
        for (const url of httpUrls([page], base, options.ignoreParam)) onAlternates?.(url, versions);
      for (const child of httpUrls(sitemaps, base)) if (children.length <= MAX_SITEMAPS) children.push(child);
      isSitemap ||= pages.length + sitemaps.length > 0;
      if (problem) report(problem, isSitemap);
    }
    return children;
  }

  return { read: (url, expected) => read(url, 0, expected), note };
}

/** Yields the pages in the sitemaps of these origins. */
export async function* sitemapUrls(
  sources: SitemapSources,
  origins: readonly string[],
  signal: AbortSignal,
): AsyncGenerator<string> {
  const { robots, onUnread } = sources;
  const obeyRobots = sources.options.robots;
  const { read, note } = openSitemaps(sources, signal);
  for (const origin of origins) {
    if (!isHttp(origin)) continue;
    const entry = await robots.get(origin, signal);
    if (entry.failure || entry.withheld) onUnread?.(`${origin}/robots.txt`);
    if (entry.text) sources.onRobots?.(origin, entry.text);
    const relative = entry.robots.sitemaps.find(isRelative);
    if (relative) sources.onRelative?.(`${origin}/robots.txt`, relative);
    const declared = httpUrls(entry.robots.sitemaps.map(escapeHeader), `${origin}/robots.txt`);
    // A sitemap that robots.txt declares is always read. The default location is only a guess, so the rules apply to
    // it.
    const allows = (path: string): boolean =>
      !obeyRobots || (!entry.failure && entry.robots.rules.disallowingPattern(path) === undefined);
    const disallowed = !allows("/sitemap.xml");
    if (disallowed && declared.length === 0)
      note(`${origin}/sitemap.xml is not read, because robots.txt does not allow it.`);
    const files = disallowed ? declared : [...declared, `${origin}/sitemap.xml`];
    let listed = 0;
    for (const [at, url] of files.entries()) {
      const expected = at < declared.length ? "sitemap" : at > 0 || sources.optional ? "guess" : "only guess";
      for await (const batch of read(url, expected)) {
        listed += batch.length;
        yield* batch;
      }
    }
    const nearby = listed === 0 && sources.start ? new URL("sitemap.xml", sources.start) : undefined;
    if (nearby?.origin === origin && allows(nearby.pathname))
      for await (const batch of read(nearby.href, "guess")) yield* batch;
  }
}

const isRelative = (written: string): boolean => written !== "" && !isFullUrl(written);

function httpUrls(texts: readonly string[], base: string | undefined, ignoreParams?: readonly string[]): string[] {
  return texts.map((text) => normalizeUrl(text, base, ignoreParams) ?? "").filter(isHttp);
}
