import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { crawl } from "sitetrie";
import { describe, expect, test } from "vitest";
import { unpackLinks } from "../../dist/core/links.js";
import { elementAt } from "../../dist/core/page-detail.js";
import { Pipeline } from "../../dist/extract/pipeline.js";
import { startBroker, startCollector, startWorker, withBroker } from "../support/cluster.js";
import { factsOfCrawl } from "../support/facts.js";
import { PAGE, read } from "../support/scanner.js";
import { scratch, serve, sitetrie } from "../support/site.js";

const SITE = "http://site.test";
const factsOf = (html, options) => read(html, { facts: true, ...options });

function respond(headers, { body = "", facts = true, type = "text/html", request = {} } = {}) {
  const settings = { assets: false, detail: facts, facts, ignoreParam: [], content: false, extract: {} };
  const response = { status: 200, headers: ["content-type", type, ...headers], body: Buffer.from(body) };
  const { record } = new Pipeline(settings).process(PAGE, response, request);
  return { ...record.facts, links: unpackLinks(record.links).map(({ url }) => url) };
}

describe("a page", () => {
  test("has its description, heading, language, alternates and directives", () => {
    const html = `<html lang=" en-GB "><meta name=Description content="One &amp;\n two"><meta name=description content=no>
      <link rel="Alternate" hreflang=de href=de><link rel=alternate hreflang=x href="http://[">
      <link rel=alternate href=/feed><a rel=alternate hreflang=fr href=/fr></a><base href=/base/>
      <meta name=robots content="NoFollow,max-image-preview:none"><meta name=googlebot content=noindex>
      <header><h1>A<b>b</b><img alt="c &lt;">d</h1></header><h1>Second</h1>`;
    const found = factsOf(html);
    expect(found).toMatchObject({
      description: "One & two",
      lang: "en-GB",
      h1: "Ab c < d",
      h1Count: 2,
      size: html.length,
    });
    expect(found).toMatchObject({ robots: "nofollow, max-image-preview:none", noindex: true });
    expect(JSON.parse(found.hreflang)).toEqual([
      { lang: "de", url: `${SITE}/base/de` },
      { lang: "x", url: "http://[" },
    ]);
    expect(read(html)).toMatchObject({ description: undefined, h1Count: undefined, linkFacts: undefined });
  });

  test("that is empty has counts of 0, and one that is truncated has no size", () => {
    expect(factsOf("")).toMatchObject({
      words: 0,
      h1Count: 0,
      missingAlt: 0,
      size: 0,
      h1: undefined,
      sketch: undefined,
    });
    expect(factsOf("one two", { truncated: true })).toMatchObject({ words: 2, size: undefined });
    expect(factsOf("<p>sniffed", { contentType: "" })).toMatchObject({ words: 1, size: 10 });
  });

  test("only takes its language from xml:lang in XHTML", () => {
    expect(factsOf("<html xml:lang=de>").lang).toBeUndefined();
    expect(factsOf("<html lang='en' xml:lang='de'>", { contentType: "application/xhtml+xml" }).lang).toBe("de");
  });

  test("has the same facts in any encoding", () => {
    const html = "<meta name=description content=Café><h1>Thé glacé</h1>";
    const { description, h1, contentHash } = factsOf(html);
    expect(factsOf(Buffer.from(html, "latin1"), { contentType: "text/html" })).toMatchObject({
      description,
      h1,
      contentHash,
    });
  });

  test("has its texts and alternates cut at their limits", () => {
    const alternates = Array.from({ length: 1200 }, (_, at) => `<link rel=alternate hreflang=${at} href=/${at}>`);
    const long = "x".repeat(50_000);
    const found = factsOf(`<meta name=description content=${long}>${alternates.join("")}<h1>${long}`);
    expect([found.description, found.h1, JSON.parse(found.hreflang)].map(({ length }) => length)).toEqual([
      1000, 1000, 1000,
    ]);
  });

  test.each([
    ["<nav><ul><li>a<li>b</ul></nav><p>one<p>two", 2],
    ["<div><nav>a</div>one", 1],
    ["<p hidden>a<p>one", 1],
    ["<nav><td><button>a</nav>one", 1],
    ["<select><option hidden>a<option>b</select>one", 1],
    ["<select><option><b>a</b><p>b<select>one", 1],
    ["<select><option>a<input>one<select><option>b</select>", 1],
    ["<table><td><select><option>a<td>one", 1],
    ["<body hidden>one <div hidden=until-found>two</div>", 2],
    ["<main> | </main>one", 1],
    ["a<main>one<header>two</header></main>b<div role=main>three</div>", 3],
    ["<x-y><template shadowrootmode=open>one</template></x-y>", 1],
    ["don't e-mail — 3.5 | 한국어 말 日本語。", 8],
  ])("%s has %i words", (html, words) => {
    expect(factsOf(html).words).toBe(words);
  });

  test("keeps its landmarks after any number of unclosed inline elements", () => {
    expect(factsOf(`${"<font>".repeat(500)}<nav>a</nav>one`).words).toBe(1);
  });

  test("has a hash that changes with any word or symbol, and with their order", () => {
    const texts = ["5 € each", "5 $ each", "5 € Each", "each 5 €", "5 €each", ""];
    expect(new Set(texts.map((text) => factsOf(text).contentHash)).size).toBe(texts.length);
  });

  test.each([
    ["<meta http-equiv=refresh content='0;url=/new'>", {}, true],
    ["<meta http-equiv=refresh content='3;url=/new'>", {}, undefined],
    ["<meta http-equiv=refresh content='0;url=#top'>", {}, undefined],
    ["", { refresh: "0; url=/new" }, true],
    ["<meta http-equiv=refresh content='0;url=/new'>", { refresh: "9; url=/later" }, undefined],
  ])("%s with the headers %o forwards in any crawl: %s", (html, headers, forwards) => {
    expect(read(html, headers).forwards).toBe(forwards);
  });
});

describe("a link", () => {
  test("has the element, rel and text of its first occurrence that can be clicked", () => {
    const html = `<LINK rel="Next\n PREFETCH" href=/2><style>@import "/css"</style><img src=/i alt=Logo>
      <a href=/2#x rel=nofollow style="x: url(/bg)">"Two"</a><a href=/2>again</a><My-Long-Button href=/b></My-Long-Button>
      <meta http-equiv=refresh content="5;/r"><a href=#top>self</a>`;
    const { linkFacts, detail } = factsOf(html, { assets: true });
    expect(JSON.parse(linkFacts)).toEqual([
      ["a", "nofollow", '"Two"'],
      ["css", "", ""],
      ["img", "", "Logo"],
      ["css", "", '"Two"'],
      ["my-long-button", "", ""],
      ["refresh", "", ""],
    ]);
    expect(elementAt(detail, 0)).toEqual(["link", "next", "prefetch"]);
    expect(detail).not.toHaveProperty("unnamed");
  });

  test("is unnamed once, although its style has a URL", () => {
    const { detail } = factsOf(`<a href=""></a><a style="x: url(/bg)" href=/a>&nbsp;</a><a name=x></a>`, {
      assets: true,
    });
    expect(detail.unnamed).toEqual([0, 2]);
  });
});

describe("headers", () => {
  const link = [
    ...["link", `</api>; rel="https://api.w.org/"; title="x, </no>; rel=canonical", <a,b;c>; REL="Canonical other"`],
    ...["link", `</de>;rel=alternate;hreflang=de;hreflang="de-AT" , </feed>; rel=alternate`],
    ...["link", `</no>; rel=alternate; hreflang=fr; anchor="/other", <${PAGE}>; rel=alternate; hreflang=en`],
  ];

  test.each(["text/html", "application/pdf"])("give the canonical and the alternates of %s", (type) => {
    const canonical = `${SITE}/a/b/a,b;c`;
    const found = respond(link, { type });
    expect(found).toMatchObject({ canonical, links: [canonical, `${SITE}/de`] });
    expect(JSON.parse(found.hreflang).map(({ lang }) => lang)).toEqual(["de", "de-AT", "en"]);
    expect(JSON.parse(found.linkFacts)).toEqual([
      ["header", "canonical other", ""],
      ["header", "alternate", ""],
    ]);
    expect({ ...respond(link, { type, facts: false }), fingerprint: undefined }).toEqual({ canonical, links: [] });
    expect(respond(link, { type, request: { external: true } })).toEqual({ links: [] });
  });

  test("give way to the elements of the page", () => {
    const found = respond(link, { body: "<link rel=canonical href=/own><a href=/de>Deutsch</a>" });
    expect(found.canonical).toBe(`${SITE}/own`);
    expect(JSON.parse(found.linkFacts)[1]).toEqual(["a", "", "Deutsch"]);
  });

  test("of X-Robots-Tag each stand alone", () => {
    const found = respond(["x-robots-tag", "googlebot: nofollow, noarchive", "x-robots-tag", "NoIndex"]);
    expect(found).toMatchObject({ noindex: true, robots: "noindex" });
  });
});

describe("a crawl", () => {
  const page = "<html lang=en><h1>Home</h1><p>One two three <a href=/a>four</a><img src=/i.png>";

  test.each([1, 2])("with %i threads keeps the facts and the response time", async (threads) => {
    const site = await serve({ "/": page, "/a": () => setTimeout(30, "slow") });
    const facts = await factsOfCrawl(site.origin, { threads });
    expect(facts["/"]).toMatchObject({ h1: "Home", words: 5, missingAlt: 1, linkFacts: '[["a","","four"]]' });
    expect(facts["/"].sketch).toHaveLength(4 * 3);
    expect(facts["/a"].responseTime).toBeGreaterThanOrEqual(25);
  });

  test("of a folder has no response time, and one of Markdown has the facts of its links", async () => {
    const [html, markdown] = [scratch(), scratch()];
    writeFileSync(join(html, "index.html"), page);
    const [home] = Object.values(await factsOfCrawl(html));
    expect(home).toMatchObject({ words: 5, size: page.length, linkFacts: '[["a","","four"]]' });
    expect(home.responseTime).toBeUndefined();
    writeFileSync(join(markdown, "README.md"), "![Shot](a.png) ![Logo](b.png) [Large](a.png)");
    const readme = Object.values(await factsOfCrawl(markdown, { assets: true })).find(({ size }) => size);
    expect(JSON.parse(readme.linkFacts)).toEqual([
      ["a", "", "Large"],
      ["img", "", "Logo"],
    ]);
  });

  test("that is refreshed downloads again to add facts, and then keeps them", async () => {
    const statuses = [];
    const site = await serve((path, request) => {
      const status = request.headers["if-none-match"] ? 304 : 200;
      if (path === "/") statuses.push(status);
      if (path === "/") return { status, headers: { etag: '"1"' }, body: page };
      return path === "/a" ? setTimeout(10 * statuses.length, "No validator here") : undefined;
    });
    const db = join(scratch(), "site.db");
    await sitetrie(["check", site.origin, "--db", db]);
    for (const flags of [["--facts"], []]) {
      const { stderr } = await sitetrie(["check", site.origin, "--db", db, "--refresh", ...flags]);
      expect(stderr).toMatch(/\b0 changed/);
    }
    expect(statuses).toEqual([200, 200, 304]);
    const { "/": home } = await factsOfCrawl(undefined, { db });
    expect(home).toMatchObject({ h1: "Home", words: 5, size: page.length });
    expect(home.sketch).toHaveLength(4 * 3);
  });

  test("of a preview maps the alternates, and merges the facts of links that become one", async () => {
    const html = `<link rel=alternate hreflang=en href=https://prod.test/><link rel=next href=/a>
      <a href=https://prod.test/a>A</a><a href=/b>B</a>`;
    const site = await serve({ "/": html, "/a": "", "/b": "" });
    const { "/": home } = await factsOfCrawl(site.origin, { baseUrl: "https://prod.test/" });
    expect(JSON.parse(home.hreflang)).toEqual([{ lang: "en", url: `${site.origin}/` }]);
    expect(home.linkFacts).toBe('[["a","","A"],["a","","B"]]');
  });

  test("has no facts of the body of a page that it does not descend into", async () => {
    const site = await serve({ "/": page, "/a": page });
    const facts = await factsOfCrawl(site.origin, { noDescend: "/a" });
    expect([facts["/"].words, facts["/a"].words]).toEqual([5, undefined]);
  });

  withBroker("in a cluster", () => {
    test("has the same facts", async () => {
      const site = await serve({ "/": page, "/a": "" });
      const broker = await startBroker();
      await startWorker(broker.url);
      const db = join(scratch(), "site.db");
      await startCollector(broker, [site.origin, "--facts", "--db", db]).done;
      const { "/": alone } = await factsOfCrawl(site.origin);
      const { "/": home } = await factsOfCrawl(undefined, { db });
      expect(home).toEqual({ ...alone, responseTime: expect.any(Number) });
    });
  });

  test("of a source cannot have facts", async () => {
    await expect(crawl(SITE, { facts: true, source: () => [] })).rejects.toThrow("facts cannot be used with source");
  });
});
