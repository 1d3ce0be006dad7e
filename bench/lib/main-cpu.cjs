// This is preloaded into a run, and prints the CPU time of the main thread at exit.
const { readFileSync, writeSync } = require("node:fs");

if (require("node:worker_threads").isMainThread) {
  process.on("exit", () => {
    const [nanoseconds] = readFileSync(`/proc/self/task/${process.pid}/schedstat`, "utf8").split(" ");
    writeSync(2, `main thread: ${nanoseconds / 1e9}\n`);
  });
}
