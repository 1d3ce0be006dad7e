const listenersBySignal = new WeakMap<AbortSignal, Set<() => void>>();

/**
 * Returns the set of functions that are called when the signal aborts. Thousands of visits wait on one signal, so they
 * share one event listener.
 */
export function abortListeners(signal: AbortSignal): Set<() => void> {
  const known = listenersBySignal.get(signal);
  if (known) return known;
  const listeners = new Set<() => void>();
  listenersBySignal.set(signal, listeners);
  signal.addEventListener("abort", () => {
    for (const listener of listeners) listener();
    listeners.clear();
  });
  return listeners;
}

export function sleep(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const listeners = abortListeners(signal);
    const stop = () => {
      clearTimeout(timer);
      reject(signal.reason);
    };
    const timer = setTimeout(() => {
      listeners.delete(stop);
      resolve();
    }, ms);
    listeners.add(stop);
  });
}

/** Formats a duration, as in "0.5 s" or "12 s". */
export function seconds(ms: number): string {
  return `${ms < 10_000 ? Math.round(ms) / 1000 : Math.round(ms / 1000)} s`;
}
