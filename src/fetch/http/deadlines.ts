export const MAX_TIMER_MS = 2 ** 31 - 1;

export interface PendingRequest {
  readonly signal: AbortSignal;
  /** Both callbacks must lead to a call of `Deadlines.delete`. */
  onTimeout(): void;
  onAbort(reason: unknown): void;
}

const now = (): number => process.uptime() * 1000;

/** Ends the requests that time out or are aborted. It uses one timer in all, and one listener for each signal. */
export class Deadlines {
  readonly #timeoutMs: number;
  /** All requests have the same timeout, so insertion order is also deadline order. */
  readonly #deadlines = new Map<PendingRequest, number>();
  /** The requests whose timeout is not running. */
  readonly #stopped = new Set<PendingRequest>();
  readonly #signals = new Map<AbortSignal, { users: number; readonly onAbort: () => void }>();
  #timer: NodeJS.Timeout | undefined;

  constructor(timeoutMs: number) {
    this.#timeoutMs = timeoutMs;
  }

  add(item: PendingRequest): void {
    const { signal } = item;
    this.#start(item);
    const subscription = this.#signals.get(signal);
    if (subscription) subscription.users++;
    else {
      const onAbort = () => {
        for (const other of this.#all()) if (other.signal === signal) other.onAbort(signal.reason);
      };
      this.#signals.set(signal, { users: 1, onAbort });
      signal.addEventListener("abort", onAbort);
    }
  }

  stop(item: PendingRequest): void {
    if (this.#deadlines.delete(item)) this.#stopped.add(item);
  }

  /** Gives a stopped request its whole timeout again. */
  restart(item: PendingRequest): void {
    if (this.#stopped.delete(item)) this.#start(item);
  }

  delete(item: PendingRequest): void {
    if (!this.#deadlines.delete(item)) this.#stopped.delete(item);
    if (this.#deadlines.size === 0) this.#timer?.unref();
    const subscription = this.#signals.get(item.signal);
    if (!subscription || --subscription.users > 0) return;
    this.#signals.delete(item.signal);
    item.signal.removeEventListener("abort", subscription.onAbort);
  }

  close(reason: unknown): void {
    for (const item of this.#all()) item.onAbort(reason);
    clearTimeout(this.#timer);
  }

  #all(): PendingRequest[] {
    return [...this.#deadlines.keys(), ...this.#stopped];
  }

  #start(item: PendingRequest): void {
    this.#deadlines.set(item, now() + this.#timeoutMs);
    if (!this.#timer) this.#wakeIn(this.#timeoutMs);
    else if (this.#deadlines.size === 1) this.#timer.ref();
  }

  #wakeIn(ms: number): void {
    this.#timer = setTimeout(() => this.#expire(), Math.min(Math.ceil(ms), MAX_TIMER_MS));
  }

  #expire(): void {
    this.#timer = undefined;
    for (const [item, deadline] of this.#deadlines) {
      const remainingMs = deadline - now();
      if (remainingMs > 0) {
        this.#wakeIn(remainingMs);
        break;
      }
      item.onTimeout();
    }
  }
}
