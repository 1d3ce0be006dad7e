import { posix } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import { referenceTo } from "../../../../extract/parsers/markdown/references.js";
import { NOT_RELATIVE } from "../../../../extract/parsers/markdown/resolve.js";
import type { MarkdownLink, MarkdownScan } from "../../../../extract/parsers/markdown/scan.js";
import { TEMPLATE_TAG } from "../../../../extract/parsers/markdown/tree.js";
import { MARKDOWN_FILE } from "../../../../options/folders.js";
import { NameCatalog } from "../../../../url/name-catalog.js";
import { addTo, groupBy, memoized, partitionPoint } from "../../../../util/collections.js";
import { squeezed } from "../../../../util/text.js";
import { foldersOf, hasOwnPath, isBelow, joinPath, MEDIA, nameOf, PLACEHOLDER, pathIn } from "../paths.js";
import type { Site } from "../site/index.js";
import { pastOf } from "../site/past.js";
import {
  isHabit,
  OUTSIDE,
  type Page,
  REWRITTEN,
  type Reference,
  type Rules,
  type Target,
  unchecked,
} from "../types.js";
import { anchorsIn, withUsualSlugs } from "./anchors.js";
import { DEFINITION, holds, type Part, readDocument, wholeOf } from "./document.js";
import { conditionsIn } from "./templates.js";

/** Generators and themes number footnotes, tabs and lines of code in ways of their own. */
const NUMBERED_ANCHOR = /^(__|(user-content-)?(fn(ref)?|footnote|fr)[-:\d]|tab-panel-)/;
/** Starts what a site may turn into a badge or the like. */
const MARK = / [[({<:|@]/;
const HEADING_IN_CODE = /(?<=## )[^\n\\"'`]+/g;
/** The elements whose links reach the browser. Any other is a component, which may change them. */
const PLAIN_TAG = /^(a|area|img|source|video|audio|track|iframe|embed|script|link(card|button)?|\{.*)$/;
/** The site's code may replace a whole target such as `API_URL`. */
const CONSTANT = /^[A-Z\d_]+$/;
const NO_PAGE = /\/[A-Z_]+(\.md)?$|\.(?!mdx?$|html$)[a-z]\w*$/;
const [LABEL, MAX_LABEL] = [/(?<!^ {0,3}(?=\[[^[\]]*\]:))\[([^[\]]+)\]/gm, 1000];
/** Includes that include each other could otherwise take exponential time. */
const MAX_INCLUDES = 500;

const OTHER_SITE = /^\s*(https?:\/\/[\w-]+\.[\w.-]+[/{]|mailto:)/i;
const TEMPLATED_URL: Target = { kind: "outside", cause: "the URL of another site has a template tag" };
const UNUSED: Target = { kind: "outside", cause: "the site leaves out this translation" };
/** A generator makes pages of the files in such a folder too, but they are written for the pages that show them. */
const PARTIAL = /(^|\/)_*(snippets?|partials?|includes?|shared|fragments?|parts|reusables?)_*\//;
/** This many links name a heading of another page by its text before the site is taken to resolve such links. */
const MIN_BY_TITLE = 25;

const formOf = (path: string): string => (path[0] === "/" ? "/" : "") + posix.extname(path);

/** Where a link leads, with its fragment as it is written. */
export type Destination = Target & { readonly fragment?: string };

/** Reads the Markdown files of a site by the rules of its generator. */
export class Documents {
  readonly name: string;
  readonly site: Site;
  readonly #rules: Rules;
  readonly #document = memoized((path) => readDocument(this.site, this.#rules, path));
  #hasAllAnchors: boolean | undefined;
  #scriptedAnchors: Set<string> | undefined;
  /** The pages that include each file. */
  readonly #includers = new Map<string, { page: Page; part: Part }[]>();

  constructor(name: string, site: Site, rules: Rules) {
    this.name = name;
    this.site = site;
    this.#rules = rules;
    for (const page of [...site.pages.values(), ...site.htmlPages.values()]) {
      const text = page.isHidden ? "" : site.text(page.path);
      const mayInclude =
        rules.appended?.length || text.search(rules.include ?? /$^/) >= 0 || rules.callsIn?.(text).length;
      if (!text || !mayInclude) continue;
      for (const part of this.#partsOf(page.path, true).slice(1)) addTo(this.#includers, part.path, { page, part });
    }
  }

  /** The paths of the site's pages and partials. */
  get paths(): string[] {
    const { pages, htmlPages, menus } = this.site;
    return [...pages.keys(), ...htmlPages.keys(), ...this.#includers.keys(), ...menus.files.keys()];
  }

  scan(path: string): MarkdownScan {
    return this.#document(path).scan;
  }

  /** Yields every link of the site with its file, once for each page that shows it. */
  *links(): Generator<[MarkdownLink, string, Page]> {
    for (const file of new Set(this.paths))
      for (const link of this.scan(file).links)
        for (const page of this.pagesShowing(file, link.offset)) yield [link, file, page];
  }

  /** Returns the pages that show a place in a file. */
  pagesShowing(path: string, offset: number): Page[] {
    if (this.site.menus.files.has(path)) return [{ ...this.site.menuPage, path }];
    const own = this.site.pages.get(path) ?? this.site.htmlPages.get(path);
    if (own && !this.#includers.has(path)) return [own];
    const includers = (this.#includers.get(path) ?? []).filter(({ part }) => holds(part, offset));
    const label = /^\[([^[\]\n]+)\]:/.exec(this.site.text(path).slice(offset, offset + MAX_LABEL))?.[1];
    // A definition is only a link on the pages that refer to it.
    const others = [...new Set(includers.map(({ page }) => page))].filter(
      (page) => !label || this.#labelsOn(page.path).has(referenceTo(label)),
    );
    return own && (!(own.isHidden || PARTIAL.test(path)) || includers.length === 0) ? [own, ...others] : others;
  }

  readonly #labelsOn = memoized((page) => {
    const texts = this.#partsOf(page).map(({ path }) => this.site.text(path));
    return new Set(Array.from(texts.join("\n").matchAll(LABEL), ([, label]) => referenceTo(label)));
  });

  readonly #anchorRules = memoized<Rules, void>(() =>
    this.#rules.slugs.length > 0 ? this.#rules : withUsualSlugs(this.#rules, this.#published().map(this.scan, this)),
  );
  readonly anchorsOf = memoized((path) => anchorsIn(this.#partsOf(path), this.#document, this.#anchorRules()));
  readonly catalogOf = memoized((path) => new NameCatalog([...this.anchorsOf(path).names]));

  hasAnchor({ path, fragment }: { path: string; fragment?: string }): boolean {
    return fragment === undefined || this.anchorsOf(path).names.has(percentDecoded(fragment));
  }

  readonly #published = memoized<string[], void>(() =>
    [...this.site.pages.values()].flatMap(({ path, isHidden }) => (isHidden ? [] : path)),
  );
  readonly #pagesByAnchor = memoized<Map<string, string>, void>(
    () => new Map(this.#published().flatMap((path) => Array.from(this.anchorsOf(path).names, (name) => [name, path]))),
  );

  /** Whether a reference without a definition in its own file is shown as text on the page. */
  isUndefined(reference: string, page: Page): boolean | undefined {
    const paths = this.#partsOf(page.path).map(({ path }) => path);
    if (paths.some((path) => this.scan(path).definitions.has(reference))) return false;
    const mayBeDefined = paths.some((path) => this.#mayDefine(path)(reference));
    return this.#rules.resolvesReferences || mayBeDefined || page.isHidden ? undefined : true;
  }

  readonly #mayDefine = memoized((path): ((reference: string) => boolean) => {
    const { include, hasLooseDefinitions, mayDefine = (text) => TEMPLATE_TAG.test(text) } = this.#rules;
    const { prose } = this.#document(path);
    // An include or a template's loop may write the definition.
    if ((include && prose.search(include) >= 0) || mayDefine(prose)) return () => true;
    // A parser other than CommonMark may see a definition in what is code here.
    const loose = hasLooseDefinitions ? this.site.text(path).matchAll(DEFINITION) : [];
    const labels = new Set(Array.from(loose, ([, label]) => referenceTo(label)));
    return (reference) => labels.has(reference);
  });

  /** Resolves a reference that has no definition, and that a plugin or an include may give a meaning. */
  resolveReference(written: string): Target {
    const target = this.#rules.reference?.(written, (anchor) => {
      const path = this.#pagesByAnchor().get(anchor);
      // A plugin does not see the ids in raw HTML.
      return path === undefined || this.scan(path).ids.includes(anchor) ? undefined : path;
    });
    if (target && target.kind !== "missing") return target;
    this.#hasAllAnchors ??=
      !!target &&
      this.site.plugins.size + this.site.hooks.length === 0 &&
      !this.#published().some((path) => this.anchorsOf(path).adders.length > 0);
    return (this.#hasAllAnchors && target) || unchecked("a plugin, a hook or an include may define the reference");
  }

  /** Returns a link without its template tags, if they can be read. */
  expand(link: MarkdownLink, written: string, page: Page): { url: string; tag?: string } | undefined {
    if (!TEMPLATE_TAG.test(written + link.tag)) return { url: link.url.trim(), tag: link.tag };
    const expanded = this.#rules.expand?.(written.trim(), page, link.tag);
    if (!expanded) return undefined;
    // A query does not change the target on a static site.
    const url = NOT_RELATIVE.test(expanded.url) ? expanded.url : expanded.url.replace(/^([^{#?]*)\?[^#]*/, "$1");
    return expanded.isLiteral || !TEMPLATE_TAG.test(url) ? { tag: link.tag, ...expanded, url } : undefined;
  }

  /** Resolves a link of `file` on a page that shows it. It returns undefined for a link to another site. */
  resolve(link: MarkdownLink, written: string, file: string, page: Page): Destination | undefined {
    const expanded = this.expand(link, written, page);
    if (!expanded) {
      const isElsewhere = OTHER_SITE.test(this.#rules.expand?.(written.trim(), page, link.tag)?.url ?? written);
      return isElsewhere ? TEMPLATED_URL : unchecked("the target has a template tag");
    }
    const { tag } = expanded;
    const [, address, fragment] = /^(?:pathname:\/\/)?([^?#]*)[^#]*(?:#(.*))?$/s.exec(
      expanded.url.replace(/[\t\r\n]/g, ""),
    ) as string[];
    if (NOT_RELATIVE.test(address)) return undefined;
    const { embedded, offset, start } = link;
    const reference = { path: percentDecoded(address), tag, embedded, file, offset, start };
    const mover = address === "" && this.#rules.movesFragment?.(reference, page);
    if (mover) return unchecked(`${mover} may lead the link to another page`);
    const inMenu = this.site.menus.files.get(file)?.get(link.start)?.resolve(reference.path);
    const target: Target =
      inMenu ?? (address === "" ? { kind: "file", path: page.path } : this.#targetOf(reference, page));
    if (page.isUnused && target.kind !== "file") return UNUSED;
    const doubt = target.kind === "missing" && this.#whyMayDiffer(reference, page, target.path);
    if (target.kind !== "file") return doubt ? unchecked(doubt) : target;
    // A fragment such as `#/route` or `#:~:text=` names no anchor.
    const name = link.embedded ? "" : percentDecoded(fragment ?? "").replace(/^[/!].*|:~:.*|^top$/is, "");
    if (name === "" || MEDIA.test(target.path)) return target;
    const [isMarkdown, isHtmlPage] = [MARKDOWN_FILE.test(target.path), this.site.htmlPages.has(target.path)];
    if ((isHtmlPage || (isMarkdown && target.isOpaque)) && this.anchorsOf(target.path).names.has(name)) return target;
    if (target.isOpaque && !isHtmlPage) return unchecked("the target's anchors come from code or a redirect");
    if (!isMarkdown && !isHtmlPage) return { ...target, fragment };
    const isMissing = !this.anchorsOf(target.path).names.has(name);
    const titled = isMissing && address === "" && this.site.isExtended && this.#pagesByTitle().get(name);
    if (titled) return { kind: "file", path: titled };
    const isOnOther = isMissing && address === "" && PARTIAL.test(page.path) && this.#pagesByAnchor().has(name);
    if (isOnOther) return unchecked("the file seems to be a partial, and another page has the anchor");
    if (isMissing && page.isUnused) return UNUSED;
    const cause = isMissing && (this.#whyMayDiffer(reference, page) || this.whyMayHave(target.path, name));
    return cause ? unchecked(cause) : { kind: "file", path: target.path, fragment };
  }

  /** Says why a build may not show a failing link as it is written. `missing` is its target, unless only an anchor is. */
  #whyMayDiffer({ tag = "a", file, offset = 0, path }: Reference, page: Page, missing?: string): string | false {
    if (page.isHidden) return "the file is a draft, or a partial that no page is known to show";
    if (file !== page.path && this.#conditionsIn(file).some(([from, to]) => offset > from && offset < to))
      return "a condition may leave the link of an include out of the page";
    if (PLAIN_TAG.test(tag) || this.#plainForms(tag).includes(formOf(path))) return false;
    const isFault = missing && (this.site.isMisspelled(missing) || this.site.had(missing, "recently"));
    return !isFault && `the component ${tag} may change the link`;
  }

  /** The forms of paths that a component leaves alone, because most of those work as they are. */
  readonly #plainForms = memoized((tag: string): string[] => {
    const uses = this.#published().flatMap((file) => {
      const links = this.scan(file).links.filter((link) => link.tag === tag && hasOwnPath(link.url));
      return links.map((link) => ({ ...link, tag, file, path: pathIn(link.url) }));
    });
    const works = (one: Reference): boolean =>
      this.#rules.resolve(one, this.site.pages.get(one.file) as Page).kind === "file";
    const forms = [...groupBy(uses, ({ path }) => formOf(path))];
    return forms.flatMap(([form, all]) => (isHabit(all.filter(works).length, all.length) ? form : []));
  });

  readonly #conditionsIn = memoized((path) => conditionsIn(this.site.text(path)));

  /** An extension may lead `#Some Heading` to that heading on any page. The map is empty unless many links rely on that. */
  readonly #pagesByTitle = memoized<Map<string, string>, void>(() => {
    const paths = this.#published();
    const pages = new Map(paths.flatMap((path) => this.scan(path).headings.map(({ text }) => [text.trim(), path])));
    const relying = paths.flatMap((path) =>
      this.scan(path).links.filter(({ url }) => {
        const title = url[0] === "#" ? percentDecoded(url.slice(1)) : "";
        return /\S \S/.test(title) && (pages.get(title) ?? path) !== path;
      }),
    );
    return relying.length >= MIN_BY_TITLE ? pages : new Map();
  });

  /** An extension may replace a placeholder such as `@root@/`, or lead a link that works on GitHub to the repository. */
  #targetOf(link: Reference, page: Page): Target {
    const [{ site }, { path, file, embedded }] = [this, link];
    const resolved = this.#rules.resolve(link, page);
    const target = resolved === OUTSIDE ? (this.#unpublished(link) ?? resolved) : resolved;
    if (target.kind !== "file" && CONSTANT.test(path) && this.#constants().has(path)) {
      const value = this.#constants().get(path);
      const found = value?.[0] === "/" ? this.#rules.resolve({ ...link, path: value }, page) : undefined;
      return found?.kind === "file" ? found : NOT_RELATIVE.test(value ?? "") ? OUTSIDE : REWRITTEN;
    }
    if (target.kind === "file" || !site.isExtended) return target;
    const [start, onGitHub] = [path.split("/", 1)[0], joinPath(file, "..", path)];
    const isLiteral = target.kind === "missing" ? target.path.includes(`${start}/`) : !embedded && start !== "@site";
    if (PLACEHOLDER.test(path) && !site.files.kind(joinPath(file, "..", start))) {
      const content = site.content.find((one) => isBelow(one.folder, file)) ?? site.content.at(0);
      if (!isLiteral || !content) return target;
      const { folder, route = site.home } = content;
      const top = { ...page, route, path: joinPath(folder, "index.md") };
      const found = this.#rules.resolve({ ...link, path: path.replace(start, "."), file: top.path }, top);
      return found.kind === "outside" || (found.kind === "missing" && !site.hasLost(found.path)) ? REWRITTEN : found;
    }
    const isOutside = /\.md$/.test(path) && !site.content.some(({ folder }) => isBelow(folder, onGitHub));
    const isFile = site.has(onGitHub) || site.has(onGitHub.replace(/\.md$/, ".mdx"));
    const isForGitHub = !embedded && (isFile || (start === ".." && (isOutside || NO_PAGE.test(path))));
    if (target.kind !== "missing" || !site.rewritesLinks) return target;
    return isForGitHub || (path[0] !== "." && site.isForeign(target.path, path)) ? REWRITTEN : target;
  }

  /** The names of constants in the site's code, each with the literal that is given to it, if there is one. */
  readonly #constants = memoized<Map<string, string | undefined>, void>(() => {
    const found = this.site.code
      .join("\n")
      .matchAll(/\b([A-Z][A-Z\d]*_\w+)["']?\s*[:=]\s*(?:["']([^"'\n]+)["'](?! \+))?/g);
    return new Map(Array.from(found, ([, name, value]) => [name, value]));
  });

  /** A link that leaves the site to name a source file of the repository only works on GitHub. A host may have other files there. */
  #unpublished({ path, file }: Reference): Target | undefined {
    const [{ site }, source] = [this, joinPath(file, "..", path)];
    if (!path.includes("../") || !site.has(source) || MEDIA.test(source) || source.endsWith(".html")) return undefined;
    const isOtherBook = (folder: string): boolean => site.has(`${folder}book.toml`) && !file.startsWith(folder);
    return foldersOf(source).some(isOtherBook) ? undefined : { kind: "missing", path: source };
  }

  /** Says what may give a page an anchor that its text does not show. */
  whyMayHave(path: string, anchor: string): string | undefined {
    const [anchors, past] = [this.anchorsOf(path), pastOf(this.site.files)];
    const [, adder] = anchors.adders.find(([, , form]) => form?.test(anchor) ?? true) ?? [];
    // Without the history, a heading that has gained words shows a renaming.
    const isLost = (): boolean =>
      (!this.site.isExtended && this.catalogOf(path).hasLike(anchor)) ||
      // Code may make an anchor such as `Options` beside the heading's, but not one of several words.
      (anchor.includes("-") && anchors.names.has(anchor.toLowerCase())) ||
      this.catalogOf(path).typoOf(anchor) !== undefined ||
      past.hasDropped(path, anchor) ||
      // A translation keeps the links of its original, where a heading has the anchor beside the same adder.
      this.#anchorsOfNamesakes(nameOf(path)).has(`${this.scan(path).headings.length} ${adder} ${anchor}`) ||
      (!past.isWhole && [...anchors.names].some((name) => `-${name}-`.includes(`-${anchor}-`)));
    if (adder && !(this.#anchorRules().slugs.length > 0 && isLost())) return `${adder} may add the anchor`;
    const [namer, letters] = [this.site.headingNamer, squeezed(anchor)];
    const sorted = namer ? this.#sortedLetters(path) : [];
    const next = sorted.at(partitionPoint(sorted.length, (at) => sorted[at] < letters));
    if (next?.startsWith(letters) && !past.hasDropped(path, anchor))
      return `${namer} may name the heading in another way`;
    if (this.site.changesText && this.#lettersBeforeMarks(path).has(letters))
      return "the site's own code may take the end off the heading";
    if (anchors.possible.has(anchor) || NUMBERED_ANCHOR.test(anchor))
      return "the anchor depends on the generator's version";
    this.#scriptedAnchors ??= new Set(this.site.code.join("\n").match(HEADING_IN_CODE)?.map(squeezed));
    return this.#scriptedAnchors.has(squeezed(anchor)) ? "the site's own code may add the heading" : undefined;
  }

  readonly #sortedLetters = memoized((path) => Array.from(this.anchorsOf(path).names, squeezed).sort());
  readonly #lettersBeforeMarks = memoized((path) => {
    const marked = this.scan(path).headings.filter(({ text }) => MARK.test(text));
    return new Set(marked.map(({ text }) => squeezed(text.split(MARK, 1)[0])));
  });

  readonly #pagesByName = memoized<Map<string, string[]>, void>(() => groupBy(this.#published(), nameOf));
  /** Each anchor comes after the number of its page's headings and the name of an adder there. */
  readonly #anchorsOfNamesakes = memoized((name) => {
    const keys = (this.#pagesByName().get(name) ?? []).flatMap((path) => {
      const [{ names, adders }, { length }] = [this.anchorsOf(path), this.scan(path).headings];
      return adders.flatMap(([, adder]) => Array.from(names, (anchor) => `${length} ${adder} ${anchor}`));
    });
    return new Set(keys);
  });

  /** Returns a whole file, and then all that it includes. */
  #partsOf(path: string, withTemplates = false): Part[] {
    const parts = [path, ...(this.#rules.appended ?? [])].map(wholeOf);
    for (const part of parts) {
      if (parts.length > MAX_INCLUDES) break;
      const includes = this.#document(part.path).includes.filter((one) => withTemplates || !one.isTemplate);
      parts.push(...includes.filter((one) => one.path !== path && one.path !== part.path));
    }
    return parts;
  }
}
