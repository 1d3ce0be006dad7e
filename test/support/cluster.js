// Real engines and real workers on loopback, each stopped when its test ends.
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, statSync, truncateSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";

import { Redis } from "ioredis";
import { crawl } from "sitetrie";
import { expect, onTestFinished } from "vitest";
import { needs } from "./needs.js";
import { BIN, joined, scratch, serve, sitetrie, start, until } from "./site.js";

const SERVER = ["valkey-server", "redis-server"].find((name) => spawnSync(name, ["--version"]).status === 0);

export const withServer = needs(
  SERVER,
  "neither valkey-server nor redis-server is installed (on Debian: apt-get install redis-server)",
);

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Gives a running program `said(pattern)`, which waits until it has written that. */
function watched(running, stream = "stderr") {
  let text = "";
  running.child[stream].on("data", (chunk) => {
    text += chunk;
  });
  const said = (pattern) =>
    until(() => {
      const ended = running.child.exitCode !== null && running.child[stream].readableEnded;
      if (ended) expect(text).toMatch(pattern);
      return pattern.test(text);
    });
  const kill = (signal = "SIGKILL") => running.child.kill(signal) && running;
  return { said, kill, done: running, child: running.child };
}

export async function startEngine(...flags) {
  const [dir, port] = [scratch(), await freePort()];
  const args = ["--bind", "127.0.0.1", "--port", port, "--dir", dir, "--save", "", "--appendonly", "yes", ...flags];
  let server;
  const engine = {
    port,
    url: `redis://127.0.0.1:${port}`,
    async start() {
      server = watched(start(SERVER, args.map(String)), "stdout");
      await server.said(/Ready to accept/i);
    },
    kill: (signal) => server.kill(signal),
    /** Keeps this share of the log, as a power cut might. */
    cutLog(share) {
      const folder = join(dir, "appendonlydir");
      const log = join(
        folder,
        readdirSync(folder).find((name) => name.endsWith(".incr.aof")),
      );
      truncateSync(log, Math.floor(statSync(log).size * share));
    },
    async call(...command) {
      const client = new Redis(port, "127.0.0.1");
      return client.call(...command).finally(() => client.disconnect());
    },
  };
  await engine.start();
  return engine;
}

export async function startWorker(url, { flags = [], node = [], env } = {}) {
  const worker = watched(start(process.execPath, [...node, BIN, "worker", "--cluster", url, ...flags], { env }));
  await worker.said(/is waiting for crawls/);
  return worker;
}

export const startWorkers = (amount, ...how) => Promise.all(Array.from({ length: amount }, () => startWorker(...how)));

/** Ends a worker as Ctrl-C does, and gives the number of URLs that it fetched. */
export async function dismiss(worker) {
  const { code, stderr } = await worker.kill("SIGINT");
  expect(code, stderr).toBe(0);
  return [...stderr.matchAll(/after ([\d,]+) URL/g)].reduce((sum, [, urls]) => sum + Number(urls.replace(",", "")), 0);
}

export const collect = (engine, args, options) =>
  watched(sitetrie([...args, "--cluster", engine.url, "--format", "jsonl"], options));

export async function jsonl(starts, options) {
  const stopper = new AbortController();
  onTestFinished(() => stopper.abort());
  const site = await crawl(starts, { ...options, signal: stopper.signal });
  const text = await joined(site.format("jsonl"));
  site.close();
  return text;
}

export const repeated = (log) => log.filter((path, at) => log.indexOf(path) !== at);

/**
 * Serves `pages`, and crawls them locally for `expected`. After that the site answers `pauseAt` requests, and holds the
 * rest, whose paths are in `held`, until `resume` is called: so a fault strikes in mid-crawl however slow the machine.
 */
export async function pausingSite(pages, pauseAt) {
  let limit = Infinity;
  const { promise, resolve } = deferred();
  const held = [];
  const site = await serve(async (path) => {
    if (path !== "/robots.txt" && site.log.length > limit) {
      held.push(path);
      await promise;
    }
    return pages[path];
  });
  const expected = await jsonl(site.origin);
  site.log.length = 0;
  limit = pauseAt;
  const resume = () => {
    limit = Infinity;
    resolve();
  };
  return { ...site, expected, held, resume };
}

export function deferred() {
  let resolve;
  const promise = new Promise((done) => {
    resolve = done;
  });
  return { promise, resolve };
}

/** The paths of the tasks that are leased, by the process id of their worker. */
export async function leases(engine) {
  const found = new Map();
  for (const queue of await engine.call("KEYS", "*:queue")) {
    if ((await engine.call("XLEN", queue)) === 0) continue;
    for (const [id, worker] of await engine.call("XPENDING", queue, "workers", "-", "+", 1000)) {
      const pid = Number(worker.split(":").at(-2));
      for (const [, fields] of await engine.call("XRANGE", queue, id, id)) {
        found.set(pid, [...(found.get(pid) ?? []), new URL(JSON.parse(fields[3]).url).pathname]);
      }
    }
  }
  return found;
}
