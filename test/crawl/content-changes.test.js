import { join } from "node:path";
import { crawl, pages } from "sitetrie";
import { expect, test } from "vitest";
import { serveChanging } from "../support/changing-site.js";
import { scratch } from "../support/site.js";

const TOPICS = [
  "apples",
  "boats",
  "clouds",
  "drums",
  "eagles",
  "ferns",
  "glass",
  "hills",
  "ink",
  "jam",
  "kites",
  "lamps",
];

const article = (topic) =>
  `<h1>About ${topic}</h1><p>${`Much has been written on ${topic}, and ${topic} deserve more words. `.repeat(8)}</p>`;

/** Fills `site` with one page for each article. The template has no landmarks, so only comparing pages reveals it. */
function build(site, articles, builtAt) {
  for (const path of Object.keys(site)) delete site[path];
  const menu = Object.keys(articles).map((path) => `<a href="${path}">${path}</a>`);
  for (const [path, body] of Object.entries(articles)) {
    site[path] = `<title>${path}</title><div class="a">${menu.join(" ")}</div><div class="b">${body}</div>
      <div class="c">This site was built by the documentation team at ${builtAt}.</div>`;
  }
}

async function setUp() {
  const articles = Object.fromEntries(["", ...TOPICS].map((topic) => [`/${topic}`, article(topic || "us")]));
  const site = {};
  build(site, articles, "noon");
  return { articles, site, server: await serveChanging(site), db: join(scratch(), "site.db") };
}

async function changes({ server, db }, options) {
  const found = {};
  for await (const page of pages(server.origin, { db, refresh: true, ...options })) {
    found[new URL(page.url).pathname] = page.change;
  }
  return found;
}

const allBut = (articles, change, others) => ({
  ...Object.fromEntries(Object.keys(articles).map((path) => [path, change])),
  ...others,
});

test("a new template and new ETags change no page, and new text changes its own", async () => {
  const setup = await setUp();
  const { articles, site } = setup;
  expect(await changes(setup, { content: true })).toEqual(allBut(articles, "new"));
  articles["/boats"] += "<p>Boats also sink.</p>";
  articles["/maps"] = article("maps");
  delete articles["/jam"];
  build(site, articles, "midnight");
  expect(await changes(setup)).toEqual(allBut(articles, "unchanged", { "/boats": "changed", "/maps": "new" }));
  expect(await changes(setup)).toEqual(allBut(articles, "unchanged"));
});

test("a page that a 304 confirms is delivered with its stored body", async () => {
  const { site, server, db } = await setUp();
  (await crawl(server.origin, { db, content: true })).close();
  for (let run = 0; run < 2; run++) {
    server.forget();
    const bodies = {};
    for await (const page of pages(server.origin, { db, refresh: true })) {
      expect(page).toMatchObject({ status: 200, change: "unchanged", headers: { etag: expect.any(String) } });
      bodies[new URL(page.url).pathname] = page.html();
    }
    expect(bodies).toEqual(site);
    expect(server.sent).toEqual([]);
  }
});

test("without stored content, every page is downloaded and judged by its bytes", async () => {
  const setup = await setUp();
  await changes(setup);
  setup.site["/ink"] += "more";
  setup.server.forget();
  expect(await changes(setup)).toEqual(allBut(setup.articles, "unchanged", { "/ink": "changed" }));
  expect(setup.server.sent).toHaveLength(Object.keys(setup.site).length);
});

test("a field outside the content changes its page", async () => {
  const setup = await setUp();
  await changes(setup, { content: true, extract: { built: ".c" } });
  setup.site["/ink"] = setup.site["/ink"].replace("noon", "dawn");
  expect(await changes(setup)).toEqual(allBut(setup.articles, "unchanged", { "/ink": "changed" }));
});

test("only a refresh may change what is kept, and it downloads every page for that", async () => {
  const { site, server, db } = await setUp();
  (await crawl(server.origin, { db })).close();
  for (const options of [{ content: true }, { extract: "heading=h1" }, { extract: "heading=title" }]) {
    await expect(crawl(server.origin, { db, ...options })).rejects.toThrow(/holds a crawl made with.*Add --refresh/);
    server.forget();
    (await crawl(server.origin, { db, refresh: true, ...options })).close();
    expect(server.sent).toHaveLength(Object.keys(site).length);
  }
  const resumed = await crawl(server.origin, { db });
  expect(resumed.info.options).toMatchObject({ content: true, extract: { heading: "title" } });
  resumed.close();
});
