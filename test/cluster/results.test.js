import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { runWorker } from "sitetrie";
import { expect, test } from "vitest";
import {
  collect,
  dismiss,
  jsonl,
  repeated,
  startEngine,
  startWorker,
  startWorkers,
  withServer,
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

withServer("the answer of a cluster", () => {
  test("is that of one machine, from the same requests, under each option", async () => {
    const [engine, site] = await Promise.all([startEngine(), awkwardSite()]);
    await startWorkers(3, engine.url);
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
      expect(await jsonl(site.origin + path, { ...options, cluster: engine.url }), label).toBe(expected);
      expect(site.requests(), label).toEqual(requests);
      expect(await engine.call("KEYS", "*"), label).toEqual([]);
    }
  });

  test("comes from all workers, for one host and for many", async () => {
    const engine = await startEngine();
    const pages = web(200, 2);
    const one = await serve((path) => sleep(10, pages[path]));
    const many = await serve((path, request) => {
      const next = (Number(/\d+/.exec(request.headers.host)) + 1) % 12;
      return path === "/" ? ["/a", "/b"] : [`http://h${next}.test:${many.port}/from${path.at(-1)}`];
    });
    const list = join(scratch(), "urls.txt");
    writeFileSync(list, `http://h0.test:${many.port}/\nhttp://h5.test:${many.port}/\n`);
    const resolve = Array.from({ length: 12 }, (_, host) => ["--resolve", `h${host}.test=127.0.0.1`]).flat();
    const workers = await startWorkers(3, engine.url, { flags: ["--concurrency", "2"] });

    const { code, stderr } = await collect(engine, [one.origin]).done;
    expect([code, one.log.length, repeated(one.log)]).toEqual([0, 200, []]);
    expect(stderr).toMatch(/joined: 3 workers at work/);

    const args = ["--urls", list, "--scope", "any", ...resolve];
    const local = await sitetrie([...args, "--format", "jsonl"]);
    const requests = many.log.splice(0).length;
    expect((await collect(engine, args).done).stdout).toBe(local.stdout);
    expect([requests, many.log.length]).toEqual([30, 30]);
    for (const worker of workers) expect(await dismiss(worker)).toBeGreaterThan(15);
  });

  test("sends a login, -H and the cookies of other workers to the site and its twin, and nowhere else", async () => {
    const engine = await startEngine();
    await startWorkers(3, engine.url, { flags: ["--concurrency", "1"] });
    const pages = web(60, 3);
    const strangers = [];
    const site = await serve((path, { headers }) => {
      if (headers.host.startsWith("other")) return void strangers.push(headers);
      if (headers.host.startsWith("site")) return redirect(`http://www.site.test:${site.port}${path}`);
      if (path === "/robots.txt") return undefined;
      if (headers["x-key"] !== "k" || headers.authorization !== `Basic ${btoa("u:p")}`) return { status: 401 };
      const body = anchors(...pages[path], `http://other.test:${site.port}/`);
      if (path === "/") return { headers: { "set-cookie": ["own=1", "wide=2; Domain=site.test"] }, body };
      return /own=1/.test(headers.cookie) && /wide=2/.test(headers.cookie) ? sleep(5, body) : { status: 403 };
    });
    const resolve = ["site", "www.site", "other"].map((name) => `${name}.test=127.0.0.1`);
    const [start, options] = [`http://u:p@site.test:${site.port}/`, { resolve, header: "X-Key: k", external: true }];
    const got = await jsonl(start, { ...options, cluster: engine.url });
    expect(got.match(/"state":"ok"/g)).toHaveLength(60);
    expect(strangers.map((headers) => headers["x-key"] ?? headers.authorization ?? headers.cookie)).toEqual([
      undefined,
    ]);
    expect(got).toBe(await jsonl(start, options));
  });

  test("keeps a public site from leading any worker to a private address", async () => {
    const engine = await startEngine();
    await startWorkers(2, engine.url, { flags: ["--concurrency", "1"] });
    const inner = await serve(() => "secret", { address: "127.0.0.2" });
    const site = await serve({ "/": Array.from({ length: 20 }, (_, page) => `${inner.origin}/${page}`) });
    const got = await jsonl(site.origin, { privateRanges: "127.0.0.2/32", scope: "any", cluster: engine.url });
    expect(got.match(/"reason":"private"/g)).toHaveLength(20);
    expect(inner.log).toEqual([]);
  });

  test("goes on from a local file, and mends it with --retry-broken and --refresh", async () => {
    const engine = await startEngine();
    await startWorkers(2, engine.url);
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
    const options = { db, cluster: engine.url };
    await jsonl(site.origin, { db, maxPages: 30 });
    const whole = await jsonl(site.origin, options);
    expect([site.log.length, repeated(site.log)]).toEqual([81, []]);
    expect(whole).toBe(await jsonl(site.origin));

    Object.assign(pages, { "/late": ["/", "/p1", "/later"], "/later": ["/p2"] });
    site.log.length = 0;
    const mended = await jsonl(site.origin, { ...options, retryBroken: true });
    expect(site.log).toEqual(["/late", "/later"]);
    expect(mended).toBe(await jsonl(site.origin));

    pages["/p5"].push("/new");
    expect(await jsonl(site.origin, { ...options, refresh: true })).toBe(await jsonl(site.origin));
    expect(conditional).toHaveLength(82);
  });

  test("is each crawl's own when several share the engine and a worker of the library", async () => {
    const [engine, site] = await Promise.all([startEngine(), awkwardSite()]);
    const stopper = new AbortController();
    const notes = [];
    const variants = [{}, {}, { exclude: "/p2*" }, { depth: 1 }];
    let workers = 0;
    const hooks = {
      onNote: (note) => notes.push(note),
      onProgress(progress) {
        workers = Math.max(workers, progress.workers);
      },
    };
    const crawls = Promise.all(variants.map((one) => jsonl(site.origin, { ...one, ...hooks, cluster: engine.url })));
    await until(() => notes.some((note) => note.startsWith("No worker has joined")));
    expect(site.log).toEqual([]);
    const worker = runWorker({ cluster: engine.url, signal: stopper.signal });
    expect(await crawls).toEqual(await Promise.all(variants.map((one) => jsonl(site.origin, one))));
    expect(workers).toBe(1);
    stopper.abort();
    await worker;
    expect(await engine.call("KEYS", "*")).toEqual([]);
    await until(async () => /connected_clients:1\r/.test(await engine.call("INFO", "clients")));
  });

  test("to a check is the same findings, with their lines and columns", async () => {
    const [engine, site] = await Promise.all([startEngine(), awkwardSite()]);
    await startWorkers(2, engine.url);
    const args = ["check", site.origin, "--external"];
    const [local, got] = await Promise.all([sitetrie([...args, "--format", "jsonl"]), collect(engine, args).done]);
    expect([got.code, got.stdout]).toEqual([1, local.stdout]);
    expect(parseLines(got.stdout)).toContainEqual(expect.objectContaining({ fragment: "nowhere", line: 3, column: 1 }));
  });

  withBrowser("with --render", () => {
    test("comes from the workers' own browsers, and one without says so", async () => {
      const [engine, site] = await Promise.all([startEngine(), serve({ "/": scripted('link("/a")'), "/a": "a" })]);
      const bare = await startWorker(engine.url, { flags: ["--browser", join(scratch(), "none")] });
      const options = { render: true, settle: "60s", cluster: engine.url };
      await expect(jsonl(site.origin, options)).rejects.toThrow(/No worker can go on.*none/);
      await dismiss(bare);
      const worker = await startWorker(engine.url);
      expect(parseLines(await jsonl(site.origin, options))).toMatchObject([
        {},
        { url: `${site.origin}/a`, state: "ok" },
      ]);
      await dismiss(worker);
    });
  });

  test("is exit 3 for a start that is broken", async () => {
    const [engine, site] = await Promise.all([startEngine(), serve({})]);
    await startWorkers(1, engine.url);
    const { code, stderr } = await collect(engine, [site.origin]).done;
    expect([code, await engine.call("KEYS", "*")]).toEqual([3, []]);
    expect(stderr).toMatch(/Cannot crawl .* the server answered 404/);
  });
});
