import { displayUrl } from "../url/display.js";
import { count } from "../util/text.js";
import type { Gap } from "./coverage.js";

/** Says what was not read and how to read it, in a sentence that starts in lower case. The caller escapes the text. */
export function gapSentence({ reason, count: amount, url, redirect }: Gap): string {
  const urls = count(amount, "URL was", "URLs were");
  const first = `${amount > 1 ? "the first is " : ""}${displayUrl(url)}`;
  const login = redirect
    ? `${count(amount, "page redirects", "pages redirect")} to the login page ${redirect}`
    : `${count(amount, "page asks", "pages ask")} for a login`;
  const sentences: Record<Gap["reason"], string> = {
    limit: `${urls} left out by the limit of --max-pages (${first}).`,
    depth: `${urls} left out by the limit of --depth (${first}).`,
    robots: `${urls} left out by robots.txt (${first}). Check them with --no-robots, or --ignore them.`,
    "too-large": `${urls} too large to read completely (${first}). --max-body raises the limit.`,
    unfinished: "the crawl is unfinished. To resume it, run the command that made the file again.",
    login: `${login} (${first}). To read what is behind it, give a valid session with -H, and add --refresh if the crawl is stored.`,
    maintenance: `a maintenance page came in place of ${count(amount, "page")} (${first}). Try again later, with --refresh if the crawl is stored.`,
    include: `no URL that was found matches --include, and ${urls} left out by it (${first}). Start from a page that matches, or add --sitemap.`,
    blocked: `the site turned the crawler away from ${count(amount, "page")} (${first}). Have its firewall let the crawler in, give a login with -H, or lower --concurrency.`,
    scripts: `scripts write the links or the content of ${count(amount, "page")} (${first}), and were not run or could not load their data. Use --render, on a site whose data requests work.`,
    growing: `${count(amount, "page was", "pages were")} still growing when the time ran out (${first}). --settle raises the limit.`,
    syntax: `${count(amount, "file is", "files are")} not valid Markdown or MDX (${first}), so some links were not read. Correct that, or give the path to --exclude.`,
    failed: `${count(amount, "page")} could not be fetched (${first}). Try again, with --retry-broken if the crawl is stored.`,
    sitemap: `${count(amount, "sitemap")} could not be read completely (${first}), so pages may be missing. Repair it, or correct its Sitemap line in robots.txt.`,
    "no-pages": `no page was read from ${displayUrl(url)} . Start from an HTML page, or from a sitemap that lists some. If it forwards to the site's public address, give that with --base-url.`,
  };
  return sentences[reason];
}
