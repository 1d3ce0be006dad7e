/** A map that evicts the least recently used entries. Their total weight is at most about twice `capacity`. */
export class LruCache<V> {
  // The cache has two generations, because moving an entry to the end of one Map on every hit is slower.
  #young = new Map<string, V>();
  #old = new Map<string, V>();
  #weight = 0;
  readonly #capacity: number;
  readonly #weigh: (value: V) => number;

  constructor(capacity: number, weigh: (value: V) => number) {
    this.#capacity = capacity;
    this.#weigh = weigh;
  }

  get(key: string): V | undefined {
    const young = this.#young.get(key);
    if (young !== undefined) return young;
    const old = this.#old.get(key);
    if (old !== undefined) this.set(key, old);
    return old;
  }

  /** To change the weight of a value, set a new value. Mutating a cached one would make the total weight wrong. */
  set(key: string, value: V): void {
    const before = this.#young.get(key);
    this.#weight += this.#weigh(value) - (before === undefined ? 0 : this.#weigh(before));
    this.#young.set(key, value);
    this.#old.delete(key);
    if (this.#weight <= this.#capacity) return;
    this.#old = this.#young;
    this.#young = new Map();
    this.#weight = 0;
  }
}
