import { fileURLToPath } from "node:url";
import { HTTP2, PLAIN, withDocs } from "./lib/nginx.js";
import { alternate, BIN, fresh, measure } from "./lib/programs.js";
import { table, verdict } from "./lib/report.js";

export const title = "Cores: the JDK 17 API docs by number of threads, median of 5";

const PROBE = fileURLToPath(new URL("lib/main-cpu.cjs", import.meta.url));

async function compare(serving) {
  const results = await withDocs(serving, ({ origin }) => {
    const on = (threads) => async () => {
      const args = [
        `${origin}/index.html`,
        "--db",
        fresh("site.db"),
        "--concurrency",
        "32",
        "--insecure",
        "--threads",
        threads,
      ];
      const result = await measure([process.execPath, "--require", PROBE, BIN, ...args]);
      return { ...result, share: (100 * Number(/main thread: (\S+)/.exec(result.stderr)[1])) / result.cpu };
    };
    return alternate(5, { "--threads 1": on("1"), "--threads 2": on("2") });
  });
  const rows = Object.entries(results).map(([name, { wall, cpu, share }]) => [
    name,
    wall.toFixed(2),
    cpu.toFixed(2),
    `${share.toFixed(0)}%`,
  ]);
  console.log();
  table([[serving.name, "wall, s", "CPU, s", "main thread's share"], ...rows]);
  verdict("main thread's share of the CPU at 2 threads", results["--threads 2"].share, { most: 15, unit: "%" });
}

export async function run() {
  for (const serving of [PLAIN, HTTP2]) await compare(serving);
}
