import { fork } from "node:child_process";
import { once } from "node:events";
import { HTTP2, withDocs } from "./lib/nginx.js";
import { alternate, fresh, measure, sitetrie } from "./lib/programs.js";
import { insist, table } from "./lib/report.js";

const ROUND_TRIP_MS = 20;

export const title = `A link with latency: the JDK 17 API docs over HTTP/2 and gzip, ${ROUND_TRIP_MS} ms round trips, median of 3`;

export function run() {
  return withDocs(HTTP2, async ({ port, requests }) => {
    const relay = fork(new URL("lib/delay-relay.js", import.meta.url), [port, ROUND_TRIP_MS]);
    const start = `https://127.0.0.1:${(await once(relay, "message"))[0]}/index.html`;
    const counts = new Set();
    const contender = (flags) => async () => {
      const result = await measure(
        sitetrie(start, "--db", fresh("site.db"), "--concurrency=32", "--insecure", ...flags),
      );
      const log = await requests();
      insist(counts.add(log.length).size === 1, `the runs made ${[...counts].join(" and ")} requests`);
      return { ...result, http2: (100 * log.filter(({ http2 }) => http2).length) / log.length };
    };
    try {
      const results = await alternate(3, {
        "by default": contender([]),
        "--threads 2": contender(["--threads=2"]),
        "--threads 2 --http2": contender(["--threads=2", "--http2"]),
      });
      const rows = Object.entries(results).map(([name, { wall, cpu, http2 }]) => [
        name,
        wall.toFixed(2),
        cpu.toFixed(2),
        `${http2.toFixed(0)}%`,
      ]);
      table([["", "wall, s", "CPU, s", "requests over HTTP/2"], ...rows]);
    } finally {
      relay.kill();
    }
  });
}
