import fc from "fast-check";
import { expect, test } from "vitest";
import { parseHtml } from "../../dist/content/parse.js";
import { parseStandard } from "../../dist/content/parse-standard.js";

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
