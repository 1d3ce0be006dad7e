import type { Fetching } from "../core/driver.js";
import { MOST_HOPS } from "../core/records.js";
import type { Notify } from "../core/visitor.js";
import type { Walk } from "../core/walk.js";
import { mayBeOutage, watchDrops } from "../fetch/drop.js";
import { credentialChooser } from "../fetch/guest/credentials.js";
import { asGuest, type Guest, type GuestContext } from "../fetch/guest/index.js";
import { openThreaded } from "../fetch/pool/index.js";
import { Pool } from "../fetch/pool/pool.js";
import type { GuestSettings, HttpSettings } from "../fetch/settings.js";
import { getUrlsOf, openSource, type Source } from "../fetch/source.js";
import type { Given } from "../options/table.js";
import { splitPair, unbracketed } from "../options/values.js";
import { VERSION } from "../version.js";

const DEFAULT_CONCURRENCY = 8;
/** In the memory: a sitemap got no answer, so the stored list may be short. */
const LIST_SHORT = "list-short";

/** The visitors of one crawl, put together. */
export interface OpenFetching extends Fetching {
  /** The pages that sitemaps name on these origins. */
  list?(origins: readonly string[], signal: AbortSignal): AsyncIterable<string>;
  /** In a cluster, how many are alive. */
  workers?(): number;
  /** A list from an earlier run does not hold. */
  readonly listsAnew?: boolean;
  close(): Promise<void>;
}

export interface FetchingContext {
  readonly walk: Walk;
  readonly logins: Readonly<Record<string, string>>;
  readonly notify: Notify;
  readonly memory: { get(key: string): string | undefined; set(key: string, value: string): void };
  readonly backlog: () => number;
  /** What a worker of a cluster has in common with the others. */
  readonly commons?: Partial<GuestContext>;
}

export function fetchFromSource(source: Source, { concurrency, threads }: Given): OpenFetching {
  const width = concurrency ?? Math.max(DEFAULT_CONCURRENCY, threads ?? 0);
  // One call to a thread at a time, as a call may block, or kill the thread.
  const visitor =
    source instanceof URL
      ? new Pool({ kind: "module", url: source.href }, threads ?? Math.min(width, DEFAULT_CONCURRENCY), 1)
      : openSource(getUrlsOf(source));
  return { visit: visitor.visit, close: () => visitor.close(), width, perHost: false, redirects: false };
}

/** `starts` are those that lie on the web. */
export async function fetchOverHttp(
  given: Given,
  context: FetchingContext,
  starts = context.walk.plan.starts,
): Promise<OpenFetching & { guest: Guest }> {
  const { walk, notify, memory } = context;
  const settings = guestSettings(given, context.logins);
  const http = httpSettings(given);
  const inScope = context.commons?.inScope ?? ((url: string): boolean => walk.verdicts.scope.holdsHostOf(url));
  let transport = await openThreaded({ kind: "http", settings: http }, given.threads, context.backlog);
  if (given.render) {
    const { openRendering } = await import("../render/index.js");
    const credentialsFor = credentialChooser(settings, starts, inScope);
    transport = await openRendering(transport, given, { http, credentialsFor, notify });
  }
  const guest = asGuest(transport.visit, settings, {
    starts,
    notify,
    memory,
    ignoreParams: given.ignoreParam ?? [],
    inScope,
    ...context.commons,
  });
  const drops = watchDrops(guest.visit, answeredBefore(starts, walk));

  async function* list(origins: readonly string[], signal: AbortSignal): AsyncGenerator<string> {
    let short = false;
    yield* guest.sitemapUrls(origins, signal, async (url, outcome) => {
      if (!mayBeOutage(outcome)) return;
      short = true;
      await drops.failed(url, outcome, signal);
    });
    memory.set(LIST_SHORT, String(short));
  }

  return {
    guest,
    visit: drops.visit,
    list: given.sitemap ? list : undefined,
    listsAnew: given.retryBroken && memory.get(LIST_SHORT) === "true",
    close: () => transport.close(),
    // The guest holds a host to `concurrency`. The visits beyond it keep the connections busy while others wait to retry.
    width: 2 * settings.concurrency + 8,
    perHost: true,
    redirects: true,
  };
}

/** A page that a start URL led to in an earlier run of this crawl. */
function answeredBefore(starts: readonly string[], { ledger, verdicts }: Walk): string | undefined {
  // The scope cannot tell, as a twin has yet to join it.
  const siteOf = (url: string) => verdicts.scope.hostnameOf(url)?.replace(/^www\./, "");
  for (const start of starts) {
    let id = ledger.urls.find(start);
    for (let hops = 0; hops < MOST_HOPS && ledger.target(id) !== 0; hops++) id = ledger.target(id);
    if (ledger.state(id) === "ok" && siteOf(ledger.urls.text(id)) === siteOf(start)) return ledger.urls.text(id);
  }
  return undefined;
}

export const maxBodyOf = ({ maxBody }: Given): number => Math.ceil(maxBody ?? 64 * 2 ** 20);

export function httpSettings(given: Given): HttpSettings {
  const resolve = (given.resolve ?? []).map((line) => {
    const [host, address] = splitPair(line, "=");
    return [new URL(`http://${host}/`).hostname, unbracketed(address)];
  });
  const variable = (name: string): string | undefined =>
    process.env[name] || process.env[name.toUpperCase()] || undefined;
  return {
    read: { assets: given.assets ?? false, detail: given.check ?? false, ignoreParams: given.ignoreParam ?? [] },
    timeoutMs: given.timeout ?? 30_000,
    maxBodyBytes: maxBodyOf(given),
    userAgent: given.userAgent ?? `Mozilla/5.0 (compatible; sitetrie/${VERSION})`,
    resolve: Object.fromEntries(resolve),
    insecure: given.insecure ?? false,
    privateRanges: given.privateRanges,
    proxy: { http: variable("http_proxy"), https: variable("https_proxy"), bypass: variable("no_proxy") },
  };
}

export function guestSettings(given: Given, logins: GuestSettings["logins"]): GuestSettings {
  const headers = new Map<string, string>();
  for (const line of given.header ?? []) {
    const [name, value] = splitPair(line, ":");
    const earlier = headers.get(name);
    headers.set(name, earlier === undefined ? value : `${earlier}${name === "cookie" ? ";" : ","} ${value}`);
  }
  return {
    concurrency: given.concurrency ?? DEFAULT_CONCURRENCY,
    rateLimit: given.rateLimit ?? Infinity,
    retries: given.retries ?? 2,
    robots: given.robots ?? true,
    allowPrivate: given.allowPrivate ?? false,
    headers: Object.fromEntries(headers),
    logins,
  };
}
