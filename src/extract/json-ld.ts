import { parseJsonLd } from "../content/linked-data.js";

/** What the JSON-LD blocks of a page hold. */
export interface StructuredData {
  blocks: number;
  /** The types of the top-level items, and of those in a `@graph`. */
  readonly types: Set<string>;
  /** What is wrong with the first block that cannot be used. */
  problem?: string;
}

const MAX_TYPES = 100;
const MAX_TYPE_LENGTH = 200;

/** Adds the text of one `<script type="application/ld+json">` to what the earlier ones held. */
export function readJsonLd(text: string, data: StructuredData = { blocks: 0, types: new Set() }): StructuredData {
  const block = `JSON-LD block ${++data.blocks}`;
  let items: unknown[];
  try {
    items = [parseJsonLd(text)].flat(2);
  } catch {
    data.problem ??= `${block} is not valid JSON`;
    return data;
  }
  // The context of schema.org defines `type` as another name of `@type`.
  const types = [...items, ...items.flatMap((item) => valuesOf(item, "@graph"))]
    .flatMap((item) => [...valuesOf(item, "@type"), ...valuesOf(item, "type")])
    .filter((type): type is string => typeof type === "string" && type.trim() !== "");
  if (types.length === 0 && items.length > 0) data.problem ??= `${block} has no @type`;
  for (const type of types) if (data.types.size < MAX_TYPES) data.types.add(type.slice(0, MAX_TYPE_LENGTH));
  return data;
}

const valuesOf = (item: unknown, key: string): unknown[] => [(item as Record<string, unknown> | null)?.[key]].flat();
