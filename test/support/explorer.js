import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { crawl } from "sitetrie";
import { afterAll, beforeAll, describe, expect, onTestFinished } from "vitest";
import { chromiumPath, launchChromium, NO_CHROMIUM } from "../../scripts/chromium.js";

export async function joined(chunks) {
  let text = "";
  for await (const chunk of chunks) text += chunk;
  return text;
}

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
  const server = createServer((request, response) => {
    const page = pages[request.url] ?? [404];
    const [status, headers, body] = Array.isArray(page) ? page : [200, {}, page];
    response.writeHead(status, { "content-type": "text/html; charset=utf-8", ...headers });
    response.end(body?.replaceAll("ORIGIN", origin));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  try {
    return { origin, html: await htmlOf(`${origin}/`, options) };
  } finally {
    server.close().closeAllConnections();
  }
}

/** A suite that needs a browser. Without one it is skipped, except in CI, where it fails. */
export function inBrowser(name, tests) {
  const skip = !chromiumPath && process.env.CI !== "true";
  if (skip) process.stderr.write(`Skipped "${name}": ${NO_CHROMIUM}\n`);
  describe.skipIf(skip)(name, () => {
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
      const faults = [];
      page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
      page.on("pageerror", (error) => faults.push(error.stack));
      page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
      page.on("request", (request) => request.url() !== file.href && faults.push(`request: ${request.url()}`));
      onTestFinished(async () => {
        await page.close();
        expect(faults).toEqual([]);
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

/** The names of the boxes in sight on the map, or of those at one level. */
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
