import type { AssembledPage } from "./assemble/index.js";
import { Element } from "./tree.js";
import type { PageMetadata } from "./types.js";
import { collapseSpaces } from "./white-space.js";

/** For each value, the names of its meta tags in order of preference, and then its property in JSON-LD. */
const SOURCES: readonly (readonly [keyof PageMetadata, string, string])[] = [
  ["description", "description og:description twitter:description dc.description", "description"],
  ["language", "content-language dc.language og:locale", "inLanguage"],
  ["author", "author citation_author dc.creator article:author", "author"],
  [
    "published",
    "article:published_time datepublished citation_publication_date dcterms.issued dc.date date",
    "datePublished",
  ],
  ["modified", "article:modified_time og:updated_time datemodified dcterms.modified last-modified", "dateModified"],
];
const MAX_LENGTH = 1000;
/** These describe the site or someone on it, and not the page. */
const OTHER_SUBJECT = /WebSite|Organization|Person|BreadcrumbList|ImageObject|Comment/;

type Thing = Record<string, unknown>;
const isThing = (value: unknown): value is Thing => typeof value === "object" && value !== null;

function thingsIn(script: string): Thing[] {
  try {
    return [JSON.parse(script)]
      .flat()
      .flatMap((thing) => thing?.["@graph"] ?? thing)
      .filter(isThing);
  } catch {
    return [];
  }
}

/** Reads what a page says about itself. A value that it does not give is left out, and dates stay as they are written. */
export function metadataOf({
  metas,
  linkedData,
  language,
}: Pick<AssembledPage, "metas" | "linkedData" | "language">): PageMetadata {
  const tags = new Map<string, string>();
  for (const meta of metas.toReversed().map((attributes) => new Element("meta", attributes))) {
    const name = ["name", "property", "itemprop", "http-equiv"].map((key) => meta.attribute(key)).find(Boolean);
    const content = meta.attribute("content")?.trim();
    if (name && content) tags.set(name.toLowerCase(), content);
  }
  const things = linkedData.flatMap(thingsIn);
  const byId = new Map(things.map((thing) => [thing["@id"], thing]));
  const nameOf = (value: unknown) =>
    isThing(value) ? (value.name ?? (value["@id"] && byId.get(value["@id"])?.name)) : value;
  const subjects = things.filter((thing) => !OTHER_SUBJECT.test(JSON.stringify(thing["@type"] ?? "")));
  const metadata: Record<string, string> = {};
  for (const [key, names, property] of SOURCES) {
    const linked = subjects
      .map((thing) =>
        [thing[property]]
          .flat()
          .slice(0, 50)
          .map(nameOf)
          .filter((name) => typeof name === "string"),
      )
      .find((values) => values.length > 0);
    const given = [
      key === "language" && language,
      ...names.split(" ").map((name) => tags.get(name)),
      linked?.join(", "),
    ];
    // Open Graph names an author by the address of a profile.
    const value = given.find((one) => one && !(key === "author" && /^https?:/.test(one)));
    if (value) metadata[key] = Buffer.from(collapseSpaces(value.slice(0, MAX_LENGTH)).trim()).toString();
  }
  if (metadata.language) metadata.language = metadata.language.replace("_", "-");
  return metadata;
}
