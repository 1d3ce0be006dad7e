import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { expect, test } from "vitest";
import { certificate, listen } from "../support/http.js";
import { scripted, withBrowser } from "../support/render.js";
import { records, redirect, scratch, serve, sitetrie } from "../support/site.js";

const resolve = { "api.test": "127.0.0.1", "sub.api.test": "127.0.0.1", "other.test": "127.0.0.1" };

/** `seen` maps the hostname and path of each request to its token. */
async function recording(routes, seen = {}) {
  const site = await serve((path, { headers }) => {
    if (path !== "/robots.txt") seen[headers.host.split(":")[0] + path] = headers["x-token"];
    return routes(site.port)[path] ?? "";
  });
  return { ...site, seen };
}

test("goes to its host alone, and is not stored", async () => {
  const { origin, seen } = await recording((port) => ({
    "/": [`http://api.test:${port}/away`, `http://sub.api.test:${port}/a`],
    "/away": redirect(`http://other.test:${port}/b`),
  }));
  const db = join(scratch(), "site.db");
  const hostHeader = ["API.test=X-Token: SECRET=1", "127.0.0.1=X-Token: own"];
  await records(origin, { external: true, resolve, hostHeader, header: "X-Token: general", db });
  expect(seen).toStrictEqual({
    "127.0.0.1/": "own",
    "api.test/away": "SECRET=1",
    "sub.api.test/a": undefined,
    "other.test/b": undefined,
  });
  expect(readFileSync(db, "latin1")).not.toContain("SECRET");
});

test("with a port, goes to that port alone", async () => {
  const second = await recording(() => ({}));
  const first = await recording(() => ({ "/": [`${second.origin}/b`] }), second.seen);
  await records(first.origin, { hostHeader: { [`127.0.0.1:${second.port}`]: { "X-Token": "t" } } });
  expect(second.seen).toStrictEqual({ "127.0.0.1/": undefined, "127.0.0.1/b": "t" });
});

test("does not follow a redirect from https to http", async () => {
  const { origin, port, seen } = await recording(() => ({ "/": [`https://api.test:${secure.port}/`] }));
  const downgrade = (_, response) => response.writeHead(302, { location: `http://api.test:${port}/plain` }).end();
  const secure = await listen(createServer(certificate("api.test"), downgrade));
  await records(origin, { external: true, insecure: true, resolve, hostHeader: "api.test=X-Token: t" });
  expect(secure.requests[0].headers["x-token"]).toBe("t");
  expect(seen).toStrictEqual({ "127.0.0.1/": undefined, "api.test/plain": undefined });
});

test("crosses the network in the clear only if its host says http", async () => {
  const tokens = [];
  const proxy = await serve((url, { headers }) => {
    if (!url.includes("api.test")) return url.endsWith("robots.txt") ? undefined : ["http://api.test/"];
    tokens.push(headers["x-token"]);
    return "";
  });
  const env = { http_proxy: proxy.origin, no_proxy: "127.0.0.1" };
  const run = (host) => sitetrie([proxy.origin, "--external", "--host-header", `${host}=X-Token: t`], { env });
  expect((await run("api.test")).stderr).toContain("not sent over plain HTTP");
  await run("http://api.test");
  expect(tokens).toEqual([undefined, "t"]);
});

test.each(["X-Token: SECRET", "X-Token: a=SECRET", "*.api.test=X-Token: SECRET", "api.test=SECRET", "a=b c: SECRET"])(
  "refuses %j without showing it",
  async (value) => {
    const { code, stderr } = await sitetrie(["127.0.0.1:1", "--host-header", value]);
    expect([code, stderr]).toEqual([2, expect.stringContaining("--host-header must be")]);
    expect(stderr).not.toContain("SECRET");
  },
);

withBrowser("with --render", () => {
  test("goes with the requests of a rendered page", async () => {
    const { origin, seen } = await recording((port) => ({
      "/": scripted("", `<script src="http://api.test:${port}/a.js"></script>`),
      "/a.js": redirect(`http://other.test:${port}/b.js`),
    }));
    await records(origin, { render: true, resolve, hostHeader: "api.test=X-Token: t" });
    expect(seen).toMatchObject({ "127.0.0.1/": undefined, "api.test/a.js": "t", "other.test/b.js": undefined });
  });
});
