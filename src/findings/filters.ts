// Each filter takes the findings of one page at a time, in the order of the records, and returns those that stay.

import type { CrawlInfo } from "../core/graph.js";
import { originOf } from "../core/origin.js";
import type { Reason } from "../core/records.js";
import { UrlTable } from "../core/url-table.js";
import type { SiteModel } from "../model/index.js";
import { detailOf } from "../model/nodes.js";
import { matchAny } from "../url/glob.js";
import { inRepository } from "../url/mounts.js";
import { fragmentOf } from "../url/routes.js";
import { IntList } from "../util/int-list.js";
import { type Baseline, entryOf } from "./baseline.js";
import type { Page } from "./page.js";
import { type Finding, outcomeOf } from "./rule.js";

type Filter = (findings: Finding[], page: Page) => Finding[];

export interface Filters {
  readonly ignore?: readonly string[];
  readonly ignoreFile?: (info: CrawlInfo) => (url: string) => boolean;
  readonly accept?: readonly (number | Reason)[];
  readonly baseline?: Baseline;
}

/**
 * A file may have several URLs, such as `/docs/` and `/docs/index.html`. It is fixed once, so it is reported once.
 * `findingsOf` checks a node again, which saves remembering the findings of every file.
 */
export function oncePerFile({ graph, pages }: SiteModel, findingsOf: (node: number) => Finding[]): Filter {
  const [files, seen] = [new UrlTable(), new UrlTable()];
  /** For each file: its first node plus one, until the findings of that are among `seen`. */
  const firsts = new IntList();
  return (findings, { node, url, detail }) => {
    const known = files.size;
    // A host's rules may serve one file under any URL, which only a folder's detail shows.
    const file = files.add(detail.file === undefined ? `${pages.file(node)}` : `${originOf(url)}/${detail.file}`);
    if (file > known) {
      firsts.set(file, node + 1);
      return findings;
    }
    // A relative link may have another target under each URL.
    const add = ({ rule, page, line, column, target, fragment, note }: Finding): number => {
      // A link that a script wrote belongs to its route, and not to the file that all routes share.
      const place = (line === 1 && column === 1 && fragmentOf(graph.url(page))) || `${line} ${column}`;
      return seen.add(
        `${file} ${rule.name} ${place} ${fragment ?? (target === page ? "" : pages.file(target))} ${note}`,
      );
    };
    if (firsts.get(file) > 0) for (const finding of findingsOf(firsts.get(file) - 1)) add(finding);
    firsts.set(file, 0);
    const earlier = seen.size;
    return findings.filter((finding) => add(finding) > earlier);
  };
}

export function ignoredUrls({ graph }: SiteModel, { ignore = [], ignoreFile }: Filters): (url: string) => boolean {
  const [byGlob, byFile] = [matchAny(ignore), ignoreFile?.(graph.info)];
  return byFile ? (url) => byGlob(url) || byFile(url) : byGlob;
}

/** `ignore` applies to the target and the end of its redirects, and with `byPage` to the page too. */
export function withoutIgnored(model: SiteModel, filters: Filters, byPage: boolean): Filter {
  const { graph } = model;
  const { ignore = [], accept = [], ignoreFile } = filters;
  if (ignore.length + accept.length === 0 && !ignoreFile) return (findings) => findings;
  const [isIgnored, isIgnoredPage] = [ignoredUrls(model, filters), matchAny(byPage ? ignore : [])];
  const aliases = new Map<number, string[] | undefined>();
  function isDropped(finding: Finding): boolean {
    const { rule, page, target, end, fragment } = finding;
    const { status, reason } = outcomeOf(graph, rule.problem, finding);
    const urls = [target, end].flatMap((node) => (node < 0 ? [] : [graph.url(node)]));
    if (end >= 0 && inRepository(graph, end)) {
      if (!aliases.has(end)) aliases.set(end, detailOf(graph, end).aliases);
      urls.push(...(aliases.get(end) ?? []));
    }
    if (fragment !== undefined) urls.push(...urls.map((url) => `${url}#${fragment}`));
    if (isIgnoredPage(graph.url(page))) return true;
    return accept.some((one) => one === status || one === reason) || urls.some(isIgnored);
  }
  return (findings) => findings.filter((finding) => !isDropped(finding));
}

export function withoutKnown({ graph }: SiteModel, { baseline }: Filters): Filter {
  const match = baseline?.matcher();
  if (!match) return (findings) => findings;
  return (findings, { detail: { file } }) => {
    const known = match(findings.map((finding) => entryOf(graph, finding, file)));
    return findings.filter((_, at) => !known[at]);
  };
}
