import { MARKDOWN_FILE } from "../../../options/folders.js";
import { memoized } from "../../../util/collections.js";
import { lazyRequire } from "../../../util/lazy-require.js";
import { at, COMPUTED, entriesOf, listOf, textOf, textsOf } from "./config/data.js";
import { CALLEE } from "./config/javascript.js";
import { componentWithAnchors } from "./markdown/components.js";
import { githubSlug, MDX_IMPORT, maskContainers } from "./markdown/syntax.js";
import { bareOf, below, joinPath, joinRoute, stemOf } from "./paths.js";
import { addComputedRedirects } from "./site/computed-redirects.js";
import type { Site } from "./site/index.js";
import { entriesIn } from "./site/menus.js";
import { type Page, REWRITTEN, type Rules, type Target, unchecked } from "./types.js";

const jsonc = lazyRequire<typeof import("jsonc-parser")>("jsonc-parser");

const STARLIGHT = "@astrojs/starlight";
const ROOTED_LINK = /(?<=\]\()\/(?!\/)[^\s()#]*/g;
const EITHER_SPELLING = unchecked("`trailingSlash` does not say whether the URL of the page ends in a slash");
const MIN_HABIT = 5;
const CONTENT_CONFIGS = ["ts", "mts", "js", "mjs"].flatMap((end) => [`content.config.${end}`, `content/config.${end}`]);
const OWN_LOADER = /\bdocs(:| =) defineCollection\(\{\s*loader: (?!docsLoader\()/;
/** The plugin starlight-heading-badges leaves a badge out of the anchor. */
const BADGE = / ?:badge\[[^[\]]*\] ?/g;
const ADDS_NO_PAGES =
  /^@astrojs\/|links-validator|image-zoom|expressive-code|mermaid|theme|sidebar|astro-icon|scroll-to-top|heading-badges|github-alerts|compress|llms-?txt|fullview|docsearch|astro-d2|auto-import|robots|favicons/;

/** Returns the pages that the plugin starlight-openapi makes of a schema's operations, with the overview. */
function operationsIn(schema: unknown): string[] {
  const operations = entriesOf(at(schema, "paths")).flatMap(([, item]) => entriesOf(item));
  const ids = operations.flatMap(([, one]) => textsOf(at(one, "operationId")));
  return ["", ...ids.map((id) => `operations/${githubSlug(id)}`)];
}

export function starlight(site: Site): Rules {
  const config = site.read();
  site.hasLooseMatter = true;
  const integrations = listOf(at(config, "integrations"));
  const options = integrations.find((one) => at(one, CALLEE) === STARLIGHT) ?? (config === undefined ? {} : COMPUTED);
  const plugins = [...integrations, ...listOf(at(options, "plugins"))].map((one) => textOf(at(one, CALLEE)) ?? "");
  for (const name of plugins)
    if (!ADDS_NO_PAGES.test(name)) site.plugins.add(name ? `the plugin ${name}` : "a plugin of the site's own");
  const base = at(config, "base");
  site.setBase(base ?? "/");
  const source = site.folder(at(config, "srcDir"), "src");
  const docs = joinPath(source, "content/docs");
  const isFolder = at(config, "build", "format") !== "file";
  const ending = isFolder ? "/" : ".html";
  const vercel = site.read(joinPath(site.project, "vercel.json"));
  const dropsSlash = at(config, "trailingSlash") === "never" || at(vercel, "trailingSlash") === false;
  const routeOf = (stem: string): string => {
    const path = stem.replace(/(^|\/)index$|\/$/, "");
    return joinRoute(site.home, path && path + ending);
  };
  // A loader of the project's own may make the routes in any way.
  const collections = CONTENT_CONFIGS.map((name) => site.text(joinPath(source, name))).join("");
  if (/generateId/.test(collections)) site.uncertainty ??= "`generateId` makes the routes";
  if (OWN_LOADER.test(collections)) site.plugins.add("the loader of the docs");
  const pages = site.addPages(docs, (name, matter) => {
    if (!/\.(mdx?|mdoc|markdown)$/.test(name)) return undefined;
    const slug = textOf(matter?.slug) ?? stemOf(name).split("/").map(githubSlug).join("/");
    return { route: routeOf(slug), isHidden: matter?.draft === true || /(^|\/)_[^/]*$/.test(name) };
  });
  // A page that has no translation is published in each language.
  const listed = at(options, "locales");
  const folders =
    listed === COMPUTED ? pages.map(({ path }) => /^[a-z]{2}(-\w+)?(?=\/)/.exec(below(docs, path))?.[0]) : [];
  const locales = new Set([...entriesOf(listed).map(([name]) => name), ...folders.flatMap((name) => name ?? [])]);
  const main = textOf(at(options, "defaultLocale")) ?? "root";
  locales.delete("root");
  for (const { route, path } of pages) {
    const [first, ...rest] = route.slice(site.home.length).split("/");
    if (locales.has(main) ? first !== main : locales.has(first)) continue;
    const names = locales.has(main) ? rest : [first, ...rest];
    for (const locale of locales)
      site.publish(joinRoute(site.home, locale, names.join("/") || "/"), path, !site.pages.has(path));
  }
  site.addPages(joinPath(source, "pages"), (name) => {
    if (/(^|\/)_/.test(name)) return undefined;
    const route = /\.[jt]s$/.test(name) ? site.home + stemOf(name) : routeOf(stemOf(name));
    // A page for every route is no sign that a missing one among the docs works.
    if (/^\[\.\.\.\w+\](\/index)?\.astro$/.test(name)) site.plugins.add(`the dynamic page ${name}`);
    else if (name.includes("[")) site.mayMatch(route);
    return { route };
  });
  site.copy(site.folder(at(config, "publicDir"), "public"));
  const redirects = at(config, "redirects");
  if (redirects === COMPUTED) addComputedRedirects(site, "`redirects`");
  for (const [from] of entriesOf(redirects)) {
    if (from === String(COMPUTED) || from === CALLEE) addComputedRedirects(site, "`redirects`");
    else if (from.includes("[")) site.mayMatch(joinRoute(site.home, from));
    else site.publish(joinRoute(site.home, from, "/"));
  }
  site.mayPublish(site.home, "404(/|\\.html)?|(_astro|pagefind)/.*");
  if (plugins.includes("starlight-blog"))
    site.mayPublish(site.home, "([\\w-]+/)?blog/?((tags|authors)/.*|\\d+/?)?", "the plugin starlight-blog");
  const code = site.text(site.configPath);
  for (const [entry] of code.includes("starlight-openapi") ? code.matchAll(/\{[^{}]*/g) : []) {
    const [start, schema] = [/\bbase:\s*["']([^"']+)/, /\bschema:\s*["']([^"']+)/].map((one) => one.exec(entry)?.[1]);
    const path = joinPath(site.project, schema ?? "");
    for (const name of start && site.has(path) ? operationsIn(site.read(path)) : [])
      site.publish(routeOf(joinPath(...`${start}`.split("/").map(githubSlug), name)), path, true);
  }
  const isOld = /"astro": *"\D*[1-5]\./.test(site.text(joinPath(site.project, "package.json")));
  // A plugin for Markdown may turn a link to a file into one to its page.
  const linksFiles = site.code.some(
    (text) =>
      /relative-markdown-links/.test(text) ||
      (/\.(url|href)\b/.test(text) &&
        /\\\.md|\\\.\(md|["']\.md["']/.test(text) &&
        /\b(link|definition|tagName)\b/.test(text) &&
        /visit|mdast|hast/i.test(text)),
  );
  const lacksBase = (path: string): boolean => path[0] === "/" && !`${path}/`.startsWith(site.home);
  // Astro leaves a link from the root as it is. If a site's code changes links, the forms that its pages use show how.
  const habits = memoized<{ addsBase: boolean; namesFiles: boolean }, void>(() => {
    const mayChange = site.rewritesLinks || linksFiles;
    const rooted = mayChange ? pages.flatMap(({ path }) => site.text(path).match(ROOTED_LINK) ?? []) : [];
    return {
      addsBase: rooted.filter(lacksBase).length >= Math.max(MIN_HABIT, rooted.length / 2),
      namesFiles: rooted.filter((path) => MARKDOWN_FILE.test(path)).length >= MIN_HABIT,
    };
  });

  function fromRoot(written: string, page: Page): Target {
    const path = lacksBase(written) && habits().addsBase ? joinRoute(site.home, written) : written;
    if (!MARKDOWN_FILE.test(path) || !habits().namesFiles) return site.atRoute(path, page);
    const file = [joinPath(docs, written), joinPath(site.project, written)].find((one) => site.pages.has(one));
    return file ? site.atFile(file) : site.atRoute(`${bareOf(path)}${isFolder ? "/" : ""}`, page);
  }

  const literals = site.readMenus(site.configPath);
  const located = listOf(at(literals, "integrations")).find((one) => at(one, CALLEE) === STARLIGHT);
  const home = site.menuPage;
  // Astro does not add the base path to the destination of a redirect.
  for (const [, rule] of at(redirects, CALLEE) ? [] : entriesOf(at(literals, "redirects"))) {
    const to = at(rule, "destination") ?? rule;
    if (/^\/[^[]*$/.test(textOf(to) ?? "")) site.menus.add(to, (path) => site.atRoute(path, home));
  }
  /** The sidebar keeps the spelling of these. */
  const inSidebar = new Set<string>();
  const inMenu = (path: string): Target =>
    site.atRoute(joinRoute(site.home, locales.has(main) ? main : "", path), home);
  for (const [entry] of entriesIn(at(located, "sidebar"), ["label", "slug"])) {
    site.menus.add(at(entry, "link"), inMenu);
    inSidebar.add(joinRoute(site.home, textOf(at(entry, "link")) ?? ""));
    site.menus.add(at(entry, "slug") ?? entry, (slug) => inMenu(routeOf(slug).slice(site.home.length)));
  }
  const component = componentWithAnchors(site);
  const aliases = entriesOf(
    at(jsonc().parse(site.text(joinPath(site.project, "tsconfig.json"))), "compilerOptions", "paths"),
  );

  /** Returns the file that an import names, by an alias of tsconfig.json or from the file that has it. */
  function unaliased(name: string, from: string): string {
    const [alias, paths] = aliases.find(([one]) => one.endsWith("/*") && name.startsWith(one.slice(0, -1))) ?? [];
    if (alias === undefined) return from ? joinPath(from, "..", name) : name;
    return joinPath(site.project, String(textsOf(paths)[0]).replace("*", name.slice(alias.length - 1)));
  }

  const isOnPages = /\.(github\.io|gitlab\.io|netlify\.app|pages\.dev)\b/.test(textOf(at(config, "site")) ?? "");
  const hasSlash = (): boolean => at(config, "trailingSlash") === "always" || isOnPages || site.host.addsSlash();

  /** Without its last slash, a page's relative links start one folder higher. */
  function onPage(path: string, page: Page): Target {
    const bare = { ...page, route: page.route.replace(/(?<=.)\/$/, "") };
    const target = site.atRoute(path, dropsSlash ? bare : page);
    if (dropsSlash || path[0] === "/" || page.route === site.home) return target;
    // Astro's own links have the slash, so a link that works with it is only in doubt if the sidebar leaves it out.
    const isInDoubt = target.kind === "missing" || (target.kind === "file" && inSidebar.has(bare.route));
    const differs = isInDoubt && (site.atRoute(path, bare).kind === "file") !== (target.kind === "file");
    return differs && !hasSlash() ? EITHER_SPELLING : target;
  }

  return {
    resolve({ path, tag, embedded, file }, page) {
      // Astro processes the images of Markdown that are not in `public`.
      if (embedded && !tag && !path.startsWith("/"))
        return /^[~@#$]/.test(unaliased(path, ""))
          ? unchecked("an alias names the file")
          : site.atFile(unaliased(path, file), joinPath(site.project, path));
      if (embedded && site.has(joinPath(site.project, path))) return site.atFile(joinPath(site.project, path));
      if (linksFiles && !tag && /^[^/].*\.mdx?$/.test(path)) {
        const target = site.atFile(joinPath(file, "..", path));
        // A plugin that only drops the ending also takes the wrong one.
        const hasTwin = [".md", ".mdx"].some((one) => site.has(joinPath(file, "..", stemOf(path) + one)));
        return target.kind === "missing" && hasTwin ? REWRITTEN : target;
      }
      const target = !tag && !embedded && path[0] === "/" ? fromRoot(path, page) : onPage(path, page);
      const mayWork =
        site.rewritesLinks &&
        path[0] === "/" &&
        [joinRoute(site.home, path), path].some((one) => site.served(bareOf(one)));
      return target.kind === "missing" && mayWork ? REWRITTEN : target;
    },
    // Before version 6, Astro dropped a hyphen at the end.
    slugs: [isOld, !isOld].map(
      (trims) =>
        ({ text, typeset }) =>
          githubSlug((/smartypants: *false/.test(code) ? text : typeset).replace(BADGE, "")).replace(
            trims ? /-$/ : /$/,
            "",
          ),
    ),
    hasNoIds: !/heading-?_?(id|attr)|custom-?(header-?)?id/i.test(code),
    anchors: () => ["_top"],
    adders: (text) => [component(text)],
    mask: maskContainers,
    matterLinks: { keys: ["hero", "prev", "next"], tag: "a" },
    include: MDX_IMPORT,
    includePaths: (name, from) => [unaliased(name, from), joinPath(site.project, name)],
  };
}
