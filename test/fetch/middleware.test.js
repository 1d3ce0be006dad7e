import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { parseLines, records, redirect, scratch, serve, sitetrie } from "../support/site.js";

const text = (body) => ({ headers: { "content-type": "text/plain" }, body });
const urlset = (...urls) => `<urlset>${urls.map((url) => `<url><loc>${url}</loc></url>`).join("")}</urlset>`;
const index = (...urls) =>
  `<sitemapindex>${urls.map((url) => `<sitemap><loc>${url}</loc></sitemap>`).join("")}</sitemapindex>`;
const states = (nodes) => Object.fromEntries(nodes.map(({ url, state, reason }) => [url, reason ?? state]));

/** A site that records the headers of the last request for each host and path. */
async function listen(routes, options) {
  const received = {};
  const site = await serve((path, request) => {
    received[request.headers.host.split(":")[0] + path] = request.headers;
    return routes[path];
  }, options);
  return { ...site, received };
}

describe("robots.txt", () => {
  test("is obeyed, and is read once for all threads, through a redirect", async () => {
    const site = await serve({
      "/robots.txt": redirect("/rules"),
      "/rules": text(
        "User-agent: *\nDisallow: /\n\nUser-agent: SiteTrie/1\nDisallow: /é\nDisallow: /*?q=\nAllow: /é/ok$",
      ),
      "/": ["/%c3%a9", "/é/ok", "/é/ok2", "/s?q=1", "/s"],
      "/%C3%A9/ok": [],
      "/s": [],
    });
    const nodes = await records(site.origin, { threads: 2 });
    expect(nodes.filter(({ reason }) => reason === "robots")).toHaveLength(3);
    expect(site.log.sort()).toEqual(["/", "/%C3%A9/ok", "/rules", "/s"]);
  });

  test.each([
    ["a rule", text("User-agent: *\nDisallow: /"), /Disallow: \/.*--no-robots/],
    ["a server error", { status: 500 }, /returned 500.*--no-robots/],
  ])("that disallows the start URL by %s is named in the error", async (_name, robots, message) => {
    const site = await serve({ "/robots.txt": robots, "/": [] });
    await expect(records(site.origin, { retries: 0 })).rejects.toThrow(message);
    expect(site.log).toEqual([]);
    expect(await records(site.origin, { robots: false })).toMatchObject([{ state: "ok" }]);
  });

  test.each([
    ["is forbidden", { status: 403, body: "User-agent: *\nDisallow: /" }],
    ["redirects to itself", redirect("/robots.txt")],
    [
      "has a rule only past the size limit",
      text(`User-agent: *\n#${"x".repeat(512 * 1024 - 27)}\nDisallow: /cut-here`),
    ],
  ])("that %s allows all", async (_name, robots) => {
    const site = await serve({ "/robots.txt": robots, "/": [] });
    expect(await records(site.origin)).toMatchObject([{ state: "ok" }]);
  });

  test("that cannot be reached makes its origin's URLs broken, not skipped", async () => {
    const closed = await serve({});
    const site = await serve({ "/": [`${closed.origin}/a`] });
    closed.close();
    expect((await records(site.origin, { retries: 0 }))[1]).toMatchObject({ state: "broken", reason: "refused" });
  });
});

test("a page that fails once is retried, and a missing one is not", async () => {
  let requests = 0;
  const site = await serve({ "/": ["/flaky", "/gone"], "/flaky": () => (requests++ ? [] : { status: 503 }) });
  expect((await records(site.origin)).map(({ status }) => status)).toEqual([200, 200, 404]);
  expect(site.log.sort()).toEqual(["/", "/flaky", "/flaky", "/gone"]);
});

describe("cookies", () => {
  const sets = (cookies, ...links) => ({
    headers: { "set-cookie": cookies },
    body: links.map((href) => `<a href="${href}">`).join(""),
  });

  test("are sent back by path and domain, after the user's own", async () => {
    const routes = {};
    const site = await listen(routes);
    const at = (host) => `http://${host}:${site.port}`;
    const cookies = [
      "a=1",
      "own=site",
      "b=2; Path=/b",
      "wide=3; Domain=site.test",
      "tld=4; Domain=test",
      "s=5; Secure",
    ];
    routes["/"] = sets(cookies, "/b/x", `${at("sub.site.test")}/sub`, `${at("other.test")}/other`);
    routes["/b/x"] = sets(["a=; Path=/; Max-Age=0"], "/last");
    const resolve = { "site.test": "127.0.0.1", "sub.site.test": "127.0.0.1", "other.test": "127.0.0.1" };
    await records(at("site.test"), { resolve, header: ["Cookie: own=user"], external: true, threads: 2 });
    expect(site.received["site.test/b/x"].cookie).toBe("own=user; b=2; a=1; wide=3");
    expect(site.received["site.test/last"].cookie).toBe("own=user; wide=3");
    expect(site.received["sub.site.test/sub"].cookie).toBe("wide=3");
    expect(site.received["other.test/other"].cookie).toBeUndefined();
  });

  test("set for each folder do not evict the session cookie", async () => {
    const folders = Array.from({ length: 200 }, (_, i) => `/f${i}/x`);
    const routes = Object.fromEntries(folders.map((path) => [path, sets(["here=1"])]));
    const site = await listen({ ...routes, "/": sets(["session=1"], ...folders, "/last") });
    await records(site.origin, { concurrency: 1 });
    expect(site.received["127.0.0.1/last"].cookie).toBe("session=1");
  });

  test.each([
    ["behind", -120],
    ["ahead", 120],
  ])("expire by the server's clock when it is %s", async (_name, minutes) => {
    const at = (offset) => new Date(Date.now() + (minutes + offset) * 60_000).toUTCString();
    const { headers, body } = sets([`live=1; Expires=${at(30)}`, `dead=1; Expires=${at(-30)}`], "/a");
    const site = await listen({ "/": { headers: { ...headers, date: at(0) }, body } });
    await records(site.origin);
    expect(site.received["127.0.0.1/a"].cookie).toBe("live=1");
  });

  test("match a path that is spelt with other escapes", async () => {
    const site = await listen({ "/": sets(["a=1; Path=/men%c3%bc"], "/menü/a") });
    await records(site.origin);
    expect(site.received["127.0.0.1/men%C3%BC/a"].cookie).toBe("a=1");
  });

  test("are ignored with --no-cookies, except for the user's own", async () => {
    const site = await listen({ "/": sets(["a=1"], "/a") });
    await sitetrie([site.origin, "--no-cookies", "-H", "Cookie: own=1"]);
    expect(site.received["127.0.0.1/a"].cookie).toBe("own=1");
  });

  test("pass a page's cookie test, with at most three requests", async () => {
    const again = (path) => ({ status: 302, headers: { location: path, "set-cookie": `${path.slice(1)}=1` } });
    const site = await serve({
      "/": ["/gate", "/never"],
      "/gate": (path, request) => (request.headers.cookie?.includes("gate=1") ? [] : again(path)),
      "/never": again,
    });
    expect(Object.values(states(await records(site.origin)))).toEqual(["ok", "ok", "redirect-loop"]);
    expect(site.log.sort()).toEqual(["/", "/gate", "/gate", "/never", "/never", "/never"]);
  });
});

test("headers stay in scope and a login on its host, also when robots.txt or a sitemap redirects", async () => {
  const routes = {};
  const site = await listen(routes);
  const at = (host) => `http://${host}:${site.port}`;
  routes["/robots.txt"] = redirect(`${at("cdn.test")}/rules`);
  routes["/sitemap.xml"] = redirect(`${at("cdn.test")}/map`);
  routes["/"] = [`${at("www.site.test")}/alias`, `${at("sub.site.test")}/sub`, `${at("cdn.test")}/out`];
  const hosts = ["site.test", "www.site.test", "sub.site.test", "cdn.test"];
  const resolve = Object.fromEntries(hosts.map((host) => [host, "127.0.0.1"]));
  const options = { resolve, header: ["X-Key: k"], scope: "domain", external: true, sitemap: true };
  await records(at("me:pw@site.test"), options);
  const credentials = (target) => [site.received[target]["x-key"], site.received[target].authorization];
  for (const target of ["site.test/", "site.test/robots.txt", "site.test/sitemap.xml", "www.site.test/alias"]) {
    expect(credentials(target), target).toEqual(["k", `Basic ${btoa("me:pw")}`]);
  }
  expect(credentials("sub.site.test/sub")).toEqual(["k", undefined]);
  for (const path of ["/rules", "/map", "/out"]) expect(credentials(`cdn.test${path}`)).toEqual([undefined, undefined]);
});

test("under the scope any, a stranger gets no header that may be a secret", async () => {
  const seen = [];
  const listen =
    (links) =>
    (_path, { headers }) =>
      seen.push([headers["x-key"], headers["accept-language"]]) && links;
  const stranger = await serve(listen([]), { address: "127.0.0.2" });
  const site = await serve(listen([stranger.origin]));
  await records(site.origin, { scope: "any", robots: false, header: { "x-key": "k", "accept-language": "de" } });
  expect(seen).toEqual([
    ["k", "de"],
    [undefined, "de"],
  ]);
});

describe("the private address guard", () => {
  // With this classifier, 127.0.0.1 stands for the internet and the two next to it for the user's network.
  const options = { privateRanges: ["127.0.0.2/31"], scope: "any" };
  const servePrivate = (routes, address = "127.0.0.2") => serve(routes, { address });

  test("keeps a public site from reaching a private address by a link, a redirect or a sitemap", async () => {
    const intranet = await servePrivate({ "/a": [], "/b": [] });
    const site = await serve({
      "/robots.txt": text(`Sitemap: ${intranet.origin}/map`),
      "/": [`${intranet.origin}/a`, "/hop"],
      "/hop": redirect(`${intranet.origin}/b`),
    });
    let connections = 0;
    intranet.server.on("connection", () => connections++);
    const found = states(await records(site.origin, { ...options, sitemap: true }));
    expect(found).toMatchObject({ [`${intranet.origin}/a`]: "private", [`${intranet.origin}/b`]: "private" });
    expect(connections).toBe(0);
    await records(site.origin, { ...options, allowPrivate: true });
    expect(intranet.log.sort()).toEqual(["/a", "/b"]);
  });

  test("does not apply to a crawl that starts at a private address", async () => {
    const intranet = await servePrivate({ "/a": [] });
    const site = await servePrivate({ "/": [`${intranet.origin}/a`] }, "127.0.0.3");
    expect(Object.values(states(await records(site.origin, options)))).toEqual(["ok", "ok"]);
  });

  test.each(["bfs", "dfs"])("applies when the public start URL is the last to respond (%s)", async (order) => {
    const intranet = await servePrivate({ "/a": [] });
    const first = await servePrivate({ "/": [`${intranet.origin}/a`] }, "127.0.0.3");
    const slow = await serve(() => new Promise((resolve) => setTimeout(resolve, 200, [])));
    const found = states(await records([first.origin, slow.origin], { ...options, order }));
    expect(found).toMatchObject({ [`${first.origin}/`]: "ok", [`${intranet.origin}/a`]: "private" });
  });

  test("applies in a resumed crawl, which does not request the start URL", async () => {
    const intranet = await servePrivate({ "/a": [] });
    const site = await serve({ "/": [`${intranet.origin}/a`] });
    const db = join(scratch(), "site.db");
    const config = `${db}.json`;
    writeFileSync(config, `// Two runs share these.\r\n${JSON.stringify({ ...options, db })}`);
    const args = ["--urls", "-", "--config", config, "--format", "jsonl"];
    const input = `title;url\r\nHome;${site.origin}\r\n`;
    await sitetrie([...args, "--max-pages", "1"], { input });
    site.close();
    expect(parseLines((await sitetrie(args, { input })).stdout)[1].reason).toBe("private");
  });
});

describe("sitemaps", () => {
  async function orphans(routes, options) {
    const site = await serve((path) => (path in routes ? routes[path](site.origin) : []));
    const notes = [];
    const nodes = await records(site.origin, { sitemap: true, onNote: (note) => notes.push(note), ...options });
    return { notes, site, paths: nodes.filter(({ orphan }) => orphan).map(({ url }) => url.slice(site.origin.length)) };
  }

  test("of every form are read in the order they are listed, with robots off too", async () => {
    const { paths, notes } = await orphans(
      {
        "/robots.txt": (origin) => text(`User-agent: *\nDisallow: /\nSitemap: /index\nsitemap: ${origin}/text`),
        "/index": (origin) => index(`${origin}/slow`, "/index", "/twice", "/rss", "/atom", "/latin", "/wide"),
        "/slow": () => new Promise((resolve) => setTimeout(resolve, 50, `Warning: x\n${urlset("/1?utm=x")}`)),
        "/twice": () => ({ body: gzipSync(gzipSync(urlset("/2"))) }),
        "/rss": () => "<rss><channel><link>/no</link><item><link>/3</link></item></channel></rss>",
        "/atom": () => '<feed><entry><link rel="edit" href="/no"/><link href="/4"/></entry></feed>',
        "/latin": () => ({ body: Buffer.from(`<?xml version="1.0" encoding="ISO-8859-1"?>${urlset("/é")}`, "latin1") }),
        "/wide": () => ({ body: Buffer.from(`\ufeff${urlset("/6?a&b")}`, "utf16le") }),
        "/text": (origin) => text(`${origin}/7\r\nnot a URL\r\n${origin}/2`),
        "/sitemap.xml": () => redirect("/index"),
      },
      { robots: false, ignoreParam: ["utm"] },
    );
    expect(paths).toEqual(["/1", "/2", "/3", "/4", "/%C3%A9", "/6?a&b", "/7"]);
    expect(notes).toEqual([]);
  });

  test("that are faulty get a note each, and the rest are read", async () => {
    const { paths, notes } = await orphans({
      "/sitemap.xml": () => index("/gone", "/html", "/cut", "/deep", "/bomb", "/half", "/i1"),
      "/gone": () => undefined,
      "/html": () => "<!doctype html><p>Not found",
      "/cut": () => ({ body: gzipSync(urlset("/1")).subarray(0, 20) }),
      "/deep": () => `${urlset("/2")}${"<a>".repeat(100)}`,
      "/bomb": (origin) => ({
        body: Buffer.concat([gzipSync(`${origin}/3\n`), ...Array(65).fill(gzipSync("x".repeat(1 << 20)))]),
      }),
      "/half": () => "<urlset><url><loc>/4</loc></url><url><loc>/half-an-addr",
      ...Object.fromEntries([1, 2, 3, 4, 5].map((i) => [`/i${i}`, () => index(`/i${i + 1}`)])),
    });
    expect(paths).toEqual(["/2", "/3", "/4"]);
    const causes = [
      "returned 404",
      "not a sitemap",
      "damaged gzip",
      "too deeply",
      "over 64 MB",
      "half ends before",
      "i5 is an index",
    ];
    expect(notes).toEqual(causes.map((cause) => expect.stringContaining(cause)));
  });

  test("are not requested at the default location if robots.txt disallows it", async () => {
    const { site, notes } = await orphans({ "/robots.txt": () => text("User-agent: *\nDisallow: /*.xml") });
    expect(site.log).toEqual(["/"]);
    expect(notes).toEqual([expect.stringContaining("robots.txt does not allow it")]);
  });
});
