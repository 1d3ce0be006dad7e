import { posix } from "node:path";
import { escapeRegExp } from "../../../../util/text.js";
import { at, entriesOf, listOf, textOf } from "../config/data.js";
import { blank, maskTag, termsIn } from "../markdown/syntax.js";
import { templateRules } from "../markdown/templates.js";
import { joinPath, joinRoute } from "../paths.js";
import type { Site } from "../site/index.js";
import type { Page, Rules, Target } from "../types.js";
import { Content } from "./content.js";
import { Layouts } from "./layouts.js";
import { linkRules } from "./links.js";
import { Project } from "./project.js";
import { addRedirects } from "./redirects.js";

const REF = /^\{\{[<%]\s*(?:rel)?ref(?:\s+|(?=["`]))(?:path=)?["`]?((?<=["`])[^"`]*|[^"`\s]*)["`]?\s*[>%]\}\}(.*)$/i;
const CODE_SHORTCODE =
  /\{\{<\s*(highlight|code[\w-]*|mermaid|katex|comment)\b[^{}]*?(?<!\/)>\}\}(?:(?!\{\{<\s*\1\b).)*?\{\{<\s*\/\s*\1\s*>\}\}/gs;
/** Hugo leaves the tags of a site that has moved from Jekyll as they are. */
const LIQUID = /\{\{ *(page|site)\.[a-z]|\{% *(link|post_url) /;
const PARAM = /\{\{[<%]\s*param\s+"?([\w.-]+)"?\s*[>%]\}\}/g;

const github = (text: string): string =>
  text
    .trim()
    .replace(/[^\p{L}\p{Nd}_ -]/gu, "")
    .replaceAll(" ", "-")
    .toLowerCase();
const ANCHOR_TYPES: Record<string, (text: string) => string> = {
  github,
  "github-ascii": (text) => github(text.normalize("NFD")).replace(/[^\w-]/g, ""),
  blackfriday: (text) => (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join("-"),
};

/** Returns the entries below each key `menu` or `menus`. */
const menuEntries = (value: unknown, isMenu = false): unknown[] =>
  Array.isArray(value) && isMenu
    ? value
    : entriesOf(value).flatMap(([key, one]) => menuEntries(one, isMenu || /^menus?$/i.test(key)));

function addMenus(site: Site, project: Project): void {
  // A theme may put the base path or the language before a URL.
  const homes = ["/", ...[project.main, ...project.languages.keys()].map((one) => project.homeOf(one))];
  const resolve = (path: string): Target =>
    homes.map((home) => site.served(joinRoute(home, path))).find(Boolean) ?? site.inMenu(path);
  for (const [path, data] of project.files) {
    const entries = menuEntries(data);
    // An entry that opens a submenu is often no link, and `pageRef` takes the place of `url`.
    const parents = new Set<unknown>(entries.flatMap((one) => at(one, "parent") ?? []));
    const links = entries.filter(
      (one) => !at(one, "pageRef") && !parents.has(at(one, "identifier") ?? at(one, "name")),
    );
    const urls = new Set(links.map((one) => at(one, "url")));
    site.menus.addRooted(path, site.text(path), resolve, (url) => urls.has(url));
  }
}

export function hugo(site: Site): Rules {
  site.hasLooseMatter = true;
  const project = new Project(site);
  const { config, languages, lacksTheme } = project;
  const content = new Content(site, project);
  const goldmark = (...keys: string[]): unknown => at(config, "markup", "goldmark", ...keys);
  const anchorType = textOf(goldmark("parser", "autoHeadingIDType") ?? goldmark("parser", "autoIDType"));
  const anchorize = ANCHOR_TYPES[anchorType ?? ""] ?? github;
  const layouts = new Layouts(site, project, anchorize);
  const staticFolders = listOf(at(config, "staticDir") ?? "static").map((name): [unknown] => [name]);
  const roots = project.isMultihost ? [...languages.keys()].map((one) => project.homeOf(one)) : [site.home];
  for (const root of roots) {
    for (const { source, prefix } of project.mounts("static", staticFolders))
      if (site.has(source)) site.publish(joinRoute(root, prefix), source, true);
      else site.copy(source, joinRoute(root, prefix, "/"));
    for (const { source } of project.themeMounts("static"))
      site.copy(source, root, (name) => site.has(joinPath(source, name)));
  }
  if (lacksTheme) site.plugins.add("a theme that is not checked out");
  // Templates in Markdown are not written for GitHub.
  for (const { source } of [...project.mounts("layouts"), ...project.mounts("archetypes")]) site.addHidden(source);
  addRedirects(site, content, layouts.redirects());
  addMenus(site, project);
  const typographer = goldmark("extensions", "typographer");
  const hasDashes = typographer !== false && at(typographer, "disable") !== true;
  const hook = layouts.hook("heading");
  const hasTermIds = goldmark("parser", "autoDefinitionTermID") === true;
  const includers = layouts.includers().map(escapeRegExp);

  /** A parameter is the page's own, or cascades from a section above it, or is the site's. */
  function paramOf(keys: string[], { path }: Page): string | undefined {
    const entry = content.entries.get(path);
    const own = entry?.value(...keys) ?? entry?.value("params", ...keys);
    return textOf(own ?? project.setting(entry?.language ?? project.main, "params", ...keys));
  }

  /** A page that is only included has no layout. */
  const entryOf = (path: string) => (site.pages.get(path)?.isHidden ? undefined : content.entries.get(path));
  const templated = templateRules(layouts, entryOf, (path) => !!entryOf(path), "a shortcode");

  return {
    ...templated,
    ...linkRules(site, project, content, layouts),
    // Older versions take a heading's source, with the URLs of its links, and leave out the name of an emoji.
    slugs:
      hook && !hook.isPartly && !hook.text.includes(".Anchor")
        ? []
        : [
            ({ text, typeset }) => anchorize(hasDashes ? typeset : text) || "heading",
            ({ source }) => anchorize(source.replace(/^#+|(?<= )#+$|\{[^{}]*\}$/g, "")),
            ...(at(config, "enableEmoji") === true
              ? [({ text }: { text: string }) => anchorize(text.replace(/:[a-z\d_+-]+:/g, "*"))]
              : []),
          ],
    autolinks: goldmark("extensions", "linkify") === false ? /$^/ : /^mailto:|:\/\/[\w@:%.+~#=-]{1,256}\.[a-z]/,
    terms: hasTermIds ? termsIn : undefined,
    adders: (text, path) => [...templated.adders(text, path), [hasTermIds && /^: /m.test(text), "a definition list"]],
    mask: (text) => text.replace(CODE_SHORTCODE, blank).replace(/\{\{[<%](?:(?!\{\{).)*?[>%]\}\}/gs, maskTag),
    links:
      /(?:\{\{[<%]\s*(?:(?<own>figure)|(?<tag>[\w/-]+))\s[^{}]*?\b(?:src|href|link|url)="(?=[^"{]+")|(?=\{\{[<%]\s*(?:rel)?[rR]ef[\s"`]))(?<url>\{\{[^{}]*\}\}|[^"{]+)/dg,
    expand(text, page) {
      const written = text.replace(PARAM, (tag, name: string) => paramOf(name.split("."), page) ?? tag);
      const [, path, rest] = REF.exec(written) ?? [];
      return path !== undefined && /^\/?(#|$)/.test(rest)
        ? { url: path + rest.replace(/^\//, ""), tag: "{ref" }
        : { url: written, isLiteral: LIQUID.test(written) && !/\{\{[<%]|^(\w+:)?\/\//.test(written) };
    },
    include:
      includers.length > 0
        ? new RegExp(
            `\\{\\{[<%]\\s*(?:${includers.join("|")})\\s+(?:\\w+=)?"?(?<name>[^\\s"{}]+)"?\\s*/?[>%]\\}\\}`,
            "g",
          )
        : undefined,
    includePaths: (name, from) => [
      ...content.filesAt(name, from),
      ...[posix.dirname(from), site.project].map((folder) => joinPath(folder, name)),
    ],
  };
}
