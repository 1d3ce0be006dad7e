// The authors of a published site would notice if a whole section, or one kind of link, were broken on many pages.
// So such a mass of misses is evidence of a build step, unless Git or the site itself shows how it came about.
import { unescape as percentDecoded } from "node:querystring";
import { lookup } from "mrmime";
import { UNDEFINED_REFERENCE } from "../../../../core/links.js";
import type { MarkdownLink } from "../../../../extract/parsers/markdown/scan.js";
import { TEMPLATE_TAG } from "../../../../extract/parsers/markdown/tree.js";
import { MARKDOWN_FILE } from "../../../../options/folders.js";
import { addTo, groupBy, memoized } from "../../../../util/collections.js";
import { squeezed } from "../../../../util/text.js";
import { isFolder } from "../../files.js";
import type { Destination, Documents } from "../markdown/documents.js";
import { foldersOf, joinPath, joinRoute, MEDIA, nameOf } from "../paths.js";
import { type Past, pastOf } from "../site/past.js";
import type { Page } from "../types.js";

/** A section lacks this many targets, and so many more for each further file, or one if the site has an extension. */
const [MIN_IN_SECTION, PER_FILE] = [4, 6];
/** At least one in this many of those targets is unknown to Git. */
const MAX_PER_FRESH = 5;
/** A kind of link misses this many targets. It does so in this many files, and a site with fewer is only a sketch. */
const [MIN_OF_KIND, MIN_FILES] = [8, 5];
/** The links of a kind fail this many times as often as they work. */
const MIN_RATIO = 3;

const INDEX = /(^|\/)(_?index|readme)\.\w+$/i;

/** A link that can be judged. */
interface Sample {
  readonly file: string;
  /** How it is written, such as "links like /name.md". */
  readonly kind: string;
  /** A path or a route, or the label of a reference. */
  readonly target: string;
  /** The name that is looked for on a page that exists. */
  readonly anchor?: string;
  readonly works: boolean;
  /** It would work on GitHub. */
  readonly namesFile?: boolean;
}

const [ANCHORS, REFERENCES, NAMES] = ["links to headings", "references", "links like some.name"];
const keyOf = ({ kind, target, anchor }: Sample): string => `${kind} ${target}#${anchor}`;
const countOf = (samples: readonly Sample[], key = ({ target, anchor }: Sample) => `${target}#${anchor}`): number =>
  new Set(samples.map(key)).size;

function kindOf({ url, embedded, tag }: MarkdownLink): string {
  const [path] = url.split(/[?#]/, 1);
  if (!embedded && /^[\w-]+((\.|::)[\w-]+)+(\(\)|!)?$/.test(path) && !lookup(path)) return NAMES;
  const start = /^(\/|[@~$][^/]*\/|\{)/.exec(path)?.[0].replace("{", "{{ … }}") ?? "";
  const ending = embedded ? "" : (/\.(mdx?|markdown|html)$/.exec(path)?.[0] ?? (/\.\w+$/.test(path) ? ".*" : ""));
  return `${embedded ? "images" : "links"} like ${start}name${ending}${tag ? ` in ${tag}` : ""}`;
}

/** Finds the misses of a site that a build probably resolves. It reads the whole site, but not before the first miss. */
export class Misses {
  readonly #documents: Documents;
  readonly #past: Past;
  readonly #causes = memoized<Map<string, string>, void>(() => this.#survey());
  #names: Set<string> | undefined;
  #anchors: Set<string> | undefined;

  constructor(documents: Documents) {
    [this.#documents, this.#past] = [documents, pastOf(documents.site.files)];
  }

  /** Says why a link that fails is not checked. */
  whyMayWork(link: MarkdownLink, file: string, target: Destination): string | undefined {
    const sample = this.#sampleOf(link, file, target);
    if (!sample || sample.works || this.#documents.site.pages.size < MIN_FILES) return undefined;
    return this.#causes().get(keyOf(sample));
  }

  #sampleOf(link: MarkdownLink, file: string, to: Destination | undefined): Sample | undefined {
    if (link.url.startsWith(UNDEFINED_REFERENCE)) return { file, kind: REFERENCES, target: link.url, works: false };
    if (to?.kind !== "file" && to?.kind !== "missing") return undefined;
    // The generator is known to leave such a tag as it is.
    if (TEMPLATE_TAG.test(to.path)) return undefined;
    const { site } = this.#documents;
    if (to.kind === "missing" || to.fragment === undefined || !site.pages.has(to.path)) {
      const works = to.kind === "file";
      const namesFile = !works && site.has(joinPath(file, "..", link.url.split("#")[0]));
      return { file, kind: kindOf(link), target: to.path, works, namesFile };
    }
    const anchor = percentDecoded(to.fragment);
    return { file, kind: ANCHORS, target: to.path, anchor, works: this.#documents.hasAnchor(to) };
  }

  #samplesOf(link: MarkdownLink, file: string, page: Page): (Sample | undefined)[] {
    const documents = this.#documents;
    if (link.url.startsWith(UNDEFINED_REFERENCE))
      return documents.isUndefined(link.url, page) ? [this.#sampleOf(link, file, undefined)] : [];
    const to = documents.resolve(link, documents.site.text(file).slice(link.start, link.end), file, page);
    const hasBoth = to?.fragment !== undefined && link.url[0] !== "#";
    return [to, hasBoth ? { ...to, fragment: undefined } : undefined].map((one) => this.#sampleOf(link, file, one));
  }

  #survey(): Map<string, string> {
    const samples = [...this.#documents.links()].flatMap((one) => this.#samplesOf(...one)).filter((one) => !!one);
    const kinds = groupBy(samples, ({ kind }) => kind);
    const missing = samples.filter(({ works, kind }) => !works && kind !== ANCHORS && kind !== REFERENCES);
    // Only the history tells what was never there from what the last commit has removed.
    const masses = [...(this.#past.isWhole ? this.#absences(missing) : []), ...this.#kinds(kinds)];
    // A build that adds the base path to one kind of link probably adds it to all.
    const [cause] = masses.find(([, all]) => all.filter(this.#lacksBase).length * 2 > all.length) ?? [];
    if (cause) masses.push([cause, missing.filter(this.#lacksBase)]);
    const entries = masses.flatMap(([cause, all]) => all.map((one) => ({ one, cause })));
    return new Map(entries.flatMap(({ one, cause }) => (this.#isLost(one) ? [] : [[keyOf(one), cause]])));
  }

  readonly #lacksBase = ({ target }: Sample): boolean =>
    target[0] === "/" && !!this.#documents.site.served(joinRoute(this.#documents.site.home, target));

  readonly #isLost = (miss: Sample): boolean =>
    miss.anchor !== undefined
      ? this.#past.hasDropped(miss.target, miss.anchor) && !this.#documents.catalogOf(miss.target).find(miss.anchor)
      : miss.kind !== REFERENCES &&
        !this.#lacksBase(miss) &&
        (this.#past.isWhole ? this.#documents.site.hasLost(miss.target) : !miss.namesFile && this.#hasNamesake(miss));

  /** Whether a page, an image or a heading somewhere has the name of a target. */
  readonly #hasNamesake = ({ file, target, anchor }: Sample): boolean => {
    const { site, anchorsOf } = this.#documents;
    if (anchor !== undefined) {
      const keysOf = (page: string): string[] =>
        [...anchorsOf(page).names].map(squeezed).flatMap((name) => [`#${name}`, `${page}#${name}`]);
      this.#anchors ??= new Set([...site.pages.keys()].flatMap(keysOf));
      // A build may join pages, but the heading of a link that names a page has moved if it is on another.
      return this.#anchors.has(`${file === target ? "" : target}#${squeezed(anchor)}`);
    }
    this.#names ??= new Set(this.#past.tracked.filter((path) => MEDIA.test(path)).map(nameOf));
    return site.hasNamesake(target) || this.#names.has(nameOf(target));
  };

  /** The pages and folders that many links miss, translations aside. Namesakes show a move or a wrong prefix. */
  *#absences(misses: readonly Sample[]): Generator<[string, Sample[]]> {
    const { site } = this.#documents;
    for (const [target, all] of site.isExtended ? groupBy(misses, (miss) => miss.target) : [])
      if (countOf(all, ({ file }) => nameOf(file)) >= MIN_FILES && !this.#hasNamesake(all[0]))
        yield [`many pages link to ${target}, so the build probably writes it`, all];
    const roots = [site.home, ...site.content.flatMap(({ folder, route }) => [`${folder}/`, route ?? ""])];
    const isRoot = new Set(roots.flatMap(foldersOf));
    // An index page may introduce a section that the build fills.
    const pages = [...site.pages.values()].filter(({ path }) => !INDEX.test(path));
    const folders = pages.flatMap(({ route, path }) => [route, path].flatMap(foldersOf));
    const held = groupBy(folders, String);
    const perFile = site.isExtended ? 1 : PER_FILE;
    const sections = new Map<string, Sample[]>();
    // Absent folders such as `manual72/` and `manual80/` count as one, and the first names them.
    const series = new Map<string, string>();
    // A malformed link leads below the route of its own page.
    const isOwn = ({ file, target }: Sample): boolean =>
      !INDEX.test(file) && target.startsWith(site.pages.get(file)?.route ?? "?");
    for (const miss of misses.filter((one) => !isOwn(one)))
      for (const folder of foldersOf(miss.target)) {
        const key = held.has(folder) ? folder : folder.replace(/(?<=[a-z])\d+\/$/, "0/");
        if (!series.has(key)) series.set(key, folder);
        if (!isRoot.has(folder) && !folder.startsWith("..")) addTo(sections, series.get(key) ?? folder, miss);
      }
    for (const [folder, all] of [...sections].reverse()) {
      const paths = folder[0] === "/" ? site.sourcesOf(folder) : [joinPath(folder)];
      const files = paths.map((path) => (isFolder(site.files.kind(path)) ? site.files.count(path) - 1 : 0));
      if (countOf(all) < MIN_IN_SECTION + perFile * Math.max(held.get(folder)?.length ?? 0, ...files)) continue;
      const places = site.content.flatMap(({ folder: root, route }) =>
        route && folder.startsWith(route) ? joinPath(root, folder.slice(route.length)) : [],
      );
      // Pages that were once committed may be generated now, and links to newer ones then show it.
      const fresh = all.filter(({ target }) => !site.had(target, "ever"));
      const isExplained =
        // No build writes a route such as `a.md`, so the links are written for another place.
        all.some(({ target }) => target[0] === "/" && MARKDOWN_FILE.test(target)) ||
        countOf(fresh) < Math.max(MIN_IN_SECTION, countOf(all) / MAX_PER_FRESH) ||
        countOf(all.filter(this.#hasNamesake)) >= MIN_RATIO * countOf(all.filter((one) => !this.#hasNamesake(one))) ||
        [...paths, ...places].some(this.#past.lost("recently").has);
      if (!isExplained)
        yield [`${folder} lacks many targets that Git never had, so the build probably writes them`, all];
    }
  }

  /** The kinds of links that mostly fail, although they name something that is there. */
  *#kinds(kinds: ReadonlyMap<string, Sample[]>): Generator<[string, Sample[]]> {
    const { site } = this.#documents;
    const isRecognised = (miss: Sample): boolean => [REFERENCES, NAMES].includes(miss.kind) || this.#hasNamesake(miss);
    for (const [kind, all] of kinds) {
      const [misses, working] = [all.filter(({ works }) => !works), all.filter(({ works }) => works)];
      // A reference that works is listed as its definition.
      const definitions =
        kind === REFERENCES ? this.#documents.paths.map((path) => this.#documents.scan(path).definitions) : [];
      const worked = countOf(working) + new Set(definitions.flatMap((labels) => [...labels])).size;
      if (countOf(misses) < Math.max(MIN_OF_KIND, MIN_RATIO * worked)) continue;
      // A link whose target is lost has worked, and so have others of its kind.
      if (countOf(misses.filter(this.#isLost)) * MIN_RATIO > countOf(misses)) continue;
      const recognised = misses.filter(isRecognised);
      const isMass = countOf(recognised) * 2 >= countOf(misses) && countOf(recognised, ({ file }) => file) >= MIN_FILES;
      // A new setting, such as a base path, breaks links in this way too.
      if (isMass && !(site.has(site.configPath) && this.#past.isEdited(site.configPath)))
        yield [
          `most ${kind} fail on many pages, so the build probably resolves them`,
          site.isExtended ? misses : recognised,
        ];
    }
  }
}
