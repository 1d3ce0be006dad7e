import { randomBytes } from "node:crypto";
import { hostname } from "node:os";
import type { Notify } from "../core/visitor.js";
import { CoalescingTask } from "../util/coalescing-task.js";
import { Broker, type RegistryEntry } from "./broker.js";
import { failed } from "./connect.js";
import { Membership, type Workplace } from "./membership.js";
import { CRAWLS, PROTOCOL } from "./protocol.js";
import { RequestSlots } from "./request-slots.js";

export interface WorkerSettings {
  readonly address: string;
  /** Requests in flight, over all hosts. */
  readonly slots: number;
  readonly notify: Notify;
  readonly signal?: AbortSignal;
  readonly local: Workplace["local"];
}

const LOOK_MS = 1000;
/** In slots: the tasks kept ready to send, and all that are held, those that wait for their host included. */
const READY = 1.5;
const HELD = 8;

/** Works on every crawl in the engine until the signal aborts. */
export async function work({ address, slots, notify, signal, local }: WorkerSettings): Promise<void> {
  const engine = await Broker.open(address, notify, Infinity, signal);
  const worker = `${hostname().replace(/\s/g, "")}:${process.pid}:${randomBytes(2).toString("hex")}`;
  const members = new Map<string, Membership>();
  const strangers = new Set<string>();
  let over = false;
  let fail: (error: unknown) => void = () => {};
  let stop = (): void => {};
  const ended = new Promise<void>((resolve, reject) => {
    [stop, fail] = [() => resolve(), reject];
  });
  const feeding = new CoalescingTask(feed, fail);
  const looking = new CoalescingTask(look, fail);
  const place: Workplace = {
    engine,
    worker,
    slots: new RequestSlots(slots),
    notify,
    local,
    changed: feeding.schedule,
  };
  let turn = 0;

  async function feed(): Promise<void> {
    if (over) return;
    const shifts = [...members.values()].flatMap(({ shift }) => shift ?? []);
    const held = shifts.reduce((sum, { leases }) => sum + leases.held.size, 0);
    const suspects = shifts.reduce((sum, shift) => sum + shift.suspects.length, 0);
    if (suspects > 0) {
      if (held > suspects) return;
      await shifts.find((shift) => shift.suspects.length > 0)?.runAlone();
    } else {
      const promising = shifts.filter((shift) => shift.promising);
      if (promising.length === 0) return;
      const ready = shifts.reduce((sum, { gate }) => sum + gate.demand, place.slots.used);
      const room = Math.min(Math.ceil(READY * slots) - ready, HELD * slots - held);
      if (room <= 0) return;
      await promising[turn++ % promising.length].take(room);
    }
    feeding.schedule();
  }

  async function look(): Promise<void> {
    if (over) return;
    const listed = await engine.run<RegistryEntry[]>("rollOfCrawls", CRAWLS);
    for (const [crawl, member] of members) if (member.left) members.delete(crawl);
    let foreign: string | undefined;
    for (const [crawl, ageMs, value] of over ? [] : listed) {
      const { protocol, leaseMs, keepMs } = JSON.parse(value);
      if (protocol !== PROTOCOL) {
        if (ageMs > leaseMs) continue;
        const cause = `A crawl at ${engine.shown} speaks protocol version ${protocol}, and this worker ${PROTOCOL}.`;
        foreign = `${cause} Install the same release of sitetrie on every machine.`;
        if (!strangers.has(crawl) && members.size > 0) notify(foreign);
        strangers.add(crawl);
      } else if (ageMs > keepMs) {
        if (performance.now() - engine.troubleAt > leaseMs) await engine.remove(crawl);
      } else if (!members.has(crawl) && !over) members.set(crawl, new Membership(place, crawl, leaseMs));
    }
    if (foreign && members.size === 0) throw failed(foreign);
  }

  const timer = setInterval(looking.schedule, LOOK_MS);
  signal?.addEventListener("abort", stop);
  if (signal?.aborted) stop();
  engine.listen(CRAWLS, looking.schedule).then(() => {
    notify(`Worker ${worker} is waiting for crawls at ${engine.shown}`);
    looking.schedule();
  }, fail);
  try {
    await ended;
  } finally {
    over = true;
    clearInterval(timer);
    signal?.removeEventListener("abort", stop);
    engine.stopWaiting();
    await Promise.all([...members.values()].map((member) => member.leave(true)));
    engine.close();
  }
}
