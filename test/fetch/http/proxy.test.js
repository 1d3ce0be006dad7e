import http from "node:http";
import http2 from "node:http2";
import https from "node:https";
import net from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { certificate, client, FOUND, listen, page, serveHandler, serveRaw } from "../../support/http.js";

const keys = certificate("site.test");
const LOGIN = `Basic ${Buffer.from("me:p@ss é").toString("base64")}`;
const withLogin = (proxy, password = "p%40ss%20%C3%A9") => proxy.url.replace("//", `//me:${password}@`);

/** A proxy that forwards to `site`, whichever host is requested. */
async function proxyTo(site, { login, secure } = {}) {
  const log = [];
  const admits = (request) => {
    log.push(`${request.method} ${request.url}`);
    return request.headers["proxy-authorization"] === login;
  };
  const server = (secure ? https : http).createServer(secure ? keys : {}, (request, response) => {
    if (!admits(request)) return response.writeHead(407).end();
    const options = { host: "127.0.0.1", port: site.port, path: new URL(request.url).pathname, agent: false };
    http.get(options, (upstream) => upstream.pipe(response.writeHead(upstream.statusCode, upstream.headers)));
  });
  server.on("connect", (request, socket) => {
    if (!admits(request)) return socket.end("HTTP/1.1 407 Who\r\n\r\n");
    if (request.url.startsWith("forbidden.")) return socket.end("HTTP/1.1 403 No\r\n\r\n");
    socket.write("HTTP/1.0 200 Connected\n\n");
    const onward = net.connect(site.port, "127.0.0.1").on("error", () => {});
    socket.pipe(onward).pipe(socket);
  });
  return Object.assign(await listen(server, "127.0.0.1", secure ? "https" : "http"), { log });
}

test.each([false, true])("an http: URL is sent to the proxy in absolute form (over TLS: %s)", async (secure) => {
  const proxy = await proxyTo(await serveHandler(), { login: LOGIN, secure });
  const get = client({ insecure: true, proxy: { http: withLogin(proxy) } });
  expect(await get("http://site.test/a?b")).toMatchObject(FOUND);
  expect([proxy.log, proxy.requests[0].headers.host]).toEqual([["GET http://site.test/a?b"], "site.test"]);
});

test.each([
  ["HTTP/1.1", https.createServer, false],
  ["HTTP/2", http2.createSecureServer, false],
  ["HTTP/2 by a proxy with TLS", http2.createSecureServer, true],
])("an https: URL goes through one tunnel, and the site sees no proxy login: %s", async (_, create, secure) => {
  const site = await listen(create(keys, page));
  const proxy = await proxyTo(site, { login: LOGIN, secure });
  const get = client({ insecure: true, proxy: { https: withLogin(proxy) } });
  for (const path of ["a", "b"]) expect(await get(`https://site.test/${path}`)).toMatchObject(FOUND);
  expect(proxy.log).toEqual(["CONNECT site.test:443"]);
  expect(site.requests[0].headers["proxy-authorization"]).toBeUndefined();
  await get.close();
  await expect.poll(() => proxy.sockets.size).toBe(0);
});

test.each(["http", "https"])(
  "a 407 for an %s: URL stops the crawl, and names the proxy but no password",
  async (scheme) => {
    const proxy = await proxyTo(await serveHandler(), { login: LOGIN });
    const errorWith = (url) => client({ proxy: { [scheme]: url } })(`${scheme}://site.test/`).catch((error) => error);
    const [missing, wrong] = [await errorWith(proxy.url), await errorWith(withLogin(proxy, "secret"))];
    const name = `The proxy http://127.0.0.1:${proxy.port}`;
    expect(missing).toMatchObject({
      code: "PROXY_FAILED",
      message: expect.stringContaining(`${name} requires a login`),
    });
    expect(wrong.message).toContain(`${name} rejected the login in ${scheme.toUpperCase()}_PROXY`);
    expect(wrong.message).not.toContain("secret");
  },
);

test("a host that the proxy will not connect to is refused", async () => {
  const proxy = await proxyTo(await serveHandler());
  const forbidden = await client({ proxy: { https: proxy.url } })("https://forbidden.test/");
  expect(forbidden).toMatchObject({ state: "broken", reason: "refused", message: expect.stringContaining("403") });
});

test("a SOCKS proxy in http_proxy is a usage error that omits the password", async () => {
  const error = await client({ proxy: { http: "socks5://me:secret@127.0.0.1" } })("http://site.test/").catch((e) => e);
  expect(error).toMatchObject({ code: "BAD_OPTION", message: expect.stringContaining("HTTP_PROXY") });
  expect(error.message).not.toContain("secret");
});

test("a proxy that has never worked stops the crawl without a wait", async () => {
  const [closed, silent, rude] = [
    await serveHandler(),
    await serveRaw(() => {}),
    await serveRaw((socket) => socket.end()),
  ];
  closed.server.close();
  for (const [url, cause] of [
    [closed.url, "refused the connection"],
    [silent.url.replace("http", "https"), "no connection within"],
    [rude.url, "closed the connection"],
  ]) {
    const get = client({ proxy: { https: url }, timeout: url.startsWith("https") ? 200 : 20_000, outageWait: 1e9 });
    const message = expect.stringMatching(`^Cannot use the proxy ${url.slice(0, -1)}: .*${cause}`);
    await expect(get("https://site.test/")).rejects.toMatchObject({ code: "PROXY_FAILED", message });
  }
});

test("a proxy that restarts is waited for beyond the timeout, up to outageWait", async () => {
  const closing = (request, response) => page(request, response.setHeader("connection", "close"));
  const proxy = await serveHandler(closing);
  const [patient, hasty] = [1e9, 300].map((outageWait) =>
    client({ proxy: { http: proxy.url }, timeout: 1000, outageWait }),
  );
  for (const get of [patient, hasty]) expect(await get("http://site.test/")).toMatchObject(FOUND);
  proxy.server.close();
  const waiting = patient("http://site.test/");
  await expect(hasty("http://site.test/")).rejects.toMatchObject({ code: "PROXY_FAILED" });
  await sleep(800);
  await serveHandler(closing, undefined, proxy.port);
  expect(await waiting).toMatchObject(FOUND);
});

test.each([
  ["*", "a.site.test", true],
  ["other.test, SITE.test", "site.test", true],
  ["site.test", "a.site.test", true],
  [".site.test", "site.test", true],
  ["*.site.test", "a.site.test", true],
  ["ite.test", "site.test", false],
  ["site.test:PORT", "site.test", true],
  ["site.test:1", "site.test", false],
  ["127.0.0.1", "127.0.0.1", true],
  ["::1 127.0.0.0/8", "127.0.0.1", true],
  ["[::1]:PORT,10.0.0.0/8", "127.0.0.1", false],
])("NO_PROXY=%s and %s: direct is %s", async (rule, host, direct) => {
  const site = await serveHandler();
  const proxy = await proxyTo(site);
  const settings = { http: `127.0.0.1:${proxy.port}`, bypass: rule.replace("PORT", site.port) };
  const get = client({ proxy: settings, resolve: { [host]: "127.0.0.1" } });
  expect(await get(`http://${host}:${site.port}/`)).toMatchObject(FOUND);
  expect(proxy.log).toHaveLength(direct ? 0 : 1);
});

test("behind a private proxy, the private address guard checks the URL's own address", async () => {
  const site = await serveHandler();
  const proxy = await proxyTo(site);
  const get = client({
    proxy: { http: proxy.url },
    privateRanges: ["127.0.0.1"],
    resolve: { "site.test": "127.0.0.2" },
  });
  const request = { publicOnly: true, reportAddress: true };
  expect(await get("http://site.test/", request)).toMatchObject({ ...FOUND, publicAddress: true });
  for (const url of [site.url, `http://localhost:${site.port}/`]) {
    expect(await get(url, request)).toMatchObject({ state: "skipped", reason: "private" });
  }
  expect(proxy.log).toHaveLength(1);
});

test("behind a proxy, a name that this machine knows to be private is refused, unless the start host is too", async () => {
  const proxy = await proxyTo(await serveHandler());
  const resolve = { "site.test": "127.0.0.2", "wiki.test": "127.0.0.1", "intranet.test": "127.0.0.1" };
  const settings = { proxy: { http: proxy.url, https: proxy.url }, privateRanges: ["127.0.0.1"], resolve };
  const from = (startHost, url) => client({ ...settings, startHost })(url, { publicOnly: true });
  for (const url of ["http://wiki.test/", "https://wiki.test/"])
    expect(await from("site.test", url)).toMatchObject({ state: "skipped", reason: "private" });
  expect(proxy.log).toEqual([]);
  expect(await from("intranet.test", "http://wiki.test/")).toMatchObject(FOUND);
});

test("behind a proxy, a name that this machine cannot look up is refused if it is an internal one", async () => {
  const proxy = await proxyTo(await serveHandler());
  const get = client({ proxy: { http: proxy.url, https: proxy.url }, startHost: "site.test" }, async () => "ENOTFOUND");
  for (const url of ["http://wiki/", "http://wiki.corp/", "https://build.team.internal./"])
    expect(await get(url, { publicOnly: true })).toMatchObject({ state: "skipped", reason: "private" });
  expect(await get("http://internal.test/", { publicOnly: true })).toMatchObject(FOUND);
  expect(proxy.log).toEqual(["GET http://internal.test/"]);
});

test("a proxy's own 403 for an http: URL is a failure, and not a page that blocks crawlers", async () => {
  const proxy = await serveHandler((_request, response) =>
    response.writeHead(403, { "x-squid-error": "ERR_ACCESS_DENIED 0" }).end(),
  );
  const result = await client({ proxy: { http: proxy.url } })("http://site.test/");
  expect(result).toMatchObject({ state: "broken", reason: "refused", message: "the proxy returned 403 for site.test" });
});
