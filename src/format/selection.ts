import { SitetrieError } from "../core/errors.js";
import type { FactName } from "../core/facts.js";
import { type Graph, hasFacts } from "../core/graph.js";
import { modelOf } from "../model/index.js";
import type { FormatOptions } from "./options.js";

const CHANGE: readonly FactName[] = ["change"];

/** Yields the nodes that a format lists: all of them, or with `changed` the pages that are new or have changed. */
export function* selectedNodes(graph: Graph, { changed }: FormatOptions): Generator<number> {
  const pages = changed ? modelOf(graph).pages : undefined;
  for (let node = 0; node < graph.size; node++) {
    if (!pages || (pages.role(node) === "page" && graph.facts(node, CHANGE).change !== "unchanged")) yield node;
  }
}

/** Throws if response times are wanted from a crawl that did not keep them. */
export function assertResponseTimes({ info }: Graph, { responseTime }: Pick<FormatOptions, "responseTime">): void {
  if (!responseTime || hasFacts(info)) return;
  throw new SitetrieError(
    "BAD_FILE",
    "--response-time needs the facts of the pages, and this crawl did not keep them. Run the crawl again with --facts, and with --refresh if it has a --db.",
  );
}

/** Throws unless the crawl kept its pages. `user` names what needs them. */
export function assertContent({ info }: Pick<Graph, "info">, user: string): void {
  if (info.options.content) return;
  throw new SitetrieError(
    "BAD_FILE",
    `${user} needs the content of the pages, and this crawl did not keep it. Run the crawl again with --content --refresh.`,
  );
}
