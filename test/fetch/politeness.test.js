// These tests wait for minutes, so they simulate the clock and the site. middleware.test.js uses real servers.
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { NO_LINKS } from "../../dist/core/links.js";
import { applyMiddleware } from "../../dist/fetch/middleware/index.js";
import { flatten } from "../support/results.js";

beforeEach(() => {
  vi.useFakeTimers();
  let seed = 1;
  vi.spyOn(Math, "random").mockImplementation(() => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  });
});
afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

const pages = (amount, host = "a.test") => Array.from({ length: amount }, (_, i) => `http://${host}/${i}`);
const gaps = (hits) => hits.slice(1).map((hit, i) => hit.at - hits[i].at);

/** `respond` returns a status or the fields of a result. Each response takes 5 ms by default. */
function simulate(respond, settings = {}) {
  const run = { hits: [], notes: [], busiest: 0, stop: new AbortController() };
  const began = performance.now();
  const tries = new Map();
  let active = 0;
  async function transport(url) {
    tries.set(url, (tries.get(url) ?? 0) + 1);
    const hit = { url, at: performance.now() - began, tries: tries.get(url) };
    run.hits.push(hit);
    run.busiest = Math.max(run.busiest, ++active);
    const reply = respond(hit);
    const { takes = 5, retryAfter, body, message, ...fields } = typeof reply === "number" ? { status: reply } : reply;
    await new Promise((resolve) => setTimeout(resolve, takes));
    active--;
    const state = fields.status === 200 ? "ok" : fields.status === 429 ? "blocked" : "broken";
    const record = { state, reason: state === "ok" ? undefined : "http", links: NO_LINKS, facts: {}, ...fields };
    const headers = retryAfter === undefined ? [] : ["retry-after", retryAfter];
    return { record, response: fields.status && { status: fields.status, headers, body }, message };
  }
  const defaults = {
    concurrency: 8,
    rateLimit: Infinity,
    timeout: 30_000,
    outageWait: 30_000,
    deadHost: [],
    retries: 2,
    robots: false,
    allowPrivate: true,
  };
  const context = { starts: [], notify: (note) => run.notes.push(note) };
  const stack = applyMiddleware(transport, { ...defaults, ...settings }, context);
  run.visit = (url) => stack.visit(url, run.stop.signal).then(flatten);
  /** Keeps 24 visits in flight, as the scheduler does. */
  run.crawl = async (urls) => {
    const results = [];
    let next = 0;
    const worker = async () => {
      for (let at = next++; at < urls.length; at = next++) results[at] = await run.visit(urls[at]);
    };
    await Promise.all([...Array.from({ length: 24 }, worker), vi.runAllTimersAsync()]);
    return { results, lost: results.filter(({ state }) => state !== "ok").length, took: performance.now() - began };
  };
  return run;
}

function tokenBucket(perSecond, status) {
  let [tokens, last] = [3, 0];
  return ({ at }) => {
    tokens = Math.min(3, tokens + ((at - last) * perSecond) / 1000);
    last = at;
    if (tokens < 1) return status;
    tokens--;
    return 200;
  };
}

describe("throttling", () => {
  test("keeps to the concurrency, first come first served", async () => {
    const run = simulate(({ url }) => ({ status: 200, takes: url.length * 3 }), { concurrency: 3 });
    await run.crawl(pages(200));
    expect(run.busiest).toBe(3);
    expect(run.hits.map(({ url }) => url)).toEqual(pages(200));
  });

  test.each([0.5, 20, 2000])("keeps to a limit of %d requests a second, and reaches it", async (rateLimit) => {
    const run = simulate(() => ({ status: 200, takes: 1 }), { rateLimit });
    await run.crawl(pages(201));
    expect(run.hits.at(-1).at / (200_000 / rateLimit)).toBeCloseTo(1, 1);
  });

  test("counts ports and schemes as one host, and lets other hosts pass a paused one", async () => {
    const run = simulate(({ at, url }) => (at === 0 && url.includes("a.") ? { status: 429, retryAfter: "9" } : 200));
    run.visit("http://a.test/");
    await vi.advanceTimersByTimeAsync(10);
    await run.crawl(["https://a.test:8443/", ...pages(50, "b.test")]);
    const late = run.hits.filter(({ at }) => at >= 9000).map(({ url }) => url);
    expect(late.sort()).toEqual(["http://a.test/", "https://a.test:8443/"]);
    expect(run.notes).toContain("a.test returned 429 and asks for a pause: waiting 9 s.");
  });

  test("remembers a pause while thousands of other hosts come and go", async () => {
    const run = simulate(({ at }) => (at === 0 ? { status: 429, retryAfter: "100" } : 200), { retries: 0 });
    await run.crawl(["http://a.test/"]);
    await run.crawl([...Array.from({ length: 3000 }, (_, i) => `http://h${i}.test/`), "http://a.test/next"]);
    expect(run.hits.at(-1)).toMatchObject({ url: "http://a.test/next", at: 100_005 });
  });

  test.each([
    ["2", 2000],
    ["2, 2", 2000],
    ["45", 30_000],
  ])("obeys Crawl-delay: %s, up to the cap", async (value, gap) => {
    const body = Buffer.from(`User-agent: *\nCrawl-delay: ${value}`);
    const run = simulate(() => ({ status: 200, body }), { robots: true });
    await run.crawl(pages(3));
    expect(gaps(run.hits)).toEqual([gap, expect.closeTo(gap, -1), expect.closeTo(gap, -1)]);
    expect(run.notes).toEqual([expect.stringContaining("between requests")]);
  });

  test("cancels queued and sleeping visits on the signal, and leaves no timer", async () => {
    const run = simulate(() => ({ status: 503, retryAfter: "60" }), { concurrency: 2 });
    const visits = Promise.allSettled(pages(30).map(run.visit));
    await vi.advanceTimersByTimeAsync(100);
    run.stop.abort("stop");
    expect(await visits).toEqual(Array(30).fill({ status: "rejected", reason: "stop" }));
    expect(vi.getTimerCount()).toBe(0);
  });
});

describe("an overloaded host", () => {
  test.each([
    [1, 429],
    [10, 503],
    [100, 429],
  ])("with room for %d requests a second loses no page, and is not crawled much slower", async (rate, status) => {
    const run = simulate(tokenBucket(rate, status));
    const { lost, took } = await run.crawl(pages(400));
    expect(lost).toBe(0);
    expect(run.hits.length).toBeLessThan(400 * 1.3);
    expect(took).toBeLessThan((3 * 400_000) / rate);
  });

  test.each([1000, 4000])("for %d ms loses no page, and gets the full rate back", async (ms) => {
    const run = simulate(({ at }) => (at < ms ? 429 : 200));
    const { lost, took } = await run.crawl(pages(1000));
    expect(lost).toBe(0);
    expect(run.hits.filter(({ at }) => at < ms).length).toBeLessThan(20);
    expect(took).toBeLessThan(ms + 16_000);
    expect(run.hits.at(-1).at - run.hits.at(-101).at).toBeLessThan(100);
  });

  const number = ({ url }) => Number(url.split("/").pop());
  test.each([
    ["every page, always", () => 503, 300, 30],
    ["every page, with Retry-After", () => ({ status: 429, retryAfter: "1" }), 300, 40],
    ["every other page", (hit) => (number(hit) % 2 ? 429 : 200), 150, 30],
    ["every tenth page", (hit) => (number(hit) % 10 ? 200 : 503), 30, 20],
    ["each page once", ({ tries }) => (tries === 1 ? 503 : 200), 0, 25],
    ["each page once, with Retry-After", ({ tries }) => (tries > 1 ? 200 : { status: 429, retryAfter: "1" }), 0, 25],
  ])("at any rate (%s) does not stall the crawl for long", async (_name, respond, refused, seconds) => {
    const run = simulate(respond);
    const { lost, took } = await run.crawl(pages(300));
    expect(lost).toBe(refused);
    expect(took).toBeLessThan(seconds * 1000);
    expect(run.notes.length).toBeLessThan(5);
  });
});

describe("a slow host", () => {
  /** Handles one request at a time, and keeps working on those that have timed out. */
  function serial(serviceMs) {
    let freeAt = 0;
    return ({ at }) => {
      freeAt = Math.max(freeAt, at) + serviceMs;
      return freeAt - at > 30_000 ? { reason: "timeout", takes: 30_000 } : { status: 200, takes: freeAt - at };
    };
  }

  test.each([
    [5000, 8, 2],
    [5000, 8, 0],
    [2000, 24, 2],
    [10_000, 8, 2],
  ])("that takes %d ms for each of %d requests loses no page, with %d retries", async (ms, concurrency, retries) => {
    const run = simulate(serial(ms), { concurrency, retries });
    const { lost, took } = await run.crawl(pages(200));
    expect(lost).toBe(0);
    expect(took).toBeLessThan(1.2 * 200 * ms);
  });

  test.each([2, 50])("is not assumed because one page in %d hangs", async (every) => {
    const hangs = (url) => Number(url.split("/").pop()) % every === 1;
    const run = simulate(({ url }) => (hangs(url) ? { reason: "timeout", takes: 30_000 } : 200));
    const { lost, took } = await run.crawl(pages(200));
    expect(lost).toBe(200 / every);
    expect(took).toBeLessThan(30_000 * (6 + (2 * 3 * lost) / 8));
  });
});

describe("retries", () => {
  test.each([
    [{ status: 500 }, 3],
    [{ status: 408 }, 3],
    [{ reason: "timeout" }, 3],
    [{ reason: "reset" }, 3],
    [{ reason: "dns", message: "cannot look up a.test (EAI_AGAIN)" }, 3],
    [{ reason: "dns", message: "a.test is not a known host" }, 1],
    [{ reason: "tls" }, 1],
    [{ status: 404 }, 1],
    [{ status: 501 }, 1],
    [{ status: 429, retryAfter: "86400" }, 1],
  ])("%o is requested %d times", async (reply, times) => {
    const run = simulate(() => reply);
    expect((await run.crawl(pages(1))).results[0]).toMatchObject(reply);
    expect(run.hits).toHaveLength(times);
  });

  test("back off with jitter", async () => {
    const run = simulate(() => 500, { retries: 4 });
    await run.crawl(pages(2));
    const [one, two] = pages(2).map((url) => gaps(run.hits.filter((hit) => hit.url === url)));
    expect(one).toEqual(one.toSorted((a, b) => a - b));
    expect(one).not.toEqual(two);
  });

  test.each(["20", "Sun, 06 Nov 1994 08:49:37 GMT", "Sunday, 06-Nov-94 08:49:37 GMT", "Sun Nov  6 08:49:37 1994"])(
    "wait for Retry-After: %s",
    async (retryAfter) => {
      vi.setSystemTime("1994-11-06T08:49:17Z");
      const run = simulate(({ tries }) => (tries === 1 ? { status: 503, retryAfter } : 200));
      await run.crawl(pages(1));
      expect(gaps(run.hits)[0]).toBeCloseTo(20_000, -2);
    },
  );
});

describe("a robots.txt that fails", () => {
  test("briefly affects only the visits that waited for it", async () => {
    const run = simulate(({ at }) => (at < 1600 ? 500 : 200), { robots: true });
    expect((await run.crawl(pages(500))).lost).toBe(24);
  });

  test("persistently is not requested for each URL, but is retried later", async () => {
    const run = simulate(({ at }) => (at < 20_000 ? { reason: "refused" } : 200), { robots: true });
    const { results } = await run.crawl(pages(500));
    expect(new Set(results.map(({ state, reason }) => `${state} ${reason}`))).toEqual(new Set(["broken refused"]));
    expect(run.hits).toHaveLength(9);
    await vi.advanceTimersByTimeAsync(20_000);
    expect((await run.crawl(pages(5))).lost).toBe(0);
  });

  test("on the next day leaves the old rules in force", async () => {
    const body = Buffer.from("User-agent: *\nDisallow: /1");
    const run = simulate(({ url, at }) => (url.endsWith("txt") && at > 0 ? 500 : { status: 200, body }), {
      robots: true,
    });
    await run.crawl(pages(1));
    await vi.advanceTimersByTimeAsync(25 * 3600_000);
    expect((await run.crawl(pages(2))).results.map(({ state }) => state)).toEqual(["ok", "skipped"]);
    expect(run.hits.filter(({ url }) => url.endsWith("txt"))).toHaveLength(4);
  });
});
