// A mass of misses is taken for the work of a build step, but not if Git or the site shows a fault.
import { rmSync, writeFileSync } from "node:fs";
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
  site.close();
  return { found, unchecked, edits, notes: notes.join("\n") };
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

test("a missing page is not checked if many link to its sections, unless it is misspelled", async () => {
  const toCommand = (name) => `[a](../commands#${name})`;
  expect(await checked(siteWith(toCommand))).toMatchObject({ found: 1, unchecked: 8 });
  expect(await checked(siteWith(toCommand, { "docs/comands.md": "" }))).toMatchObject({ found: 9, unchecked: 0 });
});

test("the anchors that a page never had are not checked, but its renamed headings are", async () => {
  const toHeading = (name) => `[a](/parts#the-${name})`;
  expect(await checked(siteWith(toHeading, { "docs/parts.md": "" }))).toMatchObject({ found: 1, unchecked: 8 });
  const site = siteWith(toHeading, { "docs/parts.md": NAMES.map((name) => `## The ${name}\n`).join("") });
  writeFileSync(join(site.cwd, "docs/parts.md"), "## All parts");
  expect(await checked(site)).toMatchObject({ found: 9, unchecked: 0 });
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

test("names and references that no page defines are not checked if they fail on many pages", async () => {
  const site = siteWith((name) => `[a](mill.parts.${name}s) [b][mill.${name}]`);
  expect(await checked(site)).toMatchObject({ found: 1, unchecked: 16 });
});

test("files outside the content keep GitHub's rules, unless many of their links are written for the site", async () => {
  const outside = { "README.md": "[a](/guide/on-eye)", "notes/a.md": "[a](/guide/on-eye) [b](lost.md)" };
  const parts = each((name) => [`parts/${name}/text.md`, `[a](/guide/on-${name})`]);
  expect(await checked(siteWith(String, { ...outside, ...parts }))).toMatchObject({ found: 4, unchecked: 8 });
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
