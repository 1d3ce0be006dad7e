import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { dismiss, jsonl, startEngine, startWorkers, withServer } from "../support/cluster.js";
import { serve, until } from "../support/site.js";

const leaves = (amount) => Array.from({ length: amount }, (_, page) => `/${page}`);

/** Crawls with three workers, and checks that more than one took part. */
async function crawlTogether(site, options) {
  const engine = await startEngine();
  const workers = await startWorkers(3, engine.url, { flags: ["--concurrency", "1"] });
  const got = await jsonl(site.origin, { ...options, cluster: engine.url });
  const shares = await Promise.all(workers.map(dismiss));
  expect(shares.filter((share) => share > 0).length).toBeGreaterThan(1);
  return got;
}

// A busy machine only makes requests later, so each test gives a least time, counted from a moment of the site's own.
withServer("the politeness of all workers together", () => {
  test("holds a host to --concurrency, and fetches its robots.txt once", async () => {
    let [open, most, robots] = [0, 0, 0];
    const site = await serve(async (path) => {
      if (path === "/robots.txt") return sleep(50, void robots++);
      most = Math.max(most, ++open);
      await sleep(20);
      open--;
      return path === "/" ? leaves(60) : "leaf";
    });
    await crawlTogether(site, { concurrency: 2 });
    expect({ most, robots }).toEqual({ most: 2, robots: 1 });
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

  test("pauses when one of them is told to by a 429", async () => {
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
    // With one request at a time, none can be on its way when the refusal is.
    const got = await crawlTogether(site, { concurrency: 1, onNote: (note) => notes.push(note) });
    await until(() => notes.some((note) => /answered 429 and asks for a pause/.test(note)));
    expect(got.match(/"state":"ok"/g)).toHaveLength(31);
    expect(later).toHaveLength(22);
    expect(Math.min(...later)).toBeGreaterThan(990);
  });

  test("does not let a slow host hold up another", async () => {
    const engine = await startEngine();
    await startWorkers(1, engine.url, { flags: ["--concurrency", "2"] });
    const pages = (path) => (path === "/" ? leaves(200) : "leaf");
    const slow = await serve((path) => (path === "/robots.txt" ? "User-agent: *\nCrawl-delay: 1" : pages(path)));
    const fast = await serve((path) => until(() => slow.log.length > 1).then(() => pages(path)), {
      address: "127.0.0.2",
    });
    jsonl([slow.origin, fast.origin], { cluster: engine.url }).catch(() => {});
    await until(() => fast.log.length === 201);
    expect(slow.log.length).toBeLessThan(100);
  });
});
