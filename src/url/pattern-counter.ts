/** A pattern is a flood once it has this many URLs, and this share of the visits since its first URL. */
const MIN_FLOOD_URLS = 100;
const MIN_FLOOD_SHARE = 0.1;
const MAX_PATTERNS = 512;
const MAX_SAMPLES = 512;

/** The statistics of the URLs that match one pattern. */
class Pattern {
  count = 0;
  /** The number of URLs that suggest a flood. Each detector has its own test. */
  suspect = 0;
  /** The pattern has been reported or ruled out. */
  dismissed = false;
  readonly values = new Set<number>();
  readonly pages = new Set<number>();
  readonly firstVisit: number;

  constructor(firstVisit: number) {
    this.firstVisit = firstVisit;
  }
}

/** Counts URLs by pattern, in bounded memory. */
export class PatternCounter {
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

  isFlood(pattern: Pattern, amount: number): boolean {
    return (
      !pattern.dismissed && amount >= MIN_FLOOD_URLS && amount >= MIN_FLOOD_SHARE * (this.visits - pattern.firstVisit)
    );
  }

  #dropRare(): void {
    const rarestFirst = [...this.#patterns].sort((a, b) => a[1].count - b[1].count);
    for (const [key] of rarestFirst.slice(0, MAX_PATTERNS / 2)) this.#patterns.delete(key);
  }
}

/** Adds a hash to a bounded set. Returns false once the set is full, when its size is no longer a true count. */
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
