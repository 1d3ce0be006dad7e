import { writeFileSync } from "node:fs";
import http2 from "node:http2";
import { join } from "node:path";
import { crawl } from "sitetrie";
import { expect, test } from "vitest";
import { certificate, HTML, listen } from "../../support/http.js";
import { anchors, parseLines, records, scratch, sitetrie } from "../../support/site.js";

const keys = certificate("site.test");
const PAGES = 60;
const OPTIONS = { threads: 2, insecure: true, retries: 0, concurrency: 4, robots: false };

async function serveBoth() {
  const server = http2.createSecureServer({ ...keys, allowHTTP1: true }, (request, response) => {
    site.versions.push(request.httpVersion);
    response.writeHead(200, HTML).end(anchors(...Array.from({ length: PAGES - 1 }, (_, at) => `/${at}`)));
  });
  const site = Object.assign(await listen(server, "127.0.0.1", "https"), { versions: [] });
  return site;
}

/** A busy machine may take so long over a handshake that the other requests stop waiting for it. */
const BUSY = { retry: 2 };
const states = (nodes) => nodes.map(({ state }) => state);
const ALL_OK = Array(PAGES).fill("ok");

test("a crawl uses HTTP/2 on its threads too, unless http1 is set", async () => {
  const site = await serveBoth();
  expect(states(await records(site.url, OPTIONS))).toEqual(ALL_OK);
  expect(site.versions.splice(0)).toEqual(Array(PAGES).fill("2.0"));
  await records(site.url, { ...OPTIONS, http1: true });
  expect(site.versions).toEqual(Array(PAGES).fill("1.1"));
  await expect(crawl(site.url, { http1: true, http2: true })).rejects.toMatchObject({ code: "BAD_OPTION" });
});

test("requests that start together share the first HTTP/2 connection, as those of a new thread do", BUSY, async () => {
  const site = await serveBoth();
  const starts = Array.from({ length: 20 }, (_, at) => `${site.url}${at}`);
  await crawl(starts, { ...OPTIONS, threads: undefined, concurrency: 20, depth: 0 });
  expect(site.versions).toEqual(Array(20).fill("2.0"));
  expect(site.connections).toBe(1);
});

test("over HTTP/1.1, the certificate must be for the hostname and not for its address", async () => {
  const { port } = await serveBoth();
  const env = { NODE_EXTRA_CA_CERTS: join(scratch(), "ca.pem") };
  writeFileSync(env.NODE_EXTRA_CA_CERTS, keys.cert);
  const run = (host) =>
    sitetrie([`https://${host}:${port}/`, `--resolve=${host}=127.0.0.1`, "--http1", "--threads=2", "-f", "jsonl"], {
      env,
    });
  expect(states(parseLines((await run("site.test")).stdout))).toEqual(ALL_OK);
  expect(await run("other.test")).toMatchObject({ code: 3, stderr: expect.stringContaining("is not for other.test") });
});
