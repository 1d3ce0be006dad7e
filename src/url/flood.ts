import { originOf } from "../core/origin.js";
import type { Notify } from "../core/visitor.js";
import { printable } from "../util/text.js";
import {
  calendarDetector,
  type Flood,
  facetDetector,
  nestedParamDetector,
  relativeLinkDetector,
  sessionIdDetector,
} from "./flood-detectors.js";
import { PatternCounter } from "./pattern-counter.js";

const MAX_NOTES = 5;

/**
 * Returns a function to call with each visited URL. When one pattern of URLs floods the crawl, the function reports it
 * once, with the option that stops it. `isLinked` says whether any page so far links to a URL.
 */
export function floodDetector(notify: Notify, isLinked: (url: string) => boolean): (url: string) => void {
  const counter = new PatternCounter();
  const detectors = [
    nestedParamDetector(counter),
    relativeLinkDetector(counter, isLinked),
    sessionIdDetector(counter),
    calendarDetector(counter),
    facetDetector(counter),
  ];
  const reported = new Set<string>();
  return (url) => {
    if (reported.size >= MAX_NOTES) return;
    counter.visits++;
    const start = originOf(url).length;
    const queryAt = url.indexOf("?", start);
    const path = url.slice(start, queryAt < 0 ? url.length : queryAt);
    const query = queryAt < 0 ? "" : url.slice(queryAt + 1);
    // Every detector must count every URL, even when another one reports a flood.
    let flood: Flood | undefined;
    for (const detect of detectors) {
      const found = detect(url, path, query);
      flood ??= found;
    }
    if (!flood || reported.has(flood.remedy)) return;
    reported.add(flood.remedy);
    const example = url.length > 200 ? `${url.slice(0, 200)}...` : url;
    notify(printable(`${flood.cause} the crawl, as in ${example}. To stop that, add ${flood.remedy}`));
  };
}
