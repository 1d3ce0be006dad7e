import { LINK_RULES } from "../check/rules.js";
import type { Rule } from "../findings/rule.js";
import { describeTrap } from "../model/traps.js";
import { count, digits } from "../util/text.js";
import { brokenCanonical, conflictingCanonical, missingCanonical } from "./canonicals.js";
import { type Delivery, MAX_IMAGE_BYTES } from "./delivery.js";
import {
  blockedResource,
  brokenLink,
  emptyLink,
  hreflangInvalid,
  hreflangNoReturn,
  hreflangNoSelf,
  type Judge,
  kilobytes,
  largeImage,
  linkToRedirect,
  mixedContent,
  redirectChains,
} from "./link-rules.js";
import {
  badSitemapEntry,
  blockedSite,
  duplicateContent,
  missingSocialTags,
  relativeInSitemap,
  softError,
} from "./page-rules.js";
import type { SiteIndex } from "./site.js";
import { patternsToDisallow } from "./trap-advice.js";

const MAX_CLICKS = 4;
const MAX_TITLE_LENGTH = 60;
const MAX_DESCRIPTION_LENGTH = 160;
const MIN_WORDS = 50;
const MAX_RESPONSE_MS = 800;
const MAX_PAGE_BYTES = 1_000_000;

const quote = (text: string | undefined): string => JSON.stringify(text);

/** A template makes an archive of the titles and excerpts of other pages, so nobody writes its text or its tags. */
const exceptArchives =
  (judge: Judge): Judge =>
  (page, site) =>
    !site.isArchive(page.node) && judge(page, site);

const onceForSite = (note: (delivery: Delivery) => string) =>
  ({
    severity: "notice",
    everyUrl: true,
    place: "the whole site",
    check: ({ node }, site) => (node === site.home && note(site.delivery)) || undefined,
  }) satisfies Partial<Rule<SiteIndex>>;

/** The rules of an audit by name, in the order in which reports list them. */
export const RULES = {
  "broken-link": { ...LINK_RULES.broken, check: brokenLink },
  "missing-fragment": LINK_RULES.fragment,
  "broken-canonical": {
    problem: "broken",
    severity: "error",
    title: "Broken canonical",
    reason: "The canonical names a URL that cannot stand for this page, so search engines ignore it or drop the page.",
    remedy: "Name the page itself, or the final URL of a page with the same text that may be indexed.",
    everyUrl: true,
    check: brokenCanonical,
  },
  "conflicting-canonical": {
    severity: "error",
    title: "Conflicting canonicals",
    reason: "The page names several URLs as its canonical, so search engines are likely to ignore them all.",
    remedy: "Keep one canonical. A theme and a plugin often add one each.",
    everyUrl: true,
    check: conflictingCanonical,
  },
  "noindex-in-sitemap": {
    severity: "error",
    title: "Noindex page in the sitemap",
    reason: "The sitemap asks for a page to be indexed, and the page forbids it.",
    remedy: "Remove the page from the sitemap, or remove its noindex.",
    everyUrl: true,
    check: ({ node }, site) => site.inSitemap(node) && site.model.pages.isNoindex(node) && "noindex",
  },
  "broken-in-sitemap": {
    problem: "broken",
    severity: "error",
    title: "Broken URL in the sitemap",
    reason: "The sitemap lists a URL that leads to an error.",
    remedy: "Remove the URL from the sitemap, or restore the page.",
    everyUrl: true,
    check: ({ node }, site) => {
      const failure = site.inSitemap(node) && site.failureOf(node);
      return failure && [failure];
    },
  },
  "hreflang-no-return": {
    severity: "error",
    title: "Alternate without a return link",
    reason: "Search engines ignore an hreflang alternate that does not name the page in return.",
    remedy: "Give every version of the page the same list of alternates.",
    check: hreflangNoReturn,
  },
  "hreflang-invalid": {
    severity: "error",
    title: "Invalid hreflang",
    reason: "Search engines ignore an alternate whose code or URL they cannot use.",
    remedy: "Give each version its full, final URL and a code of its own, such as de, de-AT or x-default.",
    check: hreflangInvalid,
  },
  "invalid-structured-data": {
    severity: "error",
    title: "Invalid structured data",
    reason: "Search engines cannot read the JSON-LD, so the page gets no rich result from it.",
    remedy: "Write the block with a JSON encoder, and give each item a @type.",
    check: ({ facts }) => facts.jsonLdProblem,
  },
  "mixed-content": {
    severity: "error",
    title: "Mixed content",
    reason: "An https page loads a file over http, which browsers block or have to upgrade.",
    remedy: "Load the file over https.",
    everyUrl: true,
    check: mixedContent,
  },
  "soft-404": {
    severity: "error",
    title: "Soft 404",
    reason: "A missing page is sent as if it worked, which hides broken links from search engines and link checkers.",
    remedy: "Answer a missing page with the status 404 or 410.",
    everyUrl: true,
    check: softError,
  },
  "blocked-site": {
    severity: "error",
    title: "Site closed to Google",
    reason: "robots.txt lets other crawlers in, but keeps Googlebot from the whole site.",
    remedy: "Remove Disallow: / from the group for Googlebot.",
    everyUrl: true,
    place: "the whole site",
    check: blockedSite,
  },
  "blocked-link": LINK_RULES.blocked,
  "suspect-link": LINK_RULES.suspect,
  "bad-sitemap-entry": {
    severity: "warning",
    title: "Bad sitemap entry",
    reason:
      "The sitemap lists a URL that search engines will not index, because it redirects, is a copy or is blocked.",
    remedy: "List only the final, canonical URLs of pages that robots.txt allows.",
    everyUrl: true,
    place: "the sitemap",
    check: badSitemapEntry,
  },
  "relative-in-sitemap": {
    severity: "warning",
    title: "Relative URL in the sitemap",
    reason: "The sitemap protocol requires full URLs, and search engines may ignore any other.",
    remedy: "Write each URL with its scheme and host. Most generators do so once they are given the site's address.",
    everyUrl: true,
    place: "the whole site",
    check: relativeInSitemap,
  },
  "hreflang-no-self": {
    severity: "warning",
    title: "Alternates without the page itself",
    reason: "Google asks each version of a page to list itself as well as the others.",
    remedy: "Add an hreflang link with the page's own language and URL.",
    check: hreflangNoSelf,
  },
  "blocked-resource": {
    severity: "warning",
    title: "Blocked resource",
    reason: "robots.txt blocks a style sheet or a script, so search engines cannot see the page as readers do.",
    remedy: "Allow the file in robots.txt.",
    check: blockedResource,
  },
  "script-error": {
    severity: "warning",
    title: "Script error",
    reason: "A script stops with an uncaught error, so a part of the page may not appear or work.",
    remedy: "Open the page with the browser's console, and fix the error.",
    everyUrl: true,
    check: ({ facts }) => facts.scriptError,
  },
  "missing-title": {
    severity: "warning",
    title: "Missing title",
    reason: "Tabs, bookmarks and search results have no name for the page.",
    remedy: "Add a title element.",
    check: ({ facts }) => !facts.title && "no title",
  },
  "multiple-titles": {
    severity: "warning",
    title: "Multiple titles",
    reason: "The page has several title elements, and search engines may show the wrong one.",
    remedy: "Keep one title. A theme and a plugin often add one each.",
    check: ({ facts: { titleCount = 0 } }) => titleCount > 1 && count(titleCount, "title element"),
  },
  "duplicate-title": {
    severity: "warning",
    title: "Duplicate title",
    reason: "Readers cannot tell the pages apart in tabs and search results.",
    remedy: "Give each page a title of its own.",
    check: ({ node, facts }, { titles }) => titles.of(node) && quote(facts.title),
  },
  "missing-description": {
    severity: "warning",
    title: "Missing description",
    reason: "Search results and link previews have to pick some text from the page.",
    remedy: "Add a meta description of a sentence or two.",
    check: exceptArchives(({ facts }) => !facts.description && "no description"),
  },
  "duplicate-description": {
    severity: "warning",
    title: "Duplicate description",
    reason: "The same description does not help a reader to choose between the pages.",
    remedy: "Describe each page by itself.",
    check: ({ node, facts }, { descriptions }) => descriptions.of(node) && quote(facts.description),
  },
  "missing-h1": {
    severity: "warning",
    title: "Missing h1",
    reason: "Screen readers and search engines find no main heading.",
    remedy: "Mark the page's heading as h1.",
    check: ({ facts: { h1, h1Count = 0, delivery } }) => {
      // Before file format 4, only the first h1 was read.
      const isKnown = h1Count < 2 || delivery !== undefined;
      return !h1 && isKnown && (h1Count ? "an empty h1" : "no h1");
    },
  },
  "duplicate-content": {
    severity: "warning",
    title: "Duplicate content",
    reason: "Apart from the site's template, the pages have the same or nearly the same text, and compete in searches.",
    remedy: "Keep one page, and give the others a redirect or a canonical to it.",
    check: duplicateContent,
  },
  "redirect-chain": {
    severity: "warning",
    title: "Redirect chain",
    reason: "A link passes through several redirects, and the reader waits for each.",
    remedy: "Link to the final URL, and point the first redirect straight at it.",
    everyUrl: true,
    check: redirectChains,
  },
  "crawl-trap": {
    severity: "warning",
    title: "Crawl trap",
    reason: "Links lead to ever more URLs that bring nothing new, and search engines spend their visits on those.",
    remedy: "Stop linking to pages that have nothing of their own to show.",
    advise: ({ model, home }) => {
      const patterns = patternsToDisallow(model, home).join(" and ");
      return patterns && `Or disallow ${patterns} in robots.txt, which blocks no indexable page that was read.`;
    },
    everyUrl: true,
    check: ({ node }, { model }) => model.traps.get(node)?.map((trap) => ({ note: describeTrap(trap) })),
  },
  orphan: {
    severity: "warning",
    title: "Orphan page",
    reason: "The page is in the sitemap or the folder, but no link leads to it from the start page.",
    remedy: "Link to the page, or remove it.",
    check: ({ node }, { model }) => model.clicks.orphans.has(node) && "not reachable from the start page",
  },
  "missing-alt": {
    severity: "warning",
    title: "Image without alt",
    reason: "Screen readers and search engines cannot tell what the image shows.",
    remedy: 'Describe the image in its alt attribute, or give a decoration alt="".',
    check: exceptArchives(
      ({ facts: { missingAlt = 0 } }) => missingAlt > 0 && `${count(missingAlt, "image")} without alt`,
    ),
  },
  "empty-link": {
    severity: "warning",
    title: "Empty link",
    reason: "The link has no text, so screen readers and search engines cannot tell where it leads.",
    remedy: "Give the link text, an image with alt, or an aria-label.",
    check: exceptArchives(emptyLink),
  },
  "large-image": {
    severity: "warning",
    title: "Large image",
    reason: `An image of more than ${kilobytes(MAX_IMAGE_BYTES)} is slow to load on a phone.`,
    remedy: "Scale the image to the size at which it is shown, and compress it, as WebP or AVIF.",
    everyUrl: true,
    check: exceptArchives(largeImage),
  },
  "link-to-redirect": {
    severity: "notice",
    title: "Link to a redirect",
    reason: "The link costs the reader an extra request.",
    remedy: "Link to the final URL.",
    everyUrl: true,
    check: linkToRedirect,
  },
  "deep-page": {
    severity: "notice",
    title: "Deep page",
    reason: `Readers and search engines seldom reach a page that is more than ${MAX_CLICKS} clicks from the start.`,
    remedy: "Link to the page from an index or a menu.",
    check: exceptArchives(
      ({ node }, { model: { clicks } }) =>
        clicks.depths[node] > MAX_CLICKS && `${clicks.depths[node]} clicks from the start`,
    ),
  },
  "long-title": {
    severity: "notice",
    title: "Long title",
    reason: `Search results cut a title after about ${MAX_TITLE_LENGTH} characters.`,
    remedy: "Shorten the title, or put its important words first.",
    check: exceptArchives(({ facts: { title = "" } }) => [...title].length > MAX_TITLE_LENGTH && quote(title)),
  },
  "missing-lang": {
    severity: "notice",
    title: "Missing language",
    reason: "Screen readers and translators have to guess the page's language.",
    remedy: "Add a lang attribute to the html element.",
    check: ({ facts }) => !facts.lang && "no lang attribute",
  },
  "not-in-sitemap": {
    severity: "notice",
    title: "Page not in the sitemap",
    reason: "The site has a sitemap that leaves this page out, so search engines may find its changes late.",
    remedy: "Add the page to the sitemap, or mark it noindex.",
    check: exceptArchives(({ node }, site) => site.hasSitemap && !site.inSitemap(node) && "not listed"),
  },
  "large-page": {
    severity: "notice",
    title: "Large page",
    reason: "More than 1 MB of HTML is slow on a phone, and search engines may not read all of it.",
    remedy: "Split the page, or move inline data into files.",
    check: ({ facts: { size = 0 } }) => size > MAX_PAGE_BYTES && `${kilobytes(size)} of HTML`,
  },
  "missing-canonical": {
    severity: "notice",
    title: "Missing canonical",
    reason: "If the page is reached under several URLs, search engines choose the one that they show.",
    remedy: "Name the page's own URL in a canonical link in its head.",
    check: exceptArchives(missingCanonical),
  },
  "missing-social-tags": {
    severity: "notice",
    title: "Missing social tags",
    reason: "When the page is shared, its preview has to guess a title or has no image.",
    remedy: "Add the Open Graph tags og:title and og:image.",
    check: exceptArchives(missingSocialTags),
  },
  "thin-content": {
    severity: "notice",
    title: "Thin content",
    reason: "The page has little text from which a search engine could tell what it is about.",
    remedy: "Add to the page, merge it into another, or mark it noindex.",
    check: exceptArchives(
      ({ facts: { words = MIN_WORDS, obstacle, delivery } }) =>
        words < MIN_WORDS && !obstacle && delivery !== undefined && `fewer than ${MIN_WORDS} words`,
    ),
  },
  "long-description": {
    severity: "notice",
    title: "Long description",
    reason: `Search results cut a description after about ${MAX_DESCRIPTION_LENGTH} characters.`,
    remedy: "Shorten the description, or put its important words first.",
    check: exceptArchives(
      ({ facts: { description = "" } }) => [...description].length > MAX_DESCRIPTION_LENGTH && quote(description),
    ),
  },
  "slow-page": {
    severity: "notice",
    title: "Slow page",
    reason: `The server took more than ${MAX_RESPONSE_MS} ms to begin its response, and the reader sees nothing until then.`,
    remedy: "Cache the page, or find out what the server waits for.",
    timed: true,
    check: ({ facts: { responseTime = 0 } }) => responseTime > MAX_RESPONSE_MS && `${digits(responseTime)} ms`,
  },
  "missing-security-header": {
    ...onceForSite((delivery) => delivery.missingHeaders()),
    title: "Missing security header",
    reason: "Without these headers, browsers do less to protect readers from injected scripts and from eavesdropping.",
    remedy: "Have the server or the CDN send them with every page.",
  },
  uncompressed: {
    ...onceForSite((delivery) => delivery.lacking("compressed")),
    title: "Uncompressed text",
    reason: "HTML, CSS and scripts that are sent without compression take longer to load.",
    remedy: "Turn on gzip or Brotli in the server or the CDN.",
  },
  "uncached-asset": {
    ...onceForSite((delivery) => delivery.lacking("cacheable")),
    title: "Uncached assets",
    reason: "Images, styles, scripts and fonts have no cache lifetime, so returning readers may wait for them again.",
    remedy: "Send them with a long max-age in Cache-Control, and rename a file when it changes.",
  },
} satisfies Record<string, Omit<Rule<SiteIndex>, "name">>;

/** These rules need facts that came with file format 4. */
export const NEWER_RULES: readonly RuleName[] = [
  ...(["conflicting-canonical", "invalid-structured-data", "script-error", "multiple-titles", "large-image"] as const),
  ...(["missing-social-tags", "thin-content", "missing-security-header", "uncompressed", "uncached-asset"] as const),
];

export type RuleName = keyof typeof RULES;
/** The name of a built-in rule or of a user's. An editor still suggests the former. */
export type AnyRuleName = RuleName | (string & {});
