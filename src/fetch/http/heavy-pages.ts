const MAX_READERS = 2;
/** A parser that holds more than this has found several thousand distinct links. */
const MAX_HELD_BYTES = 512 * 1024;
/** While the limit is reached, any long page waits, before its parser has taken that much memory. */
const LONG_PAGE_BYTES = 256 * 1024;
/** A server may close a connection that is not read for much longer, so a page then proceeds all the same. */
const MAX_WAIT_MS = 10_000;

/**
 * Limits how many pages with very many links are read at a time. Each holds all its links until it ends, so memory
 * would otherwise grow with the concurrency.
 */
export class HeavyPages {
  readonly #readers = new Set<object>();
  readonly #waiting = new Map<object, () => void>();

  applies(heldBytes: number, readBytes: number): boolean {
    return heldBytes > MAX_HELD_BYTES || (readBytes > LONG_PAGE_BYTES && this.#readers.size >= MAX_READERS);
  }

  /** Returns a promise if `page` has to wait. Every page that enters must `leave`. */
  enter(page: object): Promise<void> | undefined {
    if (this.#readers.size < MAX_READERS) {
      this.#readers.add(page);
      return undefined;
    }
    return new Promise((resolve) => {
      const admit = (): void => {
        clearTimeout(timer);
        this.#waiting.delete(page);
        this.#readers.add(page);
        resolve();
      };
      const timer = setTimeout(admit, MAX_WAIT_MS);
      this.#waiting.set(page, admit);
    });
  }

  leave(page: object): void {
    this.#waiting.get(page)?.();
    this.#readers.delete(page);
    if (this.#readers.size < MAX_READERS) this.#waiting.values().next().value?.();
  }
}
