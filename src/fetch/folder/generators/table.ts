import { docusaurus } from "./docusaurus.js";
import { docusaurus1 } from "./docusaurus-1.js";
import { hugo } from "./hugo/index.js";
import { jekyll } from "./jekyll/index.js";
import { mdbook } from "./mdbook.js";
import { mkdocs } from "./mkdocs/index.js";
import { TEMPLATE_ENDING } from "./paths.js";
import type { Site } from "./site/index.js";
import { starlight } from "./starlight.js";
import type { Rules } from "./types.js";
import { vitepress } from "./vitepress.js";

export interface Generator {
  readonly name: string;
  /** Matches the config file, from the project's folder on. One with a common name must also hold `mark`. */
  readonly config: RegExp;
  readonly mark?: RegExp;
  /** Fills in the site. It returns undefined if the project turns out to be another generator's. */
  readonly read?: (site: Site) => Rules | undefined;
}

const row = (name: string, config: string, read?: Generator["read"], mark?: RegExp): Generator => ({
  name,
  config: new RegExp(`(?:^|/)(?:${config})$`),
  read,
  mark,
});

/** The first row that matches a file counts. Without `read`, a row only keeps `--fix` from editing what it may publish. */
const GENERATORS: readonly Generator[] = [
  row("VitePress", "\\.vitepress/(config(/index)?|theme/index)\\.[cm]?[jt]s", vitepress),
  row("Docusaurus", "docusaurus\\.config\\.\\w+", docusaurus),
  row("MkDocs", "(mkdocs|properdocs)([.-][\\w-]+)?\\.ya?ml", mkdocs),
  row("Zensical", "zensical\\.(toml|ya?ml)", mkdocs),
  row("mdBook", "book\\.toml", mdbook),
  row("Starlight", "astro\\.config\\.\\w+", starlight, /\bstarlight\w*\s*\(|starlight["']/i),
  row("Zola", "config\\.toml", undefined, /^base_url *=/m),
  row("Hugo", "(config/_default/)?hugo\\.(toml|ya?ml|json)|config/_default/config\\.\\w+", hugo),
  row("Hugo", "config\\.(toml|ya?ml|json)", hugo, /^(baseurl|languageCode|contentDir|theme) *[:=]|"baseURL"/im),
  row("Hexo", "_config\\.ya?ml", undefined, /^(source_dir|public_dir|new_post_name):/m),
  row("Jekyll", "_config\\.(ya?ml|toml)", jekyll),
  row("Docusaurus 1", "siteConfig\\.js", docusaurus1),
  row("Astro", "astro\\.config\\.\\w+"),
  row("VuePress", "\\.vuepress/[^/]*|vuepress\\.config\\.\\w+"),
  row("Sphinx", "conf\\.py", undefined, /sphinx|^(project|extensions|html_theme|(master|root)_doc) *=/im),
  row("Eleventy", "\\.eleventy\\.\\w+|eleventy\\.config\\.\\w+"),
  row("Next.js", "next\\.config\\.\\w+"),
  row("Nuxt", "nuxt\\.config\\.\\w+"),
  row("Gatsby", "gatsby-config\\.\\w+"),
  row("SvelteKit", "svelte\\.config\\.\\w+"),
  row("Rspress", "rspress\\.config\\.\\w+"),
  row("docsify", "_sidebar\\.md"),
  row("docsify", "index\\.html", undefined, /\$docsify\s*=/),
  row("a wiki", "_Sidebar\\.md|(?<=wiki/)Home\\.md"),
  row("GitBook", "\\.gitbook(\\.ya?ml|/.*)|book\\.json"),
  row("Mintlify", "(mint|docs)\\.json", undefined, /"navigation"/),
  row("DocFX", "docfx\\.json"),
  row("Quarto", "_quarto\\.ya?ml"),
  row("Pelican", "pelicanconf\\.py"),
  row("Retype", "retype\\.(ya?ml|json)"),
];

/** The syntax in a page that no other generator has, and that GitHub shows as text. */
export const OWN_SYNTAX: Readonly<Record<string, RegExp>> = {
  vitepress: /^<<< @\/|^::: ?code-group|^<!-- ?@include:/m,
  docusaurus: /^sidebar_(position|label):|^import .{0,200} from ["']@(theme|site)\//m,
  starlight: /^import .{0,200} from ["']@astrojs\/starlight/m,
  mkdocs: /^(!!!|\?\?\?\+?) \w|^=== "/m,
  mdbook: /\{\{ ?#(rustdoc_)?include /,
  hugo: /\{\{[<%] ?\w/,
  jekyll: /\{\{ ?site\.(base)?url|\{% ?(link|post_url) /,
};

const ANY_CONFIG = new RegExp(GENERATORS.map(({ config }) => config.source).join("|"));
export const mayBeConfig = (path: string): boolean => ANY_CONFIG.test(path.replace(TEMPLATE_ENDING, ""));

export const generatorNamed = (name: string): Generator | undefined =>
  GENERATORS.find((one) => one.name.toLowerCase() === name);

/** A generator's config file, and the folder of its project. */
export interface Project {
  readonly generator: Generator;
  readonly config: string;
  readonly folder: string;
}

/** Returns the project that a file configures, if it does. */
export function projectOf(path: string, text: () => string): Project | undefined {
  const name = path.replace(TEMPLATE_ENDING, "");
  const generator = GENERATORS.find(({ config, mark }) => config.test(name) && (!mark || mark.test(text())));
  return generator && { generator, config: path, folder: path.slice(0, generator.config.exec(name)?.index) };
}
