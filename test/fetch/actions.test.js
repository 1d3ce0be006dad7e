import { readFileSync } from "node:fs";
import { join } from "node:path";
import { crawl } from "sitetrie";
import { describe, expect, test } from "vitest";
import { startBroker, startWorkers, withBroker } from "../support/cluster.js";
import { scripted, withBrowser } from "../support/render.js";
import { joined, records, redirect, scratch, serve, sitetrie } from "../support/site.js";

const SESSION = { header: "Cookie: session=SECRET" };
const lines = (text) => text.trim().split(/\s*\n\s*/);
const hrefsIn = (links) => [...new Set(links.map((link) => /href="([^"#]*)/.exec(link)[1]))];
const skippedAs = (nodes, reason) =>
  nodes.filter((node) => node.reason === reason).map(({ url }) => url.replace(/^\w+:\/\/[^/]+/, ""));

const ACTIONS = lines(`<a href="/x/1">Delete</a>
  <a href="/x/2" data-method="delete">Go</a>
  <a href="/x/3" data-turbo-method="POST">Go</a>
  <a href="/x/4" data-confirm="Sure?">Go</a>
  <a href="/x/5" onclick="return confirm('Sure?')">Go</a>
  <a href="/x/6" hx-delete="/x/6">Go</a>
  <a href="/x/7"><img src="/i.png" alt="Remove"></a>
  <a href="/x/8"><i class="fa fa-trash"></i></a>
  <a href="/x/9" aria-label="Delete comment">…</a>
  <a href="/x/10">Cancel order</a>
  <a href="/x/11">Move to trash</a>
  <a href="/x/12">Mark all as read</a>
  <a href="/x/13">Konto löschen</a>
  <a href="/x/14">Delete</a><a href="/x/14"><img src="/i.png"></a><a href="/x/14">Yes</a>
  <div hidden><a href="/x?n=15">Remove from cart</a></div>
  <a href="/team/bob/x">Remove Bob</a>
  <a href="/posts/16">DELETE</a>
  <a href="/admin/news/17/rm">Delete</a>
  <noscript><a href="/x/18">Delete</a></noscript>
  <a href="/bye">Log out</a>`);
const PAGES = lines(`<a href="/p/1">How to delete your account</a>
  <a href="/p/2"><code>delete</code></a>
  <a href="/p/3">The delete operator</a>
  <h2><a href="/p/4">Remove rust stains</a></h2>
  <a href="/p/5" data-method="get">Go</a>
  <a href="/p/6">Order 6</a><a href="/p/6" data-method="delete">Destroy</a>
  <a href="/p/7/remove-wine-stains-fast">Remove wine stains fast</a>
  <a href="/p/8#delete">delete</a>
  <a href="/p/9">Soft delete</a>
  <a href="/docs/15/sql-delete.html">DELETE</a>
  <a href="/lang_delete.html">DELETE</a>
  <a href="/help/12">Delete your account</a>
  <a href="/wiki/Delete">Delete</a>
  <a href="/index.php?title=Delete">Delete</a>
  <a href="/list?status=trash">Trash (2)</a>
  <a href="/archive/3">Archive</a>
  <a href="/changes?bots=0">Hide bots</a>
  <a href="/feed">Subscribe</a>`);
const HINT = '<link rel="pingback" href="/xmlrpc.php">';

describe("an action that only its link reveals", () => {
  const serveAll = () => serve((path) => (path === "/" ? [HINT, ...ACTIONS, ...PAGES].join("") : ""));

  test("is skipped with a login, unlike a text about it", async () => {
    const site = await serveAll();
    const nodes = await records(site.origin, SESSION);
    expect(site.log.sort()).toEqual(["/", ...hrefsIn(PAGES)].sort());
    expect(skippedAs(nodes, "action")).toEqual(hrefsIn(ACTIONS));
    expect(skippedAs(nodes, "hint")).toEqual(["/xmlrpc.php"]);
  });

  test("is requested without a login, and with --follow-actions, also by a resume", async () => {
    const [site, db] = [await serveAll(), join(scratch(), "site.db")];
    const expected = await records(site.origin);
    expect(skippedAs(expected, "action")).toEqual([]);
    await records(site.origin, { ...SESSION, db });
    expect(await records(site.origin, { ...SESSION, db, followActions: true })).toEqual(expected);
  });

  test.each(["bfs", "dfs"])("is a page if another page has an ordinary link to it, in %s order", async (order) => {
    const links = { "/": '<a href="/x/1">Delete</a><a href="/list">List</a>', "/list": '<a href="/x/1">Order 1</a>' };
    const { origin } = await serve((path) => links[path] ?? "");
    const nodes = await records(origin, { ...SESSION, order });
    expect(nodes.at(-1)).toMatchObject({ url: `${origin}/x/1`, state: "ok", depth: 2 });
  });

  test("is found under a base URL and in a legacy encoding", async () => {
    const body = Buffer.from('<base href="/x/"><a href="1?n=\xe9">Delete</a>', "latin1");
    const site = await serve({ "/": { body, headers: { "content-type": "text/html; charset=latin1" } } });
    expect(skippedAs(await records(site.origin, SESSION), "action")).toEqual(["/x/1?n=%E9"]);
  });

  test("is skipped where a preview links to its production address", async () => {
    const site = await serve({ "/": '<a href="https://shop.test/x/1">Delete</a>' });
    const nodes = await records(site.origin, { ...SESSION, baseUrl: "https://shop.test/" });
    expect([skippedAs(nodes, "action"), site.log]).toEqual([["/x/1"], ["/"]]);
  });

  withBroker("on a cluster", () => {
    test("is not requested by a worker", async () => {
      const [site, broker] = await Promise.all([serveAll(), startBroker()]);
      await startWorkers(1, broker.url);
      const nodes = await records(site.origin, { ...SESSION, cluster: broker.url });
      expect(site.log).toHaveLength(1 + PAGES.length);
      expect(nodes).toEqual(await records(site.origin, SESSION));
    });
  });

  withBrowser("with --render", () => {
    test("is found in the live page", async () => {
      const html = `<a href="/x/1">Delete</a><a href="#/x/2">Delete</a>`;
      const site = await serve({ "/": scripted(`document.body.innerHTML = '${html}'`) });
      expect(skippedAs(await records(site.origin, { ...SESSION, render: true }), "action")).toEqual(["/x/1", "/#/x/2"]);
    });
  });
});

test("a link that opens an editor and locks the page is skipped even without a login", async () => {
  const editors = ["/doku.php?id=a&do=edit", "/Page?action=edit", "/bin/edit/Main/Page"];
  const others = ["/doku.php?id=a&do=revisions", "/index.php?title=A&action=edit", "/?do=editions"];
  const [site, db] = [await serve((path) => (path === "/" ? [...editors, ...others] : "")), join(scratch(), "site.db")];
  expect(skippedAs(await records(site.origin, { db }), "action")).toEqual(editors);
  expect(site.log.splice(0).sort()).toEqual(["/", ...others].sort());
  await records(site.origin, { db, followActions: true });
  expect(site.log.sort()).toEqual(editors.sort());
});

describe("the token of a skipped link", () => {
  /** Each run gets its own tokens. That of `/list` is needed to read the page. */
  async function serveTokens() {
    const site = await serve((path) => {
      const token = `9f86d081884c7d659a2feaa0c55ad01${site.run}`;
      if (path === "/go") return redirect(`/x?sesskey=${token}`);
      if (path !== "/") return "";
      return `<title>Orders</title><input name="csrf" value="${token}"><p>These are the orders of this week.
        <a href="/x/1?a=1&amp;_wpnonce=${token}">Go</a> <a href="/logout?token=${token}">Go</a> <a href="/x?${token}=1">Go</a>
        <a href="/cart/delete/id/2/key/${token}/">Go</a> <a href="/x/3?token=${token}">Delete</a> <a href="/go">Go</a>
        <a href="/news.atom?key=${token}">Atom</a> <a href="/list?token=page2page2">Next</a>`;
    });
    return Object.assign(site, { run: 0 });
  }

  test("is in no output, and a new one is no change", async () => {
    const [site, db] = [await serveTokens(), join(scratch(), "site.db")];
    const args = ["audit", site.origin, "-H", SESSION.header, "--db", db, "--content", "-f", "jsonl"];
    const { stdout, stderr } = await sitetrie(args);
    site.run++;
    const again = await crawl(site.origin, { ...SESSION, db: `${db}2`, content: true });
    const texts = await Promise.all(["jsonl", "chunks"].map((format) => joined(again.format(format))));
    again.close();
    expect(texts[0]).toContain("/x/1?a=1&_wpnonce=HIDDEN-TOKEN");
    expect(texts[1]).toContain("orders of this week");
    expect([stdout, stderr, readFileSync(db, "latin1"), ...texts].join()).not.toContain("9f86d081");
    expect(site.log).toContain("/list?token=page2page2");
    site.run++;
    const refreshed = await crawl(site.origin, { ...SESSION, db: `${db}2`, refresh: true });
    expect(refreshed.summary().refreshed).toEqual({ unchanged: 3, changed: 0, new: 0, gone: 0 });
    refreshed.close();
  });

  test("is fetched again by a resume that follows the link", async () => {
    const [site, db] = [await serveTokens(), join(scratch(), "site.db")];
    await records(site.origin, { ...SESSION, db });
    for (const options of [{ followLogout: true }, { followLogout: true, followActions: true }]) {
      const resumed = await records(site.origin, { ...SESSION, ...options, db });
      expect(resumed).toEqual(await records(site.origin, { ...SESSION, ...options }));
    }
    expect(site.log.join()).not.toContain("HIDDEN");
  });
});
