import { crawl } from "sitetrie";
import { expect, test } from "vitest";
import { explorerPage } from "../../dist/explorer/index.js";
import { LIMITS } from "../../dist/explorer/listing.js";
import { boxes, details, htmlOf, inBrowser, listed, rows, select, soon } from "../support/explorer.js";
import { GONE, graphOf, range } from "../support/graphs.js";
import { joined } from "../support/site.js";

const urlOf = (page) => (page === 0 ? "http://h/" : `http://h/part-${page % 3}/p${page}`);
const pageOf = (url) => Number(/p(\d+)$/.exec(url)?.[1] ?? 0);

/** Pages in three folders, each linking to `width` new ones. The last page is broken. */
const tree = (size, width) => (url) => {
  const page = pageOf(url);
  if (page === size - 1) throw new Error("gone");
  const children = Array.from({ length: width }, (_, child) => width * page + child + 1);
  return children.filter((child) => child < size).map(urlOf);
};

test("the same site gives the same bytes, under a policy that allows no request", async () => {
  const source = tree(5000, 7);
  const html = await htmlOf(urlOf(0), { source, concurrency: 1 });
  expect(await htmlOf(urlOf(0), { source: async (url) => source(url), concurrency: 32 })).toBe(html);
  expect(html).toMatch(/<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'sha256-/);
});

test("the title option names the page", async () => {
  const site = await crawl(urlOf(0), { source: {} });
  expect(await joined(site.format("html", { title: "R&D" }))).toContain("<title>R&#38;D · sitetrie</title>");
  site.close();
});

inBrowser("the explorer of a large site", (open) => {
  test("folds past 200,000 nodes, says so, and keeps the counts and what is broken", async () => {
    const page = await open(await htmlOf(urlOf(0), { source: tree(210_001, 100) }));
    expect(await page.getByRole("note").innerText()).toContain("folded: 200,000 of 210,001 URLs");
    expect(await boxes(page, 1)).toEqual(["h/, 210,001 URLs, 1 broken"]);
    expect(await boxes(page, 2)).toEqual([
      "part-0/, 70,000 URLs, 1 broken",
      "part-1/, 70,000 URLs",
      "part-2/, 70,000 URLs",
    ]);
    await page.getByRole("button", { name: "Clicks" }).click();
    await soon(() => boxes(page, 2)).toContain("part-1/p1, 10,101 URLs");
    expect(await boxes(page, 1)).toEqual(["h/, 210,001 URLs, 1 broken"]);

    await page.getByRole("tab", { name: "Table" }).click();
    await page.getByRole("grid").press("End");
    await soon(async () => (await rows(page)).at(-1)).toBe(urlOf(210_000));
    expect((await rows(page)).length).toBeLessThan(50);
    await page.keyboard.press("Enter");
    expect(await listed(page, "Click path")).toEqual(["/", "/part-2/p20", "/part-2/p2099", "/part-0/p210000"]);
    expect(await listed(page, "Linked from")).toEqual(["/part-2/p2099"]);
    await select(page, "/p2050 ");
    await page.getByRole("row", { name: /p2050 / }).click();
    expect(await details(page).innerText()).toContain("100 URLs folded away");
  });

  test("past the link limit, truncates the longest lists and keeps the links to what is broken", async () => {
    const graph = graphOf({ "/": [...range(50, (at) => `/${at}`), "/gone"], "/7": ["/", "/8"], "/gone": GONE });
    const page = await open(await joined(explorerPage(graph, { limits: { ...LIMITS, links: 5 } })));
    expect(await page.getByRole("note").innerText()).toContain("52 of 52 URLs and 5 of 53 distinct links");
    await select(page, "/gone");
    expect(await listed(page, "Linked from")).toEqual(["/"]);
    await select(page, "/7");
    expect(await listed(page, "Links to")).toEqual(["/", "/8"]);
  });

  test("counts every node on both maps, however few are listed, and says where a path has a gap", async () => {
    const chain = range(80, (at) => [`/chain/${at}`, [`/chain/${at + 1}`, `https://host${at}.test/`]]);
    const orphans = range(30, (at) => [`/lost/${at}`, { orphan: true, links: [] }]);
    const graph = graphOf({ "/": ["/chain/0"], ...Object.fromEntries([...chain, ...orphans]), "/chain/80": GONE });
    for (const limit of [{ nodes: 40 }, { urlLength: 800 }]) {
      const page = await open(await joined(explorerPage(graph, { limits: { ...LIMITS, ...limit } })));
      const size = (name) => Number(/(\d+) URLs?/.exec(name)?.[1] ?? 1);
      const total = async () => (await boxes(page, 1)).reduce((sum, name) => sum + size(name), 0);
      expect(await page.getByRole("note").innerText()).toContain("of 192 URLs");
      expect(await total()).toBe(192);
      await page.getByRole("button", { name: "Clicks" }).click();
      await soon(async () => (await boxes(page, 1)).at(-1)).toMatch(/not listed|more/);
      expect(await total()).toBe(192);
      await select(page, "chain/80");
      expect(await details(page).innerText()).toContain("Some steps of this path are folded away");
    }
  });

  test("says that a crawl is unfinished, and shows a loop of redirects once", async () => {
    const hop = (to) => ({ state: "redirect", status: 302, links: [to] });
    const graph = graphOf({ "/": ["/a", "/c"], "/a": hop("/b"), "/b": hop("/a"), "/c": { state: "pending" } });
    const page = await open(await joined(explorerPage({ ...graph, info: { ...graph.info, finished: false } })));
    expect(await page.getByRole("note").innerText()).toContain("cut short: the crawl is unfinished");
    expect(await listed(page, "Redirect chains")).toEqual(["/a", "/b", "/a"]);
  });

  test("shows the end of a chain of 20,000 pages", async () => {
    const page = await open(await htmlOf(urlOf(0), { source: tree(20_000, 1), order: "dfs" }));
    await page.getByRole("button", { name: "Clicks" }).click();
    await select(page, "p19999");
    expect(await details(page).innerText()).toContain("19,999 clicks from the start");
    await page.getByRole("tab", { name: "Map" }).click();
    await soon(() => boxes(page, 20_000)).toEqual(["part-1/p19999, 1 broken"]);
  });
});
