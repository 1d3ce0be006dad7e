import { join } from "node:path";
import { crawl } from "sitetrie";
import { expect, onTestFinished, test } from "vitest";
import { folder } from "../support/check.js";
import { joined } from "../support/site.js";

const pages = (root) => ({
  [`${root}/index.html`]: '<a href="a/">a</a><a href="b.html">b</a><a href="/top.html">top</a>',
  [`${root}/a/index.html`]: '<a href="c.html">c</a><a href="../">home</a>',
  [`${root}/b.html`]: "<title>B</title>",
});

async function crawled(names, options) {
  const root = folder(Object.assign({}, ...names.map(pages)));
  const site = await crawl(
    names.map((name) => join(root, name)),
    options,
  );
  onTestFinished(() => site.close());
  return (format, settings) => joined(site.format(format, settings));
}

test.each([
  ["one folder", ["dist"], {}, ["dist/"], "dist/b.html"],
  ["two folders of one name", ["en/dist", "de/dist"], {}, ["en/dist/", "de/dist/"], "de/dist/b.html"],
  ["a folder under a path", ["dist"], { baseUrl: "/docs/" }, ["/docs/"], "/docs/b.html"],
])("the tree and the pictures of %s do not show the placeholder host", async (_, names, options, roots, page) => {
  const text = await crawled(names, options);
  expect((await text("tree")).match(/^[a-z/]\S*(?= {2})/gm)).toEqual(roots);
  expect(await text("dot")).toContain(`tooltip="${page} (B)"`);
  for (const format of ["tree", "dot", "mermaid"]) {
    for (const by of ["link", "path"]) {
      for (const maxNodes of [0, 3]) {
        expect(await text(format, { by, maxNodes, links: format === "tree" })).not.toMatch(/invalid/);
      }
    }
  }
  expect(await text("svg")).not.toMatch(/invalid/);
  expect(await text("list")).toContain("https://folder.invalid/");
});
