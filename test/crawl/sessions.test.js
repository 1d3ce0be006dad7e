import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startBroker, startWorkers, withBroker } from "../support/cluster.js";
import { anchors, records, scratch, serve } from "../support/site.js";

/** Serves a chain of pages, each of which shows its cookies in its title. */
function serveChain() {
  const sets = { "/1": "pass=SECRET", "/2": "lang=en", "/3": "vip=SECRET", "/4": "lang=de", "/5": "pass=; Max-Age=0" };
  return serve((path, { headers: { cookie = "" } }) => {
    const next = Number(path.slice(1)) + 1;
    const title = cookie.replaceAll("SECRET", "1").split("; ").sort().join(" ");
    const isSet = sets[path] && (path !== "/3" || cookie.includes("pass"));
    return {
      headers: isSet ? { "set-cookie": sets[path] } : {},
      body: `<title>${title}</title>${next < 8 ? anchors(`/${next}`) : ""}`,
    };
  });
}

test("a resume gets back the cookies that inner pages set, although the file does not hold them", async () => {
  const site = await serveChain();
  const expected = await records(site.origin);
  expect(expected.at(-1).title).toBe("lang=de vip=1");
  const stepwise = join(scratch(), "site.db");
  for (let maxPages = 2; maxPages < 8; maxPages++) {
    const db = join(scratch(), "site.db");
    for (const file of [db, stepwise]) await records(site.origin, { db: file, maxPages });
    expect(readFileSync(db, "latin1")).not.toContain("SECRET");
    expect(await records(site.origin, { db })).toEqual(expected);
  }
  expect(await records(site.origin, { db: stepwise })).toEqual(expected);
});

withBroker("on a cluster", () => {
  test("a resume gets the cookies back too", async () => {
    const [site, broker, db] = [await serveChain(), await startBroker(), join(scratch(), "site.db")];
    await startWorkers(1, broker.url);
    await records(site.origin, { db, maxPages: 5, cluster: broker.url });
    expect(await records(site.origin, { db, cluster: broker.url })).toEqual(await records(site.origin));
  });
});

test("a cookie that changes with every page costs a resume two requests", async () => {
  let count = 0;
  const site = await serve((path) => ({
    headers: { "set-cookie": `n=${count++}` },
    body: anchors(`/${Number(path.slice(1)) + 1}`),
  }));
  const db = join(scratch(), "site.db");
  await records(site.origin, { db, maxPages: 10 });
  site.log.length = 0;
  await records(site.origin, { db, maxPages: 11 });
  expect(site.log).toEqual(["/", "/9", "/10"]);
});

test("a refresh only trusts a 304 under the same login", async () => {
  let confirmed = 0;
  const site = await serve((path, { headers }) => {
    if (headers["if-none-match"] && ++confirmed) return { status: 304, headers: { etag: '"1"' } };
    const user = headers.cookie ?? atob(headers.authorization?.slice(6) ?? "").split(":")[0];
    return { headers: { etag: '"1"' }, body: path === "/" ? anchors(`/of/${user}`) : "" };
  });
  const db = join(scratch(), "site.db");
  const basic = (login) => ({ header: { authorization: `Basic ${btoa(login)}` } });
  for (const [options, user, expected] of [
    [{}, "", 0],
    [{}, "", 2],
    [{ header: "Cookie: u=ann" }, "u=ann", 0],
    [{ header: "Cookie: u=ann" }, "u=ann", 2],
    [{ header: "Cookie: u=bob" }, "u=bob", 0],
    [{}, "", 0],
    [basic("ann:old"), "ann", 0],
    [basic("ann:new"), "ann", 2],
    [{ header: () => ({ cookie: "u=cy" }) }, "u=cy", 0],
    [{ header: () => ({ cookie: "u=di" }) }, "u=di", 0],
  ]) {
    confirmed = 0;
    const nodes = await records(site.origin, { ...options, db, refresh: true });
    expect([nodes[1].url, confirmed]).toEqual([`${site.origin}/of/${user}`, expected]);
  }
});
