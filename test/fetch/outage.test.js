import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { crawl, openCrawl } from "sitetrie";
import { describe, expect, test } from "vitest";
import { chain, fan, fragileSite, OUTAGES, range } from "../support/outages.js";
import { anchors, records, scratch, serve, sitetrie, until } from "../support/site.js";

const failed = (nodes) => nodes.filter(({ state }) => state !== "ok");
const twice = (log) => log.filter((path, at) => log.indexOf(path) !== at);

async function storedStates(db) {
  const site = await openCrawl(db);
  const { states } = site.summary();
  site.close();
  return states;
}

describe.each([
  ["a queue of one", chain(30)],
  ["a long queue", fan(100)],
])("with %s", (_shape, pages) => {
  test.each(Object.keys(OUTAGES))(
    "an outage (%s) stops the crawl, and the same call then gets every page",
    async (kind) => {
      const site = await fragileSite(pages);
      const options = { db: join(scratch(), "site.db"), retries: 0, outageWait: 0 };
      site.failAfter(12, kind);
      for (let run = 0; run < 2; run++)
        await expect(crawl(site.origin, options)).rejects.toMatchObject({ code: "NETWORK_DOWN" });
      expect(await storedStates(options.db)).toMatchObject({ broken: 0, blocked: 0, skipped: 0 });
      site.recover();
      const nodes = await records(site.origin, options);
      expect([nodes.length, failed(nodes)]).toEqual([Object.keys(pages).length, []]);
    },
  );
});

test("the crawl waits for a short outage, and says so", async () => {
  const site = await fragileSite(fan(100));
  site.failAfter(30, 502, 2000);
  const { code, stdout, stderr } = await sitetrie([site.origin, "-f", "list"]);
  expect([code, stdout.trim().split("\n").length]).toEqual([0, 100]);
  expect(stderr).toMatch(
    /is down: .* responded before and now fails \(status 502\)\. Waiting up to 30 s.*\n.* is back\.\n100 nodes \(100 ok\)/,
  );
});

describe("behind a cache that ignores no-cache", () => {
  /** The cache starts with the even pages. The server behind it fails after its third response, until `recover`. */
  async function cachedSite(keyOf, headers, failure) {
    const pages = fan(40);
    const cache = new Set(Object.keys(pages).filter((_, at) => at % 2 === 0));
    let left = 3;
    const site = await serve((url) => {
      const links = pages[url.split("?")[0]];
      if (cache.has(keyOf(url))) return { headers, body: anchors(...links) };
      if (left-- <= 0) return failure;
      if (links) cache.add(keyOf(url));
      return links;
    });
    const recover = () => {
      left = Infinity;
    };
    return { ...site, recover };
  }

  test.each([
    ["and only shows its name", (url) => url, { server: "nginx" }, { status: 502 }],
    ["and passes on a 500", (url) => url, { via: "1.1 cdn" }, { status: 500, headers: { via: "1.1 cdn" } }],
    ["and the query", (url) => url.split("?")[0], { age: "60" }, { status: 504 }],
  ])("%s, an outage breaks no page", async (_name, ...cache) => {
    const site = await cachedSite(...cache);
    const options = { db: join(scratch(), "site.db"), retries: 0, outageWait: 0 };
    await expect(crawl(site.origin, options)).rejects.toMatchObject({ code: "NETWORK_DOWN" });
    site.recover();
    const nodes = await records(site.origin, options);
    expect([nodes.length, failed(nodes)]).toEqual([40, []]);
  });

  test("a page that always fails is broken, although the site refuses an unknown query", async () => {
    const headers = { server: "nginx" };
    const pages = { "/": { headers, body: anchors("/a") }, "/a": { status: 502 } };
    const site = await serve((url) => pages[url] ?? { status: 403 });
    expect(failed(await records(site.origin, { retries: 0 }))).toMatchObject([{ url: `${site.origin}/a` }]);
    expect(site.probes).toContainEqual(expect.stringMatching(/^\/\?sitetrie-probe-/));
  });
});

test("the last page of a crawl is not broken by an outage", async () => {
  const site = await fragileSite(chain(3));
  site.failAfter(3, 500, 300);
  expect(failed(await records(site.origin, { retries: 0 }))).toEqual([]);
});

test("a ban that ends before any probe blocks no page", async () => {
  const pages = fan(100);
  const site = await serve((path) =>
    site.log.length > 30 && site.log.length <= 54 && site.probes.length === 0 ? { status: 403 } : pages[path],
  );
  expect(failed(await records(site.origin))).toEqual([]);
});

test("Ctrl-C during an outage stores no failure", async () => {
  const site = await fragileSite(fan(100));
  const db = join(scratch(), "site.db");
  site.failAfter(30, 502);
  const running = sitetrie([site.origin, "--db", db, "--retries", "0"]);
  await until(() => site.probes.length > 1);
  running.child.kill("SIGINT");
  expect((await running).code).toBe(130);
  expect((await storedStates(db)).broken).toBe(0);
});

test("images that a proxy still serves do not hide an outage of the pages", async () => {
  let down = false;
  const site = await serve((path) => {
    if (path.endsWith(".png")) return { headers: { "content-type": "image/png" } };
    if (path === "/0") down = true;
    return down ? { status: 502 } : range(20, (at) => [`/${at}`, `/${at}.png`]).flat();
  });
  await expect(crawl(site.origin, { retries: 0, outageWait: 0 })).rejects.toMatchObject({ code: "NETWORK_DOWN" });
});

test("a resumed crawl waits for a robots.txt that fails, and skips nothing", async () => {
  const pages = fan(20);
  const site = await serve(pages);
  const options = { db: join(scratch(), "site.db"), retries: 0 };
  await records(site.origin, { ...options, maxPages: 5 });
  pages["/robots.txt"] = { status: 500 };
  await expect(crawl(site.origin, { ...options, outageWait: 0 })).rejects.toThrow(/dropped out.*robots.txt/);
  const onNote = () => delete pages["/robots.txt"];
  expect(failed(await records(site.origin, { ...options, onNote }))).toEqual([]);
});

describe("a failure on a site that is up", () => {
  test("is broken after the usual retries", async () => {
    const site = await serve({ "/": ["/bad"], "/bad": { status: 500 } });
    expect(failed(await records(site.origin))).toMatchObject([{ state: "broken", status: 500 }]);
    expect([site.log, site.probes]).toEqual([
      ["/", "/bad", "/bad", "/bad"],
      ["/", "/"],
    ]);
  });

  test("is blocked throughout a large members' area, at the cost of a few probes", async () => {
    const site = await serve((path) => (path === "/" ? range(600, (at) => `/members/${at}`) : { status: 403 }));
    const nodes = await records(site.origin);
    expect([nodes.filter(({ state }) => state === "blocked").length, twice(site.log)]).toEqual([600, []]);
    expect(site.probes.length).toBeLessThanOrEqual(6);
  });

  test("is believed although one page that worked has started to fail", async () => {
    const site = await serve({
      "/": ["/a"],
      "/a": () => (site.probes.length > 0 ? { status: 500 } : ["/b"]),
      "/b": { status: 403 },
    });
    expect(failed(await records(site.origin, { outageWait: 0 }))).toMatchObject([{ state: "blocked" }]);
  });

  test("is broken if the page takes the site down each time, and its neighbours are not", async () => {
    const pages = fan(12);
    let downUntil = 0;
    const site = await serve(async (path) => {
      if (path === "/3") downUntil = performance.now() + 400;
      await sleep(10);
      return performance.now() < downUntil ? { status: 502 } : pages[path];
    });
    expect(failed(await records(site.origin, { retries: 0 }))).toMatchObject([{ url: `${site.origin}/3` }]);
  });
});

describe("other hosts", () => {
  test("a dead external host causes no wait", async () => {
    const [dead, busy] = await Promise.all([
      serve({}, { address: "127.0.0.2" }),
      serve(() => ({ status: 502 }), { address: "127.0.0.3" }),
    ]);
    dead.close();
    const site = await serve({ "/": [dead.origin, busy.origin] });
    const nodes = await records(site.origin, { external: true, retries: 0, outageWait: 0 });
    expect(failed(nodes).map(({ reason }) => reason)).toEqual(["refused", "http"]);
    expect(busy.probes).toEqual([]);
  });

  test("external links are not broken when the network goes", async () => {
    const other = await serve({ "/": [] }, { address: "127.0.0.2" });
    const site = await serve({ "/": { headers: { connection: "close" }, body: `<a href=${other.origin}>` } });
    const onNode = () => [site, other].map(({ close }) => close());
    const options = { external: true, retries: 0, outageWait: 0, onNode };
    await expect(crawl(site.origin, options)).rejects.toMatchObject({ code: "NETWORK_DOWN" });
  });

  async function twoSites() {
    const second = await fragileSite(chain(10), { address: "127.0.0.2" });
    second.failAfter(4, 502);
    return { first: await serve({ "/": [second.origin] }), second };
  }

  test("one of several sites that stays down stops the crawl, until it is declared dead", async () => {
    const { first, second } = await twoSites();
    const starts = [first.origin, second.origin];
    const options = { db: join(scratch(), "site.db"), retries: 0, outageWait: 0, robots: false };
    await expect(crawl(starts, options)).rejects.toThrow(/add --dead-host 127.0.0.2/);
    expect(failed(await records(starts, { ...options, deadHost: "127.0.0.2" }))).toMatchObject([{ status: 502 }]);
  });

  test("with the scope any, a host that stays down is given up with a note", async () => {
    const { first } = await twoSites();
    const notes = [];
    const nodes = await records(first.origin, {
      scope: "any",
      retries: 0,
      outageWait: 0,
      onNote: (note) => notes.push(note),
    });
    expect([failed(nodes).length, notes]).toEqual([1, [expect.stringMatching(/still down.*--retry-broken/)]]);
  });
});

describe("a refresh", () => {
  const tagged = (type, body) => (_path, request) =>
    request.headers["if-none-match"]
      ? { status: 304, headers: { etag: '"1"' } }
      : { headers: { "content-type": type, etag: '"1"' }, body };

  test("does not take the 304 of an image as proof that the pages work", async () => {
    let down = false;
    const home = range(20, (at) => `<a href="/${at}">a</a><img src="/${at}.png">`).join("");
    const site = await serve((path) => {
      if (path.endsWith(".png")) return tagged("image/png", "x");
      if (path === "/robots.txt") return undefined;
      if (down && (path !== "/" || site.probes.length > 0)) return { status: 502 };
      return tagged("text/html", path === "/" ? home : "");
    });
    const options = { db: join(scratch(), "site.db"), assets: true, retries: 0, outageWait: 0, concurrency: 1 };
    await records(site.origin, options);
    down = true;
    await expect(crawl(site.origin, { ...options, refresh: true })).rejects.toMatchObject({ code: "NETWORK_DOWN" });
    expect(await storedStates(options.db)).toMatchObject({ ok: 41, broken: 0 });
  });

  test("stops if one of two sites is down from the start, and keeps the earlier crawl", async () => {
    const [first, second] = [await serve(fan(5)), await fragileSite(fan(5), { address: "127.0.0.2" })];
    const options = { db: join(scratch(), "site.db"), retries: 0, outageWait: 0 };
    await records([first.origin, second.origin], options);
    second.failAfter(0, 502);
    const refreshing = crawl([first.origin, second.origin], { ...options, refresh: true });
    await expect(refreshing).rejects.toMatchObject({ code: "NETWORK_DOWN" });
    expect(await storedStates(options.db)).toMatchObject({ ok: 10, broken: 0 });
  });
});

test("a static sitemap as the start URL does not hide an outage of its pages", async () => {
  let down = true;
  const site = await serve((path) => {
    if (path !== "/sitemap.xml") return path === "/robots.txt" ? undefined : down ? { status: 502 } : [];
    const body = `<urlset>${range(9, (at) => `<url><loc>${site.origin}/${at}</loc></url>`).join("")}</urlset>`;
    return { headers: { "content-type": "application/xml" }, body };
  });
  const [start, options] = [`${site.origin}/sitemap.xml`, { db: join(scratch(), "a.db"), retries: 0, outageWait: 0 }];
  for (let run = 0; run < 2; run++)
    await expect(crawl(start, options)).rejects.toThrow(/none of its pages.*--dead-host/);
  expect(failed(await records(start, { retries: 0, deadHost: ["127.0.0.1"] }))).toHaveLength(9);
  down = false;
  const nodes = await records(start, options);
  expect([nodes.length, failed(nodes)]).toEqual([10, []]);
});

test("files that always fail are broken if others in the sitemap work", async () => {
  const site = await serve((path) => {
    if (path !== "/sitemap.xml")
      return /[678]/.test(path) ? { status: 500 } : { headers: { "content-type": "application/pdf" } };
    const body = `<urlset>${range(9, (at) => `<url><loc>${site.origin}/${at}</loc></url>`).join("")}</urlset>`;
    return { headers: { "content-type": "application/xml" }, body };
  });
  expect(
    failed(await records(`${site.origin}/sitemap.xml`, { retries: 0, outageWait: 0, concurrency: 1 })),
  ).toHaveLength(3);
});

test("a robots.txt that fails is no outage if its rules are not obeyed", async () => {
  const site = await serve({ ...chain(3), "/robots.txt": { status: 500 } });
  expect(await records(site.origin, { robots: false, sitemap: true, retries: 0, outageWait: 0 })).toHaveLength(3);
});

test("the only external host of a folder is not taken for the network when it dies", async () => {
  const other = await fragileSite(fan(9));
  other.failAfter(2, "resets");
  const folder = scratch();
  writeFileSync(join(folder, "index.html"), anchors(...range(8, (at) => `${other.origin}/${at}`)));
  const { code, stdout } = await sitetrie(["check", folder, "--external", "--retries", "0", "--outage-wait", "0"]);
  expect([code, /Failed: 6 broken links/.test(stdout)]).toEqual([1, true]);
});
