import { posix } from "node:path";
import { MARKDOWN_FILE } from "../../../../options/folders.js";
import { memoized } from "../../../../util/collections.js";
import { linearPattern } from "../../../../util/patterns.js";
import { matchIgnoreRules } from "../../gitignore.js";
import { at, entriesOf, textOf, textsOf } from "../config/data.js";
import { below, isBelow, joinPath, joinRoute, matchGlobs, stemOf } from "../paths.js";
import type { Site } from "../site/index.js";
import { OUTSIDE, type Page, type Reference, type Rules, type Target, unchecked } from "../types.js";
import { readConfig } from "./config.js";
import { Languages } from "./languages.js";
import { mkdocsMarkdown } from "./markdown.js";

const ADDS_NO_PAGES =
  /^(search|minify|git-|social|privacy|offline|optimize|meta|typeset|tags|info$|group$|redirects|glightbox|awesome-(pages|nav)|literate-nav|section-index|exclude|mkdocstrings|autorefs|macros|include-markdown|mike|blog|llmstxt|rss|htmlproofer|table-reader|markdownextradata|markdown-exec|mermaid2|open-in-new-tab|enumerate-headings|callouts|codeinclude|same-dir|i18n)/;
/** The routes below the home page that a plugin writes besides pages. */
const OUTPUTS = {
  social: "assets/images/social/.*",
  privacy: "assets/external/.*",
  llmstxt: ".*\\.md",
  mike: "versions\\.json",
};
/** A hook that handles no other event only changes the pages that there are. */
const ADDS_FILES = /\bon_(startup|config|pre_build|files|nav|env|post_build)\b/;
/** These find a file by its name alone, or bring in the files of other projects. */
const MOVES_FILES = /^(autolinks|roamlinks|ezlinks|obsidian|monorepo|multirepo|simple$|awesome-autolinks)/;
const VERSION = /^\/(?:[\w-]+\/){0,2}?(v?\d(?!\d{3})[\d.x]*|latest|stable|dev\w*)\//;

export function mkdocs(site: Site): Rules | undefined {
  const config = readConfig(site);
  if (!config) return undefined;
  const { setting, plugins } = config;
  const docs = site.folder(setting("docs_dir"), "docs", "`docs_dir`");
  site.setBase(setting("site_url"));
  site.hasVirtualFiles = true;
  const inProject = (paths: unknown): string[] => textsOf(paths).map((path) => joinPath(site.project, path));
  for (const hook of inProject(setting("hooks")))
    if (!site.has(hook) || ADDS_FILES.test(site.text(hook))) site.plugins.add(`the hook ${hook}`);
  site.hooks.push(...inProject(setting("hooks")), ...inProject(at(plugins.get("gen-files"), "scripts")));
  for (const [name, pattern] of entriesOf(OUTPUTS))
    if (plugins.has(name)) site.mayPublish(site.home, String(pattern), `the plugin ${name}`);
  for (const name of plugins.keys()) if (!ADDS_NO_PAGES.test(name)) site.plugins.add(`the plugin ${name}`);
  const mover = [...plugins.keys()].find((name) => MOVES_FILES.test(name));
  // The plugin offline turns the setting off, but is mostly enabled for one build only.
  const isOffline = plugins.has("offline") && (at(plugins.get("offline"), "enabled") ?? true) === true;
  const hasFolders = !isOffline && site.setting(setting("use_directory_urls"), true, "`use_directory_urls`");
  const isUnlisted = matchIgnoreRules(
    ["/templates/", ...textsOf(setting("exclude_docs")), ...textsOf(setting("draft_docs"))].join("\n"),
  );
  // For the plugin exclude, a star also matches slashes.
  const isDropped = matchGlobs(textsOf(at(plugins.get("exclude"), "glob")).map((glob) => glob.replace(/\*+/g, "**")));
  const patterns = textsOf(at(plugins.get("exclude"), "regex")).map((source) => linearPattern(`^(?:${source})`));
  const isExcluded = (name: string): boolean =>
    isUnlisted(name) || isDropped(name) || patterns.some((one) => one?.test(name));
  const routeOf = (name: string): string => {
    const stem = stemOf(name).replace(/(^|\/)README$/, "$1index");
    return site.home + (hasFolders ? `${stem}/`.replace(/(^|\/)index\/$/, "$1") : `${stem}.html`);
  };
  const i18n = plugins.get("i18n");
  const languages = new Languages(i18n);
  const { main } = languages;
  const pages = site.addPages(docs, (name) => {
    const [language, plain] = languages.split(name);
    const route = routeOf(joinPath(language === main ? "" : language, plain));
    // An index takes the place of the README beside it.
    const isReplaced = posix.basename(name) === "README.md" && site.has(joinPath(docs, name, "../index.md"));
    return MARKDOWN_FILE.test(name) ? { route, isHidden: isReplaced || isExcluded(name) } : undefined;
  });
  const isCopied = (name: string): boolean => !MARKDOWN_FILE.test(name) && !isExcluded(name);
  // A language gets the default's files and pages where it has none of its own.
  for (const language of ["", ...languages.folders]) {
    for (const folder of new Set(["", main]))
      site.copy(joinPath(docs, folder), joinRoute(site.home, language, "/"), isCopied);
    for (const { path } of language && at(i18n, "fallback_to_default") !== false ? pages : []) {
      const [own, plain] = languages.split(below(docs, path));
      if (own === main) site.publish(routeOf(joinPath(language, plain)), path);
    }
  }
  const theme = textOf(setting("theme", "custom_dir"));
  if (theme) site.copy(joinPath(site.project, theme));
  for (const name of ["img/favicon.ico", "assets/images/favicon.png"]) site.publish(site.home + name);
  const redirects = new Set(entriesOf(at(plugins.get("redirects"), "redirect_maps")).map(([from]) => from));
  for (const from of redirects) site.publish(routeOf(from));
  site.mayPublish(site.home, "(search|assets/(javascripts|stylesheets))/.*|404\\.html|objects\\.inv");
  const blog = plugins.has("blog") ? (textOf(at(plugins.get("blog"), "blog_dir")) ?? "blog") : undefined;
  if (blog)
    site.mayPublish(routeOf(`${joinPath(blog, "index")}.md`).replace("index.html", ""), ".*", "the plugin blog");
  if (mover || (i18n && !main)) site.uncertainty ??= `the plugin ${mover ?? "i18n"} moves pages`;
  const hasVersions = plugins.has("mike") || setting("extra", "version", "provider") === "mike";
  const isFromDocs = [
    setting("validation", "absolute_links"),
    setting("validation", "links", "absolute_links"),
  ].includes("relative_to_docs");
  /** The plugin also looks for a link's file in the page's language, and then in the default one. */
  function translationsOf(file: string, from: string): string[] {
    const [name, [language]] = [below(docs, file), languages.split(below(docs, from))];
    const [own, usual] = [language, main].map((one) => joinPath(docs, languages.nameIn(one, name)));
    const [, plain] = languages.split(name);
    return [...(plain === name && site.has(own) ? [own] : []), file, usual, joinPath(docs, plain)];
  }

  const isZensical = /zensical\.\w+$/.test(site.configPath);
  const mayBeZensical = memoized<boolean, void>(() => isZensical || site.build.mentions(/\bzensical +build\b/));

  /** Zensical starts every relative link from the folder of the page's file. Its first versions left HTML alone. */
  function atUrl({ path, tag }: Reference, page: Page): Target {
    const usual = site.atRoute(path, page);
    if (path[0] === "/" || (usual.kind === "file" && !isZensical) || !mayBeZensical()) return usual;
    const up = hasFolders && !/(^|\/)(index|README)\.md$/.test(page.path) ? "../" : "./";
    const own = site.atRoute(up + (path.endsWith(".md") ? routeOf(path).slice(site.home.length) : path), page);
    if (own.kind === "file") return own;
    const isOld = tag && usual.kind === "file";
    return isOld ? unchecked("the target depends on the version of Zensical") : isZensical ? own : usual;
  }

  /** The plugin include-markdown makes the relative links of a file start from that file on any page. */
  const rebases = at(plugins.get("include-markdown"), "rewrite_relative_urls") !== false;
  const rebasedOn = memoized((path) => {
    const names = site.text(path).matchAll(/\{%\s*include-markdown\s+["']([^"'\n]+)(?![^%]{0,500}urls=false)["']/g);
    return new Set(Array.from(names, ([, name]) => posix.basename(name)));
  });

  const menuFile = plugins.has("literate-nav") && (textOf(at(plugins.get("literate-nav"), "nav_file")) ?? "SUMMARY.md");

  const rules: Rules = {
    resolve(link, page) {
      const { path, tag, embedded, file: holder, offset } = link;
      if (holder !== page.path && path[0] !== "/" && rebases && rebasedOn(page.path).has(posix.basename(holder))) {
        const rebased = posix.relative(joinRoute(page.path, ".."), joinRoute(holder, "..", path)) || ".";
        return rules.resolve({ ...link, path: rebased + (path.endsWith("/") ? "/" : ""), file: page.path }, page);
      }
      const isRooted = path.startsWith("/");
      const isPost = blog !== undefined && !isZensical && isBelow(joinPath(docs, blog, "posts"), page.path);
      const asUrl = isPost && !isRooted ? unchecked("the plugin blog gives the post its route") : atUrl(link, page);
      // mike publishes each version in a folder of its own, from that version's sources.
      const version = hasVersions && VERSION.exec(path.replace(site.home, "/"))?.[0];
      if (version && asUrl.kind !== "file" && !site.files.kind(joinPath(docs, version))) return OUTSIDE;
      if (tag || (isRooted && !isFromDocs)) return asUrl;
      // A link that names no file is left as it is.
      const file = joinPath(isRooted ? docs : posix.dirname(page.path), path);
      if (posix.basename(page.path) === menuFile && path.endsWith("/") && site.files.kind(file))
        return unchecked("the plugin literate-nav makes a section of the folder");
      // The name of the content folder is not known to the build, so a link cannot leave it and come back.
      if (isBelow(docs, file) && !isRooted && joinPath(below(docs, page.path), "..", path).startsWith("../"))
        return asUrl;
      const found = site.atFile(...(i18n && isBelow(docs, file) ? translationsOf(file, page.path) : [file]));
      if (found.kind === "file" && (isBelow(docs, found.path) || found.path === site.build.originalOf(file)))
        return { ...found, isOpaque: found.isOpaque && !/\.html?$/.test(path) };
      // The plugin codeinclude shows the file of each link between its comments, wherever that file is.
      const mark = plugins.has("codeinclude") ? site.text(holder).lastIndexOf("codeinclude", offset ?? 0) : -1;
      if (mark > 0 && site.text(holder)[mark - 1] !== "/") return found;
      // The theme's files count as if they were among the documents.
      const ofTheme =
        isBelow(docs, file) && /\.(?!md$|html$)\w+$/.test(file) && site.served(site.home + below(docs, file));
      const cause =
        theme && found.kind === "missing" && site.build.whyMayWrite(joinPath(site.project, theme, below(docs, file)));
      if (ofTheme || cause) return ofTheme || unchecked(String(cause));
      if (asUrl.kind === "missing" && site.build.whyMayWrite(file)) return found;
      if (asUrl.kind === "file" || !(embedded || MARKDOWN_FILE.test(path))) return asUrl;
      return mover && !site.isMisspelled(file)
        ? unchecked(`the plugin ${mover} may find the file`)
        : found.kind === "file"
          ? { kind: "missing", path: file }
          : found;
    },
    ...mkdocsMarkdown(site, docs, config),
  };
  // An entry that names no file is a link from the home page.
  const home = { path: joinPath(docs, "index.md"), route: site.home, matter: undefined };
  for (const entry of config.navigation) {
    // Plugins give a meaning to patterns, and MkDocs takes a path from the root for another site's.
    if (/[*|!]|^\.\.\./.test(entry.text) || (entry.text[0] === "/" && !isFromDocs)) continue;
    site.menus.add(entry, (path) => {
      const tag = entry.text.includes("#") ? "a" : undefined;
      const target = rules.resolve({ path, tag, embedded: false, file: home.path }, home);
      return (target.kind === "missing" && site.ofPlugins()) || target;
    });
  }
  return rules;
}
