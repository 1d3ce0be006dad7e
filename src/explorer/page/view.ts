/** Each key of the view, with the topic under which its changes are announced. They are the keys of the address too. */
export const TOPICS = {
  tab: "tab",
  q: "filter",
  /** The names of the chosen states, and below those of rules and columns, joined by commas. */
  state: "filter",
  /** The id of a facet. */
  show: "filter",
  rule: "findings",
  /** The groups that a finding must be in, one on each line, as in "section:/docs/". */
  only: "findings",
  group: "findings",
  order: "findings",
  /** A column's id, after a minus sign for a descending order. */
  sort: "table",
  columns: "table",
  nest: "nest",
  /** The selected node. */
  url: "select",
  /** The finding through which it was selected. */
  finding: "select",
} as const;

/** All that the user has chosen. An empty text stands for the default. */
export type View = Record<keyof typeof TOPICS, string>;
export type Topic = (typeof TOPICS)[keyof View];
export const VIEW_KEYS = Object.keys(TOPICS) as (keyof View)[];
export const ALL_TOPICS: readonly Topic[] = Object.values(TOPICS);
export const NO_FILTERS: Partial<View> = { q: "", state: "", show: "", rule: "", only: "" };

export const listOf = (text: string): string[] => text.split(",").filter(Boolean);

export function toggled(text: string, item: string): string {
  const items = listOf(text);
  return (items.includes(item) ? items.filter((other) => other !== item) : [...items, item]).join(",");
}
