import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import {
  deferred,
  jsonl,
  leases,
  repeated,
  startBroker,
  startCollector,
  startWorker,
  withBroker,
} from "../support/cluster.js";
import { redirect, scratch, serve, until } from "../support/site.js";

const LIMIT = 8;
const leaves = Array.from({ length: 20 }, (_, page) => `/${page}`);

withBroker("--max-pages on a cluster", () => {
  test.each(["nothing fails", "the collector is killed", "the broker restarts"])(
    "gives the exact output and stores no unused result, when %s",
    async (fault) => {
      // The redirects take the places of three leaves that were requested early.
      const pages = { "/": ["/a", ...leaves], "/a": redirect("/b"), "/b": redirect("/c"), "/c": redirect("/d") };
      let held;
      const [broker, site] = await Promise.all([
        startBroker(),
        serve(async (path) => {
          if (leaves.includes(path)) await held?.promise;
          return path === "/robots.txt" ? undefined : (pages[path] ?? `Page ${path}`);
        }),
      ]);
      const [limited, whole] = [await jsonl(site.origin, { maxPages: LIMIT }), await jsonl(site.origin)];
      site.log.length = 0;
      held = deferred();

      await startWorker(broker.url);
      const db = join(scratch(), "site.db");
      const args = [site.origin, "--max-pages", String(LIMIT), "--db", db];
      let collector = startCollector(broker, args);
      await until(() => site.log.length === LIMIT + 3);
      if (fault === "the collector is killed") {
        // Once the redirects are committed, the next run does not request the unused leaves, but finds their results.
        await sleep(400);
        await collector.kill();
        held.resolve();
        await until(async () => (await leases(broker)) === 0);
        collector = startCollector(broker, args);
      } else if (fault === "the broker restarts") {
        await broker.kill();
        await broker.start();
      }
      held.resolve();
      const { code, stdout, stderr } = await collector.done;
      expect([code, stdout], stderr).toEqual([0, limited]);
      expect(await broker.call("KEYS", "*")).toEqual([]);
      if (fault === "nothing fails") expect(repeated(site.log)).toEqual([]);

      // A resume without the limit requests exactly the pages that have no record.
      site.log.length = 0;
      expect(await jsonl(site.origin, { db, cluster: broker.url })).toBe(whole);
      expect(site.log.toSorted()).toEqual(leaves.slice(LIMIT - 5).toSorted());
    },
  );
});
