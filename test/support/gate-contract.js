// The behaviour that every `HostGate` must have. A overloadStatus machine only delays a permit, so no case sets a maximum time.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { until } from "./site.js";

const HOUR_MS = 3_600_000;
/** The shared gate goes by the broker's clock, which may drift slightly from the one that the tests read. */
const CLOCK_TOLERANCE_MS = 2;

/**
 * `openGate(settings, signal)` returns a new gate for `{ concurrency, rateLimit }`. Every request to that gate is made
 * with `signal`, as in a crawl.
 */
export function gateContract(openGate) {
  async function open(settings) {
    const controller = new AbortController();
    const { concurrency = 8, rateLimit = Infinity } = settings ?? {};
    const gate = await openGate({ concurrency, rateLimit }, controller.signal);
    onTestFinished(() => controller.abort());
    /** The names of the requests that got a permit, in order. */
    const granted = [];
    /** Resolves with the time of the permit. */
    function acquire(host, name = host) {
      const permit = Promise.resolve(gate.acquire(host, controller.signal, false)).then(() => {
        granted.push(name);
        return performance.now();
      });
      // Requests that are still waiting are aborted when the test ends.
      permit.catch(() => {});
      return permit;
    }
    const release = (host, result) =>
      gate.release(host, {
        sentAt: performance.now(),
        overloadStatus: 0,
        maxConcurrency: concurrency,
        retryAfterMs: 0,
        throttledBefore: false,
        ...result,
      });
    /** Waits for these permits, and then a little longer to see that no other follows. */
    async function expectGranted(...names) {
      await until(() => granted.length >= names.length);
      await sleep(50);
      expect(granted).toEqual(names);
    }
    return { gate, controller, granted, acquire, release, expectGranted };
  }

  test("allows `concurrency` requests to a host, and one more for each that ends", async () => {
    const { acquire, release, expectGranted } = await open({ concurrency: 2 });
    for (const name of [1, 2, 3, 4, 5]) acquire("a.test", name);
    await expectGranted(1, 2);
    release("a.test");
    await expectGranted(1, 2, 3);
    // A request that got no response frees its permit too.
    release("a.test", { overloadStatus: undefined });
    await expectGranted(1, 2, 3, 4);
  });

  test("keeps to a limit that congestion has lowered", async () => {
    const { acquire, release, expectGranted } = await open({ concurrency: 2 });
    for (const name of [1, 2, 3, 4]) acquire("a.test", name);
    await expectGranted(1, 2);
    release("a.test", { maxConcurrency: 1 });
    release("a.test", { maxConcurrency: 1 });
    await expectGranted(1, 2, 3);
  });

  test.each([
    ["the concurrency", { concurrency: 2 }],
    ["the rate limit", { rateLimit: 200 }],
  ])("grants the requests that wait for %s in FIFO order", async (_, settings) => {
    const { granted, acquire, release } = await open(settings);
    // Each request that ends adds another, which must not overtake those that are already waiting.
    let next = 0;
    async function request() {
      await acquire("a.test", next++);
      await sleep(1);
      release("a.test");
      if (next < 20) await request();
    }
    await Promise.all(Array.from({ length: 6 }, request));
    expect(granted).toEqual(Array.from({ length: 20 }, (_, name) => name));
  });

  test("does not let a host that is full, delayed or paused hold up another", async () => {
    const { gate, acquire, release, expectGranted } = await open({ concurrency: 1 });
    const hosts = ["full.test", "delayed.test", "paused.test"];
    gate.setCrawlDelay("delayed.test", HOUR_MS);
    for (const host of hosts) await acquire(host);
    release("delayed.test");
    release("paused.test", { overloadStatus: 429, retryAfterMs: HOUR_MS });
    for (const host of hosts) acquire(host);
    for (const name of [1, 2]) {
      await acquire("free.test", name);
      release("free.test");
    }
    await expectGranted(...hosts, 1, 2);
  });

  test("applies the rate limit to each host separately", async () => {
    const { acquire, expectGranted } = await open({ rateLimit: 1000 / HOUR_MS });
    await acquire("a.test");
    acquire("a.test");
    acquire("b.test");
    await expectGranted("a.test", "b.test");
  });

  test.each([
    ["the rate limit", 25, 0],
    ["Crawl-delay", Infinity, 40],
    ["the rate limit, when Crawl-delay is shorter", 25, 5],
    ["Crawl-delay, when the rate limit is higher", 200, 40],
  ])("spaces requests by %s", async (_, rateLimit, crawlDelayMs) => {
    const { gate, acquire } = await open({ rateLimit });
    gate.setCrawlDelay("a.test", crawlDelayMs);
    // Times count from the start, because a permit that is noticed late would make the next gap look short.
    const startedAt = performance.now();
    const times = await Promise.all(Array.from({ length: 5 }, () => acquire("a.test")));
    for (const [index, time] of times.entries()) {
      expect(time - startedAt).toBeGreaterThan(40 * index - CLOCK_TOLERANCE_MS);
    }
  });

  test.each([
    ["was already waiting", true],
    ["comes later", false],
  ])("holds a request that %s until Retry-After has passed", async (_, alreadyWaiting) => {
    const { acquire, release } = await open({ concurrency: 1 });
    await acquire("a.test");
    const waiting = alreadyWaiting ? acquire("a.test") : undefined;
    const pausedAt = performance.now();
    release("a.test", { overloadStatus: 429, retryAfterMs: 300 });
    await sleep(20);
    const grantedAt = await (waiting ?? acquire("a.test"));
    expect(grantedAt - pausedAt).toBeGreaterThan(300 - CLOCK_TOLERANCE_MS);
  });

  test("rejects waiting and later requests with the reason of the abort", async () => {
    const { gate, controller, acquire, release, expectGranted } = await open({ concurrency: 1 });
    gate.setCrawlDelay("delayed.test", HOUR_MS);
    await acquire("full.test");
    await acquire("delayed.test");
    release("delayed.test");
    const waiting = ["full.test", "full.test", "delayed.test"].map((host) => acquire(host));
    await expectGranted("full.test", "delayed.test");
    const reason = new Error("stopped");
    controller.abort(reason);
    release("full.test");
    for (const permit of [...waiting, acquire("free.test")]) await expect(permit).rejects.toBe(reason);
  });
}
