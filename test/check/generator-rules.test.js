// Rules of single generators. The routes of Hugo and Jekyll, and the links with spaces, are those of real builds.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { check } from "sitetrie";
import { expect, test } from "vitest";
import { checkedAs } from "../support/repository.js";
import { project } from "../support/sources.js";

const checked = checkedAs((findings) => ({
  found: [...findings].map(({ href }) => href).sort(),
  unchecked: findings.summary().unchecked.template ?? 0,
}));
const page = (text = "", matter = "title: T") => `---\n${matter}\n---\n${text}\n`;
const MKDOCS = { "mkdocs.yml": "site_name: Mill" };
const starlight = (settings = "", options = "") => ({
  "astro.config.mjs": `import starlight from "@astrojs/starlight";
    export default { ${settings} integrations: [starlight({ title: "Mill", ${options} })] };`,
  "src/content/docs/parts/wheel.md": page(),
});

test.each([
  ["gather", { found: ["lost.md"], unchecked: 1 }],
  ["admonish", { found: ["lost.md", "spare.md"], unchecked: 0 }],
])("only an unknown preprocessor may make a chapter of an unlisted file: %s", async (name, expected) => {
  const files = { "src/SUMMARY.md": "- [A](a.md)", "src/a.md": "[a](spare.md) [b](lost.md)", "src/spare.md": "# S" };
  expect(await checked({ "book.toml": `[preprocessor.${name}]`, ...files })).toEqual(expected);
});

test("Hugo makes a slug of a title with hyphens, slashes and punctuation", async () => {
  const routes = ["news/wind-water", "news/wind--water", "news/in/out", "news/in-out", "news/why", "up---down"];
  const files = {
    "hugo.toml": 'baseURL = "https://example.com/"\n[permalinks]\nnews = "/news/:slug/"',
    "content/news/a.md": page("", "title: Wind - Water"),
    "content/news/b.md": page("", "title: In/Out"),
    "content/news/c.md": page("", 'title: "¿ Why ?"'),
    "content/up - down.md": page([...routes, "up-down"].map((route) => `[a](/${route}/)`).join(" ")),
  };
  expect(await checked(files)).toEqual({ found: ["/news/in-out/", "/news/wind--water/"], unchecked: 1 });
});

test("a collection of Jekyll may be named pages", async () => {
  const files = {
    "_config.yml": "baseurl: ''\ncollections: { pages: { output: true, permalink: '/:path/' } }",
    "_pages/mill/wheel.md": page("## Rim"),
    "index.md": page("[a](/mill/wheel/#rim) [b](/mill/)"),
  };
  expect(await checked(files)).toEqual({ found: ["/mill/"], unchecked: 0 });
});

test("a Liquid tag in a target may wrap", async () => {
  const text = "[a]({{\nsite.baseurl }}/lost/) [b]({% link\n  b.md %}) [c]({% link\n  c.md %})";
  const files = { "_config.yml": "baseurl: /mill", "index.md": page(text), "b.md": page() };
  expect(await checked(files)).toEqual({ found: ["{% link\n  c.md %}", "{{\nsite.baseurl }}/lost/"], unchecked: 0 });
});

test.each([
  [MKDOCS, "docs/"],
  [{ "_config.yml": "baseurl: ''" }, ""],
])("Python-Markdown and kramdown take a target with a space: %j", async (config, folder) => {
  const text = '![a](old mill.png "A mill") ![b](new mill.png) $$f[x](a, b)$$ [c](#gia-b)\n\n## `g[i](a, b)`';
  const files = { [`${folder}index.md`]: page(text), [`${folder}old mill.png`]: "x" };
  expect(await checked({ ...config, ...files })).toEqual({ found: ["new mill.png"], unchecked: 0 });
});

test.each([
  ["nothing", "", {}, 1],
  ["Caddy's try_files", "", { Caddyfile: "file_server\ntry_files {path} {path}/index.html" }, 1],
  ["a branch for benchmarks", "", { ".github/workflows/bench.yml": "branch: gh-pages" }, 1],
  ["Caddy's default", "", { Caddyfile: "file_server" }, 0],
  ["Netlify", "", { "netlify.toml": "" }, 0],
  ["Vercel", "", { "vercel.json": '{ "trailingSlash": true }' }, 0],
  ["GitHub Pages", "", { ".github/workflows/site.yml": "uses: actions/deploy-pages@v4" }, 0],
  ["the config", 'trailingSlash: "always",', {}, 0],
])("a link of Starlight that needs a page without its slash, with %s", async (_, settings, host, unchecked) => {
  const files = { ...starlight(settings), ...host, "src/content/docs/a.md": page("[a](parts/wheel) [b](lost)") };
  expect(await checked(files)).toEqual({ found: unchecked ? ["lost"] : ["lost", "parts/wheel"], unchecked });
});

test.each([
  ["/a", 1],
  ["/a/", 0],
])("a link that needs the slash is in doubt if the sidebar leaves that out: %s", async (link, unchecked) => {
  const files = {
    ...starlight("", `sidebar: [{ label: "A", link: "/parts${link}" }]`),
    "src/content/docs/parts/a.md": page("[a](../wheel/)"),
  };
  expect(await checked(files)).toEqual({ found: [], unchecked });
});

test("the destination of a redirect of Astro is checked", async () => {
  const rules = `"/a": "/parts/wheel/", "/b": "/lost/", "/c": { status: 302, destination: "/gone/" },
    "/d/[id]": "/e/[id]", "/f": "https://example.com/"`;
  expect(await checked(starlight(`redirects: { ${rules} },`))).toEqual({ found: ["/gone/", "/lost/"], unchecked: 0 });
});

test("a hook that runs after the build may write the files that it names", async () => {
  const files = {
    ".vitepress/config.js": `export default { buildEnd({ outDir }) { copy("kit.zip", outDir); copy("plans", outDir); },
      themeConfig: { nav: [{ link: "/menu.pdf" }] } };`,
    "index.md": "[a](kit.zip) [b](plans/a.pdf) [c](plans/b.pdf) [d](other.zip)",
    ...{ "plans/a.pdf": "x", "other.zip": "x" },
  };
  expect(await checked(files)).toEqual({ found: ["/menu.pdf", "other.zip", "plans/b.pdf"], unchecked: 2 });
});

test.each([
  ["./plugin.js", '"<b>new</b>"', 0],
  ["./plugin.js", '"<h2>Options</h2>"', 1],
  ["./plugin.js", '"<Since />"', 0],
  ["./plugin.js", "state.src.slice(1)", 0],
  ["api-tables", '""', 1],
])(
  "a plugin of markdown.config only hides a fragment if it may write anchors: %s %s",
  async (from, html, unchecked) => {
    const files = {
      ".vitepress/config.js": `import own from "${from}"; export default { markdown: { config(md) { md.use(own); } } };`,
      ".vitepress/plugin.js": `export default (md) => { md.renderer.rules.since = () => ${html}; };`,
      ".vitepress/theme/Since.vue": '<template><svg><linearGradient id="a" /></svg></template>',
      "index.md": "[a](#options)\n\n@since 2",
    };
    expect(await checked(files)).toEqual({ found: unchecked ? [] : ["#options"], unchecked });
  },
);

test("Docusaurus 1 finds a file from the page or from the docs folder, and a route by its id", async () => {
  const good = "[a](parts/b.md#the-rim) [b](b.md) [c](/mill/docs/parts/wheel) ![d](assets/a.png) ![e](/mill/b.png)";
  const files = {
    "website/package.json": '{ "devDependencies": { "docusaurus": "1.14.7" } }',
    "website/siteConfig.js": 'const config = { baseUrl: "/mill/" }; module.exports = config;',
    "docs/parts/a.md": page(`${good} [f](c.md) [g](/mill/docs/parts/b) [h](b.md#hub)`),
    "docs/parts/b.md": page("## The `rim`", "id: wheel"),
    ...{ "docs/assets/a.png": "x", "website/static/b.png": "x" },
  };
  expect(await checked(files)).toEqual({ found: ["/mill/docs/parts/b", "b.md#hub", "c.md"], unchecked: 0 });
});

test.each([MKDOCS, {}])("the tags that start the entries of a change log are no references: %j", async (config) => {
  const files = {
    "docs/a.md": "- [PR #12][miller] Mend the wheel.\n- [#13][pr-13] Mend the sail.",
    "docs/b.md": `${"- [bugfix][wheel] Mend it.\n".repeat(10)}\nSee [the guide][guide].`,
  };
  expect(await checked({ ...config, ...files })).toEqual({
    found: ["[#13][pr-13]", "[the guide][guide]"],
    unchecked: 0,
  });
});

test("the URL of a file that the site does not publish has no query", async () => {
  const urlsOf = checkedAs((findings) => [...findings].map(({ url }) => url));
  const files = { ".vitepress/config.js": "export default {};", "index.md": "[a](kit.zip)", "kit.zip": "x" };
  expect(await urlsOf(files)).toEqual(["https://folder.invalid/kit.zip"]);
});

test.each(["", "?unpublished"])(
  "a baseline knows a link to an unpublished file by the URL kit.zip%s",
  async (query) => {
    const { cwd } = project({
      ".vitepress/config.js": "export default {};",
      "index.md": "[a](kit.zip)",
      "kit.zip": "x",
    });
    const site = await check(cwd, { markdown: true });
    const [finding] = site.findings();
    const baseline = join(cwd, "known.jsonl");
    writeFileSync(baseline, JSON.stringify({ ...finding, url: finding.url + query }));
    expect([...site.findings({ baseline })]).toEqual([]);
    site.close();
  },
);
