/** Limits the requests that one worker has in flight, over all hosts and crawls. */
export class RequestSlots {
  readonly size: number;
  used = 0;
  readonly #waiting = new Set<() => void>();

  constructor(size: number) {
    this.size = size;
  }

  /** Takes up to `limit` slots. If none is free, `onSlot` is called later, and its caller then owns one slot. */
  take(limit: number, onSlot: () => void): number {
    const taken = Math.min(limit, this.size - this.used);
    this.used += taken;
    if (taken === 0) this.#waiting.add(onSlot);
    return taken;
  }

  /** Waiting hosts get the released slots first, so that a busy host cannot keep its slots for ever. */
  release(amount: number): void {
    let left = amount;
    for (const onSlot of this.#waiting) {
      if (left === 0) break;
      left--;
      this.#waiting.delete(onSlot);
      onSlot();
    }
    this.used -= left;
  }

  cancel(onSlot: () => void): void {
    this.#waiting.delete(onSlot);
  }
}
