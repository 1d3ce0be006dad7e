import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BIN, PACKAGE, parseLines, scratch, serve, sitetrie, start, web } from "../support/site.js";

const SIX = {
  "/1": ["2", "3", "4"],
  "/2": ["1"],
  "/3": ["1", "2"],
  "/4": ["5", "6"],
  "/5": ["4", "2"],
  "/6": ["1", "5"],
};

test("prints the link tree, and its size on stderr; the scheme may be left out", async () => {
  const site = await serve(SIX);
  const run = await sitetrie([`site.test:${site.port}/1`, "--resolve", "site.test=127.0.0.1"]);
  expect(run.stdout).toBe(`http://site.test:${site.port}/1  (3 links)
├── /2  (1 link)
├── /3  (2 links)
└── /4  (2 links)
    ├── /5  (2 links)
    └── /6  (2 links)
6 nodes, 12 links
`);
  expect(run.stderr).toMatch(/^6 nodes \(6 ok\), 12 links, 6 visited in [\d.]+ s\n$/);
  expect(run.code).toBe(0);
});

test("--version and --help", async () => {
  expect(await sitetrie(["--version"])).toEqual({ code: 0, stdout: `${PACKAGE.version}\n`, stderr: "" });
  const { code, stdout } = await sitetrie(["--help"]);
  const lines = stdout.split("\n");
  expect([code, lines.length <= 24, lines.filter((line) => line.length > 80)]).toEqual([0, true, []]);
  const commands = [...stdout.matchAll(/^ {2}(?!sitetrie)(\w+)/gm)].map(([, name]) => name);
  expect(commands).toHaveLength(11);
  const helps = await Promise.all(commands.map((name) => sitetrie(["help", name])));
  for (const help of helps)
    expect(help).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Usage:.*Examples?:/s) });
  expect(helps[commands.indexOf("check")].stdout).toMatch(/\n {2}--fix .*explains:.*\s--render,/s);
  expect(helps[commands.indexOf("export")].stdout).toMatch(/What to write:\n {2}--include/);
  expect(helps[commands.indexOf("export")].stdout).not.toMatch("--verbose");
});

test("-o selects the format, and export gives the same output without the server", async () => {
  const site = await serve(SIX);
  const cwd = scratch();
  const run = await sitetrie([`${site.origin}/1`, "--db", "site.db", "-o", "site.jsonl", "-q"], { cwd });
  expect(run).toEqual({ code: 0, stdout: "", stderr: "" });
  site.close();
  const exported = await sitetrie(["export", "site.db", "--format", "jsonl"], { cwd });
  expect(parseLines(exported.stdout)).toHaveLength(6);
  expect(exported.stdout).toBe(readFileSync(join(cwd, "site.jsonl"), "utf8"));
  expect(readdirSync(cwd).sort()).toEqual(["site.db", "site.jsonl"]);
});

test("the output is byte-identical at any concurrency and on any number of threads", async () => {
  const site = await serve(web(1500, 3));
  const outputs = [];
  for (const [concurrency, threads] of [
    ["1", "1"],
    ["32", "1"],
    ["32", "2"],
  ]) {
    site.log.length = 0;
    outputs.push(
      (await sitetrie([site.origin, "-f", "jsonl", "--concurrency", concurrency, "--threads", threads])).stdout,
    );
    expect([site.log.length, new Set(site.log).size]).toEqual([1500, 1500]);
  }
  expect(new Set(outputs).size).toBe(1);
});

test.each([
  [["URL", "--max-page", "3"], /unknown option '--max-page'. Did you mean .*--max-pages\?/],
  [["URL", "--depth", "deep"], /--depth must be a whole number from 0 up, not "deep"/],
  [["URL", "--timeout", "soon"], /--timeout must be a time/],
  [["URL", "--exclude", "docs"], /--exclude must be a glob that starts with/],
  [["URL", "--format", "pdf"], /no format "pdf"/],
  [["URL", "-o", "site.pdf"], /extension of site.pdf names no format/],
  [["URL", "-o", "nowhere/site.dot"], /folder of nowhere\/site.dot does not exist/],
  [["URL", "--db", "a.db", "-o", "a.db", "-f", "list"], /would replace it/],
  [["URL", "--db", "notes.md"], /notes.md is not a crawl file/],
  [["ftp://user:secret@site.test/"], /"ftp:\/\/site.test\/": it is not an http or https URL/],
  [["exprot"], /not an http or https URL/],
  [[], /no start URL/],
  [["export"], /missing required argument/],
  [["export", "missing.db"], /no crawl at missing.db/],
  [["export", "notes.md"], /not a crawl file/],
])("wrong usage gets one line, exit 2 and no request: %j", async (args, message) => {
  const site = await serve(SIX);
  const cwd = scratch();
  writeFileSync(join(cwd, "notes.md"), "mine");
  const run = await sitetrie(
    args.map((arg) => (arg === "URL" ? `${site.origin}/1` : arg)),
    { cwd },
  );
  expect(run).toMatchObject({ code: 2, stdout: "", stderr: expect.stringMatching(/^sitetrie: .*\n$/) });
  expect(run.stderr).toMatch(message);
  expect([site.log, readdirSync(cwd), readFileSync(join(cwd, "notes.md"), "utf8")]).toEqual([[], ["notes.md"], "mine"]);
});

test("a broken start URL exits with 3, leaves no crawl file, and keeps the earlier output", async () => {
  const site = await serve({});
  const cwd = scratch();
  writeFileSync(join(cwd, "site.jsonl"), "earlier");
  const run = await sitetrie([site.origin, "--db", "site.db", "-o", "site.jsonl"], { cwd });
  expect(run).toMatchObject({ code: 3, stderr: expect.stringContaining("the server returned 404") });
  expect([existsSync(join(cwd, "site.db")), readFileSync(join(cwd, "site.jsonl"), "utf8")]).toEqual([false, "earlier"]);
});

test("| head ends quietly", async () => {
  const site = await serve({ "/": Array.from({ length: 900 }, (_, i) => `mailto:${i}@${"x".repeat(2000)}`) });
  const run = await start("bash", ["-c", 'set -o pipefail; "$@" | head -n 1', "-", process.execPath, BIN, site.origin]);
  expect(run).toEqual({ code: 0, stdout: `${site.origin}/  (900 links)\n`, stderr: "" });
});

// `script` of util-linux gives the command a terminal.
test.runIf(process.platform === "linux").each([
  ["", true],
  ["1", false],
])("on a terminal the progress line shows pages, queue, rate and errors; NO_COLOR=%j", async (NO_COLOR, colored) => {
  const late = () => new Promise((resolve) => setTimeout(resolve, 700, []));
  const site = await serve({ "/": ["/gone", "/late"], "/late": late });
  const line = `"${process.execPath}" "${BIN}" ${site.origin}`;
  const { stdout } = await start("script", ["-qec", line, "/dev/null"], { env: { NO_COLOR, TERM: "xterm" } });
  expect(stdout).toMatch(/2 pages {2}1 queued {2}[\d.]+\/s {2}\S*1 error/);
  expect(/\[\d+m/.test(stdout)).toBe(colored);
});
