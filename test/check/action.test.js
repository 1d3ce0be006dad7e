import { chmodSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { folder } from "../support/check.js";
import { sarifRun } from "../support/sarif.js";
import { ROOT, scratch, start } from "../support/site.js";

const read = (...path) => readFileSync(join(...path), "utf8");
const { inputs, runs } = parse(read(ROOT, "action.yml"));

/** Runs the last step as the runner does. */
async function act(cwd, values, actionPath = ROOT) {
  const step = runs.steps.at(-1);
  const fill = (text) => text.replace(/\$\{\{ inputs\.(\S+) }}/, (_, name) => values[name] ?? inputs[name].default);
  const env = Object.fromEntries(Object.entries(step.env).map(([name, value]) => [name, fill(value)]));
  const temp = folder({ summary: "" });
  Object.assign(env, { GITHUB_ACTION_PATH: actionPath, RUNNER_TEMP: temp, GITHUB_STEP_SUMMARY: join(temp, "summary") });
  const result = await start("bash", ["-eo", "pipefail", "-c", step.run], { cwd, env });
  return { ...result, summary: read(temp, "summary") };
}

test("the annotations, the files, the summary and the exit code agree", async () => {
  const links = ["https://site.test/gone", "a.pdf", "b.zip", "api/x", "known"];
  const cwd = dirname(folder({ "index.html": links }, join(scratch(), "my site")));
  folder({ "known.jsonl": '{"problem":"broken","url":"http://h/known","page":"http://h/"}' }, cwd);
  const [failed, accepted, warned, wrong] = await Promise.all([
    act(cwd, {
      site: "my site",
      "base-url": "https://site.test/",
      ignore: "*.pdf\n/api/**\n",
      baseline: "known.jsonl",
      sarif: "links.sarif",
      junit: "links.xml",
      args: "--threads 1\n--ignore *.zip --db kept.db",
    }),
    act(cwd, { site: "my site", accept: "404,timeout", summary: "false" }),
    act(cwd, { site: "my site", "fail-on": "fragment" }),
    act(cwd, { site: "my site", host: "nowhere" }),
  ]);
  expect([failed, accepted, warned, wrong].map(({ code }) => code)).toEqual([1, 0, 0, 2]);
  expect(failed.stdout.match(/^::error file=my site/gm)).toHaveLength(1);
  expect(sarifRun(read(cwd, "links.sarif")).results).toHaveLength(1);
  expect(read(cwd, "links.xml")).toContain('failures="1"');
  expect(read(cwd, "kept.db")).toMatch(/^SQLite/);
  expect(failed.summary).toContain("| Broken link | error | 1 |");
  expect(warned.summary).toContain("| Broken link | error | 4 |");
  expect([accepted.summary, wrong.summary]).toEqual(["", ""]);
});

test("each input reaches the command as it was written, with path conversion off", async () => {
  const echo = "console.log(JSON.stringify([process.env.MSYS_NO_PATHCONV, ...process.argv.slice(2)]))";
  const stub = folder({ "dist/sitetrie.cjs": echo });
  const values = {
    source: "my sources",
    host: "netlify",
    "no-descend": "/docs/**",
    cache: "-links.cache",
    "max-age": "7d",
    "host-header": 'a.test=X-Key: $(echo a) `echo b` "c" \\d',
    "fail-on": "broken,moved",
  };
  const switches = ["markdown", "external", "external-fragments", "moved"];
  const on = Object.fromEntries(switches.map((name) => [name, "true"]));
  const { stdout } = await act(stub, { ...values, ...on, site: "README.md\nmy docs\n" }, stub);
  const [noConversion, ...args] = JSON.parse(stdout);
  expect(noConversion).toBe("1");
  expect(args).toEqual(expect.arrayContaining(Object.entries(values).map(([name, value]) => `--${name}=${value}`)));
  expect(args).toEqual(expect.arrayContaining(switches.map((name) => `--${name}`)));
  expect(args.slice(-3)).toEqual(["--", "README.md", "my docs"]);
  for (const step of runs.steps) expect(step.run).not.toContain("${{");
});

test.each([
  ["v18.20.4", 2],
  ["v20.18.3", 2],
  ["v20.19.0", 0],
  ["v21.7.3", 2],
  ["v22.11.0", 2],
  ["v22.12.0", 0],
  ["v24.0.0", 0],
  ["", 2],
])("Node.js %j ends the first step with %i", async (version, expected) => {
  const bin = folder({ node: `#!/bin/sh\necho ${version}` });
  chmodSync(join(bin, "node"), 0o755);
  const env = { PATH: `${bin}:${process.env.PATH}` };
  const { code, stdout } = await start("bash", ["-eo", "pipefail", "-c", runs.steps[0].run], { env });
  expect(code).toBe(expected);
  expect(stdout.includes(JSON.parse(read(ROOT, "package.json")).engines.node)).toBe(expected !== 0);
});
