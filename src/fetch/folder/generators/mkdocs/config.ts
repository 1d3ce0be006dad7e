// A config file of MkDocs, merged with those that it inherits.
import { posix } from "node:path";
import { at, entriesOf, isData, Literal, listOf, yamlLiterals } from "../config/data.js";
import { joinPath } from "../paths.js";
import type { Site } from "../site/index.js";

export interface Config {
  setting(...keys: string[]): unknown;
  readonly plugins: ReadonlyMap<string, unknown>;
  readonly extensions: ReadonlyMap<string, unknown>;
  /** The text of the files. */
  readonly source: string;
  /** The targets in `nav`. */
  readonly navigation: readonly Literal[];
}

/** Plugins and extensions are a mapping, or a list of names and of mappings with one key. */
function optionsByName(value: unknown): Map<string, unknown> {
  const entries = listOf(value).flatMap((one) => entriesOf(typeof one === "string" ? { [one]: {} } : one));
  return new Map(
    entries.flatMap(([name, options]) => [
      [name.replace(/^(markdown\.extensions\.|material\/)/, ""), options ?? {}] as const,
      ...(name === "group" ? optionsByName(at(options, "plugins")) : []),
    ]),
  );
}

/** Mappings are merged, and any other value replaces the inherited one. */
function merged(own: unknown, inherited: unknown): unknown {
  if (!isData(own) || !isData(inherited)) return own ?? inherited;
  return {
    ...inherited,
    ...Object.fromEntries(entriesOf(own).map(([key, one]) => [key, merged(one, inherited[key])])),
  };
}

/** Those of Zensical's default extensions that matter for links and anchors. */
const ZENSICAL_EXTENSIONS = ["attr_list", "footnotes", "pymdownx.emoji", "pymdownx.magiclink", "pymdownx.tabbed"];

/** `zensical.toml` has the settings of MkDocs, and may have an extension's name as nested tables. */
function readZensical(site: Site): Config {
  const [data, source] = [site.read(), site.text(site.configPath)];
  const all = at(data, "project") ?? data;
  const extensions = optionsByName(at(all, "markdown_extensions") ?? ZENSICAL_EXTENSIONS);
  for (const [name, options] of entriesOf(extensions.get("pymdownx"))) extensions.set(`pymdownx.${name}`, options);
  const { 0: nav, index } = /^nav *= *\[(?:.*\][ \t]*\r?$|[\s\S]*?^\])/m.exec(source) ?? { 0: "", index: 0 };
  const targets = [...nav.matchAll(/#.*|(["'])((?:(?!\1).)*)\1( *=)?/g)].filter(([, , text, isKey]) => text && !isKey);
  return {
    setting: (...keys) => at(all, ...keys),
    plugins: optionsByName(at(all, "plugins")),
    extensions,
    source,
    navigation: targets.map((one) => new Literal(one[2], site.configPath, index + one.index + 1)),
  };
}

/** Returns undefined for a file that is only a part of a config, as one is that another inherits. */
export function readConfig(site: Site): Config | undefined {
  if (site.configPath.endsWith(".toml")) return readZensical(site);
  const parentOf = (path: string): string | undefined => {
    const name = /^INHERIT: *["']?([^\s"']+)/m.exec(site.text(path))?.[1];
    return name && joinPath(path, "..", name);
  };
  const files = new Map<string, unknown>();
  for (let path: string | undefined = site.configPath; path !== undefined && !files.has(path); path = parentOf(path))
    files.set(path, site.read(path));
  const all = [...files.values()].reduce(merged);
  if (/^mkdocs[.-].+\.ya?ml$/.test(posix.basename(site.configPath))) {
    const others = Array.from(site.files.entries(site.project), ([path]) => path).filter((path) =>
      /\.ya?ml$/.test(path),
    );
    const isInherited = others.some((path) => parentOf(path) === site.configPath);
    if (isInherited || (files.size === 1 && isData(all) && all.site_name === undefined)) return undefined;
  }
  const absent = [...files.keys()].slice(1).find((path) => !site.has(path));
  if (absent) site.uncertainty ??= `the config inherits ${absent}, which is not there`;
  const [navigation] = [...files].find(([, data]) => Array.isArray(at(data, "nav"))) ?? [];
  return {
    setting: (...keys) => at(all, ...keys),
    plugins: optionsByName(at(all, "plugins")),
    extensions: optionsByName(at(all, "markdown_extensions") ?? (absent && "extra")),
    source: [...files.keys()].map((path) => site.text(path)).join("\n"),
    navigation: navigation ? yamlLiterals(navigation, site.text(navigation), "nav") : [],
  };
}
