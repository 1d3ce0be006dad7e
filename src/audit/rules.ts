import { LINK_RULES } from "../check/rules.js";
import { probesOf } from "../core/graph.js";
import { originOf } from "../core/origin.js";
import type { Rule } from "../findings/rule.js";
import { relativeTo } from "../url/address.js";
import { displayUrl } from "../url/display.js";
import { count, digits } from "../util/text.js";
import {
  brokenCanonical,
  brokenLink,
  emptyLink,
  hreflangInvalid,
  hreflangNoReturn,
  type Judge,
  linkToRedirect,
  mixedContent,
  redirectChains,
} from "./link-rules.js";
import type { SiteIndex } from "./site.js";
import { redirectsAsMissing, softErrorOf } from "./soft-404.js";

const MAX_CLICKS = 4;
const MAX_TITLE_LENGTH = 60;
const MAX_PAGE_BYTES = 1_000_000;

/** Sitemaps list only the first page of an archive. */
const LATER_PAGE = /\/page\/\d+\/?$|[?&]paged?=\d+/;

const quote = (text: string | undefined): string => JSON.stringify(text);

const softError: Judge = ({ node, url, facts }, site) => {
  if (site.isSoftError(node)) return softErrorOf(site.graph, node, facts);
  if (redirectsAsMissing(site.graph, node)) return "the same redirect as for a made-up URL";
  // A host that has the fault is named even if no link leads to a missing page yet.
  const probe = probesOf(site.graph.info).find(({ home }) => home === url);
  return probe?.page && !site.hasSoftErrors(originOf(url)) && `the made-up URL ${displayUrl(probe.url)} gets no 404`;
};

const duplicateContent: Judge = ({ node, url }, { contents, graph }) => {
  const copies = contents.of(node);
  const first = copies && displayUrl(relativeTo(originOf(url), graph.url(copies.first)));
  return copies && `${count(copies.count, "page")} with the text of ${first}, or nearly`;
};

/** The rules of an audit by name, in the order in which reports list them. */
export const RULES = {
  "broken-link": { ...LINK_RULES.broken, check: brokenLink },
  "missing-fragment": LINK_RULES.fragment,
  "broken-canonical": {
    problem: "broken",
    severity: "error",
    title: "Broken canonical",
    reason: "The canonical names an error, a redirect or a noindex page, so search engines cannot index what it names.",
    remedy: "Name the final URL of a page that may be indexed.",
    everyUrl: true,
    check: brokenCanonical,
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
    remedy: "Give each URL a code of its own: an ISO 639 language with an optional ISO 3166 country, or x-default.",
    check: hreflangInvalid,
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
  "blocked-link": LINK_RULES.blocked,
  "suspect-link": LINK_RULES.suspect,
  "missing-title": {
    severity: "warning",
    title: "Missing title",
    reason: "Tabs, bookmarks and search results have no name for the page.",
    remedy: "Add a title element.",
    check: ({ facts }) => !facts.title && "no title",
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
    check: ({ facts }) => !facts.description && "no description",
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
    check: ({ facts }) => !facts.h1 && (facts.h1Count ? "an empty h1" : "no h1"),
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
    check: ({ facts: { missingAlt = 0 } }) => missingAlt > 0 && `${count(missingAlt, "image")} without alt`,
  },
  "empty-link": {
    severity: "warning",
    title: "Empty link",
    reason: "The link has no text, so screen readers and search engines cannot tell where it leads.",
    remedy: "Give the link text, an image with alt, or an aria-label.",
    check: emptyLink,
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
    check: ({ node }, { model: { clicks } }) =>
      clicks.depths[node] > MAX_CLICKS && `${clicks.depths[node]} clicks from the start`,
  },
  "long-title": {
    severity: "notice",
    title: "Long title",
    reason: `Search results cut a title after about ${MAX_TITLE_LENGTH} characters.`,
    remedy: "Shorten the title, or put its important words first.",
    check: ({ facts: { title = "" } }) => [...title].length > MAX_TITLE_LENGTH && quote(title),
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
    check: ({ node, url }, site) => site.hasSitemap && !site.inSitemap(node) && !LATER_PAGE.test(url) && "not listed",
  },
  "large-page": {
    severity: "notice",
    title: "Large page",
    reason: "More than 1 MB of HTML is slow on a phone, and search engines may not read all of it.",
    remedy: "Split the page, or move inline data into files.",
    check: ({ facts: { size = 0 } }) => size > MAX_PAGE_BYTES && `${digits(Math.round(size / 1000))} kB of HTML`,
  },
} satisfies Record<string, Omit<Rule<SiteIndex>, "name">>;

export type RuleName = keyof typeof RULES;
