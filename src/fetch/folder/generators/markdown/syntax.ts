// The pieces of Markdown syntax that several generators share.
import { lazyRequire } from "../../../../util/lazy-require.js";

const slugger = lazyRequire<typeof import("github-slugger")>("github-slugger");

export const githubSlug = (text: string): string => slugger().slug(text);
export const casedGithubSlug = (text: string): string => slugger().slug(text, true);
export const withoutEmoji = (text: string): string => text.replace(/(?<![\w:]):[a-z\d_+-]+:(?![\w:])/g, "");
export const blank = (text: string): string => text.replace(/[^\r\n]+/g, (line) => " ".repeat(line.length));

/** The quotes and spaces in a template tag would end the link or the attribute that holds it. */
export const maskTag = (tag: string): string => `{{${tag.slice(2, -2).replace(/[^\r\n]/g, "_")}}}`;

/** This private-use character stands for a space in the target of a link. */
export const MASKED_SPACE = "\ue001";
/** Matches code and math, which stay as they are, or else the target of an inline link without its title. */
const TARGET =
  /`[^`\n]*`|\$[^$\n]*\$|\\\(.{0,300}?\\\)|(\]\( *)(?![ <])((?:[^\n()"']|\b'|\([^\n()]{0,100}\)){1,300}?)(?=(?: +["'].{0,300}["'])? {0,9}\))/g;
export const maskSpacedTargets = (text: string): string =>
  text.replace(TARGET, (all, start?: string, url = "") => (start ? start + url.replaceAll(" ", MASKED_SPACE) : all));

/** The content of an element with the attribute `markdown` is Markdown, so its start tag must not open an HTML block. */
const MARKDOWN_ELEMENT = /<(?!a\b)\w+\s[^<>]*?\bmarkdown\b[^<>]*>/g;
export const maskMarkdownElements = (text: string): string =>
  text.replace(MARKDOWN_ELEMENT, (tag) => `<x>${maskTag(tag.slice(3))}`.replace(/[{}]/g, "_"));

const BLOCK_TAG =
  /(?:(^ {0,3}<)|<)(\/?)(div|section|article|aside|header|footer|main|nav|figure|details|form|table|[uod]l|blockquote)(?=[\s>])[^<>]*>/gim;
const GAP_BEFORE_INDENT = /(?<=[^\s`~])[ \t\r]*\n\s*\n(?= {4}|\t)/g;

/**
 * In kramdown and Python-Markdown, an HTML block lasts until its end tag. Its blank lines are closed up, so that what is
 * indented after one is no code.
 */
export function maskHtmlBlocks(text: string): string {
  const parts: string[] = [];
  let [done, start, depth, open] = [0, 0, 0, ""];
  for (const { 0: tag, 1: atMargin, 2: slash, 3: name, index } of text.matchAll(BLOCK_TAG)) {
    if (depth === 0 && atMargin && !slash && tag.search(MARKDOWN_ELEMENT) < 0) [start, open] = [index, name];
    if (name !== open || tag.endsWith("/>")) continue;
    depth += slash ? -1 : 1;
    if (depth > 0) continue;
    const block = text.slice(start, index + tag.length);
    const closed = block.replace(GAP_BEFORE_INDENT, (gap) => "\n".padStart(gap.length));
    parts.push(text.slice(done, start), block.search(MARKDOWN_ELEMENT) < 0 ? closed : block);
    [done, depth, open] = [index + tag.length, 0, ""];
  }
  return parts.join("") + text.slice(done);
}

/** Makes a page of HTML with front matter one block of Markdown, which a blank line would end. */
export const asHtmlBlock = (text: string): string =>
  text
    .replace(/^\s*(---|\+\+\+).*?^(\1|\.\.\.)/ms, (matter) => "<div>".padEnd(matter.length))
    .replace(/\r?\n(?=[ \t\r]*\n)/g, (end) => " ".repeat(end.length));

const idsIn = (html: string): string[] => Array.from(html.matchAll(/\sid=["']([^"'{}<>]+)["']/g), ([, id]) => id);
export const idsOfMarkdownElements = (text: string): string[] => idsIn(text.match(MARKDOWN_ELEMENT)?.join() ?? "");

/** Matches the import of a Markdown file in MDX. */
export const MDX_IMPORT = /(?<=^|; )import\s+(?<component>\w+)[^'"\n]*['"](?<name>[^'"\n]+\.mdx?)['"]/gm;

/** The line that closes a container would take the end tag after it into its paragraph, and a directive's attributes are not MDX. */
export const maskContainers = (text: string): string =>
  text.replace(/^[ \t]*:{3,}[ \t]*$|\{(?<=(?:^|\s):{1,9}[a-z][\w-]{0,40}(?:\[.{0,200}\])?\{)[^{}\n]*\}/gm, blank);

/** Returns the terms of definition lists. */
export const termsIn = (text: string): string[] => text.match(/^[^\s:].*(?=\r?\n(\r?\n)?: )/gm) ?? [];

/** The slugs of Python-Markdown. */
export const unicodeSlug = (text: string, separator = "-"): string =>
  text
    .replace(/[^\p{L}\p{N}_\s-]/gu, "")
    .trim()
    .toLowerCase()
    .replace(separator === "_" ? /[_\s]+/g : /[-\s]+/g, separator);
export const asciiSlug = (text: string, separator?: string): string =>
  unicodeSlug(text.normalize("NFKD").replace(/\P{ASCII}/gu, ""), separator);
