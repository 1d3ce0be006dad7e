import { posix } from "node:path";
import { MARKDOWN_FILE } from "../../../options/folders.js";
import { at, type Data, entriesOf, listOf, textOf, textsOf } from "./data.js";
import { below, isBelow, joinPath, joinRoute, matchGlobs, type Site, stemOf, UNCHECKED } from "./site.js";
import { blank, githubSlug, idsIn, idsOfMarkdownElements, maskMarkdownElements, maskTag } from "./syntax.js";
import type { Router, Rules } from "./types.js";

const STYLES: Data = {
  date: "/:categories/:year/:month/:day/:title:output_ext",
  pretty: "/:categories/:year/:month/:day/:title/",
  ordinal: "/:categories/:year/:y_day/:title:output_ext",
  weekdate: "/:categories/:year/W:week/:short_day/:title:output_ext",
  none: "/:categories/:title:output_ext",
};
const ADDS_NO_PAGES =
  /seo-tag|sitemap|feed|jemoji|mentions|avatar|gist|redirect-from|relative-links|include-cache|remote-theme|github-metadata|optional-front|readme-index|titles-from|default-layout|toc|last-modified|jekyll-theme-|sass-converter|commonmark|email-protect|minifier|katex|target-blank/;
const POST = /^(\d{4})-(\d\d?)-(\d\d?)-(.*)$/;
const SITE_PREFIX = /^(?:\{\{-?\s*site\.(?:url|baseurl|github\.url)\s*-?\}\})+/;
const VARIABLE = /\{\{-?\s*(site|page)\.(?!(?:url|baseurl)\b)([\w.-]+)\s*-?\}\}/g;
const FILTERED = /^\{\{-?\s*(["'])(.*?)\1\s*\|\s*(?:relative_url|absolute_url|prepend:\s*site\.baseurl)\s*-?\}\}/;
const LINK_TAG = /^\/?\{%-?\s*(link|post_url)\s+([^{}]*?)\s*-?%\}/;

const slugify = (text: string, kept = /[^\p{L}\p{M}\p{N}]+/gu): string => text.replace(kept, "-").replace(/^-|-$/g, "");

export function jekyll(site: Site): Rules | undefined {
  const config = site.read();
  // Jupyter Book and the themes of Hexo have a config file of the same name.
  const beside = (name: string): string => site.text(joinPath(site.project, name));
  if (beside("_toc.yml") || beside("package.json").includes("hexo")) return undefined;
  const source = site.folder(at(config, "source"), ".");
  const gems = (beside("Gemfile") || site.text("Gemfile")).replace(/#.*/g, "");
  const isGitHubPages = gems === "" || gems.includes("github-pages");
  const plugins = [
    ...textsOf(at(config, "plugins") ?? at(config, "gems")),
    ...(/:jekyll_plugins(.*?)\bend/s.exec(gems)?.[1].match(/jekyll-[\w-]+/g) ?? []),
  ];
  const uses = (name: string): boolean => isGitHubPages || plugins.includes(`jekyll-${name}`);
  for (const name of plugins) if (!ADDS_NO_PAGES.test(name)) site.plugins.add(`the plugin ${name}`);
  if (site.files.kind(joinPath(source, "_plugins"))) site.plugins.add("a plugin in _plugins");
  // GitHub Pages sets the base path of a project itself.
  site.setBase(at(config, "baseurl") ?? (isGitHubPages ? undefined : "/"));
  const style = site.setting(at(config, "permalink"), "date");
  const postPattern = textOf(STYLES[style]) ?? style;
  const suffix = postPattern.endsWith("/") ? "/" : postPattern.endsWith(":output_ext") ? ":output_ext" : "";
  const globs = (key: string): string[] => textsOf(at(config, key)).flatMap((glob) => [glob, `${glob}/**`]);
  const [isExcluded, isIncluded] = [
    matchGlobs([...globs("exclude"), "vendor/{bundle,cache,gems,ruby}/**", "Gemfile*"]),
    matchGlobs(globs("include")),
  ];
  const isLeftOut = (name: string): boolean => (/(^|\/)[_.#~]/.test(name) || isExcluded(name)) && !isIncluded(name);
  const posts = new Map<string, string>();
  const defaults = listOf(at(config, "defaults")).map((one) => {
    const holds = matchGlobs([`${textOf(at(one, "scope", "path")) ?? ""}/**`]);
    return { type: at(one, "scope", "type"), values: at(one, "values"), holds };
  });

  /** Returns a value of the front matter, or of the last of the `defaults` whose scope has the file. */
  function settingOf(key: string, matter: Data | undefined, path: string, type: string): unknown {
    const applying = defaults.filter((one) => (one.type ?? type) === type && one.holds(below(source, path)));
    return matter?.[key] ?? applying.map(({ values }) => at(values, key)).findLast((value) => value !== undefined);
  }

  const routerFor =
    (type: string, options: unknown, categories: string[] = []): Router =>
    (name, matter, path) => {
      const stem = stemOf(name);
      const [isPost, year, month = "", day = "", rest] = (type === "posts" && POST.exec(posix.basename(stem))) || [];
      const isMarkdown = MARKDOWN_FILE.test(name);
      if (type === "posts" ? !isPost : !matter && !(isMarkdown && type === "pages" && uses("optional-front-matter")))
        return undefined;
      if (isPost) for (const key of [posix.basename(stem), stem, joinPath(...categories, stem)]) posts.set(key, path);
      const value = (key: string): unknown => settingOf(key, matter, path, type);
      const isIndex = /(^|\/)index$/.test(stem) || (/(^|\/)readme$/i.test(stem) && uses("readme-index") && !matter);
      const usual =
        type === "pages"
          ? isIndex
            ? "/:folder/"
            : `/:path${suffix}`
          : type === "posts"
            ? postPattern
            : `/:collection/:path${suffix}`;
      const pattern = textOf(value("permalink") ?? at(options, "permalink")) ?? usual;
      const date = /^(\d{4})-(\d\d)-(\d\d)/.exec(textOf(matter?.date) ?? "")?.slice(1) ?? [
        year,
        month.padStart(2, "0"),
        day.padStart(2, "0"),
      ];
      const title = textOf(matter?.slug) ?? rest ?? posix.basename(stem);
      const named = [value("category"), value("categories")].flatMap((one) =>
        typeof one === "string" ? one.split(/\s+/) : textsOf(one),
      );
      const values: Data = {
        ...{ collection: type, output_ext: ".html", folder: posix.dirname(stem), basename: posix.basename(stem) },
        ...{
          year: date[0],
          month: date[1],
          day: date[2],
          i_month: Number(date[1]),
          i_day: Number(date[2]),
          short_year: date[0]?.slice(2),
        },
        path: type === "pages" && pattern.includes(":basename") ? posix.dirname(stem) : stem,
        name: slugify(posix.basename(stem)).toLowerCase(),
        title: slugify(title, /[^\p{L}\p{M}\p{N}._~!$&'()+,;=@]+/gu),
        slug: slugify(title).toLowerCase(),
        categories: [...new Set([...categories, ...named])].join("/").toLowerCase(),
      };
      const filled = pattern.replace(/:([a-z]+(?:_[a-z]+)?)/g, (token, key: string) => textOf(values[key]) ?? token);
      // The date of a post with a time of day depends on the time zone of the build.
      const isZoned = /:day/.test(pattern) && /\d:\d\d.*[-+]\d\d:?\d\d$/.test(textOf(matter?.date) ?? "");
      if (filled.includes(":") && site.has(path)) site.mayMatch(joinRoute(site.home, filled));
      else if (isZoned) site.mayPublish(site.home, `.*\\d/${slugify(title).replaceAll("-", ".")}(/|\\.html)?`);
      const isHidden =
        value("published") === false || (type !== "pages" && type !== "posts" && at(options, "output") !== true);
      for (const from of isHidden ? [] : textsOf(matter?.redirect_from)) site.publish(joinRoute(site.home, from));
      return { route: joinRoute(site.home, filled), isHidden };
    };

  const collections = joinPath(source, site.setting(at(config, "collections_dir"), ""));
  const postsOptions = at(config, "collections", "posts");
  site.addPages(joinPath(collections, "_posts"), routerFor("posts", postsOptions));
  for (const [type, options] of entriesOf(at(config, "collections")).filter(([name]) => name !== "posts")) {
    site.addPages(joinPath(collections, `_${type}`), routerFor(type, options));
    site.copy(joinPath(collections, `_${type}`), `${site.home}${type}/`, (name) => !MARKDOWN_FILE.test(name));
  }
  site.addPages(source, routerFor("pages", undefined), (path) => {
    const name = below(source, path);
    // The folders above a `_posts` are categories.
    if (name.endsWith("/_posts") && !isLeftOut(posix.dirname(name)))
      site.addPages(path, routerFor("posts", postsOptions, posix.dirname(name).split("/")));
    return isLeftOut(name);
  });
  site.addPages(joinPath(collections, "_drafts"), () => ({ route: site.home, isHidden: true }));
  site.copy(
    source,
    site.home,
    (name) =>
      !isLeftOut(name) && !(/\.(md|markdown|html)$/.test(name) && site.text(joinPath(source, name)).startsWith("---")),
  );
  // Plugins write numbered pages, Sass becomes CSS, and a theme has assets of its own.
  site.mayPublish(site.home, ".*(\\.css|page/?\\d+/?)|(feed|assets/js)/.*");
  const includes = joinPath(source, site.setting(at(config, "includes_dir"), "_includes"));
  const templateIds = [...site.walk(joinPath(source, "_layouts")), ...site.walk(includes)].flatMap((path) =>
    idsIn(site.text(path)),
  );
  return {
    resolve({ path, tag }, page) {
      if (tag === "{post_url")
        return site.atFile(posts.get(joinPath(path)) ?? joinPath(collections, "_posts", `${path}.md`));
      if (tag === "{link") {
        const file = [source, collections].map((folder) => joinPath(folder, path)).find((one) => site.has(one));
        return file && !site.pages.has(file)
          ? { kind: "file", path: file, isOpaque: true }
          : site.atFile(file ?? joinPath(source, path));
      }
      const file = joinPath(path[0] === "/" ? source : posix.dirname(page.path), path);
      const isFileLink = !tag && MARKDOWN_FILE.test(path) && uses("relative-links");
      if (isFileLink && site.pages.has(file)) return site.atFile(file);
      const target = site.atRoute(tag === "{base" ? joinRoute(site.home, path) : path, page);
      if (target.kind !== "missing") return target;
      // A file without front matter may well be written for GitHub, where this link works.
      if (!page.matter && site.files.kind(file) !== undefined) return UNCHECKED;
      return isFileLink && isBelow(source, file) && !site.has(file) ? site.atFile(file) : target;
    },
    slugs: /kramdown/i.test(textOf(at(config, "kramdown", "input")) ?? "")
      ? []
      : [
          ({ text, typeset }) =>
            githubSlug((at(config, "markdown") ?? "kramdown") === "kramdown" ? typeset.trim() : text.trim()),
        ],
    anchors: (text) => [
      ...templateIds,
      ...idsOfMarkdownElements(text),
      ...(text.includes("{:toc}") ? ["markdown-toc"] : []),
    ],
    // A page without headings gets its content from its layout.
    addsAnchors: (text) =>
      /\{%-?\s*(?!end|raw|link|post_url|highlight|comment|assign|capture|if|else|unless)\w/.test(text) ||
      !/^#|^[-=]{4,}|<h\d/m.test(text),
    mask: (text) =>
      maskMarkdownElements(
        text
          .replace(/\{%-?\s*(highlight|comment)\b(?:(?!\{%-?\s*\1).)*?\{%-?\s*end\1\s*-?%\}/gs, blank)
          .replace(/\{\{[^{}]*\}\}|\{%[^{}]*%\}/g, maskTag),
      ),
    hasLooseDefinitions: true,
    expand(text, page) {
      const written = text.replace(
        VARIABLE,
        (tag, owner: string, keys: string) =>
          textOf(at(owner === "site" ? config : page.matter, ...keys.split("."))) ?? tag,
      );
      const rest = written.replace(SITE_PREFIX, "");
      const [tag, name, path] = LINK_TAG.exec(rest) ?? [];
      if (tag) return { url: path + rest.slice(tag.length), tag: `{${name}` };
      const [filter, , url] = FILTERED.exec(rest) ?? [];
      if (filter) return { url: url + rest.slice(filter.length), tag: "{base" };
      return {
        url: rest || "/",
        tag: /baseurl|github/.test(written.slice(0, written.length - rest.length)) ? "{base" : "a",
      };
    },
    include: /\{%-?\s*include(?:_relative)?\s+(?<name>[^\s{}%]+\.(?:md|markdown))\s[^{}]*?%\}/g,
    includePaths: (name, from, statement) => [
      joinPath(statement.includes("include_relative") ? posix.dirname(from) : includes, name),
    ],
  };
}
