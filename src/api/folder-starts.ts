import { existsSync } from "node:fs";
import { join } from "node:path";
import { SitetrieError } from "../core/errors.js";
import { type Listings, newListings } from "../fetch/folder/files.js";
import {
  folderOf,
  gitRootOf,
  MARKDOWN_FILE,
  markdownFileOf,
  mountFolders,
  repositoriesOf,
} from "../options/folders.js";
import type { CrawlKind } from "../options/stored.js";
import type { OptionInput, Options } from "../options/table.js";
import { ignore } from "../util/errors.js";

/** Replaces the starts that name folders and Markdown files with their start URLs. */
export async function resolveFolders(
  texts: string[],
  options: Options,
  listings: Listings,
  checksRepository = false,
): Promise<{ texts: string[] } & CrawlKind> {
  if (checksRepository)
    return resolveFolders([gitRootOf(process.cwd()) ?? "."], { ...options, markdown: true }, listings);
  const { generator } = options;
  const paths = texts.map((text) => folderOf(text) ?? markdownFileOf(text));
  const local = [...new Set(paths.filter((path) => path !== undefined))];
  const markdown = await markdownAmong(local, options, listings);
  refuseMissingFiles(
    texts.filter((_, at) => paths[at] === undefined),
    options.markdown || markdown.size > 0,
  );
  if ((options.markdown || generator) && local.length === 0) {
    throw new SitetrieError(
      "BAD_OPTION",
      `--${generator ? "generator" : "markdown"} reads files on the disk. Name a folder, or leave the option out.`,
    );
  }
  const sites = local.filter((path) => !markdown.has(path)).map((path) => ({ path }));
  const repositories = repositoriesOf([...markdown]).map((mount) => ({ ...mount, ...(generator && { generator }) }));
  const folders = mountFolders([...sites, ...repositories], options.baseUrl);
  if (!folders) return { texts };
  if (options.cluster) {
    throw new SitetrieError("BAD_OPTION", "--cluster needs a site on the network. Serve the folder, and give its URL.");
  }
  const { openHost } = await import("../fetch/folder/open.js");
  // The fetcher opens the folders again, and passes on their notes.
  const hosts = folders.map((mount) => openHost(mount, listings(mount.path), options.host, ignore));
  const siteStarts = new Map(hosts.slice(0, sites.length).map((host) => [host.path, host.starts()]));
  const markdownStarts = hosts.slice(sites.length).flatMap((host) => host.starts());
  const starts = [
    ...texts.flatMap((text, at) => (paths[at] ? (siteStarts.get(paths[at]) ?? []) : text)),
    ...markdownStarts,
  ];
  const { db } = options;
  if (db === undefined) return { texts: starts, folders };
  const { stampOf } = await import("../fetch/folder/stamp.js");
  return { texts: starts, folders, stamp: hosts.map((host) => stampOf(host, db)).join() };
}

/** Returns the files, and the folders that are read as Markdown. */
export async function markdownAmong(
  paths: string[],
  options: OptionInput,
  listings = newListings(),
): Promise<Set<string>> {
  if (options.markdown || (options.generator ?? "none") !== "none" || paths.length === 0) return new Set(paths);
  const { holdsMarkdown } = await import("../fetch/folder/sources.js");
  // A page that loads Markdown by script, as that of docsify does, is a site to a browser.
  const isApp = (path: string): boolean => options.render === true && existsSync(join(path, "index.html"));
  return new Set(
    paths.filter((path) => folderOf(path) === undefined || (!isApp(path) && holdsMarkdown(listings(path)))),
  );
}

/** `.md` is also a top-level domain, so a missing README.md would be requested as a host. */
function refuseMissingFiles(texts: readonly string[], readsMarkdown: boolean): void {
  for (const text of texts) {
    if (!MARKDOWN_FILE.test(text) || /^https?:\/\//i.test(text)) continue;
    const mayBeHost = /^[a-z\d.-]+\.md$|^[\w-]+[.:][^/]+\//.test(text);
    if (mayBeHost && !readsMarkdown) continue;
    const remedy = "Check the path, or start it with https:// if it is a URL.";
    throw new SitetrieError("BAD_FILE", `There is no Markdown file ${JSON.stringify(text)}. ${remedy}`);
  }
}
