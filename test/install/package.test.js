// Installs the package as users do, so it needs the npm registry or its cache: `npm test` leaves it out.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { startBroker } from "../support/cluster.js";
import { connect } from "../support/mcp.js";
import { saying, typed } from "../support/pdf.js";
import { BIN, ROOT, scratch, serve, start, web } from "../support/site.js";

async function output(program, args, options, expectedCode = 0) {
  const { code, stdout, stderr } = await start(program, args, options);
  expect(code, stdout + stderr).toBe(expectedCode);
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
  // The package has every file that its manual links to.
  await output("tar", ["-xf", file, "-C", folder]);
  await output(process.execPath, [BIN, "check", "README.md", "ARCHITECTURE.md", "CHANGELOG.md", "docs"], {
    cwd: join(folder, "package"),
  });
  return file;
}

const CONSUMER = join(ROOT, "test/install/consumer.mts");

// The compiler then rejects any import that the program does not use.
test("the consumer program imports every public export", () => {
  const namesIn = (list) => list.split(",").flatMap((entry) => /\w+(?=\s*$)/.exec(entry) ?? []);
  const exported = readFileSync(join(ROOT, "src/index.ts"), "utf8")
    .split(/^export /m)
    .slice(1)
    .flatMap((statement) => {
      const list = /^(?:type )?\{(.*?)\}/s.exec(statement)?.[1];
      expect(list, `This test can only read exports that are listed in braces: ${statement}`).toBeDefined();
      return namesIn(list);
    });
  const [, imported] = /import \{([^}]*)\} from "sitetrie"/.exec(readFileSync(CONSUMER, "utf8"));
  expect(namesIn(imported).sort()).toEqual(exported.sort());
});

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
  copyFileSync(CONSUMER, join(cwd, "consumer.mts"));
  const types = ["--types", "node", "--typeRoots", join(ROOT, "node_modules/@types")];
  const flags = ["--strict", "--noUnusedLocals", "--module", "nodenext", ...types];
  await output(join(ROOT, "node_modules/.bin/tsc"), [...flags, "consumer.mts"], options);
  const [broker, faulty] = await Promise.all([startBroker(), serve({ "/": ["/gone", "/a"], "/a": ["/b"] })]);
  const article = await serve({ "/": "<title>Tea</title><h1>Kettles</h1><p class=price>5 &euro;</p>" });
  const urls = [site.origin, faulty.origin, broker.url, article.origin];
  expect(JSON.parse(await output("node", ["consumer.mjs", ...urls], options))).toEqual({
    crawl: { size: 600, state: "ok", reason: null, order: "bfs" },
    source: [2, 2],
    refresh: { visited: 600, gone: 0 },
    path: [`${site.origin}/`, `${site.origin}/p1`],
    diff: { change: "added", before: { state: "skipped", reason: "limit", depth: 1 } },
    check: { problems: ["broken"], gaps: ["depth"], ignored: 1 },
    audit: { rule: "broken-link", severity: "error", pages: 2, text: "link" },
    redirects: ["not-redirected", "broken"],
    fix: { source: { file: "notes/README.md", line: 1, column: 7 }, kinds: ["case"] },
    content: { received: [{ markdown: "# Kettles\n\n5 €\n" }], titles: ["Tea"] },
    reading: { markdown: "# Kettles\n\n5 €\n", sections: 1, heading: "Kettles" },
    ownRule: { remaining: 1, kinds: ["remaining"] },
    cluster: 4,
    error: "BAD_OPTION",
  });

  const sitetrie = (args, code) => output(join(cwd, "node_modules/.bin/sitetrie"), args, options, code);
  expect(await sitetrie([site.origin, "--db", "all.db", "--threads", "2"])).toMatch(/\n600 nodes, \d+ links\n$/);
  expect(await sitetrie(["export", "all.db", "-f", "svg"])).toContain("<svg");
  expect(await sitetrie(["export", "all.db", "-f", "html"])).toContain('role="searchbox"');
  expect(await sitetrie(["path", "all.db", `${site.origin}/p599`])).toContain("/p599");
  expect(await sitetrie(["check", join(ROOT, "examples/site")], 1)).toContain("roadmap.html");
  expect(await sitetrie(["audit", join(ROOT, "examples/site")], 1)).toContain("broken-link");
  await sitetrie([site.origin, "--db", "few.db", "--max-pages", "3"]);
  expect(await sitetrie(["diff", "few.db", "all.db"], 1)).toContain("/p599");
  writeFileSync(join(cwd, "map.csv"), `old,new\n${site.origin}/p1,/p2\n`);
  expect(await sitetrie(["redirects", "map.csv"], 1)).toContain("not-redirected");
  expect(await sitetrie(["read", article.origin])).toContain("# Kettles");
  expect(await sitetrie(["search", "article.db", "kettles"])).toContain("Tea");
  const agent = await connect(join(cwd, "node_modules/.bin/sitetrie"), ["mcp", "article.db"], options);
  expect(await agent.call("search", { query: "Where are the kettles?" })).toContain(`${article.origin}/`);
  expect(await agent.call("read", { url: article.origin })).toContain("# Kettles");
  expect(await agent.call("outline")).toContain("Tea");
  expect(await sitetrie([article.origin, "--extract", "price=.price", "-f", "csv"])).toContain("5 €");
  const documents = await serve({ "/": ["/a", "/b"], "/a": saying("Descale"), "/b": typed("text/markdown", "Rinse") });
  expect(await sitetrie([documents.origin, "-f", "llms-full"])).toMatch(/Descale.*Rinse/s);
  // The main thread would do the work of a thread that cannot start, so only its messages show that it ran.
  const long = await serve((path) => `<a href=/a>A</a><a href=/b>B</a><p>${path}<!--${" ".repeat(500_000)}-->`);
  const threads = `import { crawl } from "sitetrie";
    const site = await crawl("${long.origin}", { content: true });
    process.on("worker", (worker) => worker.once("message", () => console.log("read on a thread")));
    await site.save("long", { format: "markdown", threads: 2 });`;
  expect(await output(process.execPath, ["--input-type=module", "-e", threads], options)).toContain("on a thread");

  const cluster = ["--cluster", broker.url];
  start(join(cwd, "node_modules/.bin/sitetrie"), ["worker", ...cluster], options);
  expect(await sitetrie([site.origin, ...cluster])).toMatch(/\n600 nodes, \d+ links\n$/);
});
