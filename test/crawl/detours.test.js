// Redirects that come back to a URL are no loop if the URL then responds differently.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { crawl, openCrawl } from "sitetrie";
import { describe, expect, test } from "vitest";
import { checked } from "../support/check.js";
import { jsonl, startBroker, startWorkers, withBroker } from "../support/cluster.js";
import { records, redirect, scratch, seeded, serve, sitetrie, until, web } from "../support/site.js";

const cookieOf = (request, name) => new RegExp(`(?:^|; )${name}=([^;]*)`).exec(request.headers.cookie ?? "")?.[1];
const grant = (cookie, location) => ({ status: 302, headers: { location, "set-cookie": `${cookie}; Path=/` } });
const nextOf = (path) => new URL(path, "http://h").searchParams.get("next");
const brief = (nodes) => nodes.map(({ url, state, reason }) => `${new URL(url).pathname} ${reason ?? state}`);
const mostRequests = (log) => Math.max(...log.map((path) => log.filter((other) => other === path).length));

/** Each kind of gate has a response for a newcomer, and responds to its own paths. */
const GATES = {
  "a gate for each page": {
    enter: (path) => redirect(`/gate?next=${path}`),
    gate: (path, request) => (cookieOf(request, "pass") ? redirect(nextOf(path)) : grant("pass=1", nextOf(path))),
  },
  "one gate that reads the way back from a cookie": {
    enter: (path) => grant(`back=${path}`, "/gate"),
    gate: (_, request) => grant("pass=1", cookieOf(request, "back") ?? "/"),
  },
  "three hops": {
    enter: (path) => redirect(`/gate/1?next=${path}`),
    gate(path) {
      const [hop, next] = [Number(path[6]), nextOf(path)];
      if (hop === 2) return grant("pass=1", `/gate/3?next=${next}`);
      return redirect(hop === 1 ? `/gate/2?next=${next}` : next);
    },
  },
};

/** Serves `pages`, of which all but those in `open` are behind the gate while `site.gated` is set. */
async function gatedSite(pages, { enter, gate }, open = ["/"]) {
  const delay = seeded(7);
  const site = await serve(async (path, request) => {
    await sleep(delay(4));
    if (path.startsWith("/gate")) return gate(path, request);
    const passes = !site.gated || open.includes(path) || !(path in pages) || cookieOf(request, "pass");
    return passes ? pages[path] : enter(path);
  });
  const expected = await records(site.origin);
  site.log.length = 0;
  site.gated = true;
  return Object.assign(site, { expected });
}

/** Interrupts a crawl at each request in turn, and resumes it. */
async function expectResumable(site, start, options, requests) {
  for (let stopAt = 1; stopAt <= requests; stopAt++) {
    const db = join(scratch(), "site.db");
    const controller = new AbortController();
    let seen = 0;
    const stop = () => ++seen === stopAt && controller.abort();
    site.server.on("request", stop);
    await expect(crawl(start, { ...options, db, signal: controller.signal })).rejects.toThrow(/abort/);
    site.server.off("request", stop);
    if (stopAt > 2) {
      const unfinished = await openCrawl(db);
      expect(unfinished.summary().states.broken).toBe(0);
      unfinished.close();
    }
    expect(await records(start, { ...options, db }), `stopped at request ${stopAt}`).toEqual(site.expected);
  }
}

describe.each(Object.entries(GATES))("a detour through %s", (_name, kind) => {
  const pages = { ...web(30, 4), "/": ["/p1", "/p2", "/p3", "/p4", "/p5", "/p6", ...web(30, 4)["/"]] };

  test("gives the graph of a site without it, at any concurrency, in the file and in a refresh", async () => {
    const site = await gatedSite(pages, kind);
    for (const concurrency of [1, 3, 16]) {
      const db = join(scratch(), "site.db");
      const streamed = [];
      site.log.length = 0;
      expect(await records(site.origin, { concurrency, db, onNode: (node) => streamed.push(node) })).toEqual(
        site.expected,
      );
      expect(streamed).toEqual(site.expected);
      expect(mostRequests(site.log)).toBeLessThanOrEqual(3);
      expect(await records(site.origin, { db })).toEqual(site.expected);
      expect(await records(site.origin, { db, refresh: true })).toEqual(site.expected);
    }
  });

  test("costs no page of the limit, in either order", async () => {
    const site = await gatedSite(pages, kind, []);
    for (const options of [{ maxPages: 9 }, { maxPages: 9, order: "dfs" }, { order: "dfs" }, { depth: 1 }]) {
      site.gated = false;
      const expected = await records(site.origin, options);
      site.gated = true;
      expect(await records(site.origin, options)).toEqual(expected);
    }
  });

  test("survives an interruption at any request", async () => {
    const site = await gatedSite(
      { "/": ["/p1", "/p2"], "/p1": ["/p3"], "/p2": ["/p4"], "/p3": ["/p5"], "/p4": [], "/p5": [] },
      kind,
    );
    await expectResumable(site, site.origin, { concurrency: 2 }, 9);
  });

  withBroker("on a cluster", () => {
    test("gives the same graph", async () => {
      const [site, broker] = await Promise.all([gatedSite(pages, kind), startBroker()]);
      await startWorkers(2, broker.url);
      expect(await records(site.origin, { cluster: broker.url })).toEqual(site.expected);
      expect(mostRequests(site.log)).toBeLessThanOrEqual(3);
    });
  });
});

describe("a detour through one gate that always leads to the start URL", () => {
  const kind = { enter: () => redirect("/gate"), gate: () => grant("pass=1", "/") };

  test("takes the requests that a browser makes", async () => {
    const site = await gatedSite({ "/": ["/a"], "/a": [] }, kind, []);
    expect(await records(site.origin)).toEqual(site.expected);
    expect(site.log).toEqual(["/", "/gate", "/", "/a"]);
  });

  test("is taken again after kill -9, because cookies are not stored", async () => {
    const pages = web(60, 2);
    const site = await gatedSite(pages, kind, []);
    const db = join(scratch(), "site.db");
    const { "/p40": last } = pages;
    pages["/p40"] = null;
    const run = sitetrie([site.origin, "--db", db]);
    await until(async () => {
      const stored = site.log.includes("/p40") && (await openCrawl(db));
      if (!stored) return false;
      const { ok } = stored.summary().states;
      stored.close();
      return ok > 2;
    });
    run.child.kill("SIGKILL");
    await run;
    pages["/p40"] = last;
    site.log.length = 0;
    expect(await records(site.origin, { db })).toEqual(site.expected);
    expect(site.log.slice(0, 3)).toEqual(["/", "/gate", "/"]);
  });

  test("is taken again when the cookie expires", async () => {
    const pages = { "/": ["/a"], "/a": ["/b", "/c"], "/b": [], "/c": [] };
    const site = await gatedSite(pages, kind, []);
    pages["/a"] = { headers: { "set-cookie": "pass=; Path=/; Max-Age=0" }, body: '<a href="/b"><a href="/c">' };
    expect(await records(site.origin)).toEqual(site.expected);
  });

  test("is a loop with --no-cookies, and each URL is requested once", async () => {
    const site = await gatedSite({ "/": [] }, kind, []);
    const run = await sitetrie([site.origin, "--no-cookies"]);
    expect(run).toMatchObject({ code: 3, stderr: expect.stringContaining("its redirects loop") });
    expect(site.log).toEqual(["/", "/gate"]);
  });
});

test.each([false, true])("a detour through the www alias does not widen the scope (external: %s)", async (external) => {
  let gated = false;
  const keys = [];
  const site = await serve((path, request) => {
    if (path === "/gate") keys.push(request.headers["x-key"]);
    if (path === "/gate") return grant("pass=1; Domain=a.test", start);
    if (path === "/robots.txt") return undefined;
    if (gated && !cookieOf(request, "pass") && path !== "/other") return redirect(`${alias}gate`);
    return { "/": ["/a", `${alias}other`], "/a": ["/b"], "/b": [], "/other": ["/unread"] }[path];
  });
  const [start, alias] = ["", "www."].map((prefix) => `http://${prefix}a.test:${site.port}/`);
  const options = { resolve: { "a.test": "127.0.0.1", "www.a.test": "127.0.0.1" }, header: ["X-Key: k"], external };
  site.expected = await records(start, options);
  gated = true;
  expect(await records(start, options)).toEqual(site.expected);
  expect(keys).toEqual(["k"]);
  await expectResumable(site, start, options, 7);
});

test("a gate that is linked too is a redirect, and a check passes", async () => {
  const kind = { enter: () => redirect("/gate"), gate: () => grant("pass=1", "/a") };
  const site = await gatedSite({ "/": ["/a", "/gate"], "/a": [] }, kind);
  expect(brief(await records(site.origin))).toEqual(["/ ok", "/a ok", "/gate redirect"]);
  expect((await checked(site.origin)).summary.verdict).toBe("clean");
});

test("robots.txt is obeyed behind a detour", async () => {
  const rules = { headers: { "content-type": "text/plain" }, body: "User-agent: *\nDisallow: /a" };
  const site = await serve({
    "/robots.txt": (_, request) => (cookieOf(request, "pass") ? rules : redirect("/gate")),
    "/gate": grant("pass=1", "/robots.txt"),
    "/": ["/a"],
  });
  expect(brief(await records(site.origin))).toEqual(["/ ok", "/a robots"]);
});

test("a loop that sets a cookie is broken after three rounds, and a resume does not follow it again", async () => {
  const site = await serve({
    "/": ["/ping", "/z"],
    "/ping": grant("n=1", "/pong"),
    "/pong": redirect("/ping"),
    "/z": ["/y"],
    "/y": [],
  });
  const db = join(scratch(), "site.db");
  await records(site.origin, { db, depth: 1 });
  expect(site.log.filter((path) => path.includes("ng")).join("")).toBe("/ping/pong".repeat(3));
  site.log.length = 0;
  const nodes = await records(site.origin, { db });
  expect(brief(nodes)).toEqual(["/ ok", "/ping redirect-loop", "/pong redirect-loop", "/z ok", "/y ok"]);
  // One request gets the cookie back.
  expect(site.log).toEqual(["/ping", "/y"]);
});

describe("a server that insists on its own spelling", () => {
  const spelt = (pages) => (path) => {
    const wanted = Object.keys(pages).find((own) => decodeURIComponent(own) === decodeURIComponent(path));
    return wanted === undefined || wanted === path ? pages[path] : redirect(wanted, 301);
  };
  const pages = { "/": ["/men%c3%bc/", "/a-b?q=~"], "/men%c3%bc/": ["x"], "/men%c3%bc/x": [], "/a%2Db?q=%7e": [] };
  const expected = ["/ ok", "/men%C3%BC/ ok", "/a-b ok", "/men%C3%BC/x ok"];

  test.each([{}, { cookies: false }])("gets it, and the node keeps its normalized URL: %o", async (options) => {
    const site = await serve(spelt(pages));
    expect(brief(await records(site.origin, options))).toEqual(expected);
    expect(site.log.filter((path) => path.startsWith("/a"))).toEqual(["/a-b?q=~", "/a%2Db?q=%7e"]);
  });

  withBroker("on a cluster", () => {
    test("gets it too", async () => {
      const [site, broker] = await Promise.all([serve(spelt(pages)), startBroker()]);
      await startWorkers(1, broker.url);
      expect(await jsonl(site.origin, { cluster: broker.url })).toBe(await jsonl(site.origin));
    });
  });

  test("gets it through a second origin that redirects back", async () => {
    const site = await serve((path) => (path.includes("%C3") ? redirect(front.origin + path.toLowerCase()) : []));
    const front = await serve((path) => redirect(site.origin + path));
    expect(brief(await records(`${site.origin}/%C3%BC`))).toEqual(["/%C3%BC ok"]);
  });

  test("gets a parameter that is ignored", async () => {
    const site = await serve({ "/": redirect("/?sid=7"), "/?sid=7": [] });
    expect(brief(await records(site.origin, { ignoreParam: "sid" }))).toEqual(["/ ok"]);
  });

  test("gets it for a sitemap", async () => {
    const site = await serve((path) =>
      spelt({ "/": [], "/o": [], "/sitemap%2Exml": `<urlset><url><loc>${site.origin}/o</loc></url></urlset>` })(path),
    );
    expect(brief(await records(site.origin, { sitemap: true }))).toEqual(["/ ok", "/o ok"]);
  });
});

test("a loop is tried again if the redirect that set the cookie is no record of the crawl", async () => {
  let hasPassed = false;
  const site = await serve((path) => {
    if (path === "/robots.txt") return grant("pass=1", "/rules.txt");
    if (path === "/gate") hasPassed = true;
    return { "/": ["/a"], "/a": hasPassed ? [] : { ...redirect("/gate"), status: 301 }, "/gate": redirect("/a") }[path];
  });
  expect(brief(await records(site.origin))).toEqual(["/ ok", "/a ok"]);
});
