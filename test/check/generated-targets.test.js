// A mass of misses is taken for the work of a build step, but not if Git or the site shows a fault.
import { cpSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { check } from "sitetrie";
import { expect, test } from "vitest";
import { project } from "../support/sources.js";

const NAMES = ["axle", "brake", "crank", "damsel", "eye", "flume", "gear", "hopper"];
const each = (entryOf) => Object.fromEntries(NAMES.map(entryOf));
const VITEPRESS = { "docs/.vitepress/config.js": "export default {};", "docs/index.md": "[a](/lost)" };
/** Returns a committed site with a page for each name, and with one link that is always broken. */
const siteWith = (textOf, more = {}) =>
  project({ ...VITEPRESS, ...each((name) => [`docs/guide/on-${name}.md`, textOf(name)]), ...more }).commit();

async function checked({ cwd }, start = ".") {
  const notes = [];
  const options = { markdown: true, fix: true, dryRun: true, onNote: (note) => notes.push(note) };
  const site = await check(join(cwd, start), options);
  const findings = site.findings();
  const [found, unchecked] = [[...findings].length, findings.summary().unchecked.template ?? 0];
  const edits = findings.fixReport?.fixes.length ?? 0;
  const suggested = findings.fixReport?.skipped.map(({ suggestion }) => suggestion);
  const fixed = findings.fixReport?.fixes.map(({ to }) => to);
  site.close();
  return { found, unchecked, edits, fixed, suggested, notes: notes.join("\n") };
}

const toSection = (name) => `[a](/api/${name})`;
const SECTION = each((name) => [`docs/api/${name}.md`, `# The ${name}`]);

test("a section that Git never had is not checked, whether one file is given or all", async () => {
  const site = siteWith(toSection);
  const notes = expect.stringContaining("/api/ lacks many targets that Git never had");
  expect(await checked(site)).toMatchObject({ found: 1, unchecked: 8, edits: 0, notes });
  expect(await checked(site, "docs/guide/on-eye.md")).toMatchObject({ found: 0, unchecked: 1 });
});

test("a deleted section is broken before and after the commit, also where a plugin may add sections", async () => {
  const site = siteWith(toSection, SECTION);
  rmSync(join(site.cwd, "docs/api"), { recursive: true });
  expect(await checked(site)).toMatchObject({ found: 9, unchecked: 0 });
  expect(await checked(site.commit())).toMatchObject({ found: 9, unchecked: 0 });
  const config = { "mkdocs.yml": "site_name: a\nplugins: [own]", "docs/index.md": "[a](api/eye.md)" };
  const withPlugin = project({ ...config, ...SECTION }).commit();
  expect(await checked(withPlugin.git("rm", "-r", "docs/api").commit())).toMatchObject({ found: 1, unchecked: 0 });
});

/** Commits a site, and returns it as a clone of depth 1 has it. */
function shallow(site) {
  site.commit().git("clone", "--depth=1", `file://${site.cwd}`, "../clone");
  return { cwd: join(site.cwd, "../clone") };
}

test("a shallow clone shows a deleted section, a moved one, a renamed page and renamed headings", async () => {
  const deleted = siteWith(toSection, SECTION).git("rm", "-r", "docs/api");
  expect(await checked(shallow(deleted))).toMatchObject({ found: 9, unchecked: 0 });
  const moved = siteWith(toSection, SECTION).move("docs/api", "docs/reference");
  expect(await checked(shallow(moved))).toMatchObject({ found: 9, unchecked: 0 });
  const toHeading = (name) => `[a](/parts#the-${name})`;
  const parts = { "docs/parts.md": NAMES.map((name) => `## The ${name}\n`).join("") };
  const renamed = siteWith(toHeading, parts).move("docs/parts.md", "docs/pieces.md");
  expect(await checked(shallow(renamed))).toMatchObject({ found: 9, unchecked: 0 });
  expect(await checked(renamed)).toMatchObject({ unchecked: 0, edits: 8 });
  cpSync(join(renamed.cwd, "docs/index.md"), join(renamed.cwd, "docs/parts.md"));
  rmSync(join(renamed.cwd, "../clone"), { recursive: true });
  expect(await checked(shallow(renamed))).toMatchObject({ found: 10, unchecked: 0 });
});

test("a plugin hides no deleted folder, image or renamed page in a shallow clone", async () => {
  const site = project({
    "docusaurus.config.js": 'export default { presets: [["classic", {}]], plugins: ["own"] };',
    "docs/a.md": "[a](api/eye.md) ![b](/img/gone.png) [c](/made/by/plugin)",
    "static/img/kept.png": "",
  });
  expect(await checked(shallow(site))).toMatchObject({ found: 2, unchecked: 1 });
  const config = 'import starlight from "@astrojs/starlight"; export default { integrations: [starlight({}), own()] };';
  const flat = project({
    "astro.config.mjs": config,
    ...each((name) => [`src/content/docs/${name}.md`, "[a](/gone/)"]),
  });
  expect(await checked(shallow(flat))).toMatchObject({ found: 8, unchecked: 0 });
});

test("a heading that was just renamed is broken although a component may add anchors", async () => {
  const site = siteWith(String, {
    "docs/a.md": "## Old name\n\n<Widget />",
    "docs/b.md": "[a](./a#old-name) [b](./a#x)",
  });
  writeFileSync(join(site.cwd, "docs/a.md"), "## Another\n\n<Widget />");
  expect(await checked(site)).toMatchObject({ found: 2, unchecked: 1 });
  expect(await checked(site.commit())).toMatchObject({ found: 2, unchecked: 1 });
});

test("a script that names a page does not hide its deletion, and a workflow may write a download", async () => {
  const site = siteWith(String, {
    "scripts/bump.sh": "sed -i s/1/2/ docs/setup.md",
    ".github/workflows/site.yml": "run: zip out/kit.zip",
    "docs/setup.md": "",
    "docs/a.md": "[a](./setup) [b](/kit.zip)",
  });
  expect(await checked(site.git("rm", "docs/setup.md"))).toMatchObject({ found: 2, unchecked: 1 });
});

test("a host's rule with a parameter only covers the routes that it matches", async () => {
  const files = {
    "docs/public/_redirects": "/guide/:version/old /gone",
    "docs/a.md": "[a](/guide/1/old) [b](/guide/no)",
  };
  expect(await checked(siteWith(String, files))).toMatchObject({ found: 2, unchecked: 1 });
});

test("the links to a moved section are fixed, and those to a misspelled one are broken", async () => {
  const moved = siteWith(toSection, SECTION).move("docs/api", "docs/reference");
  expect(await checked(moved)).toMatchObject({ unchecked: 0, edits: 8 });
  const working = { "docs/all.md": NAMES.map(toSection).join(" "), ...SECTION };
  expect(await checked(siteWith((name) => `[a](/apj/${name})`, working))).toMatchObject({ found: 9, unchecked: 0 });
});

test("the links to a moved folder are fixed although its name is not that of its route", async () => {
  const config = 'import starlight from "@astrojs/starlight"; export default { integrations: [starlight({})] };';
  const files = each((name) => [`src/content/docs/old/Mill Parts/${name}.md`, `[a](/old/mill-parts/${name}/)`]);
  const site = project({ ...files, "astro.config.mjs": config }).commit();
  site.move("src/content/docs/old", "src/content/docs/new").commit();
  expect(await checked(site)).toMatchObject({ unchecked: 0, edits: 8 });
});

test("missing pages beside others, and one that many pages link to, are broken", async () => {
  const site = siteWith((name) => `[a](./no-${name}) [b](/nowhere/page)`);
  expect(await checked(site)).toMatchObject({ found: 17, unchecked: 0 });
});

test("a kind of link that always fails is not checked or edited, unless the config has just changed", async () => {
  const files = each((name) => [`src/content/docs/${name}.md`, `[a](/mill/${name}/)`]);
  const config = (base) => `import starlight from "@astrojs/starlight";
    export default { base: "${base}", integrations: [starlight({})] };`;
  const byFile = each((name) => [`src/content/docs/${name}.md`, `[a](./${name}.md)`]);
  const rewritten = project({ ...byFile, "astro.config.mjs": config("/") }).commit();
  expect(await checked(rewritten)).toMatchObject({ found: 0, unchecked: 8, edits: 0 });
  const site = project({ ...files, "astro.config.mjs": config("/mill") }).commit();
  writeFileSync(join(site.cwd, "astro.config.mjs"), config("/mill/docs"));
  writeFileSync(join(site.cwd, "src/content/docs/index.md"), NAMES.map((name) => `[a](/${name}/)`).join(" "));
  expect((await checked(site)).found).toBe(8);
});

test("links to the headings of other pages are not checked if nearly all anchors fail in that way", async () => {
  const site = siteWith((name) => `## The ${name}\n[a](<#The ${NAMES.at(NAMES.indexOf(name) - 1)}>)`);
  expect(await checked(site)).toMatchObject({ found: 1, unchecked: 8, edits: 0 });
});

test("names and references that no page defines are not checked if they fail on many pages", async () => {
  const site = siteWith((name) => `[a](mill.parts.${name}s) [b][mill.${name}]`);
  expect(await checked(site)).toMatchObject({ found: 1, unchecked: 16 });
});

test("files outside the content keep GitHub's rules, unless many of their links are written for the site", async () => {
  const outside = { "README.md": "[a](/guide/on-eye)", "notes/a.md": "[a](/guide/on-eye) [b](lost.md)" };
  const parts = each((name) => [`parts/${name}/text.md`, `[a](/guide/on-${name}) [b](/guide/on-${name}#no)`]);
  const images = each((name) => [`de/${name}.md`, `<img src="/${name}.png">`]);
  const files = { ...outside, ...parts, ...images, ...each((name) => [`docs/public/${name}.png`, ""]) };
  expect(await checked(siteWith(String, files))).toMatchObject({ found: 4, unchecked: 8 });
});

test("MkDocs joins the words of an anchor with the separator of its config", async () => {
  const config = 'site_name: a\nmarkdown_extensions: [toc: { separator: "_" }]';
  const site = project({ "mkdocs.yml": config, "docs/a.md": "# A mill-race\n[a](#a_mill-race) [b](#gone)" });
  expect(await checked(site.commit())).toMatchObject({ found: 1, unchecked: 0 });
});

test("a chapter that mdBook creates is not checked, but a misspelled one is broken", async () => {
  const summary = "- [A](wheels.md)\n- [B](plans.md)\n- [C](weels.md)";
  const site = project({ "book.toml": "", "src/SUMMARY.md": summary, "src/wheels.md": "[a](plans.html) [b](/v1)" });
  expect(await checked(site.commit())).toMatchObject({ found: 1, unchecked: 2 });
});

test("an ignored folder may have capitals that its route lacks, and a page of comments may get anchors", async () => {
  const pages = { "content/docs/a.md": "[a](/docs/cli/) [b](/docs/lost/)", ".gitignore": "content/docs/CLI\n" };
  expect(await checked(project({ "hugo.toml": "", ...pages }).commit())).toMatchObject({ found: 1, unchecked: 1 });
  const site = siteWith(String, { "docs/a.md": "[a](./b#made)", "docs/b.md": "---\ntitle: B\n---\n<!-- A stub -->" });
  expect(await checked(site)).toMatchObject({ found: 1, unchecked: 1 });
});

test("Hugo's front matter may follow a blank line, and VitePress keeps an entity in an anchor", async () => {
  const hugo = project({ "hugo.toml": "", "content/a.md": '\n+++\naliases = ["/old/"]\n+++\n[a](/old/) [b](/lost/)' });
  expect(await checked(hugo.commit())).toMatchObject({ found: 1, unchecked: 0 });
  expect(await checked(siteWith(() => "# In &rarr; out\n[a](#in-rarr-out)"))).toMatchObject({ found: 1, unchecked: 0 });
});

const EXTENDED = { "docs/.vitepress/config.js": "export default { markdown: { config: (md) => md.use(own) } };" };

test("a move that comes with a change of the site's code is only suggested, until a link has the new route", async () => {
  const site = siteWith(String, { "docs/a.md": "[a](/api/eye)", ...SECTION }).move("docs/api", "docs/next");
  const write = (path, text) => writeFileSync(join(site.cwd, path), text);
  write(...Object.entries(EXTENDED)[0]);
  expect(await checked(site)).toMatchObject({ edits: 0, suggested: ["/next/eye"] });
  // A link from the folder itself would also work if the routes had stayed.
  write("docs/next/axle.md", "# The axle\n[a](./eye)");
  expect(await checked(site.commit())).toMatchObject({ edits: 0, suggested: ["/next/eye"] });
  write("docs/b.md", "[a](/next/eye)");
  expect(await checked(site)).toMatchObject({ edits: 1, suggested: [] });
});

test("a move is followed on a site with its own code, unless a script of the build has changed since", async () => {
  const site = siteWith(String, { "docs/a.md": "[a](/api/eye)", ...SECTION, ...EXTENDED });
  expect(await checked(site.move("docs/api", "docs/next"))).toMatchObject({ edits: 1 });
  expect(await checked(site.commit())).toMatchObject({ edits: 1 });
  writeFileSync(join(site.cwd, "Makefile"), "site:\n\tcp -r out/next out/api");
  expect(await checked(site.commit())).toMatchObject({ edits: 0, suggested: ["/next/eye"] });
});

test("where a plugin may name headings, an anchor's punctuation is only fixed if another link has the new one", async () => {
  const page = "## Mill race\n## Tail race\n[a](<#Mill Race>) [b](#tail_race) [c](#tail-race)";
  expect(await checked(siteWith(String, { "docs/a.md": page }))).toMatchObject({ edits: 2 });
  const extended = siteWith(String, { "docs/a.md": page, ...EXTENDED });
  expect(await checked(extended)).toMatchObject({ edits: 1, suggested: ["#mill-race"] });
});

test("a preprocessor may replace a placeholder or write a page that many link to, but hides no deletion", async () => {
  const site = project({
    "book.toml.in": "[preprocessor.own]",
    ...each((name) => [`src/${name}.md`, "[a](@root@/eye.md) [b](made.md) [c](old.md)"]),
    "src/old.md": "[a](lost.md)",
  }).commit();
  expect(await checked(site)).toMatchObject({ found: 1, unchecked: 8 });
  expect(await checked(site.git("rm", "src/old.md").commit())).toMatchObject({ found: 8, unchecked: 8 });
  site.move("src/eye.md", "src/parts/eye.md");
  expect((await checked(site)).fixed).toEqual(Array(8).fill("@root@/parts/eye.md"));
});

test("an index page may introduce a section that the build fills", async () => {
  const files = { "docs/api/index.md": "", "docs/a.md": NAMES.slice(0, 4).map(toSection).join(" ") };
  expect(await checked(siteWith(String, files))).toMatchObject({ found: 1, unchecked: 4 });
});

test("a component hides neither a misspelled anchor nor, in a shallow clone, a heading that has gained words", async () => {
  const site = siteWith(String, {
    "docs/a.md": "## Installation\n## Usage in detail\n## Options\n\n<Widget />",
    "docs/b.md": "[a](./a#instalation) [b](./a#usage) [c](./a#option) [d](./c#gone)",
    "docs/c.md": "<YouTube /> <CopyButton />",
  });
  expect(await checked(site)).toMatchObject({ found: 3, unchecked: 2, fixed: ["./a#installation"] });
  writeFileSync(join(site.cwd, "docs/d.md"), "");
  expect(await checked(shallow(site))).toMatchObject({ found: 4, unchecked: 1 });
});

test("a heading that was renamed some commits ago is broken although a component may add anchors", async () => {
  const site = siteWith(String, { "docs/a.md": "## Old\n\n<Widget />", "docs/b.md": "[a](./a#old)" });
  writeFileSync(join(site.cwd, "docs/a.md"), "## New\n\n<Widget />");
  writeFileSync(join(site.commit().cwd, "docs/c.md"), "");
  expect(await checked(site.commit())).toMatchObject({ found: 2, unchecked: 0 });
});

test("a computed setting hides no misspelled page, and a host may have other versions of a site", async () => {
  const computed = { "docs/.vitepress/config.js": "export default { rewrites: make() };" };
  const typo = { "docs/a.md": "[a](/guide/on-hoper) [b](/guide/other)" };
  expect(await checked(siteWith(String, { ...computed, ...typo }))).toMatchObject({ found: 1, unchecked: 2 });
  const versions = { "docs/a.md": "[a](/v1/setup) [b](/2020/post)" };
  const notes = expect.stringContaining("another version of the site there: /v1/setup");
  expect(await checked(siteWith(String, versions))).toMatchObject({ found: 2, unchecked: 0, notes });
});

test("a template or a build file shows that a chapter is written, and a summary may be a template", async () => {
  const site = project({
    "book.toml": "[build]\ncreate-missing = false",
    "src/SUMMARY.md.in": "[A](a.md)",
    "src/a.md": "[a](made.md) [b](kinds/one.md) [c](lost.md)",
    "src/prefix.md": "[a](#on-the-whole-page)",
    "src/meson.build": "custom_target(output : 'made.md')",
    "src/kinds/index.md.in": "",
  });
  expect(await checked(site.commit())).toMatchObject({ found: 1, unchecked: 3 });
});

test("the links to a renamed chapter are fixed together with its entry in the summary", async () => {
  const files = { "src/SUMMARY.md": "[A](a.md)\n[B](b.md)", "src/a.md": "[b](./b.md)", "src/b.md": "# B" };
  const site = project({ "book.toml": "", ...files }).commit();
  expect((await checked(site.move("src/b.md", "src/c.md"))).fixed.sort()).toEqual(["./c.md", "c.md"]);
});

test("a file that the build copies into the content may name an image from its own route", async () => {
  const pages = each((name) => [`manual/${name}.md`, `---\n---\n![a](../img/${name}.png)`]);
  const site = siteWith(String, { ...pages, ...each((name) => [`manual/img/${name}.png`, ""]) });
  expect(await checked(site)).toMatchObject({ found: 1, unchecked: 0 });
});

test("a mass of anchors in the punctuation of another generator is not rewritten for GitHub", async () => {
  const page = NAMES.map((name) => `## mill.${name}\n[a](#mill-${name})`).join("\n");
  expect(await checked(project({ "a.md": page }).commit())).toMatchObject({ edits: 8 });
  expect(await checked(project(each((name) => [`${name}.md`, page])).commit())).toMatchObject({ found: 64, edits: 0 });
});

test("a link does not follow Git to the copy of its page in another version", async () => {
  const site = project({ "README.md": "[a](old/main/a.md)", "old/main/a.md": "# The first text" }).commit();
  site.move("old/main/a.md", "new/v1/a.md");
  expect(await checked(site)).toMatchObject({ fixed: ["new/v1/a.md"] });
  cpSync(join(site.cwd, "README.md"), join(site.cwd, "new/main/a.md"));
  expect(await checked(site.commit())).toMatchObject({ edits: 0 });
  const versions = project({ "README.md": "[a](1.0/a.md)", "1.0/a.md": "# A", "1.0/b.md": "" }).commit();
  expect(await checked(versions.move("1.0/a.md", "2.0/b.md"))).toMatchObject({ found: 1, edits: 0 });
});

test("the pages of a site whose config is elsewhere have their generator's anchors, and keep their real faults", async () => {
  const textOf = (name) => `::: code-group\n:::\n\n[a](../api/${name}.md) [b](/logo.png) [c](../parts.md#turn-speed)`;
  const site = project({
    ...each((name) => [`en/guide/${name}.md`, textOf(name)]),
    "en/parts.md":
      "## turn ( speed )\n\n[a](guide/eye) [e](/guide/eye.md) [b](guide/lost.md) [c](guide/eye.md#no) [d](#no)",
  }).commit();
  const notes = expect.stringContaining("the file has the syntax of VitePress");
  expect(await checked(site)).toMatchObject({ found: 3, unchecked: 16, edits: 0, notes });
  expect((await site.run("--generator", "none")).stderr).not.toContain("VitePress");
});

test("pages that name each other without an ending are written for a site, but one such page is not", async () => {
  const pages = (textOf) => project({ "docs/parts.md": "", ...each((name) => [`docs/${name}.md`, textOf(name)]) });
  expect(await checked(pages(() => "[a](parts)").commit())).toMatchObject({ found: 0, unchecked: 8 });
  const one = pages((name) => (name === "eye" ? "[a](parts)" : "[a](parts.md)"));
  expect(await checked(one.commit())).toMatchObject({ found: 1, unchecked: 0 });
});

test("a preprocessor may lead a link to a heading by its text, if many links rely on that", async () => {
  const book = (repeats) => ({
    "book.toml": '[preprocessor.own]\ncommand = "own"',
    "src/SUMMARY.md": "- [a](a.md)\n- [b](b.md)",
    "src/a.md": `${"[a](<#The Wheel>)\n".repeat(repeats)}[b](<#The Axle>)`,
    "src/b.md": "# The Wheel",
  });
  expect(await checked(project(book(25)).commit())).toMatchObject({ found: 1, unchecked: 0 });
  expect(await checked(project(book(2)).commit())).toMatchObject({ found: 3, unchecked: 0 });
});

test("tags that Hugo leaves as they are, and malformed links on one page, are no work of a build", async () => {
  const site = (textOf) =>
    project({ "hugo.toml": "", ...each((name) => [`content/${name}.md`, textOf(name)]) }).commit();
  expect(await checked(site((name) => `[a]({{ site.url }}/${name}/)`))).toMatchObject({ found: 8, unchecked: 0 });
  const malformed = NAMES.map((_, at) => `[a]([https://a.test/${at})`).join(" ");
  expect(await checked(site((name) => (name === "eye" ? malformed : "")))).toMatchObject({ found: 8, unchecked: 0 });
});

test("a site whose rules are not known may serve a renamed folder of files at its old path", async () => {
  const site = project({ "_posts/a.md": "---\ntitle: A\n---\n![a](/uploads/a.png)", "uploads/a.png": "a" }).commit();
  expect(await checked(site.move("uploads", "_uploads").commit())).toMatchObject({ found: 0, unchecked: 1, edits: 0 });
});

test("a computed setting hides one moved page no more than a plugin hides a deleted image", async () => {
  const more = Object.fromEntries(Array.from({ length: 5 }, (_, at) => [`docs/p${at}.md`, ""]));
  const computed = siteWith((name) => (name === "eye" ? "[a](/guide/on-gear)" : ""), {
    ...more,
    "docs/.vitepress/config.js": "export default { rewrites: find() };",
  });
  computed.move("docs/guide/on-gear.md", "docs/parts/on-gear.md").commit();
  expect(await checked(computed)).toMatchObject({ found: 1, unchecked: 1 });
  const themed = project({ "hugo.toml": 'theme = "mill"', "content/a.md": "![a](/a.png)", "static/a.png": "a" });
  expect(await checked(themed.commit().git("rm", "static/a.png"))).toMatchObject({ found: 1, unchecked: 0 });
});

test("without a config, a link in a translation may lead to the translation of its target", async () => {
  const pages = each((name) => [`docs/${name}.md`, "!!! note\n\n## Wheel"]);
  const french = { "docs/gear.fr.md": "## Roue", "docs/eye.fr.md": "[a](gear.md#roue) [b](axle.md#roue)" };
  expect(await checked(project({ ...pages, ...french }).commit())).toMatchObject({ found: 1, unchecked: 0 });
});

test("a page that has got another ending has not moved to its copy in a version", async () => {
  const site = project({ "README.md": "[a](docs/a.md)", "docs/a.md": "# The wheel turns\n" }).commit();
  site.move("docs/a.md", "old/first/a.mdx");
  writeFileSync(join(site.cwd, "docs/a.mdx"), "# The wheel turns\n\nIt does so all day, and it grinds the grain.\n");
  expect(await checked(site.commit())).toMatchObject({ found: 1, edits: 0 });
});
