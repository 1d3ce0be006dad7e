import { join } from "node:path";
import { expect, test } from "vitest";
import { checked, folder } from "../support/check.js";
import { parseLines, serve, sitetrie } from "../support/site.js";

const COMMENT = "<!-- sitetrie-ignore-next-line -->";
const hrefs = async (start, options) => (await checked(start, options)).found.map(({ href }) => href);
const repository = (files) => folder({ ".git/HEAD": "", ...files });

test.each(["\n", "\r\n"])("a comment ignores the next line of Markdown, with the line end %j", async (end) => {
  const text = `${COMMENT}
[a](no1.md) ![b](no2.png) <a href="no3.md">c</a> [d][used-once] [e][used-twice]
[f](yes1.md) [g][used-twice] [h][hidden]

<!--sitetrie-ignore-next-line: not written yet-->

- [a](no4.md)
- [b](yes2.md) ${COMMENT} [c](yes3.md)
- [d](no5.md)

> ${COMMENT}
>
> [a](no6.md)

Write \`${COMMENT}\`
[a](yes4.md)

    ${COMMENT}

[a](yes5.md) <!-- sitetrie-ignore-next-lines -->
[a](yes6.md)

[used-once]: no7.md
[used-twice]: yes7.md
${COMMENT}
[hidden]: no8.md`;
  const found = await hrefs(repository({ "README.md": text.replaceAll("\n", end) }));
  expect(found).toEqual([1, 2, 3, 4, 5, 6, 7].map((number) => `yes${number}.md`));
});

test.each([
  ["MDX", { "a.mdx": "{/* sitetrie-ignore-next-line */}\n[a](no.md) <Link to='no2.md' />\n[b](yes.md)" }],
  [
    "Docusaurus",
    {
      "docusaurus.config.js": "export default { presets: ['classic'] }",
      "docs/a.md": "{/* sitetrie-ignore-next-line */}\n[a](no.md)\n[b](yes.md)",
    },
  ],
  ["Jekyll", { "_config.yml": "theme: minima", "a.md": `---\n---\n${COMMENT}\n{% link no.md %}\n[b](yes.md)` }],
])("a comment ignores the next line in %s", async (_, files) => {
  expect(await hrefs(repository(files))).toEqual(["yes.md"]);
});

test("a comment ignores the next line of HTML, wherever the scanner's window ends", async () => {
  const block = `${COMMENT}<a href="yes">1</a>\n${COMMENT}<a href="no1"></a><img src="no2">\n<a\nhref="no3"></a>
<!--\n  sitetrie-ignore-next-line, as it is private\n-->\r\n \r\n<a href="no4"></a>
<textarea>${COMMENT}</textarea>\n<a href="yes">2</a>\n`;
  const html = Array.from({ length: 3000 }, (_, at) => " ".repeat(at % 97) + block).join("");
  const found = await hrefs(folder({ "index.html": html }));
  expect([found.length, new Set(found)]).toEqual([6000, new Set(["yes"])]);
});

test(".lycheeignore keeps links from being requested and reported", async () => {
  const site = await serve({});
  const links = ["private/a", "gone", "Mixed"].map((path) => `${site.origin}/${path}`);
  const cwd = repository({
    ".lycheeignore": "# A comment\n\n/private/\n(?i)mixed$\nfile://.*/(later|café)\\.md\nnotes.md#draft\n^https://\n",
    "README.md": [...links, "later.md", "café.md", "gone.md", "notes.md#draft", "notes.md#gone"]
      .map((url) => `[a](${url})`)
      .join("\n"),
    "notes.md": "",
  });
  const run = (...args) => sitetrie(["check", "-f", "jsonl", ...args], { cwd });
  const { stdout, stderr } = await run("--external");
  expect(parseLines(stdout).map(({ href }) => href)).toEqual([links[1], "gone.md", "notes.md#gone"]);
  expect([site.log, stderr]).toEqual([["/gone"], expect.stringContaining("Using .lycheeignore.")]);
  expect((await run("--no-local-config")).stdout).toContain("later.md");
});

test("a pattern for the site's own address does not hide its findings", async () => {
  const site = await serve({ "/": ["/a", "/drafts/b"], "/a": ["/gone"] });
  const root = folder({ ignore: "127.0.0.1\nsite.test\n/drafts/", "dist/index.html": ["/gone", "/drafts/b"] });
  const ignoreFile = join(root, "ignore");
  expect(await hrefs(site.origin, { ignoreFile })).toEqual(["/gone"]);
  expect(await hrefs(join(root, "dist"), { ignoreFile, baseUrl: "https://site.test/" })).toEqual(["/gone"]);
});

test("a bad pattern is refused with its line, and none hangs the check", async () => {
  const link = `${"a".repeat(80)}!.md`;
  const run = (text, ignore) => {
    const root = repository({ ignore: text, "README.md": `[a](${link})` });
    return hrefs(root, { ignoreFile: join(root, "ignore"), ignore });
  };
  expect(await run("(a+)+$\n(a|aa)*b{3}$", `${"*a".repeat(20)}*b`)).toEqual([link]);
  await expect(run("\n*.pdf")).rejects.toThrow(/line 2: this is not a regular expression/);
  await expect(run("(?=a)(a+)+$")).rejects.toThrow(/line 1: this pattern takes too long/);
});
