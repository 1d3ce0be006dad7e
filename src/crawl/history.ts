import { FACTS, type FactSpec } from "../core/facts.js";
import type { CrawlInfo } from "../core/graph.js";
import { Extractors } from "../extract/extractors/index.js";
import { parsedTypes } from "../extract/parsers/index.js";
import type { FetchJob } from "../fetch/fetcher.js";
import { extractSettingsOf } from "../fetch/settings.js";
import type { CrawlReader } from "../store/reader.js";
import type { CrawlWriter } from "../store/writer.js";
import { lazyRequire } from "../util/lazy-require.js";
import { VERSION } from "../version.js";

const crypto = lazyRequire<typeof import("node:crypto")>("node:crypto");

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
  /** The `visitorOf` of every run, or null if there were several. Earlier releases did not write it. */
  readonly visitor?: string | null;
}

export function historyOf(reader: CrawlReader): History | undefined {
  try {
    const { version, maxBody, refresh, extracted = [], visitor } = JSON.parse(reader.meta("history") ?? "");
    return { version, maxBody: [Number(maxBody[0]), Number(maxBody[1])], refresh, extracted: [...extracted], visitor };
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

/** A password says nothing about the account, and may be weak enough to be guessed from a hash. */
function withoutPassword(header: string): string {
  const login = /^basic /i.test(header) ? Buffer.from(header.slice("Basic ".length), "base64").toString() : "";
  return /^[^:]*:(?=.)/s.exec(login)?.[0] ?? header;
}

/**
 * A checksum of what a site may know the crawl by. It is "" for an anonymous crawl, and null if a function gives the headers.
 * It is slow to compute, and so short that every 65,536th guess at a secret matches it.
 */
export function visitorOf(job: FetchJob): string | null {
  const { info, options, logins, cookies = [], headerFor } = job;
  if (headerFor) return null;
  const given = [options.header, options.hostHeader, logins, cookies.map(({ line }) => line.split(";", 1)[0]).sort()];
  if (given.every((values) => Object.keys(values).length === 0)) return "";
  // With a login, these two decide which links keep their tokens.
  const text = JSON.stringify([given, options.followActions, options.followLogout], (_, value) =>
    typeof value === "string" ? withoutPassword(value) : value,
  );
  return crypto().scryptSync(text, info.starts[0], 2).toString("hex");
}

/** Whether the runs of a file are known to have seen the site as `visitor` does. */
export const isSameVisitor = (history: History, { options }: CrawlInfo, visitor: string | null): boolean =>
  visitor !== null && visitor === (history.visitor === undefined && !options.loggedIn ? "" : history.visitor);

export function recordRun(writer: CrawlWriter, job: FetchJob): void {
  const { maxBody: limit, refresh } = job.options;
  const extracted = extractedBy(job);
  const visitor = visitorOf(job);
  const first: History = { version: VERSION, maxBody: [limit, limit], refresh: true, extracted, visitor };
  const earlier = historyOf(writer.reader) ?? first;
  const history: History = {
    version: earlier.version === VERSION ? VERSION : null,
    maxBody: [Math.min(limit, earlier.maxBody[0]), Math.max(limit, earlier.maxBody[1])],
    refresh: earlier.refresh && refresh,
    extracted: extracted.filter((name) => earlier.extracted.includes(name)),
    visitor: isSameVisitor(earlier, job.info, visitor) ? visitor : null,
  };
  writer.setMeta("history", JSON.stringify(history));
}
