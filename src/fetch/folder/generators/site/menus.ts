// The links of menus and sidebars, which are literals in config files.
import type { MarkdownLink } from "../../../../extract/parsers/markdown/scan.js";
import { at, COMPUTED, entriesOf, isData, Literal, listOf, yamlSection } from "../config/data.js";
import { CALLEE } from "../config/javascript.js";
import { hasOwnPath } from "../paths.js";
import { type Target, unchecked } from "../types.js";

const ROOTED = /\/(?<=^[ \t-]{0,40}(?:url|link|href) {0,20}[:=] {0,20}["']?\/)(?!\/)[^\s"'{}]*(?=["']?[ \t]*\r?$)/gim;

const MATTER_LINK = /(?<=^[ \t-]{1,40}link: {1,20}["']?)[\w./#][^\s"']*(?=["']?[ \t]*\r?$)/gm;

type Resolver = (path: string) => Target;

export class Menus {
  /** The links of each file, by their offsets. */
  readonly files = new Map<string, Map<number, { text: string; resolve: Resolver }>>();

  /** Adds a value if it is a literal that names no other site. `resolve` gets it without its query and fragment. */
  add(value: unknown, resolve: Resolver): void {
    if (!(value instanceof Literal) || !hasOwnPath(value.text)) return;
    const { path, start, text } = value;
    this.files.set(path, (this.files.get(path) ?? new Map()).set(start, { text, resolve }));
  }

  /** Adds the paths from the root in a file of data. A template writes them, and may put a prefix before each. */
  addRooted(path: string, source: string, resolve: Resolver, isLink: (text: string) => boolean = () => true): void {
    const found = [...source.matchAll(ROOTED)].filter(([text]) => isLink(text));
    let failing: number | undefined;
    const judged: Resolver = (written) => {
      const target = resolve(written);
      if (target.kind !== "missing") return target;
      failing ??= found.filter(([text]) => resolve(text.split(/[?#]/)[0]).kind === "missing").length;
      return failing * 2 > found.length
        ? unchecked("most links of the menu fail, so a template may change them")
        : target;
    };
    for (const { 0: text, index } of found) this.add(new Literal(text, path, index), judged);
  }
}

/** Makes a link of a URL that stands in a text as it is. */
export function linkAt(start: number, url: string, tag?: string, embedded = false): MarkdownLink {
  return { offset: start, start, end: start + url.length, url, embedded, tag, text: "" };
}

/** Returns the links of a config file in order. A comment on the line before a link may hide it. */
export function menuLinks(source: string, links: ReadonlyMap<number, { text: string }>): MarkdownLink[] {
  const ignored = Array.from(source.matchAll(/sitetrie-ignore-next-line.*\s*.*/g), ({ 0: lines, index }) => [
    index,
    index + lines.length,
  ]);
  return [...links]
    .filter(([start]) => !ignored.some(([from, to]) => start > from && start < to))
    .map(([start, { text }]) => linkAt(start, text))
    .sort((a, b) => a.start - b.start);
}

/** Returns the values of `link` below a key of a page's front matter. */
export function matterLinks(text: string, key: string): MarkdownLink[] {
  const matter = /^\s*---.*?\n---/s.exec(text)?.[0] ?? "";
  const { 0: section = "", index = 0 } = yamlSection(matter, key) ?? {};
  const found = Array.from(section.matchAll(MATTER_LINK), (one) => [index + one.index, { text: one[0] }] as const);
  return menuLinks(matter, new Map(found));
}

/**
 * Yields the entries of a menu at every depth, each with the nearest `base` that it has or inherits. An object with none
 * of `keys` maps names to menus. What a function makes of its argument is not known.
 */
export function* entriesIn(menu: unknown, keys: readonly string[], base?: unknown): Generator<[unknown, unknown]> {
  for (const entry of listOf(menu)) {
    if (entry instanceof Literal) yield [entry, base];
    else if (Array.isArray(entry)) yield* entriesIn(entry, keys, base);
    else if (entry === COMPUTED || !isData(entry) || CALLEE in entry) continue;
    else if ([...keys, "items"].some((key) => key in entry)) {
      yield [entry, entry.base ?? base];
      yield* entriesIn(at(entry, "items"), keys, entry.base ?? base);
    } else {
      for (const [, value] of entriesOf(entry)) if (!(value instanceof Literal)) yield* entriesIn(value, keys, base);
    }
  }
}
