import { posix } from "node:path";
import { addTo } from "../../../util/collections.js";
import { at, type Data, entriesOf, isData, listOf, textOf, textsOf } from "./data.js";
import { below, escapeRegExp, isBelow, joinPath, joinRoute, type Site, stemOf, UNCHECKED } from "./site.js";
import { blank, githubSlug, idsIn, maskTag, termsIn } from "./syntax.js";
import type { Page, Rules, Target } from "./types.js";

const CONTENT_FILE = /\.(md|markdown|mdown|html?|adoc|org|rst|pdc)$/;
const REF = /^\{\{[<%]\s*(?:rel)?ref\s+(?:path=)?["`]?([^"`\s]*)["`]?\s*[>%]\}\}(.*)$/;
const CODE_SHORTCODE =
  /\{\{<\s*(highlight|code[\w-]*|mermaid|katex|comment)\b[^{}]*?(?<!\/)>\}\}(?:(?!\{\{<\s*\1\b).)*?\{\{<\s*\/\s*\1\s*>\}\}/gs;
/** These shortcodes, of Hugo and of the usual themes, write no anchor of their own. */
const PLAIN_SHORTCODE =
  /^((rel)?ref|figure|highlight|youtube|vimeo|param|alert|note|notice|hint|callout|warning|caution|details)$/;
const PARAM = /\{\{[<%]\s*param\s+"?([\w.-]+)"?\s*[>%]\}\}/g;

/** Makes a path as Hugo does: spaces become hyphens, and most punctuation is dropped. */
const urlize = (text: string): string =>
  text
    .trim()
    .replace(/[^\p{L}\p{N}\p{M}\s%./\\_#+~@-]/gu, "")
    .replace(/-?\s[\s-]*/g, "-");

/** Merges the root config with the files of `config/_default`, which hold one key each. */
function readConfig(site: Site): Data {
  const config: Record<string, unknown> = {};
  const isRoot = (path: string): boolean => /(^|\/)(hugo|config)\.\w+$/.test(path);
  const folder = [...site.walk(joinPath(site.project, "config/_default"))].filter((path) =>
    /\.(toml|ya?ml|json)$/.test(path),
  );
  for (const path of new Set([site.configPath, ...folder])) {
    const [[key, language], data] = [stemOf(posix.basename(path)).split("."), site.read(path)];
    site.setting(data, "");
    if (isRoot(path)) Object.assign(config, isData(data) && data);
    else if (language === undefined) config[key] = { ...Object(config[key]), ...Object(at(data, key) ?? data) };
    else if (key === "languages") config.languages = { ...Object(config.languages), [language]: data };
  }
  return config;
}

export function hugo(site: Site): Rules {
  const config = readConfig(site);
  const url = textOf(at(config, "baseURL"));
  if (url?.includes("//")) site.setBase(url);
  const main = (textOf(at(config, "defaultContentLanguage")) ?? "en").toLowerCase();
  const languages = new Map(entriesOf(at(config, "languages")).map(([name, value]) => [name.toLowerCase(), value]));
  const homeOf = (language: string): string =>
    language === main && at(config, "defaultContentLanguageInSubdir") !== true ? site.home : `${site.home}${language}/`;
  const mounts = listOf(at(config, "module", "mounts"));
  /** Returns the folders that are mounted below one of Hugo's own, or else the folders that the settings name. */
  const mounted = (
    name: string,
    usual: [unknown, string?][],
  ): { folder: string; prefix: string; language?: string }[] => {
    const found = mounts.filter((mount) => isBelow(name, textOf(at(mount, "target")) ?? ""));
    if (found.length === 0)
      return usual.map(([value, language]) => ({ folder: site.folder(value, name), prefix: "", language }));
    return found.flatMap((mount) => {
      const [folder, prefix] = [site.folder(at(mount, "source"), name), below(name, String(at(mount, "target")))];
      const listed = textsOf(at(mount, "lang") ?? at(mount, "sites", "matrix", "languages") ?? main);
      return listed.map((language) => ({ folder, prefix, language: language.toLowerCase() }));
    });
  };
  const own = [...languages].flatMap(([name, value]): [unknown, string][] =>
    at(value, "contentDir") ? [[at(value, "contentDir"), name]] : [],
  );
  const contents = mounted(
    "content",
    own.some(([, name]) => name === main) ? own : [...own, [at(config, "contentDir")]],
  );
  const themes = [
    ...textsOf(at(config, "theme")),
    ...listOf(at(config, "module", "imports")).flatMap((one) => textsOf(at(one, "path"))),
  ];
  // A theme has its sample site inside it.
  const themeFolders = /(^|\/)exampleSite$/.test(site.project)
    ? [joinPath(site.project, "..")]
    : themes.map((name) => joinPath(site.folder(at(config, "themesDir"), "themes"), name));
  const layouts = [site.project, ...themeFolders].map((folder) => [...site.walk(joinPath(folder, "layouts"))]);
  const templates = layouts.flat();
  const lacksTheme = layouts.slice(1).some((files) => files.length === 0);
  const keepsCase = at(config, "disablePathToLower") === true;
  /** The pages by language and by their lower-case path below `content`, and by their names alone. */
  const byPath = new Map<string, Target>();
  const byName = new Map<string, Target[]>();
  const places = new Map<string, { language: string; folder: string }>();

  function permalinkOf(names: string[], matter: Data | undefined, isSection: boolean, language: string): string {
    const permalinks = at(languages.get(language), "permalinks") ?? at(config, "permalinks");
    const [name = "", slug] = [names.at(-1), textOf(at(matter, "slug"))];
    const folders = isSection ? names : names.slice(0, -1);
    const section = folders[0] ?? "/";
    const pattern = textOf(
      at(permalinks, isSection ? "section" : "page", section) ?? (isSection ? undefined : at(permalinks, section)),
    );
    if (Array.isArray(permalinks)) site.uncertainty ??= "`permalinks` is a list";
    if (pattern === undefined) return joinRoute(...folders, isSection ? "" : (slug ?? name));
    const [year, month, day] = (textOf(at(matter, "date")) ?? name).match(/^(\d{4})-(\d\d)-(\d\d)/)?.slice(1) ?? [];
    const title = textOf(at(matter, "title"))?.replaceAll("/", "-") ?? name;
    const values = { year, month, day, section, sections: folders.join("/"), title, slug: slug ?? title };
    return pattern.replace(/:(\w+)(\[.*?\])?/g, (token, key: string, slice) => {
      const value = /^(slugor)?(filename|contentbasename)$/.test(key)
        ? (key.startsWith("slug") && slug) || name
        : textOf(at(values, key));
      return value === undefined || slice ? token : value;
    });
  }

  for (const { folder, prefix, language: ofFolder } of contents) {
    // A single file may be mounted.
    for (const name of site.has(folder) ? [prefix, prefix.toLowerCase().replace(/(\/?_?index)?\.\w+$/, "")] : [])
      site.mayPublish(joinRoute(homeOf(ofFolder ?? main), name), "/?");
    const isBundle = (path: string): boolean =>
      ["", ...languages.keys()].some((one) => site.has(joinPath(path, `index${one && `.${one}`}.md`)));
    const inBundle = (path: string): boolean =>
      path.length > folder.length && (isBundle(path) || inBundle(joinPath(path, "..")));
    const pages = site.addPages(folder, (name, matter, path) => {
      // A content adapter adds pages beside those that are there.
      if (name.endsWith("_content.gotmpl")) {
        const beside = [...site.files.entries(joinPath(path, ".."))].map(([one]) => escapeRegExp(posix.basename(one)));
        site.mayPublish(joinRoute(homeOf(ofFolder ?? main), prefix, name, "../"), `(?!(${beside.join("|")})/).*`);
      }
      if (!CONTENT_FILE.test(name)) return undefined;
      const suffix = posix.extname(stemOf(name)).slice(1).toLowerCase();
      const language = languages.has(suffix) ? suffix : (ofFolder ?? main);
      const stem = joinPath(prefix, languages.has(suffix) ? stemOf(stemOf(name)) : stemOf(name));
      const names = stem
        .replace(/(^|\/)_?index$/, "")
        .split("/")
        .filter(Boolean);
      const isSection = /(^|\/)_index$|^index$/.test(stem);
      const home = homeOf(language);
      const permalink = permalinkOf(names, matter, isSection, language);
      // Only the build knows the value of a token that is left.
      if (/\/:\w/.test(permalink) && site.has(path)) site.mayMatch(joinRoute(home, permalink.toLowerCase()));
      const made = urlize(permalink);
      const given = textOf(at(matter, "url"));
      const isUgly = at(config, "uglyURLs") === true && !isSection;
      const plain = given
        ? joinRoute(given[0] === "/" ? site.home : home, given)
        : joinRoute(home, keepsCase ? made : made.toLowerCase());
      const route = /\.html?$/.test(plain)
        ? plain
        : isUgly && !given
          ? plain.replace(/\/?$/, ".html")
          : joinRoute(plain, "/");
      const render = at(matter, "build", "render") ?? at(matter, "_build", "render");
      const isResource = !/(^|\/)index$/.test(stem) && inBundle(joinPath(path, ".."));
      const isDraft = at(matter, "draft") === true && at(config, "buildDrafts") !== true;
      const isHidden =
        isResource || isDraft || at(matter, "headless") === true || render === "never" || render === false;
      if (!places.has(path)) places.set(path, { language, folder: joinPath(stem, "..") });
      if (isHidden || !site.has(path)) return { route, home, isHidden };
      const target = { kind: "file", path, isOpaque: !/\.(md|markdown|mdown)$/.test(name) } as const;
      byPath.set(`${language}/${names.join("/")}`.toLowerCase(), target);
      addTo(byName, `${language}/${names.at(-1)}`.toLowerCase(), target);
      // A folder at the top is a section even without an _index.md.
      if (names.length > 1 && !byPath.has(`${language}/${names[0]}`.toLowerCase()))
        byPath.set(`${language}/${names[0]}`.toLowerCase(), { kind: "file", path: site.configPath, isOpaque: true });
      return { route, home };
    });
    for (const { path, route, matter, home = "" } of pages) {
      // The files of a bundle are published beside its page.
      if (/(^|\/)_?index\.[^/]*$/.test(path))
        site.copy(joinPath(path, ".."), route.replace(/\.html$/, "/"), (name) => !CONTENT_FILE.test(name));
      for (const alias of textsOf(at(matter, "aliases")))
        for (const start of alias[0] === "/" ? [site.home, home] : [joinRoute(route, "..")])
          site.publish(joinRoute(start, alias, alias.endsWith(".html") ? "" : "/"));
    }
    site.copy(folder, joinRoute(homeOf(ofFolder ?? main), prefix, "/"), (name) => !CONTENT_FILE.test(name));
  }
  // The folder of a language that is switched off is still written for the site.
  site.addPages(joinPath(site.project, "content"), () => ({ route: site.home, isHidden: true }));
  for (const key of byPath.keys()) {
    const [language, section, more] = key.split("/");
    if (more === undefined && at(byPath.get(key), "path") === site.configPath)
      site.publish(joinRoute(homeOf(language), urlize(section), "/"));
  }
  const statics = mounted(
    "static",
    listOf(at(config, "staticDir") ?? "static").map((name) => [name]),
  );
  for (const { folder, prefix } of statics) site.copy(folder, joinRoute(site.home, prefix, "/"));
  for (const folder of themeFolders)
    site.copy(joinPath(folder, "static"), site.home, (name) => site.has(joinPath(folder, "static", name)));
  const taxonomies = at(config, "taxonomies")
    ? entriesOf(at(config, "taxonomies")).flatMap(([, name]) => textsOf(name))
    : ["tags", "categories"];
  site.publish(site.home);
  for (const language of [main, ...languages.keys()]) {
    site.publish(homeOf(language));
    site.publish(`${site.home}${language}/`);
    for (const name of taxonomies) site.mayPublish(homeOf(language) + name, "(/.*)?");
  }
  site.mayPublish(site.home, "(.*/)?(page/\\d+/?|404\\.html|_print/.*|index\\.\\w+(?<!html|md))");
  if (lacksTheme) site.plugins.add("a theme that is not checked out");
  const hasHook = (name: string): boolean => templates.some((path) => path.includes(`_markup/render-${name}.`));
  const hooks = at(config, "markup", "goldmark", "renderHooks");
  const embeddedHook = (name: string): string =>
    String(at(hooks, name, "useEmbedded") ?? at(hooks, name, "enableDefault") ?? "auto");
  const templateIds = templates.flatMap((path) => idsIn(site.text(path)));
  const hasTermIds = at(config, "markup", "goldmark", "parser", "autoDefinitionTermID") === true;
  const isCustom = { link: hasHook("link"), image: hasHook("image") };

  /** Finds a page as `ref` does: from the page's folder, then from the content's root, and then by its name alone. */
  function getPage(path: string, page: Page): Target | undefined {
    const { language, folder } = places.get(page.path) ?? { language: main, folder: "" };
    const suffix = posix.extname(stemOf(path)).slice(1);
    const stem =
      CONTENT_FILE.test(path) && languages.has(suffix) ? stemOf(stemOf(path)) : path.replace(CONTENT_FILE, "");
    const keyOf = (from: string): string =>
      `${language}/${joinPath(from, stem).replace(/(^|\/)_?index$/, "")}`.toLowerCase();
    const starts =
      path[0] === "/" ? [""] : [folder, ...(/(^|\/)index\./.test(page.path) ? [joinPath(folder, "..")] : []), ""];
    if (keyOf("") === `${language}/` && path[0] === "/") return site.served(homeOf(language));
    const named = byName.get(`${language}/${posix.basename(keyOf(""))}`) ?? [];
    const ends = /^\.|^\/.*\/./.test(path)
      ? []
      : named.filter((one) => String(at(one, "path")).toLowerCase().includes(joinPath(stem).toLowerCase()));
    return starts.map((from) => byPath.get(keyOf(from))).find(Boolean) ?? (ends.length > 1 ? UNCHECKED : ends[0]);
  }

  /** A parameter is the page's own, or cascades from a section above it, or is the site's. */
  function paramOf(keys: string[], { path, matter }: Page): string | undefined {
    const above = Array.from(path.matchAll(/\//g), ({ index }) => site.pages.get(`${path.slice(0, index)}/_index.md`));
    const cascades = above.reverse().flatMap((section) => listOf(at(section?.matter, "cascade")));
    const language = languages.get(places.get(path)?.language ?? main);
    const holders = [
      ...[matter, ...cascades].flatMap((one) => [one, at(one, "params")]),
      at(language, "params"),
      at(config, "params"),
    ];
    return holders.map((one) => textOf(at(one, ...keys))).find((value) => value !== undefined);
  }

  /** Whether a shortcode's template may write an anchor. */
  function writesAnchors(name: string): boolean {
    const template = templates.find((path) => stemOf(path).endsWith(`shortcodes/${name}`));
    return template
      ? /\bid=|<h\d|^#|partial|Content|RenderShortcodes|readFile/m.test(site.text(template))
      : !PLAIN_SHORTCODE.test(name);
  }

  return {
    resolve({ path, tag, embedded }, page) {
      const asFile = (ending = ""): Target => {
        const target = site.atFile(
          joinPath(path[0] === "/" ? (page.folders?.[0] ?? "") : posix.dirname(page.path), path) + ending,
        );
        return target.kind === "file" ? UNCHECKED : target;
      };
      if (tag === "{ref") return getPage(path, page) ?? (site.uncertainty ? UNCHECKED : asFile());
      const isCanonified =
        path[0] === "/" && (at(config, "canonifyURLs") === true || at(config, "relativeURLs") === true);
      const asUrl = site.atRoute(isCanonified ? site.home + path : path, page);
      if (asUrl.kind === "file" || (tag && tag !== "{figure")) return asUrl;
      const mayBeWritten = (): boolean => asFile(CONTENT_FILE.test(path) ? "" : ".md").kind === "unchecked";
      // A render hook looks for a page or a resource. Hugo has one built in, which newer versions use for a site in several languages.
      const kind = embedded ? "image" : "link";
      const resources = [posix.dirname(page.path), ...["assets", "static"].map((name) => joinPath(site.project, name))];
      const resource = resources
        .map((folder) => joinPath(folder, path))
        .find((file) => site.has(file) && !CONTENT_FILE.test(file));
      const found = resource ? site.atFile(resource) : getPage(path, page);
      if (isCustom[kind] || /always|fallback|true/.test(embeddedHook(kind)))
        return found ?? ((isCustom[kind] && !/[/.]/.test(path)) || mayBeWritten() ? UNCHECKED : asUrl);
      return found && (tag || lacksTheme || (languages.size > 1 && embeddedHook(kind) === "auto")) ? UNCHECKED : asUrl;
    },
    // Older versions take a heading's source, with the URLs of its links.
    slugs:
      textOf(
        at(config, "markup", "goldmark", "parser", "autoHeadingIDType") ??
          at(config, "markup", "goldmark", "parser", "autoIDType") ??
          "github",
      ) === "github"
        ? [
            ({ text }) => githubSlug(text.trim()),
            ({ source }) => githubSlug(source.replace(/^#+|(?<= )#+$|\{[^{}]*\}$/g, "").trim()),
          ]
        : [],
    anchors: (text) => [...templateIds, ...(hasTermIds ? termsIn(text).map(githubSlug) : [])],
    // A page without headings gets its content from its template.
    addsAnchors: (text) =>
      [...new Set(Array.from(text.matchAll(/\{\{[<%]\s*(\w[\w/-]*)/g), ([, name]) => name))].some(writesAnchors) ||
      !/^#|^[-=]{4,}/m.test(text) ||
      (hasTermIds && /^: /m.test(text)),
    mask: (text) => text.replace(CODE_SHORTCODE, blank).replace(/\{\{[<%](?:(?!\{\{).)*?[>%]\}\}/gs, maskTag),
    links:
      /(?:\{\{[<%]\s*(?<tag>[\w/-]+)\s[^{}]*?\b(?:src|href|link|url)="(?=[^"{]+")|(?=\{\{[<%]\s*(?:rel)?ref\s))(?<url>\{\{[^{}]*\}\}|[^"{]+)/dg,
    expand(text, page) {
      const written = text.replace(PARAM, (tag, name: string) => paramOf(name.split("."), page) ?? tag);
      if (!written.includes("{{")) return { url: written };
      const [, path, rest] = REF.exec(written) ?? [];
      return path !== undefined && /^\/?(#|$)/.test(rest)
        ? { url: path + rest.replace("/", ""), tag: "{ref" }
        : undefined;
    },
  };
}
