import type { Options } from "../options/table.js";
import type { CrawlReader } from "../store/reader.js";
import type { CrawlWriter } from "../store/writer.js";
import { VERSION } from "../version.js";

/**
 * How the records in a file were produced, over all the runs that wrote to it. A refresh only reuses a record if it
 * would produce the same one from the same page.
 */
export interface History {
  /** The version of sitetrie that produced them, or null if there were several. */
  readonly version: string | null;
  /** The minimum and maximum of `maxBody`. */
  readonly maxBody: readonly [number, number];
  /** Whether every run had `refresh` set. */
  readonly refresh: boolean;
}

export function historyOf(reader: CrawlReader): History | undefined {
  try {
    const { version, maxBody, refresh } = JSON.parse(reader.meta("history") ?? "");
    return { version, maxBody: [Number(maxBody[0]), Number(maxBody[1])], refresh };
  } catch {
    // The history is missing or invalid, so a refresh will download every page.
    return undefined;
  }
}

export function recordRun(writer: CrawlWriter, { maxBody: limit, refresh }: Options): void {
  const earlier = historyOf(writer.reader) ?? { version: VERSION, maxBody: [limit, limit], refresh: true };
  const history: History = {
    version: earlier.version === VERSION ? VERSION : null,
    maxBody: [Math.min(limit, earlier.maxBody[0]), Math.max(limit, earlier.maxBody[1])],
    refresh: earlier.refresh && refresh,
  };
  writer.setMeta("history", JSON.stringify(history));
}
