import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { repeated } from "../support/cluster.js";
import { needs } from "../support/needs.js";
import { parseLines, start } from "../support/site.js";

const RATE = 20;
/** The kernel removes these namespaces, with all their processes, interfaces and rules, when their first process ends. */
const PRIVATE = ["--map-root-user", "--net", "--pid", "--mount-proc", "--fork", "--kill-child"];
const env = { PATH: `${process.env.PATH}:/usr/sbin:/sbin` };
const probe = "redis-server --version && ip link add name hub type bridge && nft add table bridge faults";

const withNamespaces = needs(
  spawnSync("unshare", [...PRIVATE, "sh", "-c", probe], { env }).status === 0,
  "it needs user namespaces, redis-server, nft and ip (on Debian: apt-get install redis-server nftables iproute2)",
);

withNamespaces("a cluster on a network that drops packets", () => {
  test("gives a local crawl's output within the rate limit, when a worker and then the collector are cut off", async () => {
    const scenario = fileURLToPath(new URL("network.js", import.meta.url));
    const { code, stdout, stderr } = await start("unshare", [...PRIVATE, process.execPath, scenario, RATE], {
      env,
      stdio: ["pipe", "pipe", "pipe", "ipc"],
    });
    expect(code, stderr).toBe(0);
    const { cluster, local, requests, lostPath, exits, keys } = JSON.parse(stdout);
    expect(exits, stderr).toEqual({ collector: 0, local: 0 });
    expect(cluster).toBe(local);
    expect(keys).toBe(0);

    const paths = requests.map(({ path }) => path);
    expect(parseLines(cluster).map(({ state }) => state)).toEqual([...new Set(paths)].map(() => "ok"));
    // The worker that returns drops the other URLs that it had leased. Only the one before and after may be in doubt.
    expect(repeated(paths)).toContain(lostPath);
    expect(repeated(paths).length, stderr).toBeLessThanOrEqual(3);

    // A busy machine can delay the one request of each worker, so any period may hold that many more than the rate.
    const excess = requests.flatMap((first, from) =>
      requests.slice(from).map((last, after) => after - (RATE * (last.ms - first.ms)) / 1000),
    );
    expect(excess.reduce((most, one) => Math.max(most, one))).toBeLessThan(3.5);
  });
});
