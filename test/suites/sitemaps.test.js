import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readSitemap } from "../../dist/extract/parsers/sitemap.js";

const suites = process.env.SITETRIE_SUITES;

test.skipIf(!suites)("finds as many URLs as crawler-commons does in each of its sample sitemaps", async () => {
  const read = (file) => readFileSync(join(suites, "sitemaps", file));
  const rows = JSON.parse(read("expected.json"));
  expect(rows).toHaveLength(12);
  for (const { file, kind, count } of rows) {
    const found = { pages: 0, sitemaps: 0, problem: undefined };
    for await (const part of readSitemap(read(file))) {
      found.pages += part.pages.length;
      found.sitemaps += part.sitemaps.length;
      found.problem = part.problem;
    }
    expect(found, file).toEqual(kind === "index" ? { pages: 0, sitemaps: count } : { pages: count, sitemaps: 0 });
  }
});
