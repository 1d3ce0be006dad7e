import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding.js";
import { describe, expect, test } from "vitest";
import { parseHtml } from "../../dist/content/parse/index.js";
import { PAGE, read, readByParse5 } from "../support/scanner.js";
import { shapeByParse5, shapeOf } from "../support/trees.js";

const suites = process.env.SITETRIE_SUITES;
const folder = (...names) => join(suites, "html5lib", ...names);

/** The scanner's results are compared as sets, because tree construction moves and clones elements. */
function expectAsParse5(html, label) {
  expect(shapeOf(parseHtml(html).root), `${label}: ${JSON.stringify(html)}`).toBe(shapeByParse5(html));
  const expected = readByParse5(html);
  for (const window of [undefined, 5]) {
    const found = read(html, { detail: true, window });
    expect(
      [found.links.toSorted(), found.detail.anchors.toSorted(), found.title],
      `${label}: ${JSON.stringify(html)}`,
    ).toEqual([expected.links.toSorted(), expected.anchors.toSorted(), expected.title]);
  }
}

describe.skipIf(!suites)("html5lib", () => {
  // Few inputs hold a link, so a probe shows the state that each one ends in.
  test.each([
    '<a href="/probe">',
    "<style><a href=/probe></style>",
    "<frame src=/frame><![CDATA[><a href=/cdata>]]><a xlink:href=/xlink>",
  ])("tree inputs followed by %s", (probe) => {
    const rows = JSON.parse(readFileSync(folder("tree-inputs.json"), "utf8"));
    expect(rows.length).toBeGreaterThan(1700);
    // parse5 still drops most elements inside a `<select>`, which the standard now keeps.
    for (const { id, data } of rows) if (!/<select/i.test(data)) expectAsParse5(data + probe, id);
  });

  test("tokenizer inputs, as markup and as values", () => {
    const rows = readdirSync(folder("tokenizer")).flatMap(
      (name) => JSON.parse(readFileSync(folder("tokenizer", name), "utf8")).tests,
    );
    expect(rows.length).toBeGreaterThan(1100);
    for (const { description, input, doubleEscaped, lastStartTag } of rows) {
      const text = (
        doubleEscaped
          ? input.replace(/\\u(\w{4})/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)))
          : input
      ).toWellFormed();
      const opened = lastStartTag ? `<${lastStartTag}>` : "";
      // Renaming an attribute to `id` makes its value visible.
      for (const markup of [text, text.replace(/(?<=<\w+\s+)\w+/, "id")])
        expectAsParse5(`${opened}${markup}<a href=/probe>`, description);
      for (const quote of ['"', "'", ""])
        expectAsParse5(`<a id=${quote}${text}${quote}><a href=${quote}/${text}${quote}>`, description);
      for (const name of ["title", "script"]) expectAsParse5(`<${name}>${text}</${name}><a href=/probe>`, description);
    }
  });

  test("encodings", () => {
    const rows = readdirSync(folder("encoding")).flatMap((name) => [
      ...readFileSync(folder("encoding", name), "latin1").matchAll(/#data\n(.*?)\n#encoding\n(\S+)/gs),
    ]);
    expect(rows).toHaveLength(82);
    for (const [, data, encoding] of rows) {
      // The probe goes first, where no unclosed tag hides it, but after a byte order mark.
      const body = Buffer.from(data.replace(/^(\xEF\xBB\xBF)?/, "$1<a href=/\xB1\xE6>"), "latin1");
      const path = legacyHookDecode(Uint8Array.of(0x2f, 0xb1, 0xe6), encoding);
      expect(read(body, { contentType: "text/html" }).links[0], data.slice(0, 200)).toBe(new URL(path, PAGE).href);
    }
  });
});
