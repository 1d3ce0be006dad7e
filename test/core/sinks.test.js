import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { packLinks } from "../../dist/core/links.js";
import { PageTable } from "../../dist/core/page-table.js";
import { Scheduler } from "../../dist/core/scheduler.js";
import { createWalk } from "../../dist/options/walk.js";

const HOME = "http://h/";
const LEAVES = Array.from({ length: 50 }, (_, at) => `${HOME}${at}`);

/** Crawls a home page whose 50 leaves each link to the next one, with four visits in flight. */
async function crawlInto(sinks) {
  const walk = await createWalk({ starts: [HOME], order: "bfs", options: {} }, new PageTable({}));
  const requested = [];
  async function visit(url) {
    requested.push(url);
    const links = url === HOME ? LEAVES : LEAVES.slice(LEAVES.indexOf(url) + 1).slice(0, 1);
    return { record: { state: "ok", links: packLinks(links), facts: {} } };
  }
  const hooks = { sinks, onSeedsResolved() {}, listed: async () => [] };
  const scheduler = new Scheduler(walk, { visit, maxVisits: 4 }, hooks, new AbortController().signal);
  return { pages: walk.pages, requested, done: scheduler.run() };
}

test("a slow sink pauses dispatch, and a page reaches the next sink only after it", async () => {
  let open;
  const gate = new Promise((resolve) => {
    open = resolve;
  });
  const saved = new Map();
  const { pages, requested, done } = await crawlInto([
    ({ id }) => (id === 1 ? undefined : gate),
    ({ id, linkIds }) => void saved.set(id, [...linkIds]),
  ]);
  for (let turn = 0; turn < 10; turn++) await setImmediate();
  expect([requested.length, saved.size]).toEqual([5, 1]);
  open();
  await done;
  expect(requested).toEqual([HOME, ...LEAVES]);
  const linksOf = (url) => saved.get(pages.urls.find(url)).map((id) => pages.urls.text(id));
  expect(LEAVES.flatMap(linksOf)).toEqual(LEAVES.slice(1));
});

test("a sink that rejects stops the crawl, and its page does not count as done", async () => {
  const { pages, done } = await crawlInto([({ id }) => (id === 3 ? Promise.reject(new Error("full")) : undefined)]);
  await expect(done).rejects.toThrow("full");
  expect([pages.has(2), pages.has(3)]).toEqual([true, false]);
});
