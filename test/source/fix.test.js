import { execFileSync } from "node:child_process";
import { appendFileSync, chmodSync, lstatSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { join, posix } from "node:path";
import { check } from "sitetrie";
import { expect, test } from "vitest";
import { folder } from "../support/check.js";
import { BIN, parseLines, redirect, seeded, serve } from "../support/site.js";
import { project } from "../support/sources.js";

const TARGETS = {
  "docs/setup.md": "# Installation\n\n# Step 2\n\n# Option B\n\n# Async\n\n# Colours\n\n# Colors\n\n# Café au lait\n",
  "docs/deep/my notes.md": "Notes",
  "docs/v2/api.md": "",
  "docs/fr/intro.md": "",
  "docs/a/twin.md": "",
  "docs/b/twin.md": "",
  "docs/report-2.md": "",
  "img/logo.png": "\0",
};

test("rewrites Markdown links in their own style, and leaves the uncertain ones", async () => {
  const fixable = [
    ["[a](Setup.md)", "[a](setup.md)"],
    ['[a](./SETUP.md?plain=1#installation "Title")', '[a](./setup.md?plain=1#installation "Title")'],
    ["[a](/Docs/setup.md)", "[a](/docs/setup.md)"],
    ["[a](Setup.md#Installation)", "[a](setup.md#installation)"],
    ["[a](setup.md#instalation)", "[a](setup.md#installation)"],
    ["[a](setup.md#step2)", "[a](setup.md#step-2)"],
    ["[a](setup.md#caf%C3%A9_au_lait)", "[a](setup.md#caf%C3%A9-au-lait)"],
    ["[a](<my notes.md>)", "[a](<deep/my notes.md>)"],
    ["[a](my%20notes.md)", "[a](deep/my%20notes.md)"],
    ["[a](Deep/) [a](Deep)", "[a](deep/) [a](deep)"],
    ["[![a](logo.png)](old/setup.md)", "[![a](../img/logo.png)](setup.md)"],
    ['<img alt="a"\n  src="../img/Logo.PNG">', '<img alt="a"\n  src="../img/logo.png">'],
    ["[a][ref] [ref]\n\n[ref]: Setup.md", "[a][ref] [ref]\n\n[ref]: setup.md"],
    ["`[a](Setup.md)` [a](Setup.md)", "`[a](Setup.md)` [a](setup.md)"],
  ];
  const uncertain = ["#step-1", "#option-a", "#sync", "#colous"].map((anchor) => `setup.md${anchor}`);
  uncertain.push("v1/api.md", "de/intro.md", "twin.md", "report-1.md", "setpu.md", "old/setup.md#other");
  const text = (side) =>
    [...fixable.map((pair) => pair[side]), ...uncertain.map((href) => `[a](${href})`)].join("\n\n");
  const moved = { "docs/my notes.md": "Notes", "docs/logo.png": "\0", "docs/old/setup.md": TARGETS["docs/setup.md"] };
  const site = project(moved).commit().git("rm", "-r", "docs");
  folder({ ...TARGETS, "docs/README.md": text(0) }, site.cwd);
  site.commit();
  const { code, stdout, stderr } = await site.run("docs", "--fix", "--format", "jsonl");
  expect(site.read("docs/README.md")).toBe(text(1));
  expect(parseLines(stdout).map(({ href }) => href)).toEqual(uncertain);
  expect(stderr).toContain("fixed docs/README.md:1:5  Setup.md -> setup.md");
  expect(code).toBe(1);
});

test.each(["a.md", "a.mdx"])("rewrites what the parser read as a link in %s, at the right bytes", async (name) => {
  const long = "word ".repeat(300);
  const text = (to) =>
    `\ufeff😀 é [a](${to}) [${long}](${to})\r\n\r\n> [a](\r\n> ${to})\r\n\r\n$$\r\n[a](B.md)\r\n$$\r\n\r\n` +
    `<b data-sitetrie-ignore>[a](B.md)</b> \\<!-- [a](${to}) <a href="${to}">é</a>\r\n`;
  const site = project({ [name]: text("B.md"), "b.md": "" });
  expect((await site.run(name, "--fix")).code).toBe(0);
  expect(site.read(name)).toBe(text("b.md"));
});

test("after files move, each HTML link leads to its file again, in the same style", async () => {
  const pick = seeded(15);
  const anyFolder = () => ["one", "two", "thrée", "for all"].filter(() => pick(2)).join("/");
  const files = Array.from({ length: 30 }, (_, at) => {
    const ending = [".html", "/index.html", ".png"][pick(3)];
    return { from: `/old/${anyFolder()}/name${at}${ending}`, to: posix.join("/", anyFolder(), `name${at}${ending}`) };
  });
  const styles = [
    (_, path) => posix.normalize(path),
    (_, path) => `https://example.com${posix.normalize(path)}?a=1&amp;b`,
    (page, path) => posix.relative(posix.dirname(page), path),
    (page, path) => posix.relative(posix.dirname(page), path).replace(/index\.html$|\.html$/, ""),
  ];
  const pages = files.filter(({ to }) => to.endsWith(".html")).map(({ to }) => to);
  const text = (page, side) =>
    files
      .flatMap((file) =>
        file.to === page ? [] : styles.map((style) => `<a href="${style(page, file[side])}">a</a>\n`),
      )
      .join("");
  const site = project(Object.fromEntries(files.map(({ from }) => [`out${from}`, from]))).commit();
  for (const { from, to } of files) site.move(posix.normalize(`out${from}`), `out${to}`);
  folder(Object.fromEntries(pages.map((page) => [`out${page}`, text(page, "from")])), site.commit().cwd);
  expect((await site.run("out", "--base-url", "https://example.com/", "--fix")).code).toBe(0);
  for (const page of pages) expect(site.read(`out${page}`).replaceAll("%20", " ")).toBe(text(page, "to"));
});

test("fixes a link to the production address through a preview server", async () => {
  const { origin } = await serve({ "/": ["https://example.com/About/", "/about/"], "/about/": "" });
  const site = project({ "index.md": "[link](https://example.com/About/)" });
  await site.run(origin, "--base-url", "https://example.com/", "--source", ".", "--fix");
  expect(site.read("index.md")).toBe("[link](https://example.com/about/)");
});

test("never writes the address of a preview server", async () => {
  const production = (await serve({}, { address: "127.0.0.3" })).origin;
  const outside = await serve({ "/go": redirect(`${production}/about/`, 301) }, { address: "127.0.0.2" });
  const href = `${outside.origin}/go`;
  const { origin } = await serve({ "/": [href, "/about/"], "/about/": "" });
  const site = project({ "index.md": `[link](${href})` });
  const flags = ["--base-url", production, "--external", "--allow-private", "--moved"];
  expect(await site.traced(origin, ...flags, "--source", ".", "--fix")).toEqual([["/", href, "index.md:1:8"]]);
  expect(site.read("index.md")).toBe(`[link](${href})`);
});

const oddBytes = (name) =>
  Buffer.from(
    `\xef\xbb\xbf<p>caf\xe9\r\n\r<a href=${name}>a</a>\n${"x\r\n".repeat(9)}\xff<a href='${name}'>b</a>`,
    "latin1",
  );

test("keeps every other byte and the mode, and exits 0 when nothing remains", async () => {
  const site = project({ "out/index.html": oddBytes("Next.html"), "out/next.html": "" });
  chmodSync(join(site.cwd, "out/index.html"), 0o751);
  const { code, stdout } = await site.run("out", "--fix");
  expect(site.read("out/index.html", null)).toEqual(oddBytes("next.html"));
  expect(statSync(join(site.cwd, "out/index.html")).mode & 0o777).toBe(0o751);
  expect(readdirSync(join(site.cwd, "out"))).toEqual(["index.html", "next.html"]);
  expect([code, stdout]).toEqual([0, expect.stringContaining("Passed")]);
});

test.each(["git apply", "patch -p1"])("a dry run changes nothing, and prints a diff for %s", async (apply) => {
  const names = ["out/index.html", "out/my page.html", "out/é.html"];
  const site = project({
    ...Object.fromEntries(names.map((name) => [name, oddBytes("Next.html")])),
    "out/next.html": "",
  });
  const { code, stderr } = await site.run("out", "--fix", "--dry-run");
  expect([code, stderr]).toEqual([1, expect.stringMatching(/Failed: 6 broken.*Would fix 6 links in 3 files/s)]);
  expect(site.read(names[0], null)).toEqual(oddBytes("Next.html"));
  const script = `"$0" "$1" check out --fix --dry-run -q | ${apply}`;
  execFileSync("sh", ["-c", script, process.execPath, BIN], { cwd: site.cwd, stdio: "pipe" });
  for (const name of names) expect(site.read(name, null)).toEqual(oddBytes("next.html"));
});

test("reports what remains as it was checked", async () => {
  const site = project({ "out/index.html": '<a href="././B.html">B</a><a href="gone">Gone</a>', "out/b.html": "" });
  const { stdout } = await site.run("out", "--fix", "--format", "jsonl");
  expect(parseLines(stdout)).toMatchObject([{ column: 27, href: "gone", text: "Gone" }]);
});

test("a dry run leaves stdout to a format that was asked for", async () => {
  const site = project({ "a.md": "[a](A.md)\n" });
  const { stdout, stderr } = await site.run("a.md", "--fix", "--dry-run", "--format", "jsonl");
  expect(parseLines(stdout)).toMatchObject([{ href: "A.md" }]);
  expect(stderr).toContain("-[a](A.md)\n+[a](a.md)\n");
});

test("follows permanent redirects, but not to a login, the home page or an error", async () => {
  const moves = {
    "/old": redirect("/older", 308),
    "/older": redirect("/new/c%2B%2B/?a=1&b=(2)", 301),
    "/slash": redirect("/slash/", 301),
    "/doc": redirect("/doc/", 301),
    "/part": redirect("/slash/#end", 301),
    "/temporary": redirect("/slash/"),
    "/private": redirect("/login?next=private", 301),
    "/retired": redirect("/", 301),
    "/dead": redirect("/missing", 301),
  };
  const pages = {
    "/new/c%2B%2B/?a=1&b=(2)": "<p id=x>",
    "/slash/": "<p id=end>",
    "/doc/": "",
    "/login?next=private": "",
  };
  const hrefs = ["/old#x", "/slash", "/part", "/doc", "/temporary", "/private", "/retired", "/dead"];
  const { origin } = await serve({ "/": hrefs, ...moves, ...pages });
  const text = (links) => links.map((href) => `[link](${href.replace("/doc", "doc.md")})`).join("\n");
  const site = project({ "index.md": text(hrefs) });
  await site.run(origin, "--source", ".", "--fix");
  expect(site.read("index.md")).toBe(
    text(["/new/c%2B%2B/?a=1&b=%282%29#x", "/slash/", "/slash/#end", ...hrefs.slice(3)]),
  );
});

test("rewrites an outside link that has moved to another host", async () => {
  const to = await serve({ "/new": "" });
  const from = await serve({ "/old": redirect(`${to.origin}/new`, 301) });
  const text = (url) => `[a](${url}) <${url}> and ${url}.\n`;
  const site = project({ "a.md": text(`${from.origin}/old`) });
  await site.run("a.md", "--external", "--allow-private", "--fix");
  expect(site.read("a.md")).toBe(text(`${to.origin}/new`));
});

test("leaves a template link that is right on another page", async () => {
  const footer = '<a href="#Notes">Notes</a>';
  const site = project({
    "layouts/footer.html": footer,
    "out/index.html": `<p id=notes>${footer}`,
    "out/other.html": `<p id=Notes>${footer}`,
  });
  expect(await site.traced("out", "--source", ".", "--fix")).toEqual([["/", "#Notes", "layouts/footer.html:1:10"]]);
  expect(site.read("layouts/footer.html")).toBe(footer);
});

test("leaves the prefix of a site that is checked without its --base-url", async () => {
  const links = ["/docs/a.html", "/docs/b.html", "/docs/c.html"];
  const site = project({ "out/index.html": links, "out/a.html": links, "out/b.html": links, "out/c.html": links });
  expect((await site.run("out", "--fix")).stderr).toContain("Nothing was fixed.");
});

test("leaves ignored links, and writes only inside the folders that were given", async () => {
  const wrong = "[a](/docs/A.md)";
  const site = project({ "docs/a.md": "[b](../b.md) [c](C.md)", "docs/c.md": wrong, "b.md": wrong });
  symlinkSync("../b.md", join(site.cwd, "docs/link.md"));
  await site.run("docs", "--fix", "--ignore", "**/C.md");
  expect(["docs/a.md", "docs/c.md", "b.md"].map((file) => site.read(file))).toEqual([
    "[b](../b.md) [c](C.md)",
    "[a](/docs/a.md)",
    wrong,
  ]);
});

test("writes through a symlink only if it stays in the source folder", async () => {
  const built = '<a href="Index.html">Home</a>';
  const wrong = "[Home](Index.html)";
  const site = project({ "out/index.html": built, "out/far.html": built, "src/README.md": wrong, "far.md": wrong });
  symlinkSync("README.md", join(site.cwd, "src/index.md"));
  symlinkSync("../far.md", join(site.cwd, "src/far.md"));
  await site.run("out", "--source", "src", "--fix");
  expect([site.read("src/README.md"), site.read("far.md")]).toEqual(["[Home](index.html)", wrong]);
  expect(lstatSync(join(site.cwd, "src/index.md")).isSymbolicLink()).toBe(true);
  expect(site.read("out/far.html")).toBe(built);
});

test("the library fixes, and leaves a file that changes meanwhile", async () => {
  const { cwd, read } = project({ "a.md": "[b](B.md)", "b.md": "[a](A.md)" });
  const site = await check(cwd, { fix: true, dryRun: true });
  const findings = site.findings();
  expect(findings.fixReport.fixes).toMatchObject([{ from: "B.md", to: "b.md", kind: "case" }, { from: "A.md" }]);
  // The signal is consulted while each file is being written.
  const signal = { throwIfAborted: () => appendFileSync(join(cwd, "b.md"), "!") };
  const { fixes, failures } = await findings.fix({ signal });
  expect(fixes).toMatchObject([{ to: "b.md" }]);
  expect(failures).toMatchObject([{ message: expect.stringContaining("has changed since it was read") }]);
  expect([read("a.md"), read("b.md")]).toEqual(["[b](b.md)", expect.stringMatching(/^\[a\]\(A\.md\)!+$/)]);
  expect([...findings]).toMatchObject([{ href: "A.md" }]);
  site.close();
});

test("fixes a menu entry that names a document", async () => {
  const menu = (folder) => `<a href="${folder}Setup.md">Setup</a>`;
  const site = project({
    "mkdocs.yml": "nav:\n  - Setup: guide/Setup.md\n",
    "docs/index.md": "[Start](guide/setup.md)",
    "docs/guide/setup.md": "",
    "site/index.html": `${menu("guide/")}<a href="guide/setup/">Start</a>`,
    "site/guide/setup/index.html": menu("../"),
  });
  expect((await site.run("site", "--source", ".", "--fix")).code).toBe(0);
  expect(site.read("mkdocs.yml")).toBe("nav:\n  - Setup: guide/setup.md\n");
});
