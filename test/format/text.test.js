import { parse } from "csv-parse/sync";
import { describe, expect, test } from "vitest";
import { format, pickFormat } from "../../dist/format/index.js";
import { sitemapFiles } from "../../dist/format/sitemap.js";
import { NodeTable } from "../../dist/model/records.js";
import { printable } from "../../dist/util/text.js";
import { GONE, graphOf, H, HOSTILE, hostile, MIXED, manual, range, SIX, text } from "../support/graphs.js";
import { all, xpath } from "../support/readers.js";

const lines = (graph, name, options) => text(graph, name, options).trimEnd().split("\n");

describe("tree", () => {
  test("prints each node once, and the size", () => {
    expect(text(SIX, "tree")).toBe(`http://h/1  (3 links)
├── /2  (1 link)
├── /3  (2 links)
└── /4  (2 links)
    ├── /5  (2 links)
    └── /6  (2 links)
6 nodes, 12 links
`);
  });

  test("names states, and with links the targets", () => {
    expect(lines(MIXED, "tree", { links: true }).slice(1)).toEqual([
      "├── /old  (1 link, redirect: 301) -> /docs/new.html",
      "│   └── /docs/new.html  (2 links) -> /, /gone",
      "├── /gone  (broken: 404)",
      "├── /a.css  (0 links)",
      "├── https://other.test/x  (skipped: external)",
      "└── mailto:x@h  (skipped: scheme)",
      "7 nodes, 8 links",
    ]);
    expect(text(MIXED, "tree", { color: true })).toContain("\x1b[31m(broken: 404)\x1b[0m");
  });

  test("gives a deep level as a number", () => {
    const chain = graphOf(Object.fromEntries(range(100_000, (at) => [`/${at}`, [`/${at + 1}`]])));
    expect(lines(chain, "tree").at(-2)).toBe(`${" ".repeat(156)}└── [level 100000] /100000  (0 links)`);
  });

  test("by path is a trie in which a page may be its folder", () => {
    const site = graphOf({ "/": ["/a/b/c", "/d/e", "/d", "/a/", "/d/e?x=/1", "mailto:x@h"] });
    expect(lines(site, "tree", { by: "path" }).map((line) => line.replace(/ {2}\(.*/, " *"))).toEqual([
      "http://h/ *",
      "├── a/ *",
      "│   └── b/",
      "│       └── c *",
      "└── d *",
      "    └── e *",
      "        └── ?x=/1 *",
      "mailto:",
      "└── x@h *",
      "7 nodes, 6 links",
    ]);
  });

  test("folds only when asked, and says how to see all", () => {
    const site = manual();
    expect(lines(site, "tree")).toHaveLength(site.size + 1);
    expect(lines(site, "tree", { fold: true, maxNodes: 0 })).toHaveLength(site.size + 1);
    const folded = lines(site, "tree", { fold: true });
    expect(folded).toContain("├── library/  [317 pages, 2 broken]");
    expect(folded.at(-2)).toContain("--max-nodes 0");
    expect(folded.at(-1)).toBe(lines(site, "tree").at(-1));
    expect(text(SIX, "tree", { fold: true })).toBe(text(SIX, "tree"));
  });

  test("focuses on a page or a folder", () => {
    expect(lines(SIX, "tree", { focus: `${H}/4` })).toHaveLength(4);
    expect(lines(manual(), "tree", { focus: "/legal" })[0]).toBe("http://h/legal/");
    expect(() => format(manual(), "tree", { focus: "/legal/", by: "link" })).toThrow(/--by path/);
    expect(() => format(MIXED, "tree", { focus: "/docs/nwe.html" })).toThrow(/Near matches: http:..h.docs.new/);
  });
});

test("list has only the visited nodes", () => {
  expect(lines(MIXED, "list")).toEqual(["/", "/old", "/gone", "/a.css", "/docs/new.html"].map((path) => H + path));
});

test("jsonl is the records, with their fields in order", () => {
  const odd = graphOf({ "/": ["http://o/"], "http://o/": { external: true }, "/lost": { orphan: true } });
  for (const graph of [MIXED, odd, hostile()]) {
    const records = range(graph.size, (node) => JSON.stringify(new NodeTable(graph, {}).record(node)));
    expect(lines(graph, "jsonl").map((line) => JSON.stringify(JSON.parse(line)))).toEqual(records);
  }
});

test.for(["tree", "list", "jsonl", "csv", "dot", "graphml", "mermaid", "sitemap"])(
  "%s contains no terminal control characters",
  (name) => {
    for (const options of [{ maxNodes: 0, links: true, edges: true }, { maxNodes: 60 }]) {
      expect(text(hostile(), name, { ...options, title: HOSTILE.join("") })).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
    }
  },
);

describe("csv", () => {
  const rows = (graph, options) => parse(text(graph, "csv", options), { columns: true });

  test("has a row for each node, or for each link", () => {
    expect(rows(MIXED)).toHaveLength(7);
    expect(rows(MIXED)[0]).toMatchObject({ title: "Home", depth: "0", parent: "", links_in: "1", links_out: "5" });
    expect(rows(MIXED)[2]).toMatchObject({ url: `${H}/gone`, status: "404", links_in: "2", links_out: "0" });
    expect(rows(MIXED, { edges: true })).toHaveLength(8);
    expect(rows(MIXED, { edges: true })[1]).toEqual({
      source: `${H}/`,
      target: `${H}/gone`,
      state: "broken",
      status: "404",
    });
  });

  test("keeps titles whole, and lets none be a formula", () => {
    const titles = rows(hostile()).flatMap((row) => row.title || []);
    expect(titles).toEqual(HOSTILE.map((title) => printable(title.toWellFormed()).replace(/^=/, "'=")));
  });
});

test("graphml has every node and link", (context) => {
  const xml = text(MIXED, "graphml", { title: "a<b" });
  expect(xpath(context, xml, `count(${all("node")})`)).toBe("7");
  expect(xpath(context, xml, `count(${all("edge")}[@target=${all("node")}/@id])`)).toBe("8");
  expect(xpath(context, xml, 'count(//*[@key="tree"])')).toBe("6");
  expect(xpath(context, xml, 'string(//*[@key="name"])')).toBe("a<b");
  expect(xpath(context, text(hostile(), "graphml"), 'string((//*[@key="title"])[5])')).toBe(HOSTILE[4]);
});

describe("sitemap", () => {
  const locations = (xml) => [...xml.matchAll(/<loc>(.*?)</g)].map((match) => match[1]);
  const filesOf = (graph) =>
    Array.from(sitemapFiles(graph, "map.xml", {}), (file) => [file.name, [...file.chunks].join("")]);

  test("lists only indexable pages", (context) => {
    const site = graphOf({
      "/": ["/a?x&y", "/no", "/copy", "/self", "/gone", "/moved", "/a.pdf", "http://o/", `/${"x".repeat(2048)}`],
      "/a?x&y": { lastModified: "Wed, 21 Oct 2015 07:28:00 GMT" },
      "/no": { noindex: true },
      "/copy": { canonical: `${H}/` },
      "/self": { canonical: `${H}/self`, lastModified: "soon" },
      "/gone": GONE,
      "/moved": { state: "redirect", links: ["/"] },
      "/a.pdf": { type: "application/pdf" },
      "http://o/": { external: true },
    });
    const xml = text(site, "sitemap");
    expect(locations(xml)).toEqual([`${H}/`, `${H}/a?x&amp;y`, `${H}/self`]);
    expect(xpath(context, xml, `${all("lastmod")}/text()`)).toBe("2015-10-21T07:28:00Z");
    expect(filesOf(site)).toEqual([["map.xml", xml]]);
    expect(xpath(context, text(hostile(), "sitemap"), `count(${all("url")})`)).toBe(String(3 + 6 * HOSTILE.length));
  });

  test("splits past 50,000 URLs, and refuses to write them as one file", (context) => {
    const site = graphOf({ "/": range(50_000, (at) => `/${at}`) });
    const [first, second, index] = filesOf(site);
    expect([first[0], second[0], index[0]]).toEqual(["map-1.xml", "map-2.xml", "map.xml"]);
    expect([locations(first[1]).length, locations(second[1]).length]).toEqual([50_000, 1]);
    expect(xpath(context, index[1], `${all("sitemap")}/*/text()`)).toBe(`${H}/map-1.xml\n${H}/map-2.xml`);
    expect(() => format(site, "sitemap")).toThrow(/-o sitemap\.xml/);
  });

  test("splits past 50 MB", () => {
    const files = filesOf(graphOf({ "/": range(26_000, (at) => `/${at}${"x".repeat(2000)}`) }));
    expect(files).toHaveLength(3);
    expect(files[0][1].length).toBeLessThanOrEqual(50_000_000);
  });
});

test("a file's extension picks the format", () => {
  const files = ["a.GV", "x/sitemap.xml", "a.mmd", "a.svg/b"];
  expect(files.map((file) => pickFormat(undefined, file))).toEqual(["dot", "sitemap", "mermaid", "tree"]);
});

test.for([
  ["png", {}, /no format "png".*tree, list/],
  ["constructor", {}, /no format/],
  ["dot", null, /must be an object/],
  ["dot", { maxNodes: -1 }, /maxNodes must be a whole number/],
  ["tree", { by: "host" }, /by must be one of link, path, not "host"/],
  ["svg", { focus: "/nowhere" }, /has no "\/nowhere"/],
])("%s with %j fails before any output", ([name, options, message]) => {
  const error = expect.objectContaining({ code: "BAD_OPTION", message: expect.stringMatching(message) });
  expect(() => format(SIX, name, options)).toThrow(error);
});
