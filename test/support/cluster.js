// Real brokers and real workers on loopback, each stopped when its test ends.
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

export const withBroker = needs(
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

/** Wraps a running program. `waitForOutput(pattern)` resolves once its output matches. */
function monitored(running, stream = "stderr") {
  let text = "";
  running.child[stream].on("data", (chunk) => {
    text += chunk;
  });
  const waitForOutput = (pattern) =>
    until(() => {
      const ended = running.child.exitCode !== null && running.child[stream].readableEnded;
      if (ended) expect(text).toMatch(pattern);
      return pattern.test(text);
    });
  const kill = (signal = "SIGKILL") => running.child.kill(signal) && running;
  return { waitForOutput, kill, done: running, child: running.child };
}

export async function startBroker(...flags) {
  const [dir, port] = [scratch(), await freePort()];
  const args = ["--bind", "127.0.0.1", "--port", port, "--dir", dir, "--save", "", "--appendonly", "yes", ...flags];
  let server;
  const broker = {
    dir,
    port,
    url: `redis://127.0.0.1:${port}`,
    async start() {
      server = monitored(start(SERVER, args.map(String)), "stdout");
      await server.waitForOutput(/Ready to accept/i);
    },
    kill: (signal) => server.kill(signal),
    /** Keeps only this fraction of the append-only log, as a power cut might. */
    truncateLog(fraction) {
      const folder = join(dir, "appendonlydir");
      const log = join(
        folder,
        readdirSync(folder).find((name) => name.endsWith(".incr.aof")),
      );
      truncateSync(log, Math.floor(statSync(log).size * fraction));
    },
    async call(...command) {
      const client = new Redis(port, "127.0.0.1");
      return client.call(...command).finally(() => client.disconnect());
    },
  };
  await broker.start();
  return broker;
}

export async function startWorker(url, { flags = [], node = [], env } = {}) {
  const worker = monitored(start(process.execPath, [...node, BIN, "worker", "--cluster", url, ...flags], { env }));
  await worker.waitForOutput(/is waiting for crawls/);
  return worker;
}

export const startWorkers = (amount, ...args) =>
  Promise.all(Array.from({ length: amount }, () => startWorker(...args)));

/** Stops a worker as Ctrl-C does, and returns the number of URLs that it fetched. */
export async function stopWorker(worker) {
  const { code, stderr } = await worker.kill("SIGINT");
  expect(code, stderr).toBe(0);
  return [...stderr.matchAll(/after ([\d,]+) URL/g)].reduce((sum, [, urls]) => sum + Number(urls.replace(",", "")), 0);
}

export const startCollector = (broker, args, options) =>
  monitored(sitetrie([...args, "--cluster", broker.url, "--format", "jsonl"], options));

export async function jsonl(starts, options) {
  const controller = new AbortController();
  onTestFinished(() => controller.abort());
  const site = await crawl(starts, { ...options, signal: controller.signal });
  const text = await joined(site.format("jsonl"));
  site.close();
  return text;
}

export const repeated = (log) => log.filter((path, at) => log.indexOf(path) !== at);

/**
 * Serves `pages`, and crawls them locally to get `expected`. The site then responds to `pauseAt` requests, and holds
 * the rest until `resume` is called. Their paths are in `held`. So a fault happens in mid-crawl on any machine.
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

/** Returns the number of tasks that the workers have leased. */
export async function leases(broker) {
  const queues = await broker.call("KEYS", "*:queue");
  const pending = await Promise.all(queues.map((queue) => broker.call("XPENDING", queue, "workers")));
  return pending.reduce((sum, [tasks]) => sum + tasks, 0);
}
