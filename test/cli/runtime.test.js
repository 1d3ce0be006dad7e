// These tests imitate other runtimes and systems with a script that runs before the command.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { transformSync } from "esbuild";
import { expect, test } from "vitest";
import { BIN, ROOT, scratch, serve, sitetrie, start, until, web } from "../support/site.js";

function runAfter(script, args) {
  const preload = join(scratch(), "preload.cjs");
  writeFileSync(preload, script);
  return start(process.execPath, ["-r", preload, BIN, ...args]);
}

const setVersion = (name, value) => `Object.defineProperty(process.versions, "${name}", { value: "${value}" });`;

test.each([
  ["Node", ["12.22.6", "18.20.5", "20.18.3", "21.7.3", "22.11.0"], ["20.19.0", "22.12.0", "23.0.0"], "Node 20.19"],
  ["Bun", ["1.3.14"], ["1.4.0", "2.0.0"], "Bun 1.4"],
])("an old %s gets one line that names the version needed", async (name, tooOld, supported, needed) => {
  const runOn = (version) => runAfter(setVersion(name.toLowerCase(), version), ["--version"]);
  for (const version of tooOld) {
    const line = new RegExp(`^sitetrie: ${name} ${version} is too old\\. .*${needed}.*\\n$`);
    expect(await runOn(version)).toEqual({ code: 3, stdout: "", stderr: expect.stringMatching(line) });
  }
  for (const version of supported) expect(await runOn(version)).toMatchObject({ code: 0, stderr: "" });
});

test("the entry point has no syntax or module name that Node 12 lacks", () => {
  const source = readFileSync(BIN, "utf8");
  expect(transformSync(source, { target: "node12" }).code).toBe(transformSync(source).code);
  expect(source).not.toMatch('"node:');
});

test("a crawl works without eventLoopUtilization, which Bun lacks", async () => {
  const { origin } = await serve(web(50, 1));
  const run = await runAfter("performance.eventLoopUtilization = undefined;", [origin]);
  expect(run).toMatchObject({ code: 0, stdout: (await sitetrie([origin])).stdout });
});

const OLD_GLIBC = `${setVersion("node", "22.13.0")}
  process.dlopen = () => { throw new Error("libm.so.6: version GLIBC_2.29 not found"); };`;

test("without a usable SQLite, the error names the cause and the way out", async () => {
  const { origin } = await serve({ "/": [] });
  const script = `${OLD_GLIBC} process.getBuiltinModule = () => undefined;`;
  const stderr = expect.stringMatching(/^sitetrie: Cannot load the SQLite add-on: .*GLIBC_2.29.* Use Node 22.13 .*\n$/);
  for (const flags of [[], ["--db", join(scratch(), "site.db")]]) {
    expect(await runAfter(script, [origin, ...flags])).toMatchObject({ code: 3, stderr });
  }
});

test("node:sqlite is preferred to the add-on, and is used without its warning", async () => {
  const { origin } = await serve({ "/": [] });
  // Node 20 has no node:sqlite, so the add-on stands in for it.
  const script = `const addOn = require("node:module").createRequire(${JSON.stringify(BIN)});
    const standIn = addOn("@photostructure/sqlite");
    for (const file in require.cache) delete require.cache[file];
    ${OLD_GLIBC}
    process.getBuiltinModule = () => {
      process.emitWarning("SQLite is an experimental feature");
      setImmediate(() => process.emitWarning("A later warning"));
      return standIn;
    };`;
  const { code, stdout, stderr } = await runAfter(script, [origin, "-q", "-f", "list"]);
  expect([code, stdout]).toEqual([0, `${origin}/\n`]);
  expect(stderr).toMatch("A later warning");
  expect(stderr).not.toMatch("experimental");
});

test.runIf(process.getBuiltinModule("node:sqlite"))("a thread may be terminated while it reads a crawl", async () => {
  const folder = scratch();
  writeFileSync(
    join(folder, "main.mjs"),
    `import { once } from "node:events";
    import { isMainThread, parentPort, Worker } from "node:worker_threads";
    import { crawl } from ${JSON.stringify(join(ROOT, "dist/index.js"))};
    for (let round = 0; isMainThread && round < 8; round++) {
      const worker = new Worker(new URL(import.meta.url));
      await once(worker, "message");
      await worker.terminate();
    }
    if (!isMainThread) {
      const site = await crawl(${JSON.stringify(join(ROOT, "examples/site"))}, { facts: true });
      for (;;) parentPort.postMessage([...site.nodes()].length);
    }`,
  );
  expect(await start(process.execPath, [join(folder, "main.mjs")])).toMatchObject({ code: 0, stderr: "" });
});

test.runIf(process.platform !== "win32")("SIGHUP interrupts a crawl, even if it comes twice", async () => {
  const db = join(scratch(), "site.db");
  const { origin } = await serve({ "/": ["/a"], "/a": () => run.child.kill("SIGHUP") && null });
  // The second signal is sent once the first has been handled.
  const script = `process.once("SIGHUP", () => process.nextTick(process.kill, process.pid, "SIGHUP"));`;
  const run = runAfter(script, [origin, "--db", db]);
  expect(await run).toMatchObject({ code: 130, stderr: expect.stringContaining("Run the same command to resume") });
  expect((await sitetrie(["export", db])).stdout).toMatch(/\/a {2}\(pending\)/);
});

test.runIf(process.platform === "linux")("closing the terminal ends a crawl with exit 130", async () => {
  const status = join(scratch(), "status");
  // Killing `script` closes the terminal that it made. The shell survives, and passes on the signal as a login shell does.
  const { origin } = await serve({ "/": () => terminal.child.kill("SIGKILL") && null });
  const command = `trap 'kill -HUP $!' HUP; "$NODE" "$BIN" ${origin} & wait $!; wait $!; echo $? >"$STATUS"`;
  const env = { SHELL: "/bin/sh", NODE: process.execPath, BIN, STATUS: status };
  const terminal = start("script", ["-qc", command, "/dev/null"], { env });
  expect(await until(() => existsSync(status) && readFileSync(status, "utf8"))).toBe("130\n");
});

test("a check of Markdown loads no module for threads or programs, and runs the listeners of an exit", async () => {
  const readme = join(scratch(), "README.md");
  writeFileSync(readme, "# A\n\n[a](#a)\n");
  const script = `const loaded = () => process.moduleLoadList.filter((name) => / (child_process|worker_threads|tls)$/.test(name));
process.once("beforeExit", () => setImmediate(() => console.log("flushed")));
process.on("exit", () => console.log(loaded()));`;
  const { code, stdout } = await runAfter(script, ["check", readme]);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/flushed\n\[\]\n$/)]);
});

test("a check of a small folder needs no SQLite", async () => {
  const readme = join(scratch(), "README.md");
  writeFileSync(readme, "# A\n\n[a](#a) [b](#b)");
  const run = await runAfter("process.getBuiltinModule = () => { throw new Error(); };", ["check", readme]);
  expect(run).toMatchObject({ code: 1, stdout: expect.stringContaining("1 missing fragment among 2 links") });
});
