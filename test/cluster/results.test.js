import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { runWorker } from "sitetrie";
import { expect, test } from "vitest";
import {
  jsonl,
  repeated,
  startBroker,
  startCollector,
  startWorker,
  startWorkers,
  stopWorker,
  withBroker,
} from "../support/cluster.js";
import { scripted, withBrowser } from "../support/render.js";
import { anchors, parseLines, redirect, scratch, serve, sitetrie, until, web } from "../support/site.js";

/** A site with one of everything that the walk treats specially. */
async function awkwardSite() {
  const outside = await serve({ "/out": redirect("/out2"), "/out2": ["/never"] }, { address: "127.0.0.2" });
  const pages = web(120, 1);
  pages["/"].push("/chain/0", "/loop", "/gone", "/secret", "/docs", "/t/", "mailto:a@b", "http://[", "/é ü");
  pages["/p7"].push(`${outside.origin}/out`, `${outside.origin}/missing`);
  Object.assign(pages, {
    "/loop": redirect("/pool"),
    "/pool": redirect("/loop"),
    "/docs": redirect("/docs/"),
    "/docs/": `<link rel=preconnect href="/hint"><img src="/docs/i.png">${anchors("a", "/p3", "a#nowhere")}`,
    "/docs/a": ["b"],
    "/docs/b": ["/docs/"],
    "/orphan": ["/orphan2"],
    "/robots.txt": "User-agent: *\nDisallow: /secret\nSitemap: /map.xml",
    "/map.xml": () => `<urlset><url><loc>${site.origin}/orphan</loc></url></urlset>`,
  });
  const site = await serve((path) => {
    if (path.startsWith("/chain/")) return redirect(`/chain/${Number(path.slice(7)) + 1}`);
    return path.startsWith("/t/") ? ["t/"] : pages[path];
  });
  return { ...site, pages, requests: () => [...site.log.splice(0), ...outside.log.splice(0)].sort() };
}

withBroker("the result of a cluster", () => {
  test("is that of one machine, from the same requests, under each option", async () => {
    const [broker, site] = await Promise.all([startBroker(), awkwardSite()]);
    await startWorkers(3, broker.url);
    const cases = [
      ["/", {}],
      ["/", { order: "dfs" }],
      ["/", { depth: 2 }],
      ["/", { maxPages: 50 }],
      ["/", { order: "dfs", maxPages: 30 }],
      ["/", { external: true, assets: true, sitemap: true }],
      ["/", { exclude: "/p1*", robots: false, depth: Infinity, rateLimit: Infinity }],
      ["/docs", { scope: "path", external: true }],
    ];
    for (const [path, options] of cases) {
      const [expected, requests] = [await jsonl(site.origin + path, options), site.requests()];
      const label = JSON.stringify(options);
      expect(await jsonl(site.origin + path, { ...options, cluster: broker.url }), label).toBe(expected);
      expect(site.requests(), label).toEqual(requests);
      expect(await broker.call("KEYS", "*"), label).toEqual([]);
    }
  });

  test("is that of one machine when thousands of URLs are waiting", async () => {
    const pages = { "/": Array.from({ length: 2500 }, (_, page) => `/${page}`), "/7": ["/late"] };
    const [broker, site] = await Promise.all([startBroker(), serve((path) => pages[path] ?? [])]);
    await startWorkers(1, broker.url);
    const options = { concurrency: 32, followTraps: true };
    const actual = await jsonl(site.origin, { ...options, cluster: broker.url });
    expect([site.log.length, new Set(site.log).size]).toEqual([2502, 2502]);
    expect(actual === (await jsonl(site.origin, options))).toBe(true);
  });

  test("comes from all workers, for one host and for many", async () => {
    const broker = await startBroker();
    const pages = web(200, 2);
    const one = await serve((path) => sleep(10, pages[path]));
    const many = await serve((path, request) => {
      const next = (Number(/\d+/.exec(request.headers.host)) + 1) % 12;
      return path === "/" ? ["/a", "/b"] : [`http://h${next}.test:${many.port}/from${path.at(-1)}`];
    });
    const list = join(scratch(), "urls.txt");
    writeFileSync(list, `http://h0.test:${many.port}/\nhttp://h5.test:${many.port}/\n`);
    const resolve = Array.from({ length: 12 }, (_, host) => ["--resolve", `h${host}.test=127.0.0.1`]).flat();
    const workers = await startWorkers(3, broker.url, { flags: ["--concurrency", "2"] });

    const { code, stderr } = await startCollector(broker, [one.origin]).done;
    expect([code, one.log.length, repeated(one.log)]).toEqual([0, 200, []]);
    expect(stderr).toMatch(/joined: 3 workers active/);

    const args = ["--urls", list, "--scope", "any", ...resolve];
    const local = await sitetrie([...args, "--format", "jsonl"]);
    const requests = many.log.splice(0).length;
    expect((await startCollector(broker, args).done).stdout).toBe(local.stdout);
    expect([requests, many.log.length]).toEqual([30, 30]);
    for (const worker of workers) expect(await stopWorker(worker)).toBeGreaterThan(15);
  });

  test("sends a login, -H and the cookies of other workers to the site and its www alias, and nowhere else", async () => {
    const broker = await startBroker();
    await startWorkers(3, broker.url, { flags: ["--concurrency", "1"] });
    const pages = web(60, 3);
    const outOfScope = [];
    const site = await serve((path, { headers }) => {
      if (headers.host.startsWith("other")) return void outOfScope.push(headers);
      if (headers.host.startsWith("site")) return redirect(`http://www.site.test:${site.port}${path}`);
      if (path === "/robots.txt") return undefined;
      if (headers["x-key"] !== "k" || headers.authorization !== `Basic ${btoa("u:p")}`) return { status: 401 };
      const body = anchors(...pages[path], `http://other.test:${site.port}/`);
      if (path === "/") return { headers: { "set-cookie": ["own=1", "wide=2; Domain=site.test"] }, body };
      return /own=1/.test(headers.cookie) && /wide=2/.test(headers.cookie) ? sleep(5, body) : { status: 403 };
    });
    const resolve = ["site", "www.site", "other"].map((name) => `${name}.test=127.0.0.1`);
    const [start, options] = [`http://u:p@site.test:${site.port}/`, { resolve, header: "X-Key: k", external: true }];
    const actual = await jsonl(start, { ...options, cluster: broker.url });
    expect(actual.match(/"state":"ok"/g)).toHaveLength(60);
    expect(outOfScope.map((headers) => headers["x-key"] ?? headers.authorization ?? headers.cookie)).toEqual([
      undefined,
    ]);
    expect(actual).toBe(await jsonl(start, options));
  });

  test("keeps a public site from leading any worker to a private address", async () => {
    const broker = await startBroker();
    await startWorkers(2, broker.url, { flags: ["--concurrency", "1"] });
    const inner = await serve(() => "secret", { address: "127.0.0.2" });
    const site = await serve({ "/": Array.from({ length: 20 }, (_, page) => `${inner.origin}/${page}`) });
    const actual = await jsonl(site.origin, { privateRanges: "127.0.0.2/32", scope: "any", cluster: broker.url });
    expect(actual.match(/"reason":"private"/g)).toHaveLength(20);
    expect(inner.log).toEqual([]);
  });

  test("resumes from a local file, and updates it with --retry-broken and --refresh", async () => {
    const broker = await startBroker();
    await startWorkers(2, broker.url);
    const pages = web(80, 4);
    pages["/"].push("/late");
    const conditional = [];
    const site = await serve((path, { headers }) => {
      if (!pages[path]) return undefined;
      if (headers["if-none-match"]) conditional.push(path);
      const etag = `"${pages[path].length}"`;
      return {
        status: headers["if-none-match"] === etag ? 304 : 200,
        headers: { etag },
        body: anchors(...pages[path]),
      };
    });
    const db = join(scratch(), "site.db");
    const options = { db, cluster: broker.url };
    await jsonl(site.origin, { db, maxPages: 30 });
    const complete = await jsonl(site.origin, options);
    expect([site.log.length, repeated(site.log)]).toEqual([81, []]);
    expect(complete).toBe(await jsonl(site.origin));

    Object.assign(pages, { "/late": ["/", "/p1", "/later"], "/later": ["/p2"] });
    site.log.length = 0;
    const retried = await jsonl(site.origin, { ...options, retryBroken: true });
    expect(site.log).toEqual(["/late", "/later"]);
    expect(retried).toBe(await jsonl(site.origin));

    pages["/p5"].push("/new");
    expect(await jsonl(site.origin, { ...options, refresh: true })).toBe(await jsonl(site.origin));
    expect(conditional).toHaveLength(82);
  });

  test("is separate for each crawl when several share a broker and a worker from runWorker", async () => {
    const [broker, site] = await Promise.all([startBroker(), awkwardSite()]);
    const controller = new AbortController();
    const notes = [];
    const variants = [{}, {}, { exclude: "/p2*" }, { depth: 1 }];
    let workers = 0;
    const hooks = {
      onNote: (note) => notes.push(note),
      onProgress(progress) {
        workers = Math.max(workers, progress.workers);
      },
    };
    const crawls = Promise.all(variants.map((one) => jsonl(site.origin, { ...one, ...hooks, cluster: broker.url })));
    await until(() => notes.some((note) => note.startsWith("No worker has joined")));
    expect(site.log).toEqual([]);
    const worker = runWorker({ cluster: broker.url, signal: controller.signal });
    expect(await crawls).toEqual(await Promise.all(variants.map((one) => jsonl(site.origin, one))));
    expect(workers).toBe(1);
    controller.abort();
    await worker;
    expect(await broker.call("KEYS", "*")).toEqual([]);
    await until(async () => /connected_clients:1\r/.test(await broker.call("INFO", "clients")));
  });

  test("has the same findings in a check, with their lines and columns", async () => {
    const [broker, site] = await Promise.all([startBroker(), awkwardSite()]);
    await startWorkers(2, broker.url);
    const args = ["check", site.origin, "--external"];
    const [local, actual] = await Promise.all([
      sitetrie([...args, "--format", "jsonl"]),
      startCollector(broker, args).done,
    ]);
    expect([actual.code, actual.stdout]).toEqual([1, local.stdout]);
    expect(parseLines(actual.stdout)).toContainEqual(
      expect.objectContaining({ fragment: "nowhere", line: 3, column: 1 }),
    );
  });

  test("has the same rows from --each, with each item once", async () => {
    const item = (n) => `<li><b>é "${n}"</b><a href="/item/${n}">Buy</a><i>x</i><i>y</i></li>`;
    // Each page of the list repeats the last item of the page before it.
    const list = (page) => `<ul>${[0, 1, 2].map((at) => item(2 * page + at)).join("")}</ul>`;
    const pages = Object.fromEntries(Array.from({ length: 10 }, (_, page) => [`/list?page=${page}`, list(page)]));
    const [broker, site] = await Promise.all([startBroker(), serve({ ...pages, "/": Object.keys(pages) })]);
    await startWorkers(1, broker.url);
    const options = { each: "li", extract: ["name=b", "link=a@href", "tags[]=i"] };
    const rows = await jsonl(site.origin, { ...options, cluster: broker.url });
    expect(rows).toBe(await jsonl(site.origin, options));
    expect(parseLines(rows)).toMatchObject(
      Array.from({ length: 21 }, (_, n) => ({ name: `é "${n}"`, link: `${site.origin}/item/${n}`, tags: ["x", "y"] })),
    );
  });

  withBrowser("with --render", () => {
    test("comes from the workers' own browsers, and a worker without one reports that", async () => {
      const [broker, site] = await Promise.all([startBroker(), serve({ "/": scripted('link("/a")'), "/a": "a" })]);
      const bare = await startWorker(broker.url, { flags: ["--browser", join(scratch(), "none")] });
      const options = { render: true, settle: "60s", cluster: broker.url };
      await expect(jsonl(site.origin, options)).rejects.toThrow(/No worker can continue.*none/);
      await stopWorker(bare);
      const worker = await startWorker(broker.url);
      expect(parseLines(await jsonl(site.origin, options))).toMatchObject([
        {},
        { url: `${site.origin}/a`, state: "ok" },
      ]);
      await stopWorker(worker);
    });
  });

  test("is exit 3 for a start URL that is broken", async () => {
    const [broker, site] = await Promise.all([startBroker(), serve({})]);
    await startWorkers(1, broker.url);
    const { code, stderr } = await startCollector(broker, [site.origin]).done;
    expect([code, await broker.call("KEYS", "*")]).toEqual([3, []]);
    expect(stderr).toMatch(/Cannot crawl .* the server returned 404/);
  });
});
