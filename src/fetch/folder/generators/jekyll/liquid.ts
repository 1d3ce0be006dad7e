// Reads the Liquid in a Jekyll site: the outputs whose values are in its files, and the anchors that its templates write.

import type { MarkdownLink } from "../../../../extract/parsers/markdown/scan.js";
import { groupBy, memoized } from "../../../../util/collections.js";
import { escapeRegExp } from "../../../../util/text.js";
import { at, type Data, frontMatterOf, textOf } from "../config/data.js";
import {
  ANY_ID,
  computedIds,
  type Form,
  hasComputedHeading,
  idsWritten,
  madeOf,
  type Template,
  withCallees,
  withoutComments,
} from "../markdown/templates.js";
import { joinPath, stemOf } from "../paths.js";
import type { Site } from "../site/index.js";
import { linkAt } from "../site/menus.js";

const OUTPUT = /\{\{-?([^{}]*?)-?\}\}/g;
const TERM = /"[^"]*"|'[^']*'|[^\s"'|:,]+|\|/g;
const INCLUDE = /\{%-?\s*include(?:_cached)?\s+([^\s{%]+|\{)([^%]*)/g;
const ARGUMENT = /([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')/g;
const ATTRIBUTE = /\s(href|src)=(["'])((?:\{\{[^{}]*\}\}|[^"'{<>])*)\2/g;
const PARAMETER = /(?<=\binclude\.)[\w-]+/g;
/** Any other tag that has a parameter may change it, or choose between links by it. */
const PLAIN_TEST = /\{%-?\s*if\s+include\.[\w-]+\s*-?%\}/g;
/** The tag of a link that is an argument starts with this, and goes on with the URL that the include makes of it. */
export const AS_ARGUMENT = "{include ";
const BINDING = /\{%-?\s*(?:for|assign)\s+([\w-]+)\s*(?:in\s|=)\s*([^\s|%]*)([^%]*)/g;
const COMPUTED_DEFINITION = /^ *\[([^[\]{\n]+)\{\{[^{}]*\}\}\]: *(.*)/gm;
/** Any other tag may write an anchor. */
const OTHER_TAG =
  /\{%-?\s*(?!end|raw|\w*(?:link|url)\b|highlight|comment|assign|capture|if|els|unless|case|when|for|break|continue|include(?:_cached)?\s)(\w+)/g;
/** Matches the output of another page's text. */
const SHOWS_MORE = /\{\{[^{}]*\b(?<!include\.)(content|excerpt|output)\b/;
const WRITES_IDS = /^[ \t]*#+ |markdownify|\{:[^{}]*(#|id=)/m;
/** Without one of these, a tag or an include only has its arguments to make an id of. */
const READS_DATA = /\bsite(\.data|\[)|(\sin|=)\s*(site|page)\.|\{\{-?\s*page\./;
/** This stands for the site's base path in a value. No file has the character. */
export const BASE = "\0";

export const slugify = (text: string, dropped = /[^\p{L}\p{M}\p{Nd}]+/gu): string =>
  text.replace(dropped, "-").replace(/^-|-$/g, "");

const withBase = (url: string): string => (/^([a-z][\w+.-]*:|\/\/)/i.test(url) ? url : BASE + url);
const FILTERS: Record<string, (text: string, ...given: string[]) => string> = {
  relative_url: withBase,
  absolute_url: withBase,
  append: (text, end) => text + end,
  prepend: (text, start) => start + text,
  replace: (text, old, fresh = "") => text.split(old).join(fresh),
  remove: (text, old) => text.split(old).join(""),
  downcase: (text) => text.toLowerCase(),
  slugify: (text) => slugify(text).toLowerCase(),
  strip: (text) => text.trim(),
  default: (text, other) => text || other,
};

/** Returns the value of an expression such as `page.name | append: "/"`, if each part of it is known. */
export function evaluate(expression: string, variable: (name: string) => string | undefined): string | undefined {
  const termOf = (term = ""): string | undefined => (/^["']/.test(term) ? term.slice(1, -1) : variable(term));
  const steps: string[][] = [[]];
  for (const term of expression.match(TERM) ?? []) term === "|" ? steps.push([]) : steps.at(-1)?.push(term);
  const [first, ...filters] = steps;
  return filters.reduce<string | undefined>(
    (value, [name, ...terms]) => {
      const given = terms.flatMap((term) => termOf(term) ?? []);
      const isKnown =
        Object.hasOwn(FILTERS, name) && given.length === terms.length && given.length >= FILTERS[name].length - 1;
      return value !== undefined && isKnown ? FILTERS[name](value, ...given) : undefined;
    },
    first.length === 1 ? termOf(first[0]) : undefined,
  );
}

/** Replaces each output whose value is known. */
export const render = (text: string, variable: (name: string) => string | undefined): string =>
  text.replace(OUTPUT, (output, expression: string) => evaluate(expression, variable) ?? output);

/** Returns the expression of each variable that a text assigns just once. */
export function assignmentsIn(text: string): Map<string, string | undefined> {
  const found = new Map<string, string | undefined>();
  for (const [, name, expression] of text.matchAll(/\{%-?\s*(?:assign|capture|for)\s+([\w-]+)(?:\s*=([^%]*?)-?%\})?/g))
    found.set(name, found.has(name) ? undefined : expression);
  return found;
}

/** Returns what the variables of a text select from: `site.posts` for that of `{% for post in site.posts %}`. */
export function originsIn(text: string): Map<string, string | undefined> {
  const origins = new Map<string, string | undefined>();
  for (const [, name, source, filters] of text.matchAll(BINDING)) {
    const [first, ...keys] = source.split(/[.[\]"']+/).filter(Boolean);
    const origin = first === "site" ? [first, ...keys].join(".") : origins.get(first);
    const isSure = !/\b(map|concat)\b/.test(filters) && (!origins.has(name) || origins.get(name) === origin);
    origins.set(name, isSure ? origin : undefined);
  }
  return origins;
}

/** Returns each definition whose label is a text and one output, as `[#{{ issue }}]` is, with a pattern for the label. */
export const definitionsIn = (text: string): { label: string; url: string }[] =>
  Array.from(text.matchAll(COMPUTED_DEFINITION), ([, start, url]) => ({ label: `${escapeRegExp(start)}.+`, url }));

/** The layouts and includes of a site. Those of a theme's gem are not known. */
export class Templates {
  readonly includes: string;
  readonly #site: Site;
  readonly #layouts: Map<string, string>;
  /** The text of a template with those that it calls. It is partial if one of them is not known. */
  readonly #whole = memoized((path) => {
    const read = (one: string): string => withoutComments(this.#site.text(one));
    const whole = withCallees([this.#site.has(path) ? path : undefined], read, (text) => this.#calleesOf(text));
    return { ...whole, ids: [...new Set(idsWritten(whole.text))] };
  });

  constructor(site: Site, config: unknown, source: string) {
    const folder = (name: string): string => joinPath(source, site.setting(at(config, `${name}_dir`), `_${name}`));
    const layouts = folder("layouts");
    [this.#site, this.includes] = [site, folder("includes")];
    this.#layouts = new Map(Array.from(site.walk(layouts), (path) => [stemOf(path.slice(layouts.length + 1)), path]));
  }

  has(layouts: readonly string[]): boolean {
    return layouts.length === 0 || this.#layoutOf(layouts)?.isPartly === false;
  }

  callsIn(text: string): { path: string; links: MarkdownLink[] }[] {
    return Array.from(text.includes("include") ? withoutComments(text).matchAll(INCLUDE) : []).flatMap((call) => {
      const path = joinPath(this.includes, call[1]);
      if (!/\.(html?|liquid)$/.test(path) || !this.#site.has(path)) return [];
      const links = Array.from(call[0].matchAll(ARGUMENT)).flatMap(({ 0: whole, 1: key, 2: a, 3: b, index }) => {
        const [url, made] = [a ?? b, this.#linksMadeIn(path).get(key)];
        const start = call.index + index + whole.length - url.length - 1;
        return url && made ? linkAt(start, url, AS_ARGUMENT + made[3], made[1] === "src") : [];
      });
      return { path, links };
    });
  }

  /** Returns the attribute that an include makes of each parameter, if that is all that it takes to know the URL. */
  readonly #linksMadeIn = memoized((path) => {
    const text = withoutComments(this.#site.text(path));
    const tags = text.replace(PLAIN_TEST, "").match(/\{%[^%]*/g) ?? [];
    const tested = new Set(tags.join().match(PARAMETER));
    const uses = groupBy(text.matchAll(ATTRIBUTE), ([, , , url]) => url.match(PARAMETER)?.join() ?? "");
    const isKnown = (key: string, all: string[][]): boolean =>
      !tested.has(key) && all.every((one) => one[3] === all[0][3]);
    return new Map([...uses].flatMap(([key, all]) => (isKnown(key, all) ? [[key, all[0]]] : [])));
  });

  /** Returns the ids that the first of these layouts, and the includes in a text, are known to write. */
  ids(text: string, layouts: readonly string[]): string[] {
    const included = Array.from(text.matchAll(INCLUDE), ([, name, rest]) => {
      const given: Data = Object.fromEntries(
        Array.from(rest.matchAll(ARGUMENT), ([, key, a, b]) => [`include.${key}`, a ?? b]),
      );
      const valuesOf = (expression: string): string[] =>
        [evaluate(expression, (key) => textOf(given[key])) ?? []].flat();
      const { text, ids } = this.#whole(joinPath(this.includes, name));
      return text.includes("include.") ? idsWritten(text, valuesOf) : ids;
    });
    return [...included.flat(), ...(this.#layoutOf(layouts)?.ids ?? [])];
  }

  /** Returns the forms of the other ids that they may write. */
  possibleIds(text: string, layouts: readonly string[]): Form[] {
    const included = this.#includedIn(text);
    const all = [text, ...included.map((one) => one.text)];
    const whole = all.join();
    // A tag with an end tag is a box around text of the page.
    const tags = new Set(Array.from(whole.matchAll(OTHER_TAG), ([, name]) => name));
    const closed = new Set(whole.match(/(?<=\{%-?\s{0,9}end)\w+/g));
    const isOpen = [...tags].some((name) => !closed.has(name));
    const showsMore = included.some((one) => one.isPartly || one.text.includes("<script")) || SHOWS_MORE.test(whole);
    if (isOpen || showsMore || hasComputedHeading(this.#layoutOf(layouts)?.text ?? "")) return [ANY_ID];
    const code = [...(text.match(/\{%[^%]*/g) ?? []), ...all.slice(1)].join();
    const given = READS_DATA.test(code) ? ANY_ID : madeOf(code);
    const forms = all.map((one, at): Form => {
      const form = (at > 0 ? WRITES_IDS : /\{:[^{}]*\{\{/).test(one) ? ANY_ID : computedIds(one);
      return at === 0 ? form : { test: (id) => form.test(id) && given.test(id) };
    });
    return tags.size > 0 ? [given, ...forms] : forms;
  }

  /** Whether an include, a loop or a variable in a text may write the definition of a reference. */
  mayDefine(text: string): boolean {
    const included = this.#includedIn(text);
    return (
      /^[ \t]*\{\{|^[ \t]*\[[^\]\n]*\{[{%]|include_relative/m.test(text) ||
      included.some((one) => one.isPartly || one.text.includes("]:"))
    );
  }

  #includedIn(text: string): Template[] {
    return [...new Set(Array.from(text.matchAll(INCLUDE), ([, name]) => this.#whole(joinPath(this.includes, name))))];
  }

  #layoutOf(names: readonly string[]): (Template & { ids: string[] }) | undefined {
    const path = names.map((name) => this.#layouts.get(name)).find(Boolean);
    return path === undefined ? undefined : this.#whole(path);
  }

  #calleesOf(text: string): (string | undefined)[] {
    const parent = textOf(at(frontMatterOf(text), "layout"));
    const included = Array.from(text.matchAll(INCLUDE), ([, name]) => joinPath(this.includes, name));
    const found = included.map((one) => (this.#site.has(one) ? one : undefined));
    return parent ? [...found, this.#layouts.get(parent)] : found;
  }
}
