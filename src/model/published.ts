import { type Graph, mountsOf } from "../core/graph.js";
import { originOf, withoutOrigin } from "../core/origin.js";
import { endOfRedirects } from "../core/redirects.js";
import { hasPlaceholderOrigin, previewRoot } from "../url/mounts.js";

/** Where a site's readers find it, which for a preview or a folder is not where it was crawled. */
export interface Addresses {
  /** The URL under which the site was crawled. It ends with a slash. */
  readonly root: string;
  readonly production: string | undefined;
}

export interface Publication extends Addresses {
  /** Returns a URL as it is published. That of a folder whose host is not known is only a path. */
  addressOf(url: string): string;
}

export function publicationOf(graph: Graph): Publication {
  const { starts, options } = graph.info;
  const production = options.production as string | undefined;
  const home = graph.size > 0 ? graph.url(endOfRedirects(graph, 0)) : starts[0];
  const folder = originOf(home) + withoutOrigin(starts[0]).replace(/[^/]*(\?.*)?$/, "");
  const root = production ? previewRoot(home, production) : (mountsOf(graph.info)[0]?.base ?? folder);
  return { root, production, addressOf: (url) => addressAt({ root, production }, url) };
}

/** The same as `addressOf`, from plain data. */
export function addressAt({ root, production }: Addresses, url: string): string {
  if (production && url.startsWith(root)) return production + url.slice(root.length);
  return hasPlaceholderOrigin(url) ? withoutOrigin(url) : url;
}
