import fc from "fast-check";
import { JSDOM } from "jsdom";
import { beforeAll, describe, expect, test } from "vitest";
import { format } from "../../dist/format/index.js";
import { GONE, graphOf, H, HOSTILE, hostile, MIXED, manual, range, SIX, svgOf, text } from "../support/graphs.js";
import { all, readDot, run, xpath } from "../support/readers.js";

const draw = (context, graph, options) => readDot(context, text(graph, "dot", options));
const complete = (size) => {
  const pages = range(size, (at) => `/${at}`);
  return graphOf(Object.fromEntries(pages.map((page) => [page, pages])));
};

describe("a small site", () => {
  test("is drawn whole, with the tree solid and other links faint", (context) => {
    const { name, boxes, lines, caption } = draw(context, SIX, { title: "Six pages" });
    expect(name).toBe("Six pages");
    expect(boxes.map((box) => [box.name, box.words, box.URL])).toEqual(
      range(6, (at) => [`${at + 1}`, `${at + 1}`, `${H}/${at + 1}`]),
    );
    expect(lines).toHaveLength(12);
    const solid = lines.filter((line) => line.color.length === "#rrggbb".length);
    expect(solid.map((line) => line.from.name + line.to.name)).toEqual(["12", "13", "14", "45", "46"]);
    expect(caption).toContain("6 nodes, 12 links");
  });

  test("marks outside, broken and redirecting nodes, and has a legend", (context) => {
    const { boxes, lines, caption } = draw(context, MIXED);
    const box = Object.fromEntries(boxes.map((box) => [box.name, box]));
    expect([box.x.color, box.mailto_x_h.color, box.gone.color]).toEqual(["grey", "grey", "red"]);
    expect(box.old.style).toContain("dashed");
    expect(lines.filter((line) => line.style === "dashed").map((line) => line.to.name)).toEqual(["new_html"]);
    expect(caption).toMatch(/redirect broken outside/);
  });

  test("marks the resolved start URL, dashes a redirect loop, and does not link an invalid URL", (context) => {
    const looping = (to) => ({ state: "broken", status: 302, reason: "redirect-loop", links: [to] });
    const site = graphOf({
      "/old": { state: "redirect", status: 301, links: ["/home"] },
      "/home": ["/page", "/ping", "http://[bad"],
      "/ping": looping("/pong"),
      "/pong": looping("/ping"),
      "http://[bad": { state: "skipped", reason: "invalid" },
    });
    const { boxes, lines } = draw(context, site);
    const start = draw(context, SIX).boxes[0].fillcolor;
    expect(boxes.filter((box) => box.fillcolor === start).map((box) => box.name)).toEqual(["home"]);
    expect(lines.filter((line) => line.style === "dashed").map((line) => line.from.name)).toEqual([
      "old",
      "ping",
      "pong",
    ]);
    expect(boxes.filter((box) => !box.URL).map((box) => box.words)).toEqual(["[bad"]);
  });

  test("has a unique id for each box", (context) => {
    const site = graphOf({ "/": ["/a/x.y", "/b/x.y", "/x_y_2", "/x-y", "/Node", "/1st", "/%E6%97%A5", "/%E6%9C%AC"] });
    const ids = draw(context, site).boxes.map((box) => box.name);
    expect(ids).toEqual(["h", "x_y", "x_y_2", "x_y_2_2", "x_y_3", "Node", "1st", "日", "本"]);
  });

  test("gets a fixed layout when it is a long chain with a menu", async (context) => {
    const book = graphOf(Object.fromEntries(range(99, (at) => [`/${at}`, ["/0", "/1", "/2", `/${at + 1}`]])));
    expect(text(book, "dot")).toContain("layout=nop2");
    expect(text(SIX, "dot")).not.toContain("layout=");
    expect(new Set(draw(context, book).boxes.map((box) => box.pos)).size).toBe(100);
    expect(await svgOf(book)).toContain(">99</text>");
  });

  test("is laid out even when every page links to every other", (context) => {
    const plain = run(context, "dot", ["-Tplain"], text(complete(60), "dot"));
    expect(plain.match(/^edge /gm)).toHaveLength(60 * 59);
  });
});

describe("a large site", () => {
  test("folds into its folders and hosts, without navigation", (context) => {
    const { boxes, lines, caption } = draw(context, manual());
    const words = boxes.map((box) => box.words);
    expect(words).toEqual(expect.arrayContaining(["library/ 317 pages, 2 broken", "legal/ 3 pages", "about"]));
    expect(words).toContain("host0.test 18 URLs");
    const faint = lines.filter((line) => line.constraint === "false");
    expect(faint.map((line) => [line.from.name, line.to.name])).toEqual([["api_", "howto_"]]);
    expect(caption).toMatch(/1,049 nodes, folded by URL folder.*Links to 2 URLs .*navigation/);
  });

  test("folds by link when asked, or when it has no folders", () => {
    expect(text(manual(), "dot", { by: "link" })).toContain("folded by first link");
    const flat = graphOf(Object.fromEntries(range(300, (at) => [`/${at}`, range(5, (to) => `/${5 * at + to + 1}`)])));
    expect(text(flat, "dot")).toContain("folded by first link");
  });

  test("opens past the redirects at its start", () => {
    const hop = (to) => ({ state: "redirect", status: 302, links: [to] });
    const site = { "/": hop("/a"), "/a": hop("/b"), "/b": hop("/c"), "/c": range(10, (at) => `/s${at}`) };
    for (const section of site["/c"]) site[section] = range(30, (at) => `${section}-${at}`);
    expect(text(graphOf(site), "tree", { fold: true })).toContain("/s9  [31 pages]");
  });

  test("opens its largest part first", () => {
    const part = (name, size) => range(size, (at) => `/${name}/${at % 3}/${at}`);
    const site = graphOf({ "/": [...part("small", 60), ...part("large", 600)] });
    const tree = text(site, "tree", { maxNodes: 6 });
    expect(tree).toContain("small/  [60 pages]");
    expect(tree).toContain("2/  [200 pages]");
  });

  test("is drawn whole with maxNodes 0, and in part with focus", (context) => {
    const site = manual();
    expect(text(site, "dot", { maxNodes: 0 }).match(/ URL=/g)).toHaveLength(site.size);
    const { boxes, caption } = draw(context, site, { focus: "/tutorial/" });
    expect(boxes.map((box) => box.words)).toEqual(["h/tutorial/", ...range(17, String)]);
    expect(caption).toContain("the whole crawl has 1,049 nodes");
  });

  test("counts the same pages at every size", () => {
    const graph = graphOf({ "/": ["/index.html", "/a", "/b", "/c", "/d"] });
    for (const maxNodes of [4, 5]) expect(text(graph, "dot", { maxNodes })).toContain("Readers see 5 pages");
  });

  test("stays within maxNodes, and its counts add up to the size", () => {
    const segment = fc.constantFrom("a", "b", "c", "d", "e", "f", "", "?q");
    const origin = fc.constantFrom("/", "/", "/", "/", "/", "https://h/", "http://x/", "http://y/", "mailto:");
    const url = fc.tuple(origin, fc.array(segment, { maxLength: 4 })).map(([start, path]) => start + path.join("/"));
    const rows = fc.array(fc.tuple(url, fc.nat(), fc.nat(9)), { minLength: 1, maxLength: 200, size: "max" });
    const by = fc.constantFrom(undefined, "link", "path");
    const check = (rows, maxNodes, by) => {
      const site = { "/": { links: [] } };
      for (const [url, parent, kind] of rows) {
        const pages = Object.values(site).filter((page) => page.links);
        if (kind > 0) pages[parent % pages.length].links.push(url);
        if (/^(\/|https)/.test(url)) site[url] ??= kind === 1 ? GONE : { links: [], orphan: kind === 0 };
      }
      const graph = graphOf(site);
      const lines = text(graph, "tree", { maxNodes, by }).split("\n");
      const parts = lines.slice(0, -2).filter((line) => !line.startsWith("Folded"));
      const counted = parts.map((line) => Number(/ {2}\[(\d+)/.exec(line)?.[1] ?? line.includes("  (")));
      expect(parts.length).toBeLessThanOrEqual(maxNodes);
      expect(counted.reduce((sum, amount) => sum + amount)).toBe(graph.size);
      expect(text(graph, "dot", { maxNodes, by }).match(/tooltip=/g)).toHaveLength(parts.length);
    };
    fc.assert(fc.property(rows, fc.integer({ min: 1, max: 60 }), by, check), { seed: 5, numRuns: 300 });
  });
});

describe("svg", () => {
  test("has a linked box for each page", async (context) => {
    const svg = await svgOf(SIX);
    expect(xpath(context, svg, 'count(//*[@class="node"]//*[@*[local-name()="href"]])')).toBe("6");
    expect(xpath(context, svg, 'count(//*[@class="edge"])')).toBe("12");
  });

  test("refuses a picture that Graphviz cannot lay out", () => {
    expect(() => format(complete(330), "svg", { maxNodes: 0 })).toThrow(/100,000 lines.*--max-nodes/);
  });
});

test.for([0, 60])("hostile text stays text in dot and svg with maxNodes %i", async (maxNodes, context) => {
  const options = { maxNodes, title: HOSTILE.join("") };
  const drawings = [await svgOf(hostile(), options), run(context, "dot", ["-Tsvg"], text(hostile(), "dot", options))];
  for (const svg of drawings) {
    expect(xpath(context, svg, `count(${all("script")})`)).toBe("0");
    const { document } = new JSDOM(svg, { contentType: "image/svg+xml" }).window;
    const words = Array.from(document.querySelectorAll(".node text"), (node) => node.textContent.replace(/\/$/, ""));
    expect(words).toEqual(expect.arrayContaining([...HOSTILE.slice(0, 7), "日本語 😀"]));
    const hrefs = Array.from(document.querySelectorAll("a")).flatMap((link) => link.getAttribute("xlink:href") ?? []);
    expect(hrefs.filter((href) => !href.startsWith(H))).toEqual([]);
    expect(hrefs.some((href) => href.includes("a&copy;&amp;&b;"))).toBe(true);
  }
});

describe("mermaid", () => {
  let mermaid;
  beforeAll(async () => {
    globalThis.window = new JSDOM("").window;
    globalThis.document = globalThis.window.document;
    mermaid = (await import("mermaid")).default;
  });
  const parsed = async (graph, options) => {
    const source = text(graph, "mermaid", options);
    expect((await mermaid.parse(source)).diagramType).toMatch(/^flowchart/);
    return source;
  };

  test("has the boxes, lines and links of the picture", async () => {
    const source = await parsed(MIXED);
    expect(source).toContain(`n2("new.html"):::pageBox\n  click n2 href "${H}/docs/new.html"`);
    expect(source.match(/-\.?->/g).sort()).toEqual([...range(7, () => "-->"), "-.->"]);
    expect(await parsed(manual())).toContain("<b>library/</b> 317 pages, 2 broken");
  });

  test("leaves out links that would scatter its boxes, and says so", async () => {
    expect(await parsed(complete(40))).toContain("1,521 links besides the tree");
    expect(text(complete(40), "mermaid").match(/ --[->] /g)).toHaveLength(39);
    expect(text(complete(10), "mermaid").match(/ --> /g)).toHaveLength(10 * 9);
    expect(text(complete(40), "mermaid", { maxNodes: 0 }).match(/-->/g)).toHaveLength(40 * 39);
  });

  test.for([400, 601, 5000])("stays within Mermaid's limits with maxNodes %i", async (maxNodes) => {
    for (const name of ["how_to_set_up_the_widget_", "_".repeat(50)]) {
      const site = graphOf({ "/": range(Math.min(600, maxNodes - 1), (at) => `/${name}${at}.html`) });
      const source = await parsed(site, { maxNodes });
      expect(source.length).toBeLessThanOrEqual(50_000);
      expect(source.match(/ --[->] /g).length).toBeLessThanOrEqual(500);
      expect(source.includes("Folded further")).toBe(source.includes("more pages"));
    }
  });

  test("grows to both sides of the root when it is tall", async () => {
    const source = await parsed(graphOf({ "/": range(40, (at) => `/${at}`) }));
    expect([source.match(/n0 --> /g).length, source.match(/ --- n0/g).length]).toEqual([20, 20]);
  });

  test("keeps hostile text in its labels", async () => {
    const graph = hostile();
    const source = await parsed(graph, { maxNodes: 0, title: HOSTILE.join("") });
    expect(source.match(/^ {2}n\d+\("[^"<`*$%:]*"\):::\w+$/gm)).toHaveLength(graph.size);
    expect(source).not.toMatch(/%%|href "(?!http:)/);
  });
});
