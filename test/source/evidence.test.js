import { chmodSync, existsSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { check } from "sitetrie";
import { expect, test } from "vitest";
import { folder } from "../support/check.js";
import { project } from "../support/sources.js";

async function fixed({ cwd }, start = ".", options = { markdown: true }) {
  const site = await check(join(cwd, start), { ...options, fix: true });
  const { fixReport } = site.findings();
  site.close();
  return fixReport;
}
const edits = ({ fixes }) => fixes.map(({ from, to }) => `${from} -> ${to}`);

test("a file with the same name in another package is only a suggestion", async () => {
  const site = project({ "wheel/README.md": "[Terms](LICENSE)", "stone/LICENSE": "Terms" }).commit();
  const { code, stderr } = await site.run(".", "--fix");
  expect([code, site.read("wheel/README.md")]).toEqual([1, "[Terms](LICENSE)"]);
  expect(stderr).toMatch(
    /Left 1 link unchanged, because Git's history.*\n.*README.md:1:9 {2}LICENSE {2}\(did you mean \.\.\/stone\/LICENSE\?\)/,
  );
});

test("follows committed and staged renames, also past a file with the same name", async () => {
  const links = "[a](a.md#top) [b](b.md) [c](old/) [d](d.md)";
  const texts = { "a.md": "One", "b.md": "Two", "d.md": "Four", "old/README.md": "Three", "twin/a.md": "Twin" };
  const site = project({ "README.md": links, ...texts }).commit();
  site.move("a.md", "first/a.md").move("old", "new").move("d.md", "gone/d.md").commit();
  site.move("first/a.md", "second/a.md").git("rm", "gone/d.md").commit();
  folder({ "gone/d.md": "Another file in the same place" }, site.cwd);
  site.commit().move("b.md", "renamed.md");
  expect(edits(await fixed(site))).toEqual(["a.md#top -> second/a.md#top", "b.md -> renamed.md", "old/ -> new/"]);
});

test.each([
  ["worktree", ["worktree", "add", "../other"]],
  ["shallow clone", ["clone", "--depth=2", "--no-local", ".", "../other"]],
])("finds a rename in a %s", async (_, args) => {
  const site = project({ "README.md": "[a](a.md)" }).commit();
  folder({ "a.md": "One" }, site.cwd);
  site
    .commit()
    .move("a.md", "deep/a.md")
    .commit()
    .git(...args);
  expect(edits(await fixed(site, "../other"))).toEqual(["a.md -> deep/a.md"]);
});

test("corrects the links that a file had before it was moved, and no later ones", async () => {
  const text = `[a](a.md)\n\n${"Some text that stays.\n".repeat(9)}`;
  const site = project({ "page.md": text, "a.md": "One", "b.md": "Two" }).commit();
  site.move("page.md", "deep/page.md").commit();
  folder({ "deep/page.md": `${text}[b](b.md)` }, site.cwd);
  expect(edits(await fixed(site))).toEqual(["a.md -> ../a.md"]);
});

test("reads the history without running a program that the repository's config names", async () => {
  const site = project({ "README.md": "[a](a.md)", "a.md": "One", ".gitattributes": "* diff=x filter=x" }).commit();
  site.move("a.md", "deep/a.md").commit();
  const [program, trace] = ["program", "trace"].map((name) => join(site.cwd, "..", name));
  writeFileSync(program, `#!/bin/sh\ntouch ${trace}\n`);
  chmodSync(program, 0o755);
  for (const key of ["core.fsmonitor", "core.pager", "diff.external", "diff.x.textconv", "filter.x.clean"])
    site.git("config", key, program);
  expect([edits(await fixed(site)), existsSync(trace)]).toEqual([["a.md -> deep/a.md"], false]);
  site.git("status");
  expect(existsSync(trace)).toBe(true);
});

test.each([
  ["VuePress", "guides/.vuepress/config.js", ""],
  ["Docusaurus", "website/docusaurus.config.js", 'export default { docs: { path: "../guides" } }'],
  ["Docusaurus", "apps/web/docusaurus.config.ts", "", "docs"],
  ["MkDocs", "mkdocs.yml", ""],
  ["mdBook", "book.toml", ""],
  ["Astro", "astro.config.mjs", ""],
  ["Hugo", "config/_default/hugo.toml", ""],
  ["Zola", "config.toml", 'base_url = "https://example.com/"'],
  ["Hexo", "guides/_config.yml", "source_dir: source"],
  ["Sphinx", "guides/conf.py", 'project = "Tool"'],
  ["Eleventy", ".eleventy.js", ""],
  ["Next.js", "next.config.js", ""],
])(
  "makes no edit in a file that %s may publish in an unknown way, with %s",
  async (name, config, text, docs = "guides") => {
    const links = "[a](old.md) [b](Setup/) [c](setup.md#vue-js) [d](Setup.md) [e](setup.md#instalation)";
    const site = project({
      [config]: text,
      [`${docs}/a.md`]: links,
      [`${docs}/old.md`]: "Old",
      [`${docs}/setup.md`]: "# Vue.js\n\n# Installation",
      [`${docs}/setup/README.md`]: "",
    });
    const report = await fixed(site.commit().move(`${docs}/old.md`, `${docs}/new/old.md`), docs);
    expect(edits(report)).toEqual(["Setup.md -> setup.md", "setup.md#instalation -> setup.md#installation"]);
    expect(report.skipped.map(({ reason }) => reason)).toEqual(
      Array(3).fill(expect.stringContaining(`${name} may publish`)),
    );
  },
);

test("a generator's config does not stop the fixes of files that it does not publish", async () => {
  const files = { "site/next.config.js": "", "config.toml": "port = 1", "tool/a.md": "# Vue.js\n\n[a](#vue-js)" };
  expect(edits(await fixed(project(files).commit()))).toEqual(["#vue-js -> #vuejs"]);
});

test("edits no path in a template", async () => {
  const site = project({
    "web/index.html": '{% include "head.html" %}<a href="About.html">About</a>',
    "web/about.html": "",
    ".github/PULL_REQUEST_TEMPLATE.md": "[Rules](Rules.md)",
    ".github/rules.md": "",
  });
  for (const report of [await fixed(site, "web", {}), await fixed(site)])
    expect(report).toMatchObject({ fixes: [], skipped: [{ reason: expect.stringContaining("is a template") }] });
});

test.each([
  ["Windows-1252", Buffer.from("# Café\n\n[Top](#café)\n", "latin1")],
  ["UTF-16 without a byte order mark", Buffer.from("[Gone](gone.md)\n", "utf16le")],
  ["UTF-8 with a NUL", Buffer.from(`[a](A.md)${" ".repeat(9000)}\0`)],
])("Markdown in %s is named, and neither passed nor edited", async (_, bytes) => {
  const site = project({ "a.md": bytes });
  const { code, stderr } = await site.run("a.md", "--fix");
  expect([code, stderr, site.read("a.md", null)]).toEqual([
    3,
    expect.stringContaining("a.md is not UTF-8 text"),
    bytes,
  ]);
});

test("a source file in Markdown that is not UTF-8 is not rewritten", async () => {
  const bytes = Buffer.from("Café [Home](Index.html)", "latin1");
  const site = project({ "src/index.md": bytes, "out/index.html": '<a href="Index.html">Home</a>' });
  const { code, stderr } = await site.run("out", "--source", "src", "--fix");
  expect([code, stderr]).toEqual([3, expect.stringContaining("src/index.md: it is not UTF-8 text")]);
  expect(site.read("src/index.md", null)).toEqual(bytes);
});

test("a bare index.html in a folder that has none is not sent to the page of that name", async () => {
  const pages = { "index.html": '<a href="download.html">A</a>', "download.html": '<a href="download/v1.html">B</a>' };
  const site = project({ ...pages, "download/v1.html": '<a href="index.html">Home</a>' });
  expect((await site.run(".", "--fix")).code).toBe(1);
  expect(site.read("download/v1.html")).toBe('<a href="index.html">Home</a>');
});

test("git add is only advised while a tracked file is absent", async () => {
  const site = project({ "README.md": "[a](a.md) [b](b.md)", "a.md": "One", "new/b.md": "Two" }).commit();
  const reasons = async () => (await fixed(site)).skipped.map(({ reason }) => reason.endsWith("run git add."));
  expect(await reasons()).toEqual([false]);
  renameSync(join(site.cwd, "a.md"), join(site.cwd, "new/a.md"));
  expect(await reasons()).toEqual([true, true]);
});

test("a file that says it is generated only gets suggestions", async () => {
  const site = project({ "a.md": "<!-- Generated. DO NOT EDIT. -->\n[a](B.md)", "b.md": "[a](A.md)" });
  const report = await fixed(site);
  expect(edits(report)).toEqual(["A.md -> a.md"]);
  expect(report.skipped).toMatchObject([{ from: "B.md", reason: expect.stringContaining("must not be edited") }]);
});
