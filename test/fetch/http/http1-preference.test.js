// Worker threads prefer HTTP/1.1, which must never cost a page.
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

/** `onHttp1` may take over a request that arrives by HTTP/1.1, unless its path matches `served`. */
async function serveBoth({ onHttp1, served, ...options } = {}) {
  const server = http2.createSecureServer({ ...keys, allowHTTP1: true, ...options }, (request, response) => {
    if (request.httpVersion === "1.1" && onHttp1 && !served?.test(request.url)) return onHttp1(request, response);
    site.versions.push(request.httpVersion);
    response.writeHead(200, HTML).end(anchors(...Array.from({ length: PAGES - 1 }, (_, at) => `/${at}`)));
  });
  const site = Object.assign(await listen(server, "127.0.0.1", "https"), { versions: [] });
  return site;
}

const states = (nodes) => nodes.map(({ state }) => state);
const ALL_OK = Array(PAGES).fill("ok");

test("a crawl starts on HTTP/2, and its threads use HTTP/1.1 unless http2 is set", async () => {
  const site = await serveBoth();
  expect(states(await records(site.url, OPTIONS))).toEqual(ALL_OK);
  expect([site.versions.length, site.versions[0], site.versions.at(-1)]).toEqual([PAGES, "2.0", "1.1"]);
  site.versions.length = 0;
  await records(site.url, { ...OPTIONS, http2: true });
  expect(site.versions).toEqual(Array(PAGES).fill("2.0"));
  await expect(crawl(site.url, { http1: true, http2: true })).rejects.toMatchObject({ code: "BAD_OPTION" });
});

test.each([
  ["in the handshake", { allowHTTP1: false }],
  ["with 403", { onHttp1: (_, response) => response.writeHead(403).end() }],
  [
    "with a challenge",
    { onHttp1: (_, response) => response.writeHead(202, { ...HTML, "x-amzn-waf-action": "challenge" }).end("<p>") },
  ],
  ["with 505", { onHttp1: (_, response) => response.writeHead(505).end() }],
  ["by closing the connection", { onHttp1: (request) => request.socket.destroy() }],
  ["by responding in HTTP/2", { onHttp1: (request) => request.socket.write("\0\0\0\x04\0\0\0\0\0") }],
])("a server that refuses HTTP/1.1 %s is crawled over HTTP/2", async (_how, options) => {
  const site = await serveBoth(options);
  expect(states(await records(site.url, OPTIONS))).toEqual(ALL_OK);
  expect(site.versions).toEqual(Array(PAGES).fill("2.0"));
});

test.each([/^\/\d*[02468]$/, /^\/[0-3]?\d$/])(
  "a server that serves only %s over HTTP/1.1 loses no page",
  async (served) => {
    const site = await serveBoth({ served, onHttp1: (_, response) => response.writeHead(403).end() });
    expect(states(await records(site.url, OPTIONS))).toEqual(ALL_OK);
    expect(site.versions).toHaveLength(PAGES);
  },
);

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
