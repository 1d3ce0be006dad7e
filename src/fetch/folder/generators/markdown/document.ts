// Reads one Markdown file of a site by the rules of its generator.

import { posix } from "node:path";
import { UNDEFINED_REFERENCE } from "../../../../core/links.js";
import { referenceTo } from "../../../../extract/parsers/markdown/references.js";
import { type MarkdownLink, type MarkdownScan, scanMarkdown } from "../../../../extract/parsers/markdown/scan.js";
import { nestsTooDeeply, TEMPLATE_TAG } from "../../../../extract/parsers/markdown/tree.js";
import { MARKDOWN_FILE } from "../../../../options/folders.js";
import { escapeRegExp } from "../../../../util/text.js";
import { at } from "../config/data.js";
import { joinPath } from "../paths.js";
import type { Site } from "../site/index.js";
import { linkAt, matterLinks, menuLinks } from "../site/menus.js";
import type { Rules } from "../types.js";
import { asHtmlBlock, blank, MASKED_SPACE, maskSpacedTargets } from "./syntax.js";
import { idsWritten } from "./templates.js";

export const DEFINITION = /^ {0,3}\[([^[\]\n]+)\]: *<?((?:\{[{%][^{}]*[}%]\}|[^\s>])+)/dgm;

/** A range of a file that a page shows. */
export interface Part {
  readonly path: string;
  readonly start: number;
  readonly end: number;
  /** An imported file is compiled by itself, so its repeated headings are numbered apart from the page's. */
  readonly isImported?: boolean;
  /** Only the links of a template are read, because the generator's rules know its anchors. */
  readonly isTemplate?: boolean;
}

export const wholeOf = (path: string): Part => ({ path, start: 0, end: Infinity });

export interface Document {
  readonly scan: MarkdownScan;
  /** The text without its code, and without the includes that were found. */
  readonly prose: string;
  readonly includes: readonly Part[];
}

export function readDocument(site: Site, rules: Rules, path: string): Document {
  const text = site.text(path);
  const menu = site.menus.files.get(path);
  if (menu) return { scan: { ...scanMarkdown("", false), links: menuLinks(text, menu) }, prose: "", includes: [] };
  const isTemplate = site.htmlPages.has(path) || (!!rules.callsIn && !MARKDOWN_FILE.test(path));
  const masked = (isTemplate ? asHtmlBlock : rules.hasSpacedTargets ? maskSpacedTargets : String)(
    rules.mask?.(text) ?? text,
  );
  const isMdx = rules.isMdx?.(path, site.pages.get(path)?.matter) ?? /\.mdx$/i.test(path);
  // The definitions in a partial are there for the pages that include it.
  const isPartial = site.pages.get(path)?.isHidden ?? true;
  const scan = scanMarkdown(nestsTooDeeply(masked) ? "" : masked, isMdx, isPartial);
  // A word in code is kept, because it may be a term that has an anchor.
  const hidden = (code: string): string => (/^`[\w.-]+`$/.test(code) ? code : blank(code));
  const kept = scan.code.map(
    ([start, end], index) => text.slice(scan.code[index - 1]?.[1], start) + hidden(text.slice(start, end)),
  );
  let prose = kept.join("") + text.slice(scan.code.at(-1)?.[1]);
  // Kramdown and Python-Markdown also take a definition that follows a line of text.
  const loose = new Map(
    Array.from(rules.hasLooseDefinitions ? prose.matchAll(DEFINITION) : [], (match) => [referenceTo(match[1]), match]),
  );
  // The `src` of a component may be lines of code.
  const isText = ({ start, offset, url, tag }: MarkdownLink): boolean =>
    (isTemplate && !tag) ||
    (start === offset && !url.startsWith(UNDEFINED_REFERENCE) && rules.autolinks?.test(url) === false) ||
    (isMdx && tag !== "img" && url.trim().includes("\n"));
  const links = scan.links
    .filter((link) => !isText(link))
    .map((link) => {
      const definition = loose.get(link.url);
      const [start, end] = definition?.indices?.[2] ?? [0, 0];
      return definition
        ? { offset: definition.index, start, end, url: definition[2], embedded: false, text: link.text }
        : { ...link, url: link.url.replaceAll(MASKED_SPACE, " ") };
    });
  const others = Array.from(rules.links ? prose.matchAll(rules.links) : [], ({ indices, groups = {}, index }) => {
    const { url, own, tag } = groups;
    const link = linkAt(indices?.groups?.url[0] ?? 0, url, own ? `{${own}` : `shortcode ${tag}`, own === "figure");
    return { ...link, offset: index };
  });
  const { keys = [], tag } = rules.matterLinks ?? {};
  for (const key of keys.filter((one) => at(site.pages.get(path)?.matter, one)))
    others.push(...matterLinks(text, key).map((link) => ({ ...link, tag })));
  const calls = rules.callsIn?.(prose) ?? [];
  const added = [...others, ...calls.flatMap((call) => call.links)].filter(
    ({ offset }) => !scan.ignoredLines.has(offset),
  );
  const called = new Set(calls.map((call) => call.path));
  const includes = Array.from(called, (one): Part => ({ ...wholeOf(one), isTemplate: true }));
  let { ids } = scan;
  const components: string[] = [];
  prose = prose.replace(rules.include ?? /$^/, (statement, ...rest) => {
    const groups = (rest.at(-1) ?? {}) as Groups;
    const { name: written, component } = groups;
    // Prettier escapes the underscore of a partial's name.
    const name = written?.replaceAll("\\_", "_");
    if (name === undefined) return statement;
    const paths = rules.includePaths?.(name, path, statement) ?? [joinPath(posix.dirname(path), name)];
    const found = paths.find((one) => site.has(one));
    const isHtml = found?.endsWith(".html") && !TEMPLATE_TAG.test(site.text(found));
    const isRead = found !== undefined && (isHtml || rules.includesAnyText || MARKDOWN_FILE.test(found));
    const range = isRead && rangeOf(site.text(found), groups);
    if (range && isHtml) ids = ids.concat(idsWritten(site.text(found)));
    if (!range) return statement;
    if (component) components.push(component);
    if (!component || text.includes(`<${component}`)) includes.push({ path: found, ...range, isImported: !!component });
    return blank(statement);
  });
  if (components.length > 0) prose = prose.replace(new RegExp(`<(${components.join("|")})\\b`, "g"), blank);
  const distinct = [...new Map([...added, ...links].map((link) => [link.start, link])).values()];
  return { scan: { ...scan, ids, links: distinct.sort((a, b) => a.offset - b.offset) }, prose, includes };
}

export const holds = ({ start, end }: Part, offset: number): boolean => offset >= start && offset < end;

type Groups = Record<string, string | undefined>;

/** Finds the lines such as `3:10` or `3,`, or the region between two texts or two comments that have its name. */
function rangeOf(text: string, { part, after = "", until }: Groups): { start: number; end: number } | undefined {
  if (!part) {
    const start = text.indexOf(after);
    const end = until ? text.indexOf(until, start + after.length) : Infinity;
    return Math.min(start, end) < 0 ? undefined : { start, end };
  }
  const [isLines, first, last = first] = /^(\d*)(?:[:,](\d*))?$/.exec(part) ?? [];
  if (isLines) {
    const starts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
    return { start: starts[Number(first || 1) - 1] ?? Infinity, end: starts[Number(last || Infinity)] ?? Infinity };
  }
  const marker = new RegExp(`(?:region|ANCHOR(?:_END)?:|start:|end:) *${escapeRegExp(part)}(?![\\w-])`, "g");
  const [from, to] = text.matchAll(marker);
  return from && { start: from.index, end: to?.index ?? Infinity };
}
