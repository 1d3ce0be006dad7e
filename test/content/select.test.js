// What the single-page rule drops, and the look-alikes that it has to keep.
import { describe, expect, test } from "vitest";
import { mainContent, SiteTemplates, siteContent } from "../../dist/content/index.js";
import { prose } from "../support/content.js";

const contentOf = (html) => mainContent({ url: "http://h/page.html", html });
const textOf = (html) => contentOf(html).text();
const linkedData = (thing) => `<script type="application/ld+json">${JSON.stringify(thing)}</script>`;
const article = (extra) =>
  textOf(`<main><article><h1>Mills</h1>${prose("mills", 40)}${extra}</article></main>`)
    .split("\n")
    .slice(2)
    .join("\n");
const cards = (...names) =>
  `<div>${names.map((name) => `<div class=card><a href=/${name}><img src=a.png></a><p>A short word on the ${name} of the valley, and on their past.</div>`).join("")}</div>`;
const SENTENCE =
  "The wheel must be drained before the first frost, or else its buckets will crack along the grain of the oak.";

describe("after an article", () => {
  test.each([
    ["a run of cards, in any language", `<section><h2>Lue lisää</h2>${cards("barns", "weirs")}</section>`],
    [
      "a request to subscribe",
      "<div><h3>Stay in touch</h3><p>One letter a week.</p><form><input type=email></form></div>",
    ],
    ["a notice about cookies", "<div><p>We use cookies.</p><button>Accept</button></div>"],
    ["a pointer to another article", "<p>Also read: <a href=/barns>All about the barns of the valley</a>"],
    ["a call to action", "<div><a class=btn href=/join>Sign up</a></div>"],
    ["a request for a phone number", "<div><p>Get our offers as texts.</p><form><input type=tel></form></div>"],
    ["the links under a title without a box", "<h2>Latest news</h2><ul><li><a href=/a>A new weir</a></ul>"],
    ["a script's message", "<div class=form-error>Something went wrong.</div>"],
    ["a biography", `<div><a rel=author href=/ann><img src=a.png></a><p>${SENTENCE}</div>`],
    ...["Ähnliche Beiträge", "Vous aimerez aussi", "Artículos relacionados", "Похожие статьи", "関連記事"].map(
      (title) => [`the section "${title}"`, `<section><h2>${title}</h2><p><a href=/a>${SENTENCE}</a></section>`],
    ),
  ])("drops %s", (_, html) => {
    expect(article(html)).toBe("");
  });

  test.each([
    ["a text in a box that is named like a menu", `<div class=content-nav-section><p>${SENTENCE}</div>`, SENTENCE],
    [
      "a heading in a page builder's widget",
      "<div class=builder-widget><h2>Care</h2></div><p>Oil it.",
      "Care\nOil it.",
    ],
    ["a box whose hash spells a name", "<div id=box-4ad7>Oak, 4 m</div>", "Oak, 4 m"],
    ["where a member is defined", "<aside class=api-sources>Defined in mill.ts:8</aside>", "Defined in mill.ts:8"],
    ["the author in a bibliography", "<p><span class=bib-author>Pope (2000)</span> Flows.", "Pope (2000) Flows."],
    [
      "headings that declare something",
      `<div>${["Send", "Sync", "Unpin"].map((name) => `<section><h3>impl <a href=/${name}>${name}</a> for <a href=/m>Windmill</a></h3></section>`).join("")}</div>`,
      "impl Send for Windmill\nimpl Sync for Windmill\nimpl Unpin for Windmill",
    ],
    ["a side note", `<aside><p>${SENTENCE}</aside>`, SENTENCE],
    ["a side note with a link", `<aside><p>${SENTENCE} <a href=/a>Why?</a></aside>`, `${SENTENCE} Why?`],
    ...["Otters also love wheels", "Other products of the mill"].map((title) => [
      `a text under "${title}"`,
      `<section><h2>${title}</h2><p>${SENTENCE}</section>`,
      `${title}\n${SENTENCE}`,
    ]),
    ["who wrote it", "<div><h4>Written by</h4><a href=/ann>Ann</a>, a miller</div>", "Written by\nAnn, a miller"],
    ["an alert with a date", "<div role=alert>Please note: closed on 6 May.</div>", "Please note: closed on 6 May."],
    [
      "a comment that is a line",
      "<div class=deprecation-comment>Use a turbine instead.</div>",
      "Use a turbine instead.",
    ],
    ["a link in an item, whatever its name", "<ul><li>500 g <a class=shop-modal href=/rye>rye</a></ul>", "500 g rye"],
    [
      "a section whose id is its title",
      "<div id=Standard-Tags><h2>Standard Tags</h2>Two.</div>",
      "Standard Tags\nTwo.",
    ],
    ["a method whose id is its name", "<div id=method-i-author><b>author</b> is a name.</div>", "author is a name."],
    ["code in a box with any name", "<div id=author-source><pre>def name</pre></div>", "def name"],
    ["one section under a link", "<div><h3><a href=/l>The list</a></h3><p>Ask there.</div>", "The list\nAsk there."],
    [
      "one of two copies that follow each other",
      "<div><b>Oak</b><p>It lasts for forty years in the water</p></div><p>It lasts for forty years in the water",
      "Oak\nIt lasts for forty years in the water",
    ],
    [
      "each slide of a carousel once",
      `<div class=swiper>${[SENTENCE, "Elm.", SENTENCE].map((text) => `<div class=s>${text}</div>`).join("")}</div>`,
      `${SENTENCE}\nElm.`,
    ],
    ["a price once", "<p><span aria-hidden=true>$79</span><span class=price__sr-text>Price $79</span>", "Price $79"],
    ["a state that is named like a message", "<div class=text-success role=status>In stock</div>", "In stock"],
    ["a download", "<p>Plans:<p><a class=btn href=/a.pdf>Download</a>", "Plans:\nDownload"],
    ["a section on reviews", "<section><h2>Reviews</h2><p>Two must approve.</section>", "Reviews\nTwo must approve."],
    ["a hidden answer", "<div><h3>Is it safe?</h3><div hidden>Yes.</div></div>", "Is it safe?\nYes."],
    [
      "a step that two days share",
      `<ul><li>${SENTENCE}<li>Rest.<li>${SENTENCE}</ul>`,
      `${SENTENCE}\nRest.\n${SENTENCE}`,
    ],
    [
      "one of two layouts",
      "<div class=desktop><p>Weight<p>2 oz net</div><div class=mobile>Weight<br>2 oz net</div>",
      "Weight\n2 oz net",
    ],
    [
      "two layouts that differ",
      "<div class=desktop>Weight 2 oz</div><div class=mobile>Weight 3 oz</div>",
      "Weight 2 oz\nWeight 3 oz",
    ],
  ])("keeps %s", (_, html, text) => {
    expect(article(html)).toBe(text);
  });
});

test("the cards of an index stay", () => {
  expect(textOf(`<main><h1>Places</h1>${prose("places", 2)}${cards("barns", "weirs")}</main>`)).toMatch(
    /barns.*\n.*weirs/,
  );
});

test("ten teasers are a list, and three are an addition", () => {
  const teaser = (at) => `<div><h3><a href=/${at}>Mill ${at}</a></h3><p>It has a wheel.</div>`;
  const textWith = (length) =>
    textOf(`<main><h1>Mills</h1>${Array.from({ length }, (_, at) => teaser(at)).join("")}${prose("mills", 40)}</main>`);
  expect(textWith(10)).toMatch(/Mill 9\nIt has a wheel/);
  expect(textWith(3)).not.toMatch(/It has a wheel/);
});

test("the summary beside a title stays", () => {
  const html = `<main><header><h1>Mills</h1><p>${SENTENCE}</header><article>${prose("mills", 80)}</article></main>`;
  expect(textOf(html).split("\n").slice(0, 2)).toEqual(["Mills", SENTENCE]);
});

test("a long introduction beside a title stays", () => {
  const html = `<main><div><h1>Mills</h1>${prose("wheels", 20)}</div><div>${prose("mills", 400)}</div></main>`;
  expect(textOf(html)).toMatch(/^Mills\n.*wheels.*\n.*mills/);
});

test("a side note beside the article stays", () => {
  const html = `<main><h1>Rye bread</h1><aside><ul><li>${SENTENCE}</ul></aside><article>${prose("ovens", 40)}</article></main>`;
  expect(textOf(html).split("\n", 2)).toEqual(["Rye bread", SENTENCE]);
});

test("a sentence beside the box of the title stays", () => {
  expect(textOf(`<main><div><h1>Uses of Mill</h1>${prose("uses")}</div>No usage</main>`)).toMatch(/\nNo usage$/);
});

test.each([
  ["inside", (header) => `<main>${header}<section>${prose("mills", 80)}</section></main>`],
  ["before", (header) => `${header}<main>${prose("mills", 80)}</main>`],
])("the author and the date stay in a header %s the main landmark", (_, pageWith) => {
  const value = (name, text) => `<div><div class=title-meta-heading>${name}</div><div><p>${text}</div></div>`;
  const values = `<div class=title-meta>${value("Author", "Ann Miller")}${value("Published", "May 6, 2026")}</div>`;
  const text = textOf(pageWith(`<header><div><h1>Mills</h1></div>${values}</header>`));
  expect(text.split("\n", 5)).toEqual(["Mills", "Author", "Ann Miller", "Published", "May 6, 2026"]);
});

test("a table of values opens a page whose first h1 heads a section", () => {
  const header = "<div><table><tr><th>License<td>BSD<tr><th>Stability<td>stable</table><p>Data.Mill</div>";
  const html = `<div>Menu</div><div>${header}<div><p>Grinds.</div><div><h1>Wheels</h1>${prose("wheels")}</div></div>`;
  expect(textOf(html)).toMatch(/^License\tBSD\nStability\tstable\nData.Mill\nGrinds.\nWheels\n/);
});

test("many cards without a heading are the list that a long text introduces", () => {
  const list = Array.from(
    { length: 40 },
    (_, at) => `<div><h2><a href=/${at}>All about mill number ${at}</a></h2></div>`,
  );
  expect(textOf(`<main><h1>Mills</h1>${prose("mills", 25)}<div>${list.join("")}</div></main>`)).toMatch(/number 39$/);
});

test("the name of the site in its banner is not the title of a page that has its own", () => {
  const banner =
    "<header><h1>Mill 2.0 manual</h1><a href=/>The index of all pages</a> <a href=/all>All on one page</a></header>";
  expect(contentOf(`${banner}<main><h2>Wheels</h2>${prose("wheels")}</main>`).markdown()).toMatch(/^## Wheels\n/);
  expect(contentOf(`${banner}<main>${prose("wheels")}</main>`).markdown()).toMatch(/^# Mill 2.0 manual\n/);
});

describe("a product", () => {
  const page = (body) =>
    textOf(`${linkedData({ "@type": "Product", name: "Hand mill", description: `<p>${SENTENCE}</p>` })}
      <main><h1>Hand mill</h1><div>€139.00</div><div class=product-meta>SKU 4711</div>${body}</main>`);

  test("keeps its price and its specifications, and loses its reviews and other products", () => {
    const text =
      page(`<p>${SENTENCE}</p>${cards("sieves", "scoops")}<section><h2>Reviews (2)</h2><div class=rating>5/5</div>${prose("praise")}</section>
      <table><tr><th>Weight<td>4 kg</table>`);
    expect(text).toBe(`Hand mill\n€139.00\nSKU 4711\n${SENTENCE}\nWeight\t4 kg`);
  });

  test("gets the description that only its JSON-LD has", () => {
    expect(page("")).toBe(`Hand mill\n€139.00\nSKU 4711\n${SENTENCE}`);
  });

  const beside = (html) => page(`<p>${SENTENCE}</p>${html}`).split("\n").slice(4).join("\n");
  const panel = (title, text) => `<details><summary>${title}</summary><p>${text}</details>`;

  test.each([
    ["a sentence for another layout", `<div class=small><p class=lead>${SENTENCE}</div>`],
    ["its name for another layout", "<div><h1>Hand mill</h1></div>"],
  ])("loses %s", (_, html) => {
    expect(beside(html)).toBe("");
  });

  test.each([
    [panel("Shipping & Returns", "You may return your order within 30 days of its delivery."), /30 days/],
    ["<div><h2>Our story</h2><p>We began in a barn, with one lathe and a loan.</div>", /one lathe/],
    ["<div><h2>About this seller</h2><p>Millworks has sold mills since 1998.</div>", /since 1998/],
    ["<section><h2>Reviews</h2><p>“The finest flour”, says The Baker.</section>", /finest flour/],
    ["<div class=reviews-summary>4.6 of 5 in 82 reviews</div>", /4.6 of 5/],
    [panel("Warranty", "The stones are covered for ten years, and the crank for two."), /ten years/],
    ["<div><div>Maker:</div><div><a href=/makers/1>Millworks of the valley</a></div></div>", /Maker:\nMillworks/],
    ["<div role=dialog><h2>Measurements</h2><p>Height: 31 cm</div>", /Height: 31 cm/],
    [
      `<div>${["One", "Two"].map((size) => `<div><b>${size}</b><p>It grinds rye, spelt and also hard wheat.</div>`).join("")}</div>`,
      /Two\nIt grinds/,
    ],
  ])("keeps %s", (html, text) => {
    expect(beside(html)).toMatch(text);
  });

  test("keeps the specifications beside a long description", () => {
    const specifications = "<div><b>Body</b><table><tr><th>Weight<td>4 kg<tr><th>Stones<td>Basalt</table></div>";
    const text = textOf(`${linkedData({ "@type": "Product", name: "Hand mill" })}
      <main><div><h1>Hand mill</h1></div><article>${prose("mills", 80)}</article>${specifications}</main>`);
    expect(text).toMatch(/\nBody\nWeight\t4 kg\nStones\tBasalt$/);
  });

  test("keeps the declared price and article number wherever the page shows them, and adds no others", () => {
    const product = linkedData({ "@type": "Product", sku: "HM-4711", offers: { price: "1390.00" } });
    const lines = (html) => textOf(`${product}<main>${html}<h1>Hand mill</h1>${prose("mills")}</main>`).split("\n");
    const shown = "<div class=share><div>No. HM-4711</div></div><div class=toolbar><div>1.390,00&nbsp;€</div></div>";
    expect(
      lines(shown)
        .filter((line) => /\d/.test(line))
        .map((line) => line.replace(/\s/g, " ")),
    ).toEqual(["No. HM-4711", "1.390,00 €"]);
    expect(lines("").slice(2)).toEqual([]);
  });

  test("gets a description that its JSON-LD has in percent-encoding as text", () => {
    const product = linkedData({ "@type": "Product", description: encodeURIComponent(SENTENCE) });
    expect(textOf(`${product}<h1>Hand mill</h1>`)).toBe(`Hand mill\n${SENTENCE}`);
  });
});

test("a thread loses ranks, numbers and quotations of its own posts, and keeps a quotation from elsewhere", () => {
  const post = (name, number, text) =>
    `<article class=message><section class=message-user><h4><a href=/members/${name}>${name}</a></h4><h5>Member</h5></section>
     <div><header><time>May ${number}, 2026</time> <a href=#p${number}>#${number}</a></header><div class=text>${text}</div></div></article>`;
  const posts = [
    post("ann", 1, `It knocks. ${SENTENCE}`),
    post(
      "bob",
      2,
      `<blockquote>ann said: <div>${SENTENCE}</div></blockquote>That is so in most of the mills that I have seen.`,
    ),
    post("eve", 3, "<blockquote>Wedges work loose in the winter, says the ledger.</blockquote>Check those."),
  ];
  expect(textOf(`<h1>Why?</h1><div>${posts.join("")}</div>`).split("\n")).toEqual([
    ...["Why?", "ann", "May 1, 2026", `It knocks. ${SENTENCE}`],
    ...["bob", "May 2, 2026", "That is so in most of the mills that I have seen."],
    ...["eve", "May 3, 2026", "Wedges work loose in the winter, says the ledger.", "Check those."],
  ]);
});

test("each item of a list has its name and its price once", () => {
  const item = (name) => `<li><h3><a href=/${name}>Fine ${name}</a></h3><h3><a href=/${name}>Fine ${name}</a></h3>
    <div>€12.00</div><div>Regular price <s></s> Sale price €12.00</div>`;
  const names = ["sieves", "scoops", "sacks"];
  expect(textOf(`<main><h1>Tools</h1><ul>${names.map(item).join("")}</ul></main>`).split("\n")).toEqual([
    "Tools",
    ...names.flatMap((name) => [`Fine ${name}`, "€12.00"]),
  ]);
});

test("a comment with the role of a heading stays a paragraph", () => {
  const html = "<h1>Mills</h1><div role=heading aria-level=3><p>So do I.</div>";
  expect(contentOf(html).markdown().trim()).toBe("# Mills\n\nSo do I.");
});

test("the title is not that of a dialog", () => {
  const dialog = "<div role=dialog><h1>Subscribe</h1></div>";
  expect(textOf(`<h1>Mills</h1><main>${prose("mills")}${dialog}</main>`)).toMatch(/^Mills\n[^\n]*$/);
});

describe.each([
  ["the single-page rule", (pages) => mainContent(pages[0])],
  [
    "the site rule",
    (pages) => {
      const list = { length: pages.length, url: (at) => pages[at].url, html: (at) => pages[at].html };
      return siteContent(pages[0], undefined, () => new SiteTemplates(list).of("http://h"));
    },
  ],
])("%s", (_, contentOfFirst) => {
  const textWith = (comment) =>
    contentOfFirst(
      ["mills", "barns", "weirs", "ponds", "dykes"].map((name, at) => ({
        url: `http://h/${name}`,
        html: `<nav><a href=/>Home</a> <a href=/issues>Issues</a></nav><main><h1>${name}</h1>${prose(name)}<div>${at ? "" : comment}</div></main>`,
      })),
    ).text();

  test.each(["tw-hidden", "hide"])("drops the Markdown of a comment that the class %s hides", (name) => {
    const shown = "<div><p>See <a href=/m>the manual</a> 🎉<ol><li>Open sluice 2</ol></div>";
    const source = "&lt;!-- Say what you did -->\nSee [the manual](/m) :tada:\n\n1. Open sluice 2";
    expect(textWith(`${shown}<div class="raw ${name}">${source}</div>`)).toMatch(/\nSee the manual 🎉\nOpen sluice 2$/);
  });

  test("keeps a hidden panel that differs from the text before it in a number", () => {
    const panels = `<div>${SENTENCE} It takes 2 hours.</div><div class="tab-pane hidden">${SENTENCE} It takes 3 hours.</div>`;
    expect(textWith(panels)).toMatch(/2 hours.\n.*3 hours.$/);
  });
});

test("a short section beside the title stays, with its heading", () => {
  const name = "git-prune - Prune all unreachable objects from the object database";
  const header = `<div><h1>git-prune(1)</h1><h2>NAME</h2><div><p>${name}</p></div></div>`;
  expect(textOf(`${header}<div>${prose("objects", 200)}</div>`).split("\n", 3)).toEqual(["git-prune(1)", "NAME", name]);
});

test("a line of links that rel declares to be navigation goes, and a sentence with such links stays", () => {
  const [next, up] = ["<a rel=next href=#b>Barns</a>", "<a rel=up href=#top>Top</a>"];
  const sentence = `<p>When the wheel has been drained, go on to ${next} or back to the ${up}.</p>`;
  expect(article(`<p>Next: ${next}, Up: ${up}</p>${sentence}`)).toBe(
    "When the wheel has been drained, go on to Barns or back to the Top.",
  );
});

test("a list of links stays if a sentence introduces it", () => {
  const list = "<ul><li><a href=/a>Draining a wheel</a><li><a href=/b>Oiling a shaft</a></ul>";
  expect(textOf(`<p>${SENTENCE} Read these first:</p>${list}<h2>Mills</h2>${prose("mills", 40)}`)).toContain(
    "Oiling a shaft",
  );
});

describe("a name alone", () => {
  test.each([
    ["a step", "<ol><li>Check the key.<li id=step-user-consent>Ask the user.</ol>", "Ask the user."],
    [
      "a section",
      `<div id=latest-rtt><h3>Samples</h3><p>${SENTENCE}<p>${SENTENCE} Twice.<p>${SENTENCE} Or more.<button>Try</button></div>`,
      "Twice.",
    ],
    ["a paragraph", `<div class=share-prices><p>${SENTENCE}</div>`, SENTENCE],
    [
      "the authors of a reference",
      "<dl><dt>[1]<dd><span class=refAuthor>Ferguson, P.</span>, Filtering</dl>",
      "Ferguson, P., Filtering",
    ],
    [
      "the parameters of a method",
      "<div class=tags><p>Parameters:<ul><li>id (<a href=/s>String</a>) is the name.</ul></div>",
      "is the name.",
    ],
    ["a row", "<table><tr><th>Type<th>Name<tr class=related><td>bool<td>isOpen</table>", "bool\tisOpen"],
    ["a remark", "<aside class=success>Remember to authenticate.</aside>", "Remember to authenticate."],
    ["a phone number", "<div class=widget><a href=tel:+15550100>Call 555 0100</a></div>", "555 0100"],
    ["a speaker", `<div><p>${SENTENCE}<div class=quote__footer><cite>Ann Miller</cite></div></div>`, "Ann Miller"],
    ["a date", "<div class=post-meta>February 19, 2018</div>", "February 19, 2018"],
    [
      "the source of a section",
      `<section><h2>Figures</h2><p>${SENTENCE}<footer>Source: the census</footer></section>`,
      "Source: the census",
    ],
  ])("does not drop %s", (_, html, text) => {
    expect(article(html)).toContain(text);
  });
});

test("a short note in a section stays, without a landmark too", () => {
  const note = "<aside><p>Note: This limits the extension headers to 32 bytes.</aside>";
  expect(textOf(`<h1>Streams</h1><section><h2>States</h2>${prose("streams", 9)}${note}</section>`)).toContain(
    "32 bytes",
  );
});

test("the sections beside the main landmark stay", () => {
  const after = `<h2>References</h2><dl><dt>[A]<dd>${SENTENCE}</dl><h2>Changes</h2><p>None so far.`;
  expect(textOf(`<h1>Spec</h1><main>${prose("mills", 40)}</main>${after}`)).toMatch(/References\n.*None so far/s);
});

test("a title that only a class marks stays", () => {
  const title = "<div class=head><div class=title>Matrix Reference<div><a href=/core>Core</a></div></div></div>";
  expect(textOf(`${title}<div class=contents><h2>Description</h2>${prose("mills", 40)}</div>`)).toMatch(
    /^Matrix Reference/,
  );
});

test("the date and the declaration under a title stay beside a long text", () => {
  const header = "<div><h1>Monitor</h1><div>Posted Aug 9, 2019</div><pre>class Monitor</pre></div>";
  expect(textOf(`<main>${header}<div>${prose("mills", 90)}</div></main>`)).toMatch(
    /^Monitor\nPosted Aug 9, 2019\nclass Monitor/,
  );
});

test("an index under a heading stays", () => {
  expect(textOf("<div><h2>Manual</h2><dl><dt><a href=/a>pull(1)</a><dt><a href=/b>push(1)</a></dl></div>")).toContain(
    "push(1)",
  );
});

describe("a page alone keeps", () => {
  const offer = (name, price) => `<div class="plan ${name}"><div>Buy ${name}</div><div>$${price}</div></div>`;
  const links = ["LLT", "LDLT", "QR"].map((name) => `<li>class <a href=/${name}>${name}Decomposition</a>`).join("");
  test.each([
    [
      "the label of a fold that is a link",
      `<h1>Limits</h1>${prose("limits")}<div><span><a href="javascript:void(0)">Pro edition</a></span><div><p>${SENTENCE}</div></div>`,
      "Pro edition",
    ],
    [
      "an attachment",
      `<h1>Law</h1>${prose("law", 10)}<figure><div><a href=/reading.pdf>Reading list</a></div></figure>`,
      "Reading list",
    ],
    [
      "a linked value in the header's table",
      `<article><header><h1>Law</h1><table><tr><th>Acts<td><a href=/water>The Water Act of 1974</a></table></header><div>${prose("law", 10)}</div></article>`,
      "Water Act",
    ],
    [
      "the title of an article that is no h1",
      `<article><header><h2 class=entry-title>Why mills turn</h2><a href=/all>Everything else about the valley</a></header><div>${prose("mills", 10)}</div></article>`,
      "Why mills turn",
    ],
    [
      "the contents that a page is for",
      `<main><h1>Title 10</h1><nav class=toc><a href=/a>Chapter on public peace</a> <a href=/b>Chapter on minors</a></nav></main>`,
      "Chapter on minors",
    ],
    [
      "a date that links to its post",
      `<article><header><h1>Mills</h1><div><a href=/p><time>May 2, 2024</time></a> By <a href=/ann>Ann</a></div></header><div>${prose("mills", 10)}</div></article>`,
      "May 2, 2024",
    ],
    [
      "the offer that is marked as popular",
      `<h1>Flour</h1>${offer("small", 5)}${offer("popular", 9)}${offer("large", 12)}${prose("flour")}`,
      "Buy popular",
    ],
    [
      "the links that a short sentence introduces",
      `<h1>Solvers</h1>${prose("solvers", 10)}<p>These are the classes that work in place:<ul>${links}</ul>`,
      "LDLTDecomposition",
    ],
    [
      "code before the first heading",
      `<p>Add this line:</p><div><pre>#include mill</pre></div><div><h1>Mills</h1>${prose("mills", 10)}</div>`,
      "#include mill",
    ],
    [
      "a title over sections that have the h1",
      `<div class=header><div class=title>All about flour</div></div><div>${prose("flour")}<h1>Mills</h1>${prose("mills", 10)}</div>`,
      "All about flour",
    ],
    [
      "the name of a product that is no h1",
      `<div><h2 itemprop=name>Rye flour</h2><form><p>Vendor: Mill<p>$2.40</p><input name=count></form></div><div>${prose("flour")}</div>`,
      "Rye flour\nVendor: Mill",
    ],
    [
      "the terms of a reference",
      `<div><h1>Module</h1>${prose("modules", 10)}</div><div><h2>Types</h2><dl><dt id=a><a href=/a>MillOptions</a><dt id=b><a href=/b>WeirOptions</a></dl></div>`,
      "WeirOptions",
    ],
    [
      "code in an aside",
      `<main><h1>Mills</h1>${prose("mills")}<aside><h4><a href=/f>mill.rb</a></h4><pre>grind</pre></aside></main>`,
      "grind",
    ],
    [
      "a fieldset without fields",
      `<main><h1>Mills</h1>${prose("mills", 10)}<fieldset><p>${SENTENCE}</fieldset></main>`,
      SENTENCE,
    ],
  ])("%s", (_, html, text) => {
    expect(textOf(html)).toContain(text);
  });
});
