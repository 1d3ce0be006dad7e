/** Work on the content of pages that any thread can do. Its setup, items and results are plain data. */
export interface Job<Setup, Item, Result> {
  /** `api/content-worker.ts` finds the job by this. */
  readonly name: string;
  /** About how many bytes of HTML an item has. */
  sizeOf(item: Item): number;
  /** Each thread calls this once. A result must not depend on which batches its thread has had before. */
  start(setup: Setup): (batch: readonly Item[]) => Result;
}

export interface WorkerData {
  readonly name: string;
  readonly setup: unknown;
}
