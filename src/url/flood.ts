import { originOf } from "../core/origin.js";
import type { Notify } from "../core/visitor.js";
import { printable } from "../util/text.js";
import { type Flood, watchCalendars, watchFacets, watchIds } from "./flood-patterns.js";
import { Tally } from "./flood-tally.js";

const MAX_NOTES = 5;

/** Is shown each visited URL. When one pattern floods the crawl, names it once with the option that stops it. */
export function watchFloods(notify: Notify): (url: string) => void {
  const tally = new Tally();
  const [ids, calendars, facets] = [watchIds(tally), watchCalendars(tally), watchFacets(tally)];
  const told = new Set<string>();
  return (url) => {
    if (told.size >= MAX_NOTES) return;
    tally.visits++;
    const start = originOf(url).length;
    const mark = url.indexOf("?", start);
    const path = url.slice(start, mark < 0 ? url.length : mark);
    const query = mark < 0 ? "" : url.slice(mark + 1);
    // All three count every URL, whichever of them speaks.
    const [id, calendar, facet] = [ids(url, path, query), calendars(url, path, query), facets(url, path, query)];
    const flood: Flood | undefined = id ?? calendar ?? facet;
    if (!flood || told.has(flood.remedy)) return;
    told.add(flood.remedy);
    const example = url.length > 200 ? `${url.slice(0, 200)}...` : url;
    notify(printable(`${flood.what} the crawl, as in ${example}. To stop that, add ${flood.remedy}`));
  };
}
