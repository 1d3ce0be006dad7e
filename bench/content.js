import { readdirSync } from "node:fs";
import { HTTP2, PLAIN, withDocs } from "./lib/nginx.js";
import { alternate, fresh, JDK_DOCS, measure, need, PYTHON_DOCS, sitetrie } from "./lib/programs.js";
import { costs, insist, verdict } from "./lib/report.js";

export const title = "Content: docs behind nginx to a folder of Markdown, 32 connections, median of 3";

async function compare(name, { origin, requests }) {
  const crawl = (...flags) =>
    measure(sitetrie(`${origin}/index.html`, "--db", fresh("site.db"), "--concurrency", "32", "--insecure", ...flags));
  await crawl();
  const pages = (await requests()).filter(({ status, path }) => status === 200 && path.endsWith(".html")).length;
  const { plain, markdown, ...others } = await alternate(3, {
    plain: () => crawl(),
    "--content": () => crawl("--content"),
    markdown: async () => {
      const folder = fresh("markdown");
      const result = await crawl("-f", "markdown", "-o", folder);
      const files = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith(".md")).length;
      // Copies and stubs get no file, and linked documents get one.
      insist(Math.abs(files - pages) <= pages / 100, `${pages} pages gave ${files} files`);
      return result;
    },
  });
  console.log(`\n${name}, ${pages} pages:\n`);
  costs({ "a plain crawl": plain, ...others, "-f markdown": markdown });
  verdict("CPU against a plain crawl", markdown.cpu / plain.cpu, { most: 6 });
  verdict("peak memory", markdown.mb, { most: 400, unit: " MB" });
}

export async function run() {
  need("python3.11-doc");
  for (const [name, root] of Object.entries({ "Python 3.11": PYTHON_DOCS, "JDK 17": JDK_DOCS })) {
    for (const serving of [HTTP2, PLAIN]) {
      await withDocs({ ...serving, root }, (server) => compare(`${name} over ${serving.name}`, server));
    }
  }
}
