import { join } from "node:path";
import { check } from "sitetrie";
import { expect, test } from "vitest";
import { parseLines, serve, sitetrie } from "../support/site.js";
import { project } from "../support/sources.js";

const html = (title, body) => `<title>${title}</title>${body}`;
const link = (href, text = "Gone") => `<a href="${href}">${text}</a>`;
const sourcesOf = async (site, ...args) =>
  (await site.traced("out", "--source", ".", ...args)).map(([, , source]) => source);

test("traces links whose prefix and ending a generator changed", async () => {
  const site = project({
    "docs/02-guide/01-intro.mdx": "# Intro\n\n[One](./api.md#x) [Two](/guide/nope) <Link to='/far'>Three</Link>\n",
    "docs/02-guide/api.md": "# API\n",
    "out/guide/api.html": "",
    "out/guide/intro.html":
      link("./api.html#x", "One") + link("/base/guide/nope.html", "Two") + link("/base/far", "Three"),
  });
  const file = "docs/02-guide/01-intro.mdx";
  expect(await sourcesOf(site, "--base-url", "/base/")).toEqual(
    ["./api.md#x", "/guide/nope", "/far"].map((text) => site.at(file, text)),
  );
});

test("finds a dated post, a permalink and a translation that all have the same link", async () => {
  const body = "[Gone]({{ site.baseurl }}/gone?a=1&amp;b=2)\n";
  const built = link("/gone?a=1&amp;b=2");
  const site = project({
    "_posts/2020-05-01-hello.md": body,
    "misc.md": `---\npermalink: /team/\n---\n${body}`,
    "usage.md": body,
    "usage.fr.md": body,
    "out/2020/05/01/hello.html": built,
    "out/fr/usage/index.html": built,
    "out/team/index.html": built,
    "out/usage/index.html": built,
  });
  const files = ["_posts/2020-05-01-hello.md", "usage.fr.md", "misc.md", "usage.md"];
  expect(await sourcesOf(site)).toEqual(files.map((file) => site.at(file, "/gone")));
});

test("counts a URL once when it is also the text of its link", async () => {
  const url = "https://example.com/gone";
  const site = project({
    "index.md": `[${url}](${url}) ${link(url, url)}`,
    "out/index.html": link(url, url).repeat(2),
  });
  const expected = [2, 3].map((nth) => site.at("index.md", url, nth));
  expect(await sourcesOf(site, "--base-url", "https://example.com/")).toEqual(expected);
});

test("finds a stylesheet in the list of a config file", async () => {
  const site = project({
    "mkdocs.yml": "extra_css: [a.css, css/b.css]\n",
    "out/guide/index.html": '<link href="../css/b.css">',
  });
  expect(await sourcesOf(site)).toEqual([site.at("mkdocs.yml", "css/b.css")]);
});

test("reads reStructuredText, without its literal blocks", async () => {
  const site = project({
    "index.rst":
      "Home\n====\n\nWrite::\n\n   `Gone <gone.html>`_\n\nSee `Gone <gone.html>`_ and other_.\n\n.. _other: other.html\n",
    "out/index.html": link("gone.html") + link("other.html", "other"),
  });
  expect(await sourcesOf(site)).toEqual([site.at("index.rst", "gone.html", 2), site.at("index.rst", "other.html")]);
});

test.each([
  ["two templates have the link", { "a.html": `{{ x }}${link("/gone")}`, "b.html": `{{ x }}${link("/gone")}` }],
  ["only another page's file has it", { "other.md": "[Gone](/gone)", "out/other.html": "" }],
  ["only a README has it", { "README.md": "[Gone](/gone)" }],
  ["the page's file has it with another text", { "page.md": "[Elsewhere](/gone)" }],
  ["the page's file only shows it", { "page.md": "~~~\n[Gone](/gone)\n~~~\n<!-- [Gone](/gone) -->" }],
  ["the page's file has it more often than the page", { "page.md": "[Gone](/gone) [Gone](/gone)" }],
  [
    "a template and what may be indented code have it",
    { "page.md": "Text\n\n    [Gone](/gone)", "a.html": link("/gone") },
  ],
  ["only a redirect rule has it", { "netlify.toml": 'from = "/gone"', "page.md": "---\naliases: ['/gone']\n---\n" }],
  ["only an ignored file has it", { ".gitignore": "tmp/", "tmp/a.html": link("/gone") }],
  ["only a package has it", { "node_modules/a/a.html": link("/gone"), ".git/a.html": link("/gone") }],
  ["only a binary file has it", { "a.bin": `\0${link("/gone")}` }],
])("says nothing when %s", async (_, files) => {
  const site = project({
    "page.md": "Text",
    "out/index.html": ["page.html"],
    "out/page.html": link("/gone"),
    ...files,
  });
  expect(await sourcesOf(site)).toEqual([undefined]);
});

test("traces a preview server past the output of an earlier build, and does so again on export", async () => {
  const [home, usage] = [html("Home", link("/usage/", "Usage") + link("/gone")), html("Usage", link("/gone"))];
  const { origin } = await serve({ "/": home, "/usage/": usage });
  const site = project({
    "content/usage.md": "# Usage\n",
    "layouts/footer.html": `\n${link("/gone")}`,
    "public/index.html": home,
    "public/usage/index.html": usage,
  });
  const source = { file: "layouts/footer.html", line: 2, column: 10 };
  const { stdout } = await site.run(origin, "--source", ".", "--db", "../check.db", "-f", "jsonl");
  expect(parseLines(stdout)).toMatchObject([{ source }, { source }]);
  const exported = await sitetrie(["export", "../check.db", "--findings", "-f", "jsonl", "--source", "."], site);
  expect(exported.stdout).toBe(stdout);
});

test("the library takes the folder as `source`", async () => {
  const { cwd } = project({ "src/index.md": "\ufeffé😀 [Gone](gone)", "out/index.html": link("gone") });
  const site = await check(join(cwd, "out"), { source: join(cwd, "src") });
  const [{ source }] = site.findings();
  site.close();
  expect(source).toEqual({ file: expect.stringMatching(/project\/src\/index\.md$/), line: 1, column: 11 });
});

test.each([
  [["--source", "nowhere"], "--source nowhere does not exist."],
  [["--source", "a.md"], "--source a.md is not a folder."],
  [["--fix"], "--fix needs files to rewrite"],
  [["--dry-run"], "--dry-run only applies to --fix."],
])("refuses %j before the first request", async (flags, message) => {
  const { origin, log } = await serve({ "/": "" });
  const { code, stderr } = await project({ "a.md": "" }).run(origin, ...flags);
  expect([code, stderr, log]).toEqual([2, expect.stringContaining(message), []]);
});

test("finds a page's document by its text when the paths do not tell", async () => {
  const [otters, badgers, moles] = [
    "Otters swim in the river.",
    "Badgers dig a lot of holes.",
    "Moles never see daylight.",
  ];
  const document = (text) => `${text}\n\n[Gone](/gone)\n`;
  const page = (text) => `<p>${text}</p>${link("/gone")}`;
  const site = project({
    "a/twin.md": document(badgers),
    "b/twin.md": document(moles),
    "notes/otters.md": document(otters),
    "out/p/1.html": page(otters),
    "out/p/2.html": page("No document has this text."),
    "out/twin.html": page(moles),
  });
  const expected = [site.at("notes/otters.md", "/gone"), undefined, site.at("b/twin.md", "/gone")];
  expect(await sourcesOf(site)).toEqual(expected);
});

test("does not trace a page without a known file to another page's document", async () => {
  const site = project({
    "team.md": "[Gone](/gone)",
    "notes/otters.md": "[Gone](/gone)",
    "out/p/1.html": link("/gone"),
    "out/team.html": link("/gone"),
  });
  expect(await sourcesOf(site)).toEqual([undefined, site.at("team.md", "/gone")]);
});

test("traces a menu to JSON that has no spaces", async () => {
  const site = project({
    "data/nav.json": '[{"icon":"","name":"Gone","url":"/gone"}]',
    "out/index.html": link("/gone"),
  });
  expect(await sourcesOf(site)).toEqual([site.at("data/nav.json", "/gone")]);
});
