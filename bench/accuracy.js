import { readFileSync } from "node:fs";
import { accuracy } from "./lib/accuracy.js";
import { PLAIN, withDocs } from "./lib/nginx.js";
import { fresh, JDK_DOCS, measure, need, POSTGRES_DOCS, PYTHON_DOCS, sitetrie } from "./lib/programs.js";
import { table, verdict } from "./lib/report.js";

export const title = "Accuracy: the content of docs against their true main element";

const SITES = [
  ["Python 3.11", PYTHON_DOCS, "div[role=main]"],
  ["PostgreSQL 15", POSTGRES_DOCS, "body > div:not(.navheader, .navfooter)"],
  ["JDK 17", JDK_DOCS, "main"],
];

export async function run() {
  need("python3.11-doc", "postgresql-doc-15");
  const scores = [];
  for (const [name, root, selector] of SITES) {
    const output = fresh("pages.jsonl");
    await withDocs({ ...PLAIN, root }, ({ origin }) =>
      measure(sitetrie(`${origin}/index.html`, "-f", "pages", "-o", output)),
    );
    const pages = readFileSync(output, "utf8").trimEnd().split("\n").map(JSON.parse);
    scores.push({ name, ...accuracy(pages, root, selector) });
  }
  table([
    ["", "pages", "mean word F1", "code blocks", "intact"],
    ...scores.map(({ name, pages, f1, blocks, intact }) => [name, pages, f1.toFixed(4), blocks, intact]),
  ]);
  verdict("the lowest F1", Math.min(...scores.map(({ f1 }) => f1)), { least: 0.98 });
  const shares = scores.map(({ blocks, intact }) => (100 * intact) / blocks);
  verdict("the lowest share of intact code blocks", Math.min(...shares), { least: 99, unit: "%" });
}
