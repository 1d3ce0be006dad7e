import type { Extractor, ExtractorInput } from "../types.js";

/** Makes an extractor that only runs with the option `facts`. */
export function factOnly<Value>(extract: (page: ExtractorInput) => Value | undefined): Extractor<Value> {
  return { enabled: (settings) => settings.facts === true, extract };
}
