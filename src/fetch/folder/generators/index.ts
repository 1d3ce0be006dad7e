// Opens the sites that generators make of a repository, and knows which of them shows each file.
import { posix } from "node:path";
import type { Mount } from "../../../core/graph.js";
import type { MarkdownScan } from "../../../extract/parsers/markdown/scan.js";
import { MARKDOWN_FILE } from "../../../options/folders.js";
import { groupBy } from "../../../util/collections.js";
import { count, truncate } from "../../../util/text.js";
import type { FolderIndex } from "../files.js";
import { BOILERPLATE } from "../paths.js";
import { Documents } from "./markdown/documents.js";
import { isBelow, joinPath } from "./paths.js";
import { findProjects } from "./projects.js";
import { Site } from "./site/index.js";
import { routeSuggester } from "./site/suggest.js";
import { generatorNamed, type Project } from "./table.js";
import { InsideLinks, type JudgedLink, type SiteFile } from "./verdicts/inside.js";
import { OutsideLinks } from "./verdicts/outside.js";
import { type Guess, Strays } from "./verdicts/strays.js";

const MAX_CAUSES = 5;
const MAX_SHOWN_LENGTH = 80;

function open(files: FolderIndex, { generator, config, folder }: Project): Documents | undefined {
  const site = new Site(files, config, folder);
  const rules = generator.read?.(site);
  if (!rules || (site.pages.size === 0 && !site.hasUnknownContent)) return undefined;
  site.addHostRules();
  site.addPluginRoutes();
  return new Documents(generator.name, site, rules);
}

const causesOf = (links: readonly JudgedLink[], text: string): { cause: string; written: string }[] =>
  links.flatMap(({ cause, start, end }) => (cause ? { cause, written: text.slice(start, end) } : []));

/** The sites of a repository. */
export class Sites {
  /** The projects whose rules are not known. */
  readonly others: Project[] = [];
  readonly projects: readonly Project[] = [];
  readonly #files: FolderIndex;
  readonly #sites: Site[] = [];
  readonly #strays: Strays | undefined;
  readonly #documents: Documents[] = [];
  readonly #inside: InsideLinks;
  readonly #outside: OutsideLinks;
  #suggest: ((path: string) => string | undefined) | undefined;
  /** The links of each file that was scanned that could not be judged, with the causes. */
  readonly #unchecked = new Map<string, { cause: string; written: string }[]>();
  /** By real path. */
  readonly #owners = new Map<string, SiteFile>();

  constructor(files: FolderIndex, { base, markdown: given = [], generator }: Mount) {
    this.#files = files;
    const chosen = generator === undefined ? undefined : generatorNamed(generator);
    const found = generator === "none" ? [] : findProjects(files, given);
    const projects = found.filter((one) => !chosen || one.generator.name === chosen.name);
    this.projects = projects;
    const folders = projects.map(({ folder }) => folder);
    if (!generator || projects.length > 0)
      this.#strays = new Strays(files, this.#sites, folders, (path) => this.#owners.has(path));
    this.#inside = new InsideLinks(files, base);
    const known = { sites: this.#documents, others: this.others, strays: this.#strays, urlOf: this.#inside.urlOf };
    this.#outside = new OutsideLinks(files, base, known);
    const opened = new Set<string>();
    for (const project of projects) {
      // Each config of MkDocs may have a content folder of its own.
      const key = `${project.generator.name} ${project.folder}`;
      if (opened.has(key) && !/^docs_dir:/m.test(new Site(files, "", "").text(project.config))) continue;
      const documents = open(files, project);
      if (!opened.has(key) && (!documents || documents.site.uncertainty)) this.others.push(project);
      if (documents) opened.add(key);
      if (documents) this.#add(documents);
    }
    if (!chosen || opened.size > 0) return;
    // Without a config file, the generator has its defaults, in the nearest folder where those find a page.
    for (let folder = given[0]; !folder.startsWith("..") && this.#owners.size === 0; folder = joinPath(folder, "..")) {
      const documents = open(files, { generator: chosen, config: folder, folder });
      if (documents) this.#add(documents);
    }
  }

  /** The sites that show any of these files. */
  showing(paths: Iterable<string>): Set<Documents> {
    const owners = Array.from(paths, (path) => this.#owners.get(path));
    return new Set(owners.flatMap((owner) => (owner && !owner.isForGitHub ? owner.documents : [])));
  }

  /** The files other than Markdown that have links of a site: a config with a menu, or a text that a page includes. */
  get otherFiles(): string[] {
    return [...this.#owners].flatMap(([file, { isForGitHub }]) =>
      isForGitHub || MARKDOWN_FILE.test(file) ? [] : file,
    );
  }

  /** Returns the site that shows a file, by the file's real path. */
  ownerOf(file: string): SiteFile | undefined {
    return this.#owners.get(file);
  }

  /** Whether the links of a file depend on a site. */
  decides(file: string): boolean {
    return this.#owners.has(file) || this.#outside.decides(file);
  }

  /** Returns the route, without its first slash, of which a missing one is a misspelling. */
  routeNear(path: string): string | undefined {
    this.#suggest ??= routeSuggester(this.#sites);
    return this.#suggest(path);
  }

  /** Returns the folder of a file that is written for a site whose config was not found. */
  guessFor(file: string): Guess | undefined {
    return this.#strays?.guessFor(file);
  }

  /** Scans a file whose links depend on a site. Each link has the URL of the file that its target is made from. */
  scan(file: string): MarkdownScan | undefined {
    const owner = this.#owners.get(file);
    const scan = owner?.isForGitHub === false ? this.#inside.scan(owner) : this.#outside.scan(file, owner);
    if (scan) this.#unchecked.set(file, causesOf(scan.links, scan.text));
    return scan;
  }

  /** Says why links of these files were not checked, from the most common cause on. */
  *explainUnchecked(files: Iterable<string>, shown: (path: string) => string): Generator<string> {
    const all = [...files].sort().flatMap((file) => this.#unchecked.get(file)?.map((one) => ({ ...one, file })) ?? []);
    const groups = [...groupBy(all, ({ cause }) => cause)].sort(([, a], [, b]) => b.length - a.length);
    for (const [cause, [{ written, file }, ...others]] of groups.slice(0, MAX_CAUSES)) {
      const more = others.length > 0 ? ` and ${count(others.length, "other link")}` : "";
      yield `Not checked, because ${cause}: ${truncate(written, MAX_SHOWN_LENGTH)} in ${shown(file)}${more}.`;
    }
  }

  /** Returns the other names that the sites have for a file or a missing target, as paths from the root. */
  aliasesOf(path: string): string[] {
    const owner = this.#owners.get(path);
    return owner?.documents.site.aliasesOf(owner.path) ?? this.#sites.flatMap((site) => site.aliasesOf(path));
  }

  #add(documents: Documents): void {
    const { site } = documents;
    this.#sites.push(site);
    this.#documents.push(documents);
    for (const path of documents.paths) {
      const file = this.#files.realPath(path);
      const page = site.pages.get(file);
      const earlier = this.#owners.get(file);
      // A project inside another has its own files, and a page's own place counts before a symlink to it.
      const isInner =
        earlier && site.project.length > earlier.documents.site.project.length && isBelow(site.project, file);
      // Jekyll takes every file below its config, which is often left over from the time before another generator.
      const [isWeak, wasWeak] = [documents, earlier?.documents].map((one) => one?.name === "Jekyll");
      const takesOver = isWeak === wasWeak ? isInner : wasWeak;
      if (earlier && !takesOver && !(earlier.documents === documents && earlier.path !== file && path === file))
        continue;
      const isDraft = page?.matter && !/readme/i.test(file);
      const isAside = !page || (page.isHidden && !isDraft) || (posix.dirname(file) === "." && !page.matter);
      const isForGitHub = BOILERPLATE.test(file) && isAside && !file.includes(".vitepress/");
      this.#owners.set(file, { documents, path, isForGitHub });
    }
  }
}
