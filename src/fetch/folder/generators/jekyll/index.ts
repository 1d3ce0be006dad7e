import { posix } from "node:path";
import { MARKDOWN_FILE } from "../../../../options/folders.js";
import { memoized } from "../../../../util/collections.js";
import { at, textOf, textsOf } from "../data.js";
import { below, isBelow, joinPath, joinRoute } from "../paths.js";
import type { Site } from "../site.js";
import { blank, githubSlug, idsOfMarkdownElements, maskHtmlBlocks, maskMarkdownElements, maskTag } from "../syntax.js";
import { templateRules } from "../templates.js";
import { type Page, type Rules, type Target, unchecked } from "../types.js";
import { assignmentsIn, BASE, definitionsIn, evaluate, originsIn, render, Templates } from "./liquid.js";
import { publishPages } from "./pages.js";
import { isSeen } from "./relative-links.js";

/** GitHub Pages always loads these. */
const DEFAULT_PLUGIN = /^(relative-links|optional-front-matter|readme-index|default-layout)$/;
/** These add no pages, or only the feeds, numbered pages, styles and redirects that are allowed for. */
const ADDS_NO_PAGES =
  /^(webrick|wdm|tzinfo.*|kramdown.*|rouge|html-proofer|jemoji|github-pages|jekyll-(seo-tag|sitemap|feed|paginate|mentions|avatar|gist|octicons|redirect-from|relative-links|include-cache|remote-theme|github-metadata|optional-front-matter|readme-index|titles-from-headings|default-layout|toc|last-modified-at|theme-.*|sass-converter|coffeescript|commonmark.*|email-protect|minifier|katex|postcss|tailwindcss|target-blank))$/;
const LINK_TAG = /^\/?\{%-?\s*(link|post_url)\s+([^{}]*?)\s*-?%\}/;
/** A converter or a hook that has both patterns of a row writes ids of its own. */
const WRITES_IDS = [
  [/Converter/, /slug/],
  [/:(pre_render|post_convert|post_render)/, /slug|\bid\W{0,3}=[^=]/i],
];
const DEFINED_IN_LOOP: Target = { kind: "outside", cause: "a loop defines the reference as a URL of another site" };
const MAY_BE_DEFINED = unchecked("an include or a loop may define the reference");
/** This stands for the URL of each page in a loop. They are all there, so only what comes before it can be wrong. */
const ANY_PAGE = "/\x01";
const MAX_ASSIGNMENT_DEPTH = 4;

/** Kramdown's own parser makes an anchor of a heading's source, and keeps only ASCII. */
const kramdownSlug = (source: string): string =>
  source
    .replace(/\n[-=]+\s*$|\s+#*\s*$/, "")
    .replace(/^[^a-z]+|[^a-z\d -]/gi, "")
    .replaceAll(" ", "-")
    .toLowerCase() || "section";

/** Returns the texts that a key has at any depth. An alias of YAML may repeat a value, or hold itself. */
function valuesAt(data: unknown, key: string): string[] {
  const all = new Set([data]);
  for (const one of all) if (typeof one === "object") for (const child of Object.values(one ?? {})) all.add(child);
  return [...all].flatMap((one) => textOf(at(one, key)) || []);
}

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
  const assignments = memoized((path) => assignmentsIn(site.text(path)));
  const origins = memoized((path) => originsIn(site.text(path)));
  const dataAt = memoized((stem) =>
    site.read(["yml", "yaml", "json"].map((ending) => `${stem}.${ending}`).find((path) => site.has(path)) ?? stem),
  );

  function layoutsOf(path: string): string[] {
    const entry = entries.get(path);
    const named = textsOf(entry?.value("layout"));
    const usual = ["home", entry?.type.replace(/s$/, "") ?? "", "default"].slice(
      site.pages.get(path)?.route === site.home ? 0 : 1,
    );
    return named.length === 0 && entry && uses("default-layout") ? usual : named;
  }

  /** Returns one value that stands for all that a key has in the items of a loop, if their verdicts are the same. */
  const loopValue = memoized((expression): string | undefined => {
    const [origin, key] = expression.split(" ");
    const [, name, file] = origin.split(".");
    if (name === "github") return "https://github.com/{{}}";
    const isPages =
      /^(posts|(html_)?pages|categories|tags)$/.test(name) || at(config, "collections", name, "output") === true;
    if (name !== "data" || !file) return isPages && key === "url" ? ANY_PAGE : undefined;
    const urls = valuesAt(dataAt(joinPath(data, file)), key);
    return urls.every((url) => /^https?:\/\/[\w.-]+/.test(url))
      ? urls[0]?.replace(/(?<=\/\/[\w.-]+)(\/.*)?$/, "/{{}}")
      : undefined;
  });

  function variableOf(name: string, page: Page, depth = 0): string | undefined {
    const [owner, key, ...keys] = name.split(".");
    if (name === "site.baseurl" || name === "site.github.url") return BASE;
    if (name === "site.url") return "";
    if (name === "site.github.repository_url")
      return textOf(at(config, "repository"))?.replace(/^/, "https://github.com/");
    if (name === "page.url") return page.route.slice(site.home.length - 1);
    if (owner === "page" && key) return textOf(at(entries.get(page.path)?.value(key), ...keys));
    if (owner === "site" && key === "data") {
      const values = keys.map((_, end) =>
        at(dataAt(joinPath(data, ...keys.slice(0, end + 1))), ...keys.slice(end + 1)),
      );
      return values.map(textOf).find((value) => value !== undefined);
    }
    if (owner === "site" && key) return textOf(at(config, key, ...keys));
    const origin = origins(page.path).get(owner);
    const inLoop = origin && key && loopValue(`${origin} ${keys.at(-1) ?? key}`);
    if (inLoop) return inLoop;
    const expression = depth < MAX_ASSIGNMENT_DEPTH ? assignments(page.path).get(name) : undefined;
    return expression && evaluate(expression, (one) => variableOf(one, page, depth + 1));
  }

  const converter = site.hooks.find((path) => WRITES_IDS.some((all) => all.every((one) => one.test(site.text(path)))));
  const templated = templateRules(templates, layoutsOf, (path) => entries.has(path), "a Liquid tag");

  /** Matches the labels that a loop in any page or include defines as URLs of other sites. */
  const externalLabels = memoized<RegExp, void>(() => {
    const texts = [...new Set([...site.pages.keys(), ...site.walk(templates.includes)])].map((path) => site.text(path));
    const isExternal = (url: string): boolean =>
      /^https?:/.test(render(url, (name) => variableOf(name, site.menuPage)));
    const labels = texts.flatMap(definitionsIn).flatMap(({ label, url }) => (isExternal(url) ? label : []));
    return new RegExp(`^(?:${[...new Set(labels)].join("|")})$`, "i");
  });

  return {
    ...templated,
    reference(written) {
      const [, text, label] = /^\[(.*)\]\[(.*)\]$/s.exec(written) ?? [];
      return externalLabels().test((label || text).replace(/\s+/g, " ")) ? DEFINED_IN_LOOP : MAY_BE_DEFINED;
    },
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
        (entries.get(page.path)?.type === "pages" || at(config, "relative_links", "collections") === true) &&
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
          .replace(/\{\{[^{}]*\}\}|\{%[^{}]*%\}/g, maskTag),
      ),
    autolinks: isKramdown ? /$^/ : undefined,
    hasLooseDefinitions: true,
    expand(text, page) {
      const written = render(text, (name) => variableOf(name, page));
      const hasBase = written.startsWith(BASE);
      const rest = written.slice(hasBase ? 1 : 0);
      const url = rest === ANY_PAGE ? page.route.slice(site.home.length - 1) : rest;
      if (url.includes(BASE) || url.includes(ANY_PAGE[1])) return undefined;
      const [tag, name, path] = LINK_TAG.exec(url) ?? [];
      if (tag) return { url: path + url.slice(tag.length), tag: `{${name}` };
      const isHome = url === "" || (hasBase && /^[#?]/.test(url));
      return { url: isHome ? `/${url}` : url, tag: hasBase ? "{base" : "a" };
    },
    include: /\{%-?\s*include(?:_relative)?\s+(?<name>[^\s{}%]+\.(?:md|markdown))\s[^{}]*?%\}/g,
    includePaths: (name, from, statement) => [
      joinPath(statement.includes("include_relative") ? posix.dirname(from) : templates.includes, name),
    ],
  };
}
