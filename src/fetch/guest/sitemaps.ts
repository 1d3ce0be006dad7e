import { NO_LINKS } from "../../core/links.js";
import { digits, printable } from "../../core/text.js";
import type { Notify, Outcome, Visitor } from "../../core/visitor.js";
import { MOST_SITEMAP_BYTES, readSitemap } from "../../extract/sitemap.js";
import { escapeHeader, identify, isHttp } from "../../url/identity.js";
import { describeFailure, download } from "./download.js";
import type { RobotsCache } from "./robots-cache.js";

/** Indexes within indexes. The protocol allows none, but sites have them. */
const MOST_NESTING = 5;
const MOST_SITEMAPS = 100_000;
const MOST_NOTES = 10;

export interface SitemapSources {
  readonly visit: Visitor;
  readonly robots: RobotsCache;
  readonly obeyRobots: boolean;
  readonly ignoreParams: readonly string[];
  readonly notify: Notify;
  /** Told of a file that could not be had. It may reject, to stop the crawl. */
  readonly failed?: (url: string, outcome: Outcome) => Promise<void>;
}

/** The pages in the sitemaps of these origins, in the order of the files, with an index read where it stands. */
export async function* sitemapUrls(
  { visit, robots, obeyRobots, ignoreParams, notify, failed }: SitemapSources,
  origins: readonly string[],
  signal: AbortSignal,
): AsyncGenerator<string> {
  const seen = new Set<string>();
  let notes = 0;

  function note(text: string): void {
    if (++notes <= MOST_NOTES) notify(printable(text));
    else if (notes === MOST_NOTES + 1) notify("More sitemaps could not be read in full; they are not listed.");
  }

  function isNew(url: string): boolean {
    if (seen.has(url) || seen.size > MOST_SITEMAPS) return false;
    if (seen.add(url).size <= MOST_SITEMAPS) return true;
    notify(`Only the first ${digits(MOST_SITEMAPS)} sitemaps are read.`);
    return false;
  }

  /** `quiet`: nothing said that this file exists, and others do. */
  async function* read(url: string, nesting: number, quiet: boolean): AsyncGenerator<string[]> {
    if (!isNew(url)) return;
    const complain = (problem: string) => quiet || note(`The sitemap ${url} ${problem}.`);
    let readBefore = false;
    const { outcome, chain } = await download(visit, url, MOST_SITEMAP_BYTES + 1, signal, (target) => {
      readBefore = !isNew(target);
      return !readBefore;
    });
    if (outcome.state !== "ok") {
      await failed?.(chain.at(-1) ?? url, outcome);
      if (!readBefore) complain(describeFailure(outcome));
      return;
    }
    const base = chain.at(-1);
    const children: string[] = [];
    for await (const { pages, sitemaps, problem } of readSitemap(outcome.body ?? new Uint8Array())) {
      signal.throwIfAborted();
      yield httpUrls(pages, base, ignoreParams);
      for (const child of httpUrls(sitemaps, base)) if (children.length <= MOST_SITEMAPS) children.push(child);
      if (problem) complain(problem);
    }
    outcome.body = undefined;
    if (children.length > 0 && nesting === MOST_NESTING) {
      complain(`is an index within ${MOST_NESTING} others, and is not followed`);
    } else for (const child of children) yield* read(child, nesting + 1, false);
  }

  for (const origin of origins) {
    if (!isHttp(origin)) continue;
    const known = await robots.get(origin, signal);
    if (obeyRobots && known.failure) await failed?.(`${origin}/robots.txt`, { ...known.failure, links: NO_LINKS });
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
