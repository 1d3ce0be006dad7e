import { type ErrorCode, SitetrieError } from "../core/errors.js";
import type { Notify } from "../core/visitor.js";
import { count } from "../util/text.js";
import type { RegistryEntry } from "./broker.js";
import type { CrawlKey } from "./crawl-key.js";
import { channelOf, keyOf } from "./protocol.js";
import { type CrawlAccess, PUBLIC_PREFIX, writeShared } from "./shared-state.js";

/** The error that last made a worker release its tasks. */
export interface WorkerError {
  /** Distinguishes this error from the worker's earlier ones. */
  readonly serial: number;
  readonly code: ErrorCode;
  readonly message: string;
}

/** A worker's entry in the registry. */
export interface Heartbeat {
  /** Present until the worker has the crawl's key. */
  readonly publicKey?: string;
  /** A sealed `WorkerError`. */
  readonly error?: string;
}

/** The field of the shared hash in which a worker finds the crawl's key. */
export const grantFieldOf = (publicKey: string): string => `${PUBLIC_PREFIX}grant ${publicKey}`;

/** Gives the crawl's key to the workers that ask for it. Workers do so too, so one can join while the collector is down. */
export async function grantKey(access: CrawlAccess, entries: readonly RegistryEntry[], leaseMs: number): Promise<void> {
  const { broker, crawl, crawlKey } = access;
  const grants = entries.flatMap(([, ageMs, value]) => {
    const { publicKey }: Heartbeat = JSON.parse(value);
    return publicKey && ageMs < leaseMs ? [[grantFieldOf(publicKey), crawlKey.grantTo(publicKey)]] : [];
  });
  if (grants.length === 0) return;
  await writeShared(access, Object.fromEntries(grants));
  await broker.run("publish", keyOf(crawl, 0), [channelOf(crawl, "workers"), "granted"]);
}

/** How long the crawl has no worker before the user is told. */
const NO_WORKER_NOTICE_MS = 2000;

/** The workers of a crawl, as the collector sees them. */
export class WorkerRegistry {
  readonly #notify: Notify;
  readonly #displayAddress: string;
  readonly #leaseMs: number;
  /** Each live worker's last error, and the number of results that had arrived when the error was first seen. */
  #live = new Map<string, { error?: WorkerError; results: number }>();
  #emptySince: number | undefined = performance.now();
  #anyJoined = false;

  constructor(notify: Notify, displayAddress: string, leaseMs: number) {
    this.#notify = notify;
    this.#displayAddress = displayAddress;
    this.#leaseMs = leaseMs;
  }

  get size(): number {
    return this.#live.size;
  }

  /** Reports the workers that joined or left. Throws when every worker has failed and no result has arrived since. */
  update(entries: readonly RegistryEntry[], crawlKey: CrawlKey, results: number): void {
    const before = this.#live;
    const live = entries.filter(([, ageMs]) => ageMs < this.#leaseMs);
    const total = `${count(live.length, "worker")} active`;
    this.#live = new Map();
    for (const [name, , value] of live) {
      const { error: sealed }: Heartbeat = JSON.parse(value);
      const error: WorkerError | undefined = sealed && JSON.parse(crawlKey.openText(sealed));
      const known = before.get(name);
      const same = known && known.error?.serial === error?.serial;
      this.#live.set(name, same ? known : { error, results });
      if (!known) this.#notify(`Worker ${name} joined: ${total}.`);
      if (error && !same) this.#notify(`Worker ${name} released its URLs. ${error.message}`);
    }
    for (const name of before.keys()) {
      if (this.#live.has(name)) continue;
      const event = entries.some(([other]) => other === name)
        ? "stopped responding, so its URLs are reassigned"
        : "left";
      this.#notify(`Worker ${name} ${event}: ${total}.`);
    }
    this.#reportIfEmpty();
    const workers = [...this.#live.values()];
    const error = workers.every((worker) => worker.error && worker.results === results) && workers[0]?.error;
    if (error) throw new SitetrieError(error.code, `No worker can continue. ${error.message}`);
  }

  #reportIfEmpty(): void {
    if (this.#live.size > 0) {
      this.#anyJoined = true;
      this.#emptySince = performance.now();
    } else if (this.#emptySince !== undefined && performance.now() - this.#emptySince >= NO_WORKER_NOTICE_MS) {
      this.#emptySince = undefined;
      const cause = this.#anyJoined ? "No worker is left" : "No worker has joined";
      const remedy = `Start one: sitetrie worker --cluster ${this.#displayAddress}`;
      this.#notify(`${cause}, and this command fetches nothing itself. ${remedy}`);
    }
  }
}
