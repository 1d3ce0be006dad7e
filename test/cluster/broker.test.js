import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crawl, runWorker } from "sitetrie";
import { expect, test } from "vitest";
import {
  freePort,
  jsonl,
  pausingSite,
  startBroker,
  startCollector,
  startWorker,
  startWorkers,
  withBroker,
} from "../support/cluster.js";
import { certificate } from "../support/http.js";
import { BIN, scratch, serve, sitetrie, start, until, web } from "../support/site.js";

/** Checks that both the collector and a worker refuse an address with this message. */
async function expectRefusal(url, message, options) {
  const { origin } = await serve({});
  const runs = await Promise.all([origin, "worker"].map((what) => sitetrie([what, "--cluster", url], options)));
  for (const run of runs) {
    expect(run).toMatchObject({ code: 3, stderr: expect.stringMatching(message) });
    expect(run.stderr).not.toMatch("hunter");
  }
}

test("a broker that cannot be reached is named, without its password", async () => {
  const port = await freePort();
  await expectRefusal(
    `redis://:hunter2@127.0.0.1:${port}`,
    `broker at redis://127.0.0.1:${port}: connect ECONNREFUSED`,
  );
  await expectRefusal(`redis://:hunter2@127.0.0.1:${(await serve({})).port}`, /Cannot use the broker/);
});

test("rediss:// to a port without TLS is reported as such", async () => {
  await expectRefusal(
    `rediss://:hunter2@127.0.0.1:${(await serve({})).port}`,
    /does not use TLS on that port\. Use redis:/,
  );
});

test("wrong usage is refused before anything connects", async () => {
  const [{ origin }, cluster] = [await serve({}), `redis://127.0.0.1:${await freePort()}`];
  const cases = [
    [[origin, "--cluster", "http://:hunter2@127.0.0.1"], /--cluster must be an address such as redis:\S+ or \S+\.\n$/],
    [[origin, "--lease", "5s"], /Add --cluster/],
    [[origin, "--cluster", cluster, "--threads", "2"], /Give --threads to "sitetrie worker"/],
    [[origin, "--cluster", cluster, "--render", "--no-sandbox"], /Give --no-sandbox to "sitetrie worker"/],
    [[scratch(), "--cluster", cluster], /needs a site on the network/],
    [["worker"], /needs the address of .*--cluster redis:/],
    [["worker", "--cluster", cluster, "--depth", "2"], /unknown option '--depth'/],
  ];
  for (const [args, message] of cases) {
    expect(await sitetrie(args)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  }
  await expect(crawl(origin, { cluster, source: {} })).rejects.toMatchObject({ code: "BAD_OPTION" });
  await expect(runWorker({ cluster, depth: 2 })).rejects.toThrow(/takes depth from each crawl/);
});

test("a worker that is stopped before it has connected exits without an error", async () => {
  const cluster = `redis://127.0.0.1:${await freePort()}`;
  await expect(runWorker({ cluster, signal: AbortSignal.abort() })).resolves.toBeUndefined();
});

test("the broker's client is loaded only for a cluster", async () => {
  const { origin } = await serve({ "/": "home" });
  const spy = join(scratch(), "spy.cjs");
  writeFileSync(spy, `process.on("exit", () => console.error(Object.keys(require.cache).join()))`);
  const loaded = async (...flags) => (await start(process.execPath, ["-r", spy, BIN, origin, ...flags])).stderr;
  expect(await loaded()).not.toMatch("ioredis");
  expect(await loaded("--cluster", `redis://127.0.0.1:${await freePort()}`)).toMatch("ioredis");
});

withBroker("the broker", () => {
  test("is refused when the address names a database that it does not have", async () => {
    const { url } = await startBroker();
    await expectRefusal(`${url}/99`, /has no database with that number/);
  });

  test("may require TLS and a password, which is never printed or stored", async () => {
    const [folder, port] = [scratch(), await freePort()];
    const [cert, key, db] = ["cert.pem", "key.pem", "site.db"].map((name) => join(folder, name));
    const keys = certificate("localhost");
    writeFileSync(cert, keys.cert);
    writeFileSync(key, keys.key);
    const tls = ["--tls-port", port, "--tls-cert-file", cert, "--tls-key-file", key, "--tls-auth-clients", "no"];
    const user = ["--user", "crawler", "on", ">hunter/3", "~sitetrie:*", "&sitetrie:*", "+@all"];
    await startBroker("--requirepass", "hunter@2", ...tls, ...user);
    const env = { NODE_EXTRA_CA_CERTS: cert };
    const url = (login) => `rediss://${login}localhost:${port}`;
    await Promise.all([
      expectRefusal(url(":hunter%402@"), /Cannot trust/),
      expectRefusal(url(""), /requires a password/, { env }),
      expectRefusal(url(":hunter1@"), /rejected the password/, { env }),
    ]);

    const pages = web(20, 1);
    const site = await serve(pages);
    const worker = await startWorker(url(""), { env: { ...env, SITETRIE_CLUSTER_PASSWORD: "hunter@2" } });
    const args = [site.origin, "--db", db, "-v", "-H", "X-Key: hunter4"];
    const { stdout, stderr } = await startCollector({ url: url("crawler:hunter%2F3@") }, args, { env }).done;
    expect(stdout, stderr).toBe(await jsonl(site.origin));
    expect([stderr, (await worker.kill("SIGTERM")).stderr, readFileSync(db, "latin1")].join()).not.toMatch("hunter");
  });

  test("is refused if it evicts keys, and is reported when it is out of memory", async () => {
    const broker = await startBroker("--maxmemory-policy", "allkeys-lru");
    await expectRefusal(broker.url, /evicts keys \(maxmemory-policy allkeys-lru\).*noeviction/);
    await broker.call("CONFIG", "SET", "maxmemory-policy", "noeviction", "maxmemory", "1");
    const { code, stderr } = await startCollector(broker, [(await serve({})).origin]).done;
    expect([code, await broker.call("KEYS", "*")]).toEqual([3, []]);
    expect(stderr).toMatch(/is out of memory/);
  });

  test("with a crawl of another protocol version ends a worker with a clear error", async () => {
    const broker = await startBroker();
    const entry = JSON.stringify({ protocol: 99, leaseMs: 600_000, keepMs: 600_000 });
    await broker.call("HSET", "sitetrie:crawls", "v99-0", `${Date.now()} ${entry}`);
    const { code, stderr } = await sitetrie(["worker", "--cluster", broker.url]);
    expect(code).toBe(3);
    expect(stderr).toMatch(/uses protocol version 99, but this worker uses 2. Install the same release/);
  });

  test("may be a Cluster of three nodes, of which one loses the tail of its log", async () => {
    const nodes = [];
    for (const first of [0, 5461, 10922]) {
      const bus = await freePort();
      const node = await startBroker("--cluster-enabled", "yes", "--cluster-port", bus);
      await node.call("CLUSTER", "ADDSLOTSRANGE", first, first === 10922 ? 16383 : first + 5460);
      await node.call("CLUSTER", "SET-CONFIG-EPOCH", nodes.length + 1);
      for (const other of nodes) await other.call("CLUSTER", "MEET", "127.0.0.1", node.port, bus);
      nodes.push(node);
    }
    for (const node of nodes) await until(async () => /cluster_state:ok/.test(await node.call("CLUSTER", "INFO")));
    const sites = await Promise.all([1, 2, 3].map((seed) => pausingSite(web(60, seed), 20)));
    const hosts = Array.from({ length: 12 }, (_, host) => `h${host}.test`);
    const starts = hosts.map((host, at) => `http://${host}:${sites[at % 3].port}/`);
    const resolve = hosts.map((host) => `${host}=127.0.0.1`);
    await startWorkers(2, nodes[0].url);
    const actual = jsonl(starts, { resolve, cluster: nodes[1].url, lease: "2s" });
    await until(() => sites.every(({ held }) => held.length > 4));
    const sizes = await Promise.all(nodes.map((node) => node.call("DBSIZE")));
    const fullest = nodes[sizes.indexOf(Math.max(...sizes))];
    await fullest.kill();
    fullest.truncateLog(0.7);
    for (const site of sites) site.resume();
    await fullest.start();
    expect(await actual).toBe(await jsonl(starts, { resolve }));
    expect(sizes.filter((size) => size > 0).length).toBeGreaterThan(1);
    expect(await Promise.all(nodes.map((node) => node.call("KEYS", "*")))).toEqual([[], [], []]);
  });
});
