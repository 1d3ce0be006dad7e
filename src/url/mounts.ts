import type { Mount } from "../core/graph.js";
import { parseUrl } from "./identity.js";

/** The host of a folder without `baseUrl`. The ending is reserved, so no link to a real site is taken for one to it. */
export const madeUpOrigin = (index: number): string => `https://folder${index > 0 ? `-${index + 1}` : ""}.invalid`;
export const isMadeUp = (url: string): boolean => /^https?:\/\/folder(-\d+)?\.invalid\//.test(url);

/**
 * The folder that answers for a URL. Like a static host it also answers under the other scheme, and for its base
 * without the slash. On a made-up host it answers for everything, as there is nobody else to ask.
 */
export function mountOf<One extends Mount>(mounts: readonly One[], url: string): One | undefined {
  for (const mount of mounts) if (url.startsWith(mount.base)) return mount;
  const parsed = parseUrl(url);
  if (parsed?.protocol !== "http:" && parsed?.protocol !== "https:") return undefined;
  return mounts.find(({ base }) => {
    const { host, pathname } = new URL(base);
    return host === parsed.host && (isMadeUp(base) || `${parsed.pathname}/`.startsWith(pathname));
  });
}

/** True for the URLs that share a folder's hostname and are not the folder's: another path, or another port. */
export function besideMounts(mounts: readonly Mount[]): (url: string, hostname: string) => boolean {
  const hostnames = mounts.map(({ base }) => new URL(base).hostname);
  return (url, hostname) => hostnames.includes(hostname) && mountOf(mounts, url) === undefined;
}
