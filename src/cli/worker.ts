import { runParsedWorker } from "../api/worker.js";
import type { Call } from "./call.js";

/** Ctrl-C is how a worker is meant to end, so it is no failure. */
export async function workerCommand({ input, status, signal }: Call): Promise<number> {
  await runParsedWorker({ input, hooks: { signal, onNote: status.note } });
  return 0;
}
