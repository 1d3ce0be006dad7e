import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { basename, join } from "node:path";
import { crawl, runWorker } from "sitetrie";
import { expect, onTestFinished, test } from "vitest";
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

/** A primary and its replica behind one address. Like a managed service, it moves only new connections. */
async function startReplicated() {
  const primary = await startBroker("--repl-diskless-sync-delay", 0);
  const replica = await startBroker("--replicaof", "127.0.0.1", primary.port);
  await until(async () => /state=online/.test(await primary.call("INFO", "replication")));
  let target = primary;
  const front = createServer((client) => {
    const server = connect(target.port, "127.0.0.1");
    client.on("error", () => {}).on("close", () => server.destroy());
    server.on("error", () => {}).on("close", () => client.destroy());
    client.pipe(server).pipe(client);
  });
  await once(front.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => front.close());
  return {
    url: `redis://127.0.0.1:${front.address().port}`,
    replica,
    async failOver() {
      await primary.call("FAILOVER");
      await until(async () => (await replica.call("ROLE"))[0] === "master");
      target = replica;
    },
  };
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

  test("may evict keys that expire, because no key of a crawl does", async () => {
    const broker = await startBroker("--maxmemory-policy", "volatile-lru");
    const site = await pausingSite(web(40, 1), 20);
    await startWorker(broker.url);
    const collector = startCollector(broker, [site.origin]);
    await until(() => site.held.length > 0);
    expect(await broker.call("INFO", "keyspace")).toMatch(/keys=[1-9]\d*,expires=0,/);
    site.resume();
    expect((await collector.done).stdout).toBe(site.expected);
  });

  test("is refused if it is a Sentinel", async () => {
    const [config, port] = [join(scratch(), "sentinel.conf"), await freePort()];
    writeFileSync(config, `bind 127.0.0.1\nport ${port}\n`);
    const [, program] = /^executable:(.*)\r/m.exec(await (await startBroker()).call("INFO", "server"));
    const sentinel = start(basename(program), [config, "--sentinel"]);
    let log = "";
    sentinel.child.stdout.on("data", (chunk) => {
      log += chunk;
    });
    await until(() => /Sentinel ID/.test(log));
    for (const database of ["", "/1"]) {
      await expectRefusal(`redis://127.0.0.1:${port}${database}`, /is a Sentinel.* Give the address of the primary/);
    }
  });

  test("is refused in one line if it denies INFO, and works once that is granted", async () => {
    const rules = ["on", ">hunter2", "~sitetrie:*", "resetchannels", "&sitetrie:*", "+@all", "-@dangerous"];
    const broker = await startBroker("--user", "crawler", ...rules);
    const url = broker.url.replace("//", "//crawler:hunter2@");
    await expectRefusal(url, /^sitetrie: .* does not allow INFO.* Grant the user \+info.*\n$/);
    await broker.call("ACL", "SETUSER", "crawler", "+info");
    const { origin } = await serve(web(20, 1));
    await startWorker(url);
    expect(await jsonl(origin, { cluster: url })).toBe(await jsonl(origin));
  });

  test("may fail over to its replica, behind one address", async () => {
    const broker = await startReplicated();
    const site = await pausingSite(web(60, 1), 20);
    const worker = await startWorker(broker.url);
    const collector = startCollector(broker, [site.origin, "--lease", "2s"]);
    await until(() => site.held.length > 0);
    await broker.failOver();
    site.resume();
    const { stdout, stderr } = await collector.done;
    expect(stdout, stderr).toBe(site.expected);
    const notes = stderr + (await worker.kill("SIGTERM")).stderr;
    expect(notes).toMatch(/has become a replica.* is back/s);
    expect(notes).not.toMatch("Warning");
    expect(await broker.replica.call("KEYS", "*")).toEqual([]);
  });

  test("is reported as a replica if its address never leads to the new primary", async () => {
    const broker = await startBroker();
    const collector = startCollector(broker, [(await serve({})).origin, "--lease", "100ms"]);
    await until(async () => (await broker.call("EXISTS", "sitetrie:crawls")) === 1);
    await broker.call("REPLICAOF", "127.0.0.1", await freePort());
    expect(await collector.done).toMatchObject({
      code: 3,
      stderr: expect.stringMatching(/has had no primary for .* Give the address of the new primary/),
    });
  });

  test("with a crawl of another protocol version ends a worker with a clear error", async () => {
    const broker = await startBroker();
    const entry = JSON.stringify({ protocol: 99, leaseMs: 600_000, keepMs: 600_000 });
    await broker.call("HSET", "sitetrie:crawls", "v99-0", `${Date.now()} ${entry}`);
    const { code, stderr } = await sitetrie(["worker", "--cluster", broker.url]);
    expect(code).toBe(3);
    expect(stderr).toMatch(/uses protocol version 99, but this worker uses 6. Install the same release/);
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
