// Config files and front matter, read as data of unknown shape.
import type { Schema } from "js-yaml";
import { bestEffort } from "../../../../util/file-errors.js";
import { lazyRequire } from "../../../../util/lazy-require.js";

const yaml = lazyRequire<typeof import("js-yaml")>("js-yaml");
const toml = lazyRequire<typeof import("smol-toml")>("smol-toml");

export type Data = Readonly<Record<string, unknown>>;

/** Stands for a value that only the repository's own code could give. */
export const COMPUTED = Symbol("computed");

/** A string in a config file, with the offset of its first character. */
export class Literal {
  readonly text: string;
  readonly path: string;
  readonly start: number;

  constructor(text: string, path: string, start: number) {
    this.text = text;
    this.path = path;
    this.start = start;
  }

  toString(): string {
    return this.text;
  }
}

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
  if (value instanceof Literal) return value.text;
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

/** A plain build takes the default in `!ENV [NAME, default]`. It is put in as text, because js-yaml rejects that as a key. */
const withDefaults = (text: string): string =>
  text.replace(/!ENV\s*\[(?:\s*\w+\s*,)+\s*("[^"\n]*"|'[^'\n]*'|[^\s,\]]+)[\s,]*\]/g, (all, value) =>
    value.padEnd(all.length),
  );

/** Parses TOML if the name says so, and otherwise YAML, of which JSON is a part. */
export function parseData(name: string, text: string): unknown {
  if (name.endsWith(".toml")) return toml().parse(text);
  return yaml().loadAll(withDefaults(text), { schema: yamlSchema(), json: true })[0];
}

/** Finds the lines of a top-level key. */
export const yamlSection = (text: string, key: string): RegExpExecArray | null =>
  new RegExp(`^${key} *:.*(?:\\r?\\n(?:[ \\t#-].*)?)*`, "m").exec(text);

/** Returns the strings, other than keys, below a top-level key of a YAML file that can be parsed. */
export function yamlLiterals(path: string, text: string, key: string): Literal[] {
  const section = yamlSection(text, key);
  if (!section) return [];
  const plain = withDefaults(text);
  return yaml()
    .parseEvents(plain, {})
    .flatMap((event) => {
      if (!("valueStart" in event) || event.tagStart >= 0) return [];
      const { valueStart: start, valueEnd: end } = event;
      const isInside = start > section.index && end <= section.index + section[0].length;
      const isValue =
        isInside && text.startsWith(plain.slice(start, end), start) && !/^["']? *:/.test(text.slice(end, end + 20));
      return isValue ? new Literal(text.slice(start, end), path, start) : [];
    });
}

/** Returns undefined for a text without front matter. A generator's parser may be more lenient, so one bad entry spares the others. */
export function frontMatterOf(text: string): Data | undefined {
  const [, fence, body] = /^(---|\+\+\+)[ \t]*\r?\n((?:.*?\n)??)(?:\1|\.\.\.)[ \t]*(?:\r?\n|$)/s.exec(text) ?? [];
  if (fence === undefined) return undefined;
  const parse = (part: string): unknown => parseData(fence === "+++" ? ".toml" : ".yaml", part);
  try {
    const data = parse(body);
    return isData(data) ? data : {};
  } catch {
    const data = {};
    for (const entry of body.split(/^(?=\w)/m)) bestEffort(() => Object.assign(data, parse(entry)));
    return data;
  }
}
