import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { alternate, fresh, measure, sitetrie } from "./lib/programs.js";
import { costs, insist, verdict } from "./lib/report.js";

export const title = "Checking the sources of a Docusaurus site: 500 Markdown files of 5 KB, median of 3";

const PAGES = 500;
const SECTIONS = 8;
const PROSE = "The wheel turns while the *sluice* is open, and the `stones` grind what the hopper gives them. ".repeat(
  5,
);
const nameOf = (page) => `part${(page % PAGES) % 20}/page${page % PAGES}`;

/** Each section links to a file and to a route. Each page has one broken link. */
function textOf(page) {
  const sections = Array.from({ length: SECTIONS }, (_, at) => {
    const links = `[A file](../${nameOf(page + at + 1)}.md#step-${at}) and [a route](/docs/${nameOf(page * 7 + at)}).`;
    return `## Step ${at}\n\n${PROSE}${links}\n\n\`\`\`sh\nmill --step ${at}\n\`\`\`\n`;
  });
  return `---\ntitle: Page ${page}\n---\n\n${sections.join("\n")}\n[Lost](./lost${page}.md)\n`;
}

export async function run() {
  const folder = fresh("generator");
  const files = [
    [".git/HEAD", ""],
    ["docusaurus.config.ts", 'export default { baseUrl: "/", presets: [["classic", {}]] };'],
    ...Array.from({ length: PAGES }, (_, page) => [`docs/${nameOf(page)}.md`, textOf(page)]),
  ];
  for (const [name, text] of files) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  const output = fresh("sitetrie.txt");
  const results = await alternate(3, {
    "sitetrie check": () => measure(sitetrie("check", folder), { exits: [1], output }),
  });
  const summary = readFileSync(output, "utf8").trim().split("\n").at(-1);
  insist(summary.startsWith(`Failed: ${PAGES} broken links among`), "sitetrie did not find exactly the planted faults");
  costs(results);
  console.log(`- sitetrie: ${summary}`);
  verdict("CPU time", results["sitetrie check"].cpu, { most: 1, unit: " s" });
}
