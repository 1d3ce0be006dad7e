// Sites with content, and readers for what sitetrie makes of it.
import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import MarkdownIt from "markdown-it";
import { crawl, pages } from "sitetrie";
import { joined, parseLines, serve } from "./site.js";

/** It passes raw HTML and every link through, so that nothing hides what the Markdown would let in. */
export const markdownParser = Object.assign(new MarkdownIt({ html: true }), { validateLink: () => true });

/** Returns the page that the library delivers for some HTML, which is served at /dir/page. */
export async function pageOf(html, options) {
  const { origin } = await serve({ "/dir/page": html });
  for await (const page of pages(`${origin}/dir/page`, { depth: 0, ...options })) return { page, origin };
}

/** Returns the lines of the `pages` format by path. */
export async function contents(routes, options) {
  const { origin } = await serve(routes);
  const site = await crawl(origin, { content: true, ...options });
  const lines = parseLines(await joined(site.format("pages")));
  site.close();
  return Object.fromEntries(lines.map((line) => [line.url.slice(origin.length), line]));
}

/** Returns the text of every file in a folder, by its relative name. */
export function filesIn(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map(({ parentPath, name }) => join(parentPath, name)).sort();
  return Object.fromEntries(paths.map((path) => [relative(folder, path), readFileSync(path, "utf8")]));
}

export const prose = (topic, times = 6) =>
  `<p>${`Much has been written on ${topic}, and ${topic} deserve more words. `.repeat(times)}</p>`;
