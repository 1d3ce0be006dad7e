import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { crawl, crawlUrls, openCrawl } from "sitetrie";
import { describe, expect, test } from "vitest";
import { ROOT, records, scratch, serve, start, web } from "../support/site.js";

const at = (path) => `http://site.test${path}`;
const mapOf = (pages) => Object.fromEntries(Object.entries(pages).map(([path, to]) => [at(path), to.map(at)]));
const SMALL = mapOf({ "/": ["/a", "/b", "/a", "/"], "/a": ["/c", "/"], "/b": ["/c", "/missing"], "/c": ["/a"] });

function moduleOf(code) {
  const file = join(scratch(), "source.mjs");
  writeFileSync(file, code);
  return pathToFileURL(file);
}

describe("sources", () => {
  class Parser {
    #pages = SMALL;
    getUrls(url) {
      return this.#pages[url] ?? [];
    }
  }

  test.each([
    ["a record", SMALL],
    ["a Map", new Map(Object.entries(SMALL))],
    ["a function", (url) => SMALL[url]],
    ["an async function", async (url) => SMALL[url] ?? []],
    ["a parser object", new Parser()],
  ])("%s is walked breadth-first or depth-first", async (_, source) => {
    expect(await crawlUrls(at("/"), source)).toEqual(["/", "/a", "/b", "/c", "/missing"].map(at));
    expect(await crawlUrls(at("/"), source, { order: "dfs" })).toEqual(["/", "/a", "/c", "/b", "/missing"].map(at));
  });

  test("a page reachable only through another host is not found", async () => {
    const source = {
      [at("/")]: ["http://other.test/", "https://site.test:8443/x"],
      "http://other.test/": [at("/hidden")],
    };
    expect(await crawlUrls(at("/"), source, { order: "dfs" })).toEqual([at("/"), "https://site.test:8443/x"]);
  });

  test("URLs are the exact strings given", async () => {
    const urls = ["http://a.test", "http://a.test/", "http://a.test/#x", "http://A.test/é", "http://a.test?q"];
    expect(await crawlUrls(urls[0], { [urls[0]]: urls })).toEqual(urls);
  });

  test("every distinct target is a node, with the reason it was not followed", async () => {
    const nodes = await records(at("/"), {
      source: { [at("/")]: ["./styles.css", "mailto:a@b", "http://b.test/", "constructor"] },
    });
    expect(nodes.map((node) => node.reason)).toEqual([undefined, "invalid", "scheme", "external", "invalid"]);
  });

  test.each(["dfs", "bfs"])("a chain of 100,000 pages is walked to its end, %s", async (order) => {
    const source = (url) => {
      const next = Number(url.split("/").pop()) + 1;
      return next < 100_000 ? [at(`/${next}`)] : [];
    };
    const urls = await crawlUrls(at("/0"), source, { order });
    expect([urls.length, urls.at(-1)]).toEqual([100_000, at("/99999")]);
  });

  test("a source that throws makes a broken node, even for the start URL", async () => {
    const source = (url) => (url === at("/a") ? Promise.reject(new Error("no")) : SMALL[url]);
    const nodes = await records(at("/"), { source });
    expect(nodes[1]).toEqual({
      url: at("/a"),
      parent: at("/"),
      depth: 1,
      state: "broken",
      reason: "source",
      message: "no",
      links: [],
    });
    expect(nodes).toHaveLength(5);
    expect(await crawlUrls(at("/a"), source)).toEqual([at("/a")]);
  });

  test.each([{}, { maxPages: 13 }, { order: "dfs" }])(
    "exactly `concurrency` calls run at once: %o",
    async (options) => {
      const fan = Array.from({ length: 12 }, (_, i) => at(`/${i}`));
      let running = 0;
      let peak = 0;
      async function source(url) {
        peak = Math.max(peak, ++running);
        await sleep(30);
        running--;
        return url === at("/") ? fan : [];
      }
      await crawlUrls(at("/"), source, { ...options, concurrency: 5 });
      expect(peak).toBe(5);
    },
  );
});

describe("a module as the source", () => {
  test("blocking calls run in parallel on real threads", async () => {
    // Each call blocks until four are running, which is impossible on one thread.
    const source = moduleOf(`
      import { readdirSync, writeFileSync } from "node:fs";
      import { threadId } from "node:worker_threads";
      const here = new URL(".", import.meta.url);
      export function getUrls(url) {
        if (url.endsWith("/")) return [1, 2, 3, 4].map((n) => url + n);
        writeFileSync(new URL("thread" + threadId, here), "");
        while (readdirSync(here).length < 5) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
        return [];
      }`);
    expect(await crawlUrls(at("/"), source, { threads: 4 })).toEqual(["/", "/1", "/2", "/3", "/4"].map(at));
  });

  test.each([1, 3])("a thread that dies breaks only one node, with %i threads", async (threads) => {
    const source = moduleOf(`export function getUrls(url) {
      if (url.endsWith("/exit")) process.exit(1);
      if (url.endsWith("/crash")) return new Promise(() => setTimeout(() => { throw new Error("late"); }));
      return url.endsWith("/") ? ["a", "exit", "b", "crash", "c"].map((name) => url + name) : [];
    }`);
    const nodes = await records(at("/"), { source, threads });
    expect(nodes.map((node) => node.reason ?? node.state)).toEqual(["ok", "ok", "source", "ok", "source", "ok"]);
  });

  test.each([
    ["export const other = 1;", /exports no getUrls/],
    ["syntax error", /Cannot load the source/],
    ["process.exit(4);", /could not start/],
  ])("an unusable module is an error: %s", async (code, message) => {
    await expect(crawlUrls(at("/"), moduleOf(code))).rejects.toThrow(message);
  });
});

describe("crawl", () => {
  test("an abort rejects with its reason, and the same call resumes from the file", async () => {
    const pages = mapOf(web(200, 1));
    const db = join(scratch(), "site.db");
    const controller = new AbortController();
    const seen = [];
    const onNode = (node) => seen.push(node.url) === 50 && controller.abort(new Error("enough"));
    await expect(crawl(at("/"), { source: pages, db, signal: controller.signal, onNode })).rejects.toThrow("enough");
    expect(seen).toHaveLength(50);

    const partial = await openCrawl(db);
    expect(partial.info.finished).toBe(false);
    expect(partial.summary().states.pending).toBeGreaterThan(0);
    partial.close();

    const requested = [];
    const nodes = await records(at("/"), { db, source: (url) => requested.push(url) && pages[url] });
    expect(nodes).toEqual(await records(at("/"), { source: pages }));
    expect(requested.filter((url) => seen.includes(url))).toEqual([]);
  });

  test("a timer can abort an endless source that never waits, and one that never resolves", async () => {
    let next = 0;
    for (const source of [() => [at(`/${next++}`)], () => new Promise(() => {})]) {
      await expect(crawl(at("/"), { source, signal: AbortSignal.timeout(50) })).rejects.toMatchObject({
        name: "TimeoutError",
      });
    }
  });

  test("a signal that is already aborted causes no request", async () => {
    const site = await serve({});
    await expect(crawl(site.origin, { signal: AbortSignal.abort() })).rejects.toMatchObject({ name: "AbortError" });
    expect(site.log).toEqual([]);
  });

  test("an error in onNode stops the crawl", async () => {
    const onNode = () => {
      throw new Error("mine");
    };
    await expect(crawl(at("/"), { source: SMALL, onNode })).rejects.toThrow("mine");
  });

  test.each([
    [{ concurrency: 0 }, "concurrency must be a whole number from 1 to 100000, not 0."],
    [{ maxpage: 3 }, 'There is no option "maxpage". Did you mean "maxPages"?'],
    [{ order: "dfs", depth: 2 }, /--depth cannot be used with --order dfs/],
    [{ header: "Cookie secret" }, /^header must be "Name: value"(?!.*secret)/],
    [{ source: "./module.js" }, /The source must be/],
  ])("an invalid option is named in the error: %o", async (options, message) => {
    await expect(crawl(at("/"), { source: SMALL, ...options })).rejects.toThrow(message);
  });

  test("it prints nothing and lets the process end, with threads, from node -e", async () => {
    const site = await serve(web(400, 2));
    const code = `import { crawl, crawlUrls } from "sitetrie";
      const site = await crawl("${site.origin}", { threads: 2 });
      const urls = await crawlUrls("${at("/")}", new URL("${moduleOf("export const getUrls = () => [];")}"));
      process.exitCode = site.size === 400 && urls.length === 1 ? 7 : 1;`;
    const run = await start(process.execPath, ["--input-type=module", "-e", code], { cwd: ROOT });
    expect(run).toEqual({ code: 7, stdout: "", stderr: "" });
  });
});
