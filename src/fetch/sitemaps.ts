import type { Notify, Visitor, VisitResult } from "../core/visitor.js";
import { MAX_SITEMAP_BYTES, readSitemap } from "../extract/parsers/sitemap.js";
import type { Options } from "../options/table.js";
import { escapeHeader, identify, isHttp } from "../url/identity.js";
import { digits, printable } from "../util/text.js";
import { describeFailure, download } from "./download.js";
import type { RobotsCache } from "./robots/cache.js";
import { resultOfFailure } from "./robots/cache.js";

/** Indexes within indexes. The protocol allows none, but sites have them. */
const MAX_NESTING = 5;
const MAX_SITEMAPS = 100_000;
const MAX_NOTES = 10;

export interface SitemapSources {
  readonly visit: Visitor;
  readonly robots: RobotsCache;
  readonly options: Pick<Options, "robots" | "ignoreParam">;
  readonly notify: Notify;
  /** Told of a file that could not be had. It may reject, to stop the crawl. */
  readonly failed?: (url: string, outcome: VisitResult) => Promise<void>;
}

/** The pages in the sitemaps of these origins, in the order of the files, with an index read where it stands. */
export async function* sitemapUrls(
  { visit, robots, options, notify, failed }: SitemapSources,
  origins: readonly string[],
  signal: AbortSignal,
): AsyncGenerator<string> {
  const { robots: obeyRobots, ignoreParam: ignoreParams } = options;
  const seen = new Set<string>();
  let notes = 0;

  function note(text: string): void {
    if (++notes <= MAX_NOTES) notify(printable(text));
    else if (notes === MAX_NOTES + 1) notify("More sitemaps could not be read in full; they are not listed.");
  }

  function isNew(url: string): boolean {
    if (seen.has(url) || seen.size > MAX_SITEMAPS) return false;
    if (seen.add(url).size <= MAX_SITEMAPS) return true;
    notify(`Only the first ${digits(MAX_SITEMAPS)} sitemaps are read.`);
    return false;
  }

  /** With `quiet` a failure is not reported: nothing said that this file exists, and others do. */
  async function* read(url: string, nesting: number, quiet: boolean): AsyncGenerator<string[]> {
    if (!isNew(url)) return;
    const children = yield* readFile(url, quiet);
    if (children.length > 0 && nesting === MAX_NESTING) {
      note(`The sitemap ${url} is an index within ${MAX_NESTING} others, and is not followed.`);
    } else for (const child of children) yield* read(child, nesting + 1, false);
  }

  /** Yields the pages of one file, and returns the sitemaps that it names. Its body is released before those are read. */
  async function* readFile(url: string, quiet: boolean): AsyncGenerator<string[], string[]> {
    const complain = (problem: string) => quiet || note(`The sitemap ${url} ${problem}.`);
    let readBefore = false;
    const { outcome, chain } = await download(visit, url, MAX_SITEMAP_BYTES + 1, signal, (target) => {
      readBefore = !isNew(target);
      return !readBefore;
    });
    if (outcome.record.state !== "ok") {
      await failed?.(chain.at(-1) ?? url, outcome);
      if (!readBefore) complain(describeFailure(outcome));
      return [];
    }
    const base = chain.at(-1);
    const children: string[] = [];
    for await (const { pages, sitemaps, problem } of readSitemap(outcome.response?.body ?? new Uint8Array())) {
      signal.throwIfAborted();
      yield httpUrls(pages, base, ignoreParams);
      for (const child of httpUrls(sitemaps, base)) if (children.length <= MAX_SITEMAPS) children.push(child);
      if (problem) complain(problem);
    }
    return children;
  }

  for (const origin of origins) {
    if (!isHttp(origin)) continue;
    const known = await robots.get(origin, signal);
    if (obeyRobots && known.failure) await failed?.(`${origin}/robots.txt`, resultOfFailure(known.failure));
    const named = httpUrls(known.robots.sitemaps.map(escapeHeader), `${origin}/robots.txt`);
    // A sitemap that robots.txt names is an invitation; the usual place is a guess, which its rules may bar.
    const barred = obeyRobots && (known.failure || known.robots.rules.barring("/sitemap.xml") !== undefined);
    if (barred && named.length === 0) note(`${origin}/sitemap.xml is not read, as robots.txt does not allow it.`);
    const files = barred ? named : [...named, `${origin}/sitemap.xml`];
    for (const [at, url] of files.entries()) {
      for await (const batch of read(url, 0, at > 0 && at === named.length)) yield* batch;
    }
  }
}

function httpUrls(texts: readonly string[], base: string | undefined, ignoreParams?: readonly string[]): string[] {
  return texts.map((text) => identify(text, base, ignoreParams) ?? "").filter(isHttp);
}
