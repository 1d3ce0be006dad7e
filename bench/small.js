import { cpSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { withGenerated } from "./lib/generated.js";
import { alternate, fresh, measure, need, ROOT, sitetrie } from "./lib/programs.js";
import { insist, table, verdict } from "./lib/report.js";

export const title = "Small jobs: whole processes, median of 21";

/** Copies this project's README into a repository of its own, with the files that it links to. */
function writeReadme() {
  const folder = fresh("readme");
  mkdirSync(join(folder, ".git"), { recursive: true });
  const { files } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  for (const name of ["README.md", "LICENSE", ...files.filter((one) => one !== "dist")])
    cpSync(join(ROOT, name), join(folder, name), { recursive: true });
  return join(folder, "README.md");
}

export async function run() {
  need();
  const readme = writeReadme();
  const results = await withGenerated({ pages: 10 }, (site) =>
    alternate(21, {
      "node -e 0": () => measure([process.execPath, "-e", "0"]),
      "sitetrie --version": () => measure(sitetrie("--version")),
      "sitetrie, 10 pages": async () => {
        const result = await measure(sitetrie(site.start));
        insist((await site.tally()).requests === 10, "the crawl did not make 10 requests");
        return result;
      },
      "sitetrie check README.md": () => measure(sitetrie("check", readme)),
    }),
  );
  const [node, version, crawl, check] = Object.values(results).map(({ wall }) => wall);
  table([["", "wall, ms"], ...Object.entries(results).map(([name, { wall }]) => [name, (1000 * wall).toFixed(0)])]);
  verdict("--version against node -e 0", version / node, { most: 1.5 });
  verdict("10 pages against node -e 0", crawl / node, { most: 3 });
  verdict("a README against node -e 0", check / node, { most: 3 });
}
