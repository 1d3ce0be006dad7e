// What the pages with rows are to each other: views of one list, the lists of different years, or teasers for a list.
import type { Graph } from "../core/graph.js";
import { withoutOrigin } from "../core/origin.js";
import type { Item } from "../core/rows.js";
import { withoutIndex } from "../url/page-urls.js";
import { modelOf } from "./index.js";
import { isStart } from "./nodes.js";

const PAGE_IN_PATH = /\/(?:page[/-]?\d+(?:\.html?)?\/?)?$/;
const PAGE_IN_QUERY = /^(?:pg|page|paged|offset|start|skip)=\d+$/;
const YEAR = /(?<!\d)(?:19|20)\d\d(?!\d)/;
const YEAR_PARAMETER = /^(?:y|.*(?:year|season|edition|term|jahr|ann?[eo]e?))=/i;

/** The address that all pages, filters and sort orders of a list share. */
export const listOf = (url: string): string => withoutIndex(url.replace(/\?[^#]*/g, "")).replace(PAGE_IN_PATH, "");

/** The parameters of a URL that are not a page number. */
export const filtersOf = (url: string): string[] =>
  (/\?([^#]*)/.exec(url)?.[1].split("&") ?? []).filter((pair) => pair !== "" && !PAGE_IN_QUERY.test(pair)).sort();

const yearOf = (url: string): string | undefined =>
  YEAR.exec([withoutOrigin(listOf(url)), ...filtersOf(url).filter((pair) => YEAR_PARAMETER.test(pair))].join())?.[0];

export interface ListSurvey {
  /** The pages that only show a choice from a list: the start page, and the page of an item with related ones. */
  readonly teasers: ReadonlySet<number>;
  /** The year of each page that lists an edition, such as one year's committee. An archive has an item in one year only. */
  readonly editions: ReadonlyMap<number, string>;
}

export function surveyLists(graph: Graph, nodes: readonly number[], itemsAt: (node: number) => Item[]): ListSurvey {
  const { pages } = modelOf(graph);
  const members = new Map<string, Set<number>>();
  const sizeOf = (list = ""): number => members.get(list)?.size ?? 0;
  const shown = nodes.flatMap((node) => {
    const items = itemsAt(node).filter(({ id }) => id !== undefined);
    if (items.length === 0) return [];
    const [list, targets] = [listOf(graph.url(node)), items.map(({ id = "" }) => pages.destination(graph.find(id)))];
    const all = members.get(list) ?? new Set();
    for (const target of targets) all.add(target);
    members.set(list, all);
    return { node, list, targets, undated: targets.filter((target, at) => target >= 0 && items[at].kind !== "post") };
  });
  /** For the page of each item, the longest list that has it. */
  const mainLists = new Map<number, string>();
  for (const { list, targets } of shown) {
    for (const target of targets) {
      if (target >= 0 && sizeOf(list) > sizeOf(mainLists.get(target))) mainLists.set(target, list);
    }
  }
  const teasers = new Set<number>();
  const [years, firstYears, yearsOfEditions] = [
    new Map<number, string>(),
    new Map<number, string>(),
    new Set<string>(),
  ];
  for (const { node, list, targets, undated } of shown) {
    const isChosen = (main: string | undefined): boolean =>
      main !== undefined && sizeOf(main) > sizeOf(list) && (isStart(graph, node) || main === mainLists.get(node));
    // A page with further pages is a list itself.
    const isWhole = targets.length >= sizeOf(list);
    if (isWhole && targets.every((target) => isChosen(mainLists.get(target)))) teasers.add(node);
    const year = teasers.has(node) ? undefined : yearOf(graph.url(node));
    if (year === undefined) continue;
    years.set(node, year);
    for (const target of undated) {
      const first: string = firstYears.get(target) ?? year;
      firstYears.set(target, first);
      if (first !== year) yearsOfEditions.add(first).add(year);
    }
  }
  const editions = new Map([...years].filter(([, year]) => yearsOfEditions.has(year)));
  // The start page of such a site has the list of the current year.
  if (editions.size > 0) for (const node of teasers) if (isStart(graph, node)) teasers.delete(node);
  return { teasers, editions };
}
