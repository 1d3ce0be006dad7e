// How generators are found and their config is read. test/generators compares their rules with real builds.
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { check } from "sitetrie";
import { expect, test } from "vitest";
import { sitetrie } from "../support/site.js";
import { project } from "../support/sources.js";

const GIT = { ".git/HEAD": "" };

/** Returns the targets that are reported, the number of those that are not checked, and the notes. */
async function checked({ cwd }, options = {}, start = ".") {
  const notes = [];
  const site = await check(join(cwd, start), { markdown: true, onNote: (note) => notes.push(note), ...options });
  const findings = site.findings();
  const { fixes = [], skipped = [] } = findings.fixReport ?? {};
  const [hrefs, unchecked] = [[...findings].map(({ href }) => href).sort(), findings.summary().unchecked.template ?? 0];
  site.close();
  return { hrefs, unchecked, notes, edits: fixes.map(({ from, to }) => `${from} -> ${to}`), skipped };
}

const VITEPRESS = {
  ...GIT,
  "README.md": "[a](docs/setup.md#vuejs) [b](docs/setup.md#vue-js) [c](docs/setup)",
  "docs/.vitepress/config.js": "export default {};",
  "docs/index.md": "[a](/setup#vue-js) [b](setup.md#vuejs) [c]({{ more }})",
  "docs/setup.md": "# Vue.js",
};

test("without an argument the command checks its repository, and names the generator", async () => {
  const { cwd } = project(VITEPRESS);
  const { code, stdout, stderr } = await sitetrie(["check", "-f", "jsonl"], { cwd: join(cwd, "docs") });
  const found = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(found.map(({ file, href }) => `${file} ${href}`).sort()).toEqual([
    "../README.md docs/setup",
    "../README.md docs/setup.md#vue-js",
    "index.md setup.md#vuejs",
  ]);
  expect(code).toBe(1);
  expect(stderr).toContain("Links are resolved as VitePress does, by .vitepress/config.js.");
  expect(stderr).toContain("1 link that only a build can judge (check the built site)");
});

test("`generator` turns the rules off, or names a generator that has no config file", async () => {
  expect((await checked(project(VITEPRESS), { generator: "none" }, "docs")).hrefs).toEqual(["/setup#vue-js"]);
  const bare = project({ ...GIT, "docs/index.md": "[a](setup/) [b](setup.html)", "docs/setup.md": "" });
  expect((await checked(bare, { generator: "mkdocs" }, "docs")).hrefs).toEqual(["setup.html"]);
  expect((await checked(bare, { generator: "vitepress" }, "docs")).hrefs).toEqual(["setup/"]);
  await expect(checked(bare, { generator: "sphinx" })).rejects.toThrow(/one of vitepress, docusaurus/);
});

test("a config file is never run, and a route that depends on its code is not checked", async () => {
  const site = project({
    ...GIT,
    "site/docusaurus.config.js": `require("fs").writeFileSync(__dirname + "/ran", "");
      module.exports = async () => ({ presets: [["classic", { docs: { path: "../manual", routeBasePath: process.env.AT } }]] });`,
    "manual/a.md": "[a](/somewhere/b) [b](./b.md) [c](./lost.md)",
    "manual/b.md": "",
  });
  expect(await checked(site, {}, "manual/a.md")).toMatchObject({ hrefs: ["./lost.md"], unchecked: 1 });
  expect(existsSync(join(site.cwd, "site/ran"))).toBe(false);
});

test("a config file that cannot be parsed is named, and makes no link broken", async () => {
  const { hrefs, unchecked, notes } = await checked(project({ ...GIT, "mkdocs.yml": "a: [", "docs/a.md": "[a](b/)" }));
  expect([hrefs, unchecked]).toEqual([[], 1]);
  expect(notes).toContainEqual(expect.stringMatching(/mkdocs\.yml cannot be parsed/));
});

test("what a plugin, a build step or the host may add is not checked", async () => {
  const site = project({
    ...GIT,
    ".gitignore": "/docs/cli.md",
    "scripts/fetch.sh": 'cp "$1" "$ROOT/docs/api.md"',
    "docusaurus.config.js": 'export default { presets: ["classic"], plugins: ["./reference.js"] };',
    "static/_redirects": "/docs/old/* /docs/new/:splat 301\n/* /404.html 404\n",
    "docs/a.md":
      "[a](/reference/x) [b](cli.md) [c](/docs/cli) [d](/docs/old/x) [e](b.md#made) [f](/docs/lost) [g](#lost) [h](api.md)",
    "docs/b.md": "<Reference />",
  });
  expect(await checked(site)).toMatchObject({ hrefs: ["#lost", "/docs/lost"], unchecked: 6 });
});

test("a redirect of the host is followed to its page, whose anchors count", async () => {
  const site = project({
    ...GIT,
    "hugo.toml": "",
    "static/_redirects": "/v1/* /v2/:splat\n/v2/* /docs/:splat\n/jobs https://mill.test/\n/loop /pool\n/pool /loop\n",
    "content/docs/a.md": "# One\n[a](/v1/a/#one) [b](/v1/a/#two) [c](/jobs) [d](/v1/b/) [e](/loop)",
  });
  expect(await checked(site)).toMatchObject({ hrefs: ["/v1/a/#two"], unchecked: 2 });
});

const BOOK = { ...GIT, "book.toml": "", "src/SUMMARY.md": "- [A](a.md)\n- [B](b.md)", "src/b.md": "# B" };

test("an ignore rule for the output hides no missing page, but one for a source does", async () => {
  const links = "[a](lost.md) [b](lost.html) [c](book.md) [d](made.md) [e](api/index.html)";
  const site = project({ ...BOOK, ".gitignore": "*.html\nbook\n/src/made.md\n/src/api/", "src/a.md": links });
  expect(await checked(site)).toMatchObject({ hrefs: ["book.md", "lost.html", "lost.md"], unchecked: 2 });
});

test("a link to a moved chapter is fixed although Git ignores HTML files", async () => {
  const { ".git/HEAD": _, ...files } = BOOK;
  const site = project({ ...files, ".gitignore": "*.html", "src/a.md": "[a](b.md)" });
  const { edits } = await checked(site.commit().move("src/b.md", "src/new/b.md"), { fix: true });
  expect(edits).toEqual(["b.md -> new/b.md", "b.md -> new/b.md"]);
});

test.each(['"@docusaurus/theme-classic"', '"classic", null', '["@easyops-cn/docusaurus-search-local", {}]'])(
  "a theme that adds no pages leaves missing ones broken: %s",
  async (themes) => {
    const config = `export default { themes: [${themes}], plugins: [["content-docs", { routeBasePath: "/" }]] };`;
    const links = "[a](./lost) ![b](/img/lost.png)";
    const site = project({ ...GIT, "docusaurus.config.js": config, "docs/a.md": links });
    expect(await checked(site)).toMatchObject({ hrefs: ["./lost", "/img/lost.png"], unchecked: 0 });
  },
);

test.each([
  ["", { hrefs: [], unchecked: 1 }],
  ['site-url = "/mill/"', { hrefs: ["../b.md"], unchecked: 0 }],
  ['site-url = "/"', { hrefs: [], unchecked: 0 }],
])("a link that climbs out of a book only passes at the root of a host: %s", async (setting, expected) => {
  const site = project({ ...BOOK, "book.toml": `[output.html]\n${setting}`, "src/a.md": "[a](../b.md)" });
  expect(await checked(site)).toMatchObject(expected);
});

test("each occurrence of an unchecked link is counted, and none of them as checked", async () => {
  const links = "[a](cli.md) [b](cli.md) [c](https://mill.test/) [d](a.md)";
  const { cwd } = project({ ...BOOK, ".gitignore": "cli.md", "src/a.md": links, "src/b.md": "[a](cli.md)" });
  const { stdout, stderr } = await sitetrie(["check"], { cwd });
  expect(stderr).toContain(
    "because Git ignores src/cli.md, so the build probably writes it: cli.md in src/a.md and 2 other links.",
  );
  expect(stdout).toContain("3 links that only a build can judge");
  expect(stdout).toContain("Passed: checked 3 of 7 links in 3 pages.");
});

test("a link to another part of the host is no link of the site", async () => {
  const site = project({ ...BOOK, "src/a.md": "[a](../std/index.html#x) [b](../a.html)" });
  const { hrefs, unchecked, notes } = await checked(site);
  expect([hrefs, unchecked]).toEqual([[], 0]);
  expect(notes).toContainEqual(expect.stringMatching(/not part of the site: \.\.\/std\/index.html#x in .*a.md and 1/));
});

test.each(["/guide/**", "/docs/guide/**", "/guide/{lost,start#no,gone}", "/docs/guide/{lost.md,start.md#no,gone.md}"])(
  "`ignore` takes a target's route or its source file: %s",
  async (glob) => {
    const links = "[a](guide/lost/) [b](guide/start.md#no) [c](guide/gone.md) [d](other.md)";
    const site = project({ ...GIT, "mkdocs.yml": "site_name: a", "docs/index.md": links, "docs/guide/start.md": "" });
    expect((await checked(site, { ignore: [glob] })).hrefs).toEqual(["other.md"]);
  },
);

test("a permalink that only a build can fill in leaves other sections checked", async () => {
  const config = { "hugo.toml": '[permalinks]\nblog = "/:section/:weekday/:slug/"', "content/blog/news.md": "" };
  const site = project({ ...GIT, ...config, "content/a.md": "[a](/blog/1/news/) [b](/lost/)" });
  expect(await checked(site)).toMatchObject({ hrefs: ["/lost/"], unchecked: 1 });
});

test("a Hugo template that writes the host's redirects keeps their sources from being reported", async () => {
  const site = project({
    ...GIT,
    "hugo.toml": "",
    "layouts/index.redirects":
      "/old /a/\n/latest/* /{{ .Site.Params.version }}/:splat\n{{ range .Pages }}{{ .Params.moved }}{{ end }}",
    "content/a.md": "---\nmoved: [{ from: part }]\n---\n[a](/old) [b](/latest/x/) [c](part/) [d](/lost/)",
  });
  expect(await checked(site)).toMatchObject({ hrefs: ["/lost/"], unchecked: 2 });
});

test("a Hugo render hook finds only the pages that it asks for", async () => {
  const pages = { "content/docs/a.md": "[a](b) [b](/docs/b.md) [c](term) [d](lost)", "content/docs/b.md": "" };
  const withHook = (hook) =>
    checked(project({ ...GIT, ...pages, "hugo.toml": "", "layouts/_markup/render-link.html": hook }));
  const lookUp = '{{ if eq .Destination "term" }}{{ end }}{{ (.Page.GetPage .Destination).RelPermalink }}';
  expect(await withHook(lookUp)).toMatchObject({ hrefs: ["lost"], unchecked: 1 });
  const rooted = `{{ if hasPrefix .Destination "/" }}${lookUp}{{ end }}`;
  expect(await withHook(rooted)).toMatchObject({ hrefs: ["lost"], unchecked: 2 });
});

test("a heading hook that calls a missing theme leaves the anchors checked", async () => {
  const site = project({
    ...GIT,
    "hugo.toml": 'theme = "plain"',
    "layouts/_markup/render-heading.html": '{{ partial "heading.html" . }}',
    "content/a.md": "# One\n[a](#one) [b](#two)",
  });
  expect(await checked(site)).toMatchObject({ hrefs: ["#two"], unchecked: 0 });
});

test("a reference is undefined unless a template may write its definition", async () => {
  const site = project({
    ...GIT,
    "_config.yml": "",
    "a.md": "---\n---\n{% tabs %} [one][lost] {% endtabs %}",
    "b.md": "---\n---\n[two][made]\n\n{% include links.html %}",
    "_includes/links.html": "[made]: /",
  });
  expect(await checked(site)).toMatchObject({ hrefs: ["[one][lost]"], unchecked: 1 });
});

test("a theme that is not checked out leaves the site's own sections checked", async () => {
  const config = { "hugo.toml": 'theme = "plain"', ".gitignore": "/themes" };
  const site = project({ ...GIT, ...config, "content/docs/a.md": "[a](/docs/lost/) [b](/search/)" });
  expect(await checked(site)).toMatchObject({ hrefs: ["/docs/lost/"], unchecked: 1 });
});

test("a page that is a symlink has the route of the link", async () => {
  const site = project({
    ...GIT,
    "mkdocs.yml": "site_name: a",
    "docs/a.md": "[a](news.md#one)",
    "NEWS.md": "# One\n[a](a.md) [b](docs/a.md)",
  });
  symlinkSync("../NEWS.md", join(site.cwd, "docs/news.md"));
  expect((await checked(site)).hrefs).toEqual(["docs/a.md"]);
});

test("includes that include each other are read once", async () => {
  const include = (name) => `{{#include ${name}.md}}\n\n`.repeat(3);
  const files = { "book.toml": "", "src/SUMMARY.md": "[a](a.md)", "src/a.md": `[a](#b) [b](#c)\n\n${include("b")}` };
  const site = project({ ...GIT, ...files, "src/b.md": `# B\n\n${include("c")}`, "src/c.md": include("b") });
  expect((await checked(site)).hrefs).toEqual(["#c"]);
});

test("a partial's link is only fixed if the new text is right on every page that shows it", async () => {
  const include = "<!--@include: @/part.md-->";
  const site = project({
    ".vitepress/config.js": 'export default { srcExclude: ["part.md"] };',
    "part.md": "[a](./Setup) [b](/One/setup)",
    "one/a.md": include,
    "one/setup.md": "",
    "two/a.md": include,
    "two/Setup.md": "",
  }).commit();
  expect((await checked(site, { fix: true })).edits).toEqual(["/One/setup -> /one/setup"]);
});

test("a page with the same name is only a suggestion, and a README that the site shows keeps its paths", async () => {
  const site = project({
    "mkdocs.yml": "site_name: a",
    "README.md": "[a](old.md)",
    "old.md": "Old",
    "docs/index.md": '--8<-- "README.md"\n\n[a](setup.md)',
    "docs/guide/setup.md": "",
  });
  const { edits, skipped } = await checked(site.commit().move("old.md", "new/old.md"), { fix: true });
  expect(edits).toEqual([]);
  expect(skipped.map(({ from, suggestion }) => [from, suggestion])).toEqual([
    ["old.md", undefined],
    ["setup.md", "guide/setup.md"],
  ]);
});

test("a link that is written as a route is not rewritten by GitHub's rules", async () => {
  const files = { "mkdocs.yml": "site_name: a", "docs/a.md": "", "old/a.md": "[a](index.html) [b](/Old/) [c](A.md)" };
  expect((await checked(project(files).commit(), { fix: true })).edits).toEqual(["A.md -> a.md"]);
});

test("on GitHub, a link that climbs too far is broken, but not one to GitHub's own pages", async () => {
  const links = "[a](../docs/a.md) [b](../../docs/a.md) [c](../../issues) [d](../other/README.md) [e](../../wiki/a.md)";
  const site = project({ ...GIT, "README.md": links, "docs/a.md": "", "wiki/a.md": "" });
  expect((await checked(site)).hrefs).toEqual(["../../docs/a.md", "../docs/a.md"]);
});

test("on GitHub, a tracked file cannot link to an ignored one, or into a submodule", async () => {
  const site = project({
    ".gitignore": "out/\n*.log",
    "README.md": "[a](out/a.md) [b](kept.log) [c](kit) [d](kit/b.md) [e](out)",
    "kept.log": "",
    "out/a.md": "[a](b.md)",
    "out/b.md": "",
    "kit/README.md": "[a](b.md)",
    "kit/b.md": "",
  });
  site.git("-C", "kit", "init").git("-C", "kit", "add", ".").git("-C", "kit", "commit", "-m", "Kit");
  site.commit().git("add", "--force", "kept.log");
  expect((await checked(site)).hrefs).toEqual(["kit/b.md", "out", "out/a.md"]);
  expect((await checked(site, {}, "out")).hrefs).toEqual([]);
});

test("an undefined reference is a warning, but an index, a task box or a citation is not", async () => {
  const text = [
    "[text][nope], [`code` *too*][gone], [short][] and [fine][Known].",
    "a[i][j], f()[0][key], [1][2], [^1][^2], [a-z][0-9], \\[no\\][way], `[in][code]`",
    "- [x][later] done\n- [ ][soon] open\n- [Fix][Core] A tag",
    "[known]: a.md",
  ];
  const site = project({ ...GIT, "a.md": text.join("\n\n") });
  expect((await checked(site)).hrefs).toEqual(["[`code` *too*][gone]", "[short][]", "[text][nope]"]);
  expect((await site.run("a.md")).code).toBe(0);
});

test("an MDX element on a line of its own keeps its text", async () => {
  const site = await check(
    join(project({ "a.mdx": '<h2>Wheels</h2>\n\n<a href="b.md">Gone</a>\n\n[a](#wheels)' }).cwd, "a.mdx"),
  );
  expect([...site.findings()].map(({ text }) => text)).toEqual(["Gone"]);
  site.close();
});
