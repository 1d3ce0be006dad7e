import { hostnameOf } from "../core/origin.js";
import { CoalescingTask } from "../util/coalescing-task.js";
import type { Argument } from "./broker.js";
import type { SharedCookie, SharedJar } from "./cookies.js";
import { admission, everyPartition, keyOf, PARTITIONS, partitionOf, type Task } from "./protocol.js";
import { SUSPECT } from "./scripts.js";
import type { WorkerContext } from "./shared-state.js";

export interface Lease {
  readonly partition: number;
  readonly id: string;
  readonly task: Task;
  /** Workers have died while they held it. */
  readonly suspect: boolean;
}

type Entry = [id: string, fields: string[]];

interface Outbox {
  readonly results: [Lease, Buffer][];
  readonly links: Task[];
  readonly chore: CoalescingTask;
}

/** Few enough that the tasks of one host spread over the workers. */
const TASKS_A_TAKE = 8;
const LINKS_A_CALL = 2000;
/** Links wait this long for a result to travel with, or one page would cost a call to every partition. */
const GATHER_MS = 100;

/** The tasks of one crawl that a worker holds: how it gets them, keeps them, and is rid of them. */
export class Leases {
  readonly held = new Set<Lease>();
  readonly #seat: WorkerContext;
  readonly #jar: SharedJar;
  readonly #changed: () => void;
  readonly #outboxes: Outbox[];
  /** The partitions that may have tasks, in the order of their turns. */
  readonly #promising = new Set<number>();
  #gathering: NodeJS.Timeout | undefined;

  constructor(seat: WorkerContext, jar: SharedJar, changed: () => void) {
    this.#seat = seat;
    this.#jar = jar;
    this.#changed = changed;
    this.#outboxes = everyPartition().map((partition) => ({
      results: [],
      links: [],
      chore: new CoalescingTask(() => this.#send(partition), seat.fail),
    }));
    this.lookEverywhere();
  }

  get promising(): boolean {
    return this.#promising.size > 0;
  }

  look(partition: number): void {
    if (partition < PARTITIONS) this.#promising.add(partition);
  }

  /** From a random one on, or all workers would begin with the same hosts. */
  lookEverywhere(): void {
    const first = Math.floor(Math.random() * PARTITIONS);
    for (const step of everyPartition()) this.#promising.add((first + step) % PARTITIONS);
  }

  async take(most: number): Promise<Lease[]> {
    const takes: Promise<Lease[]>[] = [];
    let left = most;
    for (const partition of this.#promising) {
      if (left <= 0) break;
      this.#promising.delete(partition);
      takes.push(this.#takeFrom(partition, Math.min(left, TASKS_A_TAKE)));
      left -= TASKS_A_TAKE;
    }
    return (await Promise.all(takes)).flat();
  }

  async renew(): Promise<void> {
    const { engine, crawl, worker } = this.#seat;
    await this.#eachPartition((partition, ids) => engine.run("renew", keyOf(crawl, partition), [worker, ...ids]));
  }

  /** Marks a suspect as the one task of this worker. False when its lease is gone. */
  async isolate({ partition, id }: Lease): Promise<boolean> {
    return (await this.#seat.engine.run("alone", keyOf(this.#seat.crawl, partition), [id])) === 1;
  }

  /** Records a result, and forwards each link to the partition of its host. */
  settle(lease: Lease, result: Buffer, links: readonly Task[]): void {
    this.#outboxes[lease.partition].results.push([lease, result]);
    this.#outboxes[lease.partition].chore.schedule();
    for (const task of links) this.#outboxes[partitionOf(hostnameOf(task.url))].links.push(task);
    if (links.length > 0) this.#gathering ??= setTimeout(() => this.flush(), GATHER_MS);
  }

  async flush(): Promise<void> {
    clearTimeout(this.#gathering);
    this.#gathering = undefined;
    await Promise.all(this.#outboxes.map(({ chore }) => chore.schedule()));
  }

  /** Gives back what has no result, so that another worker takes it at once. */
  async release(): Promise<void> {
    const { engine, crawl } = this.#seat;
    await this.#eachPartition((partition, ids) => engine.run("release", keyOf(crawl, partition), ids));
  }

  async #takeFrom(partition: number, most: number): Promise<Lease[]> {
    const { engine, crawl, worker } = this.#seat;
    const args = [worker, most, this.#jar.stampOf(partition)];
    const [entries, cookies] = await engine.run<[Entry[], SharedCookie[]]>("take", keyOf(crawl, partition), args);
    if (entries.length === most) this.#promising.add(partition);
    this.#jar.receive(partition, cookies);
    return entries.map(([id, [, , , task, , strikes]]) => {
      const lease = { partition, id, task: JSON.parse(task), suspect: Number(strikes) >= SUSPECT };
      this.held.add(lease);
      return lease;
    });
  }

  /** A link that is lost between two partitions is no loss: the collector admits all that the walk needs. */
  async #send(partition: number): Promise<void> {
    const outbox = this.#outboxes[partition];
    const [results, links] = [outbox.results.splice(0), outbox.links.splice(0, LINKS_A_CALL)];
    if (results.length + links.length === 0) return;
    if (outbox.links.length > 0) outbox.chore.schedule();
    const args: Argument[] = [results.length];
    for (const [{ id, task }, result] of results) args.push(id, hostnameOf(task.url), result);
    for (const task of links) args.push(...admission(task));
    await this.#jar.sent;
    await this.#seat.engine.run("settle", keyOf(this.#seat.crawl, partition), args);
    for (const [lease] of results) this.held.delete(lease);
    if (results.length > 0) this.#changed();
  }

  async #eachPartition(step: (partition: number, ids: string[]) => Promise<unknown>): Promise<void> {
    const ids = everyPartition().map((): string[] => []);
    for (const { partition, id } of this.held) ids[partition].push(id);
    await Promise.allSettled(ids.map((some, partition) => some.length > 0 && step(partition, some)));
  }
}
