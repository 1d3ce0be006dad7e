import { withGenerated } from "./lib/generated.js";
import { alternate, measure, need, sitetrie } from "./lib/programs.js";
import { insist, table, verdict } from "./lib/report.js";

export const title = "Small jobs: whole processes, median of 21";

export async function run() {
  need();
  const results = await withGenerated({ pages: 10 }, (site) =>
    alternate(21, {
      "node -e 0": () => measure([process.execPath, "-e", "0"]),
      "sitetrie --version": () => measure(sitetrie("--version")),
      "sitetrie, 10 pages": async () => {
        const result = await measure(sitetrie(site.start));
        insist((await site.tally()).requests === 10, "the crawl did not make 10 requests");
        return result;
      },
    }),
  );
  const [node, version, crawl] = Object.values(results).map(({ wall }) => wall);
  table([["", "wall, ms"], ...Object.entries(results).map(([name, { wall }]) => [name, (1000 * wall).toFixed(0)])]);
  verdict("--version against node -e 0", version / node, { most: 1.5 });
  verdict("10 pages against node -e 0", crawl / node, { most: 3 });
}
