import { posix } from "node:path";
import { at, COMPUTED, type Data, entriesOf, listOf, textOf, textsOf } from "./config/data.js";
import { importedFile } from "./config/javascript.js";
import { componentWithAnchors } from "./markdown/components.js";
import { blank, casedGithubSlug, githubSlug, MDX_IMPORT, maskContainers } from "./markdown/syntax.js";
import { below, isBelow, joinPath, joinRoute, matchGlobs, stemOf } from "./paths.js";
import { addComputedRedirects } from "./site/computed-redirects.js";
import type { Site } from "./site/index.js";
import { entriesIn } from "./site/menus.js";
import { type Rules, type Target, unchecked } from "./types.js";

const KINDS = ["docs", "blog", "pages"] as const;
const PARTIALS = ["**/_*", "**/_*/**"];
const ADDS_NO_PAGES =
  /gtag|analytics|tag-manager|sitemap|ideal-image|pwa|sass|svgr|mermaid|codeblock|zoom|client-redirects|(^|theme-)(classic|common|openapi-docs|redoc)$|search-(algolia|local|typesense)|lunr-search|docsearch|debug$|rsdoctor|css-cascade-layers|tailwind|postcss|plugin-(less|dotenv|hotjar|matomo|plausible|sentry)|posthog/;
/** Matches sidebars that have generated indexes of their own, or that may get them from another file. */
const OTHER_CATEGORIES = /generated-index|require\(|^import (?!type)/m;
const TEXT_DIRECTIVE = /(?<!:):[a-z](?:[\w-]*[a-z\d])?(?![\w:[{-])/gi;
const SETS_SLUG = /\.(slug|id) *=[^=]/;
const DATED = /^(.*?)(\d{4})[-/](\d\d?)[-/](\d\d?)[-/]?(.*?)(?:\/index)?$/;
const CREATE_REDIRECTS = /^([ \t]{0,40})[\w ]{0,40}\bcreateRedirects\b[^(\n]{0,40}\((\w+).*\{\r?$([\s\S]*?)^\1\}/m;
const PREFIXED = /`([\w/.-]+)\$\{(\w+)\}`|["']([\w/.-]+)["'] \+ (\w+)\b(?! \+)/g;
const LITERAL_USE =
  /\b(\w+)(?:\.replace\(\s*["']([^"'\n]*)["'],\s*["']([^"'\n]*)["'],?\s*\)|(?:\.(?:includes|startsWith|endsWith)\(| [!=]==? )["'][^"'\n]*["'])/g;

/** A prefix that looks like a date or a version is kept. */
export const withoutNumber = (name: string): string => name.replace(/^(?!\d+[-_.]\d)\d+\s*[-_.]+\s*(?=[^-_.\s])/, "");

function namesOf(stem: string, matter: Data | undefined, options: unknown): string[] {
  const keepsNumbers = at(options, "numberPrefixParser") === false || matter?.parse_number_prefixes === false;
  return stem.split("/").map(keepsNumbers ? String : withoutNumber);
}

/** In a heading such as `GET /users/:id`, `:id` is a directive, whose name is no part of the text. */
function withoutDirectives({ text, source }: { text: string; source: string }): string {
  const names = new Set(source.replace(/`[^`]*`|\\:/g, " ").match(TEXT_DIRECTIVE));
  return text.replace(TEXT_DIRECTIVE, (name) => (names.has(name) ? "" : name));
}

/** Each returns a file's route below that of its plugin. */
const ROUTES = {
  docs(stem: string, matter: Data | undefined, options: unknown): string {
    const names = stem.split("/");
    const isIndex = ["index", "readme", names.at(-2)?.toLowerCase()].includes(names.at(-1)?.toLowerCase());
    const [name, ...parents] = namesOf(stem, matter, options).reverse();
    const slug = textOf(matter?.slug) ?? (isIndex ? "./" : (textOf(matter?.id) ?? name));
    return slug.startsWith("/") ? slug : joinRoute(...parents.reverse(), slug);
  },
  blog: (stem: string, matter: Data | undefined): string =>
    textOf(matter?.slug) ?? stem.replace(DATED, "$2/$3/$4/$1$5").replace(/\/index$/, ""),
  pages: (stem: string, matter: Data | undefined): string => textOf(matter?.slug) ?? stem.replace(/(^|\/)index$/, "/"),
};

/** Returns the content folder, the folder of its translations and the route of each version of a docs plugin. */
function versionsOf(site: Site, options: unknown, folder: string, root: string): string[][] {
  const id = textOf(at(options, "id")) ?? "default";
  const prefix = joinRoute(site.project, id === "default" ? "/" : `${id}_`).slice(1);
  const released = at(options, "disableVersioning") === true ? [] : textsOf(site.read(`${prefix}versions.json`));
  // A build may fetch the released versions, and then moves the current one to `next`.
  if (site.build.whyMayWrite(`${prefix}versions.json`))
    site.mayPublish(root, "(next|v?\\d[\\d.x]*)(/.*)?", "a version that the build adds");
  const last = textOf(at(options, "lastVersion")) ?? released[0] ?? "current";
  return [...released, "current"].map((version) => {
    const usual = version === last ? "" : version === "current" ? "next" : version;
    const route = site.setting(at(options, "versions", version, "path"), usual);
    const name = `version-${version}`;
    return version === "current" ? [folder, version, route] : [`${prefix}versioned_docs/${name}`, name, route];
  });
}

const sidebarsIn = (site: Site, file: string): unknown[] => entriesOf(site.readMenus(file)).map(([, one]) => one);
/** Whether a category has a generated index that is named after its label. */
const hasGeneratedIndex = (category: unknown): boolean =>
  textOf(at(category, "link", "type")) === "generated-index" && !at(category, "link", "slug");

/** A sidebar names a doc by its id, which is its path without the ending and the number prefixes. */
function addSidebars(site: Site, file: string, folder: string, options: unknown): void {
  const docs = new Map<string, string>();
  for (const { path, matter, isHidden } of site.pages.values()) {
    // A sidebar may name a draft, but not a file that is excluded.
    if (!isBelow(folder, path) || (isHidden && matter?.draft !== true)) continue;
    const [name, ...parents] = namesOf(stemOf(below(folder, path)), matter, options).reverse();
    docs.set([...parents.reverse(), textOf(matter?.id) ?? name].join("/"), path);
  }
  function withId(written: string): Target {
    const id = written.replace(/^version-[^/]*\//, "");
    const path = docs.get(id);
    if (path !== undefined) return { kind: "file", path };
    if (at(options, "numberPrefixParser")) return unchecked("`numberPrefixParser` decides the ids");
    const targets = [".md", ".mdx"].map((ending) => site.atFile(joinPath(folder, id + ending)));
    return targets.find(({ kind }) => kind === "unchecked") ?? { kind: "missing", path: joinPath(folder, id) };
  }
  for (const [entry] of entriesIn(sidebarsIn(site, file), ["type"])) {
    for (const id of [entry, at(entry, "id"), at(entry, "link", "id")]) site.menus.add(id, withId);
    if (textOf(at(entry, "href"))?.startsWith("/")) site.menus.add(at(entry, "href"), site.inMenu);
  }
}

/** Returns the last name in the route of a category's generated index, unless it has none or sets its own slug. */
function generatedIndexOf(site: Site, file: string): string[] {
  const category = site.read(file);
  if (!hasGeneratedIndex(category)) return [];
  return [githubSlug(textOf(at(category, "label")) ?? withoutNumber(posix.basename(posix.dirname(file))))];
}

/** Most such functions only replace one literal in a page's route by another. The conditions for that are not read. */
function addCreatedRedirects(site: Site): void {
  const [, , name, body = ""] = CREATE_REDIRECTS.exec(site.code.join("\n")) ?? [];
  const pairs: string[][] = [];
  const rest = body
    .replace(/^\s*\/\/.*/gm, "")
    .replace(PREFIXED, '$2$4.replace("", "$1$3")')
    .replace(LITERAL_USE, (use, owner, ...groups) => {
      if (groups[1] !== undefined) pairs.push(groups.slice(0, 2));
      return owner === name ? "" : use;
    });
  if (pairs.length === 0 || /["'`]/.test(rest) || rest.split(/\W/).includes(name))
    addComputedRedirects(site, "`createRedirects`", true);
  site.changesPages = true;
  const isOld = (route: string): boolean =>
    pairs.some(([now, old]) => [route, `${route}/`].some((one) => site.served(one.replace(old, now))));
  site.possible.set({ test: isOld }, "`createRedirects`");
}

export function docusaurus(site: Site): Rules {
  const config = site.read();
  site.setBase(at(config, "baseUrl") ?? "/");
  const slash = at(config, "trailingSlash");
  // An entry that is false or null is turned off.
  const entries = ["presets", "plugins", "themes"].flatMap((key) =>
    listOf(at(config, key)).flatMap((entry) => (entry ? [[key, ...listOf(entry)]] : [])),
  );
  const plugins = entries.flatMap(([key, name, options = {}]): [string, unknown][] => {
    // Among the themes, "classic" is short for the theme, which has no content.
    const isClassic = key !== "themes" && /(^|preset-)classic/.test(textOf(name) ?? "");
    if (!isClassic && !at(options, "docs", "path")) return [[textOf(name) ?? "", options]];
    return KINDS.map((kind) => [`content-${kind}`, at(options, kind) ?? {}]);
  });
  if (!plugins.some(([name]) => name.includes("content-"))) {
    // The presets are computed, or there is no config file.
    site.dependOn(config && COMPUTED, "`presets`");
    for (const kind of KINDS) plugins.push([`content-${kind}`, {}]);
  }
  const main = textOf(at(config, "i18n", "defaultLocale"));
  const translations = site.folder(at(config, "i18n", "path"), "i18n");
  const listed = site.files.kind(translations) === "folder" ? [...site.files.entries(translations)] : [];
  const others = [...textsOf(at(config, "i18n", "locales")), ...listed.map(([path]) => posix.basename(path))];
  const statics = textsOf(at(config, "staticDirectories") ?? "static").map((name) => joinPath(site.project, name));

  const theme = at(site.readMenus(site.configPath), "themeConfig");
  for (const [entry] of entriesIn([at(theme, "navbar", "items"), at(theme, "footer", "links")], ["label", "to"]))
    site.menus.add(at(entry, "to"), site.inMenu);

  function addContent(kind: (typeof KINDS)[number], options: unknown, locale: string | undefined, home: string): void {
    const id = textOf(at(options, "id")) ?? "default";
    const folder = site.folder(at(options, "path"), kind === "pages" ? "src/pages" : kind);
    const root = joinRoute(
      home,
      site.setting(at(options, "routeBasePath"), kind === "pages" ? "" : kind, "`routeBasePath`"),
      "/",
    );
    const excluded = listOf(at(options, "exclude") ?? COMPUTED).flatMap((glob) => textOf(glob) ?? PARTIALS);
    const isExcluded = matchGlobs(excluded);
    const included = textsOf(at(options, "include"));
    const isIncluded = included.length > 0 ? matchGlobs(included) : () => true;
    const versions = kind === "docs" ? versionsOf(site, options, folder, root) : [[folder, "", ""]];
    for (const [original, version, path] of versions) {
      const plugin = `docusaurus-plugin-content-${kind}${id === "default" ? "" : `-${id}`}`;
      const translated = joinPath(translations, locale ?? "en", plugin, version);
      const folders = site.files.kind(translated) ? [translated, original] : [original];
      const start = joinRoute(root, path, "/");
      const indexes: string[] = [];
      for (const one of folders) {
        const pages = site.addPages(one, (name, matter, file) => {
          if (/_category_\.\w+$/.test(name)) addCategories(file, start);
          if (/_category_\.(json|ya?ml)$/.test(name) && one === original) indexes.push(...generatedIndexOf(site, file));
          if (!(kind === "pages" ? /\.(mdx?|[jt]sx?)$/ : /\.mdx?$/).test(name)) return undefined;
          const route = joinRoute(start, ROUTES[kind](stemOf(name), matter, options), slash === true ? "/" : "");
          // Docusaurus lists the originals, and takes a translation in the place of each that has one.
          const twin = joinPath(one === original ? translated : original, name);
          const isUnused = one !== original && !site.has(twin) && !site.build.whyMayWrite(twin);
          const isLeftOut = isUnused || (one === original && locale !== main && site.has(twin));
          const isHidden = isLeftOut || isExcluded(name) || !isIncluded(name) || matter?.draft === true;
          return { route: slash === false ? route.replace(/(?<=.)\/$/, "") : route, isHidden, isUnused, home, folders };
        });
        // The router takes a route with or without its last slash.
        for (const page of pages) site.publish(joinRoute(page.route, "/"), page.path, !site.pages.has(page.path));
        if (kind === "blog" && pages.length > 0) site.publish(start);
      }
      if (kind !== "pages") site.mayPublish(start, "(tags|page|archive|authors)(/.*)?");
      if (kind !== "docs") continue;
      const own = textOf(at(options, "sidebarPath"));
      const sidebars =
        version === "current"
          ? (importedFile(site.files, site.configPath, own ?? "sidebars") ?? "")
          : `${original.replace(/docs(\/[^/]*)$/, "sidebars$1")}-sidebars.json`;
      for (const file of site.modulesOf(sidebars)) addCategories(file, start);
      const listed = site.text(sidebars);
      if (listed === "" || listed.includes("autogenerated"))
        for (const slug of indexes) site.publish(joinRoute(start, "category", slug, "/"));
      for (const [entry] of entriesIn(sidebarsIn(site, sidebars), ["type"])) {
        const label = textOf(at(entry, "label"));
        if (label && hasGeneratedIndex(entry)) site.publish(joinRoute(start, "category", githubSlug(label), "/"));
      }
      const isKnown = indexes.length > 0 && !OTHER_CATEGORIES.test(listed) && !at(options, "sidebarItemsGenerator");
      // A repeated label gets a number, and a plugin may write categories.
      const test = (route: string): boolean =>
        route.startsWith(`${start}category/`) && (!isKnown || site.plugins.size > 0 || /-\d+\/?$/.test(route));
      site.possible.set({ test }, "the generator");
      if (locale === main && (own || version !== "current")) addSidebars(site, sidebars, original, options);
    }
  }

  /** A category's generated index may have a slug of its own. */
  function addCategories(file: string, start: string): void {
    for (const [, slug] of site.text(file).matchAll(/\bslug["']?: *["'`]?([^\s"'`,]+)/g))
      site.publish(joinRoute(start, slug, "/"));
  }

  for (const locale of new Set([main, ...others])) {
    const home = locale === main ? site.home : `${site.home}${locale}/`;
    for (const folder of statics) site.copy(folder, home);
    site.mayPublish(home, "search/?|opensearch\\.xml|404\\.html|(assets|__docusaurus)/.*");
    for (const engine of ["algolia", "typesense"])
      for (const path of textsOf(at(config, "themeConfig", engine, "searchPagePath")))
        site.mayPublish(joinRoute(home, path), "/?");
    for (const [name, options] of plugins) {
      const kind = KINDS.find((one) => name.endsWith(`content-${one}`));
      if (kind && options !== false) addContent(kind, options, locale, home);
      else if (!kind && !ADDS_NO_PAGES.test(name))
        site.plugins.add(name ? `the plugin ${name}` : "a plugin of the site's own");
      const base = !kind && textOf(at(options, "routeBasePath"));
      if (base && /\w/.test(base)) site.mayPublish(joinRoute(home, base), "(/.*)?", `the plugin ${name}`);
      if (!name.includes("client-redirects")) continue;
      const redirects = listOf(at(options, "redirects"));
      for (const from of redirects.flatMap((one) => textsOf(at(one, "from")))) site.publish(joinRoute(home, from, "/"));
      if (at(options, "fromExtensions")) site.mayPublish(home, ".*\\.html?");
      if (at(options, "createRedirects")) addCreatedRedirects(site);
      if (redirects.some((one) => listOf(at(one, "from")).includes(COMPUTED)))
        addComputedRedirects(site, "`redirects`");
    }
  }
  if (at(config, "markdown", "parseFrontMatter") && site.codeHas(SETS_SLUG))
    site.dependOn(COMPUTED, "`parseFrontMatter`");
  const format = at(config, "markdown", "format");
  // Version 2 has MDX 1, which takes any Markdown.
  const hasOldMdx = /"@docusaurus\/core": *"\D*2\./.test(site.text(joinPath(site.project, "package.json")));
  const slug = at(config, "markdown", "anchors", "maintainCase") === true ? casedGithubSlug : githubSlug;
  const component = componentWithAnchors(site);
  const inProject = (path: string): string => joinPath(site.project, path.replace(/^@site\//, ""));
  return {
    resolve({ path, tag, embedded, file }, page) {
      const { home = site.home, folders = [] } = page;
      const isRooted = path.startsWith("/");
      const url = isRooted && !`${path}/`.startsWith(home) ? home + path : path;
      if (tag === "{useBaseUrl") return site.atRoute(isRooted ? url : home + path, page);
      // An element is left alone, apart from <Link>.
      if (tag) return site.atRoute(tag === "link" ? url : path, page);
      if (!embedded && !/\.(?!html$)\w+$/.test(path)) return site.atRoute(url, page);
      // A translation may link to a file that has none.
      const own = folders.find((folder) => isBelow(folder, file));
      const twins =
        own === undefined ? [] : folders.filter((one) => one !== own).map((one) => joinPath(one, below(own, file)));
      const beside = path.startsWith("@site/")
        ? [inProject(path)]
        : [file, ...twins].map((one) => joinPath(one, "..", path));
      if (/\.mdx?$/.test(path)) {
        const fromRoots = /^\.\.?\//.test(path) ? [] : [...folders, site.project].map((one) => joinPath(one, path));
        const target = site.atFile(...(isRooted ? [] : beside), ...fromRoots);
        return target.kind === "file" ? target : (site.served(url) ?? target);
      }
      const asset = site.atFile(...(isRooted ? [...statics, "static"].map((one) => joinPath(one, path)) : beside));
      return embedded || asset.kind === "file" ? asset : site.atRoute(url, page);
    },
    // Version 2 has no directives in text.
    slugs: [(heading) => slug(hasOldMdx ? heading.text : withoutDirectives(heading)), ({ text }) => slug(text)],
    anchors: (text) => Array.from(text.matchAll(/^#.*<!-- *#(\S+)(?: .*)?-->[ \t]*\r?$/gm), ([, id]) => id),
    hasNoTitleId: true,
    adders: (text) => [component(text)],
    isMdx: (path, matter) => {
      const chosen = at(matter, "mdx", "format") ?? format;
      return !hasOldMdx && chosen !== "md" && (chosen !== "detect" || path.endsWith(".mdx"));
    },
    mask: (text) =>
      maskContainers(text).replace(
        /^(`{3,})mdx-code-block\r?\n(.*?)^\1/gms,
        (all, fence: string, body: string) => blank(all.slice(0, -body.length - fence.length)) + body + blank(fence),
      ),
    links: /[{:] ?(?<own>useBaseUrl)\(\s*["'](?<url>[^"'\n]+)["'],?\s*\)(?=\s*[},])/dg,
    include: MDX_IMPORT,
    includePaths: (name, from) => [name.startsWith("@site/") ? inProject(name) : joinPath(from, "..", name)],
  };
}
