import { crawl, crawlUrls } from "sitetrie";
import { describe, expect, test } from "vitest";
import { records, redirect, serve } from "../support/site.js";

const brief = (nodes, origin) => nodes.map((node) => `${node.url.replace(origin, "")} ${node.reason ?? node.state}`);

describe("scope", () => {
  const links = ["http://blog.a.co.uk/", "http://b.co.uk/", "http://www.a.co.uk/docs/x", "http://www.a.co.uk/docs-old"];
  const start = "http://www.a.co.uk/docs/intro";

  test.each([
    ["host", [2, 3]],
    ["path", [2]],
    ["domain", [0, 2, 3]],
    ["any", [0, 1, 2, 3]],
  ])("%s", async (scope, kept) => {
    expect(await crawlUrls(start, { [start]: links }, { scope })).toEqual([start, ...kept.map((i) => links[i])]);
  });

  test("a start URL that redirects into its own folder has that folder as its scope", async () => {
    const site = await serve({ "/docs": redirect("/docs/"), "/docs/": ["a", "/blog"], "/docs/a": [] });
    const nodes = await records(`${site.origin}/docs`, { scope: "path" });
    expect(brief(nodes, site.origin)).toEqual(["/docs redirect", "/docs/ ok", "/docs/a ok", "/blog external"]);
  });

  test("the www alias joins the scope after a redirect on the same host, whatever the filters", async () => {
    const site = await serve((path, request) => {
      if (request.headers.host.startsWith("www.")) return ["/docs/a", "/b"];
      return redirect(path === "/" ? "/hop" : `http://www.site.test:${site.port}/`);
    });
    const options = { resolve: { "site.test": "127.0.0.1", "www.site.test": "127.0.0.1" }, include: "/docs/**" };
    const nodes = await records(`http://site.test:${site.port}/`, options);
    expect(nodes.map((node) => node.reason ?? node.state)).toEqual(["redirect", "redirect", "ok", "ok", "excluded"]);
  });

  test("one of several start URLs may fail, and none has a parent", async () => {
    const site = await serve({ "/a": ["/b"], "/b": [] });
    const notes = [];
    const starts = ["/gone", "/a", "/b"].map((path) => site.origin + path);
    const nodes = await records(starts, { order: "dfs", onNote: (note) => notes.push(note) });
    expect(nodes.map((node) => [node.url, node.parent, node.depth])).toEqual(starts.map((url) => [url, null, 0]));
    expect(notes).toEqual([expect.stringContaining("/gone: the server returned 404")]);
    await expect(crawl(starts[0])).rejects.toMatchObject({ code: "START_FAILED" });
  });
});

test.each([
  ["/docs/*", ["/docs/a", "/docs/", "/docs/.x", "/docs/a?to=/b"], ["/docs/a/b", "/docs", "/x/docs/a"]],
  ["/docs/**", ["/docs", "/docs/", "/docs/a/b?c"], ["/docs-old"]],
  ["/a/**/z", ["/a/z", "/a/b/c/z"], ["/a/bz"]],
  ["/*?*", ["/a?b=/c"], ["/ab"]],
  ["*.pdf", ["/a/b.pdf"], ["/a/bpdf"]],
  ["**/*.{png,jpg}", ["/a/b.png", "/c.jpg"], ["/c.gif"]],
  ["/v[0-9]/(old)+?a[]=1", ["/v2/(old)+?a[]=1"], ["/vx/(old)+?a[]=1"]],
  ["/café %7e", ["/caf%C3%A9%20~"], ["/cafe"]],
  ["http://h.test/a*", ["/ab"], ["/b"]],
])("the glob %s", async (exclude, matched, unmatched) => {
  const at = (path) => `http://h.test${path}`;
  const source = { [at("/start")]: [...matched, ...unmatched].map(at) };
  expect(await crawlUrls(at("/start"), source, { exclude })).toEqual(["/start", ...unmatched].map(at));
});

describe("redirects", () => {
  const endless = (path) => redirect(`/r${Number(path.slice(2)) + 1}`);

  test("an endless chain breaks the link that leads into it, after 20 hops", async () => {
    const site = await serve((path) => (path === "/" ? ["/r0"] : path === "/robots.txt" ? undefined : endless(path)));
    const nodes = brief(await records(site.origin), site.origin);
    expect([nodes[1], nodes[2], nodes.at(-1)]).toEqual(["/r0 redirect-loop", "/r1 redirect", "/r21 trap"]);
    expect(site.log).toHaveLength(22);
  });

  test.each([1, 16])("each link may take 20 hops of its own, at concurrency %i", async (concurrency) => {
    const site = await serve((path) => ({ "/": ["/r0", "/r10"], "/r25": [] })[path] ?? endless(path));
    const nodes = brief(await records(site.origin, { concurrency, robots: false }), site.origin);
    expect(nodes.filter((node) => !node.endsWith(" redirect"))).toEqual(["/ ok", "/r0 redirect-loop", "/r25 ok"]);
  });
});

test("a connection hint is visited if a later page links to it", async () => {
  const hint = (href) => `<link rel="preconnect" href="${href}">`;
  const site = await serve({ "/": `${hint("/x")}${hint("/y")}<a href="/a">`, "/a": ["/x"], "/x": [] });
  const nodes = await records(site.origin);
  expect(brief(nodes, site.origin)).toEqual(["/ ok", "/a ok", "/x ok", "/y hint"]);
  expect(nodes[2]).toMatchObject({ parent: `${site.origin}/a`, depth: 2 });
});

test("external links are requested once, are not read, and do not count as visited", async () => {
  const other = await serve({ "/moved": redirect("/there"), "/there": ["/deeper"] }, { address: "127.0.0.2" });
  const site = await serve({
    "/": ["/a", `${other.origin}/moved`, `${other.origin}/gone`, "/b"],
    "/a": [`${other.origin}/there`],
  });
  const crawled = await crawl(site.origin, { external: true, maxPages: 2 });
  const nodes = [...crawled.nodes()];
  expect(crawled.urls()).toEqual([`${site.origin}/`, `${site.origin}/a`]);
  crawled.close();
  expect(
    brief(
      nodes.filter((node) => node.external),
      other.origin,
    ),
  ).toEqual(["/moved redirect", "/there ok", "/gone http"]);
  expect(other.log.toSorted()).toEqual(["/gone", "/moved", "/there"]);
});

test("under scope any, a host that does not respond does not block the others", async () => {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const many = Array.from({ length: 60 }, (_, i) => `/${i}`);
  const slow = await serve(() => released.then(() => []), { address: "127.0.0.2" });
  const site = await serve((path) => {
    if (path === "/") return [...many.map((one) => slow.origin + one), ...many];
    if (site.log.length > many.length) release();
    return [];
  });
  expect(await records(site.origin, { scope: "any", concurrency: 2, robots: false })).toHaveLength(121);
});
