import { posix } from "node:path";
import { MARKDOWN_FILE } from "../../../options/folders.js";
import { matchIgnoreRules } from "../gitignore.js";
import { at, entriesOf, listOf, textOf, textsOf } from "./data.js";
import { below, isBelow, joinPath, type Site, stemOf, UNCHECKED } from "./site.js";
import { idsOfMarkdownElements, maskMarkdownElements, withoutEmoji } from "./syntax.js";
import type { Rules } from "./types.js";

const ADDS_NO_PAGES =
  /^(search|minify|git-|social|privacy|offline|optimize|meta|typeset|tags|redirects|glightbox|awesome-|section-index|mkdocstrings|autorefs|macros|include-markdown|mike|blog|llmstxt|rss|htmlproofer|table-reader|markdownextradata|mermaid2|open-in-new-tab|enumerate-headings|callouts)/;
/** These find a file by its name alone, or bring in the files of other projects. */
const MOVES_FILES = /^(autolinks|roamlinks|ezlinks|obsidian|monorepo|multirepo|simple$|same-dir|awesome-autolinks)/;

const unicodeSlug = (text: string): string =>
  text
    .replace(/[^\p{L}\p{N}_\s-]/gu, "")
    .trim()
    .toLowerCase()
    .replace(/[-\s]+/g, "-");
const asciiSlug = (text: string): string => unicodeSlug(text.normalize("NFKD").replace(/\P{ASCII}/gu, ""));
const casedSlug = (text: string): string =>
  text
    .trim()
    .replace(/[^\p{L}\p{N}_ -]/gu, "")
    .replaceAll(" ", "-");

/** Plugins and extensions are a mapping, or a list of names and of mappings with one key. */
function optionsByName(value: unknown): Map<string, unknown> {
  const entries = listOf(value).flatMap((one) => entriesOf(typeof one === "string" ? { [one]: {} } : one));
  return new Map(entries.map(([name, options]) => [name.replace(/^(markdown\.extensions\.|material\/)/, ""), options]));
}

export function mkdocs(site: Site): Rules {
  const own = site.read();
  const parent = textOf(at(own, "INHERIT"));
  const inherited = parent && site.read(joinPath(site.project, parent));
  const setting = (...keys: string[]): unknown => at(own, ...keys) ?? at(inherited, ...keys);
  const [plugins, extensions] = ["plugins", "markdown_extensions"].map(
    (key) => new Map([...optionsByName(at(inherited, key)), ...optionsByName(at(own, key))]),
  );
  const docs = site.folder(setting("docs_dir"), "docs");
  site.setBase(setting("site_url"));
  if (setting("hooks")) site.plugins.add("a hook");
  for (const name of plugins.keys()) if (!ADDS_NO_PAGES.test(name)) site.plugins.add(`the plugin ${name}`);
  const movesFiles = [...plugins.keys()].some((name) => MOVES_FILES.test(name));
  const hasFolders = site.setting(setting("use_directory_urls"), true);
  const isExcluded = matchIgnoreRules(
    ["/templates/", ...textsOf(setting("exclude_docs")), ...textsOf(setting("draft_docs"))].join("\n"),
  );
  const routeOf = (name: string): string => {
    const stem = stemOf(name).replace(/(^|\/)README$/, "$1index");
    return site.home + (hasFolders ? `${stem}/`.replace(/(^|\/)index\/$/, "$1") : `${stem}.html`);
  };
  site.addPages(docs, (name) =>
    MARKDOWN_FILE.test(name) ? { route: routeOf(name), isHidden: isExcluded(name) } : undefined,
  );
  site.copy(docs, site.home, (name) => !MARKDOWN_FILE.test(name) && !isExcluded(name));
  const theme = textOf(setting("theme", "custom_dir"));
  if (theme) site.copy(joinPath(site.project, theme));
  for (const name of ["img/favicon.ico", "assets/images/favicon.png"]) site.publish(site.home + name);
  const redirects = new Set(entriesOf(at(plugins.get("redirects"), "redirect_maps")).map(([from]) => from));
  for (const from of redirects) site.publish(routeOf(from));
  site.mayPublish(site.home, "(search|assets/(javascripts|stylesheets))/.*|404\\.html|objects\\.inv");
  const blog = plugins.has("blog") ? (textOf(at(plugins.get("blog"), "blog_dir")) ?? "blog") : undefined;
  if (blog) site.mayPublish(routeOf(`${joinPath(blog, "index")}.md`).replace("index.html", ""));
  const hasLanguages = plugins.has("i18n");
  if (hasLanguages || movesFiles) site.uncertainty ??= "a plugin moves pages";
  const languages = listOf(at(plugins.get("i18n"), "languages")).flatMap(
    (one) => textOf(at(one, "locale")) ?? entriesOf(one).map(([name]) => name),
  );
  const isFromDocs = [
    setting("validation", "absolute_links"),
    setting("validation", "links", "absolute_links"),
  ].includes("relative_to_docs");
  const toc = extensions.get("toc");
  // A `slugify` is the name of a function in Python.
  const code = site.text(site.configPath) + (parent ? site.text(joinPath(site.project, parent)) : "");
  const ownSlugs = /pymdownx\.slugs/.test(code)
    ? [/case: *lower|uslugify(?!_cased)/.test(code) ? (text: string) => casedSlug(text).toLowerCase() : casedSlug]
    : /slugify_unicode/.test(code)
      ? [unicodeSlug]
      : [];
  const [slug] = at(toc, "separator") ? [] : at(toc, "slugify") ? ownSlugs : [asciiSlug];
  const shown = extensions.has("pymdownx.emoji") ? withoutEmoji : String;
  const snippets = [...textsOf(at(extensions.get("pymdownx.snippets"), "base_path")), ".", below(site.project, docs)];
  const hasMacros = plugins.has("macros") || plugins.has("markdownextradata");

  /** The plugin i18n takes `a.md` for `a.fr.md`, and looks in the folders of other languages. */
  function translationsOf(file: string, from: string): string[] {
    const suffix = /\.([\w-]+)\.md$/.exec(from)?.[1] ?? "";
    const inFolder = (language: string): string => joinPath(docs, language, below(docs, file).replace(/^[^/]*/, ""));
    const withSuffix = (language: string): string => file.replace(/\.\w+$/, `.${language}$&`);
    return [
      ...(languages.includes(suffix) ? [withSuffix(suffix)] : []),
      file,
      ...languages.map(withSuffix),
      ...languages.map(inFolder),
    ];
  }

  return {
    resolve({ path, tag, embedded }, page) {
      const isRooted = path.startsWith("/");
      const isPost = blog !== undefined && isBelow(joinPath(docs, blog, "posts"), page.path);
      const asUrl = isPost && !isRooted ? UNCHECKED : site.atRoute(path, page);
      if (tag || (isRooted && !isFromDocs)) return asUrl;
      // A link that names no file is left as it is.
      const file = joinPath(isRooted ? docs : posix.dirname(page.path), path);
      const found = site.atFile(...(hasLanguages ? translationsOf(file, page.path) : [file]));
      if (found.kind === "file" && isBelow(docs, found.path))
        return { ...found, isOpaque: found.isOpaque && !/\.html?$/.test(path) };
      // The theme's files count as if they were among the documents.
      const ofTheme =
        isBelow(docs, file) && /\.(?!md$|html$)\w+$/.test(file) && site.served(site.home + below(docs, file));
      if (ofTheme) return ofTheme;
      if (asUrl.kind === "file" || !(embedded || MARKDOWN_FILE.test(path))) return asUrl;
      return movesFiles ? UNCHECKED : found.kind === "file" ? { kind: "missing", path: file } : found;
    },
    slugs: slug
      ? [({ text, typeset }) => slug(shown(extensions.has("smarty") ? typeset : text)), ({ text }) => slug(text)]
      : [],
    separator: "_",
    hasNoIds: !extensions.has("attr_list") && !extensions.has("extra") && !extensions.has("pymdownx.extra"),
    // Python-Markdown needs no space after the # of a heading. A tab has an anchor if it has a `slugify`.
    anchors: (text) => [
      ...idsOfMarkdownElements(text),
      ...Array.from(text.matchAll(/^#+([^#\s].*)/gm), ([, title]) => asciiSlug(title)),
    ],
    addsAnchors: (text) =>
      /^[ \t]*::: |^[ \t]*-+8<-+/m.test(text) ||
      (hasMacros && /\{[{%]/.test(text)) ||
      (setting("hooks") !== undefined && /<!--|\{\{/.test(text)) ||
      (at(extensions.get("pymdownx.tabbed"), "slugify") !== undefined && /^[ \t]*===/m.test(text)),
    resolvesReferences: setting("hooks") !== undefined || plugins.has("mkdocstrings") || plugins.has("autorefs"),
    hasLooseDefinitions: true,
    appended: textsOf(at(extensions.get("pymdownx.snippets"), "auto_append")).flatMap(
      (name) => snippets.map((folder) => joinPath(site.project, folder, name)).find((path) => site.has(path)) ?? [],
    ),
    // The body of an admonition, a tab or a definition is indented as that of a list item is.
    mask: (text) =>
      maskMarkdownElements(text).replace(
        /^([ \t]*)((?:!!!|\?\?\?|===)[+!]{0,2} *(?=[\w"])|: {3}(?=\S))(.)/gm,
        (_, indent: string, marker: string, next: string) =>
          indent + (marker.length < 4 ? "-   " : `-   ${"x".repeat(marker.length - 4)}${next}`),
      ),
    include:
      /(?:-+8<-+ +|\{%-?\s*include(?:-markdown)?\s+)["'](?<name>[^"':\n]+)(?::(?<part>[^"'\n]*))?["'](?:\s*-?%\})?/g,
    includePaths: (name, from) => [
      ...snippets.map((folder) => joinPath(site.project, folder, name)),
      joinPath(from, "..", name),
    ],
  };
}
