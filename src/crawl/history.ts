import type { Options } from "../options/table.js";
import type { CrawlReader } from "../store/reader.js";
import type { CrawlWriter } from "../store/writer.js";
import { VERSION } from "../version.js";

/** How the outcomes in a file were read, over all the runs that wrote it. A refresh keeps only those it would repeat. */
export interface History {
  /** The release that read them, or null if there were several. */
  readonly version: string | null;
  /** The least and the most of `maxBody`. */
  readonly maxBody: readonly [number, number];
  /** Every run was asked to refresh. */
  readonly refresh: boolean;
}

export function historyOf(reader: CrawlReader): History | undefined {
  try {
    const { version, maxBody, refresh } = JSON.parse(reader.meta("history") ?? "");
    return { version, maxBody: [Number(maxBody[0]), Number(maxBody[1])], refresh };
  } catch {
    // Without one, a refresh downloads every page.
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
