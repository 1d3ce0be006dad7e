import type { Entry } from "./reportable.js";

const placeKey = ({ rule, position }: Entry): string => `${rule.id} ${position}`;
const subjectKey = ({ rule, key }: Entry): string => `${rule.id} ${key}`;

/**
 * Counts the entries that repeat the rule and source position of an earlier one, as a link in a template does on every
 * page. Their subjects may differ, because a relative link has another target in each folder.
 */
export class RepeatCounter {
  readonly #places = new Map<string, { subject: string; repeats: number }>();
  readonly #bySubject = new Map<string, number>();

  /** Returns false if the entry is a repeat. */
  add(entry: Entry): boolean {
    if (!entry.traced) return true;
    const place = this.#places.get(placeKey(entry));
    if (!place) {
      this.#places.set(placeKey(entry), { subject: subjectKey(entry), repeats: 0 });
      return true;
    }
    place.repeats++;
    this.#bySubject.set(place.subject, (this.#bySubject.get(place.subject) ?? 0) + 1);
    return false;
  }

  ofPlace(entry: Entry): number {
    return (entry.traced && this.#places.get(placeKey(entry))?.repeats) || 0;
  }

  /** The repeats of all places whose first entry has this entry's subject. */
  ofSubject(entry: Entry): number {
    return this.#bySubject.get(subjectKey(entry)) ?? 0;
  }
}

export function* withoutRepeats(entries: Iterable<Entry>): Generator<Entry> {
  const repeats = new RepeatCounter();
  for (const entry of entries) if (repeats.add(entry)) yield entry;
}
