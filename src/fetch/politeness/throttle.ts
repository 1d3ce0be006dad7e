const FIRST_GAP_MS = 12.5;
const MAX_GAP_MS = 2000;
/** A host that still refuses requests at this gap is unlikely to be limiting their rate, so the refusal is a strike. */
const STRIKE_GAP_MS = 1500;
const MAX_STRIKES = 3;
/** How long throttling stays suspended after `MAX_STRIKES`, and the gap that a refusal causes in that time. */
const SUSPENSION_MS = 60_000;
const SUSPENDED_GAP_MS = 10;

/** What the throttle did about a refusal, which is a 429 or 503 response. */
export type ThrottleAction = "slowed" | "paused" | "suspended" | "none";

/**
 * Finds the rate that a host accepts. A 429 or 503 doubles the gap between requests, and other responses shrink it.
 * Some pages return these statuses at any rate, and a few hundred of them would stall a crawl for hours. When slowing
 * down has not helped, throttling is therefore suspended for a while, and only each page's own retry waits.
 */
export class Throttle {
  gapMs = 0;
  pausedUntil = 0;
  #slowedAt = Number.NEGATIVE_INFINITY;
  #suspendedUntil = 0;
  #strikes = 0;
  /** The number of accepted requests since the last refusal. */
  #streak = 0;

  /** Returns the gap before a request. One that was refused before has few retries left, so its gap is longer. */
  gapBefore(throttledBefore: boolean): number {
    return throttledBefore ? Math.min(Math.max(2 * this.gapMs, FIRST_GAP_MS), MAX_GAP_MS) : this.gapMs;
  }

  accepted(sentAt: number): void {
    if (this.gapMs === 0 || sentAt < this.#slowedAt) return;
    // The gap shrinks slowly at first, to stay near a real limit, and then faster, in case the limit was lifted.
    this.gapMs *= 0.96 ** ++this.#streak;
    if (this.gapMs < 1) this.gapMs = this.#strikes = 0;
  }

  refused(sentAt: number, now: number, retryAfterMs: number, throttledBefore: boolean): ThrottleAction {
    if (now < this.#suspendedUntil) {
      this.gapMs = SUSPENDED_GAP_MS;
      return "none";
    }
    if (sentAt < this.#slowedAt) {
      // The request was sent before the last slowdown, so it says little about the new rate.
      this.gapMs = Math.min(this.gapMs + FIRST_GAP_MS, MAX_GAP_MS);
    } else {
      const consecutive = this.#streak === 0;
      // Consecutive refusals may be a temporary ban. Refusals among accepted requests are not caused by the rate.
      if (this.gapMs >= STRIKE_GAP_MS) this.#strikes += consecutive ? 1 : MAX_STRIKES;
      else if (consecutive && this.pausedUntil > this.#slowedAt) this.#strikes++;
      if (this.#strikes >= MAX_STRIKES) return this.#suspend(now);
      // If one page is refused repeatedly while others succeed, the problem is that page and not the rate.
      if (throttledBefore && !consecutive && retryAfterMs === 0) return "none";
      this.gapMs = Math.min(Math.max(2 * this.gapMs, FIRST_GAP_MS), MAX_GAP_MS);
      this.#slowedAt = now;
      this.#streak = 0;
    }
    if (retryAfterMs === 0) return "slowed";
    this.pausedUntil = Math.max(this.pausedUntil, now + retryAfterMs);
    return "paused";
  }

  #suspend(now: number): ThrottleAction {
    this.#suspendedUntil = now + SUSPENSION_MS;
    this.#strikes = 0;
    this.gapMs = SUSPENDED_GAP_MS;
    return "suspended";
  }
}
