import { unescape as percentDecoded } from "node:querystring";
import { anchorOf } from "../../check/anchors.js";
import { TargetResolver } from "../../check/targets.js";
import { type Graph, type Mount, mountsOf } from "../../core/graph.js";
import { isHtml } from "../../core/media-types.js";
import { withoutQuery } from "../../core/origin.js";
import { FolderIndex } from "../../fetch/folder/files.js";
import { unignoredFiles } from "../../fetch/folder/gitignore.js";
import { urlOfPath } from "../../fetch/folder/paths.js";
import type { Finding } from "../../findings/rule.js";
import { anchorsOf } from "../../model/nodes.js";
import { inRepository, mountOf } from "../../url/mounts.js";
import { NameCatalog } from "../../url/name-catalog.js";
import { withoutIndex } from "../../url/page-urls.js";
import { holdsSecret } from "../../url/secrets.js";
import { isLoginTitle, isLoginUrl } from "../../url/session-urls.js";
import { parseAddress, routeOf } from "../address.js";
import type { SourceTree } from "../tree.js";
import { isHomePage, UrlCatalog } from "./certain.js";
import type { Answer } from "./types.js";

/** Finds what a bad link should have been, when there is exactly one right answer. */
export class Answers {
  readonly #graph: Graph;
  readonly #tree: SourceTree | undefined;
  readonly #sawAll: boolean;
  readonly #targets: TargetResolver;
  readonly #anchors = new Map<number, NameCatalog | undefined>();
  #urls: UrlCatalog | undefined;

  /** `sawAll` says that the check covered the whole site at its right address. Otherwise no page is known to have moved. */
  constructor(graph: Graph, tree: SourceTree | undefined, sawAll: boolean) {
    this.#graph = graph;
    this.#tree = tree;
    this.#sawAll = sawAll;
    this.#targets = new TargetResolver(graph);
  }

  /** `fragment` is the link's own, without escapes and without the `#`. `movedTo` finds the new URL of a missing one. */
  to(finding: Finding, fragment: string, movedTo: () => string | undefined): Answer | undefined {
    const {
      rule: { problem },
      target,
      end,
    } = finding;
    if (problem === "moved") return this.#redirect(target);
    if (problem === "broken") return end === target ? this.#file(finding, fragment, movedTo) : undefined;
    // A fragment that a redirect added is not the link's to fix.
    if (problem !== "fragment" || percentDecoded(finding.fragment ?? "") !== fragment) return undefined;
    const anchor = this.anchorAt(end, fragment);
    return anchor === undefined ? undefined : { kind: "anchor", fragment: anchor, ...this.#redirect(target) };
  }

  /** Returns the anchor of a page that a fragment means. A fragment that cannot be checked stays as it is. */
  anchorAt(node: number, fragment: string): string | undefined {
    if (node < 0 || anchorOf(fragment) !== fragment || fragment.toLowerCase() === "top") return fragment;
    if (!this.#anchors.has(node)) {
      const { anchors } = anchorsOf(this.#graph, node);
      this.#anchors.set(node, anchors ? new NameCatalog(anchors) : undefined);
    }
    const catalog = this.#anchors.get(node);
    return catalog ? catalog.find(fragment) : fragment;
  }

  #file({ page, target: node }: Finding, written: string, movedTo: () => string | undefined): Answer | undefined {
    const graph = this.#graph;
    if (graph.external(node) || (graph.status(node) !== 404 && graph.status(node) !== 410)) return undefined;
    const missing = withoutQuery(graph.url(node));
    this.#urls ??= new UrlCatalog(existingUrls(graph));
    // On GitHub, `a.html` is no other spelling of the folder `a`.
    const isPage = inRepository(graph, node) && /\.html?$/i.test(missing);
    // A bare `index.html` in a folder that has none may well lack its `../`, so it is no other spelling of `folder.html`.
    const folder = withoutIndex(missing);
    const isOwnIndex = folder !== missing && page >= 0 && graph.url(page).startsWith(folder);
    const sameName = [this.#urls.byCase(missing)].find((url = "") =>
      isOwnIndex ? url.toLowerCase().startsWith(folder.toLowerCase()) : !isPage || /\.html?$/i.test(url),
    );
    const moved = sameName ?? (this.#sawAll ? movedTo() : undefined);
    const url = moved ?? (this.#sawAll ? this.#urls.byName(missing) : undefined);
    if (url === undefined || url === missing) return undefined;
    const found = graph.find(url);
    if (found >= 0 && (graph.state(found) === "broken" || graph.state(found) === "blocked")) return undefined;
    // A page that no file wrote, such as that of a tag, is not where a document has moved to.
    if (!sameName && found >= 0 && isHtml(graph.type(found)) && this.#tree?.pages.has(found) === false)
      return undefined;
    const fragment = this.anchorAt(found, written);
    const kind = sameName ? "case" : "path";
    if (fragment === undefined) return undefined;
    return { kind, url: url + parseAddress(graph.url(node)).query, fragment, isGuess: moved === undefined };
  }

  #redirect(node: number): Answer | undefined {
    const graph = this.#graph;
    const move = this.#targets.permanentMove(node);
    const last = this.#targets.end(node);
    if (!move || last < 0 || graph.state(last) !== "ok") return undefined;
    // A server that is checked may be a preview, whose address does not belong in the sources.
    if (graph.external(node) && !graph.external(move.end) && mountsOf(graph.info).length === 0) return undefined;
    const from = graph.url(node);
    // A site that sends a link to its login or home page has not said where the page is.
    const isDetour = (end: number): boolean => {
      const url = graph.url(end);
      const isLogin = isLoginUrl(url) || isLoginTitle(graph.facts(end).title ?? "");
      if (isLogin) return !isLoginUrl(from);
      const base = mountOf(mountsOf(graph.info), url)?.base;
      const isStart = (url === base || graph.info.starts[0] === url) && routeOf(url).length < routeOf(from).length;
      return isStart || (isHomePage(routeOf(url)) && !isHomePage(routeOf(from)));
    };
    if (isDetour(move.end) || isDetour(last)) return undefined;
    const url = graph.url(move.end) + (move.fragment === undefined ? "" : `#${move.fragment}`);
    return holdsSecret(url) ? undefined : { kind: "redirect", url };
  }
}

/** The URLs that work. A folder also has files that nothing links to, such as an image whose only link is broken. */
function existingUrls(graph: Graph): string[] {
  const urls = new Set<string>();
  for (let node = 0; node < graph.size; node++)
    if (graph.state(node) === "ok" && !graph.external(node) && !graph.url(node).includes("?"))
      urls.add(graph.url(node));
  for (const mount of mountsOf(graph.info)) for (const path of pathsIn(mount)) urls.add(urlOfPath(mount.base, path));
  return [...urls];
}

function* pathsIn({ path, markdown }: Mount): Generator<string> {
  const files = new FolderIndex(path);
  if (!markdown) return yield* files.all();
  for (const file of unignoredFiles(files, "")) {
    yield file;
    // In a repository, a folder can be linked to as well.
    for (const { index } of file.matchAll(/\//g)) yield file.slice(0, index + 1);
  }
}
