// A failure outside the crawl itself must not lose the crawl or damage the user's files.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crawl } from "sitetrie";
import { describe, expect, onTestFinished, test } from "vitest";
import { BIN, records, redirect, scratch, serve, sitetrie, web } from "../support/site.js";

test("files whose names start with the crawl file's name are left alone", async () => {
  const site = await serve({ "/": [] });
  const folder = scratch();
  const names = ["site-lock", "site-new", "site-refresh"];
  for (const name of names) writeFileSync(join(folder, name), name);
  for (const refresh of [false, true]) await records(site.origin, { db: join(folder, "site"), refresh });
  expect(readdirSync(folder).sort()).toEqual(["site", ...names]);
  expect(names.map((name) => readFileSync(join(folder, name), "utf8"))).toEqual(names);
});

test("a working redirect does not hide an outage of the site behind it", async () => {
  const pages = web(200, 3);
  let downFrom = Infinity;
  const site = await serve((path) => (site.log.length >= downFrom ? { status: 502 } : pages[path]));
  const front = await serve({ "/": redirect(`${site.origin}/`) });
  const expected = await records(front.origin);
  const options = { db: join(scratch(), "site.db"), retries: 0, outageWait: 0, robots: false };
  downFrom = site.log.length + 60;
  for (let run = 0; run < 2; run++) await expect(crawl(front.origin, options)).rejects.toThrow(/dropped out.*502/);
  downFrom = Infinity;
  expect(await records(front.origin, options)).toEqual(expected);
});

describe("the pages of a sitemap are not lost", () => {
  const sitemapOf = (site) => `<urlset><url><loc>${site.origin}/orphan</loc></url></urlset>`;
  const urlsOf = async (site, options) => (await records(site.origin, options)).map((node) => node.url);

  test("when the server goes down before the sitemap is read", async () => {
    const pages = { "/": { headers: { connection: "close" }, body: "" }, "/orphan": [] };
    const site = await serve(pages);
    const options = { db: join(scratch(), "site.db"), retries: 0, outageWait: 0, sitemap: true };
    for (const onNode of [site.close, undefined]) {
      await expect(crawl(site.origin, { ...options, onNode })).rejects.toMatchObject({ code: "NETWORK_DOWN" });
    }
    await serve({ ...pages, "/sitemap.xml": sitemapOf(site) }, { port: site.port });
    expect(await urlsOf(site, options)).toEqual([`${site.origin}/`, `${site.origin}/orphan`]);
  });

  test("when only the sitemap fails: retryBroken requests it again until it succeeds", async () => {
    const pages = { "/": [], "/orphan": [], "/sitemap.xml": { status: 502 } };
    const site = await serve(pages);
    const options = { db: join(scratch(), "site.db"), retries: 0, sitemap: true, retryBroken: true };
    expect(await urlsOf(site, options)).toEqual([`${site.origin}/`]);
    pages["/sitemap.xml"] = sitemapOf(site);
    for (let run = 0; run < 2; run++) {
      expect(await urlsOf(site, options)).toEqual([`${site.origin}/`, `${site.origin}/orphan`]);
    }
    expect(site.log).toEqual(["/", "/sitemap.xml", "/sitemap.xml", "/orphan"]);
  });
});

test("a limit lowered to within the start URL's redirects gives the result of a fresh crawl", async () => {
  const site = await serve({ "/": redirect("/a"), "/a": () => redirect(`http://www.a.test:${site.port}/b`), "/b": [] });
  const first = `http://a.test:${site.port}/`;
  const options = { resolve: { "a.test": "127.0.0.1", "www.a.test": "127.0.0.1" }, robots: false };
  const db = join(scratch(), "site.db");
  await records(first, { ...options, db });
  expect(await records(first, { ...options, db, maxPages: 1 })).toEqual(
    await records(first, { ...options, maxPages: 1 }),
  );
});

describe("when the output fails without --db", () => {
  async function fail(size, args) {
    const site = await serve(web(size, 5));
    const cwd = scratch();
    const TMPDIR = join(cwd, "tmp");
    mkdirSync(TMPDIR);
    const run = await sitetrie([site.origin, "--focus", "/nowhere", ...args], { cwd, env: { TMPDIR } });
    expect(run).toMatchObject({ code: 2, stderr: expect.stringContaining("/nowhere") });
    return { site, stderr: run.stderr, left: readdirSync(TMPDIR) };
  }

  test.each([["-f"], ["-o"]])("the message names a copy of the crawl, with %s", async (flag) => {
    const { site, stderr } = await fail(100, [flag, flag === "-f" ? "dot" : "site.dot"]);
    const [, file] = /sitetrie export (.*)\n$/.exec(stderr);
    const exported = await sitetrie(["export", file, "-f", "jsonl"]);
    expect(exported.stdout).toBe((await sitetrie([site.origin, "-f", "jsonl"])).stdout);
    expect(exported.stderr).toMatch(/^100 nodes/);
  });

  test("a small crawl leaves nothing", async () => {
    expect((await fail(5, ["-f", "dot"])).left).toEqual([]);
  });
});

test("a crawl without --db is kept when an outage stops it", async () => {
  const pages = web(200, 3);
  let downFrom = 130;
  const site = await serve((path) => (site.log.length >= downFrom ? { status: 502 } : pages[path]));
  const args = [site.origin, "--retries", "0", "--outage-wait", "0"];
  const stopped = await sitetrie(args, { env: { TMPDIR: scratch() } });
  expect(stopped.code).toBe(3);
  downFrom = Infinity;
  const [, file] = /add --db (.*) to the same command/.exec(stopped.stderr);
  expect((await sitetrie([...args, "--db", file])).stderr).toMatch(/^200 nodes \(200 ok\)/);
});

describe.runIf(process.platform !== "win32")("after Ctrl-C without --db", () => {
  async function interrupt(command, stopAt) {
    const pages = web(160, 5);
    const TMPDIR = scratch();
    const site = await serve((path) => {
      if (site.log.length !== stopAt || path === "/robots.txt") return pages[path];
      run.child.kill("SIGINT");
      return null;
    });
    const args = [command, site.origin, "-f", "jsonl", "--concurrency", "1"];
    const run = sitetrie([...args, "-q"], { env: { TMPDIR } });
    const { code, stderr } = await run;
    expect(code).toBe(130);
    return { site, args, stderr, left: readdirSync(TMPDIR) };
  }

  test.each(["crawl", "check"])("a %s of some size is kept, and can be exported and resumed", async (command) => {
    const { site, args, stderr } = await interrupt(command, 130);
    const [, file] = /add --db (.*) to the same command. To print it: sitetrie export \1\n$/.exec(stderr);
    expect((await sitetrie(["export", file])).stderr).toMatch(/is unfinished.*\n.*\(129 ok, \d+ pending\)/);
    const resumed = await sitetrie([...args, "--db", file]);
    expect(site.log).toHaveLength(161);
    expect([resumed.code, resumed.stdout]).toEqual([0, (await sitetrie(args)).stdout]);
  });

  test("a small crawl leaves nothing", async () => {
    expect(await interrupt("crawl", 5)).toMatchObject({ stderr: expect.stringContaining("Use --db FILE"), left: [] });
  });
});

test.runIf(process.platform !== "win32")("Ctrl-C ends the wait for URLs on stdin", async () => {
  const child = spawn(process.execPath, [BIN, "--urls", "-"]);
  onTestFinished(() => child.kill("SIGKILL"));
  // This is more than a pipe buffers, so the command must be reading by the time the write completes.
  await new Promise((resolve) => child.stdin.write("\n".repeat(4 << 20), resolve));
  child.kill("SIGINT");
  expect(await once(child, "exit")).toEqual([130, null]);
});

test("an error in onProgress stops the crawl, not the process", async () => {
  const error = new Error("no more");
  const onProgress = () => {
    throw error;
  };
  await expect(crawl("http://a.test/", { source: () => new Promise(() => {}), onProgress })).rejects.toBe(error);
});

test("the value of a mistyped flag is not shown", async () => {
  const { stderr } = await sitetrie(["--heder=Authorization: Bearer secret"]);
  expect(stderr).toBe("sitetrie: unknown option '--heder'. See sitetrie crawl --help.\n");
});
