import { spawn } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { withGenerated } from "./lib/generated.js";
import { ENV, fresh, measure, need, sitetrie, wget2 } from "./lib/programs.js";
import { costs, insist, verdict } from "./lib/report.js";

export const title = "Scale: generated pages with 20 links each, 32 connections, one run";

const [TENTH, PAGES] = [100_000, 1_000_000];
const SCATTERED = "crawl with scattered links";
const crawl = (site, db, ...flags) => sitetrie(site.start, "--db", db, "--concurrency", "32", ...flags);

async function measureCrawl(site, pages, command) {
  const result = await measure(command);
  const { requests, distinct } = await site.tally();
  insist(requests === pages && distinct === pages, `${requests} requests for ${distinct} of ${pages} pages`);
  return result;
}

async function measureCommands(site, pages, db) {
  return {
    crawl: await measureCrawl(site, pages, crawl(site, db)),
    export: await measure(sitetrie("export", db, "--format", "jsonl")),
    "--refresh": await measureCrawl(site, pages, crawl(site, db, "--refresh")),
    check: await measureCrawl(site, pages, sitetrie("check", site.start, "--concurrency", "32")),
  };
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

const labelled = (results, pages) =>
  Object.fromEntries(
    Object.entries(results).map(([name, cost]) => [`${name}, ${pages.toLocaleString("en")} pages`, cost]),
  );

const crawlOnly = (pages, children) =>
  withGenerated({ pages, children }, (site) => measureCrawl(site, pages, crawl(site, fresh("site.db"))));

export async function run() {
  const only = Number(process.env.PAGES);
  if (only) return costs(labelled({ crawl: await crawlOnly(only) }, only));
  need("wget2");
  const [small, peer] = await withGenerated({ pages: TENTH }, async (site) => [
    await measureCommands(site, TENTH, fresh("site.db")),
    await measureCrawl(site, TENTH, wget2(site.start, 32)),
  ]);
  const [db, second] = [fresh("site.db"), fresh("second.db")];
  const [large, resumed] = await withGenerated({ pages: PAGES }, async (site) => [
    await measureCommands(site, PAGES, db),
    await resume(site, second),
  ]);
  // With 4 children and 16 links to anywhere, most URLs are known long before they are fetched.
  small[SCATTERED] = await crawlOnly(TENTH, 4);
  large[SCATTERED] = await crawlOnly(PAGES, 4);
  // Exit code 0 also shows that the killed crawl ended with the same result as the uninterrupted one.
  const compared = await measure(sitetrie("diff", db, second));
  costs({
    ...labelled({ ...small, wget2: peer }, TENTH),
    ...labelled({ ...large, "the last 5%, after kill -9": resumed, "diff of two files": compared }, PAGES),
  });
  for (const name of Object.keys(large)) {
    const bytes = ((large[name].mb - small[name].mb) * 2 ** 20) / (PAGES - TENTH);
    verdict(`${name}: memory for each further page`, bytes, { most: 100, unit: " bytes" });
  }
  verdict("time for ten times the pages", large.crawl.wall / small.crawl.wall, { most: 12 });
  verdict("first request of the resumed crawl", resumed.firstRequest, { most: 3, unit: " s" });
  console.log(`- the file: ${(statSync(db).size / PAGES).toFixed(0)} bytes a page`);
}
