import type { FactName } from "../core/facts.js";
import { withoutQuery } from "../core/origin.js";
import type { SiteModel } from "../model/index.js";
import { isStart } from "../model/nodes.js";
import { hashesOf } from "../model/sketch.js";
import { addTo } from "../util/collections.js";
import { NearCopies } from "./near-copies.js";
import type { Template } from "./template.js";

const COMPARED: readonly FactName[] = ["title", "h1", "contentHash", "sketch"];

/** Finds the groups of different pages that name one page as their canonical, and returns the size of its group for each of them. */
export function* findMisnaming({ graph, pages }: SiteModel, template: Template): Generator<void, Map<number, number>> {
  const byTarget = new Map<number, number[]>();
  for (let node = 0; node < graph.size; node++) {
    const target = pages.canonical(node);
    if (target < 0 || pages.originals[target] < 0 || pages.role(node) !== "page") continue;
    if (!pages.isNoindex(node) && !pages.isArchive(node)) addTo(byTarget, target, node);
  }
  const sizes = new Map<number, number>();
  for (const [target, nodes] of byTarget) {
    if (nodes.length < 2) continue;
    yield;
    const [named, isHome] = [graph.facts(target, COMPARED), isStart(graph, target)];
    const texts = new NearCopies(nodes.length + 1, template);
    texts.add(hashesOf(named.sketch));
    const hashes = new Set<string | undefined>();
    const different = nodes.filter((node) => {
      const { title, h1, contentHash, sketch } = graph.facts(node, COMPARED);
      // A filter, a variant or an old version keeps the name of its page. That of a home page may be on every page.
      const mayBeVariant = !isHome || withoutQuery(graph.url(node)) === graph.url(target);
      if (mayBeVariant && (h1 ? h1 === named.h1 : title === named.title)) return false;
      return !texts.areSimilar(0, texts.add(hashesOf(sketch))) && hashes.add(contentHash);
    });
    if (hashes.size > 1) for (const node of different) sizes.set(node, different.length);
  }
  return sizes;
}
