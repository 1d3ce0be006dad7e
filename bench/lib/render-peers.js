// node render-peers.js bare|CRAWLEE_FOLDER BROWSER URL...: prints the links of each page as a line of JSON.
import { createRequire } from "node:module";
import { join } from "node:path";

const [peer, executablePath, ...urls] = process.argv.slice(2);

async function report(page, url) {
  const hrefs = await page.evaluate(() => [...document.querySelectorAll("[href]")].map(({ href }) => String(href)));
  const links = hrefs.map((href) => href.split("#")[0]).filter((href) => href !== url);
  console.log(JSON.stringify({ url, links: [...new Set(links)] }));
}

if (peer === "bare") {
  const { chromium } = await import("playwright-core");
  const browser = await chromium.launch({ executablePath });
  const page = await browser.newPage();
  for (const url of urls) {
    await page.goto(url);
    await report(page, url);
  }
  await browser.close();
} else {
  const { Configuration, log, PlaywrightCrawler } = createRequire(join(peer, "package.json"))("@crawlee/playwright");
  log.setLevel(log.LEVELS.OFF);
  const options = {
    launchContext: { launchOptions: { executablePath } },
    requestHandler: ({ page, request }) => report(page, request.url),
  };
  await new PlaywrightCrawler(options, new Configuration({ persistStorage: false })).run(urls);
}
