// At any concurrency and timing, a crawl equals the sequential walk. It requests nothing more, unless a redirect takes
// the place of a page under `maxPages`.
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { records, redirect, serve } from "../support/site.js";

/** `pages[url]` is a list of links, or the one URL that it redirects to. */
function referenceWalk(start, pages, { order, depth = Infinity, maxPages = Infinity }) {
  const visited = new Map();
  const queue = [[start, null, 0]];
  function visit(url, parent, level) {
    if (visited.has(url) || !(url in pages) || level > depth || visited.size >= maxPages) return;
    visited.set(url, { url, parent, depth: level });
    if (!Array.isArray(pages[url])) return visit(pages[url], url, level);
    for (const link of pages[url]) order === "dfs" ? visit(link, url, level + 1) : queue.push([link, url, level + 1]);
  }
  for (const entry of queue) visit(...entry);
  return [...visited.values()];
}

const SIZE = 40;
const target = fc.nat(SIZE + 3);
const linksOfPage = fc.array(target, { minLength: 1, maxLength: 5 });
const limits = fc.oneof(
  fc.record(
    { order: fc.constant("bfs"), depth: fc.nat(6), maxPages: fc.integer({ min: 1, max: 70 }) },
    { requiredKeys: ["order"] },
  ),
  fc.record({ order: fc.constant("dfs"), maxPages: fc.integer({ min: 1, max: 70 }) }, { requiredKeys: ["order"] }),
);
const delays = fc.array(fc.constantFrom(0, 0, 0, 1, 2, 6), { minLength: SIZE, maxLength: SIZE });
const concurrency = fc.constantFrom(1, 2, 5, 32);
const graphOf = (page) => fc.array(page, { minLength: SIZE, maxLength: SIZE });

function expectSameAsReference(nodes, requested, pages, options, width) {
  const expected = referenceWalk(Object.keys(pages)[0], pages, options);
  const visited = nodes.filter((node) => node.state !== "skipped");
  expect(visited.map(({ url, parent, depth }) => ({ url, parent, depth }))).toEqual(expected);
  const urls = expected.map((node) => node.url);
  const unused = new Set(requested.filter((url) => !urls.includes(url)));
  expect(requested.toSorted()).toEqual([...urls, ...unused].sort());
  const redirects = expected.length === options.maxPages && urls.some((url) => !Array.isArray(pages[url]));
  expect(unused.size).toBeLessThanOrEqual(redirects ? width : 0);
  const targets = new Set(expected.flatMap((node) => [node.url, pages[node.url]].flat()));
  expect(nodes.map((node) => node.url).sort()).toEqual([...targets].sort());
}

function pagesOf(graph, origin) {
  const urlOf = (index) => `${index < SIZE ? origin : "http://other.test"}/${index}`;
  return Object.fromEntries(graph.map((to, i) => [urlOf(i), Array.isArray(to) ? to.map(urlOf) : urlOf(to)]));
}

const indexOf = (url) => Number(url.split("/").pop());

test("a source: random graphs, delays, limits and concurrency", async () => {
  const property = fc.asyncProperty(
    graphOf(linksOfPage),
    delays,
    limits,
    concurrency,
    async (graph, wait, options, width) => {
      const pages = pagesOf(graph, "http://site.test");
      const requested = [];
      let running = 0;
      let peak = 0;
      async function source(url) {
        requested.push(url);
        peak = Math.max(peak, ++running);
        if (wait[indexOf(url)]) await sleep(wait[indexOf(url)]);
        running--;
        return pages[url];
      }
      const streamed = [];
      const nodes = await records("http://site.test/0", {
        ...options,
        source,
        concurrency: width,
        onNode: (node) => streamed.push(node),
      });
      expectSameAsReference(nodes, requested, pages, options, width);
      expect(streamed).toEqual(nodes);
      expect(running).toBe(0);
      expect(peak).toBeLessThanOrEqual(width);
      if (width === 1) expect(requested).toEqual(nodes.filter((node) => node.state === "ok").map((node) => node.url));
    },
  );
  await fc.assert(property, { seed: 20261, numRuns: 200 });
});

test("HTTP with redirects: random graphs, delays, limits and concurrency", async () => {
  let pages;
  let wait;
  let site;
  const respond = async (path) => {
    if (wait[indexOf(path)]) await sleep(wait[indexOf(path)]);
    const page = pages[site.origin + path];
    return typeof page === "string" ? redirect(page) : page;
  };
  const page = fc.oneof({ arbitrary: linksOfPage, weight: 3 }, { arbitrary: target, weight: 1 });
  const property = fc.asyncProperty(
    linksOfPage,
    graphOf(page),
    delays,
    limits,
    concurrency,
    async (home, graph, ms, options, width) => {
      // An unused request may arrive after its crawl has ended, so each run has its own server.
      site = await serve(respond);
      pages = pagesOf([home, ...graph.slice(1)], site.origin);
      wait = ms;
      const handled = [];
      const onPage = ({ url }) => void handled.push(url);
      const nodes = await records(`${site.origin}/0`, { ...options, concurrency: width, robots: false, onPage });
      const okPages = nodes.filter((node) => node.state === "ok").map((node) => node.url);
      expect(handled.sort()).toEqual(okPages.sort());
      expectSameAsReference(
        nodes,
        site.log.map((path) => site.origin + path),
        pages,
        options,
        width,
      );
      if (width > 1)
        expect(nodes).toEqual(await records(`${site.origin}/0`, { ...options, concurrency: 1, robots: false }));
    },
  );
  await fc.assert(property, { seed: 20262, numRuns: 100 });
});

test("a crawl keeps its connections busy up to --max-pages", async () => {
  const links = Array.from({ length: 30 }, (_, i) => `/${i + 1}`);
  const waiting = [];
  // No response is sent until eight requests are open at once.
  const site = await serve(async (path) => {
    if (path === "/0") return links;
    await new Promise((resolve) => {
      if (waiting.push(resolve) === 8) for (const release of waiting.splice(0)) release();
    });
    return [];
  });
  await records(`${site.origin}/0`, { maxPages: 17, concurrency: 8, robots: false });
  expect(site.log.toSorted()).toEqual(["/0", ...links.slice(0, 16)].sort());
});
