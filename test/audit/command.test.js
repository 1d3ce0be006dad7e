import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { audit, crawl, openCrawl } from "sitetrie";
import { expect, test } from "vitest";
import { audited, page, sitemap } from "../support/audit.js";
import { folder } from "../support/check.js";
import { startBroker, startWorkers, withBroker } from "../support/cluster.js";
import { withBrowser } from "../support/render.js";
import { parseLines, ROOT, scratch, serve, sitetrie } from "../support/site.js";

const SITE = {
  "/": page("home", { links: ["/a", "/b", "/gone"] }),
  "/a": page("a", { description: "", links: ["/b"] }),
  "/b": page("b", { description: "", lang: "" }),
};
const FOUND = ["broken-link /", "missing-description /a", "missing-description /b", "missing-lang /b"];

test("jsonl has the rule, the severity and the page to edit, and only errors fail by default", async () => {
  const { origin } = await serve(SITE);
  const run = (...flags) => sitetrie(["audit", origin, "-f", "jsonl", ...flags]);
  const { code, stdout, stderr } = await run();
  expect([code, parseLines(stdout)[0]]).toEqual([
    1,
    {
      problem: "broken",
      rule: "broken-link",
      status: 404,
      reason: "http",
      severity: "error",
      page: `${origin}/`,
      note: "404",
      url: `${origin}/gone`,
      line: 6,
      column: 1,
      href: "/gone",
      text: "link",
    },
  ]);
  expect(stderr).toContain("one made-up URL was requested");
  const choices = [
    [],
    ["--fail-on", "warning"],
    ["--fail-on", "missing-lang"],
    ["--fail-on", "orphan"],
    ["--fail-on", "fragment"],
  ];
  const runs = await Promise.all(choices.map((flags) => run("--skip-rule", "broken-link", ...flags)));
  expect(runs.map((one) => one.code)).toEqual([0, 1, 1, 0, 2]);
  expect((await sitetrie(["audit", origin, "--fail-on", "none"])).stdout).toMatch(/^error +1 {2}broken-link/);
});

test("no made-up URL is requested if its rule is skipped, and a later audit of the file says so", async () => {
  const { origin, log } = await serve(SITE);
  const db = join(scratch(), "site.db");
  const probes = () => log.filter((path) => path.includes("made-up")).length;
  await audited(origin, { db, skipRule: "soft-404" });
  expect(probes()).toBe(0);
  expect((await sitetrie(["audit", db])).stdout).toContain("requested no made-up URL");
  await audited(origin, { db, refresh: true });
  expect(probes()).toBe(1);
});

test("findings can be ignored by page or target, accepted, and known from a baseline", async () => {
  const { origin } = await serve(SITE);
  expect((await audited(origin, { ignore: ["/gone", "/a"] })).brief).toEqual(FOUND.slice(2));
  expect((await audited(origin, { accept: 404 })).brief).toEqual(FOUND.slice(1));
  const baseline = join(scratch(), "known.jsonl");
  await audited(origin, { output: baseline });
  const moved = await serve({ ...SITE, "/a": page("a", { description: "", title: "" }) });
  expect(await audited(moved.origin, { baseline })).toMatchObject({
    brief: ["missing-title /a"],
    summary: { known: 4 },
  });
});

test("a cut audit and an unreadable sitemap are incomplete, and a missing sitemap is not", async () => {
  const site = { "/": page("home", { links: ["/a"] }), "/a": page("a") };
  const plain = await serve(site);
  expect((await audited(plain.origin)).summary).toMatchObject({ verdict: "clean", pages: 2, indexable: 2 });
  expect((await sitetrie(["audit", plain.origin, "--max-pages", "1"])).code).toBe(3);
  const robots = (_path, request) => ({ body: `Sitemap: http://${request.headers.host}/lost.xml` });
  const partial = await serve({ ...site, "/robots.txt": robots, "/sitemap.xml": sitemap("/") });
  expect(await audited(partial.origin)).toMatchObject({ brief: [], summary: { gaps: [{ reason: "sitemap" }] } });
});

test("the text opens with the counts, shows the page with the highest rank first, and stays short", async () => {
  const names = Array.from({ length: 300 }, (_, i) => `p${i}.html`);
  const parts = (name) => ({
    title: name.repeat(20),
    description: "",
    h1: "",
    lang: "",
    links: ["p200.html", `no-${name}`],
  });
  const root = folder({
    "index.html": page("home", { links: names }),
    ...Object.fromEntries(names.map((name) => [name, page(name, parts(name))])),
  });
  const lines = (await sitetrie(["audit", "."], { cwd: root })).stdout.split("\n");
  expect(lines.slice(0, 2)).toEqual([
    expect.stringMatching(/^error +300 {2}broken-link +on 300 pages$/),
    expect.stringMatching(/^warning +1 {2}missing-description +on 300 pages$/),
  ]);
  expect(lines.find((line) => line.includes("no h1"))).toMatch(
    /no h1 {2}on 300 pages, at p200\.html, .* and elsewhere/,
  );
  expect(lines.length).toBeLessThan(50);
});

test("every format of a check works, and text from the site stays text", async () => {
  const title = "=1+1 \u001b[2J &lt;b&gt; ".padEnd(70, "x");
  const { origin } = await serve({ "/": page("home", { title }) });
  const site = await audit(origin);
  for (const name of ["text", "jsonl", "junit", "sarif", "github", "markdown", "csv"]) {
    const output = [...site.audit().format(name)].join("");
    expect(output, name).toMatch(/long.title/i);
    expect(output, name).not.toContain("\u001b");
  }
  site.close();
});

test("a stored audit, and any crawl with facts, is audited again without the network", async () => {
  const server = await serve(SITE);
  const [db, plain] = ["audit.db", "facts.db"].map((name) => join(scratch(), name));
  const first = await sitetrie(["audit", server.origin, "--db", db]);
  (await crawl(server.origin, { db: plain, facts: true })).close();
  server.close();
  expect(await sitetrie(["audit", db])).toMatchObject({ code: 1, stdout: first.stdout });
  expect(await sitetrie(["export", db, "-f", "text"])).toMatchObject({ code: 0, stdout: first.stdout });
  expect((await audited(plain)).brief).toEqual(FOUND);
  expect((await sitetrie(["audit", plain])).stdout).toContain("only the assets and sitemaps that it visited");
  expect((await sitetrie(["diff", plain, db])).stderr).not.toContain("--audit");
  const site = await openCrawl(db);
  expect(site.audit({ skipRule: "broken-link" }).summary()).toMatchObject({
    verdict: "clean",
    severities: { warning: 2 },
  });
  site.close();
});

test("a file without facts is refused with the way to get them, and is left as it is", async () => {
  const fixtures = join(ROOT, "test/fixtures");
  const old = readdirSync(fixtures, { recursive: true }).filter((name) => /[12].*\.db$/.test(name));
  expect(old.length).toBeGreaterThan(1);
  for (const name of old) {
    const db = join(scratch(), "old.db");
    copyFileSync(join(fixtures, name), db);
    expect(await sitetrie(["audit", db])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--facts --refresh"),
    });
    expect(readFileSync(db).equals(readFileSync(join(fixtures, name)))).toBe(true);
  }
  const text = join(scratch(), "notes.txt");
  writeFileSync(text, "tea");
  for (const path of [text, "missing.db"]) expect((await sitetrie(["audit", path])).code).toBe(2);
});

test("a refresh adds the facts to a plain crawl, and audits the site as it is now", async () => {
  const routes = { ...SITE };
  const { origin } = await serve((path, request) => {
    const body = routes[path];
    const etag = `"${body?.length}"`;
    return body && (request.headers["if-none-match"] === etag ? { status: 304 } : { headers: { etag }, body });
  });
  const [db, plain] = ["audit.db", "plain.db"].map((name) => join(scratch(), name));
  for (const more of [{}, { facts: true, refresh: true }]) (await crawl(origin, { db: plain, ...more })).close();
  expect((await audited(plain)).brief).toEqual(FOUND);
  await audited(origin, { db });
  routes["/a"] = page("a");
  expect((await audited(origin, { db, refresh: true })).brief).toEqual(FOUND.toSpliced(1, 1));
});

withBroker("an audit in a cluster", () => {
  test("finds what one machine finds", async () => {
    const routes = {
      ...SITE,
      "/sitemap.xml": sitemap("/", "/a", "/c"),
      "/c": page("c"),
      "/robots.txt": { status: 404 },
    };
    const { origin } = await serve((path) => routes[path] ?? page("Hoppla"));
    const broker = await startBroker();
    await startWorkers(2, broker.url);
    const alone = await audited(origin);
    expect(alone.brief).toEqual(expect.arrayContaining(["soft-404 /gone", "orphan /c", "not-in-sitemap /b"]));
    expect(await audited(origin, { cluster: broker.url })).toEqual(alone);
  });
});

withBrowser("an audit with --render", () => {
  test("judges the page as its scripts leave it", async () => {
    const script = `document.body.insertAdjacentHTML("beforeend", "<h1>Tea</h1><a href=/gone></a>")`;
    const { origin } = await serve({ "/": page("home", { h1: "", body: `<script>${script}</script>` }) });
    expect((await audited(origin)).brief).toEqual(["missing-h1 /"]);
    expect((await audited(origin, { render: true, sandbox: false })).brief).toEqual(["broken-link /", "empty-link /"]);
  });

  test("reports an uncaught error, and none that is caught, in a frame or due to a host that is down", async () => {
    const down = await serve({});
    down.close();
    const script = (code) => `<script>${code}</script>`;
    const tags = '<link rel="canonical" href="/"><script type="application/ld+json">{"@type": "A"}</script>';
    const { origin } = await serve({
      "/": page("home", { links: ["/a", "/b"], body: script("null.x") }),
      "/a": page("a", { body: script('Promise.reject(new Error("no data"))') }),
      "/b": page("b", {
        body: `${tags}<iframe srcdoc="${script("null.x")}"></iframe><script src="${down.origin}/lib.js"></script>${script("try { null.x } catch {} lib()")}`,
      }),
    });
    const { found, brief } = await audited(origin, { render: true, sandbox: false, retries: 0, ignore: ["/lib.js"] });
    expect(brief).toEqual(["script-error /", "script-error /a"]);
    expect(found.map(({ note }) => note)).toEqual([expect.stringMatching(/^TypeError: Cannot read/), "Error: no data"]);
  });
});
