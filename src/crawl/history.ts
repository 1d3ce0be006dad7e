import { FACTS, type FactSpec } from "../core/facts.js";
import { Extractors } from "../extract/extractors/index.js";
import { parsedTypes } from "../extract/parsers/index.js";
import type { FetchJob } from "../fetch/fetcher.js";
import { extractSettingsOf } from "../fetch/settings.js";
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
  /** The stored facts that every run extracted, and the media types that every run parsed. */
  readonly extracted: readonly string[];
}

export function historyOf(reader: CrawlReader): History | undefined {
  try {
    const { version, maxBody, refresh, extracted = [] } = JSON.parse(reader.meta("history") ?? "");
    return { version, maxBody: [Number(maxBody[0]), Number(maxBody[1])], refresh, extracted: [...extracted] };
  } catch {
    // The history is missing or invalid, so a refresh will download every page.
    return undefined;
  }
}

/** The stored facts that a job extracts, and the media types that it parses. */
export function extractedBy(job: FetchJob): string[] {
  const settings = extractSettingsOf(job);
  const facts = new Extractors(settings).names.filter((name) => (FACTS[name] as FactSpec).column);
  return [...facts, ...parsedTypes(settings)];
}

export function recordRun(writer: CrawlWriter, job: FetchJob): void {
  const { maxBody: limit, refresh } = job.options;
  const extracted = extractedBy(job);
  const earlier = historyOf(writer.reader) ?? { version: VERSION, maxBody: [limit, limit], refresh: true, extracted };
  const history: History = {
    version: earlier.version === VERSION ? VERSION : null,
    maxBody: [Math.min(limit, earlier.maxBody[0]), Math.max(limit, earlier.maxBody[1])],
    refresh: earlier.refresh && refresh,
    extracted: extracted.filter((name) => earlier.extracted.includes(name)),
  };
  writer.setMeta("history", JSON.stringify(history));
}
