import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, statSync } from "node:fs";
import { Redis } from "ioredis";
import { withGenerated } from "./lib/generated.js";
import { freePort } from "./lib/nginx.js";
import { alternate, BIN, ENV, fresh, measure, need, sitetrie } from "./lib/programs.js";
import { insist, table, verdict } from "./lib/report.js";

export const title = "Cluster: 64 hosts, 20 links per page across hosts, broker, workers and site all on this machine";

/** Each worker has few slots, so that four workers are limited by their slots and not by the cores that they share. */
const [HOSTS, DELAY_MS, SLOTS, PAGES_PER_WORKER] = [64, 50, 4, 750];
const [FEWER_PAGES, FLAT_OUT_PAGES, FLAT_OUT_SLOTS] = [100_000, 600_000, 128];

/** Starts a program, and waits until its output matches `ready`. */
async function launch(running, command, args, ready) {
  const child = spawn(command, args.map(String), { env: ENV });
  running.push(child);
  await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => ready.test(chunk) && resolve());
    child.on("exit", () => reject(new Error(`${command} ${args.join(" ")} did not start.`)));
  });
  return child;
}

function cpuSeconds({ pid }) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(" ").slice(13, 15);
  return (Number(user) + Number(system)) / 100;
}

/** The arguments of a crawl of all hosts of a generated site. */
function crawlOf({ port }, db) {
  const hosts = Array.from({ length: HOSTS }, (_, host) => [
    `http://h${host}.test:${port}/section-${host}/page-${host}.html`,
    `--resolve=h${host}.test=127.0.0.1`,
  ]);
  return [...hosts.flat(), "--scope", "any", "--db", db, "-f", "list"];
}

/** Returns the µs of CPU per URL of the same crawl without a cluster. */
function localCpu(pages) {
  return withGenerated({ pages, hosts: HOSTS }, async (site) => {
    const { cpu } = await measure(sitetrie(...crawlOf(site, fresh("local.db"))));
    const { requests } = await site.tally();
    insist(requests === pages, `${requests} requests for ${pages} pages`);
    return (1e6 * cpu) / pages;
  });
}

/** Runs one crawl on a new broker. Times are µs of CPU per URL, and sizes are bytes per URL. */
async function crawlOnce({ pages, delayMs, workers, slots }) {
  const [dir, db, port] = [fresh("broker"), fresh("cluster.db"), await freePort()];
  const url = `redis://127.0.0.1:${port}`;
  const running = [];
  let client;
  mkdirSync(dir);
  try {
    const flags = ["--bind", "127.0.0.1", "--port", port, "--dir", dir, "--save", "", "--appendonly", "yes"];
    // Without rewrites the log's size is what was written to it.
    const broker = await launch(running, "redis-server", [...flags, "--auto-aof-rewrite-percentage", 0], /Ready to/);
    const args = [BIN, "worker", "--cluster", url, "--concurrency", slots];
    const workerProcesses = await Promise.all(
      Array.from({ length: workers }, () => launch(running, process.execPath, args, /waiting/)),
    );
    const workersCpu = () => workerProcesses.reduce((sum, worker) => sum + cpuSeconds(worker), 0);
    client = new Redis(port, "127.0.0.1");
    const field = async (name) => Number(new RegExp(`^${name}:(\\d+)`, "m").exec(await client.info())[1]);
    const [idleMemory, idleCpu] = [await field("used_memory"), workersCpu()];
    return await withGenerated({ pages, delayMs, hosts: HOSTS }, async (site) => {
      const run = await measure(sitetrie(...crawlOf(site, db), "--cluster", url));
      const { requests, distinct, mostOpen, firstAt, lastAt } = await site.tally();
      insist(requests === pages && distinct === pages, `${requests} requests for ${distinct} of ${pages} pages`);
      insist(mostOpen <= workers * slots, `${mostOpen} requests were in flight`);
      return {
        rate: (1000 * pages) / (lastAt - firstAt + delayMs),
        brokerCpu: (1e6 * cpuSeconds(broker)) / pages,
        memory: ((await field("used_memory_peak")) - idleMemory) / pages,
        traffic: ((await field("total_net_input_bytes")) + (await field("total_net_output_bytes"))) / pages,
        log: (await field("aof_current_size")) / pages,
        workerCpu: (1e6 * (workersCpu() - idleCpu)) / pages,
        collectorCpu: (1e6 * run.cpu) / pages,
        collectorMb: run.mb,
        file: statSync(db).size / pages,
      };
    });
  } finally {
    client?.disconnect();
    await Promise.all(running.map((child) => child.kill("SIGKILL") && once(child, "exit")));
  }
}

const ROWS = {
  rate: "pages per second, first to last request",
  brokerCpu: "broker: CPU, µs per URL",
  memory: "broker: peak memory, bytes per URL",
  traffic: "broker: network, bytes per URL",
  log: "broker: log, bytes per URL",
  workerCpu: "workers: CPU, µs per URL",
  collectorCpu: "collector: CPU, µs per URL",
  collectorMb: "collector: peak MB",
  file: "crawl file, bytes per URL",
};

export async function run() {
  need("redis-server");
  const capped = (workers) => () =>
    crawlOnce({ pages: workers * PAGES_PER_WORKER, delayMs: DELAY_MS, workers, slots: SLOTS });
  const results = await alternate(3, { "1 worker": capped(1), "2 workers": capped(2), "4 workers": capped(4) });
  const flatOut = (pages) => crawlOnce({ pages, delayMs: 0, workers: 1, slots: FLAT_OUT_SLOTS });
  const fewer = await flatOut(FEWER_PAGES);
  results["flat out"] = await flatOut(FLAT_OUT_PAGES);
  const local = await localCpu(FLAT_OUT_PAGES);
  const rows = Object.entries(ROWS).map(([key, name]) => [
    name,
    ...Object.values(results).map((one) => one[key].toFixed(0)),
  ]);
  console.log(
    `${DELAY_MS} ms per response; ${PAGES_PER_WORKER} pages and ${SLOTS} requests in flight per worker; median of 3.`,
  );
  console.log(`Flat out: ${FLAT_OUT_PAGES} pages without delay, 1 worker with ${FLAT_OUT_SLOTS} in flight, one run.\n`);
  table([["", ...Object.keys(results)], ...rows]);
  verdict("4 workers against 1", results["4 workers"].rate / results["1 worker"].rate, { least: 3.4, unit: "×" });
  const { collectorCpu } = results["flat out"];
  verdict("the collector's CPU for each URL, flat out", collectorCpu, { most: 85, unit: " µs" });
  console.log(
    `That is ${(collectorCpu / local).toFixed(2)}× the ${local.toFixed(0)} µs of a local crawl of the same site.`,
  );
  const bytes = ((results["flat out"].collectorMb - fewer.collectorMb) * 2 ** 20) / (FLAT_OUT_PAGES - FEWER_PAGES);
  verdict(`the collector's memory for each page beyond ${FEWER_PAGES}`, bytes, { most: 100, unit: " bytes" });
}
