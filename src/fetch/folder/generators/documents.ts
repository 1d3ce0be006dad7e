import { posix } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import { UNDEFINED_REFERENCE } from "../../../core/links.js";
import { referenceTo } from "../../../extract/parsers/markdown/references.js";
import {
  type Heading,
  type MarkdownLink,
  type MarkdownScan,
  scanMarkdown,
} from "../../../extract/parsers/markdown/scan.js";
import { nestsTooDeeply, TEMPLATE_TAG } from "../../../extract/parsers/markdown/tree.js";
import { MARKDOWN_FILE } from "../../../options/folders.js";
import { addTo } from "../../../util/collections.js";
import { menuLinks } from "./menus.js";
import { escapeRegExp, joinPath, type Site, unchecked } from "./site.js";
import { blank } from "./syntax.js";
import type { Page, Rules, Target } from "./types.js";

/** Matches an id in a list of attributes, as in `{#id}`, `{: #id }` and `{ .class id="id" }`. */
const ATTRIBUTE_ID = /\{(?::? ?|[^{}\n]{1,200}? )(?:#+|id=["']?)([^\s{}"']+)[^{}\n]{0,200}\}/g;
const HEADING_ATTRIBUTES = /\{(?::| *[#.]| *[\w-]+=)[^{}]*\} *$/;
const DEFINITION = /^ {0,3}\[([^[\]\n]+)\]: *<?((?:\{[{%][^{}]*[}%]\}|[^\s>])+)/dgm;
/** Generators and themes number footnotes, tabs and lines of code in ways of their own. */
const NUMBERED_ANCHOR = /^(__|(user-content-)?(fn(ref)?|footnote|fr)[-:\d]|tab-panel-)/;
const HEADING_IN_CODE = /(?<=## )[^\n\\"'`]+/g;
/** The elements whose links reach the browser. Any other is a component, which may change them. */
const PLAIN_TAG = /^(a|area|img|source|video|audio|track|iframe|embed|script|link(card|button)?|\{.*)$/;
/** Includes that include each other could otherwise take exponential time. */
const MAX_INCLUDES = 500;

/** A range of a file that a page shows. */
interface Part {
  readonly path: string;
  readonly start: number;
  readonly end: number;
  /** An imported file is compiled by itself, so its repeated headings are numbered apart from the page's. */
  readonly isImported?: boolean;
}

interface Document {
  readonly scan: MarkdownScan;
  /** The text without its code, and without the includes that were found. */
  readonly prose: string;
  readonly includes: readonly Part[];
}

interface Anchors {
  readonly names: Set<string>;
  /** Another version of the generator would make these. */
  readonly possible: Set<string>;
  /** What may add others in a build. */
  readonly adder: string | undefined;
}

/** Where a link leads, with its fragment as it is written. */
export type Destination = Target & { readonly fragment?: string };

/** Reads the Markdown files of a site by the rules of its generator. */
export class Documents {
  readonly name: string;
  readonly site: Site;
  readonly #rules: Rules;
  readonly #documents = new Map<string, Document>();
  readonly #anchors = new Map<string, Anchors>();
  #byAnchor: Map<string, string> | undefined;
  #hasAllAnchors: boolean | undefined;
  #scriptedAnchors: Set<string> | undefined;
  /** The pages that include each file. */
  readonly #includers = new Map<string, { page: Page; part: Part }[]>();

  constructor(name: string, site: Site, rules: Rules) {
    this.name = name;
    this.site = site;
    this.#rules = rules;
    for (const page of site.pages.values()) {
      const mayInclude = rules.appended?.length || (rules.include && site.text(page.path).search(rules.include) >= 0);
      if (page.isHidden || !mayInclude) continue;
      for (const part of this.#partsOf(page.path).slice(1)) addTo(this.#includers, part.path, { page, part });
    }
  }

  /** The paths of the site's pages and partials. */
  get paths(): string[] {
    return [...this.site.pages.keys(), ...this.#includers.keys(), ...this.site.menus.files.keys()];
  }

  scan(path: string): MarkdownScan {
    return this.#document(path).scan;
  }

  /** Returns the pages that show a place in a file. */
  pagesShowing(path: string, offset: number): Page[] {
    if (this.site.menus.files.has(path)) return [{ path, route: this.site.home, matter: undefined }];
    const own = this.site.pages.get(path);
    if (own && !this.#includers.has(path)) return [own];
    const includers = (this.#includers.get(path) ?? []).filter(({ part }) => holds(part, offset));
    const others = [...new Set(includers.map(({ page }) => page))];
    return own && (!own.isHidden || others.length === 0) ? [own, ...others] : others;
  }

  anchorsOf(path: string): Anchors {
    const known = this.#anchors.get(path);
    if (known) return known;
    const rules = this.#rules;
    const [names, possible] = [new Set<string>(), new Set<string>()];
    const counts = rules.slugs.map(() => new Set<string>());
    let adder = rules.slugs.length > 0 ? undefined : "the site's own way of naming headings";
    for (const part of this.#partsOf(path)) {
      const { scan, prose } = this.#document(part.path);
      const text = prose.slice(part.start, part.end);
      const listed = rules.hasNoIds ? [] : Array.from(text.matchAll(ATTRIBUTE_ID), ([, id]) => id);
      for (const name of [...scan.ids, ...listed, ...(rules.anchors?.(text, part.path) ?? [])]) names.add(name);
      const headings = scan.headings.filter(({ offset, depth }) => depth > 0 && holds(part, offset));
      for (const term of rules.terms?.(text) ?? [])
        headings.push({ offset: part.start, depth: 2, source: term, text: term, typeset: term });
      for (const at of counts.keys())
        for (const name of this.#slugsOf(headings, at, part.isImported ? new Set() : counts[at]))
          (at === 0 ? names : possible).add(name);
      const adds = rules.addsAnchors(text, part.path) || headings.some(({ text }) => text.includes("{{_"));
      if (adds) adder ??= adds === true ? "a template tag" : adds;
      if (rules.include && text.search(rules.include) >= 0) adder ??= "an include that cannot be read";
    }
    this.#anchors.set(path, { names, possible, adder });
    return { names, possible, adder };
  }

  *#slugsOf(headings: readonly Heading[], variant: number, taken: Set<string>): Generator<string> {
    const { slugs, separator = "-", hasNoIds, hasNoTitleId } = this.#rules;
    const repeats = new Map<string, number>();
    for (const heading of headings) {
      const attributes = (hasNoIds ? undefined : HEADING_ATTRIBUTES.exec(heading.text)?.[0]) ?? "";
      if (heading.hasId || /#|\bid=/.test(attributes)) continue;
      const [text, typeset] = [heading.text, heading.typeset].map((one) =>
        attributes ? one.replace(HEADING_ATTRIBUTES, "").trim() : one,
      );
      const slug = slugs[variant]({ text, typeset, source: heading.source });
      let name = slug;
      while (taken.has(name)) name = slug + separator + repeats.set(slug, (repeats.get(slug) ?? 0) + 1).get(slug);
      taken.add(name);
      if (heading.depth > 1 || !hasNoTitleId) yield name;
    }
  }

  /** Whether a reference without a definition in its own file is shown as text on the page. */
  isUndefined(reference: string, page: Page): boolean | undefined {
    const documents = this.#partsOf(page.path).map(({ path }) => this.#document(path));
    if (documents.some(({ scan }) => scan.definitions.has(reference))) return false;
    const { include, resolvesReferences, mayDefine = (text) => TEMPLATE_TAG.test(text) } = this.#rules;
    // An include or a template's loop may write the definition.
    const mayInclude = documents.some(({ prose }) => (include && prose.search(include) >= 0) || mayDefine(prose));
    // A parser other than CommonMark may see a definition in what is code here.
    const loose = this.#rules.hasLooseDefinitions ? [...this.site.text(page.path).matchAll(DEFINITION)] : [];
    if (loose.some(([, label]) => referenceTo(label) === reference)) return undefined;
    return resolvesReferences || mayInclude || page.isHidden ? undefined : true;
  }

  /** Resolves a reference that has no definition, and that a plugin or an include may give a meaning. */
  resolveReference(written: string): Target {
    const pages = (): string[] => [...this.site.pages.values()].flatMap((one) => (one.isHidden ? [] : one.path));
    const target = this.#rules.reference?.(written, (anchor) => {
      this.#byAnchor ??= new Map(
        pages().flatMap((path) => Array.from(this.anchorsOf(path).names, (name) => [name, path])),
      );
      const path = this.#byAnchor.get(anchor);
      // A plugin does not see the ids in raw HTML.
      return path === undefined || this.scan(path).ids.includes(anchor) ? undefined : path;
    });
    if (target && target.kind !== "missing") return target;
    this.#hasAllAnchors ??=
      !!target &&
      this.site.plugins.size + this.site.build.hooks.length === 0 &&
      !pages().some((path) => this.anchorsOf(path).adder);
    return target && this.#hasAllAnchors
      ? target
      : unchecked("a plugin, a hook or an include may define the reference");
  }

  /** Returns a link without its template tags, if they can be read. */
  expand(link: MarkdownLink, written: string, page: Page): { url: string; tag?: string } | undefined {
    if (!TEMPLATE_TAG.test(written)) return { url: link.url.trim(), tag: link.tag };
    const expanded = this.#rules.expand?.(written.trim(), page);
    return expanded && !TEMPLATE_TAG.test(expanded.url) ? { tag: link.tag, ...expanded } : undefined;
  }

  /** Resolves a link of `file` on a page that shows it. It returns undefined for a link to another site. */
  resolve(link: MarkdownLink, written: string, file: string, page: Page): Destination | undefined {
    const expanded = this.expand(link, written, page);
    if (!expanded) return unchecked("the target has a template tag");
    const { tag } = expanded;
    const [, address, fragment] = /^(?:pathname:\/\/)?([^?#]*)[^#]*(?:#(.*))?$/s.exec(expanded.url) as string[];
    if (/^([a-z][a-z\d+.-]*:|\/\/)/i.test(address)) return undefined;
    const reference = { path: percentDecoded(address), tag, embedded: link.embedded, file, offset: link.offset };
    const mover = address === "" && this.#rules.movesFragment?.(reference, page);
    if (mover) return unchecked(`${mover} may lead the link to another page`);
    const inMenu = this.site.menus.files.get(file)?.get(link.start)?.resolve(reference.path);
    const target: Target =
      inMenu ?? (address === "" ? { kind: "file", path: page.path } : this.#rules.resolve(reference, page));
    // No build shows the links of a draft, or of a partial that no page is known to include.
    const doubt = page.isHidden
      ? "the file is a draft, or a partial that no page is known to show"
      : !PLAIN_TAG.test(tag ?? "a") && `the component ${tag} may change the link`;
    if (target.kind !== "file") return doubt && target.kind === "missing" ? unchecked(doubt) : target;
    // A fragment such as `#/route` or `#:~:text=` names no anchor.
    const name = link.embedded ? "" : percentDecoded(fragment ?? "").replace(/^[/!].*|:~:.*|^top$/is, "");
    if (name === "" || /\.(pdf|svg)$/i.test(target.path)) return target;
    if (target.isOpaque)
      return this.#rules.opaqueAnchors?.(target.path).has(name)
        ? target
        : unchecked("the target's anchors come from code or a redirect");
    if (!MARKDOWN_FILE.test(target.path)) return { ...target, fragment };
    const cause = !this.anchorsOf(target.path).names.has(name) && (doubt || this.whyMayHave(target.path, name));
    return cause ? unchecked(cause) : { kind: "file", path: target.path, fragment };
  }

  /** Says what may give a page an anchor that its text does not show. */
  whyMayHave(path: string, anchor: string): string | undefined {
    const { possible, adder } = this.anchorsOf(path);
    if (adder) return `${adder} may add the anchor`;
    if (possible.has(anchor) || NUMBERED_ANCHOR.test(anchor)) return "the anchor depends on the generator's version";
    const titles = (): string[] => this.site.code.flatMap((code) => code.match(HEADING_IN_CODE) ?? []);
    this.#scriptedAnchors ??= new Set(
      titles().map((text) => this.#rules.slugs[0]({ text, typeset: text, source: text })),
    );
    return this.#scriptedAnchors.has(anchor) ? "the site's own code may add the heading" : undefined;
  }

  /** Returns a whole file, and then all that it includes. */
  #partsOf(path: string): Part[] {
    const parts: Part[] = [path, ...(this.#rules.appended ?? [])].map((one) => ({
      path: one,
      start: 0,
      end: Infinity,
    }));
    for (const part of parts) {
      if (parts.length > MAX_INCLUDES) break;
      parts.push(...this.#document(part.path).includes.filter((one) => one.path !== path && one.path !== part.path));
    }
    return parts;
  }

  #document(path: string): Document {
    const document = this.#documents.get(path) ?? this.#read(path);
    this.#documents.set(path, document);
    return document;
  }

  #read(path: string): Document {
    const [site, rules] = [this.site, this.#rules];
    const text = site.text(path);
    const menu = site.menus.files.get(path);
    if (menu) return { scan: { ...scanMarkdown("", false), links: menuLinks(text, menu) }, prose: "", includes: [] };
    const masked = rules.mask?.(text) ?? text;
    const isMdx = rules.isMdx?.(path, site.pages.get(path)?.matter) ?? /\.mdx$/i.test(path);
    // The definitions in a partial are there for the pages that include it.
    const isPartial = site.pages.get(path)?.isHidden ?? true;
    const scan = scanMarkdown(nestsTooDeeply(masked) ? "" : masked, isMdx, isPartial);
    // A word in code is kept, because it may be a term that has an anchor.
    const hidden = (code: string): string => (/^`[\w.-]+`$/.test(code) ? code : blank(code));
    const kept = scan.code.map(
      ([start, end], at) => text.slice(scan.code[at - 1]?.[1], start) + hidden(text.slice(start, end)),
    );
    let prose = kept.join("") + text.slice(scan.code.at(-1)?.[1]);
    // Kramdown and Python-Markdown also take a definition that follows a line of text.
    const loose = new Map(
      Array.from(rules.hasLooseDefinitions ? prose.matchAll(DEFINITION) : [], (match) => [
        referenceTo(match[1]),
        match,
      ]),
    );
    const isText = ({ start, offset, url }: MarkdownLink): boolean =>
      start === offset && !url.startsWith(UNDEFINED_REFERENCE) && rules.autolinks?.test(url) === false;
    const links = scan.links
      .filter((link) => !isText(link))
      .map((link) => {
        const definition = loose.get(link.url);
        const [start, end] = definition?.indices?.[2] ?? [0, 0];
        return definition
          ? { offset: definition.index, start, end, url: definition[2], embedded: false, text: link.text }
          : link;
      });
    const starts = new Set(links.map(({ start }) => start));
    for (const { indices, groups, index } of rules.links ? prose.matchAll(rules.links) : []) {
      const [start, end] = indices?.groups?.url ?? [0, 0];
      const link = { offset: index, start, end, url: groups?.url ?? "", embedded: groups?.tag === "figure", text: "" };
      if (!starts.has(start) && !scan.ignoredLines.has(index))
        links.push({ ...link, tag: groups?.tag === "figure" ? "{figure" : `shortcode ${groups?.tag}` });
    }
    const includes: Part[] = [];
    const components: string[] = [];
    prose = prose.replace(rules.include ?? /$^/, (statement, ...rest) => {
      const { name, part, component } = (rest.at(-1) ?? {}) as Record<string, string | undefined>;
      if (name === undefined) return statement;
      const paths = rules.includePaths?.(name, path, statement) ?? [joinPath(posix.dirname(path), name)];
      const found = paths.find((one) => site.has(one));
      const range = found !== undefined && MARKDOWN_FILE.test(found) && rangeOf(site.text(found), part);
      if (!range) return statement;
      if (component) components.push(component);
      if (!component || text.includes(`<${component}`))
        includes.push({ path: found, ...range, isImported: !!component });
      return blank(statement);
    });
    if (components.length > 0) prose = prose.replace(new RegExp(`<(${components.join("|")})\\b`, "g"), blank);
    return {
      scan: {
        ...scan,
        links: [...new Map(links.map((link) => [link.start, link])).values()].sort((a, b) => a.offset - b.offset),
      },
      prose,
      includes,
    };
  }
}

const holds = ({ start, end }: Part, offset: number): boolean => offset >= start && offset < end;

/** Finds the lines such as `3:10` or `3,`, or the region between two comments that have its name. */
function rangeOf(text: string, part: string | undefined): { start: number; end: number } | undefined {
  if (!part) return { start: 0, end: Infinity };
  const [isLines, first, last = first] = /^(\d*)(?:[:,](\d*))?$/.exec(part) ?? [];
  if (isLines) {
    const starts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
    return { start: starts[Number(first || 1) - 1] ?? Infinity, end: starts[Number(last || Infinity)] ?? Infinity };
  }
  const marker = new RegExp(`(?:region|ANCHOR(?:_END)?:|start:|end:) *${escapeRegExp(part)}(?![\\w-])`, "g");
  const [from, to] = text.matchAll(marker);
  return from && { start: from.index, end: to?.index ?? Infinity };
}
