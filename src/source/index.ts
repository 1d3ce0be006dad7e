import { statSync } from "node:fs";
import { join } from "node:path";
import { SitetrieError } from "../core/errors.js";
import { type Graph, type Mount, mountsOf } from "../core/graph.js";
import { FolderIndex } from "../fetch/folder/files.js";
import { Sites } from "../fetch/folder/generators/index.js";
import type { SiteFile } from "../fetch/folder/generators/verdicts/inside.js";
import { decodePath } from "../fetch/folder/paths.js";
import type { Finding } from "../findings/rule.js";
import type { SourcePosition } from "../findings/types.js";
import { detailOf } from "../model/nodes.js";
import { isInside } from "../options/folders.js";
import { inRepository, mountOf } from "../url/mounts.js";
import { addTo } from "../util/collections.js";
import { BuiltSiteTracer } from "./built-site.js";
import { CheckedFileTracer } from "./checked-files.js";
import type { Mention } from "./file.js";
import type { Tracer } from "./links.js";
import { realPathOf, SourceTree } from "./tree.js";

/** Returns the real path of the folder that `--source` names. */
export function sourceFolder(dir: string, mounts: readonly Mount[]): string {
  const root = realPathOf(dir);
  if (root === undefined || !statSync(root).isDirectory()) {
    const cause = `--source ${dir} ${root === undefined ? "does not exist" : "is not a folder"}.`;
    throw new SitetrieError("BAD_FILE", `${cause} Give the folder that the site is built from.`);
  }
  if (mounts.some(({ path, markdown }) => !markdown && realPathOf(path) === root)) {
    const remedy = "Give the folder that the site is built from, or leave --source out.";
    throw new SitetrieError("BAD_OPTION", `--source ${dir} is the folder that is checked. ${remedy}`);
  }
  return root;
}

/** Traces findings to the files in a source folder or, without one, to the checked files themselves. */
export class Sources implements Tracer {
  /** It is undefined without a source folder. */
  readonly tree: SourceTree | undefined;
  readonly #graph: Graph;
  readonly #checked: CheckedFileTracer;
  readonly #sites = new Map<string, Sites>();
  readonly #built: BuiltSiteTracer | undefined;

  constructor(graph: Graph, root: string | undefined, findings: Iterable<Finding>) {
    this.#graph = graph;
    this.#checked = new CheckedFileTracer(
      graph,
      (page) => checkedFileOf(graph, page),
      (page) => {
        const owner = this.siteFileOf(page);
        return owner?.isForGitHub === false ? owner.documents.scan(owner.path) : undefined;
      },
    );
    if (root === undefined) return;
    const wanted = new Map<number, number[]>();
    for (const { page, occurrence } of findings) {
      if (occurrence >= 0 && !this.isRepository(page)) addTo(wanted, page, occurrence);
    }
    if (wanted.size === 0) return;
    this.tree = new SourceTree(graph, root);
    this.#built = new BuiltSiteTracer(graph, this.tree, wanted);
  }

  /** Whether the node is in a repository whose Markdown is checked. Such a file is its own source. */
  isRepository(node: number): boolean {
    return inRepository(this.#graph, node);
  }

  sitesOf(mount: Mount): Sites {
    const sites = this.#sites.get(mount.path) ?? new Sites(new FolderIndex(mount.path), mount);
    this.#sites.set(mount.path, sites);
    return sites;
  }

  /** Returns the generator's site that shows the file of a page in a repository. */
  siteFileOf(page: number): SiteFile | undefined {
    const url = this.#graph.url(page);
    const mount = mountOf(mountsOf(this.#graph.info), url);
    return mount?.markdown && this.sitesOf(mount).ownerOf(decodePath(url.slice(mount.base.length)) ?? "");
  }

  mentionOf(page: number, occurrence: number): Mention | undefined {
    return (this.#built && !this.isRepository(page) ? this.#built : this.#checked).mentionOf(page, occurrence);
  }

  /** Whether the mention is in the one file that the page is made from, and not in one that pages share. */
  isOwn(page: number, { target }: Mention): boolean {
    return !this.tree || this.isRepository(page) || this.tree.pages.get(page)?.file === target.file;
  }

  positionOf({ page, occurrence }: Finding): SourcePosition | undefined {
    const target = occurrence < 0 ? undefined : this.mentionOf(page, occurrence)?.target;
    return target?.file.positionOf(target.start);
  }
}

/** Returns the real path of a page's file, if that is among the files and folders that were given. */
function checkedFileOf(graph: Graph, page: number): string | undefined {
  const mount = mountOf(mountsOf(graph.info), graph.url(page));
  const { file } = detailOf(graph, page);
  const [root, path] = mount && file ? [realPathOf(mount.path), realPathOf(join(mount.path, file))] : [];
  if (root === undefined || path === undefined) return undefined;
  return (mount?.markdown ?? [""]).some((given) => isInside(join(root, given), path)) ? path : undefined;
}
