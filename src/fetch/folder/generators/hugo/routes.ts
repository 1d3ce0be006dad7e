// Where Hugo publishes a page.
import { at, listOf, textOf, textsOf } from "../config/data.js";
import { joinRoute, matchGlobs } from "../paths.js";
import type { Site } from "../site/index.js";
import type { Project } from "./project.js";

/** A page by its logical path, which is that below `content` without a language, an extension or an `index`. */
export interface Entry {
  readonly names: readonly string[];
  readonly language: string;
  readonly kind: "home" | "section" | "page" | "taxonomy" | "term";
  /** How many of the names make up each section that holds the page, or that the page is. */
  readonly sections: readonly number[];
  /** Returns a value of its front matter, or one that cascades to it. */
  value(...keys: string[]): unknown;
}

const DATE = /^(\d{4})-(\d\d)-(\d\d)-?(.*)/;

/** Makes a path as Hugo does: most punctuation is dropped, and spaces become a hyphen unless one is beside them. */
export const urlize = (text: string): string =>
  text
    .replace(/[^\p{L}\p{Nd}\p{M}\s./\\_#+~@-]/gu, "")
    .trim()
    .replace(/\s+/g, (gap, at: number, all: string) =>
      all[at - 1] === "-" || all[at + gap.length] === "-" ? "" : "-",
    );

/** Whether the `target` of a cascade or of a permalink applies to a page. */
export function isTarget(target: unknown, { names, kind, language }: Omit<Entry, "value">): boolean {
  const holds = (globs: unknown, value: string): boolean =>
    globs === undefined || matchGlobs(textsOf(globs).map((glob) => glob.replace(/(^|[{,])\//g, "$1")))(value);
  return (
    target === undefined ||
    (holds(at(target, "path"), names.join("/").toLowerCase()) &&
      holds(at(target, "kind"), kind) &&
      holds(at(target, "environment"), "production") &&
      holds(at(target, "lang") ?? at(target, "sites", "matrix", "languages"), language))
  );
}

function patternOf(project: Project, entry: Entry): string | undefined {
  const permalinks = project.setting(entry.language, "permalinks");
  if (entry.kind === "home") return undefined;
  if (Array.isArray(permalinks))
    return textOf(
      at(
        permalinks.find((one) => isTarget(at(one, "target"), entry)),
        "pattern",
      ),
    );
  const section = entry.sections.length > 0 ? entry.names[0] : "/";
  const isLeaf = entry.kind === "page" || entry.kind === "term";
  return textOf(at(permalinks, entry.kind, section) ?? (isLeaf ? at(permalinks, section) : undefined));
}

/** Returns the route of a page. One with a token that only the build can fill in is added to the possible routes. */
export function routeOf(site: Site, project: Project, entry: Entry, exists = true): string {
  const { language, kind, value } = entry;
  // Each space in a file's path becomes a hyphen. Older versions treat it as they do one in a title.
  const names = entry.names.map((one) => one.replaceAll(" ", "-"));
  const [name = "", home] = [names.at(-1), project.homeOf(language)];
  const datesByName = listOf(at(project.config, "frontmatter", "date")).includes(":filename");
  const slug = textOf(value("slug")) || (datesByName && DATE.exec(name)?.[4]) || undefined;
  const date = ["date", "publishDate", "lastmod"].map((key) => textOf(value(key))).find(Boolean);
  const [, year, month, day] = DATE.exec(datesByName && DATE.test(name) ? name : (date ?? name)) ?? [];
  const title = urlize(textOf(value("title")) ?? name);
  const sections = names.slice(0, entry.sections.at(-1) ?? 0);
  const values = { year, month, day, section: sections[0] ?? "", title, slug: slug ?? title };
  const indexOf = (text: string): number | undefined => (text === "last" ? -1 : text ? Number(text) : undefined);
  const fill = (pattern: string): string =>
    pattern.replace(/(?<!\\):(\w+)(?:\[(\w*)(:?)(\w*)\])?/g, (token, key: string, from, isRange, to) => {
      if (key === "sections" && from && !isRange) return sections.at(indexOf(from) ?? 0) ?? "";
      if (key === "sections") return sections.slice(indexOf(from), indexOf(to)).join("/");
      if (/^(slugor)?(filename|contentbasename)$/.test(key)) return (key.startsWith("slug") && slug) || name;
      return textOf(at(values, key)) ?? token;
    });
  const older = entry.names.map(urlize).join("/").toLowerCase();
  if (exists && older !== names.map(urlize).join("/").toLowerCase())
    site.mayMatch(joinRoute(home, older), "an older version of Hugo");
  const given = kind === "home" ? undefined : textOf(value("url"));
  const pattern = given ?? patternOf(project, entry);
  const filled = fill(pattern ?? "");
  if (exists && /(?<!\\):\w/.test(filled))
    site.mayMatch(joinRoute(home, filled.toLowerCase()), "a permalink with a token that is not read");
  if (given) {
    const path = given.replace(/(?<!\\):\w+(\[.*?\])?/g, (token) => urlize(fill(token)).toLowerCase());
    const start = given[0] === "/" && !project.isMultihost ? site.home : home;
    return joinRoute(start, path.replaceAll("\\:", ":"), /\.\w+$/.test(path) ? "" : "/");
  }
  const made = urlize(pattern ? filled : joinRoute(...names.slice(0, -1), (kind === "page" && slug) || name));
  const plain = at(project.config, "removePathAccents") ? made.normalize("NFD").replace(/\p{Mn}/gu, "") : made;
  const route = joinRoute(home, at(project.config, "disablePathToLower") ? plain : plain.toLowerCase());
  const ugly = project.setting(language, "uglyURLs");
  const isUgly = (kind === "page" || kind === "term") && (ugly === true || at(ugly, names[0]) === true);
  return isUgly ? route.replace(/\/?$/, ".html") : joinRoute(route, "/");
}
