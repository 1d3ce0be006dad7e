// Writes the file of one page of a Markdown folder, but for its fragments.

import type { LinkMapper, MainContent } from "../../content/index.js";
import { contentOf, type PageSource, sizeOf } from "../../content/page-source.js";
import type { Job } from "../../content/threads/job.js";
import { type Addresses, addressAt } from "../../model/published.js";
import { normalizeUrl } from "../../url/identity.js";
import { fragmentOf, splitRoute } from "../../url/routes.js";
import { LruCache } from "../../util/lru-cache.js";
import { detached, printableJson } from "../../util/text.js";
import { wellFormed } from "../text.js";
import { type Anchors, anchorsOf, markFragment } from "./fragments.js";

const MAX_CACHED_TARGETS = 20_000;

/** What it takes to make the links of a folder relative. */
export interface LinkTargets {
  /** The URL and the file of each page. */
  readonly urls: readonly string[];
  readonly files: readonly string[];
  /** The page to which each other URL leads, as a redirect or a copy does. */
  readonly aliases: readonly (readonly [url: string, page: number])[];
  readonly ignoredParams: string[];
  readonly hasRoutes: boolean;
  readonly addresses: Addresses;
}

export interface Draft {
  readonly page: number;
  /** The text, in which the fragments are only marked. */
  readonly bytes: Uint8Array;
  readonly anchors: Anchors;
  /** The last page whose anchors it needs, or -1. */
  readonly lastTarget: number;
}

/** JSON is valid YAML, and quotes any text. */
function frontMatter({ url, title, fields }: PageSource, { metadata }: MainContent): string {
  const objects = Object.entries({ metadata: metadata(), fields }).filter(([, value]) => Object.keys(value).length > 0);
  const values = { url, title, ...Object.fromEntries(objects) };
  const lines = Object.entries(values).map(([key, value]) => `${key}: ${wellFormed(printableJson(value))}\n`);
  return `---\n${lines.join("")}---\n`;
}

function relativePath(from: string, to: string): string {
  let [shared, up] = [0, ""];
  for (let at = 0; at < from.length && from[at] === to[at]; at++) if (from[at] === "/") shared = at + 1;
  for (let at = from.indexOf("/", shared); at >= 0; at = from.indexOf("/", at + 1)) up += "../";
  return up + to.slice(shared);
}

function drafter({ urls, files, aliases, ignoredParams, hasRoutes, addresses }: LinkTargets) {
  const pageOf = new Map(aliases);
  for (const [page, url] of urls.entries()) pageOf.set(url, page);
  const normalized = (url: string): string => normalizeUrl(url, undefined, ignoredParams) ?? url;
  const cache = new LruCache<number>(MAX_CACHED_TARGETS, () => 1);
  function search(url: string): number {
    const page = pageOf.get(normalized(url)) ?? -1;
    cache.set(detached(url), page);
    return page;
  }
  return (source: PageSource): Draft => {
    const page = pageOf.get(source.url) as number;
    let lastTarget = -1;
    function mark(target: number): string {
      lastTarget = Math.max(lastTarget, target);
      return markFragment(target);
    }
    const mapLink: LinkMapper = (url, hasFragment) => {
      const target = pageOf.get(url) ?? cache.get(url) ?? search(url);
      if (target < 0) return addressAt(addresses, url);
      if (!hasFragment) return relativePath(files[page], files[target]);
      return (target === page ? "" : relativePath(files[page], files[target])) + mark(target);
    };
    /** The `?id=` of a route is an anchor, as in docsify, unless the route is a page with it. */
    function mapRoute(url: string): string {
      const document = normalized(url);
      const readings = [false, true].map((isDocsify) => splitRoute(fragmentOf(url), ignoredParams, isDocsify));
      const isPage = (url: string): boolean => urls[pageOf.get(url) ?? -1] === url;
      const { route, anchor } = readings.find((one) => isPage(document + one.route)) ?? readings[0];
      const target = pageOf.get(document + route);
      if (target === undefined) return addressAt(addresses, url);
      return relativePath(files[page], files[target]) + (anchor ? `${mark(target)}#${anchor}` : "");
    }
    if (hasRoutes) mapLink.route = mapRoute;
    const content = contentOf(source);
    const { markdown, headings } = content.outlined(mapLink);
    const bytes = Buffer.from(`${frontMatter(source, content)}\n${markdown || "\n"}`);
    return { page, bytes, anchors: anchorsOf(headings), lastTarget };
  };
}

export const markdownJob: Job<LinkTargets, PageSource, Draft[]> = {
  name: "markdown",
  sizeOf,
  start(targets) {
    const draftOf = drafter(targets);
    return (batch) => batch.map(draftOf);
  },
};
