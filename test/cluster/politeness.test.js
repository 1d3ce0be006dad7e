import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { jsonl, startBroker, startWorkers, stopWorker, withBroker } from "../support/cluster.js";
import { serve, until } from "../support/site.js";

const leaves = (amount) => Array.from({ length: amount }, (_, page) => `/${page}`);

/** Crawls with three workers, and checks that more than one took part. */
async function crawlTogether(site, options) {
  const broker = await startBroker();
  const workers = await startWorkers(3, broker.url, { flags: ["--concurrency", "1"] });
  const actual = await jsonl(site.origin, { ...options, cluster: broker.url });
  const shares = await Promise.all(workers.map(stopWorker));
  expect(shares.filter((share) => share > 0).length).toBeGreaterThan(1);
  return actual;
}

// A busy machine only delays requests, so each test asserts a minimum time, measured at the site.
withBroker("the politeness of all workers together", () => {
  test("limits a host to --concurrency, and fetches its robots.txt once", async () => {
    let [open, maxOpen, robots] = [0, 0, 0];
    const site = await serve(async (path) => {
      if (path === "/robots.txt") return sleep(50, void robots++);
      maxOpen = Math.max(maxOpen, ++open);
      await sleep(20);
      open--;
      return path === "/" ? leaves(60) : "leaf";
    });
    await crawlTogether(site, { concurrency: 2 });
    expect({ maxOpen, robots }).toEqual({ maxOpen: 2, robots: 1 });
  });

  test.each([
    ["--rate-limit", { rateLimit: 25 }, ""],
    ["Crawl-delay", {}, "User-agent: *\nCrawl-delay: 0.04"],
  ])("spaces requests by %s", async (_, options, robots) => {
    const times = [];
    const site = await serve((path) => {
      if (path === "/robots.txt") return robots;
      times.push(performance.now());
      return path === "/" ? leaves(30) : "leaf";
    });
    await crawlTogether(site, options);
    expect(times).toHaveLength(31);
    for (let at = 2; at < times.length; at++) expect(times[at] - times[0]).toBeGreaterThan(40 * (at - 1) - 5);
  });

  test("pauses all workers when one gets a 429 with Retry-After", async () => {
    const later = [];
    let refusedAt;
    const site = await serve(async (path) => {
      if (path === "/robots.txt") return undefined;
      if (path === "/") return leaves(30);
      if (refusedAt !== undefined) later.push(performance.now() - refusedAt);
      else if (site.log.length === 10) {
        refusedAt = performance.now();
        return { status: 429, headers: { "retry-after": "1" } };
      }
      return "leaf";
    });
    const notes = [];
    // With one request at a time, no other can be in flight when the 429 is sent.
    const actual = await crawlTogether(site, { concurrency: 1, onNote: (note) => notes.push(note) });
    await until(() => notes.some((note) => /returned 429 and asks for a pause/.test(note)));
    expect(actual.match(/"state":"ok"/g)).toHaveLength(31);
    expect(later).toHaveLength(22);
    expect(Math.min(...later)).toBeGreaterThan(990);
  });

  test("does not let a slow host hold up another", async () => {
    const broker = await startBroker();
    await startWorkers(1, broker.url, { flags: ["--concurrency", "2"] });
    const pages = (path) => (path === "/" ? leaves(200) : "leaf");
    const slow = await serve((path) => (path === "/robots.txt" ? "User-agent: *\nCrawl-delay: 1" : pages(path)));
    const fast = await serve((path) => until(() => slow.log.length > 1).then(() => pages(path)), {
      address: "127.0.0.2",
    });
    jsonl([slow.origin, fast.origin], { cluster: broker.url }).catch(() => {});
    await until(() => fast.log.length === 201);
    expect(slow.log.length).toBeLessThan(100);
  });
});
