import { execFileSync } from "node:child_process";
import { stat } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import { launchChromium } from "../scripts/chromium.js";
import { fresh, ROOT } from "./lib/programs.js";
import { insist, verdict } from "./lib/report.js";

export const title = "The explorer of an audit: 100,000 pages with 20 links and one finding each, in headless Chromium";

const pages = 100_000;
const pathOf = (page) => `/${page ? `aisle-${page % 37}/shelf-${page % 1009}/item-${page}.html` : ""}`;

/**
 * Four links make a tree that reaches every page. The others are scattered, which is the worst case for packing. One more
 * is broken, and has a target of its own.
 */
function respond({ url }, response) {
  if (url !== "/" && !url.startsWith("/aisle")) return response.writeHead(404).end();
  const page = Number(/item-(\d+)/.exec(url)?.[1] ?? 0);
  const scattered = (link) => Math.imul(Math.imul(page + 1, 0x9e3779b1) ^ (link * 0x3779b9), 0x85ebca6b) >>> 0;
  const targets = Array.from({ length: 20 }, (_, link) => (link < 4 ? 4 * page + link + 1 : scattered(link)) % pages);
  response.writeHead(200, { "content-type": "text/html" }).end(`<html lang="en"><title>Item ${page}</title>
<meta name="description" content="All about item ${page} of the shop"><h1>Item ${page}</h1>
${targets.map((target) => `<a href="${pathOf(target)}">Item ${target}</a>`).join("\n")}
<a href="/manuals/${page}.html">Manual</a>`);
}

// Each step has its own process, so that the crawl does not count towards the export's peak memory. The crawl cannot
// run in this process either, because a child inherits its parent's peak.
const CRAWL = `
  import { once } from "node:events";
  import { createServer } from "node:http";
  import { audit } from "sitetrie";
  const [pages, pathOf] = [${pages}, ${pathOf}];
  const server = createServer(${respond}).listen(0, "127.0.0.1");
  await once(server, "listening");
  (await audit("http://127.0.0.1:" + server.address().port, { db: process.argv[1] })).close();
  server.close().closeAllConnections();`;
const EXPORT = `
  import { writeFile } from "node:fs/promises";
  import { audit } from "sitetrie";
  const skipRule = ["deep-page", "duplicate-content", "missing-canonical", "missing-social-tags", "thin-content"];
  const report = await audit(process.argv[1], { skipRule: [...skipRule, "missing-security-header", "uncompressed"] });
  await writeFile(process.argv[2], report.format("html"));
  report.close();
  console.log(\`audit and export: \${process.uptime().toFixed(1)} s, \${Math.round(process.resourceUsage().maxRSS / 1024)} MB of memory\`);`;

export async function run() {
  const [db, file] = [fresh("site.db"), fresh("site.html")];
  for (const script of [CRAWL, EXPORT]) {
    execFileSync(process.execPath, ["--input-type=module", "-e", script, db, file], { cwd: ROOT, stdio: "inherit" });
  }
  console.log(`file: ${((await stat(file)).size / 1e6).toFixed(1)} MB`);
  await measurePage(file);
}

async function measurePage(file) {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage({ viewport: { width: 1440, height: 860 } });
    const session = await page.context().newCDPSession(page);
    await session.send("Performance.enable");
    await page.goto(`${pathToFileURL(file)}#tab=findings`);
    const drawn = await page.waitForFunction(
      () => document.querySelector("article")?.offsetHeight && performance.now(),
    );
    const { metrics } = await session.send("Performance.getMetrics");
    const figures = await page.locator(".figures > *").allTextContents();
    insist(figures[0] === "100,000 pages" && figures[3] === "100,000 faults", `The page shows ${figures.join(", ")}.`);
    verdict("Open, until the findings are drawn", (await drawn.jsonValue()) / 1000, { most: 3, unit: " s" });
    console.log(`CPU time of that: ${metrics.find(({ name }) => name === "ProcessTime").value} s`);
    for (const line of await page.evaluate(measure)) console.log(line);
  } finally {
    await browser.close();
  }
}

/** Runs in the page. Each action is timed up to the end of the frame that shows it. */
async function measure() {
  const $ = (selector) => document.querySelector(selector);
  const lines = [];
  const time = async (name, turns, act) => {
    const times = [];
    for (let turn = 0; turn < turns; turn++) {
      const began = performance.now();
      act(turn);
      await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
      times.push(Math.round(performance.now() - began));
    }
    times.sort((a, b) => a - b);
    lines.push(`${name}: median ${times[turns >> 1]} ms, worst ${times.at(-1)} ms`);
  };
  const press = (selector, key) => $(selector).dispatchEvent(new KeyboardEvent("keydown", { key }));
  const type = (text) => {
    $("#search").value = text;
    $("#search").dispatchEvent(new Event("input"));
  };
  await time("group the findings", 8, (turn) => $(`.actions .switch :nth-child(${((turn + 1) % 4) + 1})`).click());
  await time("a letter of a search in the findings", 9, (turn) => type("item-1234".slice(0, turn + 1)));
  type("");
  await time("first draw of the map", 1, () => $("#tab-map").click());
  await time("fold or unfold", 40, (turn) => press("[role=tree]", turn % 2 ? "ArrowDown" : " "));
  await time("move the map", 60, () => $("[role=tree]").dispatchEvent(new WheelEvent("wheel", { deltaY: 9 })));
  await time("a letter of a search", 9, (turn) => type("item-1234".slice(0, turn + 1)));
  type("item");
  await time("sort", 6, (turn) => $(`[role=columnheader]:nth-child(${turn + 1}) button`).click());
  await time("scroll the table", 60, () => $("[role=grid]").scrollBy(0, 400));
  await time("select", 20, (turn) => press("[role=grid]", turn % 2 ? "Enter" : "ArrowDown"));
  return lines;
}
