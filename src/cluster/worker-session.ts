import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { hostnameOf } from "../core/origin.js";
import type { Scope } from "../core/scope.js";
import type { Notify, Visitor } from "../core/visitor.js";
import type { FetchJob, Renderer } from "../fetch/fetcher.js";
import { type HttpStackContext, openHttpStack } from "../fetch/http-fetcher.js";
import { planOf } from "../options/walk.js";
import { SharedJar } from "./cookies.js";
import { forwarder } from "./forward.js";
import { type Lease, Leases } from "./leases.js";
import { withWitness } from "./outage.js";
import { encodeResult } from "./protocol.js";
import type { RequestSlots } from "./request-slots.js";
import { SharedGate } from "./shared-gate.js";
import { readShared, sharedMemory, sharedRobots, type WorkerContext } from "./shared-state.js";

/** What the collector tells the workers once the start URLs have landed. */
export interface ResolvedSeeds {
  readonly sites: ReturnType<Scope["serialize"]>;
  /** Start URLs that answered. */
  readonly witnesses: readonly string[];
}

/** A crawl as one worker runs it. */
export interface Assignment {
  readonly job: FetchJob;
  readonly scope: Scope;
  readonly renderer: Renderer | undefined;
}

export interface ShiftContext {
  readonly seat: Omit<WorkerContext, "signal">;
  readonly slots: RequestSlots;
  readonly notify: Notify;
  /** There may be room for more work. */
  changed(): void;
  /** A task has its result. */
  visited(): void;
}

/** A worker's stretch of work on one crawl, with one set of connections and caches. */
export class WorkerSession {
  readonly gate: SharedGate;
  readonly leases: Leases;
  /** Tasks that wait to be run alone. */
  readonly suspects: Lease[] = [];
  readonly #context: ShiftContext;
  readonly #assignment: Assignment;
  readonly #stopper = new AbortController();
  readonly #fields: Map<string, string>;
  readonly #forward: ReturnType<typeof forwarder>;
  /** Hosts that the collector holds to be in scope, though this worker does not know yet how the starts landed. */
  readonly #vouched = new Set<string>();
  readonly #visitors: Promise<{ page: Visitor; file: Visitor; close(): Promise<void> }>;
  #landing: ResolvedSeeds | undefined;
  #reading: Promise<void> | undefined;
  #taking: Promise<unknown> = Promise.resolve();
  #ending = false;
  #visits = 0;

  constructor(context: ShiftContext, assignment: Assignment, fields: Map<string, string>) {
    const { slots, notify, changed } = context;
    const { job, scope, renderer } = assignment;
    const seat: WorkerContext = { ...context.seat, signal: this.#stopper.signal, fail: this.#fail };
    const jar = new SharedJar(seat);
    setMaxListeners(0, seat.signal);
    this.#context = context;
    this.#assignment = assignment;
    this.#fields = fields;
    this.#forward = forwarder(scope, planOf(job.info).depth);
    this.gate = new SharedGate(seat, slots, job.options, notify, changed);
    this.leases = new Leases(seat, jar, changed);
    this.#land();
    const stack: HttpStackContext = {
      starts: job.info.starts,
      renderer,
      // A worker cannot see the queue, so an eighth of its visits so far stands in for the backlog.
      backlog: () => this.#visits / 8,
      gate: this.gate,
      robotsStore: sharedRobots(seat),
      state: sharedMemory(seat, fields),
      inScope: (url) => scope.includesHost(url) || this.#vouched.has(hostnameOf(url)),
      jar,
      notify,
    };
    this.#visitors = openHttpStack(job, stack).then(({ visit, fetchFile, close }) => {
      const watched = (inner: Visitor) => withWitness(inner, fetchFile, () => this.#landing?.witnesses ?? []);
      return { page: watched(visit), file: watched(fetchFile), close };
    });
    this.#visitors.catch(this.#fail);
  }

  get promising(): boolean {
    return !this.#ending && this.leases.promising;
  }

  /** Leases up to `most` tasks and starts them. */
  async take(most: number): Promise<void> {
    this.#taking = this.leases.take(most).then((leases) => {
      for (const lease of leases) {
        if (lease.suspect) this.suspects.push(lease);
        else this.#run(lease).catch(this.#fail);
      }
    }, this.#fail);
    await this.#taking;
  }

  /** The caller sees to it that nothing else runs, so that a death now is this task's doing. */
  async runAlone(): Promise<void> {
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

  /** With `gently`, the requests in flight are seen to their end first, so that none has to be made again. */
  async end(gently: boolean): Promise<void> {
    this.#ending = true;
    await this.gate.shut();
    do await sleep(10);
    while (gently && this.gate.active > 0);
    // The last answer is still on its way up through the visitors.
    await sleep(10);
    this.#stopper.abort();
    await this.#visitors.then(
      ({ close }) => close(),
      () => {},
    );
    await Promise.all([this.#taking, this.leases.flush(), this.gate.shut()]);
    await this.leases.release();
  }

  readonly #fail = (error: unknown): void => {
    if (!this.#ending) this.#context.seat.fail(error);
  };

  async #run(lease: Lease): Promise<void> {
    const { task } = lease;
    const { url, ticket, request } = task;
    const { page, file } = await this.#visitors;
    if (task.landed && !this.#landing) await this.#readLanding();
    if (!this.#landing && !ticket && !request?.external) this.#vouched.add(hostnameOf(url));
    const outcome = await (ticket ? file : page)(url, this.#stopper.signal, request);
    this.leases.settle(
      lease,
      encodeResult({ url, ticket, outcome }),
      this.#landing ? this.#forward(task, outcome) : [],
    );
    this.#visits++;
    this.#context.visited();
  }

  #readLanding(): Promise<void> {
    const { engine, crawl } = this.#context.seat;
    this.#reading ??= readShared(engine, crawl).then((fields) => {
      for (const [field, value] of fields) this.#fields.set(field, value);
      this.#reading = undefined;
      this.#land();
    });
    return this.#reading;
  }

  #land(): void {
    const text = this.#fields.get("landing");
    if (!text) return;
    this.#landing = JSON.parse(text) as ResolvedSeeds;
    this.#assignment.scope.restore(this.#landing.sites);
  }
}
