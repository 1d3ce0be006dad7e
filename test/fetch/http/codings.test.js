import { join as joinPath } from "node:path";
import zlib, { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from "node:zlib";
import { crawl } from "sitetrie";
import { expect, test } from "vitest";
import { client, drip, FOUND, flood, HTML, PAGE, serveHandler } from "../../support/http.js";
import { query } from "../../support/obstacles.js";
import { scratch } from "../../support/site.js";

const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const brotli = (body) => brotliCompressSync(body, { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 2 } });
const FILLER = Array.from({ length: 3000 }, (_, i) => `<p>${i * i}`).join("");
const GZIP = gzipSync(PAGE);

/** Serves `body` in pieces of `size`, after a wait if `late`, so that it is decoded as a stream. */
const serveEncoded = (coding, body, size = body.length, late = false) =>
  serveHandler((_, response) => {
    response.writeHead(200, { ...HTML, ...(coding && { "content-encoding": coding }) }).flushHeaders();
    setTimeout(() => drip(response, body, size).then(() => response.end()), late ? 150 : 0);
  });

const zstd = zlib.zstdCompressSync;
const SKIPPABLE = join([0x53, 0x2a, 0x4d, 0x18, 2, 0, 0, 0], "ab");
const checksummed = (body) => zstd(body, { params: { [zlib.constants.ZSTD_c_checksumFlag]: 1 } });

const readable = [
  ["gzip", "gzip", GZIP],
  ["x-gzip", "X-Gzip", GZIP],
  ["brotli", "br", brotli(PAGE)],
  ["wrapped deflate", "deflate", deflateSync(PAGE)],
  ["bare deflate", "deflate", deflateRawSync(PAGE)],
  ["stacked codings", "deflate, identity, gzip,br", brotli(gzipSync(deflateSync(PAGE)))],
  ["two gzip members", "gzip", join(gzipSync(PAGE.slice(0, 9)), gzipSync(PAGE.slice(9)))],
  ["gzip with a file name", "gzip", join([31, 139, 8, 8], GZIP.subarray(4, 10), "a.html\0", GZIP.subarray(10))],
  ["gzip with a comment appended", "gzip", join(GZIP, "<!-- cached -->")],
  ["gzip with a wrong checksum", "gzip", join(GZIP.subarray(0, -8), "12345678")],
  ["an unknown coding", "utf-8", PAGE],
  ...(zstd
    ? [
        ["zstd", "zstd", zstd(PAGE)],
        ["zstd of several blocks", "zstd", zstd(" ".repeat(400_000) + PAGE)],
        ["several zstd frames", "zstd", join(SKIPPABLE, checksummed(PAGE.slice(0, 9)), zstd(""), zstd(PAGE.slice(9)))],
        ["zstd with a comment appended", "zstd", join(zstd(PAGE), "<!-- cached -->")],
      ]
    : []),
];
test.each(readable)("reads %s, whole or byte by byte", async (_, coding, body) => {
  const get = client();
  for (const site of [await serveEncoded(coding, body), await serveEncoded(coding, body, 1, true)]) {
    expect(await get(site.url)).toMatchObject(FOUND);
  }
});

const LONG_PAGE = FILLER + "<p>Some text.".repeat(3000);
test.each([
  ["gzip", "gzip", gzipSync(LONG_PAGE)],
  ["wrapped deflate", "deflate", deflateSync(LONG_PAGE)],
  ["gzip with a wrong checksum", "gzip", join(gzipSync(LONG_PAGE).subarray(0, -8), "12345678")],
  ["gzip without its footer", "gzip", gzipSync(LONG_PAGE).subarray(0, -8)],
  ["two gzip members", "gzip", join(gzipSync(LONG_PAGE.slice(0, 9000)), gzipSync(LONG_PAGE.slice(9000)))],
  ["gzip that compresses nothing", "gzip", gzipSync(LONG_PAGE, { level: 0 })],
])("the crawl file has a page that was sent as %s in short, valid gzip", async (_, coding, body) => {
  const db = joinPath(scratch(), "site.db");
  (await crawl((await serveEncoded(coding, body)).url, { db, content: true, robots: false })).close();
  const [[html]] = query(db, "SELECT html FROM contents");
  expect(String(zlib.gunzipSync(html))).toBe(LONG_PAGE);
  expect(html.length).toBeLessThan(LONG_PAGE.length / 2);
});

test.each(["gzip", "br", "deflate"])("an empty body labelled %s is an empty page", async (coding) => {
  expect(await client()((await serveEncoded(coding, "")).url)).toMatchObject({ state: "ok", links: [] });
});

test.each([
  ["truncated gzip", "gzip", gzipSync(PAGE + FILLER).subarray(0, 400)],
  ["gzip truncated in its header", "gzip", GZIP.subarray(0, 5)],
  ["truncated brotli", "br", brotli(PAGE + FILLER).subarray(0, 400)],
  ["truncated deflate", "deflate", deflateSync(PAGE + FILLER).subarray(0, 400)],
  ["plain text labelled gzip", "gzip", PAGE],
  ["gzip labelled brotli", "br", GZIP],
  ["a truncated inner coding", "gzip, gzip", gzipSync(GZIP.subarray(0, 15))],
  ...(zstd
    ? [
        ["truncated zstd", "zstd", zstd(PAGE + FILLER.repeat(9)).subarray(0, -1)],
        ["zstd truncated in its second frame", "zstd", join(zstd(PAGE), zstd(FILLER).subarray(0, 5))],
        ["plain text labelled zstd", "zstd", PAGE],
      ]
    : []),
  ["too many codings", "gzip,".repeat(6), [1, 2, 3, 4, 5].reduce((body) => gzipSync(body), GZIP)],
])("%s is broken", async (_, coding, body) => {
  const result = await client()((await serveEncoded(coding, body)).url);
  expect(result).toMatchObject({ state: "broken", reason: "encoding", status: 200, type: "text/html", links: [] });
});

test("a compressed body whose connection breaks is a reset, which is transient", async () => {
  const site = await serveHandler((request, response) => {
    response.writeHead(200, { ...HTML, "content-encoding": "gzip" });
    response.write(GZIP.subarray(0, 15), () => request.socket.end());
  });
  expect(await client()(site.url)).toMatchObject({ state: "broken", reason: "reset" });
});

test.each([
  ["", Buffer.from],
  ["gzip", gzipSync],
])("the truncation of a %j body is exact wherever its chunks end", async (coding, encode) => {
  const body = `${FILLER}<a href=/1><a href=/2>`;
  for (const size of [1e6, 4099]) {
    const site = await serveEncoded(coding, encode(body), size, size < 1e6);
    const truncateAt = async (maxBody) => {
      const { state, reason, links } = await client({ maxBody })(site.url);
      return [state, reason, ...links];
    };
    expect(await truncateAt(body.length)).toEqual(["ok", undefined, "/1", "/2"]);
    expect(await truncateAt(body.length - 1)).toEqual(["ok", "too-large", "/1"]);
    expect(await truncateAt(body.length - 11)).toEqual(["ok", "too-large", "/1"]);
    expect(await truncateAt(body.length - 12)).toEqual(["ok", "too-large"]);
  }
});

test("a decompression bomb of 16 GB is truncated", async () => {
  const member = gzipSync(Buffer.alloc(8 << 20, " "));
  const site = await serveEncoded("gzip, br", brotli(join(GZIP, ...Array(2048).fill(member))));
  expect(await client({ maxBody: 1 << 20 })(site.url)).toMatchObject({ ...FOUND, reason: "too-large" });
});

test("an endless compressed body is truncated", async () => {
  const site = await serveHandler((_, response) => {
    response.writeHead(200, { ...HTML, "content-encoding": "gzip" }).write(GZIP);
    flood(response, gzipSync(FILLER, { level: 0 }));
  });
  expect(await client({ maxBody: 4 << 20 })(site.url)).toMatchObject({ ...FOUND, reason: "too-large" });
  await expect.poll(() => site.sockets.size).toBe(0);
});

test("a connection that was paused for the decoder is reused", async () => {
  const body = gzipSync(FILLER.repeat(100) + PAGE, { level: 0 });
  const site = await serveEncoded("gzip", body);
  const get = client();
  for (const _ of [1, 2, 3]) expect(await get(site.url)).toMatchObject(FOUND);
  expect(site.connections).toBe(1);
});
