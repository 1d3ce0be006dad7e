// What is read from a generator's config besides routes: menus, plugins, hooks and components.
import { expect, test } from "vitest";
import { checked } from "../support/repository.js";
import { project } from "../support/sources.js";

const NAV = `site_name: lost.md
nav:
  - index.md
  - "Key.md": 'lost.md'
  # - old.md
  - More:
      - ... | guide/*.md
      - Site: https://mill.test/a.md
      # sitetrie-ignore-next-line
      - later.md
extra: other.md`;

test("a missing file in the nav of MkDocs is reported at its line, unless a plugin may write it", async () => {
  expect((await checked({ "mkdocs.yml": NAV, "docs/index.md": "" })).found).toEqual(["4 lost.md"]);
  expect(await checked({ "mkdocs.yml": `${NAV}\nplugins: [gen-files]`, "docs/index.md": "" })).toMatchObject({
    found: [],
    causes: ["the plugin gen-files may supply the target"],
  });
});

test("a moved page is followed in the nav, and a name that needs escapes is left alone", async () => {
  const site = project({ "mkdocs.yml": "site_name: a\nnav: [a.md, b.md]", "docs/a.md": "# A", "docs/b.md": "# B" });
  site.commit().move("docs/a.md", "docs/new/a.md").move("docs/b.md", "docs/b, c.md");
  expect((await checked(site, { fix: true })).edits).toEqual(["a.md -> new/a.md"]);
});

test("the literal links of a VitePress menu are checked, with their base and in the file that has them", async () => {
  const { found } = await checked({
    ".vitepress/config.ts": `import { guide } from "./guide";
      export default { themeConfig: { nav: [{ link: "/guide/a#no" }, { link: "/guide/a" }, { link: prefix + "/x" }],
        sidebar: { "/guide/": { base: "/guide/", items: guide() }, "/api/": withPrefix({ items: [{ link: "/x" }] }) } } };`,
    ".vitepress/guide.ts":
      'export function guide() {\n  return [{ text: "lost", items: [{ link: "a" }, { link: "b" }] }];\n}',
    "guide/a.md": "",
  });
  expect(found).toEqual(["2 /guide/a#no", "2 b"]);
});

test("a Docusaurus sidebar names docs by their ids, in each version", async () => {
  const { found } = await checked({
    "docusaurus.config.js": `export default { presets: [["classic", { docs: { sidebarPath: "./sidebars.js" } }]],
      themeConfig: { navbar: { items: [{ label: "A", to: "docs/old" }, { label: "B", to: "/blog/lost" }] } } };`,
    "sidebars.js": `module.exports = { all: ["guide/a", "01-guide/a",
      { type: "category", label: "B", link: { type: "doc", id: "b" }, items: ["named"], customProps: { a: ["x"] } }] };`,
    "docs/01-guide/a.md": "",
    "docs/b.md": "---\nid: named\n---",
    "versions.json": '["1"]',
    "versioned_docs/version-1/old.md": "",
    "versioned_sidebars/version-1-sidebars.json": '{ "all": { "Start": ["old",\n\n"named"] } }',
  });
  expect(found).toEqual(["1 01-guide/a", "2 /blog/lost", "2 b", "3 named"]);
});

test("a moved doc gets its new id in a sidebar, unless it is now excluded", async () => {
  const site = project({
    "docusaurus.config.js": 'export default { presets: [["classic", { docs: { sidebarPath: "./sidebars.js" } }]] };',
    "sidebars.js": 'module.exports = { all: ["faq/general", "faq/other"] };',
    "docs/faq/General.md": "---\nid: general\n---",
    "docs/faq/other.md": "# Other",
    "docs/faq/stays.md": "",
  });
  site.commit().move("docs/faq/General.md", "docs/02-help/General.md").move("docs/faq/other.md", "docs/_old/other.md");
  expect((await checked(site, { fix: true })).edits).toEqual(["faq/general -> help/general"]);
});

const starlight = (options, more = "") => `import starlight from "@astrojs/starlight"; ${more}
  export default { markdown: { remarkPlugins: [own] }, integrations: [starlight({ ${options} })] };`;

test("the slugs and links of a Starlight sidebar are checked", async () => {
  const sidebar =
    'sidebar: ["a", { label: "b", items: ["b", { slug: "c" }, { label: "A", link: "/a/" }, { label: "D", link: "d" }] }]';
  const { found } = await checked({ "astro.config.mjs": starlight(sidebar), "src/content/docs/a.md": "" });
  expect(found).toEqual(["2 b", "2 c", "2 d"]);
});

test("in Starlight a link may name a Markdown file if a plugin of the site rewrites those", async () => {
  const pages = { "src/content/docs/a.md": "[a](./b.md#b) [b](./lost.md)", "src/content/docs/b.md": "## B" };
  const plugin = String.raw`export default () => (tree) => visit(tree, "link", (node) => { node.url = node.url.replace(/\.md/, ""); });`;
  const config = { "astro.config.mjs": starlight("", 'import own from "./own.js";') };
  expect((await checked({ ...pages, ...config, "own.js": plugin })).found).toEqual(["1 ./lost.md"]);
  expect((await checked({ ...pages, ...config, "own.js": "" })).found).toEqual(["1 ./b.md#b", "1 ./lost.md"]);
});

test("Docusaurus does not publish a translation whose original is gone", async () => {
  const french = "i18n/fr/docusaurus-plugin-content-docs/current";
  const { found } = await checked({
    "docusaurus.config.js":
      'export default { presets: ["classic"], i18n: { defaultLocale: "en", locales: ["en", "fr"] } };',
    "docs/a.md": "",
    "docs/b.md": "",
    [`${french}/a.md`]: "[a](./b.md) [b](/docs/b) [c](./gone.md) [d](/docs/gone)",
    [`${french}/gone.md`]: "",
  });
  expect(found).toEqual(["1 ./gone.md", "1 /docs/gone"]);
});

test("a component only hides a missing anchor if its source may add one", async () => {
  const result = await checked({
    ".vitepress/config.js": "export default {};",
    ".vitepress/theme/Note.vue": "<template><p><slot /></p></template>",
    ".vitepress/theme/List.vue": "<template><Row /></template>",
    ".vitepress/theme/Row.vue": '<template><p :id="key" /></template>',
    "a.md": "<Note />\n\n[a](#no) [b](b.md#no)",
    "b.md": "<List />",
  });
  expect(result).toMatchObject({ found: ["3 #no"], causes: ["the component List may add the anchor"] });
});

test("a slugify that is more than literal steps, or a heading in the site's code, leaves a link unchecked", async () => {
  const page = { "a.md": "## A\n\n[a](#a) [b](#types) [c](#no)" };
  const config = (text) => ({ ...page, ".vitepress/config.js": `export default { markdown: { ${text} } };` });
  expect(await checked(config("anchor: { slugify: (text) => other(text) }"))).toMatchObject({
    found: [],
    unchecked: 3,
  });
  expect(await checked(config('config: (md) => md.use(append, "\\n## Types")'))).toMatchObject({
    found: ["3 #no"],
    unchecked: 1,
  });
});

test("a hook of MkDocs only leaves unchecked what its events can change", async () => {
  const site = { "mkdocs.yml": "site_name: a\nhooks: [hook.py]", "docs/a.md": "<!-- more -->\n\n[a](#no) [b](/new/)" };
  expect((await checked({ ...site, "hook.py": "def on_page_markdown(): pass" })).found).toEqual(["3 /new/"]);
  expect((await checked({ ...site, "hook.py": "def on_files(): pass" })).found).toEqual(["3 #no"]);
});

test("of several configs of MkDocs, the whole one counts, with all that it inherits", async () => {
  const result = await checked({
    "mkdocs-a.yml": "nav: [a.md]",
    "mkdocs-base.yml": "site_name: a\nplugins: { autorefs: {}, exclude: { glob: [parts/*] } }",
    "mkdocs-online.yml":
      "INHERIT: mkdocs-base.yml\nplugins: { mkdocstrings: { handlers: { python: { inventories: [x] } } } }",
    "docs/a.md": "# Start\n\n[a][start] [`int`][] [c](parts/deep/b.md)",
    "docs/parts/deep/b.md": "",
  });
  expect(result).toMatchObject({ found: ["3 parts/deep/b.md"], unchecked: 0 });
});

test("Python modules that import each other are read once", async () => {
  const result = await checked({
    "mkdocs.yml": "site_name: a\nplugins: [mkdocstrings]",
    "mill/__init__.py": "from .a import *\nfrom .a import Loop",
    "mill/a.py": 'from mill import *\nfrom mill import Loop\nclass A(A, ):\n    """A"""',
    "docs/a.md": "::: mill.a\n    options: { inherited_members: true }\n\n[a][mill.A] [b][mill.Loop]",
  });
  expect(result).toMatchObject({ found: [], unchecked: 1, causes: ["mkdocstrings may show the object"] });
});

test("a name that a preprocessor may resolve, or a folder that a script names, is not checked", async () => {
  const result = await checked({
    "book/book.toml": "[preprocessor.spec]",
    "book/src/SUMMARY.md": "[A](a.md)",
    "book/src/a.md": "[a](expr.await) [b](api/b.md) [c](lost.md) [d](other/b.md)",
    "scripts/api.js": 'const output = join("src", "api");',
  });
  expect(result).toMatchObject({ found: ["1 lost.md", "1 other/b.md"], unchecked: 2 });
});

test("the menus of Hugo and Jekyll are checked, unless most of their links fail", async () => {
  const entry = (url, more = "") => `[[menu.main]]\nurl = "${url}"\n${more}\n`;
  const menu =
    entry("/a/") + entry("/mill/a/") + entry("/lost/") + entry("/drop/", 'name = "b"') + entry("/", 'parent = "b"');
  const config = `baseURL = "https://mill.test/mill/"\n${menu}[params]\nurl = "/other/"`;
  expect((await checked({ "hugo.toml": config, "content/a.md": "" })).found).toEqual(["9 /lost/"]);
  const { found, unchecked } = await checked({
    "_config.yml": "baseurl: /mill",
    "a.md": "---\n---",
    "_data/navigation.yml": "- url: /a.html\n- url: '/lost/'",
    "_data/sidebar.yml": "- url: /below-a-prefix/",
  });
  expect([found, unchecked]).toEqual([["2 /lost/"], 1]);
});

test("Jekyll makes a page of a text file with front matter, and a site with a domain is at the root", async () => {
  const { found } = await checked({
    "_config.yml": "baseurl: /mill\ncollections: { terms: { output: true, permalink: /terms/:path/ } }",
    CNAME: "mill.test",
    "_terms/hire.txt": "---\n---",
    "_posts/20-01-01-a.md": '---\npermalink: /old/\nnote: "Ruby takes this\n"\n---\n[a](/old/)',
    "a.md": "---\n---\n[a](/terms/hire/) [b](/terms/hire.txt)",
    "_plugins/copies.rb": 'class Copies < Jekyll::Generator; NAME = "index.md"; end',
    "_includes/by-name.md": "[a](/terms/hire/)",
  });
  expect(found).toEqual(["3 /terms/hire.txt"]);
});

test("Hugo's hook may only look up relative links, and a ref may name a page that is not checked out", async () => {
  const mounts =
    '[module]\nmounts = [{ source = "content", target = "content" }, { source = "sdk", target = "content/sdk" }]';
  const files = {
    "hugo.toml": mounts,
    "layouts/_markup/render-link.html":
      '{{ if not (strings.HasPrefix $href "/") }}{{ .PageInner.GetPage $href }}{{ end }}',
    "content/docs/a.md": '## The millrace\n[a](b/) [b]({{< ref java >}}) [c]({{< ref "#the-milrace" >}})',
    "content/docs/b.md": "",
  };
  expect(await checked(files, { fix: true })).toMatchObject({
    unchecked: 1,
    edits: ['{{< ref "#the-milrace" >}} -> {{< ref "#the-millrace" >}}'],
  });
});

test("a config of MkDocs whose parent is absent may have any extension", async () => {
  const files = { "mkdocs.yml": "INHERIT: made.yml", "docs/a.md": "# A {: #own }\n[a](#own) [b](lost.md)" };
  expect((await checked(files)).found).toEqual(["2 lost.md"]);
});

test("Docusaurus takes two imports on a line, and the site's code may lead a link to the repository", async () => {
  const { found, unchecked } = await checked({
    "docusaurus.config.js": 'import links from "./links.js"; export default { presets: [["classic", {}]] };',
    "links.js": 'export default (node) => { node.url = "https://github.com/a/b/blob/main/" + node.url; };',
    "docs/a.md":
      "import B from './\\_b.md'; import C from './_c.md';\n\n<B /> <C /> [a](#b) [b](#c) [c](#d) [e](../x.cc)",
    "docs/_b.md": "## B",
    "docs/_c.md": "## C",
  });
  expect([found, unchecked]).toEqual([["3 #d"], 1]);
});

test("a rewrite with a computed key leaves the routes unknown, so a moved page's links are not edited", async () => {
  const config = "export default { rewrites: { [process.env.CHANNEL + '/:path*']: ':path*' } };";
  const site = project({ ".vitepress/config.js": config, "index.md": "[a](/guide)", "guide.md": "# Guide" });
  site.commit().move("guide.md", "next/guide.md");
  expect(await checked(site, { fix: true })).toMatchObject({ found: [], unchecked: 1, edits: [] });
});

const i18n = (structure) => `site_name: a
plugins: [i18n: { docs_structure: ${structure}, languages: [{ locale: en, default: true }, locale: ja] }]`;

test.each([
  ["suffix", "a.md", "b.md", "a.ja.md"],
  ["folder", "en/a.md", "en/b.md", "ja/a.md"],
])("the plugin i18n gives each language its routes, by %s", async (structure, a, b, translated) => {
  const links = "## 序\n\n[a](/a/#start) [b](/ja/a/#_1) [c](/ja/b/) [d](../b/) [e](/ja/a/#start) [f](/ja/c/)";
  const pages = { [`docs/${a}`]: "## Start", [`docs/${b}`]: "", [`docs/${translated}`]: links };
  const result = await checked({ "mkdocs.yml": i18n(structure), ...pages });
  expect(result).toMatchObject({ found: ["3 /ja/a/#start", "3 /ja/c/"], unchecked: 0 });
});

test("a translation in MkDocs falls back to the top folder, and a plugin of Docusaurus fills its own route", async () => {
  const config = i18n("folder");
  const files = { "mkdocs.yml": config, "docs/b.md": "", "docs/ja/a.md": "[a](b.md) [b](c.md)" };
  expect((await checked(files)).found).toEqual(["1 c.md"]);
  const { found } = await checked({
    "docusaurus.config.js":
      'export default { presets: ["classic"], plugins: [["types", { routeBasePath: "docs/api" }]] };',
    "docs/a.md": "[a](/docs/api/b) [b](/docs/c)",
  });
  expect(found).toEqual(["1 /docs/c"]);
});

test("a definition in a partial is only a link if a page refers to it", async () => {
  const { found, unchecked } = await checked({
    "book.toml": "",
    "src/SUMMARY.md": "[A](a.md)",
    "src/a.md": "See [this][Used]: it is lost.\n\n{{#include links.md}}",
    "src/links.md": "[used]: lost.md\n[spare]: planned.md",
  });
  expect([found, unchecked]).toEqual([["1 lost.md"], 0]);
});

test("MkDocs links no bare URL by itself, and the plugin codeinclude takes files outside the content", async () => {
  const page = "<!--codeinclude-->\n[a](../a.c) [b](../b.c)\n<!--/codeinclude-->\n\n[c](../a.c) http://mill.test:port/";
  const files = { "mkdocs.yml": "site_name: a\nplugins: [codeinclude]", "docs/a.md": page, "a.c": "" };
  expect((await checked(files)).found).toEqual(["2 ../b.c", "5 ../a.c"]);
});

test("`createRedirects` only leaves unchecked the routes that its literals can make", async () => {
  const withBody = (body) => ({
    "docusaurus.config.js": `export default { presets: ["classic"], plugins: [["client-redirects", {
      createRedirects(path) {
        ${body}
      },
    }]] };
    const table = { "/docs/parts/a": ["/docs/old/b"] };`,
    "docs/parts/a.md": "[a](/docs/old/a) [b](/docs/old/b) [c](/docs/a)",
  });
  const literal = 'return path.includes("/parts/") ? [path.replace("/parts/", "/old/")] : undefined;';
  expect(await checked(withBody(literal))).toMatchObject({ found: ["1 /docs/a", "1 /docs/old/b"], unchecked: 1 });
  expect(await checked(withBody(`${literal} return table[path];`))).toMatchObject({ found: [], unchecked: 3 });
});

test("Docusaurus takes an id between escaped braces, and its build may add versions", async () => {
  const result = await checked({
    "docusaurus.config.js": 'export default { presets: ["classic"] };',
    ".gitignore": "/versions.json",
    "docs/a.mdx": "## A \\{#own\\}\n\n[a](#own) [b](#a) [c](/docs/next/a) <SampleCode src={`a\nb`} />",
  });
  expect(result).toMatchObject({ found: ["3 #a"], unchecked: 1 });
});

test("a plugin's include or a Vite plugin for Markdown may add an anchor", async () => {
  const result = await checked({
    ".vitepress/config.js": "export default {};",
    "vite.config.ts": "export default { plugins: [MarkdownFooter()] };",
    ".vitepress/theme/ChangeLog.md": "[a](/a.html)",
    "a.md": "[a](#authors) [b](#not-in-any-footer) [c](b.md#from-the-other-file)",
    "b.md": "@include 'parts/c.md'",
  });
  expect(result).toMatchObject({ found: ["1 #not-in-any-footer"], unchecked: 2 });
});

test("a page for every route hides no missing page of a section in Starlight", async () => {
  const files = { "src/pages/[...slug].astro": "", "src/content/docs/en/a.md": "[a](/en/b/) [b](/made/)" };
  expect(await checked({ "astro.config.mjs": starlight(""), ...files })).toMatchObject({
    found: ["1 /en/b/"],
    unchecked: 1,
  });
});

test("MkDocs may have other versions, an ignored folder, and its pages beside the config", async () => {
  const result = await checked({
    "mkdocs.yml": "site_name: a\ndocs_dir: .\nplugins: [same-dir]\nextra: { version: { provider: mike } }",
    ".gitignore": "guide/api/",
    "guide/a.md": "[a](/0.1/guide/old/) [b](api/index.html) [c](lost.md)",
  });
  expect(result).toMatchObject({ found: ["1 lost.md"], unchecked: 1 });
});

test("a ref of Hugo keeps the slash in its fragment, and a known theme finds pages by their files", async () => {
  const result = await checked({
    "hugo.toml": 'theme = "hugo-book"\n[params]\nBookPortableLinks = true',
    "content/docs/a.md": '<h2 id="v1/b">B</h2>\n\n[a]({{< relref "a" >}}#v1/b) [b](a.md) [c](a.md#no)',
  });
  expect(result).toMatchObject({ found: ["3 a.md#no"], unchecked: 0 });
});

test("MkDocs takes the default of !ENV, a second config with its own folder, and the values of macros", async () => {
  const result = await checked({
    "mkdocs.yml":
      "site_name: a\ndocs_dir: !ENV [DOCS, pages]\nplugins: [macros]\nextra: { part: guide }\nnav:\n- !ENV [A, b]: a.md",
    "mkdocs.blog.yml": "site_name: b\ndocs_dir: blog",
    "pages/a.md": "[a]({{ part }}/b.md) [b]({{ config.extra.part }}/c.md)",
    "pages/guide/b.md": "",
    "blog/a.md": "## Up & down\n\n[a](#up-down)",
  });
  expect(result).toMatchObject({ found: ["1 {{ config.extra.part }}/c.md"], unchecked: 0 });
});

test("mdBook fills in its variables, and a script may add a folder to its output", async () => {
  const result = await checked({
    "book.toml": '[preprocessor.variables.variables]\nroot = ""',
    Makefile: "all:\n\tcp -r target/doc book/api",
    "src/SUMMARY.md": "[A](a.md)",
    "src/a.md": "[a]({{root}}/a.md) [b]({{root}}/b.md) [c](api/index.html)",
  });
  expect(result).toMatchObject({ found: ["1 {{root}}/b.md"], unchecked: 1 });
});

test("the ids of an HTML file that a shortcode shows are anchors of the page", async () => {
  const result = await checked({
    "hugo.toml": "",
    "layouts/shortcodes/show.html": "{{ .Get 0 | readFile | safeHTML }}",
    "content/a.md": "# A\n\n{{% show parts/api.html %}}\n\n[a](#wheel) [b](#no)",
    "parts/api.html": '<h3 id="wheel">Wheel</h3>',
  });
  expect(result).toMatchObject({ found: ["5 #no"], unchecked: 0 });
});

test("a module of Hugo may bring pages", async () => {
  const module = '{ path = "mill.test/cli", mounts = [{ source = "docs", target = "content/docs/cli" }] }';
  const files = { "hugo.toml": `[module]\nimports = [${module}]`, "content/docs/a.md": "[a](../cli/run/) [b](../b/)" };
  expect(await checked(files)).toMatchObject({ found: ["1 ../b/"], unchecked: 1 });
});

test("the attributes of a container, and Markdown in Docusaurus 2, are not errors of MDX", async () => {
  const astro = {
    "astro.config.mjs": starlight(""),
    "src/content/docs/a.mdx": ":::box{.wide}\n[a](#no) :b[c]{.d}\n:::",
  };
  const old = {
    "docusaurus.config.js": 'export default { presets: ["classic"] };',
    "package.json": '{ "dependencies": { "@docusaurus/core": "^2.4.0" } }',
    "docs/a.md": "1 <2\n[a](#no)",
  };
  for (const files of [astro, old]) expect(await checked(files)).toMatchObject({ found: ["2 #no"], gaps: [] });
});

test("a file that a script copies into the content is a page with its anchors", async () => {
  const result = await checked({
    "mkdocs.yml": "site_name: a\nnav: [changes.md]",
    "deploy.sh": "cp CHANGES.md docs/changes.md\ncp -r extra/* docs/more/",
    "CHANGES.md": "# Version one",
    "extra/b.md": "",
    "docs/a.md": "[a](changes.md#version-one) [b](more/b.md) [c](changes.md#no) [d](lost.md)",
  });
  expect(result).toMatchObject({ found: ["1 lost.md"], unchecked: 1 });
});

test("Zensical has its menu in TOML, its own default extensions, and starts every link from the file", async () => {
  const result = await checked({
    "zensical.toml":
      '[project]\nsite_url = "https://a.test/"\nnav = [\n  { "b.md" = "a.md" },\n  "lost.md", # "c.md"\n]',
    "docs/a.md": '# A { #own }\n\n<img src="wheel.png"> [a](parts/gear/) [b](#own) [c](../a/b/)',
    "docs/parts/gear.md": "[a](../gear/)",
    "docs/wheel.png": "",
  });
  expect(result).toMatchObject({ found: ["1 ../gear/", "3 ../a/b/", "5 lost.md"], unchecked: 0 });
});

test("starlight-openapi makes a page of each operation in a schema", async () => {
  const result = await checked({
    "astro.config.mjs": `import openApi from "starlight-openapi";\n${starlight('plugins: [openApi([{ base: "api", schema: "./mill.yaml" }])]')}`,
    "mill.yaml": "paths:\n  /wheel:\n    get:\n      operationId: getWheel",
    "src/content/docs/a.md": "[a](/api/) [b](/api/operations/getwheel/) [c](/api/operations/tags/parts/)",
  });
  expect(result).toMatchObject({ found: [], unchecked: 1 });
});

test("Docsy has no hook for links and no anchors in its tabs, but another theme may", async () => {
  const files = (theme) => ({
    "hugo.toml": `theme = "${theme}"`,
    "content/docs/a.md": "# A\n\n{{< tab no >}}{{< /tab >}}\n\n[a](b.md) [b](#no)",
    "content/docs/b.md": "",
  });
  expect(await checked(files("github.com/google/docsy"))).toMatchObject({ found: ["5 #no", "5 b.md"], unchecked: 0 });
  expect(await checked(files("other"))).toMatchObject({ found: [], unchecked: 2 });
});

test("Hugo does not expand Liquid, and a template tag in another site's URL is not this site's link", async () => {
  const result = await checked({
    "hugo.toml": 'baseURL = "https://a.test/"',
    "content/docs/a.md":
      "[a](/docs/{{page.version}}/b) [b](https://b.test/{{< release >}}/) [c](/docs/{{< release >}}/)",
  });
  expect(result).toMatchObject({ found: ["1 /docs/{{page.version}}/b"], unchecked: 1 });
  expect(result.causes).toContain("the URL of another site has a template tag");
});

test("the copies of a package manager and the badges of all-contributors are not checked", async () => {
  const result = await checked({
    "go.mod": "",
    "vendor/mill/README.md": "[a](dropped.md)",
    "docs/vendor/a.md": "[a](lost.md)",
    "README.md": '<a href="#infra-miller" title="Infrastructure">🚇</a> [Infra](#infra-setup) [⬆](#contents)',
  });
  expect(result.found).toEqual(["1 #contents", "1 #infra-setup", "1 lost.md"]);
});

test("Hugo finds the page of a link as soon as the config lists one language", async () => {
  const pages = { "content/docs/a.md": "[a](b.md)", "content/docs/b.md": "" };
  expect((await checked({ "hugo.toml": "[languages.en]\nweight = 1", ...pages })).found).toEqual([]);
  expect((await checked({ "hugo.toml": 'title = "a"', ...pages })).found).toEqual(["1 b.md"]);
});
