import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { crawl, diffCrawls, openCrawl, pages } from "sitetrie";
import { describe, expect, test } from "vitest";
import { ROOT, redirect, scratch, serve, start, until, web } from "../support/site.js";

async function collect(startUrl, options) {
  const found = [];
  for await (const page of pages(startUrl, options)) found.push(page);
  return found;
}

const pathsOf = (list) => list.map((page) => new URL(page.url ?? page).pathname).sort();
const typed = (type, body) => ({ headers: { "content-type": type }, body });

describe("what is delivered", () => {
  test("each ok HTML page comes once, with its response, title and links", async () => {
    const home = `<title>Home &amp; away</title><main><h1>Hello</h1><p>Read <a href="a">this</a>.</p></main>
      <a href="/moved">1</a><a href="/missing">2</a><a href="/data.json">3</a><a href="http://other.invalid/">4</a>`;
    const { origin } = await serve({
      "/": {
        headers: { "content-encoding": "gzip", "X-Twice": ["1", "2"], "set-cookie": "secret=1" },
        body: gzipSync(home),
      },
      "/a": ["/"],
      "/moved": redirect("/a"),
      "/data.json": typed("application/json", "{}"),
    });
    const found = await collect(origin);
    expect(pathsOf(found)).toEqual(["/", "/a"]);
    const [page] = found;
    expect(page).toMatchObject({ status: 200, type: "text/html", title: "Home & away", truncated: false, fields: {} });
    expect(page.change).toBeUndefined();
    expect(page.headers).toMatchObject({ "content-type": "text/html; charset=utf-8", "x-twice": "1, 2" });
    expect(page.headers["set-cookie"]).toBeUndefined();
    expect(Buffer.from(page.body).toString()).toBe(home);
    expect(page.html()).toBe(home);
    expect(page.links.map((url) => url.replace(origin, ""))).toEqual([
      ...["/a", "/moved", "/missing", "/data.json"],
      "http://other.invalid/",
    ]);
    expect(page.markdown()).toContain(`# Hello\n\nRead [this](${origin}/a).`);
    expect(page.text()).toContain("Read this.");
  });

  test.each([
    ["the header", "text/html; charset=shift_jis", Buffer.from("<p>\x93\xfa\x96\x7b", "latin1"), "<p>日本"],
    ["a meta element", "text/html", Buffer.from("<meta charset=koi8-r>\xc4\xc1", "latin1"), "<meta charset=koi8-r>да"],
    ["a byte order mark", "text/html; charset=utf-8", Buffer.from("\ufeff<p>é", "utf16le"), "<p>é"],
    ["nothing", "text/html", Buffer.from("<p>caf\xe9 \x80", "latin1"), "<p>café €"],
  ])("html() decodes a page whose encoding is declared by %s", async (_, type, body, expected) => {
    const { origin } = await serve({ "/": typed(type, body) });
    const [page] = await collect(origin);
    expect(page.html()).toBe(expected);
    expect(Buffer.from(page.body)).toEqual(body);
  });

  test("pageTypes selects other media types, and external pages are never delivered", async () => {
    const pdf = Buffer.from(Array.from({ length: 300_000 }, (_, at) => at % 251));
    const other = await serve({ "/x.pdf": typed("application/pdf", "x") }, { address: "127.0.0.2" });
    const { origin } = await serve({
      "/": ["/a.pdf", "/b.png", "/c.txt", `${other.origin}/x.pdf`],
      "/a.pdf": typed("application/pdf", pdf),
      "/b.png": typed("image/png", "png"),
      "/c.txt": typed("text/plain", "text"),
    });
    const found = await collect(origin, { pageTypes: ["application/pdf", "image/*"], external: true });
    expect(pathsOf(found)).toEqual(["/a.pdf", "/b.png"]);
    const page = found.find(({ type }) => type === "application/pdf");
    expect(pdf.equals(page.body)).toBe(true);
    expect(() => page.markdown()).toThrow(/is application\/pdf, and only HTML has a main content/);
  });

  test("a page past maxBody says that it is truncated", async () => {
    const { origin } = await serve({ "/": "x".repeat(5000) });
    const [page] = await collect(origin, { maxBody: 1000 });
    expect([page.truncated, page.body.length]).toEqual([true, 1000]);
  });

  test("worker threads deliver the same bodies", async () => {
    const site = web(300, 1);
    const { origin } = await serve(
      (path) => site[path] && `<title>${path}</title>${site[path].map((to) => `<a href=${to}>a</a>`)}`,
    );
    const found = await collect(origin, { threads: 2 });
    expect(pathsOf(found)).toEqual(Object.keys(site).sort());
    for (const page of found) expect(page.html()).toContain(`<title>${new URL(page.url).pathname}</title>`);
  });

  test.each([undefined, 2])("a folder delivers its files, with %s threads", async (threads) => {
    const folder = join(scratch(), "site");
    mkdirSync(folder);
    const files = { "index.html": '<a href="notes.txt">notes</a>', "notes.txt": "plain" };
    for (let n = 0; n < 40; n++) files[`${n}.html`] = `<p>${String(n).repeat(20_000 * (n % 3) ** 5)}`;
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    const found = await collect(folder, { pageTypes: ["text/*"], threads });
    const bodies = Object.fromEntries(found.map((page) => [page.url.split("/").pop() || "index.html", page.html()]));
    expect(bodies).toEqual(files);
  });

  test("maxPages delivers only pages of the result", async () => {
    const { origin } = await serve(web(200, 2));
    const delivered = [];
    const site = await crawl(origin, { maxPages: 37, onPage: (page) => delivered.push(page.url) });
    expect(delivered.sort()).toEqual(site.urls().sort());
    site.close();
  });
});

describe("the pace", () => {
  const flat = (size) => (path) => (path === "/" ? Array.from({ length: size }, (_, n) => `/${n}`) : "page");

  test("a consumer that waits stops the requests, and leaving the loop ends the crawl", async () => {
    const { origin, log } = await serve(flat(500));
    let seen = 0;
    for await (const _ of pages(origin, { concurrency: 2 })) {
      if (++seen < 3) continue;
      await sleep(300);
      break;
    }
    const requests = log.length;
    expect(requests).toBeLessThan(20);
    await sleep(100);
    expect(log).toHaveLength(requests);
  });

  test("onPage runs up to concurrency handlers at once, and the crawl waits for the last", async () => {
    const { origin } = await serve(flat(30));
    const counts = { running: 0, most: 0, finished: 0 };
    async function onPage() {
      counts.most = Math.max(counts.most, ++counts.running);
      await sleep(30);
      counts.running--;
      counts.finished++;
    }
    (await crawl(origin, { concurrency: 3, onPage })).close();
    expect(counts).toEqual({ running: 0, most: 3, finished: 31 });
  });
});

describe("a crawl that stops", () => {
  test("after a break, the next loop starts with the pages that were not finished", async () => {
    const site = web(60, 3);
    const { origin } = await serve(site);
    const db = join(scratch(), "site.db");
    const finished = [];
    for await (const page of pages(origin, { db })) {
      if (finished.length === 20) break;
      finished.push(page);
    }
    expect(pathsOf([...finished, ...(await collect(origin, { db }))])).toEqual(Object.keys(site).sort());

    const notes = [];
    expect(await collect(origin, { db, onNote: (note) => notes.push(note) })).toEqual([]);
    expect(notes).toEqual([expect.stringMatching(/is finished, so no page is delivered/)]);
  });

  test("a handler that fails rejects the crawl with its error, and its page is delivered again", async () => {
    const { origin } = await serve({ "/": ["/a"], "/a": ["/b"], "/b": "end" });
    const db = join(scratch(), "site.db");
    const error = new Error("the index is full");
    const onPage = async ({ url }) => url.endsWith("/a") && Promise.reject(error);
    await expect(crawl(origin, { db, onPage })).rejects.toBe(error);
    expect(pathsOf(await collect(origin, { db }))).toEqual(["/a", "/b"]);
  });

  test("a kill loses no page", async () => {
    const site = web(150, 4);
    const { origin } = await serve(site);
    const [db, handled] = ["site.db", "handled.txt"].map((name) => join(scratch(), name));
    writeFileSync(handled, "");
    const program = `import { pages } from "sitetrie"; import { appendFileSync } from "node:fs";
      for await (const page of pages(${JSON.stringify(origin)}, { db: ${JSON.stringify(db)} })) {
        await new Promise((resolve) => setTimeout(resolve, 15));
        appendFileSync(${JSON.stringify(handled)}, page.url + "\\n");
      }`;
    const lines = () => readFileSync(handled, "utf8").split("\n").filter(Boolean);
    const running = start(process.execPath, ["--input-type=module", "-e", program], { cwd: ROOT });
    await until(() => lines().length >= 60);
    running.child.kill("SIGKILL");
    await running;
    const rest = await collect(origin, { db });
    expect(rest.length).toBeLessThan(150);
    expect([...new Set(pathsOf([...lines(), ...rest]))]).toEqual(Object.keys(site).sort());
  });

  test("the loop throws the reason of the signal, and the error of a failed start", async () => {
    const { origin } = await serve(web(50, 5));
    const controller = new AbortController();
    const reason = new Error("enough");
    let seen = 0;
    const loop = async () => {
      for await (const _ of pages(origin, { signal: controller.signal })) if (++seen === 5) controller.abort(reason);
    };
    await expect(loop()).rejects.toBe(reason);
    expect(seen).toBe(5);
    await expect(collect(`${origin}/missing`)).rejects.toMatchObject({ code: "START_FAILED" });
  });
});

test.each([
  [() => collect("http://a.test/", { source: {} }), /onPage cannot be used with source/],
  [() => collect("http://a.test/", { onPage() {} }), /pages\(\) takes no onPage/],
  [() => collect("http://a.test/", { pageTypes: "pdf" }), /pageTypes must be a media type/],
  [() => crawl("http://a.test/", { pageTypes: "text/plain" }), /pageTypes only applies to pages\(\) and onPage/],
  [() => crawl("http://a.test/", { onPage: "yes" }), /onPage must be a function/],
])("wrong usage is refused: %#", async (call, message) => {
  await expect(call()).rejects.toMatchObject({ code: "BAD_OPTION", message: expect.stringMatching(message) });
});

describe("an async onNode", () => {
  test("is awaited node by node, in a fresh crawl and from a finished file", async () => {
    const { origin } = await serve(web(20, 6));
    const db = join(scratch(), "site.db");
    for (let run = 0; run < 2; run++) {
      const seen = [];
      async function onNode({ url }) {
        await sleep(seen.length % 3);
        seen.push(url);
      }
      const site = await crawl(origin, { db, onNode });
      expect(seen).toEqual(site.urls());
      site.close();
    }
  });

  test("rejects the crawl with its error", async () => {
    const { origin } = await serve({ "/": "only page" });
    const error = new Error("boom");
    await expect(crawl(origin, { onNode: () => sleep(5).then(() => Promise.reject(error)) })).rejects.toBe(error);
  });
});

test("a site and a diff are closed by using", async () => {
  const file = join(ROOT, "test/fixtures/format-1.db");
  const [site, diff] = [await openCrawl(file), await diffCrawls(file, file)];
  for (const resource of [site, diff]) resource[Symbol.dispose]();
  expect(() => site.urls()).toThrow(/has been closed/);
  expect(() => [...diff.changes()]).toThrow(/has been closed/);
});
