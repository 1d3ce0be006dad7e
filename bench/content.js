import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { HTTP2, PLAIN, withDocs } from "./lib/nginx.js";
import { alternate, fresh, JDK_DOCS, measure, need, PYTHON_DOCS, ROOT, sitetrie } from "./lib/programs.js";
import { costs, insist, verdict } from "./lib/report.js";

export const title = "Content: docs behind nginx to fields, Markdown and chunks, 32 connections, median of 3";

const LOOP = `import { pages } from ${JSON.stringify(pathToFileURL(join(ROOT, "dist/index.js")))};
for await (const page of pages(process.argv[1], { concurrency: 32, insecure: true })) page.markdown();`;

async function compare(name, { origin, requests }, hasTargets) {
  const start = `${origin}/index.html`;
  const crawl = (...flags) =>
    measure(sitetrie(start, "--db", fresh("site.db"), "--concurrency", "32", "--insecure", ...flags));
  await crawl();
  const pages = (await requests()).filter(({ status, path }) => status === 200 && path.endsWith(".html")).length;
  // Copies and stubs get no file, and linked documents get one.
  const check = (what, amount) =>
    insist(Math.abs(amount - pages) <= pages / 100, `${pages} pages gave ${amount} ${what}`);
  const write = (format) => () => crawl("-f", format, "-o", fresh("output"));
  const formats = hasTargets ? ["pages", "chunks", "llms"] : [];
  const results = await alternate(3, {
    "a plain crawl": () => crawl(),
    "--content": () => crawl("--content"),
    "--extract t=h1": async () => {
      const file = fresh("fields.jsonl");
      const result = await crawl("--extract", "t=h1", "-o", file);
      insist(readFileSync(file, "utf8").split('"t":"').length > 0.9 * pages, "most pages have no field");
      return result;
    },
    "-f markdown": async () => {
      const folder = fresh("markdown");
      const result = await crawl("-f", "markdown", "-o", folder);
      check("files", readdirSync(folder, { recursive: true }).filter((file) => file.endsWith(".md")).length);
      return result;
    },
    ...Object.fromEntries(formats.map((format) => [`-f ${format}`, write(format)])),
    "pages() with markdown()": () => measure([process.execPath, "--input-type=module", "-e", LOOP, start]),
  });
  console.log(`\n${name}, ${pages} pages:\n`);
  costs(results);
  if (!hasTargets) return;
  for (const work of ["--extract t=h1", "-f markdown", ...formats.map((format) => `-f ${format}`)])
    verdict(`${work} against a plain crawl`, results[work].wall / results["a plain crawl"].wall, { most: 3 });
  verdict("peak memory of -f markdown", results["-f markdown"].mb, { most: 400, unit: " MB" });
}

export async function run() {
  need("python3.11-doc");
  await withDocs({ ...HTTP2, root: PYTHON_DOCS }, (server) => compare(`Python 3.11 over ${HTTP2.name}`, server, false));
  for (const serving of [HTTP2, PLAIN])
    await withDocs({ ...serving, root: JDK_DOCS }, (server) => compare(`JDK 17 over ${serving.name}`, server, true));
}
