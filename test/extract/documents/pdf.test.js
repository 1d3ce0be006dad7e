import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { crawl } from "sitetrie";
import { expect, test } from "vitest";
import { contents, markdownParser } from "../../support/content.js";
import { needs } from "../../support/needs.js";
import { query } from "../../support/obstacles.js";
import { asPdf, column, pdf } from "../../support/pdf.js";
import { parseLines, scratch, serve, sitetrie } from "../../support/site.js";

const read = async (body) => (await contents({ "/": asPdf(body) }))["/"];

test("Japanese text is read by one of Adobe's predefined character maps", async () => {
  const system = "/CIDSystemInfo<</Registry(Adobe)/Ordering(Japan1)/Supplement 2>>";
  const descendant = `<</Type/Font/Subtype/CIDFontType0/BaseFont/HeiseiMin-W3${system}/FontDescriptor<</FontName/HeiseiMin-W3/Flags 6>>>>`;
  const fonts = `/Mincho<</Type/Font/Subtype/Type0/BaseFont/HeiseiMin-W3/Encoding/90ms-RKSJ-H/DescendantFonts[${descendant}]>>`;
  const shiftJis = "\x93\xfa\x96\x7b\x8c\xea";
  const { markdown } = await read(pdf([[{ text: shiftJis, y: 500, font: "Mincho" }]], { fonts }));
  expect(markdown).toContain("日本語");
});

test("running headers, footers and page numbers go, and the same words in the text stay", async () => {
  const bodies = ["Boiler manual", "Step 2", "Step 3", "The end"];
  const pages = bodies.map((text, at) => [
    { text: at % 2 ? "Boiler manual" : "Acme Ltd", y: 760 },
    ...column([text], { top: 500 }),
    { text: `Page ${at + 1} of 4`, y: 30 },
  ]);
  const { markdown } = await read(pdf(pages));
  expect(markdown.trim().split("\n\n")).toEqual(bodies.flatMap((text, at) => [`# Page ${at + 1}`, text]));
});

test("a heading at the top of each page stays, although it counts with the pages", async () => {
  const pages = ["Open it.", "Oil it.", "Close it."].map((text, at) => column([`Step ${at + 1}`, "", text]));
  expect((await read(pdf(pages))).text.match(/Step \d/g)).toEqual(["Step 1", "Step 2", "Step 3"]);
});

test("words that a line end split are joined, and real hyphens and numbers are not", async () => {
  const first = ["We re-sign the main-", "tenance form, and re-", "sign on pages 10-", "12 for a well-", "known anti-"];
  const second = ["European in the pre-", "and post-war out-of-", "date style of ther-"];
  const { text } = await read(pdf([column([...first, ...second]), column(["mostats and valves."])]));
  expect(text.replace(/\s+/g, " ").trim()).toBe(
    "Page 1 We re-sign the maintenance form, and re-sign on pages 10-12 for a well-known anti-European in the pre- and " +
      "post-war out-of-date style of thermostats Page 2 and valves.",
  );
});

test("lists, code and tables keep their form, and markup in the text stays text", async () => {
  const hostile = "<script>alert(1)</script> [a](javascript:b) &amp; *c*";
  const page = [
    ...column([hostile, "", "\x95 Open", "\x95 Close", "", "3. Third", "4. Fourth"]),
    { text: "if (a < b) {", y: 560, font: "Code" },
    { text: "stop();", x: 72 + 2 * 6.6, y: 546, font: "Code" },
    ...column(["Part", "Valve"], { top: 500 }).flatMap((cell, at) => [cell, { ...cell, x: 200, text: `${at} kg` }]),
  ];
  const { markdown, text } = await read(pdf([page]));
  expect(text).toContain(hostile);
  expect(markdownParser.render(markdown)).not.toMatch(/<script|<a |<em>/);
  for (const part of ["- Open\n- Close", "3. Third\n4. Fourth", "if (a < b) {\n  stop();", "| Valve | 1 kg |"])
    expect(markdown).toContain(part);
});

test("a table keeps its rows and columns with narrow gaps, empty cells and cells of two lines", async () => {
  const cell = (text, column, y) => ({ text, x: [72, 110, 147][column], y });
  const page = [
    ...[cell("Part", 0, 700), cell("Mass", 1, 700), cell("Note", 2, 700)],
    ...[cell("Valve", 0, 686), cell("12 kg", 1, 686), cell("made of", 2, 686), cell("brass", 2, 673)],
    ...[cell("Pump", 0, 659), cell("sold out", 2, 659)],
    ...[cell("Drain", 0, 645), cell("pipe", 0, 632), cell("10 kg", 1, 645)],
    { text: "Notes", y: 612 },
  ];
  const { markdown } = await read(pdf([page]));
  expect(markdown.replace(/ +/g, " ")).toContain(
    "| Valve | 12 kg | made of brass |\n| Pump | | sold out |\n| Drain pipe | 10 kg | |\n\nNotes",
  );
});

test("a list with hanging numbers, an index and two justified lines are no tables", async () => {
  const line = (y, ...parts) => parts.map(([text, x]) => ({ text, x, y }));
  const page = [
    ...["Open it.", "Oil it.", "Close it."].flatMap((text, at) => line(700 - 14 * at, [`${at + 1}.`, 72], [text, 92])),
    ...[500, 486, 472].flatMap((y) => line(y, ["1901,", 72], ["1907,", 110], ["1909,", 148])),
    ...line(600, ["The valve", 72], ["must be shut before", 130]),
    ...line(586, ["any work", 72], ["on the pump begins.", 126]),
  ];
  const { markdown } = await read(pdf([page]));
  expect(markdown).toContain("1. Open it.\n2. Oil it.\n3. Close it.");
  expect(markdown).toContain("The valve must be shut before any work on");
  expect(markdown).not.toContain("|");
});

test("text from right to left is in the order of reading, with plain letters and its numbers as they are", async () => {
  // The letters A to G draw three Hebrew letters, and four Arabic ones in the shapes that they have within a word.
  const glyphs = "/uni05D0/uni05D1/uni05D2/uniFEDB/uniFE98/uniFE8E/uni0628";
  const widths = `/FirstChar 65/LastChar 71/Widths[${"1000 ".repeat(7)}]`;
  const fonts = `/East<</Type/Font/Subtype/Type1/BaseFont/East${widths}/Encoding<</Differences[65${glyphs}]>>>>`;
  const east = (text, x, y) => ({ text, x, y, font: "East", size: 10 });
  const page = [
    ...[east("CB", 100, 700), { text: "15", x: 123, y: 700 }, east("BA", 138, 700)],
    ...[east("G", 100, 600), east("FED", 110, 600)],
    ...[{ text: "The words", y: 500 }, east("C", 126, 500), { text: "7", x: 139, y: 500 }, east("BA", 148, 500)],
  ];
  expect((await read(pdf([page], { fonts }))).text.split("\n").slice(1)).toEqual([
    "אב 15 בג",
    "كتاب",
    "The words אב 7 ג",
  ]);
});

test("an accent that is drawn before or after its letter joins it, and a heading keeps the signs that its bookmark lacks", async () => {
  const page = [
    ...column(["ignore_missing", "", "Usage"]),
    ...[
      { text: "Du", y: 600 },
      { text: "\xa8sseldorf", x: 82, y: 600 },
    ],
    ...[
      { text: "caf\xb4", y: 500 },
      { text: "e", x: 86, y: 500 },
    ],
  ];
  const { markdown } = await read(
    pdf([page], {
      bookmarks: [
        ["ignoremissing", 1],
        ["Usage", 1],
      ],
    }),
  );
  expect(markdown).toBe("# ignore_missing\n\n# Usage\n\nDüsseldorf\n\ncafé\n");
});

test("headings follow the outline, and each has the anchor of its page", async () => {
  const pages = [["Cover"], ["1 Care", "", "Oil it.", "", "2 Repair", "", "Call us."], ["Sell it."]];
  const bookmarks = Object.entries({ Care: 2, Repair: 2, Disposal: 3 });
  const catalog = "/OpenAction<</S/JavaScript/JS(while\\(1\\);)>>";
  const body = pdf(
    pages.map((lines) => column(lines)),
    { bookmarks, title: "A <b> &amp; B", catalog },
  );
  const { origin } = await serve({ "/": asPdf(body) });
  const db = join(scratch(), "site.db");
  (await crawl(origin, { content: true, db })).close();
  const html = String(gunzipSync(query(db, "SELECT html FROM contents")[0][0]));
  expect(Array.from(html.matchAll(/<h1 id="(.*?)">(.*?)</g), ([, id, name]) => `${id} ${name}`)).toEqual([
    "page=1 Page 1",
    "page=2 1 Care",
    "page=2 2 Repair",
    "page=3 Disposal",
  ]);
  expect(html.match(/Repair/g)).toHaveLength(1);
  expect(query(db, "SELECT title FROM nodes")[0][0]).toBe("A <b> &amp; B");
});

const TASN = "/usr/share/doc/libtasn1-doc/libtasn1.pdf";
const BZIP = "/usr/share/doc/bzip2/manual.pdf.gz";
const withManuals = needs(
  [TASN, BZIP].every(existsSync) && !spawnSync("pdftotext", ["-v"]).error && !spawnSync("qpdf", ["--version"]).error,
  "install Debian's libtasn1-doc, bzip2-doc, poppler-utils and qpdf",
);

const wordsOf = (text) => text.normalize("NFKC").match(/[\p{L}\p{N}]+/gu);
/** The share of the runs of three words in one text that the other has too. */
function shareOf(text, other) {
  const runsOf = (words) => words.slice(2).map((word, at) => `${words[at]} ${words[at + 1]} ${word}`);
  const [runs, known] = [runsOf(wordsOf(text)), new Set(runsOf(wordsOf(other)))];
  return runs.filter((run) => known.has(run)).length / runs.length;
}

withManuals("the manuals of Debian's packages", () => {
  test.each([
    [
      "libtasn1",
      () => readFileSync(TASN),
      /Chapter \d: /,
      ["\n## 2.2 Naming\n", "\n- BIT STRING;\n", "SEQUENCE {\n   id "],
    ],
    ["bzip2", () => gunzipSync(readFileSync(BZIP)), /Miscellanea\n+If you want/, ["\n# Page 8\n"]],
  ])(
    "%s has the words that pdftotext finds, in their order, without its running header",
    async (_, load, header, parts) => {
      const body = load();
      const expected = String(execFileSync("pdftotext", ["-", "-"], { input: body }));
      const { text, markdown } = await read(body);
      expect(shareOf(expected, text)).toBeGreaterThan(0.93);
      expect(shareOf(text, expected)).toBeGreaterThan(0.93);
      expect(expected).toMatch(header);
      expect(text).not.toMatch(header);
      for (const part of parts) expect(markdown).toContain(part);
    },
  );

  test("one that needs a password is named, and one that only restricts changes is read", async () => {
    const locked = (password) =>
      asPdf(execFileSync("qpdf", ["--encrypt", password, "owner", "256", "--", "--pages", ".", "4", "--", TASN, "-"]));
    const { origin } = await serve({ "/": ["/a.pdf", "/b.pdf"], "/a.pdf": locked("secret"), "/b.pdf": locked("") });
    const { code, stdout, stderr } = await sitetrie([origin, "-f", "pages"]);
    expect(code).toBe(0);
    expect(stderr).toContain(`Cannot read ${origin}/a.pdf : it is encrypted`);
    expect(parseLines(stdout).map(({ url }) => url)).toEqual([`${origin}/`, `${origin}/b.pdf`]);
    expect(stdout).toContain("This document describes the Libtasn1 library");
  });
});

test("the cells of a sheet are read by their places, in whatever order they are drawn", async () => {
  const times = ["09:00-09:30", "09:30-10:30", "10:30-11:00", "11:00-12:00"];
  const events = ["Opening", "Keynote", "Coffee break", "Closing"];
  const y = (row) => 600 - 16 * row;
  const cells = [
    ...times.map((text, row) => ({ text, y: y(row) })),
    ...[2, 0, 3, 1].map((row) => ({ text: events[row], x: 250, y: y(row) })),
  ];
  const { markdown } = await read(pdf([cells]));
  for (const [row, time] of times.entries()) expect(markdown).toContain(`| ${time} | ${events[row]} |`);
});
