import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { anchors, parseLines, records, redirect, scratch, serve, sitetrie } from "../support/site.js";

const NOINDEX = '<meta name="robots" content="noindex">';
const canonical = (href) => `<link rel="canonical" href="${href}">`;

async function keep(origin, options) {
  const db = join(scratch(), "site.db");
  await records(origin, { ...options, db });
  return db;
}

function comparing(origin, files) {
  const diff = (...flags) => sitetrie(["diff", ...files, ...flags]);
  const changes = async () => parseLines((await diff("-f", "jsonl")).stdout.replaceAll(origin, ""));
  const lines = async () => (await changes()).map(({ change, url, cause = "" }) => `${change} ${url} ${cause}`.trim());
  return { origin, diff, changes, lines };
}

/** Crawls a site twice. `edits` maps each path to its page before and after, and "/" links to all of them. */
async function twice(edits, first = {}, second = first) {
  let side = 0;
  const { origin } = await serve((path) => edits[path]?.[side] ?? (path === "/" ? Object.keys(edits) : undefined));
  const before = await keep(origin, first);
  side = 1;
  return comparing(origin, [before, await keep(origin, second)]);
}

test("a Markdown file with a new title has changed, and a warning says that its text is not compared", async () => {
  const folder = scratch();
  writeFileSync(join(folder, "README.md"), "# Apples");
  const before = await keep(folder);
  writeFileSync(join(folder, "README.md"), "# Pears");
  const { diff, changes } = comparing("https://folder.invalid", [before, await keep(folder)]);
  expect(await changes()).toMatchObject([{ change: "changed", changed: ["title"] }]);
  expect((await diff()).stderr).toContain("needs two crawls with --content");
});

describe("deindexed", () => {
  test.each([{}, { facts: true }])("is a new canonical in a header or in an element (%j)", async (options) => {
    let routes = { "/": ["/header", "/element"], "/header": "", "/element": "" };
    const { origin } = await serve((path) => routes[path]);
    const before = await keep(origin);
    routes = { ...routes, "/header": { headers: { link: "</>; rel=canonical" } }, "/element": canonical("/") };
    const { lines } = comparing(origin, [before, await keep(origin, options)]);
    expect(await lines()).toEqual(["deindexed /header canonical", "deindexed /element canonical"]);
  });

  test("is a page that is now noindex or has a canonical elsewhere, and fails by default", async () => {
    const pdf = { "content-type": "application/pdf" };
    const { origin, diff, lines } = await twice({
      "/meta": ["", NOINDEX],
      "/file": [{ headers: pdf }, { headers: { ...pdf, "x-robots-tag": "noindex" } }],
      "/copy": [canonical("/copy"), canonical("/")],
      "/leak": [canonical("/leak"), canonical("http://staging.test/leak")],
      "/preview": [canonical("http://live.test/preview"), canonical("http://live.test/preview") + NOINDEX],
      "/lost": [canonical("http://live.test/lost"), canonical("http://live.test/")],
    });
    expect(await lines()).toEqual([
      "deindexed /meta noindex",
      "deindexed /file noindex",
      "deindexed /copy canonical",
      "deindexed /leak canonical",
      "deindexed /preview noindex",
      "deindexed /lost canonical",
    ]);
    const { code, stdout } = await diff();
    expect(code).toBe(1);
    expect(stdout).toContain(`/meta  (now noindex)\n`);
    expect(stdout).toContain(`/copy  (canonical is now ${origin}/)\n`);
  });

  test("is not a page that was out of the index, came back, or names itself", async () => {
    const { diff } = await twice({
      "/hidden": [NOINDEX, NOINDEX + canonical("/")],
      "/back": [NOINDEX, ""],
      "/copy": [canonical("/back"), canonical("/")],
      "/self": ["", canonical("/self")],
      "/alias": [redirect("/round"), redirect("/round")],
      "/round": ["", canonical("/alias")],
    });
    expect(await diff()).toMatchObject({ code: 0, stdout: "No differences\n" });
  });

  test("compares the canonicals of staging and production by path", async () => {
    const paths = ["/own", "/local", "/wrong"];
    const live = await serve((path) => (path === "/" ? paths : ""));
    const canonicals = { "/own": `${live.origin}/own`, "/local": "/local", "/wrong": `${live.origin}/own` };
    const staging = await serve((path) => (path === "/" ? paths : canonical(canonicals[path])), {
      address: "127.0.0.2",
    });
    const { lines } = comparing(staging.origin, [await keep(live.origin), await keep(staging.origin)]);
    expect(await lines()).toEqual(["deindexed /wrong canonical"]);
  });
});

describe("changed", () => {
  const page = (title, description, h1, text) =>
    `<title>${title}</title><meta name="description" content="${description}"><h1>${h1}</h1><p>${text}</p>`;
  const EDITS = {
    "/all": [page("A", "B", "C", "one"), page("D", "E", "F", "one two")],
    "/text": [page("A", "B", "C", "one"), page("A", "B", "C", "two")],
    "/markup": [page("A", "B", "C", "one"), page("A", "B", "C", "<b>one</b>")],
  };

  test("has each part before and after, and fails only when asked", async () => {
    const { diff, changes } = await twice(EDITS, { facts: true });
    expect(await changes()).toMatchObject([
      {
        url: "/all",
        changed: ["title", "description", "h1", "content"],
        before: { title: "A", description: "B", h1: "C", words: 2 },
        after: { title: "D", description: "E", h1: "F", words: 3 },
      },
      { url: "/text", changed: ["content"] },
    ]);
    expect(await diff()).toMatchObject({ code: 0, stdout: expect.stringContaining('    h1: "F", was "C"\n') });
    expect((await diff("--fail-on", "changed")).code).toBe(1);
  });

  test("compares only titles unless both crawls have facts", async () => {
    const { diff, changes } = await twice(EDITS, {}, { facts: true });
    expect(await changes()).toMatchObject([{ url: "/all", changed: ["title"] }]);
    expect((await diff()).stderr).toMatch(/^Warning: Only .* was made with --facts.*\n$/);
  });

  test("keeps the site's text as text", async () => {
    const { diff } = await twice({ "/a": ["", "<title>`@team` [x](y) \x1b[31m\u202e</title>"] });
    expect((await diff()).stdout).toContain('title: "`@team` [x](y) \\u001b[31m\\u202e", was none\n');
    expect((await diff("-f", "markdown")).stdout).toContain(
      "  - title: `` `@team` [x](y) \\u001b[31m\\u202e ``, was none\n",
    );
  });
});

test("a URL with several changes has one line, and fails for each of them", async () => {
  const { diff, changes } = await twice({
    "/": [["/hub"], ["/hub", "/a", "/b"]],
    "/hub": [anchors("/a", "/b"), ""],
    "/a": ["<title>A</title>", `<title>B</title>${NOINDEX}`],
    "/b": ["<title>A</title>", "<title>B</title>"],
  });
  expect(await changes()).toMatchObject([
    { change: "deindexed", url: "/a", also: ["moved", "changed"] },
    { change: "moved", url: "/b", also: ["changed"], changed: ["title"] },
  ]);
  const results = await Promise.all(["changed", "broken"].map((kind) => diff("--fail-on", kind)));
  expect(results.map(({ code }) => code)).toEqual([1, 0]);
  expect(results[0].stdout).toContain("/a  (now noindex; depth 1, was depth 2)\n");
});
