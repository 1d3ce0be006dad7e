import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { parse as parseCsv } from "csv-parse/sync";
import MarkdownIt from "markdown-it";
import { check } from "sitetrie";
import { describe, expect, test } from "vitest";
import { folder } from "../support/check.js";
import { sarifRun } from "../support/sarif.js";
import { anchors, redirect, serve, sitetrie } from "../support/site.js";

async function reports(startAt, names, options) {
  const site = await check(startAt, options);
  const texts = names.map((name) => [...site.findings().format(name)].join(""));
  site.close();
  return texts;
}

const uriOf = ({ locations }) => locations[0].physicalLocation.artifactLocation.uri;
const noise = (seed, length) => createHash("shake256", { outputLength: length }).update(`${seed}`).digest("base64url");

describe("sarif", () => {
  test("gives a live page a path, and each alert a fingerprint that survives an edit", async () => {
    let padding = "";
    const { origin } = await serve({
      "/": () => padding + anchors("/gone", "/gone", "/a/?x=/../y"),
      "/a/?x=/../y": ["/gone"],
    });
    const before = sarifRun((await reports(origin, ["sarif"]))[0]);
    padding = "\n\n";
    const after = sarifRun((await reports(origin, ["sarif"]))[0]);
    const host = encodeURIComponent(new URL(origin).host);
    expect(before.results.map(uriOf)).toEqual([
      `${host}/index.html`,
      `${host}/index.html`,
      `${host}/a/index.html%3Fx%3D%2F..%2Fy`,
    ]);
    expect(after.results[0].message.text).toContain(`${origin}/:3:1`);
    const prints = ({ results }) => results.map((result) => result.partialFingerprints.primaryLocationLineHash);
    expect(new Set(prints(before)).size).toBe(3);
    expect(prints(after)).toEqual(prints(before));
    for (const rule of before.tool.driver.rules) expect(rule.fullDescription.text && rule.help.text).toMatch(/\w/);
  });

  test("names a file outside the working directory by an absolute URI", async () => {
    const [text] = await reports(folder({ "index.html": ["[a] b.html"], "[a] b.html": ["gone"] }), ["sarif"]);
    expect(uriOf(sarifRun(text).results[0])).toMatch(/^file:\/\/\/.*\/dist\/%5Ba%5D%20b.html$/);
  });

  test("keeps errors before warnings within 25,000 results, and counts the rest", async () => {
    const root = folder({ "index.html": `${'<a href="file:///a">\n'.repeat(25_100)}<a href="#nowhere">` });
    const { results } = JSON.parse((await reports(root, ["sarif"]))[0]).runs[0];
    expect(results).toHaveLength(25_000);
    expect(results.slice(0, 3).map(({ ruleId }) => ruleId)).toEqual(["omitted", "fragment", "suspect"]);
    expect(results[0].message.text).toMatch(/^102 more findings are left out/);
  });
});

test("sarif and markdown stay within GitHub's sizes, and count what they leave out", async () => {
  const root = folder({
    "index.html": Array.from({ length: 15_000 }, (_, n) => `a.html#${noise(n, 700)}`),
    "a.html": "",
  });
  const [sarif, markdown] = await reports(root, ["sarif", "markdown"], { maxBody: "50MB" });
  const leftOut = (text) => Number(/([\d,]+) more findings are left out/.exec(text)[1].replaceAll(",", ""));
  expect(gzipSync(sarif).length).toBeLessThan(10_000_000);
  expect(JSON.parse(sarif).runs[0].results.length - 1 + leftOut(sarif)).toBe(15_000);
  expect(Buffer.byteLength(markdown)).toBeLessThan(1_000_000);
  expect(markdown.match(/^- /gm).length + leftOut(markdown)).toBe(15_000);
});

test("markdown keeps a site's text in code spans, and csv keeps it from being a formula", async () => {
  const evil = "`` ` @evil ![evil](//evil.test) <b>evil</b> | :evil: www.evil.test \\";
  const root = folder({
    "index.html": `<a href="http://[${evil}">=1+1 ${evil}</a><a href="#%0A# ${evil}">x</a><a href="a.html">`,
    "a.html": ["@evil.html"],
    "@evil.html": "",
  });
  const [markdown, csv] = await reports(root, ["markdown", "csv"], { depth: 1 });
  const html = new MarkdownIt({ html: true, linkify: true }).render(markdown);
  expect(html).toContain("@evil");
  expect(html.replace(/<code>.*?<\/code>/g, "")).not.toMatch(/evil|<a|<img/);
  const rows = parseCsv(csv, { columns: true });
  expect(rows.map(({ problem }) => problem)).toEqual(["broken", "fragment", "incomplete"]);
  for (const cell of rows.flatMap(Object.values)) expect(cell).not.toMatch(/^[=+@-]/);
});

test("every format lists all five problems, with a severity that failOn does not change", async () => {
  const { origin } = await serve({
    "/": ["/gone", "#nowhere", "/private", "/old", "file:///notes.txt"],
    "/private": { status: 403 },
    "/old": redirect("/new", 301),
    "/new": [],
  });
  const names = ["text", "github", "sarif", "junit", "markdown", "csv"];
  const texts = await reports(origin, names, { moved: true, failOn: ["moved", "broken"] });
  const [text, github, sarif, junit, markdown, csv] = texts;
  const levels = { broken: "error", fragment: "error", blocked: "warning", moved: "warning", suspect: "warning" };
  expect(text.match(/^[a-z]+/gm)).toEqual(Object.keys(levels));
  expect(github.match(/(?<=^::)\w+/gm)).toEqual(Object.values(levels));
  expect(Object.fromEntries(sarifRun(sarif).results.map(({ ruleId, level }) => [ruleId, level]))).toEqual(levels);
  expect(junit).toContain('tests="5" failures="2" errors="0" skipped="3"');
  expect(markdown).toMatch(/Moved link \| warning.*Suspect link \| warning.*301 to `http.*\/new`/s);
  expect(Object.fromEntries(parseCsv(csv, { columns: true }).map((row) => [row.problem, row.level]))).toEqual(levels);
  for (const one of texts) expect(one).not.toContain("undefined");
});

test("text gives a link's text on a live page and in minified HTML", async () => {
  const { origin } = await serve({ "/": '<a href="/gone">Our plans</a>' });
  const root = folder({ "index.html": `<a href="gone">First</a>${" ".repeat(300)}<a href="gone">Second</a>` });
  expect((await reports(origin, ["text"]))[0]).toContain('/:1:1  "Our plans"\n');
  expect((await reports(root, ["text"]))[0]).toMatch(/:1:1\n.*:1:325 {2}"Second"\n/);
});

test("a link that a template writes into every page is shown once, at its source", async () => {
  const footer = '<footer><a href="/imprint">Imprint</a> <a href="terms.html">Terms</a></footer>';
  const names = ["a", "b", "c", "d", "e", "f", "g"];
  const cwd = dirname(
    folder({
      "index.html": anchors(...names.map((name) => `${name}/`)) + footer,
      ...Object.fromEntries(names.map((name) => [`${name}/index.html`, `<h1>${name}</h1>${footer}`])),
    }),
  );
  folder({ "site/layouts/footer.html": `\n${footer}` }, cwd);
  const formats = ["text", "github", "sarif", "junit", "markdown", "csv"];
  const runs = await Promise.all(
    formats.map((name) => sitetrie(["check", "dist", "--source", "site", "-f", name], { cwd })),
  );
  const [text, github, sarif, junit, markdown, csv] = runs.map(({ stdout }) => stdout);
  const file = "site/layouts/footer.html";
  expect(text.replace(/:2:\d+/g, ":2")).toContain(
    `broken    /imprint  (404)  8 links on 8 pages\n    at ${file}:2\n\nbroken    /terms.html  (404)  8 links on 8 pages\n    at ${file}:2\n\nFailed`,
  );
  expect(github.match(/(?<=^::error file=)[^,]+,line=2/gm)).toHaveLength(2);
  expect(sarifRun(sarif).results.map(uriOf)).toEqual([file, file]);
  expect(junit).toContain('tests="2" failures="2"');
  expect(markdown.match(/footer.html.*8 links/g)).toHaveLength(2);
  expect(parseCsv(csv, { columns: true }).map((row) => row.source_file)).toEqual(Array(16).fill(file));
});

test("the extension selects markdown or csv, and export writes the findings only with --findings", async () => {
  const cwd = dirname(folder({ "index.html": ["gone"] }));
  await sitetrie(["check", "dist", "--db", "check.db", "-o", "made.md"], { cwd });
  const flags = [
    ["--findings", "-f", "markdown"],
    ["--findings", "-o", "links.csv"],
    ["-f", "csv"],
  ];
  const [markdown, , graph] = await Promise.all(
    flags.map((more) => sitetrie(["export", "check.db", ...more], { cwd })),
  );
  expect(markdown.stdout).toContain("- `/gone` (404)");
  expect(readFileSync(join(cwd, "made.md"), "utf8")).toBe(markdown.stdout);
  expect(readFileSync(join(cwd, "links.csv"), "utf8")).toMatch(/^problem,url,.*\r?\nbroken,/);
  expect(graph.stdout).toMatch(/^url,title,/);
});
