import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { findBrowser } from "../dist/render/find.js";
import { PLAIN, withDocs } from "./lib/nginx.js";
import { alternate, fresh, measureTree, need, PYTHON_DOCS, sitetrie } from "./lib/programs.js";
import { insist, table, verdict } from "./lib/report.js";

const PAGES = 30;
const ROUNDS = Number(process.env.ROUNDS ?? 3);
export const title = `Rendering ${PAGES} pages of the Python docs: all processes, median of ${ROUNDS}`;

/** Installs Crawlee in a folder of its own, and keeps it for the next run. */
function findCrawlee() {
  const folder = join(tmpdir(), `sitetrie-crawlee-${process.getuid?.()}`);
  if (existsSync(join(folder, "node_modules/@crawlee/playwright"))) return folder;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), "{}");
  const install = [
    "install",
    "--ignore-scripts",
    "--no-audit",
    "--no-fund",
    "@crawlee/playwright@3",
    "playwright@1.66",
  ];
  if (spawnSync("npm", install, { cwd: folder, stdio: ["ignore", 2, 2] }).status === 0) return folder;
  throw new Error("This benchmark needs npm to install Crawlee.");
}

export async function run() {
  need("python3.11-doc", "chromium-headless-shell");
  const browser = findBrowser(process.env.BROWSER_PATH);
  const peers = fileURLToPath(new URL("lib/render-peers.js", import.meta.url));
  const crawlee = findCrawlee();
  const names = readdirSync(join(PYTHON_DOCS, "library")).filter((name) => name.endsWith(".html"));
  const chosen = Array.from({ length: PAGES }, (_, at) => names.sort()[Math.floor((at * names.length) / PAGES)]);
  const found = new Set();
  const results = await withDocs({ ...PLAIN, root: PYTHON_DOCS }, ({ origin }) => {
    const urls = chosen.map((name) => `${origin}/library/${name}`);
    const contender = (command) => async () => {
      const output = fresh("links.jsonl");
      const result = await measureTree(command, { output });
      const pages = readFileSync(output, "utf8").trim().split("\n").map(JSON.parse);
      const read = pages.filter(({ url, links }) => urls.includes(url) && links.length > 0);
      insist(read.length === PAGES, `${command.slice(1, 3).join(" ")} read ${read.length} pages`);
      found.add(
        new Set(read.flatMap(({ links }) => links).filter((link) => link.startsWith(`${origin}/library/`))).size,
      );
      return result;
    };
    return alternate(ROUNDS, {
      sitetrie: contender(
        sitetrie(...urls, "--render", "--browser", browser, "--no-sandbox", "--depth", "0", "-f", "jsonl"),
      ),
      "A bare Playwright script with one tab": contender([process.execPath, peers, "bare", browser, ...urls]),
      "Crawlee's PlaywrightCrawler": contender([process.execPath, peers, crawlee, browser, ...urls]),
    });
  });
  insist(found.size === 1, `they found ${[...found].join(" and ")} links`);
  const rows = Object.entries(results).map(([name, { wall, cpu }]) => [
    name,
    wall.toFixed(1),
    (cpu / PAGES).toFixed(3),
  ]);
  table([[browser, "wall, s", "CPU s a page"], ...rows]);
  const [ours, bare, theirs] = Object.values(results).map(({ cpu }) => cpu);
  verdict("CPU against the bare script", ours / bare, { most: 1 });
  verdict("CPU against Crawlee", ours / theirs, { most: 0.5 });
}
