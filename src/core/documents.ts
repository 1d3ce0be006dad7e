// A document is a PDF, a Markdown file or plain text. It has content, but it is no page.

import { isMarkdown, PDF, PLAIN_TEXT } from "./media-types.js";
import { withoutOrigin, withoutQuery } from "./origin.js";

export type DocumentFormat = "pdf" | "markdown" | "text";

/** The limits on converting one document. */
export const [MAX_MINUTES, MAX_MEMORY_MB] = [3, 1024];

/** Why the text of a document is missing, wholly or in part. Each is an `Obstacle`. */
export const UNREADABLE = {
  scanned: "all or most of its pages have no text, as in a scan",
  encrypted: "it is encrypted, and needs a password",
  damaged: "it is damaged",
  oversized: `it is larger than --max-body, or takes more than ${MAX_MINUTES} minutes or ${MAX_MEMORY_MB} MB to read`,
} as const;
export type Unreadable = keyof typeof UNREADABLE;

export const isUnreadable = (obstacle = ""): obstacle is Unreadable => Object.hasOwn(UNREADABLE, obstacle);

/** Servers send these for any file that they do not know, as nginx does for Markdown. */
const UNKNOWN_TYPE = /^$|\/(octet-stream|(x-|force-)?download)$/;

/** The name of the file only counts where the media type says too little. */
export function documentFormat(type: string | undefined, name: string): DocumentFormat | undefined {
  if (type === PDF || type === "application/x-pdf") return "pdf";
  if (isMarkdown(type) || type === "text/x-markdown") return "markdown";
  if (type !== PLAIN_TEXT && !UNKNOWN_TYPE.test(type ?? "")) return undefined;
  if (/\.pdf$/i.test(name)) return "pdf";
  if (/\.(mdx?|markdown)$/i.test(name)) return "markdown";
  return type === PLAIN_TEXT || /\.txt$/i.test(name) ? "text" : undefined;
}

const AUXILIARY = [
  // Sphinx's sources, and the files that repeat a site's pages or speak to programs
  /\/(_sources|\.well-known)\/.*(?<!\.pdf)$/,
  /\/(llms(-\w+)*|robots|sitemap[\w-]*|humans|security|(app-)?ads)\.txt$/,
  // Copies of licences
  /[/.](licen[cs]e|copying)(-(mit|apache|bsd|[al]?gpl)[\d.-]*)?\.(txt|md)$/i,
  /\/(LICEN[CS]E|COPYING)$/,
  // Signatures, checksums and source maps
  /\.(asc|sig|pem|md5|sha\d*(sum)?|map)$|\/(md5|sha\d+)sums(\.txt)?$/i,
];

/** Whether a URL names a file that is only content if it is the start URL. */
export function isAuxiliary(url: string): boolean {
  const path = withoutOrigin(withoutQuery(url));
  return AUXILIARY.some((pattern) => pattern.test(path));
}
