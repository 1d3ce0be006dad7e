import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crawl, diffCrawls } from "sitetrie";
import { describe, expect, test } from "vitest";
import { parseLines, records, redirect, scratch, seeded, serve, sitetrie, web } from "../support/site.js";

async function keep(start, options) {
  const db = join(scratch(), "site.db");
  await records(start, { retries: 0, ...options, db });
  return db;
}

/** Crawls a site with the pages `before`, applies `edits`, and crawls it again. It returns both files. */
async function twice(before, edits, first = {}, second = first) {
  const pages = { ...before };
  const { origin } = await serve(pages);
  const files = [await keep(origin, first)];
  Object.assign(pages, edits);
  files.push(await keep(origin, second));
  return { origin, files };
}

/** Lists each change as "kind path". A broken URL is followed by "<" and the pages that link to it. */
async function compare(files) {
  const diff = await diffCrawls(...files);
  const short = (url) => url.replace(/^\w+:\/\/[^/]*/, "");
  const lines = [...diff.changes()].map(({ change, url, linkedFrom }) =>
    [change, short(url), ...(linkedFrom ? ["<", ...linkedFrom.map(short)] : [])].join(" "),
  );
  diff.close();
  return { lines, warnings: diff.warnings };
}

const BEFORE = {
  "/": ["/a", "/b", "/old", "/fixed", "/turned", "/members"],
  "/a": ["/b", "/deep"],
  "/b": [],
  "/old": [],
  "/turned": [],
  "/members": [],
  "/deep": [],
};
const EDITS = {
  "/": ["/a", "/b", "/new", "/fixed", "/turned", "/members", "/deep", "http://elsewhere.test/"],
  "/b": undefined,
  "/new": [],
  "/fixed": [],
  "/turned": redirect("/a", 301),
  "/members": { status: 403 },
};

test("the command reports each kind of change in each format", async () => {
  const { origin, files } = await twice(BEFORE, EDITS);
  const output = join(scratch(), "changes.md");
  const [text, jsonl] = await Promise.all(
    [[], ["-f", "jsonl"], ["-o", output]].map((flags) => sitetrie(["diff", ...files, ...flags])),
  );
  const totals = "1 newly broken, 1 newly blocked, 1 removed, 1 added, 1 redirected, 1 mended, 1 moved in depth";
  expect(text).toMatchObject({ code: 1, stderr: "" });
  expect(text.stdout.replaceAll(origin, "")).toBe(`Newly broken (1)
  /b  (404, was 200)
    linked from /
    linked from /a

Newly blocked (1)
  /members  (403, was 200)

Removed (1)
  /old

Added (1)
  /new

Redirected (1)
  /turned  (301 to /a, was 200)

Mended (1)
  /fixed  (200, was 404)

Moved in depth (1)
  /deep  (depth 1, was depth 2)

${totals}
`);
  const diff = await diffCrawls(...files);
  expect(parseLines(jsonl.stdout)).toEqual([...diff.changes()]);
  expect(parseLines(jsonl.stdout)[0]).toEqual({
    change: "broken",
    url: `${origin}/b`,
    before: { state: "ok", status: 200, depth: 1 },
    after: { state: "broken", status: 404, reason: "http", depth: 1 },
    linkedFrom: [`${origin}/`, `${origin}/a`],
  });
  const markdown = readFileSync(output, "utf8");
  expect(markdown).toBe([...diff.format("markdown")].join(""));
  expect(markdown.replaceAll(origin, "")).toContain(
    `${totals}.\n\n### Newly broken (1)\n\n- \`/b\` (404, was 200)\n  - linked from \`/\`\n  - linked from \`/a\`\n`,
  );
  diff.close();
  expect(() => [...diff.changes()]).toThrow(/closed/);
});

test("the exit code follows --fail-on, and bad input is exit 2", async () => {
  const { files } = await twice({ "/": [] }, { "/": ["/a"], "/a": [] });
  const text = join(scratch(), "notes.txt");
  writeFileSync(text, "no crawl");
  const cases = [
    [[files[0], files[0]], 0, /^No differences\n$/],
    [[...files, "--fail-on", "broken", "--fail-on", "removed"], 0, /1 added/],
    [[...files, "--fail-on", "broken,added"], 1, /1 added/],
    [[...files, "--fail-on", "none"], 0, /1 added/],
    [[...files, "--fail-on", "new"], 2, /--fail-on must be one of broken, /],
    [[...files, "-f", "tree"], 2, /text, jsonl, markdown/],
    [[...files, "-f", "text", "-o", files[0]], 2, /is a crawl file/],
    [[files[0], text], 2, /not a crawl file/],
  ];
  for (const [args, code, printed] of cases) {
    const run = await sitetrie(["diff", ...args]);
    expect([run.code, run.stdout + run.stderr]).toEqual([code, expect.stringMatching(printed)]);
  }
});

test.each([
  ["a new dead link is broken, not added", { "/": [] }, { "/": ["/x"] }, ["broken /x < /"]],
  ["a dead link that is removed is mended", { "/": ["/x"] }, { "/": [] }, ["mended /x"]],
  ["a dead link that stays is no change", { "/": ["/x"] }, { "/x": { status: 410 } }, []],
  ["a dead link that now redirects is mended", { "/": ["/x"] }, { "/x": redirect("/") }, ["mended /x"]],
  [
    "a page is named once, though it also links through a redirect",
    { "/": ["/a", "/r", "/x"], "/a": ["/r"], "/r": redirect("/x"), "/x": [] },
    { "/x": undefined },
    ["broken /x < / /a"],
  ],
  [
    "a page that now redirects to an old dead link is broken",
    { "/": ["/a", "/x"], "/a": [] },
    { "/a": redirect("/x") },
    ["broken /a < /"],
  ],
  [
    "a redirect changes its target, or ends",
    { "/": ["/a", "/r", "/s"], "/a": [], "/r": redirect("/"), "/s": redirect("/") },
    { "/r": redirect("/a"), "/s": [] },
    ["redirected /r", "redirected /s"],
  ],
  [
    "a page that robots.txt now disallows is removed",
    { "/": ["/a"], "/a": [] },
    { "/robots.txt": "User-agent: *\nDisallow: /a" },
    ["removed /a"],
  ],
])("%s", async (_, before, edits, lines) => {
  expect(await compare((await twice(before, edits)).files)).toEqual({ lines, warnings: [] });
});

test("a page that falls beyond --depth has moved", async () => {
  const { files } = await twice({ "/": ["/a", "/b"], "/a": ["/b"], "/b": [] }, { "/": ["/a"] }, { depth: 1 });
  expect(await compare(files)).toEqual({ lines: ["moved /b"], warnings: [] });
  expect((await compare(files.reverse())).lines).toEqual(["moved /b"]);
});

test("an external link counts only when it breaks or is fixed", async () => {
  const routes = { "/dies": [], "/turns": [], "/new": [], "/old": [] };
  const external = await serve(routes, { address: "127.0.0.2" });
  const links = (last) => ["/dies", "/heals", "/turns", last].map((path) => external.origin + path);
  const pages = { "/": links("/old") };
  const { origin } = await serve(pages);
  const files = [await keep(origin, { external: true })];
  Object.assign(routes, { "/dies": undefined, "/heals": [], "/turns": redirect("/new") });
  pages["/"] = links("/new");
  files.push(await keep(origin, { external: true }));
  expect((await compare(files)).lines).toEqual(["broken /dies < /", "mended /heals"]);
});

test("random edits give what the two lists of records give, in either order of crawling", async () => {
  const before = web(80, 21);
  const pick = seeded(22);
  const path = () => `/p${1 + pick(79)}`;
  const edits = {};
  for (let i = 0; i < 12; i++)
    Object.assign(edits, { [path()]: i % 3 ? [path(), `/n${i}`] : undefined, [`/n${i}`]: [] });
  before["/"].push("/only");
  before["/only"] = [];
  edits["/"] = before["/"].slice(0, -1);
  const walk = async (pages) =>
    new Map((await records((await serve(pages)).origin)).map((node) => [short(node.url), node]));
  const short = (url) => new URL(url).pathname;
  const [was, now] = [await walk(before), await walk({ ...before, ...edits })];
  const expected = [...was.keys()].filter((key) => !now.has(key)).map((key) => `removed ${key}`);
  for (const [key, node] of now) {
    if (node.state === "broken") expected.push(`broken ${key}`);
    else if (!was.has(key)) expected.push(`added ${key}`);
    else if (was.get(key).depth !== node.depth) expected.push(`moved ${key}`);
  }
  expect(new Set(expected.map((line) => line.split(" ")[0])).size).toBe(4);
  for (const order of ["bfs", "dfs"]) {
    const { lines } = await compare((await twice(before, edits, { order })).files);
    expect(lines.map((line) => line.split(" <")[0]).sort()).toEqual(expected.sort());
  }
});

describe("two origins", () => {
  test("are compared by path", async () => {
    const [production, staging] = [await serve(BEFORE), await serve({ ...BEFORE, ...EDITS }, { address: "127.0.0.2" })];
    const files = [await keep(production.origin), await keep(staging.origin)];
    expect(await compare(files)).toEqual(await compare((await twice(BEFORE, EDITS)).files));
    expect((await sitetrie(["diff", ...files])).stderr).toContain(`Compared by path: ${production.origin} before`);
  });

  test("are those of the resolved start URLs, and a link from one to the other is not its page", async () => {
    const pages = { "/": ["/a", "/r"], "/a": [], "/r": redirect("/a") };
    const production = await serve(pages);
    const redirector = await serve({ "/": redirect(production.origin) });
    const staging = await serve({ ...pages, "/a": [`${production.origin}/a`] }, { address: "127.0.0.2" });
    for (const external of [false, true]) {
      const files = [await keep(redirector.origin, { external }), await keep(staging.origin, { external })];
      expect((await compare(files)).lines).toEqual([]);
      expect((await compare(files.reverse())).lines).toEqual([]);
    }
  });
});

test("two folders compare without a warning, and a folder with a site by path", async () => {
  const files = [];
  for (const name of ["a.html", "b.html"]) {
    const folder = scratch();
    writeFileSync(join(folder, "index.html"), `<a href="${name}">on</a>`);
    writeFileSync(join(folder, name), "");
    files.push(await keep(folder));
  }
  expect(await compare(files)).toEqual({ lines: ["removed /a.html", "added /b.html"], warnings: [] });
  const live = await keep((await serve({ "/": ["/b.html"], "/b.html": [] })).origin);
  expect(await compare([live, files[1]])).toEqual({ lines: [], warnings: [expect.stringContaining("of a folder")] });
});

describe("a warning", () => {
  test("names the limits that differ, and does not call a page beyond one removed", async () => {
    const { files } = await twice({ "/": ["/a", "/b"], "/a": [], "/b": [] }, {}, { robots: false }, { maxPages: 2 });
    const run = await sitetrie(["diff", ...files, "-f", "markdown"]);
    expect(run).toMatchObject({ code: 0, stdout: expect.stringContaining("not known whether 1 URL was removed") });
    for (const printed of [run.stdout, run.stderr]) {
      expect(printed).toMatch(/Warning.*with --no-robots and .* without --no-robots/);
      expect(printed).toMatch(/Warning.*without --max-pages and .* with --max-pages 2/);
    }
  });

  test("does not call a broken page mended when an unfinished crawl has not reached it", async () => {
    const pages = { "/": ["/a"], "/a": ["/gone"] };
    const { origin } = await serve(pages);
    const whole = await keep(origin);
    const db = join(scratch(), "unfinished.db");
    const stopper = new AbortController();
    pages["/a"] = () => stopper.abort() ?? null;
    await expect(crawl(origin, { db, signal: stopper.signal })).rejects.toThrow();
    expect((await compare([whole, db])).lines).toEqual([]);
  });

  test("names a crawl that is unfinished, and one from another start", async () => {
    const source = { "http://h/": ["http://h/a"], "http://h/a": ["http://h/b"] };
    const db = join(scratch(), "unfinished.db");
    const stopper = new AbortController();
    await expect(
      crawl("http://h/", { source, db, signal: stopper.signal, onNode: () => stopper.abort() }),
    ).rejects.toThrow();
    const whole = await keep("http://h/", { source });
    expect((await compare([whole, db])).warnings).toEqual([
      expect.stringMatching(/unfinished.db is unfinished/),
      expect.stringMatching(/not known whether 2 URLs were removed/),
    ]);
    expect(await compare([db, whole])).toMatchObject({
      lines: [],
      warnings: [expect.stringMatching(/unfinished.db is unfinished.*added/)],
    });
    expect((await compare([whole, await keep("http://h/a", { source })])).warnings.join()).toMatch(/different pages/);
  });
});

describe("a report", () => {
  async function report(links, name) {
    const source = (url) => {
      if (url.includes("dead")) throw new Error("dead");
      return url === "http://h/" ? links : links.filter((link) => link.includes("dead"));
    };
    const diff = await diffCrawls(await keep("http://h/", { source: {} }), await keep("http://h/", { source }));
    const text = [...diff.format(name)].join("");
    diff.close();
    return text;
  }

  test("keeps a site's text as text", async () => {
    const links = ["http://h/`` <img src=x> @all [a](b)`", "http://h/\x1b[2J\u009b\u202e\n# Title"];
    expect(await report(links, "markdown")).toContain(
      "- ``` http://h/`` <img src=x> @all [a](b)` ```\n- `http://h/\\u001b[2J\\u009b\\u202e\\u000a# Title`\n",
    );
    for (const name of ["text", "jsonl"]) expect(await report(links, name)).toMatch(/^[ -~\n]+$/);
    expect(parseLines(await report(links, "jsonl")).map(({ url }) => url)).toEqual(links);
  });

  test("in Markdown fits a pull request's comment, and says what it leaves out", async () => {
    const links = ["http://h/dead", ...Array.from({ length: 1500 }, (_, i) => `http://h/page-${i}-${"x".repeat(40)}`)];
    const markdown = await report(links, "markdown");
    expect(markdown.length).toBeLessThan(65_536);
    expect(markdown).toContain("  - and 1,491 more pages\n");
    const left = Number(/^- and ([\d,]+) more,/m.exec(markdown)[1].replace(",", ""));
    expect(markdown.match(/^- `http:\/\/h\/page/gm).length + left).toBe(1500);
    expect((await report(links, "text")).match(/linked from/g)).toHaveLength(1501);
  });
});
