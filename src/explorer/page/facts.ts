// How the facts of a page are worded, in the table and in the details.
import { digits } from "../../util/text.js";
import type { FactName, FactValue } from "../data.js";
import { type SiteData, shortUrl } from "./site.js";

const LABELS = new Map([
  ["final_url", "Final URL"],
  ["lang", "Language"],
  ["size", "Size (bytes)"],
  ["missing_alt", "Images without alt"],
  ["page_rank", "PageRank"],
  ["response_time", "Response (ms)"],
]);

export function factLabel({ name }: FactName): string {
  if (name.startsWith("field:")) return name.slice("field:".length);
  return LABELS.get(name) ?? name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
}

export function factText(site: SiteData, value: FactValue): string {
  if (typeof value === "string") return /^https?:\/\/\S+$/.test(value) ? shortUrl(site, value) : value;
  if (typeof value !== "number") return value ? "yes" : "";
  if (value > 0 && value < 1) return value.toPrecision(3);
  return digits(Math.round(value));
}
