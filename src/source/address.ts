import { unescape as percentDecoded } from "node:querystring";

/**
 * A URL, a link or a file's path, in parts that are still as they were written. Generators and hosts change the `lead`
 * and the `ending` of a link, and keep the `names`.
 */
export interface Address {
  /** The scheme and host, or "" for a link without them. */
  readonly origin: string;
  /** `/` for a path from the root, or else any run of `./` and `../`. */
  readonly lead: string;
  readonly names: readonly string[];
  /** What only says that the last name is a page: `/`, `.html`, `.md`, `/index.html` and the like. */
  readonly ending: string;
  /** Each has its `?` or `#`, unless it is absent. */
  readonly query: string;
  readonly fragment: string;
}

const PARTS = /^((?:[a-z][a-z\d+.-]*:)?\/\/[^/?#]*)?(\/|(?:\.\.?(?:\/|(?=[?#]|$)))*)([^?#]*)(\?[^#]*)?(#.*)?$/is;
const ENDING = /(?:(?:^|\/)(?:_?index|readme))?\.(?:md|mdx|markdown|rst|adoc|x?html|htm)$|\/$/i;

export function parseAddress(text: string): Address {
  const [, origin = "", lead, path, query = "", fragment = ""] = PARTS.exec(text) as RegExpExecArray;
  const ending = ENDING.exec(path)?.[0] ?? "";
  const names = path.slice(0, path.length - ending.length);
  return { origin, lead, names: names === "" ? [] : names.split("/"), ending, query, fragment };
}

/** The decoded names of a URL's path. */
export const routeOf = (url: string): string[] => parseAddress(url).names.map((name) => percentDecoded(name));

export const levelsUp = ({ lead }: Address): number => lead.split("..").length - 1;
export const isRelative = ({ origin, lead }: Address): boolean => origin === "" && lead !== "/";
export const isIndex = (ending: string): boolean => ending !== "" && !ending.startsWith(".");
/** Whether the ending is that of a document, which a generator turns into a page. */
export const isDocument = (ending: string): boolean => /\.(?!x?htm)\w+$/i.test(ending);

export const startsWith = (route: readonly string[], prefix: readonly string[]): boolean =>
  prefix.every((name, at) => route[at] === name);
