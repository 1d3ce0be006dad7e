// Uses every public export, as a user's program would. package.test.js compiles it against the installed package, and
// runs it as `consumer.mjs SITE_URL SITE_WITH_BROKEN_LINK_URL BROKER_URL ARTICLE_URL`.
import { mkdirSync, writeFileSync } from "node:fs";
import {
  type Alternate,
  type Audit,
  type AuditFilterOptions,
  type AuditFinding,
  type AuditOptions,
  type AuditRule,
  type AuditSummary,
  audit,
  type Change,
  type ChangedPart,
  type ChangeFacts,
  type ChangeKind,
  type ChangeSide,
  type CheckFormatName,
  type CheckOptions,
  type CheckSummary,
  type ClickPath,
  type CrawlInfo,
  type CrawlOptions,
  check,
  checkRedirects,
  crawl,
  crawlUrls,
  type Diff,
  type DiffFormatName,
  type DiffFormatOptions,
  type DiffOptions,
  diffCrawls,
  type ErrorCode,
  type Fields,
  type Finding,
  type FindingChange,
  type FindingChangeKind,
  type FindingOptions,
  type Findings,
  type Fix,
  type FixKind,
  type FixOptions,
  type FixReport,
  type FormatName,
  type FormatOptions,
  type Gap,
  type GetUrls,
  type ItemRow,
  type NodeRecord,
  openCrawl,
  type Page,
  type PageChange,
  type PageMetadata,
  type PathStep,
  type Problem,
  type Progress,
  pages,
  type ReadOptions,
  type Reason,
  type RecordFacts,
  type RecordLink,
  type RedirectOptions,
  type RedirectReport,
  type RedirectRow,
  type Refreshed,
  type RuleChanges,
  type RuleName,
  read,
  runWorker,
  type SaveFindingsOptions,
  type SaveOptions,
  type SearchOptions,
  type SearchResult,
  type Section,
  type Severity,
  type Site,
  SitetrieError,
  type SkippedFix,
  type Source,
  type SourcePosition,
  type State,
  type StoredPage,
  type Summary,
  type WorkerOptions,
} from "sitetrie";

const [siteUrl, faultyUrl, cluster, articleUrl] = process.argv.slice(2);

async function useCrawl() {
  const onProgress = ({ done, queued }: Progress): void => console.error(`${done} done, ${queued} queued`);
  const options: CrawlOptions = { db: "whole.db", threads: 2, onProgress };
  const site: Site = await crawl(siteUrl, options);
  const [first]: Iterable<NodeRecord> = site.nodes();
  const state: State = first.state;
  const reason: Reason | null = first.reason ?? null;
  const { order }: CrawlInfo = site.info;
  site.info.options.include satisfies readonly string[] | undefined;
  // @ts-expect-error The state of a crawl is not among its options.
  site.info.options.stamp;
  const format: FormatName = "dot";
  const formatOptions: FormatOptions = { title: "Site", maxNodes: 10 };
  await site.save("site.dot", { ...formatOptions, format } satisfies SaveOptions);
  site.close();
  return { size: site.size, state, reason, order };
}

async function useSource(): Promise<number[]> {
  const getUrls: GetUrls = async () => ["http://a.test/b"];
  const module: Source = new URL("source.mjs", import.meta.url);
  const lists: string[][] = [
    await crawlUrls("http://a.test/", getUrls),
    await crawlUrls("http://a.test/", module, { threads: 2 }),
  ];
  return lists.map((urls) => urls.length);
}

async function useRefresh() {
  const site = await crawl(siteUrl, { db: "whole.db", refresh: true });
  const summary: Summary = site.summary();
  const refreshed: Refreshed | undefined = summary.refreshed;
  site.close();
  return { visited: summary.visited, gone: refreshed?.gone };
}

async function usePath(): Promise<string[]> {
  const site = await openCrawl("whole.db");
  const { steps }: ClickPath = site.path("/p1");
  site.close();
  return steps.map(({ url }: PathStep) => url);
}

async function useDiff() {
  (await crawl(siteUrl, { db: "start.db", maxPages: 1 })).close();
  const diff: Diff = await diffCrawls("start.db", "whole.db");
  const [first]: Iterable<Change> = diff.changes();
  const change: ChangeKind = first.change;
  const before: ChangeSide | null = first.before;
  first.after satisfies ChangeFacts | null;
  first.changed satisfies readonly ChangedPart[] | undefined;
  await diff.save("changes.md", { format: "markdown" satisfies DiffFormatName });
  diff.close();
  return { change, before };
}

async function useCheck() {
  const site = await check(faultyUrl, { depth: 1 } satisfies CheckOptions);
  const findings: Findings = site.findings();
  const problems: Problem[] = Array.from(findings, ({ problem }: Finding) => problem);
  const { gaps }: CheckSummary = findings.summary();
  const { ignored } = site.findings({ accept: 404 } satisfies FindingOptions).summary();
  const format: CheckFormatName = "junit";
  await findings.save("findings.xml", { format } satisfies SaveFindingsOptions);
  site.close();
  return { problems, gaps: gaps.map(({ reason }: Gap) => reason), ignored };
}

async function useAudit() {
  const site = await audit(faultyUrl, { skipRule: "missing-title" } satisfies AuditOptions);
  const report: Audit = site.audit({ failOn: "notice" } satisfies AuditFilterOptions);
  const [{ rule, severity }]: Iterable<AuditFinding> = report;
  const { pages }: AuditSummary = report.summary();
  const [home]: Iterable<NodeRecord> = site.nodes();
  const [link]: readonly RecordLink[] = home.linkFacts ?? [];
  (home satisfies RecordFacts).hreflang satisfies readonly Alternate[] | undefined;
  site.close();
  return { rule: rule satisfies RuleName, severity: severity satisfies Severity, pages, text: link.text };
}

async function useRedirects(): Promise<string[]> {
  const options: RedirectOptions = { baseUrl: faultyUrl };
  const report: RedirectReport = await checkRedirects([["/a", "/b"], "/gone"], options);
  return report.rows.map(({ result }: RedirectRow) => result);
}

async function useFix() {
  mkdirSync("notes");
  writeFileSync("notes/README.md", "[Top](readme.md)\n");
  const site = await check("notes", { source: "notes" });
  const [{ source }] = site.findings();
  const report: FixReport = await site.findings().fix({ dryRun: true } satisfies FixOptions);
  site.close();
  report.skipped satisfies readonly SkippedFix[];
  const kinds: FixKind[] = report.fixes.map(({ kind }: Fix) => kind);
  return { source: source satisfies SourcePosition | undefined, kinds };
}

async function useContent() {
  const take = (page: Page) => ({ markdown: page.markdown(), change: page.change satisfies PageChange | undefined });
  const received: ReturnType<typeof take>[] = [];
  for await (const page of pages(articleUrl, { db: "article.db", content: true })) received.push(take(page));
  const site = await openCrawl("article.db");
  const results: SearchResult[] = await site.search("kettles", { limit: 1 } satisfies SearchOptions);
  site.close();
  return { received, titles: results.map(({ title }) => title) };
}

async function useReading() {
  const markdown: string = await read(articleUrl, { retries: 0 } satisfies ReadOptions);
  const options: CrawlOptions = { db: "rows.db", content: true, each: "html", extract: { heading: "h1" } };
  for await (const page of pages(articleUrl, options)) page.metadata satisfies PageMetadata;
  const site = await openCrawl("rows.db");
  const page: StoredPage | undefined = await site.page(articleUrl);
  const sections: Section[] = page?.sections() ?? [];
  page?.fields satisfies Fields | undefined;
  const [{ heading }]: Iterable<ItemRow> = site.rows();
  site.close();
  return { markdown, sections: sections.length, heading };
}

async function useOwnRule() {
  const rule: AuditRule = { name: "own", severity: "notice", remedy: "Change it.", check: () => "is wrong" };
  for (const db of ["first.db", "second.db"]) (await audit(articleUrl, { db, rules: [rule] })).close();
  const diff = await diffCrawls("first.db", "second.db", { rules: [rule] } satisfies DiffOptions);
  const changes: RuleChanges | undefined = diff.rules().find((one) => one.rule === "own");
  const kinds: FindingChangeKind[] = Array.from(diff.findings(), ({ change }: FindingChange) => change);
  diff.format("jsonl", { findings: true } satisfies DiffFormatOptions);
  diff.close();
  return { remaining: changes?.remaining, kinds: [...new Set(kinds)] };
}

async function useCluster(): Promise<number> {
  const controller = new AbortController();
  const worker = runWorker({ cluster, signal: controller.signal } satisfies WorkerOptions);
  const site = await crawl(faultyUrl, { cluster });
  controller.abort();
  await worker;
  site.close();
  return site.size;
}

async function useError(): Promise<ErrorCode | null> {
  try {
    // @ts-expect-error: The declarations must reject this too, which they would not if they had decayed to `any`.
    await crawl(siteUrl, { order: "random" });
    return null;
  } catch (error) {
    if (error instanceof SitetrieError) return error.code;
    throw error;
  }
}

const results = {
  crawl: await useCrawl(),
  source: await useSource(),
  refresh: await useRefresh(),
  path: await usePath(),
  diff: await useDiff(),
  check: await useCheck(),
  audit: await useAudit(),
  redirects: await useRedirects(),
  fix: await useFix(),
  content: await useContent(),
  reading: await useReading(),
  ownRule: await useOwnRule(),
  cluster: await useCluster(),
  error: await useError(),
};
console.log(JSON.stringify(results));
