// Whatever outage strikes, and whether or not the crawl is killed in it, the same command ends with the undisturbed output.
import { join } from "node:path";
import { expect, test } from "vitest";
import { startBroker, startWorkers, withBroker } from "../support/cluster.js";
import { chain, fragileSite, OUTAGES, range } from "../support/outages.js";
import { scratch, seeded, sitetrie, until, web } from "../support/site.js";

const KINDS = Object.keys(OUTAGES);

async function survivesOutage(seed, more = []) {
  const pick = seeded(seed * 7919);
  const size = 20 + pick(60);
  const pages = pick(3) === 0 ? chain(size) : web(size, seed);
  // These failures are real, and must stay.
  pages["/"].push("/always-500", "/members", "/missing");
  Object.assign(pages, { "/always-500": { status: 500 }, "/members": { status: 403 } });
  const site = await fragileSite(pages);
  const expected = await sitetrie([site.origin, "-f", "jsonl", "--retries", "0"]);

  const retries = String(pick(2));
  const args = [
    site.origin,
    "-f",
    "jsonl",
    "--db",
    join(scratch(), "site.db"),
    "--retries",
    retries,
    "--outage-wait",
    "600ms",
    ...more,
  ];
  site.failAfter(2 + pick(size), KINDS[pick(KINDS.length)], [400, 900, Infinity][pick(3)]);
  const first = sitetrie(args);
  const kill = seed % 2 === 1;
  if (kill) {
    const afterMs = pick(600);
    await until(() => performance.now() > site.downAt + afterMs);
    first.child.kill("SIGKILL");
  }
  const { code, stdout } = await first;
  if (code === 0) expect(stdout).toBe(expected.stdout);
  else expect([3, "SIGKILL"]).toContain(code);
  await until(() => performance.now() > site.downAt + 400);
  site.recover();
  expect(await sitetrie(args)).toMatchObject({ code: 0, stdout: expected.stdout });
}

const seeds = (count) => range(Number(process.env.SITETRIE_ROUNDS ?? count), (at) => at + 1);

test.each(seeds(8))("a local crawl, with seed %i", (seed) => survivesOutage(seed));

withBroker("a cluster", () => {
  test.each(seeds(4))("with seed %i", async (seed) => {
    const broker = await startBroker();
    await startWorkers(2, broker.url);
    await survivesOutage(100 + seed, ["--cluster", broker.url, "--lease", "1s"]);
  });
});
