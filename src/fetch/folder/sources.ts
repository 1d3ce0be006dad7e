// Tells the sources of a site from the site that is built from them.

import { readFileSync } from "node:fs";
import { MARKDOWN_FILE } from "../../options/folders.js";
import { bestEffort } from "../../util/file-errors.js";
import type { FolderIndex } from "./files.js";
import { mayBeConfig, type Project, projectOf } from "./generators/table.js";
import { unignoredFiles } from "./gitignore.js";
import { HTML_FILE } from "./host.js";
import { BOILERPLATE } from "./paths.js";

const TEMPLATE_PATH =
  /(^|\/)(_?(templates?|layouts?|includes|partials)[/.]|overrides\/)|_template\b|\.(tm?pl|template)\.|\{\{/i;
const TEMPLATE_TAG = /^(---|\+\+\+)\r?\n|\{\{|\{%|<%|<\?(php|=)/;
/** A finished page may have template tags in a script, or show them as a sample. */
const CODE = /<(script|style|pre|code|textarea)\b.*?(<\/\1|$)/gis;

/** Whether a file becomes part of other pages. Markdown has tags without being a template, so only HTML is searched. */
export const isTemplate = (path: string, html = ""): boolean =>
  TEMPLATE_PATH.test(path) || TEMPLATE_TAG.test(html.replace(CODE, ""));

const isOwnConfig = (project: Project | undefined): boolean => project?.folder === "" && !!project.generator.read;
const depthOf = (path: string): number => path.split("/").length;
const stemOf = (path: string): string => path.replace(/(\/?index)?(\.html?)?\.\w+$/, "");

/**
 * Whether a folder is Markdown to check, and not a built site. Templates and the page that loads docsify are no built
 * pages, and the Markdown twin of a page is no document.
 */
export function holdsMarkdown(files: FolderIndex): boolean {
  function isBuilt(path: string): boolean {
    let html = "";
    // The crawl reports a page that cannot be read.
    bestEffort(() => (html = readFileSync(files.onDisk(path), "latin1")));
    return !isTemplate(path, html) && !projectOf(path, () => html);
  }
  const hasHomePage = files.kind("index.html") === "file" && isBuilt("index.html");
  if (hasHomePage && !["README.md", "index.md"].some((name) => files.kind(name) === "file")) return false;
  const paths = [...unignoredFiles(files, "")].sort((a, b) => depthOf(a) - depthOf(b));
  const markdown = paths.filter((path) => MARKDOWN_FILE.test(path));
  // If .gitignore excludes all the Markdown, the error about that is the most useful.
  if (markdown.length === 0)
    return !!files.matching(HTML_FILE).next().done && !files.matching(MARKDOWN_FILE).next().done;
  // A generator's project is no built site, however much HTML it has.
  const site = paths.some((path) => mayBeConfig(path) && isOwnConfig(projectOf(path, () => files.text(path))));
  if (site && !hasHomePage) return true;
  const html = paths.filter((path) => HTML_FILE.test(path));
  const stems = new Set(html.map(stemOf));
  const documents = markdown.filter((path) => !BOILERPLATE.test(path) && !stems.has(stemOf(path)));
  let pages = Number(hasHomePage);
  for (const path of html) {
    if (!isBuilt(path)) continue;
    // HTML below the documents, such as a demo or an API reference, does not make a site.
    if (pages === 0 && documents.length > 0 && depthOf(documents[0]) < depthOf(path)) return true;
    if (++pages > documents.length) return false;
  }
  return !hasHomePage || pages <= documents.length;
}
