export { audit, check, crawl, crawlUrls, diffCrawls, openCrawl, read } from "./api/crawl.js";
export type { Diff, DiffFormatOptions, DiffOptions } from "./api/diff.js";
export type {
  Audit,
  AuditFinding,
  AuditSummary,
  CheckSummary,
  Finding,
  Findings,
  FixOptions,
  SaveFindingsOptions,
} from "./api/findings.js";
export type {
  AuditFilterOptions,
  AuditOptions,
  CheckOptions,
  CrawlOptions,
  FindingOptions,
  ReadOptions,
} from "./api/options.js";
export { pages } from "./api/pages.js";
export { checkRedirects, type RedirectOptions, type RedirectReport, type RedirectRow } from "./api/redirects.js";
export type { SaveOptions, Site } from "./api/site.js";
export type { StoredPage } from "./api/stored-page.js";
export type { Summary } from "./api/summary.js";
export { runWorker, type WorkerOptions } from "./api/worker.js";
export type { AnyRuleName as RuleName } from "./audit/rules.js";
export type { AuditRule } from "./audit/user-rules.js";
export type { Section } from "./content/sections.js";
export type { PageMetadata } from "./content/types.js";
export { type ErrorCode, SitetrieError } from "./core/errors.js";
export type { Alternate, PageChange } from "./core/facts.js";
export type { Reason, State } from "./core/records.js";
export type { Fields, ItemRow } from "./core/rows.js";
export type { Progress } from "./core/scheduler.js";
export type { Refreshed } from "./crawl/job.js";
export type { Page } from "./crawl/page.js";
export type { GetUrls, Source } from "./fetch/source.js";
export type { FindingChange, FindingChangeKind, RuleChanges } from "./findings/diff.js";
export type { Problem, Severity, SourcePosition } from "./findings/types.js";
export type { CheckFormatName } from "./format/check/names.js";
export type { DiffFormatName } from "./format/diff.js";
export type { FormatName } from "./format/index.js";
export type { FormatOptions } from "./format/options.js";
export type { ClickPath, PathStep } from "./graph/path.js";
export type { Change, ChangedPart, ChangeFacts, ChangeKind, ChangeSide } from "./model/changes.js";
export type { RecordLink } from "./model/columns.js";
export type { Gap } from "./model/coverage.js";
export type { NodeRecord, RecordFacts } from "./model/records.js";
export type { SiteInfo as CrawlInfo } from "./options/stored.js";
export type { SearchOptions, SearchResult } from "./search/types.js";
export type { Fix, FixKind, FixReport, SkippedFix } from "./source/fix/types.js";
