import { posix } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import type { MarkdownLink } from "../../extract/parsers/markdown/scan.js";
import { textOf } from "../../fetch/folder/generators/config/data.js";
import { withoutNumber } from "../../fetch/folder/generators/docusaurus.js";
import type { Destination, Documents } from "../../fetch/folder/generators/markdown/documents.js";
import { below, isBelow, joinPath, PLACEHOLDER, stemOf } from "../../fetch/folder/generators/paths.js";
import type { Page } from "../../fetch/folder/generators/types.js";
import { nearestPath } from "../../fetch/folder/paths.js";
import { addTo, only } from "../../util/collections.js";
import { parseAddress } from "../address.js";
import { isOtherEdition } from "./certain.js";
import { NO_RENAME } from "./evidence.js";
import type { GitHistory } from "./git-history.js";
import { Proof, UNCONFIRMED } from "./proof.js";
import { spellingOf } from "./rewrite.js";
import type { Replacement } from "./types.js";

/** The spellings of a route or a path that name the same page have the same key. */
const keyOf = (target: string): string =>
  target.replace(target[0] === "/" ? /(\/index)?(\.html|\.mdx?|\/)?$/ : /$/, "");
const nameOf = (target: string): string => posix.basename(stemOf(target).replace(/\/(_?index|readme)$|\/$/i, ""));

/** A sidebar of Docusaurus names a file by its folder and its id, without number prefixes. */
function idOf(path: string, page: Page | undefined): string {
  const stem = stemOf(path).split("/").map(withoutNumber).join("/");
  return joinPath(stem, "..", textOf(page?.matter?.id) ?? posix.basename(stem));
}

/** The file that a link meant, and why that may be wrong. */
type Meant = Omit<Replacement, "text"> & { readonly file: string };

/**
 * Fixes the links of a generator's site. It finds the file that a link meant, and tries the ways of naming that file in
 * the link's style. A text is only taken if the generator's rules resolve it to that file on every page that shows it.
 */
export class SiteLinks {
  readonly #documents: Documents;
  readonly #history: () => GitHistory;
  readonly #links = new Map<string, Map<number, MarkdownLink>>();
  readonly #byRoute = new Map<string, string[]>();
  readonly #byName = new Map<string, string[]>();
  readonly #proof: Proof;
  /** The files by the keys of the paths and routes that they had before a move. */
  readonly #moves = new Map<GitHistory, Map<string, string[]>>();

  constructor(documents: Documents, history: () => GitHistory) {
    this.#documents = documents;
    this.#history = history;
    this.#proof = new Proof(documents);
    for (const { route, path, isHidden } of documents.site.pages.values()) {
      if (isHidden) continue;
      addTo(this.#byRoute, keyOf(route).toLowerCase(), path);
      addTo(this.#byName, nameOf(path).toLowerCase(), path);
    }
  }

  /** `start` is the offset of the link's target in the text of `file`. */
  replacementFor(file: string, start: number): Replacement | undefined {
    const documents = this.#documents;
    if (!this.#links.has(file))
      this.#links.set(file, new Map(documents.scan(file).links.map((one) => [one.start, one])));
    const link = this.#links.get(file)?.get(start);
    if (!link) return undefined;
    const pages = documents.pagesShowing(file, link.offset);
    const found = pages.map((page) => this.#replacementOn(page, link, file));
    return only(found.map((one) => one?.text)) === undefined
      ? undefined
      : (found.find((one) => one?.doubt) ?? found[0]);
  }

  #replacementOn(page: Page, link: MarkdownLink, file: string): Replacement | undefined {
    const documents = this.#documents;
    const written = documents.site.text(file).slice(link.start, link.end);
    const resolve = (text: string, from = page, path = file): Destination | undefined =>
      documents.resolve({ ...link, url: text }, text, path, from);
    const { path, fragment } =
      /^(?<path>[^?#]*)[^#]*(?<fragment>#.*)?$/s.exec(documents.expand(link, written, page)?.url ?? "")?.groups ?? {};
    const hash = fragment ? written.lastIndexOf(fragment) : written.length;
    const at = written.lastIndexOf(path, hash - path.length);
    // An escape hides where the parts of a link are.
    if (at < 0 || hash < 0 || /\\|&#/.test(written)) return undefined;
    const spell = spellingOf(path + (fragment ?? ""), parseAddress(path + (fragment ?? "")));
    const compose = (newPath: string, anchor: string): string =>
      written.slice(0, at) +
      newPath +
      written.slice(at + path.length, hash) +
      anchor +
      written.slice(hash + (fragment?.length ?? 0));
    const bare = compose(path, "");
    const now = resolve(bare);
    if (!now || now.kind === "unchecked" || now.kind === "outside") return undefined;
    const fromFormerPlaces = (history: GitHistory): (Destination | undefined)[] =>
      path[0] === "/" || file !== page.path
        ? []
        : history
            .formerPaths(file, written)
            .flatMap((former) => this.#placed(former, page).map((then) => resolve(bare, then, former)));
    const meant: Meant | undefined =
      now.kind === "file" ? { file: now.path, kind: "anchor" } : this.#meant(now.path, path, fromFormerPlaces);
    // A link to a page does not become one to the file that the page is made from.
    if (!meant || (!documents.site.pages.has(meant.file) && /(^|\/)[^.]*$/.test(path) && meant.kind === "path"))
      return undefined;
    const wanted = percentDecoded(fragment?.slice(1) ?? "");
    const anchor = wanted && this.#anchorIn(meant.file, wanted);
    if (anchor === undefined) return undefined;
    const paths =
      meant.kind === "anchor"
        ? [path]
        : this.#spellings(meant.file, percentDecoded(path), file, page).map((one) =>
            one.split("/").map(spell).join("/"),
          );
    const right = paths.filter((one) => {
      const target = resolve(compose(one, ""));
      return target?.kind === "file" && target.path === meant.file;
    });
    const chosen = right.find((one) => one.toLowerCase() === path.toLowerCase()) ?? right.at(0);
    const text = chosen === undefined ? written : compose(chosen, anchor && `#${spell(anchor)}`);
    // A menu's string has no escapes of URLs, and other characters could end it.
    if (documents.site.menus.files.has(file) && !/^[\p{L}\p{N}_./#-]+$/u.test(text)) return undefined;
    if (text === written) return undefined;
    const hasAnchor = anchor === wanted || this.#proof.hasAnchor(meant.file, anchor, wanted);
    return { kind: meant.kind, text, doubt: meant.doubt ?? (hasAnchor ? undefined : UNCONFIRMED) };
  }

  /** Finds the file that a link to a missing route or path meant. */
  #meant(
    missing: string,
    written: string,
    fromFormerPlaces: (history: GitHistory) => (Destination | undefined)[],
  ): Meant | undefined {
    const { site } = this.#documents;
    const key = keyOf(missing);
    const inCase = (path: string): string[] =>
      [nearestPath(site.files, path) ?? ""].filter((one) => one !== path && one.toLowerCase() === path.toLowerCase());
    const copies = missing[0] === "/" ? site.sourcesOf(missing).flatMap(inCase) : inCase(missing);
    const routes = (this.#byRoute.get(key.toLowerCase()) ?? []).filter((path) => keyOf(site.routesOf(path)[0]) !== key);
    const sameName = only([...routes, ...copies.filter((path) => site.has(path))]);
    const proof = this.#proof;
    if (sameName !== undefined)
      return {
        file: sameName,
        kind: "case",
        doubt: proof.hasCase(sameName, missing, written) ? undefined : UNCONFIRMED,
      };
    const movedIn = (history: GitHistory): string | undefined => {
      const moves = this.#movesIn(history);
      const then = fromFormerPlaces(history).flatMap((one) =>
        one?.kind === "file" ? [one.path] : one?.kind === "missing" ? (moves.get(keyOf(one.path)) ?? []) : [],
      );
      return only([...(moves.get(key) ?? []), ...then]);
    };
    // An older move may have led the same text to another page.
    const moved = movedIn(proof.plainMoves) ?? movedIn(this.#history());
    if (moved !== undefined) {
      // Links to the target show where that is, but not where the page with the link is.
      const hasLeft = this.#movesIn(this.#history()).has(key);
      const isProven = movedIn(proof.plainMoves) === moved || (hasLeft && proof.hasNewAddress(moved, missing));
      return { file: moved, kind: "path", doubt: isProven ? undefined : UNCONFIRMED };
    }
    const guess = only(this.#byName.get(nameOf(missing).toLowerCase()));
    const place = guess && (missing[0] === "/" ? site.routesOf(guess)[0] : guess);
    const isGuess = place && keyOf(place) !== key && !isOtherEdition(key.split("/"), keyOf(place).split("/"));
    return guess && isGuess ? { file: guess, kind: "path", doubt: NO_RENAME } : undefined;
  }

  #movesIn(history: GitHistory): Map<string, string[]> {
    const known = this.#moves.get(history);
    if (known) return known;
    const { site } = this.#documents;
    const moves = new Map<string, string[]>();
    this.#moves.set(history, moves);
    for (const [former, file] of history.moves) {
      // A file that is back at the old path shows that the link fails for another reason.
      if (file === undefined || !site.has(file) || site.has(former)) continue;
      const page = site.pages.get(file);
      const routes = page ? this.#placed(former, page).map(({ route }) => route) : site.routesOf(former);
      for (const target of [former, stemOf(former).replace(/\/_?index$/, ""), idOf(former, page), ...routes])
        addTo(moves, keyOf(target), file);
    }
    return moves;
  }

  /** Returns the page as it would be at another path. */
  #placed(path: string, { matter }: Page): Page[] {
    const content = this.#documents.site.content.find(({ folder }) => isBelow(folder, path));
    const placement = content?.router(below(content.folder, path), matter, path);
    return content && placement ? [{ folders: [content.folder], ...placement, isHidden: false, path, matter }] : [];
  }

  /** Returns the anchor that a fragment means. A fragment that cannot be checked stays as it is. */
  #anchorIn(file: string, fragment: string): string | undefined {
    if (!this.#documents.site.pages.has(file)) return fragment;
    return this.#documents.whyMayHave(file, fragment) ? fragment : this.#documents.catalogOf(file).find(fragment);
  }

  /** Lists the ways to name a file that start and end as the written path does. */
  #spellings(file: string, written: string, from: string, page: Page): string[] {
    const { site } = this.#documents;
    const isPage = site.pages.has(file);
    const ending = (isPage && /(\/_?index)?\.(html|mdx?|markdown)$|\/$/.exec(written)?.[0]) || "";
    const namesFile = /\.(mdx?|markdown)$/.test(written) || !isPage;
    const stem = stemOf(file).replace(/\/_?index$/, "");
    const asFiles = namesFile
      ? [file]
      : [stem + ending, ...(site.menus.files.has(from) ? [idOf(file, site.pages.get(file))] : [])];
    const asRoutes = site.routesOf(file).flatMap((route) => {
      const [bare, isFolder] = [route.replace(/(\/index\.html|\.html|\/)$/, ""), /\/(index\.html)?$/.test(route)];
      if (!isPage) return [route];
      const extension = ending.replace(/^\/_?index/, "");
      return isFolder && extension.startsWith(".")
        ? [`${bare}/index${extension}`]
        : [bare + (ending === "/" && !isFolder ? "" : extension), route.replace(/\/index\.html$/, "/"), route];
    });
    const relative = (folder: string, to: string): string => {
      const path = posix.relative(posix.join("/", folder), posix.join("/", to)) + (to.endsWith("/") ? "/" : "");
      return path.startsWith("../") || !(written.startsWith("./") || path === "/")
        ? path
        : `./${path.replace(/^\//, "")}`;
    };
    const roots = [...(page.folders ?? []), ...site.content.map(({ folder }) => folder), site.project];
    const fromRoots = asFiles.flatMap((one) =>
      roots.filter((root) => isBelow(root, one)).map((root) => below(root, one)),
    );
    const placeholder = PLACEHOLDER.exec(written)?.[0];
    if (placeholder)
      return [...fromRoots.reverse(), ...asRoutes.map((one) => one.slice(site.home.length))].map(
        (one) => placeholder + one,
      );
    const [files, routes] = written.startsWith("/")
      ? [
          fromRoots.map((one) => `/${one}`),
          asRoutes
            .flatMap((one) => [one.slice(site.home.length - 1), one])
            .sort(
              (a, b) =>
                Number(b.startsWith(site.home) === written.startsWith(site.home)) -
                Number(a.startsWith(site.home) === written.startsWith(site.home)),
            ),
        ]
      : [
          asFiles.map((one) => relative(joinPath(from, ".."), one)),
          asRoutes.map((one) => relative(page.route.replace(/[^/]*$/, ""), one)),
        ];
    // A path such as `guide/setup.md` may start from the content folder, and keeps doing so.
    const isFromRoot =
      /^[^./]/.test(written) &&
      written.includes("/") &&
      fromRoots.some((one) => one.split("/")[0].toLowerCase() === written.split("/")[0].toLowerCase());
    const bareRoots = written.startsWith("/") || written.startsWith(".") ? [] : [...fromRoots, posix.basename(stem)];
    return [
      ...(isFromRoot ? fromRoots : []),
      ...(namesFile ? [...files, ...routes] : [...routes, ...files]),
      ...bareRoots,
    ].filter(Boolean);
  }
}
