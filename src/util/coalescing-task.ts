/**
 * A task that runs on request, but never twice at once. All requests that arrive during a run are served by one more
 * run, so its batches grow as the load does.
 */
export class CoalescingTask {
  readonly #work: () => Promise<void>;
  readonly #onError: (error: unknown) => void;
  #running: Promise<void> | undefined;
  #due = false;

  constructor(work: () => Promise<void>, onError: (error: unknown) => void) {
    this.#work = work;
    this.#onError = onError;
  }

  /** Resolves when there is nothing left to do, or the work has failed. */
  readonly schedule = (): Promise<void> => {
    this.#due = true;
    this.#running ??= this.#run();
    return this.#running;
  };

  async #run(): Promise<void> {
    try {
      while (this.#due) {
        await new Promise(setImmediate);
        this.#due = false;
        await this.#work();
      }
    } catch (error) {
      this.#onError(error);
    } finally {
      this.#running = undefined;
    }
  }
}
