import { mkdtemp, rm, writeFile } from "node:fs/promises";

import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { crawl } from "sitetrie";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { launchChromium } from "../../scripts/chromium.js";
import { withBrowser } from "./render.js";
import { joined, serve } from "./site.js";

export async function htmlOf(start, options) {
  const site = await crawl(start, options);
  try {
    return await joined(site.format("html"));
  } finally {
    site.close();
  }
}

/** Crawls pages served on loopback. Each is a body, or `[status, headers, body]`; any other path is a 404. */
export async function htmlOfPages(pages, options) {
  const { origin } = await serve((path) => {
    const page = pages[path] ?? [404];
    const [status, headers, body] = Array.isArray(page) ? page : [200, {}, page];
    return { status, headers, body: body?.replaceAll("ORIGIN", origin) };
  });
  return { origin, html: await htmlOf(`${origin}/`, options) };
}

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
    tests(async (html, options) => {
      const file = pathToFileURL(join(folder, `${files++}.html`));
      await writeFile(file, html);
      const page = await browser.newPage({ viewport: { width: 1400, height: 800 }, ...options });
      const errors = [];
      page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
      page.on("pageerror", (error) => errors.push(error.stack));
      page.on("dialog", (dialog) => errors.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
      page.on("request", (request) => request.url() !== file.href && errors.push(`request: ${request.url()}`));
      onTestFinished(async () => {
        await page.close();
        expect(errors).toEqual([]);
      });
      await page.goto(file.href);
      if (options?.javaScriptEnabled !== false)
        await page.getByRole("treeitem").or(page.getByRole("article")).first().waitFor();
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
