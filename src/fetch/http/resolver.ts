// Node runs getaddrinfo on libuv's thread pool, two calls at a time for the whole process. A call cannot be cancelled,
// and the process cannot exit until it returns. A library must not resize that pool, and c-ares does not obey
// nsswitch.conf. So lookups run in helper processes, which have large pools and can be killed.
import { Semaphore } from "../../util/semaphore.js";
import { MAX_TIMER_MS } from "./deadlines.js";
import { descriptorLimit } from "./descriptors.js";
import { LookupProcess } from "./lookup-process.js";
import { type LookupResult, systemLookup } from "./system-lookup.js";

/** The number of lookups that run at once. A small DNS forwarder drops queries if it gets many more. */
const MAX_ACTIVE = 64;
/** A lookup that takes longer than this no longer counts as active, so that it holds up no other. */
const STALLED_MS = 1000;
const MAX_HELPERS = 8;

/** The lookups in this process that have not returned, for all crawls. */
let lookupsInProcess = 0;
const threadPool = new Semaphore(2);

/** `primary` says that the host is the crawl's only site or its proxy, which is not worth a helper process. */
export type HostLookup = (host: string, primary: boolean) => Promise<LookupResult>;

/** Looks up hostnames with the system's resolver. A lookup's timeout starts when it leaves the queue. */
export class Resolver {
  readonly #timeoutMs: number;
  /** Each lookup takes up to two descriptors in its helper. */
  readonly #active = new Semaphore(Math.min(MAX_ACTIVE, Math.floor(descriptorLimit() / 4)));
  /** This bounds the active and the stalled lookups together. */
  readonly #running = new Semaphore(MAX_HELPERS * this.#active.size);
  readonly #helpers: LookupProcess[] = [];
  readonly #pending = new Map<string, Promise<LookupResult>>();
  readonly #timers = new Set<NodeJS.Timeout>();
  #closed = false;

  constructor(timeoutMs: number) {
    this.#timeoutMs = timeoutMs;
  }

  /** The promise may never settle once the resolver is closed. */
  readonly lookup: HostLookup = (host, primary) => {
    let result = this.#pending.get(host);
    if (result) return result;
    result = new Promise<LookupResult>((resolve) => {
      const lookup = { host, resolve };
      void (primary && lookupsInProcess === 0 ? this.#inProcess(lookup) : this.#inHelper(lookup));
    }).finally(() => this.#pending.delete(host));
    this.#pending.set(host, result);
    return result;
  };

  close(): void {
    this.#closed = true;
    for (const timer of this.#timers) clearTimeout(timer);
    for (const helper of this.#helpers) helper.close();
  }

  async #inProcess(lookup: PendingLookup): Promise<void> {
    lookupsInProcess++;
    await threadPool.run(() => this.#timed(lookup, systemLookup));
    lookupsInProcess--;
  }

  #inHelper(lookup: PendingLookup): Promise<void> {
    return this.#active.run(
      () =>
        new Promise((release) => {
          void this.#running.run(() => this.#runInHelper(lookup, release)).then(release);
        }),
    );
  }

  async #runInHelper(lookup: PendingLookup, onStalled: () => void): Promise<void> {
    if (this.#closed) return;
    let helper = this.#helpers.find(({ load }) => load < this.#active.size);
    if (!helper) {
      helper = new LookupProcess(this.#active.size);
      this.#helpers.push(helper);
    }
    helper.load++;
    await helper.ready;
    const timer = setTimeout(onStalled, STALLED_MS).unref();
    const answered = helper.alive && (await this.#timed(lookup, (host) => helper.lookup(host)));
    clearTimeout(timer);
    helper.load--;
    // Where a helper cannot run, as under a limit on processes, the results are still right but come more slowly.
    if (!answered) void this.#inProcess(lookup);
  }

  /** Resolves `lookup` with its result or its timeout, but returns only when `run` does. */
  async #timed(
    { host, resolve }: PendingLookup,
    run: (host: string) => Promise<LookupResult | undefined>,
  ): Promise<boolean> {
    if (this.#closed) return true;
    const timer = setTimeout(resolve, Math.min(this.#timeoutMs, MAX_TIMER_MS), "ETIMEDOUT");
    this.#timers.add(timer);
    const result = await run(host);
    clearTimeout(timer);
    this.#timers.delete(timer);
    if (result !== undefined) resolve(result);
    return result !== undefined;
  }
}

interface PendingLookup {
  readonly host: string;
  resolve(result: LookupResult): void;
}
