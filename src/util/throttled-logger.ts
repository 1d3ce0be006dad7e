import { printable } from "./text.js";

const WINDOW_MS = 30_000;
const MAX_SUBJECTS = 10;

/** Logs a note, unless one on the same subject was logged recently. */
export type ThrottledLogger = (subject: string, note: string) => void;

/** The logger passes on at most one note for each subject, and ten in total, in any 30 seconds. */
export function throttledLogger(notify: (message: string) => void): ThrottledLogger {
  const loggedAt = new Map<string, number>();
  return (subject, note) => {
    const now = performance.now();
    for (const [other, at] of loggedAt) if (now - at >= WINDOW_MS) loggedAt.delete(other);
    if (loggedAt.has(subject) || loggedAt.size >= MAX_SUBJECTS) return;
    loggedAt.set(subject, now);
    notify(printable(note));
  };
}
