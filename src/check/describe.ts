import { type Graph, mountsOf } from "../core/graph.js";
import { NO_DETAIL } from "../core/page-detail.js";
import { LruCache } from "../util/lru-cache.js";
import type { PageFiles } from "./page-files.js";
import { Suggestions } from "./suggest.js";
import type { Suspects } from "./suspects.js";
import { detailOf } from "./targets.js";
import { ENDLESS_REDIRECTS, type Fault, type Finding } from "./types.js";
import type { WordingReader } from "./wording.js";

type Hint = Pick<Finding, "note" | "suggestion">;

const CACHED_HINTS = 1000;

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
  readonly #files: PageFiles;
  /** A bad link in a template is a finding on every page. */
  readonly #hints = new LruCache<Hint>(CACHED_HINTS, () => 1);

  constructor(graph: Graph, files: PageFiles, wording: WordingReader, suspects: Suspects) {
    this.#graph = graph;
    this.#files = files;
    this.#wording = wording;
    this.#suspects = suspects;
    this.#suggestions = new Suggestions(graph);
  }

  describe(fault: Fault): Finding {
    const graph = this.#graph;
    const { problem, page, line, column, occurrence, target, end, fragment } = fault;
    const file = page < 0 ? undefined : this.#files.pathOf(page);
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

  #hintFor(fault: Fault): Hint {
    const key = `${fault.problem} ${fault.end} ${fault.fragment}`;
    const hint = this.#hints.get(key) ?? this.#findHint(fault);
    this.#hints.set(key, hint);
    return hint;
  }

  #findHint({ problem, end, fragment }: Fault): Hint {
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
