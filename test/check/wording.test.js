import { rmSync } from "node:fs";
import { join } from "node:path";
import { check } from "sitetrie";
import { expect, test } from "vitest";
import { checked, folder } from "../support/check.js";
import { startBroker, startWorkers, withBroker } from "../support/cluster.js";
import { scripted, withBrowser } from "../support/render.js";
import { parseLines, scratch, serve, sitetrie } from "../support/site.js";
import { project } from "../support/sources.js";

const HOME = `<a href="./gone?a&amp;utm=1">Old <b>news</b></a> <img src=gone.png alt=Café> <a href=#no>Up</a>
  <nav data-sitetrie-ignore><a href=/hidden id=kept></a></nav><a href=#kept></a>`;
const EXPECTED = ["./gone?a&utm=1 Old news", "gone.png Café", "#no Up"];
const wordingOf = (findings) => [...findings].map(({ href, text }) => `${href} ${text}`);

test.each([{}, { threads: 2 }, { ignoreParam: ["utm"] }])("findings have href and text with %j", async (options) => {
  for (const start of [(await serve({ "/": HOME })).origin, folder({ "index.html": HOME })]) {
    expect(wordingOf((await checked(start, options)).found)).toEqual(EXPECTED);
  }
});

test.each([
  ["a line with other characters", "<p>Café 🙂 <a href=a>A</a> <a href=a>B</a>\r\n<a href=b>C&eacute;</a>"],
  ["another encoding", Buffer.from("<meta charset=latin1>\n<a href=a>Café</a>\n<a href=b>Tea</a>", "latin1")],
  ["a base", '<base href="/docs/">\n<a href=a><code>a</code> b</a><link rel=stylesheet href=b.css>'],
  ["odd markup", '<a title="a>b" href=a>A</a>\n<span><a href=b>B</span>C</a>\r<a href=c>D</a>\n<a href=c>E</a>'],
])("a folder's findings are worded as those of a crawl file, with %s", async (_, html) => {
  const root = folder({ "index.html": html });
  const { found } = await checked(root, { db: join(scratch(), "site.db") });
  expect(found.length).toBeGreaterThan(1);
  expect((await checked(root)).found).toEqual(found);
});

test("a crawl file keeps the wording after its folder is gone", async () => {
  const [root, db] = [folder({ "index.html": HOME }), join(scratch(), "site.db")];
  await checked(root, { db });
  rmSync(root, { recursive: true });
  expect(wordingOf(parseLines((await sitetrie(["export", db, "--findings", "-f", "jsonl"])).stdout))).toEqual(EXPECTED);
});

test("a link that was edited after the crawl has no wording, rather than the new one", async () => {
  // The report keeps the last page that it read, so the edited page must not be the only one.
  const root = folder({ "index.html": HOME, "other.html": "<a href=lost></a>" });
  const site = await check(root);
  folder({ "index.html": HOME.replace("gone.png", "here.png") }, root);
  expect([...site.findings()].map(({ href }) => href)).toEqual(["./gone?a&utm=1", undefined, "#no", "lost"]);
  site.close();
});

withBroker("a check in a cluster", () => {
  test("has the wording", async () => {
    const { origin } = await serve({ "/": HOME });
    const broker = await startBroker();
    await startWorkers(1, broker.url);
    expect(wordingOf((await checked(origin, { cluster: broker.url })).found)).toEqual(EXPECTED);
  });
});

withBrowser("a check with --render", () => {
  test("has the wording of links that scripts write, and ignores those in an ignored element", async () => {
    const script = `document.body.insertAdjacentHTML("beforeend", "<a href=new><img alt=A><p>&lt;b</p>c</a>");
      host.innerHTML = "<p><a href=/light id=late></a>";
      host.attachShadow({ mode: "open" }).innerHTML = "<a href=/shadow></a>"`;
    const page = scripted(
      script,
      `<meta charset=utf-8>${HOME}<div id=host data-sitetrie-ignore></div><a href=#late></a>`,
    );
    const { stdout } = await sitetrie(["check", folder({ "index.html": page }), "--render", "-f", "jsonl"]);
    expect(wordingOf(parseLines(stdout)).sort()).toEqual([...EXPECTED, "new A <b c"].sort());
  });

  test("carries a fragment through a page that forwards", async () => {
    const refresh = '<link rel=canonical href=new.html><meta http-equiv=refresh content="0; url=new.html">';
    const root = folder({
      "index.html": ["old.html#here", "old.html#lost"],
      "old.html": `<noscript>${refresh}</noscript><script>location = "new.html" + location.hash</script>`,
      "new.html": "<p id=here>",
    });
    const { stdout } = await sitetrie(["check", root, "--render", "-f", "jsonl"]);
    expect(parseLines(stdout).map(({ href }) => href)).toEqual(["old.html#lost"]);
  });
});

test("a failing verdict tells the links that were checked from the others", async () => {
  const { stdout, stderr } = await project({ "a.md": "[a](a.md) [b](b.md) <https://mill.test/>" }).run("a.md");
  expect(stdout + stderr).toContain("Failed: 1 broken link among 2 checked of 3 links");
});

test.each([
  ["docs/b.md", Buffer.from("Café", "latin1"), "leave it out with --exclude '/docs/b.md'"],
  ["docs/b.mdx", "<Open>", "(/docs/b.mdx), so some links were not read. Correct that, or give the path to --exclude"],
])("the advice for the unreadable %s makes the check pass", async (path, text, advice) => {
  const site = project({ ".git/HEAD": "", "README.md": "# Mill", [path]: text });
  const { code, stdout, stderr } = await site.run();
  expect(code).toBe(3);
  expect(stdout + stderr).toContain(advice);
  expect((await site.run("--exclude", `/${path}`)).code).toBe(0);
});
