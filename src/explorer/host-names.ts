import { sep } from "node:path";
import { domainToUnicode } from "node:url";
import { type Graph, mountsOf } from "../core/graph.js";
import { hostOf } from "../url/address.js";
import { hasPlaceholderOrigin } from "../url/mounts.js";
import { printable } from "../util/text.js";
import type { HostNames } from "./names.js";

/** The fewest last segments of a path that no other path ends with. */
function distinctName(path: string, paths: readonly string[]): string {
  const tail = (one: string, length: number): string => one.split(sep).slice(-length).join("/");
  let length = 1;
  while (paths.some((other) => other !== path && tail(other, length) === tail(path, length))) length++;
  return tail(path, length);
}

/** The page gets these names with its data, because a browser has no function that decodes Punycode. */
export function hostNamesOf(graph: Graph): HostNames {
  const names = new Map<string, string>();
  const folders = mountsOf(graph.info).filter(({ base }) => hasPlaceholderOrigin(base));
  const paths = folders.map(({ path }) => path);
  for (const { base, path } of folders) names.set(hostOf(base), printable(distinctName(path, paths)));
  for (let node = 0; node < graph.size; node++) {
    for (const label of hostOf(graph.url(node)).match(/xn--[a-z\d-]+/g) ?? []) {
      if (!names.has(label)) names.set(label, printable(domainToUnicode(label) || label));
    }
  }
  return names;
}
