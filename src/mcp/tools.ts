// The text that each tool replies with, before it is cut to size.

import type { StoredPage } from "../api/stored-page.js";
import { joinSections, placeOf, type Section, sectionUrl } from "../content/sections.js";
import { SitetrieError } from "../core/errors.js";
import { withoutQuery } from "../core/origin.js";
import { candidateUrls } from "../graph/lookup.js";
import type { StoredPages } from "../model/content.js";
import type { ServedCrawl, Snapshot } from "./served-crawl.js";

type Crawls = readonly ServedCrawl[];

/** The outline of all files has this many lines of each. */
const MAX_ITEMS = 80;

const wrongUrl = (message: string): SitetrieError => new SitetrieError("BAD_URL", message);
const lines = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join("\n");
const unfinished = ({ file }: ServedCrawl, { graph }: Snapshot): string | undefined =>
  graph.info.finished ? undefined : `The crawl in ${file} is unfinished, so some pages are missing.`;

export async function search(crawls: Crawls, query: string, limit: number, signal: AbortSignal): Promise<string> {
  const notes: (string | undefined)[] = [];
  const each = crawls.map((crawl) =>
    crawl.use(async (snapshot) => {
      notes.push(unfinished(crawl, snapshot));
      const hits = await snapshot.index.search(query, limit, signal);
      return hits.map(({ score, result: { url, title, heading, anchor, snippet } }) => {
        const link = crawl.toClient(sectionUrl(url, anchor ?? undefined));
        return { score, text: lines(placeOf(title, heading), link, snippet) };
      });
    }),
  );
  const hits = (await Promise.all(each)).flat().sort((a, b) => b.score - a.score);
  const list = hits.slice(0, limit).map(({ text }, rank) => `${rank + 1}. ${text}`);
  const none = "No page matches. Send other words, leave out the quotation marks, or call outline to see the pages.";
  return [...(list.length > 0 ? list : [none]), ...notes].filter(Boolean).join("\n\n");
}

/** Returns the first answer that a file has for a URL. */
async function answer(crawls: Crawls, given: string, of: (snapshot: Snapshot, url: string) => string | undefined) {
  for (const crawl of crawls) {
    const url = crawl.fromClient(given.trim());
    const text = url === undefined ? undefined : await crawl.use((snapshot) => of(snapshot, url));
    if (text !== undefined) return crawl.toClient(text);
  }
  const remedy = "Send a URL that search or outline returned. This server makes no requests.";
  throw wrongUrl(`No stored page has the URL ${JSON.stringify(given.slice(0, 500))}. ${remedy}`);
}

/** Returns undefined for a URL without a fragment. */
function sectionsAt(page: StoredPage, url: string): Section[] | undefined {
  const anchor = /#(.+)/s.exec(url)?.[1];
  const sections = anchor === undefined ? undefined : page.sections(anchor);
  if (sections?.length !== 0) return sections;
  const remedy = "Call outline with the page's URL to list its anchors, or send the URL without one.";
  throw wrongUrl(`The page has no section ${JSON.stringify(`#${anchor}`.slice(0, 500))}. ${remedy}`);
}

export const read = (crawls: Crawls, given: string): Promise<string> =>
  answer(crawls, given, ({ lookup }, url) => {
    const page = lookup.page(url);
    if (!page) return undefined;
    const sections = sectionsAt(page, url);
    const source = lines(page.title && `Title: ${page.title}`, `URL: ${sectionUrl(page.url, sections?.[0].anchor)}`);
    return `${source}\n\n${sections ? joinSections(sections) : page.markdown()}`;
  });

function headingsOf(page: StoredPage, url: string): string {
  const sections = (sectionsAt(page, url) ?? page.sections()).filter(({ level, continued }) => level > 0 && !continued);
  const items = sections.map(({ heading, headings, anchor }) => {
    return `${"  ".repeat(headings.length - 1)}- ${heading}  ${sectionUrl("", anchor)}`.trimEnd();
  });
  return lines(page.title, page.url, items.join("\n") || "It has no headings.");
}

/** Lists the folders and then the pages below a URL. If all are in one folder, it also lists that one. */
function listing(pages: StoredPages, prefix: string): string | undefined {
  const below = pages.select().filter((page) => pages.url(page).startsWith(prefix) && pages.url(page) !== prefix);
  if (below.length === 0) return undefined;
  const groups = new Map<string, number[]>();
  for (const page of below) {
    const url = pages.url(page);
    const end = withoutQuery(url).indexOf("/", Math.max(prefix.length, "https://".length));
    const key = end < 0 ? url : url.slice(0, end + 1);
    const group = groups.get(key) ?? [];
    groups.set(key, group);
    group.push(page);
  }
  const titleOf = (page: number | undefined): string =>
    page === undefined ? "" : (pages.version(page).facts.title ?? "");
  const [folders, files]: string[][] = [[], []];
  for (const [key, group] of groups) {
    if (group.length === 1) files.push(`- ${pages.url(group[0])}  ${titleOf(group[0])}`.trimEnd());
    else {
      const home = group.find((page) => /^(index\.\w+)?$/.test(pages.url(page).slice(key.length)));
      folders.push(`- ${key}  (${group.length} pages) ${titleOf(home)}`.trimEnd());
    }
  }
  if (groups.size > 1 || files.length > 0) return [...folders, ...files].join("\n");
  return lines(folders[0], listing(pages, [...groups.keys()][0]));
}

/** A URL that ends in a slash may be a page and a folder at once, and then it gets both outlines. */
export async function outline(crawls: Crawls, given: string | undefined): Promise<string> {
  if (given?.trim()) {
    return answer(crawls, given, (snapshot, url) => {
      const page = snapshot.lookup.page(url);
      const folders = url.includes("#") ? [] : candidateUrls(snapshot.graph, url.replace(/\/?$/, "/"));
      const list = folders.map((folder) => listing(snapshot.pages, folder)).find(Boolean);
      return (
        [page && headingsOf(page, url), list && `Pages below it:\n${list}`].filter(Boolean).join("\n\n") || undefined
      );
    });
  }
  const each = crawls.map((crawl) =>
    crawl.use((snapshot) => {
      const list = listing(snapshot.pages, "") ?? "It has no pages.";
      // The list of one large site must not push the others out of the reply.
      const items = list.split("\n");
      const more =
        items.length > MAX_ITEMS ? `… and ${items.length - MAX_ITEMS} more. Send the URL of their folder.` : "";
      return crawl.toClient(lines(`# ${crawl.file}`, unfinished(crawl, snapshot), ...items.slice(0, MAX_ITEMS), more));
    }),
  );
  return (await Promise.all(each)).join("\n\n");
}
