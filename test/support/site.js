// A loopback site, the command, and scratch folders, each cleaned up when its test ends.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { crawl } from "sitetrie";
import { onTestFinished, vi } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const PACKAGE = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
export const BIN = join(ROOT, PACKAGE.bin.sitetrie);

export const anchors = (...hrefs) => hrefs.map((href) => `<a href="${href}">link</a>`).join("\n");
export const redirect = (location, status = 302) => ({ status, headers: { location } });

/**
 * Serves a site on loopback. `routes` maps a path to a reply, or is a function of path, request and response. A reply
 * is HTML, a list of links, `{ status, headers, body }`, or a function that returns one of these. Undefined is a 404,
 * and null means that the route writes the response itself. `log` lists the requested paths except robots.txt,
 * and `probes` those that were requested to find out whether the site is up.
 */
export async function serve(routes, { address = "127.0.0.1", port = 0 } = {}) {
  const log = [];
  const probes = [];
  const server = createServer(async (request, response) => {
    if (request.headers["cache-control"] === "no-cache") probes.push(request.url);
    else if (request.url !== "/robots.txt") log.push(request.url);
    let reply = typeof routes === "function" ? routes : routes[request.url];
    while (typeof reply === "function") reply = await reply(request.url, request, response);
    if (reply === null) return;
    if (Array.isArray(reply)) reply = anchors(...reply);
    const { status = 200, headers, body } = typeof reply === "string" ? { body: reply } : (reply ?? { status: 404 });
    response.writeHead(status, { "content-type": "text/html; charset=utf-8", ...headers }).end(body);
  });
  await once(server.listen(port, address), "listening");
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  const bound = server.address().port;
  return { origin: `http://${address}:${bound}`, port: bound, log, probes, close, server };
}

export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "sitetrie-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Starts a program. The promise has the process as `child`, and resolves to `{ code, stdout, stderr }`. */
export function start(program, args, { input, env, ...options } = {}) {
  const direct = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/_proxy$/i.test(name)));
  const child = spawn(program, args, { ...options, env: { ...direct, ...env } });
  onTestFinished(() => child.kill("SIGKILL"));
  child.stdin.on("error", () => {}).end(input);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (chunk) => {
      output[name] += chunk;
    });
  }
  const done = once(child, "close").then(([code, signal]) => ({ code: code ?? signal, ...output }));
  return Object.assign(done, { child });
}

export const sitetrie = (args, options) => start(process.execPath, [BIN, ...args], options);

export const until = (condition) => vi.waitUntil(condition, { timeout: 100_000, interval: 5 });

/** The text of a format, whether its chunks come synchronously or not. */
export async function joined(chunks) {
  let text = "";
  for await (const chunk of chunks) text += chunk;
  return text;
}

export const parseLines = (text) => text.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));

/** The records of a crawl through the library. */
export async function records(startUrl, options) {
  const site = await crawl(startUrl, options);
  try {
    return [...site.nodes()];
  } finally {
    site.close();
  }
}

/** Returns a seeded generator of pseudo-random integers below `limit`. */
export function seeded(seed) {
  let state = seed;
  return (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
}

/** Generates a site of `size` pages as a map from path to links. Every page is reachable from "/". */
export function web(size, seed) {
  const pick = seeded(seed);
  const paths = Array.from({ length: size }, (_, i) => (i === 0 ? "/" : `/p${i}`));
  const pages = Object.fromEntries(paths.map((path) => [path, [paths[pick(size)], paths[pick(size)]]]));
  for (let i = 1; i < size; i++) pages[paths[pick(i)]].push(paths[i]);
  return pages;
}
