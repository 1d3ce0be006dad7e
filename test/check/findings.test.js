import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { check, crawl, openCrawl } from "sitetrie";
import { describe, expect, test } from "vitest";
import { brief, briefly, checked, folder } from "../support/check.js";
import { anchors, redirect, scratch, serve } from "../support/site.js";

test("every kind of asset is checked, at its own position", async () => {
  const root = folder({
    "index.html": `<link rel="stylesheet" href="a.css"><script src="1"></script>
<video src="2" poster="3"><source src="4"></video>
é😀 <img srcset="5 1x, 6 2x" style="background: url(7)"><object data="8"></object>
<style>@import "9";</style><a href="http://">`,
    "a.css": "a {}\n  b { background: url(10) }",
  });
  const { found } = await checked(root);
  expect(found.map(({ url, line }) => `${url.split("/").at(-1)}@${line}`).join(" ")).toBe(
    "1@1 2@2 3@2 4@2 5@3 6@3 7@3 8@3 9@4 @4 10@2",
  );
  expect(found[4].column).toBe(4);
  expect(found[9]).toMatchObject({ problem: "broken", url: "http://", reason: "invalid" });
});

test("fragments are found as a browser finds them", async () => {
  const fine = ["#", "#top", "#%54op", "#/route", "#!bang", "#:~:text=x", "/doc#é", "/doc#%C3%A9:~:text=x", "/doc#old"];
  const { origin } = await serve({
    "/": [...fine, "/doc#100%", "/a.pdf#page=2", "/a.css#x", "/doc#field", "/doc#hidden", "/doc#É:~:text=x"],
    "/doc": '<p id="é"><a name="old"></a><p id="100%"><input name="field"><template><p id="hidden"></template>',
    "/a.pdf": { headers: { "content-type": "application/pdf" } },
    "/a.css": { headers: { "content-type": "text/css" }, body: "a {}" },
  });
  const { found } = await checked(origin);
  expect(found.map(({ fragment }) => fragment)).toEqual(["field", "hidden", "%C3%89"]);
  expect(found[2].suggestion).toBe("#é");
});

test("a fragment is carried through a redirect, unless the Location has its own", async () => {
  const { origin } = await serve({
    "/": ["/plain#here", "/plain#no", "/own#no", "/wrong#here"],
    "/plain": redirect("/new"),
    "/own": redirect("/plain#here"),
    "/wrong": redirect("/new#there"),
    "/new": '<p id="here">',
  });
  expect((await checked(origin)).found).toMatchObject([
    { url: `${origin}/plain`, fragment: "no", redirect: `${origin}/new` },
    { url: `${origin}/wrong`, fragment: "there", suggestion: "#here" },
  ]);
});

test("each link follows 20 redirects, whichever link entered the chain first", async () => {
  const { origin } = await serve((path) => {
    if (path === "/") return ["/hop/10", "/hop/22", "/hop/21", "/hop/20", "/ping", "/pong"];
    if (path === "/ping" || path === "/pong") return redirect(path === "/ping" ? "/pong" : "/ping");
    const left = Number(path.split("/")[2]);
    return left > 0 ? redirect(`/hop/${left - 1}`) : left === 0 ? "" : undefined;
  });
  const { found } = await checked(origin);
  expect(found.map(({ line, reason }) => `${line} ${reason}`)).toEqual([2, 3, 5, 6].map((n) => `${n} redirect-loop`));
});

test("a bad URL without a position is reported too", async () => {
  const { origin } = await serve({ "/": { headers: { refresh: "0; url=/next" }, body: "<p>" } });
  const broken = { problem: "broken", rule: "broken-link", severity: "error", status: 404, reason: "http" };
  expect((await checked([origin, `${origin}/second`])).found).toEqual([
    { ...broken, url: `${origin}/next`, page: `${origin}/` },
    { ...broken, url: `${origin}/second`, page: null },
  ]);
});

test("external links are requested once, their fragments are not checked, and blocked is a warning", async () => {
  const other = await serve({ "/fine": "", "/members": { status: 403 } }, { address: "127.0.0.2" });
  const links = ["/fine#any", "/members"].map((path) => other.origin + path);
  const { found, summary } = await checked(folder({ "index.html": links, "b.html": links }), { external: true });
  expect(found.map(({ problem }) => problem)).toEqual(["blocked", "blocked"]);
  expect([summary.verdict, other.log.sort()]).toEqual(["clean", ["/fine", "/members"]]);
});

test("over HTTP, only a similar URL of the site is suggested", async () => {
  const pages = ["/docs/install.html", "/docs/page-12.html", "/new/moved.html", "/item?id=1"];
  const bad = ["/Docs/Install.html", "/docs/isntall.html", "/docs/install.md", "/old/moved.html"];
  const { origin } = await serve({
    "/": [...pages, ...bad, "/docs/page-13.html", "/docs/uninstalled.html", "/item?id=2"],
    ...Object.fromEntries(pages.map((path) => [path, ""])),
  });
  const suggested = (await checked(origin)).found.map(({ suggestion }) => suggestion?.slice(origin.length));
  expect(suggested).toEqual([pages[0], pages[0], pages[0], pages[2], undefined, undefined, undefined]);
});

test("pages that differ by their query are each reported, unless their ETag is the same", async () => {
  const file = { headers: { etag: '"1"' }, body: anchors("/gone") };
  const { origin } = await serve({
    "/": ["/list?1", "/list?2", "/file?1", "/file?2"],
    ...{ "/list?1": ["/gone"], "/list?2": ["/gone"], "/file?1": file, "/file?2": file },
  });
  expect(await briefly(origin)).toEqual(["/gone in /list?1:1", "/gone in /list?2:1", "/gone in /file?1:1"]);
});

test("ignore and accept drop findings, and the pages behind an ignored link are still checked", async () => {
  const { origin } = await serve({
    "/": ["/api/gone", "/api/", "/busy", "/code#L7", "/code#no", "/moved"],
    "/api/": ["/gone"],
    "/busy": { status: 501 },
    "/code": "",
    "/moved": redirect("/api/gone"),
  });
  const { found, summary } = await checked(origin, { ignore: ["/api/**", "*#L*"], accept: "403, 5xx", retries: 0 });
  expect([found.map(brief), summary.ignored]).toEqual([["/code#no in /:5", "/gone in /api/:1"], 4]);
});

describe("a baseline", () => {
  async function baselineOf(start) {
    const output = join(scratch(), "known.jsonl");
    (await check(start, { output })).close();
    return output;
  }

  test("survives shifted lines and another port, and a further link to a known target is new", async () => {
    const before = await serve({ "/": ["/gone", "#no", "/a", "/fixed"], "/a": ["/a", "/lost"] });
    const baseline = await baselineOf(before.origin);
    const after = await serve({ "/": ["/a", "/a", "#no", "/gone", "/lost"], "/a": ["/lost", "/lost"] });
    const { found, summary } = await checked(after.origin, { baseline });
    expect(found.map(brief)).toEqual(["/lost in /:5", "/lost in /a:1"]);
    expect(summary).toMatchObject({ known: 3, mended: 1, verdict: "failed" });
  });

  test("survives another checkout, base URL and URL of a page", async () => {
    const page = ["gone", "#no"];
    const baseline = await baselineOf(folder({ "index.html": ["a?x", "b/"], "a.html": page, "b/index.html": page }));
    const moved = folder({ "index.html": ["b/index.html", "a.html"], "a.html": page, "b/index.html": page });
    const { summary } = await checked(moved, { baseline, baseUrl: "https://site.test/" });
    expect(summary).toMatchObject({ verdict: "clean", known: 4, mended: 0 });
  });

  const line = '{"problem":"broken","url":"http://h/gone","page":"http://h/"}';
  test.each([
    ["UTF-16", Buffer.from(`\ufeff${line}\r\n`, "utf16le")],
    ["comments and gaps", `\ufeff# known\r\n\r\n${line}\r{"problem":"incomplete"}`],
  ])("is read with %s", async (_, content) => {
    const baseline = join(scratch(), "known.jsonl");
    writeFileSync(baseline, content);
    expect(await briefly(folder({ "index.html": ["gone"] }), { baseline })).toEqual([]);
  });

  test.each([
    [undefined, /no such file/],
    [`${line}\n${line.slice(0, 30)}`, /line 2, is not a complete JSON object/],
    ['{"url":"http://h/","state":"ok"}', /line 1, has no "problem"/],
    ["<<<<<<< ours", /merge conflict/],
  ])("that is bad is refused before any request: %s", async (content, message) => {
    const { origin, log } = await serve({ "/": "" });
    const baseline = join(scratch(), "known.jsonl");
    if (content) writeFileSync(baseline, content);
    await expect(check(origin, { baseline })).rejects.toMatchObject({
      code: "BAD_FILE",
      message: expect.stringMatching(message),
    });
    expect(log).toEqual([]);
  });

  test("is not replaced by the output that it filters", async () => {
    const root = folder({ "index.html": ["gone"] });
    const baseline = await baselineOf(root);
    await expect(check(root, { baseline, output: baseline })).rejects.toThrow(/leave out --baseline/);
  });
});

describe("a stored check", () => {
  test("gives its findings without the network, and the same command checks the site as it is now", async () => {
    const routes = { "/": { headers: { etag: '"1"' }, body: anchors("/a#x", "/gone") }, "/a": '<p id="x">' };
    const { origin, log } = await serve((path, request) =>
      request.headers["if-none-match"] ? { status: 304 } : routes[path],
    );
    const options = { db: join(scratch(), "check.db") };
    const first = await checked(origin, options);
    routes["/a"] = "";
    log.length = 0;

    const site = await openCrawl(options.db);
    expect([[...site.findings()], [...site.findings({ accept: 404 })]]).toEqual([first.found, []]);
    const findings = site.findings();
    site.close();
    expect(() => [...findings]).toThrow(/closed/);
    expect(log).toEqual([]);

    expect(await briefly(origin, options)).toEqual(["/a#x in /:1", "/gone in /:2"]);
  });

  test("that was interrupted is incomplete, and can be resumed", async () => {
    const stopper = new AbortController();
    const slow = () => (stopper.signal.aborted ? ["/gone"] : (stopper.abort() ?? null));
    const { origin } = await serve({ "/": ["/slow#x"], "/slow": slow });
    const db = join(scratch(), "check.db");
    await expect(check(origin, { db, signal: stopper.signal })).rejects.toThrow(/abort/);
    const site = await openCrawl(db);
    expect(site.findings().summary()).toMatchObject({ verdict: "incomplete", gaps: [{ reason: "unfinished" }] });
    site.close();
    expect(await briefly(origin, { db })).toEqual(["/slow#x in /:1", "/gone in /slow:1"]);
  });

  test("cannot be made from a plain crawl", async () => {
    const { origin } = await serve({ "/": ["/gone"] });
    const db = join(scratch(), "site.db");
    const site = await crawl(origin, { db, assets: true });
    expect(() => site.findings()).toThrow(/not made by a check/);
    site.close();
    await expect(check(origin, { db })).rejects.toThrow(/is not a check/);
  });
});
