const watchers = new WeakMap<AbortSignal, Set<() => void>>();

/** What to call when the signal aborts. Thousands of visits wait on one signal, so they share one listener. */
export function abortListeners(signal: AbortSignal): Set<() => void> {
  const known = watchers.get(signal);
  if (known) return known;
  const calls = new Set<() => void>();
  watchers.set(signal, calls);
  signal.addEventListener("abort", () => {
    for (const call of calls) call();
    calls.clear();
  });
  return calls;
}

export function sleep(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const calls = abortListeners(signal);
    const stop = () => {
      clearTimeout(timer);
      reject(signal.reason);
    };
    const timer = setTimeout(() => {
      calls.delete(stop);
      resolve();
    }, ms);
    calls.add(stop);
  });
}

/** "0.5 s", "12 s". */
export function seconds(ms: number): string {
  return `${ms < 10_000 ? Math.round(ms) / 1000 : Math.round(ms / 1000)} s`;
}
