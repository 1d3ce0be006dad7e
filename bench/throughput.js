import { writeFileSync } from "node:fs";
import { chart } from "./lib/chart.js";
import { withNginx } from "./lib/nginx.js";
import { alternate, fresh, JDK_DOCS, measure, need, sitetrie, wget2 } from "./lib/programs.js";
import { costs, insist, verdict } from "./lib/report.js";

export const title = "Throughput: the JDK 17 API docs behind nginx, 32 connections, median of 5";

const pagesOf = (requests) =>
  requests.filter(({ status, path }) => status === 200 && path.endsWith(".html")).map(({ path }) => path);

export async function run() {
  need("openjdk-17-doc", "wget2", "curl");
  return withNginx(JDK_DOCS, async ({ origin, requests }) => {
    const start = `${origin}/index.html`;
    const crawl = () => sitetrie(start, "--db", fresh("site.db"), "--concurrency", "32");

    // This run also warms the page cache.
    await measure(crawl());
    const first = await requests();
    insist(new Set(first.map(({ path }) => path)).size === first.length, "sitetrie requested a URL twice");
    const pages = pagesOf(first).sort();
    const list = fresh("curl.txt");
    writeFileSync(list, pages.map((path) => `url = "${origin}${encodeURI(path)}"\n`).join(""));

    const checked = (name, command, exits) => async () => {
      const result = await measure(command(), { exits });
      const fetched = [...new Set(pagesOf(await requests()))].sort();
      insist(fetched.join() === pages.join(), `${name} fetched ${fetched.length} pages, not these ${pages.length}`);
      return result;
    };
    const results = await alternate(5, {
      sitetrie: checked("sitetrie", crawl),
      // wget2 exits with 8 when a server returns an error, and the docs have dead links.
      wget2: checked("wget2", () => wget2(start, 32), [0, 8]),
      "curl, fetch only": checked("curl", () => [
        "curl",
        "-s",
        "-Z",
        "--parallel-immediate",
        "--parallel-max",
        "32",
        "-K",
        list,
      ]),
    });
    console.log(`Each fetched the same ${pages.length} HTML pages.\n`);
    costs(results);
    verdict("wall time against wget2", results.sitetrie.wall / results.wget2.wall, { most: 1 });
    verdict("wall time against curl", results.sitetrie.wall / results["curl, fetch only"].wall, { most: 2 });
    if (process.env.CHART) writeFileSync(process.env.CHART, chart(results));
  });
}
