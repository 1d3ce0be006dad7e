import { basename } from "node:path";
import { domainToUnicode } from "node:url";
import { type Graph, mountsOf } from "../core/graph.js";
import { hostOf } from "../graph/address.js";
import { hasPlaceholderOrigin } from "../url/mounts.js";
import { printable } from "../util/text.js";
import type { HostNames } from "./names.js";

/** The page gets these names with its data, because a browser has no function that decodes Punycode. */
export function hostNamesOf(graph: Graph): HostNames {
  const names = new Map<string, string>();
  for (const { base, path } of mountsOf(graph.info)) {
    if (hasPlaceholderOrigin(base)) names.set(hostOf(base), printable(basename(path)));
  }
  for (let node = 0; node < graph.size; node++) {
    for (const label of hostOf(graph.url(node)).match(/xn--[a-z\d-]+/g) ?? []) {
      if (!names.has(label)) names.set(label, printable(domainToUnicode(label) || label));
    }
  }
  return names;
}
