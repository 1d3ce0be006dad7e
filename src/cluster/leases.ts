import { hostnameOf } from "../core/origin.js";
import type { VisitResult } from "../core/visitor.js";
import { encodeResults } from "../core/wire.js";
import { CoalescingTask } from "../util/coalescing-task.js";
import type { Argument } from "./broker.js";
import type { SharedCookie, SharedJar } from "./cookies.js";
import {
  admissionArgs,
  allPartitions,
  type CrawlTask,
  decodeTask,
  keyOf,
  PARTITIONS,
  partitionOf,
  tagOf,
} from "./protocol.js";
import { SUSPECT_AFTER_CRASHES } from "./scripts.js";
import type { WorkerContext } from "./shared-state.js";

export interface Lease {
  readonly partition: number;
  readonly id: string;
  readonly task: CrawlTask;
  /** Workers have crashed while they held this task, so it must be run in isolation. */
  readonly suspect: boolean;
  hasResult: boolean;
}

type StreamEntry = [id: Buffer, fields: Buffer[]];

interface Outbox {
  readonly results: [Lease, VisitResult][];
  readonly links: CrawlTask[];
  readonly sender: CoalescingTask;
}

/** The limit is low so that the tasks of one host are spread over the workers. */
const MAX_TASKS_PER_TAKE = 8;
const MAX_LINKS_PER_CALL = 2000;
/** Results are sealed together, which costs little more than sealing one. A batch ends once it has this size. */
const BATCH_BYTES = 1 << 20;
/** Links wait this long to be sent along with a result. Otherwise one page would cost a call to every partition. */
const LINK_BATCH_MS = 100;

/** Takes, renews, settles and releases the tasks that a worker holds in one crawl. */
export class Leases {
  readonly held = new Set<Lease>();
  readonly #context: WorkerContext;
  readonly #jar: SharedJar;
  readonly #onCapacity: () => void;
  readonly #outboxes: Outbox[];
  /** The partitions that may have tasks, in the order in which they will be polled. */
  readonly #readyPartitions = new Set<number>();
  #batchTimer: NodeJS.Timeout | undefined;

  constructor(context: WorkerContext, jar: SharedJar, onCapacity: () => void) {
    this.#context = context;
    this.#jar = jar;
    this.#onCapacity = onCapacity;
    this.#outboxes = allPartitions().map((partition) => ({
      results: [],
      links: [],
      sender: new CoalescingTask(() => this.#send(partition), context.fail),
    }));
    this.markAllReady();
  }

  get mayHaveTasks(): boolean {
    return this.#readyPartitions.size > 0;
  }

  markReady(partition: number): void {
    if (partition < PARTITIONS) this.#readyPartitions.add(partition);
  }

  /** It starts at a random partition, because otherwise all workers would begin with the same hosts. */
  markAllReady(): void {
    const first = Math.floor(Math.random() * PARTITIONS);
    for (const offset of allPartitions()) this.#readyPartitions.add((first + offset) % PARTITIONS);
  }

  async take(limit: number): Promise<Lease[]> {
    const takes: Promise<Lease[]>[] = [];
    let left = limit;
    for (const partition of this.#readyPartitions) {
      if (left <= 0) break;
      this.#readyPartitions.delete(partition);
      takes.push(this.#takeFrom(partition, Math.min(left, MAX_TASKS_PER_TAKE)));
      left -= MAX_TASKS_PER_TAKE;
    }
    return (await Promise.all(takes)).flat();
  }

  /** Returns false if a task that has no result yet has been given to another worker. */
  async renew(): Promise<boolean> {
    const { broker, crawl, worker } = this.#context;
    let kept = true;
    await this.#eachPartition(async (partition, ids) => {
      const ended = new Set(await broker.run<string[]>("renew", keyOf(crawl, partition), [worker, ...ids]));
      for (const lease of ended.size > 0 ? this.held : [])
        if (lease.partition === partition && !lease.hasResult && ended.has(lease.id)) kept = false;
    });
    return kept;
  }

  /** Records that a suspect task is about to run in isolation. Returns false if its lease has been lost. */
  async isolate({ partition, id }: Lease): Promise<boolean> {
    return (await this.#context.broker.run("isolate", keyOf(this.#context.crawl, partition), [id])) === 1;
  }

  /** Records a result, and forwards each link to the partition of its host. */
  settle(lease: Lease, result: VisitResult, links: readonly CrawlTask[]): void {
    lease.hasResult = true;
    this.#outboxes[lease.partition].results.push([lease, result]);
    this.#outboxes[lease.partition].sender.schedule();
    for (const task of links) this.#outboxes[partitionOf(hostnameOf(task.url))].links.push(task);
    if (links.length > 0) this.#batchTimer ??= setTimeout(() => this.flush(), LINK_BATCH_MS);
  }

  async flush(): Promise<void> {
    clearTimeout(this.#batchTimer);
    this.#batchTimer = undefined;
    await Promise.all(this.#outboxes.map(({ sender }) => sender.schedule()));
  }

  /** Returns the tasks that have no result to the queue, so that another worker can take them at once. */
  async release(): Promise<void> {
    const { broker, crawl } = this.#context;
    await this.#eachPartition((partition, ids) => broker.run("release", keyOf(crawl, partition), ids));
  }

  async #takeFrom(partition: number, limit: number): Promise<Lease[]> {
    const { broker, crawl, crawlKey, worker } = this.#context;
    const args = [worker, limit, this.#jar.cursorOf(partition)];
    const [entries, cookies] = await broker.run<[StreamEntry[], SharedCookie[]]>(
      "take",
      keyOf(crawl, partition),
      args,
      true,
    );
    if (entries.length === limit) this.#readyPartitions.add(partition);
    this.#jar.receive(partition, cookies);
    return entries.map(([id, [, , , task, , crashes]]) => {
      const suspect = Number(String(crashes)) >= SUSPECT_AFTER_CRASHES;
      const lease = { partition, id: String(id), task: decodeTask(crawlKey, task), suspect, hasResult: false };
      this.held.add(lease);
      return lease;
    });
  }

  /** Losing a forwarded link is harmless, because the collector admits every URL that the walk needs. */
  async #send(partition: number): Promise<void> {
    const outbox = this.#outboxes[partition];
    const { broker, crawl, crawlKey } = this.#context;
    const [results, links] = [takeBatch(outbox.results), outbox.links.splice(0, MAX_LINKS_PER_CALL)];
    if (results.length + links.length === 0) return;
    if (outbox.results.length + outbox.links.length > 0) outbox.sender.schedule();
    const tagged = results.map(([{ task }, result]) => ({ tag: tagOf(task), result }));
    const args: Argument[] = [results.length, results.length > 0 ? crawlKey.seal(encodeResults(tagged)) : ""];
    for (const [{ id, task }] of results) args.push(id, hostnameOf(task.url));
    for (const task of links) args.push(...admissionArgs(crawlKey, task));
    await this.#jar.sent;
    await broker.run("settle", keyOf(crawl, partition), args);
    for (const [lease] of results) this.held.delete(lease);
    if (results.length > 0) this.#onCapacity();
  }

  async #eachPartition(call: (partition: number, ids: string[]) => Promise<unknown>): Promise<void> {
    const ids = allPartitions().map((): string[] => []);
    for (const { partition, id } of this.held) ids[partition].push(id);
    await Promise.allSettled(ids.map((held, partition) => held.length > 0 && call(partition, held)));
  }
}

function takeBatch(results: Outbox["results"]): Outbox["results"] {
  let count = 0;
  for (let bytes = 0; count < results.length && bytes < BATCH_BYTES; count++) {
    const { record, response } = results[count][1];
    bytes += record.links.byteLength + (record.facts.content?.length ?? 0) + (response?.body?.length ?? 0);
  }
  return results.splice(0, count);
}
