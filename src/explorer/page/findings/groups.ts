import { originOf } from "../../../core/origin.js";
import { pathEnd, relativeTo } from "../../../url/address.js";
import { groupBy } from "../../../util/collections.js";
import { FLAGS } from "../../data.js";
import { has, type SiteData } from "../site.js";

export const GROUPINGS = [
  { id: "rule", name: "Rule", title: "Group by the kind of finding" },
  { id: "target", name: "Target", title: "Group by the URL that is linked to" },
  { id: "page", name: "Page", title: "Group by the page or the source file to edit" },
  { id: "section", name: "Section", title: "Group by the folder of the page to edit" },
] as const;
export type Grouping = (typeof GROUPINGS)[number]["id"];

export interface Group {
  key: string;
  findings: number[];
}

/** What grouping needs to know of the findings. */
interface Source {
  readonly site: SiteData;
  readonly columns: Readonly<Record<"rule" | "fault" | "traced", Int32Array>>;
  rule(finding: number): { id: string };
  text(finding: number, name: "faultSubject" | "page" | "file"): string;
}

/** Reads the filter `only` of a view. */
export const onlyOf = (only: string): { id: string; grouping: string; key: string }[] =>
  (only.match(/.+/g) ?? []).map((id) => ({ id, grouping: id.split(":")[0], key: id.slice(id.indexOf(":") + 1) }));

type KeyOf = (finding: number) => string;

/** A key is part of the address, so it is a name and not an index. An unknown grouping has no keys. */
export function groupKeys(source: Source, grouping: string): KeyOf | undefined {
  const { origin } = source.site;
  const pageOf: KeyOf = (finding) => source.text(finding, "page");
  if (grouping === "rule") return (finding) => source.rule(finding).id;
  if (grouping === "page") {
    return (finding) =>
      source.columns.traced[finding] ? source.text(finding, "file") : relativeTo(origin, pageOf(finding));
  }
  if (grouping === "target") {
    // The links of one fault may have several targets, and its first finding names it.
    const { fault } = source.columns;
    const firsts = new Map<number, number>();
    for (let finding = fault.length - 1; finding >= 0; finding--) firsts.set(fault[finding], finding);
    const subjectOf: KeyOf = (finding) => source.text(firsts.get(fault[finding]) ?? finding, "faultSubject");
    return (finding) => `${source.rule(finding).id} ${relativeTo(origin, subjectOf(finding))}`;
  }
  if (grouping !== "section") return undefined;
  const sectionOf = sections(source.site);
  return (finding) => relativeTo(origin, sectionOf(pageOf(finding)));
}

/** The largest groups come first, except that rules stay in the order of their severity. */
export function groupsOf(source: Source, findings: number[], grouping: Grouping, byName: boolean): Group[] {
  const keyOf = groupKeys(source, grouping) as KeyOf;
  const { rule } = source.columns;
  const groups = Array.from(groupBy(findings, keyOf), ([key, members]) => ({ key, findings: members }));
  for (const group of groups) group.findings.sort((a, b) => rule[a] - rule[b]);
  if (byName) return groups.sort((a, b) => (a.key < b.key ? -1 : 1));
  const bySeverity = (a: Group, b: Group) => rule[a.findings[0]] - rule[b.findings[0]];
  if (grouping === "rule") return groups.sort(bySeverity);
  return groups.sort((a, b) => b.findings.length - a.findings.length || bySeverity(a, b));
}

const known = new WeakMap<SiteData, (url: string) => string>();

/** A section is a folder right below the one that holds all pages. A folder with only its own page, such as `/about/`, is none. */
function sections(site: SiteData): (url: string) => string {
  const cached = known.get(site);
  if (cached) return cached;
  const pages = site.urls.filter((url, node) => has(site, node, FLAGS.page) && url.startsWith(`${site.origin}/`));
  let root = pages[0]?.slice(0, pathEnd(pages[0])).replace(/[^/]*$/, "") ?? `${site.origin}/`;
  for (const url of pages)
    while (!url.startsWith(root)) root = root.slice(0, root.lastIndexOf("/", root.length - 2) + 1);
  const rootOf = (url: string) => (url.startsWith(root) ? root : `${originOf(url)}/`);
  const folderOf = (url: string) => {
    const slash = url.indexOf("/", rootOf(url).length);
    return slash < 0 || slash > pathEnd(url) ? rootOf(url) : url.slice(0, slash + 1);
  };
  const folders = new Set(pages.filter((url) => url !== folderOf(url)).map(folderOf));
  const sectionOf = (url: string) => (url === folderOf(url) && !folders.has(url) ? rootOf(url) : folderOf(url));
  known.set(site, sectionOf);
  return sectionOf;
}
