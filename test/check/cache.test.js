import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { check } from "sitetrie";
import { expect, test } from "vitest";
import { briefly, checked, folder } from "../support/check.js";
import { records, redirect, scratch, serve, sitetrie, until } from "../support/site.js";

/** Serves `routes` on another host than the site, which links to `paths` there. */
async function sites(routes, paths = Object.keys(routes)) {
  const outside = await serve(routes, { address: "127.0.0.2" });
  const links = paths.map((path) => outside.origin + path);
  const site = await serve({ "/": links });
  return { site, outside, links, cache: join(scratch(), "cache"), requested: () => outside.log.splice(0).sort() };
}

const age = (cache, days) => {
  const time = new Date(Date.now() - days * 86_400_000).toISOString();
  writeFileSync(cache, readFileSync(cache, "utf8").replace(/"time":"[^"]*"/g, `"time":"${time}"`));
};

test("keeps successes and the redirects to them, and gives the same graph from the cache", async () => {
  const challenge = { status: 202, headers: { "x-amzn-waf-action": "challenge" } };
  const routes = { "/ok": "", "/to-ok": redirect("/ok", 301), "/to-gone": redirect("/gone"), "/bot": challenge };
  const { site, cache, requested } = await sites({ ...routes, "/denied": { status: 403 } });
  const first = await records(site.origin, { cache });
  requested();
  const notes = [];
  expect(await records(site.origin, { cache, onNote: (note) => notes.push(note) })).toEqual(first);
  expect(requested()).toEqual(["/bot", "/denied", "/gone", "/to-gone"]);
  expect(site.log).toEqual(["/", "/"]);
  expect(notes).toContain(`2 of 6 external responses came from ${cache}.`);
});

test("a folder's cached links cost no connection, and entries expire although they are used", async () => {
  const { outside, links, cache, requested } = await sites({ "/a": "", "/b": "" });
  await checked(folder({ "index.html": links }), { cache });
  requested();
  age(cache, 6);
  const before = readFileSync(cache, "utf8");
  let connections = 0;
  outside.server.on("connection", () => connections++);
  await checked(folder({ "index.html": links }), { cache });
  expect([connections, readFileSync(cache, "utf8")]).toEqual([0, before]);
  await checked(folder({ "index.html": [links[0]] }), { cache, maxAge: "5d" });
  expect(requested()).toEqual(["/a"]);
  expect(readFileSync(cache, "utf8").match(/"key"/g)).toHaveLength(1);
});

test("only an entry with anchors serves a run that judges fragments", async () => {
  const pdf = { headers: { "content-type": "application/pdf" } };
  const { site, cache, requested } = await sites({ "/a": '<p id="x">', "/b": pdf }, ["/a#y", "/b#y"]);
  await checked(site.origin, { cache });
  requested();
  for (const expected of [["/a"], []]) {
    expect(await briefly(site.origin, { cache, externalFragments: true })).toEqual(["/a#y in /:1"]);
    expect(requested()).toEqual(expected);
  }
  expect(await briefly(site.origin, { cache })).toEqual([]);
});

test("holds no secret, and a response to a token does not serve a run without one", async () => {
  const guarded = (_, request) => (request.headers.authorization ? "" : undefined);
  const routes = { "/a?token=SECRET": guarded, "/b": redirect("/c?x=SECRET"), "/c?x=SECRET": "" };
  const { site, cache } = await sites(routes);
  expect(await briefly(site.origin, { cache, hostHeader: "127.0.0.2=Authorization: SECRET" })).toEqual([]);
  expect(readFileSync(cache, "utf8")).not.toContain("SECRET");
  expect(await briefly(site.origin, { cache })).toEqual(["/a?token=SECRET in /:1"]);
});

test.each(["SIGINT", "SIGKILL"])("keeps what was learnt before %s", async (signal) => {
  let hangs = true;
  const { site, cache, requested } = await sites({ "/a": "", "/slow": () => (hangs ? null : "") });
  writeFileSync(cache, "");
  const run = sitetrie(["check", site.origin, "--cache", cache, "--db", `${cache}.db`]);
  await until(() => readFileSync(cache, "utf8").includes('"key"'));
  run.child.kill(signal);
  await run;
  hangs = false;
  await checked(site.origin, { cache });
  expect(requested().filter((path) => path === "/a")).toEqual(["/a"]);
});

test("two runs at once both add to the file", async () => {
  const { site, links, cache, requested } = await sites({ "/a": "", "/b": "" });
  await Promise.all(links.map((link) => sitetrie(["check", folder({ "index.html": [link] }), "--cache", cache])));
  expect(requested()).toEqual(["/a", "/b"]);
  await checked(site.origin, { cache });
  expect(requested()).toEqual([]);
});

test("a truncated cache only costs requests", async () => {
  const { site, cache, requested } = await sites({ "/a": "", "/b": "" });
  await checked(site.origin, { cache });
  const whole = readFileSync(cache, "utf8");
  for (const [length, requests] of [
    [0, 2],
    [9, 2],
    [whole.length - 9, 1],
    [whole.length - 1, 0],
  ]) {
    writeFileSync(cache, whole.slice(0, length));
    requested();
    await checked(site.origin, { cache });
    await checked(site.origin, { cache });
    expect(requested()).toHaveLength(requests);
  }
});

test("refuses other files and bad options before any request", async () => {
  const { site, cache } = await sites({});
  await expect(check(site.origin, { cache, db: cache })).rejects.toThrow(/which is the crawl file/);
  await expect(check(site.origin, { cache, output: cache })).rejects.toThrow(/is the cache/);
  await expect(check(site.origin, { cache, maxAge: "7" })).rejects.toThrow(/a time with its unit/);
  await expect(check(site.origin, { maxAge: "7d" })).rejects.toThrow(/Add --cache/);
  await expect(check(site.origin, { cache, external: false })).rejects.toThrow(/external is set to false/);
  writeFileSync(cache, "# Read me\n");
  await expect(check(site.origin, { cache })).rejects.toThrow(/is not a sitetrie cache/);
  expect([readFileSync(cache, "utf8"), site.log]).toEqual(["# Read me\n", []]);
});
