import { existsSync } from "node:fs";
import { join, sep } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import { type Graph, type Mount, mountsOf } from "../core/graph.js";
import { isHtml } from "../core/media-types.js";
import { originOf, withoutOrigin, withoutQuery } from "../core/origin.js";
import { detailOf } from "../model/nodes.js";
import { pathEnd } from "../url/address.js";
import { hasPlaceholderOrigin } from "../url/mounts.js";
import type { Finding } from "./rule.js";
import type { WordingReader } from "./wording.js";

/** Stands for the site's host where the links do not reveal it. With a path alone, the rest of the site would be broken. */
const EXAMPLE_ORIGIN = "https://example.com";
const MAX_URLS_TRIED = 200;
const MAX_PREFIX_SEGMENTS = 4;

/** Returns the `--base-url` that a folder seems to be built for, if the check ran with another or with none. */
export function guessBaseUrl(graph: Graph, findings: Iterable<Finding>, wording: WordingReader): string | undefined {
  const [mount, ...others] = mountsOf(graph.info);
  if (!mount || others.length > 0 || !isHtml(graph.type(0))) return undefined;
  const published = hasPlaceholderOrigin(mount.base) ? publishedAt(graph, mount) : undefined;
  const linked = missingPrefix(graph, mount) ?? externalPrefix(graph, mount);
  const given = linked && hasPlaceholderOrigin(linked) ? withoutOrigin(linked) : linked;
  return (published?.endsWith(given ?? "") ? published : given) ?? parentSite(graph, mount, findings, wording);
}

/**
 * A folder that is part of a larger site, as one book among several, has links such as `../std/` that climb out of it.
 * If at least half of the missing URLs come from those, this returns an address that is deep enough for them.
 */
function parentSite(
  graph: Graph,
  mount: Mount,
  findings: Iterable<Finding>,
  wording: WordingReader,
): string | undefined {
  const depthOf = (url: string): number => withoutQuery(url).split("/").length;
  /** For each missing URL, the levels by which its link climbs above the folder. */
  const climbs = new Map<number, number>();
  for (const finding of findings) {
    const { page, target, occurrence } = finding;
    if (climbs.size === MAX_URLS_TRIED) break;
    if (target < 0 || occurrence < 0 || climbs.has(target) || graph.status(target) !== 404 || graph.external(target))
      continue;
    const ups =
      (/^(?:\.\/)?((?:\.\.\/)*)/.exec(wording.of(page, occurrence, finding)?.href ?? "")?.[1].length ?? 0) / 3;
    climbs.set(target, ups - (depthOf(graph.url(page)) - depthOf(mount.base)));
  }
  const levels = [...climbs.values()].filter((count) => count > 0);
  if (levels.length < Math.max(2, climbs.size / 2)) return undefined;
  const path = withoutOrigin(mount.base);
  const lacking = Math.max(...levels) - (depthOf(path) - 2);
  const folders = lacking > 0 ? `${mount.path.split(sep).slice(-lacking).map(encodeURIComponent).join("/")}/` : "";
  return (hasPlaceholderOrigin(mount.base) ? EXAMPLE_ORIGIN : originOf(mount.base)) + path + folders;
}

const isExternal = (graph: Graph, node: number): boolean => graph.reason(node) === "external" || graph.external(node);

/** Finds a prefix without which at least half of the missing URLs are files of the folder. */
function missingPrefix(graph: Graph, mount: Mount): string | undefined {
  const urls = firstUrls(graph, (node) => graph.status(node) === 404 && !graph.external(node));
  const prefix = commonPrefix(urls, mount, urls.length / 2);
  if (!prefix?.startsWith(mount.base) || !hasFile(mount, prefix.slice(mount.base.length))) return prefix;
  // The relative links of pages in a real subfolder miss in the same way, but a wrong address breaks the home page too.
  const isMissing = (node: number): boolean => graph.status(node) === 404 && graph.url(node).startsWith(prefix);
  return graph.links(0).some(isMissing) ? prefix : undefined;
}

/**
 * Finds the prefix of a site whose own links all count as external. A home page that leads to another page rules that
 * out, because links to a mirror or to another version of the site look the same.
 */
function externalPrefix(graph: Graph, mount: Mount): string | undefined {
  const isPage = (node: number): boolean =>
    node !== 0 && !graph.external(node) && (isHtml(graph.type(node)) || graph.state(node) === "redirect");
  if (graph.links(0).some(isPage)) return undefined;
  const urls = firstUrls(graph, (node) => isExternal(graph, node));
  return commonPrefix(urls, mount, 0);
}

function firstUrls(graph: Graph, matches: (node: number) => boolean): string[] {
  const urls: string[] = [];
  for (let node = 0; node < graph.size && urls.length < MAX_URLS_TRIED; node++)
    if (matches(node)) urls.push(graph.url(node));
  return urls;
}

/** Returns the address under which the most URLs are files of the folder, if at least two and `minCount` are. */
function commonPrefix(urls: readonly string[], mount: Mount, minCount: number): string | undefined {
  const counts = new Map<string, number>();
  // A URL that differs only in its query is no further evidence.
  for (const url of new Set(urls.map(withoutQuery))) {
    const segments = withoutOrigin(url).split("/");
    for (let end = 1; end < Math.min(segments.length, MAX_PREFIX_SEGMENTS + 2); end++) {
      const prefix = `${originOf(url)}${segments.slice(0, end).join("/")}/`;
      if (prefix !== mount.base && hasFile(mount, segments.slice(end).join("/")))
        counts.set(prefix, (counts.get(prefix) ?? 0) + 1);
    }
  }
  const [prefix, count = 0] = [...counts].sort((a, b) => b[1] - a[1]).at(0) ?? [];
  return count >= Math.max(2, minCount) ? prefix : undefined;
}

/** Returns the canonical URL of the home page, if the pages link to the folder's files under that URL. */
function publishedAt(graph: Graph, mount: Mount): string | undefined {
  // The canonical of a home page that forwards, as to a language's folder, is that of its target.
  if (graph.url(0) !== mount.base || detailOf(graph, 0).forward !== undefined) return undefined;
  const home = graph.facts(0).canonical?.replace(/index\.html$/, "");
  if (!home?.endsWith("/") || hasPlaceholderOrigin(home)) return undefined;
  const urls = firstUrls(graph, (node) => isExternal(graph, node) && graph.url(node).startsWith(home));
  return urls.some((url) => hasFile(mount, url.slice(home.length, pathEnd(url)))) ? home : undefined;
}

/** The graph cannot tell, because it only knows the assets that a working link leads to. */
function hasFile({ path }: Mount, written: string): boolean {
  const file = join(path, join("/", percentDecoded(written)));
  return existsSync(file) || existsSync(`${file}.html`);
}
