import {
  chmodSync,
  chownSync,
  existsSync,
  linkSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { check, crawl } from "sitetrie";
import { describe, expect, onTestFinished, test } from "vitest";
import { folder } from "../support/check.js";
import { filesIn } from "../support/content.js";
import { BIN, parseLines, scratch, serve, sitetrie, start } from "../support/site.js";

const asRoot = test.runIf(process.getuid?.() === 0);

const FILES = {
  ".git/HEAD": "",
  "README.md": "# Title\n\n[Licence](LICENSE) [Guide](docs/guide.md)\n",
  LICENSE: "The terms.\n",
  "docs/guide.md": "# Guide\n",
  "site/index.html": '<title>Home</title><p>A year of writing is here.<a href="a.html">a</a><a href="lost">lost</a>',
  "site/a.html": "<p>More",
  "site/robots.txt": "User-agent: *\n",
  "site/logo.svg": '<svg xmlns="http://www.w3.org/2000/svg"/>',
  "site/sitemap.xml": '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"></urlset>',
  "src/index.md": "[a](a.html)",
  "options.json": "{}",
  "cookies.txt": "# Netscape HTTP Cookie File\n",
  "empty.jsonl": "",
};

describe("an output never replaces an input", () => {
  test.each([
    ["check README.md -o README.md", "one of the files that are crawled"],
    ["check README.md -o docs/guide.md", "one of the files that are crawled"],
    ["check README.md -o LICENSE", "one of the files that are crawled"],
    ["site -o site/robots.txt", "one of the files that are crawled"],
    ["site -o site/logo.svg", "one of the files that are crawled"],
    ["audit site -o site/sitemap.xml", "one of the files that are crawled"],
    ["check site -o docs/../site/./a.html", "one of the files that are crawled"],
    ["check site -o linked/a.html", "one of the files that are crawled"],
    ["check linked -o hard.html", "one of the files that are crawled"],
    ["check URL --source src -o src/index.md", "a file of the --source folder"],
    ["--urls urls.txt -o urls.txt", "the list of --urls"],
    ["--urls urls.txt -o soft.txt", "the list of --urls"],
    ["URL --cookie-file cookies.txt -o cookies.txt", "the cookie file"],
    ["URL --config options.json -f list -o options.json", "the config file"],
    ["redirects urls.txt --config options.json -f text -o options.json", "the config file"],
    ["check URL --baseline empty.jsonl --db empty.jsonl", "the baseline"],
    ["check URL --baseline empty.jsonl --cache empty.jsonl", "the baseline"],
    ["URL --refresh --db README.md", "not a crawl file"],
  ])("%s", async (command, role) => {
    const { origin, log } = await serve({ "/": "" });
    const cwd = folder({ ...FILES, "urls.txt": `${origin}/\n` });
    symlinkSync("site", join(cwd, "linked"));
    symlinkSync("urls.txt", join(cwd, "soft.txt"));
    linkSync(join(cwd, "site/a.html"), join(cwd, "hard.html"));
    const before = filesIn(cwd);
    const { code, stderr } = await sitetrie(command.replace("URL", origin).split(" "), { cwd });
    expect([code, stderr, log]).toEqual([2, expect.stringContaining(`is ${role}`), []]);
    expect(filesIn(cwd)).toEqual(before);
  });

  test("that is on standard input", async () => {
    const cwd = folder({ "urls.txt": `${(await serve({ "/": "" })).origin}/\n` });
    const { code, stderr } = await start(
      "sh",
      ["-c", '"$0" "$1" --urls - -o urls.txt < urls.txt', process.execPath, BIN],
      { cwd },
    );
    expect([code, stderr]).toEqual([2, expect.stringContaining("is the list of --urls")]);
  });

  test("in the library, or in the export of a stored crawl", async () => {
    const cwd = folder(FILES);
    const site = await check(join(cwd, "site"), { config: join(cwd, "options.json"), db: join(cwd, "site.db") });
    const baseline = join(cwd, "empty.jsonl");
    await expect(site.save(join(cwd, "site/a.html"))).rejects.toMatchObject({ code: "BAD_FILE" });
    await expect(site.filter().save(join(cwd, "options.json"), { format: "list" })).rejects.toThrow("the config file");
    await expect(site.findings().save(join(cwd, "site/robots.txt"))).rejects.toThrow("are crawled");
    await expect(site.findings({ baseline }).save(baseline)).rejects.toThrow("the baseline");
    site.close();
    const args = ["export", "site.db", "--config", "options.json", "-f", "jsonl", "-o", "options.json"];
    expect((await sitetrie(args, { cwd })).stderr).toContain("is the config file");
    expect((await sitetrie(["export", "site.db", "-o", "site/a.html"], { cwd })).code).toBe(2);
    expect(filesIn(cwd)).toMatchObject(FILES);
  });
});

test("every format can be written again into the folder that is crawled", async () => {
  const root = join(folder(FILES), "site");
  const site = await check(root, { baseUrl: "https://example.com/", content: true, facts: true });
  onTestFinished(() => site.close());
  const ofGraph = "tree list jsonl csv dot svg graphml mermaid sitemap html pages llms llms-full".split(" ");
  const ofFindings = "text jsonl junit sarif github markdown csv html".split(" ");
  const writes = [
    ...ofGraph.map((format) => [site, { format }]),
    ...["tree", "dot", "svg", "mermaid"].map((format) => [site, { format, maxNodes: 2, title: "A title" }]),
    [site, { format: "csv", edges: true, bom: true }],
    ...[site.findings(), site.audit()].flatMap((report) => ofFindings.map((format) => [report, { format }])),
  ];
  for (const [at, [writer, options]] of writes.entries()) {
    const file = join(root, `output-${at}`);
    await writer.save(file, options);
    await expect(writer.save(file, options), JSON.stringify(options)).resolves.toBeUndefined();
  }
  await site.save(join(root, "sitemap.xml"));
  expect(readFileSync(join(root, "sitemap.xml"), "utf8")).toContain("<loc>https://example.com/</loc>");
});

test("a file of a repository that the check does not read may be replaced", async () => {
  const cwd = folder({ ...FILES, "out.txt": "old" });
  expect((await sitetrie(["check", "docs", "-o", "out.txt"], { cwd })).code).toBe(0);
  expect(filesIn(cwd)["out.txt"]).toContain("Passed");
});

test("no part of a sitemap is written if one would replace another kind of file", async () => {
  const root = folder({ "sitemap-2.xml": "<notes/>" });
  const urls = Array.from({ length: 50_001 }, (_, at) => `https://example.com/${at}`);
  const site = await crawl(urls[0], { source: (url) => (url === urls[0] ? urls : []) });
  onTestFinished(() => site.close());
  await expect(site.save(join(root, "sitemap.xml"))).rejects.toThrow("sitemap-2.xml is not a sitemap");
  expect(filesIn(root)).toEqual({ "sitemap-2.xml": "<notes/>" });
  rmSync(join(root, "sitemap-2.xml"));
  for (const _ of [1, 2]) await site.save(join(root, "sitemap.xml"));
  expect(Object.keys(filesIn(root))).toEqual(["sitemap-1.xml", "sitemap-2.xml", "sitemap.xml"]);
});

describe("a Markdown export", () => {
  const MANIFEST = ".sitetrie-manifest.jsonl";
  async function exporter(files = {}) {
    const pages = { "/": ["/a", "/b"], "/a": "<p>First", "/b": "<p>Second" };
    const { origin } = await serve(pages);
    const out = folder(
      Object.fromEntries(Object.entries(files).map(([name, text]) => [name, text.replace("URL", origin)])),
    );
    const run = async (signal) => {
      const site = await crawl(origin, { content: true });
      await site.save(out, { format: "markdown", signal }).finally(() => site.close());
    };
    return { origin, pages, out, run };
  }

  test.each([
    ["b.md", '---\nurl: "/b"\ntitle: "Mine"\n---\n'],
    ["b.md", '---\nurl: "URL/other"\n---\n'],
    [MANIFEST, "Mine"],
  ])("writes nothing if %s holds %j", async (name, text) => {
    const { out, run } = await exporter({ [name]: text });
    const before = filesIn(out);
    await expect(run()).rejects.toThrow(`${name}, which is taken by a file that no export wrote`);
    expect(filesIn(out)).toEqual(before);
  });

  test("replaces the file of an export without a manifest", async () => {
    const { out, run } = await exporter({ "b.md": '---\nurl: "URL/b"\ntitle: ""\n---\n\nOld\n' });
    await run();
    expect(filesIn(out)["b.md"]).toContain("Second");
  });

  test("refuses a file that was edited, but not one with other line endings", async () => {
    const { pages, out, run } = await exporter();
    await run();
    writeFileSync(join(out, "a.md"), filesIn(out)["a.md"].replaceAll("\n", "\r\n"));
    writeFileSync(join(out, "b.md"), "My note.\n", { flag: "a" });
    pages["/a"] = "<p>Changed";
    const before = filesIn(out);
    await expect(run()).rejects.toThrow("b.md, which is taken by a file that was edited");
    expect(filesIn(out)).toEqual(before);
    rmSync(join(out, "b.md"));
    await run();
    expect(filesIn(out)["a.md"]).toContain("Changed");
  });

  test.each([1, 2, 3])("can be run again after it was stopped at file %i, and keeps modes", async (stop) => {
    const { origin, pages, out, run } = await exporter();
    await run();
    chmodSync(join(out, "a.md"), 0o600);
    Object.assign(pages, { "/a": "<p>Third", "/b": "<p>Fourth" });
    let files = 0;
    const throwIfAborted = () => {
      if (++files === stop) throw new Error("stopped");
    };
    await expect(run({ throwIfAborted })).rejects.toThrow("stopped");
    writeFileSync(join(out, MANIFEST), '{"file":"b.', { flag: "a" });
    pages["/a"] = "<p>Fifth";
    await run();
    expect(filesIn(out)).toMatchObject({
      "a.md": expect.stringContaining("Fifth"),
      "b.md": expect.stringContaining("Fourth"),
    });
    expect(
      parseLines(filesIn(out)[MANIFEST])
        .slice(1)
        .map(({ url }) => url),
    ).toEqual([`${origin}/a`, `${origin}/b`, `${origin}/`]);
    expect(statSync(join(out, "a.md")).mode & 0o777).toBe(0o600);
    expect(existsSync(join(out, "index.md"))).toBe(true);
  });
});

const ownership = (file) => (({ uid, gid, mode }) => [uid, gid, mode & 0o777])(statSync(file));

asRoot.each([
  ["docs/a.md", "check docs --fix"],
  ["report.txt", "check docs -o report.txt"],
  ["site.db", "docs --db site.db --refresh"],
])("%s keeps its owner and mode in %s", async (name, command) => {
  const cwd = folder({ "docs/a.md": "[b](B.md)", "docs/b.md": "", "report.txt": "old" });
  await sitetrie(["docs", "--db", "site.db"], { cwd });
  const file = join(cwd, name);
  chownSync(file, 1000, 1001);
  chmodSync(file, 0o640);
  const { ino } = statSync(file);
  await sitetrie(command.split(" "), { cwd });
  expect([statSync(file).ino === ino, ...ownership(file)]).toEqual([false, 1000, 1001, 0o640]);
});

asRoot("a user who may write someone else's file does not become its owner", async () => {
  const cwd = folder({ "site/index.html": "", "list.txt": "An old text that is longer than the new one." }, scratch());
  chmodSync(cwd, 0o777);
  chmodSync(join(cwd, "list.txt"), 0o666);
  const script = `const site = await (await import("sitetrie")).crawl(process.argv[1] + "/site");
    process.seteuid(1000);
    await site.save(process.argv[1] + "/list.txt");
    process.seteuid(0);`;
  expect(await start(process.execPath, ["--input-type=module", "-e", script, cwd])).toMatchObject({
    code: 0,
    stderr: "",
  });
  expect(filesIn(cwd)).toEqual({ "site/index.html": "", "list.txt": "https://folder.invalid/\n" });
  expect(ownership(join(cwd, "list.txt"))).toEqual([0, 0, 0o666]);
});
