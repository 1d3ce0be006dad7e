// Each failure of the file system gets its own cause and remedy. A script that runs before the command injects those
// that need another operating system or a network folder.
import { chmodSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { crawl } from "sitetrie";
import { describe, expect, test } from "vitest";
import { BIN, ROOT, scratch, sitetrie, start } from "../support/site.js";

const SITE = join(ROOT, "examples/site");

function runAfter(script, args, cwd) {
  const preload = join(scratch(), "preload.cjs");
  writeFileSync(preload, `const fs = require("node:fs"); ${script}`);
  return start(process.execPath, ["-r", preload, BIN, ...args], { cwd });
}

const throwing = (fields) => `throw Object.assign(new Error("injected"), ${JSON.stringify(fields)});`;

/** Supplies a `node:sqlite` that fails with an extended result code on every statement that matches. */
const failingSql = (pattern, errcode) => `
  const addOn = require("node:module").createRequire(${JSON.stringify(BIN)})("@photostructure/sqlite");
  class DatabaseSync extends addOn.DatabaseSync {
    exec(sql) {
      if (${pattern}.test(sql)) ${throwing({ errcode })}
      return super.exec(sql);
    }
  }
  process.getBuiltinModule = () => ({ DatabaseSync });`;

function expectFailure({ code, stderr }, expectedCode, message) {
  expect([code, stderr]).toEqual([expectedCode, expect.stringMatching(message)]);
  expect(/free some space/i.test(stderr)).toBe(stderr.includes("the disk is full"));
}

describe("the output file", () => {
  test.each([
    [{ code: "EBUSY" }, /is locked.* Close the program that has it open/],
    [{ code: "EPERM" }, /is locked or protected/],
    [{ code: "EACCES" }, /permission was denied/],
    [{ code: "EROFS" }, /file system is read-only/],
    [{ code: "ENOSPC" }, /the disk is full/],
    [{ code: "UNKNOWN", errno: -constants.errno.EDQUOT }, /quota is used up/],
    [{ code: "UNKNOWN", errno: -constants.errno.ESTALE }, /network folder is not connected/],
    [{ code: "EXDEV" }, /injected\. Check the file and its disk/],
  ])("stays as it was after %j, and the error says why", async (fields, message) => {
    const cwd = scratch();
    writeFileSync(join(cwd, "out.csv"), "old");
    const run = await runAfter(`fs.renameSync = () => { ${throwing(fields)} };`, [SITE, "-o", "out.csv"], cwd);
    expectFailure(run, 3, message);
    expect([readdirSync(cwd), readFileSync(join(cwd, "out.csv"), "utf8")]).toEqual([["out.csv"], "old"]);
  });

  test.runIf(existsSync("/dev/full"))("is reported as full, as a device and as stdout", async () => {
    expectFailure(await sitetrie([SITE, "-o", "/dev/full"]), 3, /Cannot write \/dev\/full: the disk is full/);
    const redirected = await start("sh", ["-c", '"$@" >/dev/full', "-", process.execPath, BIN, SITE]);
    expectFailure(redirected, 3, /Cannot write the output: the disk is full/);
  });

  test("keeps its mode on a file system that refuses chmod", async () => {
    const file = join(scratch(), "out.csv");
    writeFileSync(file, "old");
    chmodSync(file, 0o600);
    const run = await runAfter(`fs.fchmodSync = () => { ${throwing({ code: "EPERM" })} };`, [SITE, "-o", file]);
    expect([run.code, statSync(file).mode & 0o777]).toEqual([0, 0o600]);
    expect(readFileSync(file, "utf8")).toMatch("roadmap.html");
  });

  test("may have the longest possible name, and may be saved twice at once", async () => {
    const [folder, name] = [scratch(), `a${"é".repeat(125)}.csv`];
    const site = await crawl(SITE);
    await Promise.all([site.save(join(folder, name)), site.save(join(folder, name))]);
    site.close();
    expect(readdirSync(folder)).toEqual([name]);
    expect(readFileSync(join(folder, name), "utf8")).toBe((await sitetrie([SITE, "-f", "csv"])).stdout);
  });

  test("is cleared of the .part files of killed runs, and of no others", async () => {
    const cwd = scratch();
    const args = [SITE, "-o", "out.csv"];
    const killed = runAfter(`fs.renameSync = () => process.kill(process.pid, "SIGKILL");`, args, cwd);
    await killed;
    expect(readdirSync(cwd)).toEqual([expect.stringMatching(/^out\.csv.*\.part$/)]);
    const { pid } = killed.child;
    const others = [`out.csv.${pid}.part`, `out.csv-sitetrie-${process.pid}-a.part`, `b.csv-sitetrie-${pid}-a.part`];
    for (const name of others) writeFileSync(join(cwd, name), "");
    // In a container, the killed run had the same process id as this one.
    const samePid = `const name = "out.csv-sitetrie-" + process.pid + "-a.part";
      fs.writeFileSync(name, ""); fs.utimesSync(name, 1, 1);`;
    expect((await runAfter(samePid, args, cwd)).code).toBe(0);
    expect(readdirSync(cwd).sort()).toEqual(["out.csv", ...others].sort());
  });
});

test.each(["-o", "--db"])("a path that cannot be used is refused with its cause, for %s", async (flag) => {
  const cwd = scratch();
  writeFileSync(join(cwd, "file"), "");
  symlinkSync("loop", join(cwd, "loop"));
  const cases = [
    ["missing/out", /The folder of missing\/out does not exist/],
    ["file/out", /a part of its path is not a folder/],
    ["loop/out", /a loop of symbolic links/],
    ["a".repeat(300), /its name is too long/],
  ];
  for (const [path, message] of cases) expectFailure(await sitetrie([SITE, flag, path], { cwd }), 2, message);
});

describe("the crawl file", () => {
  const args = [SITE, "--db", "site.db"];

  test.each([
    ["FULL", 13, /the disk is full/],
    ["IOERR_SHMMAP", 5386, /network folders.* Keep the crawl file on a local disk/],
    ["IOERR_WRITE", 778, /refused a write.*ulimit -f/],
    ["IOERR_FSYNC", 1034, /the disk or the network folder has failed/],
    ["BUSY", 5, /it is locked/],
    ["READONLY", 8, /Check the permissions/],
    ["NOMEM", 7, /not enough memory/],
  ])(
    "is not left behind if its first commit fails with SQLITE_%s, and the error says why",
    async (_, code, message) => {
      const cwd = scratch();
      expectFailure(await runAfter(failingSql(/BEGIN IMMEDIATE/, code), args, cwd), 3, message);
      expect(readdirSync(cwd)).toEqual([]);
    },
  );

  test("is left out of WAL mode in a folder without shared memory", async () => {
    const cwd = scratch();
    await sitetrie([...args, "--max-pages", "2"], { cwd });
    const needsSharedMemory = /BEGIN IMMEDIATE|^(?!.*EXCLUSIVE).*journal_mode = DELETE/;
    expectFailure(await runAfter(failingSql(needsSharedMemory, 5386), args, cwd), 3, /network folders/);
    // This byte of the header is 2 in WAL mode.
    expect(readFileSync(join(cwd, "site.db"))[18]).toBe(1);
    expect((await sitetrie(args, { cwd })).stdout).toBe((await sitetrie([SITE])).stdout);
  });

  test("in a folder without locks is not mistaken for that of another crawl", async () => {
    expectFailure(await runAfter(failingSql(/BEGIN EXCLUSIVE/, 5), args, scratch()), 2, /lacks the locks/);
  });

  test("gets the system's cause, which SQLite hides", async () => {
    const script = `${failingSql(/BEGIN IMMEDIATE/, 778)}
      fs.writeFileSync = () => { ${throwing({ errno: -constants.errno.EDQUOT })} };`;
    expectFailure(await runAfter(script, args, scratch()), 3, /Cannot write site.db: your disk quota is used up/);
  });

  test("is not called damaged when its disk fails", async () => {
    const cwd = scratch();
    await sitetrie(args, { cwd });
    const run = await runAfter(failingSql(/busy_timeout/, 266), ["export", "site.db"], cwd);
    expectFailure(run, 2, /Cannot open site.db: the disk or the network folder has failed/);
  });
});
