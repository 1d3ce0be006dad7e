import type { Mount } from "../core/graph.js";
import { type Graph, mountsOf } from "../core/graph.js";
import { parseUrl } from "./identity.js";

/** The origin of a folder without `baseUrl`. The `.invalid` domain is reserved, so no real site can have this host. */
export const placeholderOrigin = (index: number): string => `https://folder${index > 0 ? `-${index + 1}` : ""}.invalid`;
export const hasPlaceholderOrigin = (url: string): boolean => /^https?:\/\/folder(-\d+)?\.invalid\//.test(url);

/**
 * Returns the folder that serves a URL. Like a static host, a folder also serves the other scheme, and its base without
 * the trailing slash. On a placeholder host it serves every path, because no other server could.
 */
export function mountOf<One extends Mount>(mounts: readonly One[], url: string): One | undefined {
  for (const mount of mounts) if (url.startsWith(mount.base)) return mount;
  const parsed = parseUrl(url);
  if (parsed?.protocol !== "http:" && parsed?.protocol !== "https:") return undefined;
  return mounts.find(({ base }) => {
    const { host, pathname } = new URL(base);
    return host === parsed.host && (hasPlaceholderOrigin(base) || `${parsed.pathname}/`.startsWith(pathname));
  });
}

/** Returns a test for URLs that have a folder's hostname but another path or port, so that no folder serves them. */
export function outsideMounts(mounts: readonly Mount[]): (url: string, hostname: string) => boolean {
  const hostnames = mounts.map(({ base }) => new URL(base).hostname);
  return (url, hostname) => hostnames.includes(hostname) && mountOf(mounts, url) === undefined;
}

/**
 * Returns a URL for a path that climbs above a repository's root, such as `../../issues`. Its slashes are escaped, or it
 * would resolve to a path below the root. Under a real base URL, the path needs no special URL.
 */
export function leavingUrl(base: string, path: string): string | undefined {
  if (!/^\.\.(\/|$)/.test(path) || !hasPlaceholderOrigin(base)) return undefined;
  return base + (path === ".." ? "../" : path).replaceAll("/", "%2F");
}

/** The node of a link that fails although its file is on the disk has the cause as a query, which the link does not have. */
export const withoutAbsence = (url: string): string =>
  hasPlaceholderOrigin(url) ? url.replace(/\?(unpublished|ignored|submodule)$/, "") : url;

export const isLeavingUrl = (base: string, url: string): boolean => url.startsWith(`${base}..%2F`);

/** Whether the node is a file of a folder that is read for its Markdown. */
export const inRepository = (graph: Graph, node: number): boolean =>
  mountOf(mountsOf(graph.info), graph.url(node))?.markdown !== undefined;

/** A preview serves the site under the path of the production URL if `page` has that path, and otherwise at its root. */
export function previewRoot(page: string, production: string): string {
  const { origin, pathname } = new URL(page);
  const prefix = new URL(production).pathname;
  const at = `${pathname}/`.indexOf(prefix);
  return at < 0 ? `${origin}/` : origin + pathname.slice(0, at) + prefix;
}
