import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { audited, BARE_SITE_RULES, canonical, page, prose, sitemap } from "../support/audit.js";
import { checked, folder } from "../support/check.js";
import { range } from "../support/graphs.js";
import { anchors, parseLines, redirect, scratch, serve, sitetrie } from "../support/site.js";

const paths = (prefix, length) => range(length, (at) => `${prefix}${at}`);
const reasonsOf = ({ summary }) => summary.gaps.map(({ reason }) => reason);

describe("pages that return 403", () => {
  const serveClosed = (open, closed) =>
    serve((path) => (path === "/" ? [...open, ...closed] : closed.includes(path) ? { status: 403 } : "<p>"));

  test("are a firewall if only the home page was read, and no sitemap is written", async () => {
    const [{ origin }, cwd] = [await serveClosed([], paths("/p", 3)), scratch()];
    expect(reasonsOf(await checked(origin))).toEqual(["blocked"]);
    expect(await sitetrie([origin])).toMatchObject({ code: 0, stderr: expect.stringContaining("away from 3 pages") });
    expect((await sitetrie([origin, "-o", "map.xml"], { cwd })).code).toBe(3);
    expect(existsSync(join(cwd, "map.xml"))).toBe(false);
    expect((await sitetrie([origin, "-o", "map.xml", "--allow-partial"], { cwd })).code).toBe(0);
  });

  test("are a firewall although a stub and a second URL of the home page were read", async () => {
    const home = ["/index.html", "/old", ...paths("/p", 3)];
    const open = { "/": home, "/index.html": home, "/old": '<meta http-equiv="refresh" content="0; url=/p0">' };
    const { origin } = await serve((path) => open[path] ?? { status: 403 });
    expect(reasonsOf(await checked(origin, { robots: false }))).toEqual(["blocked"]);
  });

  test("are a members' area beside public pages, however many they are", async () => {
    const { origin } = await serveClosed(["/about", "/prices"], paths("/members/", 30));
    expect((await checked(origin)).summary).toMatchObject({ verdict: "clean", blocked: 30 });
    expect((await sitetrie([origin, "-f", "sitemap"])).stdout.match(/<loc>/g)).toHaveLength(3);
  });
});

test("texts about logging in and about maintenance are pages", async () => {
  const texts = ["v1", "v2", "v3"].flatMap((version) => [`/docs/${version}/login`, `/docs/${version}/maintenance`]);
  const { origin } = await serve((path) =>
    path === "/" ? texts : texts.includes(path) ? `<title>${path.slice(9)} | Docs</title><p>${path}` : undefined,
  );
  expect((await checked(origin)).summary).toMatchObject({ verdict: "clean", pages: 7 });
});

test("a check is incomplete if only excluded pages link to the included ones", async () => {
  const { origin } = await serve({ "/": ["/blog"], "/blog": ["/docs/a"], "/docs/a": [] });
  expect(reasonsOf(await checked(origin, { include: "/docs/**" }))).toEqual(["include"]);
  expect(reasonsOf(await checked(`${origin}/blog`, { include: "/docs/**" }))).toEqual([]);
});

test("a site that scripts write is incomplete, and one page with only a script is not", async () => {
  const app = '<div id="app"></div><script src="/app.js"></script>';
  const { origin } = await serve({ "/": app, "/app.js": "", "/docs": ["/"] });
  expect(reasonsOf(await checked(origin))).toEqual(["scripts"]);
  expect(reasonsOf(await checked(`${origin}/docs`))).toEqual([]);
});

test.each([
  ["", ["sitemap"]],
  ["<url><loc>/b", ["sitemap"]],
  ["</urlset>", []],
])("a sitemap whose first entry is followed by %j has the gaps %j", async (end, gaps) => {
  const body = `<urlset><url><loc>/a</loc></url>${end}`;
  const routes = { "/": "<p>", "/a": "<p>", "/sitemap.xml": { headers: { "content-type": "text/xml" }, body } };
  const { origin } = await serve(routes);
  expect(reasonsOf(await checked(origin, { sitemap: true }))).toEqual(gaps);
  expect(reasonsOf(await checked(`${origin}/sitemap.xml`))).toEqual(gaps);
});

test("an audit is incomplete where robots.txt lets search engines in, and counts what it closes to all", async () => {
  async function auditWith(rules) {
    const robots = { headers: { "content-type": "text/plain" }, body: `${rules}User-agent: *\nDisallow: /shop/` };
    const routes = { "/": page("home", { links: ["/shop/", "https://other.example/"] }), "/a": page("a") };
    const { origin } = await serve({ ...routes, "/robots.txt": robots, "/sitemap.xml": sitemap("/", "/a") });
    return audited(origin);
  }
  const [forAll, forUs] = [await auditWith(""), await auditWith("User-agent: Googlebot\nAllow: /\n\n")];
  expect([forAll.brief, reasonsOf(forAll), forAll.summary.unchecked]).toEqual([
    ["orphan /a"],
    [],
    { external: 1, robots: 1 },
  ]);
  expect([forUs.brief, reasonsOf(forUs)]).toEqual([[], ["robots"]]);
});

describe("a refresh", () => {
  /** `state.reply` answers in place of the site while it is set. */
  async function setUp(size, ...flags) {
    const state = { links: paths("/p", size), cwd: scratch() };
    const { origin } = await serve((path) => {
      const own = `<title>${path}</title><p>${prose(path.length)} ${path} ${state.edit?.[path] ?? ""}`;
      if (path === "/robots.txt") return undefined;
      return state.reply?.(path) ?? own + (path === "/" ? anchors(...state.links) : "");
    });
    const command = [origin, "--db", "site.db", "--refresh", "--changed", "-f", "pages", "--retries", "0", ...flags];
    async function refresh(...more) {
      const { code, stdout, stderr } = await sitetrie([...command, ...more], { cwd: state.cwd });
      return {
        code,
        stderr,
        changes: parseLines(stdout).map(({ url, change }) => `${change} ${url.slice(origin.length)}`),
      };
    }
    const stored = async () => parseLines((await sitetrie(["export", "site.db", "-f", "pages"], state)).stdout);
    return Object.assign(state, { origin, refresh, stored });
  }

  test.each([
    ["a redirect", (path) => (path.startsWith("/login") ? "<title>Sign in</title>" : redirect(`/login?next=${path}`))],
    ["a page with the status 200", () => "<title>Shop</title><p>Login required"],
  ])(
    "keeps the content behind %s that asks for a login, and later names the page that did vanish",
    async (_, reply) => {
      const site = await setUp(4, "-H", "Cookie: session=1");
      await site.refresh();
      const before = await site.stored();
      site.reply = reply;
      expect(await site.refresh()).toMatchObject({
        code: 0,
        changes: [],
        stderr: expect.stringContaining("valid session"),
      });
      expect(await site.stored()).toEqual(before);
      site.reply = undefined;
      site.links.pop();
      expect((await site.refresh()).changes.filter((one) => one !== "changed /")).toEqual(["gone /p3"]);
    },
  );

  test.each([
    ["redirects to a maintenance page", () => redirect("/sorry.html", 302), "<title>We'll be back soon!</title>"],
    ["shows a maintenance page", () => "<title>Down for maintenance</title><a href=/>Home</a>"],
    ["shows a login form", () => "<title>Sign in | Shop</title><input type=password>"],
  ])("names no page of a section as gone or changed while it %s", async (name, reply, notice) => {
    const site = await setUp(3);
    site.edit = { "/p0": anchors("/p0/a", "/p0/b") };
    await site.refresh();
    const before = await site.stored();
    site.reply = (path) => (path === "/sorry.html" ? notice : path.startsWith("/p0") ? reply() : undefined);
    for (const _ of [1, 2]) expect((await site.refresh()).changes).toEqual([]);
    if (name.includes("maintenance")) expect(await site.stored()).toEqual(expect.arrayContaining(before));
  });

  test("keeps the pages of a sitemap for as long as that is missing", async () => {
    const site = await setUp(1, "--sitemap");
    const listing = (...listed) => ({ "/sitemap.xml": sitemap(...listed) });
    site.reply = (path) => listing("/", "/a", "/b")[path];
    await site.refresh();
    site.reply = (path) => (path === "/sitemap.xml" ? { status: 404 } : undefined);
    for (const _ of [1, 2]) expect((await site.refresh()).changes).toEqual([]);
    site.reply = (path) => listing("/", "/a")[path];
    expect((await site.refresh()).changes).toEqual(["gone /b"]);
  });

  test("for another purpose does not use up the changes", async () => {
    const site = await setUp(2);
    await site.refresh();
    site.edit = { "/p0": "A new price." };
    site.reply = (path) => (path === "/p1" ? { status: 404 } : undefined);
    expect((await sitetrie([site.origin, "--db", "site.db", "--content", "--refresh"], site)).code).toBe(0);
    expect((await site.refresh()).changes).toEqual(["changed /p0", "gone /p1"]);
    expect((await site.refresh()).changes).toEqual([]);
  });

  test("that would lose most pages keeps the earlier file, unless that is allowed", async () => {
    const site = await setUp(12);
    await site.refresh();
    const bytes = readFileSync(join(site.cwd, "site.db"));
    site.links.length = 2;
    expect(await site.refresh()).toMatchObject({
      code: 3,
      changes: [],
      stderr: expect.stringContaining("10 of the 13"),
    });
    expect(readFileSync(join(site.cwd, "site.db")).equals(bytes)).toBe(true);
    expect((await site.refresh("--allow-partial")).changes.filter((one) => one.startsWith("gone"))).toHaveLength(10);
  });

  test.skipIf(!existsSync("/dev/full"))("repeats the changes whose output failed, and then no more", async () => {
    const site = await setUp(2);
    expect((await site.refresh("-o", "/dev/full")).code).toBe(3);
    expect((await site.refresh()).changes).toEqual(["new /", "new /p0", "new /p1"]);
    site.edit = { "/p0": "A new price." };
    site.reply = (path) => (path === "/p1" ? { status: 404 } : undefined);
    expect((await site.refresh("-o", "/dev/full")).code).toBe(3);
    expect((await site.refresh()).changes).toEqual(["changed /p0", "gone /p1"]);
    expect((await site.refresh()).changes).toEqual([]);
  });
});

test("a page whose canonical names another keeps its own text, and a second URL of a page has none", async () => {
  const root = folder({
    "index.html": page("home", { links: ["a.html", "print.html", "index.html"] }),
    "a.html": page("a", { title: "Title home", head: canonical("/") }),
    "print.html": page("home", { head: canonical("/"), links: ["a.html", "print.html", "index.html"] }),
  });
  const { stdout } = await sitetrie([root, "-f", "pages"]);
  expect(parseLines(stdout).map(({ url }) => new URL(url).pathname)).toEqual(["/", "/a.html"]);
});

test("diff and --changed agree that a new footer changes no page, and that a new sentence does", async () => {
  const [cwd, names] = [scratch(), ["index", "a", "b", "c", "d", "e"]];
  const build = (date, more) => {
    const pageOf = (name, at) =>
      `<title>${name}</title><nav>${anchors(...names.map((one) => `${one}.html`))}</nav>` +
      `<div class="text"><p>${prose(at + 1)} ${name === "c" ? more : ""}</div><div class="foot">It was last built on ${date}.</div>`;
    folder(Object.fromEntries(names.map((name, at) => [`${name}.html`, pageOf(name, at)])), join(cwd, "site"));
  };
  build("2026-03-01", "");
  await sitetrie(["site", "--content", "--db", "new.db"], { cwd });
  writeFileSync(join(cwd, "old.db"), readFileSync(join(cwd, "new.db")));
  build("2026-03-02", "It is sold out.");
  const changed = await sitetrie(["site", "--db", "new.db", "--refresh", "--changed", "-f", "pages"], { cwd });
  const diff = await sitetrie(["diff", "old.db", "new.db", "-f", "jsonl"], { cwd });
  for (const { stdout } of [changed, diff]) {
    expect(parseLines(stdout)).toMatchObject([{ url: "https://folder.invalid/c.html", change: "changed" }]);
  }
});

test("an audit takes the baseline of a check, and traces its findings to their source", async () => {
  const cwd = scratch();
  const links = '<a href="a.html#nope">Part</a> <a href="lost.html">Lost</a>';
  folder(
    { "dist/index.html": page("home", { head: canonical("gone.html"), body: links }), "dist/a.html": page("a") },
    cwd,
  );
  folder({ "src/index.html": `\n${links}` }, cwd);
  const found = async (...flags) =>
    parseLines(
      (await sitetrie(["audit", "dist", "-f", "jsonl", "--skip-rule", `${BARE_SITE_RULES}`, ...flags], { cwd })).stdout,
    );
  expect((await found("--source", "src")).map(({ rule, source }) => `${rule} ${source?.line}`)).toEqual([
    "broken-link 2",
    "missing-fragment 2",
    "broken-canonical undefined",
  ]);
  await sitetrie(["check", "dist", "-o", "known.jsonl"], { cwd });
  expect(await found("--baseline", "known.jsonl")).toEqual([]);
});
