// Playwright only drives its own build of Firefox, so this test uses Puppeteer over WebDriver BiDi.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { launch } from "puppeteer-core";
import { audit } from "sitetrie";
import { expect, onTestFinished, test } from "vitest";
import { FAULTY, htmlOfPages, soon } from "../support/explorer.js";
import { needs } from "../support/needs.js";
import { scratch } from "../support/site.js";

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .map((folder) => join(folder, "firefox-esr"))
  .find((path) => existsSync(path));
const withFirefox = needs(executablePath, "firefox-esr is not on PATH. Install it with `apt-get install firefox-esr`.");

withFirefox("the explorer in Firefox", () => {
  test("searches, selects, downloads, draws the map, and restores a view from its address", async () => {
    const folder = scratch();
    const file = join(folder, "site.html");
    writeFileSync(file, (await htmlOfPages(FAULTY, {}, audit)).html);
    const extraPrefsFirefox = {
      // These two stop the browser's own background requests.
      "network.dns.disabled": true,
      "network.proxy.type": 0,
      "browser.download.folderList": 2,
      "browser.download.dir": folder,
      "browser.download.alwaysOpenPanel": false,
    };
    const browser = await launch({ browser: "firefox", executablePath, extraPrefsFirefox, timeout: 90_000 });
    onTestFinished(() => browser.close());
    const [page] = await browser.pages();
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    const texts = (selector) => page.$$eval(selector, (elements) => elements.map((one) => one.textContent));
    await page.setViewport({ width: 1400, height: 800 });
    await page.goto(pathToFileURL(file).href);
    await page.waitForSelector(".fault");

    await page.type("#search", "chapter\n");
    await soon(() => texts("[role=status]")).toEqual([expect.stringMatching(/^1 of \d+ findings$/)]);
    await page.click(".position .name");
    await soon(() => texts(".detail h2")).toEqual(["Manual"]);
    await page.reload();
    await soon(() => texts(".detail h2")).toEqual(["Manual"]);
    await page.click("#findings [title^=Download]");
    const csv = join(folder, "findings.csv");
    await soon(() => (existsSync(csv) ? readFileSync(csv, "utf8") : "")).toContain("Broken link: /docs/gone (404)");
    await page.click("#findings [title^=Copy]");
    await soon(() => texts(".toast")).toEqual(["Copied 1 finding."]);

    await page.click(".matches button");
    await page.click("#tab-map");
    await page.waitForSelector("[role=treeitem][aria-selected=true][title^='docs/']");
    const isPainted = (canvas) =>
      canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);
    expect(await page.$eval("canvas", isPainted)).toBe(true);
    await page.click("#tab-table");
    await page.click("[popovertarget]");
    await page.click("#columns label:last-child");
    await soon(() => texts("[role=columnheader]")).toContain("PageRank");
    expect(await texts("[role=gridcell] .tail")).toContain("https://bücher.example/");
    await page.evaluate(() => history.go(-2));
    await soon(() => texts("[role=tab][aria-selected=true]")).toEqual(["Map"]);
    expect(errors).toEqual([]);
  });
});
