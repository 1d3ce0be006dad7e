import { hostname } from "node:os";
import { Collector } from "../cluster/collector.js";
import type { Task } from "../cluster/protocol.js";
import type { Assignment, Landing } from "../cluster/shift.js";
import type { Driver } from "../core/driver.js";
import type { CrawlInfo } from "../core/graph.js";
import { Ledger } from "../core/ledger.js";
import type { Outcome, Visitor } from "../core/visitor.js";
import type { Walk } from "../core/walk.js";
import { placeOf } from "../fetch/guest/place.js";
import { RobotsCache } from "../fetch/guest/robots-cache.js";
import { sitemapUrls } from "../fetch/guest/sitemaps.js";
import { type Given, OPTIONS, type OptionName, WORKERS_OWN } from "../options/table.js";
import { realPath } from "../store/file.js";
import { type FetchingContext, fetchOverHttp, guestSettings, type OpenFetching } from "./fetching.js";
import type { Request } from "./session.js";
import { openWalk } from "./shape.js";

const DEFAULT_LEASE_MS = 10_000;
/** URLs that the collector asks for at a time. The workers forward more by themselves. */
const WIDTH = 8192;
/** The groups of options that bear on a visit. */
const TOLD = ["What to crawl", "Requests", "JavaScript"];

/** What a worker is told of a crawl. */
type Settings = Pick<Request, "given" | "logins"> & { info: CrawlInfo };

export interface ClusterContext extends FetchingContext {
  readonly signal: AbortSignal;
  driver(): Driver;
  unasked(url: string, outcome: Outcome): void;
  commit(): void;
  fail(error: unknown): void;
}

/** The visitors of a crawl that workers fetch. */
export async function fetchFromCluster(address: string, request: Request, context: ClusterContext) {
  const { info, given, logins, refresh } = request;
  const { walk, notify } = context;
  const guest = guestSettings(given, logins);
  const settings: Settings = { info, given: forWorkers(given), logins };
  const owner = `${hostname()} ${given.db === undefined ? "" : realPath(given.db)}`;
  const collector = await Collector.open({
    ...context,
    address,
    spec: { owner, leaseMs: given.lease ?? DEFAULT_LEASE_MS, settings },
    // As in a local crawl: enough beyond `concurrency` to keep a host busy while some wait to retry.
    window: 2 * guest.concurrency + 8,
    // What a killed collector left behind means something else to a run that asks again.
    attach: !given.retryBroken && !refresh,
    ledger: walk.ledger,
  });
  // Under a limit only the walk knows what comes before the cut, and only the collector has the validators of a refresh.
  const forwards = walk.plan.maxPages === Infinity && !refresh;
  let landed = false;
  let tickets = 0;
  const run = Date.now().toString(36);

  function ask(task: Task, signal: AbortSignal): Promise<Outcome> {
    if (!landed && walk.landings.length === walk.starts.length) {
      landed = true;
      collector.landed(landingOf(walk));
    }
    if (!landed) return collector.request(task, signal);
    const way = forwards && !task.ticket ? context.driver().wayTo(task.url) : undefined;
    return collector.request({ ...task, landed, way }, signal);
  }

  const visit: Visitor = (url, signal, request) => ask({ url, request }, signal);
  const file: Visitor = (url, signal, request) => ask({ url, request, ticket: `${run}-${++tickets}` }, signal);
  const robots = new RobotsCache(file, (origin, fetch) => collector.robots(origin, fetch));
  const sources = { visit: file, robots, obeyRobots: guest.robots, ignoreParams: given.ignoreParam ?? [], notify };
  return {
    visit,
    list: given.sitemap ? (origins, signal) => sitemapUrls(sources, origins, signal) : undefined,
    close: () => collector.close(),
    workers: () => collector.workers,
    width: Math.max(WIDTH, 4 * guest.concurrency),
    perHost: true,
    redirects: true,
  } satisfies OpenFetching;
}

/** A worker's visitors are those of a local crawl, with the gate, robots.txt and cookies of all workers. */
export async function assign(settings: unknown, own: Given): Promise<Assignment> {
  const { info, given: told, logins } = settings as Settings;
  const given = { ...forWorkers(told), ...own, check: info.options.check === true };
  const walk = await openWalk(info, new Ledger());
  return {
    starts: info.starts,
    scope: walk.verdicts.scope,
    depth: walk.plan.depth,
    guest: guestSettings(given, logins),
    async open(commons, backlog) {
      const { guest, close } = await fetchOverHttp(given, { ...commons, walk, logins, backlog, commons });
      return { visit: guest.visit, fetchFile: guest.fetchFile, close };
    },
  };
}

/** JSON has no infinity, and wherever a worker would meet one it is the default. */
function forWorkers(given: Given): Given {
  const shapes = (name: OptionName): boolean => TOLD.includes(OPTIONS[name]?.group) && name !== "urls";
  const entries = Object.entries(given) as [OptionName, unknown][];
  const kept = entries.filter(([name, value]) => shapes(name) && !WORKERS_OWN.includes(name) && value !== Infinity);
  return Object.fromEntries(kept.sort(([a], [b]) => (a < b ? -1 : 1)));
}

function landingOf({ landings, ledger, verdicts }: Walk): Landing {
  const witnesses = new Map<string, string>();
  for (const id of landings) {
    const url = ledger.urls.text(id);
    if (ledger.state(id) === "ok" && witnesses.set(placeOf(url).origin, url).size === 2) break;
  }
  return { sites: verdicts.scope.describe(), witnesses: [...witnesses.values()] };
}
