import { spawn } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { withGenerated } from "./lib/generated.js";
import { ENV, fresh, measure, need, sitetrie, wget2 } from "./lib/programs.js";
import { costs, insist, verdict } from "./lib/report.js";

export const title = "Scale: 1,000,000 generated pages with 20 links each, 32 connections, one run";

const [TENTH, PAGES] = [100_000, 1_000_000];
const crawl = (site, db) => sitetrie(site.start, "--db", db, "--concurrency", "32");

async function measureCrawl(site, pages, command) {
  const result = await measure(command);
  const { requests, distinct } = await site.tally();
  insist(requests === pages && distinct === pages, `${requests} requests for ${distinct} of ${pages} pages`);
  return result;
}

/** Kills a crawl near its end, where the file is largest, and times the first request of the same command. */
async function resume(site, db) {
  const command = crawl(site, db);
  const child = spawn(command[0], command.slice(1), { env: ENV, stdio: "ignore" });
  const closed = once(child, "close");
  while (child.exitCode === null && (await site.peek()).requests < 0.95 * PAGES) await sleep(20);
  child.kill("SIGKILL");
  await closed;
  await sleep(200);
  await site.tally();
  const began = Date.now();
  const result = await measure(command);
  const { firstAt, requests } = await site.tally();
  insist(requests > 0 && requests < 0.1 * PAGES, `the resumed crawl made ${requests} requests`);
  return { ...result, firstRequest: (firstAt - began) / 1000 };
}

export async function run() {
  need("wget2");
  const [tenth, peer] = await withGenerated({ pages: TENTH }, async (site) => [
    await measureCrawl(site, TENTH, crawl(site, fresh("site.db"))),
    await measureCrawl(site, TENTH, wget2(site.start, 32)),
  ]);
  const [db, second] = [fresh("site.db"), fresh("second.db")];
  const [full, resumed] = await withGenerated({ pages: PAGES }, async (site) => [
    await measureCrawl(site, PAGES, crawl(site, db)),
    await resume(site, second),
  ]);
  const exported = await measure(sitetrie("export", db, "--format", "jsonl"));
  // Exit code 0 also shows that the killed crawl ended with the same result as the uninterrupted one.
  const compared = await measure(sitetrie("diff", db, second));
  costs({
    "sitetrie, 100,000 pages": tenth,
    "wget2, 100,000 pages": peer,
    "sitetrie, 1,000,000 pages": full,
    "its export as jsonl": exported,
    "its last 5%, after kill -9": resumed,
    "diff of the two files": compared,
  });
  verdict("peak memory of the crawl", full.mb, { most: 500, unit: " MB" });
  verdict("time for ten times the pages", full.wall / tenth.wall, { most: 12 });
  verdict("peak memory of the export", exported.mb, { most: 500, unit: " MB" });
  verdict("first request of the resumed crawl", resumed.firstRequest, { most: 10, unit: " s" });
  console.log(`- the file: ${(statSync(db).size / PAGES).toFixed(0)} bytes a page`);
}
