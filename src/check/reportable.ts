// What the formats need from a report. All text is unescaped, and may come from a site.

import { SEVERITIES, type Severity } from "../core/audit-rules.js";
import type { RuleText } from "./rules.js";
import type { CheckSummary } from "./types.js";

/** A finding has the level "error" if it fails the command. The most severe level comes first. */
export const LEVELS = SEVERITIES;
export type Level = Severity;

export interface Rule extends RuleText {
  readonly id: string;
  readonly level: Level;
  /** In an audit: the level that the rule has unless `failOn` changes it. */
  readonly severity?: Severity;
  /** The number of the report's entries that have this rule. */
  readonly count: number;
}

/** The place to edit: a file if one is known, or else the page at `url`. */
export interface Location {
  readonly url: string;
  readonly file?: string;
  readonly line?: number;
  readonly column?: number;
}

/** One finding. */
export interface Entry {
  readonly rule: Rule;
  /** With the rule and the location's URL or file, this identifies the finding from one run to the next. */
  readonly key: string;
  /** What the finding is about, such as a link's target, what is wrong with it (or ""), and the likely fix. */
  readonly subject: string;
  readonly cause: string;
  readonly suggestion?: string;
  /** The rule's title and those three parts as one sentence. */
  readonly message: string;
  readonly location: Location;
  /** The location as a person reads it. */
  readonly position: string;
  /** The location is in a source file, which may have written the same thing into many pages. */
  readonly traced: boolean;
  /** How the link is written, if the finding is about one. */
  readonly href?: string;
  readonly text?: string;
  /** The graph's nodes for the subject and the page, or -1. */
  readonly nodes: { readonly subject: number; readonly page: number };
  /** A line of `jsonl`. */
  readonly record: object;
}

/** An entry, and the number of entries with its rule and source position, for which it stands. */
export interface Place {
  readonly entry: Entry;
  readonly count: number;
}

/** The entries with one rule and subject. `places` holds the first few, and is never empty. */
export interface Group {
  readonly count: number;
  readonly places: readonly Place[];
}

/** A part of the site that the report does not cover. */
export interface ReportGap extends Pick<Entry, "key" | "message" | "location" | "record"> {}

/** A list that is shown to people but holds no findings, such as the orphans. */
export interface Listing {
  readonly label: string;
  readonly heading: string;
  readonly count: number;
  items(): Iterable<string>;
}

export interface Reportable {
  /** The subcommand that makes the report, and the noun for what its entries count. */
  readonly command: string;
  readonly unit: string;
  /** The report yields the groups of each rule together and worst first, and its text shows only the first few. */
  readonly overview?: true;
  readonly verdict: CheckSummary["verdict"];
  /** The counts that the verdict gives, such as "3 broken links" and "1 warning". */
  readonly found: readonly string[];
  /** The closing lines, starting with the verdict. */
  readonly closing: readonly string[];
  readonly rules: readonly Rule[];
  readonly gaps: readonly ReportGap[];
  readonly listings: readonly Listing[];
  /** The fields of the records, in the order of the CSV columns. `a_b` is the field `b` of the object in `a`. */
  readonly fields: readonly string[];
  /** Whether any entry may be traced. */
  readonly traced: boolean;
  entries(): Iterable<Entry>;
  /** Yields the groups by level. Only a report with `overview` has to heed `maxPerRule`. */
  groups(maxPlaces: number, maxPerRule?: number): Iterable<Group>;
}

export const unlisted = (group: Group): number => group.places.reduce((left, { count }) => left - count, group.count);

/** The rules that have findings, the most severe first. */
export const rulesWithFindings = <One extends Rule>(rules: readonly One[]): One[] =>
  LEVELS.flatMap((level) => rules.filter((rule) => rule.level === level && rule.count > 0));
