import { join } from "node:path";
import { crawl, pages } from "sitetrie";
import { describe, expect, test } from "vitest";
import { folder } from "../../support/check.js";
import { startBroker, startWorker, withBroker } from "../../support/cluster.js";
import { contents, markdownParser, prose } from "../../support/content.js";
import { asPdf, column, pdf, saying, typed } from "../../support/pdf.js";
import { scripted, withBrowser } from "../../support/render.js";
import { anchors, joined, parseLines, scratch, serve, sitetrie } from "../../support/site.js";

const plain = (body) => typed("text/plain", body);
const linked = (files) => ({ "/": Object.keys(files), ...files });
const FILES = {
  "/manual.pdf": saying("Bleed the radiators"),
  "/notes.txt": typed("text/plain; charset=iso-8859-1", Buffer.from("Café  <b>\r\n  *two*", "latin1")),
  "/guide.md": typed(
    "application/octet-stream",
    "\ufeff---\ntitle: Guide\n---\n## Use\n\nA List<T>, <script> and <b>more</b>.",
  ),
  "/get?id=1": typed("application/octet-stream", pdf([column(["Saved"])]), {
    "content-disposition": 'attachment; filename="form.pdf"',
  }),
};

test("documents are in every content format and in search, whatever the selector, and in no sitemap", async () => {
  const { origin } = await serve(linked(FILES));
  const site = await crawl(origin, { content: true, contentSelector: "h1, a" });
  const [, manual, notes, guide, form] = parseLines(await joined(site.format("pages")));
  expect(manual).toMatchObject({ title: "manual.pdf", text: expect.stringContaining("Bleed the radiators") });
  expect(notes.markdown.trim()).toBe("```\nCafé  <b>\n  *two*\n```");
  expect(guide.title).toBe("Guide");
  expect(markdownParser.render(guide.markdown)).toBe(
    "<h2>Use</h2>\n<p>A List&lt;T&gt;, &lt;script&gt; and <strong>more</strong>.</p>\n",
  );
  expect(form.title).toBe("form.pdf");
  expect(await joined(site.format("llms"))).toContain(`[Guide](${origin}/guide.md)`);
  expect(await joined(site.format("llms-full"))).toContain("Bleed the radiators");
  expect((await site.search("radiators")).map(({ url }) => url)).toEqual([`${origin}/manual.pdf`]);
  expect((await joined(site.format("sitemap"))).match(/<loc>/g)).toHaveLength(1);
  site.close();
});

test("sources, twins, copies and files for programs are left out, unless the crawl starts there", async () => {
  const names = ["/_sources/a.rst.txt", "/a.md", "/b/index.md", "/c.html.md", "/llms-full.txt", "/LICENSE.txt"];
  const routes = linked({
    ...Object.fromEntries(names.map((name) => [name, plain(`Text of ${name}`)])),
    ...{ "/a": prose("a"), "/b/": prose("b"), "/c.html": prose("c"), "/log": "<p>Download the log.</p>" },
    "/log.txt": plain(Array.from({ length: 900 }, (_, at) => at ** 3).join("\n")),
    ...{ "/a.pdf": saying("Report"), "/a.pdf?v=2": saying("Report"), "/data": plain("\0\x01") },
  });
  expect(Object.keys(await contents(routes))).toEqual(["/", "/a", "/b/", "/c.html", "/log", "/log.txt", "/a.pdf"]);
  const { origin } = await serve(routes);
  expect((await sitetrie([`${origin}/llms-full.txt`, "-f", "pages"])).stdout).toContain("Text of /llms-full.txt");
});

test("a scanned, damaged or oversized PDF is named in a note, and stops nothing", async () => {
  const large = pdf([column(Array(300).fill("Long"))]);
  const { origin } = await serve(
    linked({
      "/scan.pdf": asPdf(pdf([[], []])),
      "/cut.pdf": asPdf(large.subarray(0, 300)),
      "/large.pdf": asPdf(large),
      "/known.pdf": asPdf(large, { "content-length": large.length }),
      "/good.pdf": saying("Fine"),
    }),
  );
  const { code, stdout, stderr } = await sitetrie([origin, "-f", "pages", "--max-body", "5KB"]);
  expect(code).toBe(0);
  expect(parseLines(stdout).map(({ url }) => url)).toEqual([`${origin}/`, `${origin}/good.pdf`]);
  expect(stderr).toMatch(/scan.pdf : .* as in a scan/);
  expect(stderr).toContain("cut.pdf : it is damaged");
  for (const name of ["large", "known"]) expect(stderr).toContain(`${name}.pdf : it is larger than --max-body`);
});

test("a crawl that keeps no content does not wait for the body of a PDF", async () => {
  const endless = (_path, _request, response) => {
    response.writeHead(200, { "content-type": "application/pdf" }).write("%PDF-");
    return null;
  };
  const site = await crawl((await serve(linked({ "/a.pdf": endless }))).origin);
  expect(site.summary().states).toMatchObject({ ok: 2, broken: 0 });
  site.close();
});

test("the password of the start URL is hidden in a document", async () => {
  const { origin } = await serve({ "/": saying("It is Tr0ub4dor-x3") });
  const { stdout } = await sitetrie([origin.replace("//", "//me:Tr0ub4dor-x3@"), "-f", "pages"]);
  expect(stdout).toContain("It is HIDDEN-PASSWORD");
});

test("pages() hands over a PDF's own bytes and its text, also in a refresh", async () => {
  const file = saying("Bleed", { etag: '"1"' });
  const { origin } = await serve({ "/": (_, { headers }) => (headers["if-none-match"] ? { status: 304 } : file) });
  const options = { db: join(scratch(), "site.db"), content: true, refresh: true, pageTypes: ["application/pdf"] };
  const seen = [];
  for (const _ of [1, 2])
    for await (const page of pages(origin, options))
      seen.push([page.change, file.body.equals(page.body), page.text().includes("Bleed")]);
  expect(seen).toEqual([
    ["new", true, true],
    ["unchanged", true, true],
  ]);
});

test("a refresh names changed and gone documents, and keeps those that it cannot read", async () => {
  const names = ["same", "edited", "removed", "failing", "damaged"];
  const routes = linked({
    ...Object.fromEntries(names.map((name) => [`/${name}.pdf`, saying(`Old ${name}`)])),
    "/cached.pdf": (_, { headers }) => (headers["if-none-match"] ? { status: 304 } : saying("Cached", { etag: '"1"' })),
    ...{ "/page": prose("page"), "/page.md": plain("Twin") },
  });
  const { origin } = await serve(routes);
  const db = join(scratch(), "site.db");
  async function changes() {
    const site = await crawl(origin, { db, content: true, refresh: true, retries: 0 });
    const [changed, all] = [await joined(site.format("pages", { changed: true })), await joined(site.format("pages"))];
    site.close();
    return { changed: parseLines(changed).map(({ url, change }) => `${change} ${url.slice(origin.length)}`), all };
  }
  await changes();
  const before = { "/failing.pdf": routes["/failing.pdf"], "/damaged.pdf": routes["/damaged.pdf"] };
  Object.assign(routes, { "/edited.pdf": saying("New"), "/removed.pdf": undefined, "/page": undefined });
  Object.assign(routes, { "/failing.pdf": { status: 500 }, "/damaged.pdf": asPdf("%PDF-") });
  const { changed, all } = await changes();
  expect(changed).toEqual(["changed /edited.pdf", "new /page.md", "gone /removed.pdf", "gone /page"]);
  for (const text of ["Old failing", "Old damaged", "Cached"]) expect(all).toContain(text);
  expect(await changes()).toEqual({ changed: [], all });
  Object.assign(routes, before);
  expect((await changes()).changed).toEqual([]);
});

describe("every way to crawl", () => {
  const many = Object.fromEntries(Array.from({ length: 12 }, (_, at) => [`/${at}.pdf`, saying(`Manual ${at}.`)]));
  const expectAll = ({ stdout }) =>
    expect(stdout.match(/(?<="text":"[^"]*Manual )\d+/g)).toEqual(Object.keys(many).map((_, at) => String(at)));

  test("on threads, and in a resume", async () => {
    const { origin } = await serve(linked(many));
    const args = [origin, "-f", "pages", "--db", join(scratch(), "site.db"), "--threads", "2", "--concurrency", "1"];
    await sitetrie([...args, "--max-pages", "2"]);
    expectAll(await sitetrie([...args, "--max-pages", "20"]));
  });

  test("in a folder", async () => {
    const files = Object.entries(many).map(([path, { body }]) => [path.slice(1), body]);
    const root = folder({ "index.html": anchors(...Object.keys(many)), ...Object.fromEntries(files) });
    expectAll(await sitetrie([root, "-f", "pages"]));
    expect((await sitetrie([join(root, "3.pdf"), "-f", "pages"])).stdout).toContain("Manual 3.");
  });

  withBrowser("with a browser", () => {
    test("from a link that a script writes", async () => {
      const home = scripted(`document.write(${JSON.stringify(anchors(...Object.keys(many)))})`);
      const site = await crawl((await serve({ "/": home, ...many })).origin, {
        content: true,
        render: true,
        sandbox: false,
      });
      expectAll({ stdout: await joined(site.format("pages")) });
      site.close();
    });
  });

  withBroker("on a cluster", () => {
    test("whose worker reads them", async () => {
      const [broker, { origin }] = [await startBroker(), await serve(linked(many))];
      await startWorker(broker.url);
      expectAll(await sitetrie([origin, "-f", "pages", "--cluster", broker.url]));
    });
  });
});
