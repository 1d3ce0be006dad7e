// Makes docs/images/explorer.png: crawls a site, opens its explorer and selects the first match of a search.
// With --audit, it makes overview.png instead.
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { audit, crawl } from "sitetrie";
import { launchChromium } from "./chromium.js";

const isAudit = process.argv[2] === "--audit";
const [start, title, search] = process.argv.slice(isAudit ? 3 : 2);
if (!start) {
  console.error("Usage: node scripts/screenshot.js [--audit] URL [TITLE] [SEARCH]");
  process.exit(2);
}

const folder = await mkdtemp(join(tmpdir(), "sitetrie-screenshot-"));
const browser = await launchChromium();
try {
  const file = join(folder, "site.html");
  const site = await (isAudit ? audit : crawl)(start);
  await writeFile(file, site.format("html", { title }));
  site.close();

  const page = await browser.newPage({
    viewport: isAudit ? { width: 1100, height: 1200 } : { width: 1600, height: 860 },
  });
  await page.goto(pathToFileURL(file).href);
  await page.locator(".fault, [role=treeitem]").first().waitFor();
  if (search) {
    await page.getByRole("searchbox").fill(search);
    await page.keyboard.press("Enter");
    await page.getByRole("button", { name: "Clear" }).click();
    await page.getByRole("tab", { name: "Map" }).click();
    await page.getByRole("treeitem", { selected: true }).waitFor();
    await page.getByRole("button", { name: "Fit" }).click();
  }
  await page.mouse.move(0, 0);
  await page.screenshot({
    path: fileURLToPath(new URL(`../docs/images/${isAudit ? "overview" : "explorer"}.png`, import.meta.url)),
  });
} finally {
  await browser.close();
  await rm(folder, { recursive: true });
}
