// Which hidden texts are folded parts of the content, and which are not.
import { expect, test } from "vitest";
import { mainContent } from "../../dist/content/index.js";

const markdownOf = (html) =>
  mainContent({ url: "http://h/", html: `<main>${html}</main>` })
    .markdown()
    .trimEnd();
const NONE = 'style="display:none"';

test.each([
  [
    "a block that a handler names",
    `<p><a href="javascript:fold('hours')">Opening hours</a></p><div id=hours ${NONE}>From 9 to 17.</div>`,
    "**Opening hours**\n\nFrom 9 to 17.",
  ],
  [
    "a block after a line that runs a script",
    `<div onclick="fold(this)">Diagram:</div><div></div><div ${NONE}><img src=/d.png alt=Graph></div><p>Next.`,
    "Diagram:\n\n![Graph](http://h/d.png)\n\nNext.",
  ],
  [
    "the rest of a paragraph",
    `<p>The first part<span ${NONE}> costs 30 dollars.</span></p><button>Read more</button>`,
    "The first part costs 30 dollars.",
  ],
  [
    "a short page that a script reveals",
    `<div ${NONE}><h1>Rye</h1><p>It is ground every day.</div>`,
    "# Rye\n\nIt is ground every day.",
  ],
  [
    "a block that fades in",
    '<p>Rye is ground every day.<div class="wow" style="visibility:hidden">At nine.</div>',
    "Rye is ground every day.\n\nAt nine.",
  ],
  ["a spoiler", `<div><b>Spoiler:</b></div><div><div ${NONE}>It is 42.</div></div>`, "**Spoiler:**\n\nIt is 42."],
  [
    "the only text of each term",
    `<dl><dt>Fee<dd ${NONE}>0 EUR<dt>Open<dd ${NONE}>Daily</dl>`,
    "**Fee**\n\n0 EUR\n\n**Open**\n\nDaily",
  ],
  [
    "the only text of each heading, and that of the last",
    `<h3>Post</h3><div ${NONE}>3 days</div><h3>Returns</h3><div ${NONE}>30 days</div><p>Ask us.`,
    "### Post\n\n3 days\n\n### Returns\n\n30 days\n\nAsk us.",
  ],
  [
    "another version of an example",
    `<div data-lang=py><pre>run()</pre></div><div data-lang=js ${NONE}><pre>go()</pre></div>`,
    "```py\nrun()\n```\n\n```js\ngo()\n```",
  ],
  [
    "the list from which a custom element makes tabs",
    `<docs-tabs><dl ${NONE}><dt>Console<dd>Open it.<dt>CLI<dd>Run it.</dl></docs-tabs>`,
    "**Console**\n\nOpen it.\n\n**CLI**\n\nRun it.",
  ],
  [
    "the title that a custom element draws",
    '<ui-fold header="Step 1: Add a role"><p>Do it.</p></ui-fold>',
    "**Step 1: Add a role**\n\nDo it.",
  ],
  [
    "the labels of tabs that need no script",
    "<div><input type=radio id=a><label for=a>pip</label><div class=tab-content>One</div><input type=radio id=b><label for=b>conda</label><div class=tab-content>Two</div></div>",
    "**pip**\n\nOne\n\n**conda**\n\nTwo",
  ],
])("%s is content", (_, html, expected) => {
  expect(markdownOf(html)).toBe(expected);
});

test.each([
  ["a block beside a heading's own text", `<h2>Rye</h2><p ${NONE}>Draft</p><p>Ground daily.`],
  ["a message under a heading", `<p>Ground daily.<div><h2>Order</h2><div class=error ${NONE}>Draft</div></div>`],
  ["a block under the title", `<div><h1>Rye</h1><p ${NONE}>Draft</p></div><p>Ground daily.`],
  [
    "a form that a link opens",
    `<p>Ground daily. <a onclick="open('f')">Reply</a></p><div id=f ${NONE}>Draft<input></div>`,
  ],
  [
    "a notice with a button",
    `<p onclick="open('n')">Ground daily.</p><div id=n ${NONE}>Draft <button>OK</button></div>`,
  ],
])("%s stays hidden", (_, html) => {
  expect(markdownOf(html)).toContain("Ground daily.");
  expect(markdownOf(html)).not.toContain("Draft");
});

test("the same code in a second theme is written once", () => {
  expect(markdownOf(`<div><pre>run()</pre></div><div ${NONE}><pre>run()</pre></div>`)).toBe("```\nrun()\n```");
});
