// Config files and front matter, read as data of unknown shape.
import type { Schema } from "js-yaml";
import { lazyRequire } from "../../../util/lazy-require.js";

const yaml = lazyRequire<typeof import("js-yaml")>("js-yaml");
const toml = lazyRequire<typeof import("smol-toml")>("smol-toml");

export type Data = Readonly<Record<string, unknown>>;

/** Stands for a value that only the repository's own code could give. */
export const COMPUTED = Symbol("computed");

export const isData = (value: unknown): value is Data =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Returns the value at a path of keys. Hugo ignores the letter case of a key, and no other generator reuses one. */
export function at(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((parent, key) => {
    if (!isData(parent)) return parent === COMPUTED ? parent : undefined;
    const name = key in parent ? key : Object.keys(parent).find((one) => one.toLowerCase() === key.toLowerCase());
    return name === undefined ? undefined : (parent[name] ?? undefined);
  }, value);
}

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : value ? [value] : []);
export const entriesOf = (value: unknown): [string, unknown][] => (isData(value) ? Object.entries(value) : []);
export const textsOf = (value: unknown): string[] => listOf(value).flatMap((one) => textOf(one) ?? []);

export function textOf(value: unknown): string | undefined {
  if (value instanceof Date) return value.toISOString();
  return typeof value === "string" || typeof value === "number" ? String(value) : undefined;
}

let schema: Schema | undefined;

/** MkDocs has tags such as `!ENV` and `!!python/name:`. None of them is run. */
function yamlSchema(): Schema {
  const { CORE_SCHEMA, mergeTag, defineScalarTag, defineSequenceTag, defineMappingTag } = yaml();
  const any = { matchByTagPrefix: true, identify: () => false };
  const collection = { ...any, create: () => COMPUTED };
  schema ??= CORE_SCHEMA.withTags(
    mergeTag,
    ...["!", "tag:yaml.org,2002:python/"].flatMap((prefix) => [
      defineScalarTag(prefix, { ...any, resolve: () => COMPUTED }),
      defineSequenceTag(prefix, { ...collection, addItem: () => {} }),
      defineMappingTag(prefix, { ...collection, addPair: () => "", has: () => false, keys: () => [], get: () => null }),
    ]),
  );
  return schema;
}

/** Parses TOML if the name says so, and otherwise YAML, of which JSON is a part. */
export function parseData(name: string, text: string): unknown {
  return name.endsWith(".toml") ? toml().parse(text) : yaml().loadAll(text, { schema: yamlSchema(), json: true })[0];
}

/** Returns undefined for a text without front matter. What cannot be parsed counts as empty. */
export function frontMatterOf(text: string): Data | undefined {
  const [, fence, body] = /^(---|\+\+\+)[ \t]*\r?\n((?:.*?\n)??)(?:\1|\.\.\.)[ \t]*(?:\r?\n|$)/s.exec(text) ?? [];
  if (fence === undefined) return undefined;
  try {
    const data = parseData(fence === "+++" ? ".toml" : ".yaml", body);
    return isData(data) ? data : {};
  } catch {
    return {};
  }
}
