// The paths of a repository's files, and the routes of its site.
import { posix } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import { NOT_RELATIVE } from "../../../extract/parsers/markdown/resolve.js";
import { matchAny } from "../../../url/glob.js";

export const MEDIA = /\.(png|jpe?g|gif|svg|webp|avif|pdf|mp4|webm)$/i;
/** A build makes a config from a file such as `book.toml.in`. */
export const TEMPLATE_ENDINGS = ["in", "tmpl", "tpl", "template", "j2", "jinja", "jinja2"];
export const TEMPLATE_ENDING = new RegExp(`\\.(${TEMPLATE_ENDINGS.join("|")})$`);
/** A link may start with a name for the root of the content, as in `@root@/` or `~/`. */
export const PLACEHOLDER = /^[@~$%][^/]*\//;

/** Joins the parts of a path in the repository, whose root is "". */
export const joinPath = (...parts: string[]): string => posix.join(".", ...parts).replace(/^\.\/?$|\/$/, "");
export const joinRoute = (...parts: string[]): string => posix.join("/", ...parts);
export const isBelow = (folder: string, path: string): boolean => folder === "" || `${path}/`.startsWith(`${folder}/`);
export const below = (folder: string, path: string): string => path.slice(folder === "" ? 0 : folder.length + 1);
export const stemOf = (path: string): string => path.replace(/\.[^./]+$/, "");

export function matchGlobs(globs: readonly string[]): (name: string) => boolean {
  const matches = matchAny(globs.map((glob) => joinRoute(glob)));
  return (name) => globs.length > 0 && matches(`///${name}`);
}

/** A path or a route without what only marks it as a page. */
export const bareOf = (target: string): string =>
  target.replace(/(\/(_?index|readme))?(\.(mdx?|markdown|html))?\/?$/i, "");
export const nameOf = (target: string): string => posix.basename(bareOf(target)).toLowerCase();
/** The folders above a path or a route, each with its last slash. */
export const foldersOf = (target: string): string[] =>
  Array.from(target.matchAll(/\//g), ({ index }) => target.slice(0, index + 1));

/** Returns the path that the original of a translation would have. */
export const inEnglish = (path: string): string => path.replace(/(?<=^|\/)[a-z]{2}([-_][a-zA-Z]{2,4})?(?=\/)/, "en");

/** Returns the decoded path of a link as it is written, without its query and its fragment. */
export const pathIn = (url: string): string => percentDecoded(url.split(/[?#]/, 1)[0]);
/** Whether a link has a path and names no other site. */
export const hasOwnPath = (url: string): boolean => /^[^?#]/.test(url) && !NOT_RELATIVE.test(url);
/** Returns the path in the repository that a file means by a link. An escaped slash does not lead to the root. */
export const pathFrom = (file: string, url: string): string =>
  joinPath(url[0] === "/" ? "" : posix.dirname(file), pathIn(url));
