import { existsSync, realpathSync } from "node:fs";
import { join, posix } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import { type Graph, mountsOf } from "../../core/graph.js";
import { FolderIndex } from "../../fetch/folder/files.js";
import { isBelow, joinPath, pathIn } from "../../fetch/folder/generators/paths.js";
import { findProjects } from "../../fetch/folder/generators/projects.js";
import { BOILERPLATE, decodePath, splitQuery, urlOfPath } from "../../fetch/folder/paths.js";
import { isTemplate } from "../../fetch/folder/sources.js";
import { isInside, repositoriesOf } from "../../options/folders.js";
import { mountOf } from "../../url/mounts.js";
import { only } from "../../util/collections.js";
import { relativePath } from "../../util/paths.js";
import { isDocument, isRelative, parseAddress } from "../address.js";
import { type Mention, type SourceFile, writtenAt } from "../file.js";
import type { Sources } from "../index.js";
import type { PageLink } from "../links.js";
import { GitHistory } from "./git-history.js";
import { type GeneratorFinder, mayPublish } from "./other-generators.js";
import { differInLettersOnly } from "./proof.js";
import type { Replacement } from "./types.js";

export const NO_RENAME = "Git's history does not show that the file was moved.";
export const GENERATED = "a generator publishes the file, and sitetrie does not know its rules for paths.";
const TEMPLATE = "the file is a template, whose links start from the pages that use it.";

/** The endings that a link may leave out. A repository shows the README of a folder. */
const ENDINGS = { site: ["", ".html", "/index.html"], repository: ["", "/README.md"] };

/** A folder that is checked, and the repository that it is in. */
interface Checkout {
  readonly folder: string;
  readonly root: string;
  anyGenerator?: GeneratorFinder;
  unknownGenerator?: GeneratorFinder;
  history?: GitHistory;
}

/** Decides whether an edit of a checked file is proven, from the repository around that file. */
export class Evidence {
  readonly #graph: Graph;
  readonly #checkouts = new Map<string, Checkout>();
  readonly #isTemplate = new Map<SourceFile, boolean>();
  readonly #sources: Sources;

  constructor(graph: Graph, sources: Sources) {
    this.#graph = graph;
    this.#sources = sources;
  }

  historyOf(folder: string): GitHistory {
    const checkout = this.#checkoutOf(folder);
    checkout.history ??= new GitHistory(checkout.root);
    return checkout.history;
  }

  /** Returns the URL of a broken link's target, if Git shows that it has moved, or that the file with the link has. */
  movedTarget({ page, node }: PageLink, { value, target }: Mention): string | undefined {
    const mount = mountOf(mountsOf(this.#graph.info), this.#graph.url(page));
    const [address] = splitQuery(this.#graph.url(node));
    const missing = mount && address.startsWith(mount.base) ? decodePath(address.slice(mount.base.length)) : undefined;
    if (!mount || missing === undefined) return undefined;
    const checkout = this.#checkoutOf(mount.path);
    const { root, folder } = checkout;
    const history = this.historyOf(mount.path);
    const former = isRelative(parseAddress(value))
      ? history.formerPaths(relativePath(root, target.file.path), writtenAt(target))
      : [];
    const meant = [
      relativePath(root, join(folder, missing)),
      ...former.map((path) => posix.join(path, "..", value.split(/[?#]/, 1)[0])),
    ];
    const urls = meant.flatMap((path, at) =>
      ENDINGS[mount.markdown ? "repository" : "site"].flatMap((ending) => {
        const named = path.replace(/\/$/, "") + ending;
        const now = at > 0 && existsSync(join(root, named)) ? named : history.moves.get(named);
        if (
          now === undefined ||
          !now.endsWith(ending) ||
          !isInside(folder, join(root, now)) ||
          !existsSync(join(root, now))
        )
          return [];
        const file = relativePath(folder, join(root, now));
        return urlOfPath(
          mount.base,
          ending === "/README.md" ? file.replace(address.endsWith("/") ? /README\.md$/ : /\/?README\.md$/, "") : file,
        );
      }),
    );
    return only(urls);
  }

  /** Returns why a replacement may be wrong although the check calls for it. */
  doubtAbout(
    { kind, text }: Replacement,
    { page }: PageLink,
    { value, target: { file } }: Mention,
  ): string | undefined {
    const mount = mountOf(mountsOf(this.#graph.info), this.#graph.url(page));
    const [written, fixed] = [parseAddress(value), parseAddress(text)];
    if (!mount || (kind === "redirect" && written.origin !== "")) return undefined;
    const checkout = this.#checkoutOf(mount.path);
    if (!this.#isTemplate.has(file))
      this.#isTemplate.set(file, isTemplate(relativePath(checkout.folder, file.path), file.isProse ? "" : file.bytes));
    if (this.#isTemplate.get(file)) return TEMPLATE;
    // Finished HTML is served as it is, so only a move is in doubt.
    if (!mount.markdown && kind !== "path") return undefined;
    if (mount.generator === "none") return undefined;
    const { root } = checkout;
    const sites = mount.markdown && this.#sources.sitesOf(mount);
    checkout.anyGenerator ??= mayPublish(root, sites?.projects ?? findProjects(new FolderIndex(root), [""]));
    checkout.unknownGenerator ??= sites ? mayPublish(root, sites.others) : checkout.anyGenerator;
    // A component may show a file from outside the content. Its links are then written as routes.
    const isRoute = /^\/.*(?<!\.mdx?)$|\.html$/.test(value.split(/[?#]/, 1)[0]);
    // A README that a site also shows has two sets of rules.
    const path = relativePath(checkout.folder, file.path);
    const [from, to] = [value, text].map((url) => joinPath(path, "..", pathIn(url)));
    // A link that misses a site's content altogether may be right in a copy that the build puts there.
    const entered = sites && kind === "path" && !BOILERPLATE.test(path) ? sites.ownerOf(to)?.documents : undefined;
    const mayBeCopied =
      entered?.site.content.every(({ folder }) => !isBelow(folder, from)) &&
      !this.historyOf(mount.path).moves.has(from);
    const shown = this.#sources.siteFileOf(page)?.documents ?? (mayBeCopied ? entered : undefined);
    const generator = shown
      ? { name: shown.name, config: join(root, shown.site.configPath) }
      : checkout[isRoute ? "anyGenerator" : "unknownGenerator"]?.(file.path);
    const guess = sites ? sites.guessFor(path) : undefined;
    if (!generator && !guess) return undefined;
    // Every generator finds a document by its file name, and keeps the English letters of a heading in its anchor.
    const isSamePath = value.split("#", 1)[0] === percentDecoded(text.split("#", 1)[0]);
    const isFileName = kind === "case" && isRelative(written) && isDocument(written.ending);
    if (kind !== "path" && (isSamePath || isFileName) && differInLettersOnly(written.fragment, fixed.fragment))
      return undefined;
    const cause = generator
      ? `${generator.name} may publish the file (see ${relativePath(".", generator.config)})`
      : "the file is written for a site whose config was not found";
    return `${cause}, and sitetrie does not know how. Check the built site with --source.`;
  }

  #checkoutOf(path: string): Checkout {
    const checkout = this.#checkouts.get(path) ?? {
      folder: realpathSync.native(path),
      root: repositoriesOf([path])[0].path,
    };
    this.#checkouts.set(path, checkout);
    return checkout;
  }
}
