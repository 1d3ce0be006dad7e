// One site is crawled and refreshed through real servers. Each must give the same graph, and 304s in the refresh.
import { chmodSync, existsSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { needs } from "../support/needs.js";
import { anchors, parseLines, scratch, sitetrie, web } from "../support/site.js";
import { apache, caddy, nginx, PROGRAMS, tinyproxy } from "./servers.js";

const toFile = (path) => (path === "/" ? "/home.html" : `${path}.html`);
const SITE = Object.fromEntries(Object.entries(web(200, 12)).map(([path, links]) => [toFile(path), links.map(toFile)]));
SITE["/home.html"].push("/missing.html", "/caf%C3%A9%20menu.html");
SITE["/caf%C3%A9%20menu.html"] = ["/home.html"];
const PAGES = Object.keys(SITE).length;

/** The nodes of a breadth-first walk of SITE. */
const GRAPH = [{ url: "/home.html", parent: null, depth: 0 }];
for (const node of GRAPH) {
  node.state = SITE[node.url] ? "ok" : "broken";
  node.links = [...new Set(SITE[node.url])].filter((url) => url !== node.url);
  for (const url of node.links) {
    if (!GRAPH.some((other) => other.url === url)) GRAPH.push({ url, parent: node.url, depth: node.depth + 1 });
  }
}

function writeSite() {
  const root = scratch();
  // Apache reads the files as another user.
  chmodSync(root, 0o755);
  for (const [path, links] of Object.entries(SITE)) {
    const file = join(root, decodeURI(path));
    // The links come last, so that a body that is cut short loses them. The first page spans many packets.
    const filler = Array.from({ length: path === "/home.html" ? 100_000 : 200 }, (_, i) => `<p>${i * i}`).join("");
    writeFileSync(file, `<!doctype html>${filler}${anchors(...links)}`);
    // Apache gives a weak ETag to a file that changed within the last second.
    utimesSync(file, 1e9, 1e9);
  }
  return root;
}

const nginxFor = (root, directives, options) => nginx(`root ${root}; ${directives}`, options);
const http2 = { http2: true };
const behindTinyproxy = async (server) => ({ ...(await server), proxy: await tinyproxy() });

/** Each row has the server, and the protocol and content coding of the last page that it sends. */
const SETUPS = [
  ["nginx", (root) => nginxFor(root, ""), "HTTP/1.1", "-"],
  ["nginx with gzip", (root) => nginxFor(root, "gzip on;"), "HTTP/1.1", "gzip"],
  ["nginx with HTTP/2", (root) => nginxFor(root, "gzip on; keepalive_requests 50;", http2), "HTTP/2.0", "gzip"],
  ["nginx with HTTP/2 and no keep-alive", (root) => nginxFor(root, "keepalive_timeout 0;", http2), "HTTP/1.1", "-"],
  ["Apache with brotli", apache, "HTTP/1.1", "br"],
  [
    "nginx in front of Apache",
    async (root) => nginx(`location / { proxy_pass ${(await apache(root)).origin}; }`, http2),
    "HTTP/2.0",
    "br",
  ],
  ["Caddy", caddy, "HTTP/2.0", process.versions.zstd ? "zstd" : "gzip"],
  ["tinyproxy", (root) => behindTinyproxy(nginxFor(root, "gzip on; gzip_proxied any;")), "HTTP/1.1", "gzip"],
  ["a tunnel of tinyproxy", (root) => behindTinyproxy(nginxFor(root, "", http2)), "HTTP/2.0", "-"],
];

const installed = Object.values(PROGRAMS).every((path) => existsSync(path));

needs(installed, "install Debian's nginx-light, apache2-bin, caddy and tinyproxy-bin")("real servers", () => {
  test.each(SETUPS)("%s", async (_name, startServer, protocol, coding) => {
    const { origin, requests, proxy } = await startServer(writeSite());
    const env = { ALL_PROXY: proxy?.origin.replace("//", "//me:secret@") };
    const args = [
      `${origin}/home.html`,
      "--insecure",
      "--retries",
      "0",
      "-f",
      "jsonl",
      "--db",
      join(scratch(), "a.db"),
    ];
    async function graph(...flags) {
      const { code, stdout, stderr } = await sitetrie([...args, ...flags], { env });
      expect(code, stderr).toBe(0);
      const nodes = parseLines(stdout.replaceAll(origin, ""));
      return nodes.map(({ url, parent, depth, state, links }) => ({ url, parent, depth, state, links }));
    }
    const withStatus = (wanted) => requests().filter(({ status }) => status === wanted);

    expect(await graph()).toEqual(GRAPH);
    await expect.poll(() => withStatus(200).length).toBe(PAGES);
    expect(withStatus(200).at(-1)).toMatchObject({ protocol, coding });
    if (proxy) expect(proxy.lines().join("\n")).toMatch(new RegExp(`(GET http://|CONNECT )${new URL(origin).host}`));

    expect(await graph("--refresh")).toEqual(GRAPH);
    await expect.poll(() => [withStatus(200).length, withStatus(304).length]).toEqual([PAGES, PAGES]);
  });

  test.each([false, true])("tinyproxy without the right login stops the crawl (in a tunnel: %s)", async (http2) => {
    const { origin, proxy } = await behindTinyproxy(nginxFor("/nonexistent", "", { http2 }));
    for (const [login, cause] of [
      ["", "requires a login"],
      ["me:wrong@", "rejected the login"],
    ]) {
      const run = await sitetrie([origin], { env: { ALL_PROXY: proxy.origin.replace("//", `//${login}`) } });
      expect(run).toMatchObject({ code: 3, stderr: expect.stringContaining(`The proxy ${proxy.origin} ${cause}`) });
    }
  });
});
