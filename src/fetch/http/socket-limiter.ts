import type { Socket } from "node:net";
import { ignore } from "../../util/errors.js";
import { Semaphore } from "../../util/semaphore.js";
import { descriptorLimit, lowestFreeDescriptor } from "./descriptors.js";
import type { Attempt } from "./types.js";

/** A crawl does not come near a limit this high, so the descriptors are not checked. */
const AMPLE_LIMIT = 16_384;
/** Waiting is done by polling, because another thread or the host program may be the one to free a descriptor. */
const POLL_MS = 10;

/**
 * Fits the sockets to the process's limit on open files. A connection waits while half of the descriptors are in use.
 * The other half is left for the second address of each host, for files and threads, and for the host program.
 */
export class SocketLimiter {
  /** Whether a connection is waiting for a descriptor. */
  waiting = false;
  readonly #patienceMs: number;
  readonly #closeIdle: () => boolean;
  readonly #turn = new Semaphore(1);
  #open = 0;
  #exhaustedSince: number | undefined;

  /** `closeIdle` closes an idle connection, and returns false if there is none. */
  constructor(patienceMs: number, closeIdle: () => boolean) {
    this.#patienceMs = patienceMs;
    this.#closeIdle = closeIdle;
  }

  get hasRoom(): boolean {
    const limit = descriptorLimit();
    return limit >= AMPLE_LIMIT || lowestFreeDescriptor() < limit / 2;
  }

  track(socket: Socket): void {
    this.#open++;
    socket.once("close", () => this.#open--);
    socket.once("connect", () => (this.#exhaustedSince = undefined));
  }

  /** Calls `connect` when there is room. One socket is always allowed, so that a crawl makes progress. */
  async admit<Result>(attempt: Attempt, connect: () => Promise<Result>): Promise<Result> {
    if (descriptorLimit() >= AMPLE_LIMIT) return connect();
    const { connecting } = await this.#turn.run(async () => {
      while (!attempt.cancelled && this.#open > 0 && !this.hasRoom) await this.#makeRoom();
      const connecting = connect();
      connecting.catch(ignore);
      // A socket takes its descriptor on the next tick, and the next check must see that.
      await new Promise((resolve) => process.nextTick(resolve));
      return { connecting };
    });
    return connecting;
  }

  /** Waits after an EMFILE. It throws `error` once the shortage has lasted too long with no connection made. */
  backOff(attempt: Attempt, error: unknown): Promise<void> {
    return this.#turn.run(async () => {
      if (attempt.cancelled) throw error;
      await this.#makeRoom();
      if (this.#open > 0) return;
      this.#exhaustedSince ??= performance.now();
      if (performance.now() - this.#exhaustedSince > this.#patienceMs) throw error;
    });
  }

  async #makeRoom(): Promise<void> {
    this.waiting = true;
    await new Promise((resolve) => (this.#closeIdle() ? setImmediate(resolve) : setTimeout(resolve, POLL_MS)));
    this.waiting = false;
  }
}
