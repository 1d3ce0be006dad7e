import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import https from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { certificate, listen } from "../support/http.js";
import { rendered, scripted, withBrowser } from "../support/render.js";
import { parseLines, redirect, scratch, serve, sitetrie } from "../support/site.js";

const JS = { "content-type": "text/javascript" };
const OPEN = { "access-control-allow-origin": "*" };

/** Makes a server accept WebSockets, and send `text` on each. */
function greetSockets(server, text) {
  server.on("upgrade", ({ headers }, socket) => {
    const key = createHash("sha1").update(`${headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`);
    const head = `Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${key.digest("base64")}`;
    socket.on("error", () => {}).write(`HTTP/1.1 101 Switching\r\n${head}\r\n\r\n`);
    socket.end(Buffer.from([0x81, text.length, ...Buffer.from(text)]));
  });
}

withBrowser("a page's own requests", () => {
  test("do not reach a private address from a public page, by any route", async () => {
    const inner = await serve((path) => ({ headers: { ...JS, ...OPEN }, body: `link("/got${path}")` }), {
      address: "127.0.0.2",
    });
    greetSockets(inner.server, 'link("/got/socket")');
    let connections = 0;
    inner.server.on("connection", () => connections++);
    const named = `inner.test:${inner.port}`;
    const site = await serve({
      "/": scripted(
        `const run = (response) => response.text().then(eval);
        fetch("${inner.origin}/fetch").then(run);
        fetch("http://${named}/name").then(run);
        fetch("/hop").then(run);
        import("http://${named}/module");
        new WebSocket("ws://${named}/").onmessage = ({ data }) => eval(data);
        new Worker("/worker.js").onmessage = ({ data }) => eval(data);
        fetch("/hold");`,
        `<link rel="preconnect" href="${inner.origin}">`,
      ),
      "/hop": redirect(`${inner.origin}/hop`),
      "/worker.js": {
        headers: JS,
        body: `fetch("${inner.origin}/worker").then((response) => response.text()).then(postMessage).finally(() => fetch("/tried"))`,
      },
      // This keeps the page open until its worker has attempted its request.
      "/hold": () => new Promise((resolve) => site.server.once("tried", () => resolve(""))),
      "/tried": () => String(site.server.emit("tried")),
    });
    const options = { privateRanges: "127.0.0.2/32", resolve: "inner.test=127.0.0.2", depth: 0 };
    const got = ({ nodes }) => nodes["/"].links.filter((url) => url.startsWith("/got/")).sort();

    const guarded = await rendered(site.origin, options);
    expect([got(guarded), connections]).toEqual([[], 0]);
    expect(guarded.notes.join()).toContain("--allow-private");

    const routes = ["fetch", "hop", "module", "name", "socket", "worker"].map((route) => `/got/${route}`);
    expect(got(await rendered(site.origin, { ...options, allowPrivate: true }))).toEqual(routes);
  });

  test("carry -H, the login and cookies to in-scope hosts only, and load no image, media or font", async () => {
    const seen = {};
    const recording = (reply) => (path, request) => {
      seen[path] = request.headers;
      return reply;
    };
    const other = await serve(
      recording({ headers: { ...JS, "content-encoding": "gzip" }, body: gzipSync('link("/cdn")') }),
    );
    const site = await serve({
      "/": { status: 302, headers: { location: "/page", "set-cookie": "early=1" } },
      "/page": {
        headers: { "set-cookie": "late=2" },
        body: scripted(
          'fetch("/api", { method: "POST", body: "/posted" }).then((response) => response.text()).then(link)',
          `<img src="/i.png"><video src="/v.mp4" autoplay></video><script src="/hop.js" defer></script><script src="/lost.js"></script>
          <style>@font-face { font-family: f; src: url(/f.woff2) } body { font-family: f; background: url(/b.png) }</style>text`,
        ),
      },
      "/hop.js": recording(redirect(`http://cdn.test:${other.port}/lib.js`)),
      "/api": async (path, request) => recording((await request.toArray()).join(""))(path, request),
    });
    const { nodes, notes } = await rendered(`http://me:pw@site.test:${site.port}/`, {
      resolve: { "site.test": "127.0.0.1", "cdn.test": "127.0.0.1" },
      header: ["X-Key: secret", "Cookie: own=0"],
      userAgent: "tester",
      depth: 0,
    });
    expect(nodes["/page"].links.sort()).toEqual(["/cdn", "/posted"]);
    const sent = { "x-key": "secret", authorization: `Basic ${btoa("me:pw")}`, "user-agent": "tester" };
    for (const path of ["/api", "/hop.js"]) {
      expect(seen[path]).toMatchObject({ ...sent, cookie: "own=0; early=1; late=2" });
    }
    expect(JSON.stringify(seen["/lib.js"])).not.toMatch(/secret|authorization|cookie/);
    expect(site.log.sort()).toEqual(["/", "/api", "/hop.js", "/lost.js", "/page"]);
    expect(notes).toEqual([expect.stringMatching(/lost\.js did not load.*404/)]);
  });

  test("go through the user's proxy, and trust the certificates that the crawl trusts", async () => {
    const keys = certificate("secure.test");
    const script = (href) => (_request, response) => response.writeHead(200, JS).end(`link("${href}")`);
    const secure = await listen(https.createServer(keys, script("/over-tls")));
    greetSockets(secure.server, "/over-wss");
    const page = scripted(
      'new WebSocket("wss://secure.test/").onmessage = ({ data }) => link(data)',
      '<script defer src="https://secure.test/a.js"></script><script defer src="/b.js"></script>',
    );
    const proxy = await serve((url, { headers }) => {
      if (headers["proxy-authorization"] !== `Basic ${btoa("me:pw")}`) return { status: 407 };
      return { "http://site.test/": page, "http://site.test/b.js": { headers: JS, body: 'link("/plain")' } }[url];
    });
    proxy.server.on("connect", (_request, client) => {
      client.on("error", () => {}).write("HTTP/1.1 200 OK\r\n\r\n");
      client.pipe(connect(secure.port, "127.0.0.1").on("error", () => client.destroy())).pipe(client);
    });
    const authority = join(scratch(), "ca.pem");
    writeFileSync(authority, keys.cert);
    const via = `http://me:pw@127.0.0.1:${proxy.port}`;
    async function linksWith(flags, env) {
      const args = ["http://site.test/", "--render", "--depth", "0", "-f", "jsonl", ...flags];
      // The guard looks the name up, although only the proxy is connected to.
      args.push("--resolve", "secure.test=127.0.0.2", "--private-ranges", "127.0.0.1");
      const { stdout } = await sitetrie(args, { env: { HTTP_PROXY: via, HTTPS_PROXY: via, ...env } });
      return parseLines(stdout.replaceAll("http://site.test", ""))[0].links.sort();
    }
    expect(await linksWith([])).toEqual(["/plain"]);
    expect(await linksWith([], { NODE_EXTRA_CA_CERTS: authority })).toEqual(["/over-tls", "/plain"]);
    expect(await linksWith(["--insecure"])).toEqual(["/over-tls", "/over-wss", "/plain"]);
  });
});
