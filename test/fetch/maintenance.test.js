// A site that sends every page to a maintenance page is down, and other redirects are not taken for that.
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { jsonl, repeated, startBroker, startWorkers, withBroker } from "../support/cluster.js";
import { query } from "../support/obstacles.js";
import { chain, fan, range } from "../support/outages.js";
import { anchors, records, redirect, scratch, serve } from "../support/site.js";

const DOWN = { status: 503 };

/** Each makes the route of a site in maintenance. `elsewhere` is the origin of a server that is out of scope. */
const KINDS = {
  "in two hops": () => (path) => ({ "/hop": redirect("/sorry", 307), "/sorry": DOWN })[path] ?? redirect("/hop"),
  "with the page in its query": () => (path) => (path.startsWith("/sorry") ? DOWN : redirect(`/sorry?from=${path}`)),
  "in place of the home page": () => (path) => (path === "/" ? DOWN : redirect("/")),
  "on another host": (elsewhere) => (path) => redirect(elsewhere + path),
  "by a permanent redirect": () => (path) => (path === "/maintenance.html" ? DOWN : redirect("/maintenance.html", 301)),
  "that is served with 200": () => (path) => (path === "/maintenance" ? "Back soon" : redirect("/maintenance")),
};

/** Serves `pages`, and goes into maintenance after `state.left` more requests. */
async function maintainedSite(pages, kind) {
  const other = await serve(() => DOWN);
  const route = KINDS[kind](`http://localhost:${other.port}`);
  const state = { left: Infinity };
  const site = await serve((path) => (state.left-- > 0 ? pages[path] : route));
  return { ...site, state, other, expected: await jsonl(site.origin) };
}

async function stopsAndResumes({ origin, state, other, expected }, more) {
  const options = { db: join(scratch(), "site.db"), retries: 0, outageWait: 0, ...more };
  state.left = 12;
  for (let run = 0; run < 2; run++)
    await expect(jsonl(origin, options)).rejects.toMatchObject({ code: "NETWORK_DOWN" });
  expect(query(options.db, "SELECT DISTINCT state FROM outcomes")).toEqual([["ok"]]);
  state.left = Infinity;
  expect(await jsonl(origin, options)).toBe(expected);
  expect([...other.log, ...other.probes]).toEqual([]);
}

describe.each(Object.keys(KINDS))("a maintenance page %s", (kind) => {
  test("stops the crawl without a stored redirect, and a resume gives the undisturbed result", async () => {
    await stopsAndResumes(await maintainedSite(chain(20), kind));
  });

  test("is waited for", async () => {
    const { origin, state, expected } = await maintainedSite(fan(60), kind);
    state.left = 12;
    const onNote = (note) => {
      if (/is down: .* now redirects to/.test(note)) state.left = Infinity;
    };
    expect(await jsonl(origin, { onNote })).toBe(expected);
  });
});

withBroker("a cluster", () => {
  test("stops for a maintenance page, and resumes", async () => {
    const [site, broker] = await Promise.all([maintainedSite(fan(60), "in two hops"), startBroker()]);
    await startWorkers(2, broker.url);
    await stopsAndResumes(site, { cluster: broker.url });
  });
});

describe("on a site that is up", () => {
  test("a redirect to a page that always gives 503 is a broken link", async () => {
    const site = await serve({ "/": ["/shop"], "/shop": redirect("/maintenance"), "/maintenance": DOWN });
    const nodes = await records(site.origin, { retries: 0, outageWait: 0 });
    expect(nodes.map(({ state }) => state)).toEqual(["ok", "redirect", "broken"]);
  });

  test("redirects that respell a URL, that are permanent or that lead to a login cost no request", async () => {
    const moves = { "/a": "/a/", "/b.html": "/b", "/c/": "/en/c/index.php", "/D": "/d?v=1", "/e": "/login?next=/e" };
    const routes = Object.fromEntries(Object.entries(moves).map(([from, to]) => [from, redirect(to)]));
    routes["/old"] = redirect("/new", 301);
    const site = await serve((path) => (path === "/" ? Object.keys(routes) : routes[path]));
    await records(site.origin);
    expect([site.log.length, site.probes]).toEqual([13, []]);
  });

  test("a long chain of temporary redirects costs a few probes", async () => {
    const hops = Object.fromEntries(range(15, (at) => [`/hop${at}`, redirect(`/hop${at + 1}`)]));
    const site = await serve({ "/": ["/hop0"], ...hops, "/hop15": "" });
    await records(site.origin);
    expect(site.log).toHaveLength(17);
    expect(site.probes.length).toBeLessThanOrEqual(3);
  });

  test("hundreds of other temporary redirects cost a few probes", async () => {
    const links = range(600, (at) => `/go/${at}`);
    const other = await serve({});
    const site = await serve((path) => (path === "/" ? links : redirect(`http://localhost:${other.port}${path}`)));
    const nodes = await records(site.origin, { outageWait: 0 });
    expect([nodes.filter(({ state }) => state === "redirect").length, repeated(site.log)]).toEqual([600, []]);
    expect(site.probes.length).toBeLessThanOrEqual(8);
  });

  test("a session that ends is no outage, whatever the login page is called", async () => {
    const site = await serve((path) => {
      if (path === "/door") return "<input type=password>";
      return site.log.length > 1 ? redirect("/door") : anchors("/a", "/b");
    });
    const nodes = await records(site.origin, { outageWait: 0 });
    expect(nodes.map(({ state }) => state).sort()).toEqual(["ok", "ok", "redirect", "redirect"]);
  });
});
