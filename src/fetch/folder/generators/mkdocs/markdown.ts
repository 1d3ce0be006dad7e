// The Markdown of MkDocs: Python-Markdown, with the extensions and plugins that a site turns on.
import { at, isData, textsOf } from "../config/data.js";
import {
  asciiSlug,
  idsOfMarkdownElements,
  maskHtmlBlocks,
  maskMarkdownElements,
  unicodeSlug,
  withoutEmoji,
} from "../markdown/syntax.js";
import { madeOf, withValues } from "../markdown/templates.js";
import { joinPath } from "../paths.js";
import type { Site } from "../site/index.js";
import type { Rules } from "../types.js";
import type { Config } from "./config.js";
import { mkdocstrings } from "./mkdocstrings.js";

const CHANGES_PAGES = /\bon_(page_read_source|page_markdown|page_content|post_page)\b/;
/** A variable inside a sentence and a condition write no heading. */
const MACRO_WITH_TEXT = /\{%(?![-\s]*(end|raw|if|el))|\{\{[^{}]*\(|^[ \t]*(#[^{\n]*)?\{\{/m;
const option = (name: string, group: string): string =>
  String.raw`(?:(?=[^%]{0,500}?\b${name}=["'](?<${group}>[^"'\n]+))|)`;
/** A block of snippets has a name on each line. */
const IN_BLOCK = String.raw`^(?=[\w./-]+\.md\r?$)(?<=8<-+\r?\n(?:[\w./-]+\r?\n){0,20})`;
/** Matches a snippet, the tag of Jinja or include-markdown, and the `{! a.md !}` of mdx_include and markdown-include. */
const INCLUDE = new RegExp(
  String.raw`(?:-+8<-+ +["']|\{%-?\s*include(?:-markdown)?\s+${option("start", "after")}${option("end", "until")}["']|\{![+>-]? *|${IN_BLOCK})` +
    String.raw`(?<name>[^"':!{\n]*[^"':!{\s])(?::(?<part>[^"'\n]*))?(?:["'](?:[^%{]{0,500}%\})?| *!\}|(?<=\.md)(?=\r?$))`,
  "gm",
);

/** A `slugify` is the name of a function in Python, which is read from the text of the extension's settings. */
function slugifyOf(source: string, extension: string, options: unknown): ((text: string) => string) | undefined {
  // Zensical takes a table.
  const settings = isData(at(options, "slugify"))
    ? JSON.stringify({ object: "pymdownx.slugs.slugify", ...Object(at(options, "slugify")) })
    : (new RegExp(`^( *)(?:- +)?(?:\\w+\\.)*${extension}:.*(?:\\r?\\n(?:\\1 .*)?)*`, "m").exec(source)?.[0] ?? "");
  if (/toc\.slugify\b/.test(settings)) return asciiSlug;
  if (/toc\.slugify_unicode/.test(settings)) return unicodeSlug;
  if (!/pymdownx\.slugs\./.test(settings) || /encode|normalize|fold/.test(settings)) return undefined;
  const lowered = /lower-ascii|slugs\.gfm/.test(settings)
    ? /[A-Z]+/g
    : /lower|uslugify(?!_cased)/.test(settings)
      ? /.+/gs
      : /$^/;
  return (text) =>
    text
      .normalize()
      .trim()
      .replace(lowered, (letters) => letters.toLowerCase())
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-");
}

export function mkdocsMarkdown(
  site: Site,
  docs: string,
  { plugins, extensions, source, setting }: Config,
): Omit<Rules, "resolve"> {
  const [toc, tabs, snippets] = ["toc", "pymdownx.tabbed", "pymdownx.snippets"].map((name) => extensions.get(name));
  const separator = at(toc, "separator") ?? "-";
  const usual = separator === "-" || separator === "_" ? (text: string) => asciiSlug(text, separator) : undefined;
  const slug = !at(toc, "slugify") ? usual : separator === "-" ? slugifyOf(source, "toc", toc) : undefined;
  const tabSlug =
    at(tabs, "slugify") && !at(tabs, "combine_header_slug") ? slugifyOf(source, "tabbed", tabs) : undefined;
  const shown = extensions.has("pymdownx.emoji") ? withoutEmoji : String;
  const has = (extension: string): boolean => [extension, "extra", "pymdownx.extra"].some((one) => extensions.has(one));
  const bases = [snippets, extensions.get("mdx_include"), extensions.get("markdown_include.include")];
  const folders = [
    ...[...bases.flatMap((one) => textsOf(at(one, "base_path"))), "."].map((one) => joinPath(site.project, one)),
    docs,
  ];
  const macros = ["macros", "markdownextradata"].find((name) => plugins.has(name));
  const hook = site.hooks.find((path) => !site.has(path) || CHANGES_PAGES.test(site.text(path)));
  const hasReferences = plugins.has("mkdocstrings") || plugins.has("autorefs");
  const objects = hasReferences ? mkdocstrings(site, plugins) : undefined;
  return {
    slugs: slug
      ? [({ text, typeset }) => slug(shown(extensions.has("smarty") ? typeset : text)), ({ text }) => slug(text)]
      : [],
    separator: "_",
    autolinks: extensions.has("pymdownx.magiclink") ? undefined : /$^/,
    hasNoIds: !has("attr_list"),
    anchors: (text, path) => [
      ...idsOfMarkdownElements(text),
      // Python-Markdown needs no space after the # of a heading.
      ...Array.from(text.matchAll(/^#+([^#\s].*)/gm), ([, title]) => asciiSlug(title)),
      ...Array.from(has("footnotes") ? text.matchAll(/^ {0,3}\[\^([^\]\s]+)\]:/gm) : [], ([, name]) => `fn:${name}`),
      ...(tabSlug ? Array.from(text.matchAll(/^[ \t]*===[+!]* +"([\w .-]+)"/gm), ([, title]) => tabSlug(title)) : []),
      ...(objects?.anchors(text, path) ?? []),
    ],
    adders: (text, path) => [
      [/^[ \t]*::: mkdocs-(click|typer)/m.test(text), "the documented command"],
      [/^[ \t#]*::: /m.test(text), "mkdocstrings"],
      [/^[ \t]*-+8<-+/m.test(text), "a snippet that cannot be read"],
      [macros && MACRO_WITH_TEXT.test(text), `the plugin ${macros}`],
      [plugins.has("tags") && /<!-- material\/tags|\[TAGS\]/.test(text), "the plugin tags"],
      [hook && /<!--(?! *(prettier|markdownlint))|\{\{/.test(text), `the hook ${hook}`],
      [
        at(tabs, "slugify") && /^[ \t]*===/m.test(text),
        "a tab",
        madeOf(text.match(/^[ \t]*(===|#).*/gm)?.join() ?? ""),
      ],
      // Code that a plugin runs is not part of the text.
      [plugins.has("markdown-exec") && /^[ \t]*```.*\bexec=/m.test(site.text(path)), "the plugin markdown-exec"],
    ],
    resolvesReferences: hook !== undefined || hasReferences,
    expand: (written) => withValues(written, macros && { ...Object(setting("extra")), config: setting() }),
    reference: objects?.reference,
    hasLooseDefinitions: true,
    hasSpacedTargets: true,
    appended: textsOf(at(snippets, "auto_append")).flatMap(
      (name) => folders.map((folder) => joinPath(folder, name)).find((path) => site.has(path)) ?? [],
    ),
    // The body of an admonition, a tab or a definition is indented as that of a list item is.
    mask: (text) =>
      maskMarkdownElements(maskHtmlBlocks(text)).replace(
        /^([ \t]*)((?:!!!|\?\?\?|===)[+!]{0,2} *(?=[\w"])|: {3}(?=\S))(.)/gm,
        (_, indent: string, marker: string, next: string) =>
          indent + (marker.length < 4 ? "-   " : `-   ${"x".repeat(marker.length - 4)}${next}`),
      ),
    include: INCLUDE,
    includePaths: (name, from) => [...folders.map((folder) => joinPath(folder, name)), joinPath(from, "..", name)],
  };
}
