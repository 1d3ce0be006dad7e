// How a URL is shown to people. This file is built for both Node and the browser.
import type { Mount } from "../core/graph.js";
import { originOf, withoutOrigin } from "../core/origin.js";
import { decoded, hostOf } from "./address.js";
import { hasPlaceholderOrigin, withoutAbsence } from "./mounts.js";

/** The text to show instead of the placeholder host of a folder, or instead of a Punycode label. */
export type HostNames = ReadonlyMap<string, string>;

const ENCODED_HOST = /(?:https?:\/\/|(?<![\w./-]))(folder(?:-\d+)?\.invalid)(?![.-]?\w)|xn--[a-z\d-]+/g;

/** If the URL is the base of a folder on a placeholder host: the fewest last segments of its path that are unique. */
export function nameOfFolder(mounts: readonly Mount[], url: string): string | undefined {
  const path = mounts.find(({ base }) => (base === url || base === `${url}/`) && hasPlaceholderOrigin(base))?.path;
  if (path === undefined) return undefined;
  const tail = (one: string, length: number): string => one.split(/[\\/]/).slice(-length).join("/");
  let length = 1;
  while (mounts.some((other) => other.path !== path && tail(other.path, length) === tail(path, length))) length++;
  return tail(path, length);
}

/** Under `--base-url /docs/` a folder has the empty name, because `site/docs/a.html` would look like a file's path. */
export function folderNames(mounts: readonly Mount[]): HostNames {
  const bases = mounts.map(({ base }) => base).filter(hasPlaceholderOrigin);
  return new Map(bases.map((base) => [hostOf(base), nameOfFolder(mounts, originOf(base)) ?? ""]));
}

/** Replaces the hosts that mean nothing to a reader, anywhere in a text. */
export function showHosts(names: HostNames, text: string): string {
  return names.size === 0 ? text : text.replace(ENCODED_HOST, (host, folder) => names.get(folder ?? host) ?? host);
}

/**
 * A URL for people, with its `%xx` escapes decoded. That of a folder starts with its name in `names`, as in
 * `site/about/`, or else is the path alone. The caller escapes the text.
 */
export function displayUrl(url: string, names?: HostNames): string {
  const plain = decoded(withoutAbsence(url));
  const named = names ? showHosts(names, plain) : plain;
  return hasPlaceholderOrigin(named) ? withoutOrigin(named) : named;
}
