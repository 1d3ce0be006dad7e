/** The requests that one worker may have in flight, over all hosts and crawls. */
export class RequestSlots {
  readonly size: number;
  used = 0;
  readonly #waiting = new Set<() => void>();

  constructor(size: number) {
    this.size = size;
  }

  /** Takes up to `most`. When there is none, `wake` is called once there is, and is handed it. */
  take(most: number, wake: () => void): number {
    const taken = Math.min(most, this.size - this.used);
    this.used += taken;
    if (taken === 0) this.#waiting.add(wake);
    return taken;
  }

  /** Those that wait come first, so that a busy host does not keep its slots for ever. */
  give(amount: number): void {
    let left = amount;
    for (const wake of this.#waiting) {
      if (left === 0) break;
      left--;
      this.#waiting.delete(wake);
      wake();
    }
    this.used -= left;
  }

  forget(wake: () => void): void {
    this.#waiting.delete(wake);
  }
}
