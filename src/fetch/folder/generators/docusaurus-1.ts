import { at, textOf } from "./config/data.js";
import { githubSlug } from "./markdown/syntax.js";
import { below, joinPath, joinRoute, stemOf } from "./paths.js";
import type { Site } from "./site/index.js";
import type { Rules } from "./types.js";

/** Version 1 of Docusaurus shares no code with the later ones. Its docs are beside the project's folder. */
export function docusaurus1(site: Site): Rules | undefined {
  const own = (name: string): string => joinPath(site.project, name);
  // Other projects have a file of the same name.
  if (![own("package.json"), "package.json"].some((path) => /"docusaurus":/.test(site.text(path)))) return undefined;
  const config = site.read();
  site.setBase(at(config, "baseUrl") ?? "/");
  const docs = own(`../${site.setting(at(config, "customDocsPath"), "docs", "`customDocsPath`")}`);
  const root = joinRoute(site.home, site.setting(at(config, "docsUrl"), "docs", "`docsUrl`"), "/");
  if (at(config, "useEnglishUrl") || ["versions.json", "languages.js"].some((name) => site.has(own(name))))
    site.uncertainty ??= "the versions and languages of Docusaurus 1 are not read";
  const pages = site.addPages(docs, (name, matter) => {
    const stem = joinPath(name, "..", textOf(matter?.id) ?? stemOf(name).replace(/.*\//, ""));
    return /\.(md|markdown)$/.test(name) ? { route: `${root}${stem}.html` } : undefined;
  });
  for (const { route, path } of at(config, "cleanUrl") ? pages : []) site.publish(route.replace(/\.html$/, "/"), path);
  site.copy(joinPath(docs, "assets"), `${root}assets/`);
  site.copy(own("static"));
  for (const path of site.walk(own("pages")))
    for (const name of ["", "en/"])
      site.mayMatch(site.home + name + stemOf(below(own("pages"), path)).replace(/^en\//, ""), `the page ${path}`);
  site.mayPublish(site.home, "|(blog|css|js)(/.*)?");
  return {
    resolve({ path, tag, file }, page) {
      if (!tag && path.startsWith("assets/")) return site.atFile(joinPath(docs, path));
      const isFile = !tag && /^[^/].*\.md$/.test(path);
      return isFile ? site.atFile(joinPath(file, "..", path), joinPath(docs, path)) : site.atRoute(path, page);
    },
    // The anchor is made of the heading's source.
    slugs: at(config, "slugPreprocessor")
      ? []
      : [
          ({ source }) => githubSlug(source.replace(/^#+|\n[-=]+\s*$| #+\s*$/g, "").trim()),
          ({ text }) => githubSlug(text),
        ],
    hasNoIds: true,
    adders: () => [[at(config, "markdownPlugins"), "`markdownPlugins`"]],
  };
}
