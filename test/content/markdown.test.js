import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { contents, markdownParser, pageOf } from "../support/content.js";

async function markdownOf(html) {
  const { page, origin } = await pageOf(`<main>${html}</main>`, { contentSelector: "main" });
  return page.markdown().replaceAll(origin, "http://h").trimEnd();
}

const escapeHtml = (text) => markdownParser.utils.escapeHtml(text);

test.each([
  ["headings", "<h1>One</h1><h3>C#<a class=headerlink href=#x>¶</a></h3>", "# One\n\n### C\\#"],
  ["emphasis", "<p>a <b>bold </b>and <i>slanted</i> <del>old</del>", "a **bold** and *slanted* ~~old~~"],
  ["inline code", "<p><code>a`b</code>", "``a`b``"],
  ["lists", "<ol start=3><li>a<ul><li>b<li>c</ul><li>d</ol>", "3. a\n   - b\n   - c\n4. d"],
  ["quotes", "<blockquote><p>a<p>b</blockquote>", "> a\n>\n> b"],
  ["definition lists", "<dl><dt>term<dd>meaning</dl>", "**term**\n\nmeaning"],
  ["links", '<a href="../x?a=1#top">to x</a>', "[to x](http://h/x?a=1#top)"],
  ["a base URL", '<base href="/other/"><a href="x">x</a>', "[x](http://h/other/x)"],
  ["images", '<img alt="A cat" src="data:," data-src="cat.png">', "![A cat](http://h/dir/cat.png)"],
  ["links that run code", '<a href=" JavaScript:go()">go</a> <img alt="dot" src="data:,x">', "go dot"],
  ["hidden text", '<p>seen<span hidden>a</span><span style="display:none">b</span><script>c</script>', "seen"],
  ["exponents", "2<sup>31</sup>", "2^31"],
  [
    "a code block",
    '<pre><code class="language-py">if a:\n\n\t<b>b</b>  = 1\n</code></pre>',
    "```py\nif a:\n\n\tb  = 1\n```",
  ],
  ["a language on a wrapper", '<div class="highlight-c"><div class=highlight><pre>x</pre></div></div>', "```c\nx\n```"],
  ["a fence in code", "<pre>```\nx\n```</pre>", "````\n```\nx\n```\n````"],
  ["code in a list", "<ul><li><pre>a\n b</pre></ul>", "- ```\n  a\n   b\n  ```"],
  ["line numbers", "<pre><span class=linenos>1</span>a\n<span class=linenos>2</span>b</pre>", "```\na\nb\n```"],
  ["line numbers without a class", '<pre><span style="user-select:none">1</span>a</pre>', "```\na\n```"],
  [
    "task lists",
    "<ul><li><input type=checkbox checked disabled> a<li><input type=checkbox disabled> b",
    "- [x] a\n- [ ] b",
  ],
  [
    "tabs",
    "<div role=tablist><button>A</button><button>B</button></div><div><p role=tabpanel>a<p role=tabpanel hidden>b</div>",
    "**A**\n\na\n\n**B**\n\nb",
  ],
  ["control characters in code", "<pre>\u001b[2J</pre>", "```\n\ufffd[2J\n```"],
])("converts %s", async (_, html, markdown) => {
  expect(await markdownOf(html)).toBe(markdown);
});

describe("a table", () => {
  const cellsOf = (markdown) =>
    [...markdownParser.render(markdown).matchAll(/<tr>(.*?)<\/tr>/gs)].map(([, row]) =>
      [...row.matchAll(/<t[hd]>(.*?)<\/t[hd]>/g)].map(([, cell]) => cell),
    );

  test("keeps its cells in their columns", async () => {
    const html = `<table><tr><th>a<th>b<th>c<tr><td rowspan=2>x|y<td colspan=2><code>p|q</code>
      <tr><td><p>one<p>two<td>&lt;b&gt;</table>`;
    expect(cellsOf(await markdownOf(html))).toEqual([
      ["a", "b", "c"],
      ["x|y", "<code>p|q</code>", "<code>p|q</code>"],
      ["x|y", "one two", "&lt;b&gt;"],
    ]);
  });

  test("with lines of code becomes records, so that the code is intact and each value has its column", async () => {
    expect(await markdownOf("<table><tr><th>a<th>b<th>c<tr><td>x<td><td><pre>1\n 2</pre></table>")).toBe(
      "- **a**: x\n\n  **c**:\n\n  ```\n  1\n   2\n  ```",
    );
  });
});

test("text stays text, whatever syntax it resembles", async () => {
  const pieces = [..."\\`*_~[]()<>#|!&-+=:. a1", "<b>", "&amp;", "1. ", "```", "---", "](x)", "http://a.test"];
  const text = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 8 }).map((parts) => parts.join(""));
  const texts = fc
    .sample(text, { seed: 14, numRuns: 1500 })
    .map((sample) => sample.replace(/ +/g, " ").trim())
    .filter(Boolean);
  for (const tag of ["p", "h2"]) {
    const html = texts.map((sample) => `<${tag}>${escapeHtml(sample)}</${tag}>`);
    expect(
      markdownParser
        .render(await markdownOf(html.join("")))
        // A bare URL may become a link to itself.
        .replace(/<a href="http:[^"]*">(http:.*?)<\/a>/g, "$1")
        .trimEnd()
        .split("\n"),
    ).toEqual(html);
  }
});

test.each([
  ["deep nesting", `${"<div><ul><li><blockquote><b>".repeat(20_000)}end`],
  ["unclosed links", `${"<a href=x><p>word ".repeat(50_000)}end`],
  ["end tags without a start", `${"<i>".repeat(50_000)}${"</u>".repeat(50_000)}end`],
  ["a paragraph of elements", `<p>${"<b>a</b>".repeat(200_000)}<i>end`],
  ["huge spans", `<table>${"<tr><td colspan=1000 rowspan=1000>x".repeat(10_000)}<td>end`],
  ["runs of backticks", `<pre>${"`".repeat(200_000)}</pre><code>${"` ".repeat(100_000)}</code>end`],
  ["many attributes", `<p ${Array.from({ length: 100_000 }, (_, i) => `a${i}`).join(" ")}>end`],
])("a page with %s gives its text, in a bounded size", async (_, html) => {
  for (const contentSelector of [undefined, "body"]) {
    const { "/": page } = await contents({ "/": html }, { contentSelector });
    expect(page.text).toContain("end");
    expect(page.markdown.length).toBeLessThan(10 * html.length);
  }
});
