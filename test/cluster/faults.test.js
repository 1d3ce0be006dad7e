import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import {
  collect,
  deferred,
  dismiss,
  freePort,
  leases,
  pausingSite,
  repeated,
  startEngine,
  startWorker,
  startWorkers,
  withServer,
} from "../support/cluster.js";
import { parseLines, scratch, serve, until, web } from "../support/site.js";

const SHORT_LEASE = ["--lease", "2s"];
const TWO_SLOTS = { flags: ["--concurrency", "2"] };

/** A crawl by two workers that stands still after 60 of its 200 pages, with two requests of each in flight. */
async function midCrawl(...flags) {
  const [engine, site] = await Promise.all([startEngine(), pausingSite(web(200, 7), 60)]);
  const workers = await startWorkers(2, engine.url, TWO_SLOTS);
  const args = [site.origin, ...flags];
  const collector = collect(engine, args);
  await until(() => site.held.length === 4);
  async function expectWhole(finisher = collector) {
    const { code, stdout, stderr } = await finisher.done;
    expect(code, stderr).toBe(0);
    expect(stdout).toBe(site.expected);
    expect(await engine.call("KEYS", "*")).toEqual([]);
    return stderr;
  }
  return { engine, site, workers, args, collector, expectWhole };
}

withServer("a fault in a cluster", () => {
  test("a killed worker costs only the URLs that it had leased", async () => {
    const { engine, site, workers, expectWhole } = await midCrawl(...SHORT_LEASE);
    await workers[0].kill();
    const leased = (await leases(engine)).get(workers[0].child.pid);
    site.resume();
    await expectWhole();
    expect(repeated(site.log)).toHaveLength(2);
    expect(leased).toEqual(expect.arrayContaining(repeated(site.log)));
  });

  test("a frozen worker's URLs go to another, and when it wakes its results are not recorded again", async () => {
    const pages = web(100, 8);
    const last = deferred();
    let waits = false;
    pages["/"].push("/last");
    pages["/last"] = () => (waits ? last.promise.then(() => "last") : "last");
    const [engine, site] = await Promise.all([startEngine(), pausingSite(pages, 0)]);
    waits = true;
    const frozen = await startWorker(engine.url);
    const collector = collect(engine, [site.origin, "-v", ...SHORT_LEASE]);
    await until(() => site.held.length === 1);
    frozen.kill("SIGSTOP");
    site.resume();
    await startWorker(engine.url);
    await collector.said(/is lost, and its URLs go to the others/);
    await until(() => new Set(site.log).size === 101);
    frozen.kill("SIGCONT");
    await collector.said(/is lost[\s\S]*joined: 2 workers/);
    last.resolve();
    const { stdout, stderr } = await collector.done;
    expect(stdout).toBe(site.expected);
    expect(stderr.match(/^ok +200 /gm)).toHaveLength(101);
    expect(repeated(site.log)).toEqual(["/"]);
  });

  test("a worker that is told to leave costs nothing, and one that joins takes over", async () => {
    const { engine, site, workers, expectWhole } = await midCrawl("--lease", "10m");
    const leaving = Promise.all(workers.map(dismiss));
    const newcomer = await startWorker(engine.url);
    site.resume();
    await Promise.all([leaving, expectWhole()]);
    expect(repeated(site.log)).toEqual([]);
    expect(await dismiss(newcomer)).toBeGreaterThan(100);
  });

  test("a request that takes longer than a lease is not made again", async () => {
    const { site, expectWhole } = await midCrawl(...SHORT_LEASE);
    await sleep(3500);
    site.resume();
    await expectWhole();
    expect(repeated(site.log)).toEqual([]);
  });

  test("workers go on without a killed collector, which then takes over with no request repeated", async () => {
    const { engine, site, args, collector, expectWhole } = await midCrawl("--db", join(scratch(), "site.db"));
    await collector.kill();
    site.resume();
    await until(() => site.log.length === 200);
    await expectWhole(collect(engine, args));
    expect(repeated(site.log)).toEqual([]);
  });

  test("Ctrl-C stops the workers too, and the same command goes on", async () => {
    const { engine, site, workers, args, collector, expectWhole } = await midCrawl("--db", join(scratch(), "site.db"));
    expect((await collector.kill("SIGINT")).code).toBe(130);
    expect(await engine.call("KEYS", "*")).toEqual([]);
    await Promise.all(workers.map((worker) => worker.said(/Left the crawl/)));
    site.resume();
    await expectWhole(collect(engine, args));
    expect(repeated(site.log).length).toBeLessThan(30);
  });

  test("the workers remove a crawl whose collector never returns", async () => {
    const [engine, site] = await Promise.all([startEngine(), serve({})]);
    const collector = collect(engine, [site.origin, "--lease", "100ms"]);
    await until(async () => (await engine.call("EXISTS", "sitetrie:crawls")) === 1);
    await collector.kill();
    const [crawl, entry] = await engine.call("HGETALL", "sitetrie:crawls");
    await engine.call(
      "HSET",
      "sitetrie:crawls",
      crawl,
      entry.replace(/^\d+/, (stamp) => stamp - 6000),
    );
    await startWorker(engine.url);
    await until(async () => (await engine.call("DBSIZE")) === 0);
    expect(site.log).toEqual([]);
  });

  test.each([
    ["all of its log", 1],
    ["60% of its log", 0.6],
    ["nothing", 0],
  ])("the engine is killed, and comes back with %s", async (_, share) => {
    const { engine, site, collector, expectWhole } = await midCrawl(...SHORT_LEASE);
    await engine.kill();
    engine.cutLog(share);
    site.resume();
    await collector.said(/does not answer. Waiting for it/);
    await engine.start();
    await expectWhole();
    if (share === 1) expect(repeated(site.log)).toEqual([]);
  });

  test("an engine that stands still for longer than a lease costs no worker its URLs", async () => {
    const { engine, site, expectWhole } = await midCrawl(...SHORT_LEASE);
    await sleep(600);
    engine.kill("SIGSTOP");
    await sleep(2500);
    engine.kill("SIGCONT");
    site.resume();
    await expectWhole();
    expect(repeated(site.log)).toEqual([]);
  });

  test("a URL that is marked as seen but has no task is asked for all the same", async () => {
    const { engine, site, expectWhole } = await midCrawl();
    await until(async () => (await engine.call("KEYS", "*:later:*")).length === 1);
    expect(await engine.call("DEL", ...(await engine.call("KEYS", "*:later:*")))).toBe(1);
    site.resume();
    await expectWhole();
    expect(repeated(site.log)).toEqual([]);
  });

  test("an engine that stays away ends the crawl with exit 3", async () => {
    const [engine, site] = await Promise.all([startEngine(), serve({})]);
    const collector = collect(engine, [site.origin, "--lease", "100ms"]);
    await until(async () => (await engine.call("EXISTS", "sitetrie:crawls")) === 1);
    await engine.kill();
    expect(await collector.done).toMatchObject({ code: 3, stderr: expect.stringMatching(/has not answered for 3 s/) });
  });

  test("a URL that kills every worker is broken, its neighbours are not, and the crawl ends", async () => {
    const pages = web(40, 9);
    pages["/"].push("/deadly");
    const [engine, site] = await Promise.all([startEngine(), serve((path) => sleep(20, pages[path]))]);
    const workers = await startWorkers(5, engine.url, {
      node: ["-r", fileURLToPath(new URL("deadly.cjs", import.meta.url))],
    });
    const { code, stdout, stderr } = await collect(engine, [site.origin, ...SHORT_LEASE]).done;
    const records = parseLines(stdout);
    expect([code, records.length]).toEqual([0, 41]);
    expect(records.filter(({ state }) => state !== "ok")).toMatchObject([
      { url: `${site.origin}/deadly`, state: "broken" },
    ]);
    expect(stderr).toMatch(/Each worker that asked for .*\/deadly died/);
    expect(workers.filter(({ child }) => child.signalCode).length).toBeLessThanOrEqual(3);
  });

  test("a worker without a network gives its URLs back, and none of them is broken", async () => {
    const [engine, site] = await Promise.all([startEngine(), pausingSite(web(100, 10), 10)]);
    await startWorker(engine.url, { flags: ["--concurrency", "1"] });
    const collector = collect(engine, [site.origin, "--retries", "0"]);
    await until(() => site.held.length === 1);
    await startWorker(engine.url, { env: { http_proxy: `http://127.0.0.1:${await freePort()}` } });
    await collector.said(/gave its URLs back. The network or the server has dropped out/);
    site.resume();
    expect((await collector.done).stdout).toBe(site.expected);
    expect(repeated(site.log)).toEqual([]);
  });

  test("a site that goes down stops the crawl, which goes on when it is back", async () => {
    const db = join(scratch(), "site.db");
    const { engine, site, args, collector, expectWhole } = await midCrawl("--db", db, "--retries", "0");
    site.close();
    expect(await collector.done).toMatchObject({ code: 3, stderr: expect.stringMatching(/No worker can go on/) });
    site.resume();
    site.server.listen(site.port, "127.0.0.1");
    await expectWhole(collect(engine, args));
  });

  test("a collector that stands still holds the workers back", async () => {
    const bulk = Array.from({ length: 100 }, (_, link) => `mailto:${"x".repeat(1000)}${link}`);
    const pages = Object.fromEntries(Object.entries(web(200, 11)).map(([path, links]) => [path, [...links, ...bulk]]));
    const [engine, site] = await Promise.all([startEngine(), pausingSite(pages, 20)]);
    await startWorker(engine.url);
    const collector = collect(engine, [site.origin]);
    await until(() => site.held.length === 8);
    collector.kill("SIGSTOP");
    site.resume();
    await until(async () => (await leases(engine)).size === 0 && site.log.length > 40);
    await sleep(1200);
    // 4 MB of results is 40 of these pages, and 24 more may have been leased by then.
    expect(site.log.length).toBeLessThanOrEqual(20 + 40 + 24);
    collector.kill("SIGCONT");
    expect((await collector.done).stdout === site.expected).toBe(true);
    expect(repeated(site.log)).toEqual([]);
  });
});
