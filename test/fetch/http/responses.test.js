import { getEventListeners } from "node:events";
import { describe, expect, test } from "vitest";
import { downloadRequest } from "../../../dist/core/visitor.js";
import { client, drip, FOUND, flood, HTML, PAGE, page, serveHandler, serveRaw } from "../../support/http.js";

const TYPE = "Content-Type: text/html\r\n";
const OK = `HTTP/1.1 200 OK\r\n${TYPE}`;
const LENGTH = `Content-Length: ${PAGE.length}\r\n`;
const SIZED = `${LENGTH}\r\n${PAGE}`;
const CHUNKED = `${OK}Transfer-Encoding: chunked\r\n\r\n`;

describe("a malformed response that browsers accept is accepted without a second request", () => {
  const odd = {
    "LF-only lines": (OK + SIZED).replaceAll("\r", ""),
    "mixed line ends": `HTTP/1.1 200 OK\n${TYPE}${LENGTH}\n${PAGE}`,
    "a folded header": `HTTP/1.1 200 OK\r\nContent-Type:\r\n\t text/html\r\nX: a\r\n Content-Length: 1\r\n${SIZED}`,
    "control bytes": `${OK}X: a\x01\x7fb\r\n${SIZED}`,
    "a space in a name": `HTTP/1.1 200 OK\r\nX Y: z\r\nContent-Type : text/html\r\n${SIZED}`,
    "a line without a colon": `${OK}oops\r\n${SIZED}`,
    "a length given twice": OK + LENGTH + SIZED,
    "a length with chunks": `${OK}Content-Length: 3\r\nTransfer-Encoding: chunked\r\n\r\n11\r\n${PAGE}\r\n0\r\n\r\n`,
    "a length that is not a number": `${OK}Content-Length: many\r\n\r\n${PAGE}`,
    "1xx responses": `HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Hints\r\nContent-Type: a/b\r\n\r\n${OK}${SIZED}`,
    "a bare status line": `http/1.1  200\r\n${TYPE}${SIZED}`,
    "a line end before the status": `\r\n${OK}${SIZED}`,
    "HTTP/1.0 without a length": `HTTP/1.0 200 OK\r\n${TYPE}\r\n${PAGE}`,
    "garbage after the body": `${OK}${SIZED}<a href="/garbage">`,
    "garbage after the chunks": `${CHUNKED}11\r\n${PAGE}\r\n0\r\n\r\n<a href="/garbage">`,
    "loose chunk lines": `${CHUNKED}003  \n<a \nE ; x="y\r\nhref="/found">\r\n0\nBad Trailer\n\n`,
    "no blank line after the chunks": `${CHUNKED}11\r\n${PAGE}\r\n0\r\n`,
  };
  test.each(Object.entries(odd))("%s", async (_, bytes) => {
    for (const size of [bytes.length, 7, 1]) {
      const site = await serveRaw((socket) => drip(socket, bytes, size).then(() => socket.end()));
      expect(await client()(site.url)).toMatchObject(FOUND);
      expect(site.requests).toHaveLength(1);
    }
  });

  test("256 KB of headers", async () => {
    const site = await serveRaw((socket) => socket.write(`${OK}X: ${"x".repeat(256 << 10)}\r\n${SIZED}`));
    expect(await client()(site.url)).toMatchObject(FOUND);
  });

  test("the end of one body, arriving after the next request", async () => {
    const site = await serveRaw((socket, number) => socket.write((number > 1 ? "</body></html>" : "") + OK + SIZED));
    const get = client();
    await get(site.url);
    expect(await get(site.url)).toMatchObject(FOUND);
    expect(site.requests).toHaveLength(2);
  });
});

test.each([
  ["another protocol", "SSH-2.0-OpenSSH\r\n", "protocol"],
  ["two lengths", `${OK}Content-Length: 3\r\n${SIZED}`, "protocol"],
  ["a bad chunk size", `${CHUNKED}zz\r\n`, "protocol"],
  ["a chunk longer than its size", `${CHUNKED}1\r\nab\r\n0\r\n\r\n`, "protocol"],
  ["headers past the limit", `${OK}X: ${"x".repeat(600 << 10)}`, "protocol"],
  ["no response", "", "reset"],
  ["half a head", OK, "reset"],
  ["half a body", `${OK}Content-Length: 99\r\n\r\n${PAGE}`, "reset"],
  ["no last chunk", `${CHUNKED}11\r\n${PAGE}\r\n`, "reset"],
])("%s is broken", async (_, bytes, reason) => {
  const site = await serveRaw((socket) => socket.end(bytes));
  expect(await client()(site.url)).toMatchObject({ state: "broken", reason, links: [], message: expect.any(String) });
  expect(site.connections).toBe(1);
});

test("each status has its state, and only a 2xx body is read", async () => {
  const site = await serveHandler((request, response) => {
    const [, status, location] = request.url.split("/");
    response.writeHead(Number(status), { "content-type": "Text/HTML; charset=utf-8", ...(location && { location }) });
    response.end(PAGE);
  });
  const get = client();
  const expected = [
    [[200, 203], { state: "ok", links: ["/found"] }],
    [[204], { state: "ok", links: [] }],
    [[302, 304, 400, 404, 500, 503, 600], { state: "broken", reason: "http", links: [] }],
    [[401, 403, 407, 429, 999], { state: "blocked", reason: "http", links: [] }],
  ];
  for (const [statuses, result] of expected) {
    for (const status of statuses) {
      expect(await get(site.url + status)).toMatchObject({ ...result, status, type: "text/html" });
    }
  }
  expect(await get(`${site.url}308/next`)).toMatchObject({ state: "redirect", status: 308, links: ["/308/next"] });
  expect(site.connections).toBe(1);
});

test("keeps the bytes of a Location", async () => {
  const site = await serveRaw((socket) => socket.end("HTTP/1.1 302 Found\r\nLocation: /voilà \r\n\r\n"));
  expect((await client()(site.url)).links).toEqual(["/voil%C3%A0"]);
});

test("reports validators, cookies and Retry-After", async () => {
  const headers = { etag: '"1"', "last-modified": "then", "retry-after": "5", "set-cookie": ["a=1, 2", "b=2"] };
  const site = await serveHandler((_, response) => response.writeHead(200, headers).end());
  const facts = { etag: '"1"', lastModified: "then", retryAfter: "5", setCookie: ["a=1, 2", "b=2"] };
  expect(await client()(site.url)).toMatchObject(facts);
});

test("a request's headers replace the default ones", async () => {
  const site = await serveHandler();
  const get = client();
  await get(site.url);
  await get(site.url, { headers: { accept: "a/b", host: "other.test", "x-team": "blue", "content-length": "5" } });
  const [plain, own] = site.requests.map((request) => request.headers);
  expect(plain).toMatchObject({ "user-agent": "sitetrie/test", "accept-encoding": expect.stringContaining("gzip") });
  expect(own).toMatchObject({ "user-agent": "sitetrie/test", accept: "a/b", host: "other.test", "x-team": "blue" });
  expect(await get(site.url, { headers: { x: "a\r\nb: c" } })).toMatchObject({ state: "broken", reason: "protocol" });
  expect(site.requests).toHaveLength(2);
});

describe("a body that is not wanted", () => {
  test.each([
    ["a video", 200, "video/mp4", {}, "ok"],
    ["an error page", 500, "text/html", {}, "broken"],
    ["an external page", 200, "text/html", { external: true }, "ok"],
  ])("%s that never ends is dropped with its connection", async (_, status, type, request, state) => {
    const site = await serveHandler((_, response) =>
      flood(response.writeHead(status, { "content-type": type }), PAGE.repeat(999)),
    );
    expect(await client()(site.url, request)).toMatchObject({ state, status, type, links: [] });
    await expect.poll(() => site.sockets.size).toBe(0);
    expect([site.connections, site.requests.length]).toEqual([1, 1]);
  });

  test.each(["stalls", "breaks"])("changes nothing when it %s", async (how) => {
    const site = await serveRaw((socket) =>
      socket[how === "stalls" ? "write" : "end"](`HTTP/1.1 404 No\r\n${LENGTH}\r\n`),
    );
    expect(await client()(site.url)).toMatchObject({ state: "broken", reason: "http", status: 404 });
  });
});

test("a download returns the body of any type, and later responses do not overwrite it", async () => {
  const site = await serveHandler((request, response) =>
    response.writeHead(200, { "content-type": "a/b" }).end(request.url),
  );
  const get = client();
  const whole = await get(`${site.url}abc`, downloadRequest(4));
  const truncated = await get(`${site.url}wxyz`, downloadRequest(4));
  expect([String(whole.body), whole.reason, whole.type]).toEqual(["/abc", undefined, "a/b"]);
  expect([String(truncated.body), truncated.reason]).toEqual(["/wxy", "too-large"]);
});

test("large bodies arrive intact, concurrently and in sequence", async () => {
  const bodyOf = (path) => Array.from({ length: 9000 * Number(path.slice(1)) }, (_, i) => i + path).join();
  const site = await serveHandler((request, response) =>
    drip(response, bodyOf(request.url), 50_001).then(() => response.end()),
  );
  const get = client();
  const check = async (n) => String((await get(site.url + n, downloadRequest(1 << 30))).body) === bodyOf(`/${n}`);
  for (const round of [1, 4]) expect(await Promise.all([round, round + 1].map(check))).toEqual([true, true]);
});

describe("connections", () => {
  test("no request waits for another, and connections are reused", async () => {
    const waiting = [];
    const site = await serveHandler((_, response) => {
      if (waiting.push(response) === 20) for (const held of waiting.splice(0)) page(_, held);
    });
    const get = client();
    for (const _ of [1, 2]) await Promise.all(Array.from({ length: 20 }, () => get(site.url)));
    expect([site.requests.length, site.connections]).toEqual([40, 20]);
  });

  test("idle ones are bounded", async () => {
    const site = await serveHandler();
    const hosts = Array.from({ length: 300 }, (_, i) => `h${i}.test`);
    const get = client({ resolve: Object.fromEntries(hosts.map((host) => [host, "127.0.0.1"])) });
    for (const host of hosts) await get(`http://${host}:${site.port}/`);
    await expect.poll(() => site.sockets.size).toBe(256);
  });

  test.each(["end", "resetAndDestroy"])("a stale one (%s) costs one more request", async (how) => {
    const site = await serveRaw((socket, number) => (number === 2 ? socket[how]() : socket.write(OK + SIZED)));
    const get = client();
    await get(site.url);
    expect(await get(site.url)).toMatchObject(FOUND);
    expect([site.requests.length, site.connections]).toEqual([3, 2]);
  });

  test.each([
    ["twice at most when it gets no byte", "", 2],
    ["once when its response has begun", "HTTP/1.1 200", 1],
  ])("a request is sent %s", async (_, bytes, times) => {
    const site = await serveRaw((socket, number) => (number > 3 ? socket.end(bytes) : socket.write(OK + SIZED)));
    const get = client();
    await Promise.all([1, 2, 3].map(() => get(site.url)));
    expect(await get(site.url)).toMatchObject({ state: "broken", reason: "reset" });
    expect(site.requests).toHaveLength(3 + times);
  });

  test("one that the server has closed is not used", async () => {
    const site = await serveRaw((socket) => socket.end(OK + SIZED));
    const get = client();
    for (let i = 0; i < 20; i++) expect(await get(site.url)).toMatchObject(FOUND);
  });
});

describe("timeouts and cancellation", () => {
  test("the timeout covers silence and a body that drips", async () => {
    const site = await serveHandler((request, response) => {
      if (request.url === "/drip") drip(response.writeHead(200, HTML), ".".repeat(1e6), 2);
    });
    const get = client({ timeout: 300 });
    const results = await Promise.all([get(site.url), get(`${site.url}drip`)]);
    expect(results.map(({ reason }) => reason)).toEqual(["timeout", "timeout"]);
    await expect.poll(() => site.sockets.size).toBe(0);
  });

  test("a signal rejects its own visits, through one listener", async () => {
    const held = [];
    const site = await serveHandler((request, response) => held.push([request, response]));
    const get = client();
    const stop = new AbortController();
    const visits = Array.from({ length: 15 }, () => get(site.url, {}, stop.signal).catch((reason) => reason));
    const other = get(site.url);
    await expect.poll(() => held.length).toBe(16);
    expect(getEventListeners(stop.signal, "abort")).toHaveLength(1);
    stop.abort("enough");
    expect(new Set(await Promise.all(visits))).toEqual(new Set(["enough"]));
    expect(getEventListeners(stop.signal, "abort")).toHaveLength(0);
    await expect(get(site.url, {}, stop.signal)).rejects.toBe("enough");
    for (const pair of held) page(...pair);
    expect(await other).toMatchObject(FOUND);
  });

  test("close ends idle, busy and half-open connections", async () => {
    const site = await serveHandler((request, response) => request.url === "/" && page(request, response));
    const get = client();
    const visits = [get(`${site.url}held`)];
    await get(site.url);
    await expect.poll(() => site.requests.length).toBe(2);
    visits.push(get(`http://localhost:${site.port}/`));
    await get.close();
    for (const visit of visits) await expect(visit).rejects.toMatchObject({ name: "AbortError" });
    await expect.poll(() => site.sockets.size).toBe(0);
    expect(site.requests).toHaveLength(2);
  });
});
