// A generator has rules of its own for paths and anchors, so a link that is broken on GitHub may work on its site.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { FolderIndex } from "../../fetch/folder/files.js";
import { unignoredFiles } from "../../fetch/folder/gitignore.js";
import { isInside } from "../../options/folders.js";
import { addTo } from "../../util/collections.js";
import { bestEffort } from "../../util/file-errors.js";

/** Each generator's config, by its path from the project's folder. One with a common name must also have such a text. */
const CONFIGS: readonly [name: string, path: string, text?: RegExp][] = [
  ["VitePress", "\\.vitepress(/.*)?"],
  ["VuePress", "\\.vuepress(/.*)?|vuepress\\.config\\.\\w+"],
  ["Docusaurus", "docusaurus\\.config\\.\\w+|siteConfig\\.js"],
  ["MkDocs", "mkdocs([.-][\\w-]+)?\\.ya?ml|zensical\\.toml"],
  ["mdBook", "book\\.toml"],
  ["Astro", "astro\\.config\\.\\w+"],
  ["Hugo", "hugo\\.(toml|ya?ml|json)|config/_default/.*"],
  ["Hugo or Zola", "config\\.(toml|ya?ml|json)", /^(base_?url|languageCode|contentDir|theme) *[:=]|"baseURL"/im],
  ["Jekyll or Hexo", "_config\\.(ya?ml|toml)"],
  ["Sphinx", "conf\\.py", /sphinx|^(project|extensions|html_theme|(master|root)_doc) *=/im],
  ["Eleventy", "\\.eleventy\\.\\w+|eleventy\\.config\\.\\w+"],
  ["Next.js", "next\\.config\\.\\w+"],
  ["Nuxt", "nuxt\\.config\\.\\w+"],
  ["Gatsby", "gatsby-config\\.\\w+"],
  ["SvelteKit", "svelte\\.config\\.\\w+"],
  ["Rspress", "rspress\\.config\\.\\w+"],
  ["docsify", "_sidebar\\.md"],
  ["docsify", "index\\.html", /\$docsify/],
  ["GitBook", "\\.gitbook(\\.ya?ml|/.*)|book\\.json"],
  ["Mintlify", "(mint|docs)\\.json", /"navigation"/],
  ["DocFX", "docfx\\.json"],
  ["Quarto", "_quarto\\.ya?ml"],
  ["Pelican", "pelicanconf\\.py"],
  ["Retype", "retype\\.(ya?ml|json)"],
];
const PATTERNS = CONFIGS.map(([, path]) => new RegExp(`(?:^|/)(?:${path})$`));

/** A project such as `website/` often publishes a folder beside it, by default or through a symlink. */
const CONTENT_FOLDERS = ["docs", "doc", "documentation", "content", "blog"];
const PATH_UPWARDS = /(?<![.\w])\.\.(?:\/[\w.@-]+)*(?![.\w])/g;

export interface SiteGenerator {
  readonly name: string;
  /** The path of its config file. */
  readonly config: string;
}

/** Returns a function that finds the generator that may publish a file below `root`. Both are real paths. */
export function findGenerators(root: string): (file: string) => SiteGenerator | undefined {
  const byFolder = new Map<string, SiteGenerator[]>();
  for (const [base, path] of candidates(root)) {
    for (const [at, [name, , mark]] of CONFIGS.entries()) {
      const match = PATTERNS[at].exec(path);
      if (!match) continue;
      const [config, project] = [join(base, path), join(base, path.slice(0, match.index))];
      let text = "";
      if (!/\/(theme|cache|dist|public|assets)\//.test(match[0]))
        bestEffort(() => (text = readFileSync(config, "latin1")));
      if (mark && !mark.test(text)) continue;
      const named = Array.from(text.matchAll(PATH_UPWARDS), ([up]) => resolve(project, up));
      const beside = [project, ...foldersAbove(project)].flatMap((above) =>
        CONTENT_FOLDERS.map((one) => join(above, one)),
      );
      for (const folder of [project, ...named, ...beside.filter((one) => isInside(base, one))])
        addTo(byFolder, folder, { name, config });
    }
  }
  // The config with the shortest path is most likely the site's own, and not that of an example.
  for (const found of byFolder.values()) found.sort((a, b) => a.config.length - b.config.length);
  return (file) => [file, ...foldersAbove(file)].flatMap((path) => byFolder.get(path)?.[0] ?? [])[0];
}

/** Outside Git the root is a guess, so a config may be above it. */
function* candidates(root: string): Generator<[base: string, path: string]> {
  for (const path of unignoredFiles(new FolderIndex(root), "")) yield [root, path];
  if (existsSync(join(root, ".git"))) return;
  for (const above of foldersAbove(root)) {
    let names: string[] = [];
    bestEffort(() => (names = readdirSync(above)));
    for (const name of names) yield [above, name];
  }
}

const foldersAbove = (path: string): string[] =>
  dirname(path) === path ? [] : [dirname(path), ...foldersAbove(dirname(path))];
