import { readdirSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import fc from "fast-check";
import { crawl } from "sitetrie";
import { expect, test } from "vitest";
import { H } from "../support/graphs.js";
import { joined, parseLines, redirect, scratch, serve, sitetrie } from "../support/site.js";

async function stored(command, ...flags) {
  const { origin } = await serve({
    "/": '<a href="/tag/a">Tag</a> <a href="/docs/">Docs</a> <a href="/old">Old</a>',
    "/tag/a": ["/docs/one", "/docs/lone", "mailto:tag@h", "mailto:docs@h"],
    "/old": redirect("/tag/a", 301),
    "/docs/": ["/docs/one"],
    "/docs/one": ["mailto:docs@h"],
    "/docs/lone": "<p>Alone",
  });
  const folder = scratch();
  const db = join(folder, "site.db");
  await sitetrie([command, origin, "--db", db, ...flags]);
  const exported = async (...args) => {
    const result = await sitetrie(["export", db, ...args]);
    return { ...result, stdout: result.stdout.replaceAll(origin, "") };
  };
  return { folder, exported };
}

test("export leaves out what the globs do, and reattaches the rest", async () => {
  const { exported } = await stored("crawl", "--facts");
  const nodes = parseLines((await exported("-f", "jsonl", "--exclude", "/tag/**")).stdout);
  expect(nodes.map(({ url, parent }) => [url, parent])).toEqual([
    ["/", null],
    ["/docs/", "/"],
    ["/docs/one", "/docs/"],
    ["mailto:docs@h", "/docs/one"],
    ["/docs/lone", "/"],
  ]);
  expect([nodes[0].links, nodes[0].linkFacts.map((link) => link.text)]).toEqual([["/docs/"], ["Docs"]]);
  const included = await exported("-f", "list", "--include", "/docs/**", "--exclude", "*lone");
  expect(included.stdout).toBe("/\n/docs/\n/docs/one\n");
});

test("the globs apply to every format", async () => {
  const { exported, folder } = await stored("crawl", "--content");
  for (const format of ["tree", "csv", "dot", "svg", "graphml", "mermaid", "sitemap", "pages", "llms"]) {
    const { stdout } = await exported("-f", format, "--exclude", "/docs/lone");
    expect([format, stdout.includes("/docs/one"), /(?<!\]\()\/docs\/lone/.test(stdout)]).toEqual([format, true, false]);
  }
  await exported("-f", "markdown", "-o", join(folder, "out"), "--exclude", "/tag/**");
  expect(readdirSync(join(folder, "out")).sort()).toEqual([".sitetrie-manifest.jsonl", "docs", "index.md"]);
});

test("findings refuse the globs, but not the config file that made the crawl", async () => {
  const config = join(scratch(), "config.json");
  await writeFile(config, JSON.stringify({ exclude: ["/docs/lone"] }));
  const { exported } = await stored("check", "--config", config);
  const refused = await exported("-f", "text", "--exclude", "/tag/**");
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("--ignore")]);
  expect((await exported("-f", "text", "--config", config)).code).toBe(0);
  expect((await exported("-f", "jsonl", "--config", config)).stdout).toBe((await exported("-f", "jsonl")).stdout);
});

test("a filtered site is one tree of the matching nodes, parents first", async () => {
  const links = fc.array(fc.array(fc.nat(19), { maxLength: 4 }), { minLength: 20, maxLength: 20 });
  const check = async (links, order) => {
    const source = (url) => links[Number(url.slice(H.length + 1))].map((to) => `${H}/${to}`);
    const site = await crawl(`${H}/0`, { source, order });
    const nodes = [...site.filter({ exclude: ["*[0-3]"] }).nodes()];
    const urls = nodes.map((node) => node.url);
    expect(urls.toSorted()).toEqual(
      site
        .urls()
        .filter((url, at) => at === 0 || /[4-9]$/.test(url))
        .sort(),
    );
    for (const [at, node] of nodes.entries()) {
      expect(at === 0 ? [null] : urls.slice(0, at)).toContain(node.parent);
      expect(urls).toEqual(expect.arrayContaining(node.links));
    }
    expect(await joined(site.filter({}).format("jsonl"))).toBe(await joined(site.format("jsonl")));
    site.close();
  };
  await fc.assert(fc.asyncProperty(links, fc.constantFrom("bfs", "dfs"), check), { seed: 17, numRuns: 40 });
});
