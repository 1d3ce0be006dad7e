// A link such as `/guide/setup` or `setup.html` names a route. Only the site that shows its file could judge it.
import { posix } from "node:path";
import { MARKDOWN_FILE } from "../../../../options/folders.js";
import { memoized } from "../../../../util/collections.js";
import type { FolderIndex } from "../../files.js";
import { unignoredFiles } from "../../gitignore.js";
import { BOILERPLATE } from "../../paths.js";
import { ProjectFiles } from "../config/project-files.js";
import { hasOwnPath, isBelow, pathFrom } from "../paths.js";
import { pastOf } from "../site/past.js";
import type { Project } from "../table.js";

/** Front matter that starts with a name is that of a template or of a tool's prompt. */
const PAGE_MATTER = /^(---|\+\+\+)\r?\n(?!name:)/;
const ROUTE_LINK =
  /(?:\]\(<?|\]: |(?:href|src)=["'])(\/[^/\s()<>"'][^\s()<>"']*|[./]*[\w%-][\w%/-]*(?:\.html)?(?=[)#"'\s]))/g;
/** A folder holds the sources of a site if so many files have routes, and those fail so many times as often as they work. */
const [MIN_FILES, MIN_RATIO] = [5, 3];

/** Finds the files that are pages of a site whose rules are not known. */
export class UnknownRoutes {
  readonly #files: ProjectFiles;
  readonly #projects: readonly Project[];

  constructor(files: FolderIndex, projects: readonly Project[]) {
    [this.#files, this.#projects] = [new ProjectFiles(files, "", ""), projects];
  }

  /** Whether a file has a route, and its form, its place or the files around it show that a site makes a page of it. */
  readonly isPage = memoized((file): boolean => {
    if (!MARKDOWN_FILE.test(file) || file.startsWith(".")) return false;
    const hasMatter = PAGE_MATTER.test(this.#files.text(file));
    if ((BOILERPLATE.test(file) && !hasMatter) || !this.#targetsIn(file).some(this.#isAbsent)) return false;
    const isInProject = this.#projects.some(({ folder }) => folder !== "" && isBelow(folder, file));
    return (
      hasMatter ||
      file.endsWith(".mdx") ||
      isInProject ||
      this.#hasRoutes(posix.dirname(file).replace(/^\.$|\/.*/s, ""))
    );
  });

  /** Whether a link that fails on GitHub may work on such a site. One whose target was recently lost does not. */
  mayWork(url: string, file: string): boolean {
    if (!this.isPage(file) || !hasOwnPath(url)) return false;
    const path = pathFrom(file, url);
    if ((url[0] !== "/" && /\.(?!html$)\w+$/.test(path)) || ![path, path.toLowerCase()].every(this.#isAbsent))
      return false;
    // A site may serve a whole folder from another place than it once did.
    if (url[0] === "/" && !MARKDOWN_FILE.test(path) && this.#isAbsent(path.split("/", 1)[0]) && /\.\w+$/.test(path))
      return true;
    const lost = pastOf(this.#files.files).lost("recently");
    return !lost.has(path) && !lost.fits(path);
  }

  readonly #isAbsent = (path: string): boolean => !this.#files.files.kind(path);

  #targetsIn(file: string): string[] {
    return Array.from(this.#files.text(file).matchAll(ROUTE_LINK), ([, url]) => pathFrom(file, url));
  }

  /** Judges a folder at the top with all below it, or the files in the root. */
  readonly #hasRoutes = memoized((folder): boolean => {
    const isWanted = (path: string, isFolder: boolean): boolean =>
      isFolder ? folder !== "" : MARKDOWN_FILE.test(path) && !BOILERPLATE.test(path);
    const targets = Array.from(unignoredFiles(this.#files.files, folder, isWanted), (file) => this.#targetsIn(file));
    const distinct = [...new Set(targets.flat())];
    const absent = distinct.filter(this.#isAbsent).length;
    const users = targets.filter((some) => some.some(this.#isAbsent)).length;
    return Math.min(users, absent) >= MIN_FILES && absent >= MIN_RATIO * (distinct.length - absent);
  });
}
