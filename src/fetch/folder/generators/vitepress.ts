import { posix } from "node:path";
import { lookup } from "mrmime";
import { at, entriesOf, textsOf } from "./data.js";
import { escapeRegExp, joinPath, matchGlobs, type Site, stemOf, UNCHECKED } from "./site.js";
import { hasComponent, withoutEmoji } from "./syntax.js";
import type { Rules } from "./types.js";

const slug = (text: string): string =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]|\p{Cc}/gu, "")
    .replace(/[\s~`!@#$%^&*()\-_+=[\]{}|\\;:"'“”‘’<>,.?/]+/g, "-")
    .replace(/^-|-$/g, "")
    .replace(/^\d/, "_$&")
    .toLowerCase();

const PARAMETER = /:(\w+)(\(\.\*\)|[*+])?|\(\.\*\)/g;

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

export function vitepress(site: Site): Rules {
  const config = site.read();
  const source = site.folder(at(config, "srcDir"), ".");
  site.base = "/";
  site.setBase(at(config, "base"));
  const isClean = at(config, "cleanUrls") !== undefined && at(config, "cleanUrls") !== false;
  const isExcluded = matchGlobs(textsOf(at(config, "srcExclude")));
  site.dependOn(at(config, "rewrites"), "`rewrites`");
  const rewrites = entriesOf(at(config, "rewrites")).map(([from, to]) => rewriter(from, site.setting(to, from)));
  site.addPages(source, (name) => {
    if (!name.endsWith(".md") || /(^|\/)dist\//.test(name)) return undefined;
    const route = `${site.home}${stemOf(rewrites.map((rewrite) => rewrite(name)).find(Boolean) ?? name)}.html`;
    if (/\[\w+\]/.test(name)) site.mayMatch(route);
    return { route, isHidden: isExcluded(name) };
  });
  const assets = joinPath(source, site.setting(at(config, "vite", "publicDir"), "public"));
  site.copy(assets);
  site.publish(`${site.home}404.html`);
  // A plugin may write a copy of each page for language models.
  if (/llms/i.test(site.text(site.configPath))) site.mayPublish(site.home, ".*\\.md");
  const extendsMarkdown = at(config, "markdown", "config") !== undefined;
  return {
    resolve({ path, tag, embedded }, page) {
      const isRooted = path.startsWith("/");
      // Vite bundles what a page embeds.
      if (embedded && tag !== "iframe") {
        if (/^[@~]/.test(path)) return UNCHECKED;
        if (isRooted) return site.atFile(joinPath(assets, path), joinPath(source, path));
        return site.atFile(joinPath(posix.dirname(page.path), path));
      }
      if (tag) return site.atRoute(path, page);
      const isPage = !/(^|\/)\.*$|\.html$/.test(path) && (path.endsWith(".md") || !lookup(path.replace(/^[^.]*$/, "")));
      const ending = isClean ? "" : ".html";
      const url = isPage ? path.replace(/(^|\/)index\.md$/, "$1./").replace(/(?<!\/)(\.md)?$/, ending) : path;
      return site.atRoute(isRooted ? site.home + url : url, page);
    },
    slugs: at(config, "markdown", "anchor", "slugify")
      ? []
      : [({ text }) => slug(withoutEmoji(text)), ({ text }) => slug(text)],
    anchors: () => ["app", "VPContent"],
    addsAnchors: (text) =>
      hasComponent(text, /^(Badge|VP\w+)$/) || /\s(:|v-bind:)id=/.test(text) || (extendsMarkdown && /^@\w/m.test(text)),
    include: /<!--\s*@include:\s*(?<name>[^\s#{]+)[#{]?(?<part>[\w,-]*)\S*\s*-->/g,
    includePaths: (name, from) => [name[0] === "@" ? joinPath(source, name.slice(1)) : joinPath(from, "..", name)],
  };
}
