import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { readConfigFile } from "../../dist/options/files/config.js";
import { readUrlFile } from "../../dist/options/files/urls.js";

const folder = mkdtempSync(join(tmpdir(), "sitetrie-"));
afterAll(() => rmSync(folder, { recursive: true }));

function saved(content) {
  writeFileSync(join(folder, "input"), content);
  return join(folder, "input");
}

async function errorMessage(reading) {
  const error = await reading.catch((thrown) => thrown);
  expect(error.code).toBe("BAD_FILE");
  expect(error.message).not.toContain("hunter");
  return error.message;
}

describe("a file of URLs", () => {
  const [A, B] = ["https://a.test/", "https://a.test/é?x=1,2;3"];

  test.each([
    ["CRLF and a byte order mark", `\ufeff${A}\r\n\r\n${B}\r\n`],
    ["CR alone", `${A}\r${B}`],
    ["UTF-16", Buffer.from(`\ufeff${A}\r\n${B}`, "utf16le")],
    ["big-endian UTF-16", Buffer.from(`\ufeff${A}\n${B}`, "utf16le").swap16()],
    ["comments and indents", `# one "\n\t${A}  # home, first\n// two\n#${A}old\n  ${B}\u00a0`],
    ["quotes", `"${A}"\n\u201c${B}\u201d`],
    ["bullets and a title", `Pages to check:\n- ${A}\n2. <${B}>`],
    ["a JSON array", JSON.stringify([A, B], null, 2)],
    ["spaces between URLs", `${A} ${B}`],
    ["a header", `URL\n---\n${A}\n${B}`],
    ["columns", `Title,Link,Hits\n"Home, sweet",${A},3\n,,\nOther,"${B}",4\nTotal,,7`],
    ["tabs without a header", `${A}\t200\n${B}\t404`],
    ["Excel's sep line", `sep=;\nSeite;Zahl\n${A};1,5\n"${B}";2`],
    ["a header in another language", `Adresse;Zahl\n${A};1,5\n"${B}";2`],
    ["title rows", `Site:,https://other.test/\n\n#,Address,Canonical\n1,${A},${A}x\n2,"${B}",${A}y`],
    ["cells that start with #", `title,url\n#1 seller,${A}\n"two\n# lines","${B}"`],
    ["formulas", `name,url\na,"=HYPERLINK(""${A}"",""x"")"\nb,"${B}"`],
    ["a Markdown table", `| page | url |\n|---|---|\n| a | ${A} |\n| b | ${B} |`],
  ])("is read with %s", async (_name, content) => {
    expect(await readUrlFile(saved(content))).toEqual([A, B]);
  });

  test("may have another encoding in the columns that are not read", async () => {
    expect(await readUrlFile(saved(Buffer.from(`name;url\nCafé;${A}`, "latin1")))).toEqual([A]);
  });

  test.each([
    [`${A}\nhtps://b.test/`, /line 2: "htps:\/\/b.test\/" is not an http/],
    [`htps://b.test/\n${A}`, /line 1: .* is not an http/],
    [`${A}\n/about`, /line 2: "\/about" is not an http/],
    [`${A} Home page`, /line 1: .* holds a space/],
    [`${A},200\n${A}b,404`, /line 1: .* may be one URL, or cells/],
    [`from,to\n${A},${A}b`, /line 1: the columns "from" and "to" both hold URLs/],
    [`n,url\n1,${A}\n2,${B}`, /line 3: has more cells than the header/],
    [`n,url\n1,${A}\n"2,${A}b\n3,${A}c`, /line 3: a double quote is not closed/],
    [`n,url\n1,${A}\n2,n/a\n3,${A}`, /line 3: in column 2, "n\/a"/],
    [Buffer.from(A, "utf16le"), /is not UTF-8 text. Save it as UTF-8/],
    [Buffer.from(`${A}\n${A}é`, "latin1"), /line 2: .* is not in UTF-8/],
    [`${A}\nhttps://me:hunter/2@b.test/`, /line 2/],
    [`url,n\nhttps://me:hunter,2@b.test/,1`, /line 2/],
    ['<?xml version="1.0"?>\n<urlset/>', /--sitemap/],
    ["PK\x03\x04", /Save it as CSV/],
    ["url\n", /holds no URL/],
  ])("%s is refused", async (content, message) => {
    expect(await errorMessage(readUrlFile(saved(content)))).toMatch(message);
  });

  test("that is missing or a folder is refused", async () => {
    expect(await errorMessage(readUrlFile(join(folder, "none")))).toMatch(/no such file/);
    expect(await errorMessage(readUrlFile(folder))).toMatch(/is a folder/);
  });
});

describe("a config file", () => {
  const text = '// mine\r\n{\r\n\u00a0 "$schema": "x", "depth": 2, /* why */\r\n"exclude": ["/é",],\r\n}';

  test.each(["utf8", "utf16le"])("is read in %s, with the line of each option", async (encoding) => {
    expect(await readConfigFile(saved(Buffer.from(`\ufeff${text}`, encoding)))).toEqual([
      { name: "depth", value: 2, line: 3 },
      { name: "exclude", value: ["/é"], line: 4 },
    ]);
  });

  test.each([
    ['{\n"a": 1\n"b": 2}', /line 3: .*a comma is missing/],
    ["{\n\"header\": 'X-Key: hunter2'}", /line 2: not JSON at column 11: .*straight double quotes/],
    ['{\n"header": hunter2}', /line 2: .*need double quotes/],
    ['{"a": 1,\n"a": 2}', /line 2: this name was given on line 1/],
    ['{"db": "C:\\sites\\a.db"}', /backslash/],
    ['{"db": "C:\\temp\\new.db"}', /backslash/],
    ["# note\n{}", /starts with \/\//],
    ["[]", /one JSON object/],
    ["", /is empty/],
    ["[".repeat(100_000), /nested too deeply/],
  ])("is refused (%#)", async (content, message) => {
    expect(await errorMessage(readConfigFile(saved(content)))).toMatch(message);
  });
});
