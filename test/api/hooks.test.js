import { join } from "node:path";
import { buildSync } from "esbuild";
import { crawl } from "sitetrie";
import { describe, expect, test } from "vitest";
import { startBroker, startWorker, withBroker } from "../support/cluster.js";
import { scripted, withBrowser } from "../support/render.js";
import { joined, ROOT, records, redirect, scratch, serve, start } from "../support/site.js";

const boom = new Error("boom");
const fail = () => {
  throw boom;
};

/** A site that records the `Authorization` of each request. It links to another host, which does too. */
async function guardedSite() {
  const seen = {};
  const recording = (name, routes) => (path, request) => {
    // A probe of whether the site is up may repeat a request.
    seen[name + path] ??= request.headers.authorization;
    return routes[path];
  };
  const other = await serve(recording("other", { "/": "" }), { address: "127.0.0.2" });
  const site = await serve(recording("", { "/": ["/a", "/b", "/out"], "/a": "A", "/out": redirect(other.origin) }));
  return { ...site, seen };
}

async function expectHooksToWork(options) {
  const { origin, seen, log } = await guardedSite();
  const bodies = {};
  await records(origin, {
    external: true,
    header: async (url) => ({ authorization: `for ${new URL(url).pathname}` }),
    follow: (url) => !url.endsWith("/b"),
    onPage: (page) => Object.assign(bodies, { [page.url]: page.html() }),
    ...options,
  });
  expect(log.sort()).toEqual(["/", "/a", "/out"]);
  expect(seen).toMatchObject({
    "/": "for /",
    "/a": "for /a",
    "/robots.txt": expect.stringMatching(/^for /),
    "other/": undefined,
  });
  expect(bodies).toEqual({ [`${origin}/`]: expect.stringContaining("/out"), [`${origin}/a`]: "A" });
}

describe("follow, header and onPage", () => {
  test.each([0, 2])("work with %s threads", (threads) => expectHooksToWork({ threads: threads || undefined }));

  test.each(["follow", "header"])("reject the crawl when %s throws", async (name) => {
    await expect(crawl((await guardedSite()).origin, { [name]: fail })).rejects.toBe(boom);
  });

  test("follow adds to the globs", async () => {
    const { origin, log } = await serve({ "/": ["/a", "/b", "/c"] });
    await records(origin, { exclude: "/a", follow: (url) => !url.endsWith("/b") });
    expect(log).toEqual(["/", "/c"]);
  });

  test("an async follow is refused, because its promise would count as true", async () => {
    await expect(crawl((await guardedSite()).origin, { follow: async () => false })).rejects.toThrow(/follow/);
  });

  test("a retry gets a renewed token", async () => {
    let token = 0;
    const { origin } = await serve((_, { headers }) => (headers.token === "1" ? { status: 503 } : ""));
    const [node] = await records(origin, { robots: false, header: () => ({ token: String(++token) }) });
    expect(node.state).toBe("ok");
  });

  test("a Headers object is sent", async () => {
    const { origin, seen } = await guardedSite();
    await records(origin, { header: new Headers({ authorization: "secret" }) });
    expect(seen["/a"]).toBe("secret");
  });
});

withBroker("on a cluster", () => {
  test("follow, header and onPage work", async () => {
    const broker = await startBroker();
    await startWorker(broker.url);
    await expectHooksToWork({ cluster: broker.url });
  });

  test("content and fields are kept", async () => {
    const [broker, { origin }] = await Promise.all([startBroker(), serve({ "/": ["/a"], "/a": "<h1>Apples</h1>" })]);
    await startWorker(broker.url);
    const site = await crawl(origin, { cluster: broker.url, content: true, extract: { head: "h1" } });
    expect([await site.search("apple"), [...site.nodes()][1].fields]).toMatchObject([
      [{ snippet: "Apples" }],
      { head: "Apples" },
    ]);
    site.close();
  });
});

withBrowser("with render", () => {
  test("pages, content and fields come from the live DOM", async () => {
    const { origin } = await serve({ "/": scripted('document.querySelector("h1").append("Late")', "<h1></h1>") });
    const texts = [];
    const onPage = (page) => texts.push(page.markdown());
    const site = await crawl(origin, { render: true, settle: "60s", content: true, extract: "head=h1", onPage });
    expect(texts).toEqual(["# Late\n"]);
    expect(JSON.parse(await joined(site.format("pages")))).toMatchObject({ text: "Late", fields: { head: "Late" } });
    site.close();
  });
});

describe("a source", () => {
  const START = "http://a.test/";
  const failingOn = (bad) => (url) => (url === START ? [`${START}x`] : bad());

  test("that throws leaves its message on the node", async () => {
    const [, node] = await records(START, { source: failingOn(fail) });
    expect(node).toMatchObject({ state: "broken", reason: "source", message: "boom" });
  });

  test("is called again under retries", async () => {
    let calls = 0;
    const [, node] = await records(START, { source: failingOn(() => (++calls < 2 ? fail() : [])), retries: 1 });
    expect([node.state, calls]).toEqual(["ok", 2]);
  });

  test("that never answers is ended by timeout", async () => {
    const [, node] = await records(START, { source: failingOn(() => new Promise(() => {})), timeout: 200 });
    expect(node).toMatchObject({ state: "broken", reason: "timeout" });
  });

  test("is held back by rateLimit", async () => {
    const calls = [];
    const source = (url) => calls.push(url) && [`${START}x`];
    const crawling = crawl(START, { source, rateLimit: 0.001, signal: AbortSignal.timeout(500) });
    await expect(crawling).rejects.toMatchObject({ name: "TimeoutError" });
    expect(calls).not.toContain(`${START}x`);
  });
});

test.each(["esm", "cjs"])("an app that is bundled as %s is told how to leave sitetrie out", async (format) => {
  const [{ origin }, outfile] = [await serve({ "/": ["/a"] }), join(scratch(), format === "esm" ? "a.mjs" : "a.cjs")];
  const contents = `import { crawl } from "sitetrie"; crawl("${origin}").catch((e) => console.log(e.code, e.message));`;
  const external = ["playwright-core", "@photostructure/sqlite"];
  const options = { bundle: true, platform: "node", logLevel: "error", format, outfile, external };
  buildSync({ stdin: { contents, resolveDir: ROOT }, ...options });
  expect((await start(process.execPath, [outfile])).stdout).toMatch(/^LOCAL_ERROR .*--external:sitetrie/);
});
