import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parse } from "csv-parse/sync";
import { crawl } from "sitetrie";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { launchChromium } from "../../scripts/chromium.js";
import { withBrowser } from "./render.js";
import { joined, serve } from "./site.js";

/** `run` is `crawl`, `check` or `audit`. */
export async function htmlOf(start, options, run = crawl) {
  const site = await run(start, options);
  try {
    return await joined(site.format("html"));
  } finally {
    site.close();
  }
}

/** Crawls pages served on loopback. Each is a body, or `[status, headers, body]`; any other path is a 404. */
export async function htmlOfPages(pages, options, run) {
  const { origin } = await serve((path) => {
    const page = pages[path] ?? [404];
    const [status, headers, body] = Array.isArray(page) ? page : [200, {}, page];
    return { status, headers, body: body?.replaceAll("ORIGIN", origin) };
  });
  return { origin, html: await htmlOf(`${origin}/`, options, run) };
}

export const titled = (title, ...hrefs) =>
  `<title>${title}</title>${hrefs.map((href) => `<a href="${href}">x</a>`).join("")}`;

export const sitemapOf = (...paths) => [
  200,
  { "content-type": "text/xml" },
  `<urlset>${paths.map((path) => `<url><loc>ORIGIN${path}</loc></url>`).join("")}</urlset>`,
];

export const LONG_PATH = `/gone/${"very-long-name-".repeat(20)}end`;

/** A site with findings of each level, facts, a loop, and names that are long or not in Latin letters. */
export const FAULTY = {
  "/": titled("Home", "/docs/", "/loop", "/日本語/会社概要", "https://bücher.example/", LONG_PATH, "/old"),
  "/docs/": `<html lang="en"><title>Manual</title><meta name="description" content="=1+1, said the manual">
<h1>How to</h1><p>Some words to count.</p>
<a href="/docs/gone">Lost chapter</a> <a href="/docs/more" rel="nofollow">Read on</a>`,
  "/docs/more": titled("A title that goes on for much longer than any search result has room for", "/docs/gone"),
  [encodeURI("/日本語/会社概要")]: titled("Company", "/日本語/採用"),
  "/old": [301, { location: "/docs/" }],
  "/loop": [302, { location: "/loop-2" }],
  "/loop-2": [302, { location: "/loop" }],
};

/** A suite whose tests open explorer pages in a browser. */
export function inBrowser(name, tests) {
  withBrowser(name, () => {
    let browser;
    let folder;
    let files = 0;
    beforeAll(async () => {
      browser = await launchChromium();
      folder = await mkdtemp(join(tmpdir(), "sitetrie-explorer-"));
    });
    afterAll(async () => {
      await browser?.close();
      if (folder) await rm(folder, { recursive: true });
    });

    // Opens a page from a file. The test then fails on any error, dialog or request.
    tests(async (html, { hash = "", ...options } = {}) => {
      const file = pathToFileURL(join(folder, `${files++}.html`));
      await writeFile(file, html);
      const permissions = ["clipboard-read", "clipboard-write"];
      const page = await browser.newPage({ viewport: { width: 1400, height: 800 }, permissions, ...options });
      const errors = [];
      page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
      page.on("pageerror", (error) => errors.push(error.stack));
      page.on("dialog", (dialog) => errors.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
      page.on("request", (request) => request.url() !== file.href && errors.push(`request: ${request.url()}`));
      onTestFinished(async () => {
        await page.close();
        expect(errors).toEqual([]);
      });
      await page.goto(file.href + hash);
      if (options.javaScriptEnabled === false) return page;
      await page.locator(".current:not(.map), .current [role=treeitem]").first().waitFor();
      return page;
    });
  });
}

/** Waits until what `read` gives passes the check that follows. */
export const soon = (read) => expect.poll(read, { interval: 25, timeout: 20_000 });

/** The names of the visible boxes on the map, or of those at one level. */
export const boxes = (page, level) =>
  page.getByRole("treeitem", { level }).evaluateAll((items) => items.map((item) => item.ariaLabel));

export const rows = (page) => page.locator("[role=gridcell] .tail").allInnerTexts();

/** The names in a section of the summary or of the details. */
export const listed = (page, name) => page.getByRole("region", { name, exact: true }).locator(".tail").allInnerTexts();

export const details = (page) => page.getByRole("complementary", { name: "Details" });

export async function select(page, search) {
  await page.getByRole("searchbox").fill(search);
  await page.keyboard.press("Enter");
}

export const press = (scope, name) => scope.getByRole("button", { name, exact: true }).click();
export const showTab = (page, name) => page.getByRole("tab", { name }).click();
export const currentTab = (page) => page.getByRole("tab", { selected: true }).innerText();
export const matchCount = (page) => page.getByRole("status").innerText();
export const clipboard = (page) => page.evaluate(() => navigator.clipboard.readText());

/** The heading and the count of each group of findings. */
export const groups = (page) =>
  page
    .locator("article header")
    .evaluateAll((headers) =>
      headers.map((one) => `${one.firstChild.textContent}: ${one.querySelector(".amount").textContent}`),
    );

/** Downloads the CSV file of the current tab, and returns its rows as objects. */
export async function downloaded(page) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Download CSV")]);
  return parse(await readFile(await download.path()), { bom: true, columns: true });
}
