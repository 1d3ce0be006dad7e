// How the facts of a page are worded, in the table and in the details.
import { showHosts } from "../../url/display.js";
import { digits, printable } from "../../util/text.js";
import type { CsvColumn, FactValue } from "../data.js";
import { clip } from "../texts.js";
import { type SiteData, shortUrl } from "./site.js";

const MAX_SHOWN_LENGTH = 4000;

/** The columns that have a value for some node, without those that `ids` names. The fields come last. */
export function factsBesides(site: SiteData, ids: readonly string[]): CsvColumn[] {
  const isField = ({ id }: CsvColumn) => Number(id.startsWith("field:"));
  return site.csvColumns
    .filter(({ id, isUsed }) => isUsed && !ids.includes(id))
    .sort((a, b) => isField(a) - isField(b));
}

export function factText(site: SiteData, value: FactValue): string {
  if (typeof value === "string") {
    const text = printable(clip(value, MAX_SHOWN_LENGTH));
    return /^https?:\/\/\S+$/.test(text) ? shortUrl(site, text) : showHosts(site.hostNames, text);
  }
  if (typeof value !== "number") return value ? "yes" : "";
  if (value > 0 && value < 1) return value.toPrecision(3);
  return digits(Math.round(value));
}
