// Scores the search on model-labelled queries. Tune on one half, and keep the other half for the score.
import { readFileSync } from "node:fs";
import { openCrawl } from "sitetrie";

export const QUERIES = readFileSync(new URL("search-queries.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

/** Returns each query of a half with the rank of its first right page, from 1. `files` has a crawl for each site. */
export async function ranksOf(half, files) {
  const ranks = [];
  for (const [name, file] of Object.entries(files)) {
    const site = await openCrawl(file);
    for (const { query, pages } of QUERIES.filter((one) => one.site === name && one.half === half)) {
      const paths = (await site.search(query)).map(({ url }) => new URL(url).pathname.slice(1));
      ranks.push({ query, paths, rank: paths.findIndex((path) => pages.includes(path)) + 1 || Infinity });
    }
    site.close();
  }
  return ranks;
}
