import { copyFileSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DatabaseSync } from "@photostructure/sqlite";
import { crawl, openCrawl } from "sitetrie";
import { describe, expect, test } from "vitest";
import {
  BIN,
  parseLines,
  ROOT,
  records,
  scratch,
  seeded,
  serve,
  sitetrie,
  start,
  until,
  web,
} from "../support/site.js";

/** A site that stops responding after `gate.after` requests, until that number is raised. */
async function gated(pages) {
  const gate = { after: Infinity };
  const site = await serve(async (path) => {
    if (site.log.length > gate.after) await until(() => gate.after === Infinity);
    return pages[path];
  });
  return { ...site, gate };
}

async function uninterrupted(site) {
  const { stdout } = await sitetrie([site.origin, "-f", "jsonl"]);
  site.log.length = 0;
  return stdout;
}

test("killed 20 times at random moments, a crawl ends with the output of an uninterrupted one", async () => {
  const pages = web(1200, 4);
  let delay = 0;
  const site = await serve((path) => sleep(delay, pages[path]));
  const expected = await uninterrupted(site);
  const args = [site.origin, "-f", "jsonl", "--db", join(scratch(), "site.db"), "--threads", "1"];
  const pick = seeded(5);
  delay = 30;
  for (let kill = 0; kill < 20; kill++) {
    const run = sitetrie(args);
    // Some kills fall in start-up, while the file is being made or read.
    const target = site.log.length + 1;
    if (kill % 4 !== 0) await until(() => site.log.length >= target);
    await sleep(pick(kill % 4 === 0 ? 250 : 350));
    run.child.kill("SIGKILL");
    expect((await run).code).toBe("SIGKILL");
  }
  delay = 0;
  site.log.length = 0;
  expect((await sitetrie(args)).stdout).toBe(expected);
  expect(site.log.length).toBeLessThan(1200);
});

test("while a crawl writes, export reads it and a second writer is refused; Ctrl-C says how to resume", async () => {
  const site = await gated(web(100, 6));
  const expected = await uninterrupted(site);
  const db = join(scratch(), "site.db");
  const args = [site.origin, "-f", "jsonl", "--db", db];
  site.gate.after = 30;
  const first = sitetrie(args);
  await until(() => site.log.length > 30);

  const states = async () =>
    parseLines((await sitetrie(["export", db, "-f", "jsonl"])).stdout).map((node) => node.state);
  await until(async () => (await states()).includes("ok"));
  expect(await states()).toContain("pending");
  expect(await sitetrie(args)).toMatchObject({ code: 2, stderr: expect.stringContaining("Another crawl is writing") });

  first.child.kill("SIGINT");
  expect(await first).toMatchObject({ code: 130, stderr: expect.stringContaining("Run the same command to resume") });
  site.gate.after = Infinity;
  expect((await sitetrie(args)).stdout).toBe(expected);
});

test.runIf(process.platform !== "win32")(
  "a file that cannot grow exits with 3, and the crawl resumes later",
  async () => {
    const pages = web(3000, 7);
    const site = await serve(
      (path) => pages[path] && `<title>${path.repeat(30)}</title>${pages[path].map((to) => `<a href=${to}>`)}`,
    );
    const expected = await uninterrupted(site);
    const args = [site.origin, "-f", "jsonl", "--db", join(scratch(), "site.db")];
    const full = await start("bash", ["-c", 'ulimit -f 300; exec "$@"', "-", process.execPath, BIN, ...args]);
    expect(full).toMatchObject({ code: 3, stdout: "", stderr: expect.stringMatching(/Cannot write .*ulimit -f/) });
    expect((await sitetrie(args)).stdout).toBe(expected);
  },
);

test.each(["0", "1"])(
  "a server that goes down stops the crawl and breaks no node, with --retries %s",
  async (retries) => {
    const pages = web(300, 8);
    let dieAt = Infinity;
    const site = await serve((path) => {
      if (site.log.length === dieAt) site.close();
      return pages[path];
    });
    const expected = await uninterrupted(site);
    const db = join(scratch(), "site.db");
    const args = [site.origin, "-f", "jsonl", "--db", db, "--retries", retries, "--outage-wait", "0"];
    dieAt = 100;
    const outage = { code: 3, stderr: expect.stringMatching(/dropped out.*Run the same command/) };
    expect(await sitetrie(args)).toMatchObject(outage);
    expect(await sitetrie(args)).toMatchObject(outage);
    const stored = await openCrawl(db);
    expect(stored.summary().states.broken).toBe(0);
    stored.close();
    await serve(pages, { port: site.port });
    expect((await sitetrie(args)).stdout).toBe(expected);
  },
);

test("many dead links are not an outage", async () => {
  const dead = await serve({});
  dead.close();
  const site = await serve({ "/": Array.from({ length: 40 }, (_, i) => `${dead.origin}/${i}`) });
  const nodes = await records(site.origin, { retries: 0 });
  expect(nodes.filter((node) => node.reason === "refused")).toHaveLength(40);
});

describe("a stored crawl", () => {
  test.each([
    [{ maxPages: 10 }, { maxPages: 50 }],
    [{ depth: 1 }, { depth: 3 }],
    [{ maxPages: 50 }, { maxPages: 10 }],
  ])("goes from %o to %o, and requests nothing twice", async (before, after) => {
    const site = await serve(web(100, 9));
    const db = join(scratch(), "site.db");
    await records(site.origin, { ...before, db });
    const extended = await records(site.origin, { ...after, db });
    expect(new Set(site.log).size).toBe(site.log.length);
    expect(extended).toEqual(await records(site.origin, after));
  });

  test.each([
    ["/p1", {}, /another start URL/],
    ["/", { scope: "any" }, /made without --scope/],
    ["/", { order: "dfs" }, /made with --order bfs/],
    ["/", { exclude: [] }, /made with --exclude \/x/],
  ])("refuses a changed option, and names it: %s %o", async (path, options, message) => {
    const site = await serve(web(5, 1));
    const db = join(scratch(), "site.db");
    await records(site.origin, { db, exclude: "/x" });
    const bytes = readFileSync(db);
    await expect(crawl(site.origin + path, { db, exclude: "/x", ...options })).rejects.toThrow(message);
    expect(readFileSync(db).equals(bytes)).toBe(true);
  });

  test("retryBroken requests only the broken and blocked URLs", async () => {
    const routes = { "/": ["/a", "/b", "/c"], "/a": [], "/c": { status: 403 } };
    const site = await serve(routes);
    const db = join(scratch(), "site.db");
    await records(site.origin, { db });
    Object.assign(routes, { "/b": ["/d"], "/c": [], "/d": [] });
    site.log.length = 0;
    const nodes = await records(site.origin, { db, retryBroken: true });
    expect(site.log.toSorted()).toEqual(["/b", "/c", "/d"]);
    expect(nodes).toEqual(await records(site.origin));
  });

  test("stores no credential", async () => {
    const site = await serve({ "/": (_path, request) => (request.headers.authorization ? [] : { status: 401 }) });
    const db = join(scratch(), "site.db");
    await records(site.origin.replace("//", "//user:hunter2@"), { db, header: "X-Key: hunter2" });
    expect(readFileSync(db, "latin1")).not.toMatch(new RegExp(`hunter2|${btoa("user:hunter2")}`));
  });
});

describe("the file", () => {
  const FIXTURE = join(ROOT, "test/fixtures/format-1.db");
  function change(file, sql) {
    const db = new DatabaseSync(file);
    db.exec(sql);
    db.close();
  }

  test("shows the same nodes and links to SQL", async () => {
    const nodes = parseLines(readFileSync(FIXTURE.replace(/db$/, "jsonl"), "utf8"));
    const db = new DatabaseSync(FIXTURE, { readOnly: true });
    const rows = (sql) => db.prepare(sql).all().map(Object.values);
    expect(rows("SELECT url, parent, depth, state, reason, status FROM nodes ORDER BY place")).toEqual(
      nodes.map((node) => [node.url, node.parent, node.depth, node.state, node.reason ?? null, node.status ?? null]),
    );
    expect(rows("SELECT source, target FROM links").sort()).toEqual(
      nodes.flatMap((node) => node.links.map((to) => [node.url, to])).sort(),
    );
    db.close();
  });

  test.each([
    ["from a newer version", (file) => change(file, "PRAGMA user_version = 99"), /newer sitetrie/],
    ["of another program", (file) => change(file, "PRAGMA application_id = 7"), /another program's database/],
    ["that is truncated", (file) => truncateSync(file, 20_000), /is damaged/],
    ["overwritten in part", (file) => writeFileSync(file, readFileSync(file).fill(0xee, 16_384, 30_000)), /is damaged/],
    ["missing a row", (file) => change(file, "DELETE FROM urls WHERE id = 2"), /is damaged/],
  ])("%s is refused and left as it is", async (_, damage, message) => {
    const file = join(scratch(), "site.db");
    copyFileSync(FIXTURE, file);
    damage(file);
    const bytes = readFileSync(file);
    const { starts, options } = await openCrawl(FIXTURE).then((site) => site.close() ?? site.info);
    await expect(openCrawl(file)).rejects.toThrow(message);
    await expect(crawl(starts, { ...options, db: file, maxPages: 1 })).rejects.toThrow(message);
    expect(readFileSync(file).equals(bytes)).toBe(true);
  });
});
