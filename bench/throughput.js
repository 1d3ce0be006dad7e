import { writeFileSync } from "node:fs";
import { chart } from "./lib/chart.js";
import { LARGE, SERVINGS, withDocs } from "./lib/nginx.js";
import { alternate, fresh, measure, need, sitetrie, wget2 } from "./lib/programs.js";
import { costs, insist, verdict } from "./lib/report.js";

export const title =
  "Throughput: the JDK 17 API docs behind nginx, 32 connections, median of 5, or 3 for the large site";

/** wget2 exits with 8 when a server returns an error, and the docs have dead links. */
const WGET2_EXITS = [0, 8];
/** wget2 1.99 sometimes crashes over HTTP/2. Such a run is repeated. */
const SEGFAULT = 139;

const pagesOf = (requests) => requests.filter(({ status, path }) => status === 200 && path.endsWith(".html"));
const pathsOf = (requests) => [...new Set(requests.map(({ path }) => path))].sort();

async function compare(serving, { origin, requests }) {
  const start = `${origin}/index.html`;
  const crawl = (...flags) => sitetrie(start, "--db", fresh("site.db"), "--concurrency", "32", "--insecure", ...flags);

  // This run also warms the page cache.
  await measure(crawl());
  const first = await requests();
  insist(pathsOf(first).length === first.length, "sitetrie requested a URL twice");
  const pages = pathsOf(pagesOf(first));
  const list = fresh("curl.txt");
  writeFileSync(list, pages.map((path) => `url = "${origin}${encodeURI(path)}"\n`).join(""));

  const checked = (name, command, exits) => async () => {
    let result;
    let fetched;
    do {
      result = await measure(command(), { exits });
      fetched = pagesOf(await requests());
    } while (result.code === SEGFAULT);
    insist(
      pathsOf(fetched).join() === pages.join(),
      `${name} fetched ${fetched.length} pages, not these ${pages.length}`,
    );
    insist(
      fetched.every(({ gzip }) => gzip === serving.secure),
      `${name} did not get the pages as they are served`,
    );
    return result;
  };
  const curl = `curl -s -k --compressed -Z --parallel-max 32 ${serving.listen.includes("http2") ? "--http2" : "--parallel-immediate"}`;
  const results = await alternate(serving === LARGE ? 3 : 5, {
    sitetrie: checked("sitetrie", crawl),
    wget2: checked("wget2", () => [...wget2(start, 32), "--no-check-certificate"], [...WGET2_EXITS, SEGFAULT]),
    "curl, fetch only": checked("curl", () => [...curl.split(" "), "-K", list]),
  });
  console.log(`\n${serving.name}: each fetched the same ${pages.length} HTML pages.\n`);
  costs(results);
  verdict("wall time against wget2", results.sitetrie.wall / results.wget2.wall, { most: serving === LARGE ? 0.5 : 1 });
  console.log(`- wall time against curl: ${(results.sitetrie.wall / results["curl, fetch only"].wall).toFixed(2)}`);
  if (process.env.CHART && serving === LARGE) writeFileSync(process.env.CHART, chart(results));
}

export async function run() {
  need("wget2", "curl");
  for (const serving of [...SERVINGS, LARGE]) await withDocs(serving, (server) => compare(serving, server));
}
