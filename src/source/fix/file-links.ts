import { posix } from "node:path";
import type { Graph } from "../../core/graph.js";
import { urlOfPath } from "../../fetch/folder/paths.js";
import { only } from "../../util/collections.js";
import { isDocument, isRelative, parseAddress, routeOf, startsWith } from "../address.js";
import type { Mention } from "../file.js";
import { linksOf, type PageLink } from "../links.js";
import { contentRootOf } from "../pages.js";
import type { SourceTree } from "../tree.js";
import type { Answers } from "./answers.js";
import { UrlCatalog } from "./certain.js";
import { rewrite } from "./rewrite.js";
import type { Replacement } from "./types.js";

/** Source files get URLs under this, so that links to them are handled like any others. */
const BASE = "https://source.invalid/";

/** The path of the file that a link names, from the source folder. */
function pathNamedBy({ partial, value }: Mention, from: string): string | undefined {
  const [path] = value.split(/[?#]/, 1);
  const namesFile = !partial && isRelative(parseAddress(value)) && /^[^:]+\.\w+$/.test(path);
  return namesFile ? posix.join(posix.dirname(from), path) : undefined;
}

/**
 * Some generators, such as MkDocs, let a link name a source file and put in its URL. If there is no such file, they leave
 * the link as it is. So its answer is among the source files, and not among the URLs.
 */
export class FileLinks {
  readonly #tree: SourceTree;
  readonly #answers: Answers;
  readonly #paths: ReadonlySet<string>;
  readonly #pages: ReadonlyMap<string, number>;
  readonly #catalog: UrlCatalog;
  /** Whether this site's generator is one of them. It is undefined if no link shows it. */
  readonly #resolves: boolean | undefined;
  /** The folder of the documents, if they all have the same. */
  readonly #contentRoot: string | undefined;

  constructor(graph: Graph, tree: SourceTree, answers: Answers) {
    this.#tree = tree;
    this.#answers = answers;
    this.#paths = new Set(tree.paths);
    this.#pages = new Map([...tree.pages].map(([page, { path }]) => [urlOfPath(BASE, path), page]));
    const urls = tree.paths.map((path) => urlOfPath(BASE, path));
    this.#catalog = new UrlCatalog(urls.filter((url) => this.#pages.has(url) || parseAddress(url).ending === ""));
    this.#contentRoot = only([...tree.pages.values()].map((match) => contentRootOf(match).join("/")));
    this.#resolves = this.#detect(graph);
  }

  /** Whether a broken link is to be fixed here. */
  handles(mention: Mention, link: PageLink): boolean {
    const own = this.#originOf(mention, link);
    if (!own || pathNamedBy(mention, own.path) === undefined) return false;
    const { ending } = parseAddress(mention.value);
    return isDocument(ending) ? this.#resolves !== false : ending === "" && this.#resolves === true;
  }

  replacementFor(mention: Mention, link: PageLink): Replacement | undefined {
    const own = this.#originOf(mention, link);
    const path = own && pathNamedBy(mention, own.path);
    if (!own || path === undefined || this.#paths.has(path)) return undefined;
    const [page, missing] = [own.path, path].map((some) => urlOfPath(BASE, some));
    const sameName = this.#catalog.byCase(missing);
    const url = sameName ?? this.#catalog.byName(missing);
    // Only the files below the folder of the documents are published.
    if (url === undefined || !(this.#pages.has(url) || startsWith(routeOf(url), own.root))) return undefined;
    const fragment = this.#answers.anchorAt(this.#pages.get(url) ?? -1, parseAddress(mention.value).fragment.slice(1));
    if (fragment === undefined) return undefined;
    const kind = sameName ? "case" : "path";
    const text = rewrite(mention, { kind, url, fragment }, { url: missing, page, literal: true, cleanUrls: false });
    return text === undefined ? undefined : { kind, text };
  }

  /** Returns the path that a link starts from, and the folder of the documents. A menu's links start from that folder. */
  #originOf({ syntax, value, target }: Mention, link: PageLink): { path: string; root: string[] } | undefined {
    const own = this.#tree.pages.get(link.page);
    if (own?.file === target.file) return syntax === "markdown" ? { ...own, root: contentRootOf(own) } : undefined;
    const root = this.#contentRoot;
    const isMenuEntry = syntax === "value" && !target.file.isProse && isDocument(parseAddress(value).ending);
    if (!isMenuEntry || !this.#resolves || root === undefined) return undefined;
    return { path: posix.join(root, "index.md"), root: routeOf(root) };
  }

  /** Looks at what became of the links to documents that exist. */
  #detect(graph: Graph): boolean | undefined {
    // Hugo, whose sections have this file, resolves no link unless a theme does it.
    let resolves = this.#tree.paths.some((path) => /(^|\/)_index\./.test(path)) ? false : undefined;
    for (const [page, { path, file }] of this.#tree.pages) {
      const good = file.mentions.filter((mention) => {
        const named = mention.doubtful || mention.syntax !== "markdown" ? undefined : pathNamedBy(mention, path);
        return named !== undefined && this.#pages.has(urlOfPath(BASE, named));
      });
      if (good.length === 0) continue;
      const links = linksOf(graph, page);
      const [values, texts] = [new Set(links.map(({ value }) => value)), new Set(links.map(({ text }) => text))];
      if (good.some(({ value, text }) => !values.has(value) && texts.has(text))) return true;
      resolves = false;
    }
    return resolves;
  }
}
