import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { check } from "sitetrie";
import { describe, expect, test } from "vitest";
import { folder, gapLine } from "../support/check.js";
import { xpath } from "../support/readers.js";
import { sarifRun } from "../support/sarif.js";
import { BIN, parseLines, serve, sitetrie, start } from "../support/site.js";

async function outputs(startAt, options) {
  const site = await check(startAt, options);
  const names = ["text", "jsonl", "junit", "sarif", "github", "markdown", "csv"];
  const texts = Object.fromEntries(names.map((name) => [name, [...site.findings().format(name)].join("")]));
  site.close();
  return texts;
}

const SITE = { "index.html": '<p>\n  <a href="a b,c.html#Setup"><img src="logo.png">', "Logo.png": "" };
const run = (args, files = SITE) =>
  sitetrie(["check", "dist", ...args], {
    cwd: dirname(folder({ ...files, "a b,c.html": '<a id="setup" href="gone">', "lost.html": "" })),
  });

test("text groups by target, suggests fixes and lists orphans", async () => {
  const footers = Object.fromEntries(Array.from({ length: 6 }, (_, n) => [`p${n}.html`, ["gone"]]));
  const links = Object.keys(footers).map((name) => `<a href="${name}">`);
  const { code, stdout } = await run([], { ...SITE, ...footers, "index.html": SITE["index.html"] + links.join("") });
  expect(code).toBe(1);
  expect(stdout).toBe(`broken    /logo.png  (404)
    did you mean /Logo.png ?
    at dist/index.html:2:30

broken    /gone  (404)  7 links on 7 pages
    at dist/a b,c.html:1:1
    at dist/p0.html:1:1
    at dist/p1.html:1:1
    at dist/p2.html:1:1
    at dist/p3.html:1:1
    and 2 more

fragment  /a b,c.html#Setup  (no such anchor)
    did you mean #setup ?
    at dist/index.html:2:3

orphans   1 page that cannot be reached from the start URL
    - dist/lost.html

Failed: 8 broken links, 1 missing fragment among 15 links in 9 pages.
`);
});

test("sarif is valid, with paths from the working folder", async () => {
  const { results } = sarifRun((await run(["-f", "sarif"])).stdout);
  expect(results.map(({ ruleId, locations }) => [ruleId, locations[0].physicalLocation])).toEqual([
    ["fragment", { artifactLocation: { uri: "dist/index.html" }, region: { startLine: 2, startColumn: 3 } }],
    ["broken", { artifactLocation: { uri: "dist/index.html" }, region: { startLine: 2, startColumn: 30 } }],
    ["broken", { artifactLocation: { uri: "dist/a%20b%2Cc.html" }, region: { startLine: 1, startColumn: 1 } }],
  ]);
});

test("github annotates each occurrence", async () => {
  expect((await run(["-f", "github"])).stdout.split("\n")[2]).toBe(
    "::error file=dist/a b%2Cc.html,line=1,col=1,title=Broken link::dist/a b,c.html:1:1: Broken link /gone (404)",
  );
});

test("junit counts what it lists", async (context) => {
  const { stdout } = await run(["-f", "junit"]);
  const counts = "concat(count(//testcase), //testsuite/@tests, count(//failure), //testsuite/@failures)";
  expect([xpath(context, stdout, counts), xpath(context, stdout, "string(//testcase[3]/@file)")]).toEqual([
    "3333",
    "dist/a b,c.html",
  ]);
  const clean = (await outputs(folder({ "index.html": "" }))).junit;
  expect(xpath(context, clean, counts)).toBe("1100");
});

test("text from the site stays text in every format", async (context) => {
  const { origin } = await serve({
    "/": '<a href="/a[1]|^%">',
    "/a[1]|^%": '<a href="http://[\x1b[2J]]>&#10;::error::x &lt;b>\uffff"><a href="#%0A%1B[x](y)"><a href="/no">',
    "/no": { status: 403 },
  });
  const texts = await outputs(origin);
  for (const text of Object.values(texts)) expect(text.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
  expect(texts.github.match(/^\s*::\w+/gm)).toEqual(["::error", "::error", "::warning"]);
  expect(parseLines(texts.jsonl)[0].url).toContain("\x1b");
  const { results } = sarifRun(texts.sarif);
  expect(results.map(({ level }) => level)).toEqual(["error", "error", "warning"]);
  expect(results[1].message.text).toContain("\\[x\\](y)");
  expect(xpath(context, texts.junit, "concat(count(//failure), count(//skipped))")).toBe("21");
});

describe("a check that was cut short", () => {
  const routes = { "/": ["/a"], "/a": ["/gone"] };
  const robots = { "/robots.txt": { headers: { "content-type": "text/plain" }, body: "User-agent: *\nDisallow: /a" } };

  test.each([
    ["limit", { maxPages: 1 }, {}],
    ["depth", { depth: 0 }, {}],
    ["robots", {}, robots],
  ])("by %s is marked incomplete in every format", async (reason, options, more) => {
    const { origin } = await serve({ ...routes, ...more });
    const { text, jsonl, junit, sarif, github, markdown, csv } = await outputs(origin, options);
    expect(text).toMatch(/^Incomplete: 1 URL was left out .*\nIncomplete: .*only a part of the site.\n$/);
    expect(parseLines(jsonl)).toEqual([gapLine({ reason, count: 1, url: `${origin}/a` }, origin)]);
    expect(junit).toMatch(/tests="1" failures="0" errors="1".*<error type="incomplete"/s);
    expect(sarifRun(sarif)).toMatchObject({
      invocations: [{ executionSuccessful: true, toolExecutionNotifications: [{ level: "error" }] }],
      results: [{ ruleId: "incomplete", level: "error" }],
    });
    expect(github).toMatch(/^::error title=Incomplete check::/);
    expect(markdown).toMatch(/^> Incomplete: 1 URL was left out/m);
    expect(csv).toMatch(/^incomplete,.*,error,.*1 URL was left out/m);
  });

  test("is exit 3, unless it has findings or the gap is allowed", async () => {
    const { origin } = await serve({ ...routes, ...robots });
    const flags = [[], ["--allow-partial"], ["--ignore", "/a"], ["--no-robots", "--allow-partial"]];
    const runs = await Promise.all(flags.map((more) => sitetrie(["check", origin, "-f", "jsonl", ...more])));
    expect(runs.map(({ code }) => code)).toEqual([3, 0, 0, 1]);
    expect(runs.map(({ stderr }) => /Incomplete.*robots\.txt/.test(stderr))).toEqual([true, true, false, false]);
  });
});

test("export writes a stored check's findings as check did, and can still write its graph", async () => {
  const cwd = dirname(folder(SITE));
  const made = await sitetrie(["check", "dist", "--db", "check.db", "-o", "made.sarif"], { cwd });
  const flags = [
    ["-o", "again.sarif"],
    ["-f", "jsonl", "--findings", "--ignore", "*.png"],
    ["-f", "jsonl"],
  ];
  const [, findings, graph] = await Promise.all(
    flags.map((more) => sitetrie(["export", "check.db", ...more], { cwd })),
  );
  expect([made.code, made.stdout]).toEqual([1, ""]);
  expect(readFileSync(join(cwd, "again.sarif"), "utf8")).toBe(readFileSync(join(cwd, "made.sarif"), "utf8"));
  expect(parseLines(findings.stdout)).toMatchObject([{ problem: "broken", file: "dist/index.html", line: 2 }]);
  expect(parseLines(graph.stdout)[0]).toMatchObject({ depth: 0, state: "ok" });
});

test("a closed pipe does not turn a failure into a pass", async () => {
  const root = folder({ "index.html": Array.from({ length: 5000 }, () => "gone") });
  const script = 'set -o pipefail; "$0" "$1" check "$2" -f jsonl | head -n 1';
  expect((await start("bash", ["-c", script, process.execPath, BIN, root])).code).toBe(1);
});
