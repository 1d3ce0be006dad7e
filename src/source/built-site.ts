import { basename } from "node:path";
import type { Graph } from "../core/graph.js";
import { groupBy, only } from "../util/collections.js";
import { squeezed } from "../util/text.js";
import type { Mention, SourceFile } from "./file.js";
import { linksOf, type PageLink, type Tracer } from "./links.js";
import { couldWrite, hasSameText, isLiteral, MentionIndex } from "./match.js";
import { isLikelyPublished } from "./pages.js";
import { fromBytes } from "./scan/types.js";
import type { SourceTree } from "./tree.js";

/** This bounds the work for each link that its page's own file did not write. */
const MAX_OTHER_CANDIDATES = 50;
/** How far from a URL in a config file the name of its menu entry may be. */
const NEARBY_BYTES = 80;

const kindOf = ({ node, value, text }: PageLink): string => `${node} ${text} ${value}`;

/**
 * Traces the links of a generated site. A link comes from its page's own file, if that has as many such links as the
 * page. Any other link comes from the only template, config file or repeated document that could have written it.
 */
export class BuiltSiteTracer implements Tracer {
  readonly #tree: SourceTree;
  readonly #graph: Graph;
  readonly #traced = new Map<string, Mention>();
  /** The mentions in templates, scripts and config files, and those in documents. */
  readonly #shared: MentionIndex;
  readonly #documents: MentionIndex;
  readonly #pageFiles: ReadonlySet<SourceFile>;

  /** `wanted` has the occurrences to trace for each page. */
  constructor(graph: Graph, tree: SourceTree, wanted: ReadonlyMap<number, readonly number[]>) {
    this.#tree = tree;
    this.#graph = graph;
    this.#pageFiles = new Set([...tree.pages.values()].map(({ file }) => file));
    const files = groupBy(withoutOverridden(tree.files), (file) => file.isProse || this.#pageFiles.has(file));
    const indexOf = (some: SourceFile[] = []) =>
      new MentionIndex(
        graph,
        some.flatMap((file) => file.mentions),
      );
    this.#shared = indexOf(files.get(false));
    this.#documents = indexOf(files.get(true));
    const others = [...wanted].flatMap(([page, occurrences]) => this.#traceOwn(page, occurrences));
    for (const links of groupBy(others, kindOf).values()) this.#traceOthers(links);
  }

  mentionOf(page: number, occurrence: number): Mention | undefined {
    return this.#traced.get(`${page} ${occurrence}`);
  }

  #record({ page, occurrence }: PageLink, mention: Mention | undefined): void {
    if (mention) this.#traced.set(`${page} ${occurrence}`, mention);
  }

  /** Traces links to the page's own file, and returns those that the file has no mention of. */
  #traceOwn(page: number, occurrences: readonly number[]): PageLink[] {
    const all = linksOf(this.#graph, page);
    const byValue = groupBy(all, ({ value }) => value);
    const index = new MentionIndex(this.#graph, this.#tree.pages.get(page)?.file.mentions ?? []);
    return [...new Set(occurrences.map((occurrence) => all[occurrence]?.value))].flatMap((value) => {
      const links = byValue.get(value) ?? [];
      const found = value ? index.find(links[0]) : undefined;
      // A mention that the page has word for word was not rewritten into another link.
      const mentions = found?.filter((one) => isLiteral(one, links[0]) || one.partial || !byValue.has(one.value));
      return mentions ? this.#pair(links, mentions) : [];
    });
  }

  /** Pairs links that have one `href` with mentions: first those that have the same text, and then the rest. */
  #pair(links: readonly PageLink[], mentions: readonly Mention[]): PageLink[] {
    const fits = (mention: Mention, link: PageLink): boolean => couldWrite(this.#graph, mention, link);
    const byText = groupBy(mentions, ({ text }) => text);
    const left: PageLink[] = [];
    for (const [text, same] of groupBy(links, (link) => link.text)) {
      const written = text === "" ? [] : (byText.get(text) ?? []).filter((mention) => fits(mention, same[0]));
      if (written.length === 0) for (const link of same) left.push(link);
      else {
        this.#pairInOrder(same, written);
        byText.delete(text);
      }
    }
    const rest = [...byText.values()].flat().sort((a, b) => a.linkStart - b.linkStart);
    if (left.length * rest.length > MAX_OTHER_CANDIDATES ** 2) return [];
    const open = groupBy(
      left.sort((a, b) => a.occurrence - b.occurrence),
      (link) => rest.some((one) => fits(one, link)),
    );
    const possible = open.get(true) ?? [];
    this.#pairInOrder(
      possible,
      rest.filter((mention) => possible.some((link) => fits(mention, link))),
    );
    return open.get(false) ?? [];
  }

  #pairInOrder(links: readonly PageLink[], mentions: readonly Mention[]): void {
    const sure = mentions.length > links.length ? mentions.filter(({ doubtful }) => !doubtful) : mentions;
    const hasRival = (): boolean => links.some((link) => this.#sharedMentions(link)?.length !== 0);
    if (sure.length === links.length) {
      if (sure.some(({ doubtful }) => doubtful) && hasRival()) return;
      for (const [at, link] of links.entries())
        if (couldWrite(this.#graph, sure[at], link)) this.#record(link, sure[at]);
    } else if (sure.length === 1 && !hasRival()) {
      // A page may show a link twice, as in a heading and in the table of contents.
      for (const link of links) if (hasSameText(sure[0], link)) this.#record(link, sure[0]);
    }
  }

  /** Traces links that have the same target, `href` and text, on any number of pages. */
  #traceOthers(links: readonly PageLink[]): void {
    const tree = this.#tree;
    const graph = this.#graph;
    // Only a list repeats another page's text, so a link that other pages have too is part of the template.
    const isSiteWide = links.some(({ page }) => !tree.isList(page));
    const documents = this.#documents.find(links[0], MAX_OTHER_CANDIDATES);
    if (!documents && !isSiteWide) return;
    for (const same of groupBy(links, ({ page }) => page).values()) {
      const [link] = same;
      const shared = this.#sharedMentions(link);
      if (!shared) continue;
      const own = tree.pages.get(link.page)?.file;
      const alike = (documents ?? []).filter(
        (one) => one.target.file !== own && !one.doubtful && hasSameText(one, link) && couldWrite(graph, one, link),
      );
      const repeated = alike.filter(({ target: { file } }) =>
        this.#pageFiles.has(file) ? !isSiteWide : own?.bytes.includes(basename(file.path)),
      );
      // A page without a known file may have been made from a document without a known page.
      const isRival = ({ target: { file } }: Mention): boolean => !this.#pageFiles.has(file) && isLikelyPublished(file);
      if (!own && repeated.length > 0 && alike.some(isRival)) continue;
      // A list that has the link twice got it from both the template and a summary, in an unknown order.
      const candidates = [...shared, ...repeated];
      const mention = only(candidates.map(({ target }) => target)) && candidates[0];
      if (
        same.length === 1 ||
        !isSiteWide ||
        !tree.isList(link.page) ||
        !documents?.some((one) => hasSameText(one, link))
      )
        for (const one of same) this.#record(one, mention);
    }
  }

  /** The mentions in templates and config files that fit a link best, or undefined if there are too many. */
  #sharedMentions(link: PageLink): Mention[] | undefined {
    const fitting = this.#shared.find(link, MAX_OTHER_CANDIDATES)?.filter((one) => couldWrite(this.#graph, one, link));
    const isNamed = (mention: Mention): boolean => hasSameText(mention, link) || isNearby(mention, link.text);
    // A list of stylesheets or scripts has neither keys nor texts.
    const isAsset = link.text === "" && /\.\w+$/.test(link.value);
    const likely = fitting?.filter((mention) => !mention.doubtful || isAsset || isNamed(mention));
    return likely && likely.length > 1 && likely.some(isNamed)
      ? likely.filter((one) => isNamed(one) || isOpen(one))
      : likely;
  }
}

/** An element whose text a template fills in could have any text. */
const isOpen = ({ syntax, text }: Mention): boolean => syntax === "attribute" && text === "";

function isNearby({ syntax, target: { file, start, end } }: Mention, text: string): boolean {
  if (syntax !== "value" || text === "") return false;
  const around = [
    file.bytes.slice(Math.max(0, start - NEARBY_BYTES), start),
    file.bytes.slice(end, end + NEARBY_BYTES),
  ];
  return around.some((bytes) => squeezed(fromBytes(bytes)).includes(text));
}

/** Leaves out each file of a theme that the site replaces with its own at the same path. */
function withoutOverridden(files: ReadonlySet<SourceFile>): SourceFile[] {
  const paths = new Set([...files].map(({ path }) => path));
  const isOverridden = (path: string): boolean => {
    const own = path.replace(/[\\/]themes[\\/][^\\/]+(?=[\\/]layouts[\\/])/, "");
    return own !== path && paths.has(own);
  };
  return [...files].filter(({ path }) => !isOverridden(path));
}
