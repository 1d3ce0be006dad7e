// Links at the edge of a site: those that its host, its includes or a second reader on GitHub decide.
import { expect, test } from "vitest";
import { checkedAs } from "../support/repository.js";
import { project } from "../support/sources.js";

const checked = checkedAs((findings, notes) => ({
  found: [...findings].map(({ href }) => href).sort(),
  suggested: [...findings].map(({ suggestion }) => suggestion),
  unchecked: findings.summary().unchecked.template ?? 0,
  fixed: findings.fixReport?.fixes.map(({ to }) => to),
  notes: notes.join("\n"),
}));

const DOCUSAURUS = { "docusaurus.config.js": 'export default { baseUrl: "/", presets: [["classic", {}]] };' };
const BOOK = { "book.toml": '[output.html]\nsite-url = "/book/"', "src/SUMMARY.md": "- [A](a.md)" };
const VITEPRESS = { "docs/.vitepress/config.js": "export default {};", "docs/guide/options.md": "# Options" };
const HUGO = { "hugo.toml": 'baseURL = "https://example.com/"' };

test("a pattern in vercel.json only excuses the routes that it matches", async () => {
  const redirects = [{ source: "/docs/:slug(one|two)", destination: "/docs/a" }];
  const files = { "vercel.json": JSON.stringify({ redirects }), "docs/a.md": "[a](/docs/two) [b](/docs/three)" };
  expect(await checked(project({ ...DOCUSAURUS, ...files }))).toMatchObject({ found: ["/docs/three"], unchecked: 1 });
});

test("a generated index of Docusaurus is at the slug of its label", async () => {
  const files = {
    "docs/b/_category_.json": '{ "label": "First Steps", "link": { "type": "generated-index" } }',
    "docs/b/a.md": "[a](/docs/category/first-steps) [b](/docs/category/b)",
  };
  const expected = { found: ["/docs/category/b"], unchecked: 0 };
  expect(await checked(project({ ...DOCUSAURUS, ...files }))).toMatchObject(expected);
});

test("mdBook includes the headings of a text file with any ending", async () => {
  const files = { "src/a.md": "[a](#help) [b](#head)\n\n{{#include ../h.snap:2:}}", "h.snap": "# Head\n## Help\n" };
  expect(await checked(project({ ...BOOK, ...files }))).toMatchObject({ found: ["#head"], unchecked: 0 });
});

test("a link of an included README that only works on GitHub is counted, and is still checked there", async () => {
  const files = {
    "src/a.md": "{{#include ../README.md}}",
    "README.md": "[a](b.md) [b](b.md#setpu)",
    "b.md": "# Setup",
  };
  const notes = expect.stringContaining("the link works on GitHub");
  const site = project({ ...BOOK, ...files }).commit();
  expect(await checked(site)).toMatchObject({ found: ["b.md#setpu"], unchecked: 2, notes });
  expect(await checked(site, { fix: true })).toMatchObject({ fixed: ["b.md#setup"] });
});

test("one run fixes the summary and the links of a chapter that has a new name and folder", async () => {
  const files = {
    "src/SUMMARY.md": "- [A](a.md)\n- [B](x/b.md)",
    "src/a.md": "[b](x/b.md)",
    "src/x/b.md": "[a](../a.md)",
  };
  const site = project({ ...BOOK, ...files })
    .commit()
    .git("mv", "src/x/b.md", "src/c.md");
  expect(await checked(site, { fix: true })).toMatchObject({ fixed: ["c.md", "c.md", "a.md"] });
});

test("indented HTML in a block of kramdown is no code", async () => {
  const block = '<div>\n  <a href="#home">a</a>\n\n    <p id="home"><img src="/no.png"></p>\n</div>';
  const files = { "_config.yml": "baseurl: ''", "index.md": `---\n---\n${block}\n\n    <img src="/code.png">\n` };
  expect(await checked(project(files))).toMatchObject({ found: ["/no.png"] });
});

test("a relref without an ending may name a page that Git ignores", async () => {
  const files = {
    ".gitignore": "/content/reference/**/*.md",
    "content/reference/.keep": "",
    "content/a.md": '[a]({{% relref "/reference/global" %}}) [b]({{% relref "/lost" %}})',
  };
  const expected = { found: [expect.stringContaining("/lost")], unchecked: 1 };
  expect(await checked(project({ ...HUGO, ...files }).commit())).toMatchObject(expected);
});

test("the example site of a Hugo theme is left out", async () => {
  const files = { "content/a.md": "[a](/lost/)", "themes/t/theme.toml": "", "themes/t/guide/b.md": "[b](gone.md)" };
  expect(await checked(project({ ...HUGO, ...files }))).toMatchObject({ found: ["/lost/"] });
});

test("a link from the root may be for a site or for github.com", async () => {
  const files = {
    "examples/a/readme.md": "[a](/guide/options) [b](/guide/lost)",
    ".github/pull_request_template.md": "[a](/owner/name/issues)",
  };
  expect(await checked(project({ ...VITEPRESS, ...files }))).toMatchObject({ found: ["/guide/lost"], unchecked: 1 });
});

test("a mistyped route gets a suggestion", async () => {
  const { suggested } = await checked(project({ ...VITEPRESS, "docs/index.md": "[a](/guide/optons)" }));
  expect(suggested).toEqual([expect.stringMatching(/\/guide\/options\.html$/)]);
});
