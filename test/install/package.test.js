// Installs the package as users do, so it needs the npm registry or its cache: `npm test` leaves it out.
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { startEngine } from "../support/cluster.js";
import { ROOT, scratch, serve, start, web } from "../support/site.js";

async function output(program, args, options, expectedCode = 0) {
  const { code, stdout, stderr } = await start(program, args, options);
  expect(code, stderr).toBe(expectedCode);
  return stdout;
}

/** A PATH with no compiler, make or Python on it. */
async function barePath() {
  const folder = scratch();
  for (const name of ["node", "npm", "git", "sh", "env", "sed", "basename", "uname"]) {
    symlinkSync((await output("sh", ["-c", `command -v ${name}`])).trim(), join(folder, name));
  }
  return folder;
}

async function tarball() {
  const folder = scratch();
  await output("npm", ["pack", "--pack-destination", folder], { cwd: ROOT });
  const file = join(folder, readdirSync(folder)[0]);
  await output("npx", ["publint", "--strict", file], { cwd: ROOT });
  return file;
}

const PROGRAM = `
import { crawl, crawlUrls, type NodeRecord } from "sitetrie";
const site = await crawl(process.argv[2], { threads: 2 });
const [first]: Iterable<NodeRecord> = site.nodes();
const urls: string[] = await crawlUrls("http://a.test/", new URL("source.mjs", import.meta.url), { threads: 2 });
console.log(site.size, first.state, urls.length);`;

test.each([
  ["a tarball", tarball],
  ["a git URL, as last committed", () => `git+${pathToFileURL(ROOT)}`],
])("installed from %s, the import and every subcommand work", { timeout: 400_000 }, async (_, spec) => {
  const cwd = join(scratch(), "a project");
  const options = { cwd, env: { PATH: await barePath() } };
  mkdirSync(cwd);
  writeFileSync(join(cwd, "package.json"), "{}");
  await output("npm", ["install", "--prefer-offline", await spec()], options);

  const site = await serve(web(600, 1));
  writeFileSync(join(cwd, "source.mjs"), 'export const getUrls = () => ["http://a.test/b"];');
  writeFileSync(join(cwd, "main.mts"), PROGRAM);
  const types = ["--types", "node", "--typeRoots", join(ROOT, "node_modules/@types")];
  await output(
    join(ROOT, "node_modules/.bin/tsc"),
    ["--strict", "--module", "nodenext", ...types, "main.mts"],
    options,
  );
  expect(await output("node", ["main.mjs", site.origin], options)).toBe("600 ok 2\n");

  const sitetrie = (args, code) => output(join(cwd, "node_modules/.bin/sitetrie"), args, options, code);
  expect(await sitetrie([site.origin, "--db", "all.db", "--threads", "2"])).toMatch(/\n600 nodes, \d+ links\n$/);
  expect(await sitetrie(["export", "all.db", "-f", "svg"])).toContain("<svg");
  expect(await sitetrie(["export", "all.db", "-f", "html"])).toContain('role="searchbox"');
  expect(await sitetrie(["path", "all.db", `${site.origin}/p599`])).toContain("/p599");
  expect(await sitetrie(["check", join(ROOT, "examples/site")], 1)).toContain("roadmap.html");
  await sitetrie([site.origin, "--db", "few.db", "--max-pages", "3"]);
  expect(await sitetrie(["diff", "few.db", "all.db"], 1)).toContain("/p599");

  const cluster = ["--cluster", (await startEngine()).url];
  start(join(cwd, "node_modules/.bin/sitetrie"), ["worker", ...cluster], options);
  expect(await sitetrie([site.origin, ...cluster])).toMatch(/\n600 nodes, \d+ links\n$/);
});
