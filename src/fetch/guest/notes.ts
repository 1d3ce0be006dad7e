import { printable } from "../../core/text.js";
import type { Notify } from "../../core/visitor.js";

const QUIET_MS = 30_000;
const MOST_SUBJECTS = 10;

/** Gives a note of one kind, unless it would repeat a recent one. */
export type Remark = (subject: string, note: string) => void;

/** Lets through one note on a subject, and ten in all, in each half minute. */
export function sparing(notify: Notify): Remark {
  const told = new Map<string, number>();
  return (subject, note) => {
    const now = performance.now();
    for (const [other, at] of told) if (now - at >= QUIET_MS) told.delete(other);
    if (told.has(subject) || told.size >= MOST_SUBJECTS) return;
    told.set(subject, now);
    notify(printable(note));
  };
}
