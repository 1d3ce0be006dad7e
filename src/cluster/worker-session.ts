import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { hostnameOf } from "../core/origin.js";
import type { Scope } from "../core/scope.js";
import { isDownload, type Notify, type Transport } from "../core/visitor.js";
import type { Renderer, RequestHeaders } from "../fetch/fetcher.js";
import { type HttpStackContext, openHttpStack } from "../fetch/http-fetcher.js";
import type { MiddlewareStack } from "../fetch/middleware/index.js";
import { planOf } from "../options/walk.js";
import { ignore } from "../util/errors.js";
import { LruCache } from "../util/lru-cache.js";
import { SharedJar } from "./cookies.js";
import { createForwarder } from "./forward.js";
import type { WorkerJob } from "./job.js";
import { type Lease, Leases } from "./leases.js";
import { forCollector } from "./protocol.js";
import type { RequestSlots } from "./request-slots.js";
import { SharedGate } from "./shared-gate.js";
import { openShared, readShared, sharedRobots, sharedState, type WorkerContext } from "./shared-state.js";

const MAX_HOSTS_WITH_HEADERS = 10_000;

/** What the collector tells the workers once the start URLs are resolved. */
export interface ResolvedSeeds {
  readonly sites: ReturnType<Scope["serialize"]>;
  /** Pages that responded, with which a worker can probe for an outage. */
  readonly probeUrls: readonly string[];
}

/** A crawl as one worker runs it. */
export interface Assignment {
  readonly job: WorkerJob;
  readonly scope: Scope;
  readonly renderer: Renderer | undefined;
}

export interface SessionContext {
  readonly worker: Omit<WorkerContext, "signal">;
  readonly slots: RequestSlots;
  readonly notify: Notify;
  /** Called when the worker may have room for more tasks. */
  onCapacity(): void;
  /** Called when a task has its result. */
  onResult(): void;
}

/** One period of work on one crawl, with its own connections and caches. An error ends the session. */
export class WorkerSession {
  readonly gate: SharedGate;
  readonly leases: Leases;
  /** The tasks that are waiting to be run in isolation. */
  readonly suspects: Lease[] = [];
  readonly #context: SessionContext;
  readonly #assignment: Assignment;
  readonly #controller = new AbortController();
  readonly #fields: Map<string, string>;
  readonly #forward: ReturnType<typeof createForwarder>;
  /** Hosts that count as in scope because the collector sent tasks for them before the start URLs were resolved. */
  readonly #provisionalHosts = new Set<string>();
  /** The headers of the latest task for each host. They serve the requests that are no task, such as for robots.txt. */
  readonly #taskHeaders = new LruCache<RequestHeaders>(MAX_HOSTS_WITH_HEADERS, () => 1);
  readonly #visitors: Promise<MiddlewareStack & Transport>;
  #seeds: ResolvedSeeds | undefined;
  #loadingSeeds: Promise<void> | undefined;
  #taking: Promise<unknown> = Promise.resolve();
  #ending = false;
  #visits = 0;

  constructor(context: SessionContext, assignment: Assignment, fields: Map<string, string>) {
    const { slots, notify, onCapacity } = context;
    const { job, scope, renderer } = assignment;
    const worker: WorkerContext = { ...context.worker, signal: this.#controller.signal, fail: this.#fail };
    const jar = new SharedJar(worker, job.cookies);
    setMaxListeners(0, worker.signal);
    this.#context = context;
    this.#assignment = assignment;
    this.#fields = fields;
    this.#forward = createForwarder(scope, planOf(job.info));
    this.gate = new SharedGate(worker, slots, job.options, notify, onCapacity);
    this.leases = new Leases(worker, jar, onCapacity);
    const stack: HttpStackContext = {
      starts: job.info.starts,
      renderer,
      // A worker cannot see the queue, so an eighth of its visits so far stands in for the backlog.
      backlog: () => this.#visits / 8,
      gate: this.gate,
      robotsStore: sharedRobots(worker),
      state: sharedState(worker, fields),
      inScope: (url) => scope.includesHost(url) || this.#provisionalHosts.has(hostnameOf(url)),
      mayRequest: (url) => scope.classify(url) === "inside",
      jar,
      notify,
    };
    const headerFor = async (url: string): Promise<RequestHeaders> => this.#taskHeaders.get(hostnameOf(url)) ?? {};
    this.#visitors = openHttpStack(job.headersInTasks ? { ...job, headerFor } : job, stack);
    this.#visitors.catch(this.#fail);
    this.#applySeeds();
  }

  get mayHaveTasks(): boolean {
    return !this.#ending && this.leases.mayHaveTasks;
  }

  /** Leases up to `limit` tasks and starts them. */
  async take(limit: number): Promise<void> {
    this.#taking = this.leases.take(limit).then((leases) => {
      for (const lease of leases) {
        if (lease.suspect) this.suspects.push(lease);
        else this.#run(lease).catch(this.#fail);
      }
    }, this.#fail);
    await this.#taking;
  }

  /** Runs one suspect task. The caller ensures that nothing else is running, so a crash now is this task's fault. */
  async runIsolated(): Promise<void> {
    const lease = this.suspects.shift();
    try {
      if (!lease || this.#ending) return;
      if (await this.leases.isolate(lease)) await this.#run(lease);
      else this.leases.held.delete(lease);
      await this.leases.flush();
    } catch (error) {
      this.#fail(error);
    }
  }

  /** With `graceful`, the requests in flight finish first, so that none has to be repeated. */
  async end(graceful: boolean): Promise<void> {
    this.#ending = true;
    await this.gate.close();
    do await sleep(10);
    while (graceful && this.gate.active > 0);
    // The last response is still passing through the middleware.
    await sleep(10);
    this.#controller.abort();
    await this.#visitors.then(
      ({ close }) => close(),
      () => {},
    );
    await Promise.all([this.#taking, this.leases.flush(), this.gate.close()]);
    await this.leases.release();
  }

  readonly #fail = (error: unknown): void => {
    if (!this.#ending) this.#context.worker.fail(error);
  };

  async #run(lease: Lease): Promise<void> {
    const { task } = lease;
    const { url, downloadId, request } = task;
    const { visit, fetchFile } = await this.#visitors;
    if (task.seedsResolved && !this.#seeds) await this.#loadSeeds();
    if (!this.#seeds && !downloadId && !request?.external) this.#provisionalHosts.add(hostnameOf(url));
    if (request?.headers) this.#taskHeaders.set(hostnameOf(url), request.headers);
    const result = await (isDownload(request) && !request?.repeat ? fetchFile : visit)(
      url,
      this.#controller.signal,
      request,
    );
    this.leases.settle(lease, forCollector(result), this.#seeds ? this.#forward(task, result) : []);
    this.#visits++;
    this.#context.onResult();
  }

  #loadSeeds(): Promise<void> {
    const { broker, crawl, crawlKey } = this.#context.worker;
    this.#loadingSeeds ??= readShared(broker, crawl).then((fields) => {
      for (const [field, value] of openShared(crawlKey, fields)) this.#fields.set(field, value);
      this.#loadingSeeds = undefined;
      this.#applySeeds();
    });
    return this.#loadingSeeds;
  }

  #applySeeds(): void {
    const text = this.#fields.get("seeds");
    if (!text) return;
    const seeds: ResolvedSeeds = JSON.parse(text);
    this.#seeds = seeds;
    this.#assignment.scope.restore(seeds.sites);
    this.#visitors.then(({ outages }) => {
      for (const url of seeds.probeUrls) outages.addKnownPage(url);
    }, ignore);
  }
}
