// What the configs, wrappers and partials of VitePress, Docusaurus and Starlight do to their links.
import { expect, test } from "vitest";
import { checked } from "../support/repository.js";
import { project } from "../support/sources.js";

const classic = (options = "{}", rest = "") => `export default { presets: [["classic", ${options}]], ${rest} };`;
const starlight = (rest) =>
  `import starlight from "@astrojs/starlight";\nexport default { integrations: [starlight({})], ${rest} };`;
const numbered = (length, make) => Object.fromEntries(Array.from({ length }, (_, at) => make(at)));

test("a package that wraps a VitePress config may name headings and prefix menus, but adds no other anchor", async () => {
  const files = (source) => ({
    ".vitepress/config.ts": `import { defineConfig } from "${source}";
export default defineConfig({ themeConfig: { nav: [{ link: "/api" }] } });`,
    "en/api.md": "## send(text)\n[a](#send)\n[b](#receive)",
  });
  expect(await checked(files("mill-theme"))).toMatchObject({ found: ["3 #receive"], unchecked: 2 });
  for (const source of ["vitepress", "vitepress-plugin-mermaid"])
    expect((await checked(files(source))).found).toEqual(["2 #send", "2 /api", "3 #receive"]);
});

test("settings are read through extends, conditions, functions and paths from __dirname", async () => {
  const vitepress = await checked({
    ".vitepress/config.ts": `const shared = { srcDir: path.resolve(__dirname, "../pages") };
      export default { extends: shared };`,
    "pages/a.md": "[a](/a) [b](/b)",
  });
  expect(vitepress).toMatchObject({ found: ["1 /b"], unchecked: 0 });
  const docusaurus = await checked({
    "docusaurus.config.js": `const preset = () => ["classic", { docs: isHome ? false : { routeBasePath: "/" } }];
      export default { presets: [preset()], plugins: [isLive && ["client-redirects", { redirects: [{ from: "/old" }] }]].filter(Boolean) };`,
    "docs/a.md": "[a](/a) [b](/b) [c](/old)",
  });
  expect(docusaurus).toMatchObject({ found: ["1 /b"], unchecked: 0 });
});

test("a list of plugins that the config adds to may have any plugin", async () => {
  const files = (code) => ({
    "docusaurus.config.js": `const plugins = [];\n${code}\n${classic("{}", "plugins")}`,
    "docs/a.md": "[a](/api/mill)",
  });
  expect((await checked(files(""))).found).toEqual(["1 /api/mill"]);
  expect(await checked(files("plugins.push(api);"))).toMatchObject({ found: [], unchecked: 1 });
});

test("a computed base path may start the URL of an element", async () => {
  const result = await checked({
    "docusaurus.config.js": classic("{}", 'baseUrl: isLive ? "/mill/" : "/"'),
    "static/img/a.png": "",
    "docs/a.md": '<img src="/mill/img/a.png" />\n\n[b](/docs/b)',
  });
  expect(result).toMatchObject({ found: ["3 /docs/b"], unchecked: 1 });
});

test("sidebars are found as an import is, and give the routes of their generated indexes", async () => {
  const result = await checked({
    "docusaurus.config.js": classic('{ docs: { sidebarPath: require.resolve("./sidebars.js") } }'),
    "sidebars.ts": `export default { main: ["api/index", "lost",
      { type: "category", label: "First Steps", link: { type: "generated-index" }, items: ["a"] },
      { type: "category", label: "More", link: { type: "generated-index", slug: "/more" }, items: [] }] };`,
    ".gitignore": "docs/06-api/",
    "docs/a.md": "[a](/docs/more) [b](/docs/category/first-steps)",
  });
  expect(result).toMatchObject({ found: ["1 lost"], unchecked: 1 });
});

test("computed redirects only excuse a route of which the site has a trace", async () => {
  const result = await checked({
    "astro.config.mjs": starlight('redirects: { ...inEachLanguage("/first-steps", "/new/setup") }'),
    "src/content/docs/new/setup.md": "[a](/old/setup/) [b](/fr/first-steps/)\n[c](/new/never/)",
  });
  expect(result).toMatchObject({ found: ["2 /new/never/"], unchecked: 2 });
});

test("the links of a Starlight site whose code adds the base path are checked with it", async () => {
  const result = await checked({
    "astro.config.mjs": starlight('base: "/mill", markdown: { rehypePlugins: [rehypeBaseLinks] }'),
    "src/content/docs/a.md": "[a](/a/) [a](/a/) [a](/a/)\n[b](/a/#no) [c](/c/)",
  });
  expect(result).toMatchObject({ found: ["2 /a/#no", "2 /c/"], unchecked: 0 });
});

test("a file in a folder of partials is judged where it is shown, although it is also a page", async () => {
  const result = await checked({
    ".vitepress/config.js": "export default {};",
    "a.md": "## Setup\n<!--@include: ./shared/note.md-->",
    "shared/note.md": "[a](#setup)\n[b](#no)",
    "snippets/other.md": "[a](#setup)\n\n[b](#never)",
  });
  expect(result).toMatchObject({ found: ["2 #no", "3 #never"], unchecked: 1 });
});

test("a component does not excuse the anchor of a heading that was translated", async () => {
  const result = await checked({
    "astro.config.mjs": starlight(""),
    "src/content/docs/en/a.mdx": "## Setup\n\n<Demo />",
    "src/content/docs/fr/a.mdx": "## Installation\n\n<Demo />\n\n[a](#setup) [b](#demo)",
  });
  expect(result).toMatchObject({ found: ["5 #setup"], unchecked: 1 });
});

test("the failing links of a translation without an original are excluded", async () => {
  const result = await checked({
    "docusaurus.config.js": classic("{}", 'i18n: { defaultLocale: "en", locales: ["en", "fr"] }'),
    "docs/a.md": "",
    "i18n/fr/docusaurus-plugin-content-docs/current/b.md": "[c](./c.md)",
  });
  expect(result).toMatchObject({
    found: [],
    unchecked: 0,
    causes: [expect.stringContaining("leaves out this translation")],
  });
});

test("MDX may have a blank line in an exported template literal, and a directive in a heading", async () => {
  const result = await checked({
    "docusaurus.config.js": classic(),
    "docs/a.mdx":
      "export const code = {\n  a: `{\n\n}`,\n};\n\n## GET /users/:id\n\n## B {#b]\n\n[a](#get-users) [b](#no)",
  });
  expect(result).toMatchObject({ found: ["11 #no"], unchecked: 0, gaps: [] });
});

test("a component's start tag may end on a line of its own, and a fragment beside a handler is no link", async () => {
  const result = await checked({
    ".vitepress/config.js": "export default {};",
    "a.md": '<Card\n  id="card"\n>\n\n[a](#card) <a href="#open" @click.prevent="open">b</a> <a href="#no">c</a>',
  });
  expect(result.found).toEqual(["5 #no"]);
});

test.each([
  ["VitePress", { ".vitepress/config.js": "export default {};", "src/a.md": "<!--@include: ./note.txt-->" }],
  ["mdBook", { "book.toml": "", "src/SUMMARY.md": "- [A](a.md)", "src/a.md": "{{#include note.txt}}" }],
])("%s: the links of an included file that is not Markdown are checked there", async (_, files) => {
  const site = project({ ...files, "src/note.txt": "[a](a.md)\n[b](lost.png)", "src/other.txt": "[c](gone.png)" });
  expect((await checked(site.commit())).found).toEqual(["2 lost.png"]);
});

test("routes are not checked in the pages of a site that is not known, but missing files are", async () => {
  const text = "[a](../api/index.html) [b](/pricing)\n[c](lost.md)";
  for (const files of [{ "docs/a.md": `---\ntitle: A\n---\n${text}` }, { "docs/_sidebar.md": "", "docs/a.md": text }])
    expect(await checked(files)).toMatchObject({ found: [expect.stringContaining("lost.md")], unchecked: 2 });
  expect((await checked({ "docs/a.md": text })).found).toHaveLength(3);
});

test.each(["", "pages/"])("many routes in the folder %j show a site that has no other sign", async (folder) => {
  const files = numbered(5, (at) => [`${folder}p${at}.md`, `[a](/manual/topic-${at})`]);
  expect(await checked(files)).toMatchObject({ found: [], unchecked: 5 });
  expect((await checked(files, { generator: "none" })).found).toHaveLength(5);
});

test("a check of the README alone reads no generator's config", async () => {
  const site = project({ ".git/HEAD": "", "mkdocs.yml": "", "README.md": "[a](docs/a.md#no)", "docs/a.md": "" });
  const { stdout, stderr } = await site.run("README.md");
  expect(stdout).toContain("/docs/a.md#no");
  expect(stderr).not.toContain("MkDocs");
  expect((await site.run("README.md", "docs/a.md")).stderr).toContain("MkDocs");
});

test("a section whose name ends with a digit is no other version of the site", async () => {
  const result = await checked({ ".vitepress/config.js": "export default {};", "a.md": "[a](/oauth2/a1) [b](/v2/b)" });
  expect(result.found).toEqual(["1 /oauth2/a1"]);
});

test("a component may add an anchor of one word in another letter case, but not one of several", async () => {
  const result = await checked({
    "docusaurus.config.js": classic("{}", 'plugins: ["mill"]'),
    "docs/a.md": "## Options\n## First steps\n<Api />\n\n[a](#Options) [b](#First-Steps)",
  });
  expect(result).toMatchObject({ found: ["5 #First-Steps"], unchecked: 1 });
});

test("where the site's code changes the text, only a target that has to do with the site is known to be missing", async () => {
  const result = await checked({
    ".vitepress/config.js": "export default { markdown: { config: (md) => rule(md, (state) => (state.src = x)) } };",
    "guide/a.md": "[a](API_URL/classes/Mill.html)\n[b](./new/lost.md) [c](old/a.md)",
  });
  expect(result).toMatchObject({ found: ["2 ./new/lost.md", "2 old/a.md"], unchecked: 1 });
});

test("a file that has left a site's content keeps its links, because the build may copy it back", async () => {
  const site = project({
    "docs/.vitepress/config.js": "export default {};",
    "docs/a.md": "[b](./b.md)",
    "docs/b.md": "",
  });
  site.commit().move("docs/a.md", "rules/a.md");
  expect(await checked(site, { fix: true })).toMatchObject({ found: ["1 ./b.md"], edits: [] });
});

test("a Starlight site with a plugin for links may name files from the root, and a missing one is broken", async () => {
  const files = (config) => ({
    "astro.config.mjs": starlight(config),
    "src/content/docs/guide/a.mdx": `${"[a](/guide/a.md) ".repeat(4)}\n[b](/guide/b.md) [c](/guide/a.mdx#no)`,
  });
  const result = await checked(files("markdown: { remarkPlugins: [remarkLinksToPages] }"));
  expect(result).toMatchObject({ found: ["2 /guide/a.mdx#no", "2 /guide/b.md"], unchecked: 0 });
  expect((await checked(files("markdown: { remarkPlugins: [remarkMath] }"))).found).toHaveLength(6);
});

test("without a last slash, a relative link of Starlight starts beside its page, and a badge is in no anchor", async () => {
  const files = (config) => ({
    "astro.config.mjs": starlight(config),
    "src/content/docs/guide/a.md": "## Setup :badge[New]\n[a](./a#setup) [b](../a/)",
  });
  expect((await checked(files('trailingSlash: "never"'))).found).toEqual(["2 ../a/"]);
  expect((await checked(files('trailingSlash: "always"'))).found).toEqual(["2 ./a#setup"]);
});

test.each([
  [{ ".vitepress/config.js": "export default {};" }, ""],
  [{ "astro.config.mjs": starlight("") }, "src/content/docs/"],
])("the links of a hero in the front matter are checked and fixed, with %j", async (config, folder) => {
  const site = project({
    ...config,
    [`${folder}index.md`]: `---\nhero:\n  actions:\n    - link: /old\n    - text: B\n      link: "/lost"\n    - link: /\nown:\n  link: /no\n---\n`,
    [`${folder}old.md`]: "# Old",
  });
  site.commit().move(`${folder}old.md`, `${folder}new.md`);
  expect((await checked(site)).found).toEqual(["4 /old", "6 /lost"]);
  expect((await checked(site, { fix: true })).edits).toEqual(["/old -> /new"]);
});

test("`createRedirects` may put a literal before each route", async () => {
  const plugin = '["client-redirects", {\n  createRedirects(path) {\n    return ["/v" + path];\n  },\n}]';
  const result = await checked({
    "docusaurus.config.js": classic("{}", `plugins: [${plugin}]`),
    "docs/a.md": "[a](/v/docs/a) [b](/docs/old/a)",
  });
  expect(result).toMatchObject({ found: ["1 /docs/old/a"], unchecked: 1 });
});

test("the pages of a wiki name each other without an ending", async () => {
  expect(await checked({ "wiki/Home.md": "[a](Setup)", "wiki/Setup.md": "" })).toMatchObject({ found: [] });
});

test("the router of VitePress may find a folder's index for a menu, but not for a link in Markdown", async () => {
  const result = await checked({
    ".vitepress/config.js": 'export default { themeConfig: { nav: [{ link: "/guide" }] } };',
    "guide/index.md": "\n[a](/guide)",
  });
  expect(result).toMatchObject({ found: ["2 /guide"], unchecked: 1 });
});

test("computed redirects may come from a file of data, and computed rewrites hide no deleted page", async () => {
  const redirected = await checked({
    "astro.config.mjs": starlight('redirects: parse(readFileSync("moves.csv"))'),
    "moves.csv": "/old,/a",
    "src/content/docs/a.md": "[a](/old/) [b](/a/never/)",
  });
  expect(redirected).toMatchObject({ found: ["1 /a/never/"], unchecked: 1 });
  const site = project({
    ".vitepress/config.js": "export default { rewrites: computed() };",
    "guide/a.md": "[b](./b) [c](./c)",
    "guide/b.md": "",
  });
  expect(await checked(site.commit().git("rm", "guide/b.md"))).toMatchObject({ found: ["1 ./b"], unchecked: 1 });
});

test("a config of Jekyll that is left beside another generator's takes none of its pages", async () => {
  const result = await checked({
    "_config.yml": "theme: minima",
    "docusaurus.config.js": classic(),
    "docs/01-a.md": "[a](/docs/a) [b](/docs/b)",
  });
  expect(result.found).toEqual(["1 /docs/b"]);
});

test("pages that Git ignores by a pattern may have any route in their folder", async () => {
  const result = await checked({
    ".gitignore": "docs/_*.md",
    "docusaurus.config.js": classic(),
    "docs/guide/a.md": "[a](/docs/mill-service) [b](/docs/guide/b)",
  });
  expect(result).toMatchObject({ found: ["1 /docs/guide/b"], unchecked: 1 });
});

test("code that changes Markdown may take a mark off a heading, but no words", async () => {
  const result = await checked({
    ".vitepress/config.js": 'export default { vite: { plugins: [{ transform(text, id) { id.endsWith(".md"); } }] } };',
    "a.md": "## with [-MY]\n## Install on Linux\n[a](#with) [b](#install)",
  });
  expect(result).toMatchObject({ found: ["3 #install"], unchecked: 1 });
});

test.each([
  'fileURLToPath(new URL("../..", import.meta.url))',
  'resolve(dirname(fileURLToPath(import.meta.url)), "../..")',
  'path.join(import.meta.dirname, "..", "..")',
])("a srcDir may be %s", async (value) => {
  const result = await checked({
    "docs/.vitepress/config.ts": `export default { srcDir: ${value}, rewrites: { "docs/:name(.+).md": ":name.md" } };`,
    "docs/index.md": "[a](/parts/gear) [b](/parts/lost)",
    "parts/gear.md": "## A.B\n[a](#a-b) [b](../index)",
  });
  expect(result).toMatchObject({ found: ["1 /parts/lost"], unchecked: 0 });
});

test("if a srcDir cannot be read, any file may be a page", async () => {
  const result = await checked({
    "docs/.vitepress/config.ts": "export default { srcDir: findRoot() };",
    "docs/index.md": "",
    "parts/gear.md": "[a](axle) [b](lost.png) [c](../index)",
    "parts/axle.md": "## A.B\n[a](#a-b) [b](#lost)",
  });
  expect(result).toMatchObject({ found: ["1 lost.png", "2 #lost"], unchecked: 1 });
});

test("the argument of useBaseUrl is a link", async () => {
  const result = await checked({
    "docusaurus.config.js": classic("{}", 'baseUrl: "/mill/"'),
    "docs/a.md": `<img src={useBaseUrl("a.png")} /> <img src={useBaseUrl('/b.png')} />`,
    "static/a.png": "",
  });
  expect(result).toMatchObject({ found: ["1 /b.png"], unchecked: 0 });
});

test("a component hides no misspelled page, and nothing if most of its links work", async () => {
  const files = (length) => ({
    ".vitepress/config.js": "export default {};",
    "index.md": `${'<Tile href="/wheel" />'.repeat(length)}\n<Tile href="/whel" />\n<Tile href="/other" />`,
    "wheel.md": "",
  });
  expect(await checked(files(1))).toMatchObject({ found: ["2 /whel"], unchecked: 1 });
  expect(await checked(files(6))).toMatchObject({ found: ["2 /whel", "3 /other"], unchecked: 0 });
});

test("a site's links may show that its own slugify makes the usual anchors", async () => {
  const names = ["axle", "brake", "crank", "damsel", "flume", "hopper"];
  const result = await checked({
    ".vitepress/config.js": "export default { markdown: { anchor: { slugify: (text) => other(text) } } };",
    "a.md": `[a](#hoper) [b](#other)\n\n${names.map((name) => `## ${name}\n[a](#${name})`).join("\n")}`,
  });
  expect(result).toMatchObject({ found: ["1 #hoper"], unchecked: 1 });
});

test("neither a plugin nor a script that names another folder hides a missing page among others", async () => {
  const result = await checked({
    "astro.config.js": starlight("").replace("starlight({})", "starlight({}), other()"),
    "scripts/lint.js": 'read("src/pages/guide", "index.md/")',
    "src/pages/404.astro": "",
    "src/content/docs/guide/a.md": "[a](/guide/lost/) [b](/gide/a/) [c](/api/z/)",
  });
  expect(result).toMatchObject({ found: ["1 /gide/a/", "1 /guide/lost/"], unchecked: 1 });
});

test("a plugin may take a heading's id from marks, and a splat inside a rule only stands for its own routes", async () => {
  const result = await checked({
    "astro.config.js": starlight(""),
    "public/_redirects": "/guide/*/overview /guide/:splat/",
    "src/content/docs/guide/a.mdx": "## Start it ||start||\n[a](#start) [b](/guide/b/overview/) [c](/guide/b/)",
  });
  expect(result).toMatchObject({ found: ["2 /guide/b/"], unchecked: 1 });
});

test("a link may be the name of a constant in the site's code", async () => {
  const result = await checked({
    "astro.config.js": `const links = { TO_A: "/a/", TO_B: find(), TO_C: "https://a.test/" };\n${starlight("")}`,
    "src/content/docs/a.md": "## B\n[a](TO_A#b) [b](TO_A#no) [c](TO_B) [d](TO_C) [e](TO_D)",
  });
  expect(result).toMatchObject({ found: ["2 TO_A#no", "2 TO_D"], unchecked: 1 });
});
