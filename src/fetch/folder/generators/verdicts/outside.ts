// Judges the links of the files that keep GitHub's rules, although a site may show them too.
import { unescape as percentDecoded } from "node:querystring";
import { UNDEFINED_REFERENCE } from "../../../../core/links.js";
import { type MarkdownLink, type MarkdownScan, scanMarkdown } from "../../../../extract/parsers/markdown/scan.js";
import { nestsTooDeeply } from "../../../../extract/parsers/markdown/tree.js";
import { MARKDOWN_FILE } from "../../../../options/folders.js";
import { memoized } from "../../../../util/collections.js";
import type { FolderIndex } from "../../files.js";
import { BOILERPLATE, outsideUrl } from "../../paths.js";
import { Documents } from "../markdown/documents.js";
import { isBelow, joinPath, PLACEHOLDER, pathFrom, pathIn } from "../paths.js";
import { Site } from "../site/index.js";
import { generatorNamed, type Project } from "../table.js";
import type { Page } from "../types.js";
import type { JudgedLink, JudgedScan, SiteFile } from "./inside.js";
import type { Guess, Strays } from "./strays.js";
import { UnknownRoutes } from "./unknown-routes.js";

const NO_CONFIG = "but no config for it was found";
const STRAY = "the file is not among the known content, but its links are written for a site";
const ONLY_ON_GITHUB = "the link works on GitHub, but the site also shows its file and seems to lack the target";
const MAY_BE_COPIED = "the link fails on GitHub, but names a page of the site, into which a build may copy the file";
const IN_TEMPLATE = "in an issue or a pull request, a link from the root starts at github.com";
const GITHUB_TEMPLATE = /^(\.github\/|docs\/)?(pull_request|issue)_template(\.md$|\/)/i;
const ROOTED_LINK = /(\]\(<?|\]: +|(href|src)=["'])\/[^/]/;

/** What is known of the sites of a repository. */
interface Known {
  readonly sites: readonly Documents[];
  /** The projects whose rules are not known. */
  readonly others: readonly Project[];
  readonly strays: Strays | undefined;
  readonly urlOf: (path: string) => string;
}

export class OutsideLinks {
  readonly #files: FolderIndex;
  readonly #base: string;
  readonly #known: Known;
  readonly #routes: UnknownRoutes | undefined;

  constructor(files: FolderIndex, base: string, known: Known) {
    [this.#files, this.#base, this.#known] = [files, base, known];
    this.#routes = known.strays && new UnknownRoutes(files, known.others);
  }

  /** Whether a site may matter to the links of a file that none is known to show. */
  decides(file: string): boolean {
    return this.#known.strays?.isForSite(file) === true || this.#mayHaveRoutes(file);
  }

  /** Returns undefined for a file to which no site matters. `owner` is given for a README that a site includes. */
  scan(file: string, owner: SiteFile | undefined): JudgedScan | undefined {
    if (owner) return this.#scanForGitHub(file, (link) => [link, ...this.#lostOnSite(link, file, owner)]);
    if (this.#known.strays?.isForSite(file)) return this.#scanStray(file, this.#known.strays);
    return this.#mayHaveRoutes(file) ? this.#scanForGitHub(file, (link) => this.#asRoute(link, file)) : undefined;
  }

  /** Whether the links from the root in a file that no site is known to show may name something other than files. */
  #mayHaveRoutes(file: string): boolean {
    if (GITHUB_TEMPLATE.test(file) || this.#routes?.isPage(file)) return true;
    const mayBeCopied =
      file.includes("/") && !file.startsWith(".github/") && BOILERPLATE.test(file) && MARKDOWN_FILE.test(file);
    return mayBeCopied && ROOTED_LINK.test(this.#known.sites.at(0)?.site.text(file) ?? "");
  }

  /** Scans a file by GitHub's rules, and puts what `judge` returns in the place of each link. */
  #scanForGitHub(
    file: string,
    judge: (link: MarkdownLink, scan: MarkdownScan, text: string) => JudgedLink | JudgedLink[],
  ): JudgedScan {
    const text = this.#files.text(file);
    const scan = scanMarkdown(nestsTooDeeply(text) ? "" : text, /\.mdx$/i.test(file));
    const links = scan.links.flatMap((link) => judge(link, scan, text));
    return { ...scan, links, text };
  }

  /** A link from the root may name a page of github.com, or of a site into which a script copies the file. */
  #asRoute(link: MarkdownLink, file: string): JudgedLink {
    if (!GITHUB_TEMPLATE.test(file) && this.#routes?.mayWork(link.url, file))
      return { ...link, isUnchecked: true, cause: STRAY };
    if (!/^\/[^/]/.test(link.url)) return link;
    if (GITHUB_TEMPLATE.test(file)) return { ...link, url: outsideUrl(this.#base, link.url), cause: IN_TEMPLATE };
    const route = pathIn(link.url);
    const mayServe = ({ site }: Documents): boolean =>
      !!site.served(route) ||
      (site.project !== "" &&
        isBelow(site.project, file) &&
        site.pagesAt(route).some((path) => site.build.whyMayWrite(path)));
    const isRoute = !this.#files.kind(joinPath(route)) && this.#known.sites.some(mayServe);
    return isRoute ? { ...link, isUnchecked: true, cause: MAY_BE_COPIED } : link;
  }

  /** Returns a second link, which is not checked, if a site shows a link to a file that only GitHub has there. */
  #lostOnSite(link: MarkdownLink, file: string, { documents, path }: SiteFile): JudgedLink[] {
    if (pathIn(link.url) === "" || !this.#files.kind(pathFrom(file, link.url))) return [];
    const isLost = (page: Page): boolean =>
      !page.isHidden && (documents.resolve(link, link.url, path, page)?.kind ?? "file") !== "file";
    return documents.pagesShowing(path, link.offset).some(isLost)
      ? [{ ...link, isUnchecked: true, cause: ONLY_ON_GITHUB }]
      : [];
  }

  /** A generator with its default settings, which tells the anchors of a page and the form of its route. */
  readonly #defaultsOf = memoized(({ folder, generator: name = "" }: Guess): Documents | undefined => {
    const [site, generator] = [new Site(this.#files, folder, folder), generatorNamed(name)];
    const rules = generator?.read?.(site);
    return rules && generator && new Documents(generator.name, site, rules);
  });

  #scanStray(file: string, strays: Strays): JudgedScan {
    const guess = strays.guessFor(file);
    const guessed = guess && this.#defaultsOf(guess);
    const sites = this.#known.sites.filter(({ name }) => name === (guessed?.name ?? name));
    const reader =
      (sites.length === 1 && (guessed || this.#known.others.length === 0) ? sites[0] : undefined) ?? guessed;
    const cause = guessed && reader === guessed ? `the file has the syntax of ${guessed.name}, ${NO_CONFIG}` : STRAY;
    const candidates = [...this.#known.sites, ...(guessed && reader === guessed ? [guessed] : [])];
    return this.#scanForGitHub(file, (link, scan, text) => {
      const fragment = percentDecoded(link.url.split("#")[1] ?? "");
      if (link.url[0] === "#" && scan.anchors.includes(fragment)) return link;
      const page = reader && !link.embedded && strays.pageOf(link.url, file, reader.site.hasFolderRoutes());
      if (page && (!fragment || reader.anchorsOf(page).names.has(fragment)))
        return { ...link, url: this.#known.urlOf(page) };
      const mayWork =
        link.url.startsWith(UNDEFINED_REFERENCE) ||
        strays.mayWork(link.url, file) ||
        this.#routes?.mayWork(link.url, file);
      if (!mayWork && !(page && guessed && reader.whyMayHave(page, fragment))) return link;
      const written = text.slice(link.start, link.end);
      const asset = strays.assetOf(link.url, file);
      if (asset) return { ...link, url: this.#known.urlOf(asset) };
      // A link from the root leads to the same place on whichever page shows the file.
      for (const documents of link.url[0] === "/" || PLACEHOLDER.test(link.url) ? candidates : []) {
        const to = documents.resolve(link, written, file, documents.site.menuPage);
        if (to?.kind === "file" && documents.hasAnchor(to)) return { ...link, url: this.#known.urlOf(to.path) };
      }
      return { ...link, isUnchecked: true, cause };
    });
  }
}
