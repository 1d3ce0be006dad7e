import fc from "fast-check";
import { expect, test } from "vitest";
import { parseHtml } from "../../dist/content/parse.js";
import { parseStandard, parseWellFormed } from "../../dist/content/parse-standard.js";
import { shapeOf } from "../support/trees.js";

/** Lists the characters and the start tags in document order. The two parsers may nest misplaced elements differently. */
function tokensOf(node) {
  if (typeof node === "string") return [...node];
  const inner = node.children.flatMap(tokensOf);
  if (["#document", "html", "head", "body"].includes(node.name)) return inner;
  return [`<${node.name} id=${node.attribute("id")}>`, ...inner];
}

const PIECES = [
  ..."<>/=\"'&;!-? \n\rx",
  ...["<span", "<DIV", "</span>", "</div", "<img ", " id", " ID=", "<!--", "-->", "--!>", "<!", "</", "<?"],
  ...["&amp", "&amp;", "&#x41;", "&notit;", "<style>", "</style", "<title>", "</title>", "<xmp>", "</xmp>"],
];

test("the parser for content splits a page into the same tags and text as parse5", () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...PIECES), { maxLength: 14, size: "max" }), (pieces) => {
      const html = `x${pieces.join("")}x`;
      expect(tokensOf(parseHtml(html).root)).toEqual(tokensOf(parseStandard(html).root));
    }),
    { seed: 14, numRuns: 10_000 },
  );
});

const TAGS =
  `html head body title script noscript template div p span a b ul li dl dt dd h1 h2 form button select option optgroup
  table caption colgroup col thead tbody tr td svg path desc math mi br hr input meta object ruby rt dialog x-y`.split(
    /\s+/,
  );

test("the tree for selectors is that of parse5, unless it leaves the page to parse5", () => {
  const tags = TAGS.flatMap((name) => [`<${name}>`, `<${name} id=a/>`, `<${name} />`, `</${name}>`]);
  const common = ["x", " ", "<table><tr><td>", "<template shadowrootmode=open>", "</template>", "<![CDATA[a>b]]>"];
  const piece = fc.oneof({ arbitrary: fc.constantFrom(...tags), weight: 4 }, fc.constantFrom(...common));
  let built = 0;
  fc.assert(
    fc.property(
      fc.constantFrom("", "<!doctype html>"),
      fc.array(piece, { maxLength: 12, size: "max" }),
      (start, pieces) => {
        const html = start + pieces.join("");
        const fast = parseWellFormed(html);
        if (fast) expect(shapeOf(fast.root)).toBe(shapeOf(parseStandard(html).root));
        if (fast) built++;
      },
    ),
    { seed: 28, numRuns: 10_000 },
  );
  expect(built).toBeGreaterThan(3000);
});
