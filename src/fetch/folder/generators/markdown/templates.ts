// What can be read in a Go or Liquid template without running it.
import { memoized } from "../../../../util/collections.js";
import { squeezed } from "../../../../util/text.js";
import { at, textOf } from "../config/data.js";
import type { Adder, Rules } from "../types.js";
import { blank } from "./syntax.js";

const ID = /(?:[\s}]id|<a\s+name)=(?:(["'])((?:\{\{[^{}]*\}\}|\{%[^{}]*%\}|[^"'{<>])*)\1|(\{\{[^{}]*\}\}|[\w-]+))/g;
const ONE_OUTPUT = /^([^{]*)\{\{-?([^{}]*?)-?\}\}([^{]*)$/;

export const withoutComments = (template: string): string =>
  template.replace(
    /<!--(?:(?!<!--).)*?-->|\{\{-?\s*\/\*(?:(?!\{\{-?\s*\/\*).)*?\*\/\s*-?\}\}|\{%-?\s*comment\b(?:(?!\{%-?\s*comment).)*?endcomment\s*-?%\}/gs,
    blank,
  );

/** Returns the ranges of the outermost conditions of Liquid or Jinja. */
export function conditionsIn(template: string): number[][] {
  const ranges: number[][] = [];
  let depth = 0;
  for (const { 1: isEnd, index } of template.matchAll(/\{%-?\s*(end)?(?:if|unless|case)\b/g)) {
    if (!isEnd && depth++ === 0) ranges.push([index]);
    else if (isEnd && depth > 0 && --depth === 0) ranges.at(-1)?.push(index);
  }
  return ranges;
}

export type Form = Pick<RegExp, "test">;

/** Matches the anchors whose words are all in a text, which is all that a template can make of that text and of numbers. */
export function madeOf(text: string): Form {
  const letters = memoized<string, void>(() => squeezed(text));
  return {
    test: (anchor) => (anchor.match(/\p{L}[\p{Ll}\p{M}]*/gu) ?? []).every((word) => letters().includes(squeezed(word))),
  };
}

/** Matches the computed ids of a template by their literal starts, as `tab-` is that of `id="tab-{{ name }}"`. */
export function computedIds(template: string): Form {
  const ids = Array.from(template.matchAll(ID), ({ 2: quoted, 3: bare }) => quoted ?? bare);
  const starts = ids.flatMap((id) => (id.includes("{") ? id.split("{", 1) : []));
  return { test: (anchor) => starts.some((start) => anchor.startsWith(start)) };
}

export const ANY_ID: Form = /^/;

export const hasComputedHeading = (template: string): boolean => /<h\d[^<>]*\sid=["']?[^"'<>]*\{\{/.test(template);

/** Returns the ids that a template is known to write. `valuesOf` gives the known values of an expression in one. */
export function idsWritten(
  template: string,
  valuesOf: (expression: string, offset: number) => string[] = () => [],
): string[] {
  return Array.from(template.matchAll(ID)).flatMap(({ 2: quoted, 3: bare, index }) => {
    const id = quoted ?? bare;
    if (!id.includes("{")) return [id];
    const [, before, expression, after] = ONE_OUTPUT.exec(id) ?? [];
    return expression ? valuesOf(expression, index).map((value) => before + value + after) : [];
  });
}

/** Replaces each output such as `{{ a.b }}` that names a value of a config. */
export const withValues = (text: string, values: unknown): { url: string } => ({
  url: text.replace(/\{\{\s*([\w.]+)\s*\}\}/g, (tag, name: string) => textOf(at(values, ...name.split("."))) ?? tag),
});

/** A template with those that it calls. */
export interface Template {
  readonly text: string;
  /** It calls one that is not known. */
  readonly isPartly: boolean;
}

/** Joins these templates and all that they call. `undefined` stands for one that was not found. */
export function withCallees(
  paths: Iterable<string | undefined>,
  textOf: (path: string) => string,
  calleesOf: (text: string) => Iterable<string | undefined>,
): Template {
  const [all, texts] = [new Set(paths), [] as string[]];
  for (const path of all) {
    texts.push(path === undefined ? "" : textOf(path));
    for (const callee of calleesOf(texts[texts.length - 1])) all.add(callee);
  }
  return { text: texts.join("\n"), isPartly: all.has(undefined) };
}

/** What the layouts of a site, and the tags in a page, write. `Layout` is what decides a page's layout. */
interface Layouts<Layout> {
  /** Whether the repository has the layout. */
  has(layout: Layout): boolean;
  ids(text: string, layout: Layout): string[];
  /** The forms of the other ids that they may write. */
  possibleIds(text: string, layout: Layout): Form[];
  mayDefine(text: string): boolean;
}

/** The rules that follow from templates. `tag` names the kind of tag that a page may have. */
export function templateRules<Layout>(
  layouts: Layouts<Layout>,
  layoutOf: (path: string) => Layout,
  isPage: (path: string) => boolean,
  tag: string,
): Required<Pick<Rules, "anchors" | "adders" | "mayDefine">> {
  return {
    anchors: (text, path) => layouts.ids(text, layoutOf(path)),
    adders: (text, path) => [
      ...layouts.possibleIds(text, layoutOf(path)).map((form): Adder => [true, `${tag} or the page's layout`, form]),
      // Without a heading of its own, a page probably gets its content from its layout.
      [
        isPage(path) && !/^#|^[-=]{4,}|<h\d/m.test(text),
        /\S/.test(text) ? "the page's layout" : "an empty page's layout",
      ],
      // A page of HTML often has widgets, and links to the parts of its theme.
      [
        isPage(path) && /\.html?$/.test(path) && (text.includes("<script") || !layouts.has(layoutOf(path))),
        "a script or the theme",
      ],
    ],
    mayDefine: (text) => layouts.mayDefine(text),
  };
}
