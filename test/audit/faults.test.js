import { join } from "node:path";
import { audit, diffCrawls } from "sitetrie";
import { expect, test } from "vitest";
import { connect } from "../../dist/store/sqlite.js";
import { page, sitemap } from "../support/audit.js";
import { folder } from "../support/check.js";
import { range } from "../support/graphs.js";
import { parseLines, scratch, serve, sitetrie } from "../support/site.js";

test("a link of the template counts once in the text, even with another target on each page, and records keep every place", async () => {
  const paths = range(6, (at) => `/d${at}/`);
  const footer = (path) => [
    "/privacy",
    "/privacy",
    "legal.html",
    `/login?next=${path}`,
    "#menu",
    `/history${path.slice(0, -1)}`,
    `file:///home/me${path}index.html`,
  ];
  const { origin } = await serve({
    "/": page("home", { links: paths }),
    "/sitemap.xml": sitemap("/", ...paths, "/lost", "/lost-too"),
    ...Object.fromEntries(
      paths.map((path, at) => [path, page(path, { links: [...footer(path), ...(at < 2 ? ["own.html"] : [])] })]),
    ),
  });
  const site = await audit(origin);
  const findings = site.audit();
  const text = [...findings.format("text")].join("");
  expect(text).toMatch(/^error +6 {2}broken-link +on 6 pages\nerror +1 {2}missing-fragment +on 6 pages\n/);
  for (const subject of [
    "/privacy (404)",
    "legal.html (404)",
    "/history/… (404)",
    "/login?next=… (404)",
    "#menu (no such anchor)",
  ])
    expect(text).toContain(`    ${subject}  on 6 pages, at /d0/`);
  expect(text).toMatch(/\n {4}file:\/\/\/home\/me\/… .* on 6 pages/);
  expect(text).toContain("    /lost-too (404)  at the sitemap");
  expect(text).toMatch(/Failed: 9 errors\b/);
  expect(findings.summary()).toMatchObject({ severities: { error: 40 }, rules: { "broken-link": 32 } });
  for (const name of ["jsonl", "csv"])
    expect([...findings.format(name)].join("").match(/broken-link/g)).toHaveLength(32);
  site.close();
});

/** Audits two versions of a site on two ports, and returns the files. */
async function twoAudits(before, after, options = {}) {
  const files = [];
  for (const [routes, own] of [
    [before, {}],
    [after, options],
  ]) {
    const db = join(scratch(), "audit.db");
    (await audit((await serve(routes)).origin, { db, retries: 0, ...own })).close();
    files.push(db);
  }
  return files;
}

const RULES = /^(broken-link|missing-(title|description)|duplicate-title)$/;

async function changesOf(files) {
  const diff = await diffCrawls(...files);
  const changes = [...diff.findings()].filter(({ rule }) => RULES.test(rule));
  diff.close();
  return changes.map(({ change, rule, page }) => `${change} ${rule} ${new URL(page).pathname}`);
}

const BEFORE = {
  "/": page("home", { links: ["/a", "/b", "/gone"] }),
  "/a": page("a", { description: "", links: ["/c"] }),
  "/b": page("b", { title: "Same" }),
  "/c": page("c", { title: "Same", description: "" }),
};

test("a diff of two audits has the new, fixed and remaining findings in every format, and keeps its records and exit code", async () => {
  const files = await twoAudits(BEFORE, {
    ...BEFORE,
    "/": page("home", { body: "\n\n", links: ["/a", "/b", "/gone", "/gone"] }),
    "/a": page("a", { links: ["/c"] }),
  });
  expect(await changesOf(files)).toEqual([
    "new broken-link /",
    "fixed missing-description /a",
    "remaining broken-link /",
    "remaining duplicate-title /b",
    "remaining duplicate-title /c",
    "remaining missing-description /c",
  ]);
  const diff = await diffCrawls(...files);
  expect(diff.rules()[0]).toEqual({
    rule: "broken-link",
    severity: "error",
    new: 1,
    fixed: 0,
    remaining: 1,
    unknown: 0,
    unjudged: 0,
  });
  const [text, markdown, jsonl, findings] = await Promise.all(
    [[], ["-f", "markdown"], ["-f", "jsonl"], ["-f", "jsonl", "--findings"]].map((flags) =>
      sitetrie(["diff", ...files, ...flags]),
    ),
  );
  expect([text, markdown, jsonl, findings].map(({ code }) => code)).toEqual([0, 0, 0, 0]);
  expect(text.stdout).toContain(
    "missing-description (warning): 0 new, 1 fixed, 1 remaining\n  fixed      no description at /a\n",
  );
  expect(markdown.stdout).toContain("| broken-link | error | 1 | 0 | 1 |");
  expect(markdown.stdout).toContain("- **fixed:** `no description` at `/a`");
  expect(parseLines(jsonl.stdout)).toEqual([...diff.changes()]);
  expect(new Set(parseLines(jsonl.stdout).map(({ change }) => change))).toEqual(new Set(["changed"]));
  expect(parseLines(findings.stdout)).toEqual([...diff.findings()]);
  diff.close();
  const rules = { name: "described", severity: "notice", remedy: "None.", check: (one) => one.description };
  const own = await diffCrawls(...files, { rules });
  expect(own.rules().at(-1)).toMatchObject({ rule: "described", new: 1, remaining: 2 });
  own.close();
});

test.each([
  [
    "a limit",
    {},
    { maxPages: 3 },
    ["broken-link /", "duplicate-title /b", "duplicate-title /c", "missing-description /c"],
  ],
  ["an exclusion", {}, { exclude: "/c" }, ["duplicate-title /b", "duplicate-title /c", "missing-description /c"]],
  [
    "a server error",
    { "/a": { status: 500 } },
    {},
    ["missing-description /a", "duplicate-title /b", "duplicate-title /c", "missing-description /c"],
  ],
])("what %s kept the later audit from reading is not fixed", async (_, routes, options, unknown) => {
  const changes = await changesOf(await twoAudits(BEFORE, { ...BEFORE, ...routes }, options));
  expect(changes.filter((one) => /^(fixed|unknown)/.test(one))).toEqual(unknown.map((one) => `unknown ${one}`));
});

test("a diff warns of other options, but not of what the audits stored about the site", async () => {
  const robots = { headers: { "content-type": "text/plain" }, body: "User-agent: *\nDisallow: /private/" };
  const diff = await diffCrawls(
    ...(await twoAudits(BEFORE, { ...BEFORE, "/robots.txt": robots }, { followTraps: true })),
  );
  diff.close();
  expect(diff.warnings).toEqual([expect.stringMatching(/without --follow-traps and .* with --follow-traps,/)]);
});

test("noindex fixes none of a page's findings", async () => {
  const hidden = page("a", { description: "", links: ["/c"], head: '<meta name="robots" content="noindex">' });
  const changes = await changesOf(await twoAudits(BEFORE, { ...BEFORE, "/a": hidden }));
  expect(changes.filter((one) => !one.startsWith("remaining"))).toEqual(["unknown missing-description /a"]);
});

test("a rule whose facts the earlier audit lacks has no new findings", async () => {
  const files = await twoAudits(BEFORE, BEFORE);
  const file = connect(files[0]);
  file.exec("UPDATE outcomes SET delivery = NULL");
  file.close();
  const diff = await diffCrawls(...files);
  const rules = diff.rules();
  diff.close();
  expect(rules.filter((one) => one.new > 0)).toEqual([]);
  expect(rules.find(({ rule }) => rule === "missing-social-tags").unjudged).toBe(4);
});

test("a bad anchor is one fault in all views of its page, and a diff counts it as the audit does", async () => {
  const doc = (text) => page("doc", { text, head: '<link rel="canonical" href="/w?id=1">', links: ["#nowhere"] });
  const views = {
    "/w?id=1": doc("Some text"),
    "/w?id=1&do=": doc("Some text"),
    "/w?id=1&do=print": doc("Other words"),
  };
  const routes = { "/": page("home", { links: Object.keys(views) }), ...views };
  const files = await twoAudits(routes, routes);
  const { stdout } = await sitetrie(["audit", files[0]]);
  expect(stdout).toMatch(/^error +1 +missing-fragment +on 2 pages$/m);
  expect(/^missing-fragment:.*\n(.*)/m.exec(stdout)[1]).not.toContain("do=:");
  expect((await sitetrie(["diff", ...files])).stdout).toContain(
    "missing-fragment (error): 0 new, 0 fixed, 3 remaining (1 fault)",
  );
});

test("an asset with another cache buster is no change, but another asset is", async () => {
  const image = { headers: { "content-type": "image/gif" }, body: "GIF89a" };
  const siteWith = (...paths) => ({
    "/": page("home", { body: paths.map((path) => `<img alt="" src="${path}">`).join("") }),
    ...Object.fromEntries(paths.map((path) => [path, image])),
  });
  const files = await twoAudits(siteWith("/i?id=a&1735000000", "/i?id=1"), siteWith("/i?id=a&1735000009", "/i?id=2"));
  const diff = await diffCrawls(...files);
  const changes = [...diff.changes()].filter(({ url }) => url.includes("/i?"));
  diff.close();
  expect(changes.map(({ change, url }) => `${change} ${new URL(url).search}`)).toEqual([
    "removed ?id=1",
    "added ?id=2",
  ]);
});

test("the findings of a page that is gone are fixed", async () => {
  const changes = await changesOf(await twoAudits(BEFORE, { ...BEFORE, "/a": page("a", { description: "" }) }));
  expect(changes).toEqual(expect.arrayContaining(["fixed missing-description /c", "fixed duplicate-title /b"]));
});

test("path, diff and search name a folder in text, and keep its placeholder host in jsonl", async () => {
  const cwd = folder({
    "old/index.html": ["a.html"],
    "old/a.html": "<p>tea</p>",
    "new/index.html": ["a.html", "gone.html"],
    "new/a.html": "<p>tea</p>",
  });
  const run = (...args) => sitetrie(args, { cwd });
  await Promise.all(["old", "new"].map((name) => run(name, "--content", "--db", `${name}.db`)));
  const outputs = [];
  for (const args of [
    ["path", "new.db", "/a.html"],
    ["search", "new.db", "tea"],
    ["diff", "old.db", "new.db"],
  ])
    outputs.push(await run(...args));
  expect(outputs.map(({ stdout }) => /new\/(a|gone)\.html/.exec(stdout)?.[1])).toEqual(["a", "a", "gone"]);
  expect(JSON.stringify(outputs)).not.toContain("invalid");
  expect((await run("diff", "old.db", "new.db", "-f", "jsonl")).stdout).toContain("https://folder.invalid/gone.html");
  expect((await run("search", "new.db", "tea", "-f", "jsonl")).stdout).toContain("https://folder.invalid/a.html");
  expect(await run("diff", "old.db", "new.db", "--findings")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("two audits"),
  });
});
