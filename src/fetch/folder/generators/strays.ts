// A build may copy or include Markdown from outside its content folders. Such files show it by their links.
import { posix } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import { MARKDOWN_FILE } from "../../../options/folders.js";
import { memoized } from "../../../util/collections.js";
import { BOILERPLATE } from "../paths.js";
import type { Past } from "./past.js";
import { isBelow, joinPath, nameOf } from "./paths.js";
import type { Site } from "./site.js";

/** The links of a folder name this many pages of a site in a way that fails on GitHub. */
const MIN_TARGETS = 4;
/** Finds most links, which is enough to tell what a file is written for. */
const LINK = /(?:\]\(|^\[[^[\]\n]+\]: +|href=")<?([^\s()<>"]+)/gm;

/** Judges the Markdown files that no site is known to show. */
export class Strays {
  readonly #sites: readonly Site[];
  readonly #past: Past;
  readonly #isStray: (path: string) => boolean;
  #names: Set<string> | undefined;

  constructor(sites: readonly Site[], past: Past, isStray: (path: string) => boolean) {
    [this.#sites, this.#past, this.#isStray] = [sites, past, isStray];
  }

  /** Whether a file is probably written for a site, as most links in its folder are. */
  isForSite(path: string): boolean {
    return this.#sites.length > 0 && this.#mayBeForSite(path) && this.#isSiteFolder(joinPath(path, ".."));
  }

  /** Whether a link of such a file fails on GitHub, and not because its target has been moved or deleted. */
  fails(url: string, from: string): boolean {
    const path = this.#pathOf(url, from);
    return path !== undefined && this.#isMissing(path) && !this.#past.hadPath(path);
  }

  #mayBeForSite(path: string): boolean {
    return MARKDOWN_FILE.test(path) && path.includes("/") && !BOILERPLATE.test(path) && this.#isStray(path);
  }

  #isMissing(path: string): boolean {
    return path.startsWith("..") || this.#sites[0].files.kind(path) === undefined;
  }

  #pathOf(url: string, from: string): string | undefined {
    const written = percentDecoded(url.split(/[?#]/, 1)[0]);
    if (/^([a-z][a-z\d+.-]*:|\/\/|$)/i.test(written)) return undefined;
    return joinPath(written[0] === "/" ? "" : posix.dirname(from), written);
  }

  readonly #isSiteFolder = memoized((folder) => {
    const [site] = this.#sites;
    const [missing, forSite, found] = [new Set<string>(), new Set<string>(), new Set<string>()];
    for (const [file] of site.files.entries(folder))
      for (const [, url] of this.#mayBeForSite(file) ? site.text(file).matchAll(LINK) : []) {
        const path = this.#pathOf(url, file);
        if (path === undefined) continue;
        (this.#isMissing(path) ? missing : found).add(path);
        if (missing.has(path) && this.#namesPage(url, path)) forSite.add(path);
      }
    // The links of a file that has been moved fail in the same way.
    return (
      forSite.size >= MIN_TARGETS &&
      forSite.size * 2 >= missing.size &&
      missing.size > found.size / 2 &&
      !this.#wasMoved(folder)
    );
  });

  #wasMoved(folder: string): boolean {
    return this.#past.tracked.length > 1 && !this.#past.tracked.some((path) => isBelow(folder, path));
  }

  #namesPage(url: string, path: string): boolean {
    // A link to a file in the content folder is written for GitHub.
    const isInContent = (site: Site): boolean => site.content.some(({ folder }) => folder && isBelow(folder, path));
    if (MARKDOWN_FILE.test(path) && this.#sites.some(isInContent)) return false;
    this.#names ??= new Set(this.#sites.flatMap(({ pages }) => [...pages.keys()].map(nameOf)));
    const mayServe = (site: Site): boolean =>
      /file|unchecked/.test(site.atRoute(`/${path}`, { path, route: site.home, matter: undefined }).kind);
    return this.#names.has(nameOf(path)) || (url[0] === "/" && this.#sites.some(mayServe));
  }
}
