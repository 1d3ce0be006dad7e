import type { Reason } from "../core/records.js";
import { zeroCounts } from "../util/collections.js";

/** The results of a redirect map's rows. A row gets the last one that applies. */
export const REDIRECT_RESULTS = [
  "ok",
  "chain",
  "temporary",
  "wrong-target",
  "not-redirected",
  "broken",
  "loop",
] as const;
export type RedirectResult = (typeof REDIRECT_RESULTS)[number];

/** One redirect: the URL that was requested, and the status of its response. */
export interface RedirectHop {
  readonly url: string;
  readonly status: number;
}

/** What became of one row of a redirect map: a line of `sitetrie redirects --format jsonl`. */
export interface RedirectRow {
  /** The old URL. */
  readonly url: string;
  /** The expected URL or path. It is null if the row accepts any target. */
  readonly expected: string | null;
  readonly result: RedirectResult;
  /** The redirects in order, starting with that of the old URL. */
  readonly hops: readonly RedirectHop[];
  /** Where the last redirect leads, or the old URL if there is none. */
  readonly finalUrl: string;
  /** The status of the final URL, if it responded. */
  readonly status?: number;
  /** Why the row is `broken`. */
  readonly reason?: Reason;
  /** What is wrong, unless the row is `ok`. */
  readonly message?: string;
  /** The row's line in the file, or its position in the array, counted from 1. */
  readonly line: number;
}

export function countResults(rows: readonly RedirectRow[]): Record<RedirectResult, number> {
  const counts = zeroCounts(REDIRECT_RESULTS);
  for (const { result } of rows) counts[result]++;
  return counts;
}
