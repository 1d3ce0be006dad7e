import { writeFileSync } from "node:fs";
import http2 from "node:http2";
import { join } from "node:path";
import { expect, test } from "vitest";
import { certificate, listen, page, serveHandler } from "../../support/http.js";
import { BIN, scratch, start } from "../../support/site.js";

const keys = certificate("site.test");
const list = (url, args, env) => start(process.execPath, [BIN, url, "--format", "list", ...args], { env });

test("a certificate must be trusted and for the name, unless --insecure", async () => {
  const { port } = await listen(http2.createSecureServer(keys, page));
  const NODE_EXTRA_CA_CERTS = join(scratch(), "ca.pem");
  writeFileSync(NODE_EXTRA_CA_CERTS, keys.cert);
  const crawl = (host, args, env) => list(`https://${host}:${port}/`, ["--resolve", `${host}=127.0.0.1`, ...args], env);
  const [unknown, misnamed, trusted, insecure] = await Promise.all([
    crawl("site.test", []),
    crawl("other.test", [], { NODE_EXTRA_CA_CERTS }),
    crawl("site.test", [], { NODE_EXTRA_CA_CERTS }),
    crawl("site.test", ["--insecure"]),
  ]);
  expect(unknown).toMatchObject({ code: 3, stderr: expect.stringContaining("NODE_EXTRA_CA_CERTS") });
  expect(misnamed).toMatchObject({ code: 3, stderr: expect.stringContaining("not for other.test") });
  const stdout = `https://site.test:${port}/\nhttps://site.test:${port}/found\n`;
  for (const run of [trusted, insecure]) expect(run).toMatchObject({ code: 0, stdout });
});

test("HTTP_PROXY and NO_PROXY are obeyed", async () => {
  const [site, proxy] = [await serveHandler(), await serveHandler()];
  expect(await list(site.url, [], { HTTP_PROXY: proxy.url })).toMatchObject({ code: 0 });
  expect(proxy.requests.map(({ url }) => url)).toEqual(["robots.txt", "", "found"].map((path) => site.url + path));
  expect(site.requests).toHaveLength(0);
  expect(await list(site.url, [], { HTTP_PROXY: proxy.url, no_proxy: "127.0.0.1" })).toMatchObject({ code: 0 });
  expect([proxy.requests.length, site.requests.length]).toEqual([3, 3]);
});
