/**
 * Work that runs when it is asked for, but never twice at once. What is asked during a run is done by one more run, so
 * calls to the engine grow into batches as it gets busy.
 */
export class CoalescingTask {
  readonly #work: () => Promise<void>;
  readonly #fail: (error: unknown) => void;
  #running: Promise<void> | undefined;
  #due = false;

  constructor(work: () => Promise<void>, fail: (error: unknown) => void) {
    this.#work = work;
    this.#fail = fail;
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
      this.#fail(error);
    } finally {
      this.#running = undefined;
    }
  }
}
