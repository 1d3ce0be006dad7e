import { posix } from "node:path";
import { MARKDOWN_FILE } from "../../../../options/folders.js";
import { at, textOf, textsOf } from "../config/data.js";
import {
  blank,
  githubSlug,
  idsOfMarkdownElements,
  maskHtmlBlocks,
  maskMarkdownElements,
  maskTag,
} from "../markdown/syntax.js";
import { templateRules } from "../markdown/templates.js";
import { below, isBelow, joinPath, joinRoute } from "../paths.js";
import type { Site } from "../site/index.js";
import { type Rules, type Target, unchecked } from "../types.js";
import { Templates } from "./liquid.js";
import { publishPages } from "./pages.js";
import { isSeen } from "./relative-links.js";
import { variableRules } from "./variables.js";

/** GitHub Pages always loads these. */
const DEFAULT_PLUGIN = /^(relative-links|optional-front-matter|readme-index|default-layout)$/;
/** These add no pages, or only the feeds, numbered pages, styles and redirects that are allowed for. */
const ADDS_NO_PAGES =
  /^(webrick|wdm|tzinfo.*|kramdown.*|rouge|html-proofer|jemoji|github-pages|jekyll-(seo-tag|sitemap|feed|paginate|mentions|avatar|gist|octicons|redirect-from|relative-links|include-cache|remote-theme|github-metadata|optional-front-matter|readme-index|titles-from-headings|default-layout|toc|last-modified-at|theme-.*|sass-converter|coffeescript|commonmark.*|email-protect|minifier|katex|postcss|tailwindcss|target-blank))$/;
/** A converter or a hook that has both patterns of a row writes ids of its own. */
const WRITES_IDS = [
  [/Converter/, /slug/],
  [/:(pre_render|post_convert|post_render)/, /slug|\bid\W{0,3}=[^=]/i],
];

/** An argument of an include may be a text with links. One with an escape is not read. */
const GIVES_MARKDOWN = /^\{%-?\s*include\s(?=[^\\]*$)[^{}]*\]\(/;

/** Kramdown's own parser makes an anchor of a heading's source, and keeps only ASCII. */
const kramdownSlug = (source: string): string =>
  source
    .replace(/\n[-=]+\s*$|\s+#*\s*$/, "")
    .replace(/^[^a-z]+|[^a-z\d -]/gi, "")
    .replaceAll(" ", "-")
    .toLowerCase() || "section";

export function jekyll(site: Site): Rules | undefined {
  const config = site.read();
  // Jupyter Book and the themes of Hexo have a config file of the same name.
  const beside = (name: string): string => site.text(joinPath(site.project, name));
  if (beside("_toc.yml") || beside("package.json").includes("hexo")) return undefined;
  const source = site.folder(at(config, "source"), ".");
  const gems = (beside("Gemfile") || site.text("Gemfile")).replace(/#.*/g, "");
  const isGitHubPages = gems === "" || gems.includes("github-pages");
  const grouped = gems.match(/^[ \t]*group\s+:jekyll_plugins.*?\bend\b|^[^\n]*:jekyll_plugins/gms)?.join("\n") ?? "";
  const bundled = Array.from(grouped.matchAll(/\bgem\s+["']([\w-]+)/g), ([, name]) => name);
  const plugins = [...textsOf(at(config, "plugins") ?? at(config, "gems")), ...bundled];
  const uses = (name: string): boolean =>
    plugins.includes(`jekyll-${name}`) || (isGitHubPages && DEFAULT_PLUGIN.test(name));
  for (const name of plugins) if (!ADDS_NO_PAGES.test(name)) site.plugins.add(`the plugin ${name}`);
  // One that only defines tags or filters adds no page.
  for (const path of site.walk(joinPath(source, "_plugins")))
    if (/Generator|Hooks|Converter|Page\b|\bwrite\b|require\W+jekyll[-/]/.test(site.text(path))) {
      site.plugins.add(`the plugin ${path}`);
      site.hooks.push(path);
    }
  // GitHub Pages sets the base path of a project itself, unless the site has a domain of its own.
  const hasDomain = site.has(joinPath(source, "CNAME"));
  site.setBase(at(config, "baseurl") ?? (hasDomain || !isGitHubPages ? "/" : undefined));
  // It serves a site with a domain at the root, whatever the config says.
  if (hasDomain && site.base !== "/") site.base = undefined;
  const { collections, posts, entries } = publishPages(site, config, source, uses);
  if (uses("feed") && !at(config, "feed", "path")) site.publish(`${site.home}feed.xml`);
  if (uses("sitemap")) site.publish(`${site.home}sitemap.xml`);
  site.mayPublish(site.home, ".*(\\.css|page/?\\d+/?)|(feed|assets/js)/.*", "Sass, a theme or a plugin");
  const templates = new Templates(site, config, source);
  site.addHidden(templates.includes);
  const data = joinPath(source, site.setting(at(config, "data_dir"), "_data"));
  const inMenu = (path: string): Target => site.served(path) ?? site.atRoute(joinRoute(site.home, path), site.menuPage);
  for (const path of site.walk(data))
    if (/(nav|menu|sidebar|toc).*\.ya?ml$/i.test(below(data, path)))
      site.menus.addRooted(path, site.text(path), inMenu);
  const isKramdown = /^kramdown$/i.test(textOf(at(config, "markdown")) ?? "kramdown");
  const hasOwnParser = isKramdown && /kramdown/i.test(textOf(at(config, "kramdown", "input")) ?? "");
  const hasRawBlocks = isKramdown && at(config, "kramdown", "parse_block_html") !== true;
  const prefix = textOf(at(config, "kramdown", "auto_id_prefix")) ?? "";

  function layoutsOf(path: string): string[] {
    const entry = entries.get(path);
    const named = textsOf(entry?.value("layout"));
    const usual = ["home", entry?.type.replace(/s$/, "") ?? "", "default"].slice(
      site.pages.get(path)?.route === site.home ? 0 : 1,
    );
    return named.length === 0 && entry && uses("default-layout") ? usual : named;
  }

  const converter = site.hooks.find((path) => WRITES_IDS.some((all) => all.every((one) => one.test(site.text(path)))));
  const templated = templateRules(templates, layoutsOf, (path) => entries.has(path), "a Liquid tag");

  return {
    ...templated,
    ...variableRules(site, config, entries, { data, includes: templates.includes }),
    adders: (text, path) => [...templated.adders(text, path), [converter, `the plugin ${converter}`]],
    resolve({ path, tag, file: holder, start = 0 }, page) {
      if (tag === "{post_url")
        return site.atFile(posts.get(joinPath(path)) ?? joinPath(collections, "_posts", `${path}.md`));
      if (tag === "{link") {
        const file = [source, collections].map((folder) => joinPath(folder, path)).find((one) => site.has(one));
        return file && !site.pages.has(file)
          ? { kind: "file", path: file, isOpaque: true }
          : site.atFile(file ?? joinPath(source, path));
      }
      const file = joinPath(path[0] === "/" ? source : posix.dirname(page.path), path);
      // This plugin runs before Liquid does, and leaves posts and collections alone unless it is told otherwise.
      const isRewritten =
        !tag &&
        holder === page.path &&
        uses("relative-links") &&
        at(config, "relative_links", "enabled") !== false &&
        (entries.get(page.path)?.isPlain || at(config, "relative_links", "collections") === true) &&
        isSeen(site.text(holder), start, isGitHubPages);
      if (isRewritten && site.pages.has(file)) return site.atFile(file);
      const isPublished = (): boolean => entries.has(file) || site.routesOf(file).some((route) => site.served(route));
      if (isRewritten && site.has(file) && isPublished()) return { kind: "file", path: file, isOpaque: true };
      const target = site.atRoute(tag === "{base" ? joinRoute(site.home, path) : path, page);
      if (target.kind !== "missing") return target;
      if (!page.matter && site.files.kind(file) !== undefined)
        return unchecked("a file without front matter may be written for GitHub, where the link works");
      const isFileLink = isRewritten && MARKDOWN_FILE.test(path) && isBelow(source, file) && !site.has(file);
      return isFileLink ? site.atFile(file) : target;
    },
    slugs: [
      ({ text, typeset, source }) =>
        prefix + (hasOwnParser ? kramdownSlug(source) : githubSlug((isKramdown ? typeset : text).trim())),
    ],
    anchors: (text, path) => [
      ...templated.anchors(text, path),
      ...idsOfMarkdownElements(text),
      ...Array.from(text.matchAll(/\[\^([\w-]+)\]:/g), ([, name]) => [`fn:${name}`, `fnref:${name}`]).flat(),
      ...(text.includes("{:toc}") ? ["markdown-toc"] : []),
    ],
    mask: (text) =>
      maskMarkdownElements(
        (hasRawBlocks ? maskHtmlBlocks(text) : text)
          .replace(/\{%-?\s*(highlight|comment)\b(?:(?!\{%-?\s*\1).)*?\{%-?\s*end\1\s*-?%\}/gs, blank)
          .replace(/\{\{[^{}]*\}\}|\{%[^{}]*%\}/g, (tag) => (GIVES_MARKDOWN.test(tag) ? tag : maskTag(tag))),
      ),
    autolinks: isKramdown ? /$^/ : undefined,
    hasLooseDefinitions: true,
    hasSpacedTargets: isKramdown,
    include: /\{%-?\s*include(?:_relative)?\s+(?<name>[^\s{}%]+\.(?:md|markdown))\s[^{}]*?%\}/g,
    callsIn: (text) => templates.callsIn(text),
    includePaths: (name, from, statement) => [
      joinPath(statement.includes("include_relative") ? posix.dirname(from) : templates.includes, name),
    ],
  };
}
