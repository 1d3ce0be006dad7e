// A shortage or a fault on this machine must never become a verdict on a URL.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { needs } from "../../support/needs.js";
import { BIN, parseLines, ROOT, scratch, serve, sitetrie, start, until } from "../../support/site.js";

const linux = process.platform === "linux";
const names = (prefix, count, domain) => Array.from({ length: count }, (_, i) => `${prefix}${i}.${domain}`);

/** Serves `/hub`, which links to each of `hosts` on the same port. */
async function serveHub(hosts, delayMs = 0) {
  const site = await serve((path) =>
    path === "/hub" ? hosts.map((host) => `http://${host}:${site.port}/`) : sleep(delayMs, ""),
  );
  return site;
}

/** Counts the nodes of a run by their reason or state. */
function tally({ stdout }) {
  const counts = {};
  for (const { state, reason = state } of parseLines(stdout)) counts[reason] = (counts[reason] ?? 0) + 1;
  return counts;
}

/** Installs a copy of the package without the given file of dist/ or dependency, and returns its command. */
function installWithout(missing) {
  const folder = scratch();
  cpSync(join(ROOT, "dist"), join(folder, "dist"), { recursive: true });
  cpSync(join(ROOT, "package.json"), join(folder, "package.json"));
  mkdirSync(join(folder, "node_modules"));
  for (const name of readdirSync(join(ROOT, "node_modules"))) {
    if (name !== missing) symlinkSync(join(ROOT, "node_modules", name), join(folder, "node_modules", name));
  }
  rmSync(join(folder, "dist", missing), { force: true });
  return join(folder, "dist/sitetrie.cjs");
}

const ONE_TRY = ["--external", "--retries", "0", "-f", "jsonl"];

needs(linux && spawnSync("cc", ["--version"]).status === 0, "install gcc, on Linux")("DNS lookups", () => {
  /** Starts the command with resolver.c. `lookups()` lists the process id and the name of each lookup so far. */
  function withResolver(args, bin = BIN) {
    const folder = scratch();
    const env = { LD_PRELOAD: join(folder, "resolver.so"), LOOKUP_LOG: join(folder, "log") };
    writeFileSync(env.LOOKUP_LOG, "");
    execFileSync("cc", ["-shared", "-fPIC", "-o", env.LD_PRELOAD, join(import.meta.dirname, "resolver.c"), "-ldl"]);
    const lookups = () => readFileSync(env.LOOKUP_LOG, "utf8").split("\n").filter(Boolean);
    return Object.assign(start(process.execPath, [bin, ...args], { env }), { lookups });
  }
  const isRunning = (line) => {
    const status = `/proc/${Number.parseInt(line, 10)}/status`;
    return existsSync(status) && !readFileSync(status, "utf8").includes("zombie");
  };

  test("one host is looked up once, without a helper process", async () => {
    const site = await serve({ "/": ["/a", "/b"], "/a": [], "/b": [] });
    const run = withResolver([`http://site.test:${site.port}/`, ...ONE_TRY]);
    expect(tally(await run)).toEqual({ ok: 3 });
    expect(run.lookups()).toEqual([`${run.child.pid} site.test`]);
  });

  test("time in the queue does not count, and a stalled lookup holds up neither the others nor the exit", async () => {
    const site = await serveHub([...names("stalled", 70, "test"), ...names("slow", 400, "test"), "missing.test"]);
    const run = withResolver([`${site.origin}/hub`, ...ONE_TRY, "--timeout", "3s"]);
    expect(tally(await run)).toEqual({ ok: 401, timeout: 70, dns: 1 });
    await until(() => !run.lookups().some(isRunning));
  });

  test("worker threads share the helper processes", async () => {
    const site = await serve(async (path) => {
      const step = Number(path.slice(1));
      if (step < 40) return sleep(15, [`/${step + 1}`]);
      return path === "/40" ? names("slow", 20, "test").map((host) => `http://${host}:${site.port}/end`) : "";
    });
    const run = withResolver([`${site.origin}/1`, ...ONE_TRY, "--threads", "2"]);
    expect(tally(await run)).toEqual({ ok: 60 });
    expect(new Set(run.lookups().map((line) => line.split(" ")[0])).size).toBe(1);
  });

  test.each(["SIGINT", "SIGKILL"])("no process outlives %s during a stalled lookup", async (signal) => {
    const site = await serveHub(["stalled.test"]);
    const run = withResolver([`${site.origin}/hub`, ...ONE_TRY, "--timeout", "10m"]);
    await until(() => run.lookups().length > 0);
    run.child.kill(signal);
    expect((await run).code).toBe(signal === "SIGINT" ? 130 : signal);
    await until(() => !run.lookups().some(isRunning));
  });

  test("where no helper can run, the lookups queue in the process and the queue does not count", async () => {
    const site = await serveHub(names("slow", 12, "test"));
    const bin = installWithout("fetch/http/lookup-helper.js");
    expect(tally(await withResolver([`${site.origin}/hub`, ...ONE_TRY, "--timeout", "2s"], bin))).toEqual({ ok: 13 });
  });
});

describe.runIf(linux)("with few file descriptors", () => {
  const limited = (args) => start("sh", ["-c", 'ulimit -n 128; exec "$@"', "sh", process.execPath, ...args]);

  test("every host is reached, and the wait for a socket does not count", async () => {
    const site = await serveHub(names("h", 400, "localhost"), 250);
    expect(tally(await limited([BIN, `${site.origin}/hub`, ...ONE_TRY, "--timeout", "2s"]))).toEqual({ ok: 401 });
  });

  test("threads share the limit, at a concurrency that exceeds it", async () => {
    const site = await serve((path) => (path === "/" ? names("/p", 1500, "html") : sleep(20, "")));
    const run = await limited([BIN, site.origin, ...ONE_TRY, "--concurrency", "200", "--threads", "3"]);
    expect(tally(run), run.stderr).toEqual({ ok: 1501 });
  });

  /** Crawls from a program that takes every descriptor after the first page, and returns them after `heldMs`. */
  async function crawlWhileExhausted(heldMs, timeout) {
    const closing = { connection: "close" };
    const site = await serve({
      "/": { headers: closing, body: '<a href="/a">' },
      "/a": { headers: closing, body: "" },
    });
    const program = `
      import { closeSync, openSync } from "node:fs";
      import { crawl } from "${join(ROOT, "dist/index.js")}";
      const held = [];
      function exhaust() {
        try { for (;;) held.push(openSync("/dev/null")); } catch {}
        setTimeout(() => held.splice(0).forEach((fd) => closeSync(fd)), ${heldMs}).unref();
      }
      const onNode = ({ depth }) => depth === 0 && exhaust();
      await crawl("${site.origin}", { retries: 0, robots: false, timeout: ${timeout}, onNode }).then(
        (site) => console.log([...site.nodes()].map((node) => node.state).join()),
        (error) => console.log(error.code, error.message),
      );`;
    return (await limited(["--input-type=module", "-e", program])).stdout;
  }

  test("a crawl waits while the host program has none to spare, and stops if that lasts", async () => {
    const [brief, lasting] = await Promise.all([crawlWhileExhausted(300, 20_000), crawlWhileExhausted(600_000, 1000)]);
    expect(brief).toBe("ok,ok\n");
    expect(lasting).toMatch(/^LOCAL_ERROR .*EMFILE.*ulimit -n/);
  });
});

describe("a damaged installation stops the crawl under its own name, and the crawl resumes", () => {
  test.each([
    ["scanner.wasm", 1, "Cannot find scanner.wasm"],
    ["packages/entities-decode.cjs", 1, "Cannot load entities/decode"],
    ["packages/entities-decode.cjs", 40, "Cannot load entities/decode"],
    ["worker.cjs", 40, "Cannot find worker.cjs"],
  ])("without %s, after %i pages", async (missing, pages, cause) => {
    // The pages are slow, so that the threads have started when the last one needs the package.
    const site = await serve((path) => {
      const step = Number(path.slice(1));
      if (step > pages) return "";
      return step < pages ? sleep(15, [`/${step + 1}`]) : `<a href="/${step + 1}&period;0">`;
    });
    const args = [`${site.origin}/1`, "--no-robots", "--threads", "1", "-f", "jsonl", "--db", join(scratch(), "a.db")];
    const run = await start(process.execPath, [installWithout(missing), ...args]);
    expect(run).toMatchObject({
      code: 3,
      stderr: expect.stringMatching(`^sitetrie: ${cause}.*nstall sitetrie again.\n$`),
    });
    expect(tally(await sitetrie(args))).toEqual({ ok: pages + 1 });
  });
});
