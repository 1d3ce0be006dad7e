import { runParsedWorker } from "../api/worker.js";
import type { Call } from "./call.js";

/** Ctrl-C is the normal way to stop a worker, so it exits with 0. */
export async function workerCommand({ input, status, signal }: Call): Promise<number> {
  await runParsedWorker({ input, hooks: { signal, onNote: status.note } });
  return 0;
}
