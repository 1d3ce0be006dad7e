import { spawnSync } from "node:child_process";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { check } from "sitetrie";
import { expect, test } from "vitest";
import { briefly, checked, folder, HOST } from "../support/check.js";
import { parseLines, records, scratch, serve, sitetrie } from "../support/site.js";

const repository = (files) => folder({ ".git/HEAD": "", ...files });
const links = (...targets) => targets.map((target) => `[text](${target})`).join("\n");
const hrefs = async (start, options) => (await checked(start, options)).found.map(({ href }) => href);
const places = ({ found }) => found.map(({ line, column, href, text }) => [line, column, href, text]);

test("paths resolve as on GitHub", async () => {
  const good = ["b.md", "./b.md?plain=1", "../README.md", "/src/a.js", "../src", "../src/", "..", "/", ".//b.md"]
    .concat(["caf%C3%A9%20(1).md", "<café (1).md>", "caf&eacute;%20\\(1\\).md", "../logo.png?raw=true", "b.md/"])
    .concat(["../../../issues", "/../../wiki", "{{site.baseurl}}/x", "mailto:a@example.com", "#", ""]);
  const bad = ["B.md", "b", "/b.md", "../SRC/", "..\\README.md", "../.git/HEAD", "gone/"];
  const root = repository({
    "README.md": "",
    "logo.png": "\0",
    "src/a.js": "",
    "docs/a.md": links(...good, ...bad),
    "docs/b.md": "",
    "docs/café (1).md": "",
  });
  const { found, summary, orphans } = await checked(join(root, "docs"), { moved: true });
  expect(found.map(({ href }) => href)).toEqual(bad);
  expect(found.slice(0, 2).map(({ suggestion }) => suggestion)).toEqual([`${HOST}/docs/b.md`, `${HOST}/docs/b.md`]);
  expect([summary.unchecked.excluded, orphans]).toEqual([2, []]);
});

test("fragments name headings, ids and lines", async () => {
  const good = ["b.md#usage", "b.md#usage-1", "b.md#USAGE", "b.md#user-content-usage", "b.md#the-run-call-café"]
    .concat(["b.md#own", "b.md#named", "b.md#Boxed", "b.md#in-html", "b.md#setext", "b.md#fn-1", "b.md?plain=1#L3"])
    .concat(["sub#part", "sub/#readme", "a.js#L2", "a.js#L1-L2", "c.rst#any", "logo.png#any", "#here"]);
  const bad = [
    "b.md#usage-2",
    "b.md#code",
    "b.md#front",
    "sub#gone",
    "bare#any",
    "a.js#L3",
    "a.js#L1-L3",
    "a.js#name",
    "#gone",
  ];
  const root = repository({
    "a.md": `# Here\n${links(...good, ...bad)}\n![dark](logo.svg#gh-dark-mode-only)`,
    "b.md": [
      "---\n# front\n---",
      "# Usage\n## Usage\n## The `run()` *call*: [Café](a.md)!\n## Named {#own}",
      '<a name="named"></a><div id=Boxed></div>',
      "<h2>In <b>HTML</b></h2>",
      "Setext\n---",
      "```\n# code\n```",
      "Note[^1]",
      "[^1]: Text",
    ].join("\n\n"),
    "sub/readme.md": "# Part",
    "bare/a.txt": "",
    "a.js": "1\n2\n",
    "c.rst": "Any\n===",
    "logo.png": "\0",
    "logo.svg": "<svg/>",
  });
  expect(await hrefs(join(root, "a.md"))).toEqual(bad);
});

test.each(["\n", "\r\n", "\r"])("each link is reported where it is written, with line ends of %j", async (lineEnd) => {
  const lines = [
    "\ufeff---",
    "link: '[no](front.md)'",
    "---",
    '😀 [a *b*](one.md "title") [![alt [1]](two.png)](<three 3.md>)',
    "[first][ref] [ref] `[no](code.md)` <!-- [no](comment.md) --> note[^n]",
    "",
    "    [no](indented.md)",
    "",
    "> <p><a",
    "> href='five.md?a&amp;b'>in <b>HTML</b></a>",
    '> <img alt="pic" srcset="six.png 1x, seven.png 2x">',
    "",
    "[REF]:",
    "  four\\_4.md",
    "[ref]: second.md",
    "[unused]: unused.md",
    "[^n]: See [this](eight.md).",
    "",
    "$$",
    "a[i](x)",
    "$$",
  ];
  expect(places(await checked(repository({ "a.md": lines.join(lineEnd) })))).toEqual([
    [4, 3, "one.md", "a b"],
    [4, 27, "three 3.md", "alt [1]"],
    [4, 28, "two.png", "alt [1]"],
    [9, 6, "five.md?a&amp;b", "in HTML"],
    [11, 3, "six.png", "pic"],
    [11, 3, "seven.png", "pic"],
    [13, 1, "four\\_4.md", "first"],
    [17, 11, "eight.md", "this"],
  ]);
});

test("MDX has links inside JSX, and may have heading ids, comments and math", async () => {
  const text = [
    'import Card from "./card.js"',
    "",
    "# Title {#own}",
    "## Other {/* #noted */}",
    "<!-- [no](comment.md) -->",
    '<Card icon={<img src="expression.png" />} href="one.md" id="card">',
    "    [deep](two.md) {/* [no](jsx-comment.md) */}",
    "</Card>",
    "",
    '<a href={url}>x</a> $\\frac{1 2}{3}$ <Link to="three.md">to</Link> [a](#own) [b](#noted) [c](#card)',
  ].join("\n");
  expect(places(await checked(repository({ "a.mdx": text })))).toEqual([
    [6, 1, "one.md", ""],
    [7, 5, "two.md", "deep"],
    [10, 37, "three.md", "to"],
  ]);
});

test.each([
  ["a syntax error", "a <b {"],
  ["endless nesting", `{${"(".repeat(100_000)}}`],
])("MDX with %s is read as Markdown, with a note, and cannot pass", async (_name, start) => {
  const notes = [];
  const root = repository({ "a.mdx": `${start}\n\n[x](gone.md)` });
  expect(await hrefs(root, { onNote: (note) => notes.push(note) })).toEqual(["gone.md"]);
  expect(notes).toEqual([expect.stringMatching(/^a\.mdx is not valid MDX/)]);
  const jsx = repository({ "a.mdx": `${start}\n\n<Card>\n\n    <a href={"gone.md"}>x</a>\n\n</Card>` });
  const { code, stdout } = await sitetrie(["check", jsx]);
  expect([code, stdout]).toEqual([3, expect.stringContaining("1 file is not valid Markdown or MDX")]);
});

test("a closing tag that is indented into a list does not end the process", async () => {
  const root = repository({ "a.mdx": "<Tab>\n\n- café\n  </Tab>\n\n[x](gone.md)\n" });
  const { code, stdout } = await sitetrie(["check", root]);
  expect([code, stdout]).toEqual([1, expect.stringMatching(/a\.mdx:6/)]);
});

test("a closing tag in the code of a list is valid MDX", async () => {
  const root = repository({ "a.mdx": "<Steps>\n1. Add this:\n\n    ```html\n    </body>\n    ```\n</Steps>\n" });
  expect((await sitetrie(["check", root])).code).toBe(0);
});

test("only the given files that Git does not ignore are checked", async () => {
  const bad = links("gone.md");
  const root = repository({
    ".gitignore": "build/\n*.gen.md\n",
    "README.md": links("other.md#part", "page.html#id", "docs/build/x.md"),
    "other.md": `# Part\n${bad}`,
    "page.html": '<a id="id" href="gone.html">',
    "docs/.gitignore": "/draft.md\n!kept.gen.md\n",
    ...Object.fromEntries(
      ["unlinked", "draft", "sub/draft", "a.gen", "kept.gen", "build/x", "node_modules/p/x"].map((name) => [
        `docs/${name}.md`,
        bad,
      ]),
    ),
  });
  symlinkSync("../README.md", join(root, "docs/README.md"));
  const pages = async (...starts) => {
    const { found, orphans } = await checked(starts.map((start) => join(root, start)));
    expect(orphans).toEqual([]);
    return found.map(({ page }) => page.slice(HOST.length)).sort();
  };
  expect(await pages("README.md", "docs")).toEqual(["/docs/kept.gen.md", "/docs/sub/draft.md", "/docs/unlinked.md"]);
  expect(await pages("docs/build", "docs/draft.md")).toEqual(["/docs/build/x.md", "/docs/draft.md"]);
});

test("Markdown is only parsed when it is the input", async () => {
  const root = folder({ "index.html": ["a.md#any"], "a.md": links("gone.md") });
  expect(await briefly(root)).toEqual([]);
  expect(await briefly(root, { markdown: true })).toEqual(["/gone.md in /a.md:1"]);
});

const DOCS = { "a.md": links("gone.md"), "b.md": "" };
const PAGE = "<!doctype html><title>A page</title>";
test.each([
  ["a theme's override", true, { ...DOCS, "overrides/main.html": "<p>Banner" }],
  ["a README and a template", true, { "README.md": DOCS["a.md"], "404.html": "---\nlayout: page\n---\n" }],
  ["Jekyll's home page", true, { ...DOCS, "index.html": "{% include list.html %}" }],
  ["docsify's page", true, { ...DOCS, "index.html": "<script>window.$docsify = {}</script>" }],
  ["an API reference", true, { ...DOCS, "api/index.html": PAGE, "api/a.html": PAGE, "api/b.html": PAGE }],
  ["the page of an app beside a README", true, { ...DOCS, "README.md": "", "index.html": PAGE }],
  ["a site with downloads", false, { ...DOCS, "index.html": `${PAGE}<code>{{ sample }}</code>` }],
  ["a site with twins", false, { ...DOCS, "index.md": "", "index.html": PAGE, "a/index.html": PAGE, "b.html": PAGE }],
  ["a site with a README and no home page", false, { "README.md": DOCS["a.md"], "en/index.html": PAGE }],
])("in a folder with %s, whether the Markdown is read is %s", async (_, isRead, files) => {
  expect(await briefly(folder(files))).toEqual(isRead ? [expect.stringContaining("/gone.md")] : []);
});

test.each(["a.md", "a.mdx"])("a link with a template tag is a skipped node, and is counted, in %s", async (name) => {
  const targets = [
    "{% link b.md %}",
    "{{ site.baseurl }}/c/",
    '{{< ref "d" >}}',
    "https://{{host}}/e",
    "{{ f | url }}",
  ];
  const [a, b, c, d, e] = targets;
  const text = `[a](${a}) ![b](${b} "B") [c](${c}) [d] <a href="${e}">e</a> \`[no]({{ code }})\`\n\n[d]: ${d}\n`;
  const { stdout } = await sitetrie([".", "--assets", "--external", "-f", "jsonl"], {
    cwd: repository({ [name]: text }),
  });
  const nodes = parseLines(stdout)
    .slice(1)
    .map(({ url, state, reason }) => `${state} ${reason} ${url}`);
  expect(nodes.sort()).toEqual(targets.map((target) => `skipped template template:${target}`).sort());
  const { found, summary } = await checked(repository({ [name]: text }));
  expect([found, summary.unchecked]).toEqual([[], { template: 5 }]);
});

test("external links are requested, and Markdown from a server is not parsed", async () => {
  const { origin } = await serve({
    "/a.md": { headers: { "content-type": "text/markdown" }, body: links("unread.md") },
  });
  const root = repository({ "a.md": `<${origin}/a.md> and ${origin}/gone.` });
  const { found } = await checked(root, { external: true, allowPrivate: true });
  expect(found.filter(({ problem }) => problem === "broken").map(({ href }) => href)).toEqual([`${origin}/gone`]);
  expect((await checked(`${origin}/a.md`)).found).toEqual([]);
});

test("with a base URL, absolute links into the repository are checked on the disk", async () => {
  const baseUrl = "https://forge.invalid/me/it/blob/main/";
  const root = repository({
    "a.md": links(`${baseUrl}b.md?plain=1#b`, "/b.md", "../../issues", `${baseUrl}c.md`),
    "b.md": "# B",
  });
  const { found, summary } = await checked(root, { baseUrl });
  expect([found.map(({ href }) => href), summary.unchecked.external]).toEqual([[`${baseUrl}c.md`], 1]);
});

test("the command maps a folder of Markdown, and stores a check until a file changes", async () => {
  const cwd = repository({
    "README.md": links("docs/b.md#b"),
    "docs/README.md": `# Home &amp; away\n${links("b.md", "../README.md")}`,
    "docs/b.md": "---\ntitle: 'Bee'\n---\n# B",
  });
  expect((await records(join(cwd, "docs"))).map(({ url, depth }) => [url.slice(HOST.length), depth])).toEqual([
    ["/docs/README.md", 0],
    ["/docs/b.md", 1],
    ["/README.md", 1],
  ]);
  const { stdout } = await sitetrie(["docs", "-f", "csv"], { cwd });
  expect(stdout).toMatch(/Home & away.*Bee/s);

  const command = ["check", "README.md", "--db", "check.db"];
  expect((await sitetrie(command, { cwd })).code).toBe(0);
  expect((await sitetrie(command, { cwd })).stderr).not.toMatch(/have changed/);
  writeFileSync(join(cwd, "docs/b.md"), "# Renamed");
  const again = await sitetrie(command, { cwd });
  expect([again.code, again.stdout]).toEqual([1, expect.stringContaining("README.md:1:1")]);
});

test("worker threads find the same", async () => {
  const files = Array.from({ length: 60 }, (_, at) => [`${at}.md`, `# H\n${links(`${at + 1}.md#h`)}`]);
  expect(await hrefs(repository(Object.fromEntries(files)), { threads: 2 })).toEqual(["60.md#h"]);
});

test.each([
  [["docs/gone.md"], /no Markdown file "docs\/gone.md"/],
  [["ignored"], /holds no Markdown file, apart from any that .gitignore excludes/],
  [["http://127.0.0.1:1/", "--markdown"], /--markdown reads files on the disk/],
])("check %j is refused", async (args, message) => {
  const cwd = repository({ "ignored/.gitignore": "*", "ignored/a.md": "" });
  const { code, stderr } = await sitetrie(["check", ...args], { cwd });
  expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
});

test.each([
  [Buffer.from("\0GITCRYPT\0\xe9\xff", "latin1"), "b.md is not UTF-8 text"],
  ["> - ".repeat(1000), "b.md nests more than 500 quotes or lists"],
])("a file that cannot be read is named, and the others are still checked (%#)", async (content, message) => {
  for (const config of [{}, { "mkdocs.yml": "site_name: a" }]) {
    const cwd = repository({ ...config, "docs/a.md": "[a](b.md#any)", "docs/b.md": content });
    const { code, stderr } = await sitetrie(["check", "docs"], { cwd });
    expect([code, stderr]).toEqual([3, expect.stringContaining(message)]);
    writeFileSync(join(cwd, "docs/c.md"), "[c](gone.md)");
    expect(await hrefs(cwd, { threads: 2 })).toEqual(["gone.md"]);
  }
});

test("without the parser's binary, Markdown is refused and HTML is still checked", () => {
  const cwd = folder({ "a.md": "", "dist/index.html": "" }, scratch());
  const { bin } = JSON.parse(readFileSync("package.json", "utf8"));
  // The parser's loader takes the path of its binary from this variable.
  const env = { ...process.env, NAPI_RS_NATIVE_LIBRARY_PATH: join(cwd, "none.node") };
  const run = (start) =>
    spawnSync(process.execPath, [join(process.cwd(), bin.sitetrie), "check", start], { cwd, env, encoding: "utf8" });
  expect(run("a.md").stderr).toMatch(/Cannot read Markdown: the package satteri does not load/);
  expect(run("dist").status).toBe(0);
});

test.each(["a.md", "a.mdx"])("an element with data-sitetrie-ignore hides its links in %s", async (name) => {
  const text = [
    "<div data-sitetrie-ignore>",
    '<div><a href="1.md">One</a></div>',
    "[Two](2.md) [Three][hidden] [Four][shared]",
    "</div>",
    `<img data-sitetrie-ignore="" src="5.png"${name === "a.mdx" ? " /" : ""}> [Six](6.md) [Seven][shared]`,
    "[hidden]: 3.md\n[shared]: 4.md",
  ].join("\n\n");
  expect(await hrefs(repository({ [name]: text }))).toEqual(["6.md", "4.md"]);
});

test("a JSX expression is a link if it is a plain string", async () => {
  const text = '<a href={"1.md"}>One</a> <a href={"2" + b}>Two</a> <A on href={ `3.md` } />';
  expect(places(await checked(repository({ "a.mdx": text })))).toEqual([
    [1, 1, "1.md", "One"],
    [1, 52, "3.md", ""],
  ]);
});

test("a line break in a link's text is a space", async () => {
  const { found } = await checked(repository({ "a.md": "[a\\\nb](1.md) [c<br>d](2.md)" }));
  expect(found.map(({ text }) => text)).toEqual(["a b", "c d"]);
});

test("outside Git, the root is never / and a note tells of links above it", async () => {
  const root = folder({ "a.md": links("/a.md", "../gone.md") });
  const { code, stderr } = await sitetrie(["check", root], { cwd: "/" });
  expect(stderr).toMatch(/Links that lead out of .* are not checked/);
  expect(code).toBe(0);
  expect((await sitetrie(["check", repository({ "a.md": links("../../issues") })])).stderr).not.toContain("lead out");
});

test("a file that is only a link's target has the same title and findings with and without a crawl file", async () => {
  const root = repository({
    "a.md": links("b.md#b", "b.md#later", "b.md#latr", "b.md#L3", "sub#readme", "sub#part", "c.md#c", "d.md"),
    "b.md": "# B\n\n## Later",
    "sub/README.md": "# Sub\n\n## Part",
    "c.md": "# [C]\n\n[c]: b.md",
    "d.md": "# D &amp; `E`\n\n# F",
  });
  for (const options of [{}, { db: join(scratch(), "check.db") }]) {
    const site = await check(join(root, "a.md"), options);
    expect([...site.findings()]).toMatchObject([{ href: "b.md#latr", suggestion: "#later" }]);
    expect([...site.nodes()].flatMap(({ title }) => title ?? [])).toEqual(["B", "Sub", "C", "D & E"]);
    site.close();
  }
});
