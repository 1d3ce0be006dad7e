import { NO_LINKS } from "../core/links.js";
import { NO_DETAIL, parseDetail } from "../core/page-detail.js";
import type { ParsedDocument } from "./types.js";

/** GitHub, GitLab and Gitea put this before the ids in a user's text, and a script resolves fragments without it. */
const USER_CONTENT = "user-content-";
/** On these hosts, and in a file view on any code host, the user's text is the only part that can be judged. */
const CODE_HOST = /^(?:(?:www\.|gist\.)?github\.com|gitlab\.com|bitbucket\.org)$/;
const FILE_VIEW = /^\/[^/]+\/[^/]+(?:\/.+\/-|\/-)?\/(?:blob|blame|src\/(?:branch|commit|tag))\//;
const MARKUP_FILE = /\.(?:md|markdown|mdx|rst|adoc|asciidoc|org|rdoc)$/i;
/** The comments and the diffs of these pages are loaded by scripts. */
const THREAD =
  /^\/[^/]+\/[^/]+(?:\/.+\/-|\/-)?\/(?:(?:issues|pulls?|merge_requests|discussions)\/\d|commit\/[\da-f]{7}|compare\/.*\.\.)/;

/** Reduces an external page to its anchors. It has no detail where a missing anchor would prove nothing. */
export function anchorsOnly(url: string, { detail, scriptsOnly, tooManyLinks }: ParsedDocument): ParsedDocument {
  const { anchors, forward } = parseDetail(detail);
  if (!anchors || scriptsOnly || tooManyLinks || forward !== undefined) return { links: NO_LINKS };
  const written = anchors
    .filter((name) => name.startsWith(USER_CONTENT))
    .map((name) => name.slice(USER_CONTENT.length));
  if (isResolvedByScripts(new URL(url), written.length > 0)) return { links: NO_LINKS };
  // Links to a repository often end in one of these, which no element of the page needs to have.
  const aliases = written.length > 0 ? [...written, "readme", "readme-ov-file"] : [];
  return { links: NO_LINKS, detail: JSON.stringify({ ...NO_DETAIL, anchors: anchors.concat(aliases) }) };
}

function isResolvedByScripts({ hostname, pathname, searchParams }: URL, hasUserContent: boolean): boolean {
  if (THREAD.test(pathname)) return true;
  if (!FILE_VIEW.test(pathname)) return CODE_HOST.test(hostname) && !hasUserContent;
  // The lines of source code, such as #L10, are not in the HTML.
  return !hasUserContent || !MARKUP_FILE.test(pathname) || searchParams.has("plain");
}
