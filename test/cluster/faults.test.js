import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import {
  deferred,
  freePort,
  leases,
  pausingSite,
  repeated,
  startBroker,
  startCollector,
  startWorker,
  startWorkers,
  stopWorker,
  withBroker,
} from "../support/cluster.js";
import { parseLines, scratch, serve, until, web } from "../support/site.js";

const SHORT_LEASE = ["--lease", "2s"];
const TWO_SLOTS = { flags: ["--concurrency", "2"] };

/** Starts a crawl by two workers that stalls after 60 of its 200 pages, with two requests in flight on each. */
async function midCrawl(...flags) {
  const [broker, site] = await Promise.all([startBroker(), pausingSite(web(200, 7), 60)]);
  const workers = await startWorkers(2, broker.url, TWO_SLOTS);
  const args = [site.origin, ...flags];
  const collector = startCollector(broker, args);
  await until(() => site.held.length === 4);
  async function expectComplete(finisher = collector) {
    const { code, stdout, stderr } = await finisher.done;
    expect(code, stderr).toBe(0);
    expect(stdout).toBe(site.expected);
    expect(await broker.call("KEYS", "*")).toEqual([]);
    return stderr;
  }
  return { broker, site, workers, args, collector, expectComplete };
}

withBroker("a fault in a cluster", () => {
  test("after a worker is killed, only the URLs that it had in flight are requested again", async () => {
    const { site, workers, expectComplete } = await midCrawl(...SHORT_LEASE);
    await workers[0].kill();
    site.resume();
    await expectComplete();
    expect(repeated(site.log)).toHaveLength(2);
    expect(site.held).toEqual(expect.arrayContaining(repeated(site.log)));
  });

  test("a frozen worker's URLs go to another, and when it wakes its results are not recorded again", async () => {
    const pages = web(100, 8);
    const last = deferred();
    let waits = false;
    pages["/"].push("/last");
    pages["/last"] = () => (waits ? last.promise.then(() => "last") : "last");
    const [broker, site] = await Promise.all([startBroker(), pausingSite(pages, 0)]);
    waits = true;
    const frozen = await startWorker(broker.url);
    const collector = startCollector(broker, [site.origin, "-v", ...SHORT_LEASE]);
    await until(() => site.held.length === 1);
    frozen.kill("SIGSTOP");
    site.resume();
    await startWorker(broker.url);
    await collector.waitForOutput(/stopped responding, so its URLs are reassigned/);
    await until(() => new Set(site.log).size === 101);
    frozen.kill("SIGCONT");
    await collector.waitForOutput(/stopped responding[\s\S]*joined: 2 workers/);
    last.resolve();
    const { stdout, stderr } = await collector.done;
    expect(stdout).toBe(site.expected);
    expect(stderr.match(/^ok +200 /gm)).toHaveLength(101);
    expect(repeated(site.log)).toEqual(["/"]);
  });

  test("a worker that is stopped causes no repeated request, and one that joins takes over", async () => {
    const { broker, site, workers, expectComplete } = await midCrawl("--lease", "10m");
    const leaving = Promise.all(workers.map(stopWorker));
    const newcomer = await startWorker(broker.url);
    site.resume();
    await Promise.all([leaving, expectComplete()]);
    expect(repeated(site.log)).toEqual([]);
    expect(await stopWorker(newcomer)).toBeGreaterThan(100);
  });

  test("a request that takes longer than a lease is not made again", async () => {
    const { site, expectComplete } = await midCrawl(...SHORT_LEASE);
    await sleep(3500);
    site.resume();
    await expectComplete();
    expect(repeated(site.log)).toEqual([]);
  });

  test("workers continue without a killed collector, which then takes over with no request repeated", async () => {
    const { broker, site, args, collector, expectComplete } = await midCrawl("--db", join(scratch(), "site.db"));
    await collector.kill();
    site.resume();
    await until(() => site.log.length === 200);
    await expectComplete(startCollector(broker, args));
    expect(repeated(site.log)).toEqual([]);
  });

  test("a worker can join while the collector is down, and the results outlive every worker", async () => {
    const { broker, site, workers, args, collector, expectComplete } = await midCrawl(
      "--db",
      join(scratch(), "site.db"),
    );
    await collector.kill();
    const newcomer = await startWorker(broker.url);
    await newcomer.waitForOutput(/Joined the crawl/);
    const leaving = Promise.all(workers.map(stopWorker));
    site.resume();
    await until(() => site.log.length === 200);
    await leaving;
    expect(await stopWorker(newcomer)).toBeGreaterThan(50);
    await startWorker(broker.url);
    await expectComplete(startCollector(broker, args));
    expect(repeated(site.log)).toEqual([]);
  });

  test("a killed collector may return with another token, and its earlier crawl leaves the broker", async () => {
    const flags = ["--db", join(scratch(), "site.db"), "-H", "X-Key: 1"];
    const { broker, site, args, collector, expectComplete } = await midCrawl(...flags);
    await collector.kill();
    site.resume();
    await expectComplete(startCollector(broker, args.with(-1, "X-Key: 2")));
  });

  test("a result that was changed in the broker ends the crawl, and is not recorded", async () => {
    const { broker, site, args, collector, expectComplete } = await midCrawl("--db", join(scratch(), "site.db"));
    const [results] = await broker.call("KEYS", "*:results");
    await broker.call("XADD", results, "*", "result", "x".repeat(100), "written", 0);
    expect(await collector.done).toMatchObject({ code: 3, stderr: expect.stringMatching(/cannot be decrypted/) });
    site.resume();
    await expectComplete(startCollector(broker, args));
  });

  test("Ctrl-C stops the workers too, and the same command resumes the crawl", async () => {
    const { broker, site, workers, args, collector, expectComplete } = await midCrawl(
      "--db",
      join(scratch(), "site.db"),
    );
    expect((await collector.kill("SIGINT")).code).toBe(130);
    expect(await broker.call("KEYS", "*")).toEqual([]);
    await Promise.all(workers.map((worker) => worker.waitForOutput(/Left the crawl/)));
    site.resume();
    await expectComplete(startCollector(broker, args));
    expect(repeated(site.log).length).toBeLessThan(30);
  });

  test("the workers remove a crawl whose collector never returns", async () => {
    const [broker, site] = await Promise.all([startBroker(), serve({})]);
    const collector = startCollector(broker, [site.origin, "--lease", "100ms"]);
    await until(async () => (await broker.call("EXISTS", "sitetrie:crawls")) === 1);
    await collector.kill();
    const [crawl, entry] = await broker.call("HGETALL", "sitetrie:crawls");
    await broker.call(
      "HSET",
      "sitetrie:crawls",
      crawl,
      entry.replace(/^\d+/, (stamp) => stamp - 6000),
    );
    await startWorker(broker.url);
    await until(async () => (await broker.call("DBSIZE")) === 0);
    expect(site.log).toEqual([]);
  });

  test.each([
    ["all of its log", 1],
    ["60% of its log", 0.6],
    ["nothing", 0],
  ])("the broker is killed, and comes back with %s", async (_, fraction) => {
    const { broker, site, collector, expectComplete } = await midCrawl(...SHORT_LEASE);
    await broker.kill();
    broker.truncateLog(fraction);
    site.resume();
    await collector.waitForOutput(/is not responding. Waiting for it/);
    await broker.start();
    await expectComplete();
    if (fraction === 1) expect(repeated(site.log)).toEqual([]);
  });

  test("no lease expires when the broker stalls for longer than a lease", async () => {
    const { broker, site, expectComplete } = await midCrawl(...SHORT_LEASE);
    await sleep(600);
    broker.kill("SIGSTOP");
    await sleep(2500);
    broker.kill("SIGCONT");
    site.resume();
    await expectComplete();
    expect(repeated(site.log)).toEqual([]);
  });

  test("Ctrl-C ends a worker and the collector while the broker is silent", async () => {
    const { broker, site, workers, collector } = await midCrawl();
    broker.kill("SIGSTOP");
    site.resume();
    const ended = await Promise.all([workers[0].kill("SIGINT"), collector.kill("SIGINT")]);
    expect(ended.map(({ code }) => code)).toEqual([0, 130]);
    // A connection that was left to time out would be reported.
    for (const { stderr } of ended) expect(stderr).not.toMatch(/is not responding/);
  });

  test("a URL that is marked as seen but has no task is still requested", async () => {
    const { broker, site, expectComplete } = await midCrawl();
    await until(async () => (await broker.call("KEYS", "*:later:*")).length === 1);
    expect(await broker.call("DEL", ...(await broker.call("KEYS", "*:later:*")))).toBe(1);
    site.resume();
    await expectComplete();
    expect(repeated(site.log)).toEqual([]);
  });

  test("a broker that stays down ends the crawl with exit 3", async () => {
    const [broker, site] = await Promise.all([startBroker(), serve({})]);
    const collector = startCollector(broker, [site.origin, "--lease", "100ms"]);
    await until(async () => (await broker.call("EXISTS", "sitetrie:crawls")) === 1);
    await broker.kill();
    expect(await collector.done).toMatchObject({ code: 3, stderr: expect.stringMatching(/has not responded for 3 s/) });
  });

  test("a URL that crashes every worker is broken, its neighbours are not, and the crawl ends", async () => {
    const pages = web(40, 9);
    pages["/"].push("/poison");
    const [broker, site] = await Promise.all([startBroker(), serve((path) => sleep(20, pages[path]))]);
    const workers = await startWorkers(5, broker.url, {
      node: ["-r", fileURLToPath(new URL("poison.cjs", import.meta.url))],
    });
    const { code, stdout, stderr } = await startCollector(broker, [site.origin, ...SHORT_LEASE]).done;
    const records = parseLines(stdout);
    expect([code, records.length]).toEqual([0, 41]);
    expect(records.filter(({ state }) => state !== "ok")).toMatchObject([
      { url: `${site.origin}/poison`, state: "broken" },
    ]);
    expect(stderr).toMatch(/Every worker that requested .*\/poison crashed/);
    expect(workers.filter(({ child }) => child.signalCode).length).toBeLessThanOrEqual(3);
  });

  test("a worker without a network releases its URLs, and none of them is broken", async () => {
    const [broker, site] = await Promise.all([startBroker(), pausingSite(web(100, 10), 10)]);
    await startWorker(broker.url, { flags: ["--concurrency", "1"] });
    const collector = startCollector(broker, [site.origin, "--retries", "0", "--outage-wait", "0"]);
    await until(() => site.held.length === 1);
    await startWorker(broker.url, { env: { http_proxy: `http://127.0.0.1:${await freePort()}` } });
    await collector.waitForOutput(/released its URLs. .*proxy/);
    site.resume();
    expect((await collector.done).stdout).toBe(site.expected);
    expect(repeated(site.log)).toEqual([]);
  });

  test("a site that goes down stops the crawl, which resumes when it is back", async () => {
    const db = join(scratch(), "site.db");
    const { broker, site, args, collector, expectComplete } = await midCrawl(
      "--db",
      db,
      "--retries",
      "0",
      "--outage-wait",
      "0",
    );
    site.close();
    expect(await collector.done).toMatchObject({ code: 3, stderr: expect.stringMatching(/No worker can continue/) });
    site.resume();
    site.server.listen(site.port, "127.0.0.1");
    await expectComplete(startCollector(broker, args));
  });

  test("a stalled collector puts backpressure on the workers", async () => {
    const bulk = Array.from({ length: 100 }, (_, link) => `mailto:${"x".repeat(1000)}${link}`);
    const pages = Object.fromEntries(Object.entries(web(200, 11)).map(([path, links]) => [path, [...links, ...bulk]]));
    const [broker, site] = await Promise.all([startBroker(), pausingSite(pages, 20)]);
    await startWorker(broker.url);
    const collector = startCollector(broker, [site.origin]);
    await until(() => site.held.length === 8);
    collector.kill("SIGSTOP");
    site.resume();
    await until(async () => (await leases(broker)) === 0 && site.log.length > 40);
    await sleep(1200);
    // 4 MB of results is 40 of these pages, and 24 more may have been leased by then.
    expect(site.log.length).toBeLessThanOrEqual(20 + 40 + 24);
    collector.kill("SIGCONT");
    expect((await collector.done).stdout === site.expected).toBe(true);
    expect(repeated(site.log)).toEqual([]);
  });
});
