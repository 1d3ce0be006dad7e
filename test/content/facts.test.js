// Each case is markup that would change a fact if it were read as plain text.
import { describe, expect, test } from "vitest";
import { mainContent, SiteTemplates, siteContent } from "../../dist/content/index.js";
import { contents, filesIn, pageOf, prose } from "../support/content.js";
import { scratch, serve, sitetrie } from "../support/site.js";

function siteOfPages(pages) {
  const templates = new SiteTemplates(pages);
  return { of: (page) => siteContent(page, undefined, () => templates.of(new URL(page.url).origin)) };
}

const contentOf = (html, selector) => mainContent({ url: "http://h/", html }, selector);
const markdownOf = (html, selector) => contentOf(`<main>${html}</main>`, selector).markdown().trimEnd();

describe.each([undefined, "main"])("with the selector %s", (selector) => {
  test.each([
    [
      "powers and indices",
      "<p>2<sup>8</sup>5, x<sup>n+1</sup>, 101<sub>2</sub>, Na<sup>+</sup>, 1<sup>st</sup>",
      "2^(8)5, x^(n+1), 101_2, Na^+, 1st",
    ],
    ["MathML", "<p><math><mfrac><mn>1</mn><mi>x</mi></mfrac><mo>&le;</mo><mn>2</mn></math>", "$\\frac{1}{x} \\leq 2$"],
    ["malformed MathML", "<p><math><mfrac><mn>1</mn><mn>2</mn><mn>3</mn></mfrac></math>", `$\{{{1}{2}{3}}}$`],
    [
      "a formula with a picture of itself",
      '<p><span><span style="display:none"><math alttext="{\\displaystyle x^{2}}"><mi>x</mi></math></span><img aria-hidden="true" src="x.svg" alt="x2"></span>',
      "$x^{2}$",
    ],
    [
      "TeX in running text",
      '<script src="mathjax.js"></script><p>If \\(a_1\\) costs $5, $$b_2$$',
      "If $a_1$ costs \\$5,\n\n$$b_2$$",
    ],
    ["TeX that resembles HTML", '<p><script type="math/tex"><img src=x> [a](b)</script>', "$< img src=x> [a] (b)$"],
    [
      "KaTeX without MathML",
      '<p><span class="katex"><span class="katex-html" aria-hidden="true"><span class="base"><span class="mord"><span class="mopen nulldelimiter"></span><span class="mfrac"><span class="vlist-t vlist-t2"><span class="vlist-r"><span class="vlist"><span style="top:-2.655em;"><span class="pstrut" style="height:3em;"></span><span class="sizing"><span class="mord"><span class="mord"><span class="mord mathnormal">x</span><span class="msupsub"><span class="vlist-t vlist-t2"><span class="vlist-r"><span class="vlist"><span style="top:-2.357em;"><span class="pstrut" style="height:2.5em;"></span><span class="sizing reset-size3 size1"><span class="mord mathnormal">i</span></span></span></span><span class="vlist-s">&#x200b;</span></span><span class="vlist-r"><span class="vlist"><span></span></span></span></span></span></span></span></span></span><span style="top:-3.23em;"><span class="pstrut" style="height:3em;"></span><span class="frac-line" style="border-bottom-width:0.04em;"></span></span><span style="top:-3.394em;"><span class="pstrut" style="height:3em;"></span><span class="sizing"><span class="mord"><span class="mord"><span class="mord">2</span><span class="msupsub"><span class="vlist-t"><span class="vlist-r"><span class="vlist"><span style="top:-2.931em;"><span class="pstrut" style="height:2.5em;"></span><span class="sizing reset-size3 size1"><span class="mord">8</span></span></span></span></span></span></span></span></span></span></span></span><span class="vlist-s">&#x200b;</span></span><span class="vlist-r"><span class="vlist"><span></span></span></span></span></span><span class="mclose nulldelimiter"></span></span></span></span></span>',
      "$\\frac{2^{8}}{x_{i}}$",
    ],
    [
      "a price that is said again for screen readers",
      "<p><span>$199.00</span><span class=sr-only>Price $ 199.00</span>",
      "Price $ 199.00",
    ],
    [
      "DocBook's admonition with an icon",
      '<div class=note><table><tr><td rowspan=2><img alt="[Note]" src=note.png><th>Note<tr><td><p>Hot.</table></div>',
      "> **Note**\n>\n> Hot.",
    ],
    [
      "AsciiDoc's admonition with an icon",
      '<div class="admonitionblock tip"><table><tr><td><img alt=Tip src=tip.png><td>Go left.</table></div>',
      "> **Tip**\n>\n> Go left.",
    ],
    [
      "a second reference that names the page's file",
      "<p>a<a href=#n class=footnote><sup>[1]</sup></a> b<a href=p.html#n class=footnoteref><sup>[1]</sup></a><div id=n class=footnote>Both.</div>",
      "a[^1] b[^1]\n\n[^1]: Both.",
    ],
    [
      "two accordions with the same ids",
      "<div><button aria-controls=a>A?</button><div id=a hidden>1</div><i></i></div><div><button aria-controls=a>B?</button><div id=a hidden>2</div><i></i></div>",
      "**A?**\n\n1\n\n**B?**\n\n2",
    ],
    ["prices that are no formula", "<p>From $5 to $10", "From $5 to $10"],
    ["an old price", "<p><b><del>$20</del>$15</b>", "~~$20~~ **$15**"],
    [
      "touching numbers",
      "<p><span>4.9</span><span>2,695 reviews</span> and <b>1</b>000",
      "4.9 2,695 reviews and **1**000",
    ],
    [
      "the frame of a code block",
      "<div class=code-block><div><span class=filename>a.js</span><span>js</span><button>Copy</button></div><pre class=language-js>a</pre></div>",
      '```js title="a.js"\na\n```',
    ],
    [
      "an edit within a line",
      "<pre>port = <del>80</del><ins>443</ins>\nhost</pre>",
      "```diff\n-port = 80\n+port = 443\n host\n```",
    ],
    [
      "a diff that has its signs",
      '<pre class=language-diff><span class="token deleted">-a\n</span>b</pre>',
      "```diff\n-a\nb\n```",
    ],
    [
      "an empty line of code",
      "<pre><span class=line>a</span><span class=line></span><span class=line>b</span></pre>",
      "```\na\n\nb\n```",
    ],
    [
      "variants of code with a switch",
      "<pre><input type=checkbox><code class=cjs>a;</code><code class=mjs hidden>b;</code><button>copy</button></pre>",
      "```\na;\n```\n\n```\nb;\n```",
    ],
    [
      "variants of code in two languages",
      "<pre><code class=language-js>a;</code>\n<code class=language-ts>b;</code></pre>",
      "```js\na;\n```\n\n```ts\nb;\n```",
    ],
    [
      "code that has an element for each line",
      "<pre><input><code class=language-js>a = 1\n</code><code class=language-js>b = 2</code></pre>",
      "```js\na = 1\nb = 2\n```",
    ],
    [
      "code that has an element for each token",
      "<pre><code class=k>let</code> <code class=n>a</code><code class=p>;</code></pre>",
      "```\nlet a;\n```",
    ],
    [
      "a file with a row for each line",
      `<table>${["a = 1", "  b"].map((line) => `<tr><td class=lines-num><td class=lines-code><code>${line}\n</code>`).join("")}</table>`,
      "```\na = 1\n  b\n```",
    ],
    ["code that is only numbers", "<pre class=line-numbers><code>1\n2</code></pre>", "```\n1\n2\n```"],
    [
      "tabs that name their panels",
      '<ul class=nav-tabs><li><a href=#a>A</a><li><a href=#b>B</a></ul><div><div id=a>one</div><div id=b style="display:none">two</div></div>',
      "**A**\n\none\n\n**B**\n\ntwo",
    ],
    ["a folded answer", "<button aria-controls=a>Dogs?</button><div id=a hidden>Yes.</div>", "**Dogs?**\n\nYes."],
    ["an alert", '<div class="alert alert-danger">Hot.</div>', "> **Danger**\n>\n> Hot."],
    [
      "a footnote",
      "<p>In 1880<sup id=r><a href=#n>[1]</a></sup>(or so)<ol><li id=n><a href=#r>↑</a> A flood.</ol>",
      "In 1880[^1]\\(or so)\n\n[^1]: A flood.",
    ],
    [
      "icons in cells",
      '<table><tr><th>a<th>b<tr><td><svg aria-label="Yes"></svg><td><i class="fa fa-times"></i></table>',
      "| a | b |\n| --- | --- |\n| Yes | ✗ |",
    ],
    [
      "an icon font in a cell",
      "<table><tr><th>a<th>b<tr><td>x<td><i class=material-icons>check</i></table>",
      "| a | b |\n| --- | --- |\n| x | *check* |",
    ],
    ["two copies of a text", "<p><span aria-hidden=true>★★★☆</span><span class=sr-only>3 of 4</span>", "3 of 4"],
    ["a zoomable image", "<button><img src=a.png alt=A></button>", "![A](http://h/a.png)"],
    ["the largest image", '<img srcset="a,1.png 1x, b,2.png 2x" alt=A>', "![A](http://h/b,2.png)"],
    [
      "an image in noscript",
      "<p>x<img src=blank.gif alt=A><noscript><img src=a.png alt=A></noscript>",
      "x![A](http://h/a.png)",
    ],
    ["a frame", "<p>See <iframe src=/map title=Map></iframe>", "See [Map](http://h/map)"],
    [
      "an ARIA table",
      "<div role=table><div role=row><b role=columnheader>a</b><b role=columnheader>b</b></div><div role=row><i role=cell>4</i><i role=cell>250</i></div></div>",
      "| a | b |\n| --- | --- |\n| 4 | 250 |",
    ],
    [
      "a grid of cells",
      "<div><div class=table-header>Type</div><div class=table-header>Method</div><div>int</div><div>size()</div></div>",
      "| Type | Method |\n| --- | --- |\n| int | size() |",
    ],
    ["adjacent lists", "<ul><li>a</ul><ul><li>b</ul><ol reversed><li>c<li>d</ol>", "- a\n\n* b\n\n2. c\n1. d"],
    ["a bare URL", "<p>At https://a.test/~b/_c.", "At <https://a.test/~b/_c>."],
    [
      "nested streamed parts",
      `<!--$?--><template id="B:0"></template>Loading<!--/$--> end<div hidden id="S:0"><p>a<template id="P:1"></template></div>
       <div hidden id="S:1">b</div><script>$RS("S:1","P:1");$RC("B:0","S:0")</script>`,
      "ab\n\nend",
    ],
    [
      "slots",
      "<x-a><template shadowrootmode=open><slot name=n>no</slot> and <slot name=m>yes</slot></template><b slot=n>1</b></x-a>",
      "**1** and yes",
    ],
  ])("reads %s", (_, html, markdown) => {
    expect(markdownOf(html, selector)).toBe(markdown);
  });
});

test("an empty cell keeps its column in the text", () => {
  expect(contentOf("<table><tr><th>a<th>b<th>c<tr><td><p>1<td><td><p>3</table>").text()).toBe("a\tb\tc\n1\t\t3");
});

test("the footnotes in a table follow it, each with its label", () => {
  const mark = (label) => `<a href=#${label}><sup>[${label}]</sup></a>`;
  const content = contentOf(`<table><tr><th>x<th>y<tr><td>1${mark("a")}<td>2${mark("b")}
    <tr><td colspan=2><div id=a class=footnote>One.</div><div id=b class=footnote>Two.</div></table>`);
  expect(content.markdown()).toBe("| x | y |\n| --- | --- |\n| 1[^a] | 2[^b] |\n\n[^a]: One.\n\n[^b]: Two.\n");
  expect(content.text()).toBe("x\ty\n1[a]\t2[b]\n[a]\nOne.\n[b]\nTwo.");
});

test("links within the sections of a page stay, and the menus around them go", () => {
  const links = (...names) => `<ul>${names.map((name) => `<li><a href=/${name}>${name}</a>`).join("")}</ul>`;
  const section = (title, body) => `<div class=part><h2 id=${title}>${title}</h2>${body}</div>`;
  const notice = "<div><a href=/s>Stability: 0</a> Use <a href=#stat>statSync()</a></div>";
  const text = contentOf(
    `<h1>Files</h1>${links("Home", "Guides")}${section("exists", notice + links("string", "Buffer") + prose("paths", 60))}
     ${section("stat", prose("sizes", 60))}${section("See", links("chmod(1)", "chown(1)"))}
     <div><h4>Company</h4>${links("Careers", "Imprint")}</div>`,
  ).text();
  expect(text).toMatch(/^Files\nexists\nStability: 0 Use statSync\(\)\nstring\nBuffer\n/);
  expect(text).toMatch(/\nSee\nchmod\(1\)\nchown\(1\)$/);
});

test("DocBook's tables of Prev and Next go, from one page and from a site", () => {
  const names = ["oak", "ash", "elm", "fir", "yew", "box"];
  const bar = (kind, at) =>
    `<div class=${kind}><table><tr><td><a href=/${at + 1}><img src=n.png alt=Next></a><td>The chapter after ${names[at]}</table></div>`;
  const html = (at) =>
    `${bar("navheader", at)}<div class=chapter><h1>${names[at]}</h1>${prose(names[at])}</div>${bar("navfooter", at)}`;
  const site = siteOfPages({ length: names.length, url: (at) => `http://h/${at}`, html });
  for (const content of [contentOf(html(0)), site.of({ url: "http://h/0", html: html(0) })])
    expect(content.markdown()).toMatch(/^# oak\n\n.*\n$/);
});

test("each item of a list keeps its name, its price and a long state that others share", () => {
  const state = "This ships within three working days, and may be sent back for a whole month.";
  const items = ["Rye", "Spelt", "Emmer", "Oat"].map(
    (name) => `<div class=item><div><a href=/${name}>${name} flour</a></div><div>€4.50</div><p>${state}</p></div>`,
  );
  const text = contentOf(`<h1>Flour</h1><div>${items.join("")}</div>${prose("mills", 60)}`).text();
  for (const name of ["Rye", "Spelt", "Emmer", "Oat"]) expect(text).toContain(`${name} flour\n€4.50\n${state}`);
});

test("a thread keeps each post with its author and date, and not the profiles", () => {
  const post = (name, day, text) =>
    `<div class=post><div class=side><a href=/user/${name}>${name}</a><div>Posts: ${day}0</div></div><time>May ${day}, 2026</time><div class=body>${text}</div></div>`;
  const text = contentOf(
    `<h1>Why?</h1><div>${post("ann", 1, "It knocks.")}${post("bob", 2, prose("wedges"))}${post("ann", 3, "Thanks.")}</div>`,
  ).text();
  expect(text).toMatch(/^Why\?\nann\nMay 1, 2026\nIt knocks\.\nbob\nMay 2, 2026\nMuch .*\nann\nMay 3, 2026\nThanks\.$/);
});

describe("the site rule", () => {
  const NAMES = ["oak", "ash", "elm", "fir", "yew", "box"];
  const pageWith = (name, value, stamp = "2026-01-02 10:00") =>
    `<div class=top><a href=/>Home</a></div><div class=text><h1>${name}</h1>${prose(name)}</div>
     <div class=offer>The price with all taxes is ${value} today</div><div class=end>This page was made on ${stamp} by us</div>`;
  const siteOf = (priceOf) =>
    siteOfPages({
      length: NAMES.length,
      url: (at) => `http://h/${at}`,
      html: (at) => pageWith(NAMES[at], priceOf(at)),
    });

  test("keeps a line whose number differs between pages, and drops a new build date", () => {
    const text = siteOf((at) => 20 + (at % 2))
      .of({ url: "http://h/0", html: pageWith("oak", 20, "2027-03-04 11:30") })
      .text();
    expect(text).toMatch(/^oak\n.*\nThe price with all taxes is 20 today$/);
  });

  test("keeps a number that differs from the one on all other pages", () => {
    expect(
      siteOf(() => 20)
        .of({ url: "http://h/0", html: pageWith("oak", 99) })
        .text(),
    ).toContain("is 99 today");
  });
});

test("metadata comes from meta tags and JSON-LD", async () => {
  const graph = [
    { "@type": "WebSite", description: "A site" },
    { "@type": "Article", author: [{ "@id": "#a" }, "Bob"], dateModified: "2026-02-03" },
    { "@id": "#a", "@type": "Person", name: "Ann" },
  ];
  const html = `<html lang=de><meta property=og:description content="On  mills"><meta property=article:published_time content=2026-01-02>
    <script type=application/ld+json>{broken</script><script type=application/ld+json>${JSON.stringify({ "@graph": graph })}</script><p>Text`;
  const metadata = {
    description: "On mills",
    language: "de",
    author: "Ann, Bob",
    published: "2026-01-02",
    modified: "2026-02-03",
  };
  expect((await pageOf(html)).page.metadata).toEqual(metadata);
  expect((await contents({ "/": html }))["/"].metadata).toEqual(metadata);
});

test("metadata is read from JSON-LD as templates write it", async () => {
  const script = '//<![CDATA[\n{"@type":"Article","description":"Salt &amp;\npepper","author":"O&#039;Neil"}\n//]]>';
  const { page } = await pageOf(`<script type=application/ld+json>${script}</script><p>Text`);
  expect(page.metadata).toEqual({ description: "Salt & pepper", author: "O'Neil" });
});

test("each fragment of an export leads to its heading, or to the nearest one above", async () => {
  const links = ["setup", "call", "caf%C3%A9", "again", "nowhere"].map((id) => `<p><a href="/guide#${id}">${id}</a>`);
  const guide = `<h1>Guide</h1><section id=setup><h2>Use <code>it</code>!</h2><dl><dt id=call>call()<dd>Calls.</dl></section>
    <a name=café></a><h2>Coffee</h2><h2 id=again>Use it</h2><p>Again.`;
  const [{ origin }, folder] = [await serve({ "/": links.join(""), "/guide": guide }), scratch()];
  await sitetrie([origin, "-f", "markdown", "-o", folder]);
  expect(filesIn(folder)["index.md"].match(/guide\.md[^)]*/g)).toEqual(
    ["#use-it", "#use-it", "#coffee", "#use-it-1", ""].map((slug) => `guide.md${slug}`),
  );
});

test.each([
  ["tab lists", "<div role=tablist><b>a</b></div><p role=tabpanel>b</p>"],
  ["unclosed formulas", "<script src=mathjax.js></script>\\( \\[ $$ "],
  ["nested notes", "<div class=note><sup><a href=#n>1</a></sup><li id=n>x"],
  ["nested shadow roots", "<x-a><template shadowrootmode=open><slot></slot>"],
  [
    "parts that are streamed into themselves",
    '<div id="S:0"><template id="B:0"></template></div><script>$RC("B:0","S:0")</script>',
  ],
])("a page of %s gives its text", (_, piece) => {
  expect(contentOf(`<p>start</p>${piece.repeat(5000)}`).markdown()).toContain("start");
});
