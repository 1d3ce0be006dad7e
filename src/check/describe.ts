import { join, relative, sep } from "node:path";
import { type Graph, mountsOf } from "../core/graph.js";
import { NO_DETAIL } from "../core/page-detail.js";
import { mountOf } from "../url/mounts.js";
import { Suggestions } from "./suggest.js";
import type { Suspects } from "./suspects.js";
import { detailOf } from "./targets.js";
import { ENDLESS_REDIRECTS, type Fault, type Finding } from "./types.js";
import type { WordingReader } from "./wording.js";

/** The status and the reason of a fault, which `accept` filters by. */
export function outcomeOf(
  graph: Graph,
  { problem, target, end }: Pick<Fault, "problem" | "target" | "end">,
): Pick<Finding, "status" | "reason"> {
  if (problem === "fragment" || problem === "suspect") return {};
  if (problem === "moved") return { status: graph.status(target) };
  if (end === ENDLESS_REDIRECTS) return { reason: "redirect-loop" };
  const status = graph.status(end);
  return { ...(status !== undefined && { status }), reason: graph.reason(end) };
}

/** Turns faults into findings. */
export class Describer {
  readonly #graph: Graph;
  readonly #wording: WordingReader;
  readonly #suspects: Suspects;
  readonly #suggestions: Suggestions;
  /** Caches the file of the last page, because the findings of a page are consecutive. */
  #last: { page: number; file?: string } = { page: -1 };

  constructor(graph: Graph, wording: WordingReader, suspects: Suspects) {
    this.#graph = graph;
    this.#wording = wording;
    this.#suspects = suspects;
    this.#suggestions = new Suggestions(graph);
  }

  describe(fault: Fault): Finding {
    const graph = this.#graph;
    const { problem, page, line, column, occurrence, target, end, fragment } = fault;
    const file = page < 0 ? undefined : this.fileOf(page);
    const addedFragment = problem === "moved" && fragment !== undefined ? `#${fragment}` : "";
    return {
      problem,
      url: graph.url(target),
      ...outcomeOf(graph, fault),
      ...(problem === "fragment" && { fragment }),
      ...(end !== target && end !== ENDLESS_REDIRECTS && { redirect: graph.url(end) + addedFragment }),
      page: page < 0 ? null : graph.url(page),
      ...(file !== undefined && { file }),
      ...(line > 0 && { line, column, ...this.#wording.of(page, occurrence) }),
      ...(page >= 0 && graph.orphan(page) && { orphan: true }),
      ...this.#hintFor(fault),
    };
  }

  /** In a folder crawl, returns the page's file relative to the working directory. */
  fileOf(page: number): string | undefined {
    const mount = mountOf(mountsOf(this.#graph.info), this.#graph.url(page));
    if (!mount) return undefined;
    if (this.#last.page !== page) this.#last = { page, file: detailOf(this.#graph, page).file };
    return this.#last.file && relative(".", join(mount.path, this.#last.file)).replaceAll(sep, "/");
  }

  #hintFor({ problem, end, fragment }: Fault): Pick<Finding, "note" | "suggestion"> {
    if (problem === "moved" || end === ENDLESS_REDIRECTS) return {};
    if (problem === "suspect") return this.#suspects.explain(end);
    const graph = this.#graph;
    const suggestions = this.#suggestions;
    const { near, note } = fragment === undefined && mountsOf(graph.info).length > 0 ? detailOf(graph, end) : NO_DETAIL;
    if (note !== undefined) return { note };
    const suggestion =
      fragment === undefined ? (near ?? suggestions.forUrl(end)) : suggestions.forFragment(end, fragment);
    return suggestion === undefined ? {} : { suggestion };
  }
}
