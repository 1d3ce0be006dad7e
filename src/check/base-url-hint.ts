import { existsSync } from "node:fs";
import { join } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import { type Graph, type Mount, mountsOf } from "../core/graph.js";
import { isHtml } from "../core/media-types.js";
import { originOf } from "../core/origin.js";
import { pathEnd } from "../graph/address.js";
import { hasPlaceholderOrigin } from "../url/mounts.js";

const MAX_URLS_TRIED = 200;
const MAX_PREFIX_SEGMENTS = 4;

/** Returns the `--base-url` that a folder seems to be built for, if the check ran with another or with none. */
export function guessBaseUrl(graph: Graph): string | undefined {
  const [mount, ...others] = mountsOf(graph.info);
  if (!mount || others.length > 0 || !isHtml(graph.type(0))) return undefined;
  const prefix = missingPrefix(graph, mount);
  if (!hasPlaceholderOrigin(mount.base)) return prefix && originOf(mount.base) + prefix;
  const published = publishedAt(graph, mount);
  return published?.endsWith(prefix ?? "") ? published : prefix;
}

/** Finds a prefix without which at least two missing URLs, and half of them, are files of the folder. */
function missingPrefix(graph: Graph, mount: Mount): string | undefined {
  const counts = new Map<string, number>();
  let tried = 0;
  for (let node = 0; node < graph.size && tried < MAX_URLS_TRIED; node++) {
    if (graph.status(node) !== 404 || graph.external(node)) continue;
    tried++;
    const url = graph.url(node);
    const segments = url.slice(originOf(url).length, pathEnd(url)).split("/");
    for (let end = 2; end < Math.min(segments.length, MAX_PREFIX_SEGMENTS + 2); end++) {
      const prefix = `${segments.slice(0, end).join("/")}/`;
      if (hasFile(mount, segments.slice(end).join("/"))) counts.set(prefix, (counts.get(prefix) ?? 0) + 1);
    }
  }
  const [prefix, count = 0] = [...counts].sort((a, b) => b[1] - a[1]).at(0) ?? [];
  return count >= 2 && 2 * count >= tried && originOf(mount.base) + prefix !== mount.base ? prefix : undefined;
}

/** Returns the canonical URL of the home page, if the pages link to the folder's files under that URL. */
function publishedAt(graph: Graph, mount: Mount): string | undefined {
  const home = graph.url(0) === mount.base ? graph.facts(0).canonical?.replace(/index\.html$/, "") : undefined;
  if (!home?.endsWith("/") || hasPlaceholderOrigin(home)) return undefined;
  for (let node = 1, tried = 0; node < graph.size && tried < MAX_URLS_TRIED; node++) {
    const url = graph.reason(node) === "external" || graph.external(node) ? graph.url(node) : "";
    if (!url.startsWith(home)) continue;
    if (hasFile(mount, url.slice(home.length, pathEnd(url)))) return home;
    tried++;
  }
  return undefined;
}

/** The graph cannot tell, because it only knows the assets that a working link leads to. */
function hasFile({ path }: Mount, written: string): boolean {
  const file = join(path, join("/", percentDecoded(written)));
  return existsSync(file) || existsSync(`${file}.html`);
}
