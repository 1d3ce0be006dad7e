import { posix } from "node:path";
import { lookup } from "mrmime";
import { decodeText } from "../../../extract/character-references.js";
import { escapeRegExp } from "../../../util/text.js";
import { at, COMPUTED, entriesOf, isData, textOf, textsOf } from "./config/data.js";
import { CALLEE } from "./config/javascript.js";
import { isStringFunction } from "./config/string-functions.js";
import { componentWithAnchors } from "./markdown/components.js";
import { withoutEmoji } from "./markdown/syntax.js";
import { bareOf, joinPath, joinRoute, matchGlobs, stemOf } from "./paths.js";
import type { Site } from "./site/index.js";
import { entriesIn } from "./site/menus.js";
import { type Rules, unchecked } from "./types.js";

const slug = (text: string): string =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]|\p{Cc}/gu, "")
    .replace(/[\s~`!@#$%^&*()\-_+=[\]{}|\\;:"'“”‘’<>,.?/]+/g, "-")
    .replace(/^-|-$/g, "")
    .replace(/^\d/, "_$&")
    .toLowerCase();

/** VitePress leaves the entities of a heading as they are written. */
function withEntities({ text, source }: { text: string; source: string }): string {
  let from = 0;
  for (const [entity] of source.matchAll(/&#?\w+;/g)) {
    const character = decodeText(entity, false);
    const at = text.includes(entity, from) ? -1 : text.indexOf(character, from);
    if (at < 0) continue;
    text = text.slice(0, at) + entity + text.slice(at + character.length);
    from = at + entity.length;
  }
  return text;
}

/** These packages wrap a config, but change neither routes nor anchors. */
const ADDS_FEATURE = /mermaid|pwa|sidebar|i18n|twoslash|mathjax/;
/** The last line of a component's start tag is no quote. */
const LONE_BRACKET = /^(<[A-Z][^<>]*?)(\r?\n[ \t]*)>/gm;
/** Stands for the element of a link that the theme writes. */
const IN_THEME = "{theme";
const PARAMETER = /:(\w+)(\(\.[*+]\)|[*+])?|\(\.[*+]\)/g;

/** These packages for markdown-it read no line that starts with `@`. */
const KNOWN_PLUGIN =
  /tabs|group-icons|footnote|task-?list|mathjax|katex|mermaid|container|deflist|-(sub|sup|mark|ins|kbd)$/;
const PLUGIN_USE = /\.use\(\s*(\w+)|\b(?!config\b)(\w+)\(md\b/g;
const IMPORT = /\b(?:import|const) ([^;"'=]{1,300})(?:from |= (?:require|await import)\()["']([^"']+)/g;
const WRITES_ANCHORS =
  /heading_open|<h[1-6$]|\bid=|["']id["']|## |readFile|state\.src *\+?=[^=]|\b(md|block)\.(render|parse)\(/;

/** Whether a plugin of `markdown.config` may write anchors. That is ruled out if all are known or the site's own. */
function mayWriteAnchors(site: Site): boolean {
  const code = site.code.join("\n");
  const used = new Set(Array.from(code.matchAll(PLUGIN_USE), ([, given, called]) => given ?? called));
  const isUnknown = ([, names, from]: string[]): boolean =>
    from[0] !== "." && !KNOWN_PLUGIN.test(from) && names.split(/\W+/).some((name) => used.has(name));
  const isUnread = used.size === 0 || used.has("require") || [...code.matchAll(IMPORT)].some(isUnknown);
  // The config file has much other code, so it only counts if it has rules of its own.
  const own = site.code.filter((text) => text !== site.text(site.configPath) || /\.(ruler|renderer)\b/.test(text));
  return isUnread || own.some((text) => WRITES_ANCHORS.test(text) || componentWithAnchors(site)(text)[0]);
}

/** Returns a function for one of `rewrites`, whose patterns have parameters such as `:name` and `:rest*`. */
function rewriter(from: string, to: string): (name: string) => string | undefined {
  const parameters = [...from.matchAll(PARAMETER)];
  const fixed = from.replace(PARAMETER, "\0").split("\0").map(escapeRegExp);
  const groups = parameters.map(([, key, repeats]) => (key && !repeats ? "([^/]+)" : "(.*)"));
  const pattern = new RegExp(`^${fixed.map((text, index) => text + (groups[index] ?? "")).join("")}$`);
  return (name) => {
    const values = pattern.exec(name)?.slice(1);
    return values && to.replace(PARAMETER, (_, key) => values[parameters.findIndex((one) => one[1] === key)] ?? "");
  };
}

/** Returns the settings, with those that they extend. */
function configOf(site: Site): unknown {
  const own = site.read();
  const inherited = isData(own) ? own.extends : undefined;
  const config = isData(own) && isData(inherited) ? { ...inherited, ...own } : own;
  const wrapper = [own, inherited].flatMap((one) => textsOf(at(one, CALLEE))).find((name) => !ADDS_FEATURE.test(name));
  if (wrapper) site.wrapper = `the package ${wrapper}`;
  else if ([own, inherited, at(own, String(COMPUTED))].includes(COMPUTED)) site.wrapper = "the config's own code";
  if (site.wrapper) site.plugins.add(site.wrapper);
  return config;
}

export function vitepress(site: Site): Rules {
  const config = configOf(site);
  const source = site.folder(at(config, "srcDir"), ".", "`srcDir`");
  site.setBase(at(config, "base") ?? "/");
  const isClean = at(config, "cleanUrls") !== undefined && at(config, "cleanUrls") !== false;
  const isExcluded = matchGlobs(textsOf(at(config, "srcExclude")));
  const [given, slugify] = [at(config, "rewrites"), at(config, "markdown", "anchor", "slugify")];
  if (!isStringFunction(given)) site.dependOn(given, "`rewrites`");
  const rewrites = isStringFunction(given)
    ? [given]
    : entriesOf(given).map(([from, to]) => rewriter(from, site.setting(to, from, "`rewrites`")));
  site.addPages(source, (name) => {
    if (!name.endsWith(".md") || /(^|\/)dist\//.test(name)) return undefined;
    const route = `${site.home}${stemOf(rewrites.map((rewrite) => rewrite(name)).find(Boolean) ?? name)}.html`;
    if (/\[\w+\]/.test(name)) site.mayMatch(route);
    return { route, isHidden: isExcluded(name) };
  });
  const assets = joinPath(source, site.setting(at(config, "vite", "publicDir"), "public"));
  site.copy(assets);
  site.addHidden(joinPath(site.project, ".vitepress/theme"));
  site.publish(`${site.home}404.html`);
  // A plugin may write a copy of each page for language models.
  if (/llms/i.test(site.text(site.configPath))) site.mayPublish(site.home, ".*\\.md", "a plugin for language models");
  const extendsMarkdown = at(config, "markdown", "config") !== undefined && mayWriteAnchors(site);
  const hasOwnSlugs = slugify !== undefined || at(config, "markdown", "anchor", "slugifyWithState") !== undefined;
  const named = isStringFunction(slugify) ? slugify : hasOwnSlugs ? undefined : slug;
  const attributes = at(config, "markdown", "attrs");
  const [left, right] = ["left", "right"].map((side) => textOf(at(attributes, `${side}Delimiter`)));
  const delimited = left && right && new RegExp(`${escapeRegExp(left)}([^\\n]{1,200}?)${escapeRegExp(right)}`, "g");
  const component = componentWithAnchors(site);
  const vite = ["ts", "mts", "js", "mjs"].map((ending) => site.text(joinPath(source, `vite.config.${ending}`)));
  const plugins = [...vite, site.text(site.configPath)].map((text) => /\bplugins: *\[.*/s.exec(text)?.[0]).join();
  const transform = /\b\w*Markdown(?!It|Renderer)\w*(?=\()/.exec(plugins)?.[0];
  const rules: Rules = {
    resolve({ path, tag, embedded }, page) {
      const isRooted = path.startsWith("/");
      // Vite bundles what a page embeds.
      if (embedded && tag !== "iframe") {
        if (/^[@~]/.test(path)) return unchecked("an alias of Vite names the file");
        if (isRooted) return site.atFile(joinPath(assets, path), joinPath(source, path));
        return site.atFile(joinPath(posix.dirname(page.path), path));
      }
      if (tag && tag !== IN_THEME) return site.atRoute(path, page);
      const isPage = !/(^|\/)\.*$|\.html$/.test(path) && (path.endsWith(".md") || !lookup(path.replace(/^[^.]*$/, "")));
      const ending = isClean ? "" : ".html";
      const url = isPage ? path.replace(/(^|\/)index\.md$/, "$1./").replace(/(?<!\/)(\.md)?$/, ending) : path;
      const target = site.atRoute(isRooted ? site.home + url : url, page);
      // The build rejects this in Markdown, but lets it pass in a menu.
      const isFound = tag && target.kind === "missing" && site.served(`${bareOf(target.path)}/`);
      return isFound ? unchecked("only the router of VitePress finds the index of a folder without its slash") : target;
    },
    slugs: named ? [(heading) => named(withoutEmoji(withEntities(heading))), ({ text }) => named(text)] : [],
    hasNoIds: at(attributes, "disable") === true,
    mask: (text) =>
      text
        .replace(LONE_BRACKET, "$1>$2")
        .replace(delimited || /$^/, (all, inner) => all && `{${inner}}`.padEnd(all.length)),
    anchors: () => ["app", "VPContent"],
    adders: (text) => [
      component(text),
      [/\s(:|v-bind:)id=/.test(text), "a binding of Vue"],
      [extendsMarkdown && /^@\w/m.test(text), "`markdown.config`"],
      // The sections that a plugin appends to every page have short titles.
      [transform, `the Vite plugin ${transform}`, /^[a-z]+(-[a-z]+)?$/],
    ],
    include: /<!--\s*@include:\s*(?<name>[^\s#{]+)[#{]?(?<part>[\w,-]*)\S*\s*-->/g,
    matterLinks: { keys: ["hero", "features", "prev", "next"], tag: IN_THEME },
    includesAnyText: true,
    includePaths: (name, from) => [name[0] === "@" ? joinPath(source, name.slice(1)) : joinPath(from, "..", name)],
  };
  const located = site.readMenus(site.configPath);
  const themes = [located, ...entriesOf(at(located, "locales")).map(([, one]) => one)].map((one) =>
    at(one, "themeConfig"),
  );
  const home = site.menuPage;
  for (const [entry, base] of entriesIn(
    themes.flatMap((one) => [at(one, "nav"), at(one, "sidebar")]),
    ["link"],
  )) {
    const [link, prefix] = [at(entry, "link"), textOf(base ?? "")];
    // A link that starts with a dot leads to another place on each page.
    if (prefix === undefined || /^(\.|\w+:)/.test(prefix + textOf(link))) continue;
    site.menus.add(link, (path) => {
      const to = rules.resolve(
        { path: joinRoute(prefix + path), tag: IN_THEME, embedded: false, file: home.path },
        home,
      );
      const mayGetPrefix =
        site.wrapper && to.kind === "missing" && site.hasNamesake(path) && !site.had(to.path, "recently");
      return mayGetPrefix ? unchecked(`${site.wrapper} may change the links of a menu`) : to;
    });
  }
  return rules;
}
