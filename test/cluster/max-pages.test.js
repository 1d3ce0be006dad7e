import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import {
  deferred,
  jsonl,
  repeated,
  startBroker,
  startCollector,
  startWorkers,
  withBroker,
} from "../support/cluster.js";
import { redirect, scratch, serve, until } from "../support/site.js";

const LIMIT = 8;
const leaves = Array.from({ length: 20 }, (_, page) => `/${page}`);

/**
 * The first link is a chain of redirects, which takes the places of three pages. On the cluster it only responds after
 * `release`, so those pages have been requested early by then.
 */
async function redirectingSite() {
  const { promise, resolve } = deferred();
  const pages = { "/": ["/a", ...leaves], "/b": redirect("/c"), "/c": redirect("/d") };
  let holds = false;
  pages["/a"] = () => (holds ? promise.then(() => redirect("/b")) : redirect("/b"));
  const site = await serve((path) => (path === "/robots.txt" ? undefined : (pages[path] ?? `Page ${path}`)));
  const limited = await jsonl(site.origin, { maxPages: LIMIT });
  const whole = await jsonl(site.origin);
  site.log.length = 0;
  holds = true;
  return { ...site, limited, whole, release: resolve };
}

withBroker("--max-pages on a cluster", () => {
  test.each(["nothing fails", "the collector is killed", "the broker restarts"])(
    "gives the exact output and stores no unused result, when %s",
    async (fault) => {
      const [broker, site] = await Promise.all([startBroker(), redirectingSite()]);
      await startWorkers(1, broker.url);
      const db = join(scratch(), "site.db");
      const args = [site.origin, "--max-pages", String(LIMIT), "--db", db];
      let collector = startCollector(broker, args);
      await until(() => site.log.length === LIMIT);
      await sleep(100);
      if (fault === "the collector is killed") {
        await collector.kill();
        collector = startCollector(broker, args);
        await collector.waitForOutput(/joined/);
      } else if (fault === "the broker restarts") {
        collector.kill("SIGSTOP");
        await broker.kill();
        await broker.start();
        collector.kill("SIGCONT");
        await sleep(800);
      }
      site.release();
      const { code, stdout, stderr } = await collector.done;
      expect([code, stdout], stderr).toEqual([0, site.limited]);
      expect(await broker.call("KEYS", "*")).toEqual([]);
      if (fault === "nothing fails") expect([site.log.length, repeated(site.log)]).toEqual([LIMIT + 3, []]);

      // A resume without the limit requests exactly the pages that have no record.
      site.log.length = 0;
      expect(await jsonl(site.origin, { db, cluster: broker.url })).toBe(site.whole);
      expect(site.log.toSorted()).toEqual(leaves.slice(LIMIT - 5).toSorted());
    },
  );
});
