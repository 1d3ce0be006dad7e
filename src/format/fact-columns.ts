import { type Graph, hasFacts } from "../core/graph.js";
import type { RecordFacts } from "../model/record-facts.js";
import type { FormatOptions } from "./options.js";

/** A fact of a record as a single value, for CSV and GraphML. `type` is its type in GraphML. */
export interface FactColumn {
  readonly name: string;
  readonly type: "string" | "int" | "double" | "boolean";
  readonly read: (facts: RecordFacts) => string | number | boolean | undefined;
}

const OF_EVERY_CRAWL: readonly FactColumn[] = [
  { name: "canonical", type: "string", read: (facts) => facts.canonical },
  { name: "noindex", type: "boolean", read: (facts) => facts.noindex },
  { name: "final_url", type: "string", read: (facts) => facts.finalUrl },
];

const WITH_FACTS: readonly FactColumn[] = [
  { name: "description", type: "string", read: (facts) => facts.description },
  { name: "h1", type: "string", read: (facts) => facts.h1 },
  { name: "h1_count", type: "int", read: (facts) => facts.h1Count },
  { name: "lang", type: "string", read: (facts) => facts.lang },
  {
    name: "hreflang",
    type: "string",
    read: (facts) => facts.hreflang?.map(({ lang, url }) => `${lang}=${url}`).join(" "),
  },
  { name: "robots", type: "string", read: (facts) => facts.robots },
  { name: "words", type: "int", read: (facts) => facts.words },
  { name: "size", type: "int", read: (facts) => facts.size },
  { name: "content_hash", type: "string", read: (facts) => facts.contentHash },
  { name: "similarity_hash", type: "string", read: (facts) => facts.similarityHash },
  { name: "missing_alt", type: "int", read: (facts) => facts.missingAlt },
  { name: "page_rank", type: "double", read: (facts) => facts.pageRank },
];

const RESPONSE_TIME: FactColumn = { name: "response_time", type: "double", read: (facts) => facts.responseTime };

/** The columns depend on the options of the crawl and never on its pages, so that a program can rely on them. */
export function factColumns({ info }: Graph, { responseTime }: FormatOptions): FactColumn[] {
  return [...OF_EVERY_CRAWL, ...(hasFacts(info) ? WITH_FACTS : []), ...(responseTime ? [RESPONSE_TIME] : [])];
}

export const LINK_COLUMNS = ["element", "rel", "text"] as const;
