import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkRedirects } from "sitetrie";
import { describe, expect, test } from "vitest";
import { parseLines, redirect, scratch, serve, sitetrie } from "../support/site.js";

const moved = (location) => redirect(location, 301);
const resultsOf = ({ rows }) => rows.map(({ result }) => result);
const resolve = { "old.test": "127.0.0.1", "new.test": "127.0.0.1" };

function mapFile(text) {
  const file = join(scratch(), "map.csv");
  writeFileSync(file, text);
  return file;
}

describe("results", () => {
  const routes = {
    "/new": "page",
    "/other": "page",
    "/caf%c3%a9": "page",
    "/new?utm_source=x": "page",
    "/301": moved("/new"),
    "/308": redirect("/new#top", 308),
    "/302": redirect("/new"),
    "/two": moved("/301"),
    "/mixed": moved("/302"),
    "/to-gone": redirect("/gone"),
    "/to-mail": moved("mailto:a@b.test"),
    "/to-invalid": moved("http://"),
    "/no-location": { status: 301 },
    "/ping": moved("/pong"),
    "/pong": moved("/ping"),
    "/%7eann": moved("/caf%c3%a9"),
    "/tagged": moved("/new?utm_source=x"),
    "/members": { status: 403 },
  };

  test.each([
    ["/301", "/new", "ok"],
    ["/308#a", "/new", "ok"],
    ["/308#a", "/new#t%6fp", "ok"],
    ["/301#a", "/new#a", "ok"],
    ["/308#a", "/new#a", "wrong-target"],
    ["/301", "/new#a", "wrong-target"],
    ["/301", null, "ok"],
    ["/new", "/new", "ok"],
    ["/%7eann", "/café", "ok"],
    ["/302", "/new", "temporary"],
    ["/mixed", "/new", "temporary"],
    ["/two", "/new", "chain"],
    ["/two", "/301", "wrong-target"],
    ["/302", "/other", "wrong-target"],
    ["/301", "/301", "wrong-target"],
    ["/301", "/new/", "wrong-target"],
    ["/tagged", "/new", "wrong-target"],
    ["/other", "/new", "not-redirected"],
    ["/other", null, "not-redirected"],
    ["/gone", "/gone", "broken"],
    ["/to-gone", "/gone", "broken"],
    ["/to-mail", null, "broken"],
    ["/to-invalid", null, "broken"],
    ["/no-location", null, "broken"],
    ["/members", "/members", "broken"],
    ["/ping", "/new", "loop"],
  ])("%s, expected at %s, is %s", async (old, expected, result) => {
    const { origin } = await serve(routes);
    expect(resultsOf(await checkRedirects([[old, expected]], { baseUrl: origin }))).toEqual([result]);
  });

  test("an ignored parameter is shown but not compared", async () => {
    const { origin } = await serve(routes);
    const { rows } = await checkRedirects([[`${origin}/tagged`, "/new"]], { ignoreParam: "utm_*" });
    expect(rows).toMatchObject([{ result: "ok", finalUrl: `${origin}/new?utm_source=x` }]);
  });

  test("repeated rows stay in order, and each URL is requested once", async () => {
    const { origin, log } = await serve(routes);
    const report = await checkRedirects(["/two", "/301", "/two", "/301#a"], { baseUrl: origin });
    expect(resultsOf(report)).toEqual(["chain", "ok", "chain", "ok"]);
    expect(log.sort()).toEqual(["/301", "/new", "/two"]);
  });

  test("20 redirects are a chain, and more are a loop", async () => {
    const { origin } = await serve((path) => (path === "/0" ? "end" : moved(`/${(Number(path.slice(1)) || 1) - 1}`)));
    expect(resultsOf(await checkRedirects(["/20", "/21"], { baseUrl: origin }))).toEqual(["chain", "loop"]);
  });

  test("a redirect that comes back with a cookie is no loop", async () => {
    const { origin } = await serve({
      "/a": (_, { headers }) =>
        headers.cookie ? "page" : { status: 302, headers: { location: "/a", "set-cookie": "a=1" } },
    });
    expect(resultsOf(await checkRedirects([[`${origin}/a`, "/a"]]))).toEqual(["temporary"]);
  });

  test("a body that never ends is not waited for", async () => {
    const endless = (_path, _request, response) => {
      response.writeHead(200, { "content-type": "text/html" }).write("<p>");
      return null;
    };
    const { origin } = await serve({ "/a": moved("/b"), "/b": endless });
    expect((await checkRedirects([`${origin}/a`])).ok).toBe(true);
  });
});

describe("across hosts", () => {
  async function migration() {
    const seen = {};
    const { port } = await serve((path, { headers }) => {
      if (path === "/robots.txt")
        return { headers: { "content-type": "text/plain" }, body: "User-agent: *\nDisallow: /secret" };
      seen[headers.host.split(":")[0]] = [headers["x-all"], headers["x-new"], headers.authorization];
      return headers.host.startsWith("old") ? moved(`http://new.test:${port}${path}`) : "page";
    });
    return { seen, before: `http://old.test:${port}`, after: `http://new.test:${port}` };
  }

  test("an expected path may be on any host, unless baseUrl names one", async () => {
    const { before, after } = await migration();
    const notes = [];
    const run = async (options) => resultsOf(await checkRedirects([[`${before}/a`, "/a"]], { resolve, ...options }));
    expect(await run({ onNote: (note) => notes.push(note) })).toEqual(["ok"]);
    expect(notes).toEqual([expect.stringContaining(after)]);
    expect(await run({ baseUrl: after })).toEqual(["ok"]);
    expect(await run({ baseUrl: before })).toEqual(["wrong-target"]);
  });

  test("each host gets only its own headers, and no password is printed", async () => {
    const { seen, before, after } = await migration();
    const options = { resolve, header: "X-All: 1", hostHeader: "new.test=X-New: 2" };
    const { rows } = await checkRedirects([[`${before.replace("//", "//me:hush@")}/a`, `${after}/a`]], options);
    expect(seen).toEqual({
      "old.test": ["1", undefined, `Basic ${btoa("me:hush")}`],
      "new.test": [undefined, "2", undefined],
    });
    expect(JSON.stringify(rows)).not.toContain("hush");
  });

  test("robots.txt and a dead host break only their own rows", async () => {
    const { before } = await migration();
    const dead = await serve({});
    dead.close();
    const map = [`${before}/secret`, `${dead.origin}/a`, `${before}/a`];
    const { rows } = await checkRedirects(map, { resolve, retries: 0 });
    expect(rows.map(({ result, reason }) => reason ?? result)).toEqual(["robots", "refused", "ok"]);
    expect((await checkRedirects([map[0]], { resolve, robots: false })).ok).toBe(true);
  });

  test("a host that dies during the run does not stop it", async () => {
    const { before } = await migration();
    const dying = await serve({
      "/a": "page",
      "/b": () => {
        dying.close();
        return null;
      },
    });
    const map = [[`${dying.origin}/a`, "/a"], `${dying.origin}/b`, `${dying.origin}/c`, `${before}/a`];
    const report = await checkRedirects(map, { resolve, retries: 0, outageWait: 0, concurrency: 1 });
    expect(resultsOf(report)).toEqual(["ok", "broken", "broken", "ok"]);
  });

  test("a public host may not lead to a private address", async () => {
    const inner = await serve({ "/": "page" }, { address: "127.0.0.2" });
    const { origin } = await serve({ "/a": moved(inner.origin) });
    const { rows } = await checkRedirects([`${origin}/a`], { privateRanges: "127.0.0.2/32" });
    expect(rows).toMatchObject([{ result: "broken", reason: "private" }]);
    expect(inner.log).toEqual([]);
  });

  test("a crawl whose start URL leaves its host names this command and --scope", async () => {
    const { before } = await migration();
    const { stderr } = await sitetrie([before, "--resolve", "old.test=127.0.0.1"]);
    expect(stderr).toMatch(/--scope.*sitetrie redirects/);
  });

  test("the signal stops the run", async () => {
    const controller = new AbortController();
    const { origin } = await serve({ "/a": () => controller.abort(new Error("stop")) ?? null });
    await expect(checkRedirects([`${origin}/a`], { signal: controller.signal })).rejects.toThrow("stop");
  });
});

describe("the map", () => {
  async function read(text, options) {
    const { origin } = await serve({});
    const { rows } = await checkRedirects(mapFile(text.replaceAll("@", origin)), { baseUrl: origin, ...options });
    return rows.map(({ url, expected }) => `${url} ${expected}`.replaceAll(origin, ""));
  }

  test.each([
    "old,new\n@/a,@/b\n@/c,/d",
    "@/a,/b\n@/c,/d",
    "/a;/b\r\n/c;/d\r\n",
    "/a\t/b\t301\n/c\t/d\t301",
    "Redirect To;Note;redirect_from\n/b;see @/x;/a\n/d;;/c",
    "Site:,@/\n\nOld title,newUrl,oldUrl\nA,/b,/a\n,,\nC,/d,/c\nTotal,2,",
    'Address,Should go\n"@/a","@/b"\n"@/c","@/d"',
    "# moved\n@/a   @/b\n@/c -> /d # since May",
    "new old\n/b /a\n/d /c",
    "/a /b;\n/c /d;",
    "/a /b 301\n/c /d 301!",
  ])("reads %j", async (text) => {
    expect(await read(text)).toEqual(["/a /b", "/c /d"]);
  });

  test("reads old URLs alone, and commas in URLs", async () => {
    expect(await read("url\n@/a,1\n@/c")).toEqual(["/a,1 null", "/c null"]);
    expect(await read('old,new\n"/a,1",/b\n/c,')).toEqual(["/a,1 /b", "/c null"]);
  });

  test.each([
    ["", /holds no URL/],
    ["old,new\n", /holds no URL/],
    ["old,new\n/a,b.html", /line 2: the expected URL "b.html"/],
    ["old,new\n/a,/b\nhtp://x.test/,/d", /line 3: the old URL/],
    ["old,new\n/a,/b\n,/d", /line 3: has no old URL/],
    ["old,new\n/a,/b,c", /line 2: has more cells/],
    ["/a,/b,/c", /line 1: the columns 1, 2, 3/],
    ["/a,b\n/c,d", /line 1: .* may be one URL/],
    ["/a\n/b\n/c\n/d\n@/e\n@/f\n@/g\n@/h,@/i", /line 8: .* may be one URL or two/],
    ["/a /b\n/my page /d", /line 2: .* %20/],
  ])("refuses %j", async (text, message) => {
    await expect(read(text)).rejects.toMatchObject({ code: "BAD_FILE", message: expect.stringMatching(message) });
  });

  test("an old path needs baseUrl, and an array needs a row", async () => {
    await expect(read("/a,/b", { baseUrl: undefined })).rejects.toThrow(/line 1: .*--base-url/);
    await expect(checkRedirects([])).rejects.toMatchObject({ code: "BAD_OPTION" });
  });
});

describe("the command", () => {
  async function run(rows, ...args) {
    const site = await serve({ "/a": moved("/b"), "/b": "page", "/c?x&y": "page" });
    const result = await sitetrie(["redirects", "-", "--base-url", site.origin, ...args], { input: rows });
    return { ...result, ...site, stdout: result.stdout.replaceAll(site.origin, "") };
  }
  const ROWS = "/a,/b\n/c?x&y,/b\n";

  test("exits with 0 only if every row is ok", async () => {
    expect(await run("/a,/b")).toMatchObject({ code: 0, stdout: "ok              /a -301-> /b (200)\n" });
    expect(await run(ROWS)).toMatchObject({ code: 1, stderr: "2 rows: 1 ok, 1 not-redirected.\n" });
    expect(await run("")).toMatchObject({ code: 2 });
  });

  test("writes jsonl and csv", async () => {
    const [first] = parseLines((await run(ROWS, "-f", "jsonl")).stdout);
    const hops = [{ url: "/a", status: 301 }];
    expect(first).toEqual({ url: "/a", expected: "/b", result: "ok", hops, finalUrl: "/b", status: 200, line: 1 });
    expect((await run("/a,/b", "-f", "csv", "--bom")).stdout).toBe(
      "\ufeffurl,expected,result,hops,final_url,status,reason,message,route,line\n/a,/b,ok,1,/b,200,,,/a -301-> /b (200),1\n",
    );
  });

  test("the extension .xml selects JUnit, with a test case for each row", async () => {
    const file = join(scratch(), "out.xml");
    expect(await run(ROWS, "-o", file)).toMatchObject({ code: 1, stdout: "" });
    expect(readFileSync(file, "utf8")).toMatch(
      /tests="2" failures="1".*\/a"\/>.*x&amp;y"><failure type="not-redirected"/s,
    );
  });

  test("refuses a bad format before any request, and never replaces the map", async () => {
    expect(await run(ROWS, "-f", "sarif")).toMatchObject({ code: 2, log: [] });
    const file = mapFile(ROWS);
    expect(await sitetrie(["redirects", file, "-o", file])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("is the map"),
    });
  });
});
