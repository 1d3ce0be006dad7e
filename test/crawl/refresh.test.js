import {
  chmodSync,
  copyFileSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DatabaseSync } from "@photostructure/sqlite";
import { crawl, openCrawl } from "sitetrie";
import { describe, expect, test } from "vitest";
import { serveChanging } from "../support/changing-site.js";
import { scripted, withBrowser } from "../support/render.js";
import {
  anchors,
  parseLines,
  records,
  redirect,
  scratch,
  seeded,
  serve,
  sitetrie,
  until,
  web,
} from "../support/site.js";

const FORMATS = ["tree", "list", "jsonl", "csv", "dot", "graphml", "mermaid", "sitemap", "html"];
const [JANUARY, MARCH] = ["Mon, 01 Jan 2024 00:00:00 GMT", "Fri, 01 Mar 2024 00:00:00 GMT"];

/** Returns a crawl's output in each format, and the counts of a refresh. */
async function outputs(start, options, formats = ["jsonl", "csv", "sitemap"]) {
  const site = await crawl(start, options);
  const texts = {};
  for (const name of formats) {
    texts[name] = "";
    for await (const chunk of site.format(name, { allowPartial: true })) texts[name] += chunk;
  }
  const { refreshed } = site.summary();
  site.close();
  return { texts, refreshed };
}

/** Crawls a site into a new file. `refresh` then compares a refresh with a fresh crawl, and returns its requests. */
async function stored(pages, options = {}) {
  const site = await serveChanging(pages);
  const db = join(scratch(), "site.db");
  await records(site.origin, { ...options, db });
  site.forget();
  async function refresh(now = options, formats = undefined) {
    const fresh = await outputs(site.origin, now, formats);
    site.forget();
    const { texts, refreshed } = await outputs(site.origin, { ...now, db, refresh: true }, formats);
    expect(texts).toEqual(fresh.texts);
    return { ...refreshed, sent: site.sent.toSorted(), requested: site.log.toSorted() };
  }
  return { site, db, refresh };
}

function rows(file, table) {
  const db = new DatabaseSync(file, { readOnly: true });
  const { n } = db.prepare(`SELECT count(*) AS n FROM ${table}`).get();
  db.close();
  return n;
}

/** Stops a crawl once the site has had this many requests. */
async function interrupt(site, options, after) {
  const controller = new AbortController();
  site.before = () => site.log.length > after && controller.abort();
  await expect(crawl(site.origin, { ...options, signal: controller.signal })).rejects.toThrow(/abort/);
  site.before = () => {};
  site.forget();
}

test("downloads only what changed, and prints what a fresh crawl prints in every format", async () => {
  const pages = {
    "/": `<title>Home</title><link rel=preconnect href=//cdn.test>${anchors("/a", "/b", "http://[", "mailto:é@h")}`,
    "/a": `<title>Ä</title><meta name=robots content=noindex>${anchors("/c", "/moved", "/lost")}`,
    "/b": ["/old"],
    "/c": "<link rel=canonical href=/a>",
    "/moved": redirect("/c"),
    "/lost": [],
    "/old": ["/older"],
    "/older": [],
  };
  const { refresh, db } = await stored(pages);
  Object.assign(pages, { "/b": ["/new"], "/new": [], "/lost": undefined, "/moved": redirect("/b") });
  expect(await refresh({}, FORMATS)).toEqual({
    ...{ unchanged: 3, changed: 3, new: 1, gone: 2 },
    sent: ["/b", "/new"],
    requested: ["/", "/a", "/b", "/c", "/lost", "/moved", "/new"],
  });
  expect(await refresh()).toMatchObject({ unchanged: 7, changed: 0, new: 0, gone: 0, sent: [] });
  expect(readdirSync(dirname(db))).toEqual(["site.db"]);
});

test.each([{}, { order: "dfs" }, { depth: 3 }, { maxPages: 25 }])(
  "follows random edits with %o, and keeps no URL that was removed",
  async (options) => {
    const pages = web(60, 11);
    const { refresh, db } = await stored(pages, options);
    const pick = seeded(12);
    const path = () => `/p${1 + pick(80)}`;
    for (let round = 0; round < 4; round++) {
      for (let i = 0; i < 9; i++) pages[path()] = [[path(), path(), path()], undefined, redirect(path())][i % 3];
      await refresh();
      expect(rows(db, "urls")).toBe(rows(db, "nodes"));
    }
  },
);

test("reads robots.txt and the sitemaps again", async () => {
  const pages = { "/": ["/a", "/b"], "/a": [], "/b": [], "/x": [], "/y": [] };
  const { site, refresh } = await stored(pages, { sitemap: true });
  for (const [listed, disallowed, counts] of [
    ["/x", "/a", { new: 1, gone: 1 }],
    ["/y", "/b", { new: 2, gone: 2 }],
  ]) {
    pages["/sitemap.xml"] = { body: `<urlset><url><loc>${site.origin}${listed}</loc></url></urlset>` };
    pages["/robots.txt"] = `User-agent: *\nDisallow: ${disallowed}`;
    expect(await refresh()).toMatchObject(counts);
  }
});

describe("validators", () => {
  /** A page that returns 304 when `isFresh` is true for the request's headers. */
  function page(state, isFresh) {
    return (_path, { headers }) => {
      const fresh = isFresh(headers);
      state.downloads = (state.downloads ?? 0) + (fresh ? 0 : 1);
      return fresh ? { status: 304, headers: state.on304 ?? state.headers } : state;
    };
  }

  test("a date alone is enough, and a page reverted to an older date is read again", async () => {
    const home = { headers: { "last-modified": MARCH }, body: anchors("/a") };
    const isFresh = (headers) => Date.parse(headers["if-modified-since"]) >= Date.parse(home.headers["last-modified"]);
    const { refresh } = await stored({ "/": page(home, isFresh), "/a": [], "/b": [] });
    await refresh();
    // These are the first crawl, and the fresh one that the refresh was compared with.
    expect(home.downloads).toBe(2);
    Object.assign(home, { headers: { "last-modified": JANUARY }, body: anchors("/b") });
    expect(await refresh()).toMatchObject({ changed: 1, new: 1, gone: 1 });
  });

  test.each([
    ['W/"1"', '"1"', 'W/"1"'],
    ['"1-gzip"', '"1"', '"1"'],
  ])("the ETag %s of a compressed page validates, and the date of a 304 is stored", async (etag, on304, wanted) => {
    const home = { headers: { etag, "last-modified": JANUARY }, body: "" };
    const { refresh } = await stored({
      "/": page(home, (headers) => headers["if-none-match"]?.split(", ").includes(wanted)),
    });
    home.headers["last-modified"] = MARCH;
    home.on304 = { etag: on304, "last-modified": MARCH };
    expect(await refresh()).toMatchObject({ unchanged: 1 });
    expect(home.downloads).toBe(2);
  });

  test("a page without validators is downloaded, and has changed if its text, links or title have", async () => {
    const pages = {
      "/": { body: anchors("/a", "/b", "/c") },
      "/a": { body: "1" },
      "/b": { body: "" },
      "/c": { body: "" },
    };
    const { refresh } = await stored(pages);
    Object.assign(pages, { "/a": { body: "2" }, "/b": { body: anchors("/a") }, "/c": { body: "<title>C</title>" } });
    expect(await refresh()).toMatchObject({ unchanged: 1, changed: 3 });
    pages["/a"] = { body: '<p class="new"><style nonce="r4nd">p{}</style>2<!-- 0.03 s -->' };
    expect(await refresh()).toMatchObject({ unchanged: 4, changed: 0 });
  });

  test("a body that could not be compared is not called unchanged", async () => {
    const pages = { "/": { body: anchors("/a.pdf") }, "/a.pdf": { headers: { "content-type": "application/pdf" } } };
    const { refresh, db } = await stored(pages);
    expect(await refresh()).toMatchObject({ unchanged: 1, changed: 0, uncompared: 1 });
    // An earlier release kept no hash of the text.
    const file = new DatabaseSync(db);
    file.exec("UPDATE outcomes SET digest = NULL");
    file.close();
    expect(await refresh()).toMatchObject({ unchanged: 0, changed: 0, uncompared: 2 });
  });

  test("none is sent for an external link or a failed URL, and -H headers are still sent", async () => {
    const seen = {};
    const spy = (status) => (path, request) => {
      seen[path] = [request.headers["if-none-match"], request.headers["x-key"]];
      return { status, headers: { etag: '"1"' } };
    };
    const external = await serve({ "/out": spy(200) }, { address: "127.0.0.2" });
    const pages = { "/": ["/in", "/404", `${external.origin}/out`], "/in": spy(200), "/404": spy(404) };
    await (await stored(pages, { external: true, header: "X-Key: k" })).refresh();
    expect(seen).toEqual({ "/in": ['"1"', "k"], "/404": [undefined, "k"], "/out": [undefined, undefined] });
  });
});

test("a changed --max-body downloads the pages that it may truncate differently", async () => {
  const pages = { "/": ["/long"], "/long": `${" ".repeat(500)}${anchors("/end")}`, "/end": [] };
  const { refresh } = await stored(pages, { maxBody: 200 });
  expect((await refresh({ maxBody: 200 })).sent).toEqual([]);
  expect((await refresh({})).sent).toEqual(["/end", "/long"]);
  expect((await refresh({ maxBody: 200 })).sent).toEqual(["/", "/long"]);
});

test("a fact that the earlier crawl did not extract downloads every page once, and is no change", async () => {
  const { db, refresh } = await stored({ "/": `<title>Home</title>${anchors("/a")}`, "/a": "<title>A</title>" });
  const file = new DatabaseSync(db);
  file.exec(`UPDATE outcomes SET title = NULL;
    UPDATE meta SET value = replace(value, '"title",', '') WHERE key = 'history'`);
  file.close();
  expect(await refresh({})).toMatchObject({ sent: ["/", "/a"], unchanged: 2, changed: 0 });
  expect((await refresh({})).sent).toEqual([]);
});

test("a source is called again", async () => {
  const source = { "http://h/": ["http://h/a", "http://h/b"], "http://h/b": ["http://h/c"] };
  const db = join(scratch(), "site.db");
  await records("http://h/", { source, db });
  source["http://h/b"] = ["http://h/d"];
  expect(await outputs("http://h/", { source, db, refresh: true })).toEqual({
    texts: (await outputs("http://h/", { source })).texts,
    refreshed: { unchanged: 2, changed: 1, new: 1, gone: 1 },
  });
});

test("check keeps the link positions and anchors of a page that has not changed", async () => {
  const pages = {
    "/": `\n${anchors("/a#top1", "/b#part", "/c")}`,
    "/a": '<p id="top1">',
    "/b": '<p id="part">',
    "/c": [],
  };
  const site = await serveChanging(pages);
  const args = ["check", site.origin, "-f", "jsonl"];
  const kept = [...args, "--db", join(scratch(), "site.db"), "--refresh"];
  expect(await sitetrie(kept)).toMatchObject({ code: 0, stdout: "" });
  Object.assign(pages, { "/b": anchors("/a#none"), "/c": undefined });
  site.forget();
  const { code, stdout, stderr } = await sitetrie(kept);
  expect([code, site.sent]).toEqual([1, ["/b"]]);
  expect(parseLines(stdout).map(({ problem, line }) => `${problem} ${line}`)).toEqual([
    "fragment 3",
    "broken 4",
    "fragment 1",
  ]);
  expect(stderr).toContain("2 unchanged, 2 changed, 0 new, 0 gone");
  expect(stdout).toBe((await sitetrie(args)).stdout);
});

test.each([
  ["a page that names another as its canonical", { "index.html": "Home", "a.html": '<link rel=canonical href="/">A' }],
  ["a dozen Markdown files", Object.fromEntries(Array.from({ length: 12 }, (_, at) => [`${at}.md`, `# Page ${at}`]))],
])("a folder with %s can be refreshed", async (_, files) => {
  const [folder, db] = [scratch(), join(scratch(), "site.db")];
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  await records(folder, { db, content: true });
  const { refreshed } = await outputs(folder, { db, content: true, refresh: true }, []);
  expect(refreshed).toEqual({ unchanged: Object.keys(files).length, changed: 0, new: 0, gone: 0 });
});

test("a folder is read again, also when it changes while a refresh is interrupted", async () => {
  const [folder, db] = [scratch(), join(scratch(), "site.db")];
  const write = (name, ...links) => writeFileSync(join(folder, name), anchors(...links));
  write("index.html", "a.html", "b.html");
  write("a.html");
  write("b.html");
  await records(folder, { db });
  const bytes = readFileSync(db);
  write("index.html", "a.html");
  const controller = new AbortController();
  const stopped = crawl(folder, { db, refresh: true, signal: controller.signal, onNode: () => controller.abort() });
  await expect(stopped).rejects.toThrow(/abort/);
  expect(readFileSync(db).equals(bytes)).toBe(true);
  write("index.html", "a.html", "c.html", "#top");
  write("c.html");
  rmSync(join(folder, "b.html"));
  expect(await outputs(folder, { db, refresh: true }, ["jsonl", "csv"])).toEqual({
    texts: (await outputs(folder, {}, ["jsonl", "csv"])).texts,
    refreshed: { unchanged: 1, changed: 1, new: 1, gone: 1 },
  });
});

withBrowser("with render", () => {
  test("a page is read again, because its script may have changed", async () => {
    const script = (href) => ({ headers: { "content-type": "text/javascript" }, body: `link("${href}")` });
    const pages = {
      "/": `${scripted("")}<script src="/app.js"></script>`,
      "/app.js": script("/a"),
      "/a": [],
      "/b": [],
    };
    const { site, db } = await stored(pages, { render: true, settle: "60s" });
    pages["/app.js"] = script("/b");
    const nodes = await records(site.origin, { render: true, settle: "60s", db, refresh: true });
    expect(nodes[0].links).toContain(`${site.origin}/b`);
  });
});

describe("nothing is lost", () => {
  test("when it is killed: the earlier crawl stays intact, and the same command resumes", async () => {
    const pages = web(400, 13);
    const { site, db } = await stored(pages);
    const bytes = readFileSync(db);
    const earlier = (await sitetrie(["export", db, "-f", "jsonl"])).stdout;
    for (const path of ["/p3", "/p200", "/p399"]) pages[path].push(`${path}/new`);
    const expected = (await outputs(site.origin)).texts.jsonl;
    const args = [site.origin, "-f", "jsonl", "--db", db];
    site.before = () => sleep(40);
    for (const wait of [0, 350, 500]) {
      site.forget();
      const run = sitetrie([...args, "--refresh"]);
      await until(() => site.log.length > 0);
      await sleep(wait);
      run.child.kill("SIGKILL");
      expect((await run).code).toBe("SIGKILL");
      expect(readFileSync(db).equals(bytes)).toBe(true);
    }
    site.before = () => {};
    expect(await sitetrie(args)).toMatchObject({ stdout: earlier, stderr: expect.stringContaining("is unfinished") });
    site.forget();
    const { stdout, stderr } = await sitetrie([...args, "--refresh"]);
    expect(stdout).toBe(expected);
    expect(stderr).toContain("403 visited (397 unchanged, 3 changed, 3 new, 0 gone)");
    expect(site.log.length).toBeLessThan(400);
    expect(readdirSync(dirname(db))).toEqual(["site.db"]);
  });

  test("when the start URL fails, or the server goes down", async () => {
    const pages = web(80, 14);
    const { site, db } = await stored(pages);
    const [bytes, home] = [readFileSync(db), pages["/"]];
    const options = { db, refresh: true, retries: 0, outageWait: 0 };
    pages["/"] = { status: 500 };
    await expect(crawl(site.origin, options)).rejects.toMatchObject({ code: "START_FAILED" });
    expect(readdirSync(dirname(db))).toEqual(["site.db"]);
    pages["/"] = home;
    site.before = () => site.log.length === 40 && site.close();
    await expect(crawl(site.origin, options)).rejects.toMatchObject({ code: "NETWORK_DOWN" });
    expect(readFileSync(db).equals(bytes)).toBe(true);
    await serveChanging(pages, { port: site.port });
    expect((await outputs(site.origin, options)).refreshed).toEqual({ unchanged: 80, changed: 0, new: 0, gone: 0 });
  });

  test.runIf(process.platform !== "win32")("when the file is open, symlinked or private", async () => {
    const pages = { "/": ["/a"], "/a": "<title>A</title>", "/b": "<title>B</title>" };
    const { site, db } = await stored(pages);
    const link = join(scratch(), "link.db");
    symlinkSync(db, link);
    chmodSync(db, 0o600);
    const earlier = await openCrawl(db);
    pages["/"] = ["/b", "/a"];
    await records(site.origin, { db: link, refresh: true });
    expect(earlier.path("/a").steps[1].title).toBe("A");
    earlier.close();
    expect(rows(db, "nodes")).toBe(3);
    expect(statSync(db).mode & 0o777).toBe(0o600);
  });
});

describe("the file", () => {
  test("must be named, and made with the same options", async () => {
    const { site, db } = await stored({ "/": [] });
    await expect(crawl(site.origin, { refresh: true })).rejects.toThrow(/Add --db/);
    await expect(crawl(site.origin, { db, refresh: true, assets: true })).rejects.toThrow(/without --assets/);
    expect(site.log).toEqual([]);
  });

  test("is created if it is missing, by a crawl that resumes like any other", async () => {
    const site = await serveChanging(web(60, 15));
    const options = { db: join(scratch(), "site.db"), refresh: true };
    await interrupt(site, options, 30);
    expect((await outputs(site.origin, options)).refreshed).toEqual({ unchanged: 0, changed: 0, new: 60, gone: 0 });
    expect(site.log).not.toContain("/");
  });

  test("that a killed crawl left unfinished is revalidated as far as it got", async () => {
    const pages = web(60, 16);
    const site = await serveChanging(pages);
    const db = join(scratch(), "site.db");
    site.before = () => site.log.length > 20 && until(() => killed);
    let killed = false;
    const run = sitetrie([site.origin, "--db", db]);
    await until(() => site.log.length > 20);
    await until(async () => {
      const partial = await openCrawl(db);
      const { visited } = partial.summary();
      partial.close();
      return visited > 10;
    });
    killed = run.child.kill("SIGKILL");
    await run;
    pages["/"].push("/new");
    // The WAL left by the kill cannot be checkpointed while a reader is open, and must not outlive its file.
    const reader = await openCrawl(db);
    await expect(crawl(site.origin, { db, refresh: true })).rejects.toThrow(/Nothing is lost: close other programs/);
    reader.close();
    site.forget();
    const { texts, refreshed } = await outputs(site.origin, { db, refresh: true });
    expect(site.log).toEqual([]);
    expect(texts).toEqual((await outputs(site.origin)).texts);
    expect(refreshed.unchanged).toBeGreaterThan(5);
    expect(readdirSync(dirname(db))).toEqual(["site.db"]);
    expect((await outputs(site.origin, { db })).texts).toEqual(texts);
  });

  test.each([
    ["a plain run has written to the file since", (origin, db) => records(origin, { db, retryBroken: true })],
    [
      "its draft is damaged",
      (_, db) => writeFileSync(`${db}-sitetrie-refresh`, readFileSync(`${db}-sitetrie-refresh`).subarray(0, 9000)),
    ],
    [
      "its draft is another crawl's",
      async (_, db) => copyFileSync((await stored({ "/": [] })).db, `${db}-sitetrie-refresh`),
    ],
  ])("an interrupted refresh starts over when %s", async (_, meanwhile) => {
    const pages = web(40, 17);
    const { site, db, refresh } = await stored(pages);
    await interrupt(site, { db, refresh: true }, 20);
    await meanwhile(site.origin, db);
    pages["/"].push("/new");
    expect(await refresh()).toMatchObject({ changed: 1, new: 1 });
  });
});
