// The limits and required properties are those of "SARIF support for code scanning" in GitHub's documentation.

import type { Location } from "../../findings/describe.js";
import { textsOf } from "../../findings/groups.js";
import { gapsOf } from "../../findings/messages.js";
import type { Report } from "../../findings/report.js";
import type { RuleText } from "../../findings/rule.js";
import { INCOMPLETE } from "../../findings/rule.js";
import type { Severity } from "../../findings/types.js";
import { SEVERITIES } from "../../findings/types.js";
import { lazyRequire } from "../../util/lazy-require.js";
import { count, printableJson } from "../../util/text.js";
import { VERSION } from "../../version.js";
import { clip } from "../text.js";
import { linkTextOf } from "./link-text.js";
import { isInCheckout, physicalLocation } from "./sarif-location.js";

const crypto = lazyRequire<typeof import("node:crypto")>("node:crypto");
const zlib = lazyRequire<typeof import("node:zlib")>("node:zlib");

const SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const MAX_RESULTS = 25_000;
/** The limit is 10 MB. The rest is room for the fingerprints that `upload-sarif` adds. */
const MAX_GZIP_BYTES = 9_000_000;
const MAX_MESSAGE_LENGTH = 1000;
const SARIF_LEVELS = { error: "error", warning: "warning", notice: "note" } as const;

type SarifRule = RuleText & { readonly id: string; readonly severity: Severity };

const GAP: SarifRule = { id: "incomplete", severity: "error", ...INCOMPLETE };
const OMITTED: SarifRule = {
  id: "omitted",
  severity: "warning",
  title: "Findings left out",
  reason: "There are more findings than GitHub accepts in one SARIF file, so the least severe are left out.",
  remedy: "Use --format jsonl or csv to list every finding. --source reports a link in a template only once.",
};

interface Result {
  readonly rule: SarifRule;
  readonly key: string;
  readonly message: string;
  readonly location: Location;
}

/** In a SARIF message, brackets mark a link and braces mark a placeholder, so both are escaped. */
const messageOf = (text: string) => ({
  text: clip(text, MAX_MESSAGE_LENGTH)
    .replace(/[\\[\]]/g, "\\$&")
    .replace(/[{}]/g, "$&$&"),
});

const descriptorOf = ({ id, severity, title, reason, remedy }: SarifRule) => ({
  id,
  shortDescription: { text: title },
  fullDescription: { text: reason },
  help: { text: remedy },
  defaultConfiguration: { level: SARIF_LEVELS[severity] },
});

/** Returns the results by level, up to the limit for each level, and how many there are in all. */
function collect(report: Report): { results: Result[]; total: number } {
  const byLevel: Record<Severity, Result[]> = { error: [], warning: [], notice: [] };
  // Gaps are also results, because viewers seldom show notifications.
  for (const gap of gapsOf(report)) byLevel.error.push({ ...gap, rule: GAP });
  let total = gapsOf(report).length;
  for (const text of textsOf(report, true)) {
    const { rule, key, location } = text;
    total++;
    if (byLevel[rule.severity].length === MAX_RESULTS) continue;
    const where = location.file === undefined ? `; at ${text.position}` : "";
    byLevel[rule.severity].push({
      rule,
      key,
      location,
      message: text.message + linkTextOf(text, "; link text ") + where,
    });
  }
  return { results: SEVERITIES.flatMap((level) => byLevel[level]), total };
}

/**
 * Returns a function that identifies each result without its line, so that an alert survives edits to the page.
 * `upload-sarif` does that itself for a file in the checkout, and warns about each fingerprint that differs from its own.
 */
function fingerprinter(): (result: Result) => object | undefined {
  const seen = new Map<string, number>();
  return ({ rule, key, location }) => {
    if (isInCheckout(location)) return undefined;
    const identity = JSON.stringify([rule.id, key, location.file ?? location.url]);
    const hash = crypto().createHash("sha256").update(identity).digest("hex").slice(0, 16);
    seen.set(hash, (seen.get(hash) ?? 0) + 1);
    return { primaryLocationLineHash: `${hash}:${seen.get(hash)}` };
  };
}

function logLines(rules: readonly SarifRule[], results: readonly Result[]): string[] {
  const ids = rules.map(({ id }) => id);
  const fingerprintsOf = fingerprinter();
  const invocation = {
    // GitHub shows no result of a run that was not successful. A check that was cut short did run.
    executionSuccessful: true,
    toolExecutionNotifications: results
      .filter(({ rule }) => rule.id === GAP.id || rule.id === OMITTED.id)
      .map(({ rule, message }) => ({ level: SARIF_LEVELS[rule.severity], message: messageOf(message) })),
  };
  const resultLine = (result: Result): string =>
    printableJson({
      ruleId: result.rule.id,
      ruleIndex: ids.indexOf(result.rule.id),
      level: SARIF_LEVELS[result.rule.severity],
      message: messageOf(result.message),
      locations: [{ physicalLocation: physicalLocation(result.location) }],
      partialFingerprints: fingerprintsOf(result),
    });
  return [
    `{"$schema":"${SCHEMA}","version":"2.1.0","runs":[{`,
    `"tool":${printableJson({ driver: { name: "sitetrie", version: VERSION, rules: rules.map(descriptorOf) } })},`,
    `"invocations":[${printableJson(invocation)}],`,
    '"columnKind":"unicodeCodePoints","results":[',
    ...results.map((result, at) => (at > 0 ? "," : "") + resultLine(result)),
    "]}]}",
  ];
}

/** Keeps the first results, after one that counts the rest and has the level of the most severe of them. */
function truncated(results: readonly Result[], kept: number, total: number): Result[] {
  const { rule, location } = results[kept];
  const message = `${count(total - kept, "more finding is", "more findings are")} left out, because GitHub accepts at most 25,000 results and 10 MB.`;
  return [{ rule: { ...OMITTED, severity: rule.severity }, key: "", message, location }, ...results.slice(0, kept)];
}

/** SARIF 2.1.0, with one result on each line. */
export function sarif(report: Report): string[] {
  const rules = [...report.rules, GAP, OMITTED];
  const { results, total } = collect(report);
  let kept = total > MAX_RESULTS ? MAX_RESULTS - 1 : total;
  for (;;) {
    const lines = logLines(rules, kept < total ? truncated(results, kept, total) : results);
    const bytes = Buffer.from(lines.join("\n"));
    const size = bytes.length > MAX_GZIP_BYTES ? zlib().gzipSync(bytes).length : bytes.length;
    if (size <= MAX_GZIP_BYTES) return lines;
    // The extra 5% makes another round unlikely.
    kept = Math.floor((0.95 * kept * MAX_GZIP_BYTES) / size);
  }
}
