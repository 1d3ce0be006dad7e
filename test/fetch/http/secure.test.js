import { generateKeyPairSync, getDiffieHellman } from "node:crypto";
import http2 from "node:http2";
import https from "node:https";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import {
  certificate,
  client,
  FOUND,
  flood,
  HTML,
  listen,
  PAGE,
  page,
  serveHandler,
  serveRaw,
} from "../../support/http.js";

const keys = certificate("site.test");
const TRUSTING = { insecure: true, resolve: { "site.test": "127.0.0.1" } };
const named = (site) => Object.assign(site, { url: `https://site.test:${site.port}/` });
const serveTls = async (handler = page) => named(await listen(https.createServer(keys, handler)));
const serveH2 = async (handler = page, options = {}) =>
  named(await listen(http2.createSecureServer({ ...keys, ...options }, handler)));
const times = (count, make) => Promise.all(Array.from({ length: count }, (_, i) => make(i)));

describe("TLS", () => {
  test("an unknown certificate is broken, and the message names the remedy", async () => {
    const site = await serveTls();
    const result = await client({ ...TRUSTING, insecure: false })(site.url);
    expect(result).toMatchObject({ state: "broken", reason: "tls", message: expect.stringContaining("--insecure") });
    expect(site.requests).toEqual([]);
  });

  test("the hostname is sent as SNI, and the connection is reused", async () => {
    const site = await serveTls();
    const get = client(TRUSTING);
    for (const _ of [1, 2]) expect(await get(site.url)).toMatchObject(FOUND);
    expect([site.connections, site.requests[0].socket.servername]).toEqual([1, "site.test"]);
  });

  test("a second connection resumes the session", async () => {
    const resumed = [];
    const site = await serveTls((request, response) => {
      resumed.push(request.socket.isSessionReused());
      page(request, response.setHeader("connection", "close"));
    });
    const get = client(TRUSTING);
    for (const _ of [1, 2]) await get(site.url);
    expect(resumed).toEqual([false, true]);
  });

  // Node 24 rejects a group of 1024 bits, and Node's server will not use a smaller one.
  test("a server that prefers a small Diffie-Hellman group gets another cipher", async () => {
    const der = Buffer.from(`30818702818100${getDiffieHellman("modp2").getPrime("hex")}020102`, "hex");
    const options = {
      ...certificate("site.test", generateKeyPairSync("rsa", { modulusLength: 2048 })),
      dhparam: `-----BEGIN DH PARAMETERS-----\n${der.toString("base64")}\n-----END DH PARAMETERS-----\n`,
      ciphers: "DHE-RSA-AES128-GCM-SHA256:ECDHE-RSA-AES128-GCM-SHA256:@SECLEVEL=0",
      maxVersion: "TLSv1.2",
    };
    const site = named(await listen(https.createServer(options, page)));
    expect(await client(TRUSTING)(site.url)).toMatchObject(FOUND);
    if (Number.parseInt(process.versions.node, 10) >= 24) expect(site.connections).toBe(2);
  });

  test("a server that speaks no TLS, hangs up or stays silent", async () => {
    const reasonOf = async (site, timeout = 20_000) => (await client({ ...TRUSTING, timeout })(named(site).url)).reason;
    expect(await reasonOf(await serveHandler())).toBe("tls");
    expect(await reasonOf(await serveRaw((socket) => socket.end()))).toBe("reset");
    const silent = await serveRaw(() => {});
    expect(await reasonOf(silent, 200)).toBe("timeout");
    await expect.poll(() => silent.sockets.size).toBe(0);
  });
});

describe("HTTP/2", () => {
  test("requests share one connection, which close ends", async () => {
    const waiting = [];
    const site = await serveH2((request, response) => {
      if (request.url === "/") page(request, response);
      else if (waiting.push(response) === 20) for (const held of waiting) page(request, held);
    });
    const get = client(TRUSTING);
    await get(site.url);
    for (const result of await times(20, (i) => get(site.url + i))) expect(result).toMatchObject(FOUND);
    expect([site.connections, site.requests[0].httpVersion]).toEqual([1, "2.0"]);
    await get.close();
    await expect.poll(() => site.sockets.size).toBe(0);
  });

  test("responses are read as in HTTP/1.1", async () => {
    const routes = {
      "/gzip": (response) => response.writeHead(200, { ...HTML, "content-encoding": "gzip" }).end(gzipSync(PAGE)),
      "/moved": (response) => response.writeHead(301, { location: "/caf\xc3\xa9", "set-cookie": ["a=1", "b=2"] }).end(),
      "/video": (response) => flood(response.writeHead(200, { "content-type": "video/mp4" }), Buffer.alloc(9999)),
      "/endless": (response) => flood(response.writeHead(200, HTML), PAGE.repeat(999)),
      "/empty": (response) => response.writeHead(204).end(),
      "/hints": (response) => {
        response.writeEarlyHints({ link: "</a.css>; rel=preload" });
        page(null, response);
      },
    };
    const site = await serveH2((request, response) => routes[request.url](response));
    const get = client({ ...TRUSTING, maxBody: 100_000 });
    expect(await get(`${site.url}gzip`)).toMatchObject(FOUND);
    expect(await get(`${site.url}moved`)).toMatchObject({ links: ["/caf%C3%A9"], setCookie: ["a=1", "b=2"] });
    expect(await get(`${site.url}video`)).toMatchObject({ state: "ok", type: "video/mp4" });
    expect(await get(`${site.url}endless`)).toMatchObject({ ...FOUND, reason: "too-large" });
    expect(await get(`${site.url}empty`)).toMatchObject({ state: "ok", status: 204 });
    expect(await get(`${site.url}hints`)).toMatchObject(FOUND);
    expect(site.connections).toBe(1);
  });

  test("many large interleaved responses each arrive intact", async () => {
    const body = `${"<p>text".repeat(4000)}${PAGE}`;
    const site = await serveH2((_, response) => response.writeHead(200, HTML).end(body));
    const get = client(TRUSTING);
    await get(site.url);
    await times(32, async () => {
      for (let i = 0; i < 15; i++) expect(await get(site.url)).toMatchObject(FOUND);
    });
  });

  // nghttp2 is the oracle here. It uses the Huffman code wherever that is shorter, and its dynamic table.
  test("every byte of a header arrives, with any size of the server's table", async () => {
    const bytes = Array.from({ length: 256 }, (_, code) => code).filter(
      (code) => code === 9 || (code > 31 && code !== 127),
    );
    const cookiesFor = (i) => [
      `a=${"0".repeat(40)}${String.fromCharCode(bytes[i])}0`,
      `b=${i % 7}`,
      `c=${"x".repeat(9 * i)}`,
    ];
    for (const maxDeflateDynamicTableSize of [0, 300, 4096]) {
      const site = await serveH2(
        (request, response) => {
          const cookies = cookiesFor(Number(request.url.slice(1)));
          response.writeHead(404, { "set-cookie": cookies, "x-copy": cookies[0] }).end();
        },
        { maxDeflateDynamicTableSize, settings: { headerTableSize: maxDeflateDynamicTableSize } },
      );
      const get = client(TRUSTING);
      for (const i of bytes.keys()) expect((await get(site.url + i)).setCookie).toEqual(cookiesFor(i));
      expect(site.connections).toBe(1);
    }
  });

  test("long request headers, pings, and bodies beyond every window", async () => {
    const body = `${"<p>text".repeat(1_000_000)}${PAGE}`;
    const site = await serveH2((request, response) =>
      request.stream.session.ping(() => response.writeHead(200, HTML).end(body)),
    );
    const get = client({ ...TRUSTING, maxBody: 1e8 });
    const headers = { cookie: "a".repeat(40_000), "x-own": "é" };
    for (let i = 0; i < 3; i++) expect(await get(site.url, { headers })).toMatchObject(FOUND);
    expect(site.requests[0].headers).toMatchObject(headers);
    expect(site.connections).toBe(1);
  });

  test("a response that has ended is not reset, although its body is unwanted", async () => {
    const site = await serveH2((_, response) => response.writeHead(304).end());
    const get = client(TRUSTING);
    // nghttp2 ends a connection after 1,000 resets.
    await get(site.url);
    await times(20, async () => {
      for (let i = 0; i < 60; i++) expect(await get(site.url)).toMatchObject({ status: 304 });
    });
    expect(site.connections).toBe(1);
  });

  test("GOAWAY loses no page and repeats none", async () => {
    const served = new Map();
    const processed = [];
    const site = await serveH2((request, response) => {
      const { session, id } = request.stream;
      served.set(session, (served.get(session) ?? 0) + 1);
      // The GOAWAY tells the client that these later streams were not processed.
      if (served.get(session) > 15) return;
      // With session.close(), Node 20's server would refuse new streams as it reads them, and use freed memory.
      if (served.get(session) === 15) session.goaway(http2.constants.NGHTTP2_NO_ERROR, id);
      processed.push(request.url);
      setTimeout(() => page(request, response), request.url.length);
    });
    const get = client(TRUSTING);
    await get(site.url);
    await times(8, async (worker) => {
      for (let i = 0; i < 12; i++) expect(await get(`${site.url}${worker}/${i}`)).toMatchObject(FOUND);
    });
    expect(processed).toHaveLength(97);
    expect(site.connections).toBeGreaterThan(2);
    expect(site.connections).toBeLessThan(12);
  });

  test("a body that waits for the decoder outlives its connection", async () => {
    const body = gzipSync(`${"<p>text".repeat(150_000)}${PAGE}`, { level: 0 });
    const site = await serveH2((request, response) => {
      request.stream.session.close();
      response.writeHead(200, { ...HTML, "content-encoding": "gzip" }).end(body);
    });
    const get = client(TRUSTING);
    for (let i = 0; i < 5; i++) expect(await get(site.url)).toMatchObject(FOUND);
  });

  test("a second connection is opened when the first is at its stream limit", async () => {
    const waiting = [];
    const handler = (request, response) => {
      if (request.url === "/") page(request, response);
      else if (waiting.push(response) === 6) for (const held of waiting) page(request, held);
    };
    const site = await serveH2(handler, { settings: { maxConcurrentStreams: 2 } });
    const get = client(TRUSTING);
    await get(site.url);
    for (const result of await times(6, (i) => get(site.url + i))) expect(result).toMatchObject(FOUND);
  });

  test.each([
    ["a reset stream", (request) => request.stream.destroy(new Error("failed"))],
    ["a lost session", (request) => request.stream.session.destroy()],
    ["a lost socket", (_, site) => [...site.sockets][0].destroy()],
  ])("%s in the middle of a body is broken", async (_, fail) => {
    const site = await serveH2((request, response) => {
      response.writeHead(200, HTML).write(PAGE, () => setTimeout(fail, 20, request, site));
    });
    expect(await client(TRUSTING)(site.url)).toMatchObject({ state: "broken", reason: "reset" });
    expect(site.requests).toHaveLength(1);
  });

  test("a stale connection costs one more request", async () => {
    const site = await serveH2((request, response) => {
      if (site.requests.length === 1 && site.connections === 1) [...site.sockets][0].destroy();
      else page(request, response);
    });
    const get = client(TRUSTING);
    for (const _ of [1, 2]) expect(await get(site.url)).toMatchObject(FOUND);
    expect([site.requests.length, site.connections]).toEqual([3, 2]);
  });

  test("a connection that has gone silent is not used again", async () => {
    const site = await serveH2((request, response) => site.connections > 1 && page(request, response));
    const get = client({ ...TRUSTING, timeout: 1000 });
    expect(await get(site.url)).toMatchObject({ reason: "timeout" });
    expect(await get(site.url)).toMatchObject(FOUND);
  });

  test("a slow response stays on its connection", async () => {
    const site = await serveH2((request, response) => setTimeout(page, 1100, request, response), { allowHTTP1: true });
    expect(await client(TRUSTING)(site.url)).toMatchObject(FOUND);
    expect(site.requests.map((request) => request.httpVersion)).toEqual(["2.0"]);
  });
});
