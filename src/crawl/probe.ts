// An audit requests a made-up URL on each host, to learn whether the host admits that a page is missing.

import type { Probe } from "../core/graph.js";
import { unpackLinks } from "../core/links.js";
import { isHtml } from "../core/media-types.js";
import { hostnameOf, originOf } from "../core/origin.js";
import { endOfRedirects } from "../core/redirects.js";
import type { Visitor } from "../core/visitor.js";
import type { Walk } from "../core/walk.js";
import { followRedirects } from "../fetch/download.js";
import { hashesOf } from "../model/sketch.js";

/** The name is fixed, so that two audits of a site give the same output. */
const MADE_UP_NAME = "sitetrie-made-up-page-7f3a9c";

export async function probeHosts(walk: Walk, visit: Visitor, signal: AbortSignal): Promise<Probe[]> {
  const { pages, scopes } = walk;
  const probes = new Map<string, Probe | undefined>();
  for (const seed of walk.resolvedSeeds) {
    const home = pages.urls.text(seed);
    if (probes.has(hostnameOf(home)) || pages.state(seed) !== "ok") continue;
    // The URL lies beside the start URL, because the site may be only a folder of its host.
    const url = new URL(MADE_UP_NAME, home).href;
    // A page of the crawl is never requested a second time.
    const isNew = (target: string): boolean => scopes.scope.includesHost(target) && !pages.has(pages.urls.find(target));
    const { result, chain } = await followRedirects(visit, url, { repeat: true }, signal, isNew);
    const { state, type, links, facts } = result.record;
    let page: Probe["page"];
    if (state === "ok" && isHtml(type) && !facts.noindex) {
      const { title, h1, words, contentHash, sketch } = facts;
      page = { url: chain[chain.length - 1], title, h1, words, contentHash, hashes: [...hashesOf(sketch)] };
    } else if (state === "redirect") {
      const end = endOfRedirects(pages, pages.urls.find(unpackLinks(links)[0].url));
      const final = pages.state(end) === "ok" ? pages.urls.text(end) : "";
      if (originOf(final) === originOf(home)) page = { url: final };
    }
    probes.set(hostnameOf(home), state === "skipped" ? undefined : { home, url, page });
  }
  return [...probes.values()].filter((probe) => probe !== undefined);
}
