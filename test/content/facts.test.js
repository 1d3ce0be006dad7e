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
      "the letters of a font of symbols",
      '<p>5 <span style="font-family:Symbol">m</span>g, <font face="Symbol">a £</font> 0.05 <span style="font-family:Wingdings">&#xf0fc;</span> <font face=Symbol>pasted word</font>',
      "5 μg, α ≤ 0.05 ✓ pasted word",
    ],
    [
      "spans that stand for paragraphs",
      "<span data-as=p>Up to 10</span><span data-as=p>20 more</span>",
      "Up to 10\n\n20 more",
    ],
    ["numbers around an icon", "<p><span>3</span><svg></svg><span>4</span>", "3 4"],
    ["the label of a row of stars", '<p>Rye <span class=stars title="4.5 out of 5"></span>', "Rye 4.5 out of 5"],
    [
      "the state of a task",
      "<ul class=to-do-list><li><div class='checkbox checkbox-on'></div>Sow<li data-checked=false>Reap<li><input type=checkbox checked>Mill</ul>",
      "- [x] Sow\n- [ ] Reap\n- [x] Mill",
    ],
    [
      "output that counts up",
      `<pre>${["200", "201", "202", "done"].map((line) => `<span class=line><span>${line}</span></span>`).join("\n")}</pre>`,
      "```\n200\n201\n202\ndone\n```",
    ],
    ["a callout in code", "<pre>ls \\<i class=conum data-value=1></i><b>(1)</b>\n  -l</pre>", "```\nls \\\n  -l\n```"],
    [
      "a plot in code",
      "<pre>plot(x)\n<img src=/p.png alt=Plot width=700></pre>",
      "```\nplot(x)\n```\n\n![Plot](http://h/p.png)",
    ],
    [
      "a warning beside code",
      '<div><a href=# title="This example panics">ⓘ</a><pre class=rust>f()</pre></div>',
      '```rust title="This example panics"\nf()\n```',
    ],
    [
      "a text area that cannot be edited, unless it holds a key",
      "<textarea readonly>listen 80;\nroot /srv;</textarea><textarea readonly name=api_key>abc</textarea><textarea>Type here</textarea>",
      "```\nlisten 80;\nroot /srv;\n```",
    ],
    [
      "numbers on several lines of a cell",
      "<table><tr><th>Size<th>Price<tr><td>S<br>M<td>10<br>200</table>",
      "| Size | Price |\n| --- | --- |\n| S M | 10; 200 |",
    ],
    [
      "a first row in bold",
      "<table><tr><td><b>Plan</b><td><p><b>Price</b><tr><td>Pro<td>9</table>",
      "| **Plan** | **Price** |\n| --- | --- |\n| Pro | 9 |",
    ],
    [
      "three rows of headers",
      "<table><tr><th rowspan=3>Run<th colspan=2>Score<tr><th colspan=2>Dev<tr><th>P<th>R<tr><td>A<td>1<td>2</table>",
      "| Run | Score Dev P | Score Dev R |\n| --- | --- | --- |\n| A | 1 | 2 |",
    ],
    [
      "a version before its heading",
      "<p>Old.<section id=get><span>1.53</span><h4>get()</h4></section><p>Gets.",
      "Old.\n\n#### get()\n\n1.53\n\nGets.",
    ],
    [
      "a badge for each state of a price",
      ["", "price--on-sale", "price--sold-out"]
        .map(
          (state, at) =>
            `<div class="price ${state}">$${at} <span class="badge price__badge-sale">Sale</span> <span class="badge price__badge-sold-out">Sold out</span></div>`,
        )
        .join(""),
      "$0\n\n$1 Sale\n\n$2 Sold out",
    ],
    [
      "variants with prices of their own",
      "<p>€23</p><noscript><select><option>Small - €23<option>Big - €32</select></noscript>",
      "€23\n\n- Small - €23\n- Big - €32",
    ],
    [
      "an admonition whose kind is translated",
      "<div class=tip><table><tr><td rowspan=2><img alt=[Tipp] src=t.png><th>Tipp<tr><td><pre>ls</pre></table></div>",
      "> **Tipp**\n>\n> ```\n> ls\n> ```",
    ],
    [
      "icons that are only named",
      '<ul><li><i class="fa fa-close"></i>Fax<li><span class=material-icons>done</span>Mail<li><ui-icon icon="mdi:check"></ui-icon>Chat</ul>',
      "- ✗ Fax\n- ✓ Mail\n- ✓ Chat",
    ],
    [
      "icons that are only drawn",
      ["M4 13l5 5L20 6", "M5 5l14 14M19 5L5 19", "M5 8l7 7 7-7", "M12 4v16M4 12h16"]
        .map((path, at) => `<ul><li><svg><path d="${path}"/></svg>Plan ${at}</ul><hr>`)
        .join(""),
      "- ✓ Plan 0\n\n***\n\n- ✗ Plan 1\n\n***\n\n- Plan 2\n\n***\n\n- Plan 3\n\n***",
    ],
    [
      "an icon that names a status",
      "<p><code>f()</code><span role=img aria-label=Deprecated></span>",
      "`f()` Deprecated",
    ],
    [
      "counters that a script runs up",
      "<p><span class=counter data-target=1500>0</span> mills, <span class=purecounter data-purecounter-end=7></span> weirs, <span data-value=3>0</span> barns",
      "1500 mills, 7 weirs, 0 barns",
    ],
    [
      "a video that loads on a click",
      "<lite-youtube videoid=a1 playlabel=Intro></lite-youtube>",
      "[Intro](https://www.youtube.com/watch?v=a1)",
    ],
    [
      "folded lines of code",
      "<pre><details><summary>1 collapsed line</summary><div>import a</div></details><div>a()</div></pre>",
      "```\nimport a\na()\n```",
    ],
    ...[
      [
        "a grid whose class counts its columns",
        (rows) => `<div class="grid grid-cols-2">${rows.join("")}</div>`,
        "<div>",
      ],
      [
        "a grid for each row",
        (rows) => `<div>${rows.map((row) => `<div class="grid grid-cols-2">${row}</div>`).join("")}</div>`,
        "<div>",
      ],
      [
        "boxes that are named as a table",
        (rows) => `<div class=table>${rows.map((row) => `<div class=table-row>${row}</div>`).join("")}</div>`,
        "<div class=table-cell>",
      ],
    ].map(([name, wrap, cell]) => [
      name,
      wrap(
        [
          ["Plan", "Seats"],
          ["Pro", ""],
          ["Max", "50"],
        ].map((row) => row.map((text) => `${cell}${text}</div>`).join("")),
      ),
      "|  |  |\n| --- | --- |\n| Plan | Seats |\n| Pro |  |\n| Max | 50 |",
    ]),
    [
      "words of which a script picks one",
      "<p>Hold <span><span hidden>Command</span><span hidden>Ctrl</span></span> down.",
      "Hold Command / Ctrl down.",
    ],
    ["the numbers of a pager", "<p>Page <span>1</span><a href=/2>2</a>", "Page 1 [2](http://h/2)"],
    ["a raised link, which is no footnote", "<p>Strict <a href=/law><sup>1</sup></a>", "Strict [\\^1](http://h/law)"],
    [
      "ticks that are images, and a spacer",
      "<table><tr><th>Feature<th>Free<th>Pro<tr><td>Scan<td><img src=/spacer.gif><td><img src=/checked.svg alt=''></table>",
      "| Feature | Free | Pro |\n| --- | --- | --- |\n| Scan |  | ✓ |",
    ],
    [
      "a row of words above a row of numbers",
      "<table><tr><td>Move<td>Hit<td>Block<tr><td>Jab<td>10<td>+1</table>",
      "| Move | Hit | Block |\n| --- | --- | --- |\n| Jab | 10 | +1 |",
    ],
    [
      "a comparison that is made of boxes",
      `<div>${[
        ["Plan", "Basic", "Plus"],
        ["Sync", "-", "<i class='fa fa-check'></i>"],
        ["Seats", "1", "5"],
      ]
        .map(
          ([name, ...cells]) =>
            `<div class=line><div>${name}</div><div>${cells.map((cell) => `<div>${cell}</div>`).join("")}</div></div>`,
        )
        .join("")}</div>`,
      "|  |  |  |\n| --- | --- | --- |\n| Plan | Basic | Plus |\n| Sync | - | ✓ |\n| Seats | 1 | 5 |",
    ],
    [
      "the fields that fill cells",
      "<table><tr><th>Port<th>Mode<tr><td><input value=8080><td><select><option>Off<option selected>On</select></table>",
      "| Port | Mode |\n| --- | --- |\n| 8080 | On |",
    ],
    [
      "formulas that spans draw",
      "<p>2<span class=t-su>n<br></span>, a<span class=t-su>2<br>i</span>, <span class=t-mrad><span>√</span><span>x+y</span></span>, <span class=t-mrad><span>3</span><span>√</span><span>x</span></span></p><div>f(<span class=t-mfrac><table><tr><td>y+1<tr><td>x</table></span>)</div>",
      "2^n, a\\_(i)^2, √(x+y), (x)^(1/3)\n\nf((y+1)/x)",
    ],
    [
      "a row of words in a box",
      "<div class=meta><span>No</span><span>verified</span></div><p><span>Mill</span><span>stone</span>",
      "No verified\n\nMillstone",
    ],
    [
      "cards in a box that is called a callout",
      "<div class=split-callout><h3>Rules</h3><p>26<h3>Topics</h3><p>4</div>",
      "### Rules\n\n26\n\n### Topics\n\n4",
    ],
    [
      "a note inside its raised number",
      "<p>Up to 10<sup class=fn>3<span>64 on Windows</span></sup>.",
      "Up to 10 (3: 64 on Windows).",
    ],
    [
      "notes in a list of definitions",
      "<p>Up to 10 <a class=footnote-reference href=#n id=r>1</a>.<dl class=footnote><dt id=n><a href=#r>1</a><dd><p>Or 64.</dl>",
      "Up to 10 [^1].\n\n[^1]: Or 64.",
    ],
    [
      "a formula before an empty script",
      "<script src=mathjax.js></script><p>Solve \\[x+1\\]<script type=math/tex></script>for x.",
      "Solve\n\n$$x+1$$\n\nfor x.",
    ],
    ["small print in a heading", "<h2><small>Money</small>Currency</h2>", "## Money Currency"],
    ["an icon of a cheque", "<ul><li><i class='fa fa-money-check'></i>Cheque</ul>", "- Cheque"],
    ["the unit of a counter", "<p><span class=counter data-target=4.9 data-suffix=K>0</span> users", "4.9K users"],
    [
      "powers and indices",
      "<p>2<sup>8</sup>5, x<sup>n+1</sup>, 101<sub>2</sub>, Na<sup>+</sup>, 1<sup>st</sup>",
      "2^(8)5, x^(n+1), 101_2, Na^+, 1st",
    ],
    [
      "powers that a style raises",
      '<p>10<span style="vertical-align:super;font-size:smaller">3</span> m, H<span style="vertical-align: sub">2</span>O, 2<span class="superscript">8</span>, 5<span class="sup">2</span> x<span class="subscript">1</span>',
      "10^3 m, H_2O, 2^8, 5^2 x_1",
    ],
    [
      "fractions after a whole number, and cents",
      "<p>1<span class=frac>1⁄2</span>, 3<sup>1</sup>/<sub>4</sub>, $19<sup>.99</sup>",
      "1 1⁄2, 3 1/4, $19.99",
    ],
    [
      "signs that are hidden from screen readers",
      "<p>1<span aria-hidden=true>,</span>000 and 3<span aria-hidden=true>.</span>5 and <span aria-hidden=true>★★★☆☆</span> of 5<span aria-hidden=true>×</span>3 and 1<span aria-hidden=true>–</span>2 <span aria-hidden=true>≤</span> 4",
      "1,000 and 3.5 and ★★★☆☆ of 5×3 and 1–2 ≤ 4",
    ],
    [
      "a price that a style strikes out",
      '<p><span style="text-decoration:line-through">$20</span> $15, <span class=line-through>30</span><span>25</span>',
      "~~$20~~ $15, ~~30~~ 25",
    ],
    [
      "numbers with a badge, a margin or an icon between them",
      "<p>v2<span class=badge>3</span>, 4<span class=ml-1>5</span>, 6<svg></svg>7, <x-n>12</x-n><x-n>34</x-n>",
      "v2 3, 4 5, 6 7, 12 34",
    ],
    [
      "roles, and a quotation",
      '<div role=heading aria-level=3>Kayak</div><p><q>Good</q> <span role=img aria-label="4 of 5 stars"><i class=star></i></span>',
      "### Kayak\n\n“Good” 4 of 5 stars",
    ],
    ["line breaks that a style keeps", '<div style="white-space:pre-wrap">Room 1\n2 beds</div>', "Room 1\\\n2 beds"],
    ["the labels of a chart", "<svg><defs><text>x</text></defs><text>Sales</text><text>42</text></svg>", "Sales; 42"],
    [
      "lists that count in letters",
      "<ol type=a><li>x<li><p>y</ol><p>See (b).<ol type=I start=4><li>z</ol>",
      "- a. x\n- b. y\n\nSee (b).\n\n- IV. z",
    ],
    [
      "a word that is a button, and a button in a heading",
      "<h2>Rules<button>Copy link</button></h2><p>Find the <span><button>longest</button></span> run.",
      "## Rules\n\nFind the longest run.",
    ],
    [
      "a heading that links to its own page",
      '<h2><a href="./">Log</a></h2><p>Text<h2><a href="other">Other</a></h2><p>More',
      "## Log\n\nText\n\n## [Other](http://h/other)\n\nMore",
    ],
    [
      "a lazy image with an attribute of its own",
      '<img src="data:," data-loader="b.png" alt=B>',
      "![B](http://h/b.png)",
    ],
    [
      "scripts of TeX with words between them",
      '<p><script type="math/tex">a</script> and <script type="math/tex">b</script>',
      "$a$ and $b$",
    ],
    [
      "pictures of formulas",
      '<p><img class=formulaInl alt="$ x^2 $" src=a.png>, <img alt="\\frac{1}{2}" src=b.png>, <img class=math alt="The area" src=c.png>',
      "$x^2$, $\\frac{1}{2}$, ![The area](http://h/c.png)",
    ],
    [
      "TeX without delimiters",
      '<p><span class=math>a_1</span>, <span class=math-inline data-math="\\pi">π</span>',
      "$a_1$, $\\pi$",
    ],
    [
      "TeX whose typesetter is not named",
      "<p>Let \\(a_1 \\le 2\\) and $b_2$ cost $5 or $6",
      "Let $a_1 \\le 2$ and $b_2$ cost \\$5 or \\$6",
    ],
    [
      "a path and a pattern, which are no TeX",
      "<p>Set $a to C:\\int and match \\(x\\)",
      "Set $a to C:\\\\int and match \\\\(x\\\\)",
    ],
    [
      "an environment, and TeX across a line break",
      '<script src="mathjax.js"></script><p>\\begin{align} a_1 &amp;= 2 \\\\ b_1 &amp;= 3 \\end{align}</p><p>$$a_1<br>+ b_2$$</p>',
      "$$\\begin{align} a_1 &= 2 \\\\ b_1 &= 3 \\end{align}$$\n\n$$a_1 + b_2$$",
    ],
    ["MathML with a prefix", "<p><m:math><m:msup><m:mn>2</m:mn><m:mn>8</m:mn></m:msup></m:math>", "$2^{8}$"],
    [
      "a table that aligns an equation",
      '<table class=equation><tr><td><td><math display=block alttext="a=1"></math><td>(4)</table>',
      "$$a=1$$\n\n(4)",
    ],
    [
      "MathJax's drawing in HTML",
      "<p><mjx-container><mjx-math><mjx-msubsup><mjx-mi><mjx-c class=mjx-c1D465></mjx-c></mjx-mi><mjx-script><mjx-mn><mjx-c class=mjx-c32></mjx-c></mjx-mn><mjx-mn><mjx-c class=mjx-c31></mjx-c></mjx-mn></mjx-script></mjx-msubsup></mjx-math></mjx-container>",
      "$x_{1}^{2}$",
    ],
    [
      "MathJax's drawing in SVG",
      '<p><mjx-container><svg><g data-mml-node=math><g data-mml-node=mfrac><g data-mml-node=mn><use data-c="31"/></g><g data-mml-node=mn><use data-c="32"/></g><rect/></g></g></svg></mjx-container>',
      "$\\frac{1}{2}$",
    ],
    [
      "code in lines without a pre",
      "<div class=fragment><div class=line>if (a)</div>\n<div class=line> </div><div class=line>  b_1;</div><div id=tip>About b</div></div>",
      "```\nif (a)\n\n  b_1;\n```",
    ],
    ["a poem in lines", "<div class=stanza><div class=line>Row,</div><div class=line>row.</div></div>", "Row,\n\nrow."],
    [
      "code that a style makes a block",
      '<code style="display:block;white-space:pre">a = 1\n  b = 2</code><div class=highlight><code class="language-py">if a:\n    b</code></div>',
      "```\na = 1\n  b = 2\n```\n\n```py\nif a:\n    b\n```",
    ],
    ["line numbers that are links", "<pre><a href=#1>1</a>a\n<a href=#2>2</a>5 + b</pre>", "```\na\n5 + b\n```"],
    [
      "line numbers beside boxes",
      "<pre><div><span>1</span><div>a</div></div><div><span>2</span><div>b</div></div></pre>",
      "```\na\nb\n```",
    ],
    [
      "rows of data that count up",
      "<pre><span class=m>1</span>,Ann\n<span class=m>2</span>,Bo</pre>",
      "```\n1,Ann\n2,Bo\n```",
    ],
    [
      "a bar inside a block",
      "<pre><div><span>Bash</span><button>Copy</button></div><div>ls</div></pre>",
      "```bash\nls\n```",
    ],
    [
      "a blank line among items",
      "<pre><ol class=linenums><li class=L0>a</li><li class=L1></li><li>  b</li></ol></pre>",
      "```\na\n\n  b\n```",
    ],
    [
      "admonitions that name their kind in other places",
      '<div class="hint hint-danger">Hot</div><div class=callout data-type=tip>Blow</div><dl class="section warning"><dt>Warning<dd>Wet</dl>',
      "> **Danger**\n>\n> Hot\n\n> **Tip**\n>\n> Blow\n\n> **Warning**\n>\n> Wet",
    ],
    [
      "a callout with a title",
      '<div class="callout callout-warning callout-titled"><div class=callout-header>Oven</div><div class=callout-body>Hot</div></div>',
      "> **Warning: Oven**\n>\n> Hot",
    ],
    [
      "tabs of which only the selected one has a panel",
      "<div><div role=tablist><button role=tab aria-controls=p1>npm</button><button role=tab aria-controls=p2 aria-selected=true>yarn</button></div><div role=tabpanel id=p2>yarn add</div></div>",
      "**yarn**\n\nyarn add",
    ],
    [
      "panels in another order than their tabs",
      "<div><div role=tablist><button role=tab id=t1>npm</button><button role=tab id=t2>yarn</button></div><div role=tabpanel aria-labelledby=t2>yarn add</div><div role=tabpanel aria-labelledby=t1 hidden>npm i</div></div>",
      "**yarn**\n\nyarn add\n\n**npm**\n\nnpm i",
    ],
    ["a panel that carries its label", "<div class=tab-pane data-title=Linux>apt</div>", "**Linux**\n\napt"],
    [
      "references that are not raised",
      '<p>In 2020<a href="#n1">1</a> and 2021<a class=footnote-anchor href="#footnote-2" id=footnote-anchor-2>2</a><div class=footnote><a id=footnote-2 href="#footnote-anchor-2" class=footnote-number>2</a><div class=footnote-content><p>Note two</div></div>',
      "In 2020[\\[1\\]](http://h/#n1) and 2021[^2]\n\n[^2]: Note two",
    ],
    [
      "a footnote whose number has brackets and a full stop",
      '<p>Kayaks float<sup class=footnote>[<a id=_footnoteref_1 class=footnote href="#_footnotedef_1">1</a>]</sup><div id=footnotes><div class=footnote id=_footnotedef_1><a href="#_footnoteref_1">1</a>. Note</div></div>',
      "Kayaks float[^1]\n\n[^1]: Note",
    ],
    [
      "a note and a tooltip inside their sentence",
      "<p>It has 6<span class=sidenote><sup>1</sup>8 in Rome</span> <dfn>gates</dfn><span class=tooltip>Large doors</span>.",
      "It has 6 (1: 8 in Rome) gates (Large doors).",
    ],
    [
      "the foot of a table before its body",
      "<table><tfoot><tr><td>Total<td>3</tfoot><thead><tr><th>a<th>b</thead><tbody><tr><td>x<td>3</table>",
      "| a | b |\n| --- | --- |\n| x | 3 |\n| Total | 3 |",
    ],
    [
      "a span that ends with its group of rows",
      "<table><tbody><tr><th>a<th>b<tr><td rowspan=0>x<td>1<tr><td>2<tbody><tr><td>y<td>3</table>",
      "| a | b |\n| --- | --- |\n| x | 1 |\n| x | 2 |\n| y | 3 |",
    ],
    [
      "ordinals, and the same letters as a power",
      "<p>21<sup>st</sup>, n<sup>th</sup>, e<sup>st</sup>",
      "21st, nth, e^st",
    ],
    [
      "a number that a word processor has cut",
      "<p>In <span lang=en>20</span><span lang=en>24</span> it was <span>45%</span><span>55%</span>",
      "In 2024 it was 45% 55%",
    ],
    ["a value in bold before small print", "<p><b>10</b><small>20 reviews</small>", "**10** 20 reviews"],
    ["the number of a section", "<h2><span class=section-number>2.1</span>3D models</h2>", "## 2.1 3D models"],
    [
      "ticks and crosses in a list",
      '<ul><li><svg class=icon-check></svg><p>Backups<li><i class="fa fa-times"></i> Audit log<li><i class=no-wrap></i>Export</ul>',
      "- ✓ Backups\n- ✗ Audit log\n- Export",
    ],
    [
      "a tick that is a sprite",
      '<table><tr><th>A<th>B<tr><td><svg><use href="i.svg#check"/></svg><td class=no></table>',
      "| A | B |\n| --- | --- |\n| ✓ | ✗ |",
    ],
    ["a list that has its own numbers", '<ol style="list-style:none"><li>(3) Pay</ol>', "- (3) Pay"],
    [
      "MathML that is described in words",
      '<p><math alttext="x squared"><msup><mi>x</mi><mn>2</mn></msup></math>',
      "$x^{2}$",
    ],
    [
      "MathML in a script, after its preview",
      '<p><span class=MathJax_Preview>four</span>\n<script type="math/mml"><math><mn>4</mn></math></script>',
      "$4$",
    ],
    [
      "a note in an attribute",
      '<p>Kayaks<a class=footnote-ref data-bs-content="<p>Not 42.</p>"><sup>1</sup></a> float.',
      "Kayaks (Not 42.) float.",
    ],
    [
      "a bare language, and a tooltip in code",
      "<pre class=rust>x<span class=tooltiptext>: u8</span></pre>",
      "```rust\nx\n```",
    ],
    [
      "a diagram that has been drawn",
      "<pre class=mermaid><svg><text>Start</text><text>End</text></svg></pre>",
      "Start; End",
    ],
    ["a closed dialog", "<div role=dialog aria-hidden=true><h1>Subscribe</h1></div><p>Kayaks float.", "Kayaks float."],
    [
      "a callout whose icon is its kind",
      "<div class=callout><div>⚠️</div><p>Hot</div>",
      "> **Warning**\n>\n> ⚠️\n>\n> Hot",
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
    [
      "lists that Markdown cannot count",
      '<ol start=-1><li>a<li>b</ol><ol><li type=A>c<li type=__proto__>d</ol><ul style="list-style:upper-roman"><li>e<li>f</ul>',
      "- \\-1. a\n- 0\\. b\n\n* A. c\n* 2\\. d\n\n- I. e\n- II. f",
    ],
    [
      "items in a box or a link, and a list beside its item",
      "<ol start=4><div><li>a<li>b</div><a href=/c><li>c</li></a><li hidden>x<li>d</li>\n<ol><li>e</ol></ol>",
      "4. a\n5. b\n6. [c](http://h/c)\n7. d\n   1. e",
    ],
    [
      "lists in cells",
      "<table><tr><th>a<th>b<tr><td><ol><li>Stop<li>Wait</ol><td><ul><li>New York<li>Los Angeles</ul></table>",
      "| a | b |\n| --- | --- |\n| 1. Stop 2. Wait | • New York • Los Angeles |",
    ],
    [
      "a hidden cell, which fills no column, and an invisible one, which does",
      '<table><tr><th>a<th>b<tr><td>1<td hidden>9<td>2<tr><td style="visibility:hidden">9<td>3</table>',
      "| a | b |\n| --- | --- |\n| 1 | 2 |\n|  | 3 |",
    ],
    [
      "deletions that touch other text",
      "<p><del>20€</del>15€, x<del>(a)</del>y, <code><del>1</del>2</code>",
      "~~20€~~ 15€, x ~~(a)~~ y, ~~`1`~~`2`",
    ],
    [
      "text that is shifted by a length, floated or overlined",
      '<p>10<span style="position:relative;top:-4pt;font-size:8pt">3</span> x<span style="font-size:70%;vertical-align:-2px">1</span> <span style="position:relative;top:1px">up</span> <span style="float:right">12</span>34 0.<span style="text-decoration:overline">3</span>',
      "10^3 x_1 up 12 34 0.3\u0305",
    ],
    ["soft hyphens", "<p>hy&shy;phen <code>a&shy;b</code>", "hyphen `ab`"],
    [
      "a field that only shows a value, unless that is a key",
      '<p>Run <input readonly value="npm i a"> <input value=typed> <input readonly name=api_key value=k> <input readonly value=a1b2c3d4e5f6a7b8c9>',
      "Run npm i a",
    ],
    [
      "addresses that Cloudflare protects",
      `<pre>npm i <a href="/cdn-cgi/l/email-protection" data-cfemail="1a7b5a2b3428">[email&#160;protected]</a></pre>
       <a href="/cdn-cgi/l/email-protection#1a7b5a78347975">Mail</a><script src="/cdn-cgi/scripts/1/email-decode.min.js"></script>`,
      "```\nnpm i a@1.2\n```\n\n[Mail](mailto:a@b.co)",
    ],
    ["one state of an action in MathML", "<p><math><maction><mn>1</mn><mn>2</mn></maction></math>", "$1$"],
    [
      "classes that a style sheet in the page explains, and numbers that a word processor cut up",
      `<style>.c1,.x{vertical-align:super}.c3{color:red;text-decoration:line-through}.c0 b{vertical-align:sub}</style>
       <p><span class=c0>10</span><span class="c2 c1">3</span> <span class=c3>old</span> <span class=c0>20</span><span class=c2>24</span>`,
      "10^3 ~~old~~ 2024",
    ],
    [
      "prices that end in their currency",
      "<p><span class=price-old>20 €</span><span class=price-new>15 €</span>, <span class=a>9 €</span><span class=b>8 €</span>, <span>$</span><span>70</span>",
      "~~20 €~~ 15 €, 9 € 8 €, $70",
    ],
    [
      "values that a script fills in",
      "<p><span data-to-value=1500>0</span>+ and <span data-count=9>7</span> since <time datetime=2020-01-02></time>",
      "1500+ and 7 since 2020-01-02",
    ],
    [
      "marked lines of code without line breaks",
      "<pre><span class=highlight-code-line>a()</span><span class=highlight-code-line>b()</span>c()</pre>",
      "```\na()\nb()\nc()\n```",
    ],
    [
      "code whose lines end in <br>",
      "<p><code>a *1*<br>\nb</code></p><div class=my-code>\n if c:<br>\n &nbsp; d\n</div><div class=zip-code>12345<br>Town</div>",
      "```\na *1*\nb\n```\n\n```\nif c:\n  d\n```\n\n12345\\\nTown",
    ],
    [
      "a table that is made of styles",
      "<div style=display:table><div style=display:table-row><div style=display:table-cell></div><div style=display:table-cell>2</div></div></div>",
      "|  |  |\n| --- | --- |\n|  | 2 |",
    ],
    [
      "an index in columns",
      "<table><tr><td><ul><li>a<ul><li>b</ul></ul><td><ul><li>c</ul></table>",
      "- a\n  - b\n\n* c",
    ],
    [
      "buttons that hold a response, an operation or the name of a row",
      `<div><button disabled><b>404</b> <p>No device</p></button></div><div><button><span>delete</span><span>/devices/{id}</span></button></div>
       <table><tr><th>Name<th>Type<tr><td><button><span>battery</span></button><td>object</table>`,
      "**404**\n\n**No device**\n\n**delete /devices/{id}**\n\n| Name | Type |\n| --- | --- |\n| battery | object |",
    ],
    [
      "a listing with a download icon, and JSON in lists",
      `<div class=lstlisting><div><a href=a.txt>⬇</a></div><div class=x-listingline>\n<b>if</b> <i>a</i>\n</div>\n<div class=x-listingline>\n<i>  b[2]</i>\n</div></div>
       <div><code>{<ul><li>"a": 1,<li>"b": 2</ul>}</code></div>`,
      '```\nif a\n  b[2]\n```\n\n```\n{\n"a": 1,\n"b": 2\n}\n```',
    ],
    [
      "named rows around a nested table",
      "<table><tr><td>a<td>1<tr><td>b<td>2<tr><td>c<td><table><tr><th>x<th>y<tr><td>3<td>4</table></table>",
      "- a\n\n  1\n\n- b\n\n  2\n\n- c\n\n  | x | y |\n  | --- | --- |\n  | 3 | 4 |",
    ],
    [
      "panels that name the items of a list",
      `<div class="ulist tabs"><ul><li><p><a id=m></a>Maven<li><p><a id=g></a>Gradle</ul></div>
       <div><div class=tab-pane aria-labelledby=m><p>a</div><div class=tab-pane aria-labelledby=g><p>b</div></div>`,
      "**Maven**\n\na\n\n**Gradle**\n\nb",
    ],
    [
      "tools in a heading, and an item with a bullet of its own",
      `<h2><button><span class=sr-only>Settings</span></button><a href=/s><span class=sr-only>Source</span></a> Enum</h2>
       <ul><li style="list-style-type:none"><span>•</span><p>Text</ul>`,
      "## Enum\n\n- Text",
    ],
    [
      "a number in spans of one color",
      '<p><span style="color:red">24</span><span style="color:red">9/-</span>',
      "249/-",
    ],
    [
      "the fonts of KaTeX's drawing",
      '<p><span class=katex><span class=katex-html aria-hidden=true><span class="mord mathnormal">G</span><span class=mrel>∈</span><span class="mord mathbb">G</span></span></span>',
      "$G∈\\mathbb{G}$",
    ],
    ["the choices of a question", "<p>Is it? <select><option><option>Yes<option>No</select>", "Is it? (Yes / No)"],
    ["a notebook's cell", "<pre>[2]:\n</pre><pre>a[2]</pre>", "```\na[2]\n```"],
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
  const links = ["setup", "call", "caf%C3%A9", "again", "nowhere", "custom"].map(
    (id) => `<p><a href="/guide#${id}">${id}</a>`,
  );
  const guide = `<h1>Guide</h1><section id=setup><h2>Use <code>it</code>!</h2><dl><dt id=call>call()<dd>Calls.</dl></section>
    <a name=café></a><h2>Coffee</h2><h2 id=again>Use it</h2><p>Again.
    </p><x-part id=custom><header><span>3</span><h2>Tea</h2></header><p>Last.</p></x-part>`;
  const [{ origin }, folder] = [await serve({ "/": links.join(""), "/guide": guide }), scratch()];
  await sitetrie([origin, "-f", "markdown", "-o", folder]);
  expect(filesIn(folder)["index.md"].match(/guide\.md[^)]*/g)).toEqual(
    ["#use-it", "#use-it", "#coffee", "#use-it-1", "", "#tea"].map((slug) => `guide.md${slug}`),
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

test("a header over several columns joins the headers below it", () => {
  const table = "<tr><th rowspan=2>Page<th colspan=2>Size<tr><th>10k<th>20k<tr><td>1024<td>1.5<td>1.0";
  expect(markdownOf(`<table>${table}</table>`)).toBe(
    "| Page | Size 10k | Size 20k |\n| --- | --- | --- |\n| 1024 | 1.5 | 1.0 |",
  );
});

test.each(['<?xml version="1.0"?>', ""])(
  "XHTML that starts with '%s' may close any element in its start tag",
  async (prolog) => {
    const html = `${prolog}<html xmlns="http://www.w3.org/1999/xhtml"><head><script src="a.js"/></head>
    <body><h1>Mills</h1><div hidden=""/><p>One <b/>wheel</p><pre><![CDATA[a < b]]></pre></body></html>`;
    const { page } = await pageOf(
      { headers: { "content-type": "application/xhtml+xml" }, body: html },
      { extract: { title: "h1" } },
    );
    expect(page.markdown()).toBe("# Mills\n\nOne wheel\n\n```\na < b\n```\n");
    expect(page.fields).toEqual({ title: "Mills" });
  },
);

test("a frameset links to its frames", () => {
  const html = "<frameset><frame src=/menu title=Menu><frame src=/text title=Text></frameset>";
  expect(contentOf(html).markdown()).toBe("[Menu](http://h/menu) [Text](http://h/text)\n");
});
