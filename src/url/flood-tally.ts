/** So many URLs of one pattern, and such a share of the visits since its first, make a flood. */
const FLOOD = 100;
const SHARE = 0.1;
const MAX_PATTERNS = 512;
const MAX_SAMPLES = 512;

/** What is known of the URLs that fit one pattern. */
class Pattern {
  count = 0;
  /** The URLs that speak for a flood. Each watcher has its own test. */
  suspect = 0;
  /** Nothing more is to be said of it. */
  closed = false;
  readonly values = new Set<number>();
  readonly pages = new Set<number>();
  readonly since: number;

  constructor(since: number) {
    this.since = since;
  }
}

/** Counts URLs by pattern, in bounded memory. */
export class Tally {
  visits = 0;
  readonly #patterns = new Map<string, Pattern>();

  count(key: string): Pattern {
    let pattern = this.#patterns.get(key);
    if (!pattern) {
      if (this.#patterns.size >= MAX_PATTERNS) this.#dropRare();
      pattern = new Pattern(this.visits);
      this.#patterns.set(key, pattern);
    }
    pattern.count++;
    return pattern;
  }

  floods(pattern: Pattern, amount: number): boolean {
    return !pattern.closed && amount >= FLOOD && amount >= SHARE * (this.visits - pattern.since);
  }

  #dropRare(): void {
    const rarestFirst = [...this.#patterns].sort((a, b) => a[1].count - b[1].count);
    for (const [key] of rarestFirst.slice(0, MAX_PATTERNS / 2)) this.#patterns.delete(key);
  }
}

/** Adds to a set that stops growing. False when it is full, so that its size says nothing. */
export function sample(set: Set<number>, hash: number): boolean {
  if (set.size < MAX_SAMPLES) set.add(hash);
  return set.size < MAX_SAMPLES;
}

/** FNV-1a, mixed at the end so that sums of hashes do not collide. */
export function hashOf(text: string, end = text.length): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < end; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 15), 0x85ebca6b);
  return hash ^ (hash >>> 13);
}
