import { readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { withLocalConfig } from "../../dist/api/local-config.js";
import { configSchema } from "../../scripts/config-schema.js";
import { folder } from "../support/check.js";
import { ROOT, scratch, serve, sitetrie } from "../support/site.js";

const schema = JSON.parse(readFileSync(join(ROOT, "sitetrie.schema.json"), "utf8"));
const isValid = new Ajv({ strictSchema: false }).compile(schema);
const repository = (config, files) =>
  folder({ ".git/HEAD": "", "sitetrie.json": JSON.stringify(config), "docs/a.md": "[a](gone.md)", ...files });
const load = (root, given = {}) => withLocalConfig(given, "check", [root], () => {});

test("sitetrie.schema.json is current; scripts/options-doc.js writes it", () => {
  expect(schema).toEqual(configSchema());
});

test("sitetrie.json is read from the root of the repository, and flags override it", async () => {
  const root = repository({ baseline: "known.jsonl" }, { "known.jsonl": "", "empty.json": "{}", "none.jsonl": "" });
  const run = (...args) => sitetrie(["check", "a.md", ...args], { cwd: join(root, "docs") });
  writeFileSync(join(root, "known.jsonl"), (await run("-f", "jsonl")).stdout);
  expect(await run()).toMatchObject({ code: 0, stderr: expect.stringContaining("Using ../sitetrie.json.") });
  const others = [["--baseline", "../none.jsonl"], ["--config", "../empty.json"], ["--no-local-config"]];
  for (const args of others) expect((await run(...args)).code).toBe(1);
  expect((await sitetrie(["check", root], { cwd: scratch() })).code).toBe(0);
});

test("the options for a folder are not applied to a start URL", async () => {
  const site = await serve({ "/": ["/gone"] });
  const cwd = repository({ baseUrl: "/docs/", generator: "hugo", accept: 404 });
  expect((await sitetrie(["check", site.origin], { cwd })).code).toBe(0);
});

test("the site's address is not applied to its sources, nor the generator to its build", async () => {
  const config = { baseUrl: "https://a.test/", generator: "hugo" };
  const root = repository(config, { "dist/index.html": "" });
  const [sources, built] = await Promise.all([load(root), load(join(root, "dist"))]);
  expect([sources.baseUrl, sources.generator]).toEqual([undefined, "hugo"]);
  expect([built.baseUrl, built.generator]).toEqual([config.baseUrl, undefined]);
});

test("a refused file does nothing, and applies once it is named", async () => {
  const cwd = repository({ output: "report.txt" });
  const refused = await sitetrie(["check"], { cwd });
  expect(refused).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/line 1: .* cannot set output\. .*--config/),
  });
  expect(readdirSync(cwd)).not.toContain("report.txt");
  await sitetrie(["check", "--config", "sitetrie.json"], { cwd });
  expect(readdirSync(cwd)).toContain("report.txt");
});

// biome-ignore format: one kind of harm on each line
test.each(Object.entries({
  render: true, browser: "./run", sandbox: false,
  header: "A: b", hostHeader: "a.test=A: b", cookieFile: "a", cluster: "redis://a.test", userAgent: "a",
  db: "a", cache: "a", fix: true, refresh: true, content: true, extract: "a=b",
  urls: "a", external: true, externalFragments: true, scope: "any", resolve: "a.test=127.0.0.1",
  insecure: true, allowPrivate: true, privateRanges: "10.0.0.0/8", robots: false, followLogout: true, followActions: true,
  allowPartial: true, followTraps: true, order: "dfs", depth: 1001, concurrency: 9, retries: 6, threads: 256, quiet: true,
}))("a file that was found cannot set %s to %j", async (name, value) => {
  await expect(load(repository({ [name]: value }))).rejects.toThrow(`cannot set ${name}`);
  expect(isValid({ [name]: value })).toBe(false);
});

test("the schema and the command accept the same ordinary file", async () => {
  const config = {
    host: "netlify",
    ignore: "/a",
    exclude: ["/b"],
    accept: [403, "5xx"],
    timeout: "1m",
    concurrency: 2,
  };
  expect(isValid({ $schema: "a", ...config, source: "." })).toBe(true);
  expect(await load(repository({ $schema: "a", ...config }))).toMatchObject({ host: "netlify", timeout: 60_000 });
  for (const wrong of [{ host: "other" }, { moved: "yes" }, { maxPages: 0 }, { ignor: "/a" }]) {
    expect(isValid(wrong)).toBe(false);
    await expect(load(repository(wrong))).rejects.toThrow("line 1");
  }
});

test("nothing outside the repository is read, through a symlink either", async () => {
  const outside = folder({ "secret.json": "{}" });
  for (const config of [{ baseline: join(outside, "secret.json") }, { source: ".." }, { ignoreFile: "link" }]) {
    const root = repository(config);
    symlinkSync(join(outside, "secret.json"), join(root, "link"));
    await expect(load(root)).rejects.toThrow("outside its repository");
  }
  for (const name of ["sitetrie.json", ".lycheeignore"]) {
    const root = folder({ ".git/HEAD": "" });
    symlinkSync(join(outside, "secret.json"), join(root, name));
    await expect(load(root)).rejects.toThrow("is no file of its repository");
  }
});

test("the file cannot choose the host that gets the user's headers", async () => {
  const root = repository({ baseUrl: "https://a.test/" });
  await expect(load(root, { header: { authorization: "secret" } })).rejects.toThrow("cannot set baseUrl");
});
