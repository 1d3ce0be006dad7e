import { format } from "../../dist/format/index.js";

import { joined } from "./site.js";

export const H = "http://h";
const absolute = (url) => (url.startsWith("/") ? H + url : url);

/**
 * Builds a Graph, breadth-first from the first key. A value is a page's links, or an object with `links` and any field of a
 * record or fact of a page. A key or link that starts with "/" is on the host "h".
 */
export function graphOf(site) {
  const pages = new Map(Object.entries(site).map(([url, page]) => [absolute(url), page]));
  const nodes = [];
  const numbers = new Map();
  const add = (url, parent) => {
    if (numbers.has(url)) return numbers.get(url);
    const entry = pages.get(url) ?? [];
    const page = Array.isArray(entry) ? { links: entry } : entry;
    const reason = url.startsWith("http") ? "external" : "scheme";
    const defaults =
      url.startsWith(`${H}/`) || pages.has(url)
        ? { state: "ok", status: 200, type: "text/html" }
        : { state: "skipped", reason };
    const depth = parent < 0 ? 0 : nodes[parent].depth + 1;
    numbers.set(url, nodes.length);
    return nodes.push({ url, parent, depth, links: [], ...defaults, ...page }) - 1;
  };
  let done = 0;
  for (const [url, page] of pages) {
    if (done === 0 || page.orphan) add(url, -1);
    for (; done < nodes.length; done++) {
      const targets = new Set(nodes[done].links.map((link) => add(absolute(link), done)));
      targets.delete(done);
      nodes[done].links = Int32Array.from(targets);
    }
  }
  const fields = ["url", "parent", "depth", "state", "reason", "status", "type", "links", "orphan", "external"];
  return {
    ...Object.fromEntries(fields.map((field) => [field, (node) => nodes[node][field]])),
    info: { starts: [nodes[0].url], order: "bfs", finished: true, options: {} },
    size: nodes.length,
    find: (url) => numbers.get(url) ?? -1,
    linkCount: (node) => nodes[node].links.length,
    redirectTarget: (node) => (nodes[node].state === "redirect" ? nodes[node].links[0] : undefined),
    facts: (node) => nodes[node],
    kept: () => [],
    earlier: () => [],
    inSitemaps: () => [],
  };
}

export const text = (graph, name, options) => [...format(graph, name, options)].join("");

export const svgOf = (graph, options) => joined(format(graph, "svg", options));

export const range = (length, make) => Array.from({ length }, (_, at) => make(at));

export const GONE = { state: "broken", status: 404, reason: "http" };

export const SIX = graphOf({
  "/1": ["/2", "/3", "/4"],
  "/2": ["/1"],
  "/3": ["/1", "/2"],
  "/4": ["/5", "/6"],
  "/5": ["/4", "/2"],
  "/6": ["/1", "/5"],
});

export const MIXED = graphOf({
  "/": { title: "Home", type: "text/html", links: ["/old", "/gone", "/a.css", "https://other.test/x", "mailto:x@h"] },
  "/old": { state: "redirect", status: 301, links: ["/docs/new.html"] },
  "/docs/new.html": { title: "New", type: "text/html", links: ["/", "/gone"] },
  "/gone": GONE,
  "/a.css": { type: "text/css" },
});

/** A site of eight sections. An index discovers every page, and every page links to the start and to /faq/0. */
export function manual() {
  const sizes = { library: 317, api: 120, howto: 40, tutorial: 17, news: 12, using: 9, faq: 6, legal: 3 };
  const pages = Object.entries(sizes).flatMap(([name, size]) => range(size, (at) => `/${name}/${at}`));
  const site = { "/": ["/all", "/about"], "/all": pages };
  for (const [at, page] of pages.entries()) site[page] = ["/", "/faq/0", `https://host${at % 30}.test/${at}`];
  site["/howto/1"].push("/api/7");
  return graphOf({ ...site, "/library/5": GONE, "/library/6": GONE });
}

export const HOSTILE = [
  'a"b',
  "back\\",
  "\\N\\G\\l",
  "<script>alert(1)<",
  "a&copy;&amp;&b;",
  "]]>--><b>",
  "=1+1",
  "\x1b[31mred\x07\x9b",
  "line\r\nbreak\0",
  "日本語 😀",
  "\u202egpj.exe",
  "\ud800\uffff",
  "%%{init:{}}%%`**x**`$$y$$ fa:fa-car",
  "direction TB",
  "a,b;c'd",
  "node",
  "1st",
];

/** A site that uses each hostile text as a page, a folder, a title, a query and a media type. */
export function hostile() {
  const site = { "/": ["javascript:alert(1)", `data:,${"x".repeat(40_000)}`, "/%E6%97%A5%22%0A", "/%zz"] };
  for (const name of HOSTILE) {
    const page = `/p/${name}`;
    site["/"].push(page);
    site[page] = { title: name, type: name, links: range(6, (at) => `/${name}/${at}?${name}`) };
  }
  return graphOf(site);
}
