import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "parse5";
import { crawl, pages } from "sitetrie";
import { describe, expect, onTestFinished, test } from "vitest";
import { serveChanging } from "../support/changing-site.js";
import { filesIn, markdownParser, prose } from "../support/content.js";
import { needs } from "../support/needs.js";
import { asPdf, column, pdf } from "../support/pdf.js";
import { joined, parseLines, redirect, scratch, seeded, serve } from "../support/site.js";

async function crawled(start, options) {
  const site = await crawl(start, { content: true, ...options });
  onTestFinished(() => site.close());
  return site;
}
const chunksOf = async (site, options) => parseLines(await joined(site.format("chunks", options)));
async function chunksOfHtml(html, options) {
  const { origin } = await serve({ "/": `<title>T</title><main>${html}</main>` });
  return chunksOf(await crawled(origin, { contentSelector: "main" }), options);
}
async function sectionsOf(html) {
  const { origin } = await serve({ "/": `<main>${html}</main>` });
  for await (const page of pages(origin, { contentSelector: "main" })) return page.sections();
}
const letters = (text) => text.replace(/[^\p{L}\p{N}]/gu, "");

test("each piece of a long formula is a formula", async () => {
  const terms = Array.from({ length: 90 }, (_, at) => `x_{${at}}`);
  const chunks = await chunksOfHtml(`<script type="math/tex; mode=display">${terms.join(" + ")}</script>`, {
    chunkSize: 200,
  });
  expect(chunks.length).toBeGreaterThan(3);
  for (const { markdown } of chunks) expect(markdown).toMatch(/^\$\$[^$]{1,196}\$\$$/);
  expect(chunks.flatMap(({ markdown }) => markdown.match(/x_\{\d+\}/g))).toEqual(terms);
});

describe("sections", () => {
  test("a box that begins with a label names the heading after it, and an empty anchor names the next term", async () => {
    const sections =
      await sectionsOf(`<h1 id=a>One</h1><p>1<div id=b><p>Next: <a href=#a>One</a></p><h2>Two</h2><p>2</div>
      <div id=c>${prose("mills")}<h2>Three</h2><dl><a name=sum></a><dt>sum()<dd>Adds.</dl></div>`);
    expect(sections.map(({ heading, anchor }) => `${heading} ${anchor}`)).toEqual([
      "One a",
      "Two b",
      "Three a",
      "sum() sum",
    ]);
  });

  test("an anchor may be on a heading, inside it, before it, after it or on its section", async () => {
    const sections = await sectionsOf(`<p>Preface</p><h1 id=on>On</h1><p>1<h2><a name=inside></a>Inside</h2><p>2</p>
      <a id=before></a><h2>Before</h2><p>3</p><section id=around><div><h2>Around<a id=index-7></a></h2></div><p>4</section>
      <h3>None</h3><p>5<h2>After</h2><a id=after></a><p>6<h2 id=on>Taken</h2><p>7`);
    expect(sections.map(({ headings, anchor, text }) => [headings.join("/"), anchor, text])).toEqual([
      ["", undefined, "Preface"],
      ["On", "on", "On\n1"],
      ["On/Inside", "inside", "Inside\n2"],
      ["On/Before", "before", "Before\n3"],
      ["On/Around", "around", "Around\n4"],
      ["On/Around/None", "around", "None\n5"],
      ["On/After", "after", "After\n6"],
      ["On/Taken", "on", "Taken\n7"],
    ]);
  });

  test("terms nest, may share a definition, and give the text after them back to the heading", async () => {
    const { origin } = await serve({
      "/": `<main><h1 id=api>API</h1><dl><dt id=A>class A<dd><p>A class.<dl><dt id=A.x>x()<dt id=A.y>y()<dd>Both.</dl>
        <p id=more>More on A.</dd><dt>plain<dd>No id.</dl><p>The end.<h1 id=next>Next</h1></main>`,
    });
    const page = await (await crawled(origin, { contentSelector: "main" })).page("/");
    const read = (anchor) => page.sections(anchor).map(({ text }) => text);
    expect(read("A.x")).toEqual(["x()", "y()\nBoth."]);
    expect(read("#A")).toEqual(["class A\nA class.", "x()", "y()\nBoth.", "More on A."]);
    expect(page.sections("api").at(-1)).toMatchObject({
      anchor: "api",
      continued: true,
      text: "plain\nNo id.\nThe end.",
    });
    expect(page.sections("A.y")[0].headings).toEqual(["API", "class A", "y()"]);
    expect(read("absent")).toEqual([]);
  });

  test("a heading in a note or a definition does not end the section around it", async () => {
    const sections = await sectionsOf(`<h3 id=s>S</h3><dl><dt id=a>a<dd><p>1<div class=tip><h3>Tip</h3><p>2</div>
      <h2 id=e>Example</h2><p>3<dt id=b>b<dd>4</dl><blockquote><h3>Note</h3><p>5</blockquote><p>6`);
    const paths = sections.map(({ headings, text }) => [headings.join("/"), text.replace(/\D/g, "")].join(" "));
    expect(paths).toEqual(["S ", "S/a 12", "S/a/Example 3", "S/b 4", "S 56"]);
  });

  test("a section is not indented by a list around it, and a step keeps its number", async () => {
    const sections = await sectionsOf(`<ul><li><h2>A</h2><p>a<li><h2>B</h2><pre># code</pre></ul>
      <ol start=4><li><h2>C</h2><li><h2>D</h2><p>d</ol>`);
    const expected = ["## A\n\na", "## B\n\n```\n# code\n```", "4. ## C", "5. ## D\n\n   d"];
    expect(sections.map(({ markdown }) => markdown)).toEqual(expected);
  });

  test("site.page() follows redirects, and site.node() gives a URL's own record", async () => {
    const { origin } = await serve({
      "/": ["/old", "/dead"],
      "/old": redirect("/new"),
      "/new": "<title>N</title><p>Hi",
    });
    const site = await crawled(origin);
    expect(await site.page("/old#x")).toMatchObject({ url: `${origin}/new`, title: "N" });
    expect([await site.page("/dead"), await site.page("/other"), site.node("/other")]).toEqual(
      Array(3).fill(undefined),
    );
    expect(site.node(`${origin}/old`)).toEqual([...site.nodes()][1]);
    await expect((await crawled(origin, { content: false })).page("/")).rejects.toThrow("--content");
  });
});

describe("chunks", () => {
  test("join small sections, and have no link targets", async () => {
    const html = `<h1 id="é 1">A</h1><p><a href=/x>link</a> <img src=/i.png alt=picture><h2 id=b>B</h2><p>b`;
    expect(await chunksOfHtml(html)).toEqual([
      {
        url: expect.stringMatching(/\/#%C3%A9%201$/),
        title: "T",
        headings: ["A"],
        markdown: "# A\n\nlink picture\n\n## B\n\nb",
        hash: expect.stringMatching(/^[\da-f]{64}$/),
      },
    ]);
  });

  test("repeat the fence of long code and the header of a long table, also in a list", async () => {
    const lines = Array.from({ length: 90 }, (_, at) => `${" ".repeat(at % 5)}line(${at})`);
    const rows = lines.map((_, at) => `<tr><td>key${at}<td>value`).join("");
    const blocks = `<pre><code class=language-js>${lines.join("\n")}</code></pre><table><tr><th>K<th>V${rows}</table>`;
    for (const html of [blocks, `<ul><li>a<ul><li><p>b</p>${blocks}</ul></ul>`, `<blockquote>${blocks}</blockquote>`]) {
      const chunks = await chunksOfHtml(html, { chunkSize: 300 });
      const tokens = chunks.flatMap(({ markdown }) => markdownParser.parse(markdown, {}));
      const code = tokens.filter(({ type, info }) => type === "fence" && info === "js");
      expect(code.length).toBeGreaterThan(3);
      expect(code.map(({ content }) => content).join("")).toBe(`${lines.join("\n")}\n`);
      expect(tokens.filter(({ type }) => type === "td_open")).toHaveLength(180);
    }
  });

  test("keep each term with its definition", async () => {
    const options = Array.from(
      { length: 60 },
      (_, at) => `<dt><code>--option-${at}</code><dd>${prose(`part ${at}`, 1)}`,
    );
    const chunks = await chunksOfHtml(`<h1>Options</h1><dl>${options.join("")}</dl>`, { chunkSize: 400 });
    expect(chunks.length).toBeGreaterThan(10);
    for (const { markdown } of chunks.slice(1)) expect(markdown).toMatch(/^\*\*`--option-\d+`\*\*\n/);
  });

  test("never exceed their size, and hold each word once", async () => {
    const random = seeded(7);
    let count = 0;
    const words = (most) => Array.from({ length: 1 + random(most) }, () => `w${count++}x`).join(" ");
    const kinds = [
      () => `<h${1 + random(4)} id=h${count}>${words(5)}</h1>`,
      () => `<p>${words(150)}. ${words(9)}</p>`,
      () => `<p>${"😀語".repeat(random(300))}</p>`,
      () => `<pre>${words(80)}\n\n${words(4)}\n\`\`\`\n${words(30)}</pre>`,
      () => `<table><tr><th>a<th>b<tr><td>${words(60)}<td>${words(3)}<tr><td>${words(9)}<td>c</table>`,
      (depth) => `<ol><li>${block(depth)}<li>${block(depth)}${block(depth)}</ol>`,
      (depth) => `<blockquote>${block(depth)}${block(depth)}</blockquote>`,
      (depth) => `<dl><dt id=t${count}>${words(3)}<dd>${block(depth)}${block(depth)}</dl>`,
    ];
    const block = (depth) => kinds[random(depth > 3 ? 5 : kinds.length)](depth + 1);
    const html = Array.from({ length: 120 }, () => block(0)).join("");
    for (const chunkSize of [100, 333, 2000]) {
      const texts = (await chunksOfHtml(html, { chunkSize })).map(({ markdown }) => markdown);
      expect(texts.filter((text) => text.length > chunkSize || !text.isWellFormed())).toEqual([]);
      expect(texts.join("\n").match(/w\d+x|😀/gu)).toEqual(html.match(/w\d+x|😀/gu));
    }
  });

  test("an edit changes no chunk that is far from it", async () => {
    const parts = Array.from({ length: 80 }, (_, at) => `<h2 id=s${at}>Part ${at}</h2><p>${prose(`topic ${at}`, 3)}`);
    const page = { "/": `<main>${parts.join("")}</main>` };
    const { origin } = await serve(page);
    const before = new Set((await chunksOf(await crawled(origin))).map(({ hash }) => hash));
    expect(before.size).toBeGreaterThan(8);
    page["/"] = page["/"].replace("<h2 id=s2>", `<p>${prose("news", 8)}<h2 id=s2>`);
    const changed = (await chunksOf(await crawled(origin))).filter(({ hash }) => !before.has(hash));
    expect(changed.map(({ markdown }) => markdown).join()).toContain("news");
    expect(changed.length).toBeLessThanOrEqual(2);
  });

  test("of a PDF cite the page on which they start", async () => {
    const sheets = ["Care", "", "Repair"].map((title, at) =>
      column([title, "", `Sheet ${"abc"[at]} says ${"much ".repeat(at + 11)}.`]),
    );
    const { origin } = await serve({
      "/m.pdf": asPdf(
        pdf(sheets, {
          bookmarks: [
            ["Care", 1],
            ["Repair", 3],
          ],
        }),
      ),
    });
    const chunks = await chunksOf(await crawled(`${origin}/m.pdf`), { chunkSize: 100 });
    expect(
      chunks.map(({ url, headings, markdown }) => `${new URL(url).hash} ${headings} ${/Sheet ./.exec(markdown)}`),
    ).toEqual(["#page=1 Care Sheet a", "#page=2 Care Sheet b", "#page=3 Repair Sheet c"]);
  });

  needs(existsSync("/usr/share/doc/python3.11/html"), "python3.11-doc is not installed")("of the Python docs", () => {
    test("cite only anchors that their pages have, and the sections hold the text once", async () => {
      const root = "/usr/share/doc/python3.11/html";
      const site = await crawled(root, {
        include: ["/library/index.html", "/library/[ij]*.html", "/faq/*", "/glossary.html"],
      });
      const chunks = await chunksOf(site);
      expect(chunks.length).toBeGreaterThan(100);
      const idsOf = (node) => [node.attrs?.find(({ name }) => name === "id")?.value, node.childNodes?.map(idsOf)];
      for (const url of new Set(chunks.map((chunk) => chunk.url.split("#")[0]))) {
        const file = join(root, new URL(url).pathname.replace(/\/$/, "/index.html"));
        const ids = new Set(idsOf(parse(readFileSync(file, "utf8"))).flat(Number.POSITIVE_INFINITY));
        const page = await site.page(url);
        expect(page.sections().filter(({ anchor }) => !ids.has(anchor))).toEqual([]);
        expect(letters(page.sections().reduce((all, { text }) => all + text, ""))).toBe(letters(page.text()));
      }
    });
  });
});

describe("after a refresh", () => {
  const article = (topic, id = "use") =>
    `<title>${topic}</title><nav><a href=/>Home</a></nav><main><h1 id=top>${topic}</h1><p>${prose(topic)}
    <h2 id=${id}>Using ${topic}</h2><p>${prose(`using ${topic}`)}</main><div>Written by the whole team, with care.</div>`;
  const home = (...paths) =>
    `<main><p>${prose("home")} ${paths.map((path) => `<a href=${path}>see</a>`).join(" ")}</main>`;
  const setUp = async () => {
    const routes = { "/": home("/a#use", "/dir/b"), "/a": article("apples"), "/dir/b": article("boats") };
    const edits = [
      () => Object.assign(routes, { "/a": article("apples").replace("</main>", "<p>They rot.</main>") }),
      () => Object.assign(routes, { "/a": article("apples", "usage") }),
      () =>
        Object.assign(routes, {
          "/": home("/a#use", "/dir/b", "/c", "/d"),
          "/c": article("cats"),
          "/d": article("dogs"),
        }),
      () => Object.assign(routes, { "/dir/b": redirect("/b", 301), "/b": article("boats") }),
      () => Object.assign(routes, { "/c": undefined }),
    ];
    const { origin } = await serveChanging(routes);
    return { origin, routes, edits, db: join(scratch(), "site.db") };
  };

  test.each([1, 2])(
    "the changed chunks keep a store equal to a full export, written after %i refreshes",
    async (step) => {
      const { origin, edits, db } = await setUp();
      const [store, output] = [new Map(), join(scratch(), "chunks.jsonl")];
      const options = { db, refresh: true, chunkSize: 400, content: true };
      for (const [at, edit] of [() => {}, ...edits, () => {}].entries()) {
        edit();
        if (at % step !== 0) {
          (await crawl(origin, options)).close();
          continue;
        }
        const site = await crawl(origin, { ...options, changed: true, format: "chunks", output });
        for (const { change, ...chunk } of parseLines(readFileSync(output, "utf8"))) {
          expect(store.has(chunk.hash)).toBe(change === "gone");
          if (change === "gone") store.delete(chunk.hash);
          else store.set(chunk.hash, chunk);
        }
        expect(store).toEqual(new Map((await chunksOf(site, { changed: false })).map((chunk) => [chunk.hash, chunk])));
        site.close();
      }
    },
  );

  test("a folder that gets only the changes equals a full export", async () => {
    const { origin, edits, db } = await setUp();
    const output = scratch();
    for (const edit of [() => {}, ...edits]) {
      edit();
      const [site, full] = [
        await crawl(origin, { db, refresh: true, changed: true, format: "markdown", output }),
        scratch(),
      ];
      await site.save(full, { format: "markdown", changed: false });
      site.close();
      expect(filesIn(output)).toEqual(filesIn(full));
    }
    expect(existsSync(join(output, "dir"))).toBe(false);
  });

  test("a full export removes only our unedited files of pages that are known to be gone", async () => {
    const { origin, routes } = await setUp();
    Object.assign(routes, { "/": home("/a", "/dir/b", "/c", "/d", "/e"), "/c": "<p>c", "/d": "<p>d", "/e": "<p>e" });
    const [output, outside] = [scratch(), scratch()];
    const exported = async (options, start = origin) => {
      await crawled(start, { format: "markdown", output, retries: 0, ...options });
      return Object.keys(filesIn(output))
        .filter((name) => name.endsWith(".md"))
        .sort();
    };
    const all = await exported();
    expect(await exported({ maxPages: 2 })).toEqual(all);
    expect(await exported({ exclude: "/a" })).toEqual(all);
    expect(await exported({ scope: "path" }, `${origin}/e`)).toEqual(all);
    await (await crawled(origin)).filter({ exclude: ["/a"] }).save(output, { format: "markdown" });
    expect(Object.keys(filesIn(output))).toContain("a.md");

    // A manifest that names a file outside the folder, directly or through a symlink, removes nothing.
    const manifest = join(output, ".sitetrie-manifest.jsonl");
    const entry = parseLines(readFileSync(manifest, "utf8")).find(({ file }) => file === "e.md");
    writeFileSync(join(outside, "e.md"), filesIn(output)["e.md"]);
    symlinkSync(outside, join(output, "link"));
    for (const file of ["link/e.md", join("..", outside.split("/").pop(), "e.md")])
      writeFileSync(manifest, `${JSON.stringify({ ...entry, file })}\n`, { flag: "a" });
    writeFileSync(join(output, "c.md"), "My notes", { flag: "a" });
    Object.assign(routes, { "/": home("/a", "/dir/b"), "/dir/b": undefined });
    await exported();
    expect(
      ["a.md", "c.md", "d.md", "e.md", "dir", "link/e.md"].filter((name) => existsSync(join(output, name))),
    ).toEqual(["a.md", "c.md", "link/e.md"]);
    routes["/a"] = { status: 500 };
    expect(await exported()).toContain("a.md");
  });

  test("an export of another site at the same address removes nothing", async () => {
    const { origin, routes } = await setUp();
    const output = scratch();
    await crawled(origin, { format: "markdown", output });
    const before = Object.keys(filesIn(output));
    Object.assign(routes, { "/": home("/other"), "/other": "<p>other" });
    await crawled(origin, { format: "markdown", output });
    expect(Object.keys(filesIn(output)).sort()).toEqual([...before, "other.md"].sort());
  });
});
