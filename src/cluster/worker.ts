import { randomBytes } from "node:crypto";
import { hostname } from "node:os";
import type { Notify } from "../core/visitor.js";
import { CoalescingTask } from "../util/coalescing-task.js";
import { Broker, type RegistryEntry } from "./broker.js";
import { clusterError } from "./connect.js";
import { Membership, type WorkerResources } from "./membership.js";
import { CRAWLS, PROTOCOL_VERSION } from "./protocol.js";
import { RequestSlots } from "./request-slots.js";

export interface WorkerSettings {
  readonly address: string;
  /** The maximum number of requests in flight, over all hosts. */
  readonly slots: number;
  readonly notify: Notify;
  readonly signal?: AbortSignal;
  readonly local: WorkerResources["local"];
}

const POLL_MS = 1000;
/** How many tasks a worker keeps in flight or ready to send, for each of its slots. */
const READY_PER_SLOT = 1.5;
/** How many tasks it may hold for each slot, including those that are waiting for their host. */
const MAX_HELD_PER_SLOT = 8;

/** Works on every crawl in the broker until the signal aborts. */
export async function work({ address, slots, notify, signal, local }: WorkerSettings): Promise<void> {
  const broker = await Broker.open(address, notify, Infinity, signal);
  const worker = `${hostname().replace(/\s/g, "")}:${process.pid}:${randomBytes(2).toString("hex")}`;
  const memberships = new Map<string, Membership>();
  const incompatible = new Set<string>();
  let stopped = false;
  let fail: (error: unknown) => void = () => {};
  let stop = (): void => {};
  const ended = new Promise<void>((resolve, reject) => {
    [stop, fail] = [() => resolve(), reject];
  });
  const taker = new CoalescingTask(takeTasks, fail);
  const poller = new CoalescingTask(pollCrawls, fail);
  const resources: WorkerResources = {
    broker,
    worker,
    slots: new RequestSlots(slots),
    notify,
    local,
    onCapacity: taker.schedule,
  };
  let turn = 0;

  async function takeTasks(): Promise<void> {
    if (stopped) return;
    const sessions = [...memberships.values()].flatMap(({ session }) => session ?? []);
    const held = sessions.reduce((sum, { leases }) => sum + leases.held.size, 0);
    const suspects = sessions.reduce((sum, session) => sum + session.suspects.length, 0);
    if (suspects > 0) {
      if (held > suspects) return;
      await sessions.find((session) => session.suspects.length > 0)?.runIsolated();
    } else {
      const candidates = sessions.filter((session) => session.mayHaveTasks);
      if (candidates.length === 0) return;
      const ready = sessions.reduce((sum, { gate }) => sum + gate.demand, resources.slots.used);
      const room = Math.min(Math.ceil(READY_PER_SLOT * slots) - ready, MAX_HELD_PER_SLOT * slots - held);
      if (room <= 0) return;
      await candidates[turn++ % candidates.length].take(room);
    }
    taker.schedule();
  }

  async function pollCrawls(): Promise<void> {
    if (stopped) return;
    const entries = await broker.run<RegistryEntry[]>("crawlRegistry", CRAWLS);
    for (const [crawl, membership] of memberships) if (membership.left) memberships.delete(crawl);
    let versionError: string | undefined;
    for (const [crawl, ageMs, value] of stopped ? [] : entries) {
      const { protocol, leaseMs, keepMs } = JSON.parse(value);
      if (protocol !== PROTOCOL_VERSION) {
        if (ageMs > leaseMs) continue;
        const versions = `protocol version ${protocol}, but this worker uses ${PROTOCOL_VERSION}`;
        const cause = `A crawl at ${broker.displayAddress} uses ${versions}.`;
        versionError = `${cause} Install the same release of sitetrie on every machine.`;
        if (!incompatible.has(crawl) && memberships.size > 0) notify(versionError);
        incompatible.add(crawl);
      } else if (ageMs > keepMs) {
        if (performance.now() - broker.lastFailureAt > leaseMs) await broker.remove(crawl);
      } else if (!memberships.has(crawl) && !stopped) memberships.set(crawl, new Membership(resources, crawl, leaseMs));
    }
    if (versionError && memberships.size === 0) throw clusterError(versionError);
  }

  const timer = setInterval(poller.schedule, POLL_MS);
  signal?.addEventListener("abort", stop);
  if (signal?.aborted) stop();
  broker.subscribe(CRAWLS, poller.schedule).then(() => {
    notify(`Worker ${worker} is waiting for crawls at ${broker.displayAddress}`);
    poller.schedule();
  }, fail);
  try {
    await ended;
  } finally {
    stopped = true;
    clearInterval(timer);
    signal?.removeEventListener("abort", stop);
    broker.stopRetrying();
    await Promise.all([...memberships.values()].map((membership) => membership.leave(true)));
    broker.close();
  }
}
