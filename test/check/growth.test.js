// A check does work in line with its input. These tests count that work, and do not time it.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { check } from "sitetrie";
import { afterEach, expect, test, vi } from "vitest";
import { checked, folder, responses } from "../support/check.js";

afterEach(() => {
  vi.restoreAllMocks();
  syncBuiltinESMExports();
});

const repeat = (count, text) => Array.from({ length: count }, (_, at) => text(at)).join("");

test.each([
  ["one-line elements", "", (at) => `<Card><a href="${at}.md">Item ${at}.</a></Card>\n\n`, ""],
  ["a JSX table", "<table>\n", (at) => `<tr>\n<td>[Item ${at}.](${at}.md)</td>\n</tr>\n`, "</table>"],
  ["a table with expressions", "|a|b|\n|-|-|\n", (at) => `|{n}|[Item ${at}.](${at}.md)|\n`, ""],
  ["one long line", "<table>", (at) => `<tr><td>[Item ${at}.](${at}.md)</td></tr>`, "</table>\n"],
  ["wrapped elements", "", (at) => `<a href="${at}.md"><b>Item</b>\r\n${at}.</a>\r\n\r\n`, ""],
])("the links of a long MDX file keep their places and texts in %s", async (_, before, item, after) => {
  const text = `export const A = () => (\n  <b>a</b>\n)\n\n${before}${repeat(700, item)}${after}`;
  const lines = text.split("\n");
  const { found } = await checked(folder({ "a.mdx": text }));
  const written = ({ line, column }) =>
    /^(?:<a href="|\[[^\]]*\]\()([^")]*)/.exec(lines[line - 1].slice(column - 1))[1];
  expect(found.map((one) => `${written(one)} ${one.href} ${one.text}\n`).join("")).toBe(
    repeat(700, (at) => `${at}.md ${at}.md Item ${at}.\n`),
  );
});

test("thousands of elements in one MDX file do not take hundreds of megabytes", () => {
  const root = folder({ "a.mdx": repeat(4000, () => "# A\n\n<Badge>`a/b`</Badge>\n\n{a} {b}\n\n") });
  const program = `await (await import("sitetrie")).check(process.argv[1]); console.log(process.resourceUsage().maxRSS)`;
  const { stdout } = spawnSync(process.execPath, ["--input-type=module", "-e", program, root], { encoding: "utf8" });
  expect(Number.parseInt(stdout, 10)).toBeLessThan(300_000);
});

test("a link meets only the rules for its query, and the first of those decides", async () => {
  const posts = repeat(300, (at) => `/i.php lang=en p=${at} /post-${at}\n`);
  const _redirects = `/i.php p=0 lang=:lang /first\n${posts}/i.php p=:p lang=en /other\n/i.php /home`;
  const queries = [...Array.from({ length: 301 }, (_, at) => `?p=${at}&lang=en`), "?q=1"];
  const tried = vi.spyOn(URLSearchParams.prototype, "has");
  const paths = queries.map((query) => `/i.php${query}`);
  const found = await responses({ _redirects }, paths, { host: "netlify" });
  expect([...found.slice(0, 2), ...found.slice(-3)]).toEqual(
    ["/first", "/post-1", "/post-299", "/other", "/home?q=1"].map((path) => `301 ${path}`),
  );
  expect(tried.mock.calls.length).toBeLessThan(30 * queries.length);
});

test.each([
  ["md", (at) => `[Entry](index.md#x${at})\n\n`],
  ["html", (at) => `<a href="index.html#x${at}">Entry</a>\n`],
])("a long page of %s is not read again for each fault that it shares", async (ending, link) => {
  const page = repeat(200, link);
  const site = await check(folder({ [`index.${ending}`]: "", [`a.${ending}`]: page, [`b.${ending}`]: `${page}b` }));
  const parse = vi.spyOn(JSON, "parse");
  expect([...site.findings().format("text")].join("").match(/2 links on 2 pages/g)).toHaveLength(200);
  expect(parse.mock.calls.filter(([json]) => json.length > 1000).length).toBeLessThan(20);
  site.close();
});

test("a fix lists a folder as often for many files as for one", async () => {
  const root = folder(Object.fromEntries(Array.from({ length: 40 }, (_, at) => [`${at}.md`, "# Top\n[a](#top!)"])));
  const listed = vi.spyOn(fs, "readdirSync");
  syncBuiltinESMExports();
  const site = await check(root, { fix: true });
  expect(site.findings().fixReport.fixes).toHaveLength(40);
  expect(listed.mock.calls.filter(([path]) => path.startsWith(root)).length).toBeOneOf([1, 2, 3, 4, 5, 6, 7, 8]);
  site.close();
});

test("the pages that link to a URL are the same however many paths have been asked for", async () => {
  const names = Array.from({ length: 9 }, (_, at) => `${at}.html`);
  const linksOf = (at) => names.filter((_, to) => (at * to) % 3 === 1);
  const pages = Object.fromEntries(names.map((name, at) => [name, linksOf(at)]));
  const site = await check(folder({ "index.html": names, ...pages }));
  const nodes = [...site.nodes()];
  for (const { url } of nodes)
    expect(site.path(url).linkedFrom).toEqual(nodes.filter(({ links }) => links?.includes(url)).map((one) => one.url));
  site.close();
});
