import { runWorker, type WorkerOptions } from "../index.js";
import type { Call } from "./commands.js";

/** Ctrl-C is how a worker is meant to end, so it is no failure. */
export async function workerCommand({ given, status, signal }: Call): Promise<number> {
  await runWorker({ ...(given as WorkerOptions), signal, onNote: status.note });
  return 0;
}
