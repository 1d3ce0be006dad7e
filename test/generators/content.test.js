// The Markdown of real sites, against two oracles: the sources that they were built from, and what Chromium shows.
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { lookup } from "mrmime";
import { crawl } from "sitetrie";
import { afterAll, beforeAll, expect, test } from "vitest";
import { hasMediaWiki, startMediaWiki } from "../servers/mediawiki.js";
import { hasWordPress, startWordPress } from "../servers/wordpress.js";
import { filesIn, markdownParser } from "../support/content.js";
import { needs } from "../support/needs.js";
import { withBrowser } from "../support/render.js";
import { joined, parseLines, scratch, serve, sitetrie } from "../support/site.js";
import { differencesFromBrowser } from "./browser-view.js";
import { buildSite, withGenerator } from "./generators.js";
import { handbook, PRICES, SITES } from "./handbook.js";

const PYTHON_DOCS = "/usr/share/doc/python3.11/html";

/** Formulas are compared without their spaces, which TeX ignores. */
const FORMULA = /\$\$[^$]+\$\$|\$[^$\n]+\$/g;

/** Returns what a Markdown text states. A link to another page is that page's name, in whichever folder it is. */
function factsOf(markdown) {
  const tokens = markdownParser.parse(markdown.replace(/^---\n.*?\n---\n/s, "").replace(/^\[\^/gm, "\\$&"), {});
  const after = (type) =>
    tokens.filter((_, at) => tokens[at - 1]?.type.match(type)).map(({ content }) => content.replace(/\(.*\)/, ""));
  const targetOf = (url) => (/^https:/.test(url) ? url : url.replace(/(\/index)?\.md/, "").replace(/.*\//, ""));
  return {
    headings: tokens.flatMap((token, at) =>
      token.type === "heading_open" ? token.markup + tokens[at + 1].content : [],
    ),
    code: tokens
      .filter(({ type }) => type === "fence")
      .map(({ info, content }) => [info, content.replace(/ +$/gm, "")]),
    formulas: (markdown.match(FORMULA) ?? []).map((formula) => formula.replace(/\s/g, "")),
    cells: after(/^t[hd]_open/),
    footnotes: markdown.match(/\[\^\d\](?::.*)?/g),
    targets: tokens
      .flatMap(({ children }) => children ?? [])
      .flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? [])
      .map(targetOf),
  };
}

const serveFolder = (folder) =>
  serve((path) => {
    const file = join(folder, decodeURI(path.replace(/\?.*/, "")).replace(/\/$/, "/index.html"));
    return existsSync(file) && lookup(file)
      ? { headers: { "content-type": lookup(file) }, body: readFileSync(file) }
      : undefined;
  });

async function pagesOf(starts, options) {
  const site = await crawl(starts, { content: true, ...options });
  const pages = parseLines(await joined(site.format("pages")));
  site.close();
  return pages;
}

for (const [name, { files, expected }] of Object.entries(SITES)) {
  withGenerator(name)(`a site that ${name} built`, () => {
    const sources = handbook(expected);
    let [built, folder, exported] = [];
    beforeAll(async () => {
      built = await buildSite(name, files);
      folder = mkdtempSync(join(tmpdir(), "sitetrie-export-"));
      const site = await crawl(built, { content: true });
      await site.save(folder, { format: "markdown" });
      site.close();
      const all = filesIn(folder);
      exported = (page) => all[`${page}.md`] ?? all[`${page}/index.md`];
    });
    afterAll(() => rmSync(folder, { recursive: true, force: true }));

    test.each(Object.keys(sources))("has the headings, code, formulas, cells and links of the source of %s", (page) => {
      const source = sources[page].replace(/<video src="(.*?)".*/, "[video]($1)");
      expect(factsOf(exported(page))).toEqual(factsOf(source));
    });

    test("keeps powers, prices, labels and the kinds of notes", () => {
      expect(exported("formulas")).toContain("2^8/5 cups, dust weighs 10^-3 grams, and the wheel runs on H_2O.");
      for (const [wood, price] of Object.entries(PRICES)) expect(exported(wood)).toContain(`axle: ${price} EUR`);
      expect(exported("code")).toMatch(
        /\*\*npm\*\*\s+```sh\nnpm .*\*\*yarn\*\*\s+```sh\nyarn .*\*\*pnpm\*\*\s+```sh\npnpm /s,
      );
      expect(exported("code")).toMatch(/> \*\*.*warning\*\*\n>\n> Never run/i);
      expect(exported("code")).toMatch(/May I bring a dog\?[*>\s]+Yes, on a lead/);
      expect(exported("code")).not.toMatch(/On this page|Copy|Made by/);
      expect(exported("tables")).toContain("read it as 図書館.");
      if (name === "docusaurus")
        expect(exported("blog/sowing")).toMatch(/"published":"2026-05-10.*# On sowing\n\nMay 10, 2026/s);
    });

    test("has an export without a dead fragment", async () => {
      const { stdout } = await sitetrie(["check", folder, "-f", "jsonl"]);
      expect(parseLines(stdout).filter((finding) => /fragment|anchor/.test(JSON.stringify(finding)))).toEqual([]);
    });

    withBrowser("in a browser", () => {
      test.each([{}, { render: true }])("shows the numbers and headings of our text (%j)", async (options) => {
        const { origin } = await serveFolder(built);
        const pages = (await pagesOf(origin, options)).filter(({ url }) =>
          Object.keys(sources).some((page) => url.includes(`/${page}`) && !/genindex|_sources/.test(url)),
        );
        expect(pages.length).toBeGreaterThanOrEqual(7);
        expect(
          await differencesFromBrowser(
            pages,
            name === "mkdocs" || name === "docusaurus" ? "article" : "main, [role=main]",
          ),
        ).toEqual([]);
      });
    });
  });
}

const SAMPLE = `<p>A pot holds 2<sup>8</sup>/5 cups at 274.00 EUR, and boils H<sub>2</sub>O for 90 seconds.</p>
<h2>Sizes of 2024</h2><table><tr><th>Pot</th><th>Cups</th><th>Price</th></tr><tr><td>Small</td><td>4</td><td>250</td></tr>
<tr><td>Large</td><td></td><td>475</td></tr></table><pre>steep --minutes 3</pre>`;

withBrowser("Chromium shows the numbers and headings of our text", () => {
  needs(hasWordPress, "WordPress is not installed (Debian: wordpress).")("on WordPress", () => {
    test("in its posts", async ({ onTestFinished }) => {
      const { origin, php } = await startWordPress(onTestFinished);
      await php(
        `wp_insert_post(['post_title' => 'Pots for 12', 'post_name' => 'pots', 'post_status' => 'publish', 'post_author' => 1, 'post_content' => '${SAMPLE}']);`,
      );
      const pages = (await pagesOf(origin)).filter(({ url }) => /\/(pots|about|post-\d0)\/$/.test(url));
      expect(pages).toHaveLength(8);
      expect(await differencesFromBrowser(pages, "main :is(h1, .entry-content)")).toEqual([]);
    });
  });

  needs(hasMediaWiki, "MediaWiki is not installed (Debian: mediawiki).")("on MediaWiki", () => {
    test("in its articles", async ({ onTestFinished }) => {
      const { origin, articles } = await startMediaWiki(onTestFinished, { Pots: SAMPLE });
      const pages = await pagesOf(await articles(), { depth: 0 });
      expect(pages.map(({ url }) => url)).toContain(`${origin}/index.php/Pots`);
      expect(await differencesFromBrowser(pages, "#firstHeading, #mw-content-text")).toEqual([]);
    });
  });

  needs(existsSync(PYTHON_DOCS), "The Python docs are not installed (Debian: python3.11-doc).")(
    "on the Python docs",
    () => {
      test("in a sample of its pages", async () => {
        const { origin } = await serveFolder(PYTHON_DOCS);
        const paths =
          "faq/general faq/design library/math library/struct library/decimal library/hashlib library/time reference/expressions reference/lexical_analysis tutorial/floatingpoint tutorial/index howto/sorting";
        const pages = await pagesOf(
          paths.split(" ").map((path) => `${origin}/${path}.html`),
          { depth: 0 },
        );
        expect(pages).toHaveLength(12);
        expect(await differencesFromBrowser(pages, "[role=main]")).toEqual([]);
      });

      test("and their export has no dead fragment", async () => {
        const folder = scratch();
        await sitetrie([PYTHON_DOCS, "-f", "markdown", "-o", folder]);
        expect(Object.values(filesIn(folder)).join("").match(/\.md#/g).length).toBeGreaterThan(50_000);
        const { stdout } = await sitetrie(["check", folder, "-f", "jsonl"]);
        expect(
          parseLines(stdout)
            .filter((finding) => /fragment|anchor/.test(JSON.stringify(finding)))
            .slice(0, 5),
        ).toEqual([]);
      });
    },
  );
});
