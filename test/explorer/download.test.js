import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { explorerPage } from "../../dist/explorer/index.js";
import { LIMITS } from "../../dist/explorer/listing.js";
import { folder } from "../support/check.js";
import { boxes, details, FAULTY, inBrowser, press, rows, select, showTab, soon, titled } from "../support/explorer.js";
import { graphOf } from "../support/graphs.js";
import { joined, scratch, serve, sitetrie } from "../support/site.js";

/** Crawls once with the command, and returns the explorer and the CSV file of that crawl. */
async function exported(args, exportFlags = []) {
  const db = join(scratch(), "site.db");
  expect((await sitetrie([...args, "--db", db])).code).toBe(0);
  const run = async (...flags) => (await sitetrie(["export", db, ...flags, ...exportFlags])).stdout;
  return { html: await run("-f", "html"), csv: await run("-f", "csv", "--bom") };
}

async function download(page) {
  const [file] = await Promise.all([page.waitForEvent("download"), press(page, "Download CSV")]);
  return readFileSync(await file.path(), "utf8");
}

const FILES = {
  "dist/index.html": titled("Home", "a/", "gone.html", "mailto:a@b.example", "http://[bad"),
  "dist/a/index.html": `<link rel="canonical" href="../">${titled("-1; \u202e\u0085", "../")}`,
  "dist/orphan.html": titled("Alone"),
};

inBrowser("Download CSV of the table", (open) => {
  test.for([
    [[], "dist/"],
    [["--base-url", "/docs/"], "/docs/"],
  ])("equals --format csv for a folder with %j, whose placeholder host is not on the screen", async ([flags, root]) => {
    const { html, csv } = await exported([join(folder(FILES), "dist"), "--facts", ...flags]);
    const page = await open(html, { hash: "#tab=table&columns=parent,canonical" });
    expect(await download(page)).toBe(csv);
    expect(csv).toContain("https://folder.invalid/");
    expect((await rows(page))[0]).toBe(root);
    expect(await page.title()).toBe("dist · sitetrie");
    await select(page, "a/");
    await details(page).waitFor();
    await showTab(page, "Map");
    await soon(() => boxes(page, 1)).not.toEqual([]);
    expect(await page.locator("#app").innerHTML()).not.toContain("folder.invalid");
  });

  test("equals --format csv for a site with facts, long texts, formulas and fields named like columns", async () => {
    const pages = {
      ...FAULTY,
      "/docs/more": `<title>${"Long ".repeat(150)}</title><link rel="alternate" hreflang="de" href="/de">
<h1>\u2028=1+1</h1><p>${"word, ".repeat(1000)}</p><b>0</b>`,
    };
    const { origin } = await serve((path) => {
      const page = pages[path] ?? [404];
      const [status, headers, body] = Array.isArray(page) ? page : [200, {}, page];
      return { status, headers, body };
    });
    const fields = ["lead=p", "title=h1", "words=b", "none=table"].flatMap((field) => ["--extract", field]);
    const { html, csv } = await exported([origin, "--facts", "--order", "dfs", ...fields], ["--response-time"]);
    expect(csv).toMatch(/,lead,field:title,words,none,.*,fact:words,.*,response_time\b/);
    expect(csv).toContain("word, ".repeat(900));
    const page = await open(html, { hash: "#tab=table" });
    expect(await download(page)).toBe(csv);
    expect(await page.getByRole("columnheader").allInnerTexts()).toContain("Clicks");
    expect(await page.locator(".toast").innerText()).toBe("");
  });

  test("says that the file is incomplete if the page lists only a part of the site", async () => {
    const graph = graphOf({ "/": ["/a", "/b"], "/a": [], "/b": [] });
    const html = await joined(explorerPage(graph, { limits: { ...LIMITS, nodes: 1 } }));
    const page = await open(html, { hash: "#tab=table" });
    await download(page);
    expect(await page.locator(".toast").innerText()).toMatch(/incomplete.*as CSV/);
  });
});

inBrowser("Download CSV of the findings", (open) => {
  test.each(["check", "audit"])("equals --format csv of a cut %s, with its gap", async (command) => {
    const files = {
      ...FILES,
      "dist/a/index.html": `<a href="=1;&quot;${"x".repeat(1000)}">@a, b</a>${titled("A", "b.html", "#no")}`,
    };
    const root = join(folder({ ...files, "dist/a/b.html": titled("B", "c.html"), "dist/a/c.html": "" }), "dist");
    const run = async (...flags) => (await sitetrie([command, root, "--depth", "2", ...flags])).stdout;
    const [html, csv] = await Promise.all([run("-f", "html"), run("-f", "csv", "--bom")]);
    expect(csv).toMatch(/x{1000}.*\nincomplete,/s);
    expect(await download(await open(html, { hash: "#tab=findings" }))).toBe(csv);
  });
});
