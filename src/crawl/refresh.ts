import { SitetrieError } from "../core/errors.js";
import { type CrawlInfo, type Graph, isVisited } from "../core/graph.js";
import { Ledger } from "../core/ledger.js";
import type { TreeGraph } from "../core/tree-graph.js";
import type { Outcome } from "../core/visitor.js";
import { type Kept, sameVersion, withRevalidation } from "../fetch/revalidate.js";
import { promoteDraft, protectDraft } from "../store/draft.js";
import { draftOf, kindOfFile, removeFile } from "../store/file.js";
import { VERSION } from "../version.js";
import { maxBodyOf } from "./fetching.js";
import { type History, historyOf } from "./history.js";
import type { Refresh, Request } from "./session.js";
import { compareSites } from "./shape.js";
import { loadLedger, type OpenGraph, openStored, type Refreshed, reading } from "./stored.js";

/** The earlier crawl's URLs take the room of the links that a plain crawl would hold beyond these. */
const MOST_LINKS_HELD = 4_000_000;

type CrawlInto = (path: string, ledger: Ledger, request: Request) => Promise<OpenGraph>;

/**
 * A refresh is a new crawl into a draft beside the file, which asks the earlier crawl only what a 304 stands for. So it
 * ends as a fresh crawl does, goes on after a kill as any crawl does, and the earlier one is whole until the last step.
 * The caller holds the lock.
 */
export async function refreshCrawl(path: string, request: Request, crawlInto: CrawlInto): Promise<OpenGraph> {
  const notify = (note: string): void => request.hooks.onNote?.(note);
  const stored =
    kindOfFile(path) === "none"
      ? undefined
      : reading(path, (reader) => ({ info: reader.info(), history: historyOf(reader) }));
  if (stored) compareSites(path, stored.info, request.info);

  // The first run of a command that always says --refresh, or what a kill left of it.
  const first = stored?.history?.refresh && !stored.info.finished && sameFiles(stored.info, request.info);
  if (!stored || (first && kindOfFile(draftOf(path)) === "none")) {
    notify(`${path} holds no finished crawl to refresh, so every page is new.`);
    removeFile(draftOf(path));
    const open = await crawlInto(path, loadLedger(path, request.info), request);
    return { ...open, refreshed: tally(open.graph, undefined, new Uint8Array()) };
  }

  const earlier = await openStored(path, { lean: true });
  try {
    const confirmed = new Uint8Array(earlier.graph.size);
    const doubt = doubtOf(stored.history, request);
    if (doubt) notify(`Every page is downloaded again, as ${doubt}.`);
    const sameCut = stored.history?.maxBody[0] === maxBodyOf(request.given);
    const refresh: Refresh = {
      draft: draftOf(path),
      wrap(visit) {
        protectDraft(path);
        return doubt ? visit : withRevalidation(visit, (url) => keptIn(earlier.graph, url, sameCut, confirmed));
      },
      finish(graph) {
        const refreshed = tally(graph, earlier.graph, confirmed);
        // Windows does not replace a file that is open.
        earlier.close();
        return refreshed;
      },
      promote: () => promoteDraft(path),
    };
    const ledger = loadDraft(refresh.draft, request);
    if (ledger.urls.size > 0) notify("Going on with the refresh that was interrupted.");
    return await crawlInto(path, ledger, { ...request, refresh });
  } finally {
    earlier.close();
  }
}

/** Of the folders that it reads, if any. */
const sameFiles = (a: CrawlInfo, b: CrawlInfo): boolean => a.options.stamp === b.options.stamp;

/** Why a page that has not changed might be read differently now. */
function doubtOf(history: History | undefined, { info, given }: Request): string | undefined {
  if (info.options.source) return undefined;
  if (info.options.render) return "a rendered page may change while its HTML does not";
  if (history?.version !== VERSION) return "another release of sitetrie read it";
  return maxBodyOf(given) < history.maxBody[1] ? "--max-body is lower than before" : undefined;
}

function loadDraft(draft: string, { info }: Request): Ledger {
  try {
    const holds = kindOfFile(draft) === "none" || reading(draft, (reader) => sameFiles(reader.info(), info));
    if (holds) return loadLedger(draft, info, MOST_LINKS_HELD);
  } catch (error) {
    // A draft that is damaged, or left from another crawl of this name, holds nothing that cannot be asked again.
    if (!(error instanceof SitetrieError) || kindOfFile(draft) !== "crawl") throw error;
  }
  removeFile(draft);
  return new Ledger(MOST_LINKS_HELD);
}

/** Only a 2xx answer can be confirmed by a 304. Redirects and failures are simply asked again. */
function keptIn(graph: TreeGraph, url: string, sameCut: boolean, confirmed: Uint8Array): Kept | undefined {
  const node = graph.find(url);
  if (node < 0 || graph.state(node) !== "ok" || graph.external(node)) return undefined;
  const reason = graph.reason(node);
  if (reason === "too-large" && !sameCut) return undefined;
  const facts = graph.facts(node);
  const restore = (): Outcome => {
    confirmed[node] = 1;
    const links = graph.linkList(node);
    return { ...facts, state: "ok", reason, status: graph.status(node), type: graph.type(node), links };
  };
  return { etag: facts.etag, lastModified: facts.lastModified, restore };
}

/** From the two graphs, so that the numbers cover all the runs of a refresh that was interrupted. */
function tally(graph: Graph, earlier: Graph | undefined, confirmed: Uint8Array): Refreshed {
  const counts = { unchanged: 0, changed: 0, new: 0, gone: 0 };
  const before = new Int32Array(graph.size).fill(-1);
  if (earlier) {
    for (let node = 0; node < graph.size; node++) before[node] = earlier.find(graph.url(node));
    for (let old = 0; old < earlier.size; old++) if (isVisited(earlier, old)) counts.gone++;
  }
  for (let node = 0; node < graph.size; node++) {
    if (!isVisited(graph, node)) continue;
    const old = before[node];
    if (!earlier || old < 0 || !isVisited(earlier, old)) counts.new++;
    else {
      counts.gone--;
      counts[confirmed[old] || samePage(graph, node, earlier, before) ? "unchanged" : "changed"]++;
    }
  }
  return counts;
}

function samePage(graph: Graph, node: number, earlier: Graph, before: Int32Array): boolean {
  const old = before[node];
  const fields = ["state", "reason", "status", "type", "linkCount"] as const;
  if (fields.some((field) => graph[field](node) !== earlier[field](old))) return false;
  const links = earlier.links(old);
  if (graph.links(node).some((target, at) => before[target] !== links[at])) return false;
  if (graph.state(node) !== "ok" || graph.info.options.source) return true;
  const [now, then] = [graph.facts(node), earlier.facts(old)];
  const facts = ["title", "canonical", "noindex", "detail"] as const;
  return sameVersion(now, then) && facts.every((fact) => now[fact] === then[fact]);
}
