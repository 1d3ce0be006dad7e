import dns from "node:dns";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { addressClassifier } from "../../../dist/fetch/http/index.js";
import { FOUND, page, client as plainClient, serveHandler } from "../../support/http.js";

/** The names are those of the site, so they are looked up in this process, where the mock is. */
const client = (settings) =>
  plainClient({ siteHosts: ["site.test", "dns.test", "mapped.test", "both.test"], ...settings });

/** Mocks the system's resolver, so that no test queries a real one. */
function resolver(names) {
  const spy = vi.spyOn(dns.promises, "lookup").mockImplementation(async (host) => {
    if (!names[host]) throw Object.assign(new Error("not found"), { code: "ENOTFOUND" });
    return names[host].map((address) => ({ address, family: address.includes(":") ? 6 : 4 }));
  });
  onTestFinished(() => spy.mockRestore());
  return spy;
}

test("an unknown name is broken, and is looked up again", async () => {
  const site = await serveHandler();
  const names = {};
  resolver(names);
  const get = client();
  const url = `http://site.test:${site.port}/`;
  expect(await get(url)).toMatchObject({ state: "broken", reason: "dns", message: "site.test is not a known host" });
  names["site.test"] = ["127.0.0.1"];
  expect(await get(url)).toMatchObject(FOUND);
});

test("a name is looked up once, and its addresses are tried until one connects", async () => {
  const site = await serveHandler();
  const lookup = resolver({ "site.test": ["::1", "127.0.0.1"] });
  const get = client();
  for (const result of await Promise.all([1, 2, 3].map(() => get(`http://site.test:${site.port}/`)))) {
    expect(result).toMatchObject(FOUND);
  }
  expect([site.connections, lookup.mock.calls.length]).toEqual([3, 1]);
});

test("resolve overrides DNS, and Host keeps the hostname", async () => {
  const site = await serveHandler();
  const lookup = resolver({});
  expect(await client({ resolve: { "a.test": "127.0.0.1" } })(`http://a.test:${site.port}/`)).toMatchObject(FOUND);
  expect(site.requests[0].headers.host).toBe(`a.test:${site.port}`);
  expect(lookup).not.toHaveBeenCalled();
});

test("a closed port is refused", async () => {
  const site = await serveHandler();
  site.server.close();
  expect(await client()(site.url)).toMatchObject({ state: "broken", reason: "refused" });
});

describe("the private address guard", () => {
  const SKIPPED = { state: "skipped", reason: "private" };
  const privateRanges = ["127.0.0.1/32"];

  test("no connection is made to a private address, however it is written", async () => {
    const site = await serveHandler();
    resolver({ "dns.test": ["127.0.0.1"], "mapped.test": ["::ffff:127.0.0.1"] });
    const get = client({ privateRanges, resolve: { "fixed.test": "127.0.0.1" } });
    for (const host of ["127.0.0.1", "[::ffff:7f00:1]", "dns.test", "mapped.test", "fixed.test"]) {
      expect(await get(`http://${host}:${site.port}/`, { publicOnly: true })).toMatchObject(SKIPPED);
    }
    expect(site.connections).toBe(0);
  });

  test("a pooled connection does not bypass it", async () => {
    const site = await serveHandler();
    const get = client({ privateRanges });
    expect(await get(site.url, { reportAddress: true })).toMatchObject({ ...FOUND, publicAddress: false });
    expect(await get(site.url, { publicOnly: true })).toMatchObject(SKIPPED);
    expect(site.requests).toHaveLength(1);
  });

  test.runIf(process.platform === "linux")("of a name's addresses, only the public ones are tried", async () => {
    const site = await serveHandler(page, "127.0.0.2");
    const inside = await serveHandler(page, "127.0.0.1", site.port);
    resolver({ "both.test": ["127.0.0.1", "127.0.0.2"] });
    const request = { publicOnly: true, reportAddress: true };
    const result = await client({ privateRanges })(`http://both.test:${site.port}/`, request);
    expect(result).toMatchObject({ ...FOUND, publicAddress: true });
    expect(inside.connections).toBe(0);
  });

  test("the standard ranges", () => {
    const isPrivate = addressClassifier();
    const inside = "127.9.0.1 10.0.0.1 172.31.255.255 192.168.1.1 169.254.0.9 100.64.0.1 0.0.0.0 :: [::1] fd00::1";
    const outside = "172.32.0.1 192.0.2.1 100.128.0.1 2001:db8::1 ::ffff:192.0.2.1";
    expect(`${inside} fe80::1%eth0 ::ffff:a00:1`.split(" ").filter((address) => !isPrivate(address))).toEqual([]);
    expect(outside.split(" ").filter(isPrivate)).toEqual([]);
  });

  test.each(["10.0.0.0/33", "intranet", "10.0.0.0/"])("%s is refused as a range", (range) => {
    expect(() => addressClassifier([range])).toThrow(/not a range of addresses/);
  });
});
