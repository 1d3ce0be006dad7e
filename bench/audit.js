import { readFileSync } from "node:fs";
import { withGenerated } from "./lib/generated.js";
import { HTTP2, PLAIN, withDocs } from "./lib/nginx.js";
import { alternate, fresh, JDK_DOCS, measure, need, sitetrie } from "./lib/programs.js";
import { costs, insist, verdict } from "./lib/report.js";

export const title = "Auditing: the JDK 17 API docs beside a plain crawl, median of 3, and 100,000 generated pages";

const PAGES = 100_000;

async function compare(name, ...site) {
  const output = fresh("audit.txt");
  const results = await alternate(3, {
    [`${name}: a plain crawl`]: () => measure(sitetrie(...site)),
    [`${name}: an audit`]: () => measure(sitetrie("audit", ...site), { exits: [1], output }),
  });
  insist(/among 10,\d+ pages/.test(readFileSync(output, "utf8")), "the audit did not read every page");
  costs(results);
  const [plain, audit] = Object.values(results);
  verdict("CPU time against the plain crawl's", audit.cpu / plain.cpu, { most: 4 });
  console.log();
}

export async function run() {
  need("openjdk-17-doc", "nginx-light");
  await compare("A folder", JDK_DOCS);
  for (const serving of [PLAIN, HTTP2])
    await withDocs(serving, ({ origin }) => compare(serving.name, `${origin}/index.html`, "--insecure"));

  await withGenerated({ pages: PAGES, words: 400 }, async ({ start }) => {
    const output = fresh("audit.txt");
    const result = await measure(sitetrie("audit", start), { output });
    costs({ "100,000 pages of 400 words": result });
    const copies = /([\d,]+) {2}duplicate-content/.exec(readFileSync(output, "utf8"))?.[1];
    console.log(`- pairs of near copies: ${copies} (planted: ${PAGES / 1000})`);
    verdict("peak memory", result.mb, { most: 500, unit: " MB" });
  });
}
