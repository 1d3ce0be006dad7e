// These tests cover what depends on where an element ends: `data-sitetrie-ignore`, and the text of a link.
import { parse } from "parse5";
import { expect, test } from "vitest";
import { wordingAt } from "../../dist/core/page-detail.js";
import { seeded, treeSoup, validPage } from "../support/html.js";
import { read, readByParse5 } from "../support/scanner.js";

const IGNORE = "data-sitetrie-ignore";
const pathsOf = (links) => links.map((url) => new URL(url).pathname);

function wordingOf(html, options) {
  const { detail } = read(html, { detail: true, assets: true, ...options });
  return Array.from({ length: detail.places.length / 4 }, (_, index) => Object.values(wordingAt(detail, index)));
}

test.each([
  "<img @ src=/no><a href=/yes>",
  "<a @=false href=/no><img src=/no></a><a href=/yes>",
  "<div @><div></div><a href=/no></a></div><a href=/yes>",
  "<div @></span></p><a href=/no></a></div><a href=/yes>",
  "<p @><a href=/no></a><section><a href=/yes>",
  "<ul><li @><ul><li><a href=/no></a></ul><a href=/no></a><li><a href=/yes>",
  "<table><tr><td><span @><a href=/no></a><td><a href=/yes>",
  "<section><div @><a href=/no></a></section><a href=/yes>",
  "<b><div @></b><a href=/no></a></div><a href=/yes>",
  "<h2 @><a href=/no></a></h3><a href=/yes>",
  "<a @ href=/no><a href=/yes>",
  "<head @><link href=/no><p><a href=/yes>",
  "<link href=/yes><body @></body><a href=/no>",
  "<style @>@import '/no'</style><style>@import '/yes'</style>",
  "<div @><script></div></script><p style='x:url(/no)'></div><a href=/yes>",
  "<svg><g @ /><g @><use href=/no /></g><use href=/yes />",
  "<svg @><use href=/no /><p><a href=/yes>",
  "<div @><template></div></template><a href=/no></a></div><a href=/yes>",
  "<template shadowrootmode=open><p @><a href=/no></template><a href=/yes>",
  "<frameset><frameset @><frame src=/no></frameset><frame src=/yes>",
])("links are ignored in %s", (template) => {
  const html = template.replace(/ @(?=[ =>])/g, ` ${IGNORE}`);
  for (const options of [{}, { detail: true }, { window: 5 }]) {
    expect(pathsOf(read(html, { assets: true, ...options }).links)).toEqual(["/yes"]);
  }
});

test("an empty XHTML element ignores nothing after it", () => {
  const html = `<div ${IGNORE}="" /><a href="/yes"/>`;
  expect(pathsOf(read(html, { contentType: "application/xhtml+xml" }).links)).toEqual(["/yes"]);
});

const attributeOf = (node, wanted) => node.attrs?.find(({ name }) => name === wanted)?.value;
const textOf = (node) => node.value ?? attributeOf(node, "alt") ?? node.childNodes.map(textOf).join("");
const linksIn = (node) =>
  attributeOf(node, IGNORE) === undefined
    ? [...(attributeOf(node, "href") ? [node] : []), ...(node.childNodes ?? []).flatMap(linksIn)]
    : [];

test("ignores what parse5 puts in the element, and reads its text, with or without optional end tags", () => {
  for (let seed = 0; seed < 3000; seed++) {
    const random = seeded(seed);
    const html = validPage(random);
    const { links, anchors } = readByParse5(html);
    const window = random(2) ? 3 + random(60) : undefined;
    expect(read(html, { window }).links, html).toEqual(links);
    expect(read(html, { window, detail: true }), html).toMatchObject({ links, detail: { anchors } });
    const expected = linksIn(parse(html)).map((node) => [attributeOf(node, "href"), textOf(node).replace(/\s/g, "")]);
    const found = wordingOf(html, { window }).map(([href, text]) => [href, text.replaceAll(" ", "")]);
    expect(found, html).toEqual(expected);
  }
});

test("ignores what parse5 puts in the element, in nested SVG and MathML", () => {
  for (let seed = 0; seed < 3000; seed++) {
    const random = seeded(seed);
    // As HTML, `<use />` would stay open, and so would the ignored element around it.
    const closed = treeSoup(random).replace(/(<use \S+) \/>/g, "$1></use>");
    const html = closed.replace(/<(svg|math|g|mi|desc|foreignObject|div)(?=>)/g, (tag) =>
      random(4) ? tag : `${tag} ${IGNORE}`,
    );
    expect(read(html).links, html).toEqual(readByParse5(html).links);
  }
});

test.each([
  ['<a href="../x?a=1&amp;b#é">\n One &lt;\r\n<b>t</b>wo&#32; </a>after', [["../x?a=1&b#é", "One < two"]]],
  ["<a href=a><h3>Title</h3><p>one<br>two</a>", [["a", "Title one two"]]],
  ["<a href=a>R&<i>copy</i><script>no</script><template>no</template><!--no-->", [["a", "R&copy"]]],
  ["<a href=a><svg><style>no</style><title>Icon</title></svg></a>", [["a", "Icon"]]],
  ["<ul><li><a href=a>one<li>two", [["a", "one"]]],
  ["<area alt=' A &amp; B' href=a>", [["a", "A & B"]]],
  ["<link href=a><p>text", [["a", ""]]],
  ["<meta http-equiv=refresh content='3; URL=\"a#b\"'>", [["a#b", ""]]],
  ["<style>a{x:url( '\\61.png' )}</style>", [["a.png", ""]]],
  [`<a href=a>${"😀".repeat(300)}</a>`, [["a", "😀".repeat(200)]]],
  [`<a href=a>${" ".repeat(9000)}${"&eacute;".repeat(3000)}</a>`, [["a", "é".repeat(200)]]],
  [
    "<a href=a><img srcset='b 1x, c 2x' alt=Logo>Home<a href=''>",
    [
      ["a", "Logo Home"],
      ["b", "Logo"],
      ["c", "Logo"],
      ["", ""],
    ],
  ],
])("the wording of links, case %#", (html, expected) => {
  for (const window of [undefined, 3]) expect(wordingOf(html, { window })).toEqual(expected);
});

test("the text of a link is read in the page's encoding", () => {
  const body = Buffer.from("<a href=a>caf\xe9</a>", "latin1");
  expect(wordingOf(body, { contentType: "text/html" })).toEqual([["a", "café"]]);
});
