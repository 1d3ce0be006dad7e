import type { AssembledPage } from "./assemble/index.js";
import { isThing, itemsOf, type Thing, unescaped } from "./linked-data.js";
import { Element } from "./tree.js";
import type { PageMetadata } from "./types.js";
import { collapseSpaces } from "./white-space.js";

/** For each value, the names of its meta tags in order of preference, and then its property in JSON-LD. */
const SOURCES = [
  ["description", "description og:description twitter:description dc.description", "description"],
  ["language", "content-language dc.language og:locale", "inLanguage"],
  ["author", "author citation_author dc.creator article:author", "author"],
  [
    "published",
    "article:published_time datepublished citation_publication_date dcterms.issued dc.date date",
    "datePublished",
  ],
  ["modified", "article:modified_time og:updated_time datemodified dcterms.modified last-modified", "dateModified"],
].map(([key, names, property]) => ({ key, names: names.split(" "), property }));
const MAX_LENGTH = 1000;
/** These describe the site or someone on it, and not the page. */
const OTHER_SUBJECT = /WebSite|Organization|Person|BreadcrumbList|ImageObject|Comment/;

const thingsIn = (script: string): Thing[] =>
  itemsOf(script)
    .flatMap((item) => (isThing(item) ? (item["@graph"] ?? item) : []))
    .filter(isThing);

/** Returns a function that gives the names or the texts in a property of the page's subject. */
function linkedValues(scripts: readonly string[]): (property: string) => string | undefined {
  const things = scripts.flatMap(thingsIn);
  const byId = new Map(things.map((thing) => [thing["@id"], thing]));
  const nameOf = (value: unknown) =>
    isThing(value) ? (value.name ?? (value["@id"] && byId.get(value["@id"])?.name)) : value;
  const subjects = things.filter((thing) => !OTHER_SUBJECT.test(JSON.stringify(thing["@type"] ?? "")));
  const namesIn = (value: unknown) =>
    [value]
      .flat()
      .slice(0, 50)
      .map(nameOf)
      .filter((name) => typeof name === "string")
      .map(unescaped);
  return (property) =>
    subjects
      .map((thing) => namesIn(thing[property]))
      .find((values) => values.length > 0)
      ?.join(", ");
}

/** Returns the content of the first meta tag of each name. */
function tagsOf(metas: AssembledPage["metas"]): Map<string, string> {
  const tags = new Map<string, string>();
  for (let at = metas.length - 1; at >= 0; at--) {
    const meta = new Element("meta", metas[at]);
    const name =
      meta.attribute("name") ||
      meta.attribute("property") ||
      meta.attribute("itemprop") ||
      meta.attribute("http-equiv");
    const content = meta.attribute("content")?.trim();
    if (name && content) tags.set(name.toLowerCase(), content);
  }
  return tags;
}

/** Reads what a page says about itself. A value that it does not give is left out, and dates stay as they are written. */
export function metadataOf({
  metas,
  linkedData,
  language,
}: Pick<AssembledPage, "metas" | "linkedData" | "language">): PageMetadata {
  const tags = tagsOf(metas);
  const linked = linkedData.length > 0 ? linkedValues(linkedData) : undefined;
  const metadata: Record<string, string> = {};
  for (const { key, names, property } of SOURCES) {
    // Open Graph names an author by the address of a profile.
    const usable = (one: string | undefined) => (key === "author" && /^https?:/.test(one ?? "") ? undefined : one);
    let value = key === "language" ? language : undefined;
    for (const name of names) value ||= usable(tags.get(name));
    value ||= usable(linked?.(property));
    if (value) metadata[key] = Buffer.from(collapseSpaces(value.slice(0, MAX_LENGTH)).trim()).toString();
  }
  if (metadata.language) metadata.language = metadata.language.replace("_", "-");
  return metadata;
}
