// The shortcuts of the Markdown scanner, against slower ways to the same result.
import fc from "fast-check";
import { Tokenizer } from "htmlparser2";
import { expect, test } from "vitest";
import { readHtml } from "../../dist/extract/parsers/markdown/elements.js";
import { scanAnchors, scanMarkdown } from "../../dist/extract/parsers/markdown/scan.js";
import { MAX_NESTING, nestsTooDeeply } from "../../dist/extract/parsers/markdown/tree.js";
import { isPlainUrl, normalizeUrl } from "../../dist/url/identity.js";

const numRuns = 3000;
const textOf = (parts, maxLength = 14) =>
  fc.array(fc.constantFrom(...parts), { maxLength, size: "max" }).map((chosen) => chosen.join(""));

/** Collects the tags, and the text between them. */
function recorder() {
  const events = [];
  return {
    events,
    readsText: true,
    open: (element) => events.push(element),
    close: (name) => events.push({ close: name }),
    text: (text) => events.push((typeof events.at(-1) === "string" ? events.pop() : "") + text),
  };
}

function eventsByHtmlparser2(html) {
  const { events, open, close, text } = recorder();
  const nameAt = (start, end) => html.slice(start, end).toLowerCase();
  let element;
  const last = () => element.attributes.at(-1);
  const callbacks = {
    onopentagname(start, end) {
      element = { name: nameAt(start, end), offset: start - 1, attributes: [] };
    },
    onattribname: (start, end) => element.attributes.push({ name: nameAt(start, end), raw: "", start: end }),
    onattribdata: (start, end) => Object.assign(last(), { raw: html.slice(start, end), start }),
    onopentagend: () => open(element),
    onselfclosingtag: () => open(element) && close(element.name),
    onclosetag: (start, end) => close(nameAt(start, end)),
    // It takes the last character of a tag that has no end for text.
    ontext: (start, end) => start >= 0 && text(html.slice(start, end)),
  };
  const tokenizer = new Tokenizer(
    { decodeEntities: false },
    new Proxy(callbacks, { get: (all, name) => all[name] ?? (() => {}) }),
  );
  tokenizer.write(html);
  tokenizer.end();
  return events;
}

test("HTML in Markdown is read as htmlparser2 reads it", () => {
  const tags = ["<a", "<A ", "</a", "<img ", "<script", "</script", "<TITLE>", "</title>", "<plaintext>", "<style/>"];
  const others = ["<!--", "-->", "--!>", "-", "<![CDATA[", "]]>", "<!", "<?", "</", "<", "<!doctype "];
  const inTags = [">", ">", "/", " ", "\n", "=", '"', "'", "href", "Id=", "x", ' src="a b"', "é"];
  const property = fc.property(textOf([...tags, ...others, ...inTags]), (written) => {
    const [html, handler] = [`${written} end`, recorder()];
    readHtml(html, html, 0, handler);
    expect(handler.events).toEqual(eventsByHtmlparser2(html));
  });
  fc.assert(property, { numRuns });
});

test("a file that is only a target has the anchors and the title of a page", () => {
  const blocks = ["\n", "\n\n", "# ", "> ", "- ", "\n---\n", "\n```\n", "\n| a |\n| - |\n| ", "[^n]: ", "[r]: b.md\n"];
  const inlines = [
    "a",
    "é &amp;",
    "`c`",
    "[l](b.md)",
    "![i](b.png)",
    "[r]",
    "<h2>",
    "</h2>",
    '<a name="n">',
    "</a>",
    "[",
    "](b)",
  ];
  const property = fc.property(textOf([...blocks, ...inlines]), fc.boolean(), (text, isMdx) => {
    const { anchors, title, mdxError } = scanMarkdown(text, isMdx);
    expect(scanAnchors(text, isMdx)).toMatchObject({ anchors, title, mdxError, links: [] });
  });
  fc.assert(property, { numRuns: 1000, seed: 1 });
});

test("deep nesting is noticed wherever its line starts", () => {
  for (let start = 0; start <= MAX_NESTING; start++) {
    const nested = (depth) => nestsTooDeeply(`${"a".repeat(start)}\n${">".repeat(depth)}a`);
    expect([nested(MAX_NESTING), nested(MAX_NESTING + 1)]).toEqual([false, true]);
  }
});

test("a URL that looks plain is normalized", () => {
  const host = textOf(["a", "a", "a.", "1", "0x", ".", "-", "xn--", "B", ":80"], 4);
  const path = textOf(["a", "B", "/", "/", ".", "..", "~@+=,-_", "%7e", "?", "\n"], 5);
  const urls = fc.sample(fc.tuple(host, path), numRuns).map((parts) => `http://${parts.join("/")}`);
  const plain = urls.filter(isPlainUrl);
  expect(plain.length).toBeGreaterThan(10);
  expect(plain.map((url) => normalizeUrl(url))).toEqual(plain);
});
