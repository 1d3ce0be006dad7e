import { join } from "node:path";
import { audit, check, crawl, diffCrawls } from "sitetrie";
import { expect, test } from "vitest";
import { range } from "../support/graphs.js";
import { pathOf, randomSite } from "../support/model-sites.js";
import { joined, parseLines, scratch, serve } from "../support/site.js";

test.each(range(12, (at) => at + 1))("all outputs agree on pages, clicks and orphans (seed %i)", async (seed) => {
  const truth = randomSite(seed);
  const { origin } = await serve({ ...truth.routes(), "/empty": "" });
  const [start, urls] = [origin + pathOf(0), range(truth.size, (n) => origin + pathOf(n))];
  const clicks = truth.clicks();
  const orphans = urls.filter((_, n) => clicks[n] < 0).sort();
  const [empty, db] = ["empty.db", "site.db"].map((name) => join(scratch(), name));
  (await crawl(`${origin}/empty`, { db: empty })).close();

  // Each kind of crawl knows other facts, from which it has to reach the same answers.
  const runs = [
    [crawl, { db, order: "dfs" }],
    [crawl, { content: true }],
    [check, {}],
    [audit, { skipRule: "soft-404" }],
  ];
  for (const [run, options] of runs) {
    const site = await run(start, { sitemap: true, ...options });
    expect((await joined(site.format("sitemap"))).match(/(?<=<loc>)[^<]+/g).sort()).toEqual(urls.toSorted());
    expect(urls.map((url) => site.path(url).steps.at(-1)?.clicks ?? -1)).toEqual(clicks);
    const explorer = JSON.parse(/id="data-summary">(.*)<\/script>/.exec(await joined(site.format("html")))[1]);
    expect([explorer.pages, explorer.orphans.total]).toEqual([truth.size, orphans.length]);
    for (const { from, to, amount } of explorer.depths) {
      expect(amount).toBe(clicks.filter((one) => one >= from && one <= to).length);
    }
    if (options.content) {
      const lists = [
        parseLines(await joined(site.format("pages"))).map(({ url }) => url),
        (await joined(site.format("llms"))).match(/(?<=^- \[.*\]\()[^)]+/gm),
        (await site.search("zebra", { limit: 0 })).map(({ url }) => url),
      ];
      for (const list of lists) expect(list.sort()).toEqual(urls.toSorted());
    }
    if (run !== crawl)
      expect([site.findings().summary().pages, [...site.findings().orphans()].sort()]).toEqual([truth.size, orphans]);
    if (run === audit) {
      const pagesOf = (name) => [...site.audit()].flatMap(({ rule, page }) => (rule === name ? [page] : [])).sort();
      expect([site.audit().summary().pages, pagesOf("orphan")]).toEqual([truth.size, orphans]);
      expect(pagesOf("deep-page")).toEqual(urls.filter((_, n) => clicks[n] > 4).sort());
    }
    site.close();
  }

  const diff = await diffCrawls(empty, db);
  const sides = new Map(Array.from(diff.changes(), ({ url, after }) => [url, after]));
  diff.close();
  expect(urls.map((url) => (sides.get(url).orphan ? -1 : sides.get(url).depth))).toEqual(clicks);
});
