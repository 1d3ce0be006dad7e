import { type ErrorCode, SitetrieError } from "../core/errors.js";
import type { Notify } from "../core/visitor.js";
import { count } from "../util/text.js";
import type { RegistryEntry } from "./broker.js";

/** Why a worker last gave its tasks back. */
export interface Fault {
  /** Tells it from the worker's earlier faults. */
  readonly serial: number;
  readonly code: ErrorCode;
  readonly message: string;
}

/** How long there is no worker before that is worth saying. */
const LONELY_MS = 2000;

/** The workers of a crawl, as the collector sees them. */
export class WorkerRegistry {
  readonly #notify: Notify;
  readonly #shown: string;
  readonly #leaseMs: number;
  /** Each live worker's last fault, with the number of results that had come when it was seen. */
  #live = new Map<string, { fault?: Fault; results: number }>();
  #emptySince: number | undefined = performance.now();
  #anyJoined = false;

  constructor(notify: Notify, shown: string, leaseMs: number) {
    this.#notify = notify;
    this.#shown = shown;
    this.#leaseMs = leaseMs;
  }

  get size(): number {
    return this.#live.size;
  }

  /** Tells of those that came and went. Throws when no worker is able to go on. */
  update(listed: readonly RegistryEntry[], results: number): void {
    const before = this.#live;
    const live = listed.filter(([, ageMs]) => ageMs < this.#leaseMs);
    const working = `${count(live.length, "worker")} at work`;
    this.#live = new Map();
    for (const [name, , value] of live) {
      const { fault }: { fault?: Fault } = JSON.parse(value);
      const known = before.get(name);
      const same = known && known.fault?.serial === fault?.serial;
      this.#live.set(name, same ? known : { fault, results });
      if (!known) this.#notify(`Worker ${name} joined: ${working}.`);
      if (fault && !same) this.#notify(`Worker ${name} gave its URLs back. ${fault.message}`);
    }
    for (const name of before.keys()) {
      if (this.#live.has(name)) continue;
      const how = listed.some(([other]) => other === name) ? "is lost, and its URLs go to the others" : "left";
      this.#notify(`Worker ${name} ${how}: ${working}.`);
    }
    this.#watchEmpty();
    const workers = [...this.#live.values()];
    const fault = workers.every((worker) => worker.fault && worker.results === results) && workers[0]?.fault;
    if (fault) throw new SitetrieError(fault.code, `No worker can go on. ${fault.message}`);
  }

  #watchEmpty(): void {
    if (this.#live.size > 0) {
      this.#anyJoined = true;
      this.#emptySince = performance.now();
    } else if (this.#emptySince !== undefined && performance.now() - this.#emptySince >= LONELY_MS) {
      this.#emptySince = undefined;
      const cause = this.#anyJoined ? "No worker is left" : "No worker has joined";
      this.#notify(`${cause}, and this command fetches nothing. Start one: sitetrie worker --cluster ${this.#shown}`);
    }
  }
}
