import { mkdirSync, writeFileSync } from "node:fs";
import http2 from "node:http2";
import { join } from "node:path";
import { brotliCompressSync } from "node:zlib";
import { expect, test } from "vitest";
import { certificate, listen, PAGE, page, serveHandler } from "../../support/http.js";
import { BIN, parseLines, scratch, serve, sitetrie, start } from "../../support/site.js";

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

test("ALL_PROXY applies to a scheme that has no proxy of its own", async () => {
  const [site, all, own] = [await serveHandler(), await serveHandler(), await serveHandler()];
  await list(site.url, [], { ALL_PROXY: all.url, HTTPS_PROXY: own.url });
  expect([site, all, own].map(({ requests }) => requests.length)).toEqual([0, 3, 0]);
  await list(site.url, [], { all_proxy: all.url, HTTP_PROXY: own.url });
  expect([site, all, own].map(({ requests }) => requests.length)).toEqual([0, 3, 3]);
});

test("a check whose external links are behind a proxy that wants a login exits 3, and resumes", async () => {
  let status = 407;
  const proxy = await serveHandler((_, response) => response.writeHead(status).end());
  const site = await serve({ "/": ["http://outside.test/"] });
  const args = ["check", site.origin, "--external", "--db", join(scratch(), "site.db")];
  const env = { HTTP_PROXY: proxy.url, NO_PROXY: "127.0.0.1" };
  const stderr = expect.stringContaining(`The proxy ${proxy.url.slice(0, -1)} requires a login`);
  expect(await sitetrie(args, { env })).toMatchObject({ code: 3, stderr });
  status = 404;
  expect(await sitetrie(args, { env })).toMatchObject({ code: 1, stdout: expect.stringContaining("outside.test") });
});

test("the authorities of SSL_CERT_FILE and SSL_CERT_DIR are trusted, and no others", async () => {
  const { port } = await listen(http2.createSecureServer(keys, page));
  const folder = scratch();
  mkdirSync(join(folder, "subfolder"));
  const [file, other] = [join(folder, "ca.pem"), join(scratch(), "other.pem")];
  writeFileSync(file, keys.cert);
  writeFileSync(other, certificate("other.test").cert);
  const crawl = (host, SSL_CERT_FILE, SSL_CERT_DIR) =>
    list(`https://${host}:${port}/`, ["--resolve", `${host}=127.0.0.1`], { SSL_CERT_FILE, SSL_CERT_DIR });
  const runs = await Promise.all([
    crawl("site.test", file),
    crawl("site.test", other, folder),
    crawl("site.test", other),
    crawl("other.test", file),
    crawl("site.test", join(folder, "missing.pem")),
  ]);
  expect(runs.map(({ code }) => code)).toEqual([0, 0, 3, 3, 2]);
  expect(runs[4].stderr).toContain("missing.pem, which SSL_CERT_FILE names");
});

test("--http1 does not offer HTTP/2", async () => {
  const site = await listen(http2.createSecureServer({ ...keys, allowHTTP1: true }, page), "127.0.0.1", "https");
  expect(await list(site.url, ["--insecure", "--http1"])).toMatchObject({ code: 0 });
  expect(site.requests.map((request) => request.httpVersion)).toEqual(["1.1", "1.1", "1.1"]);
});

test("headers copied from a browser get whole pages, and a refresh revalidates Apache's brotli ETag", async () => {
  const seen = [];
  const site = await serve({
    "/": (_, { headers }) => {
      seen.push(headers);
      if (headers["if-none-match"]?.split(", ").includes('"1"')) return { status: 304, headers: { etag: '"1"' } };
      return { headers: { etag: '"1-br"', "content-encoding": "br" }, body: brotliCompressSync(PAGE) };
    },
  });
  const date = "Thu, 01 Jan 2026 00:00:00 GMT";
  const partial = { "if-none-match": '"1"', "if-modified-since": date, "if-range": date, range: "bytes=0-1" };
  const copied = Object.entries({ ...partial, "accept-encoding": "gzip, BR;q=0.9, zstd, dcb, dcz, *" });
  const args = [site.origin, "-f", "jsonl", "--db", join(scratch(), "site.db")];
  args.push(...copied.flatMap((pair) => ["-H", pair.join(": ")]));
  for (const extra of [[], ["--refresh"]]) {
    const [home] = parseLines((await sitetrie([...args, ...extra])).stdout);
    expect(home).toMatchObject({ state: "ok", links: [`${site.origin}/found`] });
  }
  expect(Object.keys(partial).filter((name) => name in seen[0])).toEqual([]);
  expect(seen[0]["accept-encoding"]).toBe(`gzip, BR;q=0.9${process.versions.zstd ? ", zstd" : ""}`);
  expect(seen.map((headers) => headers["if-none-match"])).toEqual([undefined, '"1-br", "1"']);
});

test("a SOCKS proxy in ALL_PROXY is ignored, with a note", async () => {
  const site = await serve({ "/": [] });
  const { code, stderr } = await sitetrie([site.origin], {
    env: { all_proxy: "socks5://127.0.0.1:1", https_proxy: "", HTTPS_PROXY: "" },
  });
  expect([code, /SOCKS proxy, which is not supported/.test(stderr)]).toEqual([0, true]);
});
