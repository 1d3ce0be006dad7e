// A site that was not read never passes a check.
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { crawl, openCrawl } from "sitetrie";
import { describe, expect, test } from "vitest";
import { brief, checked, gapLine } from "../support/check.js";
import { startBroker, startWorkers, withBroker } from "../support/cluster.js";
import { anchors, parseLines, records, redirect, scratch, serve, sitetrie } from "../support/site.js";

const SESSION = { header: ["Cookie: session=1"] };
const states = (nodes) => nodes.map(({ url, state, reason }) => `${new URL(url).pathname} ${reason ?? state}`);
const paths = (prefix, amount) => Array.from({ length: amount }, (_, at) => `${prefix}${at}`);

describe("a logout link", () => {
  const pages = {
    "/": ["/logout", "/bye", "/how-to-log-out"],
    "/bye": redirect("/users/sign_out"),
    "/how-to-log-out": [],
    "/logout": [],
    "/users/sign_out": [],
  };
  const guarded = ["/ ok", "/logout logout", "/bye redirect", "/users/sign_out logout", "/how-to-log-out ok"];

  test("is skipped when a cookie, a token or a password is given, also behind a redirect", async () => {
    const site = await serve(pages);
    expect(states(await records(site.origin, SESSION))).toEqual(guarded);
    expect(states(await records(site.origin, { header: ["Authorization: Bearer 1"] }))).toEqual(guarded);
    expect(states(await records(site.origin.replace("//", "//me:pw@")))).toEqual(guarded);
    expect(new Set(site.log)).toEqual(new Set(["/", "/bye", "/how-to-log-out"]));
  });

  test("is followed without a login, with --follow-logout, and as a start URL", async () => {
    const site = await serve(pages);
    for (const options of [{ header: ["Accept-Language: de"] }, { ...SESSION, followLogout: true }]) {
      expect(states(await records(site.origin, options))).toContain("/logout ok");
    }
    expect(states(await records(`${site.origin}/logout`, SESSION))).toEqual(["/logout ok"]);
  });

  test("gets a note, does not make a check incomplete, and stays skipped in the file", async () => {
    const site = await serve(pages);
    const db = join(scratch(), "site.db");
    const run = (...args) => sitetrie([...args, site.origin, "-H", "Cookie: session=1", "-f", "jsonl"]);
    const [mapped, check] = await Promise.all([run("--db", db), run("check")]);
    expect(mapped.stderr).toMatch(/2 URLs were left out because a logout link .*--follow-logout/);
    expect(check).toMatchObject({ code: 0, stderr: expect.stringContaining("2 logout links (see --follow-logout)") });
    expect((await sitetrie(["export", db, "-f", "jsonl"])).stdout).toBe(mapped.stdout);
    expect(states(await records(site.origin, { ...SESSION, db, refresh: true }))).toEqual(guarded);
    expect(states(await records(site.origin, { ...SESSION, db, followLogout: true }))).toContain("/logout ok");
  });

  withBroker("on a cluster", () => {
    test("is skipped too", async () => {
      const [site, broker] = await Promise.all([serve(pages), startBroker()]);
      await startWorkers(1, broker.url);
      expect(states(await records(site.origin, { ...SESSION, cluster: broker.url }))).toEqual(guarded);
    });
  });
});

describe("pages that redirect to a login page", () => {
  /** Serves a home page that links to `links`. Those under /m redirect to `login`, which has the title `title`. */
  const serveMembers = (links, login = "/login", title = "") =>
    serve((path) => {
      if (path.startsWith("/m")) return redirect(`${login}?next=${path}`);
      return path === "/" ? links : `<title>${path.startsWith(login) ? title : "Page"}</title>`;
    });
  const gapsOf = async (site, options) => (await checked(site.origin, options)).summary.gaps;

  test("make a check with a session incomplete, in the file too, and get a note in a crawl", async () => {
    const site = await serveMembers(["/a", "/m0", "/b", "/m1", "/m2", "/c"]);
    const db = join(scratch(), "site.db");
    const run = (...args) => sitetrie([...args, site.origin, "-H", "Cookie: session=1", "-f", "jsonl"]);
    const [check, mapped] = await Promise.all([run("check", "--db", db), run()]);
    const gap = { reason: "login", count: 3, url: `${site.origin}/m0`, redirect: `${site.origin}/login` };
    expect([check.code, parseLines(check.stdout)]).toEqual([3, [gapLine(gap, site.origin)]]);
    expect((await sitetrie(["export", db, "--findings", "-f", "jsonl"])).stdout).toBe(check.stdout);
    expect(mapped.stderr).toContain(`3 pages redirect to the login page ${site.origin}/login`);
    expect(await gapsOf(site, { ...SESSION, ignore: "/m*" })).toEqual([]);
  });

  test("count when a check is resumed without its session", async () => {
    const site = await serveMembers(paths("/m", 3));
    const db = join(scratch(), "site.db");
    await checked(site.origin, { ...SESSION, db, maxPages: 1 });
    expect(await gapsOf(site, { db })).toMatchObject([{ reason: "login", count: 3 }]);
  });

  test("count without a session only if they take over the crawl", async () => {
    const [members, open] = [paths("/m", 12), paths("/p", 12)];
    expect(await gapsOf(await serveMembers([...members, ...open]))).toEqual([]);
    expect(await gapsOf(await serveMembers([...open, ...members]))).toMatchObject([{ reason: "login", count: 12 }]);
  });

  test("are recognised by the title of that page, and are not confused with pages that have moved", async () => {
    const gapsWith = async (title) => gapsOf(await serveMembers(paths("/m", 5), "/door", title), SESSION);
    expect(await gapsWith("Sign in | Shop")).toMatchObject([{ reason: "login", count: 5 }]);
    expect(await gapsWith("Our new range")).toEqual([]);
  });

  test("include the start URL, unless that is the login page's own address", async () => {
    const site = await serve({ "/": redirect("/login/"), "/login": redirect("/login/"), "/login/": [] });
    expect(await gapsOf(site)).toMatchObject([{ reason: "login", count: 1 }]);
    expect((await checked(`${site.origin}/login`)).summary.verdict).toBe("clean");
  });
});

describe("a start URL that is a sitemap", () => {
  const file = (type, body) => ({ headers: { "content-type": type }, body });
  const xml = (root, item, urls) =>
    `<${root}>${urls.map((url) => `<${item}><loc>${url}</loc></${item}>`).join("")}</${root}>`;

  async function serveIndex() {
    const pages = { "/a": ["/deep"], "/b": ["/gone"], "/deep": [] };
    const site = await serve(pages);
    const urls = (...list) => list.map((path) => site.origin + path);
    Object.assign(pages, {
      "/index.xml": file("text/xml", xml("sitemapindex", "sitemap", urls("/one.xml.gz", "/sitemap.txt"))),
      "/one.xml.gz": file("application/gzip", gzipSync(xml("urlset", "url", urls("/a")))),
      "/sitemap.txt": file("text/plain", urls("/b").join("\n")),
      "/sitemap": redirect("/index.xml"),
    });
    return { site, pages, start: `${site.origin}/index.xml` };
  }
  const all = ["/index.xml ok", "/a ok", "/b ok", "/deep ok", "/gone http"];

  test("stands for its pages, which are at depth 0 and are not orphans", async () => {
    const { site, start } = await serveIndex();
    const nodes = await records(start);
    expect(states(nodes)).toEqual(all);
    expect(nodes[1]).toEqual({
      url: `${site.origin}/a`,
      parent: null,
      depth: 0,
      state: "ok",
      status: 200,
      type: "text/html",
      links: [`${site.origin}/deep`],
    });
    const { found, orphans } = await checked(`${site.origin}/sitemap`);
    expect([found.map(brief), orphans]).toEqual([["/gone in /b:1"], []]);
    expect(states(await records(start, { depth: 0, exclude: "/b" }))).toEqual([
      "/index.xml ok",
      "/a ok",
      "/deep depth",
    ]);
    expect(states(await records(`${site.origin}/one.xml.gz`))).toEqual(["/one.xml.gz ok", "/a ok", "/deep ok"]);
    expect(states(await records(`${site.origin}/sitemap.txt`))).toEqual(["/sitemap.txt ok", "/b ok", "/gone http"]);
  });

  test("is read once for a crawl that is interrupted, exported and resumed, and again in a refresh", async () => {
    const { site, pages, start } = await serveIndex();
    const db = join(scratch(), "site.db");
    const controller = new AbortController();
    const onNode = ({ url }) => url.endsWith("/a") && controller.abort();
    await expect(crawl(start, { db, onNode, signal: controller.signal })).rejects.toThrow(/abort/);
    const unfinished = await openCrawl(db);
    expect([...unfinished.nodes()].map(({ url }) => url)).toContain(`${site.origin}/b`);
    expect(unfinished.path("/deep").steps.map(({ clicks }) => clicks)).toEqual([0, 1]);
    unfinished.close();
    expect(states(await records(start, { db }))).toEqual(all);
    expect(site.log.filter((path) => path === "/sitemap.txt")).toHaveLength(1);
    pages["/sitemap.txt"].body = `${site.origin}/deep`;
    expect(states(await records(start, { db, refresh: true }))).toEqual(["/index.xml ok", "/a ok", "/deep ok"]);
  });

  test("gives the result of a fresh crawl when the limit or --sitemap changes", async () => {
    const { site, pages } = await serveIndex();
    Object.assign(pages, {
      "/sitemap.xml": file("text/xml", xml("urlset", "url", [`${site.origin}/c`])),
      "/": [],
      "/c": [],
    });
    const starts = ["/", "/one.xml.gz", "/sitemap.txt"].map((path) => site.origin + path);
    const db = join(scratch(), "site.db");
    for (const options of [
      { maxPages: 2 },
      {},
      { sitemap: true },
      {},
      { maxPages: 1 },
      { maxPages: 1, sitemap: true },
    ]) {
      expect(await records(starts, { ...options, db })).toEqual(await records(starts, options));
    }
  });

  test("makes a check incomplete while one of its files cannot be read", async () => {
    const { site, pages, start } = await serveIndex();
    const { "/sitemap.txt": list } = pages;
    pages["/sitemap.txt"] = undefined;
    const db = join(scratch(), "site.db");
    for (let run = 0; run < 2; run++) {
      const { verdict, gaps } = (await checked(start, { db })).summary;
      expect([verdict, gaps]).toEqual([
        "incomplete",
        [{ reason: "sitemap", count: 1, url: `${site.origin}/sitemap.txt` }],
      ]);
    }
    pages["/sitemap.txt"] = list;
    expect((await checked(start, { db, retryBroken: true })).summary).toMatchObject({ broken: 1, gaps: [] });
  });

  test("names the pages that are on another host, and does not pass without them", async () => {
    const site = await serve({ "/sitemap.xml": file("text/xml", xml("urlset", "url", ["http://live.test/a"])) });
    const { code, stderr } = await sitetrie(["check", `${site.origin}/sitemap.xml`]);
    expect([code, stderr]).toEqual([3, expect.stringContaining("1 page on other hosts, such as http://live.test/a")]);
  });

  withBroker("on a cluster", () => {
    test("gives the same graph", async () => {
      const [{ start }, broker] = await Promise.all([serveIndex(), startBroker()]);
      await startWorkers(1, broker.url);
      expect(await records(start, { cluster: broker.url })).toEqual(await records(start));
    });
  });
});

test.each(["application/json", "application/xml"])(
  "a check that only reads %s exits 3, even with --allow-partial",
  async (type) => {
    const site = await serve({ "/": { headers: { "content-type": type }, body: "<data/>" } });
    const { code, stdout } = await sitetrie(["check", site.origin, "--allow-partial", "-f", "jsonl"]);
    expect([code, parseLines(stdout)]).toEqual([
      3,
      [gapLine({ reason: "no-pages", count: 0, url: `${site.origin}/` }, site.origin)],
    ]);
  },
);

describe("a bot challenge", () => {
  const challenge = (status, name, value) => ({
    status,
    headers: { [name]: value, "retry-after": "100" },
    body: '<a href="/solve">',
  });
  const challenges = {
    "/cloudflare": challenge(503, "cf-mitigated", "challenge"),
    "/aws": challenge(202, "x-amzn-waf-action", "challenge"),
    "/aws-captcha": challenge(405, "x-amzn-waf-action", "captcha"),
    "/vercel": challenge(429, "x-vercel-mitigated", "challenge"),
    "/siteground": challenge(202, "sg-captcha", "challenge"),
    "/bunny": challenge(200, "cdn-challenge", "true"),
  };

  test("is blocked whatever its status, and is neither read, retried nor waited for", async () => {
    const site = await serve({ "/": Object.keys(challenges), ...challenges });
    const notes = [];
    const nodes = await records(site.origin, { concurrency: 1, onNote: (note) => notes.push(note) });
    const expected = Object.values(challenges).map(({ status }) => ({
      state: "blocked",
      reason: "http",
      status,
      links: [],
    }));
    expect(nodes.slice(1)).toMatchObject(expected);
    expect([site.log.filter((path) => path !== "/"), notes]).toEqual([
      Object.keys(challenges),
      [expect.stringContaining("away from 6 pages")],
    ]);
  });

  test("on every page from some point on is an outage, and does not pass a check", async () => {
    const site = await serve(() => (site.log.length > 1 ? challenges["/aws"] : ["/a", "/b"]));
    await expect(checked(site.origin, { outageWait: 0 })).rejects.toMatchObject({ code: "NETWORK_DOWN" });
  });

  test("on the start URL is named in the error, also when robots.txt has it", async () => {
    const site = await serve(() => challenges["/cloudflare"]);
    await expect(crawl(site.origin)).rejects.toThrow("Cloudflare sent a bot challenge (status 503)");
  });
});

test("pages that refuse the given session with 401 make a check incomplete", async () => {
  const site = await serve((path) => (path === "/" ? paths("/", 12) : { status: path === "/robots.txt" ? 404 : 401 }));
  const { code, stderr } = await sitetrie(["check", site.origin, "-H", "Cookie: session=1"]);
  expect([code, /12 pages ask for a login/.test(stderr)]).toEqual([3, true]);
  expect(await sitetrie(["check", site.origin])).toMatchObject({
    code: 3,
    stdout: expect.stringContaining("away from 12 pages"),
  });
});

test("a resumed crawl gets the start page's cookie back", async () => {
  const site = await serve((path) => {
    if (path === "/")
      return { headers: { "content-type": "text/html", "set-cookie": "s=1" }, body: anchors(...paths("/", 5)) };
    return (_path, request) => (request.headers.cookie ? [] : redirect("/"));
  });
  const options = { db: join(scratch(), "site.db"), robots: false };
  await records(site.origin, { ...options, maxPages: 2 });
  expect((await records(site.origin, options)).map(({ state }) => state)).toEqual(Array(6).fill("ok"));
});
