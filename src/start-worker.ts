import { Worker, type WorkerOptions } from "node:worker_threads";
import { assetUrl } from "./assets.js";

/** Starts a thread that runs a file of dist/. */
export function startWorker(name: string, options: WorkerOptions): Worker {
  const program = assetUrl(name);
  // A thread inherits `--input-type` from `node -e`, and Node then refuses to start it from a file.
  return process.execArgv.some((flag) => flag.startsWith("--input-type"))
    ? new Worker(`import(${JSON.stringify(program.href)})`, { ...options, eval: true })
    : new Worker(program, options);
}
