import { once, setMaxListeners } from "node:events";
import { Frontier } from "../core/frontier.js";
import { bareHostnameOf, hostnameOf } from "../core/origin.js";
import { visitsPerHost } from "../fetch/fetcher.js";
import { openHttpStack } from "../fetch/http-fetcher.js";
import type { RedirectRow } from "../model/redirect-rows.js";
import type { RedirectEntry } from "../options/redirect-entries.js";
import { connectHooks } from "./hooks.js";
import type { CrawlJob } from "./job.js";
import { RedirectTracer } from "./redirect-tracer.js";
import { judge } from "./redirect-verdict.js";

/** Requests the old URLs of a map, which are the job's start URLs, and returns a row for each entry in their order. */
export async function runRedirectMap(entries: readonly RedirectEntry[], job: CrawlJob): Promise<RedirectRow[]> {
  const { hooks, options, info } = job;
  hooks.signal?.throwIfAborted();
  const controller = new AbortController();
  const { signal } = controller;
  setMaxListeners(0, signal);
  const frontier = new Frontier(visitsPerHost(options.concurrency));
  for (const [at, { url }] of entries.entries()) frontier.add(at + 1, hostnameOf(url));
  // The hosts of expected URLs are left out, because a map may send a page to someone else's site.
  const sites = new Set(info.starts.map(bareHostnameOf));
  const inScope = (url: string): boolean => sites.has(bareHostnameOf(url));
  const stack = await openHttpStack(
    // Ignored parameters only matter to the comparison. They are still sent, and still shown.
    { ...job, options: { ...options, ignoreParam: [] } },
    {
      starts: info.starts,
      inScope,
      notify: (note) => hooks.onNote?.(note),
      state: new Map<string, string>(),
      // Without bodies to parse, threads would only cost memory.
      backlog: () => 0,
      allowMoreVisits: (host, visits) => frontier.allowMore(host, visits),
      renderer: undefined,
    },
  );
  const tracer = new RedirectTracer(stack.visit, inScope, signal);
  const rows = new Array<RedirectRow>(entries.length);
  // The run ends when the controller aborts, with the last row or with an error.
  const ended = once(signal, "abort");
  const fail = (error: unknown): void => controller.abort(error);
  let [done, errors] = [0, 0];

  async function checkRow(id: number, host: string): Promise<void> {
    const entry = entries[id - 1];
    rows[id - 1] = judge(entry, await tracer.trace(entry.url), options.ignoreParam);
    if (rows[id - 1].result !== "ok") errors++;
    frontier.release(host);
    if (++done === entries.length) controller.abort();
    else dispatch();
  }

  function dispatch(): void {
    if (!signal.aborted) frontier.dispatch((id, host) => void checkRow(id, host).catch(fail));
  }

  const disconnect = connectHooks(hooks, controller, () => ({ done, errors, queued: entries.length - done }));
  try {
    hooks.signal?.throwIfAborted();
    dispatch();
    await ended;
    if (done < entries.length) throw signal.reason;
    return rows;
  } finally {
    disconnect();
    controller.abort();
    await stack.close();
  }
}
