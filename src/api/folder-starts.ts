import { SitetrieError } from "../core/errors.js";
import { folderOf, mountFolders } from "../options/folders.js";
import type { CrawlKind } from "../options/stored.js";
import type { Options } from "../options/table.js";

/** Replaces each start that names a folder with that folder's start URL. */
export async function resolveFolders(texts: string[], options: Options): Promise<{ texts: string[] } & CrawlKind> {
  const paths = texts.map(folderOf);
  const folders = mountFolders([...new Set(paths.filter((path) => path !== undefined))], options.baseUrl);
  if (!folders) return { texts };
  if (options.cluster) {
    throw new SitetrieError("BAD_OPTION", "--cluster needs a site on the network. Serve the folder, and give its URL.");
  }
  const { StaticHost } = await import("../fetch/folder/host.js");
  const hosts = folders.map((mount) => new StaticHost(mount));
  const starts = new Map(hosts.map((host) => [host.path, host.start()]));
  const stamp = options.db === undefined ? undefined : (await Promise.all(hosts.map((host) => host.stamp()))).join();
  return { texts: texts.map((text, at) => starts.get(paths[at] ?? "") ?? text), folders, stamp };
}
