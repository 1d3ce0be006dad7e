import { printable } from "./text.js";

const QUIET_MS = 30_000;
const MAX_SUBJECTS = 10;

/** Gives a note of one kind, unless it would repeat a recent one. */
export type ThrottledLogger = (subject: string, note: string) => void;

/** Lets through one note on a subject, and ten in all, in each half minute. */
export function throttledLogger(notify: (message: string) => void): ThrottledLogger {
  const told = new Map<string, number>();
  return (subject, note) => {
    const now = performance.now();
    for (const [other, at] of told) if (now - at >= QUIET_MS) told.delete(other);
    if (told.has(subject) || told.size >= MAX_SUBJECTS) return;
    told.set(subject, now);
    notify(printable(note));
  };
}
