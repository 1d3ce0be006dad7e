/** Lets a fixed number of tasks run at once, in the order of their arrival. */
export class Semaphore {
  readonly size: number;
  #free: number;
  readonly #waiting: { readonly count: number; admit(): void }[] = [];

  constructor(size: number) {
    this.size = size;
    this.#free = size;
  }

  /** The task takes `count` permits, so it runs alone if `count` equals `size`. */
  async run<Result>(task: () => Promise<Result>, count = 1): Promise<Result> {
    await new Promise<void>((admit) => {
      this.#waiting.push({ count, admit });
      this.#admit();
    });
    try {
      return await task();
    } finally {
      this.#free += count;
      this.#admit();
    }
  }

  #admit(): void {
    for (let next = this.#waiting[0]; next && next.count <= this.#free; next = this.#waiting[0]) {
      this.#waiting.shift();
      this.#free -= next.count;
      next.admit();
    }
  }
}
