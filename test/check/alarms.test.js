import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { check } from "sitetrie";
import { describe, expect, test } from "vitest";
import { brief, briefly, checked, folder } from "../support/check.js";
import { redirect, scratch, serve, sitetrie } from "../support/site.js";

const forward = (to) => `<meta http-equiv="refresh" content="0; url=${to}">`;

describe("what is not broken", () => {
  test("a range of lines that exist, and #_=_", async () => {
    const root = folder({
      "index.html": ["a.html#3-7", "a.html#L1-L2", "a.html#L1-2", "a.html#_=_", "a.html#3-8", "a.html#L2-L3"],
      "a.html": '<a id="3"></a><a id="7"></a><a id="L1"></a><a id="L2"></a>',
    });
    expect(await briefly(root)).toEqual(["/a.html#3-8 in /:5", "/a.html#L2-L3 in /:6"]);
  });

  test("a mail address that Cloudflare masked", async () => {
    const { origin } = await serve({
      "/": ["/cdn-cgi/l/email-protection#1079", "/cdn-cgi/l/other", "/copy/cdn-cgi/l/email-protection/index.html#1079"],
    });
    expect(await briefly(origin)).toEqual(["/cdn-cgi/l/other in /:2"]);
  });

  test("the addresses by which an error page names itself", async () => {
    const root = folder({
      "index.html": ["/404/"],
      "404.html": '<link rel="canonical" href="/not-found"><a href="/fr/404/">fr</a>\n<a href="/gone">a</a>',
    });
    expect(await briefly(root)).toEqual(["/404/ in /:1", "/gone in /404.html:2"]);
  });

  test("the canonical of an error page behind a redirect, but not its link to the page of another status", async () => {
    const { origin } = await serve({
      "/": ["/404.html", "/status/401.html"],
      "/404.html": '<link rel="canonical" href="/404">',
      "/404": redirect("/404/"),
      "/status/401.html": ["403.html"],
    });
    expect(await briefly(origin)).toEqual(["/status/403.html in /status/401.html:1"]);
  });
});

describe("a page that only forwards", () => {
  test("passes a fragment on, also through further redirects", async () => {
    const { origin } = await serve({
      "/": ["/old#here", "/old#Here", "/own#any", "/dead#any", "/ping#any", "/slow#here"],
      "/old": forward("/older"),
      "/older": redirect("/oldest"),
      "/oldest": forward("/new"),
      "/own": forward("/new#here"),
      "/dead": forward("/gone"),
      "/ping": forward("/pong"),
      "/pong": forward("/ping"),
      "/slow": '<meta http-equiv="refresh" content="600; url=/new">',
      "/new": '<p id="here">',
    });
    const { found } = await checked(origin);
    expect(found.map(brief)).toEqual(["/old#Here in /:2", "/slow#here in /:6", "/gone in /dead:1"]);
    expect(found[0]).toMatchObject({ redirect: `${origin}/new`, suggestion: "#here" });
  });

  test("is no orphan, and neither is an error page", async () => {
    const root = folder({
      "index.html": "",
      "old.html": forward("/"),
      "404.html": "",
      "fr/404/index.html": "",
      "50x.html": "",
      "412.html": "",
    });
    const { orphans, summary } = await checked(root);
    expect([orphans, summary.orphans]).toEqual([["https://folder.invalid/412.html"], 1]);
  });
});

describe("suspect links", () => {
  test("are those to the author's computer and malformed mail addresses", async () => {
    const suspect = [
      "file:///home/me/a.pdf",
      "C:\\docs\\a.pdf",
      "http://localhost:3000/a",
      "http://127.0.0.1/",
      "mailto:",
      "mailto:me",
      "mailto://me@tea.test",
      "mailto:me@tea.test&subject=a",
      "mailto:me at tea.test",
    ];
    const fine = [
      "mailto:?subject=a",
      "mailto:a+b@tea.test,c@bücher.example?cc=x",
      "mailto:Me%20%3Cme%40tea.test%3E",
      "tel:123",
      "https://localhost.example/",
    ];
    const { found, summary } = await checked(folder({ "index.html": [...suspect, ...fine] }));
    expect(found.map(({ problem, line }) => `${problem} ${line}`)).toEqual(suspect.map((_, i) => `suspect ${i + 1}`));
    expect(summary).toMatchObject({ verdict: "clean", suspect: suspect.length });
  });

  test("are one fault for each local origin", async () => {
    const root = folder({
      "index.html": ["http://localhost:3000/a", "http://localhost:3000/b", "http://localhost:4000/a", "a.html"],
      "a.html": ["http://localhost:3000/c", "http://localhost:4000/a"],
    });
    const { stdout } = await sitetrie(["check", root]);
    expect(stdout.match(/^suspect.*/gm)).toEqual([
      "suspect   http://localhost:3000/…  (an address on the reader's own computer)  3 links on 2 pages",
      "suspect   http://localhost:4000/a  (an address on the reader's own computer)  2 links on 2 pages",
    ]);
  });

  test("include a link from the root that leaves the prefix, but not one that names the host", async () => {
    const root = folder({
      "index.html": ["/a.html", "https://tea.test/a.html", "//tea.test/", "/docs/a.html"],
      "a.html": "",
    });
    expect((await checked(root, { baseUrl: "https://tea.test/docs/" })).found).toMatchObject([
      { problem: "suspect", line: 1, href: "/a.html", suggestion: "https://tea.test/docs/a.html" },
    ]);
  });

  test("include a link that leaves the prefix and works", async () => {
    const { origin } = await serve({ "/a": "", "/b": redirect("/a") }, { address: "127.0.0.2" });
    const root = folder({ "index.html": ["/a", "/b", `${origin}/a`, "/gone"] });
    const { found } = await checked(root, { baseUrl: `${origin}/docs/`, external: true });
    expect(found.map(({ problem, href }) => `${problem} ${href}`)).toEqual([
      "suspect /a",
      "suspect /b",
      "broken /gone",
    ]);
  });
});

describe("a missing --base-url", () => {
  const pages = { "a.html": "", "img/b.png": "" };

  test.each([
    ["a prefix", ["/team/book/a.html", "/team/book/img/b.png"], "/team/book/"],
    [
      "the canonical address",
      '<link rel="canonical" href="https://tea.test/book/"><a href="/book/a">a</a><img src="/book/img/b.png">',
      "https://tea.test/book/",
    ],
    [
      "absolute links",
      '<link rel="canonical" href="https://tea.test/"><a href="https://tea.test/a">a</a>',
      "https://tea.test/",
    ],
    ["absolute links alone", ["https://tea.test/book/a", "https://tea.test/book/img/b.png"], "https://tea.test/book/"],
    [
      "a home page that forwards",
      `<link rel="canonical" href="https://tea.test/en/">${forward("https://tea.test/en/")}`,
      undefined,
    ],
    ["links to a mirror", ["a.html", "https://tea.test/v1/a", "https://tea.test/v1/img/b.png"], undefined],
    ["links to one home page", ["https://tea.test/?a", "https://tea.test/?b"], undefined],
    ["links that are simply broken", ["/old/a.html", "/x/y.html", "/z.html"], undefined],
  ])("is worked out from %s", async (_name, home, expected) => {
    const root = folder({ ...pages, "index.html": home });
    expect((await checked(root)).summary.baseUrl).toBe(expected);
    if (expected) expect((await checked(root, { baseUrl: expected })).summary).toMatchObject({ verdict: "clean" });
    if (expected) expect((await checked(root, { baseUrl: expected })).summary.baseUrl).toBeUndefined();
  });

  test.each([
    ["/book/", "https://tea.test/boook/", "https://tea.test/book/"],
    ["/", "https://tea.test/book/", "https://tea.test/"],
    ["/", "/book/", "/"],
  ])("is corrected if links start with %s and it is %s", async (prefix, baseUrl, expected) => {
    const root = folder({ ...pages, "index.html": [`${prefix}a.html`, `${prefix}img/b.png`] });
    expect((await checked(root, { baseUrl })).summary.baseUrl).toBe(expected);
  });
});

describe("permanent redirects", () => {
  const site = {
    "/": ["/one", "/two", "/temporary", "/dead", "/part"],
    "/one": redirect("/two", 301),
    "/two": redirect("/temporary", 308),
    "/temporary": redirect("/new", 302),
    "/dead": redirect("/gone", 301),
    "/part": redirect("/new#here", 301),
    "/new": '<p id="here">',
  };

  test("are warnings under `moved`, with the address at which they stop being permanent", async () => {
    const { origin } = await serve(site);
    expect((await checked(origin)).found).toMatchObject([{ problem: "broken" }]);
    const { found, summary } = await checked(origin, { moved: true, accept: 404 });
    expect(found.map(({ problem, status, redirect }) => [problem, status, redirect])).toEqual([
      ["moved", 301, `${origin}/temporary`],
      ["moved", 308, `${origin}/temporary`],
      ["moved", 301, `${origin}/new#here`],
    ]);
    expect(summary).toMatchObject({ verdict: "clean", moved: 3 });
  });

  test("can fail a check, and be known from a baseline", async () => {
    const { origin } = await serve(site);
    const baseline = join(scratch(), "known.jsonl");
    const first = await sitetrie(["check", origin, "--fail-on", "moved", "-f", "jsonl"]);
    expect(first.code).toBe(1);
    writeFileSync(baseline, first.stdout);
    expect((await checked(origin, { failOn: "moved", baseline })).summary).toMatchObject({
      verdict: "clean",
      known: 4,
    });
  });
});

test("`failOn` picks the problems that fail", async () => {
  const { origin } = await serve({ "/": ["/s3", "#no"], "/s3": { status: 403 } });
  const verdict = async (failOn) => (await checked(origin, { failOn })).summary.verdict;
  expect([await verdict("broken"), await verdict(["blocked"]), await verdict("none")]).toEqual([
    "clean",
    "failed",
    "clean",
  ]);
  expect((await sitetrie(["check", origin, "--fail-on", "blocked"])).stdout).toContain(
    "Failed: 1 missing fragment, 1 blocked link",
  );
  await expect(check(origin, { failOn: "removed" })).rejects.toThrow(/one of broken, fragment, blocked/);
});

test("`accept` takes reasons", async () => {
  const { origin } = await serve({ "/": ["/loop", "/gone"], "/loop": redirect("/loop") });
  expect(await briefly(origin, { accept: "redirect-loop,timeout" })).toEqual(["/gone in /:2"]);
});
