import { withGenerated } from "./lib/generated.js";
import { alternate, measure, need, sitetrie, wget2 } from "./lib/programs.js";
import { insist, table, verdict } from "./lib/report.js";

export const title = "Latency: 5,000 generated pages, 20 links each, 50 ms per response, 64 connections, median of 3";

const [PAGES, DELAY_MS, SLOW_MS, CONNECTIONS, MAX_PAGES] = [5000, 50, 2000, 64, 4000];

function contender({ tally }, command, pages = PAGES) {
  return async () => {
    const { wall } = await measure(command);
    const { requests, distinct, mostOpen, firstAt, lastAt, openMsAtLast } = await tally();
    insist(requests === pages && distinct === pages, `${requests} requests for ${distinct} of ${pages} pages`);
    insist(mostOpen <= CONNECTIONS, `${mostOpen} requests were in flight`);
    return { wall, busy: openMsAtLast / (lastAt - firstAt) / CONNECTIONS };
  };
}

const ours = (site, ...flags) => sitetrie(site.start, "--concurrency", String(CONNECTIONS), ...flags);

/** The start page takes one round, and the others come 8 at a time, which is the default concurrency. */
async function smallLimit() {
  const [limit, delayMs] = [100, 100];
  const { limited } = await withGenerated({ pages: PAGES, delayMs }, (site) =>
    alternate(3, { limited: contender(site, sitetrie(site.start, "--max-pages", String(limit)), limit) }),
  );
  const ideal = ((1 + Math.ceil((limit - 1) / 8)) * delayMs) / 1000;
  verdict(`--max-pages ${limit} at ${delayMs} ms a response, against ${ideal} s`, limited.wall / ideal, { most: 1.2 });
}

export async function run() {
  need("wget2");
  const even = await withGenerated({ pages: PAGES, delayMs: DELAY_MS }, (site) =>
    alternate(3, {
      sitetrie: contender(site, ours(site)),
      wget2: contender(site, wget2(site.start, CONNECTIONS)),
      "sitetrie --order dfs": contender(site, ours(site, "--order", "dfs")),
      [`sitetrie --max-pages ${MAX_PAGES}`]: contender(site, ours(site, "--max-pages", String(MAX_PAGES)), MAX_PAGES),
    }),
  );
  const uneven = await withGenerated({ pages: PAGES, delayMs: DELAY_MS, slowMs: SLOW_MS }, (site) =>
    alternate(3, {
      "sitetrie, 1% take 2 s": contender(site, ours(site)),
      "wget2, 1% take 2 s": contender(site, wget2(site.start, CONNECTIONS)),
    }),
  );
  const idealOf = (name) => {
    const meanMs = name in uneven ? 0.99 * DELAY_MS + 0.01 * SLOW_MS : DELAY_MS;
    return ((name.includes("--max-pages") ? MAX_PAGES : PAGES) * meanMs) / CONNECTIONS / 1000;
  };
  const rows = Object.entries({ ...even, ...uneven }).map(([name, { wall, busy }]) => {
    const ideal = idealOf(name);
    return [name, wall.toFixed(2), ideal.toFixed(2), (wall / ideal).toFixed(2), `${(100 * busy).toFixed(0)}%`];
  });
  table([["", "wall, s", "ideal, s", "ratio", "connections busy, first to last request"], ...rows]);
  verdict("time against the ideal", even.sitetrie.wall / idealOf("sitetrie"), { most: 1.1 });
  await smallLimit();
}
