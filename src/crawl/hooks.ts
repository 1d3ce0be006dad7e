import type { Progress } from "../core/scheduler.js";
import type { JobHooks } from "./job.js";

const PROGRESS_INTERVAL_MS = 100;

/**
 * Connects a run to the caller's `signal` and `onProgress`, until the returned function is called. `controller` aborts
 * with the caller's reason, or with the error that `onProgress` throws.
 */
export function connectHooks(hooks: JobHooks, controller: AbortController, progress: () => Progress): () => void {
  const stop = (): void => controller.abort(hooks.signal?.reason);
  function reportProgress(): void {
    try {
      hooks.onProgress?.(progress());
    } catch (error) {
      controller.abort(error);
    }
  }
  hooks.signal?.addEventListener("abort", stop);
  const timer = hooks.onProgress && setInterval(reportProgress, PROGRESS_INTERVAL_MS);
  return () => {
    clearInterval(timer);
    hooks.signal?.removeEventListener("abort", stop);
  };
}
