import fc from "fast-check";
import { expect, test } from "vitest";
import { parseHtml } from "../../dist/content/parse/index.js";
import { shapeByParse5, shapeOf } from "../support/trees.js";

function expectAsParse5(piece, maxLength, seed) {
  const isSame = (pieces) => {
    const html = pieces.join("");
    const [ours, theirs] = [shapeOf(parseHtml(html).root), shapeByParse5(html)];
    if (ours !== theirs) expect(ours).toBe(theirs);
  };
  fc.assert(fc.property(fc.array(piece, { maxLength, size: "max" }), isSame), { seed, numRuns: 5000 });
}

test("the parser for content splits a page into the same tags and text as parse5", () => {
  const pieces = [
    ..."<>/=\"'&;!-? \n\r\0x",
    ...["<span", "<DIV", "</span>", "</div", "<img ", " id", " ID=", "<!--", "-->", "--!>", "<!", "</", "<?"],
    ...["&amp", "&amp;", "&#x41;", "&notit;", "<style>", "</style", "<title>", "</title>", "<xmp>", "</xmp>"],
    ...["<script>", "</script>", "<pre>", "<textarea>", "&#10;"],
  ];
  expectAsParse5(fc.constantFrom(...pieces), 14, 14);
});

// `<thead>` and a template in a table are left out, because parse5 departs from the standard on their stray tags.
const TAGS =
  `html head body title script noscript div p span a b i nobr ul li dl dt dd h1 h2 form button select option optgroup
  svg path desc math mi br hr input meta object ruby rt dialog x-y frameset`.split(/\s+/);

test.each([
  ["tables", ["table", "caption", "colgroup", "col", "tbody", "tr", "td"], ["<table><tr><td>", "<table>"]],
  ["templates", ["template"], ["<template shadowrootmode=open>", "</template>"]],
])("misnested tags and %s give the tree of parse5", (_, names, common) => {
  const tags = [...TAGS, ...names].flatMap((name) => [`<${name}>`, `<${name} id=a/>`, `<${name} />`, `</${name}>`]);
  const frequent = fc.constantFrom(
    ...common,
    "x",
    " ",
    "<b>",
    "</b>",
    "<a>",
    "<p>",
    "<!doctype html>",
    "<![CDATA[a>b]]>",
  );
  expectAsParse5(fc.oneof({ arbitrary: fc.constantFrom(...tags), weight: 2 }, frequent), 16, 28);
});

test.each([
  ["unclosed elements", "<div>"],
  ["forms that close around open elements", "<form><div></form>"],
  ["links and forms that close each other", "<a><form><table><a></table>x</form>"],
  ["formatting that is reopened", (at) => `<p><b id=${at}>x`],
  ["formatting that closes around blocks", (at) => `<b id=${at}><i><div>x</b>`],
  ["tables in tables", "<table>x<td>"],
])("a page of %s keeps its text in a tree of bounded depth and size", (_, piece) => {
  const html = Array.from({ length: 5000 }, (_, at) => (typeof piece === "string" ? piece : piece(at))).join("");
  let [deepest, elements, text] = [0, 0, ""];
  const visit = (node, depth) => {
    if (typeof node === "string") text += node;
    else for (const child of node.children) visit(child, depth + 1);
    if (typeof node !== "string") [deepest, elements] = [Math.max(deepest, depth), elements + 1];
  };
  visit(parseHtml(html).root, 0);
  expect(text).toBe(html.replace(/<.*?>/g, ""));
  expect(deepest).toBeLessThan(600);
  expect(elements).toBeLessThan(html.length / 2);
});

test("a tag is never taken for a cached one that looks alike", () => {
  // U+0141 and "A" share their low byte, which is all that the cache hashes.
  const tags = ["A", "\u0141", "A>", "A>B", "A".repeat(300), `${"A".repeat(299)}B`].map(
    (id) => `<br id="${id}">&lt;${id}`,
  );
  const html = tags.flatMap((tag) => [tag, tag, tag]).join("");
  for (const page of [html, html, html.slice(0, 10)]) expect(shapeOf(parseHtml(page).root)).toBe(shapeByParse5(page));
});
