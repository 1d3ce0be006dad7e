import type { Mount } from "../core/graph.js";
import { type OpenVisitor, skipped, type Visitor } from "../core/visitor.js";
import type { Walk } from "../core/walk.js";
import { StaticHost } from "../fetch/folder/host.js";
import { folderVisitor } from "../fetch/folder/index.js";
import { withCookies, withCookieTest } from "../fetch/guest/cookies.js";
import { asGuest } from "../fetch/guest/index.js";
import { openThreaded } from "../fetch/pool/index.js";
import type { Given } from "../options/table.js";
import { draftOf, kindOfFile, lockFile, realPath, removeFile } from "../store/file.js";
import { mountOf } from "../url/mounts.js";
import { type FetchingContext, fetchOverHttp, guestSettings, httpSettings, type OpenFetching } from "./fetching.js";
import type { Request } from "./session.js";
import { compareSites } from "./shape.js";
import { reading } from "./stored.js";

/** Files under way. Enough that a message to a thread carries many. */
const LEAST_WIDTH = 128;

export const startOf = (mount: Mount): string => new StaticHost(mount).start();

export async function stampOf(mounts: readonly Mount[]): Promise<string> {
  return (await Promise.all(mounts.map((mount) => new StaticHost(mount).stamp()))).join();
}

/** A stored crawl of folders that have changed since describes a site that is no more, so it makes way. */
export function discardIfChanged(path: string, { info, hooks }: Request): void {
  if (kindOfFile(path) === "none") return;
  const stored = reading(path, (reader) => reader.info());
  if (stored.options.stamp === info.options.stamp) return;
  compareSites(path, stored, info);
  const unlock = lockFile(path);
  try {
    for (const file of [draftOf(path), realPath(path)]) removeFile(file);
  } finally {
    unlock();
  }
  hooks.onNote?.(`The files have changed since ${path} was written, so they are read anew.`);
}

/** Reads folders from the disk. HTTP is opened only when a URL that is none of theirs is requested. */
export async function fetchFromFolders(given: Given, context: FetchingContext): Promise<OpenFetching> {
  const { walk } = context;
  const hosts = (given.folders ?? []).map((mount) => new StaticHost(mount));
  const { read, maxBodyBytes } = httpSettings(given);
  const files = await openThreaded({ kind: "files", settings: { read, maxBodyBytes } }, given.threads, context.backlog);
  const starts = walk.plan.starts.filter((url) => !mountOf(hosts, url));
  const settings = guestSettings(given, context.logins);
  let http: Promise<OpenFetching> | undefined;
  const web = (): Promise<OpenFetching> => {
    http ??= fetchOverHttp(given, context, starts);
    return http;
  };
  const overHttp: Visitor = async (url, signal, request) => (await web()).visit(url, signal, request);

  async function* sitemapUrls(origins: readonly string[], signal: AbortSignal): AsyncGenerator<string> {
    const local = hosts.map(({ base }) => new URL(base).origin);
    const fromDisk = folderVisitor(hosts, read, files.visit, async () => skipped("external", "not in the folder"));
    const manners = { ...settings, robots: false, allowPrivate: true, rateLimit: Infinity };
    const guest = asGuest(fromDisk, manners, {
      ...context,
      starts,
      ignoreParams: read.ignoreParams,
      inScope: () => false,
    });
    // A folder is the root of its own sitemap, wherever it is published.
    const roots = hosts.map(({ base }) => base.slice(0, -1));
    yield* guest.sitemapUrls(roots, signal);
    const remote = origins.filter((origin) => !local.includes(origin));
    if (remote.length > 0) yield* (await web()).list?.(remote, signal) ?? [];
  }

  const plain = { visit: folderVisitor(hosts, read, files.visit, overHttp), close: () => files.close() };
  const pages = given.render ? await rendering(plain, hosts, given, context) : plain;
  return {
    visit: pages.visit,
    async *list(origins, signal) {
      if (!wasCut(walk)) for (const host of hosts) yield* host.unreached(settled(walk), (url) => isSettled(walk, url));
      if (given.sitemap) yield* sitemapUrls(origins, signal);
    },
    listsAnew: true,
    async close() {
      await Promise.all([pages.close(), http?.then((open) => open.close())]);
    },
    width: Math.max(LEAST_WIDTH, 2 * settings.concurrency + 8),
    perHost: true,
    redirects: true,
  };
}

/** Renders the folders' pages, whose own requests are then answered from the disk too. */
async function rendering(
  plain: OpenVisitor,
  hosts: readonly StaticHost[],
  given: Given,
  { notify }: FetchingContext,
): Promise<OpenVisitor> {
  const [{ openRendering }, { serveFile }] = await Promise.all([
    import("../render/index.js"),
    import("../fetch/folder/serve.js"),
  ]);
  const fromDisk = (url: string, most: number) => serveFile(hosts, url, most);
  const open = await openRendering(plain, given, { http: httpSettings(given), notify, fromDisk });
  // A page may set a cookie by script, and load itself again.
  const rendered = withCookieTest(withCookies(open.visit));
  return { visit: (url, ...rest) => (mountOf(hosts, url) ? rendered : plain.visit)(url, ...rest), close: open.close };
}

/** Behind a limit, nobody knows which files a link leads to. */
function wasCut({ tree }: Walk): boolean {
  for (let place = 0; place < tree.order.length; place++) {
    const refusal = tree.refusal(tree.order.get(place));
    if (refusal === "depth" || refusal === "limit") return true;
  }
  return false;
}

function* settled({ tree, ledger }: Walk): Generator<string> {
  for (let place = 0; place < tree.order.length; place++) yield ledger.urls.text(tree.order.get(place));
}

const isSettled = ({ tree, ledger }: Walk, url: string): boolean => tree.isSettled(ledger.urls.find(url));
