// The URLs under which blogs and shops list pages that have a URL of their own.

const LATER_PAGE = /\/(?:page\/|comment-page-)\d+(?:\/(?:index\.html)?)?(?:\?|$)|[?&](?:c?page|paged)=\d+(?:&|$)/;
const TAXONOMY =
  /\/(?:(?:product-)?tags?|categor(?:y|ies)|authors?)(?:\/|$)|\/archives?\/?$|\/type\/(?:aside|audio|chat|gallery|image|link|quote|status|video)\//;
const DATE = /(?:^|\/(?:blog|news|posts|date|archives?))\/(?:19|20)\d\d\/?$|\/(?:19|20)\d\d(?:\/[0-3]\d){1,2}\/?$/;
/** WordPress without pretty permalinks. */
const QUERY = /\/(?:index\.php)?\?(?:.*&)?(?:cat|tag|author|m|post_format)=/;

/** Whether a path with its query is that of a list by tag, category, author or date, or a later page of a list. */
export function isArchivePath(path: string): boolean {
  const bare = path.split("?", 1)[0].replace(/index\.html$/, "");
  // A manual has pages such as `/api/tags/create`, which list nothing.
  const isTaxonomy = TAXONOMY.test(bare) && !/\.html?$|\/(?:api|docs?|manual|reference)\//.test(bare);
  return isTaxonomy || DATE.test(bare) || QUERY.test(path) || LATER_PAGE.test(path);
}
