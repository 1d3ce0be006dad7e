const FIRST_GAP_MS = 12.5;
const MAX_GAP_MS = 2000;
/** A host that refuses at this gap is hardly counting requests. */
const AMPLE_GAP_MS = 1500;
const MAX_STRIKES = 3;
/** How long a host stays written off, and the gap that a refusal earns meanwhile. */
const FUTILE_MS = 60_000;
const FUTILE_GAP_MS = 10;

/** What a refusal led to. */
export type Reaction = "slowed" | "paused" | "written-off" | "none";

/**
 * Finds the rate that a host accepts: a 429 or 503 doubles the gap between requests, and good answers shrink it.
 * Some pages answer so at any rate. When going slowly has not helped, the host is written off for a while and each
 * page waits for itself alone; otherwise a few hundred such pages would hold a crawl for hours.
 */
export class Throttle {
  gapMs = 0;
  pausedUntil = 0;
  #slowedAt = Number.NEGATIVE_INFINITY;
  #futileUntil = 0;
  #strikes = 0;
  /** Good answers since the last refusal. */
  #streak = 0;

  /** The gap before a request. One that was refused before has few tries left, so it is given more room. */
  gapBefore(throttledBefore: boolean): number {
    return throttledBefore ? Math.min(Math.max(2 * this.gapMs, FIRST_GAP_MS), MAX_GAP_MS) : this.gapMs;
  }

  accepted(sentAt: number): void {
    if (this.gapMs === 0 || sentAt < this.#slowedAt) return;
    // Gently at first, to stay near a real limit; then faster, to get away from one that has been lifted.
    this.gapMs *= 0.96 ** ++this.#streak;
    if (this.gapMs < 1) this.gapMs = this.#strikes = 0;
  }

  refused(sentAt: number, now: number, askedMs: number, throttledBefore: boolean): Reaction {
    if (now < this.#futileUntil) {
      this.gapMs = FUTILE_GAP_MS;
      return "none";
    }
    if (sentAt < this.#slowedAt) {
      // It left before the last slowdown, so it says little about the new rate.
      this.gapMs = Math.min(this.gapMs + FIRST_GAP_MS, MAX_GAP_MS);
    } else {
      const unbroken = this.#streak === 0;
      // An unbroken run of refusals may be a ban that will end; refusals among good answers are not about the rate.
      if (this.gapMs >= AMPLE_GAP_MS) this.#strikes += unbroken ? 1 : MAX_STRIKES;
      else if (unbroken && this.pausedUntil > this.#slowedAt) this.#strikes++;
      if (this.#strikes >= MAX_STRIKES) return this.#writeOff(now);
      // One page that keeps refusing while others answer is that page's own trouble.
      if (throttledBefore && !unbroken && askedMs === 0) return "none";
      this.gapMs = Math.min(Math.max(2 * this.gapMs, FIRST_GAP_MS), MAX_GAP_MS);
      this.#slowedAt = now;
      this.#streak = 0;
    }
    if (askedMs === 0) return "slowed";
    this.pausedUntil = Math.max(this.pausedUntil, now + askedMs);
    return "paused";
  }

  #writeOff(now: number): Reaction {
    this.#futileUntil = now + FUTILE_MS;
    this.#strikes = 0;
    this.gapMs = FUTILE_GAP_MS;
    return "written-off";
  }
}
