import { join } from "node:path";
import { parse as parseCsv } from "csv-parse/sync";
import { crawl, openCrawl, pages } from "sitetrie";
import { describe, expect, test } from "vitest";
import { anchors, parseLines, scratch, serve, sitetrie } from "../support/site.js";

async function rowsOf(routes, options) {
  const { origin } = await serve(routes);
  const site = await crawl(origin, options);
  const rows = Array.from(site.rows(), (row) => ({ ...row, url: row.url.slice(origin.length) }));
  site.close();
  return rows;
}
const fieldsOf = async (html, extract, each) =>
  (await rowsOf({ "/": html }, { extract, each })).map(({ url, ...fields }) => fields);
const listed = async (routes, each = "li") =>
  (await rowsOf(routes, { each, extract: "name=b" })).map(({ url, name }) => `${url} ${name}`);
const list = (...names) => `<ul>${names.map((name) => `<li><b>${name}</b>`).join("")}</ul>`;
const ld = (value) => `<script type="application/ld+json">${JSON.stringify(value)}</script>`;

describe("fields", () => {
  test("selectors are relative to the match, and reach the match itself and its siblings", async () => {
    const html = `<b>outside</b><dl><dt id=a><i><b>deep</b></i><b>own</b><dd>one<dd>two<dt id=b><dd><a href=x>three</a></dl>`;
    const extract = ["first=b", "child=> b", "all[]=b", "id=@id", "text=:scope", "next=+ dd", "link=+ dd a@href"];
    expect(await fieldsOf(html, extract, "dt")).toEqual([
      { first: "deep", child: "own", all: ["deep", "own"], id: "a", text: "deepown", next: "one", link: null },
      {
        first: null,
        child: null,
        all: [],
        id: "b",
        text: "",
        next: "three",
        link: expect.stringMatching(/^http.*\/x$/),
      },
    ]);
  });

  test("selectors reach into open shadow roots, where a slot has the text that it shows", async () => {
    const card = (mode) => `<x-card><template shadowrootmode=${mode}><h3><slot name=n>none</slot></h3><p>5</template>
      <span slot=n>Mug</span></x-card><template><x-card></x-card></template>`;
    expect(await fieldsOf(card("open") + card("closed"), ["name=h3", "price=p", "own=> span"], "x-card")).toEqual([
      { name: "Mug", price: "5", own: "Mug" },
      { name: null, price: null, own: "Mug" },
    ]);
  });

  test("a position selects among all the lines of a long table", async () => {
    const html = `<table>${"<tr><th>a<td>b<td>c".repeat(20_000)}</table>`;
    const extract = ["a=td:nth-of-type(1)", "b=:nth-last-child(3)", "c=:nth-child(2 of td)"];
    expect(await fieldsOf(html, extract, "tr:nth-child(even)")).toEqual(Array(10_000).fill({ a: "b", b: "a", c: "c" }));
  });

  test("a page with misnested tags is repaired as in a browser", async () => {
    const html = "<table><tr><td>1</td></tr><p>moved</table><b>a<p>b</b>c";
    expect(await fieldsOf(html, ["cell=tbody td", "first=body > :first-child", "bold=p > b"])).toEqual([
      { cell: "1", first: "moved", bold: "b" },
    ]);
  });

  test.each([
    ["<del>$20</del><ins>$15</ins>", "$20 $15"],
    ['<span style="display:none">0003</span>3', "0003 3"],
    ["<svg><title>icon</title></svg>Cart", "icon Cart"],
    ["<select><option>S<option>M</select>", "S M"],
    ["10<sup>3</sup> m<sup>2</sup>, 1<sup>st</sup>, 11<sub>2</sub>", "10^3 m2, 1st, 11_2"],
    ["<b>1</b>,<i>234</i>", "1,234"],
    [
      '<a data-cfemail="107150723e73">[email protected]</a><script src="/cdn-cgi/email-decode.min.js"></script>',
      "a@b.c",
    ],
  ])("the text of %s changes no value", async (html, text) => {
    expect(await fieldsOf(`<div>${html}</div>`, "text=div")).toEqual([{ text }]);
  });

  test("a block of code keeps its lines, and a srcset gets absolute URLs", async () => {
    const html = `<base href="https://a.test/x/"><pre><code>if a:\n    <b>b</b><br><div>c</div>d\n</code></pre>
      <img srcset="a,b.png 1x, /c.png 2x">`;
    const code = "if a:\n    b\nc\nd";
    expect(await fieldsOf(html, ["pre=pre", "code=code", "set=img@srcset"])).toEqual([
      { pre: code, code, set: "https://a.test/x/a,b.png 1x, https://a.test/c.png 2x" },
    ]);
  });

  test("ld: keeps every digit of a long number, and reads past a trailing comma", async () => {
    const json = '{"@type":"Product","sku":12345678901234567890,"name":"a,] \\"b,}","size":[0.12345678901234566,],\n}';
    const extract = ["sku=ld:Product.sku", "name=ld:Product.name", "size=ld:Product.size"];
    expect(await fieldsOf(ld(0).replace("0", json), extract)).toEqual([
      { sku: "12345678901234567890", name: 'a,] "b,}', size: "0.12345678901234566" },
    ]);
  });

  const offer = { "@type": "Offer", price: "5.00" };
  const listPrice = { price: "9.00", priceType: "https://schema.org/ListPrice" };
  test.each([
    ["an array", ld([{ "@type": "WebSite" }, { "@type": ["Thing", "schema:Product"], offers: [offer] }])],
    [
      "a reference",
      ld({
        "@graph": [
          { "@type": "Product", offers: { "@id": "#o" } },
          { "@id": "#o", ...offer },
        ],
      }),
    ],
    ["a nested thing", ld({ "@type": "ItemPage", mainEntity: { "@type": "Product", offers: offer } })],
    ["a second block", `${ld({ "@type": "Product" })}${ld({ "@type": "Product", offers: offer })}`],
    ["a specification", ld({ "@type": "Product", offers: { priceSpecification: [listPrice, { price: "5.00" }] } })],
    ["a block after a bad one", ld({}).replace("}", "") + ld({ "@type": "Product", offers: offer })],
    ["a block with a raw line break", ld({ "@type": "Product", name: "a|b", offers: offer }).replace("|", "\n")],
  ])("ld: finds a price in %s", async (_, html) => {
    expect(await fieldsOf(html, "price=ld:Product.offers.price")).toEqual([{ price: "5.00" }]);
  });

  test("ld: gives text, and never the value of another product", async () => {
    const related = { "@type": "Product", sku: "other" };
    const html = ld({ "@type": "Product", name: "A &amp; B", size: [1, 2], isRelatedTo: related });
    const extract = ["name=ld:Product.name", "sizes[]=ld:Product.size", "sku=ld:Product.sku", "x=ld:Product.toString"];
    expect(await fieldsOf(html, extract)).toEqual([{ name: "A & B", sizes: ["1", "2"], sku: null, x: null }]);
    const cards = `${ld({ "@type": "Store", name: "Shop" })}<p>${ld(related)}<p>`;
    expect(await fieldsOf(cards, ["sku=ld:Product.sku", "shop=ld:Store.name"], "p")).toEqual([
      { sku: "other", shop: "Shop" },
      { sku: null, shop: "Shop" },
    ]);
  });
});

describe("each item once", () => {
  test("filters and sort orders add only what the plain list lacks, and items that look alike all stay", async () => {
    const routes = {
      "/": list("a", "gift", "gift", "b") + anchors("/?sort=up", "/?color=red", "/?page=2", "/?page=1", "/red/"),
      "/?page=1": list("a", "gift", "gift", "b"),
      "/?page=2": list("c", "gift", "d"),
      "/?sort=up": list("gift", "d", "gift", "gift", "a"),
      "/?color=red": list("c", "old"),
      "/red/": list("c", "a"),
    };
    expect((await listed(routes)).join()).toBe(
      "/ a,/ gift,/ gift,/ b,/?color=red old,/?page=2 c,/?page=2 gift,/?page=2 d",
    );
  });

  test("a list may have a query of its own, and a query that shows other items is no filter", async () => {
    const routes = {
      "/": list("home") + anchors("/?cat=1&sort=up", "/?cat=1", "/?cat=1&page=2", "/?id=1", "/?id=2"),
      "/?cat=1": list("a", "b"),
      "/?cat=1&page=2": list("c"),
      "/?cat=1&sort=up": list("c", "b"),
      "/?id=1": list("red", "2 kg"),
      "/?id=2": list("red", "2 kg"),
    };
    expect((await listed(routes)).map((row) => row.replace(/\S+ /, "")).join()).toBe("home,a,b,c,red,2 kg,red,2 kg");
  });

  test("a card is known by its link under any URL, and another link makes another item", async () => {
    const cards = (...links) => links.map((link) => `<li><h3><a href="${link}"><b>Mug</b></a></h3>$5`).join("");
    const routes = {
      "/": anchors("/new", "/sale"),
      "/new": cards("/p?id=1", "/p?id=2"),
      "/sale": cards("/p?id=2&utm_source=sale", "/p?id=3"),
    };
    expect(await listed(routes)).toEqual(["/new Mug", "/new Mug", "/sale Mug"]);
  });

  const cardsOf = (...names) => names.map((name) => `<li><h3><a href="/x/${name}"><b>${name}</b></a></h3>`).join("");

  test.each([
    ["folders", "/2024/committee", "/2025/committee", ""],
    ["what look like archives", "/2024/", "/2025/", ""],
    ["what look like filters", "/board?year=2024", "/board?year=2025", ""],
    ["pages with a subject of their own", "/board/finance", "/board/press", "title"],
  ])("an item with a page of its own stays in each of the lists that are %s", async (_, one, other, titled) => {
    const routes = { "/": anchors("/board", one, other) };
    for (const path of ["/board", one, other])
      routes[path] = `<title>${titled && path}</title>${cardsOf("Ann", "Bob")}`;
    expect(await listed(routes)).toEqual(["/board", one, other].flatMap((path) => [`${path} Ann`, `${path} Bob`]));
  });

  test("teasers, related items, tags and the archives of years add nothing to the list of all items", async () => {
    const routes = {
      "/": anchors("/all", "/tag/red", "/2024/", "/2025/") + cardsOf("a"),
      "/all": cardsOf("a", "b", "c"),
      "/x/a": cardsOf("b", "c"),
      "/tag/red": `${cardsOf("c")} is tagged red`,
      "/2024/": cardsOf("a", "b"),
      "/2025/": cardsOf("c"),
    };
    expect(await listed(routes)).toEqual(["/all a", "/all b", "/all c"]);
  });

  test("pages that are no views of one list keep their equal lines", async () => {
    const paths = ["/a", "/b", "/product?id=1", "/product?id=2"];
    const specs = `<li><b><a href="/acme">Acme</a></b><li><b>2 kg</b>`;
    const routes = { "/": anchors(...paths), ...Object.fromEntries(paths.map((path) => [path, specs])) };
    expect(await listed(routes)).toEqual(paths.flatMap((path) => [`${path} Acme`, `${path} 2 kg`]));
    expect(await listed(routes, "html")).toEqual(["/ null", ...paths.map((path) => `${path} Acme`)]);
  });

  test("lines without links belong to their page if it has a title of its own", async () => {
    const routes = {
      "/": `<title>Board 2026</title>${list("Ann", "Bob", "Cy")}${anchors("/?year=2025", "/berlin/", "/?sort=down")}`,
      "/?year=2025": `<title>Board 2025</title>${list("Ann", "Bob", "Ed")}`,
      "/berlin/": `<title>Berlin</title>${list("Ann", "Cy")}`,
      "/?sort=down": `<title>Board 2026</title>${list("Cy", "Bob", "Ann")}`,
    };
    expect((await listed(routes)).join()).toBe(
      "/ Ann,/ Bob,/ Cy,/?year=2025 Ann,/?year=2025 Bob,/?year=2025 Ed,/berlin/ Ann,/berlin/ Cy",
    );
  });

  test.each([
    ["numbers the options of a page", '<li data-id="0"><b>S</b>', 2],
    ["is a link to another site", '<li><h3><a href="https://uni.test/ann"><b>Ann</b></a></h3>', 2],
    ["is that of a product", '<li data-sku="7"><b>Mug</b>', 1],
  ])("an id that %s", async (_, item, rows) => {
    expect(await listed({ "/": anchors("/a", "/b"), "/a": item, "/b": item })).toHaveLength(rows);
  });

  test("a note counts the repeats, and --keep-repeats writes them", async () => {
    const card = '<li><h3><a href="/mug"><b>Mug</b></a></h3>$5';
    const { origin } = await serve({ "/": card + anchors("/sale"), "/sale": card });
    const run = (...flags) => sitetrie([origin, "--each", "li", "--extract", "name=b", ...flags]);
    const [once, all] = await Promise.all([run(), run("--keep-repeats")]);
    expect(once.stdout).toBe(`url,name\n${origin}/,Mug\n`);
    expect(once.stderr).toContain(`1 match repeats a row of another page, and is left out (on ${origin}/sale).`);
    expect(all.stdout).toBe(`${once.stdout}${origin}/sale,Mug\n`);
    expect(all.stderr).not.toContain("left out");
  });

  test("a copy gives no rows, but a later page that names the first as its canonical does", async () => {
    const head = `<title>Shop</title><link rel=canonical href="/shop">`;
    const routes = {
      "/": anchors("/shop", "/shop.html", "/shop?page=2"),
      "/shop": head + list("a"),
      "/shop.html": head + list("a"),
      "/shop?page=2": head + list("b"),
    };
    expect(await listed(routes)).toEqual(["/shop a", "/shop?page=2 b"]);
  });
});

test("csv and jsonl have flat rows that stay text, and a selector that matches nothing gets a note", async () => {
  const { origin } = await serve({ "/": `<p><b>=1+1</b><i>x, "y"</i><i>z</i><a href=/>.</a><p><b>Mug</b>` });
  const fields = ["name=b", "tags[]=i", "url=a@href", "price=.prize"].flatMap((field) => ["--extract", field]);
  const run = (...flags) => sitetrie([origin, "--each", "p", ...fields, ...flags]);
  const [csv, jsonl, none] = await Promise.all([run(), run("-f", "jsonl"), run("--each", ".card")]);
  const url = `${origin}/`;
  expect(parseCsv(csv.stdout)).toEqual([
    ["url", "name", "tags", "field:url", "price"],
    [url, "'=1+1", JSON.stringify(['x, "y"', "z"]), url, ""],
    [url, "Mug", "[]", "", ""],
  ]);
  expect(parseLines(jsonl.stdout)[1]).toEqual({ url, name: "Mug", tags: [], "field:url": null, price: null });
  expect(csv.stderr.match(/--e\w+ \S+.* matched/g)).toEqual(["--extract price (.prize) matched"]);
  expect(none.stderr).toContain("--each .card matched on no page");
});

test("a negative number stays a number in csv, and the tree says that it hides the fields", async () => {
  const values = ["-5", "-1,234.50", "-20%", "-2+3", "+4930123"];
  const { origin } = await serve({ "/": list(...values) });
  const run = (...flags) => sitetrie([origin, "--extract", "value=b", ...flags]);
  const [csv, tree] = await Promise.all([run("--each", "li"), run()]);
  expect(parseCsv(csv.stdout, { columns: true }).map(({ value }) => value)).toEqual([
    ...values.slice(0, 3),
    ...["'-2+3", "'+4930123"],
  ]);
  expect(tree.stderr).toContain("Add -f csv or -f jsonl");
});

test("a page that a limit cuts keeps the rows before it, and gets a note", async () => {
  const notes = [];
  const options = { each: "p", extract: "text=:scope", onNote: (note) => notes.push(note) };
  const rows = await rowsOf({ "/": `<p>a<p>${"b".repeat(1_000_001)}` }, options);
  expect(rows.map(({ text }) => text.length)).toEqual([1, 1_000_000]);
  expect(notes).toEqual([expect.stringContaining("the fields of 1 page")]);
});

test("rows are resumed, refreshed, read from the file and handed to pages()", async () => {
  const routes = { "/": list("a") + anchors("/x", "/y"), "/x": list("b"), "/y": list("c") };
  const { origin } = await serve(routes);
  const db = join(scratch(), "site.db");
  const names = async (opening) => {
    const site = await opening;
    const text = Array.from(site.rows(), ({ name }) => name).join("");
    site.close();
    return text;
  };
  expect(await names(crawl(origin, { db, each: "li", extract: "name=b", content: true, maxPages: 2 }))).toBe("ab");
  expect(await names(crawl(origin, { db }))).toBe("abc");
  await expect(crawl(origin, { db, each: "ul" })).rejects.toThrow("made with --each li");
  routes["/x"] = list("d", "e");
  const changed = await sitetrie([origin, "--db", db, "--refresh", "--changed", "-f", "jsonl"]);
  expect(parseLines(changed.stdout).map(({ name }) => name)).toEqual(["d", "e"]);
  expect(await names(openCrawl(db))).toBe("adec");
  const rows = [];
  for await (const page of pages(`${origin}/y`, { each: "li", extract: "name=b" })) rows.push(...page.rows);
  expect(rows).toEqual([{ url: `${origin}/y`, name: "c" }]);
});

test.each([
  [{ each: "li" }, "--each needs the fields"],
  [{ each: "li[", extract: "a=b" }, "--each needs a CSS selector"],
  [{ extract: "a=//h1" }, "XPath is not supported"],
  [{ extract: "a=p::text" }, "a field is the text of its match"],
  [{ extract: ["a=b", "a[]=i"] }, "different names"],
  [{ extract: "a=ld:Product.offers[0].price" }, "ld:TYPE.PATH"],
])("%j is refused", async (options, message) => {
  await expect(crawl((await serve({})).origin, options)).rejects.toThrow(message);
});
